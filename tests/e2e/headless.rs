//! The real agents without a screen.

use crate::support::agents::Agent;
use crate::support::browser::Browser;
use crate::support::chat::Message;
use crate::support::{Chat, Service, World, wait_until};

/// The rig, and the configuration's keys for running it headless.
pub fn rig(world: &World, program: &str) -> Option<(Agent, String)> {
    let (agent, protocol, arguments) = match program {
        "claude" => (Agent::claude_rig(world, &[])?, "claude", ""),
        "gemini" => (Agent::other_rig(world, program)?, "acp", "--acp"),
        _ => (Agent::other_rig(world, program)?, "acp", "acp"),
    };
    if program == "opencode" {
        world.write("rig/project/opencode.json", r#"{ "permission": { "panetap_*": "ask" } }"#);
    }
    let keys = format!(
        "protocol = '{protocol}'\ncommand = 'exec python3 {} exec -- {arguments}'\n",
        agent.rig_command()
    );
    Some((agent, keys))
}

pub fn start(service: Service, program: &str) -> Option<(World, Chat, Agent, Message)> {
    let mut world = World::new();
    let (chat, (agent, keys)) = (world.add(service), rig(&world, program)?);
    chat.state().allows_threads = true;
    let folder = world.path(if program == "claude" { "app" } else { "rig/project" });
    world.config += &format!(
        "[sessions]\ngrace = '0s'\nroots = [{folder:?}]\n[[agent]]\nname = '{program}'\n{keys}"
    );
    world.start();
    chat.wait_connected();
    chat.tell(&format!("/new {program} {}", folder.display()));
    let thread = chat.message(&["has started"]);
    Some((world, chat, agent, thread))
}

#[track_caller]
fn answer(chat: &Chat, text: &str, label: &str) {
    let card = chat.card(text);
    chat.tap(&card, label);
    chat.closed(&card, &format!("Answered: {label}"));
}

fn wait_for_turns(chat: &Chat, count: usize) {
    wait_until("the turn's end", || chat.messages().len() - chat.prompts() == count);
}

#[test]
fn claude_code_is_denied_allowed_questioned_and_stopped() {
    let Some((mut world, chat, claude, thread)) = start(Service::Discord, "claude") else { return };
    chat.tell_beside(&thread, "Run the bash-short task");
    let card = chat.card("touch hello.txt");
    assert_eq!(card.thread, thread.thread);
    chat.tell_beside(&thread, "Run the bash-korean task");
    chat.card_with("Withdraw");
    chat.reply(&card, "no, not that name");
    claude.received("not that name");

    let card = chat.card("인사.txt");
    world.wait_until_stored(&card);
    world.restart(&chat);
    chat.closed(&card, "panetap has restarted");
    answer(&chat, "인사.txt", "Allow");
    wait_for_turns(&chat, 2);
    assert!(claude.file("인사.txt").is_some() && claude.file("hello.txt").is_none());

    chat.tell_beside(&thread, "Run the ask-several task");
    answer(&chat, "Which colour", "Green");
    chat.tap(&chat.choose(&chat.card("Which features"), &["Auth", "Export"]), "Submit");
    chat.write(&chat.card("Which database"), "Type an answer", "둘 다");
    let answers = claude.received("둘 다");
    assert!(answers.contains(r#"="Green""#) && answers.contains(r#"="Auth, Export""#), "{answers}");

    chat.tell_beside(&thread, "/mode plan");
    chat.message(&["The mode is now: plan"]);
    chat.tell_beside(&thread, "Run the plan task");
    answer(&chat, "Add a greeting option", "Allow");
    claude.received("approved your plan");
    wait_for_turns(&chat, 4);
    chat.tell_beside(&thread, "/mode");
    chat.card("Mode: ask");

    chat.tell_beside(&thread, "Run the bash-short task");
    let card = chat.card("touch hello.txt");
    chat.tell_beside(&thread, "/stop");
    chat.closed(&card, "the agent no longer waits");
    chat.message(&["The turn is stopped"]);
    assert_eq!(world.audited("/stop")["outcome"], "stopped");

    chat.tell_beside(&thread, "Run the bash-short task");
    let card = chat.card("touch hello.txt");
    claude.rig(&["down"]);
    chat.closed(&card, "No answer was sent from here");
    chat.message(&["This session has ended"]);
    assert_eq!(claude.file("hello.txt"), None);
}

fn deny_allow_plan_and_stop(
    service: Service,
    program: &str,
) -> Option<(World, Chat, Agent, Message)> {
    let (world, chat, agent, thread) = start(service, program)?;
    chat.tell_beside(&thread, "Create the marker file");
    let card = chat.card("Allows the command “touch marker.txt” in /");
    chat.tell_beside(&thread, "Change the greeting");
    chat.tap(&card, "Deny");
    answer(&chat, "-hello\n+goodbye", "Allow");
    wait_until("the edit", || agent.file("hello.txt").unwrap().starts_with("goodbye"));
    assert_eq!(agent.file("marker.txt"), None);

    chat.tell_beside(&thread, "Create the marker file");
    let card = chat.card("touch marker.txt");
    chat.tell_beside(&thread, "/stop");
    chat.closed(&card, "the agent no longer waits");
    chat.message(&["The turn is stopped"]);
    for mode in ["plan", "ask"] {
        chat.tell_beside(&thread, &format!("/mode {mode}"));
        chat.message(&[&format!("The mode is now: {mode}")]);
    }
    chat.tell_beside(&thread, "-안녕;\nsecond line");
    chat.message(&["The turn has ended", "Noted."]);
    assert!(agent.messages().iter().any(|text| text.ends_with("-안녕;\nsecond line")));
    Some((world, chat, agent, thread))
}

#[test]
fn opencode_is_denied_allowed_stopped_and_questioned() {
    let Some((_world, chat, agent, thread)) =
        deny_allow_plan_and_stop(Service::Telegram, "opencode")
    else {
        return;
    };
    chat.tell_beside(&thread, "Ask me for the region");
    // It asks for leave before it has told the arguments.
    answer(&chat, "question: Which region", "Allow");
    assert_eq!(chat.card_with("Seoul").thread, thread.thread);
    answer(&chat, "Which region", "Seoul");
    assert!(!agent.received("Seoul").contains("Oregon"));
}

#[test]
fn gemini_is_denied_allowed_and_stopped() {
    deny_allow_plan_and_stop(Service::Discord, "gemini");
}

#[test]
fn a_headless_job_has_its_own_rules_its_reply_and_its_deadline() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    let Some((claude, keys)) = rig(&world, "claude") else { return };
    for (name, task, deadline) in [("nightly", "bash-short", "5m"), ("hasty", "bash-twice", "20s")]
    {
        world.config += &format!(
            "[[job]]\nname = '{name}'\nschedule = '@yearly'\ndir = '~/app'\ndeadline = '{deadline}'\nprompt = 'Run the {task} task'\n{keys}"
        );
    }
    world.config += "[[rule]]\naction = 'allow'\njob = 'nightly'\ncommand = 'touch *'\n";
    world.start();
    world.output(&["jobs", "run", "nightly"]);
    chat.message(&["nightly", "the agent finished", "Done."]);
    assert!(claude.file("hello.txt").is_some());

    world.output(&["jobs", "run", "hasty"]);
    let card = chat.card("touch same.txt");
    chat.message(&["nobody answered by its deadline"]);
    chat.closed(&card, "No answer was sent from here");
    assert_eq!(claude.file("same.txt"), None);
}

#[test]
fn what_a_driver_does_not_understand_approves_nothing() {
    let claude = r#"echo 'not json'; echo '{"type":"new"}'; echo '{"type":"control_request","request_id":"a","request":{"subtype":"can_use_tool"}}'"#;
    let acp = r#"echo 'not json'; echo '{"jsonrpc":"2.0","id":"a","method":"fs/write_text_file","params":{"sessionId":"s","path":"/x","content":""}}'; echo '{"jsonrpc":"2.0","id":"b","method":"session/request_permission","params":{"sessionId":"s"}}'"#;
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    for (protocol, script, ids) in [("claude", claude, 1), ("acp", acp, 2)] {
        world.write(
            protocol,
            format!(
                "{script}\ngrep -m {ids} '\"[ab]\"' > {protocol}.got\nhead -c 40000000 /dev/zero"
            ),
        );
        world.config += &format!(
            "[[job]]\nname = '{protocol}'\nschedule = '@yearly'\nprotocol = '{protocol}'\ncommand = 'sh {protocol}'\nprompt = 'Go'\n"
        );
    }
    world.config += "[[rule]]\naction = 'allow'\ntool = '*'\n";
    world.start();
    for (protocol, errors) in [("claude", 1), ("acp", 2)] {
        world.output(&["jobs", "run", protocol]);
        chat.message(&[protocol, "failed with status 1", "line length"]);
        let responses = world.read(&format!("{protocol}.got"));
        assert_eq!(
            responses.lines().filter(|line| line.contains("\"error\"")).count(),
            errors,
            "{responses}"
        );
    }
}

#[test]
fn the_last_reply_can_be_read_on_the_page_after_a_restart() {
    let Some((mut world, chat, _claude, thread)) = start(Service::Discord, "claude") else {
        return;
    };
    chat.tell_beside(&thread, "Run the bash-short task");
    answer(&chat, "touch hello.txt", "Allow");
    chat.message(&["The turn has ended", "Done."]);
    world.wait_until_sent();
    world.restart(&chat);
    // It is delivered only once the driver is back.
    chat.tell_beside(&thread, "/mode ask");
    chat.message(&["The mode is now: ask"]);
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("Sessions");
    browser.click_in("//main", "Run the bash-short task");
    browser.wait_for("Done.");
}
