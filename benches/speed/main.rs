//! `scripts/bench`: the figures of docs/performance.md.

#[allow(dead_code, unused_imports, unused_macros, reason = "the end-to-end tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;

mod checkpoint;
mod cpu;
mod hook;
mod hosts;
mod latency;
mod notes;
mod page;
mod transcripts;

use std::time::{Duration, Instant};

use support::tmux::Tmux;
use support::{Chat, Service, World, wait_until};

/// Fills a pane with coloured text.
const FILL: &str = r#"for n in {1..45}; do printf '\e[3%dm%04d \e[1mcompiling\e[0m src/module_%d.rs \e[2m%s\e[0m\n' $((n % 7 + 1)) $n $n "$(printf '%080d' $n)"; done"#;
const PRINTER: &str = r#"exec 3<> <(:); for ((n = 0; ; n++)); do printf '\e[32m%06d\e[0m test module_%d passed\n' $n $n; read -r -t 0.05 -u 3; done"#;

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 10] = [
        ("idle", idle),
        ("busy", busy),
        ("scale", scale),
        ("start", start),
        ("hosts", hosts::run),
        ("hook", hook::run),
        ("notes", notes::run),
        ("checkpoint", checkpoint::run),
        ("transcripts", transcripts::run),
        ("page", page::run),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|own| own == name) {
            part();
        }
    }
}

/// Both bots are configured. The bridge has not been started.
fn world_of(panes: usize) -> (World, [Chat; 2]) {
    let mut world = World::new();
    let chats = [Service::Discord, Service::Telegram].map(|service| world.add(service));
    add_quiet_panes(&world, &world.tmux, panes);
    (world, chats)
}

/// Full panes of 120 by 40 in a session each: three in four at a shell's prompt, and the others
/// in a program that says nothing.
fn add_quiet_panes(world: &World, tmux: &Tmux, count: usize) {
    if !world.path("text").exists() {
        world.write(
            "text",
            std::process::Command::new("bash").args(["-c", FILL]).output().unwrap().stdout,
        );
    }
    for number in 0..count {
        add_pane(
            tmux,
            if number % 4 == 3 {
                "cat text; exec sleep 86400"
            } else {
                "cat text; PS1='me@laptop:~/src$ ' exec bash --norc"
            },
        );
    }
}

fn add_pane(tmux: &Tmux, script: &str) -> support::Pane {
    tmux.spawn(&["new-session", "-x", "120", "-y", "40"], script)
}

fn idle() {
    for panes in [20, 200] {
        let (mut world, _chats) = world_of(panes);
        cpu::compare(&format!("Idle, {panes} panes"), &mut world);
    }
}

fn busy() {
    let (mut world, chats) = world_of(190);
    (0..10).for_each(|_| _ = add_pane(&world.tmux, PRINTER));
    cpu::compare("200 panes, 10 of them printing", &mut world);
    latency::lively("Beside them", &world, &world.tmux, &chats[0]);
    latency::silent(&world, &chats[0]);

    println!("Resident memory after that: {:.1} MB", resident(&world));
    chats[0].tell("/screen %0");
    wait_until("the picture", || chats[0].state().last_file.starts_with(b"\x89PNG"));
    std::thread::sleep(Duration::from_secs(2));
    println!("Resident memory after a screenshot: {:.1} MB", resident(&world));

    add_pane(&world.tmux, "exec yes 'a pane that floods'");
    latency::lively("With a flooding pane too", &world, &world.tmux, &chats[0]);
}

fn scale() {
    let (mut world, chats) = world_of(1000);
    cpu::compare("Idle, 1,000 panes", &mut world);
    latency::lively("Among them", &world, &world.tmux, &chats[0]);
    println!("Resident memory: {:.1} MB", resident(&world));
}

fn start() {
    for panes in [20, 200] {
        let (mut world, _chats) = world_of(panes);
        world.configure();
        let time = |_| {
            world.crash();
            let start = Instant::now();
            world.start_as_configured();
            start.elapsed().as_secs_f64()
        };
        println!(
            "Start until all of {panes} panes have been read: {}",
            spread((0..10).map(time).collect())
        );
    }
}

fn resident(world: &World) -> f64 {
    memory(world, "VmRSS")
}

/// Gives one of the kernel's figures of the bridge's memory, in megabytes.
fn memory(world: &World, figure: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", world.pid())).unwrap();
    let kibibytes: f64 =
        status.split_once(figure).unwrap().1.split_whitespace().nth(1).unwrap().parse().unwrap();
    kibibytes * 1024.0 / 1e6
}

fn percentile(seconds: &mut [f64], percent: usize) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[(seconds.len() * percent).div_ceil(100) - 1] * 1000.0
}

fn spread(mut seconds: Vec<f64>) -> String {
    let [median, high, most] = [50, 95, 100].map(|percent| percentile(&mut seconds, percent));
    format!(
        "median {median:.0} ms, 95th percentile {high:.0} ms, at most {most:.0} ms, of {}",
        seconds.len()
    )
}
