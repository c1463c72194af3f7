//! Carries out `/focus` and the buttons of a pipeline, and starts and closes its agents.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bots::{Card, MAX_ENTRIES, Topic};
use engine::command::{Command, PipelineVerb};
use engine::model::Author;
use engine::model::pipeline::{Order, Pipeline, Request, SERVICE};
use engine::scope::{Can, Scope};
use engine::terminal::PaneId;
use engine::{Engine, Event, FocusEvent, Location, SessionCommand, SessionView, new_key, notice};
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::launch::Launch;
use super::start::{folders_named, recent_folders, split_message};
use super::{Caller, Commands, PANE_CHANGE_WAIT, Reply};
use crate::checkpoints::{repository_of, since_commit};
use crate::config::AgentConfig;
use crate::runtime::board;
use crate::runtime::engine_handle::EngineMessage;

const ID_CHARS: usize = 6;

impl Commands {
    /// `text` is a goal, or an agent and a folder with `--` and a goal.
    pub(super) async fn focus(&self, text: &str, caller: &Caller) -> Result<Reply> {
        let scope = &caller.actor.scope;
        if text.is_empty() {
            return Ok(Reply::card(self.list_pipelines(scope).await));
        }
        let config = &self.handles.config;
        let (agents, roots) = (config.agents(), config.roots());
        let (place, goal) = split_message(text);
        let (first, rest) = place.split_once(char::is_whitespace).unwrap_or((place, ""));
        let named =
            agents.iter().map(AgentConfig::name).find(|name| name.eq_ignore_ascii_case(first));
        let folder = if named.is_some() { rest.trim() } else { place };
        let mut folders =
            if folder.is_empty() { Vec::new() } else { folders_named(folder, &roots) };
        // What names no folder is a part of the goal, which may well have a dash of its own.
        let (named, goal) = match folder.is_empty() || !folders.is_empty() {
            true => (named, goal),
            false if !goal.is_empty() && !folder.contains(char::is_whitespace) => {
                bail!(t!("new.no_folder", folder = folder).into_owned())
            }
            false => (None, text),
        };
        ensure!(!goal.is_empty(), t!("focus.needs_goal").into_owned());
        ensure!(!roots.is_empty(), t!("new.no_roots").into_owned());
        let is_named = !folders.is_empty();
        if !is_named {
            folders = recent_folders(&roots);
            folders.retain(|folder| repository_of(folder).as_ref() == Some(folder));
        }
        folders.retain(|folder| scope.require(Can::All, Some(&Location::local(folder))).is_ok());
        match &folders[..] {
            [] => {
                bail!(t!(if is_named { "refusal.scope" } else { "focus.needs_goal" }).into_owned())
            }
            [only] => {
                self.start_pipeline(goal, only, named, None).await?;
                Ok(Reply::line(t!("focus.started")))
            }
            _ => {
                let choice = |folder: &PathBuf| {
                    let name =
                        folder.file_name().filter(|_| !is_named).unwrap_or(folder.as_os_str());
                    let text = format!("{} {} -- {goal}", named.unwrap_or(""), folder.display());
                    (name.display().to_string(), Command::Focus(text.trim_start().to_owned()))
                };
                let card = Card { text: goal.to_owned(), ..notice("", t!("focus.which_folder")) };
                Ok(Reply::choices(card, folders.iter().take(MAX_ENTRIES).map(choice)))
            }
        }
    }

    /// Gives the new pipeline's id.
    pub async fn start_pipeline(
        &self,
        goal: &str,
        folder: &Path,
        agent: Option<&str>,
        reviewer: Option<&str>,
    ) -> Result<String> {
        let config = &self.handles.config;
        let folder = folder.canonicalize()?;
        ensure!(!goal.trim().is_empty(), t!("focus.needs_goal").into_owned());
        ensure!(
            repository_of(&folder).is_some(),
            t!("focus.needs_repository", folder = folder.display()).into_owned()
        );
        ensure!(!config.exclude().covers_folder(&folder), t!("focus.excluded").into_owned());
        let agent = self.agent_named(agent.or(config.focus.agent.as_deref()))?.name().to_owned();
        let reviewer = reviewer.or(config.focus.reviewer.as_deref()).unwrap_or(&agent);
        let reviewer = self.agent_named(Some(reviewer))?.name().to_owned();
        let order = Order {
            goal: goal.trim().to_owned(),
            folder,
            agent,
            reviewer,
            limits: config.focus.limits(),
        };
        let id = new_key()[..ID_CHARS].to_owned();
        self.handles.engine.send(Event::Focus(FocusEvent::Start { id: id.clone(), order })).await?;
        Ok(id)
    }

