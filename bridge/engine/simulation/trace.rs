//! Prints a single history, for whoever looks into a broken one.

use bots::Card;

use super::{World, coverage};
use crate::dispatch::Instruction;
use crate::effects::{SessionEvent, Update};
use crate::event::Event;

impl World {
    pub fn trace(&self, line: impl FnOnce() -> Option<String>) {
        if let Some(line) = self.is_traced.then(line).flatten() {
            let disk = if self.time < self.disk.full_until { " (the disk is full)" } else { "" };
            println!("{:8.3} {line}{disk}", self.time.as_secs_f64());
        }
    }
}

pub fn describe_event(event: &Event) -> String {
    let details = match event {
        Event::Seen(snapshot) => {
            format!("pane {}: {:?}", snapshot.pane.number, snapshot.capture.replace('─', ""))
        }
        Event::KeySent { result, .. } => format!("{result:?}"),
        Event::Answer { attempt, .. } => format!("{attempt:?}"),
        Event::Steer { command, .. } => format!("{command:?}"),
        Event::Amended { source, edit } => format!("{source} {edit:?}"),
        Event::AgentRequest(request) => {
            format!("{:?} by {}", request.id, request.session.heading())
        }
        Event::Withdrawn(request) => format!("{request:?}"),
        Event::AnswerSent { request, result } => format!("{request:?} {result:?}"),
        Event::Agent { session, event } => format!("{session} {event:?}"),
        _ => String::new(),
    };
    format!("{} {details}", coverage::name_of(event))
}

pub fn describe_instruction(instruction: &Instruction) -> Option<String> {
    let line = match instruction {
        Instruction::ShowAsk(record) => {
            let Card { key, id, heading, body, .. } = &record.card;
            format!(
                "card {key}, id {id}, {heading} {body:?}: {:?} {:?}",
                record.stage, record.outcome
            )
        }
        Instruction::ShowNotice(notice) => {
            format!("notice {}: {:?}", notice.card.key, notice.status)
        }
        Instruction::Press(press) => {
            format!("press {:?} in pane {}", press.input, press.snapshot.pane.number)
        }
        Instruction::Respond(request, response) => format!("respond to {request:?}: {response:?}"),
        Instruction::Drive(_, command) => format!("drive {command:?}"),
        Instruction::Run(chosen) => format!("run {}", chosen.command),
        Instruction::Publish(Update::Session(session, event))
            if *event != SessionEvent::Changed =>
        {
            format!("publish {session} {event:?}")
        }
        _ => return None,
    };
    Some(format!("    {line}"))
}
