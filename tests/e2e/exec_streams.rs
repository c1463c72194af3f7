//! `panetap exec` in front of a command whose input and output matter.

use std::process::Stdio;

use crate::exec::{exec, finish, without_bridge};
use crate::support::agents::Agent;
use crate::support::{Service, Stopped, World, has, runs, wait_until};

/// Every byte, and both kinds of line end.
fn sample() -> Vec<u8> {
    (0..=255).cycle().take(300_000).chain(*b"a\r\nb\n\x1b[1mc").collect()
}

#[track_caller]
fn run(world: &World, line: &str) -> (i32, String, String) {
    let output = world.shell(line).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}

#[test]
fn redirected_and_piped_bytes_are_the_same_as_without_exec() {
    let world = without_bridge();
    world.write("f", sample());
    let lines = [
        "$x gzip -nc f > out",
        "$x gzip -nc f | cat > out",
        "cat f | $x gzip -n | cat > out",
        "(sleep 2; cat f) | $x cat > out",
        "$x cat < f >> out",
        "$x sh -c 'cat f; cat f >&2' 2> out > other",
        "$x sh -c 'cat f >&3' 3> out",
        "$x cat <(cat f) > out",
        r#"$x python3 -c "import os; os.write(1, b'....tail'); os.pwrite(1, b'head', 0)" > out"#,
        "$x sh -c '(sleep 1; cat f) & echo early' | cat > out",
        "printf 'a\\nb\\n' | $x wc -l > out",
        "printf 'a\\nb\\n' | $x wc -l > out 2>&1",
        ": | $x wc -l > out",
        ": | $x sh -c 'gzip -n | cat' > out",
        "$x sort < /dev/null > out",
    ];
    for line in lines {
        let result = |prefix: &str| {
            world.write("out", "");
            (run(&world, &line.replace("$x", prefix)), std::fs::read(world.path("out")).unwrap())
        };
        let (with, without) = (result("panetap exec --"), result(""));
        assert!(with == without && with.0.0 == 0, "{line}: {:?}", with.0);
    }
}

#[test]
fn output_that_is_not_written_whole_is_a_failure_with_an_alarm() {
    let (world, chat) = World::with(Service::Telegram);
    let (status, ..) = run(&world, r"panetap exec --name mixed -- printf 'a\0b' > out 2>&1");
    assert!(status == 125 && chat.card("mixed: ❌").text.contains("binary"));
    if has("/dev/full", std::path::Path::new("/dev/full").exists()) {
        assert_eq!(run(&world, "panetap exec --name full -- echo row > /dev/full").0, 125);
        assert!(chat.card("full: ❌").text.contains("No space left"));
    }
    assert_eq!(run(&world, "panetap exec --name cut -- yes | head -c 1 > /dev/null").0, 141);
    chat.card("cut: ❌ failed with status 141");
}

fn a_backup_under_cron_asks_and_keeps_its_bytes(service: Service) {
    let (world, chat) = World::with(service);
    world.write("f", sample());
    world.write("job.sh", "read -p 'Dump now? [y/N] ' a; echo careful >&2; [ $a = y ] && cat f");
    let job = "panetap exec -- bash job.sh 2> errors | gzip > f.gz; echo $? > status";
    let Some(_cron) = world.cron(&[job]) else { return };
    chat.tap(&chat.card("Dump now?"), "Yes");
    wait_until("the status", || world.read("status") == "0\n");
    assert_eq!(run(&world, "gzip -dc f.gz | cmp - f").0, 0);
    assert_eq!(world.read("errors"), "Dump now? [y/N] careful\n");
}

fn claude_code_under_cron_asks_and_replies(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude_rig(&world, &[]) else { return };
    world.write_script(
        "links/claude",
        &format!("exec python3 {} exec -- \"$@\"", claude.rig_command()),
    );
    // An agent keeps its terminal, whether or not its errors go to the same file.
    let errors = if service == Service::Discord { "2>&1" } else { "" };
    let job = format!(
        "panetap exec -- claude 'Run the bash-short task' >> job.log {errors}; echo $? > status"
    );
    let Some(_cron) = world.cron(&[&job]) else { return };
    chat.tap(&chat.card("touch hello.txt"), "Yes");
    assert!(chat.card("claude: ✅ the agent finished").text.contains("Done."));
    wait_until("the status", || world.read("status") == "0\n");
    assert!(claude.file("hello.txt").is_some() && world.read("job.log").ends_with("Done.\n"));
}

on_both_services!(
    a_backup_under_cron_asks_and_keeps_its_bytes,
    claude_code_under_cron_asks_and_replies
);

