//! The inbox, and the lists of jobs, rules and the audit trail.

use super::opened;
use crate::alarms::sync;
use crate::support::world::decision;

#[test]
fn an_alarm_stays_in_the_inbox_through_restarts_and_newer_cards_until_it_is_read() {
    let Some((mut world, browser)) = opened() else { return };
    sync(&world, &[], "echo disk is full; exit 3");
    browser.wait_in_sight("failed with status 3");
    assert!(!browser.text().contains("Nothing is waiting"));
    browser.check_layouts("alarm");
    browser.click("Log");
    browser.wait_until("document.querySelector('dialog pre')?.innerText.includes('disk is full')");
    browser.press("Close");

    let many = "import('./actions.js').then(async ({ send }) => { for (let n = 0; n < 70; n++) await send({ kind: 'say', text: '/rules' }); })";
    browser.evaluate(many);
    world.crash();
    browser.wait_for("not connected");
    world.start();
    browser.wait_until("document.title == '(1) panetap'");
    browser.wait_in_sight("failed with status 3");
    browser.click("Mark as read");
    browser.wait_for("Nothing is waiting");
    world.config = "language = 'ko'".into();
    world.configure();
    browser.wait_for("기다리는 항목이 없습니다");
    browser.press("이전 내용");
    browser.wait_for("failed with status 3");
}

#[test]
fn an_alarm_that_is_replaced_or_forgotten_leaves_the_inbox() {
    let Some((world, browser)) = opened() else { return };
    sync(&world, &[], "exit 3");
    browser.wait_in_sight("failed with status 3");
    sync(&world, &[], "exit 4");
    browser.wait_in_sight("failed with status 4");
    browser.wait_until("document.title == '(1) panetap'");
    world.output(&["jobs", "forget", "sync"]);
    browser.wait_for("Nothing is waiting");
}

#[test]
fn jobs_show_their_runs_and_each_runs_log() {
    let Some((world, browser)) = opened() else { return };
    sync(&world, &[], "echo first try; exit 1");
    sync(&world, &[], "echo second try");
    browser.press("Jobs");
    browser.click_in("//main", "sync");
    browser.wait_for("Runs");
    browser.check_layouts("job");
    browser.click_in("//*[@class='lines']", "❌");
    browser.wait_in_sight("first try");
    browser.press("Close");
    browser.press("Run now");
    browser.wait_until("document.querySelectorAll('.lines .line').length == 3");
}

#[test]
fn a_rule_is_made_listed_and_revoked_and_the_audit_trail_has_its_prompt() {
    let Some((world, browser)) = opened() else { return };
    world.write("app/file", "");
    let hook = world.request("app", "cargo test");
    browser.click("Always");
    browser.click("Confirm");
    assert_eq!(decision(hook), "allow");
    browser.press("More");
    browser.press("Audit trail");
    browser.wait_for("by the local page");
    browser.check_layouts("audit");
    browser.press("Rules");
    browser.wait_for("until it is revoked");
    browser.press("Revoke");
    browser.wait_in_sight("This rule is revoked");
    browser.wait_for("There are no rules yet");
}
