//! `panetap exec`, with and without a bridge.

use std::process::{Child, Stdio};

use rustix::process::Signal;

use crate::support::questions::confirm;
use crate::support::world::signal;
use crate::support::{Service, World, has, runs, wait_for, wait_until};

pub fn without_bridge() -> World {
    let world = World::new();
    world.configure();
    world
}

/// Its output and its errors share one pipe, as under cron.
pub fn exec(world: &World, flags: &[&str], script: &str) -> Child {
    let mut command = world.panetap(&[&["exec"], flags, &["--", "bash", "-c", script]].concat());
    let (reader, writer) = std::io::pipe().unwrap();
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    child.stdout = Some(std::os::fd::OwnedFd::from(reader).into());
    child
}

/// Its status, and what it printed.
pub fn finish(child: Child) -> (i32, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into_owned())
}

fn pid_in(world: &World, file: &str) -> String {
    wait_for("a pid", || world.read(file).strip_suffix('\n').map(str::to_owned))
}

#[test]
fn a_real_cron_daemon_runs_a_job_that_asks_and_gets_its_status() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("job.sh", format!("{}exit 7", confirm("Rotate the keys?")));
    let job = "panetap exec --name rotate -- bash job.sh > output 2>&1; echo $? > status";
    let Some(_cron) = world.cron(&[job]) else { return };
    chat.tap(&chat.card("Rotate the keys?"), "Yes");
    wait_until("the status", || world.read("status") == "7\n");
    assert_eq!(world.read("output"), "Rotate the keys? [y/N] y\ngot=[y]\n");
    assert!(chat.card("rotate: ❌ failed with status 7").text.contains("got=[y]"));
}

#[test]
fn the_command_has_the_callers_folder_and_environment_and_nothing_else_shows_them() {
    let mut world = without_bridge();
    world.env.push(("PLAN", "a 'b' #{c}\nquiet-word".into()));
    world.write("내 폴더;#%s/file", "");
    let script = r#"printf '%s|%s|' "${PWD##*/}" "$PLAN"; [ -t 0 ] && echo tty; touch ../up; until [ -e ../go ]; do sleep 0.05; done"#;
    let mut command = world.panetap(&["exec", "bash", "-c", script]);
    let child =
        command.current_dir(world.path("내 폴더;#%s")).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the command", || world.path("up").exists());
    world.attach();
    let processes = std::process::Command::new("ps").arg("axww").output().unwrap().stdout;
    let shown = [vec!["show-messages"], vec!["show-environment", "-g"], vec!["show-environment"]]
        .map(|command| world.tmux.run(&command));
    let shown = shown.concat() + &String::from_utf8_lossy(&processes);
    assert!(
        shown.contains("supervise") && !shown.contains("quiet-word") && !shown.contains("내 폴더")
    );
    world.write("go", "");
    assert_eq!(finish(child), (0, "내 폴더;#%s|a 'b' #{c}\nquiet-word|tty\n".into()));
}

#[test]
fn all_output_is_printed_and_the_log_keeps_both_ends() {
    let mut world = World::new();
    world.config = "state_dir = \"~/it's #1 %s\"".into();
    world.start();
    let expected: String = (1..=300_000).map(|line| format!("{line}\n")).collect();
    assert!(finish(exec(&world, &["--name", "count"], "seq 300000")) == (0, expected));
    let log = String::from_utf8(world.run(&["jobs", "log", "count"]).stdout).unwrap();
    assert!(
        log.len() <= 1 << 20
            && log.starts_with("1\n2\n")
            && log.ends_with("\n300000\n")
            && log.contains("cut")
    );
}

