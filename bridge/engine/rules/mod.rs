//! Rules decide about tool calls that a hook or a protocol has reported. This does no I/O.

mod forms;
mod irreversible;
mod paths;
mod pattern;
mod rule;
mod shell;
mod words;

use std::path::{Path, PathBuf};

pub use irreversible::Irreversible;
pub use paths::{OWN_FOLDER, WORKTREES, original_of};
use rule::CallPart;
pub use rule::{Action, Rule, matches};
use serde::{Deserialize, Serialize};

/// The name that the audit trail shows for a rule, in place of a person's service.
pub const SERVICE: &str = "rule";
/// More rules than this are too many to check on a button.
const MAX_SUGGESTED: usize = 5;

/// What an agent wants to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub tool: String,
    /// The command line of a shell call. It is empty where the agent has not said what it will run
    /// or touch.
    pub command: Option<String>,
    /// The files that the call touches, as absolute paths with links followed.
    pub paths: Vec<PathBuf>,
    /// Other names of those files. They count against a call, and never for it.
    pub aliases: Vec<PathBuf>,
    /// The whole call, for a person to read. It holds only what the agent has sent.
    pub detail: String,
    /// For an edit, the same as a diff of its file. This also holds lines that were read from there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The command is for a folder outside the session's, of which a rule knows nothing.
    pub is_elsewhere: bool,
    /// The agent has not said what the call's arguments are.
    pub is_partial: bool,
    /// The call leaves the agent's sandbox, or changes what the agent may do.
    pub widens_rights: bool,
    /// What the manifest says, if the tool is an app's. Only the bridge may fill this in.
    #[serde(skip)]
    pub declared: Option<Declared>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    pub title: String,
    /// The tool's names in MCP and in an agent's hook, by which a rule may also name it.
    pub other_names: Vec<String>,
    pub needs_approval: bool,
    pub is_irreversible: bool,
    pub is_built_in: bool,
}

impl ToolCall {
    /// Gives the text for a card.
    pub fn shown(&self) -> &str {
        self.diff.as_deref().unwrap_or(&self.detail)
    }

    /// Gives the tool's name for a person.
    pub fn title(&self) -> String {
        let declared = self.declared.as_ref();
        declared.map_or(self.tool.clone(), |own| format!("“{}” ({})", own.title, self.tool))
    }

    fn names(&self) -> Vec<&String> {
        let others = self.declared.iter().flat_map(|own| &own.other_names);
        others.chain([&self.tool]).collect()
    }
}

/// Where a call is made.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub folder: &'a Path,
    pub job: Option<&'a str>,
    pub conversation: &'a str,
}

/// What the rules say to a call, and why.
pub struct Ruling<'a> {
    pub action: Action,
    /// Each command or file of the call, with the strictest rule for it.
    pub parts: Vec<(String, Option<&'a Rule>)>,
    /// The reason why no rule can allow the call.
    pub obstacle: Option<Obstacle>,
    /// The rules that would allow the call, if some could.
    pub suggested: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("it is irreversible")]
    Irreversible,
    #[error("it widens the agent's own rights")]
    WidensRights,
    #[error("{0} is never allowed by a rule")]
    NotUnderstood(&'static str),
}

pub fn decide<'a>(
    call: &ToolCall,
    setting: CallSite,
    rules: &'a [Rule],
    irreversible: &Irreversible,
) -> Ruling<'a> {
    let script = call.command.as_deref().map(shell::parse);
    let targets: Vec<CallPart> = match &script {
        Some(script) => script.commands.iter().map(CallPart::Command).collect(),
        None => call.paths.iter().map(|path| CallPart::Path(path)).collect(),
    };
    let targets = if targets.is_empty() { vec![CallPart::Whole] } else { targets };
    let applying: Vec<&Rule> = rules.iter().filter(|rule| rule.applies(call, setting)).collect();
    let covers_alias = |rule: &Rule| {
        rule.action != Action::Allow
            && call.aliases.iter().any(|alias| rule.covers(&CallPart::Path(alias), setting))
    };
    let strictest = |target: &CallPart| {
        applying
            .iter()
            .copied()
            .filter(|rule| {
                rule.covers(target, setting)
                    || rule.covers_original(target, setting)
                    || covers_alias(rule)
            })
            .min_by_key(|rule| rule.action)
    };
    let found: Vec<Option<&Rule>> = targets.iter().map(strictest).collect();
    let is_free = call.declared.as_ref().is_some_and(|own| !own.needs_approval);
    // A tool that needs no approval may be given any words, as a note is.
    let is_irreversible = call.declared.as_ref().is_some_and(|own| own.is_irreversible)
        || !is_free && irreversible.is_call(call);
    let obstacle = match is_irreversible {
        true => Some(Obstacle::Irreversible),
        false if call.widens_rights => Some(Obstacle::WidensRights),
        false if call.is_elsewhere => Some(Obstacle::NotUnderstood("a command for another folder")),
        false => script.as_ref().and_then(|script| script.unclear).map(Obstacle::NotUnderstood),
    };
    let without_rule = if is_free { Action::Allow } else { Action::Ask };
    let verdict = found
        .iter()
        .map(|rule| rule.map_or(without_rule, |rule| rule.action))
        .min()
        .unwrap_or(Action::Ask);
    let action = if obstacle.is_some() { verdict.min(Action::Ask) } else { verdict };

    let is_open =
        obstacle.is_none() && found.iter().flatten().all(|rule| rule.action == Action::Allow);
    let lacking = targets.iter().zip(&found).filter(|(_, rule)| is_open && rule.is_none());
    let mut suggested: Vec<Rule> =
        lacking.map(|(target, _)| Rule::allowing(&call.tool, target, setting.folder)).collect();
    suggested.dedup();
    if suggested.len() > MAX_SUGGESTED {
        suggested.clear();
    }
    let names = targets.iter().map(|target| match target {
        CallPart::Command(command) => command.written.clone(),
        CallPart::Path(path) => path.display().to_string(),
        CallPart::Whole => call.tool.clone(),
    });
    Ruling { action, parts: names.zip(found).collect(), obstacle, suggested }
}

impl Ruling<'_> {
    /// Gives the rules that have made the decision, as text.
    pub fn reasons(&self) -> String {
        let deciding = self
            .parts
            .iter()
            .filter_map(|(_, rule)| rule.filter(|rule| rule.action == self.action));
        let mut reasons: Vec<String> = deciding.map(Rule::to_string).collect();
        reasons.dedup();
        // Only a manifest decides without a rule.
        if reasons.is_empty() { r#"approval = "none""#.into() } else { reasons.join(", ") }
    }
}

#[cfg(test)]
mod tests;
