//! Scheduled jobs, the queue and its reminders, and the heartbeat.

use serde_json::Value;

use crate::support::agents::Agent;
use crate::support::chat::{OWNER, STRANGER, unix_time};
use crate::support::{Chat, Service, World, wait_for, wait_until};

on_both_services!(
    a_job_is_run_stopped_paused_and_read_from_the_phone,
    the_queue_reminds_and_brings_a_card_back
);

const EVERY_SECOND: &str = "* * * * * *";
const NEW_YEAR: &str = "0 0 1 1 *";

fn with_job(
    world: &mut World,
    service: Service,
    schedule: &str,
    command: &str,
    keys: &str,
) -> Chat {
    let chat = world.add(service);
    world.config += &format!(
        "[[job]]\nname = '야간 작업'\nschedule = '{schedule}'\ncommand = '''{command} '''\n{keys}\n"
    );
    world.start();
    chat.wait_connected();
    chat
}

fn history(world: &World) -> Vec<Value> {
    serde_json::from_slice(&world.run(&["jobs", "history", "--json"]).stdout).unwrap()
}

fn a_job_is_run_stopped_paused_and_read_from_the_phone(service: Service) {
    let mut world = World::new();
    let chat = with_job(
        &mut world,
        service,
        NEW_YEAR,
        "echo >> runs; seq 3000; sleep 600",
        "timezone = 'UTC'",
    );
    chat.say(STRANGER, "/run 야간 작업", None, unix_time());
    chat.say(OWNER, "/run 야간 작업", None, unix_time() - 3600);
    chat.notice("too late");
    chat.command("jobs", None);
    chat.tap(&chat.card("-01-01"), "야간 작업");
    let idle = wait_for("the job's card", || {
        chat.open_cards().into_iter().find(|card| card.labels().contains(&"Run now"))
    });
    chat.tap(&idle, "Run now");
    chat.notice("has started");
    chat.command("run", Some("야간 작업"));
    chat.notice("already running");

    wait_until("the output", || {
        world.run(&["jobs", "log", "야간 작업"]).stdout.ends_with(b"3000\n")
    });
    chat.tap(&idle, "Pause");
    let running = chat.card("paused");
    chat.tap(&running, "Log");
    let log = wait_for("the log", || chat.messages().into_iter().find_map(|message| message.file));
    assert!(log.contains("\n1\n2\n") && log.contains("\n3000\n"));
    chat.tap(&running, "Stop");
    wait_until("the run to end", || history(&world)[0]["end"]["cause"] == "stopped");
    chat.tap(&idle, "Run now");
    chat.notice("has run since");
    assert_eq!(world.read("runs"), "\n");

    world.crash();
    world.start();
    assert!(String::from_utf8_lossy(&world.run(&["jobs"]).stdout).contains("야간 작업: paused"));
    assert!(world.run(&["jobs", "resume", "야간 작업"]).status.success());
    assert!(String::from_utf8_lossy(&world.run(&["jobs"]).stdout).contains("야간 작업: next"));
    assert!(!world.run(&["jobs", "run", "other"]).status.success());
}

#[test]
fn stop_in_a_runs_session_stops_the_run() {
    let mut world = World::new();
    let command = "read -r -p 'Go on? [y/N] ' answer";
    let chat =
        with_job(&mut world, Service::Telegram, NEW_YEAR, &format!("bash -c \"{command}\""), "");
    chat.command("run", Some("야간 작업"));
    chat.reply(&chat.card("Go on?"), "/stop");
    wait_until("the run to end", || history(&world)[0]["end"]["cause"] == "stopped");
}

#[test]
fn a_job_starts_while_the_configuration_is_broken() {
    let mut world = World::new();
    let chat = with_job(&mut world, Service::Telegram, NEW_YEAR, "echo ran > runs", "");
    world.write(".config/panetap/config.toml", "typo");
    world.wait_for_log("the old configuration stays in force");
    chat.command("run", Some("야간 작업"));
    wait_until("the run", || world.read("runs") == "ran\n");
}

