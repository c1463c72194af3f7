//! Files as people save them, and bad input.

use crate::support::{Chat, Service, World};

const CONFIG: &str = ".config/panetap/config.toml";

/// The one line with which the command fails.
#[track_caller]
pub fn failure(world: &World, arguments: &[&str]) -> String {
    let output = world.run(arguments);
    let error = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!output.status.success() && error.lines().count() == 1, "{error}");
    error
}

#[test]
fn a_bom_crlf_a_tilde_quoted_ids_and_a_padded_token_all_work() {
    let (mut world, chat) = (World::new(), Chat::start(Service::Telegram));
    let config = format!(
        "\u{feff}state_dir = '~/상태'\n[tmux]\nsockets = ['~/tmux.sock']\n[web]\nlisten = 'localhost:0'\n\
         [telegram]\ntoken = ' {} '\nallow = [\"42\"]\nchat = '42'\napi_url = 'http://{}/'",
        chat.token(),
        chat.address
    );
    world.write("elsewhere.toml", config.replace('\n', "\r\n"));
    world.env.push(("PANETAP_CONFIG", "~/elsewhere.toml".into()));
    world.start_as_configured();
    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
    assert!(world.path("상태/panetap.db").exists());
}

#[test]
fn a_fault_in_the_configuration_is_named_with_its_line() {
    let world = World::new();
    let token = format!("123456789:{}", "A1b2".repeat(9));
    let cases = [
        ("[telegram]\ntokn = 'x'", "unknown field `tokn`, expected one of `token`"),
        ("\n[telegarm]", "unknown field `telegarm`"),
        ("[telegram]\nallow = ['@me']", "an id is a number"),
        ("[telegram]\nallow = 42", "as in [42]"),
        (&format!("[telegram]\nthreads = '{token}'"), "‹secret›"),
        (&format!("[telegram]\ntoken = {token}"), "(token)"),
        ("[discord]\ntoken = “abc”", "curly quotes"),
        ("[discord]\ntoken = 'a b'", "copy it again"),
        ("[discord]\napi_url = 'localhost:80'", "http://"),
        ("[web]\nlisten = '0.0.0.0:80'", "loopback only"),
        ("[secrets]\npatterns = ['(']", "unclosed group"),
        ("\nlanguage = 'fr'", "expected `en` or `ko`"),
        ("\nstate_dir = '$HOME/x'", "not expanded"),
    ];
    for (config, cause) in cases {
        world.write(CONFIG, config);
        let error = failure(&world, &[]);
        assert!(
            error.contains("config.toml, line 2")
                && error.contains(cause)
                && !error.contains(&token),
            "{error}"
        );
    }
    world.write(CONFIG, b"\xff\xfel\0a\0");
    assert!(failure(&world, &[]).contains("save the file as UTF-8"));
    world.write(CONFIG, "#".repeat(2 << 20));
    assert!(failure(&world, &[]).contains("limit of 1 MB"));
    assert!(failure(&world, &["--config", "absent.toml"]).contains("cannot read absent.toml"));
}

#[test]
fn a_missing_tmux_a_second_bridge_and_no_bridge_each_name_the_fix() {
    let mut world = World::new();
    assert!(failure(&world, &["list"]).contains("start `panetap` first"));
    world.start();
    assert!(failure(&world, &["run"]).contains("another panetap is already running"));
    assert!(world.run(&["list"]).status.success());
    world.env.push(("PATH", "/nowhere".into()));
    assert!(failure(&world, &[]).contains("tmux was not found: install tmux"));
}

#[test]
fn a_port_in_use_stops_only_the_page() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.config += &format!("[web]\nlisten = '{}'", chat.address);
    world.start();
    world.wait_for_log("choose another `listen`");
    world.confirm("Deploy?");
    chat.card("Deploy?");
}

#[test]
fn a_users_profile_changes_the_keys_and_a_faulty_one_is_refused() {
    let world = World::new();
    world.write("screen", "Acme: run it?\n❯ 1. Yes\n  2. No\n\nEnter to select · Esc to cancel\n");
    let parse = || {
        String::from_utf8(world.run(&["parse", "screen", "--answer", "2", "--explain"]).stdout)
            .unwrap()
    };
    assert!(
        parse().contains("keys: Down Enter\n") && parse().contains("for: a pointer marks one row"),
        "{}",
        parse()
    );
    let profile = ".config/panetap/profiles/acme.toml";
    world.write(
        profile,
        "\u{feff}[recognise]\r\nscreen = '^Acme:'\r\n[keys]\r\ndigit = 'submits'\r\n",
    );
    assert!(parse().contains("keys: 2\n"), "{}", parse());
    world.write(profile, "[recognise]\nscreen = '^Acme('\n");
    assert!(failure(&world, &["parse", "screen"]).contains("acme.toml, line 2"));
}

#[test]
fn parse_takes_any_bytes_within_the_limit_and_refuses_more() {
    let world = World::new();
    world.write("noise", (0..=255).cycle().take(100_000).collect::<Vec<u8>>());
    let output = world.run(&["parse", "noise", "--json"]);
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["state"],
        "unknown"
    );
    world.write("tall", "x\n".repeat(10_001));
    assert!(failure(&world, &["parse", "tall"]).contains("10,000 rows"));
}
