//! A card of choices is an ask whose answer is a command that the bridge runs, at most once.

use std::time::Duration;

use bots::{Button, Card};
use pane_parser::Answer;
use rust_i18n::t;

use super::ButtonAction;
use super::card::button;
use super::question::Question;
use super::record::close_record;
use super::{AnswerRoute, Ask};
use crate::command::Command;
use crate::context::Context;
use crate::event::AnswerAttempt;
use crate::model::{
    Actor, AskRecord, Author, ChatMessage, Choices, ChosenCommand, Edit, Offer, Outcome, Place,
    SendResult, StoredStage,
};
use crate::refusal::Refusal;
use crate::time::Now;

const OPEN_SECONDS: i64 = 600;
/// The steady clock stands still during a sleep, so the engine looks at the time this often.
const CLOCK_CHECK_SECONDS: i64 = 60;
const MAX_OPEN: usize = 50;

/// The open cards of choices, oldest first.
#[derive(Default)]
pub struct Offers(Vec<Ask>);

impl Offers {
    pub fn open(
        &mut self,
        choices: Choices,
        author: Author,
        place: Place,
        message: Option<ChatMessage>,
        context: &mut Context,
    ) {
        let Choices { mut card, choices } = choices;
        // A chat message that is delivered twice raises the same card.
        if self.0.iter().any(|ask| ask.card.key == card.key) {
            return;
        }
        let (labels, commands): (Vec<String>, Vec<Command>) = choices.into_iter().unzip();
        for (index, label) in labels.into_iter().enumerate() {
            let entry = card.entries.get(index).map(|entry| entry.number);
            card.buttons.push(Button { entry, ..button(label, ButtonAction::Pick(index)) });
        }
        card.buttons.push(button(t!("offer.cancel"), ButtonAction::Dismiss));
        card.id = context.new_id();
        card.open = true;
        card.is_silent = true;
        let offer = Offer { author, place, commands, message, is_masked: false };
        self.add(card, offer, context.now.unix, context);
        if self.0.len() > MAX_OPEN {
            self.0.remove(0).close(Outcome::Expired, context);
        }
    }

    /// A card from before a restart keeps its buttons, unless its commands cannot be trusted.
    pub fn restore(&mut self, record: AskRecord, context: &mut Context) {
        match record.offer.clone() {
            _ if record.stage != StoredStage::Open => {
                close_record(record, Outcome::PerhapsRun, context)
            }
            Some(offer) if !offer.is_masked => {
                self.add(record.card, offer, record.opened_at, context)
            }
            _ => close_record(record, Outcome::Forgotten, context),
        }
    }

    fn add(&mut self, card: Card, offer: Offer, opened_at: i64, context: &mut Context) {
        let question = Question::Choices(Box::new(card.clone()));
        let mut ask = Ask::new(None, question, AnswerRoute::Command(Box::new(offer)), context);
        ask.card = card;
        ask.opened_at = opened_at;
        ask.store(context);
        self.0.push(ask);
    }

    /// A card of choices takes taps, and no typed answer.
    pub fn has(&self, attempt: &AnswerAttempt) -> bool {
        matches!(attempt, AnswerAttempt::Tap { .. })
            && self.0.iter().any(|ask| attempt.is_for(&ask.card))
    }

    pub fn answer(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let Some(ask) = self.0.iter_mut().find(|ask| attempt.is_for(&ask.card)) else {
            return Ok(());
        };
        ask.take(actor, attempt, context)?;
        match (ask.take_whole_answer(context), &ask.route) {
            (Some(Answer::Give { options, .. }), AnswerRoute::Command(offer)) => {
                context.effects.command = Some(ChosenCommand {
                    key: ask.card.key.clone(),
                    command: offer.commands[options[0]].clone(),
                    message: offer.message.clone(),
                });
            }
            // The choice was Cancel.
            _ => ask.close(Outcome::Chosen, context),
        }
        self.0.retain(|ask| !ask.is_closed());
        Ok(())
    }

    pub fn command_sent(&mut self, key: &str, result: SendResult, context: &mut Context) {
        let Some(index) = self.0.iter().position(|ask| ask.card.key == key) else { return };
        match result {
            SendResult::NotStored => self.0[index].reopen_unsent(context),
            _ => self.0.remove(index).close(Outcome::Chosen, context),
        }
    }

    /// A message can be edited or deleted while a card asks whom it is for. This gives `None` if
    /// no card does.
    pub fn amend(
        &mut self,
        source: &str,
        edit: Option<&Edit>,
        context: &mut Context,
    ) -> Option<Result<(), Refusal>> {
        let asks_about_it =
            |offer: &Offer| offer.message.as_ref().is_some_and(|own| own.source.id == source);
        let index = self.0.iter().position(
            |ask| matches!(&ask.route, AnswerRoute::Command(offer) if asks_about_it(offer)),
        )?;
        let ask = &mut self.0[index];
        if let (Some(edit), AnswerRoute::Command(offer), Question::Choices(card)) =
            (edit, &mut ask.route, &mut ask.question)
            && offer.apply(edit)
        {
            card.text.clone_from(&edit.text);
            // A tap that was meant for the old words must not send the new ones.
            ask.renew(context);
            ask.redraw(context);
            return Some(Ok(()));
        }
        // The card must not repeat words that are no longer meant.
        ask.card.text.clear();
        self.0.remove(index).close(Outcome::MessageWithdrawn, context);
        Some(edit.map_or(Ok(()), |_| Err(Refusal::notice(t!("refusal.unfit_edit")))))
    }

    /// Closes the cards that are too old. A clock that has been set back also closes a card, which
    /// could otherwise stay open for a long time.
    pub fn expire(&mut self, context: &mut Context) {
        let now = context.now.unix;
        for mut ask in
            self.0.extract_if(.., |ask| ask.is_open() && (now - ask.opened_at).abs() > OPEN_SECONDS)
        {
            ask.close(Outcome::Expired, context);
        }
    }

    /// Gives when to look for expired cards again, on the steady clock.
    pub fn next_expiry(&self, now: Now) -> Option<Duration> {
        let left = self.0.iter().map(|ask| ask.opened_at + OPEN_SECONDS + 1 - now.unix).min()?;
        Some(now.steady + Duration::from_secs(left.clamp(0, CLOCK_CHECK_SECONDS) as u64))
    }
}
