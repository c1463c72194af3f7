//! Whatever waits for a person gets a card, also where no reader knows it, and nothing else does.

use crate::exec::{exec, finish};
use crate::support::{Service, World, has, runs, wait_until};

/// A menu that no reader knows: a star marks the focus, and there are no key hints.
const STARRED_MENU: &str = r#"
import curses

def ask(screen):
    curses.curs_set(0)
    at = 0
    while True:
        screen.addstr(0, 0, "Where should the release go?")
        for row, name in enumerate(["staging", "production"]):
            screen.addstr(2 + row, 0, ("* " if row == at else "  ") + name)
        screen.addstr(20, 0, "release 1.4 of 3 services")
        key = screen.getch()
        if key == 10:
            return at
        at = int(key == curses.KEY_DOWN)

print(f"got=[{curses.wrapper(ask)}]")
"#;

#[test]
fn a_menu_without_hints_is_answered_through_the_keypad() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("menu.py", STARRED_MENU);
    let pane = world.ask("python3 menu.py");
    chat.tap(&chat.card("* staging"), "↓");
    chat.tap(&chat.card("* production"), "Approve");
    assert_eq!(pane.result(), "1");
}

#[test]
fn a_list_that_only_lights_a_row_gets_its_options_as_buttons() {
    let (world, chat) = World::with(Service::Discord);
    let lit = STARRED_MENU
        .replace(r#"("* " if row == at else "  ") + name"#, "name, curses.A_REVERSE * (row == at)")
        .replace("release 1.4 of 3 services", "");
    world.write("menu.py", lit);
    let pane = world.ask("python3 menu.py");
    chat.tap(&chat.card_with("production"), "production");
    assert_eq!(pane.result(), "1");
}

#[test]
fn a_run_whose_first_output_is_a_list_that_erases_itself_is_answered() {
    let (world, chat) = World::with(Service::Telegram);
    let script = r#"stty -icanon -echo; printf '\e[?25l'; at=0; names=(north south west)
        while :; do
            printf '\r\e[J? Which region?'
            for row in 0 1 2; do
                [ $row = $at ] && mark=❯ || mark=' '; printf '\n%s %s' "$mark" ${names[row]}
            done
            printf '\e[3A'; read -rsn1 key; [ "$key" ] || exit $((10 + at))
            read -rsn2; at=$((at + 1))
        done"#;
    let child = exec(&world, &[], script);
    chat.tap(&chat.card_with("west"), "west");
    chat.message(&["Answered: west"]);
    assert_eq!(finish(child).0, 12);
}

#[test]
fn a_request_for_a_key_with_the_cursor_on_the_next_row_gets_a_card() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(r#"echo 'Hit y to ship it.'; read -rsn1 a; echo "got=[$a]""#);
    chat.tap(&chat.card("Hit y to ship it"), "y");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_question_that_is_printed_with_its_line_break_is_answered_on_the_next_row() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r#"echo 'Continue? (y/n)'; read a; echo 'Enter the version:'; read b
        printf '\e[H\e[JChoose one:\n1) Back up\n2) Restore\n'; read c
        echo 'Overwrite? [y/N]'; read -n1 d; echo " got=[$a $b $c $d]""#,
    );
    chat.tap(&chat.card_offering("Continue?", "Yes"), "Yes");
    chat.reply(&chat.card_offering("Enter the version", "Type an answer…"), "2.1");
    chat.tap(&chat.card_with("Restore"), "Restore");
    chat.tap(&chat.card_offering("Overwrite?", "No"), "No");
    assert_eq!(pane.result(), "y 2.1 2 n");
}

