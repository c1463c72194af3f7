//! This module takes a command's output to the pane, to the run's log and to the caller of `panetap
//! exec`.

use std::io::{self, ErrorKind, stdout};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use pane_parser::Tty;
use rust_i18n::t;

use super::data::{Data, Tail, draws_screen, open_question};
use super::log::{Log, PlainText, last_lines};
use super::relay::{Relay, write_all};
use super::streams::{Streams, keeps_bytes};
use super::terminal::Terminal;

pub struct Output {
    log: Arc<Mutex<Log>>,
    slave: OwnedFd,
    screen: Relay,
    /// Each pipe that the command writes to, with the caller's file that it leads to.
    pipes: Vec<(Relay, OwnedFd)>,
    data: Option<Data>,
    /// True while the command draws a dialog into its data, and the pane gets a copy.
    pub is_copying_dialog: bool,
    loss: Loss,
}

/// Why the caller has not got all of the output.
#[derive(Clone, Default)]
struct Loss(Arc<OnceLock<String>>);

impl Loss {
    fn note(&self, cause: impl ToString) {
        _ = self.0.set(cause.to_string());
    }

    /// A broken pipe is no loss here, since the reader of a log or of the errors may leave early.
    fn note_unless_reader_left(&self, error: &io::Error) {
        if error.kind() != ErrorKind::BrokenPipe {
            self.note(error);
        }
    }
}

impl Output {
    /// Replaces the caller's files in `streams` by those that the command is to write to.
    /// `before_drawing` runs before each piece of output reaches the pane.
    pub fn start(
        terminal: &Terminal,
        streams: &mut Streams,
        log: Log,
        mut before_drawing: impl FnMut() + Send + 'static,
    ) -> Result<Output> {
        let log = Arc::new(Mutex::new(log));
        let loss = Loss::default();
        let mut record = recorder(log.clone(), streams.log.take(), loss.clone());
        // tmux adds to its history whatever is erased from the pane's first row on. A list that
        // redraws itself there would pass for a new prompt after each key.
        write_all(stdout(), b"\r\n")?;
        let screen = Relay::start(terminal.master.try_clone()?, move |bytes| {
            before_drawing();
            _ = write_all(stdout(), bytes);
            record(bytes);
            true
        })?;
        let slave = terminal.slave.try_clone()?;
        let mut output = Output {
            log,
            slave,
            screen,
            pipes: Vec::new(),
            data: None,
            is_copying_dialog: false,
            loss,
        };
        if let Some(data) = &mut streams.data {
            output.take_data(data)?;
        }
        if let Some(errors) = &mut streams.errors {
            output.take_errors(errors)?;
        }
        Ok(output)
    }

    fn take_data(&mut self, file: &mut OwnedFd) -> Result<()> {
        self.data = Data::file(file)?;
        if self.data.is_some() {
            return Ok(());
        }
        let tail = Tail::default();
        let loss = self.loss.clone();
        self.data = Some(Data::Stream(tail.clone()));
        // Once the reader has gone, the command gets the same broken pipe as without panetap.
        self.add_pipe(file, move |caller, bytes| {
            tail.add(bytes);
            write_all(caller, bytes).inspect_err(|error| loss.note(error)).is_ok()
        })
    }

    /// Relays the standard error. Programs print questions there too, so the terminal gets a copy.
    fn take_errors(&mut self, file: &mut OwnedFd) -> Result<()> {
        let slave = self.slave.try_clone()?;
        let loss = self.loss.clone();
        self.add_pipe(file, move |caller, bytes| {
            _ = write_all(&slave, bytes);
            _ = write_all(caller, bytes).inspect_err(|error| loss.note_unless_reader_left(error));
            true
        })
    }

