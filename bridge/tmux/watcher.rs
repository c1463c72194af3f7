//! Polls one server. Rounds, snapshots and key presses take turns, so their events are in order.
//!
//! A round starts at most one tmux process. It captures the lively panes (those with recent output)
//! that have new output. Now and then it also sweeps: it lists every pane, to find new output in
//! the others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use engine::model::SendResult;
use engine::secrets::Masked;
use engine::terminal::PaneId;
use engine::{Event, KeyPress};
use pane_parser::{Input, Profiles};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::guard;
use super::meter::Meter;
use super::query::{Capture, CaptureQuery, PaneEntry};
use super::read::{ParsedCapture, capture_all, read_whole};
use super::server::{Server, ServerFault};
use super::tracked::TrackedPane;
use super::writes::Writes;
use crate::clock;
use crate::config::Exclude;

const ROUND_PAUSE: Duration = Duration::from_millis(250);
/// The pause while no pane is lively and no prompt waits. A write to a pane cuts it short.
const IDLE_ROUND_PAUSE: Duration = Duration::from_secs(1);
/// A host reports no writes, and the network adds to each delay, so its rounds come sooner.
const HOST_ROUND_PAUSE: Duration = Duration::from_millis(150);
/// Each pane makes a sweep cost more, so the pause between two sweeps grows with the number of
/// panes, up to a limit.
const SWEEP_PAUSE_PER_PANE: Duration = Duration::from_millis(40);
const SWEEP_PAUSE: Duration = Duration::from_millis(900);
/// The pause between sweeps while the meter shows no output. Sweeps are still needed, because the
/// meter does not see a changed option or a resize. That matters sooner while a card is open.
const QUIET_SWEEP_PAUSE: Duration = Duration::from_secs(20);
const WAITING_SWEEP_PAUSE: Duration = Duration::from_secs(5);
/// This is a little under a second, so that each idle round has a check.
const TTY_CHECK_PAUSE: Duration = Duration::from_millis(900);
/// The most panes that one tmux process captures, so that a key or a snapshot never waits long.
const MAX_BATCH: usize = 50;

pub enum TmuxCommand {
    /// Captures the pane after the delay.
    Capture(PaneId, Duration),
    Press(KeyPress),
    Close(PaneId),
    ShowLine(Masked<String>),
    ShowCount(usize),
}

pub struct Watcher {
    server: Server,
    exclude: Exclude,
    profiles: Arc<Profiles>,
    panes: BTreeMap<PaneId, TrackedPane>,
    fault: Option<ServerFault>,
    /// After a paste that was cut short, its text may still arrive in a buffer.
    may_hold_text: bool,
    meter: Option<Meter>,
    writes: Writes,
    next_round: Instant,
    /// The meter's reading just before the last round.
    last_round: Option<u64>,
    /// The meter's reading just before the last sweep, and the time at which that sweep ended.
    /// `None` means that a sweep is due.
    last_sweep: Option<(Option<u64>, Instant)>,
    /// The number of terminal checks so far, and the time of the last.
    tty_checks: (u64, Instant),
    /// The server's time of the last key that the engine has been told of.
    reported_key: Option<i64>,
    /// How many prompts wait, and the number that the server is known to have.
    count: usize,
    shown_count: Option<usize>,
}

impl Watcher {
    pub fn new(server: Server, exclude: Exclude, profiles: Arc<Profiles>) -> Self {
        let now = Instant::now();
        Watcher {
            server,
            exclude,
            profiles,
            panes: BTreeMap::new(),
            fault: None,
            may_hold_text: false,
            meter: None,
            writes: Writes::default(),
            next_round: now,
            last_round: None,
            last_sweep: None,
            tty_checks: (0, now),
            reported_key: None,
            count: 0,
            shown_count: None,
        }
    }

