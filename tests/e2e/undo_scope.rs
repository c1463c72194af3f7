//! An undo takes back the agent's work of that turn, and only that.

use rustix::process::Signal;
use serde_json::json;

use crate::hooks::hooked;
use crate::support::agents::Agent;
use crate::support::world::signal;
use crate::support::{Chat, Service, World, binary, wait_until};
use crate::turns::{
    REPOSITORY, asking_to_touch, in_app, new_session, prepare, sh, start, turn, undo,
};

fn claude_in_a_repository(service: Service) -> Option<(World, Chat, Agent)> {
    let (world, chat) = World::with_threads(service, "");
    let claude =
        hooked(&world, "claude", &["--project", &world.path("rig/project").display().to_string()])?;
    sh(&world, "rig/project", REPOSITORY);
    Some((world, chat, claude))
}

/// Whether a checkpoint holds a file of this name.
fn is_saved(world: &World, name: &str) -> bool {
    let script = "cd *; for tree in $(git for-each-ref --format='%(objectname)'); do git ls-tree $tree; done";
    sh(world, ".local/state/panetap/checkpoints", script).contains(name)
}

#[test]
fn what_the_user_saves_while_claude_code_waits_is_left_alone() {
    for is_at_keyboard in [false, true] {
        let Some((world, chat, claude)) = claude_in_a_repository(Service::Telegram) else { return };
        claude.play("bash-sed");
        let card = chat.card_offering("sed -i", "Allow");
        sh(&world, "rig/project", "sed -i 's/line 20/my own/' list.txt; echo mine > notes");
        if is_at_keyboard {
            wait_until("a checkpoint", || is_saved(&world, "notes"));
            // It counts once the dialog has been seen again.
            std::thread::sleep(std::time::Duration::from_millis(1500));
            claude.pane.keys(&["1"]);
        } else {
            chat.tap(&card, "Allow");
        }
        let reply = chat.message(&["Files changed: 2", "made · new", "only copy: list.txt, notes"]);
        undo(&chat, &reply, "Undo turn");
        let state = || sh(&world, "rig/project", "sed -n '3p;20p' list.txt; ls | grep -v greet");
        assert_eq!(state(), "line 03\nmy own\nlist.txt\nnotes\n");
        undo(&chat, &reply, "Undo the others too");
        assert_eq!(state(), "line 03\nline 20\nlist.txt\n");
    }
}

#[test]
fn what_the_user_saves_while_codex_or_gemini_waits_is_left_alone() {
    for program in ["codex", "gemini"] {
        let (world, chat) = World::with_threads(Service::Discord, "");
        let Some((agent, card)) = asking_to_touch(&world, &chat, program) else { return };
        world.write("rig/project/notes", "mine");
        chat.insist(&card, card.labels()[0], "Answered");
        undo(&chat, &chat.message(&["marker.txt · new", "only copy: notes"]), "Undo turn");
        assert_eq!((agent.file("marker.txt"), agent.file("notes")), (None, Some("mine".into())));
    }
}

#[test]
fn what_the_user_saves_while_a_headless_agent_waits_is_left_alone() {
    for program in ["gemini", "opencode"] {
        let Some((world, chat, agent, thread)) = crate::headless::start(Service::Discord, program)
        else {
            return;
        };
        let made = "marker.txt";
        chat.tell_beside(&thread, "Create the marker file");
        let card = chat.card(made);
        world.write("rig/project/notes", "mine");
        chat.tap(&card, "Allow");
        undo(&chat, &chat.message(&[&format!("{made} · new"), "only copy: notes"]), "Undo turn");
        assert_eq!(
            (agent.file(made), agent.file("notes")),
            (None, Some("mine".into())),
            "{program}"
        );
    }
}

#[test]
fn an_ignored_file_that_claude_code_has_rewritten_comes_back_and_is_not_shown() {
    let Some((world, chat, claude)) = claude_in_a_repository(Service::Discord) else { return };
    sh(&world, "rig/project", "echo MODE=mine > .env; chmod 600 .env");
    claude.play("edit-env");
    let card = chat.card_offering("MODE=agent", "Allow");
    chat.tap(&card, "Allow");
    let reply = chat.message(&[".env · +1 −1"]);
    chat.after("Page 1", || chat.tap(&reply, "Diff"));
    undo(&chat, &reply, "Undo turn");
    assert_eq!(sh(&world, "rig/project", "cat .env; find .env -perm 600"), "MODE=mine\n.env\n");
    let later = chat.messages().into_iter().filter(|message| message.id > card.id);
    assert!(
        later
            .map(|message| message.text + &message.file.unwrap_or_default())
            .all(|text| !text.contains("MODE="))
    );
}

