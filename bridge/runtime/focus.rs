//! Carries out the work that the engine gives out for pipelines, and brings back each result.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::model::pipeline::{Pipeline, Request, Work};
use engine::model::{Assignment, Done};
use engine::{Event, FocusEvent};
use rust_i18n::t;
use tokio::sync::{OnceCell, mpsc};
use tokio::task::{AbortHandle, spawn_blocking};

use super::Handles;
use super::commands::Commands;
use crate::focus::{self, Shell};
use crate::jobs::login;

/// Does the work of one pipeline.
struct Worker {
    handles: Handles,
    commands: Arc<Commands>,
    /// The variables of the user's login shell, which a service lacks.
    env: OnceCell<BTreeMap<OsString, OsString>>,
}

pub async fn run(
    handles: Handles,
    commands: Arc<Commands>,
    mut assignments: mpsc::UnboundedReceiver<Assignment>,
) {
    let mut workers: HashMap<String, Arc<Worker>> = HashMap::new();
    // A pipeline that has moved on has no use for its look or its verification any more.
    let mut abortable: HashMap<String, AbortHandle> = HashMap::new();
    while let Some(Assignment { pipeline, serial, work }) = assignments.recv().await {
        let id = pipeline.id.clone();
        abortable.remove(&id).inspect(|earlier| earlier.abort());
        let can_abort = matches!(work, Work::Look(_) | Work::Verify);
        // A verification asks the login shell afresh, so that Retry sees a variable that was added.
        let worker = workers.remove(&id).filter(|_| work != Work::Verify).unwrap_or_else(|| {
            Arc::new(Worker {
                handles: handles.clone(),
                commands: commands.clone(),
                env: OnceCell::new(),
            })
        });
        workers.extend((!pipeline.is_over()).then(|| (id.clone(), worker.clone())));
        let task = tokio::spawn(async move {
            let result =
                worker.carry_out(&pipeline, work).await.map_err(|error| format!("{error:#}"));
            let result = FocusEvent::Result { id: pipeline.id, serial, result: Box::new(result) };
            _ = worker.handles.engine.send(Event::Focus(result)).await;
        });
        abortable.extend(can_abort.then(|| (id, task.abort_handle())));
    }
}

impl Worker {
    async fn shell<'a>(&'a self, pipeline: &'a Pipeline) -> Result<Shell<'a>> {
        let place = pipeline.place.as_ref().context("it has no worktree")?;
        let ask = || login::environment_in(pipeline.order.folder.clone(), &self.handles.config);
        Ok(Shell { env: self.env.get_or_init(ask).await, place })
    }

    async fn verify(&self, pipeline: &Pipeline) -> Result<Done> {
        let shell = self.shell(pipeline).await?;
        if let Some(pull) = &pipeline.pull {
            let look = shell.look(pull.number).await?;
            if look.is_merged || look.is_closed {
                return Ok(Done::Looked(look));
            }
            shell.commit(&pipeline.title()).await?;
            shell.catch_up(&pipeline.remote).await?;
        }
        // A command such as a formatter changes files. What is pushed must be what has passed.
        let mut changed = String::new();
        for _ in 0..2 {
            shell.commit(&pipeline.title()).await?;
            let commit = shell.head().await?;
            if let Some(failure) =
                shell.verify(&pipeline.plan.verify, self.handles.config.focus.timeout()).await?
            {
                return Ok(Done::VerificationFailed(failure));
            }
            changed = shell.changed_files().await?;
            if changed.is_empty() {
                return Ok(Done::Verified(commit));
            }
        }
        bail!(t!("focus.keeps_changing", paths = changed).into_owned())
    }

    async fn carry_out(&self, pipeline: &Pipeline, work: Work) -> Result<Done> {
        let config = &self.handles.config;
        let pull = || pipeline.pull.as_ref().context("it has no pull request");
        Ok(match work {
            Work::Prepare => {
                let (own, to_copy) = (pipeline.clone(), config.worktrees.copy.0.clone());
                Done::Prepared(spawn_blocking(move || focus::prepare(&own, &to_copy)).await??)
            }
            Work::Launch(request) => {
                let (pane, topic) = self.commands.launch_for(pipeline, &request).await?;
                Done::Launched(pane, topic)
            }
            Work::Verify => self.verify(pipeline).await?,
            Work::FindRemote => Done::FoundRemote(self.shell(pipeline).await?.find_remote().await?),
            Work::Publish => {
                let (number, url) = self.shell(pipeline).await?.publish(pipeline).await?;
                Done::Published(number, url)
            }
            Work::Push => {
                self.shell(pipeline).await?.push(&pipeline.remote, &pipeline.verified.id).await?;
                Done::Pushed
            }
            Work::Look(seconds) => {
                tokio::time::sleep(Duration::from_secs(seconds as u64)).await;
                Done::Looked(self.shell(pipeline).await?.look(pull()?.number).await?)
            }
            Work::Update(mut request) => {
                let shell = self.shell(pipeline).await?;
                shell.commit(&pipeline.title()).await?;
                // A conflict blocks the next verification, and must not keep a message from the agent.
                _ = shell.catch_up(&pipeline.remote).await;
                if let Request::Fix(findings) = &mut request {
                    for finding in findings {
                        shell.add_log(finding).await;
                    }
                }
                Done::Updated(request)
            }
            Work::Merge(commit) => {
                self.shell(pipeline)
                    .await?
                    .merge(pull()?.number, &commit, config.focus.merge_flag())
                    .await?;
                Done::MergeAsked
            }
            Work::WithdrawMerge => {
                let withdrawn = self.shell(pipeline).await?.withdraw_merge(pull()?.number).await;
                withdrawn.context(t!("focus.may_still_merge").into_owned())?;
                Done::MergeWithdrawn
            }
            Work::Close(panes, removes_worktree) => {
                let are_closed = self.commands.close_for_pipeline(panes).await;
                let is_worktree_removed = removes_worktree
                    && are_closed
                    && self.shell(pipeline).await?.remove_worktree(&pull()?.head).await.is_ok();
                Done::Closed { is_worktree_removed }
            }
        })
    }
}
