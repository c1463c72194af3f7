//! Opens an ask for a question on a screen, and keeps it up to date with that screen.

use std::sync::Arc;

use pane_parser::{Answer, Prompt, Tty};
use rand::Rng;

use super::card::SAID_MARK;
use super::question::Question;
use super::record::screen_digest;
use super::{AnswerRoute, Ask, card};
use crate::context::Context;
use crate::model::{AskRecord, StoredStage};
use crate::terminal::Snapshot;

impl Ask {
    /// Nobody sees the ask until it is redrawn.
    pub fn on_screen(
        question: Question,
        shown: Arc<Snapshot>,
        is_muted: bool,
        context: &mut Context,
    ) -> Ask {
        let is_keypad = question.is_keypad();
        let is_held = context.is_at_desk(&shown) && !is_keypad;
        let session = shown.session();
        let route = AnswerRoute::Keys { first_seen: shown.taken, shown };
        let mut ask = Ask::new(Some(session), question, route, context);
        ask.card.is_silent = is_muted || is_keypad;
        ask.held = is_held.then_some(context.now.steady);
        // The answer has been chosen already, so the card asks only whether to enter it.
        ask.form.pending = ask.answer_perhaps_taken();
        ask
    }

    /// Gives whether a further key may go to a later question. The program may have wanted only the one
    /// that it has echoed.
    pub(super) fn may_be_over(&self) -> bool {
        let is_relayed = self.tty().is_some_and(|own| own.relayed == Some(true));
        self.has_echoed_key && is_relayed || self.answer_perhaps_taken().is_some()
    }

    /// A key that stays unread is taken back. But a relay or a terminal multiplexer reads each at once.
    fn answer_perhaps_taken(&self) -> Option<Answer> {
        self.tty().filter(|own| own.relayed == Some(true) || own.reading.is_some())?;
        self.question.prompt().filter(|own| !card::asks_for_secret(own))?.answer_perhaps_taken()
    }

    pub(super) fn tty(&self) -> Option<&Tty> {
        self.shown()?.status.facts.tty.as_ref()
    }

    /// Takes up the card from before a restart, if that card shows this question.
    pub fn resume(
        question: Question,
        shown: Arc<Snapshot>,
        old: &AskRecord,
        context: &mut Context,
    ) -> Option<Ask> {
        let digest = screen_digest(&shown);
        let mut ask = Ask::on_screen(question, shown, false, context);
        ask.card.key.clone_from(&old.card.key);
        ask.card.id.clone_from(&old.card.id);
        ask.card.is_silent = old.card.is_silent;
        ask.held = None;
        ask.opened_at = old.opened_at;
        ask.renewed_at = Some(context.now.unix);
        // Revisions that were shown but never stored must not come round again with other ticks.
        ask.form.revision = context.random.random_range(1 << 20..1 << 30);
        // The transcript has not been read yet, and the card must not lose these words meanwhile.
        ask.said = old.card.text.strip_prefix(SAID_MARK).map(str::to_owned);
        let card = context.masked(card::draw(&ask));
        // The old card's body may have come from a hook or from the transcript.
        let has_same_body = card.body == old.card.body || digest == old.digest;
        if card.question != old.card.question || !has_same_body {
            return None;
        }
        // Nobody was watching, so only a wholly unchanged screen keeps the old buttons good.
        if old.stage != StoredStage::Open || *card != old.card || digest != old.digest {
            ask.renew(context);
        }
        ask.redraw(context);
        Some(ask)
    }

    /// Gives the last snapshot that showed the question, if the answer is typed.
    pub fn shown(&self) -> Option<&Arc<Snapshot>> {
        match &self.route {
            AnswerRoute::Keys { shown, .. } => Some(shown),
            _ => None,
        }
    }

    /// Lets phones have a held card once the person at the desk has gone, or has had long enough.
    pub fn check_hold(&mut self, snapshot: &Snapshot, context: &mut Context) {
        self.held
            .take_if(|since| !context.still_holds(snapshot.taken.saturating_sub(*since), snapshot));
    }

    /// Tells the person at the desk of a new card that is kept from their phone.
    pub fn tell_desk(&self, snapshot: &Snapshot, context: &mut Context) {
        if self.is_held() && !self.card.is_silent {
            context.tell_desk(snapshot, &self.card.question);
        }
    }

    /// Follows the highlight, ticks and typed text on the screen.
    pub fn follow(&mut self, question: Question, snapshot: Arc<Snapshot>, context: &Context) {
        self.is_irreversible |= context.policy.irreversible.is_in(&question.text());
        if let Some((report, row)) =
            self.report.as_mut().zip(question.row_gained_since(&self.question))
        {
            report.judge_again(row, &question.text());
        }
        // The ticks on the card are the person's own once they have touched one.
        if self.form.editor.is_none() && self.form.ticks != question.ticks() {
            self.form.ticks = question.ticks();
            self.form.revision += 1;
        }
        self.question = question;
        self.session = Some(snapshot.session());
        if let AnswerRoute::Keys { shown, .. } = &mut self.route {
            *shown = snapshot;
        }
    }

    /// Shows the list with more options. Each earlier tick stays with its option.
    pub fn extend(&mut self, whole: Prompt) {
        let shown = self.question.prompt().map_or(&[][..], |prompt| &prompt.options);
        let longer = Question::Prompt(Box::new(whole.clone()));
        let mut ticks = longer.ticks();
        for (index, option) in whole.options.iter().enumerate() {
            let same = |old: &pane_parser::Choice| {
                (&old.label, old.number) == (&option.label, option.number)
            };
            match shown.iter().position(same) {
                Some(old) if self.form.ticks.contains(&old) => _ = ticks.insert(index),
                Some(_) => _ = ticks.remove(&index),
                None => {}
            }
        }
        self.form.ticks = ticks;
        self.question = longer;
    }
}
