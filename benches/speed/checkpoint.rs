//! A checkpoint after a change to one of 20,000 files, beside `git status` there.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::percentile;
use crate::support::World;

const FILES: usize = 20_000;
const ROUNDS: usize = 20;

pub fn run() {
    let mut world = World::new();
    for number in 0..FILES {
        world.write(
            &format!("app/part{}/group{}/file{number}.txt", number % 20, number % 1000),
            format!("file {number}\n").repeat(100),
        );
    }
    let git = |arguments: &str| {
        assert!(
            Command::new("git")
                .args(arguments.split(' '))
                .current_dir(world.path("app"))
                .output()
                .unwrap()
                .status
                .success()
        )
    };
    ["init", "add .", "-c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -m first"]
        .into_iter()
        .for_each(git);
    let pane = world.ask("");
    world.start();

    // The whole of what an agent waits for: the hook's process, from its start to its end.
    let hook = |event: &str| {
        let mut hook = world.panetap(&["hook", "claude"]);
        hook.env("TMUX", format!("{},0,0", world.tmux.socket.display())).env("TMUX_PANE", &pane.id);
        let mut hook = hook.current_dir(world.path("app")).stdin(Stdio::piped()).spawn().unwrap();
        write!(hook.stdin.take().unwrap(), r#"{{"hook_event_name":"{event}","tool_name":"Bash"}}"#)
            .unwrap();
        assert!(hook.wait().unwrap().success());
    };
    let time = |work: &dyn Fn()| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    let first = time(&|| hook("UserPromptSubmit"));
    hook("Stop");
    let (mut checkpoints, mut statuses) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        std::thread::sleep(std::time::Duration::from_millis(1100));
        world.write("app/part0/group0/file0.txt", format!("before {round}\n"));
        statuses.push(time(&|| {
            assert!(
                Command::new("git")
                    .args(["status", "--porcelain"])
                    .current_dir(world.path("app"))
                    .output()
                    .unwrap()
                    .status
                    .success()
            )
        }));
        checkpoints.push(time(&|| hook("UserPromptSubmit")));
        hook("PreToolUse");
        world.write("app/part0/group0/file0.txt", format!("after {round}\n"));
        hook("PostToolUse");
        hook("Stop");
    }
    let patch = world.panetap(&["diff"]).current_dir(world.path("app")).output().unwrap().stdout;
    assert!(patch.ends_with(format!("-before {0}\n+after {0}\n", ROUNDS - 1).as_bytes()));
    let (checkpoint, status) = (percentile(&mut checkpoints, 50), percentile(&mut statuses, 50));
    println!(
        "Checkpoint of {FILES} files: median {checkpoint:.0} ms; `git status` {status:.0} ms; {:.1} times as long. The first: {first:.1} s",
        checkpoint / status
    );
}
