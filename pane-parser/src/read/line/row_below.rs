//! This module reads a question whose library takes the answer on a row under it.

use crate::prompt::{Prompt, Widget};
use crate::read::head::{self, join};
use crate::read::item::Item;
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::read::{field, waiting};
use crate::screen::Line;

/// A question with its explanation takes at most this many rows.
const MAX_ROWS: usize = 16;

pub(in crate::read) fn read(scene: &Scene) -> Option<Prompt> {
    let facts = scene.facts;
    if (facts.line_mode(), facts.reading(), facts.alternate_screen)
        != (Some(false), Some(true), Some(false))
        || scene.has_only_shells()
        || scene.profile.status.waits_otherwise
    {
        return None;
    }
    if let Some(prompt) = behind_separator(scene) {
        return Some(prompt);
    }
    let (field, above) = split_at_field(scene)?;
    let page = Region::open(scene, 0);
    let wrapped =
        above.windows(2).rev().take_while(|pair| page.wraps(&pair[0], &pair[1], 1)).count();
    let asked = above.get(above.len().checked_sub(wrapped + 1)?..)?;
    let question = join(scene, asked);
    let is_asked = question.ends_with(['?', '？'])
        || head::is_bold_behind_emoji(&asked[0]) && scene.visible_cursor().is_some()
        || question.contains("? ") && asked[asked.len() - 1].last_style().is_faint();
    if !is_asked
        || waiting::is_logged(&asked[0])
        || scene.profile.status.shell_prompt.matches(asked[0].text)
            && scene.visible_cursor().is_some()
    {
        return None;
    }
    scene.supports("the row under a question has the cursor or a caret");
    // Typed text leaves the cursor behind itself, whatever its colour.
    let is_before_cursor =
        |own: Line| scene.visible_cursor().is_some_and(|(column, _)| column > own.col);
    let is_placeholder =
        field.is_some_and(|own| own.last_style().is_faint() && !is_before_cursor(own));
    let text = field.map_or(String::new(), |own| own.before("█").unwrap_or(own).text.to_owned());
    Some(Prompt {
        kind: field::kind(scene, &question, &text),
        question: question.trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned(),
        hint: is_placeholder.then(|| text.clone()),
        typed: Some(if is_placeholder { String::new() } else { text }),
        rows: asked[0].row..above.len() + 1,
        widget: Widget::Field,
        ..Prompt::default()
    })
}

/// A question that ends in a line break has its library's faint separator alone before the answer.
fn behind_separator(scene: &Scene) -> Option<Prompt> {
    let (last, above) = scene.lines.split_last()?;
    let field = last.after("›").filter(|_| last.style().is_faint())?;
    scene.visible_cursor().filter(|(_, row)| *row == last.row)?;
    let asked = above.iter().rev().take(MAX_ROWS).find(|own| head::has_question_mark(own))?;
    let question = asked.after("?")?.text;
    let details: Vec<&str> = above[asked.row + 1..].iter().map(|own| own.text).collect();
    let is_placeholder = field.last_style().is_faint();
    scene.supports("the cursor follows a library's separator, under its question");
    Some(Prompt {
        kind: field::kind(scene, question, field.text),
        question: question.to_owned(),
        context: details.join("\n").trim().to_owned(),
        hint: Some(field.text.to_owned()).filter(|own| is_placeholder && !own.is_empty()),
        typed: Some(if is_placeholder { "" } else { field.text }.to_owned()),
        rows: asked.row..last.row + 1,
        widget: Widget::Field,
        ..Prompt::default()
    })
}

/// Returns the field, unless it is empty, and the lines above it.
fn split_at_field<'s, 'a>(scene: &'s Scene<'a>) -> Option<(Option<Line<'a>>, &'s [Line<'a>])> {
    let (last, above) = scene.lines.split_last()?;
    let item = Item::parse(*last);
    let draws_caret = scene.visible_cursor().is_none()
        && (last.drawn_caret().is_some() || last.before("█").is_some());
    let may_be_field = (last.col > 0 || draws_caret)
        && !item.pointer
        && item.tick.is_none()
        && item.number.is_none();
    let has_caret = match scene.visible_cursor() {
        Some((column, row)) if row == last.row + 1 => {
            return (column > 0).then_some((None, &scene.lines));
        }
        Some((column, row)) => row == last.row && column >= last.col,
        None => draws_caret || last.style().is_faint() && !scene.is_hint(last),
    };
    (may_be_field && has_caret).then_some((Some(*last), above))
}