    /// Without a name, it gives the first agent.
    fn agent_named(&self, name: Option<&str>) -> Result<AgentConfig> {
        let agents = self.handles.config.agents();
        ensure!(!agents.is_empty(), t!("new.no_agents").into_owned());
        let names = agents.iter().map(AgentConfig::name).collect::<Vec<_>>().join(", ");
        let found = agents
            .into_iter()
            .find(|own| name.is_none_or(|name| own.name().eq_ignore_ascii_case(name)));
        found.with_context(|| {
            t!("focus.unknown_agent", name = name.unwrap_or(""), names = names).into_owned()
        })
    }

    async fn list_pipelines(&self, scope: &Scope) -> Card {
        let mut all = self.handles.engine.read(Engine::pipelines).await;
        all.retain(|(own, _)| scope.covers(&Location::local(&own.order.folder)));
        all.sort_by_key(|(own, _)| (own.is_over(), -own.started_at));
        let mut card = notice("", t!(if all.is_empty() { "focus.none" } else { "focus.title" }));
        all.iter().take(MAX_ENTRIES).for_each(|(own, _)| board::add_pipeline(&mut card, own));
        card
    }

    pub(super) async fn act_on_pipeline(
        &self,
        id: &str,
        verb: PipelineVerb,
        caller: &Caller,
    ) -> Result<Reply> {
        let all = self.handles.engine.read(Engine::pipelines).await;
        let found = all.into_iter().find(|(own, _)| own.id == id);
        let (pipeline, gate) = found.with_context(|| t!("focus.unknown").into_owned())?;
        let needed = if matches!(verb, PipelineVerb::Show | PipelineVerb::Diff) {
            Can::View
        } else {
            Can::All
        };
        caller.actor.scope.require(needed, Some(&Location::local(&pipeline.order.folder)))?;
        let about = |question| Card { heading: pipeline.title(), ..notice("", question) };
        match verb {
            PipelineVerb::Show => {
                let mut card = pipeline.status_card("");
                card.buttons
                    .splice(..0, gate.map(|key| Command::Show(key).button(t!("button.prompt"))));
                Ok(Reply::card(card))
            }
            PipelineVerb::Diff => {
                let place =
                    pipeline.place.clone().with_context(|| t!("diff.no_turn").into_owned())?;
                let root = place.root.clone();
                let changes =
                    spawn_blocking(move || since_commit(&place.root, &place.base_commit)).await??;
                let card = Card { topic: pipeline.topic.clone(), ..about(t!("focus.diff")) };
                self.open(card, root, None, changes, caller).await
            }
            PipelineVerb::AskToStop => {
                let card = Card {
                    notes: vec![t!("focus.stop_note").into()],
                    ..about(t!("focus.stop_question"))
                };
                let stop = Command::Pipeline(pipeline.id.clone(), PipelineVerb::Stop);
                Ok(Reply::choices(card, [(t!("button.stop").into(), stop)]))
            }
            PipelineVerb::Stop => {
                self.handles
                    .engine
                    .send(Event::Focus(FocusEvent::Stop(pipeline.id.clone())))
                    .await?;
                Ok(Reply::line(t!("focus.status.stopped")))
            }
        }
    }

    /// Starts the agent that is to get this request, in the pipeline's worktree.
    pub async fn launch_for(
        &self,
        pipeline: &Pipeline,
        request: &Request,
    ) -> Result<(PaneId, Option<Topic>)> {
        let agent = self.agent_named(Some(pipeline.agent_for(request)))?;
        let place = pipeline.place.as_ref().context("it has no worktree")?;
        let (session, ..) = self.start_agent(Launch::new(&agent, &place.folder).in_place()).await?;
        let session =
            session.with_context(|| t!("new.failed", agent = agent.name()).into_owned())?;
        Ok((session.snapshot.pane.clone(), session.info.topic()))
    }

    /// Gives whether all of these agents have gone.
    pub async fn close_for_pipeline(&self, panes: Vec<PaneId>) -> bool {
        let engine = &self.handles.engine;
        for pane in &panes {
            let author = Author { service: SERVICE.into(), ..Author::default() };
            let closing =
                Event::Steer { session: pane.session_id(), author, command: SessionCommand::Close };
            if engine.send(closing).await.is_ok() {
                engine.enqueue(EngineMessage::ClosePane(pane.clone())).await;
            }
        }
        let are_gone =
            |all: &Vec<SessionView>| all.iter().all(|own| !panes.contains(&own.snapshot.pane));
        are_gone(&engine.wait_for(PANE_CHANGE_WAIT, Engine::sessions, are_gone).await)
    }
}