#[test]
fn a_question_in_the_data_reaches_the_phone_and_other_data_does_not() {
    let (world, chat) = World::with(Service::Discord);
    world.write("ask.py", "print(input('Vacuum now? [y/N] '))");
    for sink in ["> out", "| cat > out"] {
        let mut job =
            world.shell(&format!(": | panetap exec -- python3 ask.py {sink}")).spawn().unwrap();
        let card = chat.card("Vacuum now?");
        chat.tap(&card, "Yes");
        assert!(job.wait().unwrap().success());
        assert_eq!(world.read("out"), "Vacuum now? [y/N] y\n");
        chat.closed(&card, "");
    }
    let script = "echo payroll rows; read -p 'Upload? [y/N] '; exit 1";
    let mut job = world
        .shell(&format!("panetap exec --name dump -- bash -c \"{script}\" > out"))
        .spawn()
        .unwrap();
    chat.tap(&chat.card("Upload?"), "No");
    assert!(!job.wait().unwrap().success());
    chat.card("dump: ❌");
    assert!(chat.messages().iter().all(|message| !message.text.contains("payroll")));
}

#[test]
fn a_question_in_front_of_a_filter_gets_no_empty_answer() {
    let (world, chat) = World::with(Service::Telegram);
    world.write_script("clean", "printf 'Delete backups? [Y/n] '; read a; touch deleted");
    let line = ": | panetap exec --name clean -- bash -c './clean 2>&1 | gzip > log.gz'";
    let _job = crate::support::Stopped(world.shell(line).spawn().unwrap());
    chat.message(&["clean", "wait"]);
    assert!(!world.path("deleted").exists());
}

#[test]
fn a_full_screen_dialog_is_answered_wherever_its_output_goes() {
    if !has("whiptail", runs(&["whiptail", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    for (round, sink) in [">> out 2>&1", "> /dev/null", ">> out"].into_iter().enumerate() {
        let line = format!(
            ": | LANG=C.UTF-8 panetap exec -- whiptail --yesno 'Round {round}?' 8 40 {sink}"
        );
        let mut job = world.shell(&line).spawn().unwrap();
        chat.tap(&chat.card(&format!("Round {round}?")), "No");
        assert_eq!(job.wait().unwrap().code(), Some(1), "{sink}");
    }
}

#[test]
fn a_program_that_waits_for_input_that_was_empty_raises_an_alarm() {
    let (world, chat) = World::with(Service::Telegram);
    let mut job =
        world.shell(": | panetap exec --name load -- python3 -q > out 2>&1").spawn().unwrap();
    chat.tap(&chat.card("load: ⚠ waits for input"), "Stop");
    assert_eq!(job.wait().unwrap().code(), Some(143));
}

#[test]
fn a_reader_that_does_not_read_holds_up_the_command_and_not_its_deadline() {
    let world = without_bridge();
    let script = "for n in $(seq 400); do seq 10000; echo $n > count; done";
    let mut child = exec(&world, &["--deadline", "3s"], script);
    let _unread = child.stdout.take();
    // Its own last words would wait for the reader too.
    let child = Stopped(child);
    let has_ended =
        || world.tmux.try_run(&["has-session"]).is_none() && world.path("count").exists();
    wait_until("the deadline", has_ended);
    drop(child);
    assert!(world.read("count").trim().parse::<u32>().unwrap() < 20);
}

#[test]
fn a_typo_in_the_configuration_stops_no_job() {
    let mut world = World::new();
    world.config = "state_dir = '~/own-state'\n[secrets]\npatterns = ['corp-\\d+']\n".into();
    let chat = world.add(Service::Telegram);
    world.start();
    let sound = world.read(".config/panetap/config.toml");
    world.write(".config/panetap/config.toml", sound.replace("patterns =", "patterns"));
    let job = exec(&world, &["--name", "first"], "read -p 'Use corp-77? [y/N] '; exit 3");
    let card = chat.card("Use ‹secret›?");
    chat.tap(&card, "Yes");
    assert_eq!(finish(job).0, 3);
    assert!(chat.card("first: ❌").text.contains("Use ‹secret›?"));

    // Without the bridge, nothing says what is private, so all of the output is.
    world.crash();
    let (status, output) = finish(exec(&world, &["--name", "second"], "echo corp-78; exit 4"));
    assert!(status == 4 && output.contains("config.toml, line") && output.ends_with("corp-78\n"));
    world.start();
    assert!(!chat.message(&["second: ❌"]).text.contains("corp-78"));
}

#[test]
fn a_state_folder_that_cannot_be_written_stops_no_job() {
    let (world, chat) = World::with(Service::Telegram);
    world.write(".local/state/panetap/runs", "a file in the folder's place");
    assert_eq!(
        finish(exec(&world, &["--name", "first"], "echo no route; exit 3")),
        (3, "no route\n".into())
    );
    assert!(chat.card("first: ❌ failed with status 3").text.contains("no route"));
    let mut nowhere = world.panetap(&["exec", "--name", "second", "true"]);
    assert_eq!(
        nowhere.env("TMPDIR", "/nowhere").stderr(Stdio::null()).status().unwrap().code(),
        Some(125)
    );
    chat.card("second: ❌ could not be started");
}
