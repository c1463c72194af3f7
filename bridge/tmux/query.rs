//! Lists and captures panes, many to one tmux process.

use std::collections::HashMap;
use std::time::Duration;

use engine::Location;
use engine::terminal::{Origin, PaneId, PaneStatus, ServerId, Snapshot};
use pane_parser::{Facts, Profiles, Screen, last_turn, read};

use super::server::{LastKey, Server, ServerFault, nonce, quote};
use super::wrapping::wrapped_rows;
use super::{Device, Probe};
use crate::config::Exclude;

/// The format that gives the server's clock, in seconds since 1970.
pub(super) const CLOCK: &str = "T;l:%s";
/// The option that marks the panes which panetap has started.
pub(super) const ORIGIN: &str = "@panetap-origin";
pub(super) const STARTED_FOR: &str = "@panetap-for";
/// A run's command has a terminal of its own, of which tmux knows nothing. Its supervisor sets
/// these options in place of the pane's own facts.
pub(super) const RUN_TTY: &str = "@panetap-tty";
pub(super) const RUN_LEADER: &str = "@panetap-leader";
pub(super) const RUN_COMMAND: &str = "@panetap-command";
const FOLDER: &str = "pane_current_path";
/// Asked for the activity of a pane that has gone, tmux 3.2a crashes with all of its sessions.
const ACTIVITY: &str = "?pane_id,#{window_activity},";

/// The fields that a sweep asks for. They are few, because each costs tmux time for each pane.
const SWEPT: [&str; 10] = [
    "pane_id",
    "pane_pid",
    ACTIVITY,
    "pane_width",
    "pane_height",
    "pane_dead",
    "@panetap",
    "session_name",
    "window_index",
    "pane_index",
];
/// The fields that a capture asks for after those of `SWEPT`. A sweep that needs the folder also
/// asks for the first of them.
const CAPTURED: [&str; 18] = [
    FOLDER,
    "cursor_x",
    "cursor_y",
    "cursor_flag",
    "alternate_on",
    "pane_title",
    "pane_current_command",
    "pane_tty",
    "pane_synchronized",
    "history_size",
    "history_limit",
    "window_bell_flag",
    ORIGIN,
    STARTED_FOR,
    RUN_TTY,
    RUN_LEADER,
    RUN_COMMAND,
    CLOCK,
];

/// What a sweep learns of a pane.
#[derive(Clone, Debug, PartialEq)]
pub struct PaneEntry {
    pub id: PaneId,
    pub session: String,
    /// The pane's name, as in `work:1.0`.
    pub name: String,
    /// The pane's current folder, which is empty unless it was asked for.
    pub folder: String,
    /// Whether the pane has the option `@panetap off`.
    pub is_off: bool,
    /// Whether its program has ended, and `remain-on-exit` keeps it.
    pub is_dead: bool,
    pub size: (usize, usize),
    /// The time of the last output in the pane's window, in seconds since 1970.
    pub activity: i64,
    pub typed_at: i64,
}

pub struct Capture {
    pub pane: PaneEntry,
    pub status: PaneStatus,
    pub tty: Device,
    /// Whether tmux may have dropped history. At the limit, it drops the oldest tenth.
    pub has_lost_history: bool,
    pub clock: i64,
    pub text: String,
    /// The same text without colours, and with each line that the terminal has wrapped in one piece.
    joined: String,
}

/// Everything that one tmux process is asked to list and capture.
#[derive(Default)]
pub(super) struct CaptureQuery {
    pub lists: bool,
    pub lists_folders: bool,
    /// The panes to capture. One that comes with a time is captured only if its window has had
    /// output in that second or since.
    pub targets: Vec<(String, Option<i64>)>,
    /// How many rows of history each capture takes in.
    pub history: usize,
}

type Fields<'a> = HashMap<&'a str, &'a str>;

impl Capture {
    /// Parses the capture, for which `history` rows of history were asked. Gives `None` if the
    /// screen exceeds the parser's limits.
    pub fn read(
        self,
        history: usize,
        taken: Duration,
        probe: &Probe,
        profiles: &Profiles,
    ) -> Option<Snapshot> {
        let Capture { pane, mut status, tty, clock, text, joined, .. } = self;
        status.facts.tty = probe.tty(&tty);
        status.facts.scrollback = Some(status.history.min(history)).filter(|rows| *rows > 0);
        let screen = Screen::decode(text.as_bytes()).ok()?;
        status.facts.wrapped_rows = wrapped_rows(&screen, &joined);
        let reading = read(&screen, &status.facts, profiles);
        let turn =
            reading.program.as_ref().and_then(|_| last_turn(&screen, &status.facts, profiles));
        Some(Snapshot { pane: pane.id, taken, clock, status, capture: text, reading, turn })
    }
}