/// A turn as Claude Code's hooks report it. `before` runs ahead of its start.
fn reported_turn(before: &str, file: &str) -> String {
    let hook = |event: &str| {
        let event = json!({ "hook_event_name": event, "tool_name": "Bash", "tool_input": { "command": "true" } });
        format!("echo '{event}' | '{}' hook claude\n", binary())
    };
    let [start, pre, post, stop] =
        ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].map(hook);
    format!("{before}\n{start}{pre}touch {file}\n{post}{stop}")
}

#[test]
fn a_stall_at_the_start_of_a_turn_loses_nothing() {
    let (mut world, _chat) = prepare(Service::Discord, "");
    world.start();
    let stall = format!("kill -STOP {0}; (sleep 2.5; kill -CONT {0}) &", world.pid());
    world
        .ask(&format!("cd app\n{}{}", reported_turn("", "first"), reported_turn(&stall, "second")))
        .result();
    assert!(in_app(&world, &["undo", "--yes"]).1);
    assert_eq!(sh(&world, "app", "ls"), "first\nlist.txt\n");
}

#[test]
fn an_undo_never_goes_on_to_the_turn_before_one_that_was_missed() {
    for is_down in [false, true] {
        let (mut world, chat) = prepare(Service::Discord, "");
        world.start();
        let wait = "echo ready; until [ -e ~/go ]; do sleep 0.05; done";
        let pane = world.ask(&format!(
            "cd app\n{}{}",
            reported_turn("", "first"),
            reported_turn(wait, "second")
        ));
        pane.wait_for("ready");
        if is_down {
            world.crash()
        } else {
            signal(world.pid(), Signal::STOP)
        }
        world.write("go", "");
        pane.result();
        if is_down {
            world.start()
        } else {
            signal(world.pid(), Signal::CONT)
        }
        let (words, is_done) = in_app(&world, &["undo", "--yes"]);
        assert!(!is_done && words.contains("it has no checkpoint"), "{words}");
        chat.wait_connected();
        chat.tell("/undo app");
        chat.notice("it has no checkpoint");
        assert_eq!(sh(&world, "app", "ls"), "first\nlist.txt\nsecond\n");
    }
}

#[test]
fn an_undo_writes_nothing_on_another_branch() {
    let (world, chat, thread) = start(Service::Telegram, "");
    sh(
        &world,
        "app",
        "git branch -M main; git checkout -qb release; echo 1 > version; git add .; git commit -qm second; git checkout -q main",
    );
    let reply = turn(&chat, &thread, "git checkout -q release");
    chat.tap(&reply, "Undo turn");
    chat.notice("began on main, and the checkout is now on release");
    assert_eq!(sh(&world, "app", "git status --short"), "");
}

#[test]
fn the_oldest_turns_make_room_within_the_budget() {
    let (world, chat, thread) = start(Service::Discord, "[checkpoints]\nmax_megabytes = 10");
    let replies: Vec<_> =
        (0..5).map(|_| turn(&chat, &thread, "head -c 3000000 /dev/urandom > noise")).collect();
    let kilobytes = || {
        sh(&world, ".local/state/panetap", "du -sk checkpoints 2> /dev/null | cut -f1")
            .trim()
            .parse::<u32>()
            .unwrap()
    };
    wait_until("the room", || kilobytes() < 10_000);
    chat.tap(&replies[0], "Undo turn");
    chat.notice("no longer kept");
    undo(&chat, &replies[4], "Undo turn");
}

#[test]
fn a_checkpoint_that_fails_gives_its_room_back() {
    let (mut world, chat) = prepare(Service::Telegram, "");
    world.wrap("git", "case $* in *write-tree*) [ ! -e noise ] || exit 1;; esac\nexec git \"$@\"");
    world.start();
    let reply = turn(&chat, &new_session(&chat), "head -c 3000000 /dev/urandom > noise");
    assert!(reply.text.contains("cannot be undone"));
    assert_eq!(sh(&world, ".local/state/panetap/checkpoints", "find . -size +1000k"), "");
}
