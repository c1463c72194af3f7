//! What `panetap list` and `panetap log` report of a running bridge.

use serde_json::Value;

use super::{Pane, World, wait_for, wait_until};

const AGENTS: [&str; 8] = [
    "Claude Code",
    "Codex",
    "Gemini CLI",
    "opencode",
    "GitHub Copilot",
    "Qwen Code",
    "Crush",
    "pi",
];

impl World {
    pub fn list(&self) -> Value {
        serde_json::from_slice(&self.run(&["list", "--json"]).stdout).unwrap_or_default()
    }

    /// The open prompt whose question or context holds `text`.
    #[track_caller]
    pub fn prompt(&self, text: &str) -> Value {
        let is_it = |prompt: &&Value| {
            format!("{} {}", prompt["question"], prompt["context"]).contains(text)
        };
        wait_for(&format!("a prompt with {text:?}"), || {
            self.list()["prompts"].as_array()?.iter().find(is_it).cloned()
        })
    }

    /// The decision in the audit trail that has this answer.
    #[track_caller]
    pub fn audited(&self, answer: &str) -> Value {
        wait_for(&format!("{answer:?} in the audit trail"), || {
            let trail: Vec<Value> = serde_json::from_str(&self.output(&["log", "--json"])).ok()?;
            let mut decisions = trail.iter().map(|entry| &entry["decisions"][0]);
            decisions.find(|decision| decision["answer"] == answer).cloned()
        })
    }

    /// Waits until the bridge has read a pane as being in `state`.
    #[track_caller]
    pub fn wait_for_state(&self, pane: &Pane, state: &str) {
        self.wait_for_listed(pane, "state", state);
    }

    /// Waits until the pane's agent is at its input box.
    #[track_caller]
    pub fn wait_for_agent(&self, pane: &Pane) {
        let is_ready = |session: &Value| {
            let is_agent = AGENTS.iter().any(|name| session["program"] == *name);
            session["pane"] == pane.id.as_str() && session["state"] == "idle" && is_agent
        };
        wait_until("the agent", || {
            self.list()["sessions"].as_array().is_some_and(|all| all.iter().any(is_ready))
        });
    }

    /// Waits until `panetap list` gives a pane this value.
    #[track_caller]
    pub fn wait_for_listed(&self, pane: &Pane, field: &str, value: &str) {
        let is_it =
            |session: &Value| session["pane"] == pane.id.as_str() && session[field] == value;
        let has_it = || {
            self.list()["sessions"].as_array().is_some_and(|sessions| sessions.iter().any(is_it))
        };
        wait_until(&format!("the {field} of pane {} to be {value}", pane.id), has_it);
    }
}
