//! This module reads a printed menu that is laid out in columns, whose numbers may have no mark behind them.

use crate::prompt::Choice;
use crate::read::scene::Scene;

/// Returns the index of a table's first row, and its entries from the bottom up. Its numbers must count
/// down to 1, and only indented rows may stand between them.
pub(super) fn table_upwards(rows: &[(usize, String)]) -> Option<(usize, Vec<Vec<Choice>>)> {
    let mut lines: Vec<Vec<Choice>> = Vec::new();
    for (at, (_, text)) in rows.iter().enumerate().rev() {
        let (digits, rest) = text.trim_start().split_once(' ').unwrap_or_default();
        let Some(number) =
            digits.parse::<usize>().ok().filter(|_| digits.len() <= 3 && !text.starts_with("    "))
        else {
            (text.is_empty() || text.starts_with("    ")).then_some(())?;
            continue;
        };
        // A sentence may start with a number too, but has no columns.
        let is_next = lines.last().is_none_or(|below| below[0].number == Some(number + 1));
        (is_next && rest.contains("  ")).then_some(())?;
        let (label, description) = rest.trim().split_once("  ").unwrap_or((rest.trim(), ""));
        lines.push(vec![Choice {
            label: label.to_owned(),
            description: Some(description.trim().to_owned()).filter(|own| !own.is_empty()),
            number: Some(number),
            word: Some(digits.to_owned()),
            ..Choice::default()
        }]);
        if number == 1 {
            // A table that starts at 0 marks the entry in force, and takes Enter for it.
            let has_zero = rows[..at]
                .last()
                .is_some_and(|(_, text)| text.trim_start_matches(['*', ' ']).starts_with("0 "));
            return (!has_zero).then_some((at, lines));
        }
    }
    None
}

/// Like `table_upwards`, for indented rows that have only a space behind their numbers. They must
/// start at 1, right under a question or a heading.
pub(super) fn unmarked_upwards(rows: &[(usize, String)]) -> Option<(usize, Vec<Vec<Choice>>)> {
    let entry = |(_, text): &(usize, String)| {
        let (digits, label) = text.strip_prefix(' ')?.trim_start().split_once(' ')?;
        Some(vec![Choice {
            label: label.trim().to_owned(),
            number: Some(digits.parse().ok()?),
            word: Some(digits.to_owned()),
            ..Choice::default()
        }])
    };
    let lines: Vec<Vec<Choice>> = rows.iter().rev().map_while(entry).collect();
    let start = rows.len() - lines.len();
    let is_counted = lines.iter().rev().zip(1..).all(|(own, number)| own[0].number == Some(number));
    (is_counted && rows[..start].last()?.1.ends_with(['?', ':'])).then_some((start, lines))
}

/// Makes the last column of a table the labels, if its heading says that it has the entries' names.
/// A button has room only for the start of a label.
pub(super) fn lead_with_names(
    scene: &Scene,
    heading: &str,
    rows: &[(usize, String)],
    options: &mut [Choice],
) {
    let gap = heading.rfind(' ').filter(|_| scene.profile.line.name_column.matches(heading));
    let Some(gap) = gap else { return };
    let split = |((_, row), option): (&(usize, String), &Choice)| {
        let (before, name) = row.split_at_checked(gap + 1)?;
        let figures = option.label.strip_suffix(name)?.split_whitespace().collect::<Vec<_>>();
        (before.ends_with(' ') && name.starts_with(|own| own != ' ') && !figures.is_empty())
            .then(|| (name.to_owned(), figures.join(" ")))
    };
    let all: Option<Vec<_>> = rows.iter().zip(options.iter()).map(split).collect();
    let all = all.filter(|_| rows.len() == options.len());
    for (option, (name, figures)) in options.iter_mut().zip(all.unwrap_or_default()) {
        (option.label, option.description) = (name, Some(figures));
    }
}
