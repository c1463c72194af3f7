//! Carries out `/pending`, `/log` and `/rules`, and the buttons of their cards.

use anyhow::{Result, bail};
use bots::{Button, Card, Entry, MAX_ENTRIES};
use engine::command::Command;
use engine::rules::Rule;
use engine::scope::{Can, Scope};
use engine::{Engine, Event, Location, notice};
use rust_i18n::t;

use super::{Commands, Reply};
use crate::clock;
use crate::runtime::reminders::waiting_card;

const SHOWN_ENTRIES: usize = 10;
/// How much of each command or diff `/log` shows. `panetap log` has the rest.
const SHOWN_CHARS: usize = 120;

impl Commands {
    pub(super) async fn pending(&self, scope: &Scope) -> Card {
        let mut waiting = self.handles.engine.read(Engine::waiting).await;
        waiting.retain(|ask| scope.covers(&ask.location));
        waiting_card(
            &waiting,
            if waiting.is_empty() { "pending.empty" } else { "pending.title" },
            clock::now().unix,
        )
    }

    /// Reposts the card with this key at the end of the chat.
    pub(super) async fn show(&self, key: String, scope: &Scope) -> Result<Reply> {
        let waiting = self.handles.engine.read(Engine::waiting).await;
        let Some(ask) = waiting.iter().find(|ask| ask.key == key) else {
            bail!(t!("refusal.not_open").into_owned());
        };
        scope.require(Can::Answer, Some(&ask.location))?;
        self.handles.engine.send(Event::Repost(key)).await?;
        Ok(Reply::Nothing)
    }

    pub(super) async fn audit_trail(&self, scope: &Scope) -> Result<Card> {
        let trail =
            self.handles.store.trail(SHOWN_ENTRIES, |location| scope.covers(location)).await?;
        let body =
            trail.iter().map(|entry| entry.describe(SHOWN_CHARS)).collect::<Vec<_>>().join("\n");
        Ok(Card {
            body,
            ..notice("", t!(if trail.is_empty() { "audit.empty" } else { "audit.title" }))
        })
    }

    pub(super) async fn list_rules(&self, scope: &Scope) -> Result<Card> {
        let is_own =
            |rule: &Rule| rule.dir.as_ref().is_none_or(|dir| scope.covers(&Location::local(dir)));
        let configured: Vec<String> = self
            .handles
            .config
            .rules()
            .into_iter()
            .filter(is_own)
            .map(|rule| rule.to_string())
            .collect();
        let mut grants = self.handles.store.grants(clock::now().unix).await?;
        grants.retain(|grant| is_own(&grant.rule));

        let mut card = Card {
            body: configured.join("\n"),
            ..notice("", t!("rules.title", count = configured.len() + grants.len()))
        };
        card.notes.extend((!configured.is_empty()).then(|| t!("rules.configured").into()));
        card.notes.extend(
            (grants.len() > MAX_ENTRIES)
                .then(|| t!("rules.more", count = grants.len() - MAX_ENTRIES).into()),
        );
        for (grant, number) in grants.iter().rev().zip(1..=MAX_ENTRIES) {
            card.entries.push(Entry {
                number,
                label: grant.rule.in_words(),
                description: Some(grant.term()),
                ..Entry::default()
            });
            let revoke =
                Command::Revoke(grant.id.clone()).button(t!("button.revoke", number = number));
            card.buttons.push(Button { entry: Some(number), ..revoke });
        }
        Ok(card)
    }

    pub(super) async fn revoke(&self, id: &str, scope: &Scope) -> Result<Card> {
        let grants = self.handles.store.grants(clock::now().unix).await?;
        let Some(grant) = grants.into_iter().find(|grant| grant.id == id) else {
            bail!(t!("rules.unknown").into_owned());
        };
        scope.require(Can::All, grant.rule.dir.as_ref().map(Location::local).as_ref())?;
        self.handles.store.revoke(id).await?;
        Ok(Card { text: grant.rule.in_words(), ..notice("", t!("rules.revoked")) })
    }
}
