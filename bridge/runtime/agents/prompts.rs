//! An agent's question as a prompt like those of a screen, and the answer to it as a response.

use engine::rules::Rule;
use pane_parser::{Answer, Choice, Kind, Meaning, Prompt, Role};
use rust_i18n::t;

use crate::protocol::{AgentQuestion, AgentResponse, AskRequest};

/// How long the rules that a card has shown are to last.
#[derive(Clone, Copy, PartialEq)]
pub enum Grant {
    Session,
    Folder,
}

/// The options of a permission, in order.
const PERMISSION: [(Meaning, Option<Grant>); 4] = [
    (Meaning::Yes, None),
    (Meaning::No, None),
    (Meaning::Yes, Some(Grant::Session)),
    (Meaning::Yes, Some(Grant::Folder)),
];

pub fn prompt(asking: &AskRequest, suggested: &[Rule]) -> Prompt {
    let mut prompt = Prompt::default();
    let permission = |(meaning, grant): (Meaning, Option<Grant>)| {
        let mut option = choice(&t!(match (meaning, grant) {
            (Meaning::No, _) => "button.deny",
            (_, None) => "agent.allow",
            (_, Some(Grant::Session)) => "agent.allow_session",
            (_, Some(Grant::Folder)) => "agent.allow_always",
        }));
        (option.meaning, option.lasting) = (Some(meaning), grant.is_some());
        option.description =
            grant.map(|_| suggested.iter().map(in_words).collect::<Vec<_>>().join(" "));
        option.role = if meaning == Meaning::No && asking.takes_reason {
            Role::TakesNote
        } else {
            Role::Plain
        };
        option
    };
    prompt.options = PERMISSION
        .into_iter()
        .filter(|(_, grant)| grant.is_none() || !suggested.is_empty())
        .map(permission)
        .collect();
    match &asking.question {
        AgentQuestion::Permission(call) => {
            let question = match (call.widens_rights, call.paths.is_empty()) {
                (false, _) => "agent.permission",
                (true, true) => "agent.leave_sandbox",
                (true, false) => "agent.change_rights",
            };
            prompt.question = t!(question, tool = call.tool).into();
            prompt.context.clone_from(&call.detail);
            prompt.context_hidden = call.is_partial;
        }
        AgentQuestion::Plan(plan) => {
            (prompt.question, prompt.context) = (t!("agent.plan").into(), plan.clone())
        }
        AgentQuestion::Choice { question, options, is_multi } => {
            (prompt.question, prompt.dismissible) = (question.clone(), true);
            prompt.kind = if options.is_empty() {
                Kind::Text
            } else if *is_multi {
                Kind::Multi
            } else {
                Kind::Single
            };
            // Only an option's words are the agent's to give.
            let plain = |given: &Choice| {
                let mut option = choice(&given.label);
                option.description = given.description.clone().filter(|text| !text.is_empty());
                option
            };
            let mut own_words = choice(&t!("button.write"));
            own_words.role = Role::Text;
            prompt.options = options
                .iter()
                .map(plain)
                .chain((!options.is_empty()).then_some(own_words))
                .collect();
            prompt.options.iter_mut().for_each(|option| option.checked = is_multi.then_some(false));
        }
    }
    prompt
}

pub fn response(question: &AgentQuestion, answer: Answer) -> (AgentResponse, Option<Grant>) {
    let Answer::Give { options: chosen, text } = answer else {
        return (AgentResponse::Deny("The user has declined to answer.".into()), None);
    };
    if let AgentQuestion::Choice { options, .. } = question {
        let labels = options.iter().enumerate().filter(|(index, _)| chosen.contains(index));
        return (
            AgentResponse::Chosen {
                labels: labels.map(|(_, option)| option.label.clone()).collect(),
                text: text.filter(|text| !text.is_empty()),
            },
            None,
        );
    }
    match (chosen.first().and_then(|index| PERMISSION.get(*index)), text) {
        (Some((Meaning::Yes, grant)), _) => (AgentResponse::Allow, *grant),
        (_, Some(reason)) => {
            (AgentResponse::Deny(format!("The user has refused this, and says: {reason}")), None)
        }
        (_, None) => (
            AgentResponse::Deny("The user has refused this. Do not try it another way.".into()),
            None,
        ),
    }
}

/// A rule that names only a tool allows far more than the call on the card.
fn in_words(rule: &Rule) -> String {
    let tool = rule.tool.as_deref().unwrap_or("");
    match (rule.allows_any_arguments(), tool) {
        (false, _) => rule.to_string(),
        (true, "Edit" | "Read" | "Glob" | "Grep" | "Delete" | "Move") => {
            format!("{} {rule}", t!("rules.any_file", tool = tool))
        }
        (true, _) => format!("{} {rule}", t!("rules.any_arguments", tool = tool)),
    }
}

fn choice(label: &str) -> Choice {
    let mut choice = Choice::default();
    label.clone_into(&mut choice.label);
    choice
}
