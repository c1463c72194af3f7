//! Finds out which agent has called a tool. The bridge goes by the processes above the caller,
//! and not by what the caller says of itself.

use std::path::Path;

use engine::SessionView;
use engine::model::SessionInfo;
use engine::terminal::Origin;
use engine::tools::ToolLimits;

use super::{Agents, NEW_PANE_WAIT};
use crate::agents::register::McpClient;
use crate::processes;
use crate::protocol::Sender;

/// The name of every agent that panetap does not know.
const OTHER_AGENT: &str = "other";

pub struct ToolCaller {
    pub session: SessionInfo,
    /// The agent's name, under which it has its memory.
    pub name: String,
    pub limits: ToolLimits,
}

impl Agents {
    /// Gives `None` for a pane or folder that is excluded or not watched.
    pub(super) async fn identify(&self, sender: &Sender, pid: Option<u32>) -> Option<ToolCaller> {
        let claimed = self.find(sender, NEW_PANE_WAIT).await?;
        let line: Vec<u32> = pid
            .into_iter()
            .flat_map(|pid| [pid].into_iter().chain(processes::ancestors(pid)))
            .collect();
        let above: Vec<_> =
            line.iter().skip(1).filter_map(|pid| processes::details(*pid)).collect();
        let program = above.iter().find_map(|own| McpClient::of_process(own).map(McpClient::name));
        let mut sessions = self.handles.engine.sessions().await;
        sessions.retain(|own| own.snapshot.pane.host.is_none());

        if claimed.pane.is_none() && above.iter().any(|own| own.is_shared_daemon()) {
            // Any of the daemon's panes in this folder may be calling, so all their limits apply.
            let name = McpClient::Codex.name();
            sessions.retain(|own| {
                own.info.location.local_path() == Some(Path::new(&sender.folder))
                    && McpClient::of_title(own.snapshot.program()) == Some(McpClient::Codex)
            });
            let callers: Vec<_> =
                sessions.iter().map(|own| self.caller_in(own, Some(name))).collect();
            let mut caller = self.caller(claimed, name.to_owned());
            if let [only] = &callers[..] {
                caller = self.caller(caller.session, only.name.clone());
            }
            caller.limits.0.extend(callers.into_iter().flat_map(|own| own.limits.0));
            return Some(caller);
        }
        let is_above =
            |own: &&SessionView| !sender.is_shared && line.contains(&own.snapshot.pane.pid);
        let found = sessions
            .iter()
            .find(is_above)
            .or(sessions.iter().find(|own| own.info.id == claimed.id));
        Some(match found {
            Some(session) => self.caller_in(session, program),
            None => self.caller(claimed, program.unwrap_or(OTHER_AGENT).to_owned()),
        })
    }

    /// An agent that panetap has started goes by the name of its `[[agent]]`, or of its headless job.
    fn caller_in(&self, session: &SessionView, program: Option<&str>) -> ToolCaller {
        let snapshot = &session.snapshot;
        let is_named = snapshot.status.origin == Origin::Agent || snapshot.is_drivers_own();
        let on_screen = McpClient::of_title(snapshot.program()).map(McpClient::name);
        let name = match is_named {
            true => &snapshot.status.started_for,
            false => program.or(on_screen).unwrap_or(OTHER_AGENT),
        };
        self.caller(session.info.clone(), name.to_owned())
    }

    fn caller(&self, session: SessionInfo, name: String) -> ToolCaller {
        let limits = ToolLimits(self.handles.config.tool_lists(&name, session.job.as_deref()));
        ToolCaller { session, name, limits }
    }
}
