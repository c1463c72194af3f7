//! The size of the page, and how soon it shows a long conversation.

use std::process::Command;
use std::time::Instant;

use crate::spread;
use crate::support::World;
use crate::support::browser::Browser;
use crate::support::long_conversation::add_agent_with;

const ENTRIES: usize = 10_000;
const OPENINGS: usize = 10;

pub fn run() {
    let files = "cd page; for file in *.html *.css *.js manifest.json *.png vendor/*.js; do gzip -c $file; done";
    let packed = Command::new("sh").args(["-c", files]).output().unwrap().stdout;
    println!("The page's files, each through gzip: {} kB", packed.len() / 1000);

    let mut world = World::new();
    world.start();
    add_agent_with(&world, ENTRIES);
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("Sessions");
    browser.click_in("//main", "Request");
    let address = browser.evaluate("location.href");
    let open = |_| {
        browser.go_to("about:blank");
        let start = Instant::now();
        browser.go_to(address.as_str().unwrap());
        browser.wait_in_sight(&format!("Reply {} ", ENTRIES / 4 - 1));
        start.elapsed().as_secs_f64()
    };
    println!(
        "Loading it at a conversation of {ENTRIES} entries: {}",
        spread((0..OPENINGS).map(open).collect())
    );

    let start = Instant::now();
    browser
        .evaluate(&format!("import('./state.js').then((own) => own.look({{ count: {ENTRIES} }}))"));
    browser.wait_until("document.querySelector('.request').textContent.startsWith('Request 0')");
    println!("Then all of them at once: {:.0?}", start.elapsed());
}
