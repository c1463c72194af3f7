//! This module finds the option that is highlighted by its style alone.

use crate::screen::{Line, Style};

/// Returns the one line with a background that none of the others has. `page` is the style around
/// the lines.
pub(super) fn by_backdrop(lines: &[Line], page: Style) -> Option<usize> {
    // This holds each backdrop, and the line that has it if only one does.
    let mut owners: Vec<(Style, Option<usize>)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for (_, style) in line.styles().filter(|(_, style)| style.backdrop() != page.backdrop()) {
            match owners.iter_mut().find(|(known, _)| known.backdrop() == style.backdrop()) {
                Some((_, owner)) => *owner = owner.filter(|owner| *owner == index),
                None => owners.push((style, Some(index))),
            }
            // A picture in many colours is no menu.
            if owners.len() > 8 {
                return None;
            }
        }
    }
    let owned = || owners.iter().filter_map(|(style, owner)| Some((style, (*owner)?)));
    // Of two buttons with a background each, the one in colour has the focus.
    let coloured = owned().filter(|(style, _)| !style.background.is_grey());
    only(owned().map(|(_, index)| index)).or_else(|| only(coloured.map(|(_, index)| index)))
}

/// Returns the one label that is not dim, or that alone is underlined.
pub(super) fn by_weight(labels: &[Line]) -> Option<usize> {
    let alone = |test: fn(Style) -> bool| {
        only(labels.iter().enumerate().filter(|(_, l)| test(l.style())).map(|(index, _)| index))
    };
    alone(|style| !style.dim).or_else(|| alone(|style| style.underline))
}

/// Returns the index, if all that are given are the same one.
pub(super) fn only(mut indices: impl Iterator<Item = usize>) -> Option<usize> {
    let first = indices.next()?;
    indices.all(|index| index == first).then_some(first)
}
