//! Carries out `/new`, which picks an agent and a folder under the configured roots, and starts the
//! agent in tmux.

use std::cmp::Reverse;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bots::{Card, MAX_ENTRIES};
use engine::command::Command;
use engine::model::{Readers, SessionInfo, Verdict};
use engine::scope::Can;
use engine::terminal::Origin;
use engine::{Engine, Location, SessionView, new_key, notice};
use rust_i18n::t;

use super::{Caller, Commands, PANE_CHANGE_WAIT, Reply};
use crate::agents::drive::DriverSettings;
use crate::config::AgentConfig;
use crate::jobs::{RunFolder, RunPlan, start_pane};

impl Commands {
    pub(super) async fn start(&self, place: &str, caller: &Caller) -> Result<Reply> {
        let scope = &caller.actor.scope;
        if scope.can < Can::All {
            bail!(t!("refusal.scope").into_owned());
        }
        let agents = self.handles.config.agents();
        let roots = self.handles.config.roots();
        if roots.is_empty() || agents.is_empty() {
            bail!(t!(if roots.is_empty() { "new.no_roots" } else { "new.no_agents" }).into_owned());
        }
        let (first, rest) = place.split_once(char::is_whitespace).unwrap_or((place, ""));
        let named = agents.iter().find(|agent| agent.name().eq_ignore_ascii_case(first));
        let folder = if named.is_some() { rest.trim() } else { place };
        let mut folders =
            if folder.is_empty() { recent_folders(&roots) } else { folders_named(folder, &roots) };
        folders.retain(|folder| {
            scope.covers(&Location::local(folder))
                && !self.handles.config.exclude().covers_folder(folder)
        });
        if folders.is_empty() {
            bail!(t!("new.no_folder", folder = folder).into_owned());
        }
        let Some(agent) = named.or(agents.first().filter(|_| agents.len() == 1)) else {
            let choice = |agent: &AgentConfig| {
                (agent.name().to_owned(), Command::New(format!("{} {folder}", agent.name())))
            };
            return Ok(Reply::choices(
                notice("", t!("new.agent")),
                agents.iter().take(MAX_ENTRIES).map(choice),
            ));
        };
        if let ([only], false) = (&folders[..], folder.is_empty()) {
            return self.launch(agent, only, caller).await;
        }
        let choice = |folder: &PathBuf| {
            let above_root =
                roots.iter().find(|root| folder.starts_with(root)).and_then(|root| root.parent());
            let label = folder.strip_prefix(above_root.unwrap_or(Path::new(""))).unwrap_or(folder);
            (
                label.display().to_string(),
                Command::New(format!("{} {}", agent.name(), folder.display())),
            )
        };
        let mut card = notice("", t!("new.folder", agent = agent.name()));
        card.notes.push(t!("new.other_folder", agent = agent.name()).into());
        Ok(Reply::choices(card, folders.iter().take(MAX_ENTRIES).map(choice)))
    }

    async fn launch(&self, agent: &AgentConfig, dir: &Path, caller: &Caller) -> Result<Reply> {
        let name = dir.file_name().map_or(agent.name().into(), |name| name.to_string_lossy());
        let mut plan = RunPlan::for_shell(
            name.into_owned(),
            agent.command(),
            dir.to_owned(),
            &self.handles.config,
        );
        if let Some(protocol) = agent.protocol {
            let drive = DriverSettings {
                protocol,
                command: agent.command().to_owned(),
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
            let reservation = self.checkpointer.place(&mut plan, &folder, false).await?;
            let name = start_pane(&folder, &plan, Origin::Agent).await?;
            let moved = reservation.map(|reservation| reservation.note.clone());
            anyhow::Ok((self.wait_for(&name).await, name, moved))
        };
        let found = starting.await;
        // The folder is removed, because a plan that no pane has read still holds the environment.
        _ = std::fs::remove_dir_all(folder.path());
        let (session, name, moved) = found?;
        let command = format!("/new {}", agent.name());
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
            is_silent: false,
            ..info.notice(text)
        };
        self.handles
            .publisher
            .announce(card, Readers::Only(caller.actor.author.service.clone()))
            .await;
        Ok(Reply::Nothing)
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

/// Lists the roots and the folders in them, the most recently changed first.
fn recent_folders(roots: &[PathBuf]) -> Vec<PathBuf> {
    let entries = roots.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut folders = within(shown.map(|entry| entry.path()).chain(roots.iter().cloned()), roots);
    let changed = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
    folders
        .sort_by_cached_key(|folder| Reverse(changed(&folder.join(".git")).max(changed(folder))));
    folders
}

/// Finds the folders that `name` may mean: a path from a root, a path from a root's parent as on a
/// button, or an absolute path.
fn folders_named(name: &str, roots: &[PathBuf]) -> Vec<PathBuf> {
    let name = shellexpand::tilde(name);
    let starts = roots.iter().flat_map(|root| root.ancestors().take(2));
    within(starts.map(|start| start.join(&*name)), roots)
}

/// Keeps the folders that are still under a root once `..` and links have been followed.
fn within(paths: impl Iterator<Item = PathBuf>, roots: &[PathBuf]) -> Vec<PathBuf> {
    let real = paths.filter_map(|path| path.canonicalize().ok());
    let mut folders: Vec<PathBuf> = real
        .filter(|path| path.is_dir() && roots.iter().any(|root| path.starts_with(root)))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}
