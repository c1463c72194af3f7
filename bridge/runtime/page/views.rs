//! Reads the lists that one tab shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use bots::{Card, Purpose, visible};
use engine::command::Command;
use engine::conversation::{Conversation, Item};
use engine::model::pipeline::Pipeline;
use engine::scope::Scope;
use engine::secrets::Masked;
use engine::{Badge, Engine, SessionId, SessionView, notice};
use jiff::tz::TimeZone;
use rust_i18n::t;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::app::App;
use super::row::{Row, Rows};
use super::{notes, timeline};
use crate::runtime::board;
use crate::runtime::commands::tools;
use crate::runtime::scheduler::cards as job_cards;
use crate::store::{Device, PageCard};
use crate::transcripts::{Program, Reader};
use crate::{clock, screenshot};

const MAX_ROWS: usize = 20_000;
const SHOWN_RUNS: usize = 20;
const AUDIT_CHARS: usize = 2000;

/// What a tab has in view.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// The tab's number for this wish. It comes back with the lists.
    pub number: u64,
    view: View,
    /// The session, the job or the note of the view.
    subject: String,
    /// What the notes are searched for.
    words: String,
    /// How many rows of a long list are wanted.
    count: usize,
    /// The key of the card that lies above the view.
    sheet: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    #[default]
    Inbox,
    Board,
    Session,
    Screen,
    Focus,
    Jobs,
    Job,
    Notes,
    Note,
    Memory,
    Tools,
    Rules,
    Audit,
    Devices,
}

pub struct Tab {
    pub app: Arc<App>,
    pub device: Device,
    pub wanted: Wanted,
    /// The cards of the view, until a card or the view changes.
    pub cards: Option<Vec<Arc<PageCard>>>,
    /// The whole transcript, once the person has gone back past what the engine keeps.
    pub whole: Option<Arc<Conversation>>,
}

pub type Lists = BTreeMap<&'static str, Rows>;

fn plain(key: impl ToString, value: Value) -> (String, Row) {
    (key.to_string(), Row::Plain(value))
}

fn keyed(key: &str, card: Card) -> (String, Row) {
    plain(key, Card { key: key.to_owned(), ..card }.to_json())
}

impl Wanted {
    /// Whether the engine's updates change the view. Any other is read again only now and then.
    pub fn follows_engine(&self) -> bool {
        matches!(self.view, View::Inbox | View::Board | View::Session | View::Screen | View::Focus)
    }
}

impl Tab {
    pub async fn lists(&mut self) -> Result<Lists> {
        let app = self.app.clone();
        let current = app.cards.current.borrow().clone();
        let cards = |test: fn(&PageCard) -> bool| {
            current.iter().filter(|own| test(own)).cloned().map(Row::of_card).collect()
        };
        let mut lists = Lists::from([
            ("asking", cards(|own| own.card.open && own.card.purpose.takes_answers())),
            ("unread", cards(|own| own.is_unread)),
        ]);
        if let Some(key) = &self.wanted.sheet {
            lists
                .insert("sheet", app.cards.find(key).await.map(Row::of_card).into_iter().collect());
        }
        let Wanted { view, subject, count, .. } = self.wanted.clone();
        let count = count.min(MAX_ROWS);
        let rows = match view {
            View::Inbox => {
                lists.insert(
                    "replies",
                    unread_replies(app.handles.engine.read(Engine::sessions).await, &app),
                );
                self.cards_of(None, count).await.into_iter().rev().map(Row::of_card).collect()
            }
            View::Board => cards(|own| own.card.purpose == Purpose::Board),
            View::Session | View::Screen => {
                self.session(SessionId(subject), count, &mut lists).await
            }
            View::Jobs | View::Job => {
                jobs(&app, (view == View::Job).then_some(&subject), &mut lists).await?
            }
            View::Focus => pipelines(&app).await,
            View::Notes => notes::list(&app.handles, &self.wanted.words, count).await?,
            View::Note => notes::one(&app.handles, &subject).await?,
            View::Memory => notes::memory(&app.handles).await?,
            View::Tools => {
                let card = tools::list(&app.handles.apps.current(), &Scope::default());
                vec![keyed("tools", app.handles.publisher.mask(card).await.into_inner())]
            }
            View::Rules => rules(&app).await?,
            View::Audit => audit(&app, count).await?,
            View::Devices => self.devices().await?,
        };
        lists.insert("rows", rows);
        Ok(lists)
    }

    async fn cards_of(&mut self, topic: Option<&str>, count: usize) -> Vec<Arc<PageCard>> {
        if self.cards.is_none() {
            self.cards = Some(self.app.cards.latest(topic, count).await);
        }
        self.cards.clone().unwrap_or_default()
    }

    async fn session(&mut self, id: SessionId, count: usize, lists: &mut Lists) -> Rows {
        let session = self.app.handles.engine.session(&id).await;
        let masker = self.app.handles.masker.clone();
        let shown = |text: &str| visible(&masker.mask(text));
        let mut about = session.as_ref().map_or(json!({ "has_ended": true }), |own| {
            json!({
                "title": shown(&board::entry(own, 0, None).label),
                "status": shown(&format!("{} · {}", board::status(own, None), own.info.location)),
                "usage": own.usage.lines(&TimeZone::system()).iter().map(|line| shown(line)).collect::<Vec<_>>(),
                "is_agent": own.is_agent,
                "is_unread": own.badge == Badge::Unread,
                "is_running": own.badge == Badge::Running,
            })
        });
        let rows = if self.wanted.view == View::Screen {
            let runs = session.map(|own| screenshot::runs(&own.snapshot.screen(), &masker));
            runs.into_iter()
                .flatten()
                .enumerate()
                .map(|(row, runs)| plain(row, json!(runs)))
                .collect()
        } else {
            let (items, may_have_more) = self.items(session.as_ref(), count).await;
            let cards = self.cards_of(Some(&id.0), count).await;
            let (rows, has_more) = timeline::merge(&items, cards, count);
            about["has_more"] = (count < MAX_ROWS && (has_more || may_have_more)).into();
            rows
        };
        lists.insert("session", vec![plain(id, about)]);
        rows
    }

