//! The one task that owns the engine. It stores each transition, and only then acts on it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use engine::model::{AskRecord, Verdict};
use engine::secrets::Masker;
use engine::terminal::{PaneId, ServerId};
use engine::{
    AgentEvent, AgentRequest, DriverCommand, Effects, Engine, Event, Refusal, SavedSession,
    SendResult, SessionView, WaitingAsk,
};
use pane_parser::Answer;
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::publisher::CardPublisher;
use super::socket;
use crate::clock;
use crate::config::Config;
use crate::store::Store;
use crate::tmux::TmuxCommand;

const ASK_AGAIN: Duration = Duration::from_millis(100);
const HOUSEKEEPING: Duration = Duration::from_secs(60);

/// A refusal, or else the outcome to wait for, if the event was an answer.
pub type Taken = Result<oneshot::Receiver<Verdict>, Refusal>;

/// What the rest of the runtime wants from the engine.
pub enum EngineQuery {
    Event(Event, oneshot::Sender<Taken>),
    List(oneshot::Sender<Value>),
    Waiting(oneshot::Sender<Vec<WaitingAsk>>),
    Sessions(oneshot::Sender<Vec<SessionView>>),
    Outages(oneshot::Sender<Vec<(ServerId, String)>>),
    IsDelivering(oneshot::Sender<bool>),
    Close(PaneId),
    /// With the way back for its answer.
    AgentRequest(Box<AgentRequest>, oneshot::Sender<Option<Answer>>),
    Driver(PaneId, mpsc::UnboundedSender<DriverCommand>),
}

/// The way to the hub.
#[derive(Clone)]
pub struct EngineHandle(pub mpsc::Sender<EngineQuery>);

impl EngineHandle {
    /// `None` while the bridge is stopping.
    pub async fn call<T>(&self, call: impl FnOnce(oneshot::Sender<T>) -> EngineQuery) -> Option<T> {
        let (sender, reply) = oneshot::channel();
        self.0.send(call(sender)).await.ok()?;
        reply.await.ok()
    }

    pub async fn sessions(&self) -> Vec<SessionView> {
        self.call(EngineQuery::Sessions).await.unwrap_or_default()
    }

    /// The sessions as soon as they pass `test`, or else as they are after that long.
    pub async fn sessions_once(
        &self,
        patience: Duration,
        test: impl Fn(&[SessionView]) -> bool,
    ) -> Vec<SessionView> {
        let end = clock::now().steady + patience;
        loop {
            let sessions = self.sessions().await;
            if test(&sessions) || clock::now().steady >= end {
                return sessions;
            }
            tokio::time::sleep(ASK_AGAIN).await;
        }
    }

    pub async fn send(&self, event: Event) -> Taken {
        let taken = self.call(|taken| EngineQuery::Event(event, taken)).await;
        taken.unwrap_or_else(|| Err(Refusal::notice(rust_i18n::t!("refusal.unreachable"))))
    }
}

pub struct EngineTask {
    engine: Engine,
    masker: Arc<Masker>,
    store: Store,
    sources: BTreeMap<ServerId, mpsc::UnboundedSender<TmuxCommand>>,
    petitioners: HashMap<u64, oneshot::Sender<Option<Answer>>>,
    drivers: BTreeMap<PaneId, mpsc::UnboundedSender<DriverCommand>>,
    publisher: CardPublisher,
    /// Who waits for the outcome of each decision.
    waiting: HashMap<String, oneshot::Sender<Verdict>>,
    /// The last state of each ask and session that the store has refused.
    unsaved: Vec<AskRecord>,
    unsaved_memories: BTreeMap<PaneId, Option<SavedSession>>,
}

impl EngineTask {
    pub fn new(store: Store, publisher: CardPublisher, config: &Config) -> Self {
        let masker = Arc::new(config.masker());
        EngineTask {
            engine: Engine::new(masker.clone(), config.grace(), StdRng::from_os_rng())
                .marking(config.irreversible()),
            masker,
            store,
            sources: BTreeMap::new(),
            petitioners: HashMap::new(),
            drivers: BTreeMap::new(),
            publisher,
            waiting: HashMap::new(),
            unsaved: Vec::new(),
            unsaved_memories: BTreeMap::new(),
        }
    }

    pub fn add_source(&mut self, server: ServerId) -> mpsc::UnboundedReceiver<TmuxCommand> {
        let (sender, orders) = mpsc::unbounded_channel();
        self.sources.insert(server, sender);
        orders
    }

    pub async fn run(
        mut self,
        mut events: mpsc::Receiver<Event>,
        mut calls: mpsc::Receiver<EngineQuery>,
    ) {
        let mut housekeeping = tokio::time::interval(HOUSEKEEPING);
        loop {
            tokio::select! {
                Some(event) = events.recv() => self.handle(event).await,
                Some(call) = calls.recv() => self.answer(call).await,
                _ = housekeeping.tick() => {
                    if let Err(error) = self.store.prune(clock::now().unix).await {
                        tracing::warn!("cannot prune old asks: {error:#}");
                    }
                    self.save(&[], Vec::new()).await;
                }
            }
        }
    }

