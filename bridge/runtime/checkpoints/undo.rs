//! Previews, carries out and records an undo, for both the chats and the command line.

use anyhow::{Result, bail, ensure};
use bots::Card;
use engine::command::{Part, Undo};
use engine::model::{Actor, AuditEntry, Channel, Decision, SessionInfo, Verdict};
use engine::scope::Can;
use engine::{Location, new_key};
use rust_i18n::t;

use super::{Checkpointer, cards};
use crate::checkpoints::{Change, CheckpointRepo, Conflict, Head, TurnRecord, UndoPlan};
use crate::clock;
use crate::store::TurnFilter;

const FILES_IN_AGENT_NOTE: usize = 30;

pub struct Proposal {
    pub card: Card,
    /// The undo to confirm, or `None` if the card shows a conflict or nothing to undo.
    pub undo: Option<Undo>,
}

struct Planned {
    /// The changes that the plan writes.
    changes: Vec<Change>,
    plan: UndoPlan,
    notes: Vec<String>,
    /// The turn's changes that are listed apart.
    apart: Vec<Change>,
}

impl Checkpointer {
    /// Previews an undo for the command line, which has read from the store that this turn is its
    /// checkout's last. A missed turn may have come since, and is then used in its place.
    pub async fn propose_latest(&self, id: &str, part: Part, actor: &Actor) -> Result<Proposal> {
        self.note_missed().await;
        let turn = self.by_id(id).await?;
        let latest =
            self.store.last_turn(TurnFilter::Checkout(&turn.checkout_root), turn.is_undo).await?;
        self.propose(&latest.unwrap_or(turn), part, actor).await
    }

    pub async fn propose(&self, turn: &TurnRecord, part: Part, actor: &Actor) -> Result<Proposal> {
        let _lock = self.lock(&turn.checkout_root).await;
        let Planned { mut changes, plan, mut notes, apart } =
            match self.plan(turn, part, actor).await? {
                Ok(planned) => planned,
                Err(conflicts) => {
                    return Ok(Proposal { card: self.conflict_card(turn, &conflicts), undo: None });
                }
            };
        let apart = if part == Part::AgentChanges { apart } else { Vec::new() };
        notes.extend(cards::apart(&apart));
        notes.extend(cards::caveats(turn));
        if changes.is_empty() {
            ensure!(!notes.is_empty(), t!("undo.nothing").into_owned());
            let buttons = (!apart.is_empty()).then(|| cards::undo_button(turn, Part::AllChanges));
            let card = Card {
                notes,
                buttons: buttons.into_iter().collect(),
                ..cards::about(turn, t!("undo.nothing_of_agent"))
            };
            return Ok(Proposal { card, undo: None });
        }
        turn.hide_ignored_text(&mut changes);
        let question = match part {
            _ if turn.is_undo => "undo.ask_redo",
            Part::AgentChanges => "undo.ask_turn",
            Part::AllChanges => "undo.ask_everything",
            Part::File(_) => "undo.ask_file",
            Part::Hunk(..) => "undo.ask_hunk",
        };
        let card = Card {
            body: cards::patch(&changes, &self.masker),
            notes: [cards::summary(&changes), notes].concat(),
            ..cards::about(turn, t!(question, time = cards::time_of(turn)))
        };
        Ok(Proposal { card, undo: Some(Undo { turn: turn.id.clone(), part, seal: plan.seal() }) })
    }

    /// Carries out an undo. Gives the card that reports it, and whether every file was written.
    pub async fn undo(&self, undo: &Undo, actor: &Actor) -> Result<(Card, bool)> {
        let turn = self.by_id(&undo.turn).await?;
        let _lock = self.lock(&turn.checkout_root).await;
        let planned = self.plan(&turn, undo.part, actor).await?.ok();
        let Some(Planned { changes, plan, .. }) =
            planned.filter(|own| own.plan.seal() == undo.seal)
        else {
            bail!(t!("undo.void").into_owned());
        };
        let mut record = TurnRecord {
            id: new_key(),
            started_at: clock::now().unix,
            is_open: true,
            is_undo: true,
            has_changes: true,
            end: plan.after.clone(),
            note_for_agent: Some(note_for_agent(&turn, undo.part, &plan)),
            topic: turn.topic.clone(),
            heading: turn.heading.clone(),
            folder: turn.folder.clone(),
            checkout_root: turn.checkout_root.clone(),
            ignored_files: turn.ignored_files.clone(),
            ..TurnRecord::default()
        };
        record.start.tree.clone_from(&plan.before);

        // Everything that the undo overwrites is saved before the first write.
        let kept = record.clone();
        let keep = move |repo: &CheckpointRepo| {
            repo.keep(&kept.id, &kept.trees()).map(|()| Head::of(&kept.checkout_root))
        };
        record.head = self.with_repo(&turn.checkout_root, keep).await?;
        // A later tool call must not reopen this turn.
        self.state().current.retain(|_, own| own.id != turn.id);
        self.store.save_turn(&record).await?;
        let folder = turn.folder.clone();
        let written =
            self.with_repo(&turn.checkout_root, move |repo| repo.write(&plan, &folder)).await;
        record.is_open = false;
        self.save(&record).await;
        self.state().upkeep.has_new_turn = true;

        let mut card = match &written {
            Ok(()) => {
                cards::about(&record, t!(if turn.is_undo { "undo.redone" } else { "undo.done" }))
            }
            Err(error) => {
                cards::about(&record, t!("undo.failed", cause = self.masked_error(error)))
            }
        };
        card.notes = cards::summary(&changes);
        card.buttons = vec![cards::undo_button(&record, Part::AgentChanges)];
        self.audit(&record, &card, actor, written.is_ok()).await;
        Ok((card, written.is_ok()))
    }

