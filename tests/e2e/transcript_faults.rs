//! Where a transcript is not certain or not understood, the screen serves alone.

use std::fs::File;
use std::io::Write;

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Service, World, wait_for, wait_until};

#[test]
fn a_pane_gets_nothing_of_an_excluded_pane_with_the_same_request() {
    let (world, chat) = World::with_threads(Service::Telegram, "[exclude]\npanes = ['%1']");
    let Some(codex) = Agent::start(&world, "codex", false, &[]) else { return };
    assert_eq!(codex.second_pane().id, "%1");
    codex.play("report");
    codex.play("list");
    world.wait_for_agent(&codex.pane);
    let thread = say(&chat, &codex.pane, "Summarise the plan");
    chat.message(&["The turn has ended", "Tag the release"]);
    chat.tell_beside(&thread, "/history");
    let history = chat.message(&["The conversation", "Tag the release"]);
    assert!(
        !history.text.contains("Paragraph") && !history.labels().contains(&"Earlier"),
        "{}",
        history.text
    );
}

#[test]
fn a_changed_format_falls_back_to_the_screen_and_doctor_says_so() {
    let (mut world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    world.wait_for_agent(&claude.pane);
    // Of two files with the conversation's name, the bridge takes up the one that is there first.
    let process = world
        .read(&format!("rig/home/.claude/sessions/{}.json", claude.pane.format("#{pane_pid}")));
    let id = serde_json::from_str::<serde_json::Value>(&process).unwrap()["sessionId"].take();
    let file = format!("rig/home/.claude/projects/other/{}.jsonl", id.as_str().unwrap());
    world.write(&file, "{\"kind\": \"reply\", \"v\": 2}\n");
    // The bridge looks for a transcript when it starts, and whenever the screen moves on.
    world.restart(&chat);
    world.wait_for_listed(&claude.pane, "transcript", &world.path(&file).display().to_string());
    say(&chat, &claude.pane, "Run the text-list task");
    chat.message(&["The turn has ended", "2. Update the docs"]);
    wait_until("the note", || {
        String::from_utf8_lossy(&world.run(&["doctor"]).stdout)
            .contains("transcripts of claude: its transcript has none")
    });
}

#[test]
fn a_huge_line_a_half_written_line_and_a_lost_file_cost_no_reply() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    world.wait_for_agent(&claude.pane);
    say(&chat, &claude.pane, "Say something, please");
    chat.message(&["The turn has ended"]);
    let file = wait_for("the transcript", || {
        world.list()["sessions"][0]["transcript"].as_str().map(str::to_owned)
    });
    let damage = format!("{{\"text\": \"{}\"}}\n{{\"type\": \"assis", "x".repeat(3_000_000));
    File::options().append(true).open(&file).unwrap().write_all(damage.as_bytes()).unwrap();
    let thread = say(&chat, &claude.pane, "Run the text-list task");
    chat.message(&["The turn has ended", "Update the docs"]);
    chat.tell_beside(&thread, "/history");
    chat.message(&["The conversation", "Say something, please", "Update the docs"]);

    std::fs::remove_file(file).unwrap();
    say(&chat, &claude.pane, "Say one more thing");
    wait_until("the third reply", || chat.messages().len() - chat.prompts() == 3);
}