    pub async fn handle(&mut self, event: Event) {
        let effects = self.engine.handle(event, clock::now());
        self.carry_out(effects).await;
    }

    async fn answer(&mut self, call: EngineQuery) {
        match call {
            EngineQuery::List(listed) => {
                _ = listed.send(socket::listing(&self.engine, &self.masker))
            }
            EngineQuery::Waiting(listed) => _ = listed.send(self.engine.waiting()),
            EngineQuery::Sessions(listed) => _ = listed.send(self.engine.sessions()),
            EngineQuery::Outages(listed) => _ = listed.send(self.engine.outages()),
            EngineQuery::IsDelivering(said) => _ = said.send(self.engine.is_delivering()),
            EngineQuery::Close(pane) => self.order(&pane.clone(), TmuxCommand::Close(pane)),
            EngineQuery::AgentRequest(petition, answer) => {
                self.petitioners.insert(petition.id, answer);
                self.handle(Event::AgentRequest(petition)).await;
            }
            EngineQuery::Driver(pane, orders) => {
                self.drivers.retain(|_, orders| !orders.is_closed());
                self.drivers.insert(pane, orders);
            }
            EngineQuery::Event(event, taken) => {
                let mut effects = self.engine.handle(event, clock::now());
                let (sender, verdict) = oneshot::channel();
                if let Some(decision) =
                    effects.records.iter().find_map(|record| record.decision.as_ref())
                {
                    self.waiting.insert(decision.id.clone(), sender);
                }
                let refusal = effects.refusal.take();
                // Stored first: the caller may go on to tell a person that it is done.
                self.carry_out(effects).await;
                _ = taken.send(refusal.map_or(Ok(verdict), Err));
            }
        }
    }

    async fn carry_out(&mut self, effects: Effects) {
        let has_news = !effects.records.is_empty() || !effects.memories.is_empty();
        let has_deed =
            effects.press.is_some() || effects.order.is_some() || !effects.answers.is_empty();
        let is_stored =
            (has_news || has_deed) && self.save(&effects.records, effects.memories).await;
        for note in &effects.notes {
            self.publisher.announce(note, &self.store).await;
        }
        for record in effects.records {
            self.publisher.show(&record);
            let AskRecord { card, decision, .. } = record;
            if let Some((id, verdict)) =
                decision.and_then(|decision| Some((decision.id, decision.verdict?)))
            {
                tracing::debug!("{}: {}", card.heading, verdict.name);
                if let Some(waiting) = self.waiting.remove(&id) {
                    _ = waiting.send(verdict);
                }
            }
        }
        for (pane, after) in effects.captures {
            self.order(&pane.clone(), TmuxCommand::Capture(pane, after));
        }
        for (petition, answer) in effects.answers {
            if answer.is_some() && !is_stored {
                Box::pin(
                    self.handle(Event::AnswerSent { petition, result: SendResult::NotStored }),
                )
                .await;
            } else if let Some(petitioner) = self.petitioners.remove(&petition) {
                _ = petitioner.send(answer);
            }
        }
        if let Some((pane, order)) = effects.order {
            let is_sent = is_stored
                && self.drivers.get(&pane).is_some_and(|driver| driver.send(order).is_ok());
            if !is_sent {
                let heard = AgentEvent::Obeyed(if is_stored {
                    SendResult::Unknown
                } else {
                    SendResult::NotStored
                });
                Box::pin(self.handle(Event::AgentEvent { pane, heard })).await;
            }
        }
        if let Some(press) = effects.press {
            let pane = press.snapshot.pane.clone();
            if is_stored {
                self.order(&pane, TmuxCommand::Press(press));
            } else {
                // After a crash, nothing would show that this key had been sent.
                Box::pin(self.handle(Event::KeySent { pane, result: SendResult::NotStored })).await;
            }
        }
    }

    async fn save(
        &mut self,
        records: &[AskRecord],
        memories: Vec<(PaneId, Option<SavedSession>)>,
    ) -> bool {
        let had_failed = !self.unsaved.is_empty() || !self.unsaved_memories.is_empty();
        self.unsaved.retain(|old| records.iter().all(|new| new.card.key != old.card.key));
        self.unsaved.extend_from_slice(records);
        self.unsaved_memories.extend(memories);
        let saved = self.store.save(&self.unsaved, &self.unsaved_memories, clock::now().unix).await;
        match &saved {
            Ok(()) => (self.unsaved, self.unsaved_memories) = Default::default(),
            Err(_) if had_failed => {}
            Err(error) => {
                tracing::error!("no key is sent until the state folder can be written: {error}")
            }
        }
        saved.is_ok()
    }

    fn order(&self, pane: &PaneId, order: TmuxCommand) {
        if let Some(source) = self.sources.get(&pane.server()) {
            _ = source.send(order);
        }
    }
}
