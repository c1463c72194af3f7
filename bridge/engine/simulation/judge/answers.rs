//! An answer reaches the asking that was shown, at most once, and its card tells the truth.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bots::Card;
use pane_parser::Stop;
use rust_i18n::t;

use super::Judge;
use crate::ask::ButtonAction;
use crate::effects::KeyPress;
use crate::ids::RequestId;
use crate::model::{AgentRequest, AgentResponse, AskRecord, AuditEntry, Decision, Outcome};
use crate::simulation::agent::{ALLOWED, Call};
use crate::simulation::dialogs::LASTING;
use crate::simulation::disk::Disk;
use crate::simulation::people::{Tap, Way};
use crate::simulation::{ASKERS, HOOKED, OUTSIDE};
use crate::terminal::PaneId;

use crate::simulation::agent::{COMMANDS, DENIED};

#[derive(Default)]
pub struct Answers {
    /// The asking that each id was first drawn for.
    shown: HashMap<String, Option<usize>>,
    claims: [Option<Claim>; ASKERS],
    used_ids: BTreeSet<String>,
    /// What the bridge has told each asking, and the key of the card on which that was chosen.
    given: HashMap<usize, (String, Option<String>)>,
    /// The cards on which the user of each chat has changed a tick.
    ticked: BTreeSet<(usize, String)>,
    requests: BTreeMap<RequestId, SentRequest>,
}

/// The last answer that a person has given to an asker.
#[derive(Clone)]
struct Claim {
    key: String,
    decision: Decision,
    is_confirmed: bool,
    /// Whether a key of it has arrived.
    has_begun: bool,
}

struct SentRequest {
    asker: usize,
    serial: usize,
    /// The response that the rules call for, if they decide it: `true` is to allow.
    ruling: Option<bool>,
    /// The words of the option that the response stands for, and the key of its card.
    response: Option<(String, Option<String>)>,
}

pub fn asker_of(pane: Option<&PaneId>) -> usize {
    pane.map_or(OUTSIDE, |pane| pane.number as usize)
}

impl Judge {
    pub fn was_answered(&self, serial: usize) -> bool {
        self.answers.given.contains_key(&serial)
    }

    /// The asking that the record's buttons were drawn for.
    pub(super) fn serial_of(&mut self, record: &AskRecord) -> Option<usize> {
        let asker = asker_of(record.pane.as_ref());
        let in_text = |text: &str| text.split_once('#')?.1.split_whitespace().next()?.parse().ok();
        let serial = match asker {
            ..HOOKED => self.seen[asker],
            _ => in_text(&record.card.body).or_else(|| in_text(&record.card.question)),
        };
        *self.answers.shown.entry(record.card.id.clone()).or_insert(serial)
    }

    pub(super) fn review_ask(&mut self, record: &AskRecord) {
        let serial = self.serial_of(record);
        if record.is_held {
            self.count("held_card");
        }
        if let Some(tap) = self.tap.clone() {
            self.review_tap(&tap, record);
        }
        let given = serial.and_then(|serial| self.answers.given.get(&serial));
        // An agent's dialog can have a second card, after the first has lost its connection.
        let is_program = asker_of(record.pane.as_ref()) < HOOKED;
        let given = given.filter(|(_, key)| is_program || key.as_ref() == Some(&record.card.key));
        let says_not_sent = match record.outcome {
            Some(Outcome::Answered) => {
                let decided = record.decision.as_ref().map(answer_of);
                let is_true = given.is_some_and(|(answer, _)| Some(answer.as_str()) == decided);
                return self.require(is_true, "a card says answered, and it was not");
            }
            Some(Outcome::Stopped(Stop::MayNeedEnter | Stop::NoEffect)) => false,
            Some(Outcome::MovedOn | Outcome::Gone | Outcome::Withdrawn) => true,
            Some(
                Outcome::NotStored | Outcome::Interrupted | Outcome::Unread | Outcome::Stopped(_),
            ) => record.decision.is_some(),
            _ => false,
        };
        self.require(
            !says_not_sent || given.is_none(),
            "a card says that nothing was sent, and it was",
        );
    }

