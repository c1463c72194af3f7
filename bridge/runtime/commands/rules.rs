//! `/rules`: lists the rules, and revokes those that cards have made.

use anyhow::{Result, bail};
use bots::{Button, Card, Entry, MAX_ENTRIES};
use rust_i18n::t;

use super::Desk;
use engine::command::{Command, notice};
use engine::rules::Rule;
use engine::scope::{Can, Scope};

impl Desk {
    pub(super) async fn list_rules(&self, scope: &Scope, now: i64) -> Result<Card> {
        let is_own = |rule: &Rule| rule.dir.as_ref().is_none_or(|dir| scope.covers(dir));
        let configured: Vec<String> = self
            .config
            .rules()
            .into_iter()
            .filter(is_own)
            .map(|rule| self.masker.mask(&rule.to_string()))
            .collect();
        let mut grants = self.store.grants(now).await?;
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
                label: grant.rule.to_string(),
                description: Some(grant.term()),
                ..Entry::default()
            });
            let revoke =
                Command::Revoke(grant.id.clone()).button(t!("button.revoke", number = number));
            card.buttons.push(Button { entry: Some(number), ..revoke });
        }
        Ok(card)
    }

    pub(super) async fn revoke(&self, id: &str, scope: &Scope, now: i64) -> Result<Card> {
        let Some(grant) = self.store.grants(now).await?.into_iter().find(|grant| grant.id == id)
        else {
            bail!(t!("rules.unknown").into_owned());
        };
        scope.require(Can::All, grant.rule.dir.as_ref().and_then(|dir| dir.to_str()))?;
        self.store.revoke(id).await?;
        Ok(Card {
            body: grant.rule.to_string(),
            is_silent: true,
            ..notice("", t!("rules.revoked"))
        })
    }
}
