//! Screens that are cut off, garbled or made of noise.

#[path = "support/fixtures.rs"]
mod fixtures;
#[path = "support/seeded.rs"]
mod seeded;

use std::sync::LazyLock;
use std::time::Duration;

use fixtures::Fixture;
use pane_parser::{Answer, Delivery, Facts, Screen, State, Tty};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use seeded::seeded;
use unicode_width::UnicodeWidthStr;

static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(fixtures::all);

/// What the readers look for, apart by `|`. Random bytes alone would get past none of them.
const PIECES: &str = "\n|\n|\n|\n\n| |  |\t|❯ |> |● |○ |◉|✔ |? |◆  |1. |2. |3) |1 (●) |[x] |[ ] |\
    Yes|No|Submit|Which?|name: |[y/N]|(Y)es/(N)o|<Ok>| / |›|│|┃|╭───╮|╰───╯|┌─┐|└─┘|└|▲|▼|█|한|\
    └ |?|…| …|v |Search: _|[no]:|\x1b[31m|\
    \u{301}|\u{a0}|────────────────────|Esc to cancel|$ |\x1b[7m|\x1b[1m|\x1b[2m|\x1b[4m|\x1b[44m|\
    \x1b[0m|\x1b[|\x0e";

fn noise(pieces: usize) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        12 => select(PIECES.split('|').collect::<Vec<_>>()).prop_map(Vec::from),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec(piece, 0..pieces).prop_map(|pieces| pieces.concat())
}

fn any_facts() -> impl Strategy<Value = Facts> {
    let size = || prop_oneof![8 => 0..12usize, 2 => 0..200usize, 1 => Just(usize::MAX)];
    let maybe_size = || prop::option::of(size());
    let sizes = (maybe_size(), maybe_size(), maybe_size(), prop::option::of((size(), size())));
    let command = select(&["bash", "zsh", "node", "claude", "codex", "gemini", "opencode"][..]);
    (sizes, any::<[Option<bool>; 5]>(), command).prop_map(|(sizes, flags, command)| {
        let (mut facts, mut tty) = (Facts::default(), Tty::default());
        (facts.cols, facts.rows, facts.scrollback, facts.cursor) = sizes;
        [facts.cursor_visible, facts.alternate_screen, tty.line_mode, tty.echo, tty.reading] =
            flags;
        tty.foreground = vec![command.into()];
        (facts.current_command, facts.tty) = (Some(command.into()), Some(tty));
        facts
    })
}

/// Reads a screen, and plans an answer with each of its options.
fn read_and_answer(capture: &[u8], facts: &Facts) {
    let state = fixtures::read(capture, facts).state;
    let State::Prompt(prompt) = &state else { return };
    assert!(prompt.highlighted.is_none_or(|index| index < prompt.options.len()));
    let text = Answer::Give { options: Vec::new(), text: Some("text".into()) };
    for answer in (0..prompt.options.len()).map(Answer::pick).chain([text, Answer::Explore]) {
        if let Ok(mut delivery) = Delivery::new(prompt, answer) {
            _ = delivery.clone().preview();
            delivery.step(&state, Duration::ZERO);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_bytes_make_it_panic(
        capture in prop_oneof![1 => any::<Vec<u8>>(), 6 => noise(40)],
        facts in any_facts(),
    ) {
        read_and_answer(&capture, &facts);
        read_and_answer(&capture, &Facts::default());
    }

    #[test]
    fn no_damage_to_a_real_screen_makes_it_panic(
        (fixture, at) in any::<(Index, Index)>(),
        removed in 0..200usize,
        inserted in noise(6),
        facts in any_facts(),
    ) {
        let fixture = fixture.get(&FIXTURES);
        let mut capture = fixture.capture.clone();
        let start = at.index(capture.len());
        capture.splice(start..capture.len().min(start + removed), inserted);
        read_and_answer(&capture, &fixture.label.facts);
        read_and_answer(&capture, &facts);
    }
}

#[test]
fn real_frame_cut_before_its_last_option_is_never_complete() {
    let mut offered = Vec::new();
    for fixture in FIXTURES.iter() {
        let State::Prompt(whole) = fixture.read() else { continue };
        let rows: Vec<&[u8]> = fixture.capture.split(|byte| *byte == b'\n').collect();
        for height in whole.rows.start + 1..whole.rows.end {
            // The cursor is where the drawing has got to, and the program does not read yet.
            let mut capture = rows[..height].join(&b'\n');
            let mut facts = fixture.label.facts.clone();
            let column = Screen::decode(&capture).unwrap().row(height - 1).width();
            facts.cursor = Some((column, height - 1));
            facts.tty.iter_mut().for_each(|tty| tty.reading = Some(false));
            capture.extend(b"\n".repeat(rows.len() - height));
            // A question with no option under it yet cannot be told from one that takes text. One
            // that has its answer is an earlier question, in the context.
            if let State::Prompt(cut) = fixtures::read(&capture, &facts).state
                && cut.is_complete()
                && !(cut.typed.as_ref().is_some_and(|typed| !typed.is_empty())
                    && whole.context.contains(&cut.question))
                && (1..whole.options.len()).contains(&cut.options.len())
            {
                offered.push(format!("{} at {height} rows: {:?}", fixture.name, cut.kind));
            }
        }
    }
    assert!(offered.is_empty(), "{offered:#?}");
}