    fn add_pipe(
        &mut self,
        file: &mut OwnedFd,
        mut pass_on: impl FnMut(&OwnedFd, &[u8]) -> bool + Send + 'static,
    ) -> Result<()> {
        let (reader, writer) = io::pipe()?;
        let caller = std::mem::replace(file, writer.into());
        let own = caller.try_clone()?;
        self.pipes.push((Relay::start(reader.into(), move |bytes| pass_on(&own, bytes))?, caller));
        Ok(())
    }

    /// Gives whether there has been output since the last call. If not, a last unfinished line is
    /// logged.
    pub fn take_activity(&mut self) -> bool {
        let mut is_active = self.screen.take_activity();
        if !is_active {
            self.flush_log();
        }
        self.pipes.iter().for_each(|(relay, _)| is_active |= relay.take_activity());
        is_active | self.data.as_mut().is_some_and(Data::take_growth)
    }

    /// A command that waits for its terminal may have put its question into its data, where nobody
    /// would see it. `may_lack_question` says that the pane shows none. Gives whether a question
    /// has been copied to the pane.
    pub fn show_question(&mut self, tty: &Tty, may_lack_question: bool) -> bool {
        let Some(data) = &mut self.data else { return false };
        let takes_keys = tty.line_mode == Some(false);
        let waits = tty.reading.unwrap_or(takes_keys);
        let text = if self.is_copying_dialog {
            // The last piece takes the dialog off the screen again.
            self.is_copying_dialog = takes_keys;
            data.take_text()
        } else if waits && may_lack_question {
            data.take_text().and_then(|text| {
                self.is_copying_dialog = takes_keys && draws_screen(&text);
                let ending = &text[text.trim_end().len()..];
                let question = || last_lines(&text) + ending;
                // ssh and sudo read keys all the time, so their reading is no sign of a question.
                let asks = tty.reading == Some(true) && tty.relayed != Some(true);
                if self.is_copying_dialog { Some(text.clone()) } else { asks.then(question) }
            })
        } else if tty.reading.is_none() && may_lack_question {
            data.take_text().and_then(|text| open_question(&text).map(str::to_owned))
        } else {
            None
        };
        text.is_some_and(|text| write_all(&self.slave, text.as_bytes()).is_ok())
    }

    /// Asks each relay to end, and gives whether all output has reached the caller.
    pub fn finish(&mut self) -> bool {
        let unfinished =
            self.pipes.iter_mut().filter_map(|(relay, _)| (!relay.finish()).then_some(()));
        let is_finished = unfinished.count() == 0 && self.screen.finish();
        self.flush_log();
        is_finished
    }

    pub fn loss(&self) -> Option<&str> {
        self.loss.0.get().map(String::as_str)
    }

    /// Hands each open pipe to a `cat`, so that processes which the command has left in the
    /// background can still write to the caller's files.
    pub fn hand_over(self) {
        for (relay, caller) in self.pipes {
            if let Some(source) = relay.into_open_source() {
                let mut cat = Command::new("/bin/cat");
                _ = cat.stdin(source).stdout(caller).stderr(Stdio::null()).process_group(0).spawn();
            }
        }
    }

    fn flush_log(&self) {
        self.log.lock().expect("no panic holds it").flush();
    }
}

/// Gives a function that writes what the terminal shows, as plain text, to the run's log and to the
/// caller's.
fn recorder(log: Arc<Mutex<Log>>, mut caller: Option<OwnedFd>, loss: Loss) -> impl FnMut(&[u8]) {
    let is_kept = caller.as_ref().is_some_and(|file| keeps_bytes(file.as_fd()));
    let mut plain = PlainText::default();
    move |bytes| {
        // A NUL shows that the output is binary, and the log would drop that byte.
        if is_kept && bytes.contains(&0) {
            loss.note(t!("run.binary_log"));
        }
        let text = plain.next(bytes);
        log.lock().expect("no panic holds it").write(&text);
        caller.take_if(|caller| {
            write_all(caller, &text)
                .inspect_err(|error| loss.note_unless_reader_left(error))
                .is_err()
        });
    }
}
