//! Declared tools, as a person runs them with `/do`.

use super::{APPS, MANIFEST, ran, write_app, write_deploy};
use crate::support::{Service, World};

on_both_services!(a_tool_is_picked_filled_in_and_run_once);

fn a_tool_is_picked_filled_in_and_run_once(service: Service) {
    let (mut world, chat) = World::with(service);
    write_deploy(&world);
    chat.tell("/do");
    chat.tap(&chat.message(&["Your tools"]), "Deploy to staging");
    chat.write(&chat.message(&["needs arguments", "tag=…"]), "Fill in", "v1.2");
    let card = chat.card(r#"tag: "v1.2""#);
    world.wait_until_stored(&card);
    world.write(&format!("{APPS}/deploy/app.toml"), MANIFEST.replace("deployed", "changed"));
    world.restart(&chat);
    chat.tap(&card, "Allow");
    chat.message(&["is done", "deployed"]);
    chat.tap(&card, "Allow");
    assert_eq!(world.audited("/do deploy.staging")["outcome"], "ran");

    chat.tell("/do deploy.live tag=“v 2”");
    chat.tap(&chat.card("v 2"), "Allow");
    let second = chat.card_with("Confirm: Allow");
    assert_eq!(ran(&world), "{\"tag\":\"v1.2\"}\n");
    chat.tap(&second, "Confirm");
    chat.message(&["“Deploy for real” is done"]);
    assert!(ran(&world).ends_with("{\"tag\":\"v 2\"}\n"));
}

#[test]
fn listed_values_are_buttons_and_a_slow_result_follows() {
    let (world, chat) = World::with(Service::Telegram);
    let schema = r#"{"type": "object", "properties": {"unit": {"enum": ["web", "db"]}}, "required": ["unit"]}"#;
    world.write(&format!("{APPS}/slow/in.json"), schema);
    write_app(
        &world,
        "slow",
        "input = 'in.json'\ncommand = 'until [ -e go ]; do sleep 0.1; done; cat; exit 4'",
    );
    chat.tell("/do slow.run");
    chat.tap(&chat.card("which unit?"), "db");
    chat.tap(&chat.card(r#"unit: "db""#), "Allow");
    chat.notice("is running");
    world.write(&format!("{APPS}/slow/go"), "");
    assert!(!chat.message(&["has failed", r#"{"unit":"db"}"#, "status 4"]).is_silent);
    chat.tell("/do slow.run cache");
    chat.notice(r#"do not fit: unit: "cache""#);
}

#[test]
fn a_persons_scope_holds_for_tools_and_notes() {
    for (limit, may_run) in [
        ("can = 'answer'", false),
        ("folders = ['~/app']", false),
        ("folders = ['apps/free']", true),
    ] {
        let mut world = World::new();
        let chat = world.add(Service::Telegram);
        world.config = world.config.replace("[42]", &format!("[{{ id = 42, {limit} }}]"));
        write_app(&world, "free", "command = 'touch ran'");
        world.start();
        chat.wait_connected();
        chat.tell("/do free.run");
        if may_run {
            chat.message(&["is done"]);
        } else {
            chat.notice("does not cover");
        }
        assert_eq!(world.path(&format!("{APPS}/free/ran")).exists(), may_run);
        chat.tell("/memory add Mine");
        chat.notice("does not cover");
    }
}

#[test]
fn a_new_app_and_the_example_work_as_they_come() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    for manager in ["systemctl", "launchctl"] {
        world.write_script(&format!("bin/{manager}"), "echo \"$*\"");
    }
    world.env.push((
        "PATH",
        format!("{}:{}", world.path("bin").display(), std::env::var("PATH").unwrap()),
    ));
    world.output(&["apps", "new", "greet"]);
    world.output(&["apps", "example"]);
    assert!(!world.run(&["apps", "new", "greet"]).status.success());
    assert!(!world.run(&["apps", "new", "../up"]).status.success());
    assert!(world.output(&["apps"]).contains("machine.restart"));
    world.start();
    chat.wait_connected();
    chat.tell("/do notes.search password");
    chat.notice("There is no tool notes.search");
    chat.tell("/do machine.status");
    chat.message(&["is done", "load average", "%CPU"]);
    for (typed, result) in [
        ("greet.hello Seoul", r#"{"name":"Seoul"}"#),
        ("machine.restart web", "web\nweb has been restarted"),
    ] {
        let card = chat.after("Run “", || chat.tell(&format!("/do {typed}")));
        chat.tap(&card, "Allow");
        chat.message(&["is done", result]);
    }
}