/// Lists every pane, once for each session that it is in.
pub async fn list(server: &Server) -> Result<Vec<PaneEntry>, ServerFault> {
    let query = CaptureQuery { lists: true, lists_folders: true, ..CaptureQuery::default() };
    let (entries, _) = query.ask(server).await?;
    Ok(entries)
}

/// Gives `None` if there is no such pane.
pub async fn capture(server: &Server, target: &str) -> Result<Option<Capture>, ServerFault> {
    let query =
        CaptureQuery { targets: vec![(target.to_owned(), None)], ..CaptureQuery::default() };
    let (_, mut captures) = query.ask(server).await?;
    Ok(captures.pop())
}

/// Takes a fresh snapshot of a pane of this machine, outside the watcher's order of events.
pub async fn snapshot(pane: &PaneId, profiles: &Profiles) -> Option<Snapshot> {
    let capture =
        capture(&Server::local(pane.socket.clone()), &format!("%{}", pane.number)).await.ok()??;
    capture
        .read(0, crate::clock::now().steady, &Probe::default(), profiles)
        .filter(|snapshot| snapshot.pane == *pane)
}

impl PaneEntry {
    pub fn is_left_out(&self, exclude: &Exclude) -> bool {
        self.is_dead || self.is_excluded(exclude)
    }

    /// Tells whether the pane's own option or the configuration keeps it from being watched.
    pub fn is_excluded(&self, exclude: &Exclude) -> bool {
        self.is_off || exclude.covers(&self.id, &self.name, &self.session, &self.folder)
    }
}

impl CaptureQuery {
    pub async fn ask(
        &self,
        server: &Server,
    ) -> Result<(Vec<PaneEntry>, Vec<Capture>), ServerFault> {
        // Titles and folders can hold any separator but a random one.
        let mark = nonce();
        let record_mark = format!("{mark}p");
        let field_mark = format!("{mark}f");
        let joined_mark = format!("{mark}j");
        let captured = [&SWEPT[..], &CAPTURED].concat();
        let swept = &captured[..SWEPT.len() + usize::from(self.lists_folders)];
        let format =
            |fields: &[&str]| {
                quote(&fields.iter().fold(record_mark.clone(), |all, field| {
                    format!("{all}#{{{field}}}{field_mark}")
                }))
            };

        let mut script = format!("display-message -p '#{{pid}} #{{start_time}} #{{{CLOCK}}}'\n");
        script += "list-clients -F '#{client_control_mode} #{pane_id} #{client_activity}'\n";
        script.extend(self.lists.then(|| format!("list-panes -a -F {}\n", format(swept))));
        let format = format(&captured);
        let history = self.history;
        for (target, since) in &self.targets {
            let target = quote(target);
            let capture = format!("capture-pane -p -S -{history} -t {target}");
            let capture = format!(
                "display-message -p -t {target} {format} ; {capture} -e ; display-message -p {joined_mark} ; {capture} -J"
            );
            script += &match since {
                Some(since) => format!(
                    "if-shell -F -t {target} '#{{e|>=:#{{{ACTIVITY}}},{since}}}' {{ {capture} }}\n"
                ),
                None => capture + "\n",
            };
        }

        let output = server.read(&script).await?;
        let mut records = output.split(&record_mark);
        let header = ReplyHeader::parse(&server.id, records.next().unwrap_or(""))
            .ok_or_else(|| ServerFault::Unreachable("its reply is malformed".into()))?;
        *server.last_key() = header.last_key();
        let mut entries = Vec::new();
        let mut captures = Vec::new();
        let end = format!("{field_mark}\n");
        let between_captures = format!("{joined_mark}\n");
        for (values, text) in records.filter_map(|record| record.rsplit_once(&end)) {
            let fields: Fields = captured.iter().copied().zip(values.split(&field_mark)).collect();
            match (header.entry(&fields), text.split_once(&between_captures)) {
                (Some(entry), _) if fields.len() == swept.len() => entries.push(entry),
                (Some(entry), Some((text, joined))) if !text.is_empty() => {
                    captures.extend(parse_capture(entry, &fields, text, joined))
                }
                _ => {}
            }
        }
        Ok((entries, captures))
    }
}

