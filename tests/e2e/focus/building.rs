//! A pipeline up to its reviewed branch: its loops, its blocks and its restarts.

use super::{listed, pass, prepare, start, wait_for_state, with_chat};
use crate::support::browser::Browser;
use crate::support::{Service, World, wait_until};
use crate::turns::{in_app, sh};

const FINDING: &str = r#"{"severity": "high", "file": "greeting", "line": 1, "title": "TITLE", "scenario": "It is curt."}"#;

fn started(does: &[(&str, &str)]) -> World {
    let mut world = prepare("");
    does.iter().for_each(|(kind, script)| world.write(&format!("does/{kind}"), script));
    world.start();
    start(&world, "Greet people");
    world
}

fn count(world: &World, words: &str) -> usize {
    world.read("messages").matches(words).count()
}

#[test]
fn a_claim_of_being_done_ends_nothing_and_the_same_failure_twice_blocks() {
    let world = started(&[
        ("build", "echo \"bye at $(date +%N)\" > greeting"),
        ("repair", "echo \"bye at 1$$\" > greeting"),
    ]);
    let plan = pass(&world, "Approve this plan?", &["Approve"]);
    assert_eq!(plan["context"], "1. Greet\n$ sh check.sh");
    let blocked = world.prompt("the same failure came twice");
    assert!(blocked["context"].as_str().unwrap().contains("bye at"));
    assert_eq!((count(&world, "has exited with 1"), count(&world, "> bye at")), (1, 1));
    assert_eq!(
        (&listed(&world)[0]["stage"], count(&world, "Review another")),
        (&"build".into(), 0)
    );

    // The agent makes the check pass by emptying it, and the gates say so from then on.
    world.write("does/repair", "echo true > check.sh");
    world.write("does/review", format!("reply='{{\"findings\": [{FINDING}]}}'"));
    pass(&world, "the same failure", &["Instruct…", "--text", "try harder"]);
    let finding = pass(&world, "The review has found", &["Dismiss"]);
    assert!(finding["notes"].to_string().contains("the checks use: check.sh"), "{finding}");
    assert_eq!(count(&world, "The person says: try harder"), 1);
    let branch = wait_for_state(&world, "branch")["branch"].take();
    assert_eq!(
        sh(&world, "app", &format!("git show {branch}:check.sh; git status --short; ls")),
        "true\ncheck.sh\nlist.txt\n"
    );
}

