//! What is sent to the recorded screens, and what a small change to one does.

#[path = "support/fixtures.rs"]
mod fixtures;

use std::time::Duration;

use fixtures::Fixture;
use pane_parser::{Answer, Delivery, Input, Key, Prompt, Role, Screen, State, Step};

fn fixture(name: &str) -> Fixture {
    fixtures::all().into_iter().find(|own| own.name == name).unwrap()
}

/// Returns the fixture with one part of its screen replaced, and its cursor moved to the right.
fn changed(name: &str, from: &str, to: &str, columns: usize) -> Fixture {
    let mut own = fixture(name);
    let capture = String::from_utf8(own.capture).unwrap();
    assert!(capture.contains(from), "{name} lacks {from:?}");
    own.capture = capture.replacen(from, to, 1).into_bytes();
    own.label.facts.cursor.as_mut().unwrap().0 += columns;
    own
}

fn prompt(fixture: &Fixture) -> Prompt {
    let State::Prompt(prompt) = fixture.read() else { panic!("{} is not read", fixture.name) };
    *prompt
}

#[test]
fn a_popup_without_a_focus_is_answered_with_the_one_key_that_it_names() {
    let cases = [
        ("lazygit/force-push-w80", [Key::Enter, Key::Escape]),
        ("visidata/overwrite-w80", [Key::Char('y'), Key::Char('n')]),
    ];
    for (name, keys) in cases {
        let shown = fixture(name);
        for (index, key) in keys.into_iter().enumerate() {
            let mut delivery = Delivery::new(&prompt(&shown), Answer::pick(index)).unwrap();
            assert_eq!(delivery.step(&shown.read(), Duration::ZERO), Step::Send(Input::Key(key)));
        }
    }
}

#[test]
fn a_row_that_is_struck_through_cannot_be_chosen() {
    let options = prompt(&fixture("lazygit/struck-rows-w80")).options;
    let roles: Vec<Role> = options.iter().map(|own| own.role).collect();
    assert_eq!(roles, [Role::Plain, Role::Disabled, Role::Disabled, Role::Plain]);
}

#[test]
fn a_menu_whose_edge_counts_other_rows_is_not_read() {
    for edge in ["2 of 4", "1 of 3", "1 of 9"] {
        assert_eq!(changed("lazygit/struck-rows-w80", "1 of 4", edge, 0).read(), State::Unknown);
    }
}

#[test]
fn a_popup_that_starts_with_a_bottom_edge_is_not_read() {
    let half_drawn = changed("lazygit/force-push-w80", "╭─Force push", "╰─Force push", 0);
    assert_eq!(half_drawn.read(), State::Unknown);
}

#[test]
fn the_same_question_about_another_thing_is_another_prompt() {
    let cases = [
        ("lazygit/pop-stash-w80", "stash@{0}", "stash@{1}"),
        ("lazygit/discard-with-tooltip-w80", "in 'f'", "in '.'"),
        ("joe/replace-w80", "admin=", "other="),
        ("joe/replace-w80", "Row 3", "Row 4"),
    ];
    for (name, from, to) in cases {
        let other = prompt(&changed(name, from, to, 0));
        assert_eq!(prompt(&fixture(name)).refreshed(&other), None, "{name}");
    }
}

#[test]
fn an_editors_last_row_takes_no_key_without_a_lit_match() {
    let text = changed("joe/replace-w80", "=\x1b[7m80", "=80", 0);
    assert_eq!(text.read(), State::Unknown);
}

#[test]
fn what_someone_has_typed_behind_a_label_without_a_mark_is_erased_first() {
    let shown = fixture("top/typed-with-space-w100");
    assert_eq!(prompt(&shown).typed.as_deref(), Some("1"));
    let answer = Answer::Give { options: Vec::new(), text: Some("5".into()) };
    let step = Delivery::new(&prompt(&shown), answer).unwrap().step(&shown.read(), Duration::ZERO);
    assert_eq!(step, Step::Send(Input::Key(Key::BSpace)));
}

#[test]
fn a_question_mark_that_starts_a_row_stays_with_its_question_while_text_is_typed() {
    for library in ["inquirer", "questionary"] {
        let name = format!("{library}/question-mark-on-next-row-w80");
        let typed = prompt(&changed(&name, "\n?", "\n?\x1b[0m abc", 3));
        assert_eq!(typed.question, prompt(&fixture(&name)).question);
        assert_eq!(typed.typed.as_deref(), Some("abc"));
    }
}

#[test]
fn an_instruction_without_a_style_is_no_typed_text() {
    for name in ["bump-my-version/plain-instruction-w80", "questionary/plain-instruction-w80"] {
        assert_eq!(prompt(&fixture(name)).typed.as_deref(), Some(""), "{name}");
    }
    let typed = prompt(&fixture("questionary/typed-behind-instruction-w80")).typed;
    assert_eq!(typed.as_deref(), Some("abc"));
}

