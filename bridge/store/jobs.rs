//! Stores jobs, and the history of their runs.

use std::collections::BTreeMap;

use anyhow::Result;
use bots::Card;
use engine::model::Place;
use engine::monitor::JobMonitor;
use engine::secrets::Masked;
use serde::de::DeserializeOwned;

use super::Store;
use super::chats::insert_notice;
use crate::jobs::Run;

const RETAINED_RUNS: i64 = 2000;
/// How many runs of a name `/jobs` shows. Busy jobs do not push these out of the history, up to
/// `MOST_RUNS` in all.
const RECENT_RUNS: i64 = 5;
const MOST_RUNS: i64 = 3000;

#[derive(Clone)]
pub struct JobState {
    pub name: String,
    pub schedule: String,
    pub is_paused: bool,
    pub checked_at: i64,
}

impl Store {
    pub async fn job(&self, name: &str) -> Result<Option<JobState>> {
        let query = "SELECT name, schedule, is_paused, checked_at FROM jobs WHERE name = ?";
        let row = sqlx::query_as(query).bind(name).fetch_optional(&self.pool).await?;
        Ok(row.map(|(name, schedule, is_paused, checked_at)| JobState {
            name,
            schedule,
            is_paused,
            checked_at,
        }))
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

    pub async fn monitors(&self) -> Result<BTreeMap<String, JobMonitor>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT job, monitor FROM monitors").fetch_all(&self.pool).await?;
        rows.into_iter().map(|(job, json)| Ok((job, serde_json::from_str(&json)?))).collect()
    }

    /// Saves the runs, their jobs' monitors and their alarms for these services in one transaction,
    /// so that a crash neither loses nor repeats an alarm. A job without a monitor loses its row.
    pub async fn save_runs(
        &self,
        runs: &[Run],
        monitors: &[(String, Option<JobMonitor>)],
        alarms: &[Masked<Card>],
        services: &[&str],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for run in runs {
            let query = sqlx::query(
                "INSERT INTO runs (id, name, run) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET run = ?3",
            );
            let query = query.bind(&run.id).bind(&run.name).bind(serde_json::to_string(run)?);
            query.execute(&mut *transaction).await?;
        }
        if !runs.is_empty() {
            let query = sqlx::query(
                "DELETE FROM runs AS old WHERE rowid <= (SELECT max(rowid) FROM runs) - ?1
                 AND (rowid <= (SELECT rowid FROM runs ORDER BY rowid DESC LIMIT 1 OFFSET ?3)
                     OR rowid <= (SELECT rowid FROM runs WHERE name = old.name ORDER BY rowid DESC LIMIT 1 OFFSET ?2))
                 AND run ->> 'end' IS NOT NULL",
            );
            let query = query.bind(RETAINED_RUNS).bind(RECENT_RUNS).bind(MOST_RUNS);
            query.execute(&mut *transaction).await?;
        }
        for (job, monitor) in monitors {
            let query = match monitor {
                Some(monitor) => {
                    sqlx::query("INSERT OR REPLACE INTO monitors (monitor, job) VALUES (?, ?)")
                        .bind(serde_json::to_string(monitor)?)
                }
                None => sqlx::query("DELETE FROM monitors WHERE job = ?"),
            };
            query.bind(job).execute(&mut *transaction).await?;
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

    /// Gives the recent runs of each name, latest first.
    pub async fn recent_runs(&self) -> Result<Vec<Run>> {
        let query = "SELECT run FROM runs WHERE rowid IN (
                SELECT place FROM (
                    SELECT rowid AS place, row_number() OVER (PARTITION BY name ORDER BY rowid DESC) AS age
                    FROM runs)
                WHERE age <= ?)
            ORDER BY rowid DESC";
        from_json(sqlx::query_scalar(query).bind(RECENT_RUNS).fetch_all(&self.pool).await?)
    }
}

fn from_json<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}
