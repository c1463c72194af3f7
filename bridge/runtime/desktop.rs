//! Runs `panetap desktop` where there is a desktop, tells it what waits, and takes its presses.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result};
use bots::{Card, visible};
use engine::chat::Brief;
use engine::model::{Actor, Author};
use engine::wording::first_line;
use engine::{AnswerAttempt, notice};
use rust_i18n::t;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::{mpsc, watch};

use super::Handles;
use super::commands::Commands;
use crate::protocol::{FromDesktop, ToDesktop, Tray};
use crate::store::PageCard;
use crate::{browser, clock, desktop, programs};

/// The desktop's name in the audit trail.
const SERVICE: &str = "desktop";
const MENU_LINES: usize = 15;
const MENU_CHARS: usize = 70;

type PageCards = Option<watch::Receiver<Vec<Arc<PageCard>>>>;

pub async fn run(handles: Handles, commands: Arc<Commands>, page: PageCards) {
    if handles.config.desktop.enabled.unwrap_or_else(desktop::is_there)
        && let Err(error) = serve(handles, commands, page).await
    {
        tracing::warn!("the tray icon and the desktop's notifications are off: {error:#}");
    }
}

async fn serve(handles: Handles, commands: Arc<Commands>, page: PageCards) -> Result<()> {
    let mut command = Command::new(programs::own_binary()?);
    command.args(["desktop", handles.config.language.code()]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    let (to_desktop, mut messages) = mpsc::unbounded_channel();
    let write = async {
        while let Some(message) = messages.recv().await {
            input
                .write_all(
                    format!("{}\n", serde_json::to_string::<ToDesktop>(&message)?).as_bytes(),
                )
                .await?;
        }
        Ok(())
    };
    let read = async {
        let mut lines = BufReader::new(output).lines();
        while let Some(line) = lines.next_line().await? {
            let (handles, commands, to_desktop) =
                (handles.clone(), commands.clone(), to_desktop.clone());
            let Ok(message) = serde_json::from_str(&line) else { continue };
            tokio::spawn(async move {
                if let Err(error) = carry_out(message, &handles, &commands).await {
                    let card = notice("", handles.masker.mask(&format!("{error:#}")));
                    _ = to_desktop.send(ToDesktop::Notify(Brief {
                        key: String::new(),
                        ..Brief::of(&card, visible)
                    }));
                }
            });
        }
        anyhow::bail!("`panetap desktop` has ended")
    };
    tokio::select! {
        ended = write => ended,
        ended = read => ended,
        () = follow(&handles, &to_desktop, page) => Ok(()),
    }
}

async fn follow(
    handles: &Handles,
    to_desktop: &mpsc::UnboundedSender<ToDesktop>,
    mut page: PageCards,
) {
    let mut waiting = handles.engine.follow(|engine| engine.cards_for_desktop(clock::now())).await;
    let mut last_tray = None;
    // Each card that has a notification is here by its key, with the id that its buttons carry.
    let mut told: BTreeMap<String, String> = BTreeMap::new();
    loop {
        let cards = waiting.current().await;
        let is_over = |key: &String, id: &mut String| {
            cards.iter().all(|(card, _)| (&card.key, &card.id) != (key, id))
        };
        for (key, _) in told.extract_if(.., is_over) {
            _ = to_desktop.send(ToDesktop::Withdraw(key));
        }
        for (card, is_wanted) in cards {
            if *is_wanted && told.insert(card.key.clone(), card.id.clone()).is_none() {
                _ = to_desktop.send(ToDesktop::Notify(Brief::of(card, visible)));
            }
        }
        let on_page =
            page.as_mut().map(|page| page.borrow_and_update().clone()).unwrap_or_default();
        let unread = on_page.iter().filter(|own| own.is_unread).map(|own| &own.card);
        let inbox: Vec<&Card> = cards.iter().map(|(card, _)| &**card).chain(unread).collect();
        let lines = inbox.iter().take(MENU_LINES).map(|card| {
            let line = visible(&format!("{} — {}", card.question, card.heading)).replace('\n', " ");
            (first_line(&line, MENU_CHARS), Some(card.key.clone()))
        });
        let tray = Tray {
            count: inbox.len(),
            title: format!("panetap · {}", t!("desktop.count", count = inbox.len())),
            menu: lines.chain([(t!("desktop.open").into(), None)]).collect(),
        };
        if last_tray.replace(tray.clone()).as_ref() != Some(&tray) {
            _ = to_desktop.send(ToDesktop::Tray(tray));
        }
        tokio::select! {
            () = waiting.changed() => {}
            Some(()) = async { page.as_mut()?.changed().await.ok() } => {}
        }
    }
}

async fn carry_out(message: FromDesktop, handles: &Handles, commands: &Commands) -> Result<()> {
    match message {
        FromDesktop::Open(card) => {
            let page = handles.health.page().context("the local page is off")?;
            browser::open_page(&handles.store, &page, card.as_deref()).await
        }
        FromDesktop::Press { id, action } => {
            let author = Author { service: SERVICE.into(), ..Author::default() };
            let tap = AnswerAttempt::Tap { id, action, text: None, selected: Vec::new() };
            let accepted = commands.answer(Actor { author, ..Actor::default() }, tap).await?;
            // There is no verdict if the card now asks for a second tap.
            let verdict = accepted.verdict.await.context(t!("refusal.confirm").into_owned())?;
            anyhow::ensure!(verdict.is_done, verdict.text);
            Ok(())
        }
    }
}