    pub async fn run(
        mut self,
        mut commands: mpsc::UnboundedReceiver<TmuxCommand>,
        events: mpsc::Sender<Event>,
    ) {
        loop {
            let due = self
                .panes
                .values()
                .filter_map(|pane| pane.asked)
                .fold(self.next_round, Instant::min);
            let wake = if self.is_behind() { Instant::now() } else { due };
            let happened = tokio::select! {
                biased;
                command = commands.recv() => match command {
                    Some(command) => self.execute(command).await,
                    None => return,
                },
                () = sleep_until(wake) => self.poll().await,
                written = self.writes.next() => {
                    for id in written {
                        self.panes.entry(id).and_modify(TrackedPane::note_write);
                    }
                    self.next_round = self.next_round.min(Instant::now() + ROUND_PAUSE);
                    continue;
                }
            };
            for event in happened {
                _ = events.send(event).await;
            }
        }
    }

    /// Runs the first sweep, and captures every pane.
    pub async fn catch_up(&mut self) -> Vec<Event> {
        let mut events = self.poll().await;
        while self.is_behind() {
            events.extend(self.poll().await);
        }
        events
    }

    fn is_behind(&self) -> bool {
        self.panes.values().any(|pane| pane.is_stale)
    }

    async fn execute(&mut self, command: TmuxCommand) -> Vec<Event> {
        match command {
            TmuxCommand::Capture(id, after) => {
                if let Some(pane) = self.panes.get_mut(&id) {
                    pane.capture_after(after);
                }
                Vec::new()
            }
            TmuxCommand::ShowLine(line) => {
                if self.has_client() {
                    _ = self.server.show_line(&line).await;
                }
                Vec::new()
            }
            TmuxCommand::ShowCount(count) => {
                self.count = count;
                Vec::new()
            }
            TmuxCommand::Close(pane) => {
                // The last snapshot may be old, and a question may have come since.
                let taken = clock::now().steady;
                let captures =
                    capture_all(&self.server, &[pane.number], 0).await.unwrap_or_default();
                let is_it = |entry: &PaneEntry| entry.id == pane && self.panes.contains_key(&pane);
                let reads = read_whole(&self.server, captures, taken, &self.profiles, is_it).await;
                if let Ok([read]) = reads.as_deref() {
                    guard::close(&self.server, &read.snapshot).await;
                }
                self.sweep_now();
                Vec::new()
            }
            TmuxCommand::Press(press) => {
                let tty = self.panes.get(&press.snapshot.pane).and_then(TrackedPane::tty);
                let result = guard::press(&self.server, &press, tty).await;
                if matches!(press.input, Input::Paste(_)) && result != SendResult::Sent {
                    self.may_hold_text = true;
                    self.sweep_now();
                }
                vec![Event::KeySent {
                    pane: press.snapshot.pane.clone(),
                    purpose: press.purpose,
                    result,
                }]
            }
        }
    }

    /// Captures the panes that are due, or runs a round if there are none.
    async fn poll(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        let start = Instant::now();
        // Captures that are due go first, but a stream of them must not keep the other panes from
        // being seen.
        let is_late = start >= self.next_round + ROUND_PAUSE && !self.is_behind();
        let due = if is_late { Vec::new() } else { self.take_due(start) };
        let result =
            if self.fault == Some(ServerFault::Absent) && self.server.is_surely_absent().await {
                Err(ServerFault::Absent)
            } else if due.is_empty() {
                self.round(&mut events).await
            } else {
                self.capture(&due, &mut events).await
            };
        if let Err(fault) = &result {
            self.lose_server(fault, &mut events);
        }
        self.fault = result.err();
        // The key goes first, because it decides whether a prompt among these events rings.
        let last_key = *self.server.last_key();
        if let Some(key) = last_key.filter(|key| self.reported_key != Some(key.at)) {
            self.reported_key = Some(key.at);
            events.insert(0, Event::Typed(key.ago));
        }
        events
    }

    fn has_client(&self) -> bool {
        self.server.last_key().is_some()
    }

