//! This module turns a screen into a reading. Each reader knows one structure, and takes its
//! wording from the program's profile.

mod box_field;
mod buttons;
mod field;
mod form_box;
mod full_screen;
mod head;
mod highlight;
mod inline;
mod item;
mod legend;
mod line;
mod list;
mod lit;
mod numbered;
mod overlay;
mod popup;
mod region;
mod rows;
mod scene;
mod signed;
mod tail;
mod unnumbered;
mod waiting;

use region::{Frame, Region};
use scene::Scene;

use crate::facts::Facts;
use crate::input::InputBox;
use crate::profile::{Fallback, Profiles};
use crate::prompt::Prompt;
use crate::screen::Screen;

/// The state of a pane.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// The pane shows this prompt.
    Prompt(Box<Prompt>),
    /// A program is busy.
    Working,
    /// The pane is at a shell, an editor or an agent's input box.
    Idle,
    /// The screen cannot be read with confidence.
    Unknown,
}

/// The result of [`read`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The state of the pane.
    pub state: State,
    /// The name of the recognised program.
    pub program: Option<String>,
    /// Whether that is an agent which takes messages, and no shell has taken over from it.
    pub is_agent: bool,
    /// Whether the pane's command has started an editor or a pager, and will be back. This goes
    /// with [`State::Idle`].
    pub is_covered: bool,
    /// Whether an editor or a pager has the terminal, whoever has started it.
    pub has_viewer: bool,
    /// The agent's input box, if a paste would go there.
    pub input_box: Option<InputBox>,
    /// The text of a panel that one of the agent's own commands has put in the place of its input
    /// box, such as that of `/status`. The panel asks nothing, and Escape closes it.
    pub info_panel: Option<String>,
    /// The number of rows down to the end of the agent's last banner. They are no part of its present
    /// conversation.
    pub rows_before_conversation: usize,
    /// Whether something signals that the pane waits for a person, although its state is
    /// [`State::Unknown`].
    pub waiting: bool,
    /// Whether the row above the cursor asks something, where nothing tells if a program reads. A
    /// question that Enter has answered looks the same, so only an earlier screen can tell whether the
    /// pane waits. It is never set together with `waiting`.
    pub waiting_unless_answered: bool,
    /// Whether a shell script has stopped and runs no other program, where nothing tells if it reads. It
    /// then waits, even under a question that has taken its Enter.
    pub has_stopped_script: bool,
    /// The keys of the fallback card.
    pub fallback: Fallback,
    /// The question that the cursor's line would be if a program were reading. It is set with
    /// [`State::Unknown`], where the system cannot tell whether one is. The line may as well be
    /// output, such as `Status: ok`. A [`Delivery`](crate::Delivery) that has typed on that line
    /// goes on with it.
    pub typed_line: Option<Box<Prompt>>,
    /// A prompt for text, if a program waits for a line, and what it asks cannot be read. It is set with
    /// `waiting` or `waiting_unless_answered`, unless the screen only asks for a key.
    pub awaited_line: Option<Box<Prompt>>,
    /// The reasons for and against a prompt.
    pub evidence: Vec<Evidence>,
}

impl Reading {
    /// Returns whether the pane shows a prompt, or may be waiting at one that could not be read.
    pub fn may_be_asking(&self) -> bool {
        matches!(self.state, State::Prompt(_)) || self.waiting || self.waiting_unless_answered
    }
}

