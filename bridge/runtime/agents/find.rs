//! Finds the session that a hook, a driver or an MCP server speaks for.

use std::path::Path;
use std::time::Duration;

use engine::conversation::TITLED_ID_CHARS;
use engine::model::SessionInfo;
use engine::terminal::Snapshot;
use engine::{Engine, SessionView};
use pane_parser::State;

use super::Agents;
use crate::protocol::Sender;
use crate::{clock, tmux};

const CAPTURE_INTERVAL: Duration = Duration::from_millis(100);
/// This many characters at the end of a message tell it from the others on a screen.
const MESSAGE_TAIL_CHARS: usize = 40;

impl Agents {
    /// Finds the sender's session, and waits up to `limit` for a new pane to be seen. Gives `None`
    /// for a pane or folder that is excluded or not watched.
    pub(super) async fn find(&self, sender: &Sender, limit: Duration) -> Option<SessionInfo> {
        if self.handles.config.exclude().covers_folder(Path::new(&sender.folder)) {
            return None;
        }
        let outside_tmux = || {
            SessionInfo::outside_tmux(
                &sender.program,
                Path::new(&sender.folder),
                &sender.conversation,
            )
        };
        if sender.is_shared {
            // A daemon that was started in tmux may be speaking for an excluded pane.
            return self
                .find_by_evidence(sender, limit)
                .await
                .or_else(|| sender.pane.is_none().then(outside_tmux));
        }
        let Some((socket, _)) = &sender.pane else { return Some(outside_tmux()) };
        let socket = socket.canonicalize().ok()?.to_str()?.to_owned();
        let limit =
            if self.handles.config.sockets().contains(&socket) { limit } else { Duration::ZERO };
        let is_it = |session: &SessionView| sender.may_be_in(&session.snapshot);
        let sessions = self
            .handles
            .engine
            .wait_for(limit, Engine::sessions, |all| all.iter().any(is_it))
            .await;
        sessions.into_iter().find(is_it).map(|session| session.info)
    }

    /// A conversation belongs to the pane that has started to work on its message. If that is not
    /// certain, its reports go to no pane, and the bridge relies on the screens alone.
    async fn find_by_evidence(&self, sender: &Sender, limit: Duration) -> Option<SessionInfo> {
        let end = clock::now().steady + limit;
        let mut followed = self.handles.engine.follow(Engine::sessions).await;
        loop {
            let mut sessions = followed.current().await.clone();
            let known = self.checkpointer.conversations();
            let conversation_of = |session: &SessionView| known.get(&session.info.id);
            let has_it = |session: &SessionView| {
                conversation_of(session).is_some_and(|(own, _)| *own == sender.conversation)
            };
            let Some(request) = &sender.request else {
                // A conversation that has been resumed in another pane is known in both.
                sessions.retain(has_it);
                sessions.sort_by_key(|session| {
                    conversation_of(session).is_some_and(|(_, is_open)| *is_open)
                });
                return sessions.pop().map(|session| session.info);
            };
            let is_in_other_turn = |session: &SessionView| {
                !has_it(session) && conversation_of(session).is_some_and(|(_, is_open)| *is_open)
            };
            sessions.retain(|session| {
                sender.may_be_in(&session.snapshot) && !is_in_other_turn(session)
            });
            let mut ranked = Vec::new();
            for session in sessions {
                let snapshot = tmux::snapshot(&session.snapshot.pane, &self.handles.profiles).await;
                ranked.extend(
                    snapshot
                        .and_then(|snapshot| rank(&snapshot, sender, request, has_it(&session)))
                        .map(|rank| (rank, session)),
                );
            }
            let best = ranked.iter().map(|(rank, _)| *rank).max();
            let mut found: Vec<SessionView> = ranked
                .into_iter()
                .filter(|(rank, _)| Some(*rank) == best)
                .map(|(_, session)| session)
                .collect();
            if found.len() == 1 {
                return found.pop().map(|session| session.info);
            } else if !found.is_empty() {
                self.checkpointer.note_unknown_turn(&found, Path::new(&sender.folder)).await;
                return None;
            } else if clock::now().steady >= end {
                return None;
            }
            tokio::time::sleep(CAPTURE_INTERVAL).await;
        }
    }
}

/// Ranks how well a fresh snapshot fits the start of a turn, with the strongest evidence first.
fn rank(
    snapshot: &Snapshot,
    sender: &Sender,
    request: &str,
    has_had_it: bool,
) -> Option<[bool; 4]> {
    let title = snapshot.status.facts.title.as_deref().unwrap_or("");
    let is_titled = sender.conversation.get(..TITLED_ID_CHARS).is_some_and(|id| title.contains(id));
    let drawn = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect::<Vec<char>>();
    let request = drawn(request);
    let end = &request[request.len().saturating_sub(MESSAGE_TAIL_CHARS)..];
    // The request is the last thing above the row that says that the agent is working.
    let is_unanswered = snapshot.turn.as_ref().is_some_and(|turn| turn.text.lines().count() <= 3);
    let shows_it = !end.is_empty()
        && is_unanswered
        && drawn(snapshot.screen().text()).windows(end.len()).any(|own| own == end);
    let is_in_folder = snapshot.status.location.local_path() == Some(Path::new(&sender.folder));
    let is_working = snapshot.reading.state == State::Working;
    let evidence = [is_titled, shows_it, has_had_it, is_in_folder];
    (is_titled || is_working && (shows_it || has_had_it)).then_some(evidence)
}
