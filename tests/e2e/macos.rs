//! What differs on a Mac. `.ci/run` also runs the main cases of the other files in this way.

use crate::support::agents::Agent;
use crate::support::chat::Said;
use crate::support::ssh::Host;
use crate::support::{Chat, Pane, Service, World, wait_until};

fn mac() -> Option<(World, Chat)> {
    let mut world = World::new();
    world.make_like_macos().then_some(())?;
    let chat = world.add(Service::Telegram);
    chat.state().allows_threads = true;
    world.start();
    chat.wait_connected();
    Some((world, chat))
}

const PLAIN_QUESTIONS: &str = r#"printf 'Status: ok'; until [ -e go ]; do :; done; echo
    read -r -p 'Release tag: ' a; echo "got=[$a]"
    python3 -c 'print("got=[%s]" % input("배포 메모: "))'"#;

fn answer_plain_questions(chat: &Chat, pane: &Pane) {
    chat.reply(&chat.card("Release tag:"), "v1.2: voilà");
    chat.reply(&chat.card("배포 메모:"), "금요일 말고");
    assert_eq!(pane.result(), "v1.2: voilà|금요일 말고");
    assert_eq!(chat.messages().len(), 2);
}

/// The first question takes its answer in silence, and nothing reads until the file `go` is there.
const SILENT_QUESTION: &str = r#"read -r -s -n 1 -p 'Go on? [y/n] ' a; until [ -e go ]; do :; done
    echo; read -r -n 1 -p 'Delete everything? [y/n] ' b; echo; echo "got=[$a$b]""#;

fn tap_too_late(chat: &Chat, pane: &Pane, go: impl FnOnce()) {
    let first = chat.card("Go on?");
    pane.keys(&["n"]);
    wait_until("the key to be taken", || !pane.has_echo_off());
    chat.insist(&first, "Yes", "the answer was taken back");
    go();
    chat.tap(&chat.card("Delete everything?"), "No");
    assert_eq!(pane.result(), "nn");
}

#[test]
fn a_plain_question_gets_a_card_and_a_status_line_does_not() {
    let Some((world, chat)) = mac() else { return };
    let pane = world.ask(PLAIN_QUESTIONS);
    pane.wait_for("Status: ok");
    world.wait_for_state(&pane, "unknown");
    world.write("go", "");
    answer_plain_questions(&chat, &pane);
}

