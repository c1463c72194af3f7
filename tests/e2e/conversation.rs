//! A working session with the real agents, from a chat.

use crate::support::agents::Agent;
use crate::support::chat::{Message, OWNER, Said};
use crate::support::{Chat, Service, World, has, runs, wait_until};

on_both_services!(an_afternoon_with_claude_code);

/// Each with the text that the model must get.
const AWKWARD: [(&str, &str); 9] = [
    ("good 👍🏽 job", "good 👍🏽 job"),
    ("-n first line\n  둘째 줄입니다 👨‍👩‍👧\n\nlast;", "-n first line\n  둘째 줄입니다 👨‍👩‍👧\n\nlast;"),
    ("!touch ran", "!touch ran"),
    ("/etc/hosts is wrong", r"\/etc/hosts is wrong"),
    ("exit", r"\exit"),
    ("look at @greet", "look at @greet"),
    ("it ends in C:\\", "it ends in C:\\"),
    ("a\u{1b}[201~b\u{3}c", "a[201~bc"),
    ("Enter", "Enter"),
];

#[track_caller]
fn delivered(chat: &Chat, beside: &Message, text: &str) -> Message {
    let to = beside.thread.is_none().then_some(beside);
    chat.after("Delivered", || chat.send(Said { text, to, ..Said::beside(beside) }))
}

fn an_afternoon_with_claude_code(service: Service) {
    let mut world = World::new();
    let Some(claude) = Agent::claude_for_new(&mut world) else { return };
    let chat = world.add(service);
    chat.state().allows_threads = true;
    world.start();
    chat.wait_connected();

    chat.command("new", None);
    let folders = chat.card("in which folder?");
    chat.tap(&folders, "app");
    chat.tap(&folders, "app");
    chat.notice("no longer open");
    let started = chat.message(&["claude has started"]);
    assert!(started.thread.is_some());

    delivered(&chat, &started, "Run the bash-short task");
    let prompt = chat.card("touch hello.txt");
    chat.tell_beside(&started, "never mind this one");
    chat.tell_beside(&started, "Run the text-list task");
    let (unwanted, queued) = (chat.card("never mind"), chat.card("text-list"));
    chat.tap(&unwanted, "Withdraw");
    chat.closed(&unwanted, "Withdrawn");
    world.wait_until_stored(&queued);
    world.restart(&chat);
    chat.insist(&prompt, "Yes", "Answered: Yes");
    chat.message(&["The turn has ended", "Done."]);
    chat.closed(&queued, "Delivered");
    let reply =
        chat.message(&["The turn has ended", "2. Update the docs", "Which one do you want?"]);
    assert!(!reply.is_silent && claude.file("hello.txt").is_some());

    chat.tell_beside(&started, "/mode");
    chat.tap(&chat.card("Mode: ask"), "plan");
    chat.message(&["The mode is now: plan"]);
    assert!(world.tmux.run(&["capture-pane", "-p"]).contains("plan mode on"));
    chat.tell_beside(&started, "/mode ask");
    chat.message(&["The mode is now: ask"]);

    delivered(&chat, &started, "Run the working task");
    claude.received("working task");
    chat.tell_beside(&started, "/stop");
    chat.message(&["The turn is stopped"]);

    world.restart(&chat);
    delivered(&chat, &started, "고마워요");
    claude.received("고마워요");
    let messages = claude.messages();
    let count = |text: &str| messages.iter().filter(|message| message.contains(text)).count();
    assert_eq!(
        (count("text-list"), count("never mind"), messages.last().unwrap().as_str()),
        (1, 0, "고마워요")
    );

    chat.tell_beside(&started, "/close");
    chat.tap(&chat.card("Close this session?"), "Close");
    chat.message(&["This session has ended"]);
    chat.tell_beside(&started, "anyone there?");
    chat.notice("That session has ended");
    assert!(
        chat.messages()
            .iter()
            .all(|message| message.id == folders.id || message.thread == started.thread)
    );
    let titles: Vec<String> =
        chat.state().threads.iter().map(|thread| thread.title.clone()).collect();
    assert!(
        matches!(&titles[..], [title] if title.to_lowercase().starts_with("app · claude")),
        "{titles:?}"
    );

    for (answer, sent, outcome) in [
        ("/new claude", "", "started"),
        ("/stop", "Escape", "stopped"),
        ("고마워요", "paste Enter", "submitted"),
        ("/close", "", "closed"),
    ] {
        let decision = world.audited(answer);
        let keys = decision["sent"].as_str().unwrap();
        assert!(keys.starts_with(sent) && keys.is_empty() == sent.is_empty(), "{decision}");
        assert_eq!((&decision["outcome"], &decision["user"]), (&outcome.into(), &OWNER.into()));
    }
}

