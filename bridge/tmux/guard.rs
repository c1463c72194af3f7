//! Sends one input, but only to the screen that it was planned on.
//!
//! The check and the key are one `if-shell -F`, during which tmux reads no output of the pane.

use engine::KeyPress;
use engine::model::SendResult;
use engine::terminal::{Closing, PaneId, Snapshot};
use pane_parser::Input;

use super::Device;
use super::query::CLOCK;
use super::rows::row_checks;
use super::server::{Server, ServerFault, quote};
use super::tty::queue::Queue;

/// How long a snapshot may be acted on. Without a limit, a server that was suspended would send the
/// key whenever it runs again.
const VALID_SECONDS: i64 = 5;
const SENT: &str = "sent";

/// `tty` is the pane's terminal. Without it, an answer that stays unread cannot be taken back.
pub(super) async fn press(server: &Server, press: &KeyPress, tty: Option<&Device>) -> SendResult {
    let Some((doubt, tty)) = press.doubt.zip(tty) else { return send(server, press).await };
    let queue = Some(tty).filter(|_| server.id.host.is_none()).and_then(Queue::of);
    // Input that someone has typed ahead is theirs, and shows that no program is reading. Where
    // keys are read one by one, unread input may be an earlier key of this answer.
    if queue.as_ref().is_some_and(Queue::has_input) {
        return if doubt.has_typed { SendResult::Unknown } else { SendResult::Unread };
    }
    let taken = match (send(server, press).await, queue) {
        (result, _) if result != SendResult::Sent || !doubt.may_answer => return result,
        (_, Some(queue)) => Some(queue.take_back().await),
        (_, None) if server.id.host.is_some() => server.take_back(tty).await,
        (_, None) => Some(0),
    };
    match taken {
        Some(0) => SendResult::Sent,
        // If only the Enter was left unread, a program has got the text.
        Some(bytes) if bytes > 1 || !doubt.has_typed => SendResult::Unread,
        _ => SendResult::Unknown,
    }
}

async fn send(server: &Server, KeyPress { snapshot, input, .. }: &KeyPress) -> SendResult {
    let pane = format!("%{}", snapshot.pane.number);
    let (send, clean_up) = match input {
        Input::Key(key) => {
            (send_key(&pane, &key.to_string(), snapshot.status.synchronized), String::new())
        }
        Input::Paste(text) => {
            if server.load_buffer(&buffer(), text).await.is_err() {
                return SendResult::Stale;
            }
            (format!("paste-buffer -p -r -b {} -t {pane}", buffer()), delete_buffer())
        }
    };
    // Copy mode would swallow the key, and take the brackets off a paste.
    let commands = format!("copy-mode -q -t {pane} ; {send} ; display-message -p {SENT}");
    let condition = condition(snapshot, row_checks(server, snapshot).await);
    let script =
        format!("if-shell -F -t {pane} {} {{ {commands} }}\n{clean_up}", quote(&condition));
    match server.run(&script).await {
        Ok(output) if output.trim() == SENT => SendResult::Sent,
        Ok(_) | Err(ServerFault::Absent) => SendResult::Stale,
        Err(ServerFault::Unreachable(_)) => SendResult::Unknown,
    }
}

/// Closes the pane of a fresh snapshot, if it is still the same pane.
pub(super) async fn close(server: &Server, snapshot: &Snapshot) {
    let deadline = snapshot.clock + VALID_SECONDS;
    let PaneId { server_pid, server_started, number, pid, .. } = &snapshot.pane;
    let kill_first = match snapshot.way_to_close() {
        Closing::HangUp => String::new(),
        // The shell is stopped first, or it would go on to its next command.
        Closing::KillFirst { group } => format!(
            "run-shell 'kill -s STOP {pid}; kill -s KILL -- -{group} -{pid} 2>/dev/null; true' ; "
        ),
        Closing::Refused => return,
    };
    let is_same = format!(
        "#{{==:#{{pid}}/#{{start_time}}/#{{pane_pid}}/#{{e|<=:#{{{CLOCK}}},{deadline}}},{server_pid}/{server_started}/{pid}/1}}"
    );
    let commands = format!("{kill_first}kill-pane -t %{number}");
    _ = server.run(&format!("if-shell -F -t %{number} {} {{ {commands} }}", quote(&is_same))).await;
}

/// Gives the command that deletes panetap's buffer. A buffer that is left behind would be the
/// user's next paste.
pub(super) fn delete_buffer() -> String {
    format!("delete-buffer -b {}", buffer())
}

fn buffer() -> String {
    format!("panetap-{}", std::process::id())
}

fn send_key(pane: &str, key: &str, is_synchronized: bool) -> String {
    let send = format!("send-keys -t {pane} -- {}", quote(key));
    if !is_synchronized {
        return send;
    }
    // The option may have been the window's or the pane's own. Either way it is on afterwards.
    let set = format!("set-option -p -t {pane}");
    let restore = format!(
        "if-shell -F -t {pane} '#{{?pane_synchronized,0,1}}' {{ {set} synchronize-panes on }}"
    );
    format!("{set} synchronize-panes off ; {send} ; {set} -u synchronize-panes ; {restore}")
}

/// Gives a format that is true while the pane still matches the snapshot. It uses only equalities,
/// because every format is empty for a pane that has gone.
fn condition(snapshot: &Snapshot, row_checks: Vec<(String, String)>) -> String {
    let id = &snapshot.pane;
    let facts = &snapshot.status.facts;
    let (x, y) = facts.cursor.unwrap_or_default();
    let deadline = format!("e|<=:#{{{CLOCK}}},{}", snapshot.clock + VALID_SECONDS);
    let fixed = [
        ("pid", id.server_pid.to_string()),
        ("start_time", id.server_started.to_string()),
        ("pane_id", format!("%{}", id.number)),
        ("pane_pid", id.pid.to_string()),
        // A paste into a dead pane crashes tmux 3.3a.
        ("pane_dead", "0".into()),
        ("pane_input_off", "0".into()),
        ("pane_synchronized", u8::from(snapshot.status.synchronized).to_string()),
        ("pane_width", facts.cols.unwrap_or(0).to_string()),
        ("pane_height", facts.rows.unwrap_or(0).to_string()),
        ("cursor_x", x.to_string()),
        ("cursor_y", y.to_string()),
        ("history_size", snapshot.status.history.to_string()),
        (&deadline, "1".into()),
    ];
    let fixed = fixed.map(|(format, value)| (format.to_owned(), value));
    let checks = fixed.into_iter().chain(row_checks);
    let (formats, values): (String, String) =
        checks.map(|(format, value)| (format!("#{{{format}}}/"), format!("{value}/"))).unzip();
    format!("#{{==:{formats},{values}}}")
}
