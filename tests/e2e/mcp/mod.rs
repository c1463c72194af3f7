//! `panetap mcp`, with the apps, notes and memory that it serves.

mod agents;
mod apps;
mod by_hand;
mod fixed;
mod memory;
mod notes;

use crate::support::World;

const APPS: &str = ".config/panetap/apps";
const MANIFEST: &str = r#"id = "deploy"
name = { en = "Deploy", ko = "배포" }

[[tool]]
key = "deploy.staging"
title = { en = "Deploy to staging", ko = "스테이징 배포" }
input = "in.json"
command = "cat >> ran; echo deployed"
scope = "web.write"

[[tool]]
key = "deploy.live"
title = { en = "Deploy for real" }
input = "in.json"
command = "cat >> ran"
irreversible = true
"#;

/// Writes the app `deploy`, whose tools add their input to the file that [`ran`] reads.
pub fn write_deploy(world: &World) {
    let schema =
        r#"{"type": "object", "properties": {"tag": {"type": "string"}}, "required": ["tag"]}"#;
    world.write(&format!("{APPS}/deploy/in.json"), schema);
    world.write(&format!("{APPS}/deploy/app.toml"), MANIFEST);
}

pub fn ran(world: &World) -> String {
    world.read(&format!("{APPS}/deploy/ran"))
}

/// Writes an app with one tool, `ID.run`, that needs no approval.
fn write_app(world: &World, id: &str, keys: &str) {
    let manifest = format!(
        "id = '{id}'\nname.en = '{id}'\n[[tool]]\nkey = '{id}.run'\ntitle.en = 'Run {id}'\napproval = 'none'\n{keys}\n"
    );
    world.write(&format!("{APPS}/{id}/app.toml"), manifest);
}
