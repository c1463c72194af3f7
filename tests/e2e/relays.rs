//! Behind ssh, sudo or docker, only the screen tells whether a program waits. `script` stands for them:
//! it too gives its program another terminal.

use crate::support::chat::Chat;
use crate::support::ssh::Host;
use crate::support::{Pane, Service, World, has, runs};

const UNREAD: &str = "could not be read";
/// `script` outlives its pane, so the work ends when the test's folder is gone.
const WORK: &str = r#"while [ -e "$0" ]; do sleep 1; done"#;
const UNTIL_DONE: &str = r#"while [ -e "$0" -a ! -e done ]; do sleep 0.05; done; echo"#;
/// A stray Enter would answer this with yes.
const NEXT_QUESTION: &str = r#"read -p 'Delete the originals? [Y/n] ' b; echo "got=[$a$b]""#;
const MAY_BE_OVER: &str = "may have wanted only the last key";

fn start() -> Option<(World, Chat)> {
    let has_script = has("util-linux's script", runs(&["script", "-qc", "true", "/dev/null"]));
    has_script.then(|| World::with(Service::Telegram))
}

fn ask(world: &World, name: &str, script: &str) -> Pane {
    world.write(name, script);
    world.ask(&format!("script -qc 'bash {name}' /dev/null"))
}

fn tap_twice(chat: &Chat, shown: &str, button: &str, key: &str) {
    chat.tap(&chat.card_offering(shown, button), button);
    let label = format!("Confirm: {key}");
    let card = chat.card_offering(MAY_BE_OVER, &label);
    chat.tap(&card, &label);
}

fn refuse_next_question(chat: &Chat) {
    chat.tap(&chat.card_offering("Delete the originals?", "No"), "No");
    chat.tap(&chat.card_offering("Already typed: n", "Confirm: No"), "Confirm: No");
}

/// A card for a later screen comes after any that an earlier one would get.
fn wait_for_later_card(world: &World, chat: &Chat) {
    ask(world, "later", "echo 'Is this the last one?'; read");
    chat.card("Is this the last one?");
}

