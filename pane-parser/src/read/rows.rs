//! This module splits the lines of a list's rows into labels and descriptions.

use super::head::join;
use super::item::Item;
use super::region::Region;
use super::scene::Scene;
use crate::prompt::{Choice, Role};
use crate::screen::Line;

pub(super) struct Row<'a> {
    pub item: Item<'a>,
    /// The lines under the item: more of the label, then the description.
    pub more: Vec<Line<'a>>,
    /// The lines that are known to be a description, and follow those.
    pub description: Vec<Line<'a>>,
    pub disabled: bool,
}

impl<'a> Row<'a> {
    pub fn new(item: Item<'a>) -> Self {
        Row { item, more: Vec::new(), description: Vec::new(), disabled: false }
    }
}

pub(super) struct Rows<'a> {
    pub rows: Vec<Row<'a>>,
    /// The indices of the list's lines in the region.
    pub start: usize,
    pub end: usize,
    pub submit_focused: Option<bool>,
    /// Whether the finder has kept only lines that continue a label.
    pub all_is_label: bool,
    /// Whether a background alone marks the focus.
    pub is_lit: bool,
}

impl<'a> Rows<'a> {
    pub fn starting_at(start: usize) -> Self {
        Rows {
            rows: Vec::new(),
            start,
            end: start,
            submit_focused: None,
            all_is_label: false,
            is_lit: false,
        }
    }

    /// Returns whether the rows have tick boxes. One label may start with `[x]` by chance.
    pub fn are_ticked(&self) -> bool {
        let ticked = self.rows.iter().filter(|row| row.item.tick.is_some()).count();
        let plain = self.rows.iter().filter(|row| row.item.tick.is_none() && !row.disabled).count();
        ticked > plain
    }

    pub fn choices(&self, scene: &Scene, region: &Region) -> Vec<Choice> {
        let are_ticked = self.are_ticked();
        let second_column = self.second_column().filter(|col| !self.is_one_label(scene, *col));
        let side_panel = self.side_panel(region);
        let choice = |(at, row): (usize, &Row)| {
            let field = row.item.field();
            let first = field.unwrap_or(if are_ticked { row.item.label } else { row.item.body });
            let (label, description) = match (second_column, side_panel) {
                (Some(col), _) => split_columns(first, &row.more, col),
                (None, Some(col)) => (split_columns(first, &row.more, col).0, Vec::new()),
                (None, None) => self.split_lines(scene, region, first, &row.more),
            };
            let mut label = join(scene, &label);
            let mut description = join(scene, &[description, row.description.clone()].concat());
            if row.disabled
                && let Some(reason) = label.rfind(" (")
            {
                description = label.split_off(reason).trim().to_owned();
            }
            let group = self.role_of_group(at);
            Choice {
                role: match field {
                    Some(_) => Role::Text,
                    None => group.unwrap_or_else(|| role(scene, &label, row.disabled)),
                },
                label,
                description: (!description.is_empty()).then_some(description),
                checked: row
                    .item
                    .tick
                    .filter(|_| are_ticked && group != Some(Role::Disabled))
                    .map(|(_, on)| on),
                number: row.item.number.map(|(number, _)| number),
                ..Choice::default()
            }
        };
        self.rows.iter().enumerate().map(choice).collect()
    }

    /// The row of the only group ticks all. One of several is only a heading, and its members are
    /// ticked one by one.
    fn role_of_group(&self, at: usize) -> Option<Role> {
        let is_member = |row: &Row| self.rows[at].item.heads(&row.item);
        self.rows.get(at + 1).filter(|next| is_member(next))?;
        let is_only = at == 0 && self.rows[1..].iter().all(is_member);
        Some(if is_only { Role::TicksAll } else { Role::Disabled })
    }

