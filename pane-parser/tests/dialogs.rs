//! Shapes of dialog that no fixture has, each beside a lookalike that must fail.

use std::time::Duration;

use pane_parser::{
    Answer, Delivery, Facts, Input, Key, Kind, Profiles, Prompt, Screen, State, Step, read,
};

const RULE: &str = "────────────────────────────────────────";

/// The prompt on a capture that comes with no facts.
fn prompt(capture: &str) -> Option<Prompt> {
    let screen = Screen::decode(capture.as_bytes()).unwrap();
    match read(&screen, &Facts::default(), Profiles::built_in()).state {
        State::Prompt(prompt) => Some(*prompt),
        _ => None,
    }
}

#[track_caller]
fn labels(capture: &str) -> Vec<String> {
    prompt(capture).expect("a prompt").options.into_iter().map(|option| option.label).collect()
}

#[test]
fn footerless_approval_is_known_by_its_layout() {
    let dialog = " Open the file?\n ❯ 1. Yes\n   2. No, leave it\n";
    assert_eq!(labels(&format!("{RULE}\n{dialog}")), ["Yes", "No, leave it"]);
    assert_eq!(prompt(dialog), None);
    assert_eq!(prompt(&format!("{RULE}\n{dialog}$ ")), None);
}

#[test]
fn task_panel_may_follow_a_dialog_but_other_output_may_not() {
    let dialog = format!("{RULE}\nReady to submit your answers?\n\n❯ 1. Send\n  2. Cancel\n\n\n");
    assert_eq!(labels(&format!("{dialog}  2 tasks (1 done)\n  ◻ Write it\n")), ["Send", "Cancel"]);
    assert_eq!(prompt(&format!("{dialog}  Sent.\n")), None);
}

#[test]
fn footer_may_wrap_at_an_unknown_width() {
    let dialog = "Which size?\n\n❯ 1. Small\n  2. Large\n\nEnter to select · Esc\n";
    assert!(prompt(&format!("{dialog}to cancel\n")).unwrap().dismissible);
    assert_eq!(prompt(&format!("{dialog}build finished\n")), None);
}

#[test]
fn scrollbar_beside_a_box_is_no_part_of_a_label() {
    let dialog = "╭───────────╮\n│ Save it?  │▄\n│ ● 1. Yes  │█\n│   2. No   │█\n╰───────────╯█\n";
    assert_eq!(labels(dialog), ["Yes", "No"]);
}

#[test]
fn box_that_asks_nothing_is_no_dialog() {
    let boxed = |title| {
        format!("╭───────────╮\n│ {title:9} │\n│ > 1. Red  │\n│   2. Blue │\n╰───────────╯\n")
    };
    assert_eq!(labels(&boxed("Which?")), ["Red", "Blue"]);
    assert_eq!(prompt(&boxed("Queue")), None);
}

#[test]
fn lit_radio_button_on_a_bar_is_the_highlight() {
    let dialog = "┃ Run make?\n┃\n┃ 1 (○) Go ahead\n┃ 2 (●) Stop\n\n";
    let live = format!("{dialog}Enter:select  Esc:cancel\n");
    assert_eq!(labels(&live), ["Go ahead", "Stop"]);
    assert_eq!(prompt(&live).unwrap().highlighted, Some(1));
    assert_eq!(prompt(dialog), None);
}

#[test]
fn focused_text_row_is_told_by_its_colour_without_a_cursor() {
    let with = |label: &str| {
        let rows = format!("  1. Tea\n\x1b[38;5;153m❯\x1b[39m 2. {label}\x1b[39m\n");
        prompt(&format!("{RULE}\n Drink?\n\n{rows}{RULE}\n  3. Chat about this\n\nEsc to cancel\n"))
    };
    assert_eq!(with("cocoa").unwrap().typed.as_deref(), Some("cocoa"));
    assert_eq!(with("\x1b[38;5;153mCoffee").unwrap().focused_kind(), Kind::Single);
}

/// The rows, in a box of 60 columns.
fn boxed(rows: &str) -> String {
    let edge = "─".repeat(58);
    let rows: String = rows.lines().map(|row| format!("│ {row:<56} │\n")).collect();
    format!("╭{edge}╮\n{rows}╰{edge}╯\n")
}

#[test]
fn tick_in_the_tab_bar_of_a_box_does_not_make_another_prompt() {
    let page = |tabs: &str, tick: char| {
        let list = format!("❯ [{tick}] 1. Red\n  [ ] 2. Blue\n\nEnter to select");
        prompt(&boxed(&format!("Questions\n\n{tabs}\n\nWhich colours?\n\n{list}"))).unwrap()
    };
    for (before, after) in [
        ("← □ Colours │ ≡ Send →", "← ✓ Colours │ ≡ Send →"),
        ("▸ Colours  Submit", "▸ Colours ✓  Submit"),
    ] {
        assert!(page(before, ' ').refreshed(&page(after, 'x')).is_some(), "{after}");
        assert!(page(before, ' ').refreshed(&page(&before.replace("Col", "Od"), ' ')).is_none());
    }
}

