//! A note as a Markdown file. The file is the note's text. Only a title that the text and the
//! file's name do not imply is written above it, as front matter.

use super::{MAX_TITLE_CHARS, Note, one_line};

pub fn to_text(note: &Note) -> String {
    if note.title == implied_title(&note.path, &note.body) && split_title(&note.body).is_none() {
        return note.body.clone();
    }
    format!("---\ntitle: {}\n---\n{}", serde_json::json!(note.title), note.body)
}

/// Any other front matter stays part of the text.
pub fn from_text(path: &str, text: &str) -> Note {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match split_title(&text) {
        Some((title, body)) => Note::new(path, &title, body.to_owned()),
        None => Note::new(path, "", text),
    }
}

pub(super) fn implied_title(path: &str, body: &str) -> String {
    let split = body.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let (front_matter, text) = split.unwrap_or(("", body));
    let named = front_matter.lines().find_map(|line| line.strip_prefix("title:"));
    let heading = (named.map(|title| title.trim().trim_matches(['"', '\''])))
        .or_else(|| text.trim_start().lines().next()?.strip_prefix("# "));
    let name = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".md");
    let title = heading.map(one_line).filter(|own| !own.is_empty()).unwrap_or(name.to_owned());
    title.chars().take(MAX_TITLE_CHARS).collect()
}

fn split_title(text: &str) -> Option<(String, &str)> {
    let (title, rest) = text.strip_prefix("---\ntitle: ")?.split_once('\n')?;
    Some((serde_json::from_str(title).ok()?, rest.strip_prefix("---\n")?))
}