#[test]
fn signals_are_passed_on_and_statuses_come_back() {
    let world = without_bridge();
    let child =
        exec(&world, &[], "trap 'echo bye; exit 3' TERM; touch up; while :; do sleep 0.05; done");
    wait_until("the command", || world.path("up").exists());
    signal(child.id(), Signal::TERM);
    let (status, output) = finish(child);
    assert!(status == 3 && output.ends_with("bye\n"), "{status} {output}");
    assert_eq!(finish(exec(&world, &[], "kill -9 $$")).0, 137);
    assert_eq!(world.run(&["exec", "--", "no-such-program"]).status.code(), Some(127));
    assert!(
        String::from_utf8_lossy(&world.run(&["exec", "--deadline", "45", "true"]).stderr)
            .contains("1h30m")
    );
}

#[test]
fn with_no_bridge_and_no_caller_the_deadline_still_stops_every_process() {
    let world = without_bridge();
    let script =
        "trap '' TERM; (nohup setsid sleep 600 & echo $! > stray); echo $$ > main; sleep 600";
    let mut child = exec(&world, &["--deadline", "2s"], script);
    let pids = [pid_in(&world, "stray"), pid_in(&world, "main")];
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("both to be gone", || {
        !pids.iter().any(|pid| runs(&["sh", "-c", &format!("kill -0 {pid}")]))
    });
}

#[test]
fn an_unanswered_job_fails_closed() {
    let (world, chat) = World::with(Service::Discord);
    // Any signal but SIGKILL would bring this back from `read`, with the default answer.
    let script = "trap : TERM HUP INT; a=$(head -1 < <(read -p 'Wipe the disk? [Y/n] ' a < /dev/tty; echo $a)); touch wiped";
    let child = exec(&world, &["--name", "wipe", "--deadline", "10s"], script);
    let card = chat.card("Wipe the disk?");
    assert_eq!(finish(child).0, 124);
    chat.closed(&card, "No answer was sent");
    assert!(
        chat.card("wipe: ❌ nobody answered by its deadline: refused")
            .text
            .contains("Wipe the disk?")
    );
    assert!(!world.path("wiped").exists());
}

#[test]
fn a_stall_is_reported_once_and_success_only_when_asked_for() {
    let (world, chat) = World::with(Service::Telegram);
    assert_eq!(finish(exec(&world, &["--name", "quiet"], "true")).0, 0);
    let flags = ["--name", "slow", "--stall", "3s", "--report-success"];
    let child = exec(&world, &flags, "printf 'step 1 of 2'; until [ -e go ]; do sleep 0.05; done");
    assert!(chat.card("slow: ⚠ stalled").text.contains("step 1 of 2"));
    world.write("go", "");
    chat.card("slow: ✅ succeeded");
    chat.message(&["slow: ✅ recovered"]);
    assert_eq!((finish(child).0, chat.rings()), (0, 2));
}

#[test]
fn what_failed_while_the_bridge_was_down_makes_one_alarm() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.configure();
    for _ in 0..3 {
        finish(exec(&world, &["--name", "sync"], "echo no route to host; exit 2"));
    }
    // It waits out an outage and a restart too.
    chat.fail("post", &[crate::support::Fault::Hang]);
    world.start();
    wait_until("the first attempt", || chat.state().faults.is_empty());
    world.crash();
    world.start();
    let alarm = chat.card("sync: ❌ failed with status 2");
    assert!(
        alarm.text.contains("no route to host") && alarm.text.contains("3 times"),
        "{}",
        alarm.text
    );

    // As after a crash between storing the runs and marking their folders.
    world.wait_until_stored(&alarm);
    world.crash();
    for run in std::fs::read_dir(world.path(".local/state/panetap/runs")).unwrap() {
        _ = std::fs::remove_file(run.unwrap().path().join("reported"));
    }
    world.start();
    finish(exec(&world, &["--name", "later"], "exit 1"));
    chat.card("later: ❌");
    assert_eq!(chat.messages().len(), 2);
}

