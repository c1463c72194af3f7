//! The supervisor reads the run's pane, and tells tmux what is running in it.

use std::os::fd::OwnedFd;
use std::path::Path;

use anyhow::{Context, Result};
use engine::secrets::Masker;
use pane_parser::{Profiles, State, Tty};

use super::log::last_lines;
use super::pane_process::PaneProcess;
use super::watch::PaneSnapshot;
use super::{RunPlan, records};
use crate::executor::block_on;
use crate::processes::{self, Details};
use crate::tmux::{self, Device, Probe, Server};
use crate::{clock, config};

/// These programs read their standard input as data, and never ask anything.
const FILTERS: [&str; 28] = [
    "cat",
    "tee",
    "wc",
    "sort",
    "uniq",
    "grep",
    "sed",
    "awk",
    "gawk",
    "mawk",
    "tr",
    "cut",
    "jq",
    "head",
    "tail",
    "xargs",
    "dd",
    "base64",
    "gzip",
    "pigz",
    "bzip2",
    "xz",
    "zstd",
    "lz4",
    "md5sum",
    "sha1sum",
    "sha256sum",
    "logger",
];

pub struct RunPane {
    server: Server,
    id: String,
    device: Device,
    profiles: Profiles,
    pub masker: Masker,
}

impl RunPane {
    pub async fn own(plan: &RunPlan, device: Device, masker: Masker) -> Result<RunPane> {
        let server =
            Server::local(crate::programs::current_socket().context("this is not a tmux pane")?);
        let id = std::env::var("TMUX_PANE")?;
        server.name_terminal(&id, &device).await?;
        let profiles = config::load_profiles(Path::new(&plan.settings.profiles))
            .unwrap_or_else(|_| Profiles::built_in().clone());
        Ok(RunPane { server, id, device, profiles, masker })
    }

    /// Gives a function that makes the pane show the foreground's program and folder as its own.
    /// It must run before output is drawn, or a folder that is left out could be captured.
    pub async fn follower(
        &self,
        plan: &RunPlan,
        master: OwnedFd,
        mut first_process: PaneProcess,
    ) -> Result<impl FnMut() + Send + use<>> {
        let server = Server::local(self.server.id.socket.clone());
        let id = self.id.clone();
        let mut shown =
            Details { arguments: plan.command.clone(), folder: plan.dir.clone().into() };
        first_process.move_to(&shown.folder);
        server.name_program(&id, &shown.program()).await?;
        Ok(move || {
            let group = rustix::termios::tcgetpgrp(&master).ok();
            let leader = group.map(|group| group.as_raw_pid() as u32);
            let leader = leader.filter(|pid| *pid != std::process::id());
            let Some(now) = leader.and_then(processes::details) else { return };
            if now.folder != shown.folder {
                first_process.move_to(&now.folder);
            }
            if now.program() != shown.program() {
                _ = block_on(async { Ok(server.name_program(&id, &now.program()).await?) });
            }
            shown = now;
        })
    }

    pub fn tty(&self) -> Tty {
        Probe::default().tty(&self.device).unwrap_or_default()
    }

    /// Takes a snapshot. Gives `None` if tmux does not respond, or the pane has gone.
    pub async fn snapshot(&self) -> Option<PaneSnapshot> {
        let capture = tmux::capture(&self.server, &self.id).await.ok()??;
        let snapshot = capture.read(0, clock::now().steady, &Probe::default(), &self.profiles)?;
        let reading = &snapshot.reading;
        let facts = &snapshot.status.facts;
        let tty = facts.tty.clone().unwrap_or_default();
        let rows = last_lines(&self.masker.mask(snapshot.screen().text()));
        let is_prompt = matches!(reading.state, State::Prompt(_));
        let reads_line = tty.line_mode == Some(true) && tty.reading == Some(true);
        // A shell, a REPL or a pager waits for keys that nobody will press.
        let is_idle = reading.state == State::Idle && tty.line_mode == Some(false);
        // A script in front of a filter may be the one that reads, and would take the end of the
        // input for an empty answer. Where no reader can be seen, the filter must be alone.
        let readers = match (tty.reading, &tty.foreground[..]) {
            (None, alone @ [_]) => alone,
            _ => &tty.readers,
        };
        let is_filter = |name: &String| FILTERS.contains(&name.as_str());
        let has_only_filters = !readers.is_empty() && readers.iter().all(is_filter);
        Some(PaneSnapshot {
            is_asking: reading.may_be_asking(),
            waits_for_input: (reads_line || is_idle) && snapshot.turn.is_none(),
            is_filter_waiting: tty.line_mode == Some(true) && has_only_filters && rows.is_empty(),
            may_lack_question: !is_prompt && facts.cursor.is_some_and(|(column, _)| column == 0),
            is_working: reading.state == State::Working,
            has_viewer: snapshot.status.typed_at != 0,
            turn: snapshot.turn.clone(),
            record_says_ended: None,
            tty,
            rows,
        })
    }

    /// Adds what the agent's own files say about the turn that the pane shows.
    pub fn consult_records(snapshot: &mut PaneSnapshot, started_at: i64) {
        let turn = snapshot.turn.as_ref().filter(|_| !snapshot.is_working && !snapshot.is_asking);
        snapshot.record_says_ended =
            turn.and_then(|turn| records::has_ended(&turn.text, started_at));
    }
}