fn messages_arrive_intact(agent: &Agent, world: &World, chat: &Chat) -> Message {
    world.wait_for_state(&agent.pane, "idle");
    chat.tell("/session");
    let card = chat.card("idle");
    let long =
        (1..=40).map(|n| format!("line {n} of a long message")).collect::<Vec<_>>().join("\n");
    for (text, expected) in AWKWARD.into_iter().chain([(long.as_str(), long.as_str())]) {
        delivered(chat, &card, text);
        // Claude Code wraps a paste of several lines in a tag.
        let is_it = |message: &String| {
            message == expected || expected.contains('\n') && message.contains(expected)
        };
        wait_until(&format!("the model to get {expected:?}"), || {
            agent.messages().iter().any(is_it)
        });
    }
    // Taken apart, as a Mac has it. An agent may put it together.
    let apart = "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af} cafe\u{301}";
    delivered(chat, &card, apart);
    wait_until("the model to get it", || {
        agent.messages().iter().any(|message| [apart, "한글 café"].contains(&message.as_str()))
    });
    assert_eq!(agent.file("ran"), None);
    card
}

fn converse_with(program: &str, service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::other(&world, program) else { return };
    let card = messages_arrive_intact(&agent, &world, &chat);
    chat.message(&["The turn has ended", "Noted."]);
    delivered(&chat, &card, "Think for a while");
    world.wait_for_state(&agent.pane, "working");
    chat.reply(&card, "/stop");
    chat.message(&["The turn is stopped"]);
    chat.reply(&card, "/mode plan");
    chat.message(&["The mode is now: plan"]);
    if program == "gemini" {
        // Its old screen stays in the scrollback, and is no reply.
        delivered(&chat, &card, "/clear");
        delivered(&chat, &card, "Think for a while");
        assert!(chat.messages().iter().all(|message| !message.text.contains("for shortcuts")));
    } else {
        chat.reply(&card, "/compact keep the notes");
        chat.message(&["only without text", "keep the notes"]);
    }
}

#[test]
fn messages_reach_codex_intact() {
    converse_with("codex", Service::Discord);
}

#[test]
fn messages_reach_gemini_intact() {
    converse_with("gemini", Service::Telegram);
}

#[test]
fn messages_reach_opencode_intact() {
    converse_with("opencode", Service::Discord);
}

#[test]
fn messages_commands_and_files_reach_claude_code_intact() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    let card = messages_arrive_intact(&claude, &world, &chat);
    // Too short to be folded, and too long for the box.
    claude.pane.command(&["resize-window", "-y", "24"]);
    let medium = (100..260).map(|number| number.to_string()).collect::<Vec<_>>().join(" ");
    delivered(&chat, &card, &medium);
    claude.received(&medium);

    chat.send(Said {
        text: "what is this?",
        to: Some(&card),
        file: Some(("cat.jpg", b"not much")),
        ..Said::beside(&card)
    });
    assert!(claude.received("-cat.jpg`").contains("what is this?n`.panetap/inbox/"));

    delivered(&chat, &card, "/clear");
    wait_until("the conversation to go", || !claude.pane.screen().contains("what is this?"));
    delivered(&chat, &card, "/agent effort");
    chat.card("Approve presses Enter");
}

