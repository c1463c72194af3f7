//! Reads a tool's arguments as a person types them, and says which it takes.

use anyhow::{Context, Result, ensure};
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;
use serde_json::{Map, Value, json};

/// Takes JSON, pairs of `name=value`, or the bare value of a tool's only argument.
pub fn parse(text: &str, schema: &Value) -> Result<Value> {
    let text = text.trim();
    // A phone's keyboard makes quotes curly.
    let straight = text.replace(['“', '”'], "\"");
    if text.starts_with('{') {
        return Ok(serde_json::from_str(text).or_else(|_| serde_json::from_str(&straight))?);
    }
    let value = |name: &str, text: &str| match schema["properties"][name]["type"] == "string" {
        true => json!(text),
        false => serde_json::from_str(text).unwrap_or(json!(text)),
    };
    let is_named = text.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/']));
    if let Some(name) = only_argument(schema).filter(|_| !is_named && !text.is_empty()) {
        let bare = straight.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        return Ok(json!({ name: value(name, bare.unwrap_or(text)) }));
    }
    // A shell's rules would drop a backslash, or all that follows a `#`.
    static PAIR: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r#"^([\w.-]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']\S*|))(?:\s+|$)"#)
            .expect("a valid pattern")
    });
    let (mut all, mut rest) = (Map::new(), &straight[..]);
    while !rest.is_empty() {
        let pair = PAIR.captures(rest).with_context(|| format!("{rest}. {}", t!("tools.how")))?;
        let (whole, [name, text]) = pair.extract();
        let is_new = all.insert(name.to_owned(), value(name, text)).is_none();
        ensure!(is_new, t!("tools.twice", name = name).into_owned());
        rest = &rest[whole.len()..];
    }
    Ok(all.into())
}

/// Gives the name of the one argument that is required, or of the only one that there is.
pub fn only_argument(schema: &Value) -> Option<&str> {
    match (&required(schema)[..], schema["properties"].as_object()) {
        ([name], _) => Some(name),
        ([], Some(all)) if all.len() == 1 => all.keys().next().map(String::as_str),
        _ => None,
    }
}

pub fn required(schema: &Value) -> Vec<&str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Gives a line for each argument. One that may be left out is in brackets.
pub fn usage(schema: &Value) -> String {
    let line = |(name, own): (&String, &Value)| {
        let values = own["enum"].as_array().map(|all| all.iter().map(plain).collect::<Vec<_>>());
        let pair = format!("{name}={}", values.map_or("…".into(), |all| all.join("|")));
        let pair = if required(schema).contains(&&**name) { pair } else { format!("[{pair}]") };
        format!("{pair}  {}", own["description"].as_str().unwrap_or("")).trim_end().to_owned()
    };
    schema["properties"].as_object().into_iter().flatten().map(line).collect::<Vec<_>>().join("\n")
}

/// Gives a line for each value within an object. Text that JSON would escape stands as it is, since
/// the masker would not know a secret after a `\n`. A bar then keeps it from passing for another value.
pub fn shown(object: &Value) -> String {
    let mut lines = Vec::new();
    if object.as_object().is_some_and(|all| !all.is_empty()) {
        add_lines("", object, &mut lines);
    }
    lines.join("\n")
}

fn add_lines(place: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Object(all) if !all.is_empty() => {
            for (name, inner) in all {
                let is_plain = !name.is_empty()
                    && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
                let name = if is_plain { name.clone() } else { json!(name).to_string() };
                add_lines(format!("{place}.{name}").trim_start_matches('.'), inner, lines);
            }
        }
        Value::Array(all) if !all.is_empty() => all
            .iter()
            .enumerate()
            .for_each(|(at, inner)| add_lines(&format!("{place}[{at}]"), inner, lines)),
        Value::String(text) if value.to_string().len() > text.len() + 2 => {
            lines.push(format!("{place}:"));
            lines.extend(text.split('\n').map(|line| format!("│ {line}")));
        }
        _ => lines.push(format!("{place}: {value}")),
    }
}

pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_read_as_people_type_them() {
        let properties = json!({ "tag": { "type": "string" }, "count": { "type": "integer" } });
        let schema = json!({ "properties": properties, "required": ["tag"] });
        for (typed, meant) in [
            ("", json!({})),
            ("1.20", json!({ "tag": "1.20" })),
            ("it's done", json!({ "tag": "it's done" })),
            ("https://a.example/?b=c", json!({ "tag": "https://a.example/?b=c" })),
            ("tag=7 count=7", json!({ "tag": "7", "count": 7 })),
            (r"tag=a\b#c", json!({ "tag": r"a\b#c" })),
            ("tag=“a b”", json!({ "tag": "a b" })),
            ("{“tag”: “a”}", json!({ "tag": "a" })),
            (r#"{"tag": "“a”"}"#, json!({ "tag": "“a”" })),
        ] {
            assert_eq!(parse(typed, &schema).unwrap(), meant, "{typed}");
        }
        for typed in ["tag=a tag=b", "tag=a b", "tag=\"a", "tag=a #count=2"] {
            assert!(parse(typed, &schema).is_err(), "{typed}");
        }
    }
}
