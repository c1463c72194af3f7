//! Runs the command of a tool.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use engine::command::Invocation;
use engine::tools::{ErrorCode, ToolError};
use engine::wording::span;
use rust_i18n::t;
use serde_json::Value;
use tokio::process::Command;

use super::schema;
use crate::child::{self, Ended, Terms};

const MAX_OUTPUT_BYTES: usize = 1_000_000;
/// An error has this much of the end of each stream.
const SHOWN_CHARS: usize = 4000;

/// Gives the command's output: a JSON object if it is one, and otherwise text.
pub async fn run(
    call: &Invocation,
    env: &BTreeMap<OsString, OsString>,
) -> Result<Value, ToolError> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &call.command]).current_dir(&call.folder).env_clear().envs(env);
    let input = format!("{}\n", call.input);
    let terms = Terms {
        input: input.as_bytes(),
        max_output_bytes: Some(MAX_OUTPUT_BYTES),
        // A tool that restarts a server leaves that running on purpose.
        keeps_background: true,
        ..Terms::new(Duration::from_secs(call.timeout_seconds as u64), MAX_OUTPUT_BYTES)
    };
    let ended = child::run(command, terms).await;
    let Ended { status, output, errors, is_too_long } =
        ended.map_err(|error| ErrorCode::Failed.saying(format!("{error:#}")))?;
    let error = match status {
        _ if is_too_long => ErrorCode::TooLarge
            .saying(t!("tools.too_much_output", mb = MAX_OUTPUT_BYTES / 1_000_000)),
        None => ErrorCode::Timeout.saying(t!("tools.timeout", time = span(call.timeout_seconds))),
        Some(0) => {
            let object = serde_json::from_str(&output).ok().filter(Value::is_object);
            let value = object.unwrap_or_else(|| output.clone().into());
            match call.output_schema.as_ref().map(|own| schema::check(own, &value)) {
                Some(Err(cause)) => {
                    ErrorCode::BadOutput.saying(t!("tools.bad_output", cause = cause))
                }
                _ => return Ok(value),
            }
        }
        Some(status) => {
            ErrorCode::Failed.saying(t!("tools.failed", status = status)).with("status", status)
        }
    };
    Err(error.with("stdout", end_of(&output)).with("stderr", end_of(&errors)))
}

/// Cuts at the start of a line or a word, because the rest of a secret would not be recognised as one.
fn end_of(text: &str) -> String {
    let end = match text.char_indices().nth_back(SHOWN_CHARS) {
        Some((at, _)) => {
            let end = &text[at..];
            let rest = end.trim_end().split_once('\n').or(end.split_once(' '));
            rest.map_or("", |(_, rest)| rest)
        }
        None => text,
    };
    anstream::adapter::strip_str(end).to_string()
}
