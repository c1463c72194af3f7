//! This module checks that each key had its effect before the next one is planned.

use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

use super::plan::{Expect, Walk};
use super::{Answer, Input, Key, Unfit};
use crate::facts::Facts;
use crate::identity::{Leeway, squeezed};
use crate::prompt::{Choice, Kind, NeedsEnter, Prompt, Widget};
use crate::read::{State, cursor_line};
use crate::screen::Screen;

/// The time that a program may take to show the effect of a key.
const KEY_EFFECT_TIMEOUT: Duration = Duration::from_millis(3000);
/// An arrow key that has done nothing for this long has met the end of the list. A program
/// that has only stalled must not pass for that, since rows would stay unseen.
const END_OF_LIST: Duration = Duration::from_millis(2000);
/// The time that a typed answer must stand before it gets an Enter that it may not need. Some
/// agents also take an Enter right behind a paste for part of the paste.
const BEFORE_ENTER: Duration = Duration::from_millis(300);
/// The time that a program gets to go on from a single letter, where an Enter would not be safe.
const WITHOUT_ENTER: Duration = Duration::from_millis(1500);
/// Claude Code drops keys for this long after one in its input box.
const AFTER_STASH: Duration = Duration::from_millis(900);
/// An unreadable frame must last this long to count as the prompt being gone.
const REDRAW_TIME: Duration = Duration::from_millis(250);
const MAX_KEYS: usize = 1000;

/// The next thing for the caller to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Send this if the screen is still the one that was read, then call [`Delivery::sent`].
    Send(Input),
    /// Read the screen again shortly.
    Wait,
    /// The prompt has taken the answer, or the walk is over.
    Done,
    /// Send nothing more.
    Stop(Stop),
}

/// The reason why a delivery stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stop {
    #[error("the screen is no longer the prompt that was shown")]
    Changed,
    #[error("the last key had no visible effect")]
    NoEffect,
    #[error("someone has typed in the prompt")]
    Typing,
    #[error("the answer is typed, but an Enter might reach the next prompt")]
    MayNeedEnter,
    #[error("a row that was not shown is ticked")]
    UnseenTick,
    #[error("the option cannot be reached with the keyboard")]
    Unreachable,
}

/// A delivery gives one answer to one prompt. It never repeats a key that had no effect.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The prompt as last seen, with every row seen so far.
    pub(super) known: Prompt,
    pub(super) answer: Answer,
    /// These two fields are the number of options and the typed text that the person was shown.
    pub(super) shown_options: usize,
    pub(super) shown_text: String,
    pub(super) walk: Walk,
    /// The text that has been entered, and the option that it went into.
    pub(super) pasted: Option<String>,
    pub(super) typed_row: Option<usize>,
    pub(super) cleared: bool,
    /// What a field that is being emptied key by key still holds. The screen does not show a last space.
    pub(super) left_to_erase: Option<String>,
    pub(super) planned: Option<Expect>,
    pub(super) awaited: Option<Expect>,
    stashed: bool,
    keys_sent: usize,
    gone_since: Option<Duration>,
}

impl Delivery {
    /// Starts to give `answer` to the prompt that was `shown`.
    pub fn new(shown: &Prompt, answer: Answer) -> Result<Self, Unfit> {
        Ok(Delivery {
            answer: answer.fitted_to(shown)?,
            known: shown.clone(),
            shown_options: shown.options.len(),
            shown_text: shown.typed.clone().unwrap_or_default(),
            walk: Walk::default(),
            pasted: None,
            typed_row: None,
            cleared: false,
            left_to_erase: None,
            planned: None,
            awaited: None,
            stashed: false,
            keys_sent: 0,
            gone_since: None,
        })
    }

    /// Returns the state to go on with, if a screen that could not be read is the question's line
    /// with this delivery's text at its end. Text that touches a question, as in `Sure? [y]y`, can
    /// make it unreadable while it still waits for Enter.
    pub fn typed_line(&self, screen: &Screen, facts: &Facts) -> Option<State> {
        let text = self.pasted.as_ref().filter(|_| self.has_typed())?;
        let line = cursor_line(screen, facts)?;
        // Only a part of the text may have been drawn yet.
        if self.known.may_take_one_key && self.known.line_lacks_end_of(&line, text) {
            return Some(State::Prompt(Box::new(self.known.clone())));
        }
        self.known.line_grew_by(&line, text).then(|| State::Prompt(Box::new(line)))
    }

