//! Carries out `/continue`, which lists old conversations and resumes one.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use bots::{Entry, MAX_ENTRIES};
use engine::command::Command;
use engine::conversation::{Conversation, Shown};
use engine::scope::Can;
use engine::secrets::Masker;
use engine::wording::span;
use engine::{Location, SessionView, notice};
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::launch::Launch;
use super::{Caller, Commands, Reply};
use crate::config::{AgentConfig, Protocol};
use crate::runtime::Handles;
use crate::runtime::transcripts::homes;
use crate::transcripts::{AgentProcess, Home, Program, Reader, Stored};
use crate::{clock, processes};

/// How many of each home's latest conversations are looked at, and how many of all are read.
const LISTED: usize = 300;
const READ: usize = 60;
/// A card with more of them is too long for a phone.
const OFFERED: usize = MAX_ENTRIES / 2;

/// An old conversation, with the agent that can resume it.
struct Old {
    home: Home,
    stored: Stored,
    agent: AgentConfig,
}

/// Everything that could have a conversation open.
struct Openers {
    sessions: Vec<SessionView>,
    /// Each process of an agent, with the index of its session if that is watched.
    processes: Vec<(AgentProcess, Option<usize>)>,
    /// The conversations that the bridge has resumed, in sessions that are still there.
    reopened: Vec<String>,
}

impl Commands {
    pub(super) async fn list_old(&self, words: &str, caller: &Caller) -> Result<Reply> {
        let roots = self.handles.config.roots();
        ensure!(!roots.is_empty(), t!("new.no_roots").into_owned());
        let mut all = self.old_conversations(caller).await?;
        all.retain(|old| roots.iter().any(|root| old.stored.folder.starts_with(root)));
        let sessions = self.handles.engine.sessions().await;
        let reopened = self.reopened.lock().await.clone();
        let masker = self.handles.masker.clone();
        let words = words.to_lowercase();
        let (entries, ids, left_out) = spawn_blocking(move || {
            let openers = Openers::find(sessions, &reopened);
            let mut entries = Vec::new();
            let mut ids = Vec::new();
            let mut left_out = 0;
            for old in all.iter().take(READ) {
                let conversation = old.read(&masker);
                let Some(entry) = old.entry(&conversation, entries.len() + 1) else { continue };
                let text = format!("{} {:?}", entry.label, entry.description).to_lowercase();
                if !words.split_whitespace().all(|word| text.contains(word)) {
                    continue;
                } else if openers.may_have(old, &conversation) {
                    left_out += 1;
                    continue;
                }
                entries.push(entry);
                ids.push(old.stored.id.clone());
                if entries.len() == OFFERED {
                    break;
                }
            }
            (entries, ids, left_out)
        })
        .await?;
        ensure!(!entries.is_empty(), t!("continue.none").into_owned());
        let labels = entries.iter().map(|entry| entry.label.clone());
        let choices: Vec<_> = labels.zip(ids.into_iter().map(Command::Reopen)).collect();
        let mut card = notice("", t!("continue.which"));
        card.entries = entries;
        card.notes.extend((left_out > 0).then(|| t!("continue.left_out", count = left_out).into()));
        Ok(Reply::choices(card, choices))
    }

    pub(super) async fn reopen(&self, id: &str, caller: &Caller) -> Result<Reply> {
        let Handles { config, engine, masker, store, .. } = &self.handles;
        // Two taps must not both find the conversation closed.
        let mut reopened = self.reopened.lock().await;
        let all = self.old_conversations(caller).await?;
        let Some(old) = all.into_iter().find(|old| old.stored.id == id) else {
            bail!(t!("continue.gone").into_owned());
        };
        let sessions = engine.sessions().await;
        reopened.retain(|(_, own)| sessions.iter().any(|session| session.info.id == *own));
        let known = reopened.clone();
        let masker = masker.clone();
        let check =
            move || (Openers::find(sessions, &known).may_have(&old, &old.read(&masker)), old);
        let (may_be_open, old) = spawn_blocking(check).await?;
        ensure!(!may_be_open, t!("continue.is_open").into_owned());
        let is_in_root = config.roots().iter().any(|root| old.stored.folder.starts_with(root));
        ensure!(is_in_root || store.is_unfinished(id).await?, t!("continue.no_root").into_owned());
        let launch = Launch::new(&old.agent, &old.stored.folder).resuming(&old.home, id);
        reopened.push((id.to_owned(), self.launch(launch, caller).await?));
        store.forget_unfinished(id).await?;
        Ok(Reply::Nothing)
    }

