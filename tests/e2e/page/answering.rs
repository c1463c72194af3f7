//! Answering prompts on the page.

use rustix::process::Signal;
use serde_json::json;

use super::{DRAFT, opened, started};
use crate::secrets::stored_bytes;
use crate::support::agents::Agent;
use crate::support::browser::Browser;
use crate::support::questions::confirm;
use crate::support::wait_until;
use crate::support::world::signal;
use crate::text::{MARKUP, dialog, long_command};

#[test]
fn the_page_updates_live_fits_a_phone_and_answers() {
    let (mut world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    browser.wait_for("Nothing is waiting");
    let markup = format!("<img src=x onerror=\"document.title='run'\"> {MARKUP}");
    let command = format!("{markup}\nrm safe\u{202e}txt\n{}", long_command());
    let pane = dialog(&world, &command, "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    for shown in [markup.as_str(), "rm safe‹U+202E›txt", "rm -rf ~/thesis"] {
        browser.wait_for(shown);
    }
    assert_eq!(
        browser.evaluate("[document.documentElement.scrollWidth, document.images.length]"),
        json!([375, 0])
    );
    browser.click("Yes, and");
    browser.click("Confirm");
    browser.wait_for("Answered: Yes, and don't ask again — by the local page");
    wait_until("the audit trail", || world.output(&["log"]).contains("— by the local page; sent"));
    assert_eq!(pane.result(), "2");

    let pane = world.confirm("Still there?");
    browser.wait_for("Still there?");
    world.crash();
    browser.wait_for("not connected");
    world.config = format!("[web]\nlisten = '{}'", url.split('/').nth(2).unwrap());
    world.start();
    browser.wait_until("document.getElementById('link').className == 'live'");
    browser.click("No");
    assert_eq!(pane.result(), "n");
}

/// Taps the button with this label as soon as it is drawn, as the second half of a double tap would.
fn tap_at_once(browser: &Browser, card: &str, label: &str) {
    browser.evaluate(&format!(
        "(window.isTapped = false, new MutationObserver((_, observer) => {{
            const buttons = [...document.querySelectorAll('#open button')];
            const button = buttons.find((own) => own.innerText.startsWith('{label}') && own.closest('article').innerText.includes('{card}'));
            if (!button) return;
            observer.disconnect();
            button.scrollIntoView({{ block: 'center' }});
            const {{ x, y, width, height }} = button.getBoundingClientRect();
            document.elementFromPoint(x + width / 2, y + height / 2).click();
            window.isTapped = true;
        }}).observe(document.body, {{ childList: true, subtree: true }}))"
    ));
}

#[test]
fn a_double_tap_on_the_page_answers_one_thing() {
    let Some((world, browser)) = opened() else { return };
    let wait_for_tap = || wait_until("the tap", || browser.evaluate("window.isTapped") == true);
    let pane = world.ask(&["Test?", "Deploy?"].map(confirm).concat());
    tap_at_once(&browser, "Deploy?", "Yes");
    browser.click("Yes");
    wait_for_tap();
    browser.click("No");
    assert_eq!(pane.result(), "y|n");

    let pane = dialog(&world, "touch x", "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    tap_at_once(&browser, "Proceed?", "Confirm");
    browser.click("Yes, and");
    wait_for_tap();
    browser.click("Back");
    browser.click("No");
    assert_eq!(pane.result(), "3");
}

#[test]
fn the_page_loses_no_text_that_was_typed_or_told() {
    let Some((mut world, browser)) = opened() else { return };
    browser.keep_toasts();
    let pane = world.ask(r#"read -r -p 'Enter a name: ' a; echo "got=[$a]""#);
    let draft = || browser.evaluate(DRAFT);
    browser.click("Type an answer");
    browser.type_in("half");
    pane.command(&["rename-session", "renamed"]);
    pane.command(&["resize-window", "-x", "70"]);
    browser.wait_for("renamed:0.0");
    // Meanwhile the card has no buttons.
    let server = world.tmux.pid();
    signal(server, Signal::STOP);
    let stalled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        wait_until("the outage", || {
            browser.evaluate("!document.querySelector('#open input')") == true
        })
    }));
    signal(server, Signal::CONT);
    stalled.unwrap();
    browser.type_in(" and half");
    browser.click("Send");
    assert_eq!(pane.result(), "half and half");

    browser.press("Sessions");
    browser.say("/run nothing");
    browser.wait_until("!!document.querySelector('#toast .refused')");
    assert_eq!(draft(), "/run nothing");
    browser.evaluate("(window.isOld = true, location.reload())");
    wait_until("the reload", || {
        browser.evaluate("!window.isOld") == true && draft() == "/run nothing"
    });
    browser.evaluate("document.getElementById('text').select()");
    browser.say("/here");
    browser.wait_until("!!document.querySelector('#toast .done')");
    assert_eq!(draft(), "");

    world.config = "language = 'ko'\n".into();
    world.configure();
    wait_until("the new words", || browser.evaluate("document.documentElement.lang") == "ko");
}

