//! Values as people write them. Each is checked while it is read, so that an error has a line.

use std::net::SocketAddr;
use std::path::PathBuf;

use regex::Regex;
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

/// A path, which may start with `~`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Folder(pub PathBuf);

/// A user, chat or channel, in quotes or not.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Id(pub i64);

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Token(pub Option<SecretString>);

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ApiUrl(pub Url);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl Folder {
    pub fn expand(text: &str) -> Self {
        Folder(shellexpand::tilde(text).as_ref().into())
    }
}

impl TryFrom<String> for Folder {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim() {
            "" => Err("the path is empty"),
            path if path.starts_with('$') => {
                Err("variables are not expanded: start the path with ~ or /")
            }
            path => Ok(Folder::expand(path)),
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
