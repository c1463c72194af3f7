//! `panetap parse` shows how one saved screen is read.

use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use engine::wording::state_name;
use pane_parser::{
    Answer, Delivery, Evidence, Facts, Input, MAX_BYTES, Profiles, Prompt, Reading, Screen, State,
};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Args {
    /// The output of `tmux capture-pane -p -e`, or plain text
    screen: PathBuf,
    /// What tmux and the terminal reported, as `panetap capture` saves it
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// List the evidence for and against a prompt
    #[arg(long)]
    explain: bool,
    /// Also print the keys that would choose these options, counted from 1
    #[arg(long, value_name = "1,3", value_delimiter = ',')]
    answer: Option<Vec<usize>>,
}

pub fn run(args: &Args, profiles: &Profiles) -> Result<String> {
    let screen = Screen::decode(&read_limited(&args.screen)?)
        .with_context(|| args.screen.display().to_string())?;
    let facts = args.facts.as_deref().map(read_facts).transpose()?.unwrap_or_default();
    let reading = pane_parser::read(&screen, &facts, profiles);
    let keys = match (&reading.state, &args.answer) {
        (State::Prompt(prompt), Some(numbers)) => Some(keys_for(prompt, numbers)?),
        _ => None,
    };
    if args.json {
        let mut json = to_json(&reading);
        if let Some(keys) = keys {
            json["keys"] = keys.into();
        }
        if args.explain {
            json["evidence"] = evidence(&reading).into();
        }
        return Ok(format!("{json}\n"));
    }
    let mut text = describe(&reading)?;
    if let Some(keys) = keys {
        writeln!(text, "keys: {}", keys.join(" "))?;
    }
    if args.explain {
        writeln!(text, "\n{}", evidence(&reading).join("\n"))?;
    }
    Ok(text)
}

/// Reads no more than is needed to tell that a file is too large.
fn read_limited(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

fn read_facts(path: &Path) -> Result<Facts> {
    let bytes = read_limited(path)?;
    let parse = || {
        let mut json: Value =
            serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))?;
        // The JSON file of a fixture holds the facts under the key `facts`.
        serde_json::from_value(json.get_mut("facts").map(Value::take).unwrap_or(json))
    };
    parse().with_context(|| format!("{} is not a facts file", path.display()))
}

fn keys_for(prompt: &Prompt, numbers: &[usize]) -> Result<Vec<String>> {
    if numbers.contains(&0) {
        bail!("--answer counts options from 1");
    }
    let options = numbers.iter().map(|number| number - 1).collect();
    let cannot = |cause: String| anyhow!("cannot give that answer: {cause}");
    let delivery = Delivery::new(prompt, Answer::Give { options, text: None });
    let inputs = delivery.map_err(|e| cannot(e.to_string()))?.preview();
    let name = |input| match input {
        Input::Key(key) => key.to_string(),
        Input::Paste(text) => format!("paste:{text}"),
    };
    Ok(inputs.map_err(|e| cannot(e.to_string()))?.into_iter().map(name).collect())
}

pub fn to_json(reading: &Reading) -> Value {
    let state = state_name(&reading.state);
    let State::Prompt(prompt) = &reading.state else {
        return json!({
            "state": state,
            "program": reading.program,
            "waiting": reading.waiting,
            "waiting_unless_answered": reading.waiting_unless_answered,
        });
    };
    let options: Vec<Value> = (prompt.options.iter())
        .map(|o| json!({ "label": o.label, "description": o.description, "checked": o.checked }))
        .collect();
    json!({
        "state": state,
        "program": reading.program,
        "kind": prompt.focused_kind(),
        "question": prompt.question,
        "context": prompt.context,
        "options": options,
        "suggestions": prompt.suggestions,
        "highlighted": prompt.highlighted,
        "complete": prompt.is_complete(),
    })
}

fn evidence(reading: &Reading) -> Vec<String> {
    let profile = format!("profile: {}", reading.program.as_deref().unwrap_or("general"));
    let reasons = reading.evidence.iter().map(|evidence| match evidence {
        Evidence::For(reason) => format!("for: {reason}"),
        Evidence::Against(reason) => format!("against: {reason}"),
    });
    let nothing = "against: no list, buttons, text field or question ends the screen".to_owned();
    [profile]
        .into_iter()
        .chain(reasons)
        .chain(reading.evidence.is_empty().then_some(nothing))
        .collect()
}

fn describe(reading: &Reading) -> Result<String> {
    let mut text = state_name(&reading.state).to_owned();
    if let Some(program) = &reading.program {
        write!(text, " ({program})")?;
    }
    let State::Prompt(prompt) = &reading.state else {
        let waiting = match (reading.waiting, reading.waiting_unless_answered) {
            (true, _) => ", but waiting: it gets the fallback card",
            (_, true) => ", and gets the fallback card unless its question was seen to be answered",
            _ => "",
        };
        return Ok(format!("{text}{waiting}\n"));
    };
    let kind = format!("{:?}", prompt.focused_kind()).to_lowercase();
    writeln!(text, ": {kind}{}", if prompt.is_complete() { "" } else { ", partly off screen" })?;
    for line in prompt.context.lines() {
        writeln!(text, "  | {line}")?;
    }
    writeln!(text, "{}", prompt.question)?;
    for (index, option) in prompt.options.iter().enumerate() {
        let pointer = if prompt.highlighted == Some(index) { '>' } else { ' ' };
        let tick = option.checked.map_or("", |on| if on { "[x] " } else { "[ ] " });
        writeln!(text, "{pointer} {}. {tick}{}", index + 1, option.label)?;
        if let Some(description) = &option.description {
            writeln!(text, "     {description}")?;
        }
    }
    for suggestion in &prompt.suggestions {
        writeln!(text, "  suggested: {} (types {:?})", suggestion.label, suggestion.text)?;
    }
    Ok(text)
}
