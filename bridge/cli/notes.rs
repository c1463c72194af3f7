//! `panetap notes` searches the notes, and moves them out and in as Markdown files. It needs no
//! running bridge.

use std::path::PathBuf;

use anyhow::Result;
use engine::notes::{Note, Writer, checked_path};
use engine::wording::who;

use super::Done;
use crate::config::Config;
use crate::notes::Notes;
use crate::notes::files::Tally;
use crate::runtime::say;
use crate::store::{NoteName, Store};

const LISTED_NOTES: usize = 50;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// List the notes that have all of these words, or else the latest
    Search { words: Vec<String> },
    /// Print a note
    Show { path: String },
    /// Write each note into this folder, as a Markdown file
    Export {
        folder: PathBuf,
        /// Also replace files whose text is no version of their note
        #[arg(long)]
        overwrite: bool,
    },
    /// Read a Markdown file, or each one under a folder; a note that differs gets a new version
    Import { source: PathBuf },
}

pub async fn run(verb: Verb, config: &Config) -> Result<Done> {
    let state_dir = config.state_dir()?;
    let store = match Store::open_beside(&state_dir).await? {
        Some(store) => store,
        None => Store::open(&state_dir).await?,
    };
    let notes = Notes {
        store: &store,
        masker: &config.masker(),
        writer: Writer::Person(who("", "command")),
    };
    let Tally { written, unchanged, faults } = match verb {
        Verb::Search { words } => {
            let found = notes.search(&words.join(" "), LISTED_NOTES).await?;
            let line = |note: &Note| bots::visible(&format!("{}  {}\n", note.path, note.title));
            return Ok(Done::Text(found.iter().map(line).collect()));
        }
        Verb::Show { path } => {
            let note = notes.get(NoteName::Path(&checked_path(&path)?)).await?;
            return Ok(Done::Text(format!("{}\n", bots::visible(note.body.trim_end()))));
        }
        Verb::Export { folder, overwrite } => notes.export(&folder, overwrite).await?,
        Verb::Import { source } => notes.import(&source).await?,
    };
    faults.iter().for_each(|fault| eprintln!("panetap: {}", bots::visible(fault)));
    say(&format!("Written: {written}. Unchanged: {unchanged}. Left out: {}.", faults.len()));
    Ok(Done::Status(u8::from(!faults.is_empty())))
}
