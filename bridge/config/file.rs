//! This module reads the files that people write, and names the line and the cause of a fault.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use engine::secrets::Masker;
use pane_parser::Profiles;
use serde::de::DeserializeOwned;

use super::Config;

const MAX_FILE_BYTES: u64 = 1024 * 1024;

/// Loads the built-in profiles, and those in `folder`.
pub fn load_profiles(folder: &Path) -> Result<Profiles> {
    let add = |profiles: Profiles, file: &PathBuf| {
        let id = file.file_stem().unwrap_or_default().to_string_lossy();
        profiles
            .with(&id, &read_text(file)?)
            .map_err(|error| anyhow!("{}, {error}", file.display()))
    };
    profile_files(folder).iter().try_fold(Profiles::built_in().clone(), add)
}

pub fn profile_files(folder: &Path) -> Vec<PathBuf> {
    // Editors and macOS leave hidden files of their own beside the user's.
    let is_profile = |name: &str| name.ends_with(".toml") && !name.starts_with('.');
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries
        .filter(|entry| is_profile(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
}

pub(super) fn parse(file: &Path) -> Result<Config> {
    parse_toml(&read_text(file)?, file)
}

/// Gives the number of the line in which this byte stands.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, file: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let number = line_at(text, error.span().map_or(0, |span| span.start));
        let line = text.lines().nth(number - 1).unwrap_or("");
        let key =
            line.split_once('=').map(|(key, _)| format!(" ({})", key.trim())).unwrap_or_default();
        let cause = match line {
            _ if line.contains(['“', '”', '‘', '’']) => {
                "curly quotes are not TOML: use straight ones"
            }
            _ if line.contains(['\u{a0}', '\u{3000}']) => {
                "a non-breaking or wide space is not TOML: use a plain one"
            }
            _ if error.message().contains("expected a sequence") => {
                "this must be a list in brackets, as in [42]"
            }
            _ if error.message().contains("escape") => {
                "a backslash in double quotes is an escape: use single quotes"
            }
            _ => error.message(),
        };
        // The cause may quote a token that was pasted into the wrong place.
        anyhow!(Masker::default().mask(&format!(
            "{}, line {}{key}: {cause}",
            file.display(),
            number
        )))
    })
}

/// Reads the keys that lead to the bridge and to tmux from a file that has a fault elsewhere.
pub(super) fn salvage(file: &Path) -> Config {
    let text = read_text(file).unwrap_or_default();
    let (table, _faults) = toml::de::DeTable::parse_recoverable(&text);
    let only = |key: &str| {
        let entries = table.get_ref().iter().filter(|(own, _)| own.get_ref() == key);
        let part = toml::Spanned::new(
            table.span(),
            entries.map(|(own, value)| (own.clone(), value.clone())).collect(),
        );
        serde::Deserialize::deserialize(toml::de::Deserializer::from(part)).unwrap_or_default()
    };
    let [Config { state_dir, .. }, Config { language, .. }, Config { tmux, .. }] =
        ["state_dir", "language", "tmux"].map(only);
    Config { state_dir, language, tmux, ..Config::default() }
}

pub fn read_text(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.with_context(|| format!("cannot read {}", file.display()))? as u64 > MAX_FILE_BYTES {
        bail!("{} is larger than the limit of 1 MB", file.display());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|byte| **byte == b'\n').count() + 1;
        anyhow!("{}, line {line}: this is not UTF-8: save the file as UTF-8", file.display())
    })
}