#[test]
fn a_run_never_overlaps_its_predecessor_even_across_a_restart() {
    let mut world = World::new();
    world.env.push(("TELEGRAM_BOT_TOKEN", "unused".into()));
    let command =
        r#"echo "run$TELEGRAM_BOT_TOKEN" >> runs; bash -c "read -p 'Go on? [y/N] '"; exit 4"#;
    let chat = with_job(&mut world, Service::Telegram, EVERY_SECOND, command, "");
    world.wait_until_stored(&chat.card("Go on?"));
    chat.card("Its last run is still going");
    world.crash();
    world.start();
    wait_until("a skipped turn", || world.read("log").contains("missed a run"));
    assert!(world.run(&["jobs", "pause", "야간 작업"]).status.success());
    chat.tap(&chat.card("Go on?"), "Yes");
    chat.card("failed with status 4");
    assert_eq!((world.read("runs").as_str(), history(&world).len()), ("run\n", 1));
}

#[test]
fn a_nights_downtime_is_reported_once_and_caught_up_at_most_once() {
    for (keys, runs) in [("", ""), ("catch_up = true", "\n")] {
        let mut world = World::new();
        if !world.fake_clock("@2027-01-04 22:10:00") {
            return;
        }
        // Otherwise the server would exit with the job, just as the marker's pane is made.
        world.ask("");
        let chat = with_job(
            &mut world,
            Service::Telegram,
            "0 * * * *",
            "echo >> runs",
            &format!("timezone = 'UTC'\n{keys}"),
        );
        world.crash();
        world.write("clock", "@2027-01-05 07:30:00");
        world.start();
        chat.card("down or asleep: 9, the first at 2027-01-04 23:00 UTC");
        wait_until("the catch-up", || world.read("runs") == runs);
        world.confirm("Marker?");
        chat.card("Marker?");
        assert_eq!((chat.messages().len(), history(&world).len()), (2, runs.len()));
    }
}

fn claude_as_a_job(scenario: &str) -> Option<(World, Chat, Agent)> {
    let mut world = World::new();
    let claude = Agent::claude_rig(&world, &[])?;
    let command =
        format!("exec python3 {} exec -- 'Run the {scenario} task'", claude.rig_command());
    let chat =
        with_job(&mut world, Service::Discord, "*/5 * * * * *", &command, "deadline = '1h30m'");
    wait_until("the scheduled start", || !history(&world).is_empty());
    world.run(&["jobs", "pause", "야간 작업"]);
    Some((world, chat, claude))
}

#[test]
fn claude_code_runs_as_a_scheduled_job_from_start_to_result() {
    let Some((world, chat, claude)) = claude_as_a_job("bash-short") else { return };
    let card = chat.card("touch hello.txt");
    assert_eq!(claude.file("hello.txt"), None);
    chat.tap(&card, "Yes");
    assert!(chat.card("✅ the agent finished").text.contains("Done."));
    let run = history(&world).remove(0);
    assert_eq!((&run["output"], &run["end"]["status"]), (&"Done.".into(), &0.into()));
    assert!(claude.file("hello.txt").is_some());
    wait_until("its pane to close", || world.tmux.try_run(&["has-session"]).is_none());
}

#[test]
fn an_agent_that_is_refused_has_not_succeeded() {
    let Some((world, chat, _claude)) = claude_as_a_job("bash-short") else { return };
    chat.tap(&chat.card("touch hello.txt"), "No");
    chat.card("it was refused or interrupted");
    assert_eq!(history(&world)[0]["end"]["status"], 1);
}

#[test]
fn an_api_error_ends_an_agents_job_with_an_alarm() {
    let Some((_world, chat, _claude)) = claude_as_a_job("error-429-final") else { return };
    assert!(chat.card("usage limit or an API error").text.contains("rate limit"));
}