    /// Plans the next step from a fresh reading, taken `waited` after the last key was sent.
    pub fn step(&mut self, state: &State, waited: Duration) -> Step {
        let leeway = Leeway {
            pasted: self.pasted.as_deref(),
            typed_row: self.typed_row,
            walking: matches!(self.awaited, Some(Expect::Walked { .. })),
        };
        let seen = match state {
            State::Prompt(fresh) => self.known.merged(fresh, leeway),
            _ => None,
        };
        let Some(seen) = seen else {
            return self.without_prompt(state, waited);
        };
        // Keys that are sent after the prompt has vanished and come back could reach an identical
        // new prompt. After the last key none follow, and the gap may have been a half-drawn frame.
        let has_more_keys = self.awaited != Some(Expect::Closed);
        if self.gone_since.take().is_some() && self.may_have_answered() && has_more_keys {
            return Step::Stop(Stop::NoEffect);
        }
        if let Some(expect) = self.awaited.clone() {
            match self.has_happened(&expect, &seen, waited) {
                Ok(true) => self.awaited = None,
                Ok(false) if waited < KEY_EFFECT_TIMEOUT => return Step::Wait,
                Ok(false) if expect == Expect::Cleared && may_lack_clear_key(&seen) => {
                    self.left_to_erase = Some(self.shown_text.clone());
                    self.awaited = None;
                }
                Ok(false) => return Step::Stop(Stop::NoEffect),
                Err(stop) => return Step::Stop(stop),
            }
        }
        self.known = seen;
        self.next_key()
    }

    /// Records that the input of the last [`Step::Send`] has been sent.
    pub fn sent(&mut self) {
        self.keys_sent += 1;
        self.awaited = self.planned.take();
        match &self.awaited {
            Some(Expect::Typed(text)) => {
                self.pasted = Some(text.clone());
                self.typed_row = self.known.highlighted;
            }
            Some(Expect::FieldOpen) => self.typed_row = self.known.highlighted,
            Some(Expect::Cleared) => self.cleared = true,
            Some(Expect::Erased(left)) => {
                self.cleared = true;
                self.left_to_erase = Some(left.clone());
            }
            Some(Expect::DraftStashed) => self.stashed = true,
            _ => {}
        }
    }

    /// Returns whether the last key that was sent can have answered the prompt.
    pub fn may_have_answered(&self) -> bool {
        match (&self.awaited, &self.known.widget) {
            (Some(Expect::Closed), _) => true,
            (Some(Expect::Typed(text)), Widget::Line { enter, .. }) => {
                *enter != NeedsEnter::Yes && text.chars().count() == 1
            }
            _ => false,
        }
    }

    /// Returns whether the input of the last [`Step::Send`] can answer the prompt, once it is sent.
    pub fn is_about_to_answer(&self) -> bool {
        Delivery { awaited: self.planned.clone(), ..self.clone() }.may_have_answered()
    }

    /// Returns whether the answer's text has been typed, and no key has followed that would send
    /// it.
    pub fn has_typed(&self) -> bool {
        self.pasted.is_some() && self.awaited != Some(Expect::Closed)
    }

    /// Returns the key that brings back the draft which this delivery has put aside.
    pub fn draft_key(&self) -> Option<Key> {
        self.known.keys.stash.filter(|_| self.stashed)
    }

    /// Returns the prompt with every option seen so far, in the order of the list.
    pub fn prompt(&self) -> Prompt {
        let mut prompt = self.known.clone();
        let focus = prompt.highlighted.map(|index| prompt.options[index].place);
        prompt.options.sort_by_key(|option| option.place);
        prompt.highlighted = prompt.options.iter().position(|option| Some(option.place) == focus);
        prompt
    }

    pub(super) fn next_key(&mut self) -> Step {
        match self.plan() {
            Ok(_) if self.keys_sent >= MAX_KEYS => Step::Stop(Stop::Unreachable),
            Ok(Some((input, expect))) => {
                self.planned = Some(expect);
                Step::Send(input)
            }
            Ok(None) => Step::Done,
            Err(stop) => Step::Stop(stop),
        }
    }

    fn without_prompt(&mut self, state: &State, waited: Duration) -> Step {
        let gone_for = waited.saturating_sub(*self.gone_since.get_or_insert(waited));
        let is_unreadable = *state == State::Unknown;
        let is_moving_draft =
            self.awaited == Some(Expect::DraftStashed) && !matches!(state, State::Prompt(_));
        if is_unreadable && gone_for < REDRAW_TIME && self.keys_sent > 0
            || is_moving_draft && waited < KEY_EFFECT_TIMEOUT
        {
            Step::Wait
        } else if self.known.may_take_one_key && self.has_typed() {
            // An option is chosen by its first letter. Of a text, only a part can have been taken.
            let is_taken = self.may_have_answered() && !self.has_text_left();
            if is_taken { Step::Done } else { Step::Stop(Stop::NoEffect) }
        } else if is_unreadable && self.is_unsure_of_enter(&self.known) {
            // Other output on a line that still waits for Enter would look the same.
            Step::Stop(Stop::MayNeedEnter)
        } else if self.may_have_answered() {
            Step::Done
        } else {
            Step::Stop(Stop::Changed)
        }
    }

