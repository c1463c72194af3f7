//! An agent's question: to the rules first, and then to a person.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, ensure};
use bots::Card;
use rust_i18n::t;
use serde::de::IgnoredAny;
use tokio::sync::oneshot;

use super::Agents;
use super::prompts::{self, Grant};
use crate::agents::message::{Asking, Question, Response, Whence};
use crate::agents::tools;
use crate::clock;
use crate::command::notice;
use crate::engine::{
    Actor, Channel, Decision, Event, Heard, Look, Origin, Petition, Pressed, REPLY, Record, Verdict,
};
use crate::rules::{self, Action, Call, Obstacle, Rule, Setting};
use crate::runtime::hub;
use crate::runtime::wire::Wire;

const RECEIPT: Duration = Duration::from_secs(5);
const MAX_OPTIONS: usize = 100;

impl Agents {
    pub(super) async fn ask(
        &self,
        mut wire: Wire,
        whence: &Whence,
        look: Arc<Look>,
        asking: Asking,
    ) -> Result<()> {
        if let Err(fault) = check(&asking.question) {
            return wire.send_reply(Err::<(), _>(fault)).await;
        }
        let (mut suggested, mut is_irreversible) = (Vec::new(), None);
        if let Question::Permission(call) = &asking.question {
            // Under a driver, this is the only moment at which the agent waits before a call.
            if asking.channel == Channel::Protocol {
                let folder = Path::new(&whence.folder);
                let named = tools::named_files(call, folder);
                self.turns
                    .call_starts(&look, folder, &whence.conversation, Vec::new(), &named)
                    .await;
            }
            let granted = self.store.grants(clock::now().unix).await.unwrap_or_default();
            let rules: Vec<Rule> = self
                .rules
                .iter()
                .cloned()
                .chain(granted.into_iter().map(|grant| grant.rule))
                .collect();
            let job =
                (look.status.origin == Origin::Run).then_some(look.status.started_for.as_str());
            let setting = Setting {
                folder: Path::new(&whence.folder),
                job,
                conversation: &whence.conversation,
            };
            let ruling = rules::decide(call, setting, &rules, &self.irreversible);
            let mut record =
                self.record_of(call, &look, asking.channel, ruling.action, &ruling.reasons());
            let response = match ruling.action {
                // What leaves no trace is left to a person.
                Action::Allow if self.save(&record).await => Some(Response::Allow),
                Action::Deny => Some(Response::Deny(format!(
                    "The user's rule {} denies this.",
                    ruling.reasons()
                ))),
                _ => None,
            };
            if let Some(response) = response {
                let name = if hand_over(&mut wire, response).await == Pressed::Sent {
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
            self.turns.call_waits(&look);
            if asking.is_for_rules {
                self.report(&look, Heard::Asks(call.clone())).await;
                return wire.send_reply(Ok(Response::Pass)).await;
            }
            is_irreversible = Some(ruling.obstacle == Some(Obstacle::Irreversible));
            // A rule is stored and shown as it is, so it must hold no secret.
            if ruling.suggested.iter().all(|rule| self.masker.find(&rule.to_string()).is_empty()) {
                suggested = ruling.suggested;
            }
        }

        let id = self.petitions.fetch_add(1, Ordering::Relaxed);
        let prompt = prompts::prompt(&asking, &suggested);
        let (sender, answer) = oneshot::channel();
        let petition = Petition { id, look, channel: asking.channel, prompt, is_irreversible };
        _ = self.hub.0.send(hub::Call::Petition(Box::new(petition), sender)).await;
        let answer = tokio::select! {
            biased;
            _ = wire.receive::<IgnoredAny>() => return self.hub.send(Event::Withdrawn(id)).await.map(drop).map_err(Into::into),
            answer = answer => answer?,
        };
        let Some(answer) = answer else { return wire.send_reply(Ok(Response::Pass)).await };
        let (response, grant) = prompts::response(&asking.question, answer);
        if let Some(grant) = grant {
            let conversation = (grant == Grant::Session).then_some(whence.conversation.as_str());
            if let Err(error) = self.store.grant(&suggested, conversation, clock::now().unix).await
            {
                tracing::warn!(
                    "a rule was not stored, and its call is allowed just once: {error:#}"
                );
            }
        }
        let result = hand_over(&mut wire, response).await;
        Ok(self.hub.send(Event::Handed { petition: id, result }).await.map(drop)?)
    }

    /// For the audit trail alone.
    fn record_of(
        &self,
        call: &Call,
        look: &Look,
        channel: Channel,
        action: Action,
        reasons: &str,
    ) -> Record {
        let mask = |text: &str| self.masker.mask(text);
        let card = Card {
            heading: mask(&look.heading()),
            body: mask(&call.detail),
            ..notice("", mask(&t!("agent.permission", tool = call.tool)))
        };
        let decision = Decision {
            id: card.key.clone(),
            actor: Actor { service: rules::SERVICE, name: mask(reasons), ..Actor::default() },
            answer: t!(if action == Action::Allow { "agent.allow" } else { "button.deny" }).into(),
            keys: vec![REPLY.into()],
            verdict: None,
        };
        Record::closed(card, decision, look, channel, clock::now().unix, &self.masker)
    }

    async fn save(&self, record: &Record) -> bool {
        self.store
            .save(std::slice::from_ref(record), &BTreeMap::new(), clock::now().unix)
            .await
            .is_ok()
    }
}

fn check(question: &Question) -> Result<()> {
    if let Question::Choice { question, options, .. } = question {
        ensure!(options.len() <= MAX_OPTIONS, "a question can have at most {MAX_OPTIONS} options");
        let mut texts = options.iter().map(|option| &option.label).chain([question]);
        ensure!(
            texts.all(|text| !text.trim().is_empty()),
            "the question and its options must not be empty"
        );
    }
    Ok(())
}

async fn hand_over(wire: &mut Wire, response: Response) -> Pressed {
    let exchange = async {
        wire.send_reply(Ok(response)).await?;
        wire.receive::<()>().await
    };
    if matches!(tokio::time::timeout(RECEIPT, exchange).await, Ok(Ok(()))) {
        Pressed::Sent
    } else {
        Pressed::Unknown
    }
}
