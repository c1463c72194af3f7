//! `panetap doctor` finds each fault, and names its fix.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use crate::support::ssh::Host;
use crate::support::world::signal;
use crate::support::{Fault, Service, World, binary};

const CONFIG: &str = ".config/panetap/config.toml";

/// It must find these faults, in order, and no other. Gives all that it has said.
#[track_caller]
fn finds(world: &World, faults: &[&str]) -> String {
    let output = world.run(&["doctor"]);
    let text = String::from_utf8(output.stdout).unwrap();
    let found: Vec<&str> = text.lines().filter(|line| line.starts_with("FAULT")).collect();
    assert!(
        found.len() == faults.len()
            && found.iter().zip(faults).all(|(line, fault)| line.contains(fault)),
        "{text}"
    );
    assert_eq!(output.status.success(), faults.is_empty());
    text
}

fn make_private(world: &World) {
    std::fs::set_permissions(world.path(CONFIG), PermissionsExt::from_mode(0o600)).unwrap();
}

#[test]
fn the_machine_the_files_and_the_hosts_are_checked() {
    let mut world = World::new();
    assert!(finds(&world, &[]).contains("ok    round trip") && !world.path(".local").exists());

    world.write(".gemini/settings.json", "{");
    world.write(".claude/settings.json", "{}");
    world.output(&["hook", "install", "claude"]);
    world.write(
        ".claude/settings.json",
        world.read(".claude/settings.json").replace(&binary(), "/moved/panetap"),
    );
    world.write(
        ".local/state/panetap/panetap.db",
        "not a database, and long enough to be read as a header. ".repeat(100),
    );
    world.config = "[discord]\nallow = [1]\n".into();
    if Host::add(&mut world, "build").is_none() {
        return;
    }
    world.write("ssh/known", "");
    world.configure();
    // This tmux takes keys, and drops them.
    world.wrap("tmux", r#"[ "$5" = source-file ] || exec tmux "$@"; sed 's/send-keys/has-session -t = ; display -d 1/' | tmux "$@""#);
    finds(
        &world,
        &[
            "round trip",
            "hook install claude",
            ".gemini/settings.json",
            "panetap.db aside",
            "DISCORD_BOT_TOKEN",
            "Run `ssh build` once",
        ],
    );

    let mut world = World::new();
    world.write(CONFIG, "\nlanguage = 1");
    world.write_script("old/tmux", "echo tmux 3.1c");
    world.env.push(("PATH", world.path("old").display().to_string()));
    assert!(finds(&world, &["install tmux", "line 2"]).contains("install git"));
}

#[test]
fn what_works_from_the_shell_is_compared_with_the_running_bridge() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.config = world.config.replace(&format!("token = '{}'", chat.token()), "");
    let Some(build) = Host::add(&mut world, "build") else { return };
    build.ask("");
    let ssh = world.read("bin/ssh");
    world.write_script(
        "bin/ssh",
        &format!("[ \"$SSH_AUTH_SOCK\" ] || {{ echo 'No route.' >&2; exit 255; }}\n{ssh}"),
    );
    world.start();
    world.wait_for_log("No route. Try `ssh build`.");
    world
        .env
        .extend([("TELEGRAM_BOT_TOKEN", chat.token().into()), ("SSH_AUTH_SOCK", "agent".into())]);
    finds(&world, &["the running bridge has no token", "the same SSH_AUTH_SOCK"]);

    let mut world = World::new();
    world.start();
    let sound = world.read(CONFIG);
    world.write(CONFIG, sound.replace("127.0.0.1:0", &chat.address.to_string()));
    world.wait_for_log("the old configuration stays");
    finds(&world, &["it has kept its old configuration"]);
    signal(world.pid(), Signal::STOP);
    finds(&world, &["does not respond"]);
    world.write(CONFIG, format!("state_dir = '{}'", "long/".repeat(30)));
    finds(&world, &["a shorter `state_dir`"]);
}

#[test]
fn hooks_of_another_bridge_and_a_server_that_is_watched_twice_are_faults() {
    let mut world = World::new();
    let Some(build) = Host::add(&mut world, "build") else { return };
    build.ask("");
    world.config += "[tmux]\nsockets = ['~/build.sock']";
    world.configure();
    world.write("other.toml", "state_dir = 'elsewhere'");
    world.output(&["hook", "install", "claude", "--config", "other.toml"]);
    finds(&world, &["they report to the bridge of", "two cards"]);
}

