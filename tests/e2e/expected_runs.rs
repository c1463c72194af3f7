//! `exec --expect` raises an alarm for a run that does not come.

use crate::alarms::{at_time, sync};
use crate::support::chat::unix_time;
use crate::support::{Service, World, wait_until};

/// libfaketime's notation for this many hours from now.
fn in_hours(hours: f64) -> String {
    format!("+{}", (hours * 3600.0) as i64)
}

#[test]
fn a_run_that_does_not_come_rings_once_and_can_be_forgotten() {
    let (world, chat) = World::with(Service::Discord);
    let before = unix_time();
    sync(&world, &["--expect", "2s"], "echo >> runs");
    let card = chat.card("sync: ⚠ overdue");
    assert!(unix_time() - before >= 7);
    assert_eq!(card.labels(), ["Run again", "Log", "Snooze", "Forget"]);
    chat.once(&card, "the count", |now| now.text.contains("Alarms in the last"));
    sync(&world, &["--expect", "@yearly"], "true");
    chat.message(&["sync: ✅ recovered"]);
    assert!(world.output(&["jobs"]).contains("-01-01 00:00"));
    // A run by hand leaves the expectation as it is.
    sync(&world, &[], "true");
    assert!(world.output(&["jobs"]).contains("expected"));

    chat.tap(&card, "Forget");
    chat.closed(&card, "has been forgotten");
    assert!(!world.output(&["jobs"]).contains("expected"));
    assert_eq!(chat.rings(), 1);
}

#[test]
fn an_expectation_needs_no_bridge_at_its_start_and_outlasts_a_restart() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.configure();
    sync(&world, &["--expect", "3s"], "true");
    world.start();
    world.output(&["jobs"]);
    world.restart(&chat);
    assert!(!chat.card("sync: ⚠ overdue").is_silent);
    assert!(world.output(&["jobs", "forget", "sync"]).contains("is forgotten"));
}

#[test]
fn a_run_that_a_sleep_has_cost_makes_no_sound_and_the_next_one_does() {
    let Some((world, chat)) = at_time("+0", "") else { return };
    sync(&world, &["--expect", "1h"], "true");
    world.write("clock", in_hours(8.0));
    chat.message(&["asleep or off", "sync: due at"]);
    // The machine is awake when the next run is due, and sleeps only afterwards.
    let due = |world: &World| {
        let jobs: serde_json::Value =
            serde_json::from_str(&world.output(&["jobs", "--json"])).unwrap();
        jobs[0]["expected_at"].as_i64().unwrap()
    };
    let next = due(&world);
    world.write("clock", format!("+{}", next - 8 - unix_time()));
    wait_until("the run to be due", || {
        let date = world.shell("date +%s").output().unwrap().stdout;
        String::from_utf8_lossy(&date).trim().parse::<i64>().unwrap() > next + 8
    });
    assert_eq!((chat.rings(), due(&world)), (0, next));
    world.write("clock", in_hours(9.5));
    assert!(!chat.card("sync: ⚠ overdue").is_silent);
}

#[test]
fn a_period_that_is_neither_a_duration_nor_a_schedule_is_refused() {
    let world = World::new();
    for when in ["45", "@reboot", "0 25 * * *", "0s", ""] {
        let output = world.run(&["exec", "--expect", when, "--", "touch", "ran"]);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && error.contains("such as 90s"),
            "{when}: {error}"
        );
    }
    assert!(!world.path("ran").exists());
}

#[test]
fn an_unnamed_job_whose_arguments_change_leaves_one_expectation() {
    let (world, _chat) = World::with(Service::Telegram);
    let job = || {
        serde_json::from_str::<serde_json::Value>(&world.output(&["jobs", "--json"])).unwrap()[0]
            .take()
    };
    let mut start = 0;
    for argument in ["one", "two", "three"] {
        wait_until("most of a period", || unix_time() >= start + 3);
        world.output(&["exec", "--expect", "4s", "--", "true", argument]);
        start = job()["last"]["started_at"].as_i64().unwrap();
    }
    // The list shows the earliest of a name's expectations, which would be that of the first run.
    assert!(job()["expected_at"].as_i64() > Some(start));
}
