//! Views are what the board, the commands and the listings can read of the engine.

use std::sync::Arc;

use bots::Card;
use pane_parser::{Mode, Prompt, State};

use crate::ask::{Ask, Stage};
use crate::conversation::{Conversation, Usage};
use crate::ids::SessionId;
use crate::location::Location;
use crate::model::pipeline::{Pipeline, Step};
use crate::model::{AgentInfo, SessionInfo};
use crate::presence::Whereabouts;
use crate::secrets::Masked;
use crate::session::{Pane, Session};
use crate::state::Engine;
use crate::terminal::{PaneId, ServerId, Snapshot};
use crate::time::Now;

/// The current state of a session that has a pane.
#[derive(Clone)]
pub struct SessionView {
    pub info: SessionInfo,
    pub snapshot: Arc<Snapshot>,
    pub badge: Badge,
    pub is_agent: bool,
    pub agent: Option<AgentInfo>,
    /// What has been read from the agent's transcript, if it is certain which one that is.
    pub conversation: Option<Arc<Conversation>>,
    pub usage: Usage,
    /// The second in which the agent's last turn ended, or in which the agent was found.
    pub rested_at: i64,
    /// The process group of the agent. A headless agent has none.
    pub group: Option<u32>,
    /// The models that a headless agent offers, each with its name and its id.
    pub models: Vec<(String, String)>,
    /// Whether the start of a turn has been published, and its end has not.
    pub has_open_turn: bool,
    /// Whether there is a command or a turn whose end `/watch` could wait for.
    pub is_running_command: bool,
    pub is_muted: bool,
    pub has_replied: bool,
    pub queued: usize,
    pub mode: Option<Mode>,
    /// All the modes that the agent has, if that is known.
    pub modes: Option<Vec<Mode>>,
    /// The last reply, if that has come from a hook, a driver or the transcript. It is Markdown.
    pub reply: Option<Arc<str>>,
    /// The open card, with only what names it in an answer: the key, the id and the topic.
    pub card: Option<Box<Card>>,
}

/// A session's state in a word. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Badge {
    NeedsInput,
    Unread,
    Unreachable,
    Running,
    Idle,
}

/// An ask in the list of those that wait.
pub struct WaitingAsk {
    pub key: String,
    pub heading: String,
    pub question: String,
    pub opened_at: i64,
    pub is_muted: bool,
    /// The card is kept from phones, because the person is at the desk.
    pub is_held: bool,
    pub location: Location,
}

/// An ask as `panetap list` shows it.
pub struct AskListing<'a> {
    pub session: &'a SessionInfo,
    pub card: Masked<Card>,
    /// This is `None` for the fallback card.
    pub prompt: Option<&'a Prompt>,
    /// Whether the ask takes an answer at this moment.
    pub is_open: bool,
    pub is_gate: bool,
}

impl SessionView {
    /// Gives whether the session's agent works or asks, and so may be changing files.
    pub fn is_busy(&self) -> bool {
        self.is_agent && matches!(self.badge, Badge::Running | Badge::NeedsInput)
    }
}

impl Engine {
    /// Gives the sessions that have panes, in the order of those panes.
    pub fn sessions(&self) -> Vec<SessionView> {
        let mut views: Vec<SessionView> =
            self.state.sessions.values().filter_map(|session| view(session)).collect();
        views.sort_by(|one, other| one.snapshot.pane.cmp(&other.snapshot.pane));
        views
    }

    pub fn session(&self, id: &SessionId) -> Option<SessionView> {
        view(self.state.sessions.get(id)?)
    }

    /// Gives the asks of all sessions, oldest first. A keypad asks nothing, and is left out.
    pub fn waiting(&self) -> Vec<WaitingAsk> {
        let waiting = |(session, ask): (Option<&Session>, &Ask)| WaitingAsk {
            key: ask.card.key.clone(),
            heading: ask.card.heading.lines().next().unwrap_or("").to_owned(),
            question: ask.card.question.clone(),
            opened_at: ask.opened_at,
            is_muted: session.is_some_and(Session::is_muted),
            is_held: ask.is_held(),
            location: ask.session.as_ref().map(|own| own.location.clone()).unwrap_or_default(),
        };
        self.asks().into_iter().filter(|(_, ask)| !ask.question.is_keypad()).map(waiting).collect()
    }

    /// Gives the panes that want a person, each with its name: first those that ask, and then those
    /// with an unread reply. In each group, the one that has waited longest comes first.
    pub fn panes_to_visit(&self) -> Vec<(PaneId, String)> {
        let mut unread = self.sessions();
        unread.retain(|view| view.badge == Badge::Unread);
        unread.sort_by_key(|view| view.rested_at);
        let asking = self.asks().into_iter().filter(|(_, ask)| !ask.question.is_keypad());
        let sessions = asking
            .filter_map(|(own, _)| Some(&own?.info))
            .chain(unread.iter().map(|own| &own.info));
        sessions.filter_map(|info| Some((info.pane.clone()?, info.pane_name.clone()))).collect()
    }

