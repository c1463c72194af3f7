//! Gives each conversation the remembered lines once, at its start.
//!
//! The MCP server does that where an agent has it. A hook or a driver does it for any other agent,
//! and for a later conversation of the same process if the lines have changed since.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use engine::SessionId;
use engine::notes::{Writer, memory};

use super::Agents;
use super::caller::ToolCaller;
use crate::protocol::Sender;

const KNOWN_CONVERSATIONS: usize = 500;

/// The MCP servers that are running.
#[derive(Default)]
pub struct Servers(Mutex<Vec<Weak<Server>>>);

pub struct Server {
    /// This is `None` outside tmux, and under a daemon that serves several panes.
    session: Option<SessionId>,
    agent: String,
    folder: PathBuf,
    memory: Option<String>,
}

/// The conversations that have had their first turn.
#[derive(Default)]
pub struct Begun(Mutex<VecDeque<String>>);

impl Servers {
    /// The server counts as running until the result is dropped.
    pub fn add(&self, caller: &ToolCaller, folder: String, memory: Option<String>) -> Arc<Server> {
        let session = caller.session.pane.as_ref().map(|_| caller.session.id.clone());
        let server =
            Arc::new(Server { session, agent: caller.name.clone(), folder: folder.into(), memory });
        let mut all = self.0.lock().expect("no panic holds it");
        all.retain(|own| own.strong_count() > 0);
        all.push(Arc::downgrade(&server));
        server
    }

    /// Gives what each server that may be this session's has told its agent.
    pub fn memories_of(&self, caller: &ToolCaller, folder: &str) -> Vec<Option<String>> {
        let is_its = |own: &Arc<Server>| match &own.session {
            Some(id) => *id == caller.session.id,
            None => own.agent == caller.name && Path::new(folder).starts_with(&own.folder),
        };
        let all = self.0.lock().expect("no panic holds it");
        all.iter().filter_map(Weak::upgrade).filter(is_its).map(|own| own.memory.clone()).collect()
    }
}

impl Begun {
    /// Gives whether this is the conversation's first turn. A command such as `/clear` may start it
    /// afresh.
    fn note_turn(&self, conversation: &str, is_command: bool) -> bool {
        let mut all = self.0.lock().expect("no panic holds it");
        let is_known = all.iter().any(|own| own == conversation);
        all.retain(|own| own != conversation);
        all.extend((!is_command).then(|| conversation.to_owned()));
        if all.len() > KNOWN_CONVERSATIONS {
            all.pop_front();
        }
        !is_known && !is_command
    }
}

impl Agents {
    pub(super) async fn memory_for(&self, agent: &str) -> Option<String> {
        let notes = self.handles.notes(Writer::Agent(agent.to_owned())).memory().await.ok()?;
        memory::briefing(&notes)
    }

    pub(super) async fn memory_at_turn(
        &self,
        sender: &Sender,
        pid: Option<u32>,
        is_command: bool,
    ) -> Option<String> {
        let is_first = self.begun.note_turn(&sender.conversation, is_command);
        if !is_first || self.handles.store.note_paths(memory::FOLDER).await.ok()?.is_empty() {
            return None;
        }
        let caller = self.identify(sender, pid).await?;
        let memory = self.memory_for(&caller.name).await;
        let given = self.servers.memories_of(&caller, &sender.folder);
        if given.contains(&memory) { None } else { memory }
    }
}
