//! This module chooses the one key that brings the prompt, as it stands, nearer to the answer.

use super::{Answer, Delivery, Input, Key, Stop};
use crate::profile::Digit;
use crate::prompt::{Kind, NeedsEnter, Prompt, Role, Widget};

/// The effect that the screen must show once a key has been taken.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expect {
    /// The focus is nearer to this position.
    Moved {
        target: isize,
    },
    /// The focus has moved, or the list ends here.
    Walked {
        down: bool,
    },
    Ticked(usize),
    FieldOpen,
    FieldClosed,
    Cleared,
    /// The field has lost its last character, and this is left.
    Erased(String),
    Typed(String),
    DraftStashed,
    Closed,
}

/// The progress of a walk through a list that scrolls.
#[derive(Clone, Debug, Default)]
pub(super) struct Walk {
    /// The positions that have had the focus, in order.
    path: Vec<isize>,
    met_bottom: bool,
    met_top: bool,
}

impl Walk {
    pub fn meet_end(&mut self, down: bool) -> bool {
        *(if down { &mut self.met_bottom } else { &mut self.met_top }) = true;
        true
    }
}

type Next = Result<Option<(Input, Expect)>, Stop>;

fn press(key: Key, expect: Expect) -> Next {
    Ok(Some((Input::Key(key), expect)))
}

fn erase_last(text: &str) -> Next {
    let mut left = text.to_owned();
    left.pop();
    press(Key::BSpace, Expect::Erased(left))
}

/// Appends a space where Enter would not send the text. In an agent's field, Enter after `\` starts
/// a new line, and after `@word` it completes a path.
fn safe_for_enter(text: &str) -> String {
    let ends_in_mention = text.rsplit(' ').next().is_some_and(|word| word.starts_with('@'));
    format!("{text}{}", if text.ends_with('\\') || ends_in_mention { " " } else { "" })
}

impl Prompt {
    /// Returns an option's position. Positions go in twos, so that the Submit row fits between
    /// options.
    pub(super) fn position(&self, index: usize) -> isize {
        self.options[index].place * 2
    }

    pub(super) fn submit_position(&self) -> isize {
        let ticked = self.options.iter().filter(|option| option.checked.is_some());
        ticked.map(|option| option.place * 2 + 1).max().unwrap_or(0)
    }

    fn has_one_button(&self) -> bool {
        self.widget == Widget::Buttons && self.options.len() == 1
    }

    pub(super) fn focus(&self) -> Option<isize> {
        match self.submit_focused {
            Some(true) => Some(self.submit_position()),
            _ => self.highlighted.map(|index| self.position(index)),
        }
    }
}

impl Delivery {
    pub(super) fn plan(&mut self) -> Next {
        if self.known.over_draft {
            return press(self.known.keys.stash.ok_or(Stop::Typing)?, Expect::DraftStashed);
        }
        let is_list = self.known.widget == Widget::List;
        if is_list && self.pasted.is_none() && !self.field_text().is_empty() {
            // Only text that the person was shown may be replaced.
            let was_shown = !self.cleared && self.known.typed.as_ref() == Some(&self.shown_text);
            return match self.answer {
                _ if !was_shown => Err(Stop::Typing),
                Answer::Dismiss => press(Key::Escape, Expect::Closed),
                _ => press(Key::Control('u'), Expect::Cleared),
            };
        }
        let (options, text) = match self.answer.clone() {
            Answer::Give { options, text } => (options, text),
            Answer::Dismiss => return press(Key::Escape, Expect::Closed),
            Answer::Explore => return self.walk(),
        };
        match (&self.known.widget, options.first()) {
            (Widget::Review, _) => press(Key::Enter, Expect::Closed),
            (Widget::Line { .. }, Some(index)) if self.known.options[*index].word.is_none() => {
                press(self.known.options[*index].key.ok_or(Stop::Unreachable)?, Expect::Closed)
            }
            (Widget::Line { enter, .. }, Some(index)) => {
                let word = self.known.options[*index].word.clone().ok_or(Stop::Unreachable)?;
                // The rest of a word would be left over for the next prompt.
                let is_cut =
                    *enter == NeedsEnter::No && word.bytes().all(|byte| byte.is_ascii_alphabetic());
                self.fill_in(word.get(..1).filter(|_| is_cut).unwrap_or(&word))
            }
            (Widget::Line { .. } | Widget::Field, _) => self.fill_in(text.as_deref().unwrap_or("")),
            (_, Some(index))
                if self.known.kind != Kind::Multi
                    || self.known.options[*index].checked.is_none() =>
            {
                self.pick(*index, text.as_deref())
            }
            _ => self.tick(&options, text.as_deref()),
        }
    }

