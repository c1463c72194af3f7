//! The list of open prompts: on request, and as a reminder.

use anyhow::{Result, bail};
use bots::{Button, Card, Entry, MAX_ENTRIES};
use engine::chat::Place;
use engine::command::{Command, notice};
use engine::scope::{Can, Scope};
use engine::{Event, Reminders, WaitingAsk, wording};
use rust_i18n::t;

use super::{Desk, Reply};
use crate::runtime::engine_task::EngineQuery;

impl Desk {
    pub(super) async fn pending(&self, scope: &Scope, now: i64) -> Card {
        let mut waiting = self.waiting().await;
        waiting.retain(|prompt| scope.covers(&prompt.folder));
        queue(&waiting, if waiting.is_empty() { "page.empty" } else { "pending.title" }, now)
    }

    pub(super) async fn remind(&self, reminders: &mut Reminders, now: i64) {
        let mut waiting = self.waiting().await;
        waiting.retain(|prompt| !prompt.is_muted);
        let is_quiet = self.config.remind.quiet.is_some_and(|hours| hours.cover(now));
        if !is_quiet && reminders.is_due(now, waiting.iter().map(|prompt| prompt.opened_at)) {
            let reminder = queue(&waiting, "pending.reminder", now);
            for chat in self.publisher.chats() {
                self.publisher.tell(chat, &reminder, &Place::Own);
            }
        }
    }

    pub(super) async fn show(&self, key: String, scope: &Scope) -> Result<Reply> {
        let Some(prompt) = self.waiting().await.into_iter().find(|prompt| prompt.key == key) else {
            bail!(t!("refusal.not_open").into_owned());
        };
        scope.require(Can::Answer, Some(&prompt.folder))?;
        self.engine.send(Event::Repost(key)).await?;
        Ok(Reply::default())
    }

    async fn waiting(&self) -> Vec<WaitingAsk> {
        self.engine.call(EngineQuery::Waiting).await.unwrap_or_default()
    }
}

/// The open prompts, oldest first. A button brings a prompt's card down to the end of the chat.
fn queue(waiting: &[WaitingAsk], title: &str, now: i64) -> Card {
    let mut card = notice("", t!(title, count = waiting.len()));
    for (prompt, number) in waiting.iter().zip(1..) {
        let description =
            Some(format!("{} · {}", wording::span(now - prompt.opened_at), prompt.heading));
        card.entries.push(Entry {
            number,
            label: prompt.question.clone(),
            description,
            ..Entry::default()
        });
        let button = Command::Show(prompt.key.clone()).button(t!("button.show", number = number));
        card.buttons
            .extend((number <= MAX_ENTRIES).then_some(Button { entry: Some(number), ..button }));
    }
    card
}
