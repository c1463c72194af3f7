//! Lists and captures panes, many to one tmux process.

use std::collections::HashMap;
use std::time::Duration;

use pane_parser::{Facts, Profiles, Screen, last_turn, read};

use super::Probe;
use super::server::{Fault, Server, nonce, quote};
use crate::engine::{Look, Origin, PaneId, Status};

/// The server's clock, in seconds since 1970.
pub(super) const CLOCK: &str = "T;l:%s";
/// The option that marks the panes which panetap has started.
pub(super) const ORIGIN: &str = "@panetap-origin";

pub(super) const STARTED_FOR: &str = "@panetap-for";

const FIELDS: [&str; 27] = [
    "pid",
    "start_time",
    "pane_id",
    "pane_pid",
    "pane_width",
    "pane_height",
    "cursor_x",
    "cursor_y",
    "cursor_flag",
    "alternate_on",
    "pane_title",
    "pane_current_command",
    "pane_current_path",
    "pane_tty",
    "pane_dead",
    "pane_synchronized",
    "history_size",
    "history_limit",
    "window_bell_flag",
    "window_activity",
    "session_name",
    "window_index",
    "pane_index",
    "@panetap",
    ORIGIN,
    STARTED_FOR,
    CLOCK,
];

/// What tmux says about a pane.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub id: PaneId,
    pub status: Status,
    pub session: String,
    pub tty: String,
    /// It is dead, or has the option `@panetap off`.
    pub is_off: bool,
    /// At its limit, tmux drops the oldest tenth of a pane's history.
    pub has_lost_history: bool,
    /// The second of its window's last output.
    pub activity: i64,
    pub clock: i64,
}

pub struct Capture {
    pub pane: Listed,
    pub text: String,
}

impl Capture {
    /// `history` is how many rows of it were asked for. `None` past the parser's limits.
    pub fn read(
        self,
        history: usize,
        taken: Duration,
        probe: &Probe,
        profiles: &Profiles,
    ) -> Option<Look> {
        let Capture { pane: Listed { id, mut status, tty, clock, .. }, text } = self;
        status.facts.tty = probe.tty(&tty, id.pid);
        status.facts.scrollback = Some(status.history.min(history)).filter(|rows| *rows > 0);
        let screen = Screen::decode(text.as_bytes()).ok()?;
        let reading = read(&screen, &status.facts, profiles);
        let turn =
            reading.program.as_ref().and_then(|_| last_turn(&screen, &status.facts, profiles));
        Some(Look { pane: id, taken, clock, status, capture: text, screen, reading, turn })
    }
}

/// Every pane, once for each session that it is in.
pub async fn list(server: &Server) -> Result<Vec<Listed>, Fault> {
    let mark = nonce();
    let script = format!("list-panes -a -F {}", pane_format(&mark));
    Ok(ask(server, &script, &mark).await?.into_iter().map(|capture| capture.pane).collect())
}

/// Each target that still exists, with that many rows of its history.
pub async fn capture(
    server: &Server,
    targets: &[String],
    history: usize,
) -> Result<Vec<Capture>, Fault> {
    let mark = nonce();
    let format = pane_format(&mark);
    let commands = targets.iter().map(|target| {
        let target = quote(target);
        format!("display-message -p -t {target} {format} ; capture-pane -p -e -S -{history} -t {target}\n")
    });
    let mut captures = ask(server, &commands.collect::<String>(), &mark).await?;
    captures.retain(|capture| !capture.text.is_empty());
    Ok(captures)
}

/// Titles and folders can hold any separator but a random one.
fn pane_format(mark: &str) -> String {
    let fields: String = FIELDS.iter().map(|field| format!("#{{{field}}}{mark}f")).collect();
    quote(&format!("{mark}p{fields}"))
}

async fn ask(server: &Server, script: &str, mark: &str) -> Result<Vec<Capture>, Fault> {
    let clients = "list-clients -F '#{client_control_mode} #{pane_id} #{client_activity}'";
    let output = server.run(&format!("{clients}\n{script}")).await?;
    let (pane_mark, field_mark) = (format!("{mark}p"), format!("{mark}f"));
    let mut records = output.split(&pane_mark);
    let keyboards = records.next().unwrap_or("").lines().filter_map(|client| {
        let (pane, activity) = client.strip_prefix("0 %")?.split_once(' ')?;
        pane.parse::<u32>().ok().zip(activity.parse::<i64>().ok())
    });
    let keyboards: Vec<(u32, i64)> = keyboards.collect();
    let captures = records.filter_map(|record| {
        let (fields, text) = record.rsplit_once(&format!("{field_mark}\n"))?;
        let mut pane =
            parse(&server.socket, &FIELDS.into_iter().zip(fields.split(&field_mark)).collect())?;
        let own = keyboards.iter().filter(|(number, _)| *number == pane.id.number);
        pane.status.typed_at = own.map(|(_, activity)| *activity).max().unwrap_or(0);
        Some(Capture { pane, text: text.to_owned() })
    });
    Ok(captures.collect())
}

/// `None` for a pane that has gone: its fields are empty.
fn parse(socket: &str, fields: &HashMap<&str, &str>) -> Option<Listed> {
    let text = |name| fields.get(name).copied().unwrap_or("").to_owned();
    let number = |name| fields.get(name)?.trim_start_matches('%').parse::<u32>().ok();
    let size = |name| number(name).map(|number| number as usize);
    let time = |name| fields.get(name)?.parse::<i64>().ok();
    let flag = |name| number(name) == Some(1);

    let mut facts = Facts::default();
    (facts.cols, facts.rows) = (size("pane_width"), size("pane_height"));
    facts.cursor = size("cursor_x").zip(size("cursor_y"));
    facts.cursor_visible = Some(flag("cursor_flag"));
    facts.alternate_screen = Some(flag("alternate_on"));
    facts.title = Some(text("pane_title"));
    facts.current_command = Some(text("pane_current_command"));
    Some(Listed {
        id: PaneId {
            host: None,
            socket: socket.to_owned(),
            server_pid: number("pid")?,
            server_started: time("start_time")?,
            number: number("pane_id")?,
            pid: number("pane_pid")?,
        },
        status: Status {
            name: format!(
                "{}:{}.{}",
                text("session_name"),
                text("window_index"),
                text("pane_index")
            ),
            folder: text("pane_current_path"),
            facts,
            history: size("history_size")?,
            bell: flag("window_bell_flag"),
            synchronized: flag("pane_synchronized"),
            typed_at: 0,
            started_for: text(STARTED_FOR),
            origin: match text(ORIGIN).as_str() {
                "Agent" => Origin::Agent,
                "Run" => Origin::Run,
                _ => Origin::User,
            },
        },
        session: text("session_name"),
        tty: text("pane_tty"),
        is_off: flag("pane_dead")
            || matches!(text("@panetap").as_str(), "off" | "0" | "no" | "false"),
        has_lost_history: size("history_size")? * 10 >= size("history_limit")? * 9,
        activity: time("window_activity")?,
        clock: time(CLOCK)?,
    })
}
