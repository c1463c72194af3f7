//! A finding is what a reviewer, a check or a comment says is wrong with a pipeline's work.

use serde::{Deserialize, Serialize};

use crate::secrets::{Maskable, Masker};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub title: String,
    pub severity: Option<String>,
    pub file: Option<String>,
    pub line: Option<u64>,
    pub scenario: Option<String>,
    #[serde(default)]
    pub source: Source,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Source {
    #[default]
    Reviewer,
    /// A check has not passed on this commit. GitHub Actions has a log of the run with this id.
    Check {
        commit: String,
        run: Option<u64>,
        has_failed: bool,
    },
    Comment {
        id: String,
        is_by_stranger: bool,
    },
}

impl Finding {
    /// The key is the same when the same thing is found again.
    pub fn key(&self) -> String {
        match &self.source {
            Source::Reviewer => format!("{:?} {}", self.file, self.title.to_lowercase()),
            Source::Check { commit, .. } => format!("{commit} {}", self.title),
            Source::Comment { id, .. } => id.clone(),
        }
    }

    pub fn is_by_stranger(&self) -> bool {
        matches!(self.source, Source::Comment { is_by_stranger: true, .. })
    }

    pub fn location(&self) -> Option<String> {
        let file = self.file.as_ref().filter(|file| !file.is_empty())?;
        Some(self.line.map_or(file.clone(), |line| format!("{file}:{line}")))
    }
}

impl Maskable for Finding {
    fn mask_with(&mut self, masker: &Masker) {
        self.title.mask_with(masker);
        for text in [&mut self.severity, &mut self.file, &mut self.scenario] {
            text.mask_with(masker);
        }
    }
}
