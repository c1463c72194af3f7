//! Reads what `gh` says of a pull request. Only its JSON is believed, never an exit code.

use serde_json::Value;

use crate::model::{Finding, Look, Source};

/// The fields that [`Look::of`] needs of `gh pr view --json`.
pub const FIELDS: &str = "number,url,state,mergeStateStatus,headRefOid,baseRefName,author,statusCheckRollup,reviews,comments";
const TRUSTED: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];
const PASSED: [&str; 3] = ["SUCCESS", "NEUTRAL", "SKIPPED"];
const RUNNING: [&str; 3] = ["", "PENDING", "EXPECTED"];
const OBSTACLES: [&str; 4] = ["BLOCKED", "BEHIND", "DIRTY", "DRAFT"];

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Look {
    /// `on_lines` are the comments on lines of code, as the REST API gives them.
    pub fn of(view: &Value, on_lines: &[Value]) -> Look {
        let mut look = Look {
            is_merged: view["state"] == "MERGED",
            is_closed: view["state"] == "CLOSED",
            head: text(&view["headRefOid"]).to_owned(),
            base: text(&view["baseRefName"]).to_owned(),
            obstacle: Some(text(&view["mergeStateStatus"]))
                .filter(|own| OBSTACLES.contains(own))
                .map(Into::into),
            ..Look::default()
        };
        list(&view["statusCheckRollup"]).iter().for_each(|check| look.add_check(check));
        let is_remark = |review: &&Value| {
            review["state"] == "COMMENTED" || review["state"] == "CHANGES_REQUESTED"
        };
        let written =
            list(&view["reviews"]).iter().filter(is_remark).chain(list(&view["comments"]));
        for comment in written.chain(on_lines) {
            look.add_comment(comment, text(&view["author"]["login"]));
        }
        look
    }

    /// A check run has a name and a conclusion, and an older status a context and a state.
    fn add_check(&mut self, check: &Value) {
        let either = |new: &str, old: &str| check[new].as_str().unwrap_or(text(&check[old]));
        let result = either("conclusion", "state");
        if PASSED.contains(&result) {
            self.passed_checks += 1;
        } else {
            let url = either("detailsUrl", "targetUrl");
            let run = url
                .split_once("/actions/runs/")
                .and_then(|(_, rest)| rest.split('/').next()?.parse().ok());
            let names = [text(&check["workflowName"]), either("name", "context")];
            let is_running = RUNNING.contains(&result);
            let checks = if is_running { &mut self.running_checks } else { &mut self.checks };
            checks.push(Finding {
                title: names
                    .into_iter()
                    .filter(|name| !name.is_empty())
                    .collect::<Vec<_>>()
                    .join(" / "),
                severity: Some(if is_running { "pending".into() } else { result.to_lowercase() }),
                scenario: Some(url.to_owned()),
                source: Source::Check {
                    commit: self.head.clone(),
                    run,
                    has_failed: result == "FAILURE",
                },
                ..Finding::default()
            });
        }
    }

    fn add_comment(&mut self, comment: &Value, pull_author: &str) {
        let login = comment["author"]["login"].as_str().unwrap_or(text(&comment["user"]["login"]));
        let association =
            comment["authorAssociation"].as_str().unwrap_or(text(&comment["author_association"]));
        let is_trusted =
            TRUSTED.contains(&association) || !login.is_empty() && login == pull_author;
        let wants_changes = comment["state"] == "CHANGES_REQUESTED";
        let body = text(&comment["body"]).trim();
        if wants_changes || !body.is_empty() {
            self.comments.push(Finding {
                title: format!("@{login}"),
                severity: wants_changes.then(|| "changes requested".into()),
                file: comment["path"].as_str().map(Into::into),
                line: comment["line"].as_u64(),
                scenario: Some(body.to_owned()),
                source: Source::Comment {
                    id: comment["id"].to_string(),
                    is_by_stranger: !is_trusted,
                },
            });
        }
    }
}
