//! This module reads a question that is a paragraph of its own, and takes its answer after a mark
//! such as `>` on the row below.

use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::read::scene::Scene;
use crate::screen::Line;

const MAX_ROWS: usize = 6;

/// A REPL can print anything above its `>`, so only a script is believed with that bare mark.
pub(in crate::read) fn read(scene: &Scene) -> Option<Prompt> {
    let (facts, status) = (scene.facts, &scene.profile.status);
    let (last, above) = scene.lines.split_last()?;
    let (mark, typed) = last.text.split_once('>')?;
    if mark.contains(char::is_alphanumeric)
        || mark.is_empty() && !facts.runs_script()
        || typed.starts_with('>')
        || scene.visible_cursor().is_none_or(|(column, row)| row != last.row || column < last.end())
        || facts.reading() != Some(true) && !super::asker::is_script_editing(scene)
        || facts.alternate_screen == Some(true)
        || scene.has_only_shells()
        || super::is_filter_reading(scene)
    {
        return None;
    }
    let paragraph = &above[above.iter().rposition(Line::is_blank).map_or(0, |gap| gap + 1)..];
    let first = paragraph.first().filter(|first| {
        paragraph.len() <= MAX_ROWS
            && first.text.ends_with(['?', '？'])
            && !status.shell_prompt.matches(first.text)
    });
    let since_prompt =
        paragraph.iter().rev().take_while(|line| !status.shell_prompt.matches(line.text));
    let is_request = |line: &&Line| {
        let leads_to_mark = line.row + 1 == last.row && facts.runs_script();
        line.text.ends_with(':') && (leads_to_mark || status.request.matches(line.text))
    };
    let question = first.or(since_prompt.take(MAX_ROWS).find(is_request))?;
    scene.supports("the cursor waits under a paragraph that asks something");
    let details: Vec<&str> = above[question.row + 1..].iter().map(|line| line.text).collect();
    let is_secret = facts.line_mode() == Some(true) && facts.echo() == Some(false)
        || scene.asks_for_secret(question.text);
    let enter = if facts.waits_for_line() { NeedsEnter::Yes } else { NeedsEnter::IfStillAsking };
    let mut prompt = Prompt {
        kind: if is_secret { Kind::Secret } else { Kind::Text },
        question: question.text.to_owned(),
        context: details.join("\n"),
        typed: Some(typed.trim().to_owned()),
        rows: question.row..last.row + 1,
        widget: Widget::Line { text: last.text.to_owned(), enter },
        ..Prompt::default()
    };
    super::add_from_context(scene, &mut prompt);
    Some(prompt)
}
