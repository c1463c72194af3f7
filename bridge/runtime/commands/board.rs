//! The board: every session by repository, kept up to date in place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bots::{Button, Card, Entry, MAX_ENTRIES, Purpose};
use engine::chat::Place;
use engine::command::{Command, Verb, new_key, notice};
use engine::secrets::Masker;
use engine::terminal::Origin;
use engine::{PAGE, SessionView, wording};
use rust_i18n::t;

use super::{Caller, Desk, Reply};
use crate::clock;
use crate::repository::checkout;
use crate::runtime::engine_task::EngineQuery;
use crate::runtime::publisher::CardPublisher;
use crate::store::Store;

/// Edits count against a chat's rate limit, which prompts need more.
const BETWEEN_EDITS: Duration = Duration::from_secs(5);

/// Each service's latest board.
pub struct Boards(BTreeMap<String, Board>);

struct Board {
    card: Card,
    next_edit: Duration,
}

impl Boards {
    pub async fn load(store: &Store, publisher: &CardPublisher) -> Result<Self> {
        let mut cards = vec![(PAGE, Card { key: new_key(), ..Card::default() })];
        for chat in publisher.chats() {
            let notices = store.notices(chat).await?.into_iter().map(|(card, _)| (chat, card));
            cards.extend(notices.filter(|(_, card)| card.purpose == Purpose::Board && card.open));
        }
        Ok(Boards(
            cards
                .into_iter()
                .map(|(service, card)| {
                    (service.to_owned(), Board { card, next_edit: Duration::ZERO })
                })
                .collect(),
        ))
    }
}

impl Desk {
    pub(super) async fn update_boards(&mut self, sessions: &[SessionView]) {
        let (outages, now) = (self.outages().await, clock::now().steady);
        for (service, board) in self.boards.0.iter_mut().filter(|(_, board)| now >= board.next_edit)
        {
            let card = Card {
                key: board.card.key.clone(),
                ..draw(sessions, &outages, *service == PAGE, self.is_away, &self.masker)
            };
            if card != board.card {
                self.publisher.tell(service, &card, &Place::Own);
                *board = Board {
                    card,
                    next_edit: if *service == PAGE { now } else { now + BETWEEN_EDITS },
                };
            }
        }
    }

    pub(super) async fn post_board(&mut self, caller: &Caller) -> Result<Reply> {
        let service = &caller.actor.author.service;
        if service == PAGE {
            return Ok(Reply::default());
        }
        let card = draw(
            &self.engine.sessions().await,
            &self.outages().await,
            false,
            self.is_away,
            &self.masker,
        );
        let board = Board { card: card.clone(), next_edit: clock::now().steady + BETWEEN_EDITS };
        if let Some(old) = self.boards.0.insert(service.clone(), board) {
            let moved = Card { key: old.card.key, ..notice("", t!("outcome.reposted")) };
            _ = self.store.save_notice(service, &moved).await;
            self.publisher.tell(service, &moved, &Place::Own);
        }
        _ = self.store.save_notice(service, &card).await;
        Ok(Reply::card(card))
    }

    async fn outages(&self) -> Vec<String> {
        let outages = self.engine.call(EngineQuery::Outages).await.unwrap_or_default();
        outages
            .iter()
            .map(|(server, cause)| {
                t!("host.unreachable", name = server.name(), cause = cause).into()
            })
            .collect()
    }
}

/// Agents, runs, and whatever else is asking. A plain shell is not worth a line.
fn draw(
    sessions: &[SessionView],
    outages: &[String],
    is_page: bool,
    is_away: bool,
    masker: &Masker,
) -> Card {
    let is_listed = |session: &&SessionView| {
        session.is_agent || session.card.is_some() || session.snapshot.status.origin == Origin::Run
    };
    let mut listed: Vec<&SessionView> = sessions.iter().filter(is_listed).collect();
    let count = listed.len();
    let title = t!(if count == 0 { "board.empty" } else { "board.title" }, count = count);
    let mut card = Card {
        purpose: Purpose::Board,
        notes: outages.to_vec(),
        open: true,
        is_silent: true,
        ..notice("", title)
    };
    if !is_page && count > MAX_ENTRIES {
        listed.sort_by_key(|session| session.badge);
        listed.truncate(MAX_ENTRIES);
        card.notes.push(t!("board.more", count = count - MAX_ENTRIES).into());
    }
    // Not by badge: a button must not move from under a finger.
    let mut rows: Vec<(PathBuf, Option<String>, &SessionView)> = listed
        .into_iter()
        .map(|session| {
            let folder = Path::new(&session.snapshot.status.folder);
            session
                .snapshot
                .local_folder()
                .and_then(checkout)
                .map_or((folder.to_owned(), None, session), |at| {
                    (at.repository, Some(at.branch), session)
                })
        })
        .collect();
    rows.sort_by_key(|(repository, _, session)| {
        (repository.clone(), session.snapshot.pane.clone())
    });
    for (index, (repository, branch, session)) in rows.iter().enumerate() {
        let is_first = index == 0 || rows[index - 1].0 != *repository;
        let is_namesake = |(other, ..): &(PathBuf, _, _)| {
            other != repository && other.file_name() == repository.file_name()
        };
        let name = repository
            .file_name()
            .filter(|_| {
                is_first && session.snapshot.pane.host.is_none() && !rows.iter().any(is_namesake)
            })
            .unwrap_or(repository.as_os_str());
        let group = is_first.then(|| masker.mask(&name.to_string_lossy()));
        let entry = Entry { group, ..entry(session, index + 1, branch.clone(), masker) };
        let open = Command::on(
            &session.snapshot.pane.key(),
            if is_page { Verb::Read } else { Verb::Session },
            "",
        );
        card.buttons
            .push(Button { entry: Some(entry.number), ..open.button(entry.number.to_string()) });
        card.entries.push(entry);
    }
    card.buttons.push(Command::New(String::new()).button(t!("button.new")));
    card.buttons.push(Command::Away(!is_away).button(t!(if is_away {
        "button.here"
    } else {
        "button.away"
    })));
    card
}

pub(super) fn entry(
    session: &SessionView,
    number: usize,
    branch: Option<String>,
    masker: &Masker,
) -> Entry {
    let snapshot = &session.snapshot;
    Entry {
        number,
        label: masker.mask(&format!("{} · {}", snapshot.program(), snapshot.status.name)),
        description: Some(masker.mask(&status(session, branch))),
        topic: Some(snapshot.topic(masker)),
        ..Entry::default()
    }
}

/// The badge, then `detail`, and whatever else is out of the ordinary.
pub(super) fn status(session: &SessionView, detail: Option<String>) -> String {
    let mode = session.mode.filter(|mode| *mode != pane_parser::Mode::Ask);
    let parts = [
        Some(
            t!(format!("badge.{}", serde_json::json!(session.badge).as_str().unwrap_or(""))).into(),
        ),
        detail,
        mode.map(|mode| t!("mode.now", mode = wording::mode_name(Some(mode))).into()),
        (session.queued > 0).then(|| t!("board.queued", count = session.queued).into()),
        session.is_muted.then(|| t!("board.muted").into()),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join(" · ")
}
