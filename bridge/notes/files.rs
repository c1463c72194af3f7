//! Writes notes out as Markdown files, and reads such files in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::notes::{checked_path, file};

use super::Notes;
use crate::config::read_text;
use crate::settings_file;
use crate::store::NoteName;

/// What an export or an import has done. A file with a fault does not stop the others.
#[derive(Default)]
pub struct Tally {
    pub written: usize,
    pub unchanged: usize,
    pub faults: Vec<String>,
}

impl Tally {
    fn add(&mut self, has_written: Result<bool>) {
        match has_written {
            Ok(true) => self.written += 1,
            Ok(false) => self.unchanged += 1,
            Err(error) => self.faults.push(format!("{error:#}")),
        }
    }
}

impl Notes<'_> {
    pub async fn export(&self, folder: &Path, may_overwrite: bool) -> Result<Tally> {
        let mut tally = Tally::default();
        for path in self.store.note_paths("").await? {
            tally.add(self.export_note(&path, &folder.join(&path), may_overwrite).await);
        }
        Ok(tally)
    }

    /// A file that holds some version of the note has nothing to lose. Any other may have been edited.
    async fn export_note(&self, path: &str, target: &Path, may_overwrite: bool) -> Result<bool> {
        let note = self.get(NoteName::Path(path)).await?;
        let text = file::to_text(&note);
        if target.exists() {
            let old = read_text(target)?;
            if old == text {
                return Ok(false);
            }
            let versions = self.store.note_versions(&note.id, note.version, usize::MAX).await?;
            ensure!(
                may_overwrite || versions.iter().any(|own| file::to_text(own) == old),
                "{} has other text than its note: import it first, or add --overwrite",
                target.display()
            );
        }
        settings_file::replace(target, &text, None).map(|()| true)
    }

    /// Reads one file, or each `.md` file under a folder. A note that differs gets a new version.
    pub async fn import(&self, source: &Path) -> Result<Tally> {
        let is_folder = source.metadata().with_context(|| source.display().to_string())?.is_dir();
        let base = if is_folder { source } else { source.parent().unwrap_or(source) };
        let mut tally = Tally::default();
        for file in if is_folder { markdown_files(source)? } else { vec![source.to_owned()] } {
            tally.add(self.import_file(&file, file.strip_prefix(base)?).await);
        }
        Ok(tally)
    }

    async fn import_file(&self, source: &Path, name: &Path) -> Result<bool> {
        let text = read_text(source)?;
        let store = async {
            let path = checked_path(name.to_str().context("its name is not UTF-8")?)?;
            let note = file::from_text(&path, &text);
            self.change(NoteName::Path(&path), |_| Ok(note)).await
        };
        Ok(store.await.with_context(|| source.display().to_string())?.1)
    }
}

/// Hidden files belong to editors and to git. A link to a folder is not followed, as it may loop.
fn markdown_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') {
            continue;
        } else if entry.file_type()?.is_dir() {
            files.extend(markdown_files(&entry.path())?);
        } else if name.ends_with(".md") && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
