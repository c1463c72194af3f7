//! These types hold values as people write them. Each is checked while it is read, so that an error
//! has a line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};
use regex::Regex;
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

/// A path, which may start with `~`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ConfigPath(pub PathBuf);

/// The id of a user, chat or channel, in quotes or not.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Id(pub i64);

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Token(pub Option<SecretString>);

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ApiUrl(pub Url);

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl ConfigPath {
    pub fn expand(text: &str) -> Self {
        ConfigPath(shellexpand::tilde(text).as_ref().into())
    }
}

impl TryFrom<String> for ConfigPath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim() {
            "" => Err("the path is empty"),
            path if path.starts_with('$') => {
                Err("variables are not expanded: start the path with ~ or /")
            }
            path => Ok(ConfigPath::expand(path)),
        }
    }
}

impl TryFrom<toml::Value> for Id {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let number = value.as_integer().or_else(|| value.as_str()?.trim().parse().ok());
        number
            .filter(|number| *number != 0)
            .map(Id)
            .ok_or("an id is a number such as 42, not a name")
    }
}

impl Token {
    /// Takes the token from the environment if the file has none.
    pub fn or_from(&mut self, variable: &str) -> anyhow::Result<()> {
        if let (None, Ok(text)) = (&self.0, std::env::var(variable)) {
            *self =
                Token::try_from(text).map_err(|cause| anyhow::anyhow!("{variable}: {cause}"))?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Token {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let token = text.trim();
        let token = token.strip_prefix("Bot ").unwrap_or(token);
        if !token.chars().all(|c| c.is_ascii_alphanumeric() || ":._-".contains(c)) {
            return Err(
                "the token holds a space or another character that no token has: copy it again",
            );
        }
        Ok(Token((!token.is_empty()).then(|| token.into())))
    }
}

impl TryFrom<String> for ApiUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(ApiUrl).ok_or("this must be an address that starts with http:// or https://")
    }
}

impl TryFrom<String> for Listen {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim().replace("localhost:", "127.0.0.1:").parse::<SocketAddr>() {
            Ok(address) if address.ip().is_loopback() => Ok(Listen(address)),
            Ok(_) => Err(
                "the page is not encrypted, so it listens on loopback only: use 127.0.0.1 and a tunnel",
            ),
            Err(_) => Err("this must be an address and a port, such as 127.0.0.1:7468"),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The first lines of the error quote the pattern, which may itself be a secret.
        let cause = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or("").replace("error: ", "")
        };
        Regex::new(&text)
            .map(Pattern)
            .map_err(|error| format!("not a regular expression: {}", cause(error)))
    }
}

/// A duration, in seconds.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Seconds(pub i64);

/// Hours of the day by this machine's clock, as in `23:00-07:00`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Hours(Time, Time);

pub fn seconds(text: &str) -> Result<i64, &'static str> {
    let span = text
        .trim()
        .parse::<Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let seconds = span.ok().map(|duration| duration.as_secs()).filter(|seconds| *seconds > 0);
    seconds.ok_or(
        "a duration is at least a second, with its unit, as in \"90s\", \"45m\" or \"1h30m\"",
    )
}

impl TryFrom<String> for Seconds {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        seconds(&text).map(Seconds)
    }
}

impl Hours {
    pub fn cover(self, now: i64) -> bool {
        let time = Timestamp::from_second(now)
            .unwrap_or_default()
            .to_zoned_datetime(TimeZone::system())
            .time();
        let Hours(start, end) = self;
        // Equal ends, as in "00:00-24:00", mean the whole day.
        if start < end { start <= time && time < end } else { start <= time || time < end }
    }
}

impl TryFrom<String> for Hours {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hours =
            text.split_once(['-', '–', '~']).and_then(|(start, end)| time(start).zip(time(end)));
        hours.map(|(start, end)| Hours(start, end)).ok_or("write the hours as in \"23:00-07:00\"")
    }
}

fn time(text: &str) -> Option<Time> {
    Time::strptime("%H:%M", text.trim().replace("24:00", "00:00")).ok()
}

/// A time of day by this machine's clock, as in `08:00`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct TimeOfDay(Time);

impl TimeOfDay {
    /// Gives the latest moment with this time of day that is not after `now`.
    pub fn last_before(self, now: i64) -> Option<i64> {
        let zone = TimeZone::system();
        let today = Timestamp::from_second(now).ok()?.to_zoned_datetime(zone.clone()).date();
        let on = |day: Date| Some(zone.to_timestamp(day.to_datetime(self.0)).ok()?.as_second());
        on(today).filter(|at| *at <= now).or_else(|| on(today.yesterday().ok()?))
    }
}

impl TryFrom<toml::Value> for TimeOfDay {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().and_then(time).map(TimeOfDay).ok_or("write a time of day, as in \"08:00\"")
    }
}

/// A duration that may be zero, as in `0s`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Pause(pub Duration);

impl TryFrom<toml::Value> for Pause {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value.as_str().unwrap_or("").trim() {
            text if matches!(text, "0" | "0s") || value.as_integer() == Some(0) => {
                Ok(Pause(Duration::ZERO))
            }
            text => seconds(text).map(|seconds| Pause(Duration::from_secs(seconds as u64))),
        }
    }
}

/// A name that can be typed after a command.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Word(pub String);

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [word] => Ok(Word(word.to_owned())),
            _ => Err("this name must be one word"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Hours;

    #[test]
    fn hours_from_midnight_to_midnight_cover_the_whole_day() {
        let hours = Hours::try_from("00:00-24:00".to_owned()).unwrap();
        assert!((0..24).all(|hour| hours.cover(hour * 3600)));
    }
}