    /// Lists the conversations that the caller may have an agent resume, the newest first.
    async fn old_conversations(&self, caller: &Caller) -> Result<Vec<Old>> {
        let scope = caller.actor.scope.clone();
        ensure!(scope.can >= Can::All, t!("refusal.scope").into_owned());
        let homes = homes::all(&self.handles.store).await?;
        let config = self.handles.config.clone();
        let list = move || {
            let agents = config.agents();
            let mut all = Vec::new();
            for home in homes {
                let Some(agent) = agent_for(home.program, &agents) else { continue };
                for mut stored in home.list(None, LISTED).unwrap_or_default() {
                    let Ok(folder) = stored.folder.canonicalize() else { continue };
                    // An id goes into a command line, where it must not read as an option.
                    let is_plain = stored.id.starts_with(|c: char| c.is_ascii_alphanumeric());
                    if is_plain
                        && stored.can_resume
                        && scope.covers(&Location::local(&folder))
                        && !config.exclude().covers_folder(&folder)
                    {
                        stored.folder = folder;
                        all.push(Old { home: home.clone(), stored, agent: agent.clone() });
                    }
                }
            }
            all.sort_by_key(|old| Reverse(old.stored.changed_at));
            all
        };
        Ok(spawn_blocking(list).await?)
    }
}

/// Finds the configured agent that runs this program. One with a screen comes first, and an agent
/// that speaks the Agent Client Protocol cannot be told to resume on its command line.
fn agent_for(program: Program, agents: &[AgentConfig]) -> Option<&AgentConfig> {
    let runs_it = |agent: &&AgentConfig| {
        let mut words = [agent.name()].into_iter().chain(agent.command().split_whitespace());
        agent.protocol != Some(Protocol::Acp) && words.any(|word| program.is_named_by(word))
    };
    let rank = |agent: &&AgentConfig| (agent.protocol.is_some(), agent.name() != program.command());
    agents.iter().filter(runs_it).min_by_key(rank)
}

impl Old {
    fn read(&self, masker: &Masker) -> Arc<Conversation> {
        let mut reader = Reader::new(&self.home, &self.stored.id, self.stored.file.clone());
        _ = reader.read(masker);
        reader.conversation
    }

    /// Gives `None` for a conversation in which nothing has been said.
    fn entry(&self, conversation: &Conversation, number: usize) -> Option<Entry> {
        let age = t!("continue.age", time = span(clock::now().unix - self.stored.changed_at));
        let description =
            format!("{} · {} · {age}", self.agent.name(), self.stored.folder.display());
        let label = conversation.title()?.to_owned();
        Some(Entry { number, label, description: Some(description), ..Entry::default() })
    }
}

impl Openers {
    fn find(sessions: Vec<SessionView>, reopened: &[(String, engine::SessionId)]) -> Self {
        let with_session = |process: AgentProcess| {
            let line = [vec![process.pid], processes::ancestors(process.pid)].concat();
            let is_its = |session: &SessionView| {
                let leader = session.group.unwrap_or(session.snapshot.pane.pid);
                session.is_agent && session.snapshot.pane.host.is_none() && line.contains(&leader)
            };
            (process, sessions.iter().position(is_its))
        };
        let all = Program::ALL.into_iter().flat_map(AgentProcess::all);
        let is_starting = |(_, id): &&(String, engine::SessionId)| {
            sessions.iter().any(|session| session.info.id == *id && session.conversation.is_none())
        };
        Openers {
            processes: all.map(with_session).collect(),
            reopened: reopened.iter().filter(is_starting).map(|(id, _)| id.clone()).collect(),
            sessions,
        }
    }

    /// Only Claude Code says which conversation a process has. For the others, doubt counts as yes.
    fn may_have(&self, old: &Old, conversation: &Conversation) -> bool {
        let id = &old.stored.id;
        let has_it =
            |session: &SessionView| session.conversation.as_ref().is_some_and(|own| own.id == *id);
        let may_have_it = |(process, session): &(AgentProcess, Option<usize>)| {
            let session = session.map(|index| &self.sessions[index]);
            let shows_it =
                |session: &SessionView| conversation.is_on(&Shown::screen(&session.snapshot));
            match session {
                _ if process.home.path != old.home.path => false,
                _ if process.home.program == Program::Claude => {
                    process.claude_file().is_none_or(|own| own.conversation == *id)
                }
                _ if process.is_given(id)
                    && session.is_none_or(|own| own.conversation.is_none()) =>
                {
                    true
                }
                Some(session) if session.conversation.is_some() => shows_it(session),
                Some(session) if shows_it(session) => true,
                _ if process.folder != old.stored.folder => false,
                Some(_) => old.stored.changed_at >= process.started_at,
                None => true,
            }
        };
        self.reopened.contains(id)
            || self.sessions.iter().any(has_it)
            || self.processes.iter().any(may_have_it)
    }
}
