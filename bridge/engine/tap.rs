//! What a tap, a typed reply or a command does to an open ask.

use bots::MAX_ENTRIES;
use pane_parser::{Answer, Delivery, Kind, MAX_TEXT_CHARS, Meaning, Prompt, Role, Unfit};
use rust_i18n::t;

use super::action::Action;
use super::ask::{Ask, Outcome, Stage, Subject};
use super::deliver::Work;
use super::{Actor, Refusal, Request, Turn, card, reply};

/// The one service that keeps a password on this machine.
pub const PAGE: &str = "page";

type Taken = Result<(), Refusal>;

impl Ask {
    pub fn take(&mut self, actor: Actor, request: Request, turn: &mut Turn) -> Taken {
        match self.stage {
            Stage::Delivering(_) => return Err(Refusal::notice(t!("refusal.claimed"))),
            _ if self.is_unreachable => return Err(Refusal::notice(t!("refusal.unreachable"))),
            Stage::Paused { .. } | Stage::Closed => {
                return Err(Refusal::notice(t!("refusal.not_open")));
            }
            Stage::Open => {}
        }
        let Subject::Prompt(prompt) = self.subject.clone() else {
            return self.take_key(actor, request, turn);
        };
        if card::asks_for_secret(&prompt) && actor.service != PAGE && !is_dismissal(&request) {
            return Err(Refusal::notice(t!("refusal.secret")));
        }
        match request {
            Request::Press { action, text, selected, .. } => {
                let action = action.parse().map_err(|()| unfit(Unfit::NoSuchOption))?;
                self.press(&prompt, actor, action, text, &selected, turn)
            }
            Request::Reply { text, sent_at, .. } => {
                if self.renewed_at.is_some_and(|renewed| sent_at < renewed) {
                    return Err(Refusal::notice(t!("refusal.late_reply")));
                }
                let answer = reply::understand(&text, &prompt).ok_or_else(|| unclear(&prompt))?;
                self.give(&prompt, actor, answer, false, turn)?;
                // Nobody looks at the card after typing a reply.
                self.form
                    .pending
                    .as_ref()
                    .map_or(Ok(()), |_| Err(Refusal::notice(t!("refusal.confirm"))))
            }
            Request::Command { choices, text, confirmed, .. } => {
                let answer = reply::from_arguments(&choices, text, &prompt);
                let answer = answer.ok_or_else(|| unfit(Unfit::NoSuchOption))?;
                if !confirmed && needs_second_tap(&prompt, &answer) {
                    return Err(Refusal::notice(t!("refusal.confirm_flag")));
                }
                self.give(&prompt, actor, answer, true, turn)
            }
        }
    }

    fn press(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        action: Action,
        text: Option<String>,
        selected: &[usize],
        turn: &mut Turn,
    ) -> Taken {
        let needs_text = || text.clone().map(Some).ok_or(Refusal::NeedsText);
        let answer = match action {
            Action::Pick(index) => Answer::pick(index),
            Action::PickWithText(index) => {
                Answer::Give { options: vec![index], text: needs_text()? }
            }
            Action::Write => Answer::Give { options: Vec::new(), text: needs_text()? },
            Action::Keep => Answer::Give { options: Vec::new(), text: Some(String::new()) },
            Action::Dismiss => Answer::Dismiss,
            Action::Explore => Answer::Explore,
            Action::Submit { revision } => {
                Answer::Give { options: self.ticks_at(revision, &actor)?, text: None }
            }
            Action::SubmitWithText { revision } => {
                let mut options = self.ticks_at(revision, &actor)?;
                options.extend(prompt.options.iter().position(|option| option.role == Role::Text));
                Answer::Give { options, text: needs_text()? }
            }
            Action::Confirm { revision } => {
                let pending = self.form.pending.clone().filter(|_| revision == self.form.revision);
                return self.give(prompt, actor, pending.ok_or_else(changed)?, true, turn);
            }
            _ => return self.edit_form(prompt, actor, action, selected, turn),
        };
        self.give(prompt, actor, answer, false, turn)
    }

    /// Submit sends the ticks that the person saw, with any that they have changed themselves
    /// while the card was catching up.
    fn ticks_at(&self, revision: usize, actor: &Actor) -> Result<Vec<usize>, Refusal> {
        let are_own = |(editor, since): &(Actor, usize)| editor == actor && revision >= *since;
        let is_known =
            revision == self.form.revision || self.form.editor.as_ref().is_some_and(are_own);
        is_known.then(|| self.form.ticks.iter().copied().collect()).ok_or_else(changed)
    }

