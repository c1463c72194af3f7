//! Stores the engine's state: asks with their decisions, audit entries, and sessions.

use anyhow::Result;
use bots::{Card, MessageRef};
use engine::model::pipeline::Pipeline;
use engine::model::{AskRecord, AuditEntry, Changes, Notice, Place, SavedSession, StoredStage};
use engine::secrets::Masked;
use engine::terminal::PaneId;
use engine::wording::variant_name;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::chats::insert_notice;
use super::grants::insert_grant;
use super::{Store, from_name};

/// Closed asks and their decisions are kept this long, and only this many of them. The decisions of
/// rules count apart, so that they push out no answer of a person. A closed card of choices is kept
/// only until its message has been edited.
const RETENTION_SECONDS: i64 = 30 * 24 * 3600;
const RETAINED_ASKS: i64 = 2000;

fn unfinished_setting(conversation: &str) -> String {
    format!("unfinished.{conversation}")
}

impl Store {
    /// Gives whether the conversation's agent has died in mid-turn, and has not been continued since.
    pub async fn is_unfinished(&self, conversation: &str) -> Result<bool> {
        Ok(self.setting(&unfinished_setting(conversation)).await?.is_some())
    }

    pub async fn forget_unfinished(&self, conversation: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM settings WHERE name = ?");
        query.bind(unfinished_setting(conversation)).execute(&self.pool).await?;
        Ok(())
    }

