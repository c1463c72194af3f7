//! Starts an agent in a tmux session of its own, for `/new` and `/continue`.

use std::ffi::OsString;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Result, bail};
use bots::Card;
use engine::model::{Readers, SessionInfo, Verdict};
use engine::terminal::Origin;
use engine::{Engine, Location, SessionId, SessionView, new_key};
use rust_i18n::t;

use super::{Caller, Commands, PANE_CHANGE_WAIT};
use crate::agents::drive::DriverSettings;
use crate::config::AgentConfig;
use crate::jobs::{RunFolder, RunPlan, start_pane};
use crate::transcripts::Home;

pub(super) struct Launch<'a> {
    agent: &'a AgentConfig,
    dir: &'a Path,
    /// The command line, for `/bin/sh`.
    command: String,
    env: Option<(OsString, OsString)>,
    is_resuming: bool,
    /// It gets a worktree if a turn holds its checkout.
    may_move: bool,
}

impl<'a> Launch<'a> {
    pub fn new(agent: &'a AgentConfig, dir: &'a Path) -> Self {
        Launch {
            agent,
            dir,
            command: agent.command().to_owned(),
            env: None,
            is_resuming: false,
            may_move: true,
        }
    }

    pub fn in_place(self) -> Self {
        Launch { may_move: false, ..self }
    }

    /// Makes the agent take up a conversation that is stored in this home.
    pub fn resuming(self, home: &Home, conversation: &str) -> Self {
        let arguments = shell_words::join([home.program.resume_argument(), conversation]);
        Launch {
            command: format!("{} {arguments}", self.command.trim_end()),
            env: home.moved_to.clone().map(|path| (home.program.variable().into(), path.into())),
            is_resuming: true,
            // A conversation belongs to its folder.
            may_move: false,
            ..self
        }
    }
}

impl Commands {
    /// Gives the session if it has come up, its name in tmux, and a line about its new worktree.
    pub(super) async fn start_agent(
        &self,
        launch: Launch<'_>,
    ) -> Result<(Option<SessionView>, String, Option<String>)> {
        let Launch { agent, dir, command: line, env, may_move, .. } = launch;
        let name = dir.file_name().map_or(agent.name().into(), |name| name.to_string_lossy());
        let mut plan =
            RunPlan::for_shell(name.into_owned(), &line, dir.to_owned(), &self.handles.config);
        plan.env.extend(env);
        if let Some(protocol) = agent.protocol {
            let drive = DriverSettings {
                protocol,
                command: line,
                state_dir: self.handles.config.state_dir()?,
                name: agent.name().to_owned(),
                job: None,
            };
            drive.take_over(&mut plan)?;
        }
        let folder = RunFolder::at(self.handles.config.state_dir()?.join("starts").join(new_key()));
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder.path())?;
        let starting = async {
            let _launch = self.launches.read().await;
            let reservation = match may_move {
                false => None,
                true => self.checkpointer.place(&mut plan, &folder, false).await?,
            };
            let name = start_pane(&folder, &plan, Origin::Agent, agent.name()).await?;
            let moved = reservation.map(|reservation| reservation.note.clone());
            anyhow::Ok((self.wait_for(&name).await, name, moved))
        };
        let found = starting.await;
        // The folder is removed, because a plan that no pane has read still holds the environment.
        _ = std::fs::remove_dir_all(folder.path());
        found
    }

    pub(super) async fn launch(&self, launch: Launch<'_>, caller: &Caller) -> Result<SessionId> {
        let Launch { agent, dir, is_resuming, .. } = launch;
        let (session, name, moved) = self.start_agent(launch).await?;
        let command = format!("/{} {}", if is_resuming { "continue" } else { "new" }, agent.name());
        let Some(SessionView { mut info, snapshot, .. }) = session else {
            let text = t!("new.failed", agent = agent.name()).into_owned();
            let verdict = Verdict { is_done: false, name: "failed", text: text.clone() };
            let info = SessionInfo {
                program: agent.name().into(),
                location: Location::local(dir),
                ..SessionInfo::default()
            };
            self.audit(command, verdict, &info, caller).await;
            bail!(text);
        };
        // An agent that is slow to start would give its thread the name of a shell.
        if snapshot.reading.program.is_none() {
            agent.name().clone_into(&mut info.program);
        }
        let text = t!("new.started", agent = agent.name()).into_owned();
        let verdict = Verdict { is_done: true, name: "started", text: text.clone() };
        self.audit(command, verdict, &info, caller).await;
        let card = Card {
            text: t!(if agent.protocol.is_some() { "new.how_headless" } else { "new.how" }).into(),
            body: shell_words::join(["tmux", "-S", &snapshot.pane.socket, "attach", "-t", &name]),
            notes: moved.into_iter().chain([t!("session.how").into()]).collect(),
            ..info.notice(text)
        };
        self.handles
            .publisher
            .announce(card, Readers::Only(caller.actor.author.service.clone()))
            .await;
        Ok(info.id)
    }

    /// Waits for the agent to take over its pane. Until then, a thread would get the wrong name.
    async fn wait_for(&self, name: &str) -> Option<SessionView> {
        let is_it = |session: &SessionView| {
            session.snapshot.status.name.rsplit_once(':').is_some_and(|(own, _)| own == name)
        };
        let is_up = |session: &SessionView| {
            is_it(session) && (session.snapshot.reading.is_agent || session.modes.is_some())
        };
        self.handles
            .engine
            .wait_for(PANE_CHANGE_WAIT, Engine::sessions, |all| all.iter().any(is_up))
            .await
            .into_iter()
            .find(is_it)
    }
}
