//! Puts times, modes and people into the words that a card shows.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use pane_parser::{Mode, State};
use rust_i18n::{Backend, t};

/// The words in `locales/`, for a crate that uses `t!` and has no catalogue of its own.
pub struct Catalogue;

impl Backend for Catalogue {
    fn available_locales(&self) -> Vec<Cow<'_, str>> {
        crate::_RUST_I18N_BACKEND.available_locales()
    }

    fn translate(&self, locale: &str, key: &str) -> Option<Cow<'_, str>> {
        crate::_RUST_I18N_BACKEND.translate(locale, key)
    }

    fn messages_for_locale(&self, locale: &str) -> Option<Vec<(Cow<'_, str>, Cow<'_, str>)>> {
        crate::_RUST_I18N_BACKEND.messages_for_locale(locale)
    }
}

/// Formats a time, as in `2027-01-05 03:00 KST`.
pub fn moment(time: i64, zone: &TimeZone) -> String {
    let time = Timestamp::from_second(time).unwrap_or_default();
    time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// Formats a duration, as in `40s`, `12m` or `1h30m`.
pub fn span(seconds: i64) -> String {
    match (seconds / 3600, seconds / 60 % 60) {
        (..=0, ..=0) => t!("span.seconds", seconds = seconds.max(0)),
        (..=0, minutes) => t!("span.minutes", minutes = minutes),
        (hours, 0) => t!("span.hours", hours = hours),
        (hours, minutes) => t!("span.both", hours = hours, minutes = minutes),
    }
    .into()
}

/// Gives the first line of a text, with an ellipsis if anything is left out. Mask the text first.
pub fn first_line(text: &str, limit: usize) -> String {
    let text = text.trim();
    let line: String = text.chars().take_while(|c| *c != '\n').take(limit).collect();
    if line.len() < text.len() { format!("{}…", line.trim_end()) } else { line }
}

pub fn mode_name(mode: Option<Mode>) -> String {
    t!(format!("mode.{}", serde_json::json!(mode).as_str().unwrap_or("other"))).into()
}

pub fn state_name(state: &State) -> &'static str {
    match state {
        State::Prompt(_) => "prompt",
        State::Working => "working",
        State::Idle => "idle",
        State::Unknown => "unknown",
    }
}

/// Names a person and their service. People on the page and the command line have no names.
pub fn who(name: &str, service: &str) -> String {
    let service = t!(format!("service.{service}"));
    if name.is_empty() { service.into() } else { format!("{name} ({service})") }
}

/// Gives the name that a variant without fields has in JSON, in the store and in the catalogue.
pub fn variant_name(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    use regex::Regex;

    const CATALOGUE: &str = include_str!("locales/words.yml");

    fn keys() -> Vec<&'static str> {
        let keys = CATALOGUE.lines().filter(|line| line.starts_with(char::is_lowercase));
        keys.filter_map(|line| Some(line.split_once(':')?.0)).collect()
    }

    fn sources(folder: &Path) -> Vec<PathBuf> {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
    }

    #[test]
    fn both_languages_have_every_key_with_the_same_blanks() {
        let blank = Regex::new(r"%\{\w+\}").unwrap();
        assert!(keys().len() > 100);
        for key in keys() {
            let [en, ko] = ["en", "ko"].map(|language| {
                let text = crate::_RUST_I18N_BACKEND.translate(language, key);
                let text = text.unwrap_or_else(|| panic!("{key} is missing in {language}"));
                blank
                    .find_iter(&text)
                    .map(|found| found.as_str().to_owned())
                    .collect::<BTreeSet<_>>()
            });
            assert_eq!(en, ko, "{key}");
        }
    }

    #[test]
    fn the_masker_leaves_our_own_words_alone() {
        for (key, language) in keys().into_iter().flat_map(|key| [(key, "en"), (key, "ko")]) {
            let text = crate::_RUST_I18N_BACKEND.translate(language, key).unwrap();
            assert_eq!(crate::secrets::Masker::default().mask(&text), text, "{key}");
        }
    }

    #[test]
    fn every_key_in_the_source_is_in_the_catalogue() {
        let used = Regex::new(r#"\bt!\(\s*(?:if [^"]*)?"([\w.]+)"(?:\s*\} else \{\s*"([\w.]+)")?"#)
            .unwrap();
        let known = keys();
        for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) {
            let source = std::fs::read_to_string(&path).unwrap();
            for key in
                used.captures_iter(&source).flat_map(|found| [found.get(1), found.get(2)]).flatten()
            {
                assert!(known.contains(&key.as_str()), "{}: {}", path.display(), key.as_str());
            }
        }
    }
}
