//! Runs the user's command that turns a voice note into text.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use engine::wording::span;
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::child::ProcessGroup;
use crate::config::{ChatService, Config};

const MAX_TEXT_BYTES: u64 = 64_000;
const SHOWN_ERROR_CHARS: usize = 200;

/// Gives the text, or an error for the person. The note's folder is private, and is deleted
/// afterwards with whatever the command has left there.
pub async fn run(note: &[u8], config: &Config) -> Result<String> {
    let line = config.voice.command().with_context(|| t!("voice.no_command").into_owned())?;
    let folder = tempfile::Builder::new().permissions(private()).tempdir()?;
    let (file, errors) = (folder.path().join("voice.ogg"), folder.path().join("errors"));
    std::fs::write(&file, note)?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line, "sh"]).arg(&file).process_group(0).kill_on_drop(true);
    command.current_dir(config.file.parent().filter(|own| own.is_dir()).unwrap_or(folder.path()));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(std::fs::File::create(&errors)?);
    for chat in ChatService::ALL {
        command.env_remove(chat.token_variable());
    }
    let mut child = command.spawn()?;
    let mut group = ProcessGroup::of(&child);
    let mut output = child.stdout.take().context("the output is a pipe")?.take(MAX_TEXT_BYTES + 1);
    let mut bytes = Vec::new();
    let finished = async {
        output.read_to_end(&mut bytes).await?;
        ensure!(bytes.len() as u64 <= MAX_TEXT_BYTES, t!("voice.too_long").into_owned());
        Ok(child.wait().await?)
    };
    let seconds = config.voice.timeout();
    let Ok(status) = tokio::time::timeout(Duration::from_secs(seconds as u64), finished).await
    else {
        bail!(t!("voice.timed_out", time = span(seconds)).into_owned());
    };
    let status = status?;
    // The group's id is free again, and may be given to another.
    group.0 = None;

    let errors = config.masker().mask(&String::from_utf8_lossy(&std::fs::read(errors)?));
    let last_error = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("");
    let errors = engine::wording::first_line(last_error, SHOWN_ERROR_CHARS);
    ensure!(status.success(), t!("voice.failed", status = status, errors = errors).into_owned());
    let text = spoken_words(&String::from_utf8_lossy(&bytes));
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
