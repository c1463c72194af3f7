//! `cargo bench --bench soak`: 60 panes ask 6,000 prompts while things go wrong at random.
//! It fails on a wrong key or a lost prompt, and reports memory and the size of the database.

#[allow(dead_code, unused_macros, reason = "the end-to-end tests use the rest")]
#[path = "../tests/e2e/support/mod.rs"]
mod support;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;
use support::world::signal;
use support::{Chat, Fault, Pane, Service, World};

const PANES: usize = 50;
const AGENTS: usize = 10;
const PROMPTS_A_PANE: usize = 100;
/// Each stays within the limit on one user's taps.
const USERS: std::ops::Range<i64> = 1..21;
/// A person taps again when a card has ignored them for this long.
const PATIENCE: Duration = Duration::from_secs(5);
const LOST_AFTER: Duration = Duration::from_secs(120);

struct Soak {
    world: World,
    chats: [Chat; 2],
    panes: Vec<Pane>,
    random: StdRng,
    tapped: HashMap<String, Instant>,
    tapped_jobs: HashSet<usize>,
    faults: BTreeMap<&'static str, usize>,
}

/// Three kinds of prompt in turn. A key that is left over would answer the next.
fn script(first: usize) -> String {
    format!(
        r#"for job in $(seq {first} {}); do clear; case $((job % 3)) in
            0) read -r -p "Run job $job? [y/N] " a;;
            1) read -r -n1 -p "Run job $job? [y/N] " a;;
            2) echo "Run job $job?"; select a in y n; do break; done;;
        esac; echo "$job $a" >> answers; done; exec sleep 86400"#,
        first + PROMPTS_A_PANE - 1
    )
}

/// The letter that a job must get, and the labels that give it: in a menu, on a screen and for a hook.
fn wish(job: usize) -> [&'static str; 3] {
    if job % 7 < 3 { ["y", "Yes", "Allow"] } else { ["n", "No", "Deny"] }
}

impl Soak {
    fn tap_cards(&mut self) {
        for chat in &self.chats {
            for card in chat.open_cards() {
                let job = card
                    .text
                    .split_once("Run job ")
                    .and_then(|(_, rest)| rest.split_once('?')?.0.parse().ok());
                let Some(job) = job else { continue };
                let Some(label) = wish(job).into_iter().find(|own| card.labels().contains(own))
                else {
                    continue;
                };
                let data = card.data(label);
                if self.tapped.get(data).is_none_or(|time| time.elapsed() > PATIENCE) {
                    self.tapped.insert(data.to_owned(), Instant::now());
                    self.tapped_jobs.insert(job);
                    for _ in 0..1 + usize::from(self.random.random_bool(0.1)) {
                        chat.tap_as(self.random.random_range(USERS), &card, data);
                    }
                }
            }
        }
    }

    fn break_something(&mut self, may_crash: bool) {
        let chat = &self.chats[self.random.random_range(0..2)];
        let pane = self.panes.choose(&mut self.random).unwrap();
        let fault = match self.random.random_range(0..100) {
            0..3 if may_crash => {
                self.world.crash();
                self.world.start();
                "kill -9"
            }
            3 => {
                let server = self.world.tmux.pid();
                signal(server, Signal::STOP);
                std::thread::sleep(Duration::from_millis(self.random.random_range(0..8000)));
                signal(server, Signal::CONT);
                "tmux stopped"
            }
            5 if may_crash => {
                let file = ".config/panetap/config.toml";
                self.world.write(file, self.world.read(file) + "\n# A change.\n");
                "reload"
            }
            4 => {
                self.chats[0].close_gateway(4000);
                "gateway dropped"
            }
            6..20 => {
                let fault =
                    [Fault::Status(502), Fault::LostReply].choose(&mut self.random).unwrap();
                chat.fail(["post", "edit"].choose(&mut self.random).unwrap(), &[*fault]);
                "request failed"
            }
            20..40 => {
                pane.command(&["copy-mode"]);
                "copy mode"
            }
            40..60 => {
                pane.command(&[
                    "resize-window",
                    "-x",
                    &self.random.random_range(40..200).to_string(),
                ]);
                "resize"
            }
            _ => {
                let answered = chat.state().messages.choose(&mut self.random).cloned();
                let old =
                    self.tapped.keys().nth(self.random.random_range(0..self.tapped.len().max(1)));
                if let Some((card, data)) = answered.zip(old) {
                    chat.tap_as(self.random.random_range(USERS), &card, data);
                }
                "old button"
            }
        };
        *self.faults.entry(fault).or_default() += 1;
    }

