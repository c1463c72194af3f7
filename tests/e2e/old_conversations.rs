//! Starting the real agents with a message, and continuing their conversations.

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Service, World};

with_every_agent!(an_agent_that_dies_rings_and_is_continued_once);

fn an_agent_that_dies_rings_and_is_continued_once(program: &str, service: Service) {
    let mut world = World::new();
    let Some(mut agent) = Agent::any_rig(&world, program, &[]) else { return };
    let root = world.path(if program == "claude" { "app" } else { "rig/project" });
    world.config = format!(
        "[sessions]\ngrace = '0s'\nroots = [{root:?}]\n[[agent]]\nname = '{program}'\ncommand = '{}'\n",
        agent.command_line()
    );
    let chat = world.add(service);
    chat.state().allows_threads = true;
    world.start();
    chat.wait_connected();
    agent.launch();
    world.wait_for_agent(&agent.pane);
    say(&chat, &agent.pane, "Remember the word pelican");
    chat.message(&["The turn has ended"]);
    chat.tell("/continue");
    chat.notice("One that is open is not listed");

    say(&chat, &agent.pane, "Take two slow steps");
    chat.progress(&["Looking slowly."]);
    agent.pane.kill_foreground();
    let alarm = chat.message(&["ended in the middle of a turn", "Looking slowly."]);
    assert!(!alarm.is_silent);
    chat.progress(&["Cut short"]);

    chat.tell("/resume");
    let title = if program == "gemini" { "Remember the word pelican" } else { "Demo task" };
    let list = chat.card_offering("Continue which conversation?", title);
    chat.tap(&alarm, "Continue");
    let resumed = chat.message(&["has started"]);
    chat.tap(&list, title);
    chat.notice("is open elsewhere");
    chat.tell_beside(&resumed, "Which word was it?");
    assert!(agent.was_told("Which word was it?").contains("pelican"));
}

#[test]
fn new_takes_a_first_message_and_makes_a_folder_only_after_a_tap() {
    let mut world = World::new();
    let Some(claude) = Agent::claude_for_new(&mut world) else { return };
    let chat = world.add(Service::Telegram);
    world.start();
    chat.wait_connected();
    for name in ["../out", ".hidden", "deep/er", "fix the test"] {
        chat.tell(&format!("/new claude {name}"));
        chat.notice("There is no folder");
    }
    // A phone's keyboard turns two hyphens into a dash.
    chat.tell("/new claude 새폴더 — fix the flaky test -- all of it");
    let card = chat.card("Make it, and start claude there?");
    assert!(!world.path("app/새폴더").exists());
    chat.tap(&card, "Make app/새폴더");
    claude.received("fix the flaky test -- all of it");
    assert!(world.path("app/새폴더").is_dir());
}

#[test]
fn only_conversations_under_a_root_and_outside_excluded_folders_are_offered() {
    let config = "[sessions]\nroots = ['~/src']\n[exclude]\nfolders = ['~/src/private']\n[[agent]]\nname = 'claude'\ncommand = 'echo > ~/started'";
    let (world, chat) = World::with_threads(Service::Discord, config);
    for (id, folder) in [("one", "src/app"), ("two", "src/private"), ("three", "elsewhere")] {
        world.write(&format!("{folder}/file"), "");
        let request = serde_json::json!({ "type": "user", "cwd": world.path(folder), "message": { "content": format!("Task {id}") } });
        world.write(&format!(".claude/projects/any/{id}.jsonl"), format!("{request}\n"));
    }
    chat.tell("/continue task");
    assert_eq!(chat.card("Continue which").labels(), ["Task one", "Cancel"]);
    for (typed, refusal) in [
        ("/continue other", "no old conversation"),
        ("/continue>two", "cannot be continued"),
        ("/continue>three", "not under `roots`"),
    ] {
        chat.tell(typed);
        chat.notice(refusal);
    }
    assert!(!world.path("started").exists());
}
