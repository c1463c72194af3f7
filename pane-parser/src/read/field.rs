//! This module reads a dialog without options: one text field, or a page that only waits for Enter.

use super::head::{self, join};
use super::item::{Item, POINTERS};
use super::region::{Frame, Region};
use super::scene::Scene;
use super::tail::Tail;
use super::{line, waiting};
use crate::prompt::{Choice, Kind, Prompt, Widget};
use crate::screen::Line;

/// The way in which a program shows where text will go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caret {
    /// The program only draws an inverse cell or a block.
    Drawn,
    /// The program draws a caret, or uses the terminal's cursor.
    AtCursor,
}

pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    review(scene, region).or_else(|| text_field(scene, region))
}

/// Returns the text in the field that `lines` make up, or `None` if it has no caret.
pub(super) fn typed(scene: &Scene, lines: &[Line], caret: Caret) -> Option<String> {
    let cursor = scene.cursor.filter(|_| caret == Caret::AtCursor);
    let caret_in = |line: &Line| {
        let at_cursor =
            cursor.filter(|(x, y)| *y == line.row && *x >= line.col && *x <= line.end() + 1);
        let block = line.text.strip_suffix('█').map(str::len);
        line.drawn_caret().or(block).or(at_cursor.map(|(x, _)| line.byte_at(x)))
    };
    let (index, at) = lines.iter().enumerate().find_map(|(i, line)| Some((i, caret_in(line)?)))?;
    let after = lines[index].skip(at);
    // A placeholder is dim or in a colour of its own; text that someone typed is not.
    let is_placeholder = after.text.chars().nth(1).is_none()
        || after.last_style().ink() != Default::default()
        || scene.profile.options.text.matches(after.text);
    let shown = if is_placeholder {
        [&lines[..index], &[lines[index].take(at)]].concat()
    } else {
        lines.to_vec()
    };
    Some(join(scene, &shown).trim().to_owned())
}

fn review(scene: &Scene, region: &Region) -> Option<Prompt> {
    let heading = region.lines.iter().rposition(|l| scene.profile.dialog.review.matches(l.text))?;
    let end = heading + region.lines[heading..].iter().position(|line| scene.is_hint(line))?;
    let tail = Tail::read(scene, region, end)?;
    if !scene.profile.dialog.submit_hint.matches(&tail.footer)
        || region.lines[heading..end].iter().any(|l| Item::parse(*l).number.is_some())
    {
        return None;
    }
    scene.supports("a review page waits for Enter");
    Some(Prompt {
        kind: Kind::Confirm,
        question: region.lines[heading].text.to_owned(),
        options: vec![Choice { label: "Submit".into(), ..Choice::default() }],
        widget: Widget::Review,
        ..head::read(scene, region, end, &tail)
    })
}