#[test]
fn telegrams_token_chat_webhook_and_rival_are_checked() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.configure();
    chat.fail("poll", &[Fault::Conflict]);
    assert!(!finds(&world, &["chmod 600", "another"]).contains(chat.token()));
    make_private(&world);
    {
        let own = &mut chat.state().telegram;
        (own.has_webhook, own.is_blocked) = (true, true);
    }
    finds(&world, &["deleteWebhook", "press Start"]);
    chat.state().telegram = Default::default();

    chat.fail("poll", &[Fault::Conflict]);
    world.start_as_configured();
    world.wait_for_log("taps are not arriving");
    assert!(finds(&world, &["another"]).contains("the local page is http://"));
    world.crash();
    world.write(CONFIG, world.read(CONFIG).replace("made-up", "wrong"));
    make_private(&world);
    finds(&world, &["@BotFather"]);
    assert!(chat.messages().is_empty());
}

#[test]
fn discords_permissions_intent_and_endpoint_are_checked() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    world.configure();
    make_private(&world);
    assert!(!finds(&world, &[]).contains("note  Discord"));

    let (send, attach, threads) = (1u64 << 11, 1u64 << 15, 1u64 << 35);
    let overwrite = |id: &str, allow: u64, deny: u64| json!({ "id": id, "allow": allow.to_string(), "deny": deny.to_string() });
    {
        let own = &mut chat.state().discord;
        // The bot's own entry outranks its role's, and that everyone's. Another role's does not count.
        own.overwrites = vec![
            overwrite("100", 0, threads),
            overwrite("201", send | threads, 0),
            overwrite("200", 0, send | attach),
            overwrite("202", attach, 0),
        ];
        (own.has_endpoint, own.gateway.withholds_content) = (true, true);
    }
    let text = finds(&world, &["Interactions Endpoint URL", "in the channel: Attach Files"]);
    assert!(
        text.contains("Message Content Intent")
            && text.contains("give the bot: Create Public Threads\n")
            && !text.contains("Send Messages"),
        "{text}"
    );
}

#[test]
fn hooks_that_the_agent_will_not_run_are_faults() {
    let world = World::new();
    for folder in [".claude", ".codex", ".gemini"] {
        world.write(&format!("{folder}/other"), "");
    }
    world.output(&["hook", "install"]);
    let files = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
    let sound = files.map(|file| world.read(file));
    let insert = |texts: [&str; 3]| {
        for ((file, sound), text) in files.iter().zip(&sound).zip(texts) {
            world.write(file, sound.replacen('{', &format!("{{{text}"), 1));
        }
    };
    insert(["\"disableAllHooks\": false,", "", "// Gemini CLI takes comments.\n"]);
    finds(&world, &[]);
    insert(["// mine\n", "/* mine */", "\"a\": [1,],"]);
    finds(&world, &["claude cannot parse", "codex cannot parse", "gemini cannot parse"]);
    insert(["\"disableAllHooks\": true,", "", "\"hooksConfig\": { \"enabled\": false },"]);
    world.write(".codex/config.toml", "[features]\nhooks = false");
    finds(&world, &["`disableAllHooks`", "`features.hooks`", "`hooksConfig.enabled`"]);
}

#[test]
fn a_crontab_line_that_cron_cannot_run_is_a_fault() {
    let mut world = World::new();
    world.wrap("crontab", "cat ~/table");
    world.write_script("own/panetap", "");
    let own = world.path("own").display().to_string();
    world.write("table", format!("# 0 1 * * * panetap exec -- a\n0 2 * * * ~/own/panetap exec -- b\nPATH = \"{own}\"\n@daily cd /; panetap exec -- c"));
    assert!(finds(&world, &[]).contains("ok    crontab"));
    world.write("table", "MAILTO=me\n0 3 * * * flock /tmp/l panetap exec -- backup");
    finds(
        &world,
        &[&format!("cron cannot find panetap, so line 2 never runs: write {}", binary())],
    );
}
