//! Commands beside each other, their cards across a restart, and the control socket's version.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::support::{Service, World, binary, wait_for, wait_until};
use crate::turns::{start, turn};

on_both_services!(
    a_card_of_choices_works_once_after_a_restart,
    what_a_restart_forgets_loses_its_buttons,
);

#[test]
fn jobs_are_listed_and_run_while_new_waits_for_a_slow_agent() {
    let config = "[sessions]\nroots = ['~']\n[[agent]]\nname = 'slow'\ncommand = 'touch ~/begun; exec sleep 600'
        [[job]]\nname = 'backup'\nschedule = '@yearly'\ncommand = 'true'";
    let (world, chat) = World::with_threads(Service::Discord, config);
    world.write("app/file", "");
    chat.tell("/new slow app");
    wait_until("the agent", || world.path("begun").exists());

    chat.tell("/jobs");
    assert!(world.output(&["jobs"]).contains("backup"));
    world.output(&["jobs", "run", "backup"]);
    let (jobs, started) = (chat.card("backup"), chat.message(&["slow has started"]));
    assert!(jobs.id < started.id);
    // The entry for `/new` is made when its wait is over.
    let time_of = |words: &[&str], key: &str| {
        serde_json::from_str::<Value>(&world.output(words)).unwrap()[0][key].as_i64().unwrap()
    };
    assert!(
        time_of(&["jobs", "history", "--json"], "started_at")
            < time_of(&["log", "--json"], "opened_at")
    );
}

fn a_card_of_choices_works_once_after_a_restart(service: Service) {
    let (mut world, chat) = crate::turns::prepare(service, "");
    world.start();
    chat.wait_connected();
    chat.tell("/new");
    let folders = chat.card("in which folder?");
    world.wait_until_stored(&folders);
    world.restart(&chat);

    chat.tap(&folders, "app");
    chat.message(&["shell has started"]);
    chat.closed(&folders, "→ app");
    chat.tap(&folders, "app");
    chat.notice("no longer open");
    let log: Value = serde_json::from_str(&world.output(&["log", "--json"])).unwrap();
    assert_eq!(log.as_array().unwrap().len(), 1, "{log}");
    assert_eq!(log[0]["decisions"][0]["user"], 42);
}

fn what_a_restart_forgets_loses_its_buttons(service: Service) {
    let (mut world, chat, thread) = start(service, "");
    chat.tap(&turn(&chat, &thread, "echo one > file"), "Diff");
    let diff = chat.card("Page 1");
    chat.tell(&format!("/say use ghp_{}", "aB3xK9mQ7zT2".repeat(3)));
    let which = chat.card("use ‹secret›");
    world.wait_until_stored(&diff);
    world.wait_until_stored(&which);
    world.restart(&chat);

    chat.closed(&which, "does not store text that holds a secret");
    chat.closed(&diff, "");
    for file in ["panetap.db", "panetap.db-wal"] {
        let bytes = std::fs::read(world.path(".local/state/panetap").join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("aB3xK9"), "{file}");
    }
}

#[test]
fn a_process_of_another_version_is_told_the_fix() {
    let (world, chat) = World::with(Service::Telegram);
    for line in [json!("list"), json!({ "version": 0, "body": "list" })] {
        let mut socket =
            UnixStream::connect(world.path(".local/state/panetap/control.sock")).unwrap();
        writeln!(socket, "{line}").unwrap();
        let reply: Value =
            serde_json::from_str(&BufReader::new(socket).lines().next().unwrap().unwrap()).unwrap();
        assert!(reply["Err"].as_str().unwrap().contains("restart the bridge"), "{reply}");
    }
    chat.message(&["another version of panetap"]);
}

#[test]
fn a_session_keeps_its_conversation_and_its_transcript_across_a_restart() {
    let (mut world, chat) = World::with(Service::Telegram);
    let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "c1", "transcript_path": "/records/c1.jsonl" });
    world.ask(&format!("echo '{event}' | '{}' hook claude", binary()));
    let known = |world: &World| {
        let session = world.list()["sessions"][0].clone();
        Some(json!([session["conversation"].as_str()?, session["transcript"]]))
    };
    assert_eq!(wait_for("the conversation", || known(&world)), json!(["c1", "/records/c1.jsonl"]));
    world.restart(&chat);
    assert_eq!(known(&world), Some(json!(["c1", "/records/c1.jsonl"])));
}

#[test]
fn a_job_that_is_still_starting_is_stopped() {
    let mut world = World::new();
    world.config = "[[job]]\nname = 'backup'\nschedule = '@yearly'\ncommand = 'sleep 600'\n".into();
    let chat = world.add(Service::Discord);
    let hold_new_sessions = r#"case $* in *start-server*)
        touch ~/begun; until [ -e ~/go ]; do sleep 0.1; done
    esac
    exec tmux "$@""#;
    world.wrap("tmux", hold_new_sessions);
    world.start();
    chat.wait_connected();
    chat.tell("/run backup");
    wait_until("the start", || world.path("begun").exists());
    assert!(world.output(&["jobs"]).contains("backup"));
    let mut stop = world.panetap(&["jobs", "stop", "backup"]).spawn().unwrap();
    world.write("go", "");
    assert!(stop.wait().unwrap().success());
    wait_until("the end", || world.output(&["jobs", "history"]).contains("stopped"));
}
