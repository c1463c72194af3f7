//! Describes a turn's changes on cards.

use std::collections::BTreeSet;

use bots::{Button, Card};
use engine::command::{Command, Part, Review};
use engine::model::Footer;
use engine::notice;
use engine::secrets::Masker;
use engine::wording::moment;
use jiff::tz::TimeZone;
use rust_i18n::t;

use crate::checkpoints::{Change, MAX_FILE_BYTES, TurnRecord};

const LISTED_FILES: usize = 8;

pub fn about(turn: &TurnRecord, question: impl Into<String>) -> Card {
    Card {
        topic: Some(turn.topic.clone()),
        heading: turn.heading.clone(),
        is_silent: true,
        ..notice("", question)
    }
}

pub(super) fn footer(turn: &TurnRecord, changes: &[Change]) -> Footer {
    let mut footer = Footer::default();
    let (own, others) = changes.split_at(changes.partition_point(|change| !change.is_apart));
    if !changes.is_empty() {
        footer.buttons.push(Command::Review(Review::Open(turn.id.clone())).button(t!("tool.diff")));
    }
    if !own.is_empty() {
        footer.notes = summary(own);
        footer.buttons.push(undo_button(turn, Part::AgentChanges));
    }
    footer.notes.extend(apart(others));
    footer.buttons.extend((!others.is_empty()).then(|| undo_button(turn, Part::AllChanges)));
    footer.notes.extend(caveats(turn));
    footer
}

pub fn undo_button(turn: &TurnRecord, part: Part) -> Button {
    let label = match part {
        _ if turn.is_undo => t!("button.redo"),
        Part::AgentChanges => t!("button.undo_turn"),
        Part::AllChanges => t!("button.undo_everything"),
        Part::File(_) => t!("button.undo_file"),
        Part::Hunk(..) => t!("button.undo_hunk"),
    };
    Command::Review(Review::Undo { turn: turn.id.clone(), part }).button(label)
}

/// Gives the totals, and then a line for each of the first few files.
pub fn summary(changes: &[Change]) -> Vec<String> {
    let listed = changes
        .iter()
        .take(LISTED_FILES)
        .map(|change| format!("{} · {}", name(change), counts(change)));
    let more = changes
        .len()
        .checked_sub(LISTED_FILES + 1)
        .map(|more| t!("diff.more", count = more + 1).into());
    [totals(changes)].into_iter().chain(listed).chain(more).collect()
}

/// Names the changes that an undo leaves alone unless they are chosen.
pub fn apart(changes: &[Change]) -> Option<String> {
    let paths =
        changes.iter().filter(|change| change.is_apart).map(|change| change.path().to_owned());
    listed(&paths.collect()).map(|paths| t!("turn.apart", paths = paths).into())
}

fn listed(names: &BTreeSet<String>) -> Option<String> {
    let more = (names.len() > LISTED_FILES).then_some("…");
    let listed: Vec<&str> =
        names.iter().take(LISTED_FILES).map(String::as_str).chain(more).collect();
    (!listed.is_empty()).then(|| listed.join(", "))
}

pub fn totals(changes: &[Change]) -> String {
    let lines = changes.iter().filter_map(|change| change.lines);
    let (added, removed) = lines.fold((0, 0), |sum, lines| (sum.0 + lines.0, sum.1 + lines.1));
    t!("diff.totals", count = changes.len(), added = added, removed = removed).into()
}

pub fn name(change: &Change) -> String {
    match &change.old {
        Some(old) if old.path != change.path() => format!("{} → {}", old.path, change.path()),
        _ => change.path().to_owned(),
    }
}

pub fn counts(change: &Change) -> String {
    let kind = match (&change.old, &change.new) {
        (None, _) => Some(t!("diff.new")),
        (_, None) => Some(t!("diff.deleted")),
        _ => change.has_new_mode().then(|| t!("diff.mode")),
    };
    let lines = change
        .lines
        .map_or(t!("diff.binary"), |(added, removed)| format!("+{added} −{removed}").into());
    kind.into_iter()
        .chain([lines])
        .chain(change.is_apart.then(|| t!("diff.apart")))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Lists what the turn's checkpoints lack, and what they may hold besides the turn's own work.
pub fn caveats(turn: &TurnRecord) -> Vec<String> {
    let caveats = [
        turn.fault.as_ref().map(|cause| t!("turn.not_undoable", cause = cause)),
        listed(&turn.left_out)
            .map(|paths| t!("turn.left_out", paths = paths, limit = MAX_FILE_BYTES / 1_000_000)),
        listed(&turn.vanished).map(|paths| t!("turn.vanished", paths = paths)),
        listed(&turn.concurrent_sessions).map(|others| t!("turn.company", others = others)),
        turn.is_cut_short.then(|| t!("turn.cut_short")),
    ];
    caveats.into_iter().flatten().map(String::from).collect()
}

pub fn time_of(turn: &TurnRecord) -> String {
    moment(turn.started_at, &TimeZone::system())
}

pub fn patch(changes: &[Change], masker: &Masker) -> String {
    changes.iter().map(|change| masker.mask_patch(&String::from_utf8_lossy(&change.text))).collect()
}
