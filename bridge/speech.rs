//! Runs the user's command that turns a voice note into text.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use engine::wording::span;
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;
use tokio::process::Command;

use crate::child::{self, Ended, Terms};
use crate::config::{ChatService, Config};

const MAX_TEXT_BYTES: usize = 64_000;
const SHOWN_ERROR_CHARS: usize = 200;

/// Gives the text, or an error for the person. The note's folder is private, and is deleted
/// afterwards with whatever the command has left there.
pub async fn run(note: &[u8], config: &Config) -> Result<String> {
    let line = config.voice.command().with_context(|| t!("voice.no_command").into_owned())?;
    let folder = tempfile::Builder::new().permissions(private()).tempdir()?;
    let file = folder.path().join("voice.ogg");
    std::fs::write(&file, note)?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line, "sh"]).arg(&file);
    command.current_dir(config.file.parent().filter(|own| own.is_dir()).unwrap_or(folder.path()));
    for chat in ChatService::ALL {
        command.env_remove(chat.token_variable());
    }
    let seconds = config.voice.timeout();
    let terms = Terms {
        max_output_bytes: Some(MAX_TEXT_BYTES),
        keeps_background: true,
        ..Terms::new(Duration::from_secs(seconds as u64), MAX_TEXT_BYTES)
    };
    let Ended { status, is_too_long, output, errors } = child::run(command, terms).await?;
    ensure!(!is_too_long, t!("voice.too_long").into_owned());
    let status =
        status.with_context(|| t!("voice.timed_out", time = span(seconds)).into_owned())?;

    let errors = config.masker().mask(&errors);
    let last_error = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("");
    let errors = engine::wording::first_line(last_error, SHOWN_ERROR_CHARS);
    ensure!(
        status == 0,
        t!("voice.failed", status = format!("exit status: {status}"), errors = errors).into_owned()
    );
    let text = spoken_words(&output);
    ensure!(!text.is_empty(), t!("voice.empty", errors = errors).into_owned());
    Ok(text)
}

fn private() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

/// Joins the lines. Whisper names what is no speech in brackets, as in `[BLANK_AUDIO]`.
fn spoken_words(output: &str) -> String {
    static NO_SPEECH: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"(?m)^\s*\[[^\]\n]*\]\s*$").expect("a valid pattern"));
    NO_SPEECH.replace_all(output, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}