#[test]
fn the_fallback_card_of_another_programs_question_takes_text() {
    let Some((world, chat)) = mac() else { return };
    for (output, shown) in
        [(r"Which volume?\n", "Which volume?"), ("Release tag: ", "Release tag:")]
    {
        let pane = world.ask(&format!(r#"printf '{output}'; a=$(head -n 1); echo "got=[$a]""#));
        let card = chat.card_offering(shown, "Type an answer…");
        assert!(card.text.contains("could not be read"));
        chat.write(&card, "Type an answer…", "새 disk");
        assert_eq!(pane.result(), "새 disk");
    }
}

#[test]
fn an_answer_that_nothing_reads_is_taken_back() {
    let Some((world, chat)) = mac() else { return };
    tap_too_late(&chat, &world.ask(SILENT_QUESTION), || world.write("go", ""));
}

#[test]
fn a_host_gets_the_same() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    let Some(host) = Host::add(&mut world, "build") else { return };
    world.start();
    let at_home = |script: &str| host.ask(&format!("cd '{}'; {script}", world.path("").display()));
    world.write("go", "");
    answer_plain_questions(&chat, &at_home(PLAIN_QUESTIONS));
    std::fs::remove_file(world.path("go")).unwrap();
    tap_too_late(&chat, &at_home(SILENT_QUESTION), || world.write("go", ""));
}

#[test]
fn a_row_whose_last_byte_macos_takes_for_a_space_is_still_guarded() {
    let mut world = World::new();
    if !world.make_like_macos() {
        return;
    }
    // Once, the row grows between the look and the key.
    let grow = r#"[ -e grown ] || { touch grown; printf '\0337\033[1;7H!\0338' > "$(cat tty)"; sleep 0.2; }"#;
    world.intercept_keys(grow, ":");
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.ask(r#"tty > tty; echo '지우고'; echo 'déjà'; read -r -n 1 -p 'Go? [y/n] ' a; echo; echo "got=[$a]""#);
    chat.tap(&chat.card("Go?"), "Yes");
    chat.tap(&chat.card("지우고!"), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_question_above_the_cursor_is_answered() {
    let Some((world, chat)) = mac() else { return };
    let pane = world
        .ask(r#"printf 'earlier\nme@mac:~$ ./deploy\nContinue? (y/n)\n'; read a; echo "got=[$a]""#);
    chat.tap(&chat.card_offering("Continue?", "Yes"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_shell_script_that_runs_nothing_gets_the_fallback_card_and_one_that_sleeps_none() {
    let Some((world, chat)) = mac() else { return };
    let asleep = world.ask("echo 'Volume sleeping'; sleep 600");
    asleep.wait_for("Volume");
    world.wait_for_state(&asleep, "working");
    let pane = world.ask(r#"echo 'Volume ready'; read a; echo "got=[$a]""#);
    chat.tap(&chat.card_offering("Volume ready", "Approve"), "Approve");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("", 1));
}

#[test]
fn a_shell_script_that_ignores_an_empty_answer_keeps_its_card() {
    let Some((world, chat)) = mac() else { return };
    let pane =
        world.ask(r#"echo 'Volume ready'; until read a; [ "$a" ]; do :; done; echo "got=[$a]""#);
    chat.card_offering("Volume ready", "Approve");
    pane.keys(&["Enter"]);
    wait_until("the Enter's echo", || pane.format("#{cursor_y}") == "2");
    // The card of a later screen comes after this one would have closed.
    let _later = world.ask("echo 'Disk ready'; read");
    chat.card("Disk ready");
    chat.tap(&chat.card_offering("Volume ready", "Approve"), "y");
    chat.tap(&chat.card_offering("Volume ready\n\ny", "Approve"), "Approve");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_menu_is_answered_behind_the_sign_that_zsh_prints() {
    let Some((world, chat)) = mac() else { return };
    let pane = world.ask(r#"PS3='?# '; select a in Seoul Oregon; do echo "got=[$a]"; break; done"#);
    chat.tap(&chat.card_with("Oregon"), "Oregon");
    assert_eq!(pane.result(), "Oregon");
}

#[test]
fn claude_code_takes_a_message_a_mode_and_a_stop() {
    let Some((world, chat)) = mac() else { return };
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    world.wait_for_state(&claude.pane, "idle");
    chat.tell(&format!("/say {} Run the bash-short task", claude.pane.id));
    let card = chat.card("touch hello.txt");
    chat.insist(&card, "Yes", "Answered: Yes");
    chat.message(&["The turn has ended", "Done."]);
    chat.tell_beside(&card, "/mode plan");
    chat.message(&["The mode is now: plan"]);
    chat.send(Said { text: "Run the working task 그리고", ..Said::beside(&card) });
    claude.received("working task");
    chat.tell_beside(&card, "/stop");
    chat.message(&["The turn is stopped"]);
}

#[test]
fn the_native_claude_code_is_known_by_its_version() {
    let world = World::new();
    world.write("screen.ansi", "Loading\n");
    world.write("screen.json", r#"{"facts": {"current_command": "2.1.34"}}"#);
    assert!(
        world.output(&["parse", "screen.ansi", "--facts", "screen.json"]).contains("Claude Code")
    );
}

#[test]
fn exec_returns_and_brings_its_question() {
    let Some((world, chat)) = mac() else { return };
    let script = r#"read -r -p 'Release tag: ' a; echo "tagged $a"; exit 3"#;
    let mut exec = world.panetap(&["exec", "--", "bash", "-c", script]);
    let exec = exec.stdout(std::process::Stdio::piped()).spawn().unwrap();
    chat.reply(&chat.card("Release tag:"), "v2");
    let output = exec.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &b"tagged v2\n"[..]));
    let late = world.run(&["exec", "--deadline", "1s", "--", "sleep", "600"]);
    assert_eq!(late.status.code(), Some(124));
}

#[test]
fn a_run_neither_hangs_on_empty_input_nor_takes_its_deadline_for_an_answer() {
    let Some((world, chat)) = mac() else { return };
    // In a server that `exec` starts, the run's supervisor has no `/proc` either.
    world.tmux.run(&["kill-server"]);
    assert_eq!(world.output(&["exec", "--", "wc", "-c"]).trim(), "0");
    let script = "print('payroll rows'); print(input('Vacuum now? [y/N] '))";
    let mut exec = world.panetap(&["exec", "--", "python3", "-uc", script]);
    let exec = exec.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let card = chat.card("Vacuum now?");
    chat.tap(&card, "Yes");
    assert!(exec.wait_with_output().unwrap().stdout.ends_with(b"[y/N] y\n"));
    assert!(!card.text.contains("payroll"));

    let silent = "trap 'touch went-on' TERM; read -r answer; touch went-on";
    let late = world.run(&["exec", "--deadline", "2s", "--", "bash", "-c", silent]);
    assert!(late.status.code() == Some(124) && !world.path("went-on").exists());
}

#[test]
fn the_launchd_agent_is_restarted_although_the_old_one_is_slow_to_go() {
    let mut world = World::new();
    // The old agent is there for two more calls, and then the bridge is started as launchd would.
    let launchctl = format!(
        r#"case $1 in
        bootout) : > tries ;;
        print) [ -e pid ] ;;
        bootstrap) echo >> tries
            [ $(wc -l < tries) -gt 2 ] || {{ echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; }}
            XPC_SERVICE_NAME=panetap '{}' run > log 2>&1 & echo $! > pid ;;
        esac"#,
        crate::support::binary()
    );
    world.wrap("launchctl", &launchctl);
    world.configure();
    // No one may list this, not even root.
    std::os::unix::fs::symlink("Documents", world.path("Documents")).unwrap();
    let (installed, doctor) = (world.run(&["service", "install"]), world.run(&["doctor"]));
    crate::support::world::signal(
        world.read("pid").trim().parse().unwrap(),
        rustix::process::Signal::KILL,
    );
    assert!(installed.status.success(), "{installed:?}");
    assert!(
        world
            .read("Library/LaunchAgents/panetap.plist")
            .contains("<key>ProcessType</key><string>Interactive")
    );
    let doctor = String::from_utf8_lossy(&doctor.stdout);
    assert!(
        doctor.contains("~/Documents: the service may not use it") && !doctor.contains("~/Desktop")
    );
}

#[test]
fn a_question_beside_a_followed_log_gets_only_the_fallback_card() {
    let Some((world, chat)) = mac() else { return };
    world.write("log.txt", "Do you want to continue? [Y/n] ");
    world.ask("tail -f log.txt; echo done");
    assert!(!chat.card_offering("Do you want to continue?", "Ctrl-C").labels().contains(&"Yes"));
    let pane =
        world.ask(r#"tail -f /dev/null & read -n1 -p 'Roll back? [y/N] ' a; echo " got=[$a]""#);
    chat.tap(&chat.card_offering("Roll back?", "No"), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_question_that_may_be_a_scripts_output_gets_the_fallback_card() {
    let Some((world, chat)) = mac() else { return };
    let perl =
        |label: &str| format!(r#"perl -e '$| = 1; print "{label}"; <>; print "got=[sent]\n"'; :"#);
    let working = world.ask(&perl("Copying files: "));
    working.wait_for("Copying files:");
    let asking = world.ask(&perl("Subject: "));
    chat.tap(&chat.card_offering("Subject:", "Ctrl-C"), "Approve");
    assert_eq!((asking.result(), chat.messages().len()), ("sent".into(), 1));
}

#[test]
fn a_scripts_question_that_ends_like_a_repls_prompt_is_answered() {
    let Some((world, chat)) = mac() else { return };
    let pane = world.ask(
        r#"read -r -p 'name> ' a; echo 'Go on? (y/N)'; read -r -p '> ' b; echo "got=[$a $b]""#,
    );
    chat.reply(&chat.card("name>"), "web");
    chat.tap(&chat.card_offering("Go on?", "No"), "No");
    assert_eq!(pane.result(), "web n");
}
