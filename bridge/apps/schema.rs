//! Checks JSON against the schemas of tools.

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

const SHOWN_FAULTS: usize = 5;
const FAULT_CHARS: usize = 200;

/// Reads a schema, and checks that it is one.
pub fn parse(text: &str) -> Result<Value> {
    let schema: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
            match line.contains(['“', '”']) {
                true => {
                    anyhow!("line {}: curly quotes are not JSON: use straight ones", error.line())
                }
                false => anyhow!("line {}: this is not JSON: {error}", error.line()),
            }
        })?;
    ensure!(schema["type"] == "object", r#"MCP needs a schema with "type": "object""#);
    validator(&schema)?;
    Ok(schema)
}

/// Gives an error that says where the value does not fit.
pub fn check(schema: &Value, value: &Value) -> Result<()> {
    let describe = |fault: jsonschema::ValidationError| {
        let place = fault.instance_path().to_string();
        let text =
            if place.is_empty() { fault.to_string() } else { format!("{}: {fault}", &place[1..]) };
        // A long value would push the cause, which comes last, out of the message.
        match text.chars().count() > FAULT_CHARS {
            true => {
                engine::wording::first_line(&format!("{place} {}", fault.masked()), FAULT_CHARS)
            }
            false => text,
        }
    };
    let validator = validator(schema)?;
    let faults: Vec<String> =
        validator.iter_errors(value).take(SHOWN_FAULTS).map(describe).collect();
    ensure!(faults.is_empty(), faults.join("; "));
    Ok(())
}

/// The crate is built without its resolvers, so a `$ref` reaches no file and no host.
fn validator(schema: &Value) -> Result<jsonschema::Validator> {
    let built = jsonschema::options().should_validate_formats(true).build(schema);
    built.map_err(|fault| anyhow!("this is not a JSON Schema: {} {fault}", fault.instance_path()))
}