    /// Returns whether only the first character of a person's text has been typed.
    fn has_text_left(&self) -> bool {
        matches!(&self.answer, Answer::Give { text: Some(text), .. } if self.rest_of(text).is_some())
    }

    /// Returns whether a single letter has been typed, and nothing tells if that was the whole
    /// answer.
    fn is_unsure_of_enter(&self, seen: &Prompt) -> bool {
        matches!(self.awaited, Some(Expect::Typed(_)))
            && self.may_have_answered()
            && matches!(
                seen.widget,
                Widget::Line { enter: NeedsEnter::Unknown | NeedsEnter::NotReading, .. }
            )
    }

    fn has_happened(
        &mut self,
        expect: &Expect,
        seen: &Prompt,
        waited: Duration,
    ) -> Result<bool, Stop> {
        let typed = seen.typed.as_deref().unwrap_or("");
        let toggled = match expect {
            Expect::Ticked(index) => Some(*index),
            _ => None,
        };
        if self.other_tick_changed(seen, toggled) {
            return Err(Stop::Typing);
        }
        let (before, after) = (self.known.focus(), seen.focus());
        Ok(match expect {
            Expect::Closed => false,
            Expect::Moved { .. } if before == after || after.is_none() => false,
            Expect::Moved { target } => {
                let distance = |focus: Option<isize>| focus.map(|place| place.abs_diff(*target));
                return if before.is_none() || distance(after) < distance(before) {
                    Ok(true)
                } else {
                    Err(Stop::Typing)
                };
            }
            Expect::Walked { down } if before == after => {
                waited >= END_OF_LIST && self.walk.meet_end(*down)
            }
            Expect::Walked { .. } => true,
            Expect::Ticked(index) => {
                seen.options[*index].checked != self.known.options[*index].checked
            }
            Expect::FieldOpen => seen.typed.is_some(),
            Expect::FieldClosed => seen.typed.is_none(),
            Expect::Cleared => self.without_label(typed).is_empty(),
            Expect::Erased(left) => typed == left.trim_end(),
            Expect::DraftStashed => !seen.over_draft && waited >= AFTER_STASH,
            Expect::Typed(_) if seen.kind == Kind::Secret => waited >= BEFORE_ENTER,
            // The program may have taken the first character, echoed it, and gone to work.
            Expect::Typed(_) if seen.may_take_one_key && self.is_unsure_of_enter(seen) => false,
            Expect::Typed(text) if self.is_unsure_of_enter(seen) => {
                return if self.shows(typed, text) && waited >= WITHOUT_ENTER {
                    Err(Stop::MayNeedEnter)
                } else {
                    Ok(false)
                };
            }
            Expect::Typed(text) => {
                let is_sure = matches!(seen.widget, Widget::Line { enter: NeedsEnter::Yes, .. });
                self.shows(typed, text) && (is_sure || waited >= BEFORE_ENTER)
            }
        })
    }

    /// Returns whether a field holds `text` and nothing else. A narrow field may show only the end.
    pub(super) fn shows(&self, typed: &str, text: &str) -> bool {
        let typed: String = squeezed(self.without_label(typed)).nfc().collect();
        let text: String = squeezed(text).nfc().collect();
        // A program may spell out the option whose letter it has been given, or show it as a capital.
        let is_spelt = |option: &Choice| {
            option.word.as_ref() == Some(&text)
                && [&option.label, &text].iter().any(|own| own.eq_ignore_ascii_case(&typed))
        };
        typed == text
            || self.known.kind == Kind::Confirm && self.known.options.iter().any(is_spelt)
            || typed.chars().count() >= 20 && text.ends_with(&typed)
    }

    /// Strips the option's label from a note, which is typed after that label, as in "No, ".
    pub(super) fn without_label<'t>(&self, typed: &'t str) -> &'t str {
        let label = self.known.highlighted.map(|index| self.known.options[index].label.as_str());
        let note = label.and_then(|label| typed.strip_prefix(label)?.strip_prefix(','));
        note.unwrap_or(typed).trim()
    }

    fn other_tick_changed(&self, seen: &Prompt, toggled: Option<usize>) -> bool {
        use crate::prompt::Role::Plain;
        // Setting a radio button clears another, and typing in a text row ticks it.
        self.known.kind == Kind::Multi
            && self.known.options.iter().zip(&seen.options).enumerate().any(
                |(index, (old, new))| {
                    old.checked != new.checked && old.role == Plain && toggled != Some(index)
                },
            )
    }
}

/// Some prompt libraries ignore Ctrl-U. In line mode, the terminal itself obeys it.
fn may_lack_clear_key(prompt: &Prompt) -> bool {
    prompt.kind == Kind::Text
        && matches!(prompt.widget, Widget::Line { enter, .. } if enter != NeedsEnter::Yes)
}
