//! Applies an answer to the fallback card or the keypad, whose screen has not been read.

use pane_parser::{Answer, Key, Prompt};
use rust_i18n::t;

use super::question::Question;
use super::tap::{Taken, changed, is_dismissal};
use super::{Ask, ButtonAction, Payload, Stage, card};
use crate::context::Context;
use crate::event::AnswerAttempt;
use crate::model::{Actor, Outcome};
use crate::refusal::Refusal;
use crate::secrets::names_secret;

/// Any of this many last rows may be the one that asks.
const ASKING_ROWS: usize = 8;

impl Ask {
    /// Gives the line that the fallback card takes text for. A secret must not go through a chat.
    pub(super) fn awaited_line(&self) -> Option<&Prompt> {
        let Question::Screen { picture, keys: Some(_) } = &self.question else { return None };
        let mut rows = picture.lines().rev().filter(|row| !row.trim().is_empty()).take(ASKING_ROWS);
        self.shown()?.reading.awaited_line.as_deref().filter(|_| !rows.any(names_secret))
    }

    /// Gives whether a key of the fallback card is on its way, or has only just arrived.
    pub fn has_sent_fallback_key(&self) -> bool {
        matches!(self.question, Question::Screen { keys: Some(_), .. })
            && matches!(
                self.stage,
                Stage::Delivering(_) | Stage::Paused { after_own_key: true, .. }
            )
    }

    pub(super) fn take_on_screen(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Taken {
        let Some(line) = self.awaited_line().cloned() else {
            return self.take_key(actor, attempt, context);
        };
        let written =
            |text: &String| Answer::Give { options: Vec::new(), text: Some(text.clone()) };
        let pending = self.form.pending.clone();
        let pending = pending.filter(|own| matches!(own, Answer::Give { text: Some(_), .. }));
        match &attempt {
            AnswerAttempt::Tap { action, text, .. } => match (action.parse(), pending) {
                (Ok(ButtonAction::Write), _) => {
                    let answer = written(text.as_ref().ok_or(Refusal::NeedsText)?);
                    self.give(&line, actor, answer, false, context)
                }
                (Ok(ButtonAction::Confirm { revision }), Some(answer))
                    if revision == self.form.revision =>
                {
                    self.give(&line, actor, answer, true, context)
                }
                _ => self.take_key(actor, attempt, context),
            },
            // The reply may as well mean Approve, so its writer is asked.
            AnswerAttempt::Reply { text, .. } => Err(self.ask_back(&line, text)),
            AnswerAttempt::CommandLine { choices, text: Some(text), confirmed, .. }
                if choices.is_empty() && (*confirmed || !self.is_irreversible) =>
            {
                self.give(&line, actor, written(text), true, context)
            }
            _ => self.take_key(actor, attempt, context),
        }
    }

    /// A typed word never stands for a key.
    fn take_key(&mut self, actor: Actor, attempt: AnswerAttempt, context: &mut Context) -> Taken {
        let Question::Screen { keys, .. } = self.question else { return Err(changed()) };
        let keypad = card::keypad(keys);
        let is_dismissal = keys.is_none() && is_dismissal(&attempt);
        let lacks_flag = matches!(attempt, AnswerAttempt::CommandLine { confirmed: false, .. });
        let (index, is_confirmed) = match attempt {
            _ if is_dismissal => {
                self.close(Outcome::PutAway, context);
                return Ok(());
            }
            AnswerAttempt::Reply { .. } | AnswerAttempt::Remark { .. } => {
                return Err(Refusal::Unclear { why: t!("refusal.keys_only").into(), offer: None });
            }
            AnswerAttempt::Tap { action, .. } => match (action.parse(), &self.form.pending) {
                (Ok(ButtonAction::Key(index)), _) => (Some(index), false),
                (Ok(ButtonAction::Confirm { revision }), Some(Answer::Give { options, .. }))
                    if revision == self.form.revision =>
                {
                    (options.first().copied(), true)
                }
                (Ok(ButtonAction::Back), _) => {
                    self.form.pending = None;
                    self.redraw(context);
                    return Ok(());
                }
                _ => (None, false),
            },
            AnswerAttempt::CommandLine { confirmed: false, .. } if self.is_irreversible => {
                return Err(Refusal::notice(t!("refusal.confirm_flag")));
            }
            AnswerAttempt::CommandLine { choices, text, .. } => {
                let index = match (choices.as_slice(), text) {
                    ([name], None) if keys.is_some() && name.eq_ignore_ascii_case("approve") => {
                        Some(0)
                    }
                    ([name], None) if keys.is_some() && name.eq_ignore_ascii_case("deny") => {
                        Some(1)
                    }
                    ([name], None) => keypad.iter().position(|(_, key)| key.to_string() == *name),
                    _ => None,
                };
                (index, true)
            }
        };
        let index = index
            .filter(|index| *index < keypad.len())
            .ok_or_else(|| Refusal::notice(t!("refusal.keys_only")))?;
        let key = keypad[index].1;
        let may_approve = matches!(key, Key::Enter | Key::Space | Key::Char(_))
            && keys.is_some_and(|keys| keys.deny != key);
        if self.may_be_over() && may_approve && lacks_flag {
            return Err(Refusal::notice(t!("refusal.confirm_extra")));
        }
        let needs_second_tap = self.is_irreversible || self.form.is_cut || self.may_be_over();
        if needs_second_tap && may_approve && !is_confirmed {
            self.hold_for_second_tap(Answer::pick(index), context);
        } else {
            self.form.pending = None;
            self.claim(actor.author, &key.to_string(), Payload::Key(key), context);
        }
        Ok(())
    }
}