/// One reason behind a reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// This speaks for a prompt.
    For(&'static str),
    /// This speaks against one.
    Against(&'static str),
}

/// Reads a screen.
pub fn read(screen: &Screen, facts: &Facts, profiles: &Profiles) -> Reading {
    let recognised = profiles.recognise(screen, facts);
    let (profile, is_running) = recognised.unwrap_or((profiles.general(), false));
    let scene = Scene::new(screen, facts, profile);
    let settled = state_of_terminal(&scene);
    let is_viewer_asking = settled == Some(State::Unknown);
    let is_agent =
        profile.input.text.is_set() && settled.is_none() && facts.line_mode() != Some(true);
    let mut state = settled.unwrap_or_else(|| state_of_screen(&scene));
    if state == State::Unknown
        && let Some(prompt) = (is_viewer_asking || scene.is_full_screen())
            .then(|| full_screen::read(&scene))
            .flatten()
            .or_else(|| popup::read(&scene))
    {
        state = scene.finish(prompt);
    }
    let mut typed_line = (state == State::Unknown).then(|| line::read_unsure(&scene)).flatten();
    if let Some(prompt) = typed_line.take_if(|prompt| line::is_open_question(&scene, prompt)) {
        scene.supports("the cursor stands after a question, and no other program is at work");
        state = State::Prompt(prompt);
    }
    let may_take_text = is_agent && matches!(state, State::Idle | State::Working);
    let input_box = may_take_text.then(|| InputBox::read(screen, facts, &profile.input)).flatten();
    let may_have_panel = is_agent && input_box.is_none() && !matches!(state, State::Prompt(_));
    let waiting = state == State::Unknown
        && (is_viewer_asking || waiting::is_waiting(&scene, is_running, typed_line.as_deref()));
    let waiting_unless_answered = state == State::Unknown
        && !waiting
        && line::may_wait_under_question(&scene, typed_line.as_deref());
    if waiting_unless_answered {
        scene.supports("the row above the cursor asks, and nothing tells whether a program reads");
    }
    let is_in_viewer = has_viewer(&scene, facts.foreground()) || has_relayed_viewer(&scene);
    Reading {
        waiting_unless_answered,
        has_stopped_script: waiting && waiting::is_shell_script_alone(&scene),
        is_agent,
        input_box,
        info_panel: may_have_panel.then(|| read_info_panel(&scene)).flatten(),
        rows_before_conversation: end_of_banner(&scene).unwrap_or(0),
        is_covered: is_in_viewer && !has_viewer(&scene, facts.current_command.as_slice()),
        has_viewer: is_in_viewer,
        waiting,
        awaited_line: (waiting || waiting_unless_answered)
            .then(|| line::read_awaited(&scene, typed_line.as_deref()))
            .flatten(),
        state,
        program: recognised.map(|(profile, _)| profile.name.clone()),
        fallback: profile.fallback,
        typed_line,
        evidence: scene.into_evidence(),
    }
}

/// Returns the cursor's line as a prompt, without asking whether it is one.
pub(crate) fn cursor_line(screen: &Screen, facts: &Facts) -> Option<Prompt> {
    let scene = Scene::new(screen, facts, Profiles::built_in().general());
    popup::read_as_it_is(&scene).or_else(|| line::read_as_it_is(&scene))
}

fn end_of_banner(scene: &Scene) -> Option<usize> {
    let text = scene.screen.text();
    let start = scene.profile.turn.banner.find_last(text)?.start();
    let end = text[start..].find("\n\n").map_or(text.len(), |gap| start + gap);
    Some(text[..end].lines().count())
}

fn read_info_panel(scene: &Scene) -> Option<String> {
    let below = || scene.profile.dialog.info_panel.part_of(scene.screen.text());
    let text = overlay::info_panel(scene).or_else(|| Some(below()?.to_owned()))?;
    Some(crate::turn::unindent(text.lines().collect(), false))
}

/// Returns the state where the system shows that nothing on the screen can be asking.
fn state_of_terminal(scene: &Scene) -> Option<State> {
    let facts = scene.facts;
    let status = &scene.profile.status;
    if waiting::is_finder_of_script(scene) {
        scene.supports("a script waits for a choice in a fuzzy finder");
        return Some(State::Unknown);
    }
    if has_viewer(scene, facts.foreground())
        || has_viewer(scene, facts.current_command.as_slice())
        || has_relayed_viewer(scene)
    {
        if waiting::has_question_in_status_row(scene)
            || waiting::has_question_before_view(scene)
            || waiting::has_wrapped_cursor(scene)
            || waiting::has_filled_label(scene)
            || waiting::asks_about_cursor(scene)
            || waiting::has_cursor_in_dialog(scene)
            || waiting::has_left_main_view(scene)
            || waiting::relayed::has_question(scene)
        {
            scene.supports("an editor or a pager has a question of its own");
            return Some(State::Unknown);
        }
        scene.against("an editor, pager or monitor is in the foreground");
        return Some(State::Idle);
    }
    if facts.line_mode() == Some(true) && facts.reading() == Some(false) {
        scene.against("the terminal is in line mode, and nothing reads from it");
        return Some(State::Working);
    }
    if facts.line_mode() == Some(true)
        && facts.reading().is_none()
        && facts.foreground().iter().any(|name| status.never_read.matches(name))
    {
        scene.against("the foreground job sleeps, or gets its answers from a pipe");
        return Some(State::Working);
    }
    if line::is_spinner_listening(scene) {
        scene.against("the cursor is hidden behind a row that asks nothing");
        return Some(State::Working);
    }
    // bash's line editor waits in select, so a bash that is blocked in a read is running `read`.
    if let [name] = facts.foreground()
        && status.shells.matches(name)
        && (facts.line_mode(), facts.echo()) == (Some(false), Some(false))
        && !(name.ends_with("bash") && facts.reading() == Some(true))
        && !line::is_asked_by_shell(scene)
    {
        scene.against("a shell is alone in the foreground, at its line editor");
        return Some(State::Idle);
    }
    None
}

/// A viewer takes single keys while it shows text. One in line mode has not opened its view.
fn has_viewer(scene: &Scene, processes: &[String]) -> bool {
    let status = &scene.profile.status;
    let has_no_view =
        scene.facts.line_mode() == Some(true) && scene.facts.alternate_screen == Some(false);
    let shows_text = |name: &&String| !has_no_view || status.filters.matches(name);
    processes.iter().filter(shows_text).any(|name| status.never_ask.matches(name))
}

/// A relay hides the name of its program, so an editor, a pager or a monitor is known by its rows.
fn has_relayed_viewer(scene: &Scene) -> bool {
    let has_status_row = scene.facts.alternate_screen == Some(true)
        && scene.bottom(2).any(|line| scene.profile.status.viewer_row.matches(line.text));
    scene.is_behind_relay()
        && (has_status_row
            || waiting::relayed::has_editors_bar_on_top(scene)
            || waiting::has_left_main_view(scene))
}

fn state_of_screen(scene: &Scene) -> State {
    let status = &scene.profile.status;
    let Some(last) = scene.lines.last() else {
        return State::Unknown;
    };
    if let Some(prompt) = overlay::read(scene) {
        return scene.finish(prompt);
    }
    if scene.profile.dialog.floats && Region::floating(scene).is_some() {
        return read_floating(scene).map_or(State::Unknown, |prompt| scene.finish(prompt));
    }
    if status.input_box.matches(scene.screen.text()) && !scene.facts.waits_for_line() {
        if let Some(prompt) = list::read_over_draft(scene) {
            return scene.finish(prompt);
        }
        scene.against("the agent's input box is at the bottom of the screen");
        let is_working = scene.bottom(12).any(|line| status.working.matches(line.whole_row()));
        return if is_working { State::Working } else { State::Idle };
    }
    if line::may_follow_log(scene) {
        scene.against("a script follows a log, so its last row may be anyone's question");
        return State::Unknown;
    }
    let on_line = || line::read(scene).or_else(|| line::paragraph::read(scene));
    if let Some(prompt) = line::under_heading::read(scene)
        .or_else(|| read_dialog(scene))
        .or_else(on_line)
        .or_else(|| line::row_below::read(scene))
    {
        return scene.finish(prompt);
    }
    let is_put_away = scene.facts.alternate_screen == Some(true)
        && scene.facts.cursor_visible.is_some()
        && scene.cursor_in_use().is_none();
    if scene.cursor_may_be_on(last)
        && !is_put_away
        && (status.shell_prompt.matches(last.whole_row()) || line::waits_for_command(scene, last))
        && !line::follows_menu(scene)
        && !((waiting::is_program_blocked(scene) || last.text.starts_with(line::LOG_ARROW))
            && status.waiting_line.matches(last.text))
        && !line::is_mark_under_question(scene)
        && !line::is_marked_question(scene)
        && !line::takes_further_line(scene)
        && !waiting::takes_keys_inline(scene)
        && !(scene.facts.line_mode() == Some(true) && line::read_unsure(scene).is_some())
        && !line::may_wait_for_line(scene, None)
        && !waiting::relayed::has_question(scene)
    {
        scene.against("the last row is the prompt of a shell or a REPL");
        State::Idle
    } else if status.busy.matches(last.text) && !status.waiting_line.matches(last.text) {
        scene.against("the last row is a spinner");
        State::Working
    } else {
        State::Unknown
    }
}

fn read_dialog(scene: &Scene) -> Option<Prompt> {
    // Arrow keys do not work in line mode, so a menu there is only a picture of one.
    if scene.facts.line_mode() == Some(true) {
        return None;
    }
    let region = Region::find(scene)?;
    let is_covered = |prompt: &Prompt| region.frame == Frame::Open && popup::covers(scene, prompt);
    form_box::read(scene, &region)
        .or_else(|| buttons::read(scene, &region))
        .or_else(|| inline::read(scene, &region))
        .or_else(|| list::read(scene, &region))
        .or_else(|| field::read(scene, &region))
        .filter(|prompt| !is_covered(prompt))
        .or_else(|| list::read_over_preview(scene))
        .or_else(|| read_floating(scene))
}

fn read_floating(scene: &Scene) -> Option<Prompt> {
    let region = Region::floating(scene)?;
    buttons::read(scene, &region).or_else(|| list::read(scene, &region))
}
