//! This module prepares text for display, so that hidden or cut characters cannot mislead.

use once_cell::sync::Lazy;
use regex::{Captures, Regex};
use unicode_segmentation::UnicodeSegmentation;

/// Spells out characters that draw nothing or reorder their neighbours, as `‹U+202E›`.
/// They could hide part of a command.
pub fn visible(text: &str) -> String {
    static INVISIBLE: Lazy<Regex> = Lazy::new(|| {
        let emoji = r"\p{Extended_Pictographic}(?:[\x{FE0F}\p{Emoji_Modifier}]|\x{200D}\p{Extended_Pictographic})+|[0-9#*]\x{FE0F}\x{20E3}";
        let hidden = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}--\n\t]";
        Regex::new(&format!("{emoji}|({hidden})")).expect("a valid pattern")
    });
    let spell = |found: &Captures| match found.get(1).and_then(|c| c.as_str().chars().next()) {
        Some(character) => format!("‹U+{:04X}›", u32::from(character)),
        None => found[0].to_owned(),
    };
    INVISIBLE.replace_all(text, spell).into_owned()
}

/// Returns the length in UTF-16 units, which is never less than what either service counts.
pub(crate) fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Cuts out the middle if `text` is longer than `limit`. The end often matters most.
pub(crate) fn shorten(text: &str, limit: usize, gap: &str) -> String {
    if length(text) <= limit {
        return text.to_owned();
    }
    let room = limit.saturating_sub(length(gap));
    let head = fitting(text.graphemes(true), room / 2);
    let tail = fitting(text.graphemes(true).rev(), room - room / 2);
    format!("{}{gap}{}", &text[..head], &text[text.len() - tail..])
}

/// Returns how many bytes of `graphemes` fit in `room`.
fn fitting<'a>(graphemes: impl Iterator<Item = &'a str>, mut room: usize) -> usize {
    let fits =
        |grapheme: &&str| room.checked_sub(length(grapheme)).map(|left| room = left).is_some();
    graphemes.take_while(fits).map(str::len).sum()
}

/// Shortens labels to `limit`. A label gets its entry's number if it would look like another.
pub(crate) fn labels<'a>(
    full: impl Iterator<Item = (&'a str, Option<usize>)>,
    limit: usize,
) -> Vec<String> {
    let full: Vec<_> = full.map(|(label, number)| (visible(label), number)).collect();
    let short: Vec<String> = full.iter().map(|(label, _)| shorten(label, limit, "…")).collect();
    let distinct = |((label, number), own): (&(String, Option<usize>), &String)| match number {
        Some(number) if own.trim().is_empty() || short.iter().filter(|s| *s == own).count() > 1 => {
            shorten(&format!("{number}. {label}"), limit, "…")
        }
        _ => own.clone(),
    };
    full.iter().zip(&short).map(distinct).collect()
}

/// Splits a Markdown text into prose and code, and gives each part with whether it is code.
pub(crate) fn split_at_fences(text: &str) -> Vec<(bool, String)> {
    let mut parts = Vec::new();
    let mut lines = Vec::new();
    // This holds the length of the fence that opened the present block.
    let mut opened = None;
    for line in text.lines() {
        let info = line.trim().trim_start_matches('`');
        let length = line.trim().len() - info.len();
        let is_fence = match opened {
            Some(opened) => length >= opened && info.is_empty(),
            None => length >= 3 && !info.contains('`'),
        };
        if !is_fence {
            lines.push(line);
            continue;
        }
        parts.push((opened.is_some(), std::mem::take(&mut lines).join("\n")));
        opened = opened.is_none().then_some(length);
        // Only a language's name is left out.
        let is_name = info.trim().chars().all(|c| c.is_ascii_alphanumeric() || "_+#.-".contains(c));
        lines.extend((!is_name).then(|| info.trim()));
    }
    parts.push((opened.is_some(), lines.join("\n")));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fences_pair_as_in_markdown_and_hide_no_words() {
        let split = |text: &str| {
            let mark = |(is_code, part)| if is_code { format!("[{part}]") } else { part };
            split_at_fences(text).into_iter().map(mark).collect::<String>()
        };
        assert_eq!(split("a\n``` bash\nls\n```\nb"), "a[ls]b");
        assert_eq!(split("```js title=\"a.js\"\nx\n```\nb"), "[js title=\"a.js\"\nx]b");
        assert_eq!(split("````md\n```sh\nls\n```\n````\nb"), "[```sh\nls\n```]b");
        assert_eq!(split("```git push``` ran"), "```git push``` ran");
        assert_eq!(split("a\n  ```\n  cut"), "a[  cut]");
    }

    #[test]
    fn bidi_and_control_characters_are_spelled_out() {
        assert_eq!(
            visible("rm \u{202e}txt\u{1b}\u{200b}\nok"),
            "rm ‹U+202E›txt‹U+001B›‹U+200B›\nok"
        );
    }

    #[test]
    fn emoji_keep_their_joiners_and_words_do_not() {
        assert_eq!(visible("👨‍👩‍👧 ⚠️ r\u{200d}m"), "👨‍👩‍👧 ⚠️ r‹U+200D›m");
    }

    #[test]
    fn tabs_and_keycaps_stay() {
        assert_eq!(visible("+\tc() 1\u{fe0f}\u{20e3}"), "+\tc() 1\u{fe0f}\u{20e3}");
    }

    #[test]
    fn shortening_keeps_both_ends_and_whole_characters() {
        assert_eq!(shorten("가나다라마바사아자차", 7, "…"), "가나다…아자차");
        assert_eq!(shorten("👨‍👩‍👧👨‍👩‍👧👨‍👩‍👧", 16, "…"), "…👨‍👩‍👧");
    }

    #[test]
    fn labels_that_differ_only_in_the_cut_part_get_their_numbers() {
        let a = "deploy to eu-west at noon";
        let b = "deploy to us-east at noon";
        let short = labels([(a, Some(1)), (b, Some(2)), ("No", Some(3))].into_iter(), 14);
        assert_eq!(short, ["1. dep…at noon", "2. dep…at noon", "No"]);
    }
}