    /// Gives the items of the transcript, and whether it has earlier ones that have not been read.
    async fn items(
        &mut self,
        session: Option<&SessionView>,
        count: usize,
    ) -> (Vec<Arc<Item>>, bool) {
        let Some((session, latest)) =
            session.and_then(|own| Some((own, own.conversation.clone()?)))
        else {
            return (Vec::new(), false);
        };
        let kept = timeline::items(&latest, None).unwrap_or_default();
        let program = session.snapshot.reading.program.as_deref().and_then(Program::of_profile);
        let can_read = latest.is_cut && latest.file.is_some();
        let Some(program) = program.filter(|_| can_read) else { return (kept, false) };
        if count <= kept.len() {
            self.whole = None;
            return (kept, true);
        }
        if let Some(items) =
            self.whole.as_ref().and_then(|whole| timeline::items(&latest, Some(whole)))
        {
            return (items, false);
        }
        let (known, masker) = (latest.clone(), self.app.handles.masker.clone());
        let read = spawn_blocking(move || Reader::read_whole(program, &known, &masker)).await;
        let whole =
            read.ok().flatten().filter(|whole| timeline::items(&latest, Some(whole)).is_some());
        // A transcript that cannot be read whole is not tried again at each change.
        let whole = self.whole.insert(whole.unwrap_or_else(|| latest.clone()));
        (timeline::items(&latest, Some(whole)).unwrap_or(kept), false)
    }

    async fn devices(&self) -> Result<Rows> {
        let row = |own: Device| {
            let about = json!({
                "id": own.id,
                "name": own.name,
                "seen_at": own.seen_at,
                "rings": own.subscription.is_some(),
                "is_this": own.id == self.device.id,
            });
            plain(own.id, about)
        };
        Ok(self.app.handles.store.devices().await?.into_iter().map(row).collect())
    }
}

fn unread_replies(sessions: Vec<SessionView>, app: &App) -> Rows {
    let row = |own: SessionView| {
        let entries = vec![board::entry(&own, 1, Some(own.info.location.to_string()))];
        let card = Masked::new(Card { entries, ..Card::default() }, &app.handles.masker);
        plain(own.info.id, card.to_json()["entries"][0].take())
    };
    sessions.into_iter().filter(|own| own.badge == Badge::Unread).map(row).collect()
}

/// Gives each pipeline's card with its stages, the running ones first.
async fn pipelines(app: &App) -> Rows {
    let mut all = app.handles.engine.read(Engine::pipelines).await;
    all.sort_by_key(|(own, _)| (own.is_over(), -own.started_at));
    let row = |(own, gate): (Pipeline, Option<String>)| {
        let card = Card { key: own.id.clone(), text: String::new(), ..own.status_card("") };
        let stages: Vec<_> =
            own.stages().into_iter().map(|(name, place)| (name, place as i8)).collect();
        let card = Masked::new(card, &app.handles.masker).to_json();
        plain(own.id, json!({ "card": card, "stages": stages, "gate": gate }))
    };
    all.into_iter().map(row).collect()
}

/// Gives the card of each job, or that of one job with its runs.
async fn jobs(app: &App, only: Option<&String>, lists: &mut Lists) -> Result<Rows> {
    let now = clock::now().unix;
    let mut rows = Rows::new();
    for job in app.scheduler.summaries().await? {
        let key = engine::tag(&job.name);
        if only.is_some_and(|only| *only != key) {
            continue;
        }
        rows.push(keyed(
            &key,
            app.handles.publisher.mask(job_cards::job_card(&job, now)).await.into_inner(),
        ));
        if only.is_some() {
            let row = |run: crate::jobs::Run| {
                let log = (!run.is_private).then(|| Command::Log(run.id.clone()).to_string());
                let about = json!({ "at": run.started_at, "outcome": job_cards::outcome(&run, now), "log": log });
                plain(run.id, about)
            };
            let runs = app.scheduler.history(Some(&job.name), SHOWN_RUNS).await?;
            lists.insert("runs", runs.into_iter().map(row).collect());
        }
    }
    Ok(rows)
}

async fn rules(app: &App) -> Result<Rows> {
    let mut cards = Vec::new();
    for grant in app.handles.store.grants(clock::now().unix).await?.into_iter().rev() {
        let buttons = vec![Command::Revoke(grant.id.clone()).button(t!("button.revoke_rule"))];
        let card = Card { notes: vec![grant.term()], buttons, ..notice("", grant.rule.in_words()) };
        cards.push((grant.id, card));
    }
    let configured: Vec<String> =
        app.handles.config.rules().iter().map(ToString::to_string).collect();
    if !configured.is_empty() {
        let card = Card { body: configured.join("\n"), ..notice("", t!("page.configured_rules")) };
        cards.push(("configured".to_owned(), card));
    }
    let mut rows = Rows::new();
    for (key, card) in cards {
        rows.push(keyed(&key, app.handles.publisher.mask(card).await.into_inner()));
    }
    Ok(rows)
}

async fn audit(app: &App, count: usize) -> Result<Rows> {
    let trail = app.handles.store.trail(count, |_| true).await?;
    let texts = trail
        .iter()
        .rev()
        .map(|entry| visible(&app.handles.masker.mask(&entry.describe(AUDIT_CHARS))));
    Ok(texts.enumerate().map(|(index, text)| plain(index, text.into())).collect())
}
