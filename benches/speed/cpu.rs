//! CPU time: of the watcher, of its children, and of the tmux server beyond a run with no watcher.

use std::fs::{read_dir, read_to_string};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::support::World;
use crate::support::world::signal;

const TURNS: u32 = 5;
const SHORT: Duration = Duration::from_secs(10);
/// Children's time comes in steps of 10 ms, so a small figure takes long to measure.
pub const LONG: Duration = Duration::from_secs(40);

/// Leaves the bridge running.
pub fn compare(title: &str, world: &mut World) {
    let server = world.tmux.pid();
    let targets = world.tmux.run(&["list-panes", "-a", "-F", "#{pane_id}"]);
    sleep(Duration::from_secs(2));
    let unwatched = rate(|| own(server), || sleep(SHORT));

    // The baseline: a process for each pane, each second. Its own loop is not counted.
    let poll = || {
        let start = Instant::now();
        while start.elapsed() < SHORT {
            let round = Instant::now();
            for target in targets.lines().take_while(|_| start.elapsed() < SHORT) {
                let mut tmux = Command::new("tmux");
                assert!(
                    tmux.arg("-S")
                        .arg(&world.tmux.socket)
                        .args(["capture-pane", "-p", "-e", "-t", target])
                        .output()
                        .unwrap()
                        .status
                        .success()
                );
            }
            sleep(
                Duration::from_secs(1)
                    .saturating_sub(round.elapsed())
                    .min(SHORT.saturating_sub(start.elapsed())),
            );
        }
    };
    let baseline = rate(|| own(server) + children(std::process::id()), poll) - unwatched;

    world.start();
    assert_eq!(world.list()["sessions"].as_array().unwrap().len(), targets.lines().count());
    sleep(Duration::from_secs(5));
    // A busy server's own load drifts, so the bridge is stopped in between, to take that again.
    let turn = |_| {
        let watched =
            rate(|| own(server) + own(world.pid()) + children(world.pid()), || sleep(LONG / TURNS));
        signal(world.pid(), Signal::STOP);
        let unwatched = rate(|| own(server), || sleep(SHORT / 3));
        signal(world.pid(), Signal::CONT);
        watched - unwatched
    };
    let bridge = (0..TURNS).map(turn).sum::<f64>() / f64::from(TURNS);
    println!(
        "{title}: {bridge:.2}% of a core; the baseline takes {baseline:.1}%, {:.0} times as much",
        baseline / bridge
    );
}

/// In percent of one core.
pub fn rate(seconds: impl Fn() -> f64, work: impl FnOnce()) -> f64 {
    let (before, start) = (seconds(), Instant::now());
    work();
    (seconds() - before) / start.elapsed().as_secs_f64() * 100.0
}

/// In seconds, of all threads that it has had.
pub fn own(pid: u32) -> f64 {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(pid as i32)).unwrap();
    Duration::from(clock.now().unwrap()).as_secs_f64()
}

/// Those that have ended.
pub fn children(pid: u32) -> f64 {
    let stat = read_to_string(format!("/proc/{pid}/stat")).unwrap();
    stat.rsplit_once(") ")
        .unwrap()
        .1
        .split(' ')
        .skip(13)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
        .sum()
}

pub fn living_children(pid: u32) -> Vec<u32> {
    let lists = read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .flatten()
        .flat_map(|task| read_to_string(task.path().join("children")));
    lists.collect::<String>().split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}
