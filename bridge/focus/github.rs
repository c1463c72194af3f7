//! Opens, reads and merges a pull request, through `gh`.

use std::ffi::OsStr;

use anyhow::{Context, Result, bail};
use engine::focus::github::FIELDS;
use engine::model::pipeline::{Pipeline, Remote};
use engine::model::{Finding, Look, Source};
use rust_i18n::t;
use serde_json::Value;

use super::shell::Shell;
use crate::child::Ended;
use crate::programs;

const LOG_BYTES: usize = 16_000;
const PENDING_MERGE: &str =
    "query=query PendingMerge($owner: String!, $name: String!, $number: Int!) {
    repository(owner: $owner, name: $name) {
        pullRequest(number: $number) { id state isInMergeQueue autoMergeRequest { enabledAt } }
    }
}";
const DEQUEUE: &str = "query=mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }";

impl Shell<'_> {
    /// The inner error says why there is no way to a pull request. The outer one may pass.
    pub async fn find_remote(&self) -> Result<Result<Remote, String>> {
        let no_remote = || Ok(Err(t!("focus.no_remote").into()));
        let Some(remote) = self.remote().await? else { return no_remote() };
        if self.env.get(OsStr::new("PATH")).and_then(|path| programs::find_on(path, "gh")).is_none()
        {
            return Ok(Err(t!("focus.no_gh").into()));
        }
        match self.open_pull_request().await {
            Err(error) if error.to_string().contains("none of the git remotes") => no_remote(),
            found => found.map(|_| Ok(remote)),
        }
    }

    /// Gives the number and the address of the branch's open pull request.
    async fn open_pull_request(&self) -> Result<Option<(u64, String)>> {
        match self
            .attempt("gh", &["pr", "view", &self.place.branch, "--json", "number,url,state"])
            .await?
        {
            Ended { status: Some(0), output, .. } => {
                let view: Value = serde_json::from_str(&output)?;
                let found = view["number"].as_u64().zip(view["url"].as_str().map(str::to_owned));
                Ok(found.filter(|_| view["state"] == "OPEN"))
            }
            Ended { errors, .. } if errors.starts_with("no pull requests found") => Ok(None),
            Ended { errors, .. } => bail!("gh: {}", errors.trim()),
        }
    }

    /// After a try that was cut off, this pushes nothing new, and finds the pull request again.
    pub async fn publish(
        &self,
        Pipeline { remote, verified, draft, .. }: &Pipeline,
    ) -> Result<(u64, String)> {
        self.push(remote, &verified.id).await?;
        if let Some(found) = self.open_pull_request().await? {
            return Ok(found);
        }
        let (title, body) = (format!("--title={}", draft.title), format!("--body={}", draft.body));
        let (head, base) = (&self.place.branch, &self.place.base_branch);
        self.run("gh", &["pr", "create", "--head", head, "--base", base, &title, &body]).await?;
        self.open_pull_request()
            .await?
            .context("gh does not find the pull request that it has opened")
    }

    pub async fn look(&self, number: u64) -> Result<Look> {
        let view = self.run("gh", &["pr", "view", &number.to_string(), "--json", FIELDS]).await?;
        let path = format!("repos/{{owner}}/{{repo}}/pulls/{number}/comments");
        let pages = self.run("gh", &["api", &path, "--paginate"]).await?;
        // An older `gh` prints a list for each page.
        let pages: Result<Vec<Vec<Value>>, _> =
            serde_json::Deserializer::from_str(&pages).into_iter().collect();
        Ok(Look::of(&serde_json::from_str(&view)?, &pages?.concat()))
    }

    /// Adds the end of a failed check's log, where GitHub Actions has one.
    pub async fn add_log(&self, finding: &mut Finding) {
        if let Source::Check { run: Some(run), .. } = finding.source
            && let Ok(log) =
                self.run("gh", &["run", "view", &run.to_string(), "--log-failed"]).await
        {
            let end = &log[log.floor_char_boundary(log.len().saturating_sub(LOG_BYTES))..];
            finding.scenario.get_or_insert_default().insert_str(0, &format!("{end}\n"));
        }
    }

    /// Takes back a merge that was set to happen later, if there is one.
    pub async fn withdraw_merge(&self, number: u64) -> Result<()> {
        // For a pull request in the queue, `--disable-auto` succeeds and does nothing.
        let mut pull = self.pending_merge(number).await?;
        if pull["isInMergeQueue"] == true {
            let id = format!("id={}", pull["id"].as_str().unwrap_or(""));
            self.run("gh", &["api", "graphql", "-f", DEQUEUE, "-f", &id]).await?;
            pull = self.pending_merge(number).await?;
        }
        if pull["state"] == "OPEN" && pull["autoMergeRequest"].is_object() {
            self.run("gh", &["pr", "merge", &number.to_string(), "--disable-auto"]).await?;
        }
        Ok(())
    }

    async fn pending_merge(&self, number: u64) -> Result<Value> {
        let number = format!("number={number}");
        let fields =
            ["owner={owner}", "name={repo}", &number].into_iter().flat_map(|own| ["-F", own]);
        let arguments = ["api", "graphql", "-f", PENDING_MERGE].into_iter().chain(fields);
        let mut reply: Value =
            serde_json::from_str(&self.run("gh", &Vec::from_iter(arguments)).await?)?;
        Ok(reply["data"]["repository"]["pullRequest"].take())
    }

    /// GitHub itself refuses the merge if the head is no longer this commit.
    pub async fn merge(&self, number: u64, commit: &str, method: &str) -> Result<()> {
        self.run("gh", &["pr", "merge", &number.to_string(), method, "--match-head-commit", commit])
            .await
            .map(drop)
    }
}
