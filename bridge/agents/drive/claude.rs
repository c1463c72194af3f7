//! Drives Claude Code over its control protocol, which has a line of JSON for each message.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use engine::conversation::{Recorded, TranscriptEvent, Usage};
use engine::new_key;
use futures_util::future::{AbortHandle, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use pane_parser::Mode;
use serde_json::{Value, json};
use tokio::sync::{Mutex, oneshot};

use super::{AgentStdin, AgentStdout, Driver, HeadlessAgent, show};
use crate::agents::claude::{decide, denial};
use crate::agents::tools::writing_call;
use crate::clock;
use crate::transcripts::claude::Records;

pub const ARGUMENTS: [&str; 8] = [
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--permission-prompt-tool",
    "stdio",
];
const MODES: [(&str, Mode); 4] = [
    ("default", Mode::Ask),
    ("acceptEdits", Mode::Edits),
    ("plan", Mode::Plan),
    ("auto", Mode::Auto),
];

struct Claude {
    driver: Arc<Driver>,
    input: Mutex<AgentStdin>,
    /// The driver's requests that Claude Code has yet to answer, by id.
    awaited: RefCell<HashMap<String, oneshot::Sender<Value>>>,
    /// Claude Code's requests that the driver has yet to answer, by id.
    asked: RefCell<HashMap<String, AbortHandle>>,
    records: RefCell<Records>,
}

pub async fn run(driver: Arc<Driver>, input: AgentStdin, output: AgentStdout) -> Result<()> {
    driver.status.send_modify(|status| status.modes = MODES.map(|(_, mode)| mode).into());
    let claude = Claude {
        driver,
        input: Mutex::new(input),
        awaited: RefCell::default(),
        asked: RefCell::default(),
        records: RefCell::default(),
    };
    let serve = async {
        let response = claude.request(json!({ "subtype": "initialize" })).await?;
        claude.note_mode(&response["current_permission_mode"]);
        let models = response["models"].as_array().into_iter().flatten();
        let named = |model: &Value| {
            Some((model["displayName"].as_str()?.into(), model["value"].as_str()?.into()))
        };
        claude.driver.status.send_modify(|status| {
            status.models = models.filter_map(named).collect();
            status.takes_message_while_working = true;
        });
        claude.driver.serve(&claude).await
    };
    tokio::select! {
        biased;
        result = serve => result,
        result = claude.listen(output) => result,
    }
}

impl HeadlessAgent for Claude {
    async fn say(&self, text: String) -> Result<()> {
        self.send(json!({ "type": "user", "message": { "role": "user", "content": text } })).await
    }

    async fn stop(&self) -> Result<()> {
        self.request(json!({ "subtype": "interrupt" })).await.map(drop)
    }

    async fn set_mode(&self, mode: Mode) -> Result<()> {
        let (name, _) =
            MODES.iter().find(|(_, own)| *own == mode).ok_or(anyhow!("no such mode"))?;
        let request = json!({ "subtype": "set_permission_mode", "mode": name });
        self.note_mode(&self.request(request).await?["mode"]);
        Ok(())
    }

    async fn set_model(&self, id: &str) -> Result<()> {
        self.request(json!({ "subtype": "set_model", "model": id })).await.map(drop)
    }
}

impl Claude {
    async fn listen(&self, mut output: AgentStdout) -> Result<()> {
        let mut answers = FuturesUnordered::new();
        loop {
            let line = tokio::select! {
                line = output.next() => line.ok_or(anyhow!("its output has ended"))??,
                Some(_) = answers.next() => continue,
            };
            let message: Value = serde_json::from_str(&line).unwrap_or_default();
            let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
            self.record(&message);
            match message["type"].as_str() {
                Some("control_request") => {
                    let id = text(&message["request_id"]);
                    let (answer, handle) =
                        abortable(self.answer(id.clone(), message["request"].clone()));
                    self.asked.borrow_mut().insert(id, handle).inspect(AbortHandle::abort);
                    answers.push(answer);
                }
                Some("control_cancel_request") => {
                    let id = text(&message["request_id"]);
                    self.asked.borrow_mut().remove(&id).inspect(AbortHandle::abort);
                }
                Some("control_response") => {
                    let awaited =
                        self.awaited.borrow_mut().remove(&text(&message["response"]["request_id"]));
                    _ = awaited.map(|awaited| awaited.send(message["response"].clone()));
                }
                Some("system") => self.note_mode(&message["permissionMode"]),
                Some("assistant" | "user") => {
                    let blocks = message["message"]["content"].as_array().into_iter().flatten();
                    blocks.for_each(|block| self.follow_tool(block));
                }
                Some("result") => {
                    self.driver
                        .end_turn(text(&message["result"]), message["is_error"] == true)
                        .await
                }
                Some(_) => {}
                None => show("!", "passed over a line that is not a message"),
            }
        }
    }

    fn record(&self, message: &Value) {
        let driver = &self.driver;
        if message["subtype"] == "init" {
            // A message that came too late for one turn starts the next, and so does a subagent's end.
            driver.status.send_modify(|status| status.is_working = true);
            driver.events.send_modify(|log| log.name(message["session_id"].as_str().unwrap_or("")));
        } else if message["subtype"] == "task_notification" {
            let call = message["tool_use_id"].as_str().unwrap_or("");
            driver
                .record(call, Recorded::CallEnded { has_failed: message["status"] != "completed" });
        } else if message["type"] == "result" {
            let models = message["modelUsage"].as_object().into_iter().flat_map(|all| all.values());
            let windows: BTreeSet<u64> =
                models.filter_map(|own| own["contextWindow"].as_u64()).collect();
            let usage = Usage {
                cost: message["total_cost_usd"].as_f64(),
                context_window: windows.first().copied().filter(|_| windows.len() == 1),
                ..Usage::default()
            };
            driver.record("", Recorded::Usage(usage));
        }
        let subagent = message["parent_tool_use_id"].as_str();
        // The driver has recorded each request as it sent it.
        let events = self.records.borrow_mut().read(message).into_iter();
        for event in events.filter(|event| !matches!(event.recorded, Recorded::Request(_))) {
            let subagent = subagent.map(str::to_owned);
            driver.events.send_modify(|log| {
                log.add(TranscriptEvent { at: clock::now().unix, subagent, ..event })
            });
        }
    }

    fn follow_tool(&self, block: &Value) {
        if let Some((tool, id)) = block["name"].as_str().zip(block["id"].as_str()) {
            show("*", tool);
            if let Some(call) =
                writing_call(tool, &block["input"], Path::new(&self.driver.bridge.sender.folder))
            {
                self.driver.runs.start(id, call.paths);
            }
        } else if let Some(id) = block["tool_use_id"].as_str() {
            self.driver.runs.end(id);
        }
    }

    async fn answer(&self, id: String, request: Value) {
        let response = match (request["subtype"].as_str(), request["tool_name"].as_str()) {
            (Some("can_use_tool"), Some(tool)) => {
                let input = &request["input"];
                let folder = Path::new(&self.driver.bridge.sender.folder);
                let decision = decide(tool, input, folder, async |question| {
                    self.driver.ask(question, true).await
                })
                .await;
                let mut decision =
                    decision.unwrap_or_else(|| denial("The user could not be asked."));
                if decision["behavior"] == "allow" && decision["updatedInput"].is_null() {
                    decision["updatedInput"] = input.clone();
                }
                json!({ "subtype": "success", "request_id": id, "response": decision })
            }
            _ => {
                let error = "panetap does not know this request";
                json!({ "subtype": "error", "request_id": id, "error": error })
            }
        };
        self.asked.borrow_mut().remove(&id);
        _ = self.send(json!({ "type": "control_response", "response": response })).await;
    }

    async fn request(&self, request: Value) -> Result<Value> {
        let id = new_key();
        let (sender, response) = oneshot::channel();
        self.awaited.borrow_mut().insert(id.clone(), sender);
        self.send(json!({ "type": "control_request", "request_id": id, "request": request }))
            .await?;
        let Ok(response) = response.await else { bail!("it has not responded") };
        ensure!(response["subtype"] == "success", "it refuses: {}", response["error"]);
        Ok(response["response"].clone())
    }

    async fn send(&self, message: Value) -> Result<()> {
        Ok(self.input.lock().await.send(message.to_string()).await?)
    }

    fn note_mode(&self, name: &Value) {
        if name.is_string() {
            let mode =
                MODES.iter().find(|(own, _)| name == own).map_or(Mode::Other, |(_, mode)| *mode);
            self.driver.status.send_modify(|status| status.mode = Some(mode));
        }
    }
}
