//! From an empty home to a first tap, and keeping the bridge running.

use std::os::unix::fs::PermissionsExt;

use crate::configuration::failure;
use crate::support::chat::{STRANGER, unix_time};
use crate::support::questions::confirm;
use crate::support::tmux::Tmux;
use crate::support::world::decision;
use crate::support::{Chat, Fault, Service, World, binary, wait_for, wait_until};

on_both_services!(setup_leads_from_an_empty_home_to_an_answered_prompt);

const CONFIG: &str = ".config/panetap/config.toml";

fn mode(world: &World, file: &str) -> u32 {
    world.path(file).metadata().unwrap().permissions().mode() & 0o777
}

fn setup_leads_from_an_empty_home_to_an_answered_prompt(service: Service) {
    let (mut world, chat) = (World::new(), Chat::start(service));
    world.write(".claude/settings.json", "{}");
    world.write_script("own/systemctl", "true");
    let terminal = world.tmux.spawn(
        &["new-session", "-x", "200", "-y", "60"],
        &format!(
            "PATH=~/own:$PATH '{}' setup --api-url http://{}; echo status $?; exec sleep 600",
            binary(),
            chat.address
        ),
    );
    terminal.wait_for("Where you want to answer");
    terminal.keys(if service == Service::Discord { &["Down", "Enter"] } else { &["Enter"] });
    terminal.wait_for("The language of the cards");
    terminal.keys(&["Enter"]);
    terminal.wait_for("Folders in which you may start agents");
    terminal.keys(&["~/.claude, ~/own2", "Enter"]);
    terminal.wait_for("there is no folder");
    terminal.keys(&["~/.claude, ~/own", "Enter"]);
    terminal.wait_for("will see what is on the cards");
    for (attempt, token) in ["123:wrong", chat.token()].into_iter().enumerate() {
        wait_until("the question", || {
            terminal.screen().matches("Paste the token").count() > attempt
                && terminal.screen().trim_end().ends_with("shown):")
                && terminal.has_echo_off()
        });
        terminal.keys(&[token, "Enter"]);
    }
    let code = wait_for("the code", || {
        Some(terminal.screen().split_once("pairing code: ")?.1.get(..10)?.to_owned())
    });
    let screen = terminal.screen();
    assert!(
        screen.contains("has refused that token") && !screen.contains(chat.token()),
        "{screen}"
    );
    assert_eq!(
        screen.contains("client_id=100&scope=bot&permissions=309237746688"),
        service == Service::Discord
    );

    assert_eq!(screen.contains("Each session gets a topic"), service == Service::Telegram);

    chat.say(STRANGER, "AAAAAAAAAA", None, unix_time());
    chat.notice("pairing code");
    world.write(CONFIG, "[exclude]\nsessions = ['meanwhile']\n");
    chat.tell(&code);
    let card = chat.card("test card");
    chat.tap(&card, "It works");
    chat.closed(&card, "Your tap has arrived");
    for (question, answer) in [
        ("Install the agents' hooks?", "y"),
        ("Give claude your tools", "y"),
        ("Install a service", "n"),
    ] {
        terminal.wait_for(question);
        terminal.keys(&[answer, "Enter"]);
    }
    terminal.wait_for("status 0");
    assert!(world.read(".claude/settings.json").contains("hook claude"));
    assert!(world.read(".claude.json").contains("mcpServers"));
    assert!(world.read(CONFIG).contains(r#"roots = ["~/.claude", "~/own"]"#));
    assert_eq!(
        (mode(&world, CONFIG), world.read(CONFIG).contains("allow = [42] # the user ids")),
        (0o600, true)
    );

    assert!(
        world.read(CONFIG).contains("meanwhile")
            && !world.read(CONFIG).contains("where the cards go")
    );

    // As from a shell in that tmux server.
    world.env.push(("TMUX", format!("{},0,0", world.tmux.socket.display())));
    chat.state().is_connected = false;
    world.start_as_configured();
    chat.wait_connected();
    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn without_a_terminal_setup_takes_flags_and_keeps_what_is_there() {
    let (world, chat) = (World::new(), Chat::start(Service::Telegram));
    assert!(failure(&world, &["setup"]).contains("panetap setup telegram"));
    assert!(failure(&world, &["setup", "telegram"]).contains("--token-file"));
    world.write("token", "123:wrong");
    let url = format!("http://{}", chat.address);
    let flags = [
        "setup",
        "telegram",
        "--token-file",
        "token",
        "--api-url",
        &url,
        "--allow",
        "42",
        "--chat",
        "-5",
        "--language",
        "ko",
        "--no-wait",
    ];
    assert!(failure(&world, &flags).contains("token") && !world.path(CONFIG).exists());

    world.write(CONFIG, "tokn = 1");
    assert!(failure(&world, &flags).contains("line 1") && world.read(CONFIG) == "tokn = 1");
    world.write(CONFIG, "\u{feff}# 내 설정\r\n[telegram]\r\nallow = ['7', { id = 8, can = 'view' }] # the team\r\n\r\n[[rule]]\r\naction = 'deny'\r\npath = '.env'\r\n");
    world.write("token", format!("\u{feff}{} \r\n", chat.token()));
    assert!(world.output(&flags).contains("make the bot an admin"));
    assert_eq!(chat.message(&["시험 카드"]).chat, -5);
    let written = world.read(CONFIG);
    for kept in [
        "# 내 설정",
        "['7', { id = 8, can = 'view' }, 42] # the team",
        "path = '.env'",
        "language = \"ko\"",
        "chat = -5",
        chat.token(),
    ] {
        assert!(written.contains(kept), "{written}");
    }
    world.output(&flags);
    assert_eq!((world.read(CONFIG), mode(&world, CONFIG)), (written, 0o600));

    for old in [
        "telegram = { threads = false }\nlanguage = 'en'",
        "telegram.threads = false",
        "[[telegram.allow]]\nid = 7\ncan = 'view'",
    ] {
        world.write(CONFIG, old);
        world.output(&flags);
        let keys: toml::Table = world.read(CONFIG).parse().unwrap();
        assert!(
            keys["telegram"]["allow"].to_string().contains("42")
                && keys["language"].as_str() == Some("ko"),
            "{keys}"
        );
    }
    chat.state().telegram.is_blocked = true;
    std::fs::remove_file(world.path(CONFIG)).unwrap();
    assert!(failure(&world, &flags).contains("press Start"));
    assert!(
        world.read(CONFIG).contains(chat.token())
            && world.read(CONFIG).contains("# where /new may")
    );
}

#[test]
fn setup_leaves_comments_in_their_places_and_a_working_file_alone() {
    let (mut world, chat) = (World::new(), Chat::start(Service::Telegram));
    world.env.push(("TELEGRAM_BOT_TOKEN", chat.token().into()));
    let url = format!("http://{}", chat.address);
    let flags =
        ["setup", "telegram", "--api-url", &url, "--allow", "42", "--chat", "-5", "--no-wait"];
    for (old, kept) in [
        ("# mine\ntelegram = { allow = [7] } # ours\n", "# mine\n[telegram] # ours\n"),
        ("[exclude]\n# folders = []\n", "[exclude]\n# folders = []\n\n[telegram]\n"),
        ("[telegram]\nallow = [\n  7, # work\n]\n", "[\n  7, # work\n  42,\n]"),
        ("[telegram]\nallow = [\n  7 # work\n]\n", "7, # work\n  42\n]"),
    ] {
        world.write(CONFIG, old);
        world.output(&flags);
        assert!(world.read(CONFIG).contains(kept), "{}", world.read(CONFIG));
    }

    chat.state().telegram.is_blocked = true;
    let working = world.read(CONFIG).replace("chat = -5", "chat = 42");
    world.write(CONFIG, &working);
    assert!(failure(&world, &flags).contains("stays as it was") && world.read(CONFIG) == working);
}

#[test]
fn a_changed_configuration_is_reloaded_and_a_broken_one_leaves_the_old_in_force() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    let reloads = |world: &World, count: usize| {
        wait_until("the reload", || {
            world.read("log").matches("Discord is connected").count() == count + 1
        })
    };
    reloads(&world, 0);
    world.config += "[[rule]]\naction = 'allow'\ncommand = 'ls'\n";
    world.configure();
    reloads(&world, 1);
    assert_eq!(decision(world.request("app", "ls")), "allow");

    let sound = world.read(CONFIG);
    world.write(CONFIG, format!("{sound}\n[telegram\n"));
    chat.message(&["The old one stays in force", "config.toml, line"]);
    assert_eq!(decision(world.request("app", "ls")), "allow");
    std::fs::remove_file(world.path(CONFIG)).unwrap();
    chat.message(&["The old one stays in force", "cannot read"]);
    // This one fails only when it is started.
    world.write(CONFIG, sound.replace(".local/state/panetap", "log/state"));
    chat.message(&["The old one stays in force", "cannot use the state folder"]);
    reloads(&world, 2);

    world.write(CONFIG, sound.replace("127.0.0.1:0", &chat.address.to_string()));
    chat.message(&["The old one stays in force", "another `listen`"]);
    reloads(&world, 3);
    assert_eq!(world.read("log").matches(&world.wait_for_log("Local page: ")).count(), 4);

    world.write(CONFIG, sound.replace("allow = [42]", "allow = [7]"));
    reloads(&world, 4);
    chat.tap(&card, "Yes");
    chat.notice("not allowed");
    chat.tap_as(7, &card, card.data("No"));
    assert_eq!(pane.result(), "n");
    crate::support::world::signal(world.pid(), rustix::process::Signal::TERM);
    wait_until("the bridge to stop", || !world.run(&["list"]).status.success());
}

#[test]
fn a_wrong_token_is_not_reloaded_and_open_cards_follow_a_new_recipient() {
    for service in [Service::Telegram, Service::Discord] {
        let (mut world, chat) = World::with(service);
        let (pane, sound) = (world.confirm("Deploy?"), world.read(CONFIG));
        let card = chat.card("Deploy?");
        world.write(CONFIG, sound.replace(chat.token(), &format!("{}x", chat.token())));
        chat.message(&["The old one stays in force", "token"]);

        let moved = sound.replace("[42]", "[43]").replace("chat = 42", "chat = 43");
        // Even if the bridge dies before the new chat has its copy.
        world.wait_until_stored(&card);
        chat.fail("post", &[Fault::Hang]);
        world.write(CONFIG, moved.replace("channel = 300", ""));
        wait_until("the post", || chat.state().faults.is_empty());
        world.crash();
        chat.state().is_connected = false;
        world.start_as_configured();
        chat.wait_connected();
        let copy = wait_for("a new card", || {
            chat.open_cards().into_iter().find(|copy| copy.chat != card.chat)
        });
        chat.tap_as(43, &copy, copy.data("Yes"));
        chat.closed(&copy, "Answered");
        assert_eq!(pane.result(), "y");
    }
}

#[test]
fn a_named_file_that_has_gone_is_never_replaced_by_the_default_one() {
    let mut world = World::new();
    world.configure();
    world.write("etc/own.toml", world.read(CONFIG));
    world.env.push(("PANETAP_CONFIG", "etc/own.toml".into()));
    world.start_as_configured();
    let refusals = |count| {
        wait_until("a refusal", || world.read("log").matches("cannot read").count() == count)
    };
    std::fs::remove_file(world.path("etc/own.toml")).unwrap();
    refusals(1);
    world.write("etc/profiles/mine.toml", "");
    refusals(2);
}

#[test]
fn the_service_is_installed_restarted_and_removed_and_its_jobs_go_on() {
    let mut world = World::new();
    let manager = format!("{}/tests/rigs/systemctl.py", env!("CARGO_MANIFEST_DIR"));
    world.wrap("systemctl", &format!("exec python3 {manager} \"$@\""));
    world.write("ask", format!("{}echo $answer > answer", confirm("Go on?")));
    world.write("50% $odd/config.toml", "[web]\nlisten = '127.0.0.1:0'\n[[job]]\nname = 'ask'\nschedule = '@yearly'\ncommand = 'bash ask'");
    world.env.push(("PANETAP_CONFIG", "50% $odd/config.toml".into()));
    assert!(!world.run(&["service", "status"]).status.success());

    assert!(world.output(&["service", "install"]).contains("Local page: http://"));
    world.tmux =
        Tmux::new(&world.path(""), &format!("tmux-{}/panetap", rustix::process::getuid().as_raw()));
    world.output(&["jobs", "run", "ask"]);
    world.prompt("Go on?");
    let first = world.read("service.pid");
    world.output(&["service", "install"]);
    assert_ne!(world.read("service.pid"), first);
    world.prompt("Go on?");
    assert!(world.output(&["service", "status"]).contains("is running"));

    world.output(&["service", "uninstall"]);
    assert!(
        !world.path(".config/systemd/user/panetap.service").exists()
            && !world.run(&["list"]).status.success()
    );
    world.tmux.run(&["send-keys", "y", "Enter"]);
    wait_until("the job", || world.read("answer") == "y\n");

    world.env.push(("DISCORD_BOT_TOKEN", "abc".into()));
    assert!(failure(&world, &["service", "install"]).contains("panetap setup discord"));
}

#[test]
fn the_launchd_definition_is_a_property_list_with_the_users_path_and_server() {
    let mut world = World::new();
    world.env.extend([("PATH", "/opt/a&b <c>".into()), ("TMUX", "/tmp/own,1,2".into())]);
    world.env.push(("https_proxy", "http://127.0.0.1:3128".into()));
    world.write("plist", world.output(&["service", "install", "--print", "launchd"]));
    let script =
        "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let output = std::process::Command::new("python3")
        .args(["-c", script])
        .arg(world.path("plist"))
        .output()
        .unwrap();
    let plist: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let env = &plist["EnvironmentVariables"];
    assert_eq!(env["https_proxy"], "http://127.0.0.1:3128");
    assert_eq!(
        serde_json::json!([
            env["PATH"],
            env["TMUX"],
            plist["AbandonProcessGroup"],
            plist["ProgramArguments"]
        ]),
        serde_json::json!(["/opt/a&b <c>", "/tmp/own,0,0", true, [binary(), "run"]])
    );
}
