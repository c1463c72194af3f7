//! Polls one server. Sweeps, looks and key presses take turns, so their events are in order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Profiles, State};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::query::{self, Capture, Listed};
use super::server::{Fault, Server};
use super::{Probe, guard};
use crate::clock;
use crate::config::Exclude;
use crate::engine::{Event, Look, PaneId, Press};

const BUSY_SWEEP: Duration = Duration::from_millis(150);
const QUIET_SWEEP: Duration = Duration::from_millis(700);
/// Sweeps stay quick for this long after a change.
const BUSY_FOR: Duration = Duration::from_secs(10);
/// A program can start to read, or stop, without drawing anything.
const TTY_CHECK: Duration = Duration::from_secs(1);
/// How far back the start of a prompt is looked for.
const SCROLLBACK_ROWS: usize = 2000;

pub enum Order {
    /// Capture this pane after that long.
    Look(PaneId, Duration),
    Press(Press),
    Close(PaneId),
}

pub struct Watcher {
    server: Server,
    exclude: Exclude,
    profiles: Arc<Profiles>,
    panes: BTreeMap<PaneId, Tracked>,
    fault: Option<Fault>,
    next_sweep: Instant,
    last_change: Instant,
    last_tty_check: Instant,
}

#[derive(Default)]
struct Tracked {
    /// The last capture, and what tmux said with it.
    last: Option<(Arc<Look>, Listed)>,
    due: Option<Instant>,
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
            next_sweep: now,
            last_change: now,
            last_tty_check: now,
        }
    }

    pub async fn run(
        mut self,
        mut orders: mpsc::UnboundedReceiver<Order>,
        events: mpsc::Sender<Event>,
    ) {
        loop {
            let wake =
                self.panes.values().filter_map(|pane| pane.due).fold(self.next_sweep, Instant::min);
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

    async fn obey(&mut self, order: Order) -> Vec<Event> {
        match order {
            Order::Look(id, after) => {
                if let Some(pane) = self.panes.get_mut(&id) {
                    let due = Instant::now() + after;
                    pane.due = Some(pane.due.map_or(due, |earlier| earlier.min(due)));
                }
                Vec::new()
            }
            Order::Close(pane) => {
                guard::close(&self.server, &pane).await;
                self.next_sweep = Instant::now();
                Vec::new()
            }
            Order::Press(press) => {
                let result = guard::press(&self.server, &press).await;
                vec![Event::Pressed { pane: press.look.pane.clone(), result }]
            }
        }
    }

    /// Sweeps if it is time to, and captures the panes that are due.
    pub async fn poll(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        let is_sweep = Instant::now() >= self.next_sweep;
        let mut result = if is_sweep { self.sweep(&mut events).await } else { Ok(()) };
        let mut has_lost_pane = false;
        if result.is_ok() {
            result =
                self.capture_due(&mut events).await.map(|all_found| has_lost_pane = !all_found);
        }
        let socket = self.server.socket.clone();
        if let Err(fault) = &result {
            // Whatever is there when the server is back gets captured afresh.
            self.panes.clear();
            events.push(match fault {
                Fault::Absent => Event::Listed { socket: socket.clone(), panes: BTreeSet::new() },
                Fault::Unreachable(_) => Event::Unreachable { socket: socket.clone() },
            });
            if self.fault.as_ref() != Some(fault) {
                tracing::info!("waiting for tmux at {socket}: {fault}");
            }
        }
        self.fault = result.err();
        // Counted from the end of this one, so that sweeps never pile up.
        let pause = if self.last_change.elapsed() < BUSY_FOR { BUSY_SWEEP } else { QUIET_SWEEP };
        if has_lost_pane && !is_sweep {
            self.next_sweep = Instant::now();
        } else if is_sweep || self.fault.is_some() {
            self.next_sweep = Instant::now() + pause;
        }
        events
    }

    async fn sweep(&mut self, events: &mut Vec<Event>) -> Result<(), Fault> {
        let listed = query::list(&self.server).await?;
        if let Some(fault) = &self.fault {
            tracing::info!("watching tmux at {}", self.server.socket);
            if *fault != Fault::Absent {
                self.server.run(&guard::delete_buffer()).await?;
            }
        }
        let is_left_out = |pane: &Listed| {
            pane.is_off || self.exclude.covers(&pane.id, &pane.session, &pane.status)
        };
        // A pane that is linked into several sessions is left out if any of them is.
        let left_out: BTreeSet<&PaneId> =
            listed.iter().filter(|pane| is_left_out(pane)).map(|pane| &pane.id).collect();
        let watched: BTreeMap<&PaneId, &Listed> = listed
            .iter()
            .map(|pane| (&pane.id, pane))
            .filter(|(id, _)| !left_out.contains(id))
            .collect();

        let now = Instant::now();
        let probe = (now - self.last_tty_check >= TTY_CHECK).then(Probe::default);
        if probe.is_some() {
            self.last_tty_check = now;
        }
        self.panes.retain(|id, _| watched.contains_key(id));
        for (id, listed) in &watched {
            let pane = self.panes.entry((*id).clone()).or_default();
            if pane.may_have_changed(listed, probe.as_ref()) {
                pane.due = Some(now);
                self.last_change = now;
            }
        }
        events.push(Event::Listed {
            socket: self.server.socket.clone(),
            panes: self.panes.keys().cloned().collect(),
        });
        Ok(())
    }

    /// Gives whether every pane was still there.
    async fn capture_due(&mut self, events: &mut Vec<Event>) -> Result<bool, Fault> {
        let now = Instant::now();
        let due = self
            .panes
            .iter_mut()
            .filter_map(|(id, pane)| pane.due.take_if(|due| *due <= now).map(|_| id.number));
        let targets: Vec<u32> = due.collect();
        let mut looks = self.look(&targets, 0).await?;
        let cut = looks.iter().filter(|(look, _)| may_start_in_history(look));
        let cut: Vec<u32> = cut.map(|(look, _)| look.pane.number).collect();
        for (mut whole, listed) in self.look(&cut, SCROLLBACK_ROWS).await? {
            match &mut whole.reading.state {
                State::Prompt(prompt) if !prompt.context_hidden => {
                    prompt.context_hidden = prompt.rows.start == 0
                        && (listed.has_lost_history || listed.status.history > SCROLLBACK_ROWS);
                }
                State::Idle => {}
                _ => continue,
            }
            if let Some(cut) = looks.iter_mut().find(|(cut, _)| cut.pane == whole.pane) {
                *cut = (whole, listed);
            }
        }

        let all_found = looks.len() == targets.len();
        for (look, listed) in looks {
            let look = Arc::new(look);
            self.panes.entry(look.pane.clone()).or_default().last = Some((look.clone(), listed));
            events.push(Event::Seen(look));
        }
        Ok(all_found)
    }

    async fn look(&self, numbers: &[u32], history: usize) -> Result<Vec<(Look, Listed)>, Fault> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let targets: Vec<String> = numbers.iter().map(|number| format!("%{number}")).collect();
        let (taken, probe) = (clock::now().steady, Probe::default());
        let captures = query::capture(&self.server, &targets, history).await?.into_iter();
        let watched = captures
            .filter(|capture| !capture.pane.is_off && self.panes.contains_key(&capture.pane.id));
        let look = |capture: Capture| {
            let listed = capture.pane.clone();
            Some((capture.read(history, taken, &probe, &self.profiles)?, listed))
        };
        Ok(watched.filter_map(look).collect())
    }
}

fn may_start_in_history(look: &Look) -> bool {
    let has_history = look.status.history > 0 && look.status.facts.alternate_screen == Some(false);
    has_history
        && match &look.reading.state {
            State::Prompt(prompt) => prompt.context_hidden || prompt.rows.start == 0,
            State::Idle => {
                look.reading.is_agent && look.turn.as_ref().is_some_and(|turn| turn.is_cut)
            }
            _ => false,
        }
}

impl Tracked {
    fn may_have_changed(&self, now: &Listed, probe: Option<&Probe>) -> bool {
        let Some((look, then)) = &self.last else {
            return true;
        };
        let has_other_tty =
            |probe: &Probe| probe.tty(&now.tty, now.id.pid) != look.status.facts.tty;
        // The stamp is in whole seconds, so more may have been drawn in the second of the capture.
        now.activity != then.activity
            || now.activity == then.clock
            || (&now.status.facts, &now.status.folder, now.status.bell, now.status.typed_at)
                != (&then.status.facts, &then.status.folder, then.status.bell, then.status.typed_at)
            || look.reading.state != State::Idle && probe.is_some_and(has_other_tty)
    }
}