    /// Returns the column at which descriptions stand beside their labels, if most rows agree on
    /// one.
    fn second_column(&self) -> Option<usize> {
        // An icon is part of its label, whatever gap follows it.
        let is_icon =
            |segment: &Line| !segment.text.contains(|c: char| c.is_ascii() || c.is_alphanumeric());
        let starts = |row: &Row<'a>| {
            row.item.label.segments().skip_while(is_icon).skip(1).map(|segment| segment.col)
        };
        let mut cols: Vec<usize> = self.rows.iter().flat_map(starts).collect();
        cols.sort_unstable();
        let shared =
            cols.chunk_by(|a, b| a == b).find(|same| same.len() * 2 >= self.rows.len().max(3));
        shared.map(|same| same[0])
    }

    /// Returns whether the columns of rows with tick boxes are drawn alike, as a name and its
    /// version are. A description would be in another colour.
    fn is_one_label(&self, scene: &Scene, col: usize) -> bool {
        let is_alike = |row: &Row| {
            let (left, right) = row.item.label.split_at_col(col);
            left.style().ink() == right.style().ink()
        };
        let has_dot = |row: &Row| row.item.line.after("●○").is_some() && !row.item.pointer;
        let is_choice_of_one = self.rows.iter().all(has_dot);
        scene.screen.is_styled()
            && self.are_ticked()
            && !is_choice_of_one
            && self.rows.iter().all(is_alike)
    }

    /// Returns the column of a panel beside the list, which has its own heading beside the list's.
    fn side_panel(&self, region: &Region) -> Option<usize> {
        let heading = region.lines[..self.start].iter().rfind(|line| !line.is_blank())?;
        let col = heading.segments().nth(1)?.col;
        let reaches = |row: &&Row| row.item.label.segments().skip(1).any(|part| part.col == col);
        (self.rows.iter().filter(reaches).count() >= 2).then_some(col)
    }

    fn split_lines<'l>(
        &self,
        scene: &Scene,
        region: &Region,
        first: Line<'l>,
        more: &[Line<'l>],
    ) -> (Vec<Line<'l>>, Vec<Line<'l>>) {
        // A faint hint in brackets or after a dash, drawn apart from its label, starts the description.
        let hint = first.styles().find(|(at, style)| {
            let rest = first.text[*at..].trim_start();
            *at > 0 && style.is_faint() && (rest.starts_with('(') || rest.starts_with("- "))
        });
        if let Some((at, _)) = hint {
            let hint = first.skip(at);
            return (vec![first.take(at)], [&[hint.after("-").unwrap_or(hint)], more].concat());
        }
        let mut label = vec![without_current_mark(first)];
        let padding = if scene.screen.is_styled() { 8 } else { 3 };
        let continues = |last: &Line, next: &Line| {
            let same_ink =
                next.style().ink() == last.last_style().ink() || next.first() == Some('·');
            self.all_is_label || same_ink && region.wraps(last, next, padding)
        };
        if !scene.profile.options.text.matches(first.text) {
            for next in more {
                if !continues(&label[label.len() - 1], next) {
                    break;
                }
                label.push(*next);
            }
        }
        let description = more[label.len() - 1..].to_vec();
        (label, description)
    }
}

fn split_columns<'a>(
    first: Line<'a>,
    more: &[Line<'a>],
    col: usize,
) -> (Vec<Line<'a>>, Vec<Line<'a>>) {
    let mut label = Vec::new();
    let mut description = Vec::new();
    for line in [&[first], more].concat() {
        let has_gap = line.segments().any(|segment| segment.col >= col);
        let (left, right) = match has_gap {
            // What the terminal has broken off the end of a row starts in its first columns.
            _ if !description.is_empty() && (line.col < first.col || line.col == 0) => {
                (line.take(0), line)
            }
            true => line.split_at_col(col),
            false => (line, line.take(0)),
        };
        label.extend(Some(without_current_mark(left)).filter(|line| !line.is_blank()));
        // A boxed preview beside the list belongs to whichever row is highlighted.
        description.extend(Some(right).filter(|l| !l.is_blank() && l.after("┌│└╭╰").is_none()));
    }
    (label, description)
}

/// Removes the tick that pickers put after the value that is in force.
fn without_current_mark(label: Line) -> Line {
    label
        .before("✔✓")
        .filter(|rest| rest.text.len() + '✔'.len_utf8() < label.text.len())
        .unwrap_or(label)
}

fn role(scene: &Scene, label: &str, disabled: bool) -> Role {
    let wording = &scene.profile.options;
    if disabled {
        Role::Disabled
    } else if wording.text.matches(label) {
        Role::Text
    } else if wording.ticks_all.matches(label) {
        Role::TicksAll
    } else {
        Role::Plain
    }
}
