//! This module runs git.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rust_i18n::t;

const MAX_OUTPUT_BYTES: u64 = 32_000_000;
/// Overrides for a repository's settings. An agent can write those, and could make git run its
/// commands through them.
pub const SAFE_SETTINGS: [&str; 4] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "core.quotePath=false",
];

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
    env: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Git {
            folder: folder.to_owned(),
            env: vec![("GIT_OPTIONAL_LOCKS", "0".into()), ("LC_ALL", "C".into())],
        }
    }

    pub fn with(&self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        let mut git = self.clone();
        git.env.push((name, value.as_ref().to_owned()));
        git
    }

    pub fn in_work_tree(&self, folder: &Path) -> Self {
        Git { folder: folder.to_owned(), ..self.with("GIT_WORK_TREE", folder) }
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.feed(arguments, Vec::new())
    }

    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        self.run(arguments).map(line)
    }

    pub fn feed(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        let (status, output, errors) = self.attempt(arguments, input)?;
        ensure!(
            status == Some(0),
            "git {}: {}",
            arguments[0],
            errors.lines().last().unwrap_or("it failed")
        );
        Ok(output)
    }

    /// Gives git's exit status, output and errors. A status other than 0 is no error here.
    pub fn attempt(
        &self,
        arguments: &[&str],
        input: Vec<u8>,
    ) -> Result<(Option<i32>, Vec<u8>, String)> {
        let words = SAFE_SETTINGS
            .into_iter()
            .flat_map(|setting| ["-c", setting])
            .chain(arguments.iter().copied());
        // Variables such as `GIT_INDEX_FILE` would point git at the user's own files.
        let inherited =
            std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"GIT_"));
        let env =
            inherited.chain(self.env.iter().map(|(name, value)| (name.into(), value.clone())));
        let command = duct::cmd("git", words).dir(&self.folder).full_env(env).stdin_bytes(input);
        let reader = command.stderr_capture().unchecked().reader().context("cannot run git")?;
        let mut output = Vec::new();
        if (&reader).take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut output)? as u64 > MAX_OUTPUT_BYTES
        {
            reader.kill()?;
            anyhow::bail!(t!("turn.too_much", limit = MAX_OUTPUT_BYTES / 1_000_000).into_owned());
        }
        let end = reader.try_wait()?.context("git has not ended")?;
        Ok((end.status.code(), output, String::from_utf8_lossy(&end.stderr).into_owned()))
    }
}

pub(super) fn line(output: Vec<u8>) -> String {
    String::from_utf8_lossy(&output).trim_end().to_owned()
}

/// Splits the output of git's `-z`. A name that is not UTF-8 comes out as one that no file has.
pub(super) fn records(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}

pub(super) fn joined<T: AsRef<str>>(records: impl IntoIterator<Item = T>) -> Vec<u8> {
    records.into_iter().flat_map(|record| [record.as_ref().as_bytes(), b"\0"].concat()).collect()
}