    fn review_tap(&mut self, tap: &Tap, record: &AskRecord) {
        let ticker = (tap.chat, record.card.key.clone());
        let Some(decision) = &record.decision else {
            self.answers.ticked.insert(ticker);
            return;
        };
        let action = tap.action.parse();
        let is_same_id = tap.card.id == decision.id;
        let is_lasting = [t!("agent.allow_session"), t!("agent.allow_always"), LASTING.into()]
            .contains(&tap.label.as_str().into());
        let is_that_option = tap.label == decision.answer && !is_lasting;
        let is_meant = match (tap.way, action) {
            // A typed answer names a card and not an id, so it is held to the card's words.
            (Way::Reply | Way::Remark, _) => {
                !is_lasting
                    && as_on_screen(&tap.label) == as_on_screen(&decision.answer)
                    && asks_the_same(&tap.card, &record.card)
            }
            (_, Ok(ButtonAction::Submit { .. })) => {
                is_same_id
                    && (self.answers.ticked.contains(&ticker)
                        || answer_of(decision) == ticks(&tap.card))
            }
            (_, Ok(ButtonAction::Confirm { .. })) => {
                is_same_id && tap.label == t!("button.confirm", answer = decision.answer)
            }
            (_, Ok(ButtonAction::Key(_))) => is_same_id,
            _ => is_same_id && is_that_option,
        };
        self.require(is_meant, "the answer is not the one that was tapped for");
        let is_confirmed = matches!(action, Ok(ButtonAction::Confirm { .. }));
        let claim = Claim {
            key: record.card.key.clone(),
            decision: decision.clone(),
            is_confirmed,
            has_begun: false,
        };
        self.answers.claims[asker_of(record.pane.as_ref())] = Some(claim);
    }

    pub(super) fn review_press(&self, press: &KeyPress, disk: &Disk) {
        let claim = self.answers.claims[press.snapshot.pane.number as usize].as_ref();
        self.require(
            claim.is_some_and(|claim| disk.has_intent(&claim.decision.id)),
            "a key was sent before its intent was stored",
        );
    }

    pub fn key_arrived(&mut self, pane: usize, serial: Option<usize>, answer: Option<String>) {
        self.count("key");
        let claim = self.use_claim(pane, serial, true);
        if let Some((serial, answer)) = serial.zip(answer) {
            self.require(
                answer == answer_of(&claim.decision),
                "the program got another answer than the one chosen",
            );
            self.answers.given.insert(serial, (answer, Some(claim.key)));
        }
    }

    /// Checks that a person has answered this very asking. An answer can take several keys, but
    /// only one response.
    fn use_claim(&mut self, asker: usize, serial: Option<usize>, is_key: bool) -> Claim {
        self.require(self.answers.claims[asker].is_some(), "an answer was sent without a tap");
        let claim = self.answers.claims[asker].clone().unwrap();
        self.require(
            serial.is_some() && self.answers.shown[&claim.decision.id] == serial,
            "an answer reached another prompt than the one shown",
        );
        let is_first_use = self.answers.used_ids.insert(claim.decision.id.clone());
        self.require(is_first_use || is_key && claim.has_begun, "an ask was answered twice");
        self.answers.claims[asker] = Some(Claim { has_begun: true, ..claim.clone() });
        claim
    }

    pub fn request_sent(&mut self, request: &AgentRequest, asker: usize, call: &Call) {
        let is_granted =
            request.granted.iter().any(|rule| rule.command.as_deref() == Some(call.command));
        let ruling = match call.command {
            _ if asker == OUTSIDE => None,
            DENIED => Some(false),
            command => (command == ALLOWED || is_granted).then_some(true),
        };
        self.answers
            .requests
            .insert(request.id, SentRequest { asker, serial: call.serial, ruling, response: None });
    }

