//! The one task that owns the engine. It stores each transition, and only then acts on it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::control;
use super::outlets::Outlets;
use crate::clock;
use crate::engine::{
    Actor, Effects, Engine, Event, PaneId, Pressed, Record, Refusal, Request, Verdict, Waiting,
};
use crate::secrets::Masker;
use crate::store::Store;
use crate::tmux::Order;

const HOUSEKEEPING: Duration = Duration::from_secs(60);

/// What a service or the control socket wants from the engine.
pub enum Call {
    Request {
        actor: Actor,
        request: Request,
        /// Gets the refusal, or else the outcome to wait for.
        taken: oneshot::Sender<Result<oneshot::Receiver<Verdict>, Refusal>>,
    },
    List(oneshot::Sender<Value>),
    Waiting(oneshot::Sender<Vec<Waiting>>),
    Repost(String),
}

pub struct Hub {
    engine: Engine,
    masker: Arc<Masker>,
    store: Store,
    sources: HashMap<String, mpsc::UnboundedSender<Order>>,
    outlets: Outlets,
    /// Who waits for the outcome of each decision.
    waiting: HashMap<String, oneshot::Sender<Verdict>>,
    /// The last record of each ask that the store has refused.
    unsaved: Vec<Record>,
}

impl Hub {
    pub fn new(store: Store, masker: Masker) -> Self {
        let masker = Arc::new(masker);
        Hub {
            engine: Engine::new(masker.clone(), StdRng::from_os_rng()),
            masker,
            store,
            sources: HashMap::new(),
            outlets: Outlets::default(),
            waiting: HashMap::new(),
            unsaved: Vec::new(),
        }
    }

    pub fn add_source(&mut self, socket: String) -> mpsc::UnboundedReceiver<Order> {
        let (sender, orders) = mpsc::unbounded_channel();
        self.sources.insert(socket, sender);
        orders
    }

    pub fn show_on(&mut self, outlets: Outlets) {
        self.unsaved.iter().for_each(|record| outlets.show(&record.card));
        self.outlets = outlets;
    }

    pub async fn run(mut self, mut events: mpsc::Receiver<Event>, mut calls: mpsc::Receiver<Call>) {
        let mut housekeeping = tokio::time::interval(HOUSEKEEPING);
        loop {
            tokio::select! {
                Some(event) = events.recv() => self.handle(event).await,
                Some(call) = calls.recv() => self.answer(call).await,
                _ = housekeeping.tick() => {
                    if let Err(error) = self.store.prune(clock::now().unix).await {
                        tracing::warn!("cannot prune old asks: {error:#}");
                    }
                    self.save(&[]).await;
                }
            }
        }
    }

    pub async fn handle(&mut self, event: Event) {
        let effects = self.engine.handle(event, clock::now());
        self.carry_out(effects).await;
    }

    async fn answer(&mut self, call: Call) {
        match call {
            Call::List(listed) => _ = listed.send(control::listing(&self.engine, &self.masker)),
            Call::Waiting(listed) => _ = listed.send(self.engine.waiting()),
            Call::Repost(key) => self.handle(Event::Repost(key)).await,
            Call::Request { actor, request, taken } => {
                let mut effects =
                    self.engine.handle(Event::Request { actor, request }, clock::now());
                let (sender, verdict) = oneshot::channel();
                if let Some(decision) =
                    effects.records.iter().find_map(|record| record.decision.as_ref())
                {
                    self.waiting.insert(decision.id.clone(), sender);
                }
                _ = taken.send(effects.refusal.take().map_or(Ok(verdict), Err));
                self.carry_out(effects).await;
            }
        }
    }

    async fn carry_out(&mut self, effects: Effects) {
        let is_stored = effects.records.is_empty() || self.save(&effects.records).await;
        for Record { card, decision, .. } in effects.records {
            self.outlets.show(&card);
            if let Some((id, verdict)) =
                decision.and_then(|decision| Some((decision.id, decision.verdict?)))
            {
                tracing::debug!("{}: {}", card.heading, verdict.name);
                if let Some(waiting) = self.waiting.remove(&id) {
                    _ = waiting.send(verdict);
                }
            }
        }
        for (pane, after) in effects.looks {
            self.order(&pane.clone(), Order::Look(pane, after));
        }
        if let Some(press) = effects.press {
            let pane = press.look.pane.clone();
            if is_stored {
                self.order(&pane, Order::Press(press));
            } else {
                // After a crash, nothing would show that this key had been sent.
                Box::pin(self.handle(Event::Pressed { pane, result: Pressed::NotStored })).await;
            }
        }
    }

    async fn save(&mut self, records: &[Record]) -> bool {
        let had_failed = !self.unsaved.is_empty();
        self.unsaved.retain(|old| records.iter().all(|new| new.card.key != old.card.key));
        self.unsaved.extend_from_slice(records);
        match self.store.save(&self.unsaved, clock::now().unix).await {
            Ok(()) => self.unsaved.clear(),
            Err(_) if had_failed => {}
            Err(error) => {
                tracing::error!("no key is sent until the state folder can be written: {error}")
            }
        }
        self.unsaved.is_empty()
    }

    fn order(&self, pane: &PaneId, order: Order) {
        if let Some(source) = self.sources.get(&pane.socket) {
            _ = source.send(order);
        }
    }
}
