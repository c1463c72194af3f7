//! Laws of identity and delivery, on models of real widgets.

#[path = "support/seeded.rs"]
mod seeded;
#[path = "support/widgets.rs"]
mod widgets;

use std::time::Duration;

use pane_parser::{Answer, Delivery, Input, Key, Prompt, State, Step, Stop};
use proptest::prelude::*;
use seeded::seeded;
use widgets::{Widget, any_widget, option_of};

#[track_caller]
fn prompt_of(widget: &Widget) -> Prompt {
    match widget.read() {
        State::Prompt(prompt) => *prompt,
        other => panic!("{other:?}:\n{}", widget.draw()),
    }
}

/// Runs a delivery to its end on a clock of its own, and gives the prompt as it then knows it.
fn deliver(widget: &mut Widget, shown: &Prompt, answer: Answer) -> Result<Prompt, Stop> {
    let mut delivery = Delivery::new(shown, answer).unwrap();
    let mut waited = Duration::ZERO;
    loop {
        match delivery.step(&widget.read(), waited) {
            Step::Send(Input::Key(key)) => {
                widget.press(key).unwrap();
                delivery.sent();
                waited = Duration::ZERO;
            }
            Step::Send(paste) => panic!("{paste:?} in a list"),
            Step::Wait if waited.as_secs() > 10 => panic!("it waits for ever"),
            Step::Wait => waited += Duration::from_millis(200),
            Step::Done => return Ok(delivery.prompt()),
            Step::Stop(stop) => return Err(stop),
        }
    }
}

/// The prompt as a person has it after tapping "more options", if that is offered.
fn explored(widget: &mut Widget) -> Prompt {
    let shown = prompt_of(widget);
    if !shown.has_more_options() {
        return shown;
    }
    deliver(widget, &shown, Answer::Explore).unwrap()
}

fn wishing(prompt: &Prompt, wish: &[bool]) -> Answer {
    let is_wished =
        |index: &usize| option_of(&prompt.options[*index].label).is_some_and(|o| wish[o]);
    Answer::Give { options: (0..prompt.options.len()).filter(is_wished).collect(), text: None }
}

fn labels(prompt: &Prompt) -> Vec<&str> {
    prompt.options.iter().map(|option| option.label.as_str()).collect()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn moving_the_highlight_or_a_tick_keeps_the_identity(
        (mut widget, ticks) in any_widget(),
        downs in 0..15usize,
    ) {
        let shown = explored(&mut widget);
        widget.ticks = ticks;
        (0..downs).for_each(|_| widget.press(Key::Down).unwrap());
        let refreshed = shown.refreshed(&prompt_of(&widget));
        prop_assert_eq!(refreshed.as_ref().map(labels), Some(labels(&shown)));
    }

    #[test]
    fn scrolling_by_a_row_keeps_the_identity((mut widget, _) in any_widget()) {
        let shown = prompt_of(&widget);
        widget.press(Key::Down).unwrap();
        let refreshed = shown.refreshed(&prompt_of(&widget));
        prop_assert_eq!(refreshed.as_ref().map(labels), Some(labels(&shown)));
    }

    #[test]
    fn another_question_with_the_same_options_gets_no_key((mut widget, wish) in any_widget()) {
        let shown = prompt_of(&widget);
        widget.question = "Which to remove?";
        prop_assert_eq!(shown.refreshed(&prompt_of(&widget)), None);
        let mut delivery = Delivery::new(&shown, wishing(&shown, &wish)).unwrap();
        prop_assert_eq!(delivery.step(&widget.read(), Duration::ZERO), Step::Stop(Stop::Changed));
    }

    #[test]
    fn exploring_finds_every_option_and_changes_nothing((mut widget, _) in any_widget()) {
        let ticks = widget.ticks.clone();
        let prompt = explored(&mut widget);
        let mut found: Vec<_> = labels(&prompt).into_iter().filter_map(option_of).collect();
        found.sort_unstable();
        prop_assert_eq!(found, Vec::from_iter(0..ticks.len()));
        prop_assert!(prompt.is_complete() && !widget.submitted && widget.ticks == ticks);
    }

    #[test]
    fn keys_bring_any_ticks_to_any_wish((mut widget, wish) in any_widget()) {
        let shown = explored(&mut widget);
        let outcome = deliver(&mut widget, &shown, wishing(&shown, &wish));
        prop_assert_eq!(outcome.err(), None);
        prop_assert!(widget.submitted);
        prop_assert_eq!(widget.ticks, wish);
    }

    #[test]
    fn tick_that_was_never_shown_is_not_sent((mut widget, mut wish) in any_widget()) {
        let shown = prompt_of(&widget);
        let seen: Vec<usize> = labels(&shown).into_iter().filter_map(option_of).collect();
        let mut unseen = (0..wish.len()).filter(|option| !seen.contains(option));
        unseen.clone().for_each(|option| wish[option] = false);
        let has_unseen_tick = unseen.any(|option| widget.ticks[option]);
        let outcome = deliver(&mut widget, &shown, wishing(&shown, &wish));
        prop_assert_eq!(outcome.err(), has_unseen_tick.then_some(Stop::UnseenTick));
        prop_assert_eq!(widget.submitted, !has_unseen_tick);
        prop_assert!(has_unseen_tick || widget.ticks == wish);
    }

    #[test]
    fn widget_cut_before_its_last_option_is_never_complete(
        (widget, _) in any_widget(),
        cut in any::<prop::sample::Index>(),
    ) {
        let whole = prompt_of(&widget);
        let drawn = widget.draw();
        let end = drawn.rfind(labels(&whole).last().unwrap()).unwrap();
        let screen = pane_parser::Screen::decode(&drawn.as_bytes()[..cut.index(end)]).unwrap();
        let reading = pane_parser::read(&screen, &widget.facts(), pane_parser::Profiles::built_in());
        let is_offered = matches!(reading.state, State::Prompt(prompt) if prompt.is_complete());
        prop_assert!(!is_offered, "{}", screen.text());
    }
}
