//! Following the real agents through their transcripts: approvals, progress, replies and history.

use crate::hooks::trust_hooks;
use crate::support::agents::Agent;
use crate::support::browser::Browser;
use crate::support::chat::Message;
use crate::support::{Chat, Pane, Service, World, wait_until};

with_every_agent!(two_panes_without_hooks_each_get_their_own);

const WARNING: &str = "This wipes staging; I found no backup.";

/// Gives the message that says that it was delivered, which is in the session's thread.
#[track_caller]
pub fn say(chat: &Chat, pane: &Pane, text: &str) -> Message {
    let known = chat.messages().last().map_or(0, |message| message.id);
    chat.tell(&format!("/say {} {text}", pane.id));
    let is_it =
        |own: &Message| own.id > known && own.text.contains("Delivered") && own.text.contains(text);
    crate::support::wait_for("the delivery", || chat.messages().into_iter().find(is_it))
}

fn in_thread(chat: &Chat, of: &Message) -> Vec<Message> {
    chat.messages().into_iter().filter(|message| message.thread == of.thread).collect()
}

/// Approves the long command of the scenario `steps`, and checks all that its turn shows.
fn follow_steps(chat: &Chat, thread: &Message) {
    let card = chat.once(&chat.card("wiped.txt"), "the whole call", |card| {
        let rows =
            (1..=40).map(|row| format!("echo 'row {row}' >> wiped.txt\n")).collect::<String>();
        card.is_open()
            && card.text.contains(WARNING)
            && card.text.contains(&format!("touch wiped.txt\n{rows}echo last-row-marker"))
    });
    assert!(card.thread == thread.thread && !card.text.contains("hidden"), "{}", card.text);
    assert!(!card.text.contains("action ="), "{}", card.text);
    chat.insist_and_confirm(&card, card.labels()[0], "Answered");

    let reply = chat.message(&["The turn has ended", "What I did"]);
    for rendered in [
        "two things in hello.txt",
        "the guide (https://example.com/guide)",
        "\u{2003}• twice",
        "staging.txt  0      wiped",
    ] {
        assert!(reply.text.contains(rendered), "{rendered} in {}", reply.text);
    }
    let markup = reply.request["content"].as_str().or(reply.request["text"].as_str()).unwrap();
    assert!(markup.contains("**two**") || markup.contains("<b>two</b>"), "{markup}");
    assert!(
        !reply.text.contains("##") && reply.active.iter().all(|own| own == "<@42>"),
        "{reply:?}"
    );
    let ringing: Vec<i64> = in_thread(chat, thread)
        .iter()
        .filter(|own| !own.is_silent && own.id >= card.id)
        .map(|own| own.id)
        .collect();
    assert_eq!(ringing, [card.id, reply.id]);

    chat.tell_beside(thread, "/history");
    let history = chat.message(&[
        "The conversation",
        "Clean up staging",
        "First I will look.",
        WARNING,
        "What I did",
    ]);
    assert!(!history.text.contains("Paragraph"), "{}", history.text);
}

