//! A tool as its manifest declares it.

use std::path::PathBuf;

use engine::command::Invocation;
use engine::rules::{Declared, ToolCall};
use engine::tools::{ErrorCode, HOOK_PREFIX, ToolError, mcp_name};
use rust_i18n::t;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{arguments, schema};
use crate::protocol::ListedTool;

#[derive(Clone)]
pub struct Tool {
    pub key: String,
    pub title: Words,
    pub description: Option<String>,
    pub input: Value,
    pub output: Option<Value>,
    pub scope: Option<String>,
    pub needs_approval: bool,
    pub is_irreversible: bool,
    /// The command line and its folder. A built-in tool has none.
    pub command: Option<(String, PathBuf)>,
    pub timeout_seconds: i64,
    /// The file and the line that declare it.
    pub place: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a table such as { en = "Deploy", ko = "배포" }"#)]
pub struct Words {
    pub en: String,
    ko: Option<String>,
}

impl Words {
    /// Gives the words in the language of the cards.
    pub fn local(&self) -> &str {
        self.ko.as_deref().filter(|_| &*rust_i18n::locale() == "ko").unwrap_or(&self.en)
    }
}

impl Tool {
    pub fn check_input(&self, input: &Value) -> Result<(), ToolError> {
        let unfit = |cause| ErrorCode::BadRequest.saying(t!("tools.bad_input", cause = cause));
        schema::check(&self.input, input).map_err(unfit)
    }

    /// Gives `None` for a built-in tool.
    pub fn invocation(&self, input: &Value) -> Option<Invocation> {
        let (command, folder) = self.command.clone()?;
        Some(Invocation {
            key: self.key.clone(),
            title: self.title.local().to_owned(),
            command,
            folder,
            timeout_seconds: self.timeout_seconds,
            arguments: arguments::shown(input),
            input: input.to_string(),
            output_schema: self.output.clone(),
        })
    }

    /// Gives the call as rules and cards take it.
    pub fn call(&self, input: &Value) -> ToolCall {
        let name = mcp_name(&self.key);
        let declared = Declared {
            title: self.title.local().to_owned(),
            other_names: vec![format!("{HOOK_PREFIX}{name}"), name],
            needs_approval: self.needs_approval,
            is_irreversible: self.is_irreversible,
            is_built_in: self.command.is_none(),
        };
        ToolCall {
            tool: self.key.clone(),
            detail: self
                .invocation(input)
                .map_or_else(|| arguments::shown(input), |own| own.detail()),
            declared: Some(declared),
            ..ToolCall::default()
        }
    }

    pub fn listed(&self) -> ListedTool {
        let only_reads = self.scope.as_ref().is_some_and(|scope| scope.ends_with(".read"));
        let listing = json!({
            "name": mcp_name(&self.key),
            "title": self.title.local(),
            "description": self.description.as_ref().unwrap_or(&self.title.en),
            "inputSchema": self.input,
            "outputSchema": self.output,
            "annotations": {
                "readOnlyHint": only_reads && self.command.is_none(),
                "destructiveHint": self.is_irreversible,
                "openWorldHint": self.command.is_some(),
            },
        });
        ListedTool { key: self.key.clone(), scope: self.scope.clone(), listing }
    }
}