#[test]
fn borrowed_wording_in_a_box_does_not_bring_another_programs_keys() {
    let form =
        "Ready to submit your answers?\n\n❯ 1. Send\n  2. Type something...\n\nEnter: Select";
    let screen = Screen::decode(boxed(form).as_bytes()).unwrap();
    assert_eq!(read(&screen, &Facts::default(), Profiles::built_in()).program, None);
}

#[test]
fn diff_is_complete_only_with_every_line_that_it_counts() {
    let dialog = |counts| {
        let diff = format!("Edit a.txt {counts}\n1 -old\n1 +new\n\nApply it?\n❯ 1. Yes\n  2. No");
        prompt(&boxed(&diff)).unwrap()
    };
    assert!(dialog("(+1 -1)").is_complete());
    assert!(!dialog("(+2 -1)").is_complete());
}

#[test]
fn ticks_are_sent_from_outside_an_open_text_row() {
    let page = |rows: &str| {
        let capture = boxed(&format!("Which colours?\n\n{rows}\n\nSpace: Toggle"));
        prompt(&capture.replace('_', "\x1b[7m \x1b[0m").replace('^', "\x1b[7mT\x1b[0m")).unwrap()
    };
    let answer = Answer::Give { options: vec![1], text: Some("Teal".into()) };
    let first = page("❯ [ ] 1. Red\n  [ ] 2. Type something...");
    let mut delivery = Delivery::new(&first, answer).unwrap();
    for (shown, input) in [
        (first.clone(), Input::Key(Key::Down)),
        (page("  [ ] 1. Red\n❯ [ ] 2. > ^ype something..."), Input::Paste("Teal".into())),
        (page("  [ ] 1. Red\n❯ [x] 2. > Teal_"), Input::Key(Key::Up)),
        (page("❯ [ ] 1. Red\n  [x] 2. Teal"), Input::Key(Key::Enter)),
    ] {
        let step = delivery.step(&State::Prompt(Box::new(shown)), Duration::from_secs(1));
        assert_eq!(step, Step::Send(input));
        delivery.sent();
    }
}

#[test]
fn a_list_with_keys_and_a_counter_is_the_same_prompt_wherever_its_focus_is() {
    let with_focus = |at: usize| {
        let [add, exit] = [0, 1].map(|own| if own == at { '>' } else { ' ' });
        let rows = format!("({}/2)\n{add} [A] Add\n{exit} [X] Exit", at + 1);
        prompt(&format!("What next?\n{rows}\n\nEnter to select")).unwrap()
    };
    let [first, mut second] = [0, 1].map(with_focus);
    assert_eq!((first.kind, second.highlighted), (Kind::Single, Some(1)));
    second.highlighted = Some(0);
    assert_eq!(first, second);
}

#[test]
fn a_tick_that_is_not_a_bullet_keeps_a_list_a_multi_choice() {
    let kind = |mark| prompt(&format!("? Which servers?\n  ○ files\n❯ {mark} git")).unwrap().kind;
    assert_eq!(['○', '◉', '●'].map(kind), [Kind::Multi, Kind::Multi, Kind::Single]);
}

#[test]
fn a_list_stays_the_same_prompt_when_its_key_hints_go_away() {
    let with_hint = |hint: &str| {
        let rows = " dependencies\n❯◯ chalk\n ◯ lodash";
        prompt(&format!("Found 2.\n? Choose packages.{hint}\n{rows}")).unwrap()
    };
    let [first, later] = [" (Press <space> to select)", ""].map(with_hint);
    assert_eq!((first.question, first.context), (later.question, later.context));
}

#[test]
fn a_description_may_go_on_further_left() {
    let details = "    \x1b[90mIt is quick, but not\n   for CI.\x1b[0m";
    let list = format!("? Provider › - Use arrow-keys.\n    playwright\n❯   preview\n{details}");
    assert_eq!(labels(&list), ["playwright", "preview"]);
}

#[test]
fn rows_with_one_label_keep_their_places_in_a_list_that_scrolls() {
    let list = |labels: &str, focus: usize| {
        let row = |(at, label)| format!("{} {label}\n", if at == focus { '❯' } else { ' ' });
        let rows: String = labels.split(' ').enumerate().map(row).collect();
        prompt(&format!("? Which commit?\n{rows}(Use arrow keys to reveal more choices)")).unwrap()
    };
    let focus = |shown: &Prompt, fresh| shown.refreshed(&fresh).map(|own| own.highlighted);
    let shown = list("wip fix wip docs", 0);
    assert_eq!(focus(&shown, list("wip fix wip docs", 2)), Some(Some(2)));
    assert_eq!(focus(&shown, list("fix wip docs test", 1)), Some(Some(2)));
    assert_eq!(focus(&shown, list("wip docs test more", 0)), Some(Some(2)));
    assert_eq!(focus(&shown, list("docs wip test more", 1)), None);
    assert_eq!(focus(&shown, list("wip test more last", 0)), None);
    assert_eq!(focus(&list("wip wip wip", 0), list("wip wip wip", 1)), Some(Some(1)));
}
