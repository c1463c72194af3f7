//! Stores the cards that the page has shown, and the requests that it has carried out.

use anyhow::Result;
use bots::Card;

use super::Store;

const RETAINED_CARDS: i64 = 20_000;
const RETAINED_SECONDS: i64 = 30 * 24 * 3600;
const RETAINED_REQUESTS: i64 = 1000;

/// A card on the page. It has been masked.
#[derive(Clone, PartialEq)]
pub struct PageCard {
    pub card: Card,
    /// When it was first shown.
    pub at: i64,
    pub is_unread: bool,
}

pub enum CardFilter<'a> {
    Key(&'a str),
    Topic(&'a str),
    Unread,
    All,
}

impl Store {
    pub async fn save_page_card(&self, own: &PageCard) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO page_cards (key, topic, at, is_unread, card) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET is_unread = ?4, card = ?5",
        );
        let topic = own.card.topic.as_ref().map(|topic| &topic.key);
        let query = query.bind(&own.card.key).bind(topic).bind(own.at).bind(own.is_unread);
        query.bind(serde_json::to_string(&own.card)?).execute(&self.pool).await?;
        Ok(())
    }

    /// Gives the latest `count` cards that pass the filter, oldest first.
    pub async fn page_cards(&self, filter: CardFilter<'_>, count: usize) -> Result<Vec<PageCard>> {
        let mut query = sqlx::QueryBuilder::new("SELECT card, at, is_unread FROM page_cards");
        match filter {
            CardFilter::Key(key) => query.push(" WHERE key = ").push_bind(key),
            CardFilter::Topic(topic) => query.push(" WHERE topic = ").push_bind(topic),
            CardFilter::Unread => query.push(" WHERE is_unread"),
            CardFilter::All => &mut query,
        };
        query.push(" ORDER BY rowid DESC LIMIT ").push_bind(count as i64);
        let rows: Vec<(String, i64, bool)> = query.build_query_as().fetch_all(&self.pool).await?;
        let decode = |(card, at, is_unread): (String, i64, bool)| {
            Ok(PageCard { card: serde_json::from_str(&card)?, at, is_unread })
        };
        rows.into_iter().rev().map(decode).collect()
    }

    pub async fn prune_page(&self, now: i64) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM page_cards WHERE NOT is_unread
                 AND (at < ?1 OR rowid <= (SELECT max(rowid) FROM page_cards) - ?2);
             DELETE FROM page_requests WHERE rowid <= (SELECT max(rowid) FROM page_requests) - ?3",
        );
        let query = query.bind(now - RETAINED_SECONDS).bind(RETAINED_CARDS).bind(RETAINED_REQUESTS);
        query.execute(&self.pool).await?;
        Ok(())
    }

    /// Notes a request, and gives whether it is a new one.
    pub async fn claim_request(&self, id: &str) -> Result<bool> {
        let query = sqlx::query("INSERT OR IGNORE INTO page_requests (id) VALUES (?)");
        Ok(query.bind(id).execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn save_response(&self, id: &str, response: &str) -> Result<()> {
        let query = sqlx::query("UPDATE page_requests SET response = ? WHERE id = ?");
        query.bind(response).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn response(&self, id: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT response FROM page_requests WHERE id = ?");
        Ok(query.bind(id).fetch_optional(&self.pool).await?.flatten())
    }
}
