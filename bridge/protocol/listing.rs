//! The JSON of `panetap list`.

use engine::model::AgentInfo;
use engine::secrets::{Masked, Masker};
use engine::terminal::ServerId;
use engine::wording::state_name;
use engine::{AskListing, Engine, SessionView};
use pane_parser::Prompt;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Listing {
    sessions: Vec<ListedSession>,
    prompts: Vec<ListedPrompt>,
    unreachable: Vec<ListedOutage>,
}

#[derive(Serialize)]
struct ListedSession {
    pane: String,
    host: Option<String>,
    socket: String,
    name: Masked<String>,
    folder: Masked<String>,
    program: Masked<String>,
    state: &'static str,
    conversation: Masked<Option<String>>,
    transcript: Masked<Option<String>>,
}

#[derive(Serialize)]
struct ListedPrompt {
    id: String,
    pane: Option<String>,
    host: Option<String>,
    socket: Option<String>,
    heading: Masked<String>,
    kind: Value,
    question: Masked<String>,
    context: Masked<String>,
    options: Vec<ListedOption>,
    complete: bool,
    notes: Masked<Vec<String>>,
}

#[derive(Serialize)]
struct ListedOption {
    label: Masked<String>,
    description: Masked<Option<String>>,
    checked: Option<bool>,
}

#[derive(Serialize)]
struct ListedOutage {
    host: Option<String>,
    socket: String,
    cause: Masked<String>,
}

impl Listing {
    pub fn of(engine: &Engine, masker: &Masker) -> Self {
        let outage = |(ServerId { host, socket }, cause)| ListedOutage {
            host,
            socket,
            cause: Masked::new(cause, masker),
        };
        Listing {
            sessions: engine
                .sessions()
                .into_iter()
                .map(|session| list_session(session, masker))
                .collect(),
            prompts: engine
                .listings()
                .filter(|ask| ask.is_open)
                .map(|ask| list_prompt(ask, masker))
                .collect(),
            unreachable: engine.outages().into_iter().map(outage).collect(),
        }
    }
}

fn list_session(
    SessionView { info, snapshot, card, agent, conversation, .. }: SessionView,
    masker: &Masker,
) -> ListedSession {
    let read = conversation.filter(|own| !own.id.is_empty());
    let read =
        read.map(|own| AgentInfo { conversation: own.id.clone(), transcript: own.file.clone() });
    let agent = read.or(agent);
    let transcript =
        agent.as_ref().and_then(|agent| Some(agent.transcript.as_ref()?.display().to_string()));
    ListedSession {
        pane: format!("%{}", snapshot.pane.number),
        host: snapshot.pane.host.clone(),
        socket: snapshot.pane.socket.clone(),
        name: Masked::new(info.pane_name, masker),
        folder: Masked::new(info.location.to_string(), masker),
        program: Masked::new(info.program, masker),
        state: if card.is_some() { "prompt" } else { state_name(&snapshot.reading.state) },
        conversation: Masked::new(agent.map(|agent| agent.conversation), masker),
        transcript: Masked::new(transcript, masker),
    }
}

fn list_prompt(
    AskListing { session, card, prompt, is_gate, .. }: AskListing,
    masker: &Masker,
) -> ListedPrompt {
    let option = |label: &str, description: Option<String>, checked| ListedOption {
        label: Masked::new(label.to_owned(), masker),
        description: Masked::new(description, masker),
        checked,
    };
    let options = match prompt {
        Some(prompt) => prompt
            .options
            .iter()
            .map(|own| option(&own.label, own.description.clone(), own.checked))
            .collect(),
        // The first two buttons of the fallback card are Approve and Deny.
        None => {
            card.buttons.iter().take(2).map(|button| option(&button.label, None, None)).collect()
        }
    };
    let pane = session.pane.as_ref();
    ListedPrompt {
        id: card.id.clone(),
        pane: pane.map(|pane| format!("%{}", pane.number)),
        host: session.location.host.clone(),
        socket: pane.map(|pane| pane.socket.clone()),
        heading: card.part(|card| &card.heading),
        kind: prompt.map_or(json!("fallback"), |prompt| json!(prompt.kind)),
        question: card.part(|card| &card.question),
        context: match is_gate {
            true => Masked::new(format!("{}\n{}", card.text, card.body).trim().to_owned(), masker),
            false => card.part(|card| &card.body),
        },
        options,
        complete: prompt.is_some_and(Prompt::is_complete),
        notes: card.part(|card| &card.notes),
    }
}
