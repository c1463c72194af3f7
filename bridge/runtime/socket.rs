//! The bridge's end of the control socket, which only its owner can use.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bots::UserId;
use engine::model::{Actor, Author, Readers};
use engine::{AnswerAttempt, Engine, Event, FocusEvent, notice};
use rust_i18n::t;
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::sleep;

use super::Handles;
use super::agents::Agents;
use super::checkpoints::{Checkpointer, Proposal};
use super::commands::Commands;
use super::scheduler::Scheduler;
use crate::jobs::{RunSettings, repeat};
use crate::protocol::{Connection, FocusQuery, JobsQuery, Listing, OtherVersion, Query, SOCKET};

const LISTED_RUNS: usize = 50;
/// The name of the command line in the audit trail.
const SERVICE: &str = "command";

pub struct ControlSocket {
    pub handles: Handles,
    pub agents: Agents,
    pub commands: Arc<Commands>,
    pub checkpointer: Arc<Checkpointer>,
    pub scheduler: Arc<Scheduler>,
    /// Whether people have been told of a process of another version.
    pub has_warned: AtomicBool,
}

impl ControlSocket {
    /// Starts to listen. The caller holds the state folder's lock, so a socket that is already
    /// there belongs to a dead bridge.
    pub fn serve(self) -> Result<()> {
        let path = self.handles.config.state_dir()?.join(SOCKET);
        _ = std::fs::remove_file(&path);
        let listener = UnixListener::bind(&path)
            .with_context(|| format!("cannot listen on {} (`state_dir`)", path.display()))?;
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
        let socket = Arc::new(self);
        tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => _ = tokio::spawn(socket.clone().handle_connection(stream)),
                    // The process has most likely run out of file handles.
                    Err(_) => sleep(Duration::from_secs(1)).await,
                }
            }
        });
        Ok(())
    }

    async fn handle_connection(self: Arc<Self>, stream: UnixStream) -> Result<()> {
        // The socket had wider permissions for a moment after it was made.
        let user = stream.peer_cred()?.uid();
        ensure!(user == rustix::process::geteuid().as_raw(), "another user");
        let mut connection = Connection::accepted(stream);
        let author =
            Author { service: SERVICE.into(), user: UserId(user.to_string()), ..Author::default() };
        let reply = match connection.receive().await {
            Ok(Query::Agent { sender, message }) => {
                return self.agents.handle_connection(connection, sender, *message).await;
            }
            Ok(query) => self.reply_to(query, Actor { author, ..Actor::default() }).await,
            // The peer has been told so already.
            Err(error) if error.is::<OtherVersion>() => {
                self.warn_of_other_version().await;
                return Ok(());
            }
            Err(_) => Err(anyhow!("the request is malformed, or longer than 2 MB")),
        };
        let masked = |error| anyhow!(self.handles.masker.mask(&format!("{error:#}")));
        connection.send_reply(reply.map_err(masked)).await
    }

    /// An old driver tries again each second, and people hear of that once.
    async fn warn_of_other_version(&self) {
        if !self.has_warned.swap(true, Ordering::Relaxed) {
            tracing::warn!("{}", t!("bridge.other_version", locale = "en"));
            self.handles
                .publisher
                .announce(notice("", t!("bridge.other_version")), Readers::Everyone)
                .await;
        }
    }

    async fn reply_to(&self, query: Query, actor: Actor) -> Result<Value> {
        let Handles { config, engine, health, masker, publisher, store, .. } = &self.handles;
        Ok(match query {
            Query::List => {
                let masker = masker.clone();
                json!(engine.read(move |engine| Listing::of(engine, &masker)).await)
            }
            Query::PanesToVisit => {
                let panes = engine.read(Engine::panes_to_visit).await.into_iter();
                json!(panes.map(|(pane, name)| (pane, masker.mask(&name))).collect::<Vec<_>>())
            }
            Query::Health => {
                let mut report = health.report(engine.read(Engine::outages).await, masker);
                // `panetap devices revoke` may have changed the secret since the start.
                if let Some(origin) = &report.page {
                    report.page =
                        store.page_secret().await.ok().map(|own| format!("{origin}/{own}/"));
                }
                json!(report)
            }
            Query::Answer { id, choices, text, confirmed } => {
                let attempt = AnswerAttempt::CommandLine { id, choices, text, confirmed };
                let verdict = self.commands.answer(actor, attempt).await?.verdict.await?;
                ensure!(verdict.is_done, verdict.text);
                verdict.text.into()
            }
            Query::Jobs(query) => self.reply_for_jobs(query).await?,
            Query::Focus(query) => self.reply_for_focus(query).await?,
            Query::Settings(dir) => json!(RunSettings::of(config, dir.as_ref())),
            Query::SharedVariables(digests) => json!(repeat::shared_with(digests)),
            Query::Ended(run) => json!(self.scheduler.add_reported_run(run).await),
            Query::Propose(turn, part) => {
                let Proposal { card, undo } =
                    self.checkpointer.propose_latest(&turn, part, &actor).await?;
                json!((publisher.mask(card).await, undo))
            }
            Query::Undo(undo) => {
                let (card, is_done) = self.checkpointer.undo(&undo, &actor).await?;
                json!((publisher.mask(card).await, is_done))
            }
            Query::Agent { .. } => bail!("an agent's message has a connection of its own"),
        })
    }

    async fn reply_for_focus(&self, query: FocusQuery) -> Result<Value> {
        let engine = &self.handles.engine;
        Ok(match query {
            FocusQuery::Start { goal, folder, agent, reviewer } => {
                json!(
                    self.commands
                        .start_pipeline(
                            &goal,
                            folder.as_ref(),
                            agent.as_deref(),
                            reviewer.as_deref()
                        )
                        .await?
                )
            }
            FocusQuery::List => {
                engine.read(Engine::pipelines).await.iter().map(|(own, _)| own.listing()).collect()
            }
            FocusQuery::Stop(id) => {
                engine.send(Event::Focus(FocusEvent::Stop(id))).await?;
                t!("focus.status.stopped").into()
            }
        })
    }

    /// The reply is a line of text, or the JSON of a listing.
    async fn reply_for_jobs(&self, query: JobsQuery) -> Result<Value> {
        let scheduler = &self.scheduler;
        Ok(match query {
            JobsQuery::List => json!(scheduler.summaries().await?),
            JobsQuery::Run(job) => json!(scheduler.run_now(&job, None, false).await?),
            JobsQuery::Pause(job) => json!(scheduler.set_paused(&job, true).await?),
            JobsQuery::Resume(job) => json!(scheduler.set_paused(&job, false).await?),
            JobsQuery::Snooze { job, seconds } => json!(scheduler.snooze(&job, seconds).await?),
            JobsQuery::Forget(job) => json!(scheduler.forget(&job).await?),
            JobsQuery::Stop(run) => json!(scheduler.stop(&run).await?),
            JobsQuery::Log(run) => json!(scheduler.log(&run).await?.1),
            JobsQuery::History(name) => {
                json!(scheduler.history(name.as_deref(), LISTED_RUNS).await?)
            }
        })
    }
}
