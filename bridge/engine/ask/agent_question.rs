//! Turns an agent's question into a prompt like those of a screen, and its answer into a response.

use pane_parser::{Answer, Choice, Kind, Meaning, Prompt, Role};
use rust_i18n::t;

use crate::model::{AgentQuestion, AgentRequest, AgentResponse, AskRequest, Grant};
use crate::rules::Rule;

/// The options of a permission, in the order of its card.
#[derive(Clone, Copy, PartialEq)]
enum Permission {
    Allow,
    Deny,
    AllowForConversation,
    AllowAlways,
}

impl Permission {
    /// The lasting options are there only if some rule would allow the call.
    fn all(suggested: &[Rule]) -> &'static [Permission] {
        use Permission::*;
        if suggested.is_empty() {
            &[Allow, Deny]
        } else {
            &[Allow, Deny, AllowForConversation, AllowAlways]
        }
    }

    fn option(self, takes_reason: bool, suggested: &[Rule]) -> Choice {
        let mut option = choice(&match self {
            Permission::Allow => t!("agent.allow"),
            Permission::Deny => t!("button.deny"),
            Permission::AllowForConversation => t!("agent.allow_session"),
            Permission::AllowAlways => t!("agent.allow_always"),
        });
        option.meaning = Some(if self == Permission::Deny { Meaning::No } else { Meaning::Yes });
        option.lasting = matches!(self, Permission::AllowForConversation | Permission::AllowAlways);
        option.description = option
            .lasting
            .then(|| suggested.iter().map(Rule::in_words).collect::<Vec<_>>().join(" "));
        if self == Permission::Deny && takes_reason {
            option.role = Role::TakesNote;
        }
        option
    }
}

pub fn prompt(request: &AskRequest, suggested: &[Rule]) -> Prompt {
    let mut prompt = Prompt::default();
    let option = |permission: &Permission| permission.option(request.takes_reason, suggested);
    prompt.options = Permission::all(suggested).iter().map(option).collect();
    match &request.question {
        AgentQuestion::Permission(call) => {
            let question = match (call.widens_rights, call.paths.is_empty()) {
                (false, _) => "agent.permission",
                (true, true) => "agent.leave_sandbox",
                (true, false) => "agent.change_rights",
            };
            prompt.question = t!(question, tool = call.title()).into();
            prompt.context = call.shown().to_owned();
            prompt.context_hidden = call.is_partial;
        }
        AgentQuestion::Plan(plan) => {
            prompt.question = t!("agent.plan").into();
            prompt.context = plan.clone();
        }
        AgentQuestion::Choice { question, options, is_multi } => {
            prompt.question = question.clone();
            prompt.dismissible = true;
            prompt.kind = if options.is_empty() {
                Kind::Text
            } else if *is_multi {
                Kind::Multi
            } else {
                Kind::Single
            };
            // The agent may set only an option's label and description.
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

/// Gives the response for an answer to [`prompt`], and the rules that the answer grants.
pub fn response(
    request: &AgentRequest,
    suggested: &[Rule],
    answer: Answer,
) -> (AgentResponse, Option<Grant>) {
    let Answer::Give { options: chosen, text } = answer else {
        return (AgentResponse::Deny("The user has declined to answer.".into()), None);
    };
    if let AgentQuestion::Choice { options, .. } = &request.ask.question {
        let picked = options.iter().enumerate().filter(|(index, _)| chosen.contains(index));
        let labels = picked.map(|(_, option)| option.label.clone()).collect();
        return (
            AgentResponse::Chosen { labels, text: text.filter(|text| !text.is_empty()) },
            None,
        );
    }
    let grant = |conversation| Some(Grant { rules: suggested.to_vec(), conversation });
    let refusal =
        match (chosen.first().and_then(|index| Permission::all(suggested).get(*index)), text) {
            (Some(Permission::Allow), _) => return (AgentResponse::Allow, None),
            (Some(Permission::AllowForConversation), _) => {
                return (AgentResponse::Allow, grant(Some(request.conversation.clone())));
            }
            (Some(Permission::AllowAlways), _) => return (AgentResponse::Allow, grant(None)),
            (_, Some(reason)) => format!("The user has refused this, and says: {reason}"),
            (_, None) => "The user has refused this. Do not try it another way.".into(),
        };
    (AgentResponse::Deny(refusal), None)
}

fn choice(label: &str) -> Choice {
    let mut choice = Choice::default();
    label.clone_into(&mut choice.label);
    choice
}
