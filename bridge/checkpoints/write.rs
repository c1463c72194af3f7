//! This module carries out an undo. Each file is replaced in one step, so a crash leaves it old or
//! new.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cap_std::ambient_authority;
use cap_std::fs::{
    Dir, DirBuilder, DirBuilderExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt,
};
use rust_i18n::t;

use super::checkpoint::{own_metadata, stamp};
use super::patch::{EXECUTABLE, LINK, Version};
use super::permissions::Modes;
use super::undo::{UndoStep, seal};
use super::{CheckpointRepo, TurnRecord, UndoPlan};

const OTHERS_READ: u32 = 0o044;

impl CheckpointRepo {
    /// Writes the plan, and removes the folders that end up empty, except the session's own.
    pub fn write(&self, plan: &UndoPlan, session_folder: &Path) -> Result<()> {
        let checkout_root = Dir::open_ambient_dir(self.checkout_root(), ambient_authority())?;
        let modes = self.modes(plan.modes_at);
        // A deleted file may make way for a folder.
        let (deletions, writes): (Vec<&UndoStep>, _) =
            plan.steps.iter().partition(|step| step.wanted.is_none());
        for step in deletions {
            self.check(step)?;
            checkout_root.remove_file(&step.path).with_context(|| step.path.clone())?;
            let folders = Path::new(&step.path).ancestors().skip(1);
            let mut folders = folders.take_while(|folder| {
                !session_folder.starts_with(self.checkout_root().join(folder))
            });
            _ = folders.try_for_each(|folder| checkout_root.remove_dir(folder));
        }
        for (step, wanted) in
            writes.into_iter().filter_map(|step| Some((step, step.wanted.as_ref()?)))
        {
            let path = Path::new(&step.path);
            let unfinished = unfinished(&step.path, &plan.seal());
            let written = self
                .prepare(
                    &checkout_root,
                    wanted,
                    &unfinished,
                    &modes,
                    plan.changed_modes.get(&step.path),
                )
                .and_then(|()| self.check(step))
                .and_then(|()| {
                    remove_empty_folders(&checkout_root, path);
                    Ok(checkout_root.rename(&unfinished, &checkout_root, path)?)
                });
            written
                .inspect_err(|_| _ = checkout_root.remove_file(&unfinished))
                .with_context(|| step.path.clone())?;
        }
        Ok(())
    }

    /// Removes the unfinished files that a crash in the middle of this undo has left.
    pub fn clear_up(&self, undo: &TurnRecord) -> Result<()> {
        let checkout_root = Dir::open_ambient_dir(self.checkout_root(), ambient_authority())?;
        for change in undo.changes(self, false)? {
            _ = checkout_root
                .remove_file(unfinished(change.path(), &seal(&undo.start.tree, &undo.end)));
        }
        Ok(())
    }

    fn prepare(
        &self,
        checkout_root: &Dir,
        wanted: &Version,
        unfinished: &Path,
        modes: &Modes,
        changed_mode: Option<&(u32, u32)>,
    ) -> Result<()> {
        let content = self.read(&wanted.blob)?;
        make_folders(checkout_root, Path::new(&wanted.path), modes)?;
        _ = checkout_root.remove_file(unfinished);
        if wanted.mode == LINK {
            return Ok(checkout_root.symlink_contents(OsStr::from_bytes(&content), unfinished)?);
        }
        let is_executable = wanted.mode == EXECUTABLE;
        let default_mode = if is_executable { 0o777 } else { 0o666 };
        let mut options = OpenOptions::new();
        options.write(true).create_new(true).mode(default_mode);
        let mut file = checkout_root.open_with(unfinished, &options)?;
        let present = checkout_root.symlink_metadata(&wanted.path).ok().filter(|old| old.is_file());
        let present = present.map(|old| old.permissions().mode() & 0o777);
        let earlier = modes.get(Path::new(&wanted.path)).copied();
        let kept = match (present, earlier, changed_mode) {
            (Some(present), _, Some((before, after))) if present == *after => Some(*before),
            // Others get no right that a private file has denied them.
            (Some(present), Some(earlier), _) if earlier & OTHERS_READ != OTHERS_READ => {
                Some(present & (earlier | 0o700))
            }
            _ => present.or(earlier),
        };
        if let Some(old) = kept {
            let mode = match (old & 0o100 != 0, is_executable) {
                (true, false) => old & 0o666,
                (false, true) => old | (old & 0o444) >> 2,
                _ => old,
            };
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        file.write_all(&content)?;
        Ok(file.sync_data()?)
    }

    /// Fails if the file has changed since the plan was made. An editor may save it while the
    /// others are being written.
    fn check(&self, step: &UndoStep) -> Result<()> {
        let now = own_metadata(self.checkout_root(), &step.path).filter(|data| !data.is_dir());
        ensure!(now.as_ref().map(stamp) == step.stamp, t!("undo.just_changed").into_owned());
        Ok(())
    }
}

/// Gives the path that a file has while it is being written.
fn unfinished(path: &str, seal: &str) -> PathBuf {
    Path::new(path).with_file_name(format!(".panetap-{seal}"))
}

/// Creates the missing folders above `file`.
fn make_folders(checkout_root: &Dir, file: &Path, modes: &Modes) -> std::io::Result<()> {
    let above =
        file.parent().filter(|folder| *folder != Path::new("") && !checkout_root.is_dir(folder));
    let Some(folder) = above else { return Ok(()) };
    make_folders(checkout_root, folder, modes)?;
    let earlier = modes.get(folder).map(|mode| mode | 0o700);
    checkout_root.create_dir_with(folder, DirBuilder::new().mode(earlier.unwrap_or(0o777)))?;
    // A restored folder gets its earlier mode, whatever the umask is.
    earlier
        .map_or(Ok(()), |mode| checkout_root.set_permissions(folder, Permissions::from_mode(mode)))
}

fn remove_empty_folders(checkout_root: &Dir, path: &Path) {
    if checkout_root.symlink_metadata(path).is_ok_and(|data| data.is_dir()) {
        for entry in checkout_root.read_dir(path).into_iter().flatten().flatten() {
            remove_empty_folders(checkout_root, &path.join(entry.file_name()));
        }
        _ = checkout_root.remove_dir(path);
    }
}