fn text_field(scene: &Scene, region: &Region) -> Option<Prompt> {
    let (start, first) = if region.frame == (Frame::Bar { closed: true }) {
        let asked = region.lines.iter().position(|line| region.is_step(line))?;
        let wrapped = region.lines[asked..].windows(2).take_while(|pair| {
            let has_caret = pair[1].drawn_caret().is_some() || pair[1].before("█").is_some();
            region.is_off_bar(&pair[1]) || region.wraps(&pair[0], &pair[1], 4) && !has_caret
        });
        let start = asked + 1 + wrapped.count();
        (start, *region.lines.get(start)?)
    } else {
        let start = region
            .lines
            .iter()
            .rposition(|line| line.after(POINTERS).is_some() && !scene.is_hint(line))?;
        (start, region.lines[start].after(POINTERS)?)
    };
    let is_part = |line: &&Line| !line.is_blank() && !line.is_rule() && !scene.is_hint(line);
    let more = region.lines[start + 1..].iter().take_while(is_part);
    let mut lines: Vec<Line> = [first].into_iter().chain(more.copied()).collect();
    let tail = Tail::read(scene, region, start + lines.len())?;
    let is_bar = matches!(region.frame, Frame::Bar { closed: true });
    let is_alone = lines.len() == 1 && is_only_input_row(scene, region, start, &tail);
    let has_ticks = lines.iter().any(|line| Item::parse(*line).tick.is_some());
    if Item::parse(first).number.is_some()
        || has_ticks
        || !is_bar && !tail.has_footer() && !is_alone
    {
        return None;
    }
    // In a form, the field's name stands before it.
    let name = first.segments().next().filter(|name| !is_bar && name.text.ends_with(':'));
    if let Some(name) = name {
        lines[0] = first.skip(name.text.len());
    }
    let is_uncoloured = !scene.screen.is_styled()
        && scene.cursor.is_none()
        && scene.profile.dialog.submit_hint.matches(&tail.footer);
    // A placeholder that starts with a space has its caret in front of the line.
    let is_placeholder = is_bar
        && region.lines[..start].iter().any(|line| line.after("◆▲").is_some())
        && first.style().dim
        && first.last_style().dim;
    let is_empty = is_uncoloured || is_placeholder;
    let text = match is_alone {
        true => typed_at_blinking_caret(first).or_else(|| typed(scene, &lines, Caret::Drawn)),
        false => typed(scene, &lines, Caret::AtCursor).or(is_empty.then(String::new)),
    };
    let Some(text) = text else {
        return scene.reject("no text field has a caret");
    };
    let mut prompt = head::read(scene, region, start, &tail);
    if prompt.question.is_empty() {
        return scene.reject("the text field has no question");
    }
    if let Some(name) = name {
        let title = std::mem::replace(&mut prompt.question, name.text.to_owned());
        prompt.context = format!("{title}\n{}", prompt.context).trim().to_owned();
    }
    scene.supports("a text field under a question has the caret");
    let kind = kind(scene, &prompt.question, &text);
    let refusal = scene.lines.last().filter(|_| is_bar).and_then(|end| end.after("└"));
    let hint = refusal.into_iter().chain(text.is_empty().then_some(lines[0])).map(|own| own.text);
    let hint = hint.filter(|_| !is_uncoloured).find(|own| own.contains(char::is_alphanumeric));
    let suggestions = (hint.filter(|_| kind == Kind::Text))
        .and_then(|own| line::in_placeholder(scene, &prompt.question, own));
    Some(Prompt {
        kind,
        suggestions: suggestions.unwrap_or_default(),
        typed: Some(text),
        hint: hint.map(str::to_owned),
        widget: Widget::Field,
        ..prompt
    })
}

/// Returns whether the `>` row at index `at` is the one input of a program that draws under the
/// shell's output, and stands right under its question.
fn is_only_input_row(scene: &Scene, region: &Region, at: usize, tail: &Tail) -> bool {
    let Some(question) = region.lines[..at].last() else { return false };
    waiting::takes_keys_inline(scene)
        && !scene.profile.status.waits_otherwise
        && region.lines[at].first() == Some('>')
        && (tail.has_footer() || tail.lines.iter().all(|line| line.is_rule() && line.col > 0))
        && (region.frame != Frame::Open
            || question.text.ends_with(['?', '？', ':'])
            || question.style().bold && scene.profile.line.asks.matches(question.text))
}

/// A caret that blinks is not in every capture, so only colours tell such a field. Typed text has
/// none, a placeholder is faint, and any other colour marks the first row of a list.
fn typed_at_blinking_caret(field: Line) -> Option<String> {
    let mut styles = field.styles().map(|(_, style)| style).filter(|style| !style.inverse);
    match field.last_style().is_faint() {
        true => Some(String::new()),
        false => styles.all(|own| own.ink() == Default::default()).then(|| field.text.to_owned()),
    }
}

/// A field takes a secret if it masks what is typed, or if its question asks for one.
pub(super) fn kind(scene: &Scene, question: &str, typed: &str) -> Kind {
    let is_masked = !typed.is_empty() && typed.chars().all(|c| "▪•*●".contains(c));
    if is_masked || scene.asks_for_secret(question) { Kind::Secret } else { Kind::Text }
}
