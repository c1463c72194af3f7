//! A follower finds the conversation of one pane's agent, and reads it.
//!
//! Claude Code names its conversation in a file, and the others name theirs to their hooks. Without
//! either, the engine's search compares the folder's conversations with the screen.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use engine::conversation::{Conversation, Finding, ItemKind, Search, Shown, TITLED_ID_CHARS};
use engine::model::{AgentEvent, AgentInfo, Transcript};
use engine::secrets::Masker;
use engine::{Badge, SessionView};
use pane_parser::State;

use crate::clock;
use crate::runtime::health::Health;
use crate::transcripts::{AgentProcess, Home, Program, Reader, claude};

const READ_INTERVAL: Duration = Duration::from_millis(250);
/// A card waits for its call, so the transcript is read more often while a dialog is new.
const DIALOG_READ_INTERVAL: Duration = Duration::from_millis(50);
const NEW_DIALOG_TIME: Duration = Duration::from_millis(500);
/// A transcript is still read for this long after its pane has last changed.
const WRITE_TIME: Duration = Duration::from_secs(3);
/// A busy machine can take longer than that, and the card of a dialog is worth waiting for.
const DIALOG_WRITE_TIME: Duration = Duration::from_secs(30);
/// Looking for a process reads the whole table of processes.
const PROCESS_INTERVAL: Duration = Duration::from_secs(1);
/// A search that has found nothing for this long is only repeated this often.
const QUICK_SEARCH_TIME: Duration = Duration::from_secs(5);
const SLOW_SEARCH_INTERVAL: Duration = Duration::from_secs(2);
const MAX_CANDIDATES: usize = 12;

pub struct Surroundings {
    pub masker: Arc<Masker>,
    pub is_private: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    pub health: Health,
}

pub struct Follower {
    view: SessionView,
    program: Program,
    process: Option<AgentProcess>,
    current: Option<Current>,
    /// The conversation that a hook has last named.
    named: Option<AgentInfo>,
    search: Search,
    candidates: Vec<Reader>,
    /// What the engine has been told.
    told: Transcript,
    /// When the screen last changed in a way that a transcript may follow.
    changed_at: Duration,
    read_at: Option<Duration>,
    next_process_check: Duration,
    /// Since when the search has gone on, and when it last ran.
    searched: Option<(Duration, Duration)>,
    /// A turn has ended since the last read.
    has_ended_turn: bool,
}

struct Current {
    reader: Reader,
    /// The agent says at each read that this is still its conversation.
    is_certain: bool,
    /// The id of the last request that is known to be this pane's. Another program may resume the
    /// conversation once this pane has left it, so each request must be confirmed.
    confirmed: Option<String>,
}

impl Follower {
    pub fn new(view: SessionView, program: Program) -> Self {
        Follower {
            view,
            program,
            process: None,
            current: None,
            named: None,
            search: Search::default(),
            candidates: Vec::new(),
            told: Transcript::Unknown,
            changed_at: clock::now().steady,
            read_at: None,
            next_process_check: Duration::ZERO,
            searched: None,
            has_ended_turn: false,
        }
    }

    pub fn is_for(&self, view: &SessionView, program: Option<Program>) -> bool {
        view.group == self.view.group && program.is_none_or(|program| program == self.program)
    }

    pub fn see(&mut self, view: SessionView) {
        let [old, new] = [&self.view, &view]
            .map(|own| (&own.snapshot.reading.state, &own.snapshot.turn, own.badge, &own.agent));
        self.has_ended_turn |= self.view.has_open_turn && !view.has_open_turn;
        if old != new || self.has_ended_turn {
            self.changed_at = clock::now().steady;
        }
        self.view = view;
    }

    pub fn home(&self) -> Option<&Home> {
        self.process.as_ref().map(|process| &process.home)
    }

    pub fn has(&self, conversation: &str) -> bool {
        self.current.as_ref().is_some_and(|current| current.reader.id() == conversation)
    }

