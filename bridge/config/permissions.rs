//! The entries of `allow` say who may decide, and each `[[rule]]` decides without a person.

use std::path::{Path, PathBuf};

use bots::UserId;
use engine::rules::{Action, Irreversible, Rule};
use engine::scope::{Can, Scope};
use serde::Deserialize;

use super::values::{ConfigPath, Id};
use super::{Config, resolve};

/// An entry of `allow`: a user's id, or a table with the id and limits on what the user may do.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct User(UserKeys);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserKeys {
    id: Id,
    #[serde(default)]
    can: Can,
    folders: Option<Vec<ConfigPath>>,
}

#[derive(Deserialize)]
#[serde(try_from = "Rule")]
pub(super) struct CheckedRule(Rule);

impl TryFrom<toml::Value> for User {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value.is_table() {
            true => value.try_into().map(User).map_err(|error| error.message().to_owned()),
            false => Ok(User(UserKeys { id: Id::try_from(value)?, can: Can::All, folders: None })),
        }
    }
}

impl TryFrom<Rule> for CheckedRule {
    type Error = String;

    fn try_from(mut rule: Rule) -> Result<Self, String> {
        // A space at either end would keep a rule that denies from ever matching.
        for pattern in
            [&mut rule.tool, &mut rule.command, &mut rule.path, &mut rule.job].into_iter().flatten()
        {
            *pattern = pattern.trim().to_owned();
        }
        rule.dir = rule
            .dir
            .map(|dir| ConfigPath::try_from(dir.to_string_lossy().into_owned()))
            .transpose()?
            .map(|dir| dir.0);
        if rule.path.as_ref().is_some_and(|path| path.starts_with('$')) {
            return Err("variables are not expanded: start the path with ~ or /".into());
        }
        rule.path = rule.path.map(|path| {
            // HOME may end in a slash.
            let path = shellexpand::tilde(path.trim_start_matches("./")).replace("//", "/");
            format!("{path}{}", if path.ends_with('/') { "**" } else { "" })
        });
        rule.fault().map_or(Ok(CheckedRule(rule)), Err)
    }
}

impl Config {
    pub fn rules(&self) -> Vec<Rule> {
        let real = |dir: &PathBuf| resolve(&self.folder.join(dir));
        let mut rules = Vec::new();
        for CheckedRule(rule) in &self.rule {
            let written = Rule { dir: rule.dir.as_ref().map(real), ..rule.clone() };
            let followed = Rule { path: rule.path.as_deref().map(real_pattern), ..written.clone() };
            // A repository can bring a link, so a link must never widen what is allowed.
            let is_needed = rule.action != Action::Allow && followed != written;
            rules.extend([written].into_iter().chain(is_needed.then_some(followed)));
        }
        rules
    }

    pub fn irreversible(&self) -> Irreversible {
        Irreversible(self.irreversible.patterns.iter().map(|pattern| pattern.0.clone()).collect())
    }

    pub(super) fn scopes(&self, users: &[User]) -> Vec<(UserId, Scope)> {
        let real = |folders: &Vec<ConfigPath>| {
            folders.iter().map(|folder| resolve(&self.folder.join(&folder.0))).collect()
        };
        users
            .iter()
            .map(|User(user)| {
                (
                    UserId(user.id.0.to_string()),
                    Scope { can: user.can, folders: user.folders.as_ref().map(real) },
                )
            })
            .collect()
    }
}

/// Files are matched with their links followed, so the plain start of a pattern is followed too.
fn real_pattern(pattern: &str) -> String {
    let special = pattern.find(['*', '?', '[', '{', '\\']);
    let end = special.map_or(pattern.len(), |at| pattern[..at].rfind('/').unwrap_or(0));
    match pattern.split_at(end) {
        (plain, rest) if plain.starts_with('/') => {
            globset::escape(&resolve(Path::new(plain)).to_string_lossy()) + rest
        }
        _ => pattern.to_owned(),
    }
}
