//! The owner-only socket behind the commands, the hooks, MCP and headless agents.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bots::UserId;
use engine::model::{Actor, Author};
use engine::secrets::Masker;
use engine::wording::state_name;
use engine::{AskListing, Engine, Request, SessionView};
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::oneshot;

use super::Handles;
use super::agents::Agents;
use super::commands::CommandRequest;
use super::engine_task::EngineQuery;
use crate::protocol::{Connection, Query, SOCKET};

/// The caller holds the folder's lock, so a socket that is already there is a dead one.
pub fn serve(state_dir: &Path, handles: Handles, agents: Arc<Agents>) -> Result<()> {
    let path = state_dir.join(SOCKET);
    _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(&path)
        .with_context(|| format!("cannot listen on {} (`state_dir`)", path.display()))?;
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    _ = tokio::spawn(attend(stream, handles.clone(), agents.clone()))
                }
                // Out of file handles, most likely.
                Err(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
            }
        }
    });
    Ok(())
}

async fn attend(stream: UnixStream, handles: Handles, agents: Arc<Agents>) -> Result<()> {
    // The socket had wider permissions for a moment after it was made.
    let user = stream.peer_cred()?.uid();
    ensure!(user == rustix::process::geteuid().as_raw(), "another user");
    let (mut connection, turns) = (Connection::accepted(stream), &handles.turns);
    let author =
        Author { service: "command".into(), user: UserId(user.to_string()), ..Author::default() };
    let actor = Actor { author, ..Actor::default() };
    let reply = match connection.receive().await {
        Ok(Query::List) => Ok(handles.engine.call(EngineQuery::List).await.unwrap_or_default()),
        Ok(Query::Health) => {
            let outages = handles.engine.call(EngineQuery::Outages).await.unwrap_or_default();
            Ok(json!(handles.health.report(outages)))
        }
        Ok(Query::Answer { id, choices, text, confirmed }) => {
            answer(&handles, actor, Request::Command { id, choices, text, confirmed }).await
        }
        Ok(Query::Command(command)) => {
            run_errand(&handles, |done| CommandRequest::Local { command, done }).await
        }
        Ok(Query::History(name)) => {
            run_errand(&handles, |done| CommandRequest::History { name, done }).await
        }
        Ok(Query::Settings(dir)) => {
            run_errand(&handles, |done| CommandRequest::Settings { dir, done }).await
        }
        Ok(Query::Ended(run)) => {
            run_errand(&handles, |done| CommandRequest::Ended { run, done }).await
        }
        Ok(Query::Propose(turn, part)) => {
            async { Ok(json!(turns.propose_latest(&turn, part, &actor).await?)) }.await
        }
        Ok(Query::Undo(undo)) => turns.undo(&undo, &actor).await.map(|done| json!(done)),
        Ok(Query::Agent { sender, message }) => {
            return agents.attend(connection, sender, *message).await;
        }
        Err(_) => Err(anyhow!("the request is malformed, or longer than 2 MB")),
    };
    connection.send_reply(reply).await
}

async fn answer(handles: &Handles, actor: Actor, request: Request) -> Result<Value> {
    let verdict = handles.answer(actor, request).await?.await?;
    ensure!(verdict.is_done, verdict.text);
    Ok(verdict.text.into())
}

async fn run_errand(
    handles: &Handles,
    errand: impl FnOnce(oneshot::Sender<Result<Value>>) -> CommandRequest,
) -> Result<Value> {
    let (done, result) = oneshot::channel();
    _ = handles.errands.send(errand(done)).await;
    result.await?
}

/// The JSON of `panetap list`.
pub(super) fn listing(engine: &Engine, masker: &Masker) -> Value {
    let session = |SessionView { snapshot, card, .. }: SessionView| {
        json!({
            "pane": format!("%{}", snapshot.pane.number),
            "host": snapshot.pane.host,
            "socket": snapshot.pane.socket,
            "name": masker.mask(&snapshot.status.name),
            "folder": masker.mask(&snapshot.status.folder),
            "program": snapshot.program(),
            "state": if card.is_some() { "prompt" } else { state_name(&snapshot.reading.state) },
        })
    };
    let sessions: Vec<Value> = engine.sessions().into_iter().map(session).collect();
    let prompts: Vec<Value> =
        engine.listings().filter(|ask| ask.is_open).map(|ask| prompt(&ask, masker)).collect();
    let outages = engine.outages().into_iter();
    let outages: Vec<Value> = outages.map(|(server, cause)| json!({ "host": server.host, "socket": server.socket, "cause": cause })).collect();
    json!({ "sessions": sessions, "prompts": prompts, "unreachable": outages })
}

fn prompt(AskListing { snapshot, card, prompt, .. }: &AskListing, masker: &Masker) -> Value {
    let options = prompt.iter().flat_map(|prompt| &prompt.options).map(|option| {
        let description = option.description.as_ref().map(|text| masker.mask(text));
        json!({ "label": masker.mask(&option.label), "description": description, "checked": option.checked })
    });
    let keys = card.buttons.iter().take(2).filter(|_| prompt.is_none());
    let keys =
        keys.map(|button| json!({ "label": button.label, "description": null, "checked": null }));
    json!({
        "id": card.id,
        "pane": (!snapshot.is_detached()).then(|| format!("%{}", snapshot.pane.number)),
        "host": snapshot.pane.host,
        "socket": (!snapshot.is_detached()).then_some(&snapshot.pane.socket),
        "heading": card.heading,
        "kind": prompt.map_or(json!("fallback"), |prompt| json!(prompt.kind)),
        "question": card.question,
        "context": card.body,
        "options": options.chain(keys).collect::<Vec<_>>(),
        "complete": prompt.is_some_and(|prompt| prompt.is_complete()),
        "notes": card.notes,
    })
}
