//! Lists the steps that bring the database to today's format. A released step is never edited.
//!
//! sqlx's macro could make this list, but would build sqlx and SQLite a second time to do it.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

const STEPS: [(&str, &str); 10] = [
    ("asks", include_str!("0001_asks.sql")),
    ("jobs", include_str!("0002_jobs.sql")),
    ("sessions", include_str!("0003_sessions.sql")),
    ("audit", include_str!("0004_audit.sql")),
    ("turns", include_str!("0005_turns.sql")),
    ("sessions and offers", include_str!("0006_sessions_and_offers.sql")),
    ("monitors", include_str!("0007_monitors.sql")),
    ("page", include_str!("0008_page.sql")),
    ("pipelines", include_str!("0009_pipelines.sql")),
    ("notes", include_str!("0010_notes.sql")),
];
pub const LATEST: i64 = STEPS.len() as i64;

pub fn migrator() -> Migrator {
    let step = |(version, (name, sql)): (i64, (&'static str, &'static str))| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    Migrator::with_migrations((1..).zip(STEPS).map(step).collect())
}
