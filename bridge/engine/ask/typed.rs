//! Decides what typed text is meant for, where it names no option.

use once_cell::sync::Lazy;
use pane_parser::{Answer, Kind, Meaning, Prompt, Role};
use regex::Regex;
use rust_i18n::t;

use super::answer_like::reads_as_answer;
use super::{Ask, ButtonAction, card, reply};
use crate::command::Command;
use crate::event::AnswerAttempt;
use crate::refusal::Refusal;

impl Ask {
    /// Text that reads as an answer either answers this card, or its writer is asked what it means.
    /// If it were queued as a message, it could answer a later question.
    pub(super) fn as_reply(
        &self,
        seen: Option<String>,
        text: String,
        sent_at: i64,
    ) -> Result<AnswerAttempt, Refusal> {
        let prompt = self.question.prompt();
        let names_option = prompt.is_some_and(|prompt| {
            prompt.kind != Kind::Text
                && reply::understand(&text, prompt, self.takes_messages).is_some()
        });
        let field = prompt.filter(|_| !names_option).and_then(|own| self.field_for(own, &text));
        match seen.filter(|key| *key == self.card.key) {
            _ if self.question.is_keypad() => Err(Refusal::NotAnAnswer),
            _ if prompt.is_some_and(card::asks_for_secret) => {
                Err(Refusal::notice(t!("refusal.secret")))
            }
            Some(key) if names_option => Ok(AnswerAttempt::Reply { key, text, sent_at }),
            _ if names_option || field.is_some() || reads_as_answer(&text) => {
                Err(Refusal::Unclear { why: t!("refusal.is_it_the_answer").into(), offer: field })
            }
            _ => Err(Refusal::NotAnAnswer),
        }
    }

    /// Asks what a reply to this card means, and offers it for a field or as a refusal's reason.
    pub(super) fn ask_back(&self, prompt: &Prompt, text: &str) -> Refusal {
        let field = self.field_for(prompt, text);
        let why = match prompt.kind {
            _ if field.is_some() => t!("refusal.free_text"),
            Kind::Multi => t!("refusal.unclear_multi", count = prompt.options.len()),
            _ => t!("refusal.unclear", count = prompt.options.len()),
        };
        Refusal::Unclear { why: why.into(), offer: field.or_else(|| self.as_reason(prompt, text)) }
    }

    /// Takes the reason out of a refusal whose option has no field for it.
    pub(super) fn take_reason(&self, prompt: &Prompt, answer: &mut Answer) -> Option<String> {
        let Answer::Give { options, text } = answer else { return None };
        let [index] = options[..] else { return None };
        let option = prompt.options.get(index)?;
        let lacks_field = option.meaning == Some(Meaning::No) && option.role == Role::Plain;
        text.take_if(|_| self.takes_messages && lacks_field && prompt.kind != Kind::Multi)
    }

    /// Gives the choice that puts the text where the prompt asks for the person's own words.
    fn field_for(&self, prompt: &Prompt, text: &str) -> Option<Box<(String, Command)>> {
        static PLAN: Lazy<Regex> =
            Lazy::new(|| Regex::new(r"(?i)\bplan\b|계획").expect("a valid pattern"));
        let row = prompt.options.iter().position(|option| option.role == Role::Text);
        let action = match (prompt.kind, row) {
            (Kind::Text, _) => ButtonAction::Write,
            (Kind::Multi, Some(_)) => ButtonAction::SubmitWithText { revision: self.form.revision },
            (_, Some(index)) if prompt.options[index].meaning != Some(Meaning::No) => {
                ButtonAction::PickWithText(index)
            }
            _ if row.is_some() || PLAN.is_match(&prompt.question) => {
                return self.as_reason(prompt, text);
            }
            _ => return None,
        };
        Some(self.choice(t!("session.as_answer").into(), action, text))
    }

    fn as_reason(&self, prompt: &Prompt, text: &str) -> Option<Box<(String, Command)>> {
        let index = reply::refusal_with_reason(prompt, self.takes_messages)?;
        Some(self.choice(t!("session.as_reason").into(), ButtonAction::PickWithText(index), text))
    }

    fn choice(&self, label: String, action: ButtonAction, text: &str) -> Box<(String, Command)> {
        let (id, action) = (self.card.id.clone(), action.to_string());
        Box::new((label, Command::Answer { id, action, text: text.to_owned() }))
    }
}
