//! Reads the report at the end of an agent's reply.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Deserialize;

use crate::model::pipeline::{Draft, Plan};
use crate::model::{Finding, Source};
use crate::secrets::{Maskable, Masker};
use crate::wording::first_line;

const MAX_TASKS: usize = 30;
const MAX_FINDINGS: usize = 30;
/// The commands are never shortened, since a person must approve them whole.
const MAX_COMMAND_CHARS: usize = 3000;
const MAX_BODY_CHARS: usize = 20_000;
const LINE_CHARS: usize = 200;

#[derive(Debug, PartialEq, Deserialize)]
pub enum Report {
    #[serde(rename = "plan")]
    Plan(Plan),
    #[serde(rename = "report")]
    Progress {
        #[serde(default)]
        done: bool,
    },
    #[serde(rename = "findings")]
    Findings(Vec<Finding>),
    #[serde(rename = "pull_request")]
    Draft(Draft),
}

/// Gives the reply's last report, masked. An error is in words for the agent and the person.
///
/// A reply that was read from a screen has lost its fence, and has been wrapped.
pub fn read(reply: &str, masker: &Masker) -> Result<Report, String> {
    static START: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r#"\{\s*"(plan|report|findings|pull_request)"\s*:"#).expect("a valid pattern")
    });
    let start = START.find_iter(reply).last().ok_or("the reply has no `panetap` block")?.start();
    let unwrapped = reply[start..].lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let mut values = serde_json::Deserializer::from_str(&unwrapped).into_iter();
    let not_valid = |error| format!("the `panetap` block is not valid: {error}");
    let mut value: serde_json::Value =
        values.next().ok_or("the block is empty")?.map_err(not_valid)?;
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, _| ["plan", "report", "findings", "pull_request"].contains(&&**name));
    }
    let mut report = serde_json::from_value(value).map_err(not_valid)?;
    let line = |text: &mut String| *text = first_line(&masker.mask(text.trim()), LINE_CHARS);
    match &mut report {
        Report::Plan(Plan { tasks, verify }) => {
            verify.retain(|command| !command.trim().is_empty());
            if !(1..=MAX_TASKS).contains(&tasks.len()) {
                return Err(format!("a plan has 1 to {MAX_TASKS} tasks"));
            } else if verify.concat().chars().count() > MAX_COMMAND_CHARS {
                return Err(format!("the commands have over {MAX_COMMAND_CHARS} characters"));
            } else if verify.iter().any(|command| masker.mask(command) != *command) {
                // It could be neither shown nor stored as it is, and masked it is another command.
                return Err(
                    "a command holds a password or a token: read that from a variable or a file"
                        .into(),
                );
            }
            tasks.iter_mut().for_each(line);
        }
        Report::Findings(all) if all.len() > MAX_FINDINGS => {
            return Err(format!("a review has at most {MAX_FINDINGS} findings"));
        }
        Report::Findings(all) => {
            for finding in all {
                finding.mask_with(masker);
                finding.source = Source::Reviewer;
                [&mut finding.severity, &mut finding.file].into_iter().flatten().for_each(line);
                line(&mut finding.title);
            }
        }
        Report::Draft(Draft { title, body }) => {
            line(title);
            body.mask_with(masker);
            if title.is_empty() || body.chars().count() > MAX_BODY_CHARS {
                return Err(format!(
                    "it needs a title, and a body within {MAX_BODY_CHARS} characters"
                ));
            }
        }
        Report::Progress { .. } => {}
    }
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_block_counts_with_or_without_its_fence() {
        let plan = Plan { tasks: vec!["Add the route".into()], verify: vec!["cargo test".into()] };
        for reply in [
            "```panetap\n{\"plan\": {\"tasks\": [\"Add the route\"], \"verify\": [\"cargo test\"]}}\n```\nBye.",
            "Not {\"report\": {}} but\r\n  {\"plan\": {\"tasks\": [\"Add the\n  route\"], \"verify\":\n  [\"cargo test\", \" \"], \"x\": 1}, \"y\": 2}",
        ] {
            assert_eq!(read(reply, &Masker::default()), Ok(Report::Plan(plan.clone())));
        }
    }

    #[test]
    fn a_faulty_block_names_its_fault() {
        for (reply, words) in [
            ("All done!", "no `panetap` block"),
            (r#"{"plan": {"tasks": []}}"#, "1 to 30 tasks"),
            (
                r#"{"plan": {"tasks": ["a"], "verify": ["psql postgres://me:hunter2@db"]}}"#,
                "holds a password",
            ),
            (r#"{"report": {"done": "yes"}}"#, "expected a boolean"),
            (r#"{"findings": [{"title": "cut off"#, "EOF"),
            (r#"{"pull_request": {"title": " "}}"#, "needs a title"),
        ] {
            let fault = read(reply, &Masker::default()).unwrap_err();
            assert!(fault.contains(words), "{reply}: {fault}");
        }
    }
}
