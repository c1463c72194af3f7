//! Text stays text, on both services.

use crate::support::chat::OWNER;
use crate::support::{Pane, Service, World};

on_both_services!(
    markup_and_mentions_are_shown_and_not_obeyed,
    long_and_similar_labels_stay_apart,
    a_long_command_is_attached_whole,
    where_files_are_refused_a_long_command_can_only_be_refused,
);

pub const MARKUP: &str =
    "<b>&amp;</b> ``` **x** _y_ @everyone <@7> /start [a](http://a.example) \\";

/// A dialog as an agent draws it. It prints the digit that it gets.
pub fn dialog(world: &World, context: &str, question: &str, options: &[&str]) -> Pane {
    let context: String = context.lines().map(|line| format!("   {line}\n")).collect();
    let row =
        |(label, number)| format!(" {} {number}. {label}\n", if number == 1 { '❯' } else { ' ' });
    let rows: String = options.iter().zip(1..).map(row).collect();
    let rule = "─".repeat(200);
    world.write(
        "dialog",
        format!(
            "{rule}\n Bash command\n\n{context}\n {question}\n{rows}\n Esc to cancel · Tab to amend"
        ),
    );
    let script =
        r#"printf '\033[?25l'; cat dialog; read -sn1 a; printf '\033[2J'; echo "got=[$a]""#;
    world.ask_in(&["new-session", "-x", "200", "-y", "60"], script)
}

fn markup_and_mentions_are_shown_and_not_obeyed(service: Service) {
    let (world, chat) = World::with(service);
    let question = format!("Run {MARKUP}?");
    let pane =
        dialog(&world, &format!("echo {MARKUP}\nrm safe\u{202e}txt"), &question, &[MARKUP, "No"]);
    let card = chat.card(&question);
    assert!(
        card.text.contains(&format!("echo {MARKUP}\n")) && card.text.contains("rm safe‹U+202E›txt"),
        "{}",
        card.text
    );
    assert!(card.active.iter().all(|active| *active == format!("<@{OWNER}>")), "{:?}", card.active);
    chat.tap(&card, MARKUP);
    assert!(chat.closed(&card, &format!("Answered: {MARKUP}")).active.is_empty());
    assert_eq!(pane.result(), "1");
}

fn long_and_similar_labels_stay_apart(service: Service) {
    let (world, chat) = World::with(service);
    let hangul = "가나다라마바사아자차카타파하거너더러머버서어";
    let long = |end| {
        format!("{}{end}", "Run the migration on every shard of the orders database ".repeat(3))
    };
    let pane = dialog(
        &world,
        "migrate",
        "Which one?",
        &[hangul, &long("in staging"), &long("in production")],
    );
    let card = chat.card("Which one?");
    let labels = card.labels();
    assert!(
        labels[0] == hangul
            && labels[1].ends_with("in staging")
            && labels[2].ends_with("in production"),
        "{labels:?}"
    );
    assert!(card.text.contains(&long("in production")));
    chat.tap(&card, labels[2]);
    assert_eq!(pane.result(), "3");
}

pub fn long_command() -> String {
    let lines = (0..30).map(|line| format!("echo {line} {} && \\\n", "<&> ".repeat(41)));
    lines.chain(["rm -rf ~/thesis".to_owned()]).collect()
}

fn a_long_command_is_attached_whole(service: Service) {
    let (world, chat) = World::with(service);
    let command = long_command();
    assert!(command.len() > 5000);
    let pane = dialog(&world, &command, "Do you want to proceed?", &["Yes", "No"]);
    let card = chat.card("rm -rf ~/thesis");
    assert!(card.text.contains("the attached file has all of it"));
    let file = card.file.clone().unwrap();
    assert!(command.lines().all(|line| file.contains(line)), "{file}");
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "2");
}

fn where_files_are_refused_a_long_command_can_only_be_refused(service: Service) {
    let (world, chat) = World::with(service);
    chat.state().refuses_files = true;
    let pane = dialog(&world, &long_command(), "Do you want to proceed?", &["Yes", "No"]);
    let card = chat.card("may not attach files");
    assert_eq!(card.labels(), ["No"]);
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "2");
}
