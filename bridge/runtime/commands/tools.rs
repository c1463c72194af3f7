//! Carries out `/do`, with which a person runs a declared tool.

use std::time::Duration;

use anyhow::{Context, Result};
use bots::{Card, MAX_ENTRIES};
use engine::command::{Command, Invocation, ToolCommand};
use engine::model::{AuditEntry, Channel, Decision, Readers, SessionInfo};
use engine::scope::{Can, Scope};
use engine::tools::{ToolError, verdict};
use engine::{Location, new_key, notice, tag};
use rust_i18n::t;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Caller, Commands, Reply};
use crate::apps::{Catalog, Tool, arguments};
use crate::runtime::note_cards::add_entry;

/// A tool that takes longer sends its result later, and rings.
const QUICK_RUN: Duration = Duration::from_millis(2000);

impl Commands {
    pub(super) async fn act_on_tool(&self, command: ToolCommand, caller: &Caller) -> Result<Reply> {
        let catalog = self.handles.apps.current();
        let (name, text, is_typed) = match &command {
            ToolCommand::Typed(text) if text.is_empty() => {
                return Ok(Reply::card(list(&catalog, &caller.actor.scope)));
            }
            ToolCommand::Typed(text) => {
                let (key, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
                (key, rest, true)
            }
            ToolCommand::Picked(tool) => (&**tool, "", false),
            ToolCommand::Filled { tool, arguments } => (&**tool, &**arguments, false),
            ToolCommand::Confirm(call) => {
                let label = t!("button.confirm", answer = t!("agent.allow")).into();
                let run = Command::Tool(ToolCommand::Run(call.clone()));
                return Ok(Reply::choices(question(call, true), [(label, run)]));
            }
            ToolCommand::Run(call) => return self.run_tool((**call).clone(), caller).await,
        };
        let tool = catalog.find(name).or_else(|| catalog.tools().find(|own| tag(&own.key) == name));
        let unknown = || t!("tools.unknown", key = name).into_owned();
        // The built-in tools are for agents, and mask nothing. People have `/notes` and `/memory`.
        let (tool, folder) =
            tool.and_then(|own| Some((own, location(own)?))).with_context(unknown)?;
        caller.actor.scope.require(Can::All, Some(&folder))?;
        if text.trim().is_empty() && !arguments::required(&tool.input).is_empty() {
            return Ok(ask_for_arguments(tool));
        }
        let input = arguments::parse(text, &tool.input)
            .map_err(|cause| anyhow::anyhow!(t!("tools.bad_input", cause = cause).into_owned()))?;
        tool.check_input(&input)?;
        let call = tool.invocation(&input).with_context(unknown)?;
        if is_typed && !tool.needs_approval {
            return self.run_tool(call, caller).await;
        }
        let mut card = question(&call, tool.is_irreversible);
        if is_typed {
            // A message that is delivered twice raises one card.
            card.key.clone_from(&caller.key);
        }
        let next = if tool.is_irreversible { ToolCommand::Confirm } else { ToolCommand::Run };
        Ok(Reply::choices(card, [(t!("agent.allow").into(), Command::Tool(next(call.into())))]))
    }

    async fn run_tool(&self, call: Invocation, caller: &Caller) -> Result<Reply> {
        let location = Location::local(&call.folder);
        caller.actor.scope.require(Can::All, Some(&location))?;
        let slot = self.handles.apps.reserve()?;
        let author = caller.actor.author.clone();
        let readers = Readers::Only(author.service.clone());
        let decision = Decision {
            id: new_key(),
            author,
            answer: format!("/do {}", call.key),
            ..Decision::default()
        };
        let session = SessionInfo { program: call.key.clone(), location, ..SessionInfo::default() };
        let mut entry = AuditEntry::new(&session, Channel::Command, t!("audit.command"), decision);
        entry.context = call.detail();
        let (engine, publisher) = (self.handles.engine.clone(), self.handles.publisher.clone());
        engine.audit(entry.clone()).await;

        let started = t!("tools.started", title = call.title);
        let mut running = Box::pin(async move {
            let output = slot.run(&call).await;
            entry.decision.verdict = Some(verdict(&output));
            engine.audit(entry).await;
            (result(&call.title, &output), slot)
        });
        if let Ok((card, _)) = timeout(QUICK_RUN, &mut running).await {
            return Ok(Reply::card(card));
        }
        tokio::spawn(async move {
            let (card, _slot) = running.await;
            publisher.announce(card, readers).await;
        });
        Ok(Reply::line(started))
    }
}

/// A person who is limited to some folders may run the tools of an app in one of them.
fn location(tool: &Tool) -> Option<Location> {
    tool.command.as_ref().map(|(_, folder)| Location::local(folder))
}

pub fn list(catalog: &Catalog, scope: &Scope) -> Card {
    let may_run = |tool: &&Tool| {
        location(tool).is_some_and(|own| scope.require(Can::All, Some(&own)).is_ok())
    };
    let tools: Vec<&Tool> = catalog.tools().filter(may_run).collect();
    let mut card = notice("", t!(if tools.is_empty() { "tools.none" } else { "tools.title" }));
    for tool in tools.iter().take(MAX_ENTRIES) {
        let pick = Command::Tool(ToolCommand::Picked(tag(&tool.key)));
        add_entry(&mut card, tool.title.local(), tool.key.clone(), pick);
    }
    let hidden = tools.len().saturating_sub(MAX_ENTRIES);
    card.notes.extend((hidden > 0).then(|| t!("tools.more", count = hidden).into()));
    card
}

/// Offers the values of the only argument, if its schema lists them.
fn ask_for_arguments(tool: &Tool) -> Reply {
    let title = tool.title.local();
    let fill = |arguments| Command::Tool(ToolCommand::Filled { tool: tag(&tool.key), arguments });
    if let Some(name) = arguments::only_argument(&tool.input)
        && let Some(values) = tool.input["properties"][name]["enum"].as_array()
        && values.len() <= MAX_ENTRIES
    {
        let choice = |value| (arguments::plain(value), fill(json!({ name: value }).to_string()));
        let card = notice("", t!("tools.which", title = title, name = name));
        return Reply::choices(card, values.iter().map(choice));
    }
    Reply::card(Card {
        body: arguments::usage(&tool.input),
        notes: vec![t!("tools.how").into()],
        buttons: vec![fill(String::new()).button(t!("tools.fill"))],
        ..notice("", t!("tools.needs_arguments", title = title))
    })
}

fn question(call: &Invocation, is_irreversible: bool) -> Card {
    Card {
        body: call.detail(),
        notes: is_irreversible.then(|| t!("tools.irreversible").into()).into_iter().collect(),
        ..notice("", t!("tools.run_question", title = call.title))
    }
}

fn result(title: &str, output: &Result<Value, ToolError>) -> Card {
    let text = |value: &Value| match value {
        Value::String(text) => anstream::adapter::strip_str(text).to_string(),
        other => arguments::shown(other),
    };
    let (question, body, notes) = match output {
        Ok(value) => (t!("tools.done", title = title), text(value), Vec::new()),
        Err(error) => {
            let streams = ["stdout", "stderr"].into_iter().filter_map(|own| error.details.get(own));
            (
                t!("tools.not_done", title = title),
                streams.map(text).collect(),
                vec![error.to_string()],
            )
        }
    };
    Card { body: body.trim_end().to_owned(), notes, ..notice("", question) }
}
