//! The page behind a network that stalls and drops.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use reqwest::Method;
use serde_json::json;

use super::{DRAFT, opened, own_address, start_session, with_shell_agent};
use crate::support::browser::{Browser, request};
use crate::support::chat::unix_time;
use crate::support::questions::confirm;
use crate::support::wait_until;

#[derive(Clone, Copy, PartialEq)]
enum Network {
    Fine,
    /// Nothing gets through, and all of it arrives afterwards.
    Stalled,
    /// Requests arrive, and their responses are lost.
    Deaf,
}

/// Gives the page's address behind a proxy, and the proxy's state.
fn proxy(url: &str) -> (String, Arc<Mutex<Network>>) {
    let page = url.split('/').nth(2).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = url.replace(&page, &listener.local_addr().unwrap().to_string());
    let network = Arc::new(Mutex::new(Network::Fine));
    let own = network.clone();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&page) else { continue };
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (from, to, own) =
                    (from.try_clone().unwrap(), to.try_clone().unwrap(), own.clone());
                std::thread::spawn(move || carry(from, to, &own));
            }
        }
    });
    (url, network)
}

fn carry(mut from: TcpStream, mut to: TcpStream, network: &Mutex<Network>) {
    let now = || *network.lock().unwrap();
    let mut bytes = [0; 8192];
    while let Ok(count @ 1..) = from.read(&mut bytes) {
        wait_until("the stall to end", || now() != Network::Stalled);
        let is_lost = now() == Network::Deaf && bytes.starts_with(b"HTTP/1.1 200");
        if is_lost || to.write_all(&bytes[..count]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Write);
}

#[test]
fn a_message_is_kept_through_a_stall_and_arrives_once_when_its_response_is_lost() {
    let (world, url) = with_shell_agent();
    let (url, network) = proxy(&url);
    let set = |new| *network.lock().unwrap() = new;
    let Some(browser) = Browser::open(&world, &url) else { return };
    start_session(&browser);

    set(Network::Stalled);
    browser.wait_for("not connected");
    browser.say("echo one >> sent");
    browser.wait_in_sight("Not connected, so nothing was sent");
    assert_eq!(browser.evaluate(DRAFT), "echo one >> sent");

    set(Network::Deaf);
    browser.wait_until("document.getElementById('link').className == 'live'");
    browser.press("Send");
    browser.wait_in_sight("it will arrive only once");
    wait_until("the turn", || world.read("app/sent") == "one\n");
    set(Network::Fine);
    browser.press("Send");
    browser.wait_in_sight("was not sent twice");
    assert_eq!(browser.evaluate(DRAFT), "");
    browser.say("echo two >> sent");
    wait_until("the next turn", || world.read("app/sent").contains("two"));
    assert_eq!(world.read("app/sent"), "one\ntwo\n");
}

#[test]
fn a_tap_that_a_stall_has_held_up_is_not_sent_later() {
    let (world, url) = with_shell_agent();
    let (url, network) = proxy(&url);
    let Some(browser) = Browser::open(&world, &url) else { return };
    let pane = world.confirm("Deploy?");
    browser.wait_until("!!document.querySelector('#open article:not([data-moving]) button')");
    // The page taps as soon as it is told to, and only then can it notice the stall.
    browser.evaluate("import('./state.js').then((own) => void (window.state = own.state))");
    *network.lock().unwrap() = Network::Stalled;
    let tap =
        "(state.link = 'live', document.querySelector('#open .approve').click(), state.heardAt)";
    let heard_at = browser.evaluate(tap).as_i64().unwrap();
    wait_until("the tap to grow old", || unix_time() > heard_at + 11);
    *network.lock().unwrap() = Network::Fine;
    browser.wait_until("!!document.querySelector('#toast .refused')");
    browser.wait_until("state.link == 'live'");
    browser.click("No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_tap_gets_through_with_eight_tabs_open() {
    let Some((world, browser)) = opened() else { return };
    let url = browser.evaluate("location.href");
    for _ in 1..8 {
        browser.open_tab(url.as_str().unwrap());
        browser.wait_for("Nothing is waiting");
    }
    let pane = world.confirm("Deploy?");
    browser.click("Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_message_that_was_held_up_answers_no_prompt_that_has_come_meanwhile() {
    let (world, url) = with_shell_agent();
    let url = own_address(&url);
    let pane = world.ask(&["Test?", "Publish?"].map(confirm).concat());
    let Some(browser) = Browser::open(&world, &url) else { return };
    browser.click("bash");
    let topic = browser.evaluate("location.hash.split('/')[1]");
    let heard_at = unix_time();
    pane.keys(&["n", "Enter"]);
    browser.wait_for("Publish?");
    let shown_at = unix_time();
    wait_until("time to read the card", || unix_time() > shown_at + 2);
    let late = json!({ "kind": "say", "text": "y", "topic": topic, "request": "one", "heard_at": heard_at });
    let (_, outcome) = request(Method::POST, &format!("{url}act"), &[], &late);
    assert!(outcome.contains(r#""is_refused":true"#), "{outcome}");
    browser.click("No");
    assert_eq!(pane.result(), "n|n");
}