#[test]
fn a_password_from_the_page_reaches_the_program_and_nothing_else() {
    let Some((world, browser)) = opened() else { return };
    let pane = world.ask(r#"read -rs -p 'Password: ' a; echo "got=[$(echo "$a" | tr a-z A-Z)]""#);
    browser.click("Enter the password");
    browser.type_in("hunter2 $x;");
    browser.click("Send");
    browser.wait_for("Answered: a password");
    assert_eq!(pane.result(), "HUNTER2 $X;");
    world.attach();
    let log = world.tmux.run(&["show-messages"]);
    assert!(log.contains("paste-buffer"), "{log}");
    let traces = [stored_bytes(&world), world.read("log"), log, world.tmux.run(&["list-buffers"])];
    assert!(!traces.concat().contains("hunter2"));
}

#[test]
fn submit_sends_a_typed_option_with_the_ticked_ones() {
    let Some((world, browser)) = opened() else { return };
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("ask-multi");
    browser.click("Type something");
    browser.type_in("오프라인 모드");
    browser.click("Search");
    browser.wait_until("document.querySelectorAll('#open :checked').length == 1");
    browser.check_layouts("choices");
    browser.click("Submit");
    claude.received(r#"="Search, 오프라인 모드""#);
}

#[test]
fn an_unconfirmed_answer_stands_above_the_fresh_card_and_on_it() {
    let Some((world, browser)) = opened() else { return };
    let pane = world.ask(r#"printf 'Go? [y/N] '; read -sn1 a; read -sn1 b; echo " got=[$a$b]""#);
    browser.click("Yes");
    browser.wait_in_sight("may have arrived. Look at the screen");
    browser.wait_until("document.querySelector('#open article').innerText.includes('Unconfirmed')");
    browser.wait_until("document.title == '(2) panetap'");
    browser.check_layouts("unconfirmed");
    browser.click("No");
    assert_eq!(pane.result(), "yn");
}

#[test]
fn two_quick_taps_tell_of_one_success_and_the_focus_goes_on_to_the_next_card() {
    let Some((world, browser)) = opened() else { return };
    browser.keep_toasts();
    let first = world.confirm("First?");
    browser.wait_for("First?");
    let second = world.confirm("Second?");
    browser.wait_for("Second?");
    browser.wait_until(
        "!document.querySelector('[data-moving]') && [document.querySelector('#open .approve')].every((own) => (own.focus(), own.click(), own.click(), true))",
    );
    assert_eq!(first.result(), "y");
    browser
        .wait_until("document.querySelector('#toast .done')?.innerText.includes('Answered: Yes')");
    assert!(!browser.text().contains("Nothing was sent"));
    assert_eq!(browser.evaluate("document.activeElement.ariaLabel"), "Second?");

    // Tab passes the card's heading and Yes.
    browser.wait_until("!document.querySelector('[data-moving]')");
    for (key, code, text) in [("Tab", 9, ""); 3].into_iter().chain([("Enter", 13, "\r")]) {
        let event =
            json!({ "type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text });
        browser.devtools("Input.dispatchKeyEvent", event);
    }
    assert_eq!(second.result(), "n");
}

#[test]
fn a_prompt_that_comes_out_of_sight_is_told_and_can_be_answered_where_one_is() {
    let Some((world, browser)) = opened() else { return };
    browser.press("Jobs");
    browser.wait_for("No job has run yet");
    browser.keep_toasts();
    let pane = world.confirm("Deploy?");
    browser.click_in("//*[@id='toast']", "Show");
    browser.click_in("//dialog", "Yes");
    assert_eq!(pane.result(), "y");
    browser.wait_until("!document.querySelector('dialog') && location.hash == '#jobs'");
}