    /// How many prompts have been answered. Each must have got its own answer, from a tap.
    fn check_answers(&self) -> usize {
        let answers = self.world.read("answers");
        for (job, letter) in answers.lines().filter_map(|line| line.split_once(' ')) {
            let job = job.parse().unwrap();
            assert!(
                letter == wish(job)[0] && self.tapped_jobs.contains(&job),
                "job {job} got {letter:?}"
            );
        }
        answers.lines().count()
    }

    fn report(&self, answered: usize, start: Instant) {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.world.pid()))
            .unwrap_or_default();
        let memory =
            status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("?").trim();
        let size = |name| {
            std::fs::metadata(self.world.path(".local/state/panetap").join(name))
                .map_or(0, |file| file.len() / 1024)
        };
        let (database, log, seconds) =
            (size("panetap.db"), size("panetap.db-wal"), start.elapsed().as_secs());
        println!(
            "{answered:5} answered, {seconds:4} s, memory {memory}, database {database} kB + {log} kB of log"
        );
    }
}

fn main() {
    let mut world = World::new();
    let chats = [world.add(Service::Discord), world.add(Service::Telegram)];
    world.config =
        world.config.replace("[42]", &format!("{:?}", USERS.chain([42]).collect::<Vec<_>>()));
    world.env.push(("PANETAP_LOG", "warn".into()));
    let panes = (0..PANES)
        .map(|pane| world.tmux.spawn(&["new-session"], &script(pane * PROMPTS_A_PANE)))
        .collect();
    world.write("agent", include_str!("soak_agent.sh"));
    // A process that is called bash would pass for a shell at its prompt.
    std::os::unix::fs::symlink("/bin/bash", world.path("claude")).unwrap();
    for first in (PANES..PANES + AGENTS).map(|pane| pane * PROMPTS_A_PANE) {
        let (binary, last) = (support::binary(), first + PROMPTS_A_PANE - 1);
        let script = format!("exec ./claude agent {binary} {first} {last}");
        world.tmux.spawn(&["new-session", "-x", "100", "-y", "30"], &script);
    }
    world.start();
    let (tapped, tapped_jobs, faults) = Default::default();
    let mut soak =
        Soak { world, chats, panes, random: StdRng::seed_from_u64(1), tapped, tapped_jobs, faults };

    let (start, total) = (Instant::now(), (PANES + AGENTS) * PROMPTS_A_PANE);
    let (mut answered, mut last_progress) = (0, start);
    while answered < total {
        std::thread::sleep(Duration::from_millis(100));
        soak.tap_cards();
        if soak.random.random_bool(0.1) {
            // One process runs the last three fifths, so that a leak would show.
            soak.break_something(answered < total * 2 / 5);
        }
        let now_answered = soak.check_answers();
        if now_answered / 500 > answered / 500 {
            soak.report(now_answered, start);
        }
        if now_answered > answered {
            (answered, last_progress) = (now_answered, Instant::now());
        }
        assert!(last_progress.elapsed() < LOST_AFTER, "{} prompts are lost", total - answered);
    }
    let routes = soak.world.read("routes");
    let [by_hook, by_key] = ["hook", "key"].map(|route| routes.matches(route).count());
    let sessions = soak.world.list()["sessions"].as_array().unwrap().clone();
    let followed = sessions.iter().filter(|own| own["transcript"].is_string()).count();
    assert!(by_hook > 0 && followed == AGENTS, "{by_hook} answers by hook, {followed} transcripts");
    println!("The agents got {by_hook} answers through their hooks, and {by_key} as keys.");
    println!("no wrong key and no lost prompt, with these faults: {:?}", soak.faults);
}
