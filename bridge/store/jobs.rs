//! Stores jobs, and the history of their runs.

use anyhow::Result;
use bots::Card;
use engine::model::Place;
use engine::secrets::Masked;
use serde::de::DeserializeOwned;

use super::Store;
use super::chats::insert_notice;
use crate::jobs::Run;

const RETAINED_RUNS: i64 = 2000;

#[derive(Clone, sqlx::FromRow)]
pub struct JobState {
    pub name: String,
    pub schedule: String,
    pub is_paused: bool,
    pub checked_at: i64,
}

impl Store {
    pub async fn job(&self, name: &str) -> Result<Option<JobState>> {
        Ok(sqlx::query_as("SELECT * FROM jobs WHERE name = ?")
            .bind(name)
            .fetch_optional(&self.pool)
            .await?)
    }

    pub async fn save_job(&self, job: &JobState) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO jobs (name, schedule, is_paused, checked_at) VALUES (?, ?, ?, ?)",
        );
        query
            .bind(&job.name)
            .bind(&job.schedule)
            .bind(job.is_paused)
            .bind(job.checked_at)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Saves the runs and their alarms for these services in one transaction, so that a crash
    /// neither loses nor repeats an alarm.
    pub async fn save_runs(
        &self,
        runs: &[Run],
        alarms: &[Masked<Card>],
        services: &[&str],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for run in runs {
            let query = sqlx::query(
                "INSERT INTO runs (id, name, run) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET run = ?3;
                 DELETE FROM runs WHERE run ->> 'end' IS NOT NULL AND rowid <= (SELECT max(rowid) FROM runs) - ?4",
            );
            let query = query.bind(&run.id).bind(&run.name).bind(serde_json::to_string(run)?);
            query.bind(RETAINED_RUNS).execute(&mut *transaction).await?;
        }
        for service in services {
            for alarm in alarms {
                insert_notice(&mut *transaction, service, alarm, &Place::Own).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// Gives all the runs, or those with this id or name, latest first.
    pub async fn runs(&self, target: Option<&str>, limit: usize) -> Result<Vec<Run>> {
        let query = "SELECT run FROM runs WHERE ?1 IS NULL OR ?1 IN (id, name) ORDER BY rowid DESC LIMIT ?2";
        let limit = i64::try_from(limit).unwrap_or(-1);
        from_json(sqlx::query_scalar(query).bind(target).bind(limit).fetch_all(&self.pool).await?)
    }

    /// The latest run of each name.
    pub async fn latest_runs(&self) -> Result<Vec<Run>> {
        let query = "SELECT run FROM runs WHERE rowid IN (SELECT max(rowid) FROM runs GROUP BY name) ORDER BY rowid DESC";
        from_json(sqlx::query_scalar(query).fetch_all(&self.pool).await?)
    }
}

fn from_json<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}
