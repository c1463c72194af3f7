//! Applies a tap, a typed reply or a command to an open ask.

use bots::MAX_ENTRIES;
use pane_parser::{Answer, Choice, Delivery, Kind, MAX_TEXT_CHARS, Meaning, Prompt, Role, Unfit};
use rust_i18n::t;

use super::ButtonAction;
use super::question::Question;
use super::{AnswerRoute, Ask, KeypadOffer, Payload, Stage, card, reply};
use crate::context::Context;
use crate::event::AnswerAttempt;
use crate::model::{Actor, Author, Outcome};
use crate::refusal::Refusal;
use crate::scope::Can;

pub(super) type Taken = Result<(), Refusal>;

impl Ask {
    pub fn take(&mut self, actor: Actor, attempt: AnswerAttempt, context: &mut Context) -> Taken {
        let attempt = match attempt {
            AnswerAttempt::Remark { seen, text, sent_at, .. } => {
                self.as_reply(seen, text, sent_at)?
            }
            attempt => attempt,
        };
        match self.stage {
            Stage::Delivering(_) => return Err(Refusal::notice(t!("refusal.claimed"))),
            _ if self.is_unreachable => return Err(Refusal::notice(t!("refusal.unreachable"))),
            Stage::Paused { .. } | Stage::Closed => {
                return Err(Refusal::notice(t!("refusal.not_open")));
            }
            Stage::Open => {}
        }
        if let AnswerRoute::Command(offer) = &self.route {
            // The command checks its caller's rights when it runs. Using up another person's card
            // takes every right.
            if !offer.author.is(&actor.author) {
                actor.scope.require(Can::All, None)?;
            }
            return self.take_choice(actor, attempt, context);
        }
        // The keypad steers a pane, and answers nothing.
        let needed = if self.question.is_keypad() { Can::All } else { Can::Answer };
        actor.scope.require(needed, self.session.as_ref().map(|session| &session.location))?;
        // While it asks for the second tap, the card is shorter than the one that was tapped.
        let was_cut = self.form.is_cut && self.form.pending.is_some();
        let is_too_long = actor.capabilities.is_too_long.zip(self.masked_card());
        self.form.is_cut = was_cut || is_too_long.is_some_and(|(test, card)| test(&card));
        let Question::Prompt(prompt) = self.question.clone() else {
            return self.take_on_screen(actor, attempt, context);
        };
        if card::asks_for_secret(&prompt)
            && !actor.capabilities.takes_secrets
            && !is_dismissal(&attempt)
        {
            return Err(Refusal::notice(t!("refusal.secret")));
        }
        match attempt {
            AnswerAttempt::Tap { action, text, selected, .. } => {
                let action = action.parse().map_err(|()| unfit(Unfit::NoSuchOption))?;
                if action == ButtonAction::Keypad && self.keypad == KeypadOffer::Made {
                    actor.scope.require(Can::All, None)?;
                    self.close(Outcome::Reposted, context);
                    self.keypad = KeypadOffer::Taken;
                    return Ok(());
                }
                self.press(&prompt, actor, action, text, &selected, context)
            }
            AnswerAttempt::Reply { text, sent_at, .. } => {
                if self.renewed_at.is_some_and(|renewed| sent_at < renewed) {
                    return Err(Refusal::notice(t!("refusal.late_reply")));
                }
                let answer = reply::understand(&text, &prompt, self.takes_messages);
                let answer = answer.ok_or_else(|| self.ask_back(&prompt, &text))?;
                self.give(&prompt, actor, answer, false, context)?;
                // Nobody looks at the card after typing a reply.
                self.form
                    .pending
                    .as_ref()
                    .map_or(Ok(()), |_| Err(Refusal::notice(t!("refusal.confirm"))))
            }
            AnswerAttempt::CommandLine { choices, text, confirmed, .. } => {
                let answer = reply::from_arguments(&choices, text, &prompt);
                let answer = answer.ok_or_else(|| unfit(Unfit::NoSuchOption))?;
                if !confirmed && self.may_be_over() {
                    return Err(Refusal::notice(t!("refusal.confirm_extra")));
                }
                if !confirmed && self.needs_second_tap(&prompt, &answer) {
                    return Err(Refusal::notice(t!("refusal.confirm_flag")));
                }
                self.give(&prompt, actor, answer, true, context)
            }
            AnswerAttempt::Remark { .. } => Err(Refusal::NotAnAnswer),
        }
    }

