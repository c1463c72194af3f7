//! The dispatcher stores effects before it acts on them, so a crash leaves nothing sent unrecorded.
//!
//! The bridge and the simulator both run this code. They differ only in their [`Io`].

use std::collections::VecDeque;
use std::time::Duration;

use crate::effects::{Effects, KeyPress, Update};
use crate::event::{Event, FocusEvent};
use crate::ids::{RequestId, SessionId};
use crate::model::pipeline::Work;
use crate::model::{
    AgentEvent, AgentResponse, AskRecord, Assignment, Changes, ChosenCommand, DriverCommand,
    Notice, SendResult,
};
use crate::refusal::Refusal;
use crate::secrets::Masked;
use crate::state::Engine;
use crate::terminal::PaneId;
use crate::time::Now;

/// The world outside the engine.
pub trait Io {
    fn now(&self) -> Now;

    /// Writes all of the changes or none of them, and gives whether it has written them.
    fn store(&mut self, changes: &Changes) -> impl Future<Output = bool>;

    /// Starts to carry out an instruction. If its result is known at once, it gives that event.
    fn perform(&mut self, instruction: Instruction) -> impl Future<Output = Option<Event>>;
}

/// One thing for the world outside the engine to do.
pub enum Instruction {
    /// Bring the card of an ask to this state.
    ShowAsk(Box<Masked<AskRecord>>),
    ShowNotice(Box<Notice>),
    /// Show this line in tmux, to whoever is attached.
    ShowAtDesk(Masked<String>),
    /// Capture this pane after that long, and send [`Event::Seen`].
    Capture(PaneId, Duration),
    /// Send this input, and then [`Event::KeySent`].
    Press(KeyPress),
    /// Hand this response over. Unless it is a pass, send [`Event::AnswerSent`] afterwards.
    Respond(RequestId, AgentResponse),
    /// Give this command to the session's driver, which replies with an [`Event::Agent`].
    Drive(SessionId, DriverCommand),
    /// Run the command that a tap has chosen.
    Run(Box<ChosenCommand>),
    /// Do this for a pipeline, and then send [`FocusEvent::Result`].
    Work(Box<Assignment>),
    Publish(Update),
    /// Send [`Event::Timeout`] at this time on the steady clock, in place of any earlier one.
    WakeAt(Duration),
}

pub struct Dispatcher {
    engine: Engine,
    /// The changes that the store has refused so far. They are tried again with the next changes.
    unsaved: Changes,
}

impl Dispatcher {
    pub fn new(engine: Engine) -> Self {
        Dispatcher { engine, unsaved: Changes::default() }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Handles an event, and then each event that follows from it at once.
    pub async fn dispatch(&mut self, event: Event, io: &mut impl Io) -> Result<(), Refusal> {
        let mut effects = self.engine.handle(event, io.now());
        let refusal = effects.refusal.take();
        let mut results = self.carry_out(effects, io).await;
        while let Some(result) = results.pop_front() {
            let effects = self.engine.handle(result, io.now());
            results.extend(self.carry_out(effects, io).await);
        }
        refusal.map_or(Ok(()), Err)
    }

    /// Tries to write whatever is not stored yet, and gives whether everything is stored now.
    pub async fn save(&mut self, io: &mut impl Io) -> bool {
        let is_stored = self.unsaved.is_empty() || io.store(&self.unsaved).await;
        if is_stored {
            self.unsaved = Changes::default();
        }
        // A grant that was not stored belongs to an answer that is not sent either.
        self.unsaved.grants.clear();
        // A notice is shown all the same, and storing it later would show it again after a restart.
        self.unsaved.notices.clear();
        is_stored
    }

    async fn carry_out(&mut self, effects: Effects, io: &mut impl Io) -> VecDeque<Event> {
        let mut actions = Vec::new();
        actions.extend(effects.responses.into_iter().map(|response| {
            (Instruction::Respond(response.request, response.response), response.needs_store)
        }));
        let driver_command =
            effects.driver_command.map(|(session, command)| Instruction::Drive(session, command));
        let command = effects.command.map(|chosen| Instruction::Run(Box::new(chosen)));
        let press = effects.press.map(Instruction::Press);
        actions.extend(
            [driver_command, command, press].into_iter().flatten().map(|action| (action, true)),
        );
        for assignment in effects.work {
            // A look changes nothing, and one that was refused would be asked for again at once.
            let needs_store = !matches!(assignment.work, Work::Look(_));
            actions.push((Instruction::Work(Box::new(assignment)), needs_store));
        }

        let asks = effects.changes.asks.clone();
        let notices = effects.changes.notices.clone();
        let has_work = !effects.changes.is_empty() || !actions.is_empty();
        self.unsaved.merge(effects.changes);
        let is_stored = has_work && self.save(io).await;

        // People are told what has happened even if the disk is full.
        let notices = notices.into_iter().map(|notice| Instruction::ShowNotice(Box::new(notice)));
        let harmless = notices
            .chain(asks.into_iter().map(|record| Instruction::ShowAsk(Box::new(record))))
            .chain(effects.desk_line.map(Instruction::ShowAtDesk))
            .chain(effects.updates.into_iter().map(Instruction::Publish))
            .chain(
                effects.captures.into_iter().map(|(pane, after)| Instruction::Capture(pane, after)),
            )
            .chain(effects.wake_at.map(Instruction::WakeAt));
        let mut results = VecDeque::new();
        for instruction in harmless {
            results.extend(io.perform(instruction).await);
        }
        for (action, needs_store) in actions {
            if is_stored || !needs_store {
                results.extend(io.perform(action).await);
            } else {
                // After a crash, nothing would show that this had been sent.
                results.extend(action.result(SendResult::NotStored));
            }
        }
        results
    }
}

impl Instruction {
    /// The event that tells the engine what became of this instruction, if it waits for one.
    pub fn result(&self, result: SendResult) -> Option<Event> {
        match self {
            Instruction::Press(KeyPress { snapshot, purpose, .. }) => {
                Some(Event::KeySent { pane: snapshot.pane.clone(), purpose: *purpose, result })
            }
            Instruction::Respond(request, _) => {
                Some(Event::AnswerSent { request: *request, result })
            }
            Instruction::Drive(session, _) => Some(Event::Agent {
                session: session.clone(),
                event: AgentEvent::DriverReplied(result),
            }),
            Instruction::Run(chosen) => {
                Some(Event::CommandSent { key: chosen.key.clone(), result })
            }
            Instruction::Work(own) => Some(Event::Focus(FocusEvent::Result {
                id: own.pipeline.id.clone(),
                serial: own.serial,
                result: Box::new(Err(rust_i18n::t!("focus.not_stored").into())),
            })),
            _ => None,
        }
    }
}
