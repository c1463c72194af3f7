//! Every request of an agent goes to the rules first, which may answer it without a person.

use std::collections::BTreeMap;

use rust_i18n::t;

use crate::context::Context;
use crate::effects::Response;
use crate::ids::RequestId;
use crate::model::{
    AgentQuestion, AgentRequest, AgentResponse, AuditEntry, Author, Decision, Outcome, REPLY,
    SendResult, Verdict,
};
use crate::rules::{self, Action, CallSite, Obstacle, Rule};

/// What the rules have found out about a call that a person must decide.
#[derive(Default)]
pub struct Advice {
    /// The rules that would allow the call, for the card's lasting options.
    pub suggested: Vec<Rule>,
    /// This is `None` for a question that is no tool call, which is judged by its words.
    pub is_irreversible: Option<bool>,
}

/// The requests that a rule has answered, until it is known what became of the response.
#[derive(Default)]
pub struct Ruled(BTreeMap<RequestId, (AgentRequest, AuditEntry)>);

impl Ruled {
    /// Answers the request if a rule decides it. Otherwise it gives the request back, for a person.
    pub fn apply_rules(
        &mut self,
        request: AgentRequest,
        context: &mut Context,
    ) -> Option<(AgentRequest, Advice)> {
        let AgentQuestion::Permission(call) = &request.ask.question else {
            return Some((request, Advice::default()));
        };
        let policy = context.policy;
        let all_rules = [&policy.rules[..], &request.granted[..]].concat();
        let setting = CallSite {
            folder: &request.folder,
            job: request.session.job.as_deref(),
            conversation: &request.conversation,
        };
        let ruling = rules::decide(call, setting, &all_rules, &policy.irreversible);
        let (response, answer) = match ruling.action {
            // A note's versions say who has written it, and searches would bury the audit trail.
            Action::Allow if call.declared.as_ref().is_some_and(|own| own.is_built_in) => {
                let response = AgentResponse::Allow;
                context.effects.responses.push(Response {
                    request: request.id,
                    response,
                    needs_store: false,
                });
                return None;
            }
            Action::Allow => (AgentResponse::Allow, t!("agent.allow")),
            Action::Deny => {
                let reason = format!("The user's rule {} denies this.", ruling.reasons());
                (AgentResponse::Deny(reason), t!("button.deny"))
            }
            Action::Ask => {
                let is_irreversible = Some(ruling.obstacle == Some(Obstacle::Irreversible));
                // A granted rule is stored as it is, so it must hold no secret.
                let has_secret = ruling
                    .suggested
                    .iter()
                    .any(|rule| !policy.masker.find(&rule.to_string()).is_empty());
                let suggested = if has_secret { Vec::new() } else { ruling.suggested };
                return Some((request, Advice { suggested, is_irreversible }));
            }
        };
        let decision = Decision {
            id: context.new_id(),
            author: Author {
                service: rules::SERVICE.into(),
                name: ruling.reasons(),
                ..Author::default()
            },
            answer: answer.into(),
            keys: vec![REPLY.into()],
            verdict: None,
        };
        let question = t!("agent.permission", tool = call.title());
        let mut entry = AuditEntry::new(&request.session, request.ask.channel, question, decision);
        entry.context.clone_from(&call.detail);
        context.audit(entry.clone());
        // A rule allows a call only once the audit entry is stored. It denies in any case.
        let needs_store = response == AgentResponse::Allow;
        context.effects.responses.push(Response { request: request.id, response, needs_store });
        self.0.insert(request.id, (request, entry));
        None
    }

    /// Completes the audit entry. If the response was held back, this gives the request for a
    /// person.
    pub fn answer_sent(
        &mut self,
        id: RequestId,
        result: SendResult,
        context: &mut Context,
    ) -> Option<AgentRequest> {
        let (request, mut entry) = self.0.remove(&id)?;
        let outcome = match result {
            SendResult::Sent => Outcome::Answered,
            SendResult::NotStored => {
                entry.decision.keys.clear();
                Outcome::NotStored
            }
            _ => Outcome::Unconfirmed,
        };
        entry.decision.verdict =
            Some(Verdict { is_done: outcome.is_done(), name: outcome.name(), text: String::new() });
        context.audit(entry);
        (outcome == Outcome::NotStored).then_some(request)
    }
}
