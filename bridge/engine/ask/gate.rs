//! A gate is an ask whose answer moves a pipeline on. It outlasts a restart, with the same buttons.

use bots::{Button, Card, Topic};
use pane_parser::{Answer, Prompt};

use super::question::Question;
use super::{AnswerRoute, Ask};
use crate::command::Command;
use crate::context::Context;
use crate::event::AnswerAttempt;
use crate::model::{Actor, AskRecord, ChosenCommand, Outcome, SessionInfo};
use crate::refusal::Refusal;
use crate::scope::Can;

/// The action of the button that runs a gate's command.
const COMMAND: &str = "command.0";

/// What a gate's card has beside its prompt.
#[derive(Default)]
pub struct GateFace {
    pub heading: String,
    pub topic: Option<Topic>,
    pub text: String,
    pub notes: Vec<String>,
    /// The label and the command of a button that shows something, and leaves the gate open.
    pub command: Option<(String, Command)>,
}

impl GateFace {
    pub(super) fn put_on(&self, card: &mut Card) {
        card.heading.clone_from(&self.heading);
        card.topic.clone_from(&self.topic);
        card.text.clone_from(&self.text);
        card.notes.splice(..0, self.notes.iter().cloned());
        let button = |(label, _): &(String, Command)| Button {
            label: label.clone(),
            action: COMMAND.into(),
            ..Button::default()
        };
        card.buttons.extend(self.command.iter().map(button));
    }
}

impl Ask {
    /// `stored` is the gate's record from before a restart.
    pub fn for_gate(
        key: String,
        session: SessionInfo,
        prompt: Prompt,
        face: GateFace,
        stored: Option<AskRecord>,
        context: &mut Context,
    ) -> Ask {
        let route = AnswerRoute::Gate(Box::new(face));
        let mut ask = Ask::new(Some(session), Question::Prompt(Box::new(prompt)), route, context);
        ask.card.key = key;
        if let Some(record) = stored {
            (ask.card.id, ask.opened_at) = (record.card.id, record.opened_at);
        }
        ask.redraw(context);
        ask
    }

    pub fn is_gate(&self) -> bool {
        matches!(self.route, AnswerRoute::Gate(_))
    }

    /// Gives the answer once the gate has closed with it. It is stored with the pipeline's next step.
    pub fn take_at_gate(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Result<Option<Answer>, Refusal> {
        if let (AnswerRoute::Gate(face), AnswerAttempt::Tap { action, .. }) =
            (&self.route, &attempt)
            && let Some((_, command)) = face.command.clone().filter(|_| action == COMMAND)
        {
            context.effects.command =
                Some(ChosenCommand { key: self.card.key.clone(), command, message: None });
            return Ok(None);
        }
        // A gate runs commands, instructs an agent or publishes, which takes every right.
        actor.scope.require(Can::All, self.session.as_ref().map(|own| &own.location))?;
        self.take(actor, attempt, context)?;
        let answer = self.take_whole_answer(context);
        if answer.is_some() {
            self.close(Outcome::Answered, context);
        }
        Ok(answer)
    }
}