#[test]
fn an_agent_that_exits_in_its_turn_raises_an_alarm() {
    let Some((world, chat, _claude)) = claude_as_a_job("error-429") else { return };
    let pane = crate::support::Pane { tmux: world.tmux.clone(), id: "%0".into() };
    pane.wait_for("attempt 1/10");
    // The countdown shows that the supervisor has had time to look.
    wait_until("the countdown", || {
        (1..16).any(|left| pane.screen().contains(&format!("retrying in {left}s")))
    });
    crate::support::world::signal(
        pane.format("#{pane_pid}").parse().unwrap(),
        rustix::process::Signal::TERM,
    );
    chat.card("the agent exited before its turn was over");
}

fn the_queue_reminds_and_brings_a_card_back(service: Service) {
    let mut world = World::new();
    world.config = "[remind]\nafter = '2s'\n".into();
    let chat = world.add(service);
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Yes");
    let reminder = chat.card("Still waiting for you: 1");
    assert_eq!(reminder.notified, [OWNER.to_string()]);
    assert_eq!(pane.screen(), "Deploy? [y/N]");

    world.confirm("Restart?");
    chat.card("Restart?");
    chat.command("pending", None);
    let queue = chat.card("Waiting for you: 2");
    assert!(queue.text.find("Deploy?") < queue.text.find("Restart?"));
    chat.tap(&queue, "Show 1");
    chat.closed(&card, "moved further down");
    let is_it = |card: &crate::support::chat::Message| {
        card.text.contains("Deploy?") && card.labels().contains(&"No")
    };
    chat.tap(&wait_for("the card", || chat.open_cards().into_iter().find(is_it)), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn in_quiet_hours_cards_make_no_sound_and_reminders_wait_for_the_morning() {
    let mut world = World::new();
    if !world.fake_clock("@2027-01-04 23:30:00") {
        return;
    }
    world.config = "[remind]\nquiet = '23:00-7:00'\n".into();
    let chats = [world.add(Service::Discord), world.add(Service::Telegram)];
    world.start();
    world.confirm("Deploy?");
    assert_eq!(chats[0].card("Deploy?").request["flags"], 1 << 12 | 1 << 2);
    assert_eq!(chats[1].card("Deploy?").request["disable_notification"], true);
    world.write("clock", "@2027-01-05 06:59:55");
    let reminder = chats[1].card("Still waiting");
    assert!(reminder.text.contains("7h") && reminder.request["disable_notification"] == false);
}

#[test]
fn the_heartbeat_is_sent_again_and_again() {
    let monitor = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut world = World::new();
    world.config = format!(
        "[heartbeat]\nurl = 'http://{}/ping/private-id'\nevery = '1s'",
        monitor.local_addr().unwrap()
    );
    world.start();
    for _ in 0..2 {
        let mut request = String::new();
        std::io::BufRead::read_line(
            &mut std::io::BufReader::new(monitor.accept().unwrap().0),
            &mut request,
        )
        .unwrap();
        assert_eq!(request, "GET /ping/private-id HTTP/1.1\r\n");
    }
    world.wait_for_log("the heartbeat did not get through");
    assert!(!world.read("log").contains("private-id"));
}

#[test]
fn a_bad_job_is_refused_at_start_by_name() {
    let cases = [
        ("schedule = '0 25 * * *'", "the schedule"),
        ("schedule = '0 0 30 2 *'", "no date matches"),
        ("schedule = '@daily'\ntimezone = 'Asia/Soul'", "unknown timezone"),
        ("schedule = '@daily'\ndir = '~/absent'", "does not exist"),
        ("schedule = '@daily'\ndeadline = 45", "`deadline`: a duration"),
        ("schedule = '@daily'\ndeadline = '90s'\nstall = '-45m'", "`stall`: a duration"),
        (
            "schedule = '@daily'\n[[job]]\nname = 'nightly'\ncommand = 'true'\nschedule = '0 3 * * *'",
            "same name",
        ),
    ];
    let mut world = World::new();
    for (keys, cause) in cases {
        world.config = format!("[[job]]\nname = 'nightly'\ncommand = 'true'\n{keys}");
        world.configure();
        let error = crate::configuration::failure(&world, &[]);
        assert!(error.contains("job \"nightly\"") && error.contains(cause), "{error}");
    }
}
