//! Focus mode, with real git and the real `gh`.

mod agents;
mod building;
mod merging;

use serde_json::Value;

use crate::support::github::GitHub;
use crate::support::{Chat, Service, World, wait_for};
use crate::turns::{REPOSITORY, sh};

/// The agent notes each message, and runs `~/does/KIND` for it if the test has written that.
const AGENT: &str = r#"
message=$(cat); printf '%s\n=====\n' "$message" >> ~/messages
block() { printf 'Done.\n```panetap\n%s\n```\n' "$1"; }
case $message in
Plan*) kind=plan reply='{"plan": {"tasks": ["Greet"], "verify": ["sh check.sh"]}}' ;;
Carry*) kind=build reply='{"report": {"done": true}}'; [ -e ~/does/build ] || echo hello > greeting ;;
'A verification'*) kind=repair reply='{"report": {"done": true}}' ;;
Fix* | 'Do what'*) kind=fix reply='{"report": {"done": true}}'; echo fixed >> greeting ;;
Review*) kind=review reply='{"findings": []}'; echo $PPID >> ~/reviewers ;;
Write*) kind=draft reply='{"pull_request": {"title": "--Add a greeting", "body": "It says $(hello)."}}' ;;
*) echo 'That is a good question.'; exit ;;
esac
[ ! -e ~/does/$kind ] || . ~/does/$kind
block "$reply"
"#;

/// A repository whose check wants a greeting, and a bridge that has not been started.
fn prepare(config: &str) -> World {
    let mut world = World::new();
    let script = format!("{}/tests/rigs/shell_agent.py", env!("CARGO_MANIFEST_DIR"));
    world.config = format!(
        "{config}\n[focus]\npoll = '1s'\n[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'shell'\nprotocol = 'claude'\ncommand = 'python3 {script} ~/agent.sh'\n"
    );
    world.write("agent.sh", AGENT);
    sh(
        &world,
        "app",
        &format!("echo 'cat greeting && grep -q hello greeting' > check.sh; {REPOSITORY}"),
    );
    world
}

fn with_github() -> Option<(World, GitHub)> {
    let mut world = prepare("");
    let github = GitHub::start(&mut world, "app")?;
    world.start();
    Some((world, github))
}

fn with_chat(mut world: World, service: Service) -> (World, Chat) {
    let chat = world.add(service);
    chat.state().allows_threads = true;
    world.start();
    chat.wait_connected();
    (world, chat)
}

fn start(world: &World, goal: &str) -> String {
    let (id, is_started) = crate::turns::in_app(world, &["focus", "start", goal]);
    assert!(is_started, "{id}");
    id.trim().to_owned()
}

/// Answers the gate with this text on the command line, and gives that gate.
#[track_caller]
fn pass(world: &World, text: &str, answer: &[&str]) -> Value {
    let found = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.prompt(text)));
    let gate = found.unwrap_or_else(|_| panic!("{} {}", listed(world), world.list()["prompts"]));
    world.output(&[&["answer", gate["id"].as_str().unwrap()], answer].concat());
    gate
}

fn listed(world: &World) -> Value {
    serde_json::from_str(&world.output(&["focus", "list", "--json"])).unwrap()
}

#[track_caller]
fn wait_for_state(world: &World, state: &str) -> Value {
    wait_for(state, || Some(listed(world)[0].take()).filter(|own| own["state"] == state))
}
