//! Ordinary programs get their answers, with no key left over.

use crate::support::agents::node_modules;
use crate::support::questions::confirm;
use crate::support::{Service, World, has, runs, wait_until};

/// Taps `label` on the card that shows `question`, and gives what the script got.
fn answer(script: &str, question: &str, label: &str) -> String {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(script);
    let card = chat.card(question);
    chat.tap(&card, label);
    chat.closed(&card, "Answered");
    pane.result()
}

#[test]
fn read_gets_its_letter_and_enter() {
    assert_eq!(
        answer(r#"read -p '계속할까요? [Y/n] ' a; echo "got=[$a]""#, "계속할까요?", "No"),
        "n"
    );
}

#[test]
fn read_of_one_key_gets_no_enter() {
    for flags in ["-n1", "-sn1"] {
        assert_eq!(
            answer(&format!(r#"read {flags} -p 'Go? [y/N] ' a; echo " got=[$a]""#), "Go?", "Yes"),
            "y"
        );
    }
}

#[test]
fn a_question_that_wants_the_word_gets_the_word() {
    let script = r#"read -p 'Are you sure (yes/no)? ' a; echo "got=[$a]""#;
    assert_eq!(answer(script, "Are you sure", "Yes"), "yes");
}

#[test]
fn select_gets_its_number() {
    let script = r#"echo 'Deploy where?'; select a in dev staging production; do echo "got=[$a]"; break; done"#;
    assert_eq!(answer(script, "Deploy where?", "staging"), "staging");
}

#[test]
fn more_options_than_a_message_holds_come_in_pages() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(r#"select a in host-{1..45}; do echo "got=[$a]"; break; done"#);
    let mut card = chat.card("host-20");
    for _ in 0..2 {
        chat.tap(&card, "Next page");
        card = chat.redrawn(&card);
    }
    chat.tap(&card, "host-43");
    assert_eq!(pane.result(), "host-43");
}

#[test]
fn rm_asks_for_each_file() {
    let (world, chat) = World::with(Service::Discord);
    let pane =
        world.ask(r#"touch keep.log drop.log; rm -i keep.log drop.log; echo "got=[$(ls *.log)]""#);
    let first = chat.card("keep.log");
    chat.tap(&first, "No");
    chat.tap(&chat.card("drop.log"), "Yes");
    assert_eq!(pane.result(), "keep.log");
}

#[test]
fn git_add_p_stages_the_chosen_hunk() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r#"git init -q repo; cd repo; seq 30 > f; git add f; sed -i.old 's/^2$/two/; s/^28$/twenty-eight/' f
        git add -p; echo "got=[$(git show :f | grep t)]""#,
    );
    chat.reply(&chat.card("(1/2)"), "no");
    let second = chat.card("(2/2)");
    assert!(second.text.contains("+twenty-eight"), "{}", second.text);
    assert!(!second.text.contains("+two"), "{}", second.text);
    chat.reply(&second, "yes");
    assert_eq!(pane.result(), "twenty-eight");
}

#[test]
fn a_text_question_gets_the_text_as_written() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(r#"read -r -p 'Enter a name: ' a; echo "got=[$a]""#);
    chat.write(
        &chat.card("Enter a name"),
        "Type an answer",
        "-R 한글 $HOME\n#{pane_id} C-c\u{3}\u{1b}[201~ \\;",
    );
    assert_eq!(pane.result(), "-R 한글 $HOME #{pane_id} C-c[201~ \\;");
    assert_eq!(world.tmux.run(&["list-buffers"]), "");
}

#[test]
fn whiptail_gets_a_button_a_row_and_ticks() {
    if !has("whiptail", runs(&["whiptail", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(
        r#"whiptail --yesno 'Restart the service?' 8 40; a=$?
        b=$(LANG=C whiptail --menu 'Pick a zone' 12 40 3 eu Europe us America kr Korea 3>&1 1>&2 2>&3)
        c=$(whiptail --checklist 'Pick parts' 12 40 3 web Site on db Data off mail Post off 3>&1 1>&2 2>&3)
        echo "got=[$a $b $c]""#,
    );
    chat.tap(&chat.card("Restart the service?"), "No");
    chat.tap(&chat.card("Pick a zone"), "kr");
    chat.reply(&chat.card("Pick parts"), "2 3");
    assert_eq!(pane.result(), r#"1 kr "db" "mail""#);
}

#[test]
fn whiptails_only_button_is_reached_from_text_that_scrolls() {
    if !has("whiptail", runs(&["whiptail", "--version"])) {
        return;
    }
    let script =
        r#"whiptail --title Licence --scrolltext --msgbox "$(seq 40)" 14 50; echo "got=[$?]""#;
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(script);
    chat.insist_and_confirm(&chat.card("Licence"), "Ok", "Answered");
    assert_eq!(pane.result(), "0");
}

#[test]
fn inquirer_gets_a_hidden_row_ticks_and_a_confirmation() {
    let library = node_modules().join("@inquirer/prompts/dist/index.js");
    if !has("inquirer, which scripts/test installs", library.exists()) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let program = format!(
        r#"import {{ checkbox, confirm, select }} from {library:?};
        const region = await select({{ message: "Which region?", choices: [..."abcdefghijk"].map((c) => `zone-${{c}}`) }});
        const choices = [{{ value: "lint", checked: true }}, {{ value: "test" }}, {{ value: "docs" }}];
        const steps = await checkbox({{ message: "Which steps?", choices }});
        console.log(`got=[${{region}} ${{steps}} ${{await confirm({{ message: "Start now?" }})}}]`);"#
    );
    world.write("ask.mjs", program);
    let pane = world.ask("node ask.mjs");
    let card = chat.card("Which region?");
    assert!(!card.text.contains("zone-j"));
    chat.tap(&card, "More options");
    chat.tap(&chat.card("zone-k"), "zone-j");
    chat.tap(&chat.choose(&chat.card("Which steps?"), &["test", "docs"]), "Submit");
    chat.tap(&chat.card("Start now?"), "No");
    assert_eq!(pane.result(), "zone-j test,docs false");
}

#[test]
fn the_second_of_two_equal_rows_is_chosen_in_a_list_that_scrolls() {
    let library = node_modules().join("@inquirer/prompts/dist/index.js");
    if !has("inquirer, which scripts/test installs", library.exists()) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let program = format!(
        r#"import {{ select }} from {library:?};
        const choices = "wip a b c d wip e f g".split(" ").map((name, value) => ({{ name, value }}));
        console.log(`got=[${{await select({{ message: "Which commit?", choices }})}}]`);"#
    );
    world.write("ask.mjs", program);
    let pane = world.ask("node ask.mjs");
    chat.reply(&chat.card("Which commit?"), "6");
    assert_eq!(pane.result(), "5");
}

#[test]
fn a_shell_a_repl_and_a_pager_raise_no_card() {
    let (world, chat) = World::with(Service::Telegram);
    world.write(
        "dialog.txt",
        "Do you want to proceed?\n❯ 1. Yes\n  2. No\n\nEnter to select · Esc to cancel\nGo? [y/N] ",
    );
    let mut scripts = vec!["cat dialog.txt; echo; exec bash --norc", "exec python3 -q"];
    scripts.extend(runs(&["less", "-V"]).then_some("exec less dialog.txt"));
    for script in scripts {
        world.wait_for_state(&world.tmux.spawn(&["new-session"], script), "idle");
    }
    world.wait_for_state(&world.ask("cat dialog.txt; sleep 600"), "working");
    // The fallback card is the slowest to come, so any false one would be here before it.
    world.ask("read -sn1 -p 'Press any key to go on'");
    chat.card("Press any key");
    assert_eq!(chat.messages().len(), 1);
}

#[test]
fn a_question_that_counts_down_keeps_one_card() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"for i in $(seq 600 -3 1); do printf '\rReboot? (%ss) [y/N] ' $i; read -t 3 a && break; done; echo "got=[$a]""#);
    let card = chat.card("Reboot?");
    let mut screens = std::collections::BTreeSet::new();
    wait_until("the count to go down", || {
        screens.insert(pane.screen());
        screens.len() > 4
    });
    // Just after a tick, so that the next one does not fall between the letter and its Enter.
    chat.tap(&card, "No");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("n", 1));
}

#[test]
fn a_scripts_bare_prompt_takes_text() {
    for prompt in ["> ", "env> "] {
        let (world, chat) = World::with(Service::Telegram);
        let pane = world.ask(&format!(
            r#"echo 'Type the name of the cluster'; read -p '{prompt}' a; echo "got=[$a]""#
        ));
        chat.reply(&chat.card("name of the cluster"), "/prod");
        assert_eq!(pane.result(), "/prod");
    }
}

#[test]
fn output_that_has_scrolled_away_is_fetched_or_said_to_be_hidden() {
    let (world, chat) = World::with(Service::Telegram);
    let script = |rows, question| format!("echo DROP DATABASE; seq {rows}; {}", confirm(question));
    world.ask(&script(100, "Apply some?"));
    let pane = world.ask(&script(3000, "Apply all?"));
    let some = chat.card("Apply some?");
    assert!(some.text.contains("DROP DATABASE") && !some.text.contains("hidden"));
    let all = chat.card("Apply all?");
    assert!(all.text.contains("Part of this is hidden"));
    chat.tap(&all, "Yes");
    chat.tap(&chat.redrawn(&all), "Confirm");
    assert_eq!(pane.result(), "y");
}

fn can_tell_viewers() -> bool {
    has("less and procps", runs(&["less", "-V"]) && runs(&["pgrep", "-V"]))
}

#[test]
fn a_helper_in_the_background_hides_no_prompt() {
    if !can_tell_viewers() {
        return;
    }
    let (world, chat) = World::with(Service::Discord);
    let helper =
        "(sleep 600 | less) >/dev/null 2>&1 & until pgrep -t $(tty | cut -c6-) less; do :; done";
    let pane = world.ask(&format!("{helper}\n{}", confirm("Deploy?")));
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_prompt_is_found_once_a_pager_beside_it_has_gone_without_a_trace() {
    if !can_tell_viewers() {
        return;
    }
    let (world, chat) = World::with(Service::Discord);
    let pager =
        "mkfifo held; less -f held >/dev/null & until pgrep -t $(tty | cut -c6-) less; do :; done";
    let pane = world.ask(&format!("{pager}\nread -n1 -p 'Deploy? [y/N] '"));
    pane.wait_for("Deploy?");
    world.wait_for_state(&pane, "idle");
    std::fs::write(world.path("held"), "").unwrap();
    chat.card("Deploy?");
}
