//! The task that follows the transcripts of the agents in this machine's panes, and tells the
//! engine what they say. It reads only while a pane is in motion.

mod follower;
pub mod homes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use engine::model::AgentEvent;
use engine::{SessionId, SessionView, Update};
use follower::{Follower, Surroundings};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::Handles;
use crate::clock;
use crate::transcripts::Program;

/// Updates that come within this time are handled together.
const BATCH_TIME: Duration = Duration::from_millis(20);

type Followers = BTreeMap<SessionId, Follower>;

pub async fn run(handles: Handles) {
    let Handles { config, engine, health, masker, store, .. } = &handles;
    let Ok(is_private) = config.privacy() else { return std::future::pending().await };
    let surroundings = Arc::new(Surroundings {
        masker: masker.clone(),
        is_private: Box::new(is_private),
        health: health.clone(),
    });
    let mut listener = engine.listen().await;
    let mut followers = Followers::new();
    let mut known_homes = Vec::new();
    for view in engine.sessions().await {
        follow(&mut followers, view.info.id.clone(), Some(view));
    }
    loop {
        let now = clock::now().steady;
        if followers.values().filter_map(Follower::due).any(|due| due <= now) {
            let surroundings = surroundings.clone();
            let read = spawn_blocking(move || (read_due(&mut followers, &surroundings), followers));
            let events;
            (events, followers) = read.await.expect("reading a transcript does not panic");
            for (session, event) in events {
                engine.report(&session, event).await;
            }
            for home in followers.values().filter_map(Follower::home) {
                if !known_homes.contains(home) && homes::remember(store, home).await.is_ok() {
                    known_homes.push(home.clone());
                }
            }
            sleep(BATCH_TIME).await;
        }
        let due = followers.values().filter_map(Follower::due).min();
        let pause = due.map_or(Duration::MAX, |due| due.saturating_sub(clock::now().steady));
        let updates = timeout(pause, listener.next()).await.unwrap_or_default();
        let changed = updates.into_iter().filter_map(|update| match update {
            Update::Session(id, _) => Some(id),
            _ => None,
        });
        let changed: BTreeSet<SessionId> = changed.collect();
        if !changed.is_empty() {
            let read = engine.read(|engine| {
                changed.into_iter().map(|id| (engine.session(&id), id)).collect::<Vec<_>>()
            });
            read.await.into_iter().for_each(|(view, id)| follow(&mut followers, id, view));
        }
    }
}

/// Starts, updates or ends the follower of a session.
fn follow(followers: &mut Followers, id: SessionId, view: Option<SessionView>) {
    let is_readable = |view: &SessionView| {
        view.is_agent && view.snapshot.pane.host.is_none() && !view.snapshot.is_headless()
    };
    let Some(view) = view.filter(is_readable) else { return drop(followers.remove(&id)) };
    // Some screens of an agent are not recognised as that agent's.
    let program = view.snapshot.reading.program.as_deref().and_then(Program::of_profile);
    match (followers.get_mut(&id), program) {
        (Some(follower), _) if follower.is_for(&view, program) => follower.see(view),
        (_, Some(program)) => _ = followers.insert(id, Follower::new(view, program)),
        (_, None) => _ = followers.remove(&id),
    }
}

fn read_due(
    followers: &mut Followers,
    surroundings: &Surroundings,
) -> Vec<(SessionId, AgentEvent)> {
    let now = clock::now().steady;
    let is_due =
        |(_, follower): &(&SessionId, &Follower)| follower.due().is_some_and(|due| due <= now);
    let due: Vec<SessionId> = followers.iter().filter(is_due).map(|(id, _)| id.clone()).collect();
    let mut events = Vec::new();
    for id in due {
        let Some(mut follower) = followers.remove(&id) else { continue };
        let is_taken = |conversation: &str| followers.values().any(|other| other.has(conversation));
        events.extend(follower.read(is_taken, surroundings).map(|event| (id.clone(), event)));
        followers.insert(id, follower);
    }
    events
}
