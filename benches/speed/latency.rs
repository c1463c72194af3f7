//! From a prompt to its card, and from a tap to the program. The script in the pane notes the times.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::support::tmux::Tmux;
use crate::support::{Chat, World, wait_for};
use crate::{add_pane, spread};

const PROMPTS: usize = 40;
const SILENT_PANES: usize = 20;

static JOBS: AtomicUsize = AtomicUsize::new(0);

/// Each prompt follows the last output by up to a second. Half are y/n, and half a menu.
pub fn lively(title: &str, world: &World, tmux: &Tmux, chat: &Chat) {
    let first = JOBS.fetch_add(PROMPTS, Ordering::Relaxed);
    let pane = add_pane(
        tmux,
        &format!(
            "sleep 2; for job in $(seq {first} {}); do clear; echo working; sleep 0.$((RANDOM % 900 + 100)); {}; done",
            first + PROMPTS - 1,
            ask()
        ),
    );
    let (cards, answers) = (first..first + PROMPTS).map(|job| answer(world, chat, job)).unzip();
    println!(
        "{title}, prompt to card: {}\n{title}, tap to answer: {}",
        spread(cards),
        spread(answers)
    );
    pane.tmux.try_run(&["kill-pane", "-t", &pane.id]);
}

pub fn silent(world: &World, chat: &Chat) {
    let first = JOBS.fetch_add(SILENT_PANES, Ordering::Relaxed);
    for job in first..first + SILENT_PANES {
        add_pane(
            &world.tmux,
            &format!("job={job}; sleep {}.$((RANDOM % 900 + 100)); {}", 20 + job - first, ask()),
        );
    }
    let cards = (first..first + SILENT_PANES).map(|job| answer(world, chat, job).0);
    println!("After 20 to 40 seconds of silence, prompt to card: {}", spread(cards.collect()));
}

fn ask() -> &'static str {
    r#"echo $EPOCHREALTIME > drawn-$job
    if ((job % 2)); then read -r -p "Run job $job? [y/N] " a; else echo "Run job $job?"; select a in Yes No; do break; done; fi
    echo $EPOCHREALTIME $a > taken-$job"#
}

/// Gives both delays, in seconds.
fn answer(world: &World, chat: &Chat, job: usize) -> (f64, f64) {
    let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap().as_secs_f64();
    let card = chat.card(&format!("Run job {job}?"));
    chat.read_first(&card);
    // A person's tap is not in step with the bridge's rounds.
    std::thread::sleep(std::time::Duration::from_millis(rand::random_range(0..200)));
    let tapped = seconds(SystemTime::now());
    chat.tap(&card, "Yes");
    let taken = wait_for("the answer", || {
        Some(world.read(&format!("taken-{job}"))).filter(|line| line.ends_with('\n'))
    });
    let (taken, answer) = taken.trim().split_once(' ').unwrap();
    assert!(["y", "Yes"].contains(&answer), "{answer}");
    let drawn: f64 = world.read(&format!("drawn-{job}")).trim().parse().unwrap();
    (seconds(card.posted_at.unwrap()) - drawn, taken.parse::<f64>().unwrap() - tapped)
}
