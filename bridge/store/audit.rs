//! The audit trail: each ask as it was shown, with its decisions.

use anyhow::Result;
use bots::Card;
use engine::model::Channel;
use engine::{Location, wording};
use futures_util::TryStreamExt;
use jiff::tz::TimeZone;
use rust_i18n::t;
use serde::Serialize;

use super::{Store, from_name};

#[derive(Serialize)]
pub struct TrailEntry {
    opened_at: i64,
    heading: String,
    folder: String,
    channel: Channel,
    question: String,
    context: String,
    options: Vec<String>,
    open: bool,
    decisions: Vec<Decided>,
    /// The last notes on the card, which say what became of the ask.
    observed: String,
}

#[derive(Serialize)]
struct Decided {
    decided_at: i64,
    service: String,
    #[serde(serialize_with = "number_if_possible")]
    user: String,
    /// The name of the person or of the rule that decided.
    name: String,
    answer: String,
    sent: String,
    outcome: Option<String>,
}

impl Store {
    /// Gives the latest `limit` entries in the wanted folders, oldest first. A card of choices is
    /// left out, because the command that it runs makes an entry of its own.
    pub async fn trail(
        &self,
        limit: usize,
        is_wanted: impl Fn(&Location) -> bool,
    ) -> Result<Vec<TrailEntry>> {
        let query = "SELECT key, opened_at, folder, channel, options, card FROM asks
             WHERE offer IS NULL ORDER BY rowid DESC";
        let mut rows = sqlx::query_as::<_, (String, i64, String, String, String, String)>(query)
            .fetch(&self.pool);
        let mut wanted = Vec::new();
        while wanted.len() < limit
            && let Some(row) = rows.try_next().await?
        {
            wanted.extend(is_wanted(&Location::parse(&row.2)).then_some(row));
        }
        drop(rows);

        let mut trail = Vec::new();
        for (key, opened_at, folder, channel, options, card) in wanted.into_iter().rev() {
            let Card { heading, question, body, notes, open, .. } = serde_json::from_str(&card)?;
            let query = sqlx::query_as(
                "SELECT decided_at, service, user, name, answer, keys, outcome FROM decisions
                 WHERE ask = ? ORDER BY rowid",
            );
            let decided = |(decided_at, service, user, name, answer, sent, outcome)| Decided {
                decided_at,
                service,
                user,
                name,
                answer,
                sent,
                outcome,
            };
            let decisions =
                query.bind(key).fetch_all(&self.pool).await?.into_iter().map(decided).collect();
            let options = serde_json::from_str(&options)?;
            trail.push(TrailEntry {
                opened_at,
                heading,
                folder,
                channel: from_name(&channel)?,
                question,
                context: body,
                options,
                open,
                decisions,
                observed: notes.join(" "),
            });
        }
        Ok(trail)
    }
}

impl TrailEntry {
    /// Describes the entry, with at most `chars` characters of its command or diff.
    pub fn describe(&self, chars: usize) -> String {
        let time = wording::moment(self.opened_at, &TimeZone::system());
        let mut lines = vec![
            format!("{time} · {} · {}", self.heading, wording::variant_name(self.channel)),
            self.question.clone(),
        ];
        let cut = self
            .context
            .char_indices()
            .nth(chars)
            .map(|(at, _)| format!("{}…", &self.context[..at]));
        lines.extend(cut.as_ref().unwrap_or(&self.context).lines().map(|line| format!("| {line}")));
        lines.extend((!self.options.is_empty()).then(|| format!("[{}]", self.options.join("] ["))));
        for Decided { service, name, answer, sent, outcome, .. } in &self.decisions {
            let who = wording::who(name, service);
            let sent = if sent.is_empty() { "–" } else { sent };
            let outcome = outcome.as_deref().unwrap_or("–");
            let line =
                t!("audit.decision", answer = answer, who = who, sent = sent, outcome = outcome);
            lines.push(line.into());
        }
        lines.extend(self.open.then(|| t!("audit.open").into()));
        lines.extend((!self.open && self.decisions.is_empty()).then(|| self.observed.clone()));
        lines.join("\n  ") + "\n"
    }
}

/// The JSON of `panetap log` gives a numeric id as a number, and 0 where there is no user.
fn number_if_possible<S: serde::Serializer>(id: &str, serializer: S) -> Result<S::Ok, S::Error> {
    match id.parse() {
        Ok(number) => serializer.serialize_i64(number),
        Err(_) if id.is_empty() => serializer.serialize_i64(0),
        Err(_) => serializer.serialize_str(id),
    }
}
