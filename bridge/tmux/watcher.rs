//! Polls one server. Rounds, looks and key presses take turns, so their events are in order.
//!
//! A round is one tmux process at most. It captures those of the lively panes that have new
//! output, and now and then it sweeps: it lists every pane, to find the others that have.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use engine::model::SendResult;
use engine::terminal::PaneId;
use engine::{Event, Press};
use pane_parser::{Input, Profiles};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::guard;
use super::meter::Meter;
use super::query::{Capture, CaptureQuery, Entry};
use super::read::{Read, capture_all, read_whole};
use super::server::{Fault, Server};
use super::tracked::Tracked;
use crate::clock;
use crate::config::Exclude;

const ROUND: Duration = Duration::from_millis(240);
/// A sweep costs by the pane, so the pause between two grows with the panes, up to a limit.
const SWEEP_A_PANE: Duration = Duration::from_millis(40);
const SWEEP: Duration = Duration::from_millis(900);
/// While the meter stands still. It does not see a changed option or a resize.
const RARE_SWEEP: Duration = Duration::from_secs(5);
const TTY_CHECK: Duration = Duration::from_secs(1);
/// A key or a look waits for no more captures than this.
const BATCH: usize = 50;

pub enum TmuxCommand {
    /// Capture this pane after that long.
    Capture(PaneId, Duration),
    Press(Press),
    Close(PaneId),
}