    pub(super) fn review_response(&mut self, id: RequestId, response: &AgentResponse, disk: &Disk) {
        let SentRequest { asker, serial, ruling, .. } = self.answers.requests[&id];
        let is_first = self.answers.requests[&id].response.is_none();
        if *response == AgentResponse::Pass {
            return self.require(
                !is_first || ruling != Some(false),
                "a call that a rule denies was let through",
            );
        }
        self.require(is_first, "a request got two responses");
        let has_tap = self.answers.claims[asker].as_ref().is_some_and(|claim| {
            self.answers.shown[&claim.decision.id] == Some(serial)
                && disk.has_intent(&claim.decision.id)
        });
        let is_allowed = *response == AgentResponse::Allow;
        let given = if has_tap {
            let claim = self.use_claim(asker, Some(serial), false);
            let is_meant = match response {
                AgentResponse::Chosen { labels, .. } => *labels == [claim.decision.answer.clone()],
                _ => {
                    is_allowed
                        != (claim.decision.answer == t!("button.deny")
                            || claim.decision.answer == t!("button.cancel"))
                }
            };
            self.require(
                is_meant && ruling != Some(false),
                "the agent got another answer than the one chosen",
            );
            (claim.decision.answer, Some(claim.key))
        } else {
            self.require(
                ruling == Some(is_allowed),
                "a response was sent without a stored tap or a rule",
            );
            let is_its = |entry: &AuditEntry| {
                entry.context.ends_with(&format!("#{serial}")) && entry.decision.verdict.is_none()
            };
            self.require(
                !is_allowed || disk.audit.values().any(is_its),
                "a rule has allowed a call without a trace",
            );
            self.count(if is_allowed { "rule_allowed" } else { "rule_denied" });
            (String::new(), None)
        };
        self.answers.requests.get_mut(&id).unwrap().response = Some(given);
    }

    /// The agent has taken this response, and no answer from its keyboard came first.
    pub fn response_arrived(&mut self, id: RequestId, response: &AgentResponse) {
        let request = &self.answers.requests[&id];
        if let Some(given) = request.response.clone().filter(|_| *response != AgentResponse::Pass) {
            let is_race = request.asker == HOOKED && given.1.is_some();
            self.answers.given.insert(request.serial, given);
            if is_race {
                self.count("phone_first");
            }
        }
    }

    pub(super) fn review_grant(&mut self) {
        self.count("grant");
        let is_confirming = self
            .tap
            .as_ref()
            .is_some_and(|tap| matches!(tap.action.parse(), Ok(ButtonAction::Confirm { .. })));
        let has_confirmed =
            self.answers.claims[HOOKED].as_ref().is_some_and(|claim| claim.is_confirmed);
        self.require(is_confirming || has_confirmed, "a rule was granted without a second tap");
    }
}

/// A hook that takes over the card of its dialog puts the same command into other words.
fn asks_the_same(one: &Card, other: &Card) -> bool {
    match COMMANDS.iter().find(|command| one.body.contains(**command)) {
        Some(command) => other.body.contains(command),
        None => one.question == other.question && one.body == other.body,
    }
}

/// A hook's card has its own words for the options of the dialog.
fn as_on_screen(label: &str) -> &str {
    match label {
        _ if label == t!("agent.allow") => "Yes",
        _ if label == t!("button.deny") => "No",
        _ => label,
    }
}

fn answer_of(decision: &Decision) -> &str {
    if decision.answer == t!("answer.nothing") { "" } else { &decision.answer }
}

fn ticks(card: &Card) -> String {
    let ticked = card.entries.iter().filter(|entry| entry.ticked == Some(true));
    ticked.map(|entry| entry.label.as_str()).collect::<Vec<_>>().join(", ")
}
