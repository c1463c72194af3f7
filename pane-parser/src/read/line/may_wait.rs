//! This module decides on the fallback card for a line that has not been read as a prompt, where the system
//! does not tell whether a program reads: in line mode on macOS, and behind a relay such as ssh or sudo.

use super::asker::is_unlike_repl;
use super::cursor_line::{CursorLine, cursor_line};
use super::text::{SIGILS, without_default};
use super::unsure::{ends_open, is_unanswered, read_supposing};
use super::unwrapped;
use crate::facts::Tty;
use crate::prompt::Prompt;
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen::Line;

/// A program may indent the row on which it takes its answer by less than this.
const MAX_INDENT: usize = 5;

/// Returns whether the cursor's line looks enough like a question for the fallback card. `unsure` is the
/// result of `read_unsure`.
pub(in crate::read) fn may_wait_for_line(scene: &Scene, unsure: Option<&Prompt>) -> bool {
    if !is_reader_unknown(scene) || is_under_output(scene) {
        return false;
    }
    let Some(line) = cursor_line(scene).filter(|own| own.below.is_empty()) else { return false };
    let asks = match read_relayed(scene).as_deref().or(unsure) {
        Some(prompt) => is_unanswered(prompt) && asks_before_cursor(scene, &line, prompt),
        None => is_marked_label(&line) || is_label_with_mark(scene, &line),
    };
    (asks || requests_secret(scene, &line))
        && !scene.announces_work(&line.text)
        && !may_be_shell(scene, &line)
        && !may_be_result_of_repl(scene)
}

/// Returns whether the row above the cursor asks. Any line of a log has the cursor under it, so its words
/// must be plain. A question that Enter has answered looks the same.
pub(in crate::read) fn may_wait_under_question(scene: &Scene, unsure: Option<&Prompt>) -> bool {
    let (status, wording) = (&scene.profile.status, &scene.profile.line);
    let is_under = is_reader_unknown(scene) && is_under_output(scene);
    let Some(last) = scene.lines.last().filter(|_| is_under) else { return false };
    let relayed = read_relayed(scene);
    let prompt = relayed.as_deref().or(unsure);
    let text = unwrapped(scene, last.row);
    // A compiler's error has its source before it, as in `error: Type 'a' is not 'b'`. A password is not
    // echoed, so its label looks the same once it has been given.
    let is_request = wording.says_to_type.matches(&text) && !text.contains(": ")
        || (status.request.matches(&text) || wording.only_chooses.matches(&text))
            && text.ends_with(':')
            && !scene.asks_for_secret(&text);
    // Anything behind the question is its answer.
    let is_question = (status.asking_row.matches(&text) || status.yes_no_row.matches(&text))
        && text.ends_with(['?', '？', ':', '.', ')', ']'])
        && !waiting::is_logged(last)
        && !status.logged_question.matches(&text);
    (prompt.is_some_and(names_answers) || is_request || is_question)
        && prompt.is_none_or(is_unanswered)
        && !status.idle_hint.matches(&text)
        && !status.shell_prompt.matches(&text)
}

/// Returns whether a program under the shell's output shows its cursor, and may or may not read.
fn is_reader_unknown(scene: &Scene) -> bool {
    let facts = scene.facts;
    scene.visible_cursor().is_some()
        && (is_relayed(scene) || facts.line_mode() == Some(true) && facts.reading().is_none())
}

fn is_relayed(scene: &Scene) -> bool {
    scene.is_behind_relay() && scene.facts.alternate_screen != Some(true)
}

fn is_under_output(scene: &Scene) -> bool {
    scene.cursor.is_some_and(|(column, row)| row >= scene.lines.len() && column < MAX_INDENT)
}

fn asks_before_cursor(scene: &Scene, line: &CursorLine, prompt: &Prompt) -> bool {
    let text = line.text.trim_end();
    let has_words = without_default(text).contains(char::is_alphabetic)
        && (text.ends_with([':', '?']) || starts_as_sentence(text));
    // A line that ends as a REPL's does has been read because something above it has asked.
    ends_open(scene, line) && has_words
        || line.text.ends_with("> ")
        || names_answers(prompt) && !scene.profile.status.progress.matches(text)
        // A program turns the echo off only for a password.
        || (scene.facts.line_mode(), scene.facts.echo()) == (Some(true), Some(false))
        || is_worded_label(scene, line)
}