    fn take_due(&mut self, now: Instant) -> Vec<u32> {
        let is_asked = |pane: &TrackedPane| pane.asked.is_some_and(|due| due <= now);
        let mut due: Vec<(&PaneId, &mut TrackedPane)> =
            self.panes.iter_mut().filter(|(_, pane)| pane.is_stale || is_asked(pane)).collect();
        due.sort_by_key(|(_, pane)| !is_asked(pane));
        let take = |(id, pane): (&PaneId, &mut TrackedPane)| {
            pane.asked = pane.asked.filter(|due| *due > now);
            pane.is_stale = false;
            id.number
        };
        due.into_iter().take(MAX_BATCH).map(take).collect()
    }

    async fn round(&mut self, events: &mut Vec<Event>) -> Result<(), ServerFault> {
        let start = Instant::now();
        let reading = self.meter.as_ref().and_then(Meter::read);
        let has_moved = |since: Option<u64>| reading.is_none() || reading != since;
        let lively =
            self.panes.iter().filter_map(|(id, pane)| Some((id.number, pane.lively_since(start)?)));
        let mut lively: BTreeMap<u32, i64> = lively.collect();
        let is_still = !has_moved(self.last_round);
        let is_idle = is_still && lively.is_empty() && self.count == 0;
        if is_still {
            lively.clear();
        }
        let pause = if reading.is_some() {
            (SWEEP_PAUSE_PER_PANE * self.panes.len() as u32).min(SWEEP_PAUSE)
        } else {
            SWEEP_PAUSE
        };
        let quiet_pause = if self.count > 0 { WAITING_SWEEP_PAUSE } else { QUIET_SWEEP_PAUSE };
        let mut lists = self.last_sweep.is_none_or(|(since, end)| {
            start - end >= if has_moved(since) { pause } else { quiet_pause }
        });
        // With this many lively panes, a sweep finds the changed ones more cheaply.
        if lively.len() > MAX_BATCH {
            lively = BTreeMap::new();
            lists = true;
        }
        self.last_round = reading;

        if lists || !lively.is_empty() {
            let targets =
                lively.iter().map(|(number, since)| (format!("%{number}"), Some(*since))).collect();
            let query = CaptureQuery {
                lists,
                lists_folders: self.exclude.has_folders(),
                targets,
                history: 0,
            };
            let taken = clock::now().steady;
            let (entries, captures) = query.ask(&self.server).await?;
            self.take_in(captures, taken, events).await?;
            if lists {
                self.sweep(&entries, &lively, events).await?;
                self.last_sweep = Some((reading, Instant::now()));
            }
        }
        if self.tty_checks.1.elapsed() >= TTY_CHECK_PAUSE {
            let tick = self.tty_checks.0 + 1;
            let probe = self
                .server
                .probe(self.panes.values().filter_map(|pane| pane.tty_to_check(tick)).collect())
                .await?;
            self.panes
                .values_mut()
                .filter(|pane| pane.tty_to_check(tick).is_some())
                .for_each(|pane| pane.check_tty(&probe));
            self.tty_checks = (tick, Instant::now());
        }
        if self.has_client() && self.shown_count != Some(self.count) {
            self.server.show_count(self.count).await?;
            self.shown_count = Some(self.count);
        }
        // The pause is counted from the end of this round, so that rounds never pile up.
        self.next_round = match self.server.id.host {
            Some(_) => Instant::now() + HOST_ROUND_PAUSE,
            None if is_idle => clock::next_tick(IDLE_ROUND_PAUSE),
            None => clock::next_tick(ROUND_PAUSE),
        };
        Ok(())
    }