    /// Gives the time of the next read, or `None` while the pane is at rest.
    pub fn due(&self) -> Option<Duration> {
        let Some(read_at) = self.read_at else { return Some(Duration::ZERO) };
        let is_asking = matches!(self.view.snapshot.reading.state, State::Prompt(_));
        let is_new_dialog = is_asking && read_at < self.changed_at + NEW_DIALOG_TIME;
        let write_time = if is_asking { DIALOG_WRITE_TIME } else { WRITE_TIME };
        let is_in_motion = read_at < self.changed_at + write_time
            || self.view.badge == Badge::Running
            || matches!(self.told, Transcript::Likely);
        is_in_motion
            .then(|| read_at + if is_new_dialog { DIALOG_READ_INTERVAL } else { READ_INTERVAL })
    }

    /// Gives the event for the engine, if anything has changed. `is_taken` tells whether another
    /// pane has a conversation.
    pub fn read(
        &mut self,
        is_taken: impl Fn(&str) -> bool,
        around: &Surroundings,
    ) -> Option<AgentEvent> {
        let now = clock::now().steady;
        self.read_at = Some(now);
        if self.process.is_none() && now >= self.next_process_check {
            self.next_process_check = now + PROCESS_INTERVAL;
            let leader = self.view.group.unwrap_or(self.view.snapshot.pane.pid);
            self.process = AgentProcess::under(leader, self.program);
        }
        let process = self.process.clone()?;
        self.take_name(&process);
        let result = self
            .current
            .as_mut()
            .map_or(Ok(()), |current| read(&mut current.reader, &process, around));
        let finding = result.and_then(|()| self.search(&process, is_taken, around));
        self.check_format(finding.as_ref().err(), around);
        let transcript = match (self.current.as_mut(), finding) {
            (Some(current), _) => Transcript::Read(current.confirmed_conversation(&self.view)?),
            (None, Ok(Finding::Likely)) => Transcript::Likely,
            (None, Ok(_)) => Transcript::Sought,
            (None, Err(_)) => Transcript::Unknown,
        };
        let is_known = match (&self.told, &transcript) {
            (Transcript::Read(told), Transcript::Read(new)) => Arc::ptr_eq(told, new),
            (told, new) => std::mem::discriminant(told) == std::mem::discriminant(new),
        };
        self.told = transcript.clone();
        (!is_known).then_some(AgentEvent::Transcript { group: self.view.group, transcript })
    }

    /// Takes up the conversation that the agent has named, if that is a new one.
    fn take_name(&mut self, process: &AgentProcess) {
        let (id, file) = if self.program == Program::Claude {
            // The file is rewritten in place, so it may be unreadable for a moment.
            let Some(own) = process.claude_file().filter(|own| !self.has(&own.conversation)) else {
                return;
            };
            self.current = None;
            let file = claude::file_of(&process.home.path, &own.conversation);
            (own.conversation, file)
        } else if self.named != self.view.agent {
            self.named.clone_from(&self.view.agent);
            let Some(AgentInfo { conversation, transcript }) = self.named.clone() else { return };
            (conversation, transcript)
        } else {
            return;
        };
        if let Some(file) = file {
            self.take_up(Reader::new(&process.home, &id, file));
        }
    }

    fn take_up(&mut self, reader: Reader) {
        let is_certain = self.program == Program::Claude;
        self.current = Some(Current { reader, is_certain, confirmed: None });
        self.candidates.clear();
    }

