//! This module reads the widgets of prompt libraries that show their focus by an underline or a
//! colour alone.

use super::buttons::with_buttons;
use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{head, highlight, list};
use crate::prompt::{Choice, Kind, Prompt, Role};
use crate::screen::Line;

const TICKS: &str = "✔⬚";
/// A question starts within this many rows above its switch.
const QUESTION_ROWS: usize = 8;

pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    // The libraries give the cursor back, and redraw the `?`, once they have their answer.
    if scene.visible_cursor().is_some() {
        return None;
    }
    switch(scene, region).or_else(|| coloured_ticks(scene, region))
}

fn underlined(labels: &[Line]) -> Option<usize> {
    highlight::only((0..labels.len()).filter(|index| labels[*index].style().underline))
}

/// Reads a switch such as `? Use it? › no / yes`.
fn switch(scene: &Scene, region: &Region) -> Option<Prompt> {
    let (line, above) = region.lines.split_last()?;
    let mut rows = above.iter().rev().take(QUESTION_ROWS).take_while(|own| !own.is_blank());
    let asked = line.after("?").or_else(|| rows.any(head::has_question_mark).then_some(*line))?;
    let separator = asked.text.rfind(['›', '‣', '…'])?;
    let sides = asked.skip(separator).after("›‣…")?;
    let slash = sides.text.find(" / ")?;
    let labels = [sides.take(slash), sides.skip(slash + 3)];
    let highlighted = underlined(&labels)?;
    scene.supports("one side of a switch is underlined");
    let at = region.lines.len() - 1;
    let mut lines = region.lines.clone();
    lines[at] = line.take(line.text.len() - asked.text.len() + separator);
    let tail = Tail { end_row: line.row + 1, ..Tail::default() };
    let prompt = head::read(scene, &Region { lines, ..*region }, at + 1, &tail);
    Some(with_buttons(scene, prompt, &labels, Some(highlighted)))
}

/// Reads a list in which every row has a tick or an empty box. A faint tick is not set.
fn coloured_ticks(scene: &Scene, region: &Region) -> Option<Prompt> {
    let lines = &region.lines;
    let is_rest = |at: usize| {
        at > 0 && lines[at - 1].end() >= region.right && lines[at - 1].after(TICKS).is_some()
    };
    let start =
        (0..lines.len()).rfind(|at| lines[*at].after(TICKS).is_none() && !is_rest(*at))? + 1;
    let wrapped = lines[..start - 1].iter().rev().take_while(|line| line.end() + 1 >= region.right);
    lines[start - 1 - wrapped.count()..start].iter().find_map(|line| line.after("?"))?;
    let rows: Vec<Line> =
        lines[start..].iter().filter(|line| line.after(TICKS).is_some()).copied().collect();
    let labels: Vec<Line> = rows.iter().filter_map(|row| row.after(TICKS)).collect();
    let coloured = (0..labels.len()).filter(|index| !labels[*index].style().foreground.is_grey());
    let highlighted =
        underlined(&labels).or(highlight::only(coloured)).filter(|_| rows.len() > 1)?;
    scene.supports("one row of ticks under a question stands out");
    let rest = |row: &Line| {
        scene.lines.get(row.row + 1).filter(|next| next.after(TICKS).is_none()).copied()
    };
    let choice = |(row, label): (&Line, &Line)| {
        let mut label =
            head::join(scene, &[*label].into_iter().chain(rest(row)).collect::<Vec<_>>());
        if let Some(note) = scene.profile.options.disabled.find(&label) {
            label.truncate(note.start());
            return Choice { label, role: Role::Disabled, ..Choice::default() };
        }
        let checked = Some(row.first() == Some('✔') && !row.style().is_faint());
        Choice { label, checked, ..Choice::default() }
    };
    let tail = Tail { end_row: lines.last()?.row + 1, ..Tail::default() };
    let mut prompt = head::read(scene, region, start, &tail);
    prompt.kind = Kind::Multi;
    prompt.options = rows.iter().zip(&labels).map(choice).collect();
    prompt.highlighted = Some(highlighted);
    prompt.scroll.below = !list::is_short_and_drawn(scene, rows.len(), &tail);
    prompt.scroll.above = rows.len() >= list::SMALLEST_PAGE;
    Some(prompt)
}
