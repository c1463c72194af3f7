//! Follows a file of JSON lines from near its end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// A longer line is passed over.
pub const MAX_LINE_BYTES: u64 = 1024 * 1024;
const BUFFER_BYTES: usize = 64 * 1024;

pub struct Tail {
    path: PathBuf,
    /// How much of the file's end is read when it is first met.
    join_bytes: u64,
    /// The file's inode and length at the last read.
    seen: Option<(u64, u64)>,
    /// The start of the first line that has not been taken.
    offset: u64,
    /// The offset is within a line, whose rest is passed over.
    is_within_line: bool,
    /// The start of the file has been left out.
    pub is_cut: bool,
}

impl Tail {
    pub fn new(path: PathBuf, join_bytes: u64) -> Self {
        Tail { path, join_bytes, seen: None, offset: 0, is_within_line: false, is_cut: false }
    }

    /// Passes each new record to `take`, and `None` for a line that is too long or is no JSON. A
    /// line without its line break is left for later. A file that cannot be read has no news.
    pub fn read(&mut self, take: impl FnMut(Option<Value>)) {
        _ = self.try_read(take);
    }

    fn try_read(&mut self, mut take: impl FnMut(Option<Value>)) -> io::Result<()> {
        let data = self.path.metadata()?;
        // Opening a pipe would wait for its writer.
        if !data.is_file() || self.seen == Some((data.ino(), data.len())) {
            return Ok(());
        }
        let mut file = File::open(&self.path)?;
        if self.seen.is_none_or(|(inode, length)| inode != data.ino() || data.len() < length) {
            self.offset = data.len().saturating_sub(self.join_bytes);
            self.is_cut = self.offset > 0;
            self.is_within_line = self.is_cut;
        }
        self.seen = Some((data.ino(), data.len()));
        file.seek(SeekFrom::Start(self.offset))?;
        let rest = file.take(data.len().saturating_sub(self.offset));
        let mut rest = BufReader::with_capacity(BUFFER_BYTES, rest);
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = rest.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
            let is_whole = line.ends_with(b"\n");
            if !is_whole && length < MAX_LINE_BYTES {
                return Ok(());
            }
            self.offset += length;
            if !std::mem::replace(&mut self.is_within_line, !is_whole)
                && !line.trim_ascii().is_empty()
            {
                take(serde_json::from_slice(&line).ok().filter(|_| is_whole));
            }
        }
    }
}

/// Gives the first thing that `find` finds in the records at the start of a file.
pub fn find_at_start<T>(path: &Path, find: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let lines = BufReader::new(file.take(MAX_LINE_BYTES)).split(b'\n').map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_slice(&line).ok()).find_map(|record| find(&record))
}
