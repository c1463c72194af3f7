//! This module loads profiles: data on what each program looks like and how it takes keys.

mod pattern;
mod schema;

use once_cell::sync::Lazy;
pub(crate) use pattern::{Pattern, with_common_letters};
pub use schema::Fallback;
pub(crate) use schema::{Digit, InputRules, Keys, Profile};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::facts::Facts;
use crate::screen::Screen;

/// The profile that every other is laid over, and that reads unknown programs.
const GENERAL: &str = "general";

const BUILT_IN: [(&str, &str); 13] = [
    (GENERAL, include_str!("../../profiles/general.toml")),
    ("claude-code", include_str!("../../profiles/claude-code.toml")),
    ("codex", include_str!("../../profiles/codex.toml")),
    ("gemini", include_str!("../../profiles/gemini.toml")),
    ("opencode", include_str!("../../profiles/opencode.toml")),
    ("copilot", include_str!("../../profiles/copilot.toml")),
    ("qwen", include_str!("../../profiles/qwen.toml")),
    ("crush", include_str!("../../profiles/crush.toml")),
    ("pi", include_str!("../../profiles/pi.toml")),
    ("aider", include_str!("../../profiles/aider.toml")),
    ("inquirer", include_str!("../../profiles/inquirer.toml")),
    ("clack", include_str!("../../profiles/clack.toml")),
    ("git", include_str!("../../profiles/git.toml")),
];

/// A program is recognised by the bottom of its screen: what is further up may be anyone's output.
const RECOGNISED_BYTES: usize = 4096;

/// A profile could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct ProfileError {
    /// The line of the fault, from 1.
    pub line: usize,
    /// A description of the fault.
    pub cause: String,
}

/// A set of program profiles.
#[derive(Clone, Debug)]
pub struct Profiles {
    /// Each profile's id and its own keys. The general one comes first.
    sources: Vec<(String, Table)>,
    resolved: Vec<Profile>,
}

impl Profiles {
    /// Returns the profiles that come with this crate.
    pub fn built_in() -> &'static Profiles {
        static PROFILES: Lazy<Profiles> = Lazy::new(|| {
            let parse = |(id, text): (&str, &str)| {
                (id.to_owned(), with_common_letters(text).parse().expect("TOML"))
            };
            Profiles::resolve(BUILT_IN.map(parse).into()).expect("valid built-in profiles")
        });
        &PROFILES
    }

    /// Returns these profiles and one more, given as TOML. If `id` is already taken, the new keys
    /// are laid over that profile's.
    pub fn with(&self, id: &str, text: &str) -> Result<Profiles, ProfileError> {
        let line_at = |offset: usize| text.get(..offset).unwrap_or("").matches('\n').count() + 1;
        let locate = |error: toml::de::Error| ProfileError {
            line: line_at(error.span().map_or(0, |span| span.start)),
            cause: error.message().into(),
        };
        // The profile is read on its own first, because a fault has no line once it is merged.
        let own: Profile = toml::from_str(text).map_err(locate)?;
        let table: Table = text.parse().map_err(locate)?;
        if let Some(offset) = oversized_pattern(DeTable::parse(text).map_err(locate)?.get_ref()) {
            let cause = "bad pattern: it is too large".into();
            return Err(ProfileError { line: line_at(offset), cause });
        }
        let mut sources = self.sources.clone();
        match sources.iter_mut().find(|(known, _)| known == id) {
            Some((_, known)) => lay_over(known, &table),
            None if own.recognise.command.is_set() || own.recognise.screen.is_set() => {
                // The new profile goes ahead of the built-in ones, so that it wins a tie.
                sources.insert(1, (id.to_owned(), table));
            }
            None => {
                let cause = "a new profile needs `command` or `screen` under [recognise]".into();
                return Err(ProfileError { line: 1, cause });
            }
        }
        Profiles::resolve(sources).map_err(locate)
    }

    fn resolve(sources: Vec<(String, Table)>) -> Result<Profiles, toml::de::Error> {
        let mut resolved = Vec::new();
        for (id, own) in &sources {
            let mut table = sources[0].1.clone();
            table.insert("name".into(), id.as_str().into());
            lay_over(&mut table, own);
            resolved.push(table.try_into()?);
        }
        Ok(Profiles { sources, resolved })
    }

    pub(crate) fn general(&self) -> &Profile {
        &self.resolved[0]
    }

    /// Returns the profile of the program in the pane, if any, and whether its process is surely
    /// there.
    pub(crate) fn recognise(&self, screen: &Screen, facts: &Facts) -> Option<(&Profile, bool)> {
        let programs = &self.resolved[1..];
        let command = facts.current_command.as_deref().unwrap_or("");
        if let Some(profile) = programs.iter().find(|p| p.recognise.command.matches(command)) {
            return Some((profile, true));
        }
        // A script that has started an agent is the pane's command itself. An agent that another
        // program has started may be that program's tool.
        let agents = || programs.iter().filter(|p| p.status.waits_otherwise);
        let agent_of = |name: &String| agents().find(|p| p.recognise.command.matches(name));
        let is_program =
            |name: &&String| *name != "script" && !self.general().status.shells.matches(name);
        if let Some(profile) = facts.foreground().iter().find(is_program).and_then(agent_of) {
            return Some((profile, true));
        }
        let text = screen.text();
        let bottom = &text[text.ceil_char_boundary(text.len().saturating_sub(RECOGNISED_BYTES))..];
        let lowest_mark = |p: &Profile| Some(p.recognise.screen.find_last(bottom)?.end());
        let marked = programs.iter().rev().filter_map(|p| Some((p, lowest_mark(p)?)));
        let marked = marked.max_by_key(|(_, end)| *end).map(|(profile, _)| profile);
        // Agents copy each other's wording, and the script's name or the title tells them apart.
        // Neither is proof, so the screen must show that agent, or one that it resembles.
        let is_agents_screen = |named: &&Profile| match marked {
            Some(marked) => {
                named.recognise.resembles.matches(&marked.name)
                    || marked.status.waits_otherwise && lowest_mark(named).is_some()
            }
            None => named.status.input_box.matches(text),
        };
        let titled =
            agents().find(|p| p.recognise.title.matches(facts.title.as_deref().unwrap_or("")));
        let script = facts.tty.as_ref().and_then(|tty| tty.node_script.as_deref()).unwrap_or("");
        // A wrapper's name may start with that of an agent which it does not run.
        let is_whole = |p: &&Profile| p.recognise.command.part_of(script) == Some(script);
        let named = agents().find(is_whole).into_iter().chain(titled).find(is_agents_screen);
        named.or(marked).map(|profile| (profile, false))
    }
}

/// Returns the offset of a pattern that parses but cannot be compiled, and so would silently match
/// nothing.
fn oversized_pattern(table: &DeTable) -> Option<usize> {
    table.values().find_map(|value| match value.get_ref() {
        DeValue::Table(inner) => oversized_pattern(inner),
        DeValue::String(source) => Pattern::is_too_large(source).then(|| value.span().start),
        _ => None,
    })
}

fn lay_over(base: &mut Table, overrides: &Table) {
    for (key, value) in overrides {
        match (base.get_mut(key), value) {
            (Some(Value::Table(base)), Value::Table(inner)) => lay_over(base, inner),
            _ => _ = base.insert(key.clone(), value.clone()),
        }
    }
}
