//! Serves the page: an app for a phone or a desktop that needs no account. Its files are in `page/`.
//!
//! The page gets its cards and hands over its taps as a chat does, through the connector in
//! `cards`. Beside those, `views` reads sessions, jobs and rules for whichever view a tab has open.

mod actions;
mod app;
mod cards;
mod files;
mod guard;
mod live;
mod notes;
mod push;
mod row;
mod timeline;
mod views;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use app::App;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
use bots::{Connector, MAX_FILE_BYTES};
use cards::Cards;
pub use cards::USER;
use guard::Guard;
use push::Push;
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::health::Health;
use super::scheduler::Scheduler;
use super::{Handles, say};
use crate::clock;
use crate::config::Config;
use crate::store::{PageCard, Store};

pub const DEFAULT_PORT: u16 = 7468;
/// The page's name in the audit trail.
const NAME: &str = "page";
const MAX_REQUEST_BYTES: usize = 64 * 1024;
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

/// A page that has its port, and is not served yet.
pub struct Page {
    listener: TcpListener,
    cards: Arc<Cards>,
    push: Option<Arc<Push>>,
}

impl Page {
    pub(super) async fn open(config: &Config, store: &Store, health: &Health) -> Result<Page> {
        let listener = bind(config, store).await?;
        let origin = format!("http://{}", listener.local_addr()?);
        say(&format!("Local page: {origin}/{}/", store.page_secret().await?));
        health.set_page(origin);
        // A phone takes pushes only from a page with HTTPS, which takes a tunnel.
        let push = match config.web.hosts.first() {
            Some(host) => Some(Arc::new(Push::new(store.clone(), host, NAME).await?)),
            None => None,
        };
        Ok(Page { listener, cards: Arc::new(Cards::load(store.clone()).await?), push })
    }

    /// Follows the cards that matter now, among which are the unread ones.
    pub(super) fn cards(&self) -> watch::Receiver<Vec<Arc<PageCard>>> {
        self.cards.current.subscribe()
    }

    /// Gives the page's connectors, each with the name of its service.
    pub(super) fn connectors(&self) -> Vec<(&'static str, Arc<dyn Connector>)> {
        let mut all: Vec<(_, Arc<dyn Connector>)> = vec![(NAME, self.cards.clone())];
        all.extend(self.push.clone().map(|push| ("push", push as _)));
        all
    }

    pub(super) async fn serve(self, handles: Handles, scheduler: Arc<Scheduler>) {
        let store = handles.store.clone();
        let guard = Arc::new(Guard::new(store.clone(), handles.config.web.hosts.clone()));
        let push_key = self.push.map(|push| push.public_key());
        let upload = post(actions::upload).layer(DefaultBodyLimit::max(MAX_FILE_BYTES as usize));
        let router = Router::new()
            .route("/{secret}/", get(files::index))
            .route("/{secret}/{*name}", get(files::asset))
            .route("/{secret}/file/{key}", get(files::of_card))
            .route("/{secret}/live", get(live::connect))
            .route("/{secret}/time", get(async || clock::now().unix.to_string()))
            .route("/{secret}/act", post(actions::act))
            .route("/{secret}/upload", upload)
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(middleware::from_fn_with_state(guard, guard::admit))
            .with_state(Arc::new(App { handles, scheduler, cards: self.cards, push_key }));
        let prune = async {
            loop {
                _ = store.prune_page(clock::now().unix).await;
                tokio::time::sleep(PRUNE_INTERVAL).await;
            }
        };
        let listener =
            axum::serve::ListenerExt::tap_io(self.listener, |own| _ = own.set_nodelay(true));
        tokio::select! {
            _ = axum::serve(listener, router).into_future() => {}
            () = prune => {}
        }
    }
}

async fn bind(config: &Config, store: &Store) -> Result<TcpListener> {
    let wanted =
        config.web.listen.map_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), |listen| listen.0);
    // The port that the system picked last is tried again, so that a tab or tunnel keeps working.
    let last = store.setting("page.port").await?.and_then(|port| port.parse().ok()).unwrap_or(0);
    let any = [last, 0].map(|port| SocketAddr::new(wanted.ip(), port));
    let addresses = match config.web.listen {
        Some(_) if wanted.port() == 0 => any.to_vec(),
        Some(_) => vec![wanted],
        None => [&[wanted], &any[..]].concat(),
    };
    let listener = TcpListener::bind(&addresses[..]).await;
    let listener =
        listener.context("the local page is off: choose another `listen` under [web]")?;
    store.set("page.port", &listener.local_addr()?.port().to_string()).await?;
    Ok(listener)
}
