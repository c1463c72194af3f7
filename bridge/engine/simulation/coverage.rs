//! Names every kind of event, so that the test can insist that each one has happened.

use crate::event::{AnswerAttempt, Event, SessionCommand};
use crate::model::AgentEvent;

/// First the events, then the outcomes, and then the faults and races.
pub const EXPECTED: &str = "
    AskRestored SessionRestored Seen Listed Unreachable KeySent Tap Reply Remark CommandLine
    Queue Withdraw Release Stop Keypad Mute Watch Read Offer CommandSent Repost Amended Typed Whereabouts
    AgentRequest Withdrawn AnswerSent TurnStarted TurnGoesOn DialogShown CallRan FilesChanged
    TurnEnded DriverStatus DriverReplied DriverGone Audit Timeout Close Transcript

    answered handed key_taken changed unconfirmed typing not_stored interrupted moved_on withdrawn
    gone restarted reposted chosen expired forgotten message_withdrawn unread

    key dropped_key stale_key refusal restart held_card rule_allowed rule_denied grant
    keyboard_first phone_first message_delivered choice_after_restart upload progress
    message_in_turn";

/// These must happen in proportion: once in at most this many histories.
pub const FREQUENT: [(&str, u64); 6] = [
    ("key", 1),
    ("answered", 1),
    ("message_delivered", 2),
    ("message_checked", 2),
    ("last_tap_checked", 4),
    ("last_choice_checked", 20),
];

/// No arm is a wildcard, so a new kind of event does not compile until it has a name. Put that
/// name in [`EXPECTED`] too.
pub fn name_of(event: &Event) -> &'static str {
    match event {
        Event::AskRestored(_) => "AskRestored",
        Event::SessionRestored(..) => "SessionRestored",
        Event::Seen(_) => "Seen",
        Event::Listed { .. } => "Listed",
        Event::Unreachable { .. } => "Unreachable",
        Event::KeySent { .. } => "KeySent",
        Event::Answer { attempt, .. } => match attempt {
            AnswerAttempt::Tap { .. } => "Tap",
            AnswerAttempt::Reply { .. } => "Reply",
            AnswerAttempt::Remark { .. } => "Remark",
            AnswerAttempt::CommandLine { .. } => "CommandLine",
        },
        Event::Steer { command, .. } => match command {
            SessionCommand::Queue { .. } => "Queue",
            SessionCommand::Withdraw(_) => "Withdraw",
            SessionCommand::Release(_) => "Release",
            SessionCommand::Stop(_) => "Stop",
            SessionCommand::Close => "Close",
            SessionCommand::Keypad => "Keypad",
            SessionCommand::Mute(_) => "Mute",
            SessionCommand::Watch(_) => "Watch",
            SessionCommand::Read => "Read",
        },
        Event::Offer { .. } => "Offer",
        Event::CommandSent { .. } => "CommandSent",
        Event::Repost(_) => "Repost",
        Event::Amended { .. } => "Amended",
        Event::Typed(_) => "Typed",
        Event::Whereabouts(_) => "Whereabouts",
        Event::AgentRequest(_) => "AgentRequest",
        Event::Withdrawn(_) => "Withdrawn",
        Event::AnswerSent { .. } => "AnswerSent",
        Event::Agent { event, .. } => match event {
            AgentEvent::TurnStarted { .. } => "TurnStarted",
            AgentEvent::TurnGoesOn => "TurnGoesOn",
            AgentEvent::DialogShown(_) => "DialogShown",
            AgentEvent::CallRan(_) => "CallRan",
            AgentEvent::FilesChanged(_) => "FilesChanged",
            AgentEvent::TurnEnded(_) => "TurnEnded",
            AgentEvent::DriverStatus(_) => "DriverStatus",
            AgentEvent::DriverReplied(_) => "DriverReplied",
            AgentEvent::DriverGone => "DriverGone",
            AgentEvent::Transcript { .. } => "Transcript",
        },
        Event::Audit(_) => "Audit",
        // `pipelines` has histories of its own for these.
        Event::Focus(_) => "Focus",
        Event::Timeout => "Timeout",
    }
}
