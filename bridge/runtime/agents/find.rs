//! Finds the pane that a hook, a driver or an MCP server speaks for.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pane_parser::State;

use super::Agents;
use crate::agents::message::Whence;
use crate::engine::{Look, Overview};
use crate::{clock, tmux};

const LOOK_AGAIN: Duration = Duration::from_millis(100);
/// So many characters at the end of a message tell it from others on a screen.
const TELLING_CHARS: usize = 40;
/// Codex can be set to put so many characters of its conversation's id into the pane's title.
const TITLED_ID_CHARS: usize = 29;

impl Agents {
    /// `None` for whatever is left out. A new pane may take `patience` to be found.
    pub(super) async fn find(&self, whence: &Whence, patience: Duration) -> Option<Arc<Look>> {
        if self.config.exclude().covers_folder(Path::new(&whence.folder)) {
            return None;
        }
        let outside_tmux =
            || Arc::new(Look::detached(&whence.program, &whence.folder, &whence.conversation));
        if whence.is_shared {
            // A daemon that was started in tmux may be speaking for a pane that is left out.
            return self
                .find_by_evidence(whence, patience)
                .await
                .or_else(|| whence.pane.is_none().then(outside_tmux));
        }
        let Some((socket, _)) = &whence.pane else { return Some(outside_tmux()) };
        let socket = socket.canonicalize().ok()?.to_str()?.to_owned();
        let patience =
            if self.config.sockets().contains(&socket) { patience } else { Duration::ZERO };
        let is_it = |session: &Overview| whence.may_be_in(&session.look);
        let sessions = self.hub.sessions_once(patience, |all| all.iter().any(is_it)).await;
        sessions.into_iter().find(is_it).map(|session| session.look)
    }

    /// A conversation belongs to the pane that has started to work on its message. If that is not
    /// certain, its reports go to no pane, and the screens serve alone.
    async fn find_by_evidence(&self, whence: &Whence, patience: Duration) -> Option<Arc<Look>> {
        let end = clock::now().steady + patience;
        loop {
            let (mut sessions, known) = (self.hub.sessions().await, self.turns.conversations());
            let conversation_of = |session: &Overview| known.get(&session.look.pane.key());
            let has_it = |session: &Overview| {
                conversation_of(session).is_some_and(|(own, _)| *own == whence.conversation)
            };
            let Some(request) = &whence.request else {
                // A conversation that has been resumed in another pane is known in both.
                sessions.retain(has_it);
                sessions.sort_by_key(|session| {
                    conversation_of(session).is_some_and(|(_, is_open)| *is_open)
                });
                return sessions.pop().map(|session| session.look);
            };
            let is_in_other_turn = |session: &Overview| {
                !has_it(session) && conversation_of(session).is_some_and(|(_, is_open)| *is_open)
            };
            sessions
                .retain(|session| whence.may_be_in(&session.look) && !is_in_other_turn(session));
            let mut ranked = Vec::new();
            for session in sessions {
                let look = tmux::look(&session.look.pane, &self.profiles).await;
                ranked.extend(
                    look.and_then(|look| rank(&look, whence, request, has_it(&session)))
                        .map(|rank| (rank, session)),
                );
            }
            let best = ranked.iter().map(|(rank, _)| *rank).max();
            let mut found: Vec<Overview> = ranked
                .into_iter()
                .filter(|(rank, _)| Some(*rank) == best)
                .map(|(_, session)| session)
                .collect();
            if found.len() == 1 {
                return found.pop().map(|session| session.look);
            } else if !found.is_empty() {
                self.turns.note_unknown_turn(&found, Path::new(&whence.folder)).await;
                return None;
            } else if clock::now().steady >= end {
                return None;
            }
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }
}

/// How well a fresh look fits the start of a turn, with the strongest evidence first.
fn rank(look: &Look, whence: &Whence, request: &str, has_had_it: bool) -> Option<[bool; 4]> {
    let title = look.status.facts.title.as_deref().unwrap_or("");
    let is_titled = whence.conversation.get(..TITLED_ID_CHARS).is_some_and(|id| title.contains(id));
    let drawn = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect::<Vec<char>>();
    let request = drawn(request);
    let end = &request[request.len().saturating_sub(TELLING_CHARS)..];
    // The request is the last thing above the row that says that the agent is working.
    let is_unanswered = look.turn.as_ref().is_some_and(|turn| turn.text.lines().count() <= 3);
    let shows_it = !end.is_empty()
        && is_unanswered
        && drawn(look.screen().text()).windows(end.len()).any(|own| own == end);
    let is_in_folder = look.local_folder() == Some(Path::new(&whence.folder));
    let is_working = look.reading.state == State::Working;
    (is_titled || is_working && (shows_it || has_had_it)).then_some([
        is_titled,
        shows_it,
        has_had_it,
        is_in_folder,
    ])
}