    /// Gives the cards that wait, oldest first. Each comes with whether the desktop should tell of
    /// it, which it does while the person is there and is not looking at that very pane.
    pub fn cards_for_desktop(&self, now: Now) -> Vec<(Masked<Card>, bool)> {
        let with_verdict = |(session, ask): (Option<&Session>, &Ask)| {
            let pane = session.and_then(|own| own.pane.as_ref());
            let is_in_view = pane.is_some_and(|own| self.presence.has_in_view(&own.snapshot, now));
            let is_present = ask.is_held() || self.presence.is_present(now);
            Some((
                ask.masked_card()?,
                is_present && !is_in_view && !session.is_some_and(Session::is_muted),
            ))
        };
        let asking = self.asks().into_iter().filter(|(_, ask)| !ask.question.is_keypad());
        asking.filter_map(with_verdict).collect()
    }

    pub fn listings(&self) -> impl Iterator<Item = AskListing<'_>> {
        self.asks().into_iter().filter_map(|(session, ask)| {
            let card = ask.masked_card()?;
            let prompt = ask.question.prompt();
            let session = session.map(|own| &own.info).or(ask.session.as_ref())?;
            Some(AskListing {
                session,
                is_gate: ask.is_gate(),
                card,
                prompt,
                is_open: ask.is_open(),
            })
        })
    }

    /// Gives whether an answer or a message is on its way.
    pub fn is_delivering(&self) -> bool {
        self.state.sessions.values().any(|session| {
            session.asks().any(|ask| matches!(ask.stage, Stage::Delivering(_)))
                || session.pane.as_ref().is_some_and(|pane| pane.agent.is_typing())
        })
    }

    /// Gives the unreachable tmux servers, each with the cause.
    pub fn outages(&self) -> Vec<(ServerId, String)> {
        self.state.outages.clone().into_iter().collect()
    }

    /// Gives the pipelines, oldest first, each with the key of its open gate.
    pub fn pipelines(&self) -> Vec<(Pipeline, Option<String>)> {
        let with_gate = |own: &Pipeline| {
            (own.clone(), matches!(own.step, Step::Gate(_)).then(|| own.gate_key()))
        };
        self.state.pipelines.all().map(with_gate).collect()
    }

    pub fn is_away(&self) -> bool {
        self.presence.whereabouts == Whereabouts::Away
    }

    /// A gate belongs to no session.
    fn asks(&self) -> Vec<(Option<&Session>, &Ask)> {
        let sessions = self.state.sessions.values();
        let of_sessions = sessions.flat_map(|own| own.asks().map(|ask| (Some(&**own), ask)));
        let mut asks: Vec<_> =
            of_sessions.chain(self.state.pipelines.gates().map(|ask| (None, ask))).collect();
        asks.sort_by_key(|(session, ask)| (ask.opened_at, session.map(|own| &own.info.pane)));
        asks
    }
}

fn view(session: &Session) -> Option<SessionView> {
    let pane = session.pane.as_ref()?;
    let Pane { agent, snapshot, .. } = pane;
    let badge = match snapshot.reading.state {
        _ if pane.is_unreachable => Badge::Unreachable,
        _ if pane.is_asking() || !session.requests.is_empty() => Badge::NeedsInput,
        State::Working if !agent.has_driver() => Badge::Running,
        _ if agent.is_in_turn() => Badge::Running,
        _ if agent.saved.is_unread => Badge::Unread,
        _ => Badge::Idle,
    };
    let (mode, modes) = agent.modes(snapshot);
    let card = session.asks().next().map(|Ask { card, .. }| Card {
        key: card.key.clone(),
        id: card.id.clone(),
        topic: card.topic.clone(),
        ..Card::default()
    });
    let mut usage = Usage { context_window: agent.saved.context_window, ..Usage::default() };
    usage.update(agent.conversation().map(|own| own.usage.clone()).unwrap_or_default());
    Some(SessionView {
        info: session.info.clone(),
        snapshot: snapshot.clone(),
        badge,
        is_agent: agent.is_agent(),
        agent: agent.saved.agent.clone(),
        conversation: agent.transcript.conversation().cloned(),
        usage,
        rested_at: agent.saved.rested_at.unwrap_or(0),
        group: agent.saved.group,
        models: agent.models(),
        has_open_turn: agent.has_open_turn(),
        is_running_command: agent.is_running_command(snapshot),
        is_muted: agent.saved.is_muted,
        has_replied: agent.saved.has_replied,
        queued: agent.queued(),
        mode,
        modes,
        reply: agent.reply.clone(),
        card: card.map(Box::new),
    })
}
