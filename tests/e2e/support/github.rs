//! A stand-in for GitHub on loopback, for the real `gh`. Its repository is a bare one on disk.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{World, has};

pub const URL: &str = "http://github.localhost/shop/app";

#[derive(Default)]
pub struct Repository {
    bare: PathBuf,
    /// The input with which each pull request was opened.
    pub opened: Vec<Value>,
    pub state: &'static str,
    /// The conclusion of the check on each commit, oldest first. Later commits pass.
    pub conclusions: Vec<&'static str>,
    heads: Vec<String>,
    pub comments: Vec<Value>,
    pub comments_on_lines: Vec<Value>,
    pub has_merge_queue: bool,
    /// A merge has been asked for, and waits to enter the queue.
    has_auto_merge: bool,
    pub is_queued: bool,
    pub refuses_dequeue: bool,
    /// The commit that each request for a merge was bound to.
    pub merges: Vec<String>,
    /// This runs in a shell just before a request for a merge is checked.
    pub before_merge: Option<String>,
}

pub struct GitHub {
    repository: Arc<Mutex<Repository>>,
    _runtime: tokio::runtime::Runtime,
}

impl GitHub {
    /// Makes it the remote of the repository in `folder`, and gives the bridge a `gh` that uses it.
    pub fn start(world: &mut World, folder: &str) -> Option<GitHub> {
        let pinned = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/gh/bin/gh");
        let gh = if pinned.exists() { pinned.display().to_string() } else { "gh".into() };
        has("gh", super::runs(&[&gh, "--version"])).then_some(())?;
        let bare = world.path("remote.git");
        let connect = format!(
            "git init -q --bare ~/remote.git; cd {folder}; git branch -M main; git remote add origin {URL}.git
            git remote set-url --push origin ~/remote.git; git push -q origin main"
        );
        assert!(world.shell(&connect).status().unwrap().success());
        let repository =
            Arc::new(Mutex::new(Repository { bare, state: "OPEN", ..Default::default() }));
        let on_lines = async |State(own): State<Arc<Mutex<Repository>>>| {
            Json(own.lock().unwrap().comments_on_lines.clone())
        };
        let router = Router::new()
            .route("/graphql", post(graphql))
            .route("/repos/shop/app/pulls/7/comments", get(on_lines))
            .with_state(repository.clone());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let proxy = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, router).into_future());
        // The stand-in has no archives of logs, so that one command is answered here.
        let script = format!(
            "[ \"$*\" != 'run view 41 --log-failed' ] || exec echo 'lint: line too long'
            GH_HOST=github.localhost GH_TOKEN=none GH_TELEMETRY=false HTTP_PROXY={proxy} HTTPS_PROXY={proxy} exec {gh} \"$@\""
        );
        world.wrap("gh", &script);
        Some(GitHub { repository, _runtime: runtime })
    }

    pub fn repository(&self) -> MutexGuard<'_, Repository> {
        self.repository.lock().unwrap()
    }
}

impl Repository {
    /// Gives the commit of each branch that a pipeline has pushed.
    pub fn pushed(&self) -> Vec<String> {
        let mut git = Command::new("git");
        git.args(["for-each-ref", "--format=%(objectname)", "refs/heads/panetap"]);
        let listed = git.current_dir(&self.bare).output().unwrap().stdout;
        String::from_utf8(listed).unwrap().lines().map(str::to_owned).collect()
    }

