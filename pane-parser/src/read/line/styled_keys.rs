//! This module finds the keys that a question marks by their style alone, as a bold `S` in `Skip`.

use super::CursorLine;
use crate::read::scene::Scene;

/// Returns the line's text with brackets around each such key, as in `[S]kip`.
pub(super) fn in_brackets(scene: &Scene, cursor_line: &CursorLine) -> Option<String> {
    let row = scene.lines.get(cursor_line.last_row)?;
    let offset = cursor_line.text.rfind(row.text)?;
    let ends = row.styles().skip(1).map(|(byte, _)| byte).chain([row.text.len()]);
    let runs: Vec<_> =
        row.styles().zip(ends).map(|((start, style), end)| (start..end, style)).collect();
    let (_, plain) = runs.iter().max_by_key(|(bytes, _)| bytes.len())?;
    let is_letter = |at: usize| row.text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
    let is_in_word =
        |at: &usize| is_letter(*at) && (is_letter(at + 1) || is_letter(at.wrapping_sub(1)));
    let marked = runs.iter().filter(|(bytes, style)| bytes.len() == 1 && style != plain);
    let keys: Vec<usize> = marked.map(|(bytes, _)| bytes.start).filter(is_in_word).collect();
    // A word in many colours has no key.
    if keys.is_empty() || keys.windows(2).any(|pair| (pair[0]..pair[1]).all(is_letter)) {
        return None;
    }
    let mut text = cursor_line.text.clone();
    for key in keys.into_iter().rev() {
        text.insert(offset + key + 1, ']');
        text.insert(offset + key, '[');
    }
    Some(text)
}
