//! An agent's question: to the rules first, and then to a person.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, ensure};
use bots::Card;
use engine::command::notice;
use engine::model::{AskRecord, Author, Decision, Verdict};
use engine::rules::{self, Action, Obstacle, Rule, Setting, ToolCall};
use engine::terminal::{Origin, Snapshot};
use engine::{AgentEvent, AgentRequest, Channel, Event, REPLY, SendResult};
use rust_i18n::t;
use serde::de::IgnoredAny;
use tokio::sync::oneshot;

use super::Agents;
use super::prompts::{self, Grant};
use crate::agents::tools;
use crate::clock;
use crate::protocol::{AgentQuestion, AgentResponse, AskRequest, Connection, Sender};
use crate::runtime::engine_task;

const RECEIPT: Duration = Duration::from_secs(5);
const MAX_OPTIONS: usize = 100;

impl Agents {
    pub(super) async fn ask(
        &self,
        mut connection: Connection,
        sender: &Sender,
        snapshot: Arc<Snapshot>,
        asking: AskRequest,
    ) -> Result<()> {
        if let Err(fault) = check(&asking.question) {
            return connection.send_reply(Err::<(), _>(fault)).await;
        }
        let (mut suggested, mut is_irreversible) = (Vec::new(), None);
        if let AgentQuestion::Permission(call) = &asking.question {
            // Under a driver, this is the only moment at which the agent waits before a call.
            if asking.channel == Channel::Protocol {
                let folder = Path::new(&sender.folder);
                let named = tools::named_files(call, folder);
                self.turns
                    .call_starts(&snapshot, folder, &sender.conversation, Vec::new(), &named)
                    .await;
            }
            let granted = self.store.grants(clock::now().unix).await.unwrap_or_default();
            let rules: Vec<Rule> = self
                .rules
                .iter()
                .cloned()
                .chain(granted.into_iter().map(|grant| grant.rule))
                .collect();
            let job = (snapshot.status.origin == Origin::Run)
                .then_some(snapshot.status.started_for.as_str());
            let setting = Setting {
                folder: Path::new(&sender.folder),
                job,
                conversation: &sender.conversation,
            };
            let ruling = rules::decide(call, setting, &rules, &self.irreversible);
            let mut record =
                self.record_of(call, &snapshot, asking.channel, ruling.action, &ruling.reasons());
            let response = match ruling.action {
                // What leaves no trace is left to a person.
                Action::Allow if self.save(&record).await => Some(AgentResponse::Allow),
                Action::Deny => Some(AgentResponse::Deny(format!(
                    "The user's rule {} denies this.",
                    ruling.reasons()
                ))),
                _ => None,
            };
            if let Some(response) = response {
                let name = if hand_over(&mut connection, response).await == SendResult::Sent {
                    "answered"
                } else {
                    "unconfirmed"
                };
                record.decision.iter_mut().for_each(|decision| {
                    decision.verdict = Some(Verdict { is_done: true, name, text: String::new() })
                });
                self.save(&record).await;
                return Ok(());
            }
            self.turns.call_waits(&snapshot);
            if asking.is_for_rules {
                self.report(&snapshot, AgentEvent::Asks(call.clone())).await;
                return connection.send_reply(Ok(AgentResponse::Pass)).await;
            }
            is_irreversible = Some(ruling.obstacle == Some(Obstacle::Irreversible));
            // A rule is stored and shown as it is, so it must hold no secret.
            if ruling.suggested.iter().all(|rule| self.masker.find(&rule.to_string()).is_empty()) {
                suggested = ruling.suggested;
            }
        }

        let id = self.petitions.fetch_add(1, Ordering::Relaxed);
        let prompt = prompts::prompt(&asking, &suggested);
        let (reply, answer) = oneshot::channel();
        let petition =
            AgentRequest { id, snapshot, channel: asking.channel, prompt, is_irreversible };
        _ = self
            .engine
            .0
            .send(engine_task::EngineQuery::AgentRequest(Box::new(petition), reply))
            .await;
        let answer = tokio::select! {
            biased;
            _ = connection.receive::<IgnoredAny>() => return self.engine.send(Event::Withdrawn(id)).await.map(drop).map_err(Into::into),
            answer = answer => answer?,
        };
        let Some(answer) = answer else {
            return connection.send_reply(Ok(AgentResponse::Pass)).await;
        };
        let (response, grant) = prompts::response(&asking.question, answer);
        if let Some(grant) = grant {
            let conversation = (grant == Grant::Session).then_some(sender.conversation.as_str());
            if let Err(error) = self.store.grant(&suggested, conversation, clock::now().unix).await
            {
                tracing::warn!(
                    "a rule was not stored, and its call is allowed just once: {error:#}"
                );
            }
        }
        let result = hand_over(&mut connection, response).await;
        Ok(self.engine.send(Event::AnswerSent { petition: id, result }).await.map(drop)?)
    }

    /// For the audit trail alone.
    fn record_of(
        &self,
        call: &ToolCall,
        snapshot: &Snapshot,
        channel: Channel,
        action: Action,
        reasons: &str,
    ) -> AskRecord {
        let mask = |text: &str| self.masker.mask(text);
        let card = Card {
            heading: mask(&snapshot.heading()),
            body: mask(&call.detail),
            ..notice("", mask(&t!("agent.permission", tool = call.tool)))
        };
        let decision = Decision {
            id: card.key.clone(),
            author: Author {
                service: rules::SERVICE.into(),
                name: mask(reasons),
                ..Author::default()
            },
            answer: t!(if action == Action::Allow { "agent.allow" } else { "button.deny" }).into(),
            keys: vec![REPLY.into()],
            verdict: None,
        };
        AskRecord::closed(card, decision, snapshot, channel, clock::now().unix, &self.masker)
    }

    async fn save(&self, record: &AskRecord) -> bool {
        self.store
            .save(std::slice::from_ref(record), &BTreeMap::new(), clock::now().unix)
            .await
            .is_ok()
    }
}

fn check(question: &AgentQuestion) -> Result<()> {
    if let AgentQuestion::Choice { question, options, .. } = question {
        ensure!(options.len() <= MAX_OPTIONS, "a question can have at most {MAX_OPTIONS} options");
        let mut texts = options.iter().map(|option| &option.label).chain([question]);
        ensure!(
            texts.all(|text| !text.trim().is_empty()),
            "the question and its options must not be empty"
        );
    }
    Ok(())
}

async fn hand_over(connection: &mut Connection, response: AgentResponse) -> SendResult {
    let exchange = async {
        connection.send_reply(Ok(response)).await?;
        connection.receive::<()>().await
    };
    if matches!(tokio::time::timeout(RECEIPT, exchange).await, Ok(Ok(()))) {
        SendResult::Sent
    } else {
        SendResult::Unknown
    }
}