    fn pull_request(&mut self) -> Value {
        let head = self.pushed().remove(0);
        if !self.heads.contains(&head) {
            self.heads.push(head.clone());
        }
        let conclusion = self.conclusions.get(self.heads.len() - 1).unwrap_or(&"SUCCESS");
        let check = json!({
            "__typename": "CheckRun", "name": "lint", "conclusion": conclusion,
            "status": if conclusion.is_empty() { "IN_PROGRESS" } else { "COMPLETED" },
            "detailsUrl": format!("{URL}/actions/runs/41/job/1"),
        });
        let commit =
            json!({ "oid": head, "statusCheckRollup": { "contexts": { "nodes": [check] } } });
        json!({
            "id": "PR_7", "number": 7, "url": format!("{URL}/pull/7"), "state": self.state,
            "headRefName": self.opened[0]["headRefName"], "baseRefName": self.opened[0]["baseRefName"], "headRefOid": head,
            "headRepositoryOwner": { "login": "shop" }, "author": { "login": "owner" },
            "mergeStateStatus": "CLEAN", "isMergeQueueEnabled": self.has_merge_queue,
            "isInMergeQueue": self.is_queued, "autoMergeRequest": self.has_auto_merge.then(|| json!({})),
            "statusCheckRollup": { "nodes": [{ "commit": commit }] }, "commits": { "nodes": [{ "commit": commit }] },
            "reviews": { "nodes": [] }, "comments": { "nodes": self.comments },
        })
    }
}

async fn graphql(State(own): State<Arc<Mutex<Repository>>>, body: String) -> Json<Value> {
    let own = &mut *own.lock().unwrap();
    let request: Value = serde_json::from_str(&body).unwrap();
    let input = &request["variables"]["input"];
    let named = regex::Regex::new(r"(?:query|mutation) (\w+)").unwrap();
    let operation = named.captures(request["query"].as_str().unwrap()).unwrap().extract::<1>().1[0];
    let main = json!({ "name": "main" });
    let repository = json!({
        "id": "R_1", "name": "app", "owner": { "login": "shop" }, "viewerPermission": "WRITE", "defaultBranchRef": main,
    });
    let data = match operation {
        "RepositoryInfo" => json!({ "repository": repository }),
        "PullRequestForBranch" => {
            let nodes: Vec<Value> =
                (!own.opened.is_empty()).then(|| own.pull_request()).into_iter().collect();
            json!({ "repository": { "pullRequests": { "nodes": nodes }, "defaultBranchRef": main } })
        }
        // With these, `gh` finds out what the server can do.
        "PullRequest_fields" => {
            json!({ "PullRequest": { "fields": [{ "name": "isInMergeQueue" }] } })
        }
        "PullRequest_fields2" => json!({ "WorkflowRun": { "fields": [] } }),
        "PullRequestByNumber" | "PendingMerge" => {
            json!({ "repository": { "pullRequest": own.pull_request() } })
        }
        "Dequeue" if !own.refuses_dequeue && request["variables"]["id"] == "PR_7" => {
            (own.is_queued, own.has_auto_merge) = (false, false);
            own.merges.push("dequeued".into());
            json!({ "dequeuePullRequest": { "clientMutationId": "" } })
        }
        "PullRequestAutoMergeDisable" => {
            own.has_auto_merge = false;
            own.merges.push("withdrawn".into());
            json!({ "disablePullRequestAutoMerge": { "clientMutationId": "" } })
        }
        "PullRequestCreate" => {
            own.opened.push(input.clone());
            json!({ "createPullRequest": { "pullRequest": { "id": "PR_7", "url": format!("{URL}/pull/7") } } })
        }
        "PullRequestMerge" | "PullRequestAutoMerge" => {
            own.before_merge.take().inspect(|line| {
                assert!(Command::new("sh").args(["-c", line]).status().unwrap().success())
            });
            own.merges.push(input["expectedHeadOid"].as_str().unwrap_or("").to_owned());
            if input["expectedHeadOid"] != own.pushed()[0] {
                return Json(json!({ "errors": [{ "message": "Head branch was modified." }] }));
            } else if operation == "PullRequestAutoMerge" {
                own.has_auto_merge = true;
                json!({ "enablePullRequestAutoMerge": { "clientMutationId": "" } })
            } else {
                own.state = "MERGED";
                json!({ "mergePullRequest": { "clientMutationId": "" } })
            }
        }
        other => {
            return Json(
                json!({ "errors": [{ "message": format!("unknown operation {other}") }] }),
            );
        }
    };
    Json(json!({ "data": data }))
}
