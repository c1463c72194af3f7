//! Draws the board.

use std::path::PathBuf;

use bots::{Button, Card, Entry, MAX_ENTRIES, Purpose};
use engine::command::{Command, PipelineVerb, Verb};
use engine::model::pipeline::Pipeline;
use engine::terminal::{Origin, ServerId};
use engine::{SessionView, notice, wording};
use rust_i18n::t;

use super::BoardState;
use crate::repository;

/// Lists agents, runs, and any other pane that has a prompt. A plain shell is not worth a line.
/// `is_home` is for a service that shows the board as its home, which has room for every session.
pub fn draw(state: &BoardState, is_home: bool) -> Card {
    let BoardState { sessions, outages, is_away, pipelines } = state;
    let outage = |(server, cause): &(ServerId, String)| {
        t!("host.unreachable", name = server.name(), cause = cause).into()
    };
    let is_listed = |session: &&SessionView| {
        session.is_agent || session.card.is_some() || session.snapshot.status.origin == Origin::Run
    };
    let mut listed: Vec<&SessionView> = sessions.iter().filter(is_listed).collect();
    let count = listed.len();
    let title = t!(if count == 0 { "board.empty" } else { "board.title" }, count = count);
    let mut card = Card {
        purpose: Purpose::Board,
        notes: outages.iter().map(outage).collect(),
        open: true,
        is_silent: true,
        ..notice("", title)
    };
    pipelines.iter().for_each(|own| add_pipeline(&mut card, own));
    card.entries.iter_mut().take(1).for_each(|first| first.group = Some(t!("focus.title").into()));
    let room = MAX_ENTRIES - pipelines.len();
    if !is_home && count > room {
        listed.sort_by_key(|session| session.badge);
        listed.truncate(room);
        card.notes.push(t!("board.more", count = count - room).into());
    }
    // The rows are not sorted by badge, because a button must not move from under a finger.
    let mut rows: Vec<(PathBuf, Option<String>, &SessionView)> = listed
        .into_iter()
        .map(|session| {
            let location = &session.info.location;
            match location.local_path().and_then(repository::checkout) {
                Some(checkout) => (checkout.repository, Some(checkout.branch), session),
                None => (location.to_string().into(), None, session),
            }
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
        let group = is_first.then(|| name.to_string_lossy().into_owned());
        let entry = Entry { group, ..entry(session, card.entries.len() + 1, branch.clone()) };
        let open =
            Command::on(&session.info.id, if is_home { Verb::Read } else { Verb::Session }, "");
        card.buttons
            .push(Button { entry: Some(entry.number), ..open.button(entry.number.to_string()) });
        card.entries.push(entry);
    }
    card.buttons.push(Command::New(String::new()).button(t!("button.new")));
    let away_label = t!(if *is_away { "button.here" } else { "button.away" });
    card.buttons.push(Command::Away(!is_away).button(away_label));
    card
}

/// Adds a pipeline's line to a list, with the button that shows it.
pub fn add_pipeline(card: &mut Card, pipeline: &Pipeline) {
    let number = card.entries.len() + 1;
    let description = Some(pipeline.status());
    card.entries.push(Entry { number, label: pipeline.title(), description, ..Entry::default() });
    let show = Command::Pipeline(pipeline.id.clone(), PipelineVerb::Show);
    card.buttons.push(Button { entry: Some(number), ..show.button(number.to_string()) });
}

/// A session's line in a list of sessions.
pub fn entry(session: &SessionView, number: usize, detail: Option<String>) -> Entry {
    let task = session.conversation.as_ref().and_then(|conversation| conversation.title());
    let names = [task, Some(&session.info.program), Some(&session.info.pane_name)];
    Entry {
        number,
        label: names.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        description: Some(status(session, detail)),
        topic: session.info.topic(),
        ..Entry::default()
    }
}

/// Describes a session by its badge, then `detail`, then anything that is out of the ordinary, and
/// then its usage.
pub fn status(session: &SessionView, detail: Option<String>) -> String {
    let mode = session.mode.filter(|mode| *mode != pane_parser::Mode::Ask);
    let parts = [
        Some(t!(format!("badge.{}", wording::variant_name(session.badge))).into()),
        detail,
        mode.map(|mode| t!("mode.now", mode = wording::mode_name(Some(mode))).into()),
        (session.queued > 0).then(|| t!("board.queued", count = session.queued).into()),
        session.is_muted.then(|| t!("board.muted").into()),
    ];
    parts.into_iter().flatten().chain(session.usage.in_short()).collect::<Vec<String>>().join(" · ")
}