    /// Gives the notes about undos that the session's agent has not had yet, and clears them.
    pub async fn take_agent_notes(&self, info: &SessionInfo) -> Option<String> {
        let mut notes = Vec::new();
        for mut turn in
            self.store.turns(TurnFilter::Session(&info.id)).await.ok()?.into_iter().rev()
        {
            if let Some(note) = turn.note_for_agent.take_if(|_| !turn.is_open) {
                notes.push(note);
                self.save(&turn).await;
            }
        }
        (!notes.is_empty()).then(|| notes.join("\n"))
    }

    /// Reports an undo that a crash has interrupted, and cleans up after it.
    pub(super) async fn recover(&self, mut undo: TurnRecord) {
        undo.is_open = false;
        let card = Card {
            is_silent: false,
            buttons: vec![cards::undo_button(&undo, Part::AgentChanges)],
            ..cards::about(&undo, t!("undo.failed", cause = t!("undo.crash")))
        };
        tracing::warn!("{}: {}", undo.checkout_root.display(), card.question);
        self.announce(card).await;
        self.save(&undo).await;
        _ = self.with_repo(&undo.checkout_root.clone(), move |repo| repo.clear_up(&undo)).await;
    }

    async fn plan(
        &self,
        turn: &TurnRecord,
        part: Part,
        actor: &Actor,
    ) -> Result<Result<Planned, Vec<Conflict>>> {
        actor.scope.require(Can::All, Some(&Location::local(&turn.checkout_root)))?;
        if let Some(holder) =
            self.holders(&turn.checkout_root, &self.engine.sessions().await).into_values().next()
        {
            bail!(t!("undo.running", session = holder).into_owned());
        }
        if let Some(cause) = &turn.fault {
            bail!(t!("turn.not_undoable", cause = cause).into_owned());
        }
        let checkout_root = &turn.checkout_root;
        let turn = turn.clone();
        let plan = move |repo: &CheckpointRepo| {
            let branch =
                turn.head.as_ref().map(|head| head.compare(&turn.checkout_root)).transpose()?;
            let notes = branch.flatten().into_iter().collect();
            let mut apart = turn.changes(repo, false)?;
            apart.retain(|change| change.is_apart);
            Ok(match repo.plan(&turn, part)? {
                Ok(plan) => Ok(Planned { changes: plan.preview(repo)?, plan, notes, apart }),
                Err(conflicts) => Err(conflicts),
            })
        };
        self.with_repo(checkout_root, plan).await
    }

    fn conflict_card(&self, turn: &TurnRecord, conflicts: &[Conflict]) -> Card {
        let show = |Conflict { path, lines }: &Conflict| {
            let is_whole_file = lines.is_empty() || turn.ignored_files.contains(path);
            let detail = if is_whole_file { t!("undo.whole_file") } else { lines.into() };
            format!("{path}\n{detail}\n")
        };
        let body =
            self.masker.mask_patch(&conflicts.iter().map(show).collect::<Vec<_>>().join("\n"));
        Card {
            body,
            notes: vec![t!("undo.conflict_hint").into()],
            ..cards::about(turn, t!("undo.conflict"))
        }
    }

    async fn audit(&self, undo: &TurnRecord, card: &Card, actor: &Actor, is_done: bool) {
        let verdict = Verdict {
            is_done,
            name: if is_done { "written" } else { "unfinished" },
            text: card.notes.join(" "),
        };
        let decision = Decision {
            id: undo.id.clone(),
            author: actor.author.clone(),
            answer: t!("button.undo").into(),
            keys: Vec::new(),
            verdict: Some(verdict),
        };
        let entry = AuditEntry {
            pane: None,
            heading: undo.heading.clone(),
            folder: undo.checkout_root.display().to_string(),
            channel: Channel::Checkpoint,
            question: card.question.clone(),
            context: card.notes.join("\n"),
            decision,
        };
        self.engine.audit(entry).await;
    }
}

fn note_for_agent(turn: &TurnRecord, part: Part, plan: &UndoPlan) -> String {
    let action = match part {
        _ if turn.is_undo => "taken back an earlier undo of your changes",
        Part::Hunk(..) => "undone one hunk of your changes",
        _ => "undone your changes",
    };
    let paths = plan.paths();
    let more = if paths.len() > FILES_IN_AGENT_NOTE { " and more" } else { "" };
    let paths = serde_json::json!(paths[..paths.len().min(FILES_IN_AGENT_NOTE)]);
    format!(
        "[panetap] The user has {action} to {paths}{more} in {}. Read those files again before you rely on them.",
        turn.checkout_root.display()
    )
}
