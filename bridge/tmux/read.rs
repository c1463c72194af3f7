//! Turns captures into snapshots, with their terminals' state and as much history as they need.

use std::time::Duration;

use engine::terminal::Snapshot;
use pane_parser::{Profiles, State};

use super::Device;
use super::query::{Capture, CaptureQuery, PaneEntry};
use super::server::{Server, ServerFault};
use crate::clock;

/// How many rows of history are searched for the start of a prompt.
const SCROLLBACK_ROWS: usize = 2000;

pub(super) struct ParsedCapture {
    pub snapshot: Snapshot,
    pub entry: PaneEntry,
    pub tty: Device,
    /// Whether the pane has had more history than the capture holds.
    lacks_history: bool,
}

pub(super) async fn capture_all(
    server: &Server,
    numbers: &[u32],
    history: usize,
) -> Result<Vec<Capture>, ServerFault> {
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let targets = numbers.iter().map(|number| (format!("%{number}"), None)).collect();
    Ok(CaptureQuery { targets, history, ..CaptureQuery::default() }.ask(server).await?.1)
}

pub(super) async fn read_whole(
    server: &Server,
    captures: Vec<Capture>,
    taken: Duration,
    profiles: &Profiles,
    is_watched: impl Fn(&PaneEntry) -> bool,
) -> Result<Vec<ParsedCapture>, ServerFault> {
    let watched = |captures: Vec<Capture>| {
        captures.into_iter().filter(|capture| is_watched(&capture.pane)).collect()
    };
    let mut reads = read(server, watched(captures), 0, taken, profiles).await?;
    let cut: Vec<u32> = reads
        .iter()
        .filter(|read| may_start_in_history(&read.snapshot))
        .map(|read| read.snapshot.pane.number)
        .collect();
    let taken = clock::now().steady;
    let captures = capture_all(server, &cut, SCROLLBACK_ROWS).await?;
    for mut whole in read(server, watched(captures), SCROLLBACK_ROWS, taken, profiles).await? {
        match &mut whole.snapshot.reading.state {
            State::Prompt(prompt) if !prompt.context_hidden => {
                prompt.context_hidden = prompt.rows.start == 0 && whole.lacks_history
            }
            State::Idle => {}
            _ => continue,
        }
        if let Some(cut) = reads.iter_mut().find(|cut| cut.snapshot.pane == whole.snapshot.pane) {
            *cut = whole;
        }
    }
    Ok(reads)
}

async fn read(
    server: &Server,
    captures: Vec<Capture>,
    history: usize,
    taken: Duration,
    profiles: &Profiles,
) -> Result<Vec<ParsedCapture>, ServerFault> {
    let probe = server.probe(captures.iter().map(|capture| &capture.tty).collect()).await?;
    let read = |capture: Capture| {
        let entry = capture.pane.clone();
        let tty = capture.tty.clone();
        let lacks_history = capture.has_lost_history || capture.status.history > history;
        Some(ParsedCapture {
            snapshot: capture.read(history, taken, &probe, profiles)?,
            entry,
            tty,
            lacks_history,
        })
    };
    Ok(captures.into_iter().filter_map(read).collect())
}

fn may_start_in_history(snapshot: &Snapshot) -> bool {
    let has_history =
        snapshot.status.history > 0 && snapshot.status.facts.alternate_screen == Some(false);
    has_history
        && match &snapshot.reading.state {
            State::Prompt(prompt) => prompt.context_hidden || prompt.rows.start == 0,
            State::Idle => {
                snapshot.reading.is_agent && snapshot.turn.as_ref().is_some_and(|turn| turn.is_cut)
            }
            _ => false,
        }
}