fn two_panes_without_hooks_each_get_their_own(program: &str, service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::start(&world, program, false, &[]) else { return };
    let second = agent.second_pane();
    world.wait_for_agent(&agent.pane);
    world.wait_for_agent(&second);
    let first_thread = say(&chat, &agent.pane, "Clean up staging");
    let second_thread = say(&chat, &second, "Write the long report");
    follow_steps(&chat, &first_thread);

    chat.message(&["Paragraph 90 "]);
    let parts = in_thread(&chat, &second_thread);
    let whole: String = parts.iter().map(|part| &*part.text).collect();
    let count = |number| {
        whole
            .matches(&format!(
                "Paragraph {number} of the report says one thing, and says it in a whole sentence."
            ))
            .count()
    };
    assert!((1..=90).all(|number| count(number) == 1) && !whole.contains("staging"), "{whole}");
    assert_eq!(parts.iter().filter(|part| !part.is_silent || part.file.is_some()).count(), 1);

    chat.tell_beside(&first_thread, "/usage");
    let (model, context) = match program {
        "claude" => ("claude-opus", "100 tokens. The agent has not recorded"),
        "codex" => ("gpt-5.5", "20 of 258,400 tokens"),
        "gemini" => ("gemini-2.5-pro", "10 tokens."),
        _ => ("demo", "20 tokens."),
    };
    chat.message(&[&format!("Model: {model}"), &format!("Context in use: {context}"), "no cost"]);
    chat.tell("/board");
    chat.message(&[
        "Sessions: 2",
        model,
        if program == "gemini" { "Clean up staging" } else { "Demo task" },
    ]);

    say(&chat, &second, "Take two slow steps");
    let file = if program == "claude" { "greet.py" } else { "hello.txt" };
    let progress = chat.progress(&["Working", "Looking slowly.", file]);
    assert!(progress.is_silent && progress.thread == second_thread.thread);
    chat.tap(&progress, "Stop");
    chat.message(&["The turn is stopped"]);
    assert_eq!(chat.progress(&["Cut short", file]).id, progress.id);
    chat.tap(&progress, "Stop");
    chat.notice("That turn is over");
}

#[test]
fn with_hooks_a_turn_shows_the_same() {
    for (program, service) in
        [("claude", Service::Telegram), ("codex", Service::Discord), ("gemini", Service::Telegram)]
    {
        let (world, chat) = World::with_threads(service, "");
        let Some(agent) = Agent::start(&world, program, true, &[]) else { return };
        if program == "codex" {
            trust_hooks(&chat);
        }
        world.wait_for_agent(&agent.pane);
        let thread = say(&chat, &agent.pane, "Clean up staging");
        follow_steps(&chat, &thread);
        if program == "claude" {
            chat.tell_beside(&thread, "/usage");
            chat.message(&["100 of 1,000,000 tokens"]);
        }
    }
}

#[test]
fn headless_agents_give_the_same_events() {
    for (program, service) in [
        ("claude", Service::Telegram),
        ("opencode", Service::Discord),
        ("gemini", Service::Telegram),
    ] {
        let Some((mut world, chat, _agent, thread)) = crate::headless::start(service, program)
        else {
            return;
        };
        chat.tell_beside(&thread, "Clean up staging");
        follow_steps(&chat, &thread);
        chat.tell_beside(&thread, "Take two slow steps");
        let progress = chat.progress(&["Working", "Looking slowly.", "Read"]);
        world.wait_until_stored(&progress);
        world.restart(&chat);
        chat.message(&["The turn has ended", "Both steps are done."]);
        wait_until("the same card to close", || {
            chat.progress_cards()
                .last()
                .is_some_and(|card| card.id == progress.id && !card.is_open())
        });
        chat.after("Clean up staging", || chat.tell_beside(&thread, "/history"));
    }
}

#[test]
fn an_edit_is_a_diff_with_its_context_and_progress_has_todos_and_subagents() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let up = ["--inline", "--env", r#"{"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}"#];
    let Some(claude) = Agent::start(&world, "claude", false, &up) else { return };
    world.wait_for_agent(&claude.pane);
    // The rig shows the agent its own project in that folder, and the bridge must see the file too.
    world.write("app/greet.py", world.read("rig/project/greet.py"));
    say(&chat, &claude.pane, "Run the edit task");
    let card = chat.card("@@ -1,5 +1,6 @@\n def greet(name):\n-    print(\"Hello \" + name)\n+");
    chat.insist(&card, "Yes", "Answered");
    say(&chat, &claude.pane, "Run the task-pause task");
    chat.progress(&["Todos: 0 of 1 done", "▸ Check the backups"]);
    say(&chat, &claude.pane, "Run the subagent task");
    // A subagent's words and calls are in a transcript of their own.
    chat.insist(&chat.card("💬 I'll create the file."), "Yes", "Answered");
}

