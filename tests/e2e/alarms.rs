//! A job's alarm rings when there is news, and otherwise only counts.

use crate::exec::{exec, finish};
use crate::support::{Chat, Service, World, wait_until};

on_both_services!(repeats_are_counted_on_one_card_until_the_cause_changes_or_the_job_recovers);

/// Runs a script as the job `sync`, and waits until the bridge has read its end.
pub fn sync(world: &World, flags: &[&str], script: &str) -> i32 {
    let (status, _) = finish(exec(world, &[&["--name", "sync"], flags].concat(), script));
    world.run(&["jobs"]);
    status
}

/// A bridge whose wall clock follows the file `clock`, which starts with `time`.
pub fn at_time(time: &str, config: &str) -> Option<(World, Chat)> {
    let mut world = World::new();
    world.fake_clock(time).then_some(())?;
    world.config = format!("{config}\n");
    let chat = world.add(Service::Telegram);
    world.start();
    chat.wait_connected();
    Some((world, chat))
}

fn repeats_are_counted_on_one_card_until_the_cause_changes_or_the_job_recovers(service: Service) {
    let (mut world, chat) = World::with(service);
    let refused = "echo \"$(date) pid $$: connection refused\"; exit 1";
    sync(&world, &[], refused);
    let card = chat.card("sync: ❌ failed with status 1");
    assert_eq!(card.labels(), ["Run again", "Log", "Snooze"]);
    sync(&world, &[], refused);
    world.wait_until_stored(&card);
    world.restart(&chat);
    sync(&world, &[], refused);
    chat.once(&card, "the count", |now| now.text.contains("3 times in"));
    assert_eq!((chat.messages().len(), chat.rings()), (1, 1));

    sync(&world, &[], "echo disk full; exit 1");
    chat.tap(&chat.card("disk full"), "Log");
    chat.message(&["Log of sync", "disk full"]);
    chat.closed(&card, "A newer alarm");
    sync(&world, &[], "true");
    chat.message(&["sync: ✅ recovered"]);
    assert_eq!(chat.rings(), 2);

    for _ in 0..4 {
        sync(&world, &[], "echo disk full; exit 1");
        sync(&world, &[], "true");
    }
    chat.message(&["8 times in", "failing and recovering", "last run has succeeded"]);
    chat.command("jobs", None);
    let marks: String = chat.card("Jobs").text.matches(['✅', '❌']).collect();
    assert_eq!((marks.as_str(), chat.rings()), ("✅✅❌✅❌✅", 3));
}

#[test]
fn an_alarm_says_why_it_lacks_output_that_went_to_a_file() {
    let (world, chat) = World::with(Service::Telegram);
    let line = format!(
        "{} exec --name dump -- sh -c 'echo rows; exit 1' > dump 2> errors",
        crate::support::binary()
    );
    assert_eq!(world.shell(&line).status().unwrap().code(), Some(1));
    let card = chat.message(&["dump: ❌", "Its output went to a file"]);
    assert!(!card.text.contains("rows"), "{}", card.text);
}

#[test]
fn jobs_without_names_do_not_hide_each_others_failures() {
    let (world, chat) = World::with(Service::Telegram);
    for script in ["exit 1 # a", "true", "exit 1 # b", "exit 1 # a"] {
        finish(exec(&world, &[], script));
    }
    for day in ["2027/01/04 23:59", "2027/01/05 00:04"] {
        finish(exec(&world, &[], &format!("exit 1 # c {day}")));
    }
    // Alarms that the bridge learns of at once may be posted in any order.
    wait_until("both counts and the single failure", || {
        let messages = chat.messages();
        messages.len() > 2
            && messages.iter().filter(|own| own.text.contains("2 times")).count() == 2
    });
    assert_eq!((chat.messages().len(), chat.rings()), (3, 3));
}

