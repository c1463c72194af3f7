//! The owner-only socket behind the commands, the hooks, MCP and headless agents.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::oneshot;

use super::Inlets;
use super::agents::Agents;
use super::desk::Errand;
use super::health::Report;
use super::hub::Call;
use super::turns::Undo;
use super::wire::{SOCKET, Wire};
use crate::agents::message::{Message, Whence};
use crate::cli::parse::state_name;
use crate::command::Command;
use crate::engine::{Actor, Engine, Listing, Overview, Request};
use crate::jobs::Run;
use crate::secrets::Masker;
use crate::turns::Part;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    List,
    Health,
    Command(Command),
    History(Option<String>),
    Answer {
        id: String,
        choices: Vec<String>,
        text: Option<String>,
        confirmed: bool,
    },
    /// The settings in force for a run in this folder.
    Settings(OsString),
    /// A run whose end the bridge cannot read from the state folder.
    Ended(Run),
    /// The preview for the turn with this id.
    Propose(String, Part),
    Undo(Undo),
    Agent {
        whence: Whence,
        message: Box<Message>,
    },
}

/// The caller holds the folder's lock, so a socket that is already there is a dead one.
pub fn serve(state_dir: &Path, inlets: Inlets, agents: Arc<Agents>) -> Result<()> {
    let path = state_dir.join(SOCKET);
    _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(&path)
        .with_context(|| format!("cannot listen on {} (`state_dir`)", path.display()))?;
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = tokio::spawn(attend(stream, inlets.clone(), agents.clone())),
                // Out of file handles, most likely.
                Err(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
            }
        }
    });
    Ok(())
}

pub async fn ask(state_dir: &Path, query: &Query) -> Result<Value> {
    let mut wire = Wire::connect(state_dir).await?;
    wire.send(query).await?;
    wire.reply().await
}

/// `None` unless a bridge is running, and responds.
pub async fn health(state_dir: &Path) -> Option<Report> {
    let reply =
        tokio::time::timeout(std::time::Duration::from_secs(3), ask(state_dir, &Query::Health))
            .await;
    serde_json::from_value(reply.ok()?.ok()?).ok()
}

async fn attend(stream: UnixStream, inlets: Inlets, agents: Arc<Agents>) -> Result<()> {
    // The socket had wider permissions for a moment after it was made.
    let user = stream.peer_cred()?.uid();
    ensure!(user == rustix::process::geteuid().as_raw(), "another user");
    let (mut wire, turns) = (Wire::accepted(stream), &inlets.turns);
    let actor = Actor { service: "command", user: user.into(), ..Actor::default() };
    let reply = match wire.receive().await {
        Ok(Query::List) => Ok(inlets.hub.call(Call::List).await.unwrap_or_default()),
        Ok(Query::Health) => {
            let outages = inlets.hub.call(Call::Outages).await.unwrap_or_default();
            Ok(json!(inlets.health.report(outages)))
        }
        Ok(Query::Answer { id, choices, text, confirmed }) => {
            answer(&inlets, actor, Request::Command { id, choices, text, confirmed }).await
        }
        Ok(Query::Command(command)) => {
            run_errand(&inlets, |done| Errand::Local { command, done }).await
        }
        Ok(Query::History(name)) => {
            run_errand(&inlets, |done| Errand::History { name, done }).await
        }
        Ok(Query::Settings(dir)) => {
            run_errand(&inlets, |done| Errand::Settings { dir, done }).await
        }
        Ok(Query::Ended(run)) => run_errand(&inlets, |done| Errand::Ended { run, done }).await,
        Ok(Query::Propose(turn, part)) => {
            async { Ok(json!(turns.propose_latest(&turn, part, &actor).await?)) }.await
        }
        Ok(Query::Undo(undo)) => turns.undo(&undo, &actor).await.map(|done| json!(done)),
        Ok(Query::Agent { whence, message }) => return agents.attend(wire, whence, *message).await,
        Err(_) => Err(anyhow!("the request is malformed, or longer than 2 MB")),
    };
    wire.send_reply(reply).await
}

async fn answer(inlets: &Inlets, actor: Actor, request: Request) -> Result<Value> {
    let verdict = inlets.answer(actor, request).await?.await?;
    ensure!(verdict.is_done, verdict.text);
    Ok(verdict.text.into())
}

async fn run_errand(
    inlets: &Inlets,
    errand: impl FnOnce(oneshot::Sender<Result<Value>>) -> Errand,
) -> Result<Value> {
    let (done, result) = oneshot::channel();
    _ = inlets.errands.send(errand(done)).await;
    result.await?
}

/// The JSON of `panetap list`.
pub(super) fn listing(engine: &Engine, masker: &Masker) -> Value {
    let session = |Overview { look, card, .. }: Overview| {
        json!({
            "pane": format!("%{}", look.pane.number),
            "host": look.pane.host,
            "socket": look.pane.socket,
            "name": masker.mask(&look.status.name),
            "folder": masker.mask(&look.status.folder),
            "program": look.program(),
            "state": if card.is_some() { "prompt" } else { state_name(&look.reading.state) },
        })
    };
    let sessions: Vec<Value> = engine.sessions().into_iter().map(session).collect();
    let prompts: Vec<Value> =
        engine.listings().filter(|ask| ask.is_open).map(|ask| prompt(&ask, masker)).collect();
    let outages = engine.outages().into_iter();
    let outages: Vec<Value> = outages.map(|(server, cause)| json!({ "host": server.host, "socket": server.socket, "cause": cause })).collect();
    json!({ "sessions": sessions, "prompts": prompts, "unreachable": outages })
}

fn prompt(Listing { look, card, prompt, .. }: &Listing, masker: &Masker) -> Value {
    let options = prompt.iter().flat_map(|prompt| &prompt.options).map(|option| {
        let description = option.description.as_ref().map(|text| masker.mask(text));
        json!({ "label": masker.mask(&option.label), "description": description, "checked": option.checked })
    });
    let keys = card.buttons.iter().take(2).filter(|_| prompt.is_none());
    let keys =
        keys.map(|button| json!({ "label": button.label, "description": null, "checked": null }));
    json!({
        "id": card.id,
        "pane": (!look.is_detached()).then(|| format!("%{}", look.pane.number)),
        "host": look.pane.host,
        "socket": (!look.is_detached()).then_some(&look.pane.socket),
        "heading": card.heading,
        "kind": prompt.map_or(json!("fallback"), |prompt| json!(prompt.kind)),
        "question": card.question,
        "context": card.body,
        "options": options.chain(keys).collect::<Vec<_>>(),
        "complete": prompt.is_some_and(|prompt| prompt.is_complete()),
        "notes": card.notes,
    })
}
