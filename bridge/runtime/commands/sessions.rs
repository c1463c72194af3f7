//! Finds the session that a command is for, and asks when that is not certain.

use std::path::Path;

use anyhow::{Result, bail};
use bots::{Card, MAX_ENTRIES};
use engine::SessionView;
use engine::command::{Command, Verb, notice};
use engine::scope::Can;
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;

use super::{Caller, Desk, Reply, board};
use crate::runtime::engine_task::EngineQuery;

impl Desk {
    /// An empty `key` is a plain message that was written to no session.
    pub(super) async fn steer(
        &mut self,
        key: Option<String>,
        verb: Verb,
        argument: &str,
        caller: &Caller,
        now: i64,
    ) -> Result<Reply> {
        if key.is_none()
            && verb == Verb::Stop
            && let Ok(job) = self.job(argument, now).await
        {
            caller.actor.scope.require(Can::All, None)?;
            return self.obey_for_jobs(Command::Stop(job.name), now).await;
        }
        let needs_argument = matches!(verb, Verb::Say | Verb::Agent | Verb::Get);
        let takes_argument = needs_argument || matches!(verb, Verb::Mode | Verb::Compact);
        if needs_argument && argument.is_empty() && caller.files.is_empty() {
            bail!(t!("help.needs", name = verb).into_owned());
        }
        let mut all = self.engine.sessions().await;
        let is_plain = key.as_deref() == Some("");
        let context = caller.session.clone().filter(|_| takes_argument || argument.is_empty());
        if let Some(key) = key.or(context).filter(|_| !is_plain) {
            let Some(session) = all.iter().find(|session| session.snapshot.pane.key() == key)
            else {
                let is_sure =
                    self.engine.call(EngineQuery::Outages).await.is_some_and(|all| all.is_empty());
                bail!(t!(if is_sure { "session.ended" } else { "session.unseen" }).into_owned());
            };
            return self.control(session, verb, argument, caller).await;
        }

        all.retain(|session| caller.actor.scope.covers(&session.snapshot.status.folder));
        let (name, rest) = argument
            .split_once(char::is_whitespace)
            .filter(|_| takes_argument)
            .unwrap_or((argument, ""));
        let may_be_name = !is_plain && (!needs_argument || !rest.is_empty());
        let named: Vec<&SessionView> =
            all.iter().filter(|session| may_be_name && is_named(session, name)).collect();
        // A first word that names no session may be a mistyped name, so nothing is taken for granted.
        let is_doubtful = is_plain || named.is_empty() && verb == Verb::Say;
        let (mut found, argument) = match named.is_empty() {
            false => (named, rest.trim()),
            true if may_be_name && names_a_pane(name) => {
                bail!(t!("session.unknown", name = name).into_owned())
            }
            true if takes_argument || argument.is_empty() => (all.iter().collect(), argument),
            true => bail!(t!("session.unknown", name = argument).into_owned()),
        };
        // An agent and a shell often share a folder, or a tmux session.
        let is_for_agents = !matches!(
            verb,
            Verb::Session
                | Verb::Screen
                | Verb::Keys
                | Verb::Get
                | Verb::Diff
                | Verb::Undo
                | Verb::Mute
                | Verb::Unmute
                | Verb::Close
        );
        found.retain(|session| session.is_agent || !is_for_agents);
        match found[..] {
            [] => bail!(
                t!(if is_plain { "refusal.not_a_reply" } else { "session.none" }).into_owned()
            ),
            [session] if !is_doubtful => self.control(session, verb, argument, caller).await,
            _ => Ok(self.pick(found, verb, argument, caller)),
        }
    }

    fn pick(
        &mut self,
        mut sessions: Vec<&SessionView>,
        verb: Verb,
        argument: &str,
        caller: &Caller,
    ) -> Reply {
        sessions.sort_by_key(|session| (!session.is_agent, session.badge));
        let question = if verb == Verb::Say {
            t!("session.which_agent")
        } else {
            t!("session.which", name = verb)
        };
        let mut card = Card { text: self.masker.mask(argument), ..notice("", question) };
        let mut choices = Vec::new();
        for (session, number) in sessions.into_iter().zip(1..=MAX_ENTRIES) {
            let topic = session.snapshot.topic(&self.masker);
            card.entries.push(board::entry(
                session,
                number,
                Some(session.snapshot.status.folder.clone()),
                &self.masker,
            ));
            choices.push((topic.title, Command::on(&topic.key, verb, argument)));
        }
        self.offer(card, choices, caller)
    }

    pub(super) async fn offer_as_message(
        &mut self,
        caller: &Caller,
        text: &str,
        why: String,
    ) -> Result<Reply> {
        let all = self.engine.sessions().await;
        let session = all.iter().find(|session| {
            session.is_agent && Some(session.snapshot.pane.key()) == caller.session
        });
        let Some(session) = session else { return Ok(Reply::line(why)) };
        // Under this key, a reply to it is known as another try at the answer.
        let (key, shown) = (caller.key.clone(), self.masker.mask(text));
        let card = Card { key, text: shown, ..self.card_of(session, why) };
        let queue = Command::on(&session.snapshot.pane.key(), Verb::Say, text);
        Ok(self.offer(card, vec![(t!("session.as_message").into(), queue)], caller))
    }

    pub(super) fn card_of(&self, session: &SessionView, question: impl Into<String>) -> Card {
        session.snapshot.notice(question, &self.masker)
    }
}

/// By its pane, as in `%3` or `work:1.0`, its tmux session, or its folder.
fn is_named(session: &SessionView, name: &str) -> bool {
    let (pane, status) = (&session.snapshot.pane, &session.snapshot.status);
    let folder = Path::new(&status.folder).file_name().and_then(|name| name.to_str());
    let names =
        [Some(status.name.as_str()), status.name.rsplit_once(':').map(|(own, _)| own), folder];
    name == format!("%{}", pane.number)
        || names.into_iter().flatten().any(|own| own.to_lowercase() == name.to_lowercase())
}

fn names_a_pane(name: &str) -> bool {
    static PANE: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"^(%\d+|[\w./-]+:\d+\.\d+)$").expect("a valid pattern"));
    PANE.is_match(name)
}