#[test]
fn a_capital_within_a_word_marks_its_key() {
    let other = changed("mutt/sort-w80", "Sort Date/Frm", "Show dAte/Frm", 0);
    for (shown, index, key) in [(fixture("mutt/sort-w80"), 7, 'z'), (other, 0, 'a')] {
        let mut delivery = Delivery::new(&prompt(&shown), Answer::pick(index)).unwrap();
        let step = delivery.step(&shown.read(), Duration::ZERO);
        assert_eq!(step, Step::Send(Input::Key(Key::Char(key))));
    }
}

#[test]
fn a_long_text_may_leave_few_of_a_fields_underscores() {
    let text = "reports/2024/march/sales.csv";
    let room = format!("a.csv{}", "_".repeat(text.len() - "a.csv".len()));
    let typed = changed("visidata/save-to-w80", &room, text, text.len());
    assert_eq!(prompt(&typed).typed.as_deref(), Some(text));
}

#[test]
fn signs_that_could_draw_a_frame_may_be_typed_in_a_popups_field() {
    let name = "lazygit/field-over-suggestions-w80";
    let text = "echo 1 + 2 | wc";
    let holding = |own: &str| {
        let start = "\x1b[32m│\x1b[0m\x1b[39m\x1b[49m";
        let blank = " ".repeat(own.len());
        changed(name, &format!("{start}{blank}"), &format!("{start}{own}"), own.len())
    };
    let answer = Answer::Give { options: Vec::new(), text: Some(text.into()) };
    let mut delivery = Delivery::new(&prompt(&fixture(name)), answer).unwrap();
    let steps = [
        ("", Input::Key(Key::Char('e'))),
        ("e", Input::Paste(text[1..].into())),
        (text, Input::Key(Key::Enter)),
    ];
    for (typed, input) in steps {
        let own = holding(typed);
        let line = delivery.typed_line(&Screen::decode(&own.capture).unwrap(), &own.label.facts);
        let state = line.unwrap_or_else(|| own.read());
        assert_eq!(delivery.step(&state, Duration::from_secs(1)), Step::Send(input));
        delivery.sent();
    }
}

#[test]
fn each_entry_in_a_brace_is_suggested_with_its_first_row() {
    let suggested = |name| -> Vec<(String, String)> {
        prompt(&fixture(name)).suggestions.into_iter().map(|own| (own.text, own.label)).collect()
    };
    let regions = suggested("rclone/braced-regions-w80");
    assert_eq!(regions[1], ("2".into(), "Use this only if v4 signatures don't work.".into()));
    let scopes = suggested("rclone/braced-scopes-w80");
    assert_eq!(scopes[2], ("3".into(), "Access to files created by rclone only.".into()));
    assert_eq!((regions.len(), scopes.len()), (2, 5));
}

#[test]
fn a_tables_other_columns_describe_the_entry_that_its_last_names() {
    let option = prompt(&fixture("git/add-i-diff-w80")).options.remove(1);
    assert_eq!(option.label, "release notes.txt");
    assert_eq!(option.description.as_deref(), Some("+1/-0 nothing"));
}

#[test]
fn a_field_for_a_boolean_suggests_true_and_false() {
    for name in ["chezmoi/boolean-w80", "chezmoi/boolean-question-w80"] {
        let suggestions = prompt(&fixture(name)).suggestions;
        let pairs: Vec<_> = suggestions.iter().map(|own| (&*own.label, &*own.text)).collect();
        assert_eq!(pairs, [("Yes", "true"), ("No", "false")]);
    }
}

#[test]
fn a_row_with_a_dash_and_a_reason_cannot_be_chosen() {
    let options = prompt(&fixture("feathers/no-connection-w80")).options;
    let roles: Vec<Role> = options.iter().map(|own| own.role).collect();
    assert_eq!(roles, [Role::Disabled, Role::Disabled, Role::Plain]);
}

#[test]
fn a_plain_mark_that_touches_a_bold_question_has_not_been_typed() {
    assert_eq!(prompt(&fixture("loopback/plain-colon-w80")).typed.as_deref(), Some(""));
    let typed = changed("loopback/plain-colon-w80", "\x1b[49m:\n", "\x1b[49m :\n", 0);
    assert_eq!(prompt(&typed).typed.as_deref(), Some(":"));
}

#[test]
fn behind_a_relay_a_mark_for_further_lines_takes_no_text() {
    let mut own = fixture("checkinstall/description-w80");
    let tty = own.label.facts.tty.as_mut().unwrap();
    (tty.line_mode, tty.echo, tty.relayed) = (Some(false), Some(false), Some(true));
    (tty.reading, tty.foreground) = (None, vec!["ssh".into()]);
    assert_eq!(own.read(), State::Unknown);
}
