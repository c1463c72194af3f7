//! `/diff` and `/undo`, and the buttons of their cards.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bots::{Card, File, MAX_FILE_BYTES};
use engine::SessionView;
use engine::chat::Place;
use engine::command::{Command, Part, Review, Verb, new_key};
use engine::scope::Can;
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::pager::Pager;
use super::{Caller, Desk, Reply};
use crate::checkpoints::{Change, Turn, against_head, repository_of};
use crate::runtime::checkpoints::cards;
use crate::store::Which;
use crate::{clock, files};

const OPEN_SECONDS: i64 = 3600;
const MAX_OPEN: usize = 5;

/// The diffs that can be paged through, oldest first.
#[derive(Default)]
pub struct Reviews(VecDeque<Open>);

struct Open {
    pager: Pager,
    checkout_root: PathBuf,
    service: String,
    used_at: i64,
}

impl Desk {
    pub(super) async fn review(&mut self, review: Review, caller: &Caller) -> Result<Reply> {
        match review {
            Review::Open(turn) => self.open_turn(self.turns.by_id(&turn).await?, caller).await,
            Review::Page { pager, page } => {
                let open = self.pager(&pager, caller)?;
                let (card, service) =
                    (open.pager.draw(page).with_context(not_open)?, open.service.clone());
                self.publisher.tell(&service, &card, &Place::Own);
                Ok(Reply::default())
            }
            Review::Note { pager, page, text } => self.send_note(&pager, page, &text, caller).await,
            Review::Undo { turn, part } => {
                self.offer_undo(&self.turns.by_id(&turn).await?, part, caller).await
            }
            Review::Confirm(undo) => {
                Ok(Reply::card(self.turns.undo(&undo, &caller.actor).await?.0))
            }
        }
    }

    pub(super) async fn diff(&mut self, session: &SessionView, caller: &Caller) -> Result<Reply> {
        let why = match self.last_turn(session).await {
            Ok(turn) if turn.fault.is_none() => return self.open_turn(turn, caller).await,
            Ok(turn) => cards::caveats(&turn, &self.masker).remove(0),
            Err(why) => why.to_string(),
        };
        let checkout_root = repository_of(Path::new(&session.snapshot.status.folder));
        let Some(checkout_root) = checkout_root else {
            bail!("{} {why}", t!("diff.no_repository"))
        };
        caller.actor.scope.require(Can::View, Some(&checkout_root.to_string_lossy()))?;
        let own = checkout_root.clone();
        let changes = spawn_blocking(move || against_head(&own)).await??;
        self.open(
            Card { notes: vec![why], ..self.card_of(session, t!("diff.head")) },
            checkout_root,
            None,
            changes,
            caller,
        )
        .await
    }

    pub(super) async fn undo_last(
        &mut self,
        session: &SessionView,
        caller: &Caller,
    ) -> Result<Reply> {
        self.offer_undo(&self.last_turn(session).await?, Part::All, caller).await
    }

    pub(super) fn expire_reviews(&mut self, now: i64) {
        let excess = self.reviews.0.len().saturating_sub(MAX_OPEN);
        for (index, open) in std::mem::take(&mut self.reviews.0).into_iter().enumerate() {
            if index < excess || (now - open.used_at).abs() > OPEN_SECONDS {
                self.publisher.tell(
                    &open.service,
                    &Card { open: false, notes: vec![t!("diff.closed").into()], ..open.pager.card },
                    &Place::Own,
                );
            } else {
                self.reviews.0.push_back(open);
            }
        }
    }

    async fn last_turn(&self, session: &SessionView) -> Result<Turn> {
        self.turns.note_missed().await;
        let key = session.snapshot.pane.key();
        match self.store.last_turn(Which::Session(&key), false).await? {
            Some(turn) => Ok(turn),
            None if self.store.turns(Which::Session(&key)).await?.is_empty() => {
                bail!(t!("diff.needs_hooks").into_owned())
            }
            None => bail!(t!("diff.no_turn").into_owned()),
        }
    }