#[test]
fn a_run_whose_supervisor_is_killed_is_reported_as_lost() {
    let (world, chat) = World::with(Service::Telegram);
    let child = exec(
        &world,
        &["--name", "doomed"],
        "trap '' HUP; echo working; echo $$ > main; echo $PPID > supervisor; exec sleep 600",
    );
    let supervisor = pid_in(&world, "supervisor").parse().unwrap();
    wait_until("the log", || world.run(&["jobs", "log", "doomed"]).stdout == b"working\n");
    signal(supervisor, Signal::KILL);
    assert_eq!(finish(child).0, 125);
    assert!(chat.card("doomed: ❌ lost").text.contains("working"));
    wait_until("its command to end", || {
        !runs(&["sh", "-c", &format!("kill -0 {}", pid_in(&world, "main"))])
    });
}

#[test]
fn a_script_that_asks_at_once_always_waits_for_its_answer() {
    let world = without_bridge();
    let run = |_| {
        world
            .panetap(&["exec", "--deadline", "1s", "sh", "-c", "read a; touch went-ahead"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<Child> = (0..30).map(run).collect();
    assert!(children.into_iter().all(|child| finish(child).0 == 124));
    assert!(!world.path("went-ahead").exists());
}

#[test]
fn a_signal_does_not_answer_a_prompt() {
    let (world, chat) = World::with(Service::Telegram);
    let child = exec(
        &world,
        &[],
        "set -o posix; trap : TERM; read -p 'Wipe the disk? [Y/n] '; touch wiped",
    );
    chat.card("Wipe the disk?");
    signal(child.id(), Signal::TERM);
    assert_eq!((finish(child).0, world.path("wiped").exists()), (143, false));
}

#[test]
fn the_command_inherits_as_under_cron_and_the_server_inherits_nothing() {
    if !has("util-linux's flock", runs(&["flock", "--version"])) {
        return;
    }
    let mut world = without_bridge();
    world.write(
        ".tmux.conf",
        "set -g exit-unattached on\nset -g exit-empty off\nset -g destroy-unattached on",
    );
    let caller = r#"umask 027; ulimit -Sn 99; exec flock lock nice -n 19 "$@""#;
    world.wrapper = ["sh", "-c", caller, "sh"].map(str::to_owned).into();
    let script = "echo $(umask) $(nice) $(ulimit -n) $PAGER; (until [ -e go ]; do sleep 0.05; done; touch later) &";
    assert_eq!(finish(exec(&world, &[], script)), (0, "0027 19 99 cat\n".into()));
    wait_until("the pane to close", || world.tmux.try_run(&["has-session"]).is_none());
    assert!(runs(&["flock", "-n", &world.path("lock").display().to_string(), "true"]));
    world.write("go", "");
    wait_until("the background process", || world.path("later").exists());
}

#[test]
fn a_run_that_cannot_start_raises_an_alarm() {
    let (mut world, chat) = World::with(Service::Telegram);
    world.env.push(("PATH", "/nowhere".into()));
    assert_eq!(finish(exec(&world, &["--name", "backup"], "true")).0, 125);
    assert!(chat.card("backup: ❌ could not be started").text.contains("tmux was not found"));
}

#[test]
fn output_from_a_folder_that_is_left_out_reaches_no_chat() {
    let mut world = World::new();
    world.config = "[exclude]\nfolders = ['~']\n".into();
    let chat = world.add(Service::Telegram);
    world.start();
    finish(exec(&world, &["--name", "payroll"], "echo salaries; exit 1"));
    chat.command("log", Some("payroll"));
    let texts = || chat.messages().into_iter().map(|message| message.text).collect::<String>();
    wait_until("both messages", || texts().contains("left out") && chat.messages().len() == 2);
    assert!(!texts().contains("salaries"));
}

#[test]
fn a_run_shows_the_folder_and_the_program_that_its_command_has_moved_to() {
    let mut world = World::new();
    world.start();
    world.write("inner/ask.py", "input('Go on? [y/N] ')");
    let _job = crate::support::Stopped(exec(&world, &[], "cd inner; exec python3 ask.py"));
    let heading = world.prompt("Go on?")["heading"].as_str().unwrap().to_owned();
    assert!(heading.starts_with("python") && heading.ends_with("/inner"), "{heading}");
}
