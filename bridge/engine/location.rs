//! A location is a folder on this machine or on a host.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The name of the host, or `None` for this machine.
    pub host: Option<String>,
    pub path: PathBuf,
}

impl Location {
    pub fn local(path: impl Into<PathBuf>) -> Self {
        Location { host: None, path: path.into() }
    }

    /// Reads the form that people see and that is stored: `/srv/app` or `build:/srv/app`.
    pub fn parse(text: &str) -> Self {
        match text.split_once(':').filter(|_| !text.starts_with('/')) {
            Some((host, path)) => Location { host: Some(host.to_owned()), path: path.into() },
            None => Location::local(text),
        }
    }

    /// Gives the path only if it is on this machine, so that no host's path is opened here.
    pub fn local_path(&self) -> Option<&Path> {
        self.host.is_none().then_some(&self.path)
    }

    /// Gives the last part of the path.
    pub fn folder_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or("")
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.host {
            Some(host) => write!(f, "{host}:{}", self.path.display()),
            None => self.path.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_before_the_path_is_a_host() {
        for (text, is_local) in [("/srv/a:b", true), ("build:/srv/a:b", false), ("", true)] {
            let location = Location::parse(text);
            assert_eq!(location.to_string(), text);
            assert_eq!(location.local_path().is_some(), is_local);
        }
    }
}