#[test]
fn a_turn_with_subagents_in_the_background_rings_once_and_can_be_stopped() {
    for (service, settings) in
        [(Service::Telegram, "{}"), (Service::Discord, r#"{"showTurnDuration": false}"#)]
    {
        let (world, chat) = World::with_threads(service, "");
        let has_hooks = service == Service::Telegram;
        let up = ["--settings", settings];
        let Some(claude) = Agent::start(&world, "claude", has_hooks, &up) else { return };
        world.wait_for_agent(&claude.pane);
        let thread = say(&chat, &claude.pane, "Run the background task");
        chat.message(&["waits for its subagents", "I have started it."]);
        let progress = chat.progress(&["Working", "Subagent at work: Think"]);
        say(&chat, &claude.pane, "Are you there");
        chat.message(&["waits for its subagents", "Done."]);
        world.write("rig/log/go-on", "");
        let reply = chat.message(&["The turn has ended"]);
        assert_eq!(chat.progress(&["Worked for", "✓ Agent Think"]).id, progress.id);
        let ringing = in_thread(&chat, &thread).into_iter().filter(|own| !own.is_silent);
        assert!(ringing.map(|own| own.id).eq([reply.id]));

        say(&chat, &claude.pane, "Run the background task");
        chat.tap(&chat.progress(&["Working", "Subagent at work: Think"]), "Stop");
        chat.message(&["The turn is stopped"]);
        wait_until("the agent to say so", || claude.pane.screen().contains("stopped by the user"));
    }
}

#[test]
fn the_page_follows_and_steers_a_session_with_no_chat_service() {
    let mut world = World::new();
    let Some(mut claude) = Agent::claude_rig(&world, &[]) else { return };
    world.config = format!("[[agent]]\nname = 'claude'\ncommand = '{}'\n", claude.command_line());
    world.config += "[sessions]\ngrace = '0s'\nroots = ['~/app']";
    world.start();
    claude.launch();
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    let send = |text: &str| {
        browser.say(text);
        browser.wait_until("document.getElementById('text').value == ''");
    };
    world.wait_for_agent(&claude.pane);
    browser.press("Sessions");
    browser.click_in("//main", "Claude Code");

    send("Take two slow steps");
    browser.wait_for("Looking slowly.");
    send("use the other file");
    browser.press("Send now");
    claude.received("use the other file");
    browser.wait_for("The turn has ended");
    browser.press("Usage");
    browser.wait_for("Context in use:");
    browser.press("Close");
    send("/agent cost");
    browser.wait_for("Estimated cost:");

    send("Run the working task");
    browser.wait_for("Working");
    browser.click_in("//main", "Stop");
    browser.wait_for("The turn is stopped");
    send("Run the working task");
    world.wait_for_state(&claude.pane, "working");
    browser.wait_for("Working");
    claude.pane.kill_foreground();
    browser.wait_for("ended in the middle of a turn");
    browser.wait_for("Continue");
    browser.evaluate("location.hash = 'board'");
    browser.press("Old conversations");
    browser.click_in("//dialog", "Demo task");
    browser.evaluate("location.hash = 'inbox'");
    browser.wait_for("has started");
}

#[test]
fn the_page_renders_a_reply_and_progress_can_be_turned_off() {
    let (world, chat) =
        World::with_threads(Service::Discord, "[sessions]\ngrace = '0s'\nprogress = false");
    let Some(claude) = Agent::start(&world, "claude", false, &[]) else { return };
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    world.wait_for_agent(&claude.pane);
    say(&chat, &claude.pane, "Clean up staging");
    browser.wait_for(WARNING);
    browser.press("Yes");
    browser.press("Confirm");
    browser.click_in("//main", "Demo task");
    browser.wait_for("What I did");
    let drawn = "[...document.querySelectorAll('.heading, .prose strong, .prose a')].map((node) => node.href ?? node.textContent).join()";
    assert_eq!(browser.evaluate(drawn), "What I did,two,https://example.com/guide");
    browser.wait_for("First I will look.");
    browser.evaluate("getSelection().selectAllChildren(document.querySelector('.heading span'))");
    browser.press("Quote");
    assert_eq!(browser.evaluate("document.getElementById('text').value"), "> What I did\n\n");
    browser.check_layouts("history");
    assert_eq!(chat.progress_cards().len(), 0);
}
