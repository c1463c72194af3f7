//! Who gets to the page.

use reqwest::Method;
use serde_json::{Value, json};

use super::{act, opened, own_address, started};
use crate::support::browser::request;
use crate::support::wait_for;

fn status(url: &str) -> u16 {
    request(Method::GET, url, &[], &Value::Null).0
}

#[test]
fn the_page_refuses_other_hosts_other_origins_and_guesses() {
    let (world, printed) = started();
    let url = own_address(&printed);
    let pane = world.confirm("Deploy?");
    let id = world.prompt("Deploy?")["id"].take();
    let press = |url: &str, headers, action| {
        act(url, headers, json!({ "kind": "press", "id": id, "action": action })).0
    };
    let guess = format!("http://{}/guess/", url.split('/').nth(2).unwrap());
    assert_eq!(press(&url, &[("host", "evil.example")], "pick.0"), 403);
    assert_eq!(press(&url, &[("origin", "http://evil.example")], "pick.0"), 403);
    assert_eq!(press(&guess, &[], "pick.0"), 404);
    let other_site = [("origin", "http://evil.example"), ("upgrade", "websocket")];
    assert_eq!(request(Method::GET, &format!("{url}live"), &other_site, &Value::Null).0, 403);
    assert_eq!(act(&url, &[], json!({ "kind": "say", "text": "x".repeat(70_000) })).0, 413);
    assert_eq!(press(&url, &[], "pick.1"), 200);
    assert_eq!(pane.result(), "n");
    assert!((0..30).all(|_| status(&format!("{printed}events")) == 404));
    assert!((0..30).any(|_| status(&guess) == 429));
}

#[test]
fn each_browser_has_an_address_of_its_own_that_can_be_revoked() {
    let Some((world, browser)) = opened() else { return };
    let printed = world.wait_for_log("Local page: ");
    browser.go_to(printed.trim_end_matches('/'));
    browser.wait_for("Nothing is waiting");
    assert!(!browser.evaluate("location.href").as_str().unwrap().contains(&printed));
    let listed = world.output(&["devices"]);
    assert!(listed.lines().count() == 1 && listed.contains("Chrome"), "{listed}");

    let (other, third) = (own_address(&printed), own_address(&printed));
    browser.press("More");
    browser.wait_until("document.querySelectorAll('.line').length == 3");
    browser.check_layouts("devices");
    browser.evaluate("window.confirm = () => true");
    browser.click_in("//*[@class='lines']/*[2]", "Revoke");
    browser.wait_for("That device is revoked");
    assert_eq!((status(&other), status(&third)), (404, 200));

    world.output(&["devices", "revoke", listed.split(' ').next().unwrap()]);
    browser.wait_for("This device has been revoked");
    assert!(!world.run(&["devices", "revoke", "nothing"]).status.success());
    world.output(&["devices", "revoke", "all"]);
    assert_eq!((status(&third), status(&printed)), (404, 404));
    let doctor = String::from_utf8(world.run(&["doctor"]).stdout).unwrap();
    let new = doctor.lines().find_map(|line| line.split_once("the local page is "));
    assert_eq!(status(new.unwrap().1), 200);
}

#[test]
fn open_gives_the_browser_an_address_that_works_once() {
    let (mut world, printed) = started();
    for opener in ["open", "xdg-open"] {
        world.wrap(opener, "echo \"$1\" > ~/opened");
    }
    let open = || {
        world.write("opened", "");
        world.output(&["open"]);
        wait_for("the browser", || Some(world.read("opened").strip_suffix('\n')?.to_owned()))
    };
    let ticket = open();
    let own = own_address(&ticket);
    assert!(ticket != printed && ticket != own);
    assert_eq!((status(&own), status(&ticket)), (200, 404));
    assert_eq!(own_address(&open()), own);

    ["open", "xdg-open"].into_iter().for_each(|opener| world.wrap(opener, "exit 3"));
    let failed = world.run(&["open"]);
    let error = String::from_utf8_lossy(&failed.stderr);
    assert!(!failed.status.success() && error.contains(&printed), "{error}");
}