    fn edit_form(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        action: Action,
        selected: &[usize],
        turn: &mut Turn,
    ) -> Taken {
        let form = &mut self.form;
        let can_tick =
            |index: &usize| prompt.options.get(*index).is_some_and(|o| card::has_toggle(prompt, o));
        let mut since = form
            .editor
            .as_ref()
            .filter(|(editor, _)| *editor == actor)
            .map_or(form.revision, |e| e.1);
        match action {
            Action::Back => form.pending = None,
            Action::Page(page) if page * MAX_ENTRIES < prompt.options.len() => form.page = page,
            Action::Tick(index) if can_tick(&index) => _ = form.ticks.insert(index),
            Action::Untick(index) if can_tick(&index) => _ = form.ticks.remove(&index),
            Action::Select(page) if prompt.kind == Kind::Multi => {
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
        if !matches!(action, Action::Back | Action::Page(_)) {
            form.revision += 1;
            (form.editor, form.pending) = (Some((actor, since)), None);
        }
        self.redraw(turn);
        Ok(())
    }

    fn give(
        &mut self,
        prompt: &Prompt,
        actor: Actor,
        answer: Answer,
        is_confirmed: bool,
        turn: &mut Turn,
    ) -> Taken {
        let delivery = Delivery::new(prompt, answer.clone()).map_err(unfit)?;
        if !is_confirmed && needs_second_tap(prompt, &answer) {
            // A double tap, or one that is delivered twice, is not the second tap.
            if self.form.pending.as_ref() != Some(&answer) {
                self.form.pending = Some(answer);
                self.form.revision += 1;
                self.redraw(turn);
            }
            return Ok(());
        }
        self.form.pending = None;
        let (summary, is_exploring) = (card::summary(prompt, &answer), answer == Answer::Explore);
        self.claim(actor, &summary, Work::Answer(Box::new(delivery)), is_exploring, turn);
        Ok(())
    }

    /// The fallback card takes one of its own keys, and never a typed word.
    fn take_key(&mut self, actor: Actor, request: Request, turn: &mut Turn) -> Taken {
        let Subject::Screen { keys, .. } = self.subject else { return Err(changed()) };
        let keypad = card::keypad(keys);
        let index = match request {
            Request::Press { .. } if keys.is_none() && is_dismissal(&request) => {
                self.close(Outcome::PutAway, turn);
                return Ok(());
            }
            Request::Reply { .. } => return Err(Refusal::Unclear(t!("refusal.keys_only").into())),
            Request::Press { action, .. } => match action.parse() {
                Ok(Action::Key(index)) => Some(index),
                _ => None,
            },
            Request::Command { choices, text: None, .. } => match choices.as_slice() {
                [name] if keys.is_some() && name.eq_ignore_ascii_case("approve") => Some(0),
                [name] if keys.is_some() && name.eq_ignore_ascii_case("deny") => Some(1),
                [name] => keypad.iter().position(|(_, key)| key.to_string() == *name),
                _ => None,
            },
            _ => None,
        };
        let (_, key) = index
            .and_then(|index| keypad.get(index))
            .ok_or_else(|| Refusal::notice(t!("refusal.keys_only")))?;
        self.claim(actor, &key.to_string(), Work::Key(*key), false, turn);
        Ok(())
    }
}

/// A grant that outlasts this prompt, or anything but a refusal of what cannot be seen whole.
fn needs_second_tap(prompt: &Prompt, answer: &Answer) -> bool {
    let Answer::Give { options, .. } = answer else { return false };
    let chosen = || options.iter().filter_map(|index| prompt.options.get(*index));
    let refuses =
        chosen().any(|option| option.meaning == Some(Meaning::No) && option.checked.is_none());
    chosen().any(|option| option.lasting)
        || prompt.context_hidden && !refuses && !card::asks_for_secret(prompt)
}

fn is_dismissal(request: &Request) -> bool {
    matches!(request, Request::Press { action, .. } if action.parse() == Ok(Action::Dismiss))
}

fn changed() -> Refusal {
    Refusal::notice(t!("refusal.changed"))
}

fn unclear(prompt: &Prompt) -> Refusal {
    let key = if prompt.kind == Kind::Multi { "refusal.unclear_multi" } else { "refusal.unclear" };
    Refusal::Unclear(t!(key, count = prompt.options.len()).into())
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