/// The first lines of a reply, which apply to every pane in it.
struct ReplyHeader {
    /// A pane id in which only the server's fields are filled in.
    pane: PaneId,
    clock: i64,
    /// Each client's pane, and the time of its last key.
    keyboards: Vec<(u32, i64)>,
}

impl ReplyHeader {
    fn parse(server: &ServerId, text: &str) -> Option<ReplyHeader> {
        let (pid, times) = text.lines().next()?.split_once(' ')?;
        let (started, clock) = times.split_once(' ')?;
        let ServerId { host, socket } = server.clone();
        let pane = PaneId {
            host,
            socket,
            server_pid: pid.parse().ok()?,
            server_started: started.parse().ok()?,
            number: 0,
            pid: 0,
        };
        let keyboards = text.lines().filter_map(|client| {
            let (pane, activity) = client.strip_prefix("0 %")?.split_once(' ')?;
            pane.parse().ok().zip(activity.parse().ok())
        });
        Some(ReplyHeader { pane, clock: clock.parse().ok()?, keyboards: keyboards.collect() })
    }

    fn last_key(&self) -> Option<LastKey> {
        let at = self.keyboards.iter().map(|(_, activity)| *activity).max()?;
        Some(LastKey { at, ago: Duration::from_secs((self.clock - at).max(0) as u64) })
    }

    /// Gives `None` for a pane that has gone, whose fields are empty.
    fn entry(&self, fields: &Fields) -> Option<PaneEntry> {
        let id = PaneId {
            number: number(fields, "pane_id")?,
            pid: number(fields, "pane_pid")?,
            ..self.pane.clone()
        };
        let text = |name| fields.get(name).copied().unwrap_or("");
        let own = self.keyboards.iter().filter(|(number, _)| *number == id.number);
        Some(PaneEntry {
            typed_at: own.map(|(_, activity)| *activity).max().unwrap_or(0),
            id,
            session: text("session_name").to_owned(),
            name: format!(
                "{}:{}.{}",
                text("session_name"),
                text("window_index"),
                text("pane_index")
            ),
            folder: text(FOLDER).to_owned(),
            is_off: matches!(text("@panetap"), "off" | "0" | "no" | "false"),
            is_dead: text("pane_dead") == "1",
            size: (number(fields, "pane_width")?, number(fields, "pane_height")?),
            activity: number(fields, ACTIVITY)?,
        })
    }
}

fn parse_capture(pane: PaneEntry, fields: &Fields, screen: &str, joined: &str) -> Option<Capture> {
    let text = |name| fields.get(name).copied().unwrap_or("").to_owned();
    let either = |own, tmux| text(if text(own).is_empty() { tmux } else { own });
    let flag = |name| fields.get(name) == Some(&"1");
    let mut facts = Facts::default();
    facts.cols = Some(pane.size.0);
    facts.rows = Some(pane.size.1);
    facts.cursor = number(fields, "cursor_x").zip(number(fields, "cursor_y"));
    facts.cursor_visible = Some(flag("cursor_flag"));
    facts.alternate_screen = Some(flag("alternate_on"));
    facts.title = Some(text("pane_title"));
    facts.current_command = Some(either(RUN_COMMAND, "pane_current_command"));
    let status = PaneStatus {
        name: pane.id.on_host('/', &pane.name),
        location: Location { host: pane.id.host.clone(), path: pane.folder.clone().into() },
        facts,
        history: number(fields, "history_size")?,
        bell: flag("window_bell_flag"),
        synchronized: flag("pane_synchronized"),
        typed_at: pane.typed_at,
        started_for: text(STARTED_FOR),
        origin: match text(ORIGIN).as_str() {
            "Agent" => Origin::Agent,
            "Run" => Origin::Run,
            _ => Origin::User,
        },
    };
    let has_lost_history = status.history * 10 >= number::<usize>(fields, "history_limit")? * 9;
    let leader = number(fields, RUN_LEADER).unwrap_or(pane.id.pid);
    Some(Capture {
        pane,
        status,
        tty: Device { path: either(RUN_TTY, "pane_tty"), leader },
        has_lost_history,
        clock: number(fields, CLOCK)?,
        text: screen.to_owned(),
        joined: joined.to_owned(),
    })
}

fn number<T: std::str::FromStr>(fields: &Fields, name: &str) -> Option<T> {
    fields.get(name)?.trim_start_matches('%').parse().ok()
}