#[test]
fn a_line_that_is_not_read_is_typed_and_entered_through_the_keypad() {
    let Some((world, chat)) = start() else { return };
    let outputs = [r"Create the nodes? (y/n)\n", r"Describe this snapshot:\n> ", "Release tag: "];
    for (at, output) in outputs.into_iter().enumerate() {
        let script = format!(r#"printf '{output}'; read a; echo "got=[$a]""#);
        let pane = ask(&world, &format!("job{at}"), &script);
        let shown = output.replace(r"\n", "\n");
        let card = chat.card(shown.trim_end());
        assert!(card.text.contains(UNREAD));
        // The line could be a password's, or that of a shell.
        assert!(!card.labels().contains(&"Type an answer…"));
        chat.tap(&card, "y");
        tap_twice(&chat, &format!("{shown}y"), "1", "1");
        tap_twice(&chat, &format!("{shown}y1"), "Approve", "Enter");
        assert_eq!(pane.result(), "y1");
    }
}

#[test]
fn an_enter_after_a_key_that_may_have_been_the_answer_waits_for_a_second_tap() {
    let Some((world, chat)) = start() else { return };
    let script = format!("read -n1 -p 'Release channel: ' a; {UNTIL_DONE}; {NEXT_QUESTION}");
    let pane = ask(&world, "job", &script);
    chat.tap(&chat.card("Release channel"), "1");
    chat.tap(&chat.card("Release channel: 1"), "Approve");
    chat.card(MAY_BE_OVER);
    world.write("done", "");
    refuse_next_question(&chat);
    assert_eq!(pane.result(), "1n");
}

#[test]
fn behind_a_second_terminal_an_enter_is_never_guessed() {
    let Some((world, chat)) = start() else { return };
    let script = format!("read -n1 -p 'Back up? [y/N] ' a; {UNTIL_DONE}; {NEXT_QUESTION}");
    let pane = ask(&world, "job", &script);
    let first = chat.card("Back up?");
    chat.tap(&first, "Yes");
    chat.closed(&first, "Typed, without Enter");
    world.write("done", "");
    refuse_next_question(&chat);
    assert_eq!(pane.result(), "yn");
}

#[test]
fn no_answer_follows_a_letter_that_may_have_been_taken_unless_it_is_confirmed() {
    let Some((world, chat)) = start() else { return };
    let script = format!("read -n1 -p 'Back up? [y/N] ' a; {UNTIL_DONE}; {NEXT_QUESTION}");
    let pane = ask(&world, "job", &script);
    chat.tap(&chat.card("Back up?"), "Yes");
    let second = chat.card_offering(MAY_BE_OVER, "Confirm: Yes");
    chat.reply(&second, "y");
    chat.notice("needs a second tap");
    chat.tap(&second, "Back");
    chat.tap(&chat.card_offering("Already typed: y", "No"), "No");
    chat.card_offering(MAY_BE_OVER, "Confirm: No");
    world.write("done", "");
    refuse_next_question(&chat);
    assert_eq!(pane.result(), "yn");
}

#[test]
fn a_line_that_is_no_longer_read_with_its_letter_gets_a_card_for_its_enter() {
    let Some((world, chat)) = start() else { return };
    let pane = ask(&world, "job", r#"echo 'got=[ran]' > list; echo list | xargs -p cat"#);
    chat.tap(&chat.card("cat list"), "Yes");
    tap_twice(&chat, "?...y", "Approve", "Enter");
    assert_eq!(pane.result(), "ran");
}

#[test]
fn a_program_that_has_taken_its_letter_and_works_gets_no_further_card() {
    let Some((world, chat)) = start() else { return };
    ask(&world, "job", &format!("read -n1 -p 'Back up? [y/N] '; echo; echo 3 volumes; {WORK}"));
    let card = chat.card("Back up?");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Typed, without Enter");
    wait_for_later_card(&world, &chat);
    assert_eq!(chat.prompts(), 2);
}

#[test]
fn real_ssh_is_treated_as_script_is() {
    let mut world = World::new();
    let Some(_host) = Host::add(&mut world, "build") else { return };
    let chat = world.add(Service::Telegram);
    world.start();
    chat.wait_connected();
    let script =
        format!("read -p 'Release tag: ' a; read -s -p 'Enter MFA code: '; echo; {NEXT_QUESTION}");
    world.write("job", script);
    let pane = world.ask("ssh -F ssh/config -q -t build bash \"$PWD/job\"");
    chat.tap(&chat.card_offering("Release tag", "Approve"), "1");
    tap_twice(&chat, "Release tag: 1", "Approve", "Enter");
    assert_eq!(chat.message(&["MFA code", "A password can be given only"]).labels(), [""; 0]);
    pane.keys(&["Enter"]);
    refuse_next_question(&chat);
    assert_eq!(pane.result(), "1n");
}

#[test]
fn a_question_that_enter_has_answered_gets_no_second_card() {
    let Some((world, chat)) = start() else { return };
    let questions = [
        ("Rebuild them?", "read -p 'Rebuild them? [Y/n] '"),
        ("Keep the cache?", "echo 'Keep the cache? [Y/n]'; read"),
    ];
    for (at, (question, script)) in questions.into_iter().enumerate() {
        let pane = ask(&world, &format!("job{at}"), &format!("{script}; {WORK}"));
        let card = chat.card(question);
        pane.keys(&["Enter"]);
        chat.once(&card, "the card to close", |own| !own.is_open());
        pane.command(&["resize-window", "-x", "18"]);
    }
    wait_for_later_card(&world, &chat);
    assert_eq!(chat.prompts(), 3);
}

#[test]
fn labels_and_marks_get_a_card_and_work_and_commands_get_none() {
    let Some((world, chat)) = start() else { return };
    let waiting = [
        ("Common Name []:", r"Common Name []:"),
        ("Branch to deploy", "Branch to deploy "),
        ("Billing address", "Billing address: "),
        ("Are you sure", r"Are you sure you want to stop all running containers?\n"),
        ("Project name", r"> Project name: "),
        ("Enter key password", "Enter key password for <release>"),
        ("Describe this snapshot", r"Describe this snapshot:\n> "),
        ("Please enter the volume label", r"Please enter the volume label\n"),
    ];
    let others = [
        r"Waiting for the socket (try 1/30): ",
        r"Selected packages:\n",
        r"Cannot connect. Is the docker daemon running?\n",
        r"a.ts:1:5 - error TS2322: Type \047string\047 is not a number\n",
        r"[vite] No module ./x. Does the file exist?\n",
        r"Type \047help\047 for a list.\n(parted) ",
        r"me@box ~/app (main) ",
    ];
    for (at, output) in others.into_iter().chain(waiting.map(|(_, own)| own)).enumerate() {
        let last_word = output.replace(r"\n", " ").split_whitespace().last().unwrap().to_owned();
        ask(&world, &format!("job{at}"), &format!("printf '{output}'; read")).wait_for(&last_word);
    }
    waiting.iter().for_each(|(text, _)| _ = chat.card(text));
    wait_for_later_card(&world, &chat);
    assert_eq!(chat.prompts(), waiting.len() + 1);
}

#[test]
fn a_secret_is_known_by_its_words_where_the_echo_is_not() {
    let Some((world, chat)) = start() else { return };
    let secrets = [
        ("Enter PEM pass phrase", r"Enter PEM pass phrase:"),
        ("String to encrypt", r"String to encrypt (hidden): "),
        ("Enter MFA code", "Enter MFA code for ann: "),
        ("인증번호", "인증번호를 입력하세요: "),
        ("Enter a value", r"var.deploy\n  API token for the deploy\n\n  Enter a value: "),
    ];
    for (at, (text, output)) in secrets.into_iter().enumerate() {
        ask(&world, &format!("job{at}"), &format!("printf '{output}'; read -s"));
        assert_eq!(chat.message(&[text, "A password can be given only"]).labels(), [""; 0]);
    }
}
