//! Answers Claude Code's permission requests, which are the same in a hook and in its protocol.

use std::path::Path;

use engine::model::{AgentQuestion, AgentResponse};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool_calls;

pub const QUESTIONS: &str = "AskUserQuestion";
pub const PLAN: &str = "ExitPlanMode";

#[derive(Deserialize)]
struct FormQuestion {
    question: String,
    options: Vec<pane_parser::Choice>,
    #[serde(default, rename = "multiSelect")]
    is_multi: bool,
}

/// Gives the decision in Claude Code's format, or `None` if no answer has come.
pub async fn decide(
    tool: &str,
    input: &Value,
    folder: &Path,
    ask: impl AsyncFn(AgentQuestion) -> AgentResponse,
) -> Option<Value> {
    let response = match tool {
        QUESTIONS => return fill_form(input, ask).await,
        PLAN => ask(AgentQuestion::Plan(input["plan"].as_str().unwrap_or("").to_owned())).await,
        _ => ask(AgentQuestion::Permission(tool_calls::named(tool, input, folder))).await,
    };
    match response {
        // Without `setMode`, Claude Code returns to whatever mode came before the plan.
        AgentResponse::Allow if tool == PLAN => Some(json!({
            "behavior": "allow",
            "updatedInput": input,
            "updatedPermissions": [{ "type": "setMode", "mode": "default", "destination": "session" }],
        })),
        AgentResponse::Allow => Some(json!({ "behavior": "allow" })),
        AgentResponse::Deny(reason) => Some(denial(&reason)),
        AgentResponse::Chosen { .. } | AgentResponse::Pass => None,
    }
}

pub fn denial(reason: &str) -> Value {
    json!({ "behavior": "deny", "message": reason })
}

/// Asks the form's questions one after another, each on a card of its own.
async fn fill_form(
    input: &Value,
    ask: impl AsyncFn(AgentQuestion) -> AgentResponse,
) -> Option<Value> {
    let questions =
        Vec::<FormQuestion>::deserialize(&input["questions"]).ok().filter(|all| !all.is_empty())?;
    let mut filled = input.clone();
    filled["answers"] = json!({});
    for FormQuestion { question, options, is_multi } in questions {
        let choice = AgentQuestion::Choice { question: question.clone(), options, is_multi };
        filled["answers"][&question] = match ask(choice).await {
            AgentResponse::Chosen { labels, text } => {
                labels.into_iter().chain(text).collect::<Vec<_>>().join(", ").into()
            }
            AgentResponse::Deny(reason) => return Some(denial(&reason)),
            AgentResponse::Allow | AgentResponse::Pass => return None,
        };
    }
    Some(json!({ "behavior": "allow", "updatedInput": filled }))
}
