//! What the cursor stands in on a full screen: a field, or only something that looks like one.

use std::time::Duration;

use pane_parser::{Answer, Delivery, Facts, Input, Key, Kind, Profiles, Screen, State, Step};
use serde_json::json;

fn facts(cursor: (usize, usize), is_visible: bool) -> Facts {
    let facts = json!({
        "cols": 80, "rows": 24, "cursor": cursor, "cursor_visible": is_visible, "alternate_screen": true,
        "tty": { "line_mode": false, "echo": false, "reading": true, "relayed": false, "foreground": ["tool"] },
    });
    serde_json::from_value(facts).unwrap()
}

/// Returns the kind of prompt in a centred box of `rows`. The cursor's place counts from its corner.
fn kind_of(rows: &[&str], (column, row): (usize, usize), is_visible: bool) -> Option<Kind> {
    let margin = " ".repeat(20);
    let edge = "─".repeat(38);
    let padded = |text: &&str| {
        let width =
            Screen::decode(text.as_bytes()).unwrap().text().trim_end_matches('\n').chars().count();
        format!("{margin}│ {text}{}│\n", " ".repeat(37 - width))
    };
    let inside: String = rows.iter().map(padded).collect();
    let capture = format!("{}{margin}┌{edge}┐\n{inside}{margin}└{edge}┘\n", "\n".repeat(8));
    let screen = Screen::decode(capture.as_bytes()).unwrap();
    let facts = facts((20 + column, 8 + row), is_visible);
    match pane_parser::read(&screen, &facts, Profiles::built_in()).state {
        State::Prompt(prompt) => Some(prompt.kind),
        _ => None,
    }
}

#[test]
fn only_an_empty_row_or_a_marked_one_is_a_field() {
    assert_eq!(kind_of(&["Find", "", ""], (2, 3), true), Some(Kind::Text));
    let cases: [(&[&str], _, _); 5] = [
        (&["Error", "", "Could not save the file"], (25, 3), true),
        (&["Delete notes.txt", "", "Press d to delete"], (19, 3), true),
        (&["Pick one", "", "  Open", "\x1b[7m> Delete\x1b[0m"], (10, 4), false),
        (&["Pick one", "", "\x1b[7m> Open          \x1b[0m", "  Delete"], (8, 3), true),
        (
            &["Users", "", "name  │ role            │ age", "bob   │ admin           │ 3"],
            (10, 4),
            false,
        ),
    ];
    for (rows, cursor, is_visible) in cases {
        assert_ne!(kind_of(rows, cursor, is_visible), Some(Kind::Text), "{rows:?}");
    }
}

#[test]
fn a_full_screens_last_row_keeps_its_whole_question_apart_from_typed_text() {
    let cases = [
        ("Run push --force?", "Run push --force?", ""),
        ("Enter format: (json, yaml) js", "Enter format:", "(json, yaml) js"),
    ];
    for (row, question, typed) in cases {
        let screen = Screen::decode(format!("{}{row}", "\n".repeat(23)).as_bytes()).unwrap();
        let facts = facts((row.len() + 1, 23), true);
        let State::Prompt(prompt) = pane_parser::read(&screen, &facts, Profiles::built_in()).state
        else {
            panic!("no prompt: {row}")
        };
        assert_eq!((&*prompt.question, prompt.typed.as_deref()), (question, Some(typed)));
    }
}

