//! This module turns a run's output into plain text, and writes it to the log. The log is masked,
//! and one that grows too long keeps only its start and its end.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anstream::adapter::StripBytes;
use engine::secrets::Masker;
use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::folder::{create_private, replace};

const SHOWN_LINES: usize = 20;
const MAX_BYTES: usize = 1024 * 1024;
/// What is kept of each end when the log is cut.
const KEPT_BYTES: usize = MAX_BYTES / 4;
const CUT_MARK: &[u8] = "\n[… cut: a log holds at most 1 MB …]\n".as_bytes();
/// The longest unfinished line that is held back. A secret can only be seen in a whole line.
const MAX_HELD_BYTES: usize = 16 * 1024;

static CURSOR_MOVE: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"\x1b\[([0-9]*C|([2-9]|[0-9]{2,})G)").expect("a valid pattern"));

/// Takes escape sequences and a terminal's line ends out of a stream.
#[derive(Default)]
pub struct PlainText {
    strip: StripBytes,
    after_return: bool,
}

impl PlainText {
    pub fn next(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut text = Vec::with_capacity(bytes.len());
        let mut stripped = Vec::with_capacity(bytes.len());
        // Agents draw the space between words by moving the cursor.
        for line in CURSOR_MOVE.replace_all(bytes, b" ").split_inclusive(|byte| *byte == b'\n') {
            let content = line.strip_suffix(b"\n").unwrap_or(line);
            stripped.extend(self.strip.strip_next(content).flatten());
            if content.len() < line.len() {
                // An escape sequence that is never ended must not swallow all that follows.
                self.strip = StripBytes::new();
                stripped.push(b'\n');
            }
        }
        for byte in &stripped {
            // A carriage return alone redraws a line, which a file can only show as another.
            if !(self.after_return && matches!(byte, b'\r' | b'\n')) {
                text.push(if *byte == b'\r' { b'\n' } else { *byte });
                self.after_return = *byte == b'\r';
            } else if *byte == b'\n' {
                self.after_return = false;
            }
        }
        text
    }
}

pub struct Log {
    path: PathBuf,
    file: File,
    size: usize,
    held: Vec<u8>,
    masker: Masker,
}

impl Log {
    pub fn create(path: PathBuf, masker: Masker) -> std::io::Result<Self> {
        Ok(Log { file: create_private(&path)?, path, size: 0, held: Vec::new(), masker })
    }

    pub fn write(&mut self, text: &[u8]) {
        self.held.extend_from_slice(text);
        let held = String::from_utf8_lossy(&self.held);
        let is_in_key = held.matches("PRIVATE KEY-----").count() % 2 == 1;
        let whole_lines = self.held.iter().rposition(|byte| *byte == b'\n').filter(|_| !is_in_key);
        match whole_lines.map_or(0, |last| last + 1) {
            length if self.held.len() - length <= MAX_HELD_BYTES => self.append(length),
            _ => self.flush(),
        }
    }

    pub fn flush(&mut self) {
        self.append(self.held.len());
    }

    /// Logs the first `length` held bytes. Errors are ignored, so that a full disk fails no run.
    fn append(&mut self, length: usize) {
        let text = self.masker.mask(&String::from_utf8_lossy(&self.held[..length]));
        self.held.drain(..length);
        if self.size + text.len() > MAX_BYTES {
            _ = self.cut();
        }
        if self.size + text.len() <= MAX_BYTES && self.file.write_all(text.as_bytes()).is_ok() {
            self.size += text.len();
        }
    }

    fn cut(&mut self) -> anyhow::Result<()> {
        let old = fs::read_to_string(&self.path)?;
        let start = &old[..old.floor_char_boundary(KEPT_BYTES)];
        let end = &old[old.ceil_char_boundary(old.len().saturating_sub(KEPT_BYTES))..];
        // The mark of an earlier cut must not leave a piece of itself behind.
        let new =
            [start.trim_end_matches(['\n', '[', '…', ' ']).as_bytes(), CUT_MARK, end.as_bytes()]
                .concat();
        replace(&self.path, &new)?;
        self.file = File::options().append(true).open(&self.path)?;
        self.size = new.len();
        Ok(())
    }
}

pub fn last_lines(text: &str) -> String {
    let lines: Vec<&str> =
        text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(chunks: impl IntoIterator<Item = Vec<u8>>) -> String {
        let folder = tempfile::tempdir().unwrap();
        let mut log = Log::create(folder.path().join("log"), Masker::default()).unwrap();
        let mut plain = PlainText::default();
        chunks.into_iter().for_each(|chunk| log.write(&plain.next(&chunk)));
        log.flush();
        fs::read_to_string(folder.path().join("log")).unwrap()
    }

    #[test]
    fn text_is_plain_and_masked_wherever_the_stream_is_split() {
        let random = "aB3xK9mQ7zT2".repeat(3);
        let key =
            format!("-----BEGIN PRIVATE KEY-----\r\n{random}\r\n-----END PRIVATE KEY-----\r\n");
        let stream = format!("\x1b[1m한글\x1b[0m\tghp_{random}\r\n\r\n1%\r2%\r\r\n{key}end");
        let expected = "한글\t‹secret›\n\n1%\n2%\n-----BEGIN PRIVATE KEY-----\n‹secret›\n-----END PRIVATE KEY-----\nend";
        assert_eq!(logged(stream.bytes().map(|byte| vec![byte])), expected);
    }

    #[test]
    fn a_cursor_move_is_a_space_and_an_unended_sequence_ends_with_its_line() {
        assert_eq!(logged([b"two\x1b[1Cwords\x1b]x\r\nERROR\r\n".to_vec()]), "two words\nERROR\n");
    }

    #[test]
    fn a_long_log_keeps_its_start_and_its_end() {
        let lines = |chunk: usize| {
            (0..1000).map(|line| format!("줄 {}\n", chunk * 1000 + line)).collect::<String>()
        };
        let log = logged((0..300).map(|chunk| lines(chunk).into_bytes()));
        assert!(
            log.len() <= MAX_BYTES
                && log.starts_with("줄 0\n줄 1\n")
                && log.ends_with("줄 299999\n")
        );
        assert_eq!(log.matches("cut:").count(), 1);
    }
}
