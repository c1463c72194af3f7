//! Brings a command to its session, and asks the caller when that session is not certain.

use anyhow::{Result, anyhow, bail};
use bots::{Card, MAX_ENTRIES};
use engine::command::{Addressee, Command, Verb};
use engine::scope::{Can, Scope};
use engine::{AnswerAttempt, Engine, SessionId, SessionView, Target, find_target, notice};
use rust_i18n::t;
use tokio::sync::oneshot::error::TryRecvError;

use super::{Caller, Commands, Reply};
use crate::runtime::board;

impl Commands {
    pub(super) async fn steer(
        &self,
        to: &Addressee,
        verb: Verb,
        argument: &str,
        caller: &Caller,
    ) -> Result<Reply> {
        let scope = &caller.actor.scope;
        // `/stop` also takes the name of a job.
        if *to == Addressee::Typed
            && verb == Verb::Stop
            && let Ok(job) = self.scheduler.find(argument).await
        {
            scope.require(Can::All, None)?;
            return self.scheduler.stop(&job.name).await.map(Reply::Line);
        }
        if verb.needs_argument() && argument.is_empty() && caller.files.is_empty() {
            bail!(t!("help.needs", name = verb).into_owned());
        }
        let sessions = self.handles.engine.sessions().await;
        let is_one_starting = self.launches.try_write().is_err();
        match find_target(
            &sessions,
            to,
            verb,
            argument,
            caller.session.as_ref(),
            scope,
            is_one_starting,
        )? {
            Target::Sure(session, argument) => self.control(session, verb, argument, caller).await,
            Target::Unsure(candidates, argument) => Ok(ask_which(candidates, verb, argument)),
            Target::Missing => Err(self.why_missing().await),
        }
    }

    /// While a server is unreachable, one of its sessions may only be out of sight.
    pub(super) async fn why_missing(&self) -> anyhow::Error {
        let is_sure = self.handles.engine.read(Engine::outages).await.is_empty();
        anyhow!(t!(if is_sure { "session.ended" } else { "session.unseen" }).into_owned())
    }

    /// Gives the agent that a plain message is for, if there is no doubt.
    pub async fn only_agent(
        &self,
        text: &str,
        scope: &Scope,
        last_speaker: Option<SessionId>,
    ) -> Option<SessionId> {
        let (text, scope) = (text.to_owned(), scope.clone());
        let is_one_starting = self.launches.try_write().is_err();
        let found = self
            .handles
            .engine
            .read(move |engine| engine.only_agent(&text, &scope, last_speaker.as_ref()))
            .await;
        found.filter(|_| !is_one_starting)
    }

    /// For a reply that names no option, this offers `for_prompt`, and to send the text to the agent
    /// as a message.
    pub async fn ask_what_was_meant(
        &self,
        caller: &Caller,
        text: String,
        why: String,
        for_prompt: Option<(String, Command)>,
    ) -> Option<String> {
        let session = match &caller.session {
            Some(id) => self.handles.engine.session(id).await,
            None => None,
        };
        let as_message = |session: &SessionView| {
            (t!("session.as_message").into(), Command::on(&session.info.id, Verb::Say, &text))
        };
        let agent = session.as_ref().filter(|session| session.is_agent);
        let choices: Vec<_> = for_prompt.into_iter().chain(agent.map(as_message)).collect();
        if choices.is_empty() {
            return Some(why);
        }
        let card = session.map_or_else(|| notice("", &why), |session| session.info.notice(&why));
        // Under this key, a reply to the card is known as another try at the answer.
        let card = Card { key: caller.key.clone(), text, ..card };
        self.deliver(Reply::choices(card, choices), caller).await?.into_text()
    }

    /// Presses a button of a prompt's card, with text that its writer has now said is meant for it.
    pub(super) async fn answer_with_text(
        &self,
        attempt: AnswerAttempt,
        caller: &Caller,
    ) -> Result<Reply> {
        let mut accepted = self.answer(caller.actor.clone(), attempt).await?;
        // An answer that has made no decision waits for its second tap, further up in the chat.
        let is_pending = matches!(accepted.verdict.try_recv(), Err(TryRecvError::Closed));
        Ok(if is_pending { Reply::line(t!("refusal.confirm")) } else { Reply::Nothing })
    }
}

pub(super) fn ask_which(mut sessions: Vec<&SessionView>, verb: Verb, argument: &str) -> Reply {
    sessions.sort_by_key(|session| (!session.is_agent, session.badge));
    let question = if verb == Verb::Say {
        t!("session.which_agent")
    } else {
        t!("session.which", name = verb)
    };
    let mut card = Card { text: argument.to_owned(), ..notice("", question) };
    let mut choices = Vec::new();
    for (session, number) in sessions.into_iter().zip(1..=MAX_ENTRIES) {
        card.entries.push(board::entry(session, number, Some(session.info.location.to_string())));
        let title = session.info.topic().unwrap_or_default().title;
        choices.push((title, Command::on(&session.info.id, verb, argument)));
    }
    Reply::choices(card, choices)
}
