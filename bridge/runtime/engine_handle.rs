//! The handle through which other tasks send events to the engine and get its updates.

use std::time::Duration;

use engine::model::{AgentEvent, AgentResponse, AuditEntry, ChosenCommand, DriverCommand, Verdict};
use engine::terminal::PaneId;
use engine::{Engine, Event, Refusal, RequestId, SessionId, SessionView, Update};
use rust_i18n::t;
use tokio::sync::{mpsc, oneshot};

/// A message to the engine task.
pub enum EngineMessage {
    Dispatch(Event, oneshot::Sender<Result<Accepted, Refusal>>),
    Read(Box<dyn FnOnce(&Engine) + Send>),
    Listen(mpsc::UnboundedSender<Update>),
    ClosePane(PaneId),
    /// Has every server show how many prompts wait.
    ShowCount(usize),
    /// Registers the channel that gets the response to this request.
    AddRequester(RequestId, oneshot::Sender<AgentResponse>),
    AddDriver(SessionId, mpsc::UnboundedSender<DriverCommand>),
}

/// The results of an event that the engine has not refused.
pub struct Accepted {
    /// If the event was an answer, this gets its outcome.
    pub verdict: oneshot::Receiver<Verdict>,
    /// If the event has chosen a command, its sender must run that.
    pub command: Option<ChosenCommand>,
}

#[derive(Clone)]
pub struct EngineHandle(pub mpsc::Sender<EngineMessage>);

/// Gets every update that the engine publishes, after it has tried to store the cause.
pub struct Listener(mpsc::UnboundedReceiver<Update>);

/// A copy of a part of the engine's state, which is read again only after an update.
pub struct Followed<T> {
    engine: EngineHandle,
    listener: Listener,
    read: fn(&Engine) -> T,
    value: Option<T>,
}

impl EngineHandle {
    /// Returns after the engine has tried to store the event's effects. If that has failed, the
    /// engine sends nothing on, and its card says so.
    pub async fn send(&self, event: Event) -> Result<Accepted, Refusal> {
        let (sender, reply) = oneshot::channel();
        self.enqueue(EngineMessage::Dispatch(event, sender)).await;
        reply.await.unwrap_or_else(|_| Err(Refusal::notice(t!("refusal.unreachable"))))
    }

    /// The engine's task ends only with the bridge, so a message that it misses is of no concern.
    pub async fn enqueue(&self, message: EngineMessage) {
        _ = self.0.send(message).await;
    }

    pub async fn report(&self, session: &SessionId, event: AgentEvent) {
        _ = self.send(Event::Agent { session: session.clone(), event }).await;
    }

    pub async fn audit(&self, entry: AuditEntry) {
        _ = self.send(Event::Audit(Box::new(entry))).await;
    }

    /// Never returns once the engine's task has ended, since the bridge is stopping then.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Engine) -> T + Send + 'static,
    ) -> T {
        let (sender, reply) = oneshot::channel();
        self.enqueue(EngineMessage::Read(Box::new(|engine| _ = sender.send(read(engine))))).await;
        match reply.await {
            Ok(value) => value,
            Err(_) => std::future::pending().await,
        }
    }

    pub async fn sessions(&self) -> Vec<SessionView> {
        self.read(Engine::sessions).await
    }

    pub async fn session(&self, id: &SessionId) -> Option<SessionView> {
        let id = id.clone();
        self.read(move |engine| engine.session(&id)).await
    }

    pub async fn listen(&self) -> Listener {
        let (sender, updates) = mpsc::unbounded_channel();
        self.enqueue(EngineMessage::Listen(sender)).await;
        Listener(updates)
    }

    pub async fn follow<T>(&self, read: fn(&Engine) -> T) -> Followed<T> {
        Followed { engine: self.clone(), listener: self.listen().await, read, value: None }
    }

    /// Gives what `read` reads as soon as that passes `test`, or else as it is after `limit`.
    pub async fn wait_for<T: Send + 'static>(
        &self,
        limit: Duration,
        read: fn(&Engine) -> T,
        test: impl Fn(&T) -> bool,
    ) -> T {
        let deadline = tokio::time::Instant::now() + limit;
        let mut listener = self.listen().await;
        loop {
            let value = self.read(read).await;
            let is_late = tokio::time::Instant::now() >= deadline;
            if test(&value)
                || is_late
                || tokio::time::timeout_at(deadline, listener.next()).await.is_err()
            {
                return value;
            }
        }
    }
}

impl Listener {
    /// Waits for an update, and gives all the updates that have arrived.
    pub async fn next(&mut self) -> Vec<Update> {
        let mut updates = Vec::new();
        if self.0.recv_many(&mut updates, usize::MAX).await == 0 {
            std::future::pending().await
        }
        updates
    }
}

impl<T: Send + 'static> Followed<T> {
    pub async fn current(&mut self) -> &T {
        if !self.listener.0.is_empty() {
            self.changed().await;
        }
        let value = match self.value.take() {
            Some(value) => value,
            None => self.engine.read(self.read).await,
        };
        self.value.insert(value)
    }

    /// Waits until the value may be different.
    pub async fn changed(&mut self) {
        self.listener.next().await;
        self.value = None;
    }
}