    /// Writes all of the changes, or none of them. `storing_services` names the services for which
    /// a note is stored.
    pub async fn save(
        &self,
        changes: &Changes,
        cards_of: impl Fn(&Notice) -> Vec<(&'static str, Masked<Card>)>,
        now: i64,
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (pane, saved) in &changes.sessions {
            let query = match saved {
                Some(saved) => {
                    sqlx::query("INSERT OR REPLACE INTO sessions (saved, pane) VALUES (?, ?)")
                        .bind(serde_json::to_string(saved)?)
                }
                None => sqlx::query("DELETE FROM sessions WHERE pane = ?"),
            };
            query.bind(serde_json::to_string(pane)?).execute(&mut *transaction).await?;
        }
        for (id, pipeline) in &changes.pipelines {
            let query = match pipeline {
                Some(own) => sqlx::query("INSERT INTO pipelines (pipeline, id) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET pipeline = ?1")
                    .bind(serde_json::to_string(own)?),
                None => sqlx::query("DELETE FROM pipelines WHERE id = ?"),
            };
            query.bind(id).execute(&mut *transaction).await?;
        }
        for record in &changes.asks {
            insert_ask(&mut transaction, record, now).await?;
        }
        for entry in &changes.audit {
            insert_ask(&mut transaction, &row_of(entry, now), now).await?;
        }
        for notice in &changes.notices {
            for (service, card) in cards_of(notice) {
                insert_notice(&mut *transaction, service, &card, &Place::Own).await?;
            }
        }
        for conversation in &changes.unfinished {
            let query = sqlx::query("INSERT OR REPLACE INTO settings (name, value) VALUES (?, '')");
            query.bind(unfinished_setting(conversation)).execute(&mut *transaction).await?;
        }
        for grant in &changes.grants {
            insert_grant(&mut transaction, grant, now).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn unclosed(&self) -> Result<Vec<AskRecord>> {
        let rows = sqlx::query("SELECT * FROM asks WHERE stage != 'closed' ORDER BY rowid");
        rows.fetch_all(&self.pool).await?.iter().map(record_in).collect()
    }

    /// Gives the open asks, and the closed ones whose messages on this service still need an edit.
    pub async fn asks_on(&self, service: &str) -> Result<Vec<(AskRecord, Option<MessageRef>)>> {
        let query = sqlx::query(
            "SELECT asks.*, message FROM asks LEFT JOIN messages ON ask = key AND service = ?
             WHERE stage != 'closed' OR message IS NOT NULL ORDER BY asks.rowid",
        );
        let with_message = |row: &SqliteRow| {
            let message: Option<String> = row.try_get("message")?;
            Ok((record_in(row)?, message.map(MessageRef)))
        };
        query.bind(service).fetch_all(&self.pool).await?.iter().map(with_message).collect()
    }

    pub async fn sessions(&self) -> Result<Vec<(PaneId, SavedSession)>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT pane, saved FROM sessions").fetch_all(&self.pool).await?;
        rows.iter()
            .map(|(pane, saved)| Ok((serde_json::from_str(pane)?, serde_json::from_str(saved)?)))
            .collect()
    }

    pub async fn pipelines(&self) -> Result<Vec<Pipeline>> {
        let query = sqlx::query_scalar("SELECT pipeline FROM pipelines ORDER BY rowid");
        let rows: Vec<String> = query.fetch_all(&self.pool).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
    }

    pub async fn prune(&self, now: i64) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM asks WHERE key IN (SELECT key FROM (
                 SELECT key, updated_at, row_number() OVER (
                     PARTITION BY key IN (SELECT ask FROM decisions WHERE service = ?3)
                     ORDER BY updated_at DESC) AS place
                 FROM asks WHERE stage = 'closed'
             ) WHERE updated_at < ?1 OR place > ?2);
             DELETE FROM asks WHERE offer IS NOT NULL AND stage = 'closed'
                 AND key NOT IN (SELECT ask FROM messages)",
        );
        query
            .bind(now - RETENTION_SECONDS)
            .bind(RETAINED_ASKS)
            .bind(engine::rules::SERVICE)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

async fn insert_ask(to: &mut SqliteConnection, record: &AskRecord, now: i64) -> Result<()> {
    let options: Vec<&String> = record.card.entries.iter().map(|entry| &entry.label).collect();
    // A closed card has no entries, so the audit trail keeps the options that it had before.
    sqlx::query(
        "INSERT INTO asks (key, pane, stage, digest, card, opened_at, updated_at, folder, channel, options, offer)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
         ON CONFLICT DO UPDATE SET stage = ?3, digest = ?4, card = ?5, updated_at = ?7,
             channel = ?9, options = iif(?10 = '[]', options, ?10), offer = ?11",
    )
    .bind(&record.card.key)
    .bind(serde_json::to_string(&record.pane)?)
    .bind(variant_name(record.stage))
    .bind(&record.digest)
    .bind(serde_json::to_string(&record.card)?)
    .bind(record.opened_at)
    .bind(now)
    .bind(&record.folder)
    .bind(variant_name(record.channel))
    .bind(serde_json::to_string(&options)?)
    .bind(record.offer.as_ref().map(serde_json::to_string).transpose()?)
    .execute(&mut *to)
    .await?;
    let Some(decision) = &record.decision else { return Ok(()) };
    sqlx::query(
        "INSERT INTO decisions (id, ask, service, user, name, answer, keys, outcome, decided_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
         ON CONFLICT DO UPDATE SET keys = ?7, outcome = ?8",
    )
    .bind(&decision.id)
    .bind(&record.card.key)
    .bind(&decision.author.service)
    .bind(&decision.author.user.0)
    .bind(&decision.author.name)
    .bind(&decision.answer)
    .bind(decision.keys.join(" "))
    .bind(decision.verdict.as_ref().map(|verdict| verdict.name))
    .bind(now)
    .execute(to)
    .await?;
    Ok(())
}

/// Asks and audit entries share one table, so that the trail has one order and one retention.
fn row_of(entry: &AuditEntry, now: i64) -> AskRecord {
    let AuditEntry { pane, heading, folder, channel, question, context, decision } = entry.clone();
    let notes = decision.verdict.iter().map(|verdict| verdict.text.clone()).collect();
    AskRecord {
        card: Card {
            key: decision.id.clone(),
            heading,
            question,
            body: context,
            notes,
            ..Card::default()
        },
        pane,
        folder,
        channel,
        stage: StoredStage::Closed,
        opened_at: now,
        decision: Some(decision),
        ..AskRecord::default()
    }
}

fn record_in(row: &SqliteRow) -> Result<AskRecord> {
    let offer: Option<&str> = row.try_get("offer")?;
    Ok(AskRecord {
        pane: serde_json::from_str(row.try_get("pane")?)?,
        folder: row.try_get("folder")?,
        channel: from_name(row.try_get("channel")?)?,
        stage: from_name(row.try_get("stage")?)?,
        digest: row.try_get("digest")?,
        card: serde_json::from_str(row.try_get("card")?)?,
        opened_at: row.try_get("opened_at")?,
        offer: offer.map(serde_json::from_str).transpose()?,
        ..AskRecord::default()
    })
}

#[cfg(test)]
mod tests {
    use engine::secrets::{Masked, Masker};

    use super::*;

    async fn save(
        store: &Store,
        keys: impl IntoIterator<Item = impl ToString>,
        stage: StoredStage,
        now: i64,
    ) {
        let cards = keys.into_iter().map(|key| Card { key: key.to_string(), ..Card::default() });
        let records = cards.map(|card| AskRecord { card, stage, ..AskRecord::default() });
        let asks = records.map(|record| Masked::new(record, &Masker::default())).collect();
        store.save(&Changes { asks, ..Changes::default() }, |_| Vec::new(), now).await.unwrap();
    }

    async fn keys(store: &Store) -> Vec<String> {
        sqlx::query_scalar("SELECT key FROM asks ORDER BY rowid")
            .fetch_all(&store.pool)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn old_closed_asks_are_pruned_and_open_ones_never() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        save(&store, ["open"], StoredStage::Open, 0).await;
        save(&store, ["old"], StoredStage::Closed, 0).await;
        save(&store, ["recent"], StoredStage::Closed, 1).await;
        store.prune(RETENTION_SECONDS + 1).await.unwrap();
        assert_eq!(keys(&store).await, ["open", "recent"]);

        save(&store, 0..RETAINED_ASKS, StoredStage::Closed, 2).await;
        store.prune(2).await.unwrap();
        let keys = keys(&store).await;
        assert_eq!((keys.len(), &keys[..2]), (2001, &["open".to_owned(), "0".to_owned()][..]));
    }
}
