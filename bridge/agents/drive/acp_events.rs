//! Translates the updates of the Agent Client Protocol into the events of a conversation.

use agent_client_protocol::v1::schema as acp;
use engine::conversation::{Recorded, Todo, TodoState, Usage};
use serde_json::Value;

/// Gives the step for a call, and its end if it has ended.
pub(super) fn of_call(call: &acp::ToolCallUpdateFields) -> Vec<Recorded> {
    let input = call.raw_input.as_ref().unwrap_or(&Value::Null);
    let tool = match call.kind.unwrap_or_default() {
        acp::ToolKind::Execute => "Bash",
        acp::ToolKind::Read => "Read",
        acp::ToolKind::Edit => "Edit",
        acp::ToolKind::Delete => "Delete",
        acp::ToolKind::Move => "Move",
        acp::ToolKind::Search => "Search",
        acp::ToolKind::Fetch => "WebFetch",
        _ => call.name.as_deref().unwrap_or("Tool"),
    };
    let file = call.locations.iter().flatten().next().and_then(|location| location.path.to_str());
    let is_on_file = matches!(tool, "Read" | "Edit" | "Delete" | "Move");
    let subject =
        input["command"].as_str().or(file.filter(|_| is_on_file)).or(call.title.as_deref());
    // A request brings its whole call itself, so the step needs no input.
    let step = subject.map(|subject| Recorded::Call {
        tool: tool.into(),
        subject: subject.into(),
        input: Value::Null,
    });
    let end = match call.status {
        Some(acp::ToolCallStatus::Completed) => Some(Recorded::CallEnded { has_failed: false }),
        Some(acp::ToolCallStatus::Failed) => Some(Recorded::CallEnded { has_failed: true }),
        _ => None,
    };
    step.into_iter().chain(end).collect()
}

pub(super) fn of_update(update: acp::SessionUpdate) -> Option<Recorded> {
    Some(match update {
        acp::SessionUpdate::Plan(plan) => {
            Recorded::Todos(plan.entries.into_iter().map(todo).collect())
        }
        acp::SessionUpdate::SessionInfoUpdate(info) => {
            Recorded::Title { text: info.title.take()?, is_by_person: false }
        }
        acp::SessionUpdate::UsageUpdate(usage) => {
            // A model without a price costs zero.
            let cost = usage.cost.filter(|cost| cost.currency == "USD" && cost.amount > 0.0);
            Recorded::Usage(Usage {
                context_tokens: Some(usage.used),
                context_window: Some(usage.size).filter(|size| *size > 0),
                cost: cost.map(|cost| cost.amount),
                ..Usage::default()
            })
        }
        _ => return None,
    })
}

fn todo(entry: acp::PlanEntry) -> Todo {
    let state = match entry.status {
        acp::PlanEntryStatus::Completed => TodoState::Completed,
        acp::PlanEntryStatus::InProgress => TodoState::InProgress,
        _ => TodoState::Pending,
    };
    Todo { text: entry.content, state }
}