#[test]
fn a_snoozed_job_is_quiet_until_the_snooze_ends() {
    let (world, chat) = World::with(Service::Telegram);
    sync(&world, &[], "exit 1");
    let card = chat.card("status 1");
    chat.tap(&card, "Snooze");
    let snoozed = chat.card("sync is snoozed until");
    sync(&world, &[], "exit 2");
    chat.once(&card, "the new status", |now| now.text.contains("status 2"));
    assert!(world.output(&["jobs"]).contains("snoozed until"));
    assert_eq!(chat.rings(), 1);
    chat.tap(&snoozed, "Ring again");
    chat.notice("rings again");
    chat.after("status 2", || _ = sync(&world, &[], "exit 2"));
    assert_eq!(chat.rings(), 2);
    assert!(world.output(&["jobs", "snooze", "sync", "2d"]).contains("is snoozed until"));
    chat.tell("/snooze other 1h");
    chat.notice("no job named other");
}

#[test]
fn a_failing_job_reminds_and_what_failed_at_night_rings_once_in_the_morning() {
    let config = "[remind]\nquiet = '23:00-07:00'\ndigest = '08:00'";
    let Some((world, chat)) = at_time("@2027-01-04 22:00:00", config) else { return };
    let fail_at = |time: &str, name: &str, shown: &str| {
        world.write("clock", time);
        finish(exec(&world, &["--name", name], "exit 1"));
        chat.message(&[name, shown]);
        chat.rings()
    };
    let evening = [
        ("22:00", "failed"),
        ("22:05", "2 times"),
        ("22:11", "3 times"),
        ("22:30", "4 times"),
        ("22:45", "5 times"),
        ("23:30", "6 times"),
    ];
    let rings =
        evening.map(|(time, shown)| fail_at(&format!("@2027-01-04 {time}:00"), "sync", shown));
    assert_eq!(rings, [1, 1, 2, 2, 3, 3]);
    assert_eq!(fail_at("@2027-01-05 03:00:00", "backup", "failed"), 3);
    finish(exec(&world, &["--name", "backup"], "true"));
    chat.message(&["backup: ✅ recovered"]);

    fail_at("@2027-01-05 07:00:01", "sync", "7 times");
    let morning = chat.message(&["during quiet hours", "sync: ❌", "backup: ❌", "✅ recovered"]);
    assert!(!morning.is_silent);
    world.write("clock", "@2027-01-05 08:00:01");
    chat.message(&["Jobs in the last", "sync: ✅ 0 · ❌ 7 · still failing\nbackup: ✅ 1 · ❌ 1"]);
    assert_eq!(chat.rings(), 4);
}

#[test]
fn a_run_that_takes_far_longer_than_usual_is_mentioned_while_it_runs() {
    let (world, chat) = World::with(Service::Telegram);
    for _ in 0..3 {
        sync(&world, &[], "true");
    }
    let slow = exec(&world, &["--name", "sync"], "sleep 600");
    let card = chat.card("far slower than usual");
    assert!(card.is_silent);
    chat.tap(&card, "Stop");
    assert_eq!(finish(slow).0, 143);
}

#[test]
fn exec_refuses_to_overlap_its_predecessor_even_if_that_has_lost_its_caller() {
    let (world, chat) = World::with(Service::Telegram);
    let flags = ["--name", "sync", "--no-overlap"];
    let script = "echo >> runs; until [ -e go ]; do sleep 0.05; done";
    let mut callers: Vec<_> = (0..4).map(|_| exec(&world, &flags, script)).collect();
    wait_until("three refusals", || {
        callers.retain_mut(|own| own.try_wait().unwrap().is_none_or(|end| end.code() != Some(75)));
        callers.len() == 1 && world.read("runs") == "\n"
    });
    callers[0].kill().unwrap();
    callers[0].wait().unwrap();
    let (status, output) = finish(exec(&world, &flags, script));
    assert!(status == 75 && output.contains("still going"), "{status} {output}");
    chat.message(&["skipped, because its last run is still going", "4 times"]);
    world.write("go", "");
    chat.message(&["✅ recovered"]);
    wait_until("the next run", || sync(&world, &["--no-overlap"], script) == 0);
    assert_eq!(world.read("runs"), "\n\n");
}