#[test]
fn failures_reviews_and_commands_are_bounded() {
    let mut world = prepare("");
    world.config = world.config.replace("[focus]", "[focus]\ntimeout = '2s'");
    world.write("does/plan", r#"reply='{"plan": {"tasks": ["Greet"], "verify": ["test ! -e slow || { sleep 600 & echo $! > ~/child; wait; }", "sh check.sh"]}}'"#);
    world.write("does/build", "touch slow");
    world.write("does/repair", "rm -f slow; echo x >> greeting");
    let findings = ["Rude", "$(wc -l < ~/reviewers)"]
        .map(|title| FINDING.replace("TITLE", &format!("'\"{title}\"'")));
    world.write("does/review", format!("reply='{{\"findings\": [{}]}}'", findings.join(",")));
    world.start();
    start(&world, "Greet people");
    pass(&world, "Approve this plan?", &["Approve"]);
    world.prompt("the verification keeps failing");
    assert_eq!((count(&world, "has run out of time"), count(&world, "A verification")), (1, 2));
    assert!(!crate::support::runs(&[
        "sh",
        "-c",
        "ps -o stat= -p $0 | grep -qv Z",
        world.read("child").trim()
    ]));

    world.write("does/repair", "echo hello > greeting");
    pass(&world, "the verification keeps failing", &["Retry"]);
    pass(&world, "found: Rude", &["Dismiss"]);
    pass(&world, "found: 1", &["Fix"]);
    pass(&world, "found: 2", &["Fix"]);
    pass(&world, "have not been reviewed", &["Stop"]);
    wait_for_state(&world, "stopped");
    let reviewers = world.read("reviewers");
    assert!(matches!(reviewers.lines().collect::<Vec<_>>()[..], [one, other] if one != other));
    assert_eq!((count(&world, "Fix these"), count(&world, "Rude")), (2, 0));
    wait_until("the agents to close", || world.list()["sessions"] == serde_json::json!([]));
}

#[test]
fn a_missing_report_a_usage_limit_a_death_and_no_change_each_block() {
    let world = started(&[("plan", "echo 'I have no plan.'; exit")]);
    let retry = |cause: &str, kind: &str, next: &str| {
        let gate = world.prompt(cause);
        world.write(&format!("does/{kind}"), next);
        pass(&world, cause, &["Retry"]);
        gate["context"].to_string()
    };
    retry("has no report", "plan", "echo 'Usage limit reached. It resets at 5pm.'; exit 1");
    assert!(retry("ended in an error", "plan", "sleep 1; kill -9 $PPID").contains("resets at 5pm"));
    retry("the agent has ended", "plan", "");
    world.prompt("Approve this plan?");
    assert_eq!(count(&world, "could not be used: the reply has no"), 3);

    world.write("does/plan", r#"reply='{"plan": {"tasks": ["Think"], "verify": ["true"]}}'"#);
    world.write("does/build", "");
    pass(&world, "sh check.sh", &["Ask for changes…", "--text", "just think"]);
    pass(&world, "1. Think", &["Approve"]);
    world.prompt("no file has changed");
}

#[test]
fn a_gate_and_a_turn_outlast_a_crash_and_a_verification_is_not_repeated() {
    let mut world = started(&[
        (
            "plan",
            r#"reply='{"plan": {"tasks": ["Greet"], "verify": ["echo >> ~/checks; until [ -e ~/pass ] || [ ! -d ~ ]; do sleep 0.1; done"]}}'"#,
        ),
        (
            "build",
            "echo hello > greeting; touch ~/building; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.1; done",
        ),
    ]);
    let id = world.prompt("Approve this plan?")["id"].as_str().unwrap().to_owned();
    world.crash();
    world.start();
    world.output(&["answer", &id, "Approve"]);
    assert!(!world.run(&["answer", &id, "Approve"]).status.success());
    wait_until("the turn", || {
        world.path("building").exists() && world.output(&["log"]).matches("submitted").count() == 2
    });
    world.crash();
    world.write("go", "");
    world.start();
    wait_until("the check", || world.path("checks").exists());
    world.crash();
    world.write("pass", "");
    world.start();
    world.prompt("has interrupted a step");
    assert_eq!((world.read("checks").len(), count(&world, "Carry out")), (1, 1));
    pass(&world, "has interrupted a step", &["Retry"]);
    wait_for_state(&world, "branch");
    assert!(world.output(&["log"]).contains("Approve this plan?"));
}

#[test]
fn a_job_starts_one_pipeline_that_waits_at_its_plan_and_is_reminded_of() {
    let job = "[remind]\nafter = '2s'\n[[job]]\nname = 'nightly'\nschedule = '@yearly'\ndir = '~/app'\nfocus = \"Update what's old\"";
    let (world, chat) = with_chat(prepare(job), Service::Telegram);
    world.output(&["jobs", "run", "nightly"]);
    chat.card("Approve this plan?");
    let reminder = chat.message(&["Still waiting", "Approve this plan?"]);
    chat.tap(&reminder, "Show 1");
    chat.message(&["moved further down"]);
    assert_eq!(listed(&world)[0]["goal"], "Update what's old");
    assert!(in_app(&world, &["focus", "start", "Update what's old"]).0.contains("already running"));
    assert!(
        in_app(&world, &["focus", "start", "--agent", "nobody", "x"]).0.contains("known: shell")
    );
    assert!(
        String::from_utf8(world.run(&["focus", "start", "x"]).stderr)
            .unwrap()
            .contains("no git repository")
    );
    chat.tell("/board");
    chat.message(&["Pipelines", "Update what's old", "Needs your decision"]);
    world.output(&["focus", "stop", listed(&world)[0]["id"].as_str().unwrap()]);
    wait_until("the gate to close", || world.list()["prompts"] == serde_json::json!([]));
    assert_eq!(count(&world, "Carry out"), 0);
}

#[test]
fn two_pipelines_run_side_by_side_on_the_page_in_korean() {
    let mut world = prepare("language = 'ko'");
    world.start();
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("집중");
    for goal in ["인사말 추가 - 짧게", "작별 인사 추가"] {
        browser.say(goal);
        browser.wait_until("document.getElementById('text').value == ''");
    }
    browser.wait_until("document.title == '(2) panetap'");
    browser.check_layouts("focus");
    let first = "//section[h2='인사말 추가 - 짧게']";
    browser.click_in(first, "승인");
    browser.wait_for("GitHub 원격이 없어");
    browser.click_in(first, "변경 내용");
    browser.click_in("//dialog", "greeting");
    browser.wait_in_sight("+hello");
    let all = listed(&world);
    assert!(
        all[0]["stage"] == "done"
            && all[1]["stage"] == "plan"
            && all[0]["branch"] != all[1]["branch"]
    );
}

#[test]
fn the_review_can_be_another_agents() {
    let mut world = prepare("");
    let second = world.config.split("[[agent]]").nth(1).unwrap().replace("'shell'", "'critic'");
    world.config += &format!("[[agent]]{}", second.replace("agent.sh", "critic.sh"));
    world.write("critic.sh", r#"echo '{"findings": [{"title": "Says the critic"}]}'"#);
    world.start();
    assert!(in_app(&world, &["focus", "start", "--reviewer", "critic", "Greet people"]).1);
    pass(&world, "Approve this plan?", &["Approve"]);
    world.prompt("Says the critic");
    assert_eq!(count(&world, "Review another"), 0);
}
