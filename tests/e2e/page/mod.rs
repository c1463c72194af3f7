//! The page, in a real browser.

mod answering;
mod devices;
mod inbox;
mod network;
mod notes;
mod push;
mod sessions;
mod tailscale;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::World;
use crate::support::browser::{Browser, request};
use crate::support::chat::unix_time;
use crate::turns::{REPOSITORY, sh};

const DRAFT: &str = "document.getElementById('text')?.value";

/// Gives the world, and the address that its bridge has printed.
pub fn started() -> (World, String) {
    let mut world = World::new();
    world.start();
    let url = world.wait_for_log("Local page: ");
    (world, url)
}

fn opened() -> Option<(World, Browser)> {
    let (world, url) = started();
    let browser = Browser::open(&world, &url)?;
    browser.wait_for("Nothing is waiting");
    Some((world, browser))
}

/// A bridge whose agent runs each message in a shell, in the repository `app`.
fn with_shell_agent() -> (World, String) {
    let mut world = World::new();
    let script = format!("{}/tests/rigs/shell_agent.py", env!("CARGO_MANIFEST_DIR"));
    world.config = format!(
        "[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'shell'\nprotocol = 'claude'\ncommand = 'python3 {script}'\n"
    );
    sh(&world, "app", REPOSITORY);
    world.start();
    let url = world.wait_for_log("Local page: ");
    (world, url)
}

fn start_session(browser: &Browser) {
    browser.press("Sessions");
    browser.say("/new app");
    browser.click_in("//main", "shell");
    browser.wait_for("has started");
}

/// Opens the printed address as a new device, and gives that device's own address.
fn own_address(url: &str) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    runtime.block_on(async { client.get(url).send().await }).unwrap().url().to_string()
}

/// Sends an action as the page's script would, and gives the status and the body.
fn act(url: &str, headers: &[(&str, &str)], mut action: Value) -> (u16, String) {
    action["request"] = rand::random::<u64>().to_string().into();
    action["heard_at"] = json!(unix_time());
    request(Method::POST, &format!("{url}act"), headers, &action)
}
