//! The owner-only socket behind `panetap list`, `answer` and `jobs`: one line of JSON each way.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::oneshot;

use super::Inlets;
use super::desk::Errand;
use super::hub::Call;
use crate::cli::parse::state_name;
use crate::command::Command;
use crate::engine::{Actor, Engine, Event, Listing, Look, Request};
use crate::secrets::Masker;

const SOCKET: &str = "control.sock";
const MAX_QUERY_BYTES: u64 = 64 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    List,
    Command(Command),
    History(Option<String>),
    Answer { id: String, choices: Vec<String>, text: Option<String>, confirmed: bool },
}

type Reply = Result<Value, String>;

/// The caller holds the folder's lock, so a socket that is already there is a dead one.
pub fn serve(state_dir: &Path, inlets: Inlets) -> Result<()> {
    let path = state_dir.join(SOCKET);
    _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(&path)
        .with_context(|| format!("cannot listen on {} (`state_dir`)", path.display()))?;
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = tokio::spawn(attend(stream, inlets.clone())),
                // Out of file handles, most likely.
                Err(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
            }
        }
    });
    Ok(())
}

pub async fn ask(state_dir: &Path, query: &Query) -> Result<Value> {
    let stream = UnixStream::connect(state_dir.join(SOCKET)).await;
    let mut stream = stream.with_context(|| {
        format!("no panetap is running on {}: start `panetap` first", state_dir.display())
    })?;
    stream.write_all(format!("{}\n", json!(query)).as_bytes()).await?;
    let mut line = String::new();
    stream.read_to_string(&mut line).await?;
    let reply: Reply =
        serde_json::from_str(&line).context("the bridge stopped before it replied")?;
    reply.map_err(|message| anyhow!(message))
}

async fn attend(mut stream: UnixStream, inlets: Inlets) -> Result<()> {
    // The socket had wider permissions for a moment after it was made.
    let user = stream.peer_cred()?.uid();
    anyhow::ensure!(user == rustix::process::geteuid().as_raw(), "another user");
    let mut line = String::new();
    BufReader::new((&mut stream).take(MAX_QUERY_BYTES)).read_line(&mut line).await?;
    let reply: Reply = match serde_json::from_str(&line) {
        Ok(Query::List) => Ok(inlets.hub.call(Call::List).await.unwrap_or_default()),
        Ok(Query::Answer { id, choices, text, confirmed }) => {
            let actor = Actor { service: "command", user: user.into(), name: String::new() };
            let request = Request::Command { id, choices, text, confirmed };
            match inlets.hub.send(Event::Request { actor, request }).await {
                Ok(verdict) => verdict
                    .await
                    .map(|v| if v.is_done { Ok(v.text.into()) } else { Err(v.text) })?,
                Err(refusal) => Err(refusal.to_string()),
            }
        }
        Ok(Query::Command(command)) => {
            run_errand(&inlets, |done| Errand::Local { command, done }).await?
        }
        Ok(Query::History(name)) => {
            run_errand(&inlets, |done| Errand::History { name, done }).await?
        }
        Err(_) => Err("the request is malformed, or longer than 64 KB".to_owned()),
    };
    Ok(stream.write_all(json!(reply).to_string().as_bytes()).await?)
}

async fn run_errand(
    inlets: &Inlets,
    errand: impl FnOnce(oneshot::Sender<Result<Value>>) -> Errand,
) -> Result<Reply> {
    let (done, result) = oneshot::channel();
    _ = inlets.errands.send(errand(done)).await;
    Ok(result.await?.map_err(|error| format!("{error:#}")))
}

/// The JSON of `panetap list`.
pub(super) fn listing(engine: &Engine, masker: &Masker) -> Value {
    let (mut sessions, mut prompts) = (Vec::new(), Vec::new());
    for (look, ask) in engine.panes() {
        sessions.push(json!({
            "pane": format!("%{}", look.pane.number),
            "socket": look.pane.socket,
            "name": masker.mask(&look.status.name),
            "folder": masker.mask(&look.status.folder),
            "program": look.reading.program.as_ref().or(look.status.facts.current_command.as_ref()),
            "state": if ask.is_some() { "prompt" } else { state_name(&look.reading.state) },
        }));
        prompts.extend(ask.filter(|ask| ask.is_open).map(|ask| prompt(look, &ask, masker)));
    }
    json!({ "sessions": sessions, "prompts": prompts })
}

fn prompt(look: &Look, Listing { card, prompt, .. }: &Listing, masker: &Masker) -> Value {
    let options = prompt.iter().flat_map(|prompt| &prompt.options).map(|option| {
        let description = option.description.as_ref().map(|text| masker.mask(text));
        json!({ "label": masker.mask(&option.label), "description": description, "checked": option.checked })
    });
    let keys = card.buttons.iter().take(2).filter(|_| prompt.is_none());
    let keys =
        keys.map(|button| json!({ "label": button.label, "description": null, "checked": null }));
    json!({
        "id": card.id,
        "pane": format!("%{}", look.pane.number),
        "socket": look.pane.socket,
        "heading": card.heading,
        "kind": prompt.map_or(json!("fallback"), |prompt| json!(prompt.kind)),
        "question": card.question,
        "context": card.body,
        "options": options.chain(keys).collect::<Vec<_>>(),
        "complete": prompt.is_some_and(|prompt| prompt.is_complete()),
        "notes": card.notes,
    })
}