    fn press(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        action: ButtonAction,
        text: Option<String>,
        selected: &[usize],
        context: &mut Context,
    ) -> Taken {
        let needs_text = || text.clone().map(Some).ok_or(Refusal::NeedsText);
        let answer = match action {
            ButtonAction::Pick(index) => Answer::pick(index),
            ButtonAction::PickWithText(index) => {
                Answer::Give { options: vec![index], text: needs_text()? }
            }
            ButtonAction::Write => Answer::Give { options: Vec::new(), text: needs_text()? },
            ButtonAction::Suggest(index) => {
                let suggestion = prompt.suggestions.get(index).ok_or_else(changed)?;
                Answer::Give { options: Vec::new(), text: Some(suggestion.text.clone()) }
            }
            ButtonAction::Keep => Answer::Give { options: Vec::new(), text: Some(String::new()) },
            ButtonAction::Dismiss => Answer::Dismiss,
            ButtonAction::Explore => Answer::Explore,
            ButtonAction::Submit { revision } => {
                Answer::Give { options: self.ticks_at(revision, &actor)?, text: None }
            }
            ButtonAction::SubmitWithText { revision } => {
                let mut options = self.ticks_at(revision, &actor)?;
                options.extend(prompt.options.iter().position(|option| option.role == Role::Text));
                Answer::Give { options, text: needs_text()? }
            }
            ButtonAction::Confirm { revision } => {
                let pending = self.form.pending.clone().filter(|_| revision == self.form.revision);
                return self.give(prompt, actor, pending.ok_or_else(changed)?, true, context);
            }
            _ => return self.edit_form(prompt, actor, action, selected, context),
        };
        self.give(prompt, actor, answer, false, context)
    }

    /// Submit sends the ticks that the person saw, with any that they have changed themselves
    /// while the card was catching up.
    fn ticks_at(&self, revision: usize, actor: &Actor) -> Result<Vec<usize>, Refusal> {
        let are_own =
            |(editor, since): &(Author, usize)| editor.is(&actor.author) && revision >= *since;
        let is_known =
            revision == self.form.revision || self.form.editor.as_ref().is_some_and(are_own);
        is_known.then(|| self.form.ticks.iter().copied().collect()).ok_or_else(changed)
    }

    fn edit_form(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        action: ButtonAction,
        selected: &[usize],
        context: &mut Context,
    ) -> Taken {
        let form = &mut self.form;
        let can_tick =
            |index: &usize| prompt.options.get(*index).is_some_and(|o| card::has_toggle(prompt, o));
        let mut since = form
            .editor
            .as_ref()
            .filter(|(editor, _)| editor.is(&actor.author))
            .map_or(form.revision, |e| e.1);
        match action {
            ButtonAction::Back => form.pending = None,
            ButtonAction::Page(page) if page * MAX_ENTRIES < prompt.options.len() => {
                form.page = page
            }
            ButtonAction::Tick(index) if can_tick(&index) => _ = form.ticks.insert(index),
            ButtonAction::Untick(index) if can_tick(&index) => _ = form.ticks.remove(&index),
            ButtonAction::Select(page) if prompt.kind == Kind::Multi => {
                form.ticks.retain(|index| index / MAX_ENTRIES != page);
                form.ticks.extend(
                    selected.iter().filter_map(|number| number.checked_sub(1)).filter(can_tick),
                );
                if prompt.options.len() <= MAX_ENTRIES {
                    since = 0;
                }
            }
            _ => return Err(unfit(Unfit::NoSuchOption)),
        }
        if !matches!(action, ButtonAction::Back | ButtonAction::Page(_)) {
            form.revision += 1;
            form.editor = Some((actor.author, since));
            form.pending = None;
        }
        self.redraw(context);
        Ok(())
    }

