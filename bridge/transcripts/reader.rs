//! A reader follows one conversation, whichever agent keeps it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use engine::conversation::{Conversation, Recorded, TranscriptEvent};
use engine::secrets::Masker;

use super::tail::Tail;
use super::{Home, Program, claude, codex, gemini, opencode};
use crate::tool_calls;

/// How much of a transcript's end is read when it is first met.
const JOIN_BYTES: u64 = 2 * 1024 * 1024;
const WHOLE_BYTES: u64 = 64 * 1024 * 1024;

pub struct Reader {
    /// This is a new value after each change, so a caller can tell a change by its address.
    pub conversation: Arc<Conversation>,
    source: Source,
}

enum Source {
    Claude { tail: Tail, records: claude::Records, subagents: claude::Subagents },
    Codex { tail: Tail, index: Tail },
    Gemini { tail: Tail, records: gemini::Records },
    Opencode { file: PathBuf, rows: opencode::Rows },
}

impl Reader {
    /// Nothing is read yet.
    pub fn new(home: &Home, id: &str, file: PathBuf) -> Self {
        Reader::of(Conversation::new(id.to_owned(), Some(file.clone())), home, file, JOIN_BYTES)
    }

    /// Reads a conversation from as far back as a person could want, and forgets none of it.
    pub fn read_whole(
        program: Program,
        known: &Conversation,
        masker: &Masker,
    ) -> Option<Arc<Conversation>> {
        let file = known.file.clone()?;
        // The home would add only the title.
        let home = Home { program, path: file.clone(), moved_to: None };
        let mut reader =
            Reader::of(Conversation::whole(known.id.clone()), &home, file, WHOLE_BYTES);
        reader.read(masker).ok().map(|()| reader.conversation)
    }

    fn of(conversation: Conversation, home: &Home, file: PathBuf, bytes: u64) -> Self {
        let tail = Tail::new(file.clone(), bytes);
        let source = match home.program {
            Program::Claude => Source::Claude {
                tail,
                records: Default::default(),
                subagents: claude::Subagents::of(&file),
            },
            Program::Codex => {
                Source::Codex { tail, index: Tail::new(codex::index_of(&home.path), JOIN_BYTES) }
            }
            Program::Gemini => Source::Gemini { tail, records: Default::default() },
            Program::Opencode => Source::Opencode { file, rows: Default::default() },
        };
        Reader { conversation: Arc::new(conversation), source }
    }

    pub fn id(&self) -> &str {
        &self.conversation.id
    }

    /// Reads what is new. An error means that the agent's database has another format.
    pub fn read(&mut self, masker: &Masker) -> Result<()> {
        let id = self.id().to_owned();
        let mut changed: Option<Conversation> = None;
        let mut take = |event| {
            changed.get_or_insert_with(|| (*self.conversation).clone()).apply(event, masker);
        };
        let mut follow = |tail: &mut Tail, read: &mut dyn FnMut(&_) -> Vec<TranscriptEvent>| {
            let lost = || vec![TranscriptEvent::new("", 0, Recorded::Unreadable)];
            tail.read(|record| {
                record.as_ref().map_or_else(lost, &mut *read).into_iter().for_each(&mut take)
            });
            tail.is_cut
        };
        let is_cut = match &mut self.source {
            Source::Claude { tail, records, subagents } => {
                let is_cut = follow(tail, &mut |record| records.read(record));
                subagents.read(&mut take);
                is_cut
            }
            Source::Codex { tail, index } => {
                let is_cut = follow(tail, &mut codex::read);
                index.read(|record| {
                    record
                        .and_then(|own| codex::read_index(&own, &id))
                        .into_iter()
                        .for_each(&mut take)
                });
                is_cut
            }
            Source::Gemini { tail, records } => follow(tail, &mut |record| records.read(record)),
            Source::Opencode { file, rows } => {
                rows.read(file, &id, &mut take)?;
                rows.is_cut
            }
        };
        if let Some(mut conversation) = changed {
            conversation.is_cut |= is_cut;
            self.conversation = Arc::new(conversation);
        }
        Ok(())
    }

    /// Fills in the calls that are open, for an agent that works in `folder`. A call on a file that
    /// must not leave the machine is left to the screen, since its diff would show more of the file.
    pub fn describe_calls(
        &mut self,
        folder: &Path,
        is_private: impl Fn(&Path) -> bool,
        masker: &Masker,
    ) {
        Arc::make_mut(&mut self.conversation).describe_open_calls(|tool, input| {
            let mut call = tool_calls::named(tool, input, folder);
            tool_calls::protect_diff(&mut call, &is_private, masker);
            (!call.paths.iter().any(|path| is_private(path))).then_some(call)
        });
    }
}
