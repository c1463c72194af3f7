//! What the board, the commands and the listings see of the engine.

use std::sync::Arc;

use bots::Card;
use pane_parser::{Mode, Prompt, State};

use crate::Engine;
use crate::ask::{Ask, Stage};
use crate::session::Pane;
use crate::terminal::{ServerId, Snapshot};

#[derive(Clone)]
pub struct SessionView {
    pub snapshot: Arc<Snapshot>,
    pub badge: Badge,
    pub is_agent: bool,
    pub is_muted: bool,
    pub has_replied: bool,
    pub queued: usize,
    pub mode: Option<Mode>,
    /// All that it has, if that is known.
    pub modes: Option<Vec<Mode>>,
    /// Its last reply, if that has not come from the screen. It is masked.
    pub reply: Option<Arc<str>>,
    /// Its open card, with only what names that in a request: the key, the id and the topic.
    pub card: Option<Box<Card>>,
}

/// The most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Badge {
    NeedsInput,
    Unread,
    Unreachable,
    Running,
    Idle,
}

/// An ask in the queue of those that wait.
pub struct WaitingAsk {
    pub key: String,
    pub heading: String,
    pub question: String,
    pub opened_at: i64,
    pub is_muted: bool,
    pub folder: String,
}

/// An ask as `panetap list` shows it.
pub struct AskListing<'a> {
    pub snapshot: &'a Snapshot,
    pub card: &'a Card,
    /// `None` for the fallback card.
    pub prompt: Option<&'a Prompt>,
    /// Whether it takes an answer just now.
    pub is_open: bool,
}

impl Engine {
    /// Oldest first.
    pub fn waiting(&self) -> Vec<WaitingAsk> {
        let waiting = |ask: &Ask| WaitingAsk {
            key: ask.card.key.clone(),
            heading: ask.card.heading.clone(),
            question: ask.card.question.clone(),
            opened_at: ask.opened_at,
            is_muted: self
                .state
                .panes
                .get(&ask.snapshot.pane)
                .is_some_and(|pane| pane.session.saved.is_muted),
            folder: ask.snapshot.status.folder.clone(),
        };
        let mut queue: Vec<WaitingAsk> =
            self.asks().filter(|ask| !ask.question.is_keypad()).map(waiting).collect();
        queue.sort_by_key(|ask| ask.opened_at);
        queue
    }

    pub fn listings(&self) -> impl Iterator<Item = AskListing<'_>> {
        self.asks().map(Ask::listing)
    }

    pub fn sessions(&self) -> Vec<SessionView> {
        self.state.panes.values().map(|pane| self.overview(pane)).collect()
    }

    /// Whether an answer or a message is on its way.
    pub fn is_delivering(&self) -> bool {
        self.asks().any(|ask| matches!(ask.stage, Stage::Delivering(_)))
            || self.state.panes.values().any(|pane| pane.session.is_typing())
    }

    pub fn outages(&self) -> Vec<(ServerId, String)> {
        self.state.outages.clone().into_iter().collect()
    }

    fn asks(&self) -> impl Iterator<Item = &Ask> {
        let on_screens = self.state.panes.values().filter_map(|pane| pane.ask.as_ref());
        on_screens.chain(self.state.petitions.values().map(|pending| &pending.ask))
    }

    fn overview(&self, pane: &Pane) -> SessionView {
        let (session, snapshot) = (&pane.session, &pane.snapshot);
        let petition = self
            .state
            .petitions
            .values()
            .map(|pending| &pending.ask)
            .find(|ask| ask.snapshot.pane == snapshot.pane);
        let badge = match snapshot.reading.state {
            _ if pane.is_unreachable => Badge::Unreachable,
            _ if pane.is_asking() || petition.is_some() => Badge::NeedsInput,
            State::Working if !session.is_linked() => Badge::Running,
            _ if session.is_in_turn() => Badge::Running,
            _ if session.saved.is_unread => Badge::Unread,
            _ => Badge::Idle,
        };
        let (mode, modes) = session.modes(snapshot);
        SessionView {
            snapshot: snapshot.clone(),
            badge,
            is_agent: session.is_agent(),
            is_muted: session.saved.is_muted,
            has_replied: session.saved.has_replied,
            queued: session.queued(),
            mode,
            modes,
            reply: session.reply.clone(),
            card: petition.or(pane.ask.as_ref()).map(|Ask { card, .. }| {
                let (key, id, topic) = (card.key.clone(), card.id.clone(), card.topic.clone());
                Box::new(Card { key, id, topic, ..Card::default() })
            }),
        }
    }
}
