//! Times decoding and reading over the fixtures, and checks that the time is linear in the size.

#[path = "../tests/support/fixtures.rs"]
mod fixtures;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use pane_parser::Facts;

const MEDIAN_LIMIT: Duration = Duration::from_micros(40);
const ROUNDS: usize = 30;
/// Each shape is timed at one size and at this many times that size.
const FACTOR: usize = 16;
/// Leaves room for the processor's caches. Quadratic time would give 256.
const GROWTH_LIMIT: f64 = 48.0;

/// A name, what comes first, what is repeated, and what comes last.
const SHAPES: [[&str; 4]; 10] = [
    ["log", "", "\x1b[32mok\x1b[0m compiled one more module\n", "Go on? [y/N] "],
    ["list", "? Which?\n❯ first\n", "  another\n", "\n↑↓ navigate • ⏎ select\n"],
    ["ticks", "? Which?\n❯◉ first\n", " ◯ another\n", "\n↑↓ navigate • ⏎ submit\n"],
    ["numbers", "Which?\n", "  1. again\n", "❯ 2. last\n\nEsc to cancel\n"],
    ["box", "╭─────────╮\n", "│ context │\n", "│ ● 1. Ok │\n│   2. No │\n╰─────────╯\n"],
    ["rules", "", "────────────────────────\n ❯ 1. Yes\n", "   2. No\n"],
    ["one row", "", "(a)b  1) c\t", "? "],
    ["wide rows", "? Which?\n❯ ", "한글  ", "\n  b  c\n\nEsc to cancel\n"],
    ["answer", "? \x1b[1mName", "a\x1b[2mb\x1b[0m", " "],
    ["colours", "Which?\n\n", "\x1b[41ma  \x1b[42mb  ", "\nEsc to cancel\n"],
];

fn time(capture: &[u8], facts: &Facts) -> Duration {
    let start = Instant::now();
    black_box(fixtures::read(black_box(capture), facts));
    start.elapsed()
}

fn median_holds() -> bool {
    let all = fixtures::all();
    // Round by round, so that no screen is timed straight after itself. The least time of each is
    // the one that other work on the machine has disturbed least.
    let mut times = vec![Duration::MAX; all.len()];
    for _ in 0..ROUNDS {
        for (least, fixture) in times.iter_mut().zip(&all) {
            *least = time(&fixture.capture, &fixture.label.facts).min(*least);
        }
    }
    times.sort();
    let [median, p90, worst] = [50, 90, 100].map(|p| times[(times.len() - 1) * p / 100]);
    println!("{} screens: median {median:.1?}, 90% {p90:.1?}, worst {worst:.1?}", times.len());
    median <= MEDIAN_LIMIT
}

fn is_linear([name, start, unit, end]: [&str; 4]) -> bool {
    let [small, large] = [300, 300 * FACTOR].map(|count| {
        let capture = format!("{start}{}{end}", unit.repeat(count));
        (0..ROUNDS).map(|_| time(capture.as_bytes(), &Facts::default())).min().unwrap()
    });
    let growth = large.div_duration_f64(small);
    println!("{name:>10}: {small:>8.1?}, and {growth:.1} times that at {FACTOR} times the size");
    growth <= GROWTH_LIMIT
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    if median_holds() & SHAPES.map(is_linear).iter().all(|holds| *holds) {
        return ExitCode::SUCCESS;
    }
    eprintln!("too slow: the limits are a median of {MEDIAN_LIMIT:?} and linear growth");
    ExitCode::FAILURE
}
