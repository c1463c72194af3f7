//! A question with the cursor after it: `Continue? [y/N]`, `Password:`, `#?`.

mod asking;
mod letters;
mod menu;
mod text;

use asking::{Asking, asking, lines_above, split_typed};

use super::State;
use super::scene::Scene;
use crate::facts::{Facts, Tty};
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::screen::Line;

/// Programs that read the terminal as data, and never ask anything.
const FILTERS: [&str; 14] = [
    "cat", "tee", "wc", "sort", "grep", "sed", "awk", "tr", "bc", "dc", "jq", "nc", "head", "xargs",
];

pub(super) fn is_filter_reading(facts: &Facts) -> bool {
    facts.current_command.as_deref().is_some_and(|name| FILTERS.contains(&name))
}

/// A script has no prompt of its own, so its `>` asks something.
fn is_script_reading(facts: &Facts) -> bool {
    facts.waits_for_line() && matches!(facts.foreground(), [name] if name == "script")
}

fn is_at_plain_shell(scene: &Scene) -> bool {
    matches!(scene.facts.foreground(), [name] if scene.profile.status.plain_shells.matches(name))
}

pub(super) fn is_asked_by_shell(scene: &Scene) -> bool {
    asking(scene).is_some_and(|asking| {
        !asking.on_next_row && scene.profile.status.shell_asks.matches(asking.text.trim_end())
    })
}

/// Whether a line that is no question, and is waited on, belongs to a shell or a REPL.
pub(super) fn waits_for_command(scene: &Scene, last: &Line) -> bool {
    scene.facts.waits_for_line()
        && !scene.profile.status.waiting_line.matches(last.text)
        && (is_at_plain_shell(scene) || last.text.ends_with(text::SIGILS))
}

/// `Size: ` in a line editor. It gets no text card: with an answer typed, it could not be told
/// from a status row such as `State: running`.
pub(super) fn is_editor_waiting(scene: &Scene) -> bool {
    let command = scene.facts.current_command.as_deref().unwrap_or("");
    scene.facts.line_mode() == Some(false)
        && scene.facts.alternate_screen != Some(true)
        && scene.visible_cursor().is_some()
        && scene.profile.line.line_editors.matches(command)
        && asking(scene).is_some_and(|a| a.text.ends_with(": ") && a.below.is_empty())
}

/// In line mode, where nothing tells whether a program reads: what it would be asking if one did.
pub(super) fn read_unsure(scene: &Scene) -> Option<Box<Prompt>> {
    let is_unsure = |tty: &&Tty| tty.line_mode == Some(true) && tty.reading.is_none();
    let tty = Tty { reading: Some(true), ..scene.facts.tty.as_ref().filter(is_unsure)?.clone() };
    let facts = Facts { tty: Some(tty), ..scene.facts.clone() };
    let supposed = Scene::new(scene.screen, &facts, scene.profile);
    match supposed.finish(read(&supposed)?) {
        State::Prompt(prompt) => Some(prompt),
        _ => None,
    }
}

/// Whether such a line is a question by its looks alone. A script that has started another program
/// is waiting for that, as after `printf 'Copying: '`.
pub(super) fn is_open_question(scene: &Scene, prompt: &Prompt) -> bool {
    let status = &scene.profile.status;
    let programs = scene.facts.foreground().iter();
    let others = programs.filter(|name| *name != "script" && !status.shells.matches(name));
    let ends_open = |asking: Asking| {
        !asking.on_next_row
            && (asking.text.ends_with([':', '?', '：'])
                || asking
                    .text
                    .strip_suffix(' ')
                    .is_some_and(|text| text.ends_with([':', '?', '：', '>', ']', ')'])))
            && !status.busy.matches(&asking.text)
    };
    prompt.typed.as_deref().is_none_or(str::is_empty)
        && (others.count() == 0 || scene.facts.foreground().len() == 1)
        && scene.visible_cursor().is_some()
        && asking(scene).is_some_and(ends_open)
}

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let facts = scene.facts;
    if facts.alternate_screen == Some(true) && !facts.waits_for_line() || is_filter_reading(facts) {
        return None;
    }
    let asking = asking(scene)?;
    let status = &scene.profile.status;
    // Under a menu, a bare `>` is where the number goes.
    let is_bare = asking.text.starts_with("> ") && asking::is_fed_by_script(scene);
    let is_script = is_script_reading(facts);
    if status.shell_prompt.matches(&asking.text) && !is_bare && !is_script {
        return None;
    }
    if !asking.has_mark && !asking.below.is_empty() {
        return scene.reject("the cursor is not waiting at the end of the output");
    }
    // Where the signs are weak, the line must name its answers.
    let is_hidden = !asking.has_mark && facts.cursor_visible == Some(false);
    let is_doubtful = (is_hidden || asking.has_input_row) && !facts.waits_for_line();
    let mut above = lines_above(scene, asking.first_row);
    let mut prompt = if is_bare {
        menu::read(scene, &asking, &mut above)
            .or_else(|| is_script.then(|| text::read(scene, &asking))?)?
    } else if is_doubtful {
        letters::read(scene, &asking, &above).filter(|p| !is_hidden || p.kind == Kind::Confirm)?
    } else {
        letters::read(scene, &asking, &above)
            .or_else(|| menu::read(scene, &asking, &mut above))
            .or_else(|| text::read(scene, &asking))?
    };
    if facts.waits_for_line() {
        scene.supports("a program is blocked until a line is typed");
    }
    let is_local = facts.tty.as_ref().is_some_and(|tty| tty.relayed == Some(false));
    let enter = match (facts.line_mode(), facts.echo(), facts.reading()) {
        (Some(true), ..) => NeedsEnter::Yes,
        // A line editor would do its own echoing, and so would ssh.
        (Some(false), Some(true), _) => NeedsEnter::No,
        // Prompt libraries redraw the line when they take an answer.
        _ if asking.has_mark => NeedsEnter::IfStillAsking,
        (.., reading) if is_local && reading != Some(false) => NeedsEnter::IfStillAsking,
        _ => NeedsEnter::Unknown,
    };
    let first_row = above.first().map_or(asking.first_row, |(row, _)| *row);
    // `Yes/No?` on a row of its own answers the row above.
    if prompt.question.is_empty() {
        prompt.question = above.pop().map(|(_, text)| text).unwrap_or_default();
    }
    let context: Vec<&str> = above.iter().map(|(_, text)| text.as_str()).collect();
    prompt.context = context.join("\n").trim_matches('\n').to_owned();
    let whole = &scene.profile.line.whole_when;
    prompt.context_hidden = whole.is_set() && !whole.matches(&prompt.context);
    prompt.rows = first_row..asking.below.last().map_or(asking.last_row, |line| line.row) + 1;
    prompt.widget = Widget::Line { text: asking.text, enter };
    Some(prompt)
}