/// Returns what is sent to a program that echoes in its last row. `reading` is what the system says
/// before the first key, and after it.
fn inputs(program: &str, reading: [Option<bool>; 2], question: &str, answer: Answer) -> Vec<Input> {
    let state = |typed: &str| {
        let screen = format!("{}{question}{typed}", "\n".repeat(23));
        let mut facts = facts((question.len() + typed.len(), 23), true);
        let tty = facts.tty.as_mut().unwrap();
        (tty.reading, tty.foreground) =
            (reading[usize::from(!typed.is_empty())], vec![program.to_owned()]);
        pane_parser::read(&Screen::decode(screen.as_bytes()).unwrap(), &facts, Profiles::built_in())
            .state
    };
    let State::Prompt(shown) = state("") else { panic!("no prompt") };
    let mut delivery = Delivery::new(&shown, answer).unwrap();
    let (mut typed, mut sent) = (String::new(), Vec::new());
    while let Step::Send(input) = delivery.step(&state(&typed), Duration::from_secs(5)) {
        match &input {
            Input::Key(Key::Char(letter)) => typed.push(*letter),
            Input::Paste(text) => typed += text,
            Input::Key(_) => {}
        }
        sent.push(input);
        delivery.sent();
    }
    sent
}

#[test]
fn only_an_editor_that_is_known_to_want_the_word_gets_it_in_one_tap() {
    let question = "Kill it? (yes or no) ";
    let whole = [Input::Key(Key::Char('y')), Input::Paste("es".into()), Input::Key(Key::Enter)];
    assert_eq!(inputs("emacs", [None; 2], question, Answer::pick(0)), whole);
    assert_eq!(inputs("tool", [None; 2], question, Answer::pick(0)), whole[..1]);
}

#[test]
fn a_first_character_that_may_be_the_whole_answer_is_pressed_and_not_pasted() {
    let answer = Answer::Give { options: Vec::new(), text: Some("ab".into()) };
    let sent = inputs("tool", [None; 2], "Name: ", answer);
    assert_eq!(sent[..2], [Input::Key(Key::Char('a')), Input::Paste("b".into())]);
}

#[test]
fn the_rest_of_a_word_goes_by_whether_the_program_reads_after_its_first_letter() {
    let count = |reading| inputs("tool", reading, "Kill it? (yes or no) ", Answer::pick(0)).len();
    assert_eq!(count([Some(false), Some(true)]), 3);
    assert_eq!(count([Some(true), Some(false)]), 1);
    assert_eq!(count([Some(false), Some(false)]), 1);
}

#[test]
fn a_list_in_an_editors_last_row_asks_unless_it_is_typed_behind_a_label() {
    let cases =
        [("~/a.txt locked by ann: (s, q, p, ?)?", true), ("Shell command: echo (a, b, c)", false)];
    for (row, asks) in cases {
        let screen = Screen::decode(format!("{}{row}\n", "\n".repeat(23)).as_bytes()).unwrap();
        let mut facts = facts((row.len() + 1, 23), true);
        facts.tty.as_mut().unwrap().foreground = vec!["emacs".into()];
        let reading = pane_parser::read(&screen, &facts, Profiles::built_in());
        assert_eq!(reading.may_be_asking(), asks, "{row}");
    }
}

#[test]
fn a_default_that_ends_in_a_space_is_erased_whole() {
    let read = |value: &str| {
        let bar = "-UU-:----F1  Makefile       All L1     (GNUmakefile) ----";
        let row = format!("Compile command: {value}");
        let screen = Screen::decode(format!("{}{bar}\n{row}", "\n".repeat(22)).as_bytes()).unwrap();
        pane_parser::read(&screen, &facts((row.len(), 23), true), Profiles::built_in()).state
    };
    let mut value = "make -k ".to_owned();
    let State::Prompt(shown) = read(&value) else { panic!("no prompt") };
    let answer = Answer::Give { options: Vec::new(), text: Some("all".into()) };
    let mut delivery = Delivery::new(&shown, answer).unwrap();
    loop {
        match delivery.step(&read(&value), Duration::from_secs(5)) {
            Step::Send(Input::Key(Key::Enter)) => break,
            Step::Send(Input::Key(Key::BSpace)) => _ = value.pop().unwrap(),
            Step::Send(Input::Key(Key::Char(typed))) => value.push(typed),
            Step::Send(Input::Paste(text)) => value += &text,
            other => panic!("{other:?} at {value:?}"),
        }
        delivery.sent();
    }
    assert_eq!(value, "all");
}
