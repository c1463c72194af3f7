//! This module follows a command's standard output when that is data. Data never reaches a log or a
//! chat, except for the words of a question that the command has printed there.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use once_cell::sync::Lazy;
use regex::Regex;
use rustix::fs::{FileType, fstat};

/// How much of the end of the data is examined. A full-screen dialog fits in this.
const TAIL_BYTES: usize = 64 * 1024;
/// A program sends one of these before it draws a dialog.
const SCREEN_MARKS: [&str; 4] = ["\x1b[?1049h", "\x1b[?25l", "\x1b[H", "\x1b[2J"];

pub enum Data {
    /// The command writes to the file directly, so that it can also seek in it.
    File { file: File, size: u64, shown: u64 },
    /// The output is a pipe or a device. A relay passes the data on, and keeps its tail here.
    Stream(Tail),
}

#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    pub fn add(&self, bytes: &[u8]) {
        let mut tail = self.0.lock().expect("no panic holds it");
        tail.extend_from_slice(bytes);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}

impl Data {
    /// Gives `None` unless the output is a file or a disk.
    pub fn file(output: &OwnedFd) -> io::Result<Option<Data>> {
        let stat = fstat(output)?;
        let size = stat.st_size as u64;
        Ok(match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile | FileType::BlockDevice => {
                Some(Data::File { file: output.try_clone()?.into(), size, shown: size })
            }
            _ => None,
        })
    }

    /// Gives whether a file has grown since the last call.
    pub fn take_growth(&mut self) -> bool {
        let Data::File { file, size, .. } = self else { return false };
        let now = file.metadata().map_or(*size, |data| data.len());
        std::mem::replace(size, now) != now
    }

    /// Gives the data that has come since the last call, unless it is binary.
    pub fn take_text(&mut self) -> Option<String> {
        let bytes = match self {
            Data::Stream(tail) => std::mem::take(&mut *tail.0.lock().expect("no panic holds it")),
            Data::File { file, size, shown } => {
                let start =
                    std::mem::replace(shown, *size).max(size.saturating_sub(TAIL_BYTES as u64));
                let mut bytes = vec![0; size.checked_sub(start)? as usize];
                open_to_read(file).and_then(|own| own.read_exact_at(&mut bytes, start)).ok()?;
                bytes
            }
        };
        // The tail may start in the middle of a character.
        let start = bytes.iter().take(4).position(|byte| byte & 0xc0 != 0x80)?;
        String::from_utf8(bytes[start..].to_vec()).ok().filter(|text| !text.contains('\0'))
    }
}

/// Gives the last line, if it is plainly a question. Where nothing tells that the command waits,
/// data that has paused in mid-line must not pass for one.
pub fn open_question(text: &str) -> Option<&str> {
    static QUESTION: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"(?i)^[^\t]{3,200}(\?|[\[(]y(es)?/no?[\])][?:]?) $").expect("a valid pattern")
    });
    text.rsplit('\n').next().filter(|line| QUESTION.is_match(line))
}

pub fn draws_screen(text: &str) -> bool {
    SCREEN_MARKS.iter().any(|mark| text.contains(mark))
}

/// Opens the file again, since the caller's shell has opened it only for writing.
fn open_to_read(file: &File) -> io::Result<File> {
    #[cfg(target_vendor = "apple")]
    if let Ok(path) = rustix::fs::getpath(file) {
        return File::open(&*path.to_string_lossy());
    }
    File::open(format!("/dev/fd/{}", file.as_raw_fd()))
}
