//! With no token and no configuration: `list` and `answer`.

use serde_json::json;

use crate::page::started;
use crate::support::World;
use crate::support::tmux::Tmux;
use crate::text::dialog;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn with_no_configuration_the_users_own_server_is_watched_and_answered() {
    let mut world = World::new();
    // The world's TMUX_TMPDIR makes this the default server.
    let folder = format!("tmux-{}", rustix::process::getuid().as_raw());
    std::fs::create_dir(world.path(&folder)).unwrap();
    world.tmux = Tmux::new(&world.path(""), &format!("{folder}/default"));
    world.start_as_configured();
    let pane =
        world.ask(r#"echo 'Deploy where?'; select a in dev prod; do echo "got=[$a]"; break; done"#);
    let prompt = world.prompt("Deploy where?");
    let id = prompt["id"].as_str().unwrap();
    assert_eq!(
        (&prompt["kind"], &prompt["options"][1]["label"]),
        (&json!("single"), &json!("prod"))
    );
    assert!(text(&world.run(&["list"]).stdout).contains("  2. prod\n"));

    let wrong = world.run(&["answer", id, "3"]);
    assert!(!wrong.status.success() && text(&wrong.stderr).contains("no such option"));
    assert!(
        text(&world.run(&["answer", id, "prod"]).stdout)
            .contains("Answered: prod — by the command line")
    );
    assert!(!world.run(&["answer", id, "1"]).status.success());
    assert_eq!(pane.result(), "prod");
}

#[test]
fn a_lasting_grant_needs_confirm_on_the_command_line() {
    let (world, _) = started();
    let pane = dialog(&world, "rm x", "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    let prompt = world.prompt("rm x");
    let id = prompt["id"].as_str().unwrap();
    assert!(text(&world.run(&["answer", id, "2"]).stderr).contains("--confirm"));
    assert!(world.run(&["answer", id, "2", "--confirm"]).status.success());
    assert_eq!(pane.result(), "2");
}
