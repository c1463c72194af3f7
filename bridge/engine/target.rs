//! Finds the session that a command is for, and says when that is not certain.

use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;

use crate::ask::reads_as_answer;
use crate::command::{Addressee, Verb};
use crate::ids::SessionId;
use crate::model::SessionInfo;
use crate::refusal::Refusal;
use crate::scope::Scope;
use crate::state::Engine;
use crate::views::SessionView;

/// The result of the search. `Sure` and `Unsure` also hold the command's argument, without a
/// session's name in front of it.
pub enum Target<'a> {
    Sure(&'a SessionView, &'a str),
    /// The caller must choose among these sessions.
    Unsure(Vec<&'a SessionView>, &'a str),
    /// The session that a button or a thread has named is not among those given.
    Missing,
}

/// `thread` is the session in whose thread the command was written.
/// `is_one_starting` says that `/new` is starting a session, which may be the one that is meant.
pub fn find_target<'a>(
    sessions: &'a [SessionView],
    to: &Addressee,
    verb: Verb,
    argument: &'a str,
    thread: Option<&SessionId>,
    scope: &Scope,
    is_one_starting: bool,
) -> Result<Target<'a>, Refusal> {
    let known = match to {
        Addressee::Known(id) => Some(id),
        Addressee::Typed => thread.filter(|_| verb.takes_argument() || argument.is_empty()),
        Addressee::Unnamed => None,
    };
    if let Some(id) = known {
        let session = sessions.iter().find(|session| session.info.id == *id);
        return Ok(session.map_or(Target::Missing, |session| Target::Sure(session, argument)));
    }

    let is_unnamed = *to == Addressee::Unnamed;
    let visible = sessions.iter().filter(|session| scope.covers(&session.info.location));
    let split = argument.split_once(char::is_whitespace).filter(|_| verb.takes_argument());
    let (name, rest) = split.unwrap_or((argument, ""));
    let may_be_name = !is_unnamed && (!verb.needs_argument() || !rest.is_empty());
    let named: Vec<&SessionView> =
        visible.clone().filter(|session| may_be_name && is_named(session, name)).collect();
    // A first word that names no session may be a mistyped name, so nothing is taken for granted.
    let is_doubtful = is_unnamed
        || is_one_starting && verb.needs_agent()
        || named.is_empty() && verb == Verb::Say;
    let (mut found, argument) = if !named.is_empty() {
        (named, rest.trim())
    } else if may_be_name && looks_like_a_pane(name) {
        return Err(Refusal::notice(t!("session.unknown", name = name)));
    } else if verb.takes_argument() || argument.is_empty() {
        (visible.collect(), argument)
    } else {
        return Err(Refusal::notice(t!("session.unknown", name = argument)));
    };
    // An agent and a shell often share a folder, or a tmux session.
    found.retain(|session| session.is_agent || !verb.needs_agent());
    // A pane that has been named is watched whatever its last snapshot shows, since that may be old.
    if verb == Verb::Watch && (name.is_empty() || found.len() > 1) {
        found.retain(|session| session.is_running_command);
    }
    match found[..] {
        [] if verb == Verb::Watch => Err(Refusal::notice(t!("watch.none"))),
        [] if is_unnamed => Err(Refusal::notice(t!("refusal.not_a_reply"))),
        [] => Err(Refusal::notice(t!("session.none"))),
        [session] if !is_doubtful => Ok(Target::Sure(session, argument)),
        _ => Ok(Target::Unsure(found, argument)),
    }
}

impl Engine {
    /// Gives the agent that a plain message is for, if it can be for nothing else. While another
    /// session asks, the text may be its answer or even its password. A bare "ok" is for
    /// whatever has written last in the chat, which is `last_speaker` if that was a session.
    pub fn only_agent(
        &self,
        text: &str,
        scope: &Scope,
        last_speaker: Option<&SessionId>,
    ) -> Option<SessionId> {
        let sessions = self.state.sessions.values();
        let mut candidates = sessions.filter(|session| {
            scope.covers(&session.info.location)
                && (session.is_agent() || session.asks().next().is_some())
        });
        let (Some(only), None) = (candidates.next(), candidates.next()) else { return None };
        let has_spoken_last = last_speaker == Some(&only.info.id);
        let may_answer = reads_as_answer(text) || only.asks().next().is_some();
        // An agent on a server that does not respond may be out of sight.
        let is_sure = self.state.outages.is_empty() && (has_spoken_last || !may_answer);
        (is_sure && only.is_agent() && only.info.job.is_none()).then(|| only.info.id.clone())
    }
}

/// A session goes by its pane, as in `%3` or `work:1.0`, by its tmux session, or by its folder.
fn is_named(session: &SessionView, name: &str) -> bool {
    let SessionInfo { pane_name, location, .. } = &session.info;
    let tmux_session = pane_name.rsplit_once(':').map_or("", |(own, _)| own);
    let is_it = |own: &str| !own.is_empty() && own.to_lowercase() == name.to_lowercase();
    name == format!("%{}", session.snapshot.pane.number)
        || [pane_name, tmux_session, location.folder_name()].into_iter().any(is_it)
}

fn looks_like_a_pane(name: &str) -> bool {
    static PANE: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"^(%\d+|[\w./-]+:\d+\.\d+)$").expect("a valid pattern"));
    PANE.is_match(name)
}
