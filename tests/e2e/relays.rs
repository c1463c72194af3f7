//! Behind ssh, sudo or docker, only the screen tells whether a program waits. `script` stands for them:
//! it too gives its program another terminal.

use crate::support::chat::Chat;
use crate::support::{Pane, Service, World, has, runs};

const UNREAD: &str = "could not be read";
/// `script` outlives its pane, so the work ends when the test's folder is gone.
const WORK: &str = r#"while [ -e "$0" ]; do sleep 1; done"#;

fn start() -> Option<(World, Chat)> {
    let has_script = has("util-linux's script", runs(&["script", "-qc", "true", "/dev/null"]));
    has_script.then(|| World::with(Service::Telegram))
}

fn ask(world: &World, name: &str, script: &str) -> Pane {
    world.write(name, script);
    world.ask(&format!("script -qc 'bash {name}' /dev/null"))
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
        chat.tap(&chat.card(&format!("{shown}y")), "1");
        chat.tap(&chat.card(&format!("{shown}y1")), "Approve");
        assert_eq!(pane.result(), "y1");
    }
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
        ("Enter a value", r"var.deploy\n  API token for the deploy\n\n  Enter a value: "),
    ];
    for (at, (text, output)) in secrets.into_iter().enumerate() {
        ask(&world, &format!("job{at}"), &format!("printf '{output}'; read -s"));
        assert_eq!(chat.message(&[text, "A password can be given only"]).labels(), [""; 0]);
    }
}
