//! Writes notes out as Markdown files, and reads such files in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::notes::{KEPT_VERSIONS, Note, checked_path, file, memory};

use super::Notes;
use crate::config::read_text;
use crate::store::NoteName;
use crate::user_file;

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
        if target.exists() {
            let old = file::from_text(path, &read_text(target)?);
            if old.reads_as(&note) {
                return Ok(false);
            }
            ensure!(
                may_overwrite || self.has_had(&note, &old).await?,
                "{} has other text than its note: import it first, or add --overwrite",
                target.display()
            );
        }
        user_file::replace(target, &file::to_text(&note), None).map(|()| true)
    }

    /// Reads one file, or each Markdown file under a folder. A note that differs gets a new version.
    pub async fn import(&self, source: &Path) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut taken = HashSet::new();
        if source.metadata().with_context(|| source.display().to_string())?.is_dir() {
            for file in markdown_files(source)? {
                tally.add(self.import_file(&file, file.strip_prefix(source)?, &mut taken).await);
            }
        } else {
            tally.add(self.import_file(source, &self.name_of(source).await?, &mut taken).await);
        }
        Ok(tally)
    }

    /// A file from an export belongs to the note with the longest path that its own ends in.
    async fn name_of(&self, file: &Path) -> Result<PathBuf> {
        let whole = std::path::absolute(file)?;
        for end in
            (1..whole.iter().count()).map(|skipped| PathBuf::from_iter(whole.iter().skip(skipped)))
        {
            if let Ok(path) = checked_path(&end.to_string_lossy())
                && (memory::is_memory(&path) || self.get(NoteName::Path(&path)).await.is_ok())
            {
                return Ok(end);
            }
        }
        Ok(file.file_name().unwrap_or_default().into())
    }

    async fn import_file(
        &self,
        source: &Path,
        name: &Path,
        taken: &mut HashSet<String>,
    ) -> Result<bool> {
        let text = read_text(source)?;
        let store = async {
            let name = name.to_str().context("its name is not UTF-8")?;
            let path = checked_path(name.trim_end_matches(".markdown"))?;
            ensure!(
                taken.insert(path.to_lowercase()),
                "another file would be the same note: rename one"
            );
            let new = file::from_text(&path, &text);
            // The folder of an export still holds the old text of what agents have changed since.
            if let Some(note) = self.store.note(NoteName::Path(&path)).await? {
                if new.reads_as(&note) {
                    return Ok(false);
                }
                ensure!(
                    !self.has_had(&note, &new).await?,
                    "it is an earlier version of its note: export again, or restore that version with /notes"
                );
            }
            Ok(self.change(NoteName::Path(&path), |_| Ok(new)).await?.1)
        };
        store.await.with_context(|| source.display().to_string())
    }

    async fn has_had(&self, note: &Note, text: &Note) -> Result<bool> {
        let versions =
            self.store.note_versions(&note.id, note.version, KEPT_VERSIONS as usize).await?;
        Ok(versions.iter().any(|own| text.reads_as(own)))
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
        } else if (name.ends_with(".md") || name.ends_with(".markdown")) && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
