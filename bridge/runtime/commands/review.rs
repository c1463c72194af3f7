//! Carries out `/diff` and `/undo`, and the buttons of their cards.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bots::{Card, File, MAX_FILE_BYTES, Purpose};
use engine::command::{Command, Part, Review, Verb};
use engine::model::Place;
use engine::scope::Can;
use engine::{Location, SessionView, new_key};
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::pager::Pager;
use super::{Caller, Commands, Reply};
use crate::checkpoints::{Change, TurnRecord, repository_of, since_commit};
use crate::files;
use crate::runtime::checkpoints::cards;
use crate::store::TurnFilter;

impl Commands {
    pub(super) async fn review(&self, review: Review, caller: &Caller) -> Result<Reply> {
        match review {
            Review::Open(turn) => {
                self.open_turn(self.checkpointer.by_id(&turn).await?, caller).await
            }
            Review::Page { pager, page } => {
                let diff = self.open_diff(&pager, caller)?;
                let card = diff.pager.draw(page).with_context(not_open)?;
                self.handles.publisher.tell(&diff.service, card, &Place::Own).await;
                Ok(Reply::Nothing)
            }
            Review::Note { pager, page, text } => self.send_note(&pager, page, &text, caller).await,
            Review::Undo { turn, part } => {
                self.offer_undo(&self.checkpointer.by_id(&turn).await?, part, caller).await
            }
            Review::Confirm(undo) => {
                Ok(Reply::card(self.checkpointer.undo(&undo, &caller.actor).await?.0))
            }
        }
    }

    pub(super) async fn diff(&self, session: &SessionView, caller: &Caller) -> Result<Reply> {
        let why = match self.last_turn(session).await {
            Ok(turn) if turn.fault.is_none() => return self.open_turn(turn, caller).await,
            Ok(turn) => cards::caveats(&turn).remove(0),
            Err(why) => why.to_string(),
        };
        let checkout_root = repository_of(&session.info.location.path);
        let Some(checkout_root) = checkout_root else {
            bail!("{} {why}", t!("diff.no_repository"))
        };
        caller.actor.scope.require(Can::View, Some(&Location::local(&checkout_root)))?;
        let own = checkout_root.clone();
        let changes = spawn_blocking(move || since_commit(&own, "HEAD")).await??;
        let card = Card { notes: vec![why], ..session.info.notice(t!("diff.head")) };
        self.open(card, checkout_root, None, changes, caller).await
    }

    pub(super) async fn undo_last(&self, session: &SessionView, caller: &Caller) -> Result<Reply> {
        self.offer_undo(&self.last_turn(session).await?, Part::AgentChanges, caller).await
    }

    async fn last_turn(&self, session: &SessionView) -> Result<TurnRecord> {
        self.checkpointer.note_missed().await;
        let id = &session.info.id;
        match self.handles.store.last_turn(TurnFilter::Session(id), false).await? {
            Some(turn) => Ok(turn),
            None if self.handles.store.turns(TurnFilter::Session(id)).await?.is_empty() => {
                bail!(t!("diff.needs_hooks").into_owned())
            }
            None => bail!(t!("diff.no_turn").into_owned()),
        }
    }

    async fn open_turn(&self, turn: TurnRecord, caller: &Caller) -> Result<Reply> {
        caller.actor.scope.require(Can::View, Some(&Location::local(&turn.checkout_root)))?;
        let own = turn.clone();
        let mut changes = self
            .checkpointer
            .with_repo(&turn.checkout_root, move |repo| own.changes(repo, true))
            .await?;
        turn.hide_ignored_text(&mut changes);
        let card = Card {
            notes: cards::caveats(&turn),
            ..cards::about(&turn, t!("diff.turn", time = cards::time_of(&turn)))
        };
        self.open(card, turn.checkout_root.clone(), Some(turn), changes, caller).await
    }

    pub(super) async fn open(
        &self,
        mut card: Card,
        checkout_root: PathBuf,
        turn: Option<TurnRecord>,
        mut changes: Vec<Change>,
        caller: &Caller,
    ) -> Result<Reply> {
        let is_private = self.handles.config.privacy()?;
        // Private files stay in the list, because a button names a file by its place there.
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
        let masker = self.handles.masker.clone();
        // The patch has a card of its own, or Discord would be sent it again with each page.
        let mut attached = Card {
            key: new_key(),
            purpose: Purpose::Result,
            is_silent: true,
            notes: Vec::new(),
            ..card.clone()
        };
        let build = move || {
            let patch = cards::patch(&changes, &masker);
            let pager = Pager::new(
                Card { open: true, purpose: Purpose::Diff, ..card },
                turn,
                &changes,
                &masker,
            );
            (patch, pager)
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
        self.handles.publisher.tell(&caller.actor.author.service, attached, &caller.place).await;
        let card = pager.draw(0).with_context(not_open)?;
        self.keep_diff(pager, checkout_root, caller).await;
        Ok(Reply::card(card))
    }

    async fn send_note(
        &self,
        pager: &str,
        page: usize,
        text: &str,
        caller: &Caller,
    ) -> Result<Reply> {
        let sessions = self.handles.engine.sessions().await;
        let open = self.open_diff(pager, caller)?;
        let is_own = |session: &&SessionView| {
            open.pager.card.topic.as_ref().is_some_and(|topic| topic.key == session.info.id.0)
        };
        let session =
            sessions.iter().find(is_own).with_context(|| t!("session.ended").into_owned())?;
        let (path, lines) = open.pager.place(page).with_context(not_open)?;
        let path = open.checkout_root.join(path);
        let path = path.strip_prefix(&session.info.location.path).unwrap_or(&path).display();
        let about = match lines {
            Some(lines) => {
                t!("diff.note_on_lines", path = path, first = lines.start + 1, last = lines.end)
            }
            None => t!("diff.note_on_file", path = path),
        };
        Box::pin(self.control(session, Verb::Say, &format!("{about} {text}"), caller)).await
    }

    async fn offer_undo(&self, turn: &TurnRecord, part: Part, caller: &Caller) -> Result<Reply> {
        let proposal = self.checkpointer.propose(turn, part, &caller.actor).await?;
        let Some(undo) = proposal.undo else { return Ok(Reply::card(proposal.card)) };
        let confirm = (t!("button.confirm_undo").into(), Command::Review(Review::Confirm(undo)));
        Ok(Reply::choices(proposal.card, [confirm]))
    }
}

fn not_open() -> String {
    t!("refusal.not_open").into()
}