    fn field_text(&self) -> &str {
        self.without_label(self.known.typed.as_deref().unwrap_or(""))
    }

    /// Returns what is still to be typed of `text`, once its first character has gone alone.
    pub(super) fn rest_of<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix(self.pasted.as_deref()?).filter(|rest| !rest.is_empty())
    }

    /// Puts `text` alone on a line or in a field, and sends it.
    fn fill_in(&self, text: &str) -> Next {
        let prompt = &self.known;
        let enter = match prompt.widget {
            Widget::Line { enter, .. } => Some(enter),
            _ => None,
        };
        let is_secret = prompt.kind == Kind::Secret;
        if let Some(rest) = self.rest_of(text) {
            return Ok(Some((Input::Paste(rest.to_owned()), Expect::Typed(text.to_owned()))));
        }
        if self.pasted.is_some() {
            let is_intact = is_secret || self.shows(self.field_text(), text);
            return if is_intact { press(Key::Enter, Expect::Closed) } else { Err(Stop::Typing) };
        }
        let present = self.field_text();
        if let Some(left) = self.left_to_erase.as_deref().filter(|own| !own.is_empty()) {
            return if present == left.trim_end() { erase_last(left) } else { Err(Stop::Typing) };
        }
        // Only text that the person was shown may be replaced.
        if !present.is_empty() && (self.cleared || present != self.shown_text) {
            return Err(Stop::Typing);
        }
        if enter == Some(NeedsEnter::No) && text.chars().count() > 1 {
            return Err(Stop::Unreachable);
        }
        // A program may show a letter as a capital. In a word, the capitals may be what it asks for.
        let is_capital =
            prompt.kind == Kind::Confirm && text.len() == 1 && present == text.to_ascii_uppercase();
        let is_shown = text == present || is_capital;
        if text.is_empty() || is_shown && !is_secret {
            return press(Key::Enter, Expect::Closed);
        }
        if prompt.may_take_one_key && !present.is_empty() && !is_secret {
            return match text.strip_prefix(present) {
                // A second answer goes on from a first character that was left standing.
                Some(rest) => {
                    Ok(Some((Input::Paste(rest.to_owned()), Expect::Typed(text.to_owned()))))
                }
                // In nano, Ctrl-U pastes, and in Emacs it starts a count.
                None if prompt.has_last_space => erase_last(&format!("{present} ")),
                None => erase_last(present),
            };
        }
        let may_hold_unseen_text = is_secret && enter == Some(NeedsEnter::Yes);
        if !self.cleared && (!present.is_empty() || may_hold_unseen_text) {
            return press(Key::Control('u'), Expect::Cleared);
        }
        let first = &text[..text.ceil_char_boundary(1)];
        let text = if prompt.may_take_one_key { first } else { text };
        let expect = match enter {
            Some(NeedsEnter::No) => Expect::Closed,
            _ => Expect::Typed(text.to_owned()),
        };
        // A program that wants one key would take the marks around a paste for keys.
        let may_want_key = !prompt.options.is_empty()
            || prompt.may_take_one_key
            || enter.is_some_and(|own| own != NeedsEnter::Yes);
        match text.parse() {
            Ok(key @ Key::Char(_)) if may_want_key => press(key, expect),
            _ => {
                let is_verbatim = enter.is_some() || is_secret;
                let paste = if is_verbatim { text.to_owned() } else { safe_for_enter(text) };
                Ok(Some((Input::Paste(paste), expect)))
            }
        }
    }

    fn pick(&self, index: usize, text: Option<&str>) -> Next {
        let prompt = &self.known;
        let keys = prompt.keys;
        let option = &prompt.options[index];
        let is_plain = text.is_none() && option.checked.is_none() && prompt.kind != Kind::Multi;
        if let Some(key) = option.key.filter(|_| is_plain) {
            return press(key, Expect::Closed);
        }
        if let Some(digit) = self.digit(index).filter(|_| is_plain && keys.digit == Digit::Submits)
        {
            return press(digit, Expect::Closed);
        }
        if prompt.highlighted != Some(index) {
            return self.move_to(prompt.position(index));
        }
        match text {
            Some(text) if self.pasted.is_none() => self.enter_text(index, text),
            Some(text) if !self.shows(self.field_text(), text) => Err(Stop::Typing),
            // Enter alone would send the radio button that is set, not the highlighted one.
            None if option.checked == Some(false) => press(Key::Space, Expect::Ticked(index)),
            _ => press(Key::Enter, Expect::Closed),
        }
    }

    /// Opens the field of the highlighted option, and then pastes. Text goes nowhere else.
    fn enter_text(&self, index: usize, text: &str) -> Next {
        let keys = self.known.keys;
        if self.known.typed.is_some() {
            return Ok(Some((Input::Paste(safe_for_enter(text)), Expect::Typed(text.to_owned()))));
        }
        let is_note = self.known.options[index].role == Role::TakesNote;
        let opener = if is_note { keys.open_note } else { keys.open_text };
        press(opener.ok_or(Stop::Unreachable)?, Expect::FieldOpen)
    }

    fn tick(&mut self, chosen: &[usize], text: Option<&str>) -> Next {
        // A tick that is out of sight would be sent too.
        if let Some(next) = self.walk()? {
            return Ok(Some(next));
        }
        let prompt = &self.known;
        let keys = prompt.keys;
        let is_ticked =
            |option: &crate::Choice| option.checked == Some(true) && option.role != Role::TicksAll;
        if prompt.options[self.shown_options..].iter().any(is_ticked) {
            return Err(Stop::UnseenTick);
        }
        let wants_all = chosen.iter().any(|index| prompt.options[*index].role == Role::TicksAll);
        let differs = |index: &usize| {
            let option = &prompt.options[*index];
            let is_wanted = chosen.contains(index) || wants_all && option.role == Role::Plain;
            option.role == Role::Plain && option.checked == Some(!is_wanted)
        };
        if let Some(index) = (0..prompt.options.len()).find(differs) {
            return match self.digit(index).filter(|_| keys.digit_multi == Digit::Toggles) {
                Some(digit) => press(digit, Expect::Ticked(index)),
                None if prompt.highlighted != Some(index) => self.move_to(prompt.position(index)),
                None => press(keys.toggle.unwrap_or(Key::Space), Expect::Ticked(index)),
            };
        }
        if let Some(index) = prompt.options.iter().position(|option| option.role == Role::Text) {
            let is_ticked = prompt.options[index].checked == Some(true);
            match (text, keys.close_text) {
                (None, _) if is_ticked => return Err(Stop::Typing),
                (Some(_), _) if self.pasted.is_none() && prompt.highlighted != Some(index) => {
                    return self.move_to(prompt.position(index));
                }
                (Some(text), _) if self.pasted.is_none() => return self.enter_text(index, text),
                (Some(_), Some(key)) if prompt.typed.is_some() => {
                    return press(key, Expect::FieldClosed);
                }
                (Some(_), _) if !is_ticked => return Err(Stop::Unreachable),
                _ => {}
            }
        }
        match prompt.submit_focused {
            Some(true) => press(Key::Enter, Expect::Closed),
            Some(false) => self.move_to(prompt.submit_position()),
            None => press(keys.submit.unwrap_or(Key::Enter), Expect::Closed),
        }
    }

    /// Walks down to the bottom of the list and then up to the top, until no row can be unseen.
    fn walk(&mut self) -> Next {
        let scroll = self.known.scroll;
        let walk = &mut self.walk;
        if !self.known.has_more_options() {
            return Ok(None);
        }
        let focus = self.known.focus().ok_or(Stop::Unreachable)?;
        let down = scroll.below && !walk.met_bottom;
        let has_moved = walk.path.last() != Some(&focus);
        let has_come_round = down && has_moved && walk.path.contains(&focus);
        if has_moved {
            walk.path.push(focus);
        }
        if has_come_round || !down && (!scroll.above || walk.met_top) {
            self.known.scroll.above = false;
            self.known.scroll.below = false;
            return Ok(None);
        }
        press(if down { Key::Down } else { Key::Up }, Expect::Walked { down })
    }

    fn move_to(&self, target: isize) -> Next {
        if self.known.focus().is_none() && self.known.has_one_button() {
            return press(Key::Tab, Expect::Moved { target });
        }
        let forward = target > self.known.focus().ok_or(Stop::Unreachable)?;
        let key = match (&self.known.widget, forward) {
            (Widget::Buttons, true) => Key::Right,
            (Widget::Buttons, false) => Key::Left,
            (Widget::TabbedButtons, true) => Key::Tab,
            (Widget::TabbedButtons, false) => Key::BTab,
            (_, true) => Key::Down,
            (_, false) => Key::Up,
        };
        press(key, Expect::Moved { target })
    }

    /// Returns the option's digit, unless a text field would take it as text.
    fn digit(&self, index: usize) -> Option<Key> {
        let number = self.known.options[index].number.filter(|_| self.known.typed.is_none())?;
        char::from_digit(u32::try_from(number).ok()?, 10).map(Key::Char)
    }
}