    pub(super) fn give(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        answer: Answer,
        is_confirmed: bool,
        context: &mut Context,
    ) -> Taken {
        let is_typed = matches!(self.route, AnswerRoute::Keys { .. });
        let mut given = answer.clone();
        let reason = self.take_reason(prompt, &mut given);
        let payload = match Delivery::new(prompt, given.clone()) {
            Ok(delivery) if is_typed => Payload::Keys {
                delivery: Box::new(delivery),
                is_exploring: answer == Answer::Explore,
            },
            // Only a screen limits the length of a text.
            Ok(_) | Err(Unfit::TextTooLong) if !is_typed => Payload::Whole(given.clone()),
            result => return result.map(drop).map_err(unfit),
        };
        if chosen(prompt, &answer).any(|option| option.lasting) && actor.scope.can < Can::All {
            return Err(Refusal::notice(t!("refusal.scope")));
        }
        // The reason goes on as a message, which not everyone who may answer may write.
        if reason.is_some() {
            actor.scope.require(Can::All, self.session.as_ref().map(|own| &own.location))?;
        }
        if !is_confirmed && self.needs_second_tap(prompt, &answer) {
            self.hold_for_second_tap(answer, context);
            return Ok(());
        }
        self.form.pending = None;
        self.claim(actor.author, &card::summary(prompt, &given), payload, context);
        if let Stage::Delivering(sending) = &mut self.stage {
            sending.reason = reason;
        }
        Ok(())
    }

    pub(super) fn hold_for_second_tap(&mut self, answer: Answer, context: &mut Context) {
        // A double tap, or one that is delivered twice, is not the second tap.
        if self.form.pending.as_ref() != Some(&answer) {
            self.form.pending = Some(answer);
            self.form.revision += 1;
            self.redraw(context);
        }
    }

    /// A second tap is needed for a grant that outlasts this prompt. If the action cannot be seen
    /// whole or taken back, every answer but a refusal needs one too. So does any answer that could reach
    /// a later question.
    fn needs_second_tap(&self, prompt: &Prompt, answer: &Answer) -> bool {
        let refuses = chosen(prompt, answer)
            .any(|option| option.meaning == Some(Meaning::No) && option.checked.is_none());
        let goes_on =
            matches!(answer, Answer::Give { .. }) && !refuses && !card::asks_for_secret(prompt);
        chosen(prompt, answer).any(|option| option.lasting)
            || self.may_be_over()
            || goes_on && (self.has_hidden_part() || self.form.is_cut || self.is_irreversible)
    }

    /// A card of choices takes one of its own buttons, with no second tap.
    fn take_choice(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Taken {
        let AnswerAttempt::Tap { action, .. } = attempt else { return Err(changed()) };
        let button = self.card.buttons.iter().find(|button| button.action == action);
        let label = button.ok_or_else(|| unfit(Unfit::NoSuchOption))?.label.clone();
        let answer = match action.parse() {
            Ok(ButtonAction::Pick(index)) => Answer::pick(index),
            _ => Answer::Dismiss,
        };
        self.claim(actor.author, &label, Payload::Whole(answer), context);
        Ok(())
    }
}

fn chosen<'a>(prompt: &'a Prompt, answer: &'a Answer) -> impl Iterator<Item = &'a Choice> {
    let options = if let Answer::Give { options, .. } = answer { &options[..] } else { &[] };
    options.iter().filter_map(|index| prompt.options.get(*index))
}

pub(super) fn is_dismissal(attempt: &AnswerAttempt) -> bool {
    matches!(attempt, AnswerAttempt::Tap { action, .. } if action.parse() == Ok(ButtonAction::Dismiss))
}

pub(super) fn changed() -> Refusal {
    Refusal::notice(t!("refusal.changed"))
}

fn unfit(unfit: Unfit) -> Refusal {
    Refusal::notice(match unfit {
        Unfit::NeedsOneOption => t!("refusal.needs_one"),
        Unfit::NeedsText => t!("refusal.needs_text"),
        Unfit::TakesNoText => t!("refusal.takes_no_text"),
        Unfit::TextTooLong => t!("refusal.too_long", limit = MAX_TEXT_CHARS),
        _ => t!("refusal.no_such_option"),
    })
}
