//! Stores the rules that people have granted on cards.

use anyhow::Result;
use engine::model::Grant;
use engine::rules::Rule;
use engine::tag;
use rust_i18n::t;

use super::Store;

/// How long a rule for one session lasts. It needs a limit, because nothing tells the bridge that
/// an agent's session is over for good.
const SESSION_SECONDS: i64 = 24 * 3600;
const ID_CHARS: usize = 10;

pub struct StoredRule {
    pub id: String,
    pub rule: Rule,
}

impl StoredRule {
    pub fn term(&self) -> String {
        t!(if self.rule.conversation.is_some() { "rules.for_session" } else { "rules.always" })
            .into()
    }
}

impl Store {
    /// Gives the granted rules that are in force, oldest first.
    pub async fn grants(&self, now: i64) -> Result<Vec<StoredRule>> {
        let query = sqlx::query_as(
            "SELECT id, rule, conversation FROM grants WHERE conversation IS NULL OR granted_at > ? ORDER BY rowid",
        );
        let rows: Vec<(String, String, Option<String>)> =
            query.bind(now - SESSION_SECONDS).fetch_all(&self.pool).await?;
        rows.into_iter()
            .map(|(id, rule, conversation)| {
                Ok(StoredRule { id, rule: Rule { conversation, ..serde_json::from_str(&rule)? } })
            })
            .collect()
    }

    /// Removes the grant with this id, and gives whether there was one.
    pub async fn revoke(&self, id: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM grants WHERE id = ?");
        let result = query.bind(id).execute(&self.pool).await?;
        Ok(result.rows_affected() > 0)
    }
}

pub(super) async fn insert_grant(
    to: &mut sqlx::SqliteConnection,
    grant: &Grant,
    now: i64,
) -> Result<()> {
    for rule in &grant.rules {
        let query = sqlx::query(
            "DELETE FROM grants WHERE conversation IS NOT NULL AND granted_at <= ?5;
             INSERT OR REPLACE INTO grants (id, rule, conversation, granted_at) VALUES (?1, ?2, ?3, ?4)",
        );
        let id = &tag(&format!("{rule} {:?}", grant.conversation))[..ID_CHARS];
        query
            .bind(id)
            .bind(serde_json::to_string(rule)?)
            .bind(&grant.conversation)
            .bind(now)
            .bind(now - SESSION_SECONDS)
            .execute(&mut *to)
            .await?;
    }
    Ok(())
}
