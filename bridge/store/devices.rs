//! Stores who may open the page: its main secret, each browser's own, and a ticket for one visit.

use anyhow::Result;
use rand::distr::{Alphanumeric, SampleString};

use super::Store;

const MAIN_SECRET: &str = "page.secret";
const TICKET: &str = "page.ticket";
const TICKET_SECONDS: i64 = 60;
/// Past this, the devices that have been away longest are forgotten, and those that ring last.
const MAX_DEVICES: i64 = 50;
const SECRET_CHARS: usize = 24;
const ID_CHARS: usize = 6;

/// A browser that has opened the page.
#[derive(Clone)]
pub struct Device {
    pub id: String,
    pub secret: String,
    pub name: String,
    pub seen_at: i64,
    pub subscription: Option<String>,
}

fn random(chars: usize) -> String {
    Alphanumeric.sample_string(&mut rand::rng(), chars)
}

impl Store {
    /// Gives the secret of the address that panetap prints, and makes it if there is none.
    pub async fn page_secret(&self) -> Result<String> {
        match self.setting(MAIN_SECRET).await? {
            Some(secret) => Ok(secret),
            None => self.renew_page_secret().await,
        }
    }

    pub async fn renew_page_secret(&self) -> Result<String> {
        let secret = random(SECRET_CHARS);
        self.set(MAIN_SECRET, &secret).await?;
        Ok(secret)
    }

    pub async fn make_ticket(&self, now: i64) -> Result<String> {
        let ticket = random(SECRET_CHARS);
        self.set(TICKET, &format!("{ticket} {}", now + TICKET_SECONDS)).await?;
        Ok(ticket)
    }

    pub async fn ticket(&self, now: i64) -> Result<Option<String>> {
        let stored = self.setting(TICKET).await?.unwrap_or_default();
        let is_good = |(_, until): &(&str, &str)| until.parse().is_ok_and(|until: i64| now < until);
        Ok(stored.split_once(' ').filter(is_good).map(|(ticket, _)| ticket.to_owned()))
    }

    pub async fn spend_ticket(&self) -> Result<()> {
        self.set(TICKET, "").await
    }

    pub async fn devices(&self) -> Result<Vec<Device>> {
        let query = sqlx::query_as(
            "SELECT id, secret, name, seen_at, subscription FROM devices ORDER BY rowid",
        );
        let device = |(id, secret, name, seen_at, subscription)| Device {
            id,
            secret,
            name,
            seen_at,
            subscription,
        };
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(device).collect())
    }

    /// Adds a device, and gives its secret. It counts as seen once its script has connected, so the
    /// visits of link previews are the first to be forgotten.
    pub async fn add_device(&self, id: Option<&str>, name: &str) -> Result<String> {
        let query = sqlx::query(
            "DELETE FROM devices WHERE id IN (
                 SELECT id FROM devices ORDER BY subscription IS NULL, seen_at DESC, rowid DESC LIMIT -1 OFFSET ?4);
             INSERT INTO devices (id, secret, name, seen_at) VALUES (?1, ?2, ?3, 0)",
        );
        let id = id.map_or_else(|| random(ID_CHARS).to_lowercase(), str::to_owned);
        let secret = random(SECRET_CHARS);
        query.bind(id).bind(&secret).bind(name).bind(MAX_DEVICES - 1).execute(&self.pool).await?;
        Ok(secret)
    }

    pub async fn note_visit(&self, id: &str, now: i64) -> Result<()> {
        let query = sqlx::query("UPDATE devices SET seen_at = ? WHERE id = ?");
        query.bind(now).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_subscription(&self, id: &str, subscription: Option<&str>) -> Result<()> {
        let query = sqlx::query("UPDATE devices SET subscription = ? WHERE id = ?");
        query.bind(subscription).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// Gives whether there was such a device.
    pub async fn revoke_device(&self, id: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM devices WHERE id = ?");
        Ok(query.bind(id).execute(&self.pool).await?.rows_affected() == 1)
    }
}