pub struct Watcher {
    server: Server,
    exclude: Exclude,
    profiles: Arc<Profiles>,
    panes: BTreeMap<PaneId, Tracked>,
    fault: Option<Fault>,
    /// After a paste that was cut short, its text may still arrive in a buffer.
    may_hold_text: bool,
    meter: Option<Meter>,
    next_round: Instant,
    /// The meter's reading just before the last round.
    last_round: Option<u64>,
    /// The same for the last sweep, with its end. Without one, a sweep is due.
    last_sweep: Option<(Option<u64>, Instant)>,
    /// How many there have been, and the time of the last.
    tty_checks: (u64, Instant),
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
            next_round: now,
            last_round: None,
            last_sweep: None,
            tty_checks: (0, now),
        }
    }

    pub async fn run(
        mut self,
        mut orders: mpsc::UnboundedReceiver<TmuxCommand>,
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
                order = orders.recv() => match order {
                    Some(order) => self.obey(order).await,
                    None => return,
                },
                () = sleep_until(wake) => self.poll().await,
            };
            for event in happened {
                _ = events.send(event).await;
            }
        }
    }

    /// The first sweep, and a capture of every pane.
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

    async fn obey(&mut self, order: TmuxCommand) -> Vec<Event> {
        match order {
            TmuxCommand::Capture(id, after) => {
                if let Some(pane) = self.panes.get_mut(&id) {
                    let due = Instant::now() + after;
                    pane.asked = Some(pane.asked.map_or(due, |earlier| earlier.min(due)));
                }
                Vec::new()
            }
            TmuxCommand::Close(pane) => {
                // The last look may be old, and a question may have come since.
                let taken = clock::now().steady;
                let captures =
                    capture_all(&self.server, &[pane.number], 0).await.unwrap_or_default();
                let is_it = |entry: &Entry| entry.id == pane && self.panes.contains_key(&pane);
                let reads = read_whole(&self.server, captures, taken, &self.profiles, is_it).await;
                if let Ok([read]) = reads.as_deref() {
                    guard::close(&self.server, &read.snapshot).await;
                }
                self.sweep_now();
                Vec::new()
            }
            TmuxCommand::Press(press) => {
                let tty = self.panes.get(&press.snapshot.pane).and_then(Tracked::tty);
                let result = guard::press(&self.server, &press, tty).await;
                if matches!(press.input, Input::Paste(_)) && result != SendResult::Sent {
                    self.may_hold_text = true;
                    self.sweep_now();
                }
                vec![Event::KeySent {
                    pane: press.snapshot.pane.clone(),
                    typist: press.typist,
                    result,
                }]
            }
        }
    }

    /// One tmux process: for the panes that are due, or else for a round.
    async fn poll(&mut self) -> Vec<Event> {
        let (mut events, start) = (Vec::new(), Instant::now());
        // Looks go first, but a stream of them must not keep the other panes from being seen.
        let is_late = start >= self.next_round + ROUND && !self.is_behind();
        let due = if is_late { Vec::new() } else { self.take_due(start) };
        let result = if self.fault == Some(Fault::Absent) && self.server.is_surely_absent().await {
            Err(Fault::Absent)
        } else if due.is_empty() {
            self.round(&mut events).await
        } else {
            self.capture(&due, &mut events).await
        };
        if let Err(fault) = &result {
            self.lose_server(fault, &mut events);
        }
        self.fault = result.err();
        events
    }

    fn take_due(&mut self, now: Instant) -> Vec<u32> {
        let is_asked = |pane: &Tracked| pane.asked.is_some_and(|due| due <= now);
        let mut due: Vec<(&PaneId, &mut Tracked)> =
            self.panes.iter_mut().filter(|(_, pane)| pane.is_stale || is_asked(pane)).collect();
        due.sort_by_key(|(_, pane)| !is_asked(pane));
        let take = |(id, pane): (&PaneId, &mut Tracked)| {
            (pane.asked, pane.is_stale) = (pane.asked.filter(|due| *due > now), false);
            id.number
        };
        due.into_iter().take(BATCH).map(take).collect()
    }

    async fn round(&mut self, events: &mut Vec<Event>) -> Result<(), Fault> {
        let (start, reading) = (Instant::now(), self.meter.as_ref().and_then(Meter::read));
        let has_moved = |since: Option<u64>| reading.is_none() || reading != since;
        let lively =
            self.panes.iter().filter_map(|(id, pane)| Some((id.number, pane.lively_since(start)?)));
        let mut lively: BTreeMap<u32, i64> =
            lively.filter(|_| has_moved(self.last_round)).collect();
        let pause = if reading.is_some() {
            (SWEEP_A_PANE * self.panes.len() as u32).min(SWEEP)
        } else {
            SWEEP
        };
        let mut lists = self.last_sweep.is_none_or(|(since, end)| {
            start - end >= if has_moved(since) { pause } else { RARE_SWEEP }
        });
        // A sweep sorts out that many for less.
        if lively.len() > BATCH {
            (lively, lists) = (BTreeMap::new(), true);
        }
        self.last_round = reading;

        if lists || !lively.is_empty() {
            let targets =
                lively.iter().map(|(number, since)| (format!("%{number}"), Some(*since))).collect();
            let (query, taken) = (
                CaptureQuery {
                    lists,
                    lists_folders: self.exclude.has_folders(),
                    targets,
                    history: 0,
                },
                clock::now().steady,
            );
            let (entries, captures) = query.ask(&self.server).await?;
            self.take_in(captures, taken, events).await?;
            if lists {
                self.sweep(&entries, &lively, events).await?;
                self.last_sweep = Some((reading, Instant::now()));
            }
        }
        if self.tty_checks.1.elapsed() >= TTY_CHECK {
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
        // Counted from the end of this one, so that rounds never pile up.
        self.next_round = Instant::now() + ROUND;
        Ok(())
    }

    async fn sweep(
        &mut self,
        entries: &[Entry],
        checked: &BTreeMap<u32, i64>,
        events: &mut Vec<Event>,
    ) -> Result<(), Fault> {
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
        });
        Ok(())
    }

    async fn capture(&mut self, numbers: &[u32], events: &mut Vec<Event>) -> Result<(), Fault> {
        let (taken, seen) = (clock::now().steady, events.len());
        self.take_in(capture_all(&self.server, numbers, 0).await?, taken, events).await?;
        // One has gone, most likely. One that a sweep has only just listed may be too large to read.
        if events.len() - seen < numbers.len()
            && self.last_sweep.is_some_and(|(_, end)| end.elapsed() > ROUND)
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
    ) -> Result<(), Fault> {
        let is_watched =
            |entry: &Entry| self.panes.contains_key(&entry.id) && !entry.is_left_out(&self.exclude);
        for Read { snapshot, entry, tty, .. } in
            read_whole(&self.server, captures, taken, &self.profiles, is_watched).await?
        {
            let snapshot = Arc::new(snapshot);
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
        (self.last_sweep, self.next_round) = (None, Instant::now());
    }

    fn lose_server(&mut self, fault: &Fault, events: &mut Vec<Event>) {
        // Whatever is there when the server is back gets captured afresh.
        self.panes.clear();
        (self.meter, self.last_sweep, self.next_round) = (None, None, Instant::now() + SWEEP);
        let server = self.server.id.clone();
        if self.fault.as_ref() != Some(fault) {
            tracing::info!("waiting for tmux at {}: {fault}", server.name());
        }
        events.push(match fault {
            Fault::Absent => Event::Listed { server, panes: BTreeSet::new() },
            Fault::Unreachable(cause) => Event::Unreachable { server, cause: cause.clone() },
        });
    }
}
