//! The one task that owns the engine. It feeds the dispatcher, and does the I/O that the dispatcher
//! asks for.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use engine::model::{
    AgentResponse, AskRecord, Assignment, Changes, ChosenCommand, DriverCommand, Notice,
    SendResult, Verdict,
};
use engine::terminal::ServerId;
use engine::{
    Dispatcher, Engine, Event, Instruction, Io, Now, Policy, RequestId, SessionId, Update,
};
use rand::SeedableRng;
use rand::rngs::StdRng;
use tokio::sync::{mpsc, oneshot};

use super::engine_handle::{Accepted, EngineMessage};
use super::publisher::CardPublisher;
use crate::clock;
use crate::config::Config;
use crate::store::Store;
use crate::tmux::TmuxCommand;

const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(60);

pub struct EngineTask {
    dispatcher: Dispatcher,
    io: RealIo,
}

struct RealIo {
    store: Store,
    is_store_failing: bool,
    publisher: CardPublisher,
    watchers: BTreeMap<ServerId, mpsc::UnboundedSender<TmuxCommand>>,
    requesters: BTreeMap<RequestId, oneshot::Sender<AgentResponse>>,
    drivers: BTreeMap<SessionId, mpsc::UnboundedSender<DriverCommand>>,
    listeners: Vec<mpsc::UnboundedSender<Update>>,
    /// The channel that waits for the outcome of each decision, by the decision's id.
    verdicts: HashMap<String, oneshot::Sender<Verdict>>,
    /// The channel that gets the outcome if the current event makes a decision.
    next_verdict: Option<oneshot::Sender<Verdict>>,
    /// The command that the current event has chosen.
    chosen: Option<ChosenCommand>,
    wake_at: Option<Duration>,
    assignments: mpsc::UnboundedSender<Assignment>,
}

impl EngineTask {
    pub fn new(
        store: Store,
        publisher: CardPublisher,
        assignments: mpsc::UnboundedSender<Assignment>,
        config: &Config,
    ) -> Self {
        let policy = Policy {
            grace: config.grace(),
            masker: Arc::new(config.masker()),
            rules: config.rules(),
            irreversible: config.irreversible(),
            shows_progress: config.shows_progress(),
        };
        let io = RealIo {
            store,
            is_store_failing: false,
            publisher,
            watchers: BTreeMap::new(),
            requesters: BTreeMap::new(),
            drivers: BTreeMap::new(),
            listeners: Vec::new(),
            verdicts: HashMap::new(),
            next_verdict: None,
            chosen: None,
            wake_at: None,
            assignments,
        };
        EngineTask { dispatcher: Dispatcher::new(Engine::new(policy, StdRng::from_os_rng())), io }
    }

    /// Registers a watcher for this server, and gives the channel on which it gets its commands.
    pub fn add_watcher(&mut self, server: ServerId) -> mpsc::UnboundedReceiver<TmuxCommand> {
        let (sender, commands) = mpsc::unbounded_channel();
        self.io.watchers.insert(server, sender);
        commands
    }

    pub async fn run(
        mut self,
        mut from_tmux: mpsc::Receiver<Event>,
        mut queries: mpsc::Receiver<EngineMessage>,
    ) {
        let mut housekeeping = tokio::time::interval(HOUSEKEEPING_INTERVAL);
        loop {
            let wait = self.io.wake_at.map(|at| at.saturating_sub(clock::now().steady));
            tokio::select! {
                Some(event) = from_tmux.recv() => self.handle(event).await,
                Some(query) = queries.recv() => self.serve(query).await,
                () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => {
                    self.io.wake_at = None;
                    self.handle(Event::Timeout).await;
                }
                _ = housekeeping.tick() => {
                    if let Err(error) = self.io.store.prune(clock::now().unix).await {
                        tracing::warn!("cannot prune old asks: {error:#}");
                    }
                    self.dispatcher.save(&mut self.io).await;
                }
            }
        }
    }

    /// Handles an event that no person is waiting on, so a refusal is dropped.
    pub async fn handle(&mut self, event: Event) {
        _ = self.dispatcher.dispatch(event, &mut self.io).await;
    }

