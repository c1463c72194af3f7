//! What must not leave the machine, or be stored.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::questions::confirm;
use crate::support::{Fault, Service, World, wait_until};

const STATE: &str = ".local/state/panetap";

/// Made up, and put together here so that no scanner takes it for a leak.
fn token() -> String {
    format!("ghp_{}", "aB3xK9mQ7zT2".repeat(3))
}

pub fn stored_bytes(world: &World) -> String {
    let files = fs::read_dir(world.path(STATE)).unwrap().flatten();
    files
        .map(|file| {
            String::from_utf8_lossy(&fs::read(file.path()).unwrap_or_default()).into_owned()
        })
        .collect()
}

#[test]
fn secrets_reach_no_chat_no_listing_and_no_file() {
    let mut world = World::new();
    world.config = "[secrets]\npatterns = ['corp-\\d+']\n".into();
    let chats = [world.add(Service::Discord), world.add(Service::Telegram)];
    world.start();
    let shown = format!(
        "echo '{:60}{} && psql postgres://app:hunter2@db corp-7781'; ",
        "export K=",
        token()
    );
    let pane = world.ask(&format!("{shown}{}", confirm("Run it?")));
    let cards = chats.each_ref().map(|chat| chat.card("Run it?").text);
    let listed = world.list().to_string();
    assert!(world.run(&["capture", &pane.id, "-o", "report"]).status.success());
    chats[1].tap(&chats[1].card("Run it?"), "Yes");
    assert_eq!(pane.result(), "y");

    let captured = world.read("report.ansi") + &world.read("report.json");
    for text in [&cards[0], &cards[1], &listed, &stored_bytes(&world), &captured] {
        assert!(text.contains("&& psql postgres://app:"), "{text}");
        assert!(
            !["aB3xK9mQ", "hunter2", "corp-7781"].iter().any(|secret| text.contains(secret)),
            "{text}"
        );
    }
    let parsed = world.run(&["parse", "report.ansi", "--facts", "report.json"]);
    assert!(String::from_utf8_lossy(&parsed.stdout).starts_with("prompt: confirm"));
}

#[test]
fn a_password_is_announced_in_chat_and_never_taken_from_it() {
    ["-s", ""].into_iter().for_each(refuse_password);
}

fn refuse_password(flags: &str) {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(&format!(r#"read {flags} -p 'Password: ' a; echo "got=[$a]""#));
    let id = world.prompt("Password")["id"].as_str().unwrap().to_owned();
    let card = crate::support::wait_for("the card", || chat.messages().pop());
    assert!(card.buttons.is_empty() && card.text.contains("only on the local page"));
    chat.reply(&card, "hunter2");
    chat.notice("only on the local page");
    assert!(!world.run(&["answer", &id, "hunter2"]).status.success());
    pane.keys(&["typed", "Enter"]);
    assert_eq!(pane.result(), "typed");
}

#[test]
fn bot_tokens_are_in_no_log_at_any_level() {
    let mut world = World::new();
    world.env.extend(["PANETAP_LOG", "RUST_LOG"].map(|name| (name, "trace".to_owned())));
    let [discord, telegram] = [world.add(Service::Discord), world.add(Service::Telegram)];
    telegram.fail("post", &[Fault::LostReply, Fault::Status(500)]);
    world.start();
    discord.wait_connected();
    world.confirm("Deploy?");
    let card = discord.card("Deploy?");
    discord.tap(&card, "Yes");
    discord.closed(&card, "Answered");
    let tokens =
        [discord.token(), telegram.token().split_once(':').unwrap().1, "interaction-token"];
    drop((discord, telegram));
    world.confirm("Again?");
    world.wait_for_log("Discord: cards are waiting");
    world.wait_for_log("Telegram: taps are not arriving");
    let written = world.read("log") + &stored_bytes(&world);
    assert!(!tokens.iter().any(|token| written.contains(token)), "{}", world.read("log"));
}

#[test]
fn state_files_are_for_their_owner_only() {
    let mut world = World::new();
    world.start();
    let files = fs::read_dir(world.path(STATE)).unwrap().flatten().map(|file| file.path());
    let paths: Vec<_> = files.chain([world.path(STATE)]).collect();
    assert!(paths.len() >= 5, "{paths:?}");
    for path in paths {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_pane_session_or_folder_can_be_left_out() {
    let mut world = World::new();
    world.config =
        "[exclude]\nsessions = ['bank']\nfolders = ['~/private']\npanes = ['named:0.0']\n".into();
    let chat = world.add(Service::Telegram);
    world.write("private/deep/file", "");
    let deep = world.path("private/deep").display().to_string();
    for arguments in [["-s", "bank"], ["-s", "named"], ["-c", &deep]] {
        world.ask_in(&[&["new-session"], &arguments[..]].concat(), &confirm("Hidden?"));
    }
    world.confirm("Hidden?").command(&["set-option", "-p", "@panetap", "off"]);
    world.confirm("Hidden?").command(&["set-option", "@panetap", "off"]);
    let shown = world.ask_in(&["new-session", "-s", "banker"], &confirm("Shown?"));
    world.start();
    let card = chat.card("Shown?");
    assert_eq!((chat.messages().len(), world.list()["sessions"].as_array().unwrap().len()), (1, 1));
    shown.command(&["set-option", "-p", "@panetap", "off"]);
    chat.closed(&card, "Closed");
}

#[test]
fn a_highlight_uncovers_no_secret() {
    let (world, chat) = World::with(Service::Discord);
    let (start, rest) = (&token()[..4], &token()[4..]);
    // As a pager shows what it has found.
    world
        .ask(&format!(
            r"printf 'DB_\e[7mPASSWORD\e[0m=swordfish\n\e[44m{start}\e[0m{rest}\n'; dd bs=1 count=1"
        ))
        .wait_for("swordfish");
    wait_until("the pane", || world.list()["sessions"][0]["state"].is_string());
    chat.tell("/keys");
    let card = chat.card("DB_⟦PASSWORD⟧=‹secret›");
    assert!(!card.text.contains(rest) && !stored_bytes(&world).contains("swordfish"));
}

#[test]
fn the_answer_to_a_question_for_a_key_comes_from_no_chat_and_reaches_none() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let pane = world.ask(
        "read -p 'AWS Secret Access Key [None]: ' key; read -p 'Default region name [None]: '",
    );
    let card = chat.message(&["AWS Secret Access Key"]);
    chat.reply(&card, "from-the-chat");
    chat.notice("local page");
    chat.tell_beside(&card, "from-the-thread");
    chat.notice("local page");
    pane.keys(&["plainletters", "Enter"]);
    chat.card("Default region name");
    let seen = chat.messages().into_iter().map(|message| message.text).collect::<String>()
        + &world.output(&["log"]);
    assert!(!seen.contains("plainletters") && !seen.contains("from-the"), "{seen}");
}