    async fn open_turn(&mut self, turn: Turn, caller: &Caller) -> Result<Reply> {
        caller.actor.scope.require(Can::View, Some(&turn.checkout_root.to_string_lossy()))?;
        let own = turn.clone();
        let mut changes =
            self.turns.with_repo(&turn.checkout_root, move |repo| own.changes(repo, true)).await?;
        turn.hide_ignored_text(&mut changes);
        let card = Card {
            notes: cards::caveats(&turn, &self.masker),
            ..cards::about(&turn, t!("diff.turn", time = cards::time_of(&turn)))
        };
        self.open(card, turn.checkout_root.clone(), Some(turn), changes, caller).await
    }

    async fn open(
        &mut self,
        mut card: Card,
        checkout_root: PathBuf,
        turn: Option<Turn>,
        mut changes: Vec<Change>,
        caller: &Caller,
    ) -> Result<Reply> {
        let is_private = self.config.privacy()?;
        // They stay in the list: a button names a file by its place there.
        let private = changes.iter_mut().filter(|change| {
            [&change.old, &change.new]
                .into_iter()
                .flatten()
                .any(|file| is_private(&checkout_root.join(&file.path)))
        });
        private.for_each(|change| change.text.clear());
        card.notes.insert(0, cards::totals(&changes));
        if changes.is_empty() {
            return Ok(Reply::card(card));
        }
        let masker = self.masker.clone();
        // On a card of its own: Discord would be sent the file again with each page.
        let mut attached = Card { key: new_key(), notes: Vec::new(), ..card.clone() };
        let build = move || {
            (
                cards::patch(&changes, &masker),
                Pager::new(Card { open: true, ..card }, turn, &changes, &masker),
            )
        };
        let (patch, pager) = spawn_blocking(build).await?;
        match patch.len() as u64 > MAX_FILE_BYTES {
            true => attached.notes.push(t!("diff.too_large").into()),
            false => files::put_on(
                &mut attached,
                File {
                    name: "changes.patch".into(),
                    is_picture: false,
                    bytes: patch.into_bytes().into(),
                },
            ),
        }
        self.publisher.tell(&caller.actor.author.service, &attached, &caller.place);
        let card = pager.draw(0).with_context(not_open)?;
        self.reviews.0.push_back(Open {
            pager,
            checkout_root,
            service: caller.actor.author.service.clone(),
            used_at: clock::now().unix,
        });
        Ok(Reply::card(card))
    }

    fn pager(&mut self, key: &str, caller: &Caller) -> Result<&Open> {
        let open = self
            .reviews
            .0
            .iter_mut()
            .find(|open| open.pager.card.key == key)
            .with_context(|| t!("diff.closed").into_owned())?;
        caller.actor.scope.require(Can::View, Some(&open.checkout_root.to_string_lossy()))?;
        open.used_at = clock::now().unix;
        Ok(open)
    }

    async fn send_note(
        &mut self,
        pager: &str,
        page: usize,
        text: &str,
        caller: &Caller,
    ) -> Result<Reply> {
        let sessions = self.engine.sessions().await;
        let open = self.pager(pager, caller)?;
        let is_own = |session: &&SessionView| {
            open.pager
                .card
                .topic
                .as_ref()
                .is_some_and(|topic| topic.key == session.snapshot.pane.key())
        };
        let session =
            sessions.iter().find(is_own).with_context(|| t!("session.ended").into_owned())?;
        let (path, lines) = open.pager.place(page).with_context(not_open)?;
        let path = open.checkout_root.join(path);
        let path = path.strip_prefix(&session.snapshot.status.folder).unwrap_or(&path).display();
        let about = match lines {
            Some(lines) => {
                t!("diff.note_on_lines", path = path, first = lines.start + 1, last = lines.end)
            }
            None => t!("diff.note_on_file", path = path),
        };
        Box::pin(self.control(session, Verb::Say, &format!("{about} {text}"), caller)).await
    }

    async fn offer_undo(&mut self, turn: &Turn, part: Part, caller: &Caller) -> Result<Reply> {
        let proposal = self.turns.propose(turn, part, &caller.actor).await?;
        let Some(undo) = proposal.undo else { return Ok(Reply::card(proposal.card)) };
        Ok(self.offer(
            proposal.card,
            vec![(t!("button.confirm_undo").into(), Command::Review(Review::Confirm(undo)))],
            caller,
        ))
    }
}

fn not_open() -> String {
    t!("refusal.not_open").into()
}
