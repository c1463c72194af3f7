//! **Run again** repeats a run of `exec` as it was, or says why it cannot.

use crate::support::{Service, World, runs, wait_until};

fn shell(world: &World, line: &str) {
    // Whatever runs the tests may have left files of its own open.
    let close = "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-";
    world.shell(&format!("{close}; {line} >/dev/null 2>&1")).status().unwrap();
}

fn is_stored(world: &World, text: &str) -> bool {
    // An argument or a variable is stored as a list of its bytes.
    let bytes: Vec<String> = text.bytes().map(|byte| byte.to_string()).collect();
    let folder = world.path(".local/state").display().to_string();
    runs(&["grep", "-rqF", "-e", text, "-e", &bytes.join(","), &folder])
}

#[test]
fn a_job_runs_again_once_with_its_own_command_folder_and_plain_environment() {
    let mut world = World::new();
    world.env.push(("REGION", "quiet-word".into()));
    let chat = world.add(Service::Discord);
    world.start();
    world.write("내 폴더/job", r#"echo "$1|$LANG|$REGION|$(umask)" >> runs; [ -e ../mended ]"#);
    shell(&world, "cd '내 폴더'; umask 027; LANG=C.UTF-8 panetap exec -- sh job 'a $(b); c'");
    let card = chat.card("sh: ❌ failed");
    shell(&world, "panetap exec -- sh -c true");
    chat.tap(&card, "Run again");
    let again = chat.redrawn(&card);
    chat.tap(&card, "Run again");
    chat.notice("has run since");
    world.write("mended", "");
    chat.tap(&again, "Run again");
    chat.message(&["sh: ✅ recovered"]);
    assert_eq!(world.read("내 폴더/runs"), "a $(b); c|C.UTF-8|quiet-word|0027\n".repeat(3));
    assert!(chat.rings() == 1 && !is_stored(&world, "quiet-word"));

    world.env = vec![("REGION", "another".into())];
    world.restart(&chat);
    assert!(String::from_utf8_lossy(&world.run(&["jobs", "run", "sh"]).stderr).contains("REGION"));
}

#[test]
fn a_run_that_would_differ_is_asked_about_and_ends_no_alarm() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("job", r#"echo "[$FOO]" >> runs; echo rows-of-data; [ -z "$FOO" ]"#);
    shell(&world, "(FOO=correcthorse panetap exec --name dump -- sh job > dump.sql)");
    let alarm = chat.card("dump: ❌ failed");
    assert!(String::from_utf8_lossy(&world.run(&["jobs", "run", "dump"]).stderr).contains("FOO"));
    chat.tap(&alarm, "Run again");
    let question = chat.message(&["cannot be run exactly as before", ": FOO", "thrown away"]);
    assert_eq!(world.read("runs"), "[correcthorse]\n");
    chat.tap(&question, "Run anyway");
    let result = chat.message(&["dump: ✅ succeeded", "differed from the original"]);
    assert_eq!(world.read("runs"), "[correcthorse]\n[]\n");
    assert!(!result.text.contains("rows-of-data") && !is_stored(&world, "correcthorse"));
    assert!(is_stored(&world, "/links:"), "the harmless PATH is there to be found");
    assert!(chat.messages().iter().all(|message| !message.text.contains("recovered")));
}

#[test]
fn a_command_with_a_secret_or_with_input_is_not_run_again() {
    let (world, chat) = World::with(Service::Telegram);
    let token = format!("ghp_{}", "aB3xK9mQ7zT2".repeat(3));
    let cases = [
        ("one", "export FOO=correcthorse; ", "-p$FOO".into(), "may hold a secret"),
        ("short", "export PIN=4821; ", "$PIN".into(), "may hold a secret"),
        ("two", "", token.clone(), "may hold a secret"),
        ("three", "echo text | ", String::new(), "gave it input"),
        ("four", "", "<(echo text)".into(), "gave it input"),
    ];
    for (name, before, argument, why) in cases {
        let job = format!("panetap exec --name {name} -- sh -c 'echo >> runs; exit 1' {argument}");
        shell(&world, &format!("{before}{job}"));
        chat.tap(&chat.card(&format!("{name}: ❌")), "Run again");
        chat.notice(why);
    }
    wait_until("the runs", || world.read("runs") == "\n".repeat(5));
    assert!(!is_stored(&world, "correcthorse") && !is_stored(&world, &token));
}