/// A shell's prompt may end in brackets or a mark too, but starts with a folder, an account or a time.
fn starts_as_sentence(text: &str) -> bool {
    let first = text.split(' ').find(|own| own.contains(char::is_alphanumeric)).unwrap_or("");
    first.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && !first.contains(['@', '/'])
}

fn is_label_with_mark(scene: &Scene, line: &CursorLine) -> bool {
    line.text.ends_with("> ") && is_unlike_repl(scene) && starts_as_sentence(&line.text)
}

/// A request for a secret may end in anything, as `Enter key password for <release>` does, and its label
/// in a REPL's mark, as `Passphrase > ` does.
fn requests_secret(scene: &Scene, line: &CursorLine) -> bool {
    let label = line.text.trim_end().strip_suffix(" >").filter(|own| starts_as_sentence(own));
    let is_label = label.is_some_and(|own| !own.contains(' ') || own.contains(" for "));
    (is_label || scene.profile.status.starts_request.matches(&line.text))
        && scene.asks_for_secret(&line.text)
}

/// A question that has timed out, or has taken a bare Enter, stays above the shell's next prompt. So behind
/// a relay, only the sign of zsh's `select`, and a `>` that follows no folder or account, may belong to the
/// rows above.
fn may_be_shell(scene: &Scene, line: &CursorLine) -> bool {
    let Some(last) = scene.lines.last().filter(|_| is_relayed(scene)) else { return false };
    let status = &scene.profile.status;
    let is_mark = last.text.ends_with('>')
        && !last.text.contains(['@', '~'])
        && !last.text.starts_with(">>>")
        && !last.text.starts_with('/')
        && !scene.bottom(2).any(|own| status.idle_hint.matches(own.text));
    (status.shell_prompt.matches(last.whole_row()) || last.text.ends_with(SIGILS))
        && !(is_mark || last.text == "?#" || is_marked_label(line))
}

/// A REPL may have printed a question above its `>`. Its command then stands further up, behind a `>`
/// that nothing has asked for, unless it has scrolled off.
fn may_be_result_of_repl(scene: &Scene) -> bool {
    let rows: Vec<&Line> = scene.bottom(scene.lines.len()).collect();
    let [last, above @ ..] = &rows[..] else { return false };
    let is_command = |own: &&Line| scene.profile.status.shell_prompt.matches(own.whole_row());
    let is_asked = |own: &&Line| own.text.ends_with(['?', ':', ')', ']']);
    last.whole_row() == ">"
        && above.first().is_some_and(is_asked)
        && match above.iter().position(is_command) {
            Some(at) => above[at].first() == Some('>') && !above.get(at + 1).is_some_and(is_asked),
            None => last.row + 1 >= scene.height(),
        }
}

/// Some programs start each question with the mark of a REPL, as in `> Project name: `.
fn is_marked_label(line: &CursorLine) -> bool {
    let label = line.text.trim_start_matches(['-', '=']).strip_prefix("> ");
    label.and_then(|own| own.strip_suffix(' ')).is_some_and(|own| {
        own.starts_with(char::is_uppercase) && without_default(own).ends_with([':', '?'])
    })
}

/// Returns what the line would be asking if a program behind the relay were blocked on it.
fn read_relayed(scene: &Scene) -> Option<Box<Prompt>> {
    let yes = Some(true);
    let relay = scene.facts.tty.clone().filter(|_| is_relayed(scene))?;
    read_supposing(scene, Tty { line_mode: yes, echo: yes, reading: yes, ..relay })
}

fn names_answers(prompt: &Prompt) -> bool {
    !prompt.options.is_empty() || prompt.suggestions.iter().any(|own| !own.is_guess)
}

/// Output seldom stops behind a few words and a space. That of a script which has started nothing never does.
fn is_worded_label(scene: &Scene, line: &CursorLine) -> bool {
    let status = &scene.profile.status;
    let Some(words) = line.text.strip_suffix(' ') else { return false };
    let is_sentence = words.starts_with(char::is_uppercase) && words.contains(' ');
    (scene.facts.foreground() == ["script"] || is_sentence && is_relayed(scene))
        && words.ends_with(char::is_alphabetic)
        && !status.progress.matches(&line.text)
        && !status.busy.matches(&line.text)
}