    /// Looks for the pane's conversation, unless the current one accounts for the screen.
    fn search(
        &mut self,
        process: &AgentProcess,
        is_taken: impl Fn(&str) -> bool,
        around: &Surroundings,
    ) -> anyhow::Result<Finding> {
        let now = clock::now().steady;
        let is_settled = self.current.as_ref().is_some_and(|current| {
            let conversation = &current.reader.conversation;
            let has_news = conversation.items_since(self.view.rested_at).next().is_some();
            has_news && current.is_confirmed()
                || self.view.badge != Badge::Running
                    && conversation.is_on(&Shown::screen(&self.view.snapshot))
        });
        if self.program == Program::Claude || is_settled {
            self.candidates.clear();
            self.searched = None;
            return Ok(Finding::Nothing);
        }
        let (since, last) = self.searched.get_or_insert((now, now));
        if self.view.snapshot.reading.state != State::Working {
            *since = now;
        } else if now > *since + QUICK_SEARCH_TIME
            && now < *last + SLOW_SEARCH_INTERVAL
            && !self.search.has_favourite()
        {
            return Ok(Finding::Nothing);
        }
        *last = now;
        let shown = Shown::since_banner(&self.view.snapshot);
        let mut stored = process.home.list(Some(&process.folder), MAX_CANDIDATES)?;
        if let Some(own) = stored.iter().find(|own| is_in_title(&own.id, &self.view)) {
            if !self.has(&own.id) {
                let mut reader = Reader::new(&process.home, &own.id, own.file.clone());
                read(&mut reader, process, around)?;
                self.take_up(reader);
            }
            return Ok(Finding::Nothing);
        }
        stored.retain(|own| {
            own.changed_at >= process.started_at && !is_taken(&own.id) && !self.has(&own.id)
        });
        self.candidates.retain(|reader| stored.iter().any(|own| own.id == reader.id()));
        for own in stored {
            if self.candidates.iter().all(|reader| reader.id() != own.id) {
                self.candidates.push(Reader::new(&process.home, &own.id, own.file));
            }
        }
        self.candidates.iter_mut().try_for_each(|reader| read(reader, process, around))?;
        // The current conversation is a rival only if it has gone on.
        let current = self.current.as_ref().map(|current| &*current.reader.conversation);
        let rival = current.filter(|own| own.items_since(self.view.rested_at).next().is_some());
        let all: Vec<&Conversation> =
            self.candidates.iter().map(|own| &*own.conversation).chain(rival).collect();
        let finding = self.search.judge(&all, &shown, now);
        if let Finding::Certain(index) = finding
            && index < self.candidates.len()
        {
            let reader = self.candidates.swap_remove(index);
            self.take_up(reader);
        }
        Ok(finding)
    }

    /// Tells `doctor` of transcripts that have none of the messages that the screen has shown.
    fn check_format(&mut self, error: Option<&anyhow::Error>, around: &Surroundings) {
        let readers = || self.current.iter().map(|current| &current.reader).chain(&self.candidates);
        let is_understood = readers().any(|reader| {
            let is_answer = |kind: &ItemKind| {
                matches!(kind, ItemKind::Message | ItemKind::Error | ItemKind::CommandOutput)
            };
            reader.conversation.own_items().any(|item| is_answer(&item.kind))
        });
        let has_reply = self
            .view
            .snapshot
            .turn
            .as_ref()
            .is_some_and(|turn| !turn.text.is_empty() && !turn.is_interrupted);
        let fault = match error {
            Some(error) => Some(format!("its database cannot be read ({error:#})")),
            None if is_understood => None,
            None if self.has_ended_turn && has_reply && readers().next().is_some() => {
                Some("its transcript has none of the replies that its screen shows".to_owned())
            }
            None => {
                self.has_ended_turn = false;
                return;
            }
        };
        self.has_ended_turn = false;
        around.health.set_transcript_fault(self.program.command(), fault);
    }
}

impl Current {
    fn is_confirmed(&self) -> bool {
        let request = self.reader.conversation.last_request().map(|request| &request.id);
        self.is_certain || self.confirmed.as_ref() == request
    }

    /// Gives the conversation, unless it has a new request that this pane has not shown yet.
    fn confirmed_conversation(&mut self, view: &SessionView) -> Option<Arc<Conversation>> {
        let conversation = &self.reader.conversation;
        let is_named = is_in_title(&conversation.id, view)
            || view.has_open_turn
                && view.agent.as_ref().is_some_and(|agent| agent.conversation == conversation.id);
        let is_shown = || conversation.is_on(&Shown::since_banner(&view.snapshot));
        if !self.is_confirmed() && (is_named || is_shown()) {
            self.confirmed = conversation.last_request().map(|request| request.id.clone());
        }
        self.is_confirmed().then(|| conversation.clone())
    }
}

fn is_in_title(conversation: &str, view: &SessionView) -> bool {
    let title = view.snapshot.status.facts.title.as_deref().unwrap_or("");
    conversation.get(..TITLED_ID_CHARS).is_some_and(|id| title.contains(id))
}

fn read(reader: &mut Reader, process: &AgentProcess, around: &Surroundings) -> anyhow::Result<()> {
    let before = Arc::as_ptr(&reader.conversation);
    reader.read(&around.masker)?;
    if Arc::as_ptr(&reader.conversation) != before {
        reader.describe_calls(&process.folder, &around.is_private, &around.masker);
    }
    Ok(())
}
