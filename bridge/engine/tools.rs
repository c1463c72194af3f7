//! What every tool of the MCP server has in common: its names, who may call it, and its errors.

use rust_i18n::t;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::Verdict;
use crate::rules::matches;

/// The keys of the tools that belong to no app.
pub const FIXED_TOOLS: [&str; 3] = ["ask_user", "notify", "send_file"];
/// Claude Code and Codex put this in front of the names of panetap's tools.
pub const HOOK_PREFIX: &str = "mcp__panetap__";

/// Models' APIs allow no dot in a tool's name.
pub fn mcp_name(key: &str) -> String {
    key.replace('.', "_")
}

/// The lists of patterns that limit a caller. Each list must allow a tool, so an empty list allows
/// none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolLimits(pub Vec<Vec<String>>);

impl ToolLimits {
    pub fn allow(&self, key: &str, scope: Option<&str>) -> bool {
        let mcp_name = mcp_name(key);
        let names = || [key, &mcp_name].into_iter().chain(scope);
        let fits = |pattern: &String| names().any(|name| matches(pattern.trim(), name));
        self.0.iter().all(|patterns| patterns.iter().any(fits))
    }

    pub fn require(&self, key: &str, scope: Option<&str>) -> Result<(), ToolError> {
        let refusal = || ErrorCode::Forbidden.saying(t!("tools.not_allowed", key = key));
        self.allow(key, scope).then_some(()).ok_or_else(refusal)
    }
}

/// Why a tool has not done its work. A program goes by the code, and a person by the message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    BadRequest,
    NotFound,
    Forbidden,
    Denied,
    Unavailable,
    Failed,
    Timeout,
    TooLarge,
    BadOutput,
    Interrupted,
    Exists,
    Conflict,
    Ambiguous,
    SecretLike,
}

impl ErrorCode {
    pub fn saying(self, message: impl Into<String>) -> ToolError {
        ToolError { code: self, message: message.into(), details: Map::new() }
    }
}

impl ToolError {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.to_owned(), value.into());
        self
    }
}

/// Says what has come of a tool's run, for the audit trail.
pub fn verdict<T>(result: &Result<T, ToolError>) -> Verdict {
    match result {
        Ok(_) => Verdict { is_done: true, name: "ran", text: t!("tools.ran").into() },
        Err(error) => Verdict { is_done: false, name: "failed", text: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_must_allow_a_tool_by_its_key_or_its_scope() {
        let allowed = |lists: &[&[&str]]| {
            let list = |own: &&[&str]| own.iter().map(|pattern| pattern.to_string()).collect();
            let limits = ToolLimits(lists.iter().map(list).collect());
            [("notes.get", "notes.read"), ("notes.update", "notes.write"), ("ship", "web.write")]
                .map(|(key, scope)| limits.allow(key, Some(scope)))
        };
        assert_eq!(allowed(&[]), [true; 3]);
        assert_eq!(allowed(&[&[]]), [false; 3]);
        assert_eq!(allowed(&[&["notes.*"]]), [true, true, false]);
        assert_eq!(allowed(&[&["notes_get", "web.*"]]), [true, false, true]);
        assert_eq!(allowed(&[&["notes.*"], &["*.write"]]), [false, true, false]);
        assert_eq!(allowed(&[&["notes"]]), [false; 3]);
    }
}