#[test]
fn a_message_waits_behind_a_draft_and_an_unclear_answer_can_be_queued() {
    let (world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("bash-short");
    let prompt = chat.card("touch hello.txt");
    chat.reply(&prompt, "afterwards, run the tests");
    chat.tap(&chat.card("Which option do you mean?"), "Queue it as a message");
    let queued = chat.card("the agent is asking something");
    chat.reply(&prompt, "/stop");
    chat.notice("answer or cancel on its card");
    chat.reply(&prompt, "글쎄요");
    chat.reply(&chat.card("글쎄요"), "네");
    chat.closed(&queued, "Delivered");
    claude.received("afterwards, run the tests");

    world.wait_for_state(&claude.pane, "idle");
    chat.tell("/say %9 not for this one");
    chat.notice("no session named %9");
    chat.tell("/say ap not for this one");
    chat.tap(&chat.card("Which agent"), "Cancel");
    chat.reply(&prompt, "/keys");
    let keypad = chat.card("Keypad");
    chat.reply(&prompt, "behind the keypad");
    chat.closed(&keypad, "put away");
    chat.message(&["Delivered", "behind the keypad"]);

    claude.pane.keys(&["half a thought"]);
    claude.pane.wait_for("half a thought");
    chat.reply(&prompt, "one more thing");
    let queued = chat.card("there is a draft");
    chat.tap(&queued, "Keypad");
    chat.card("until the keypad is put away");
    claude.pane.keys(&["C-u"]);
    wait_until("the draft to go", || {
        chat.open_cards()
            .iter()
            .any(|card| card.text.contains("Keypad") && !card.text.contains("half a"))
    });
    chat.insist(&chat.card_with("Put away"), "Put away", "put away");
    chat.closed(&queued, "Delivered");
    assert!(!claude.received("one more thing").contains("half a thought"));
}

#[test]
fn a_queued_message_never_reaches_the_shell_that_an_agent_leaves_behind() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude_rig(&world, &[]) else { return };
    let pane = world.tmux.spawn(&["new-session"], "PS1='$ ' exec bash --norc");
    pane.keys(&[&format!("python3 {} exec; clear", claude.rig_command()), "Enter"]);
    pane.wait_for("for shortcuts");
    pane.keys(&["a draft"]);
    pane.wait_for("a draft");
    world.wait_for_listed(&pane, "program", "Claude Code");
    chat.tell("rm -rf everything");
    let queued = chat.card("there is a draft");
    pane.terminate_child();
    chat.closed(&queued, "the agent has ended");
    wait_until("a message that rings", || {
        chat.messages().iter().any(|new| {
            new.id > queued.id && !new.is_silent && new.text.contains("the agent has ended")
        })
    });
    chat.reply(&queued, "rm -rf everything");
    chat.notice("never typed into a shell");
    pane.keys(&["echo $((6 * 7))", "Enter"]);
    pane.wait_for("42");
    assert!(!pane.screen().contains("rm -rf"));
}

#[test]
fn a_queued_message_is_not_for_an_agent_that_has_come_while_the_bridge_was_down() {
    let (mut world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude_rig(&world, &[]) else { return };
    let pane = world.tmux.spawn(&["new-session"], "PS1='$ ' exec bash --norc");
    let start = || {
        pane.keys(&[
            &format!("python3 {} exec; clear; echo over$?", claude.rig_command()),
            "Enter",
        ]);
        pane.wait_for("for shortcuts");
    };
    start();
    pane.keys(&["a draft"]);
    pane.wait_for("a draft");
    world.wait_for_listed(&pane, "program", "Claude Code");
    chat.tell("yes, delete them all");
    chat.tap(&chat.card("Which agent"), "");
    let queued = chat.card("there is a draft");
    world.wait_until_stored(&queued);
    world.crash();
    pane.terminate_child();
    pane.wait_for("over0");
    start();
    world.restart(&chat);
    chat.closed(&queued, "the agent has ended");
    assert_eq!(claude.messages(), [""; 0]);
}

#[test]
fn a_message_waits_while_the_agent_has_an_editor_open() {
    if !has("less", runs(&["less", "-V"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &["--env", r#"{"EDITOR": "less"}"#], &[]) else {
        return;
    };
    world.wait_for_state(&claude.pane, "idle");
    chat.tell("/session");
    let card = chat.card("idle");
    claude.pane.keys(&["C-g"]);
    claude.pane.wait_for("(END)");
    chat.reply(&card, "after the editor");
    let queued = chat.card("after the editor");
    claude.pane.keys(&["q"]);
    chat.closed(&queued, "Delivered");
    claude.received("after the editor");
}
