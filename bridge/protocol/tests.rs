//! Some messages hold types of the engine, so a change there can change the protocol unnoticed.

use engine::conversation::{Recorded, TranscriptEvent};
use engine::model::{
    AgentInfo, AgentQuestion, AgentResponse, AskRequest, Channel, DriverCommand, DriverStatus,
    SendResult, Task, TurnResult,
};
use engine::rules::ToolCall;
use serde_json::json;

use super::Query;
use super::agent::{AgentMessage, DriverReport, Report, Sender};
use super::connection::VERSION;

#[test]
fn the_lines_of_a_driver_change_only_with_the_version() {
    let question = AgentQuestion::Permission(ToolCall::default());
    let ask = AskRequest {
        channel: Channel::Protocol,
        question,
        takes_reason: true,
        only_rules_can_answer: false,
    };
    let status = DriverStatus { said: Some(TurnResult::default()), ..DriverStatus::default() };
    let started = Report::TurnStarted {
        hook_answers: false,
        is_command: false,
        info: Some(AgentInfo::default()),
    };
    let lines = [
        json!(Query::Agent {
            sender: Sender::default(),
            message: Box::new(AgentMessage::Ask(ask))
        }),
        json!(AgentMessage::Report(started)),
        json!([DriverReport::Status(status), DriverReport::Done(SendResult::Sent)]),
        json!([DriverCommand::Do(Task::Message("hello".into())), DriverCommand::Stop]),
        json!([AgentResponse::Allow, AgentResponse::Deny("no".into()), AgentResponse::Pass]),
        json!(DriverReport::Recorded {
            conversation: "c".into(),
            events: vec![TranscriptEvent::new("1", 2, Recorded::Message("hello".into()))]
        }),
    ];
    let lines = lines.map(|line| line.to_string() + "\n").concat();
    assert_eq!((VERSION, lines.as_str()), (1, include_str!("version_1.jsonl")));
}
