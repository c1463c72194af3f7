//! Carries out `/new`, which picks an agent and a folder under the configured roots.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bots::MAX_ENTRIES;
use engine::command::Command;
use engine::model::Task;
use engine::scope::Can;
use engine::{Event, Location, SessionCommand, notice};
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;

use super::launch::Launch;
use super::{Caller, Commands, Reply};
use crate::config::AgentConfig;

impl Commands {
    /// `may_make` says that the caller has agreed to make a folder that is missing.
    pub(super) async fn start(&self, text: &str, may_make: bool, caller: &Caller) -> Result<Reply> {
        let (place, message) = split_message(text);
        // A choice carries the message on.
        let then = |place: String| {
            if message.is_empty() { place } else { format!("{place} -- {message}") }
        };
        let scope = &caller.actor.scope;
        if scope.can < Can::All {
            bail!(t!("refusal.scope").into_owned());
        }
        let agents = self.handles.config.agents();
        let roots = self.handles.config.roots();
        if roots.is_empty() || agents.is_empty() {
            bail!(t!(if roots.is_empty() { "new.no_roots" } else { "new.no_agents" }).into_owned());
        }
        let (first, rest) = place.split_once(char::is_whitespace).unwrap_or((place, ""));
        let named = agents.iter().find(|agent| agent.name().eq_ignore_ascii_case(first));
        let folder = if named.is_some() { rest.trim() } else { place };
        let mut folders =
            if folder.is_empty() { recent_folders(&roots) } else { folders_named(folder, &roots) };
        let is_new = folders.is_empty() && !folder.is_empty();
        if is_new {
            folders = possible_folders(folder, &roots);
        }
        folders.retain(|folder| {
            scope.covers(&Location::local(folder))
                && !self.handles.config.exclude().covers_folder(folder)
        });
        if folders.is_empty() {
            bail!(t!("new.no_folder", folder = folder).into_owned());
        }
        let Some(agent) = named.or(agents.first().filter(|_| agents.len() == 1)) else {
            let choice = |agent: &AgentConfig| {
                (agent.name().to_owned(), Command::New(then(format!("{} {folder}", agent.name()))))
            };
            return Ok(Reply::choices(
                notice("", t!("new.agent")),
                agents.iter().take(MAX_ENTRIES).map(choice),
            ));
        };
        if let [only] = &folders[..]
            && !folder.is_empty()
            && (may_make || !is_new)
        {
            if is_new {
                std::fs::create_dir(only).context(t!("new.not_made").into_owned())?;
            }
            let session = self.launch(Launch::new(agent, only), caller).await?;
            if !message.is_empty() {
                let task = Task::Message(message.to_owned());
                let command = SessionCommand::Queue { key: caller.key.clone(), task, source: None };
                let author = caller.actor.author.clone();
                self.handles.engine.send(Event::Steer { session, author, command }).await?;
            }
            return Ok(Reply::Nothing);
        }
        let choice = |folder: &PathBuf| {
            let above_root =
                roots.iter().find(|root| folder.starts_with(root)).and_then(|root| root.parent());
            let label = folder.strip_prefix(above_root.unwrap_or(Path::new(""))).unwrap_or(folder);
            let text = then(format!("{} {}", agent.name(), folder.display()));
            match is_new {
                true => (
                    t!("button.create", folder = label.display()).into(),
                    Command::NewInNewFolder(text),
                ),
                false => (label.display().to_string(), Command::New(text)),
            }
        };
        let question = if is_new { "new.make_folder" } else { "new.folder" };
        let mut card = notice("", t!(question, agent = agent.name(), folder = folder));
        card.notes.push(t!("new.other_folder", agent = agent.name()).into());
        Ok(Reply::choices(card, folders.iter().take(MAX_ENTRIES).map(choice)))
    }
}

/// Splits the text at the `--` in front of a first message. A phone's keyboard turns that into a
/// dash, and may join it to the message.
pub(super) fn split_message(text: &str) -> (&str, &str) {
    static SEPARATOR: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"(?:^|\s)(?:--|—|–)").expect("a valid pattern"));
    let mut parts = SEPARATOR.splitn(text, 2).map(str::trim);
    (parts.next().unwrap_or(""), parts.next().unwrap_or(""))
}

/// Lists the roots and the folders in them, the most recently changed first.
pub(super) fn recent_folders(roots: &[PathBuf]) -> Vec<PathBuf> {
    let entries = roots.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut folders = within(shown.map(|entry| entry.path()).chain(roots.iter().cloned()), roots);
    let changed = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
    folders
        .sort_by_cached_key(|folder| Reverse(changed(&folder.join(".git")).max(changed(folder))));
    folders
}

/// Finds the folders that `name` may mean: a path from a root, a path from a root's parent as on a
/// button, or an absolute path.
pub(super) fn folders_named(name: &str, roots: &[PathBuf]) -> Vec<PathBuf> {
    let name = shellexpand::tilde(name);
    let starts = roots.iter().flat_map(|root| root.ancestors().take(2));
    within(starts.map(|start| start.join(&*name)), roots)
}

/// Finds the folders that could be made for `name`. Each is directly in a folder under a root. A
/// name with a space is more likely a message that lacks its `--`.
fn possible_folders(name: &str, roots: &[PathBuf]) -> Vec<PathBuf> {
    let name = shellexpand::tilde(name);
    let path = Path::new(&*name);
    let is_plain = |last: &&str| !last.starts_with('.') && !last.contains(char::is_whitespace);
    let last = path.file_name().and_then(|last| last.to_str()).filter(is_plain);
    let Some((last, parent)) = last.zip(path.parent().and_then(Path::to_str)) else {
        return Vec::new();
    };
    let folders = folders_named(parent, roots).into_iter().map(|parent| parent.join(last));
    folders.filter(|folder| folder.symlink_metadata().is_err()).collect()
}

/// Keeps the folders that are still under a root once `..` and links have been followed.
fn within(paths: impl Iterator<Item = PathBuf>, roots: &[PathBuf]) -> Vec<PathBuf> {
    let real = paths.filter_map(|path| path.canonicalize().ok());
    let mut folders: Vec<PathBuf> = real
        .filter(|path| path.is_dir() && roots.iter().any(|root| path.starts_with(root)))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}