    async fn sweep(
        &mut self,
        entries: &[PaneEntry],
        checked: &BTreeMap<u32, i64>,
        events: &mut Vec<Event>,
    ) -> Result<(), ServerFault> {
        if self.fault.is_some() {
            tracing::info!("watching tmux at {}", self.server.id.name());
        }
        if self.may_hold_text {
            self.server.run(&guard::delete_buffer()).await?;
            self.may_hold_text = false;
        }
        let pid = entries
            .first()
            .map(|entry| entry.id.server_pid)
            .filter(|_| self.server.id.host.is_none());
        if pid != self.meter.as_ref().map(|meter| meter.pid) {
            self.meter = pid.map(Meter::of);
        }
        // A pane that is linked into several sessions is left out if any of them is.
        let left_out: BTreeSet<u32> = entries
            .iter()
            .filter(|entry| entry.is_left_out(&self.exclude))
            .map(|entry| entry.id.number)
            .collect();
        let mut known = std::mem::take(&mut self.panes);
        for entry in entries.iter().filter(|entry| !left_out.contains(&entry.id.number)) {
            let pane = self
                .panes
                .entry(entry.id.clone())
                .or_insert_with(|| known.remove(&entry.id).unwrap_or_default());
            pane.compare(entry, checked.contains_key(&entry.id.number));
        }
        events.push(Event::Listed {
            server: self.server.id.clone(),
            panes: self.panes.keys().cloned().collect(),
            left_out: (entries.iter().filter(|entry| entry.is_excluded(&self.exclude)))
                .map(|entry| entry.id.clone())
                .collect(),
        });
        Ok(())
    }

    async fn capture(
        &mut self,
        numbers: &[u32],
        events: &mut Vec<Event>,
    ) -> Result<(), ServerFault> {
        let taken = clock::now().steady;
        let seen = events.len();
        self.take_in(capture_all(&self.server, numbers, 0).await?, taken, events).await?;
        // A pane that gave no snapshot has most likely gone. But if a sweep has only just listed
        // it, it may be too large to read, and another sweep would not help.
        if events.len() - seen < numbers.len()
            && self.last_sweep.is_some_and(|(_, end)| end.elapsed() > ROUND_PAUSE)
        {
            self.sweep_now();
        }
        Ok(())
    }

    async fn take_in(
        &mut self,
        captures: Vec<Capture>,
        taken: Duration,
        events: &mut Vec<Event>,
    ) -> Result<(), ServerFault> {
        let is_watched = |entry: &PaneEntry| {
            self.panes.contains_key(&entry.id) && !entry.is_left_out(&self.exclude)
        };
        // Only a server that the meter can read is known to have this machine's terminals.
        let is_local = self.meter.as_ref().and_then(Meter::read).is_some();
        for ParsedCapture { snapshot, entry, tty, .. } in
            read_whole(&self.server, captures, taken, &self.profiles, is_watched).await?
        {
            let snapshot = Arc::new(snapshot);
            if is_local {
                self.writes.watch(&snapshot.pane, &tty.path);
            }
            self.panes.entry(snapshot.pane.clone()).or_default().record(
                snapshot.clone(),
                entry,
                tty,
            );
            events.push(Event::Seen(snapshot));
        }
        Ok(())
    }

    fn sweep_now(&mut self) {
        self.last_sweep = None;
        self.next_round = Instant::now();
    }

    fn lose_server(&mut self, fault: &ServerFault, events: &mut Vec<Event>) {
        // Whatever is there when the server is back gets captured afresh.
        self.panes.clear();
        self.meter = None;
        self.last_sweep = None;
        self.shown_count = None;
        *self.server.last_key() = None;
        self.next_round = Instant::now() + SWEEP_PAUSE;
        let server = self.server.id.clone();
        if self.fault.as_ref() != Some(fault) {
            tracing::info!("waiting for tmux at {}: {fault}", server.name());
        }
        events.push(match fault {
            ServerFault::Absent => {
                Event::Listed { server, panes: BTreeSet::new(), left_out: BTreeSet::new() }
            }
            ServerFault::Unreachable(cause) => Event::Unreachable { server, cause: cause.clone() },
        });
    }
}