#[test]
fn a_question_with_its_default_after_it_takes_text() {
    if !has("gpg", runs(&["gpg", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Discord);
    let pane = world
        .ask("mkdir -m 700 keys; LC_ALL=C gpg --homedir keys --no-autostart --full-generate-key");
    for (question, answer) in [("Your selection?", "1"), ("What keysize", "2048")] {
        pane.wait_for(question);
        pane.keys(&[answer, "Enter"]);
    }
    chat.reply(&chat.card_offering("Key is valid for?", "Type an answer…"), "2w");
    pane.wait_for("Key expires at");
}

#[test]
fn a_log_that_ends_in_a_question_raises_nothing() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("log.txt", "Reading package lists\nDo you want to continue? [Y/n] ");
    world.ask("exec tail -f log.txt").wait_for("[Y/n]");
    world.ask("tail -f log.txt").wait_for("[Y/n]");
    // A card for this screen comes later than one for the log would have.
    world.write("menu.py", STARRED_MENU);
    world.ask("python3 menu.py");
    chat.card("* staging");
    assert_eq!(chat.prompts(), 1);
    world.ask("tail -f /dev/null & read -t 300 -p 'Roll back? [y/N] '");
    chat.card_offering("Roll back?", "Yes");
}

#[test]
fn a_question_that_enter_has_answered_gets_no_second_card_while_its_program_listens() {
    if !has("node", runs(&["node", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let editor = "require('readline').createInterface(process.stdin, process.stdout)";
    world.write("ask.js", format!("{editor}.question('Deploy? [Y/n] ', () => {{}})"));
    let pane = world.ask("node ask.js");
    let card = chat.card("Deploy?");
    pane.keys(&["Enter"]);
    chat.once(&card, "the card to close", |own| !own.is_open());
    // A card for this screen comes later than a second one for the question would have.
    world.write("menu.py", STARRED_MENU);
    world.ask("python3 menu.py");
    chat.card("* staging");
    assert_eq!(chat.prompts(), 2);
}

#[test]
fn a_label_gets_a_card_only_if_its_program_polls_the_terminal() {
    let (world, chat) = World::with(Service::Telegram);
    let call = std::fs::read(format!("/proc/{}/syscall", std::os::unix::process::parent_id()));
    let is_imitating = world.env.iter().any(|(name, _)| *name == "LD_PRELOAD");
    if !cfg!(target_os = "linux") || is_imitating || !has("system calls in /proc", call.is_ok()) {
        return;
    }
    let waits = [
        ("Unit tests: ", "subprocess.run(['sh', '-c', 'read x < fifo'], capture_output=True)"),
        ("Latest version: ", "select.select(socket.socketpair(), [], [])"),
        ("Uptime of web-1: ", "select.select([], [], [], 600)"),
        ("Branch: ", "select.select([*socket.socketpair(), 0], [], [])"),
        ("Region: ", "own = select.poll(); own.register(0, select.POLLIN); own.poll()"),
    ];
    for (at, (label, wait)) in waits.into_iter().enumerate() {
        let script = format!(
            "import select, socket, subprocess\nprint({label:?}, end='', flush=True)\n{wait}"
        );
        world.write(&format!("{at}.py"), &script);
        world
            .ask(&format!("[ -p fifo ] || mkfifo fifo; python3 {at}.py"))
            .wait_for(label.trim_end());
    }
    chat.card("Branch");
    chat.card("Region");
    // A card for this screen comes later than one for the first labels would have.
    world.write("menu.py", STARRED_MENU);
    world.ask("python3 menu.py");
    chat.card("* staging");
    assert_eq!(chat.prompts(), 3);
}

#[test]
fn a_script_that_takes_one_key_for_its_menu_gets_that_key_and_no_more() {
    let (world, chat) = World::with(Service::Telegram);
    for (title, flags) in [("Shown", "-n1"), ("Hidden", "-rsn1")] {
        let menu = format!(r"printf '{title} menu:\n1) Start\n2) Stop\nq) Quit\n'");
        let pane = world.ask(&format!(r#"{menu}; read {flags} -p '> ' key; echo " got=[$key]""#));
        chat.tap(&chat.card_offering(title, "Quit"), "Quit");
        assert_eq!(pane.result(), "q");
    }
}

#[test]
fn a_menu_is_answered_on_the_row_under_it_however_its_script_reads() {
    let (world, chat) = World::with(Service::Telegram);
    for flags in ["-n1", "-rsn1", "-e"] {
        for (label, key) in [("Stop", "2"), ("Quit", "q")] {
            let title = format!("Choose for {key}{flags}:");
            // The shell's prompt moves the start of the menu away from the first row.
            let menu =
                format!(r"printf 'old\nme@box:~$ ./menu\n{title}\n1) Start\n2) Stop\nq) Quit\n'");
            let pane = world.ask(&format!(r#"{menu}; read {flags} key; echo " got=[$key]""#));
            chat.tap(&chat.card_offering(&title, label), label);
            assert_eq!(pane.result(), key);
        }
    }
    // A line editor looks like a script that polls under a list, so a mere question is not enough.
    let menu = r"printf 'Which is larger?\n1) Start\n2) Stop\n'";
    world.ask(&format!("{menu}; read -e"));
    chat.card_offering("Which is larger?", "Approve");
}

#[test]
fn a_prompt_that_has_not_taken_its_answer_offers_the_keypad() {
    let (world, chat) = World::with(Service::Telegram);
    // It looks like any other list, and takes only digits.
    let pane = world.ask(
        r#"printf '\e[?25l? Which build?\n❯ old\n  new\n\n↑↓ navigate • ⏎ select'; stty -echo
        until read -rsn1 a && [[ $a == [12] ]]; do :; done; echo " got=[$a]""#,
    );
    let first = chat.card("Which build?");
    assert!(!first.labels().contains(&"Keypad"));
    chat.tap(&first, "old");
    chat.closed(&first, "Unconfirmed");
    chat.tap(&chat.card_with("Keypad"), "Keypad");
    chat.tap(&chat.card_with("Ctrl-C"), "2");
    assert_eq!(pane.result(), "2");
    chat.insist(&chat.card("Pressed 2"), "Put away", "");
    wait_until("no open prompt", || world.list()["prompts"] == serde_json::json!([]));
}

#[test]
fn a_request_beside_a_moving_picture_gets_a_card() {
    let (world, chat) = World::with(Service::Telegram);
    let frames = ["░░░░", "▒▒▒▒", "████"].map(|own| format!("    {own}    Press any key to start"));
    let pane = world.ask_with_frames("", &frames, 0.1);
    chat.card_offering("Press any key to start", "Approve");
    pane.keys(&["x"]);
    assert_eq!(pane.result(), "x");
}

#[test]
fn a_question_inside_a_second_tmux_gets_a_card_and_an_editor_there_does_not() {
    if !has("nano", runs(&["nano", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let inside = |socket: &str, command: &str| {
        world.ask(&format!("TMUX= tmux -S {socket} -f /dev/null new '{command}'; cat answer"))
    };
    let editor = inside("editor.sock", "nano notes");
    editor.wait_for("Write Out");
    editor.keys(&["Ship it? [y/N] "]);
    editor.wait_for("Ship it?");
    world.write("ask.sh", r#"read -p "Go on? [y/N] " -n1 key; echo "got=[$key]" > answer"#);
    let pane = inside("ask.sock", "bash ask.sh");
    chat.tap(&chat.card("Go on?"), "y");
    assert_eq!(pane.result(), "y");
    assert!(chat.messages().iter().all(|own| !own.text.contains("Ship it?")));
    editor.keys(&["C-x", "n"]);
    editor.wait_for("recording");
}

#[test]
fn a_letter_inside_gnu_screen_gets_its_enter_only_from_a_second_tap() {
    if !has("screen", runs(&["screen", "-v"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    world.write("ask.sh", r#"read -p "Go on? [y/N] " word; echo "got=[$word]" > answer"#);
    let pane = world.ask("SCREENDIR=$PWD/screens screen -q bash ask.sh; cat answer");
    let first = chat.card("Go on?");
    chat.tap(&first, "Yes");
    chat.closed(&first, "Typed, without Enter");
    chat.tap(&chat.card("Already typed: y"), "Confirm: Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_row_that_just_fills_the_pane_is_told_from_one_that_wraps() {
    let (world, chat) = World::with(Service::Telegram);
    let (full, long) = (format!("남쪽 {}", "s".repeat(72)), format!("west {} End", "w".repeat(71)));
    let menu = format!(r"1) {long}\n2) {full}\nregion number: ");
    let pane = world.ask(&format!(r#"printf '{menu}'; read a; echo "got=[$a]""#));
    let card = chat.card("region number");
    assert!(card.text.contains(&long), "{}", card.text);
    let labels = card.labels();
    assert!(labels[0].contains("west") && labels[1].contains("남쪽"), "{labels:?}");
    chat.tap(&card, labels[1]);
    assert_eq!(pane.result(), "2");
}
