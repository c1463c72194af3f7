//! Defines a rule, and what it matches.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::paths::{original_of, worktree_around};
use super::shell::SimpleCommand;
use super::{CallSite, ToolCall};

/// The decision of a rule. The strictest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Deny,
    #[default]
    Ask,
    Allow,
}

/// A rule matches a call if all of its conditions do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub action: Action,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub path: Option<String>,
    pub dir: Option<PathBuf>,
    pub job: Option<String>,
    /// The conversation that the rule is limited to. Only a card makes such a rule.
    #[serde(skip)]
    pub conversation: Option<String>,
}

/// One of the things that a call does.
pub(super) enum CallPart<'a> {
    Command(&'a SimpleCommand),
    Path(&'a Path),
    Whole,
}

impl Rule {
    /// Makes the narrowest useful rule that allows this part of a call.
    pub(super) fn allowing(tool: &str, target: &CallPart, folder: &Path) -> Rule {
        let exact = |text: &str| text.replace('\\', r"\\").replace('*', r"\*");
        let mut rule = Rule {
            action: Action::Allow,
            tool: Some(exact(tool)),
            dir: Some(folder.to_owned()),
            ..Rule::default()
        };
        match target {
            CallPart::Command(command) => rule.command = Some(exact(&command.written)),
            CallPart::Path(path) if !is_plainly_in(path, folder) => {
                rule.path = Some(globset::escape(&path.to_string_lossy()).replace('\\', r"\\"))
            }
            _ => {}
        }
        rule
    }

    pub(super) fn applies(&self, call: &ToolCall, setting: CallSite) -> bool {
        let is_like = |tool: &str| match tool {
            _ if self.action == Action::Allow => false,
            "Edit" => matches!(call.tool.as_str(), "Delete" | "Move"),
            "Bash" => call.command.as_ref().is_some_and(|command| !command.is_empty()),
            _ => false,
        };
        let is_named = |pattern: &str| call.names().iter().any(|name| matches(pattern, name));
        self.tool.as_ref().is_none_or(|pattern| is_named(pattern) || is_like(pattern))
            && self.dir.as_ref().is_none_or(|dir| setting.folder.starts_with(dir))
            && self
                .job
                .as_ref()
                .is_none_or(|pattern| setting.job.is_some_and(|job| matches(pattern, job)))
            && self.conversation.as_ref().is_none_or(|own| own == setting.conversation)
    }

    /// A rule that allows is read narrowly, and any other widely.
    pub(super) fn covers(&self, target: &CallPart, setting: CallSite) -> bool {
        let allows = self.action == Action::Allow;
        match (target, &self.command, &self.path) {
            (CallPart::Command(command), Some(pattern), None) => {
                let Some(pattern) = expression(pattern) else { return false };
                pattern.is_match(&command.written)
                    || !allows && command.forms().iter().any(|form| pattern.is_match(form))
            }
            (CallPart::Path(path), None, Some(pattern)) => {
                let base = self.dir.as_deref().unwrap_or(setting.folder);
                match path.strip_prefix(base) {
                    _ if pattern.starts_with('/') => is_path(pattern, path),
                    // The session's folder moves with a `cd`.
                    _ if !allows => is_path(&format!("**/{pattern}"), path),
                    Ok(within) if pattern.contains('/') => is_path(pattern, within),
                    within => {
                        within.is_ok()
                            && path
                                .file_name()
                                .is_some_and(|name| is_path(pattern, Path::new(name)))
                    }
                }
            }
            (CallPart::Path(path), None, None) => {
                !allows || self.dir.as_ref().is_none_or(|dir| is_plainly_in(path, dir))
            }
            // With `dir` alone, a rule allows files, and no shell or other tool.
            (_, None, None) => !allows || self.tool.is_some() || self.job.is_some(),
            _ => false,
        }
    }

    /// For a session in a worktree, each of its files stands for the one that it is a copy of.
    pub(super) fn covers_original(&self, target: &CallPart, setting: CallSite) -> bool {
        let CallPart::Path(path) = target else { return false };
        let originals = original_of(path).zip(original_of(setting.folder));
        worktree_around(path) == worktree_around(setting.folder)
            && originals.is_some_and(|(path, folder)| {
                self.covers(&CallPart::Path(&path), CallSite { folder: &folder, ..setting })
            })
    }

    /// Gives the reason why a rule from the configuration must be a mistake, if there is one.
    pub fn fault(&self) -> Option<String> {
        let patterns = [&self.tool, &self.command, &self.path, &self.job];
        match (&self.command, &self.path) {
            _ if patterns.iter().all(|pattern| pattern.is_none()) && self.dir.is_none() => {
                Some("a rule needs `tool`, `command`, `path`, `dir` or `job`".into())
            }
            _ if patterns.into_iter().flatten().any(|pattern| pattern.is_empty()) => {
                Some("a pattern must not be empty".into())
            }
            (Some(_), Some(_)) => {
                Some("`command` is for a shell and `path` for a file tool: make two rules".into())
            }
            (Some(command), _) if command.ends_with(":*") => Some(
                "a command's pattern has no colon before its star, as in \"cargo test*\"".into(),
            ),
            (Some(command), _)
                if command.contains("&&") || command.contains(" | ") || command.contains("; ") =>
            {
                Some("each command of a list is matched by itself: make a rule for each".into())
            }
            _ if self.tool.as_ref().is_some_and(|tool| tool.contains(['(', '|', ','])) => {
                Some("`tool` is one name, such as \"Bash\" or \"mcp__notes__*\"".into())
            }
            _ if matches!(self.tool.as_deref(), Some("Write" | "MultiEdit" | "NotebookEdit")) => {
                Some("every tool that writes a file is called \"Edit\" here".into())
            }
            (_, Some(path)) if path.split('/').any(|name| name == "..") => {
                Some("`path` cannot go up with `..`: start it with ~ or /".into())
            }
            (_, path) => GlobBuilder::new(path.as_ref()?)
                .build()
                .err()
                .map(|error| format!("`path`: {}", error.kind())),
        }
    }
}

/// A rule is shown as a table of the configuration.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table = toml::Value::try_from(self).map_err(|_| fmt::Error)?;
        let keys = ["action", "tool", "command", "path", "dir", "job"].into_iter();
        let pairs: Vec<String> =
            keys.filter_map(|key| Some(format!("{key} = {}", table.get(key)?))).collect();
        write!(f, "{{ {} }}", pairs.join(", "))
    }
}

/// Hidden files do not count, because they hold git's hooks and the agents' own permissions.
fn is_plainly_in(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder)
        .is_ok_and(|within| within.iter().all(|name| !name.to_string_lossy().starts_with('.')))
}

pub fn matches(pattern: &str, text: &str) -> bool {
    expression(pattern).is_some_and(|expression| expression.is_match(text))
}

/// Commands are full of brackets and question marks, so only `*` is special.
fn expression(pattern: &str) -> Option<Regex> {
    let expression = regex::escape(pattern)
        .replace(r"\\\\", r"\x5c")
        .replace(r"\\\*", r"\x2a")
        .replace(r"\*", ".*");
    Regex::new(&format!("(?s)^{expression}$")).ok()
}

fn is_path(pattern: &str, path: &Path) -> bool {
    GlobBuilder::new(pattern)
        .literal_separator(true)
        .build()
        .is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