    async fn serve(&mut self, query: EngineMessage) {
        let io = &mut self.io;
        match query {
            EngineMessage::Dispatch(event, reply) => {
                let (sender, verdict) = oneshot::channel();
                io.next_verdict = matches!(event, Event::Answer { .. }).then_some(sender);
                let result = self.dispatcher.dispatch(event, io).await;
                io.next_verdict = None;
                let command = io.chosen.take();
                _ = reply.send(result.map(|()| Accepted { verdict, command }));
            }
            EngineMessage::Read(read) => read(self.dispatcher.engine()),
            EngineMessage::Listen(listener) => io.listeners.push(listener),
            EngineMessage::ClosePane(pane) => {
                io.send_to_watcher(pane.server(), TmuxCommand::Close(pane))
            }
            EngineMessage::ShowCount(count) => io.send_to_all(|| TmuxCommand::ShowCount(count)),
            EngineMessage::AddRequester(id, requester) => {
                io.requesters.retain(|_, requester| !requester.is_closed());
                io.requesters.insert(id, requester);
            }
            EngineMessage::AddDriver(session, driver) => {
                io.drivers.retain(|_, driver| !driver.is_closed());
                io.drivers.insert(session, driver);
            }
        }
    }
}

impl Io for RealIo {
    fn now(&self) -> Now {
        clock::now()
    }

    async fn store(&mut self, changes: &Changes) -> bool {
        let cards = |notice: &Notice| self.publisher.to_store(&notice.card, &notice.to);
        let saved = self.store.save(changes, cards, clock::now().unix).await;
        if let Err(error) = &saved
            && !self.is_store_failing
        {
            tracing::error!("no key is sent until the state folder can be written: {error}");
        }
        self.is_store_failing = saved.is_err();
        saved.is_ok()
    }

    async fn perform(&mut self, instruction: Instruction) -> Option<Event> {
        let if_lost = instruction.result(SendResult::Unknown);
        match instruction {
            Instruction::ShowAsk(record) => {
                self.publisher.show_ask(&record);
                self.pass_verdict_on(&record);
            }
            Instruction::ShowNotice(notice) => self.publisher.show_notice(&notice.card, &notice.to),
            Instruction::ShowAtDesk(line) => {
                self.send_to_all(|| TmuxCommand::ShowLine(line.clone()))
            }
            Instruction::Capture(pane, after) => {
                self.send_to_watcher(pane.server(), TmuxCommand::Capture(pane, after))
            }
            Instruction::Press(press) => {
                self.send_to_watcher(press.snapshot.pane.server(), TmuxCommand::Press(press))
            }
            Instruction::Respond(request, response) => {
                // A requester that has gone sends `Event::Withdrawn`.
                _ = self.requesters.remove(&request)?.send(response);
            }
            Instruction::Drive(session, command) => {
                let is_sent =
                    self.drivers.get(&session).is_some_and(|driver| driver.send(command).is_ok());
                return if_lost.filter(|_| !is_sent);
            }
            Instruction::Run(chosen) => {
                let key = self.chosen.insert(*chosen).key.clone();
                return Some(Event::CommandSent { key, result: SendResult::Sent });
            }
            Instruction::Work(assignment) => _ = self.assignments.send(*assignment),
            Instruction::Publish(update) => {
                self.listeners.retain(|listener| listener.send(update.clone()).is_ok())
            }
            Instruction::WakeAt(time) => self.wake_at = Some(time),
        }
        None
    }
}

impl RealIo {
    fn pass_verdict_on(&mut self, record: &AskRecord) {
        let Some(decision) = &record.decision else { return };
        self.verdicts.extend(self.next_verdict.take().map(|waiter| (decision.id.clone(), waiter)));
        if let Some(verdict) = &decision.verdict {
            tracing::debug!("{}: {}", record.card.heading, verdict.name);
            if let Some(waiter) = self.verdicts.remove(&decision.id) {
                _ = waiter.send(verdict.clone());
            }
        }
    }

    fn send_to_all(&self, command: impl Fn() -> TmuxCommand) {
        self.watchers.values().for_each(|watcher| _ = watcher.send(command()));
    }

    fn send_to_watcher(&self, server: ServerId, command: TmuxCommand) {
        if let Some(watcher) = self.watchers.get(&server) {
            _ = watcher.send(command);
        }
    }
}
