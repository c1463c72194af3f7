//! The board lists every session by repository, and is kept up to date in place.

mod card;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bots::{Card, Purpose};
pub use card::{add_pipeline, entry, status};
use engine::model::Place;
use engine::model::pipeline::Pipeline;
use engine::terminal::ServerId;
use engine::{Engine, SessionView, new_key, notice};
use rust_i18n::t;
use tokio::time::{sleep, timeout};

use super::Handles;
use crate::clock;

/// The least time between two edits of a board. Edits count against a chat's rate limit, which
/// prompts need more.
const EDIT_INTERVAL: Duration = Duration::from_secs(5);
const REDRAW_INTERVAL: Duration = Duration::from_secs(1);
/// The engine does not know when a checkout changes its branch, so the board checks this often.
const BRANCH_CHECK_INTERVAL: Duration = Duration::from_secs(5);

pub struct Board {
    handles: Handles,
    /// The latest board of each service.
    posted: tokio::sync::Mutex<BTreeMap<String, Posted>>,
}

struct Posted {
    card: Card,
    is_home: bool,
    next_edit: Duration,
}

/// The part of the engine's state that the board shows.
pub struct BoardState {
    sessions: Vec<SessionView>,
    outages: Vec<(ServerId, String)>,
    is_away: bool,
    pipelines: Vec<Pipeline>,
}

impl BoardState {
    fn of(engine: &Engine) -> Self {
        BoardState {
            sessions: engine.sessions(),
            outages: engine.outages(),
            is_away: engine.is_away(),
            pipelines: engine
                .pipelines()
                .into_iter()
                .map(|(own, _)| own)
                .filter(|own| !own.is_over())
                .collect(),
        }
    }
}

impl Board {
    /// Restores the boards that were posted before a restart.
    pub async fn load(handles: Handles) -> Result<Self> {
        let mut posted = BTreeMap::new();
        let mut add = |service: &str, card, is_home| {
            posted.insert(service.to_owned(), Posted { card, is_home, next_edit: Duration::ZERO });
        };
        for service in handles.publisher.services(|own| own.groups_by_topic) {
            add(service, Card { key: new_key(), ..Card::default() }, true);
        }
        for service in handles.publisher.services(|own| own.keeps_messages) {
            for (card, ..) in handles.store.notices(service).await? {
                if card.purpose == Purpose::Board && card.open {
                    add(service, card, false);
                }
            }
        }
        Ok(Board { handles, posted: posted.into() })
    }

    pub async fn run(self: Arc<Self>) {
        let mut state = self.handles.engine.follow(BoardState::of).await;
        loop {
            let is_current = self.update(state.current().await).await;
            sleep(REDRAW_INTERVAL).await;
            if is_current {
                _ = timeout(BRANCH_CHECK_INTERVAL, state.changed()).await;
            }
        }
    }

    /// Posts a new board for `/board`. It takes the place of the service's old one.
    pub async fn post(&self, service: &str, place: &Place) {
        let Handles { engine, publisher, .. } = &self.handles;
        let card = card::draw(&engine.read(BoardState::of).await, false);
        let mut posted = self.posted.lock().await;
        if posted.get(service).is_some_and(|old| old.is_home) {
            return;
        }
        let new = Posted {
            card: card.clone(),
            is_home: false,
            next_edit: clock::now().steady + EDIT_INTERVAL,
        };
        if let Some(old) = posted.insert(service.to_owned(), new) {
            let moved = Card { key: old.card.key, ..notice("", t!("outcome.reposted")) };
            publisher.keep(service, moved.clone(), &Place::Own).await;
            publisher.tell(service, moved, &Place::Own).await;
        }
        publisher.keep(service, card.clone(), place).await;
        publisher.tell(service, card, place).await;
    }

    /// Edits the boards that are out of date, and gives whether none of them had to wait.
    async fn update(&self, state: &BoardState) -> bool {
        let now = clock::now().steady;
        let mut is_current = true;
        for (service, posted) in self.posted.lock().await.iter_mut() {
            if now < posted.next_edit {
                is_current = false;
                continue;
            }
            let card = Card { key: posted.card.key.clone(), ..card::draw(state, posted.is_home) };
            if card != posted.card {
                self.handles.publisher.tell(service, card.clone(), &Place::Own).await;
                posted.card = card;
                posted.next_edit = if posted.is_home { now } else { now + EDIT_INTERVAL };
            }
        }
        is_current
    }
}
