//! Moves files to and from a session's folder. cap-std keeps every name and link within that
//! folder.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use bots::{Card, File, MAX_FILE_BYTES};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use engine::rules::OWN_FOLDER;
use engine::secrets::Masker;
use engine::tag;
use rust_i18n::t;
use unicode_normalization::UnicodeNormalization;

use crate::config::Config;

const INBOX: &str = "inbox";
/// The most characters of a file's name that are kept. They are taken from its end, which says what
/// kind of file it is.
const NAME_CHARS: usize = 50;
const ID_CHARS: usize = 6;

/// A file that a person has sent.
#[derive(Clone)]
pub struct Received {
    pub name: String,
    pub content: Vec<u8>,
}

pub fn too_large() -> String {
    t!("file.too_large", limit = MAX_FILE_BYTES / 1_000_000).into()
}

/// Saves the file in the inbox, and gives its path relative to `folder`. `id` sets it apart from
/// other files of the same name.
pub fn save(folder: &Path, id: &str, file: &Received) -> Result<PathBuf> {
    // The name goes into a message to the agent, and may end up in a command. It is normalised
    // because macOS decomposes Korean names, while the agent would write them composed.
    let plain =
        file.name.nfc().map(|c| if c.is_alphanumeric() || ".-".contains(c) { c } else { '_' });
    let name: String = plain.skip(file.name.nfc().count().saturating_sub(NAME_CHARS)).collect();
    let write = || -> std::io::Result<PathBuf> {
        let path = make_own_folder(folder, INBOX)?.join(format!("{}-{name}", &tag(id)[..ID_CHARS]));
        let folder = Dir::open_ambient_dir(folder, ambient_authority())?;
        // A service may deliver the same message twice.
        _ = folder.remove_file(&path);
        create(&folder, &path)?.write_all(&file.content).map(|()| path)
    };
    write().with_context(|| t!("file.not_saved").into_owned())
}

/// Creates a folder for panetap, which git ignores, inside the user's folder `within`. Gives its
/// path relative to `within`.
pub fn make_own_folder(within: &Path, name: &str) -> std::io::Result<PathBuf> {
    let within = Dir::open_ambient_dir(within, ambient_authority())?;
    let path = Path::new(OWN_FOLDER).join(name);
    within.create_dir_all(&path)?;
    if let Ok(mut ignore) = create(&within, &Path::new(OWN_FOLDER).join(".gitignore")) {
        ignore.write_all(b"*\n")?;
    }
    Ok(path)
}

fn create(folder: &Dir, path: &Path) -> std::io::Result<cap_std::fs::File> {
    folder.open_with(path, OpenOptions::new().write(true).create_new(true).mode(0o600))
}

/// Attaches the file `name`, which must be within `folder`, to the card.
pub async fn attach(card: &mut Card, folder: PathBuf, name: String, config: &Config) -> Result<()> {
    let masker = config.masker();
    let is_private = config.privacy()?;
    let (file, is_masked) =
        tokio::task::spawn_blocking(move || fetch(&folder, &name, is_private, &masker)).await??;
    card.notes.extend(is_masked.then(|| t!("file.masked").into()));
    card.question.clone_from(&file.name);
    put_on(card, file);
    Ok(())
}

pub fn put_on(card: &mut Card, file: File) {
    card.file = Some(file);
    card.unattached_note = t!("file.unattached").into();
}

/// Gives the file, and whether anything in it has been masked.
fn fetch(
    folder: &Path,
    name: &str,
    is_private: impl Fn(&Path) -> bool,
    masker: &Masker,
) -> Result<(File, bool)> {
    let name = name.trim_matches(['`', '"', '\'']);
    let not_found = |_| anyhow!(t!("file.not_found", path = name).into_owned());
    let within = Dir::open_ambient_dir(folder, ambient_authority()).map_err(not_found)?;
    let path = Path::new(name).strip_prefix(folder).unwrap_or(Path::new(name));
    let path = within.canonicalize(path).map_err(not_found)?;
    if is_private(&folder.join(&path)) {
        bail!(t!("file.private").into_owned());
    }
    // Without `O_NONBLOCK`, opening a named pipe would block forever.
    let file = within
        .open_with(&path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))
        .map_err(not_found)?;
    if !file.metadata()?.is_file() {
        return Err(not_found(std::io::ErrorKind::InvalidInput.into()));
    }
    let mut content = Vec::new();
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)? as u64 > MAX_FILE_BYTES {
        bail!(too_large());
    }
    let masked = match str::from_utf8(&content) {
        Ok(text) if !text.contains('\0') => masker.mask(text).into_bytes(),
        // The zero bytes are removed so that secrets in UTF-16 text are found too.
        _ if masker.find(&String::from_utf8_lossy(&content).replace('\0', "")).is_empty() => {
            content.clone()
        }
        _ => bail!(t!("file.holds_secret").into_owned()),
    };
    let name = masker.mask(&path.file_name().unwrap_or_default().to_string_lossy());
    let is_masked = masked != content;
    Ok((File { name, is_picture: false, bytes: masked.into() }, is_masked))
}
