//! The catalog holds the built-in app and those in the user's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use engine::tools::{FIXED_TOOLS, mcp_name};

use super::manifest::{self, App, MANIFEST};
use super::{Tool, built_in, schema};
use crate::config::read_text;

pub struct Catalog {
    pub apps: Vec<App>,
    /// Why each of the other apps is refused.
    pub faults: Vec<String>,
    manifests: Vec<PathBuf>,
    /// Each file that was read, with what it held.
    sources: Vec<(PathBuf, Option<String>)>,
}

impl Catalog {
    /// Without a folder, there is only the built-in app.
    pub fn load(folder: Option<&Path>) -> Catalog {
        let manifests = folder.map(manifests_in).unwrap_or_default();
        let (mut apps, mut faults, mut sources) = (vec![built_in::app()], Vec::new(), Vec::new());
        let mut read = |file: &Path| {
            let text = read_text(file);
            sources.push((file.to_owned(), text.as_ref().ok().cloned()));
            text
        };
        for file in &manifests {
            let app = read(file).and_then(|text| {
                manifest::parse(&text, file.parent(), |name| {
                    schema::parse(&read(&file.with_file_name(name))?).context(name.to_owned())
                })
            });
            match app {
                Ok(app) => apps.push(app),
                Err(fault) => faults.push(format!("{fault:#}")),
            }
        }
        faults.extend(drop_clashes(&mut apps));
        Catalog { apps, faults, manifests, sources }
    }

    /// Gives whether loading the folder again would give the same.
    pub fn is_current(&self, folder: &Path) -> bool {
        manifests_in(folder) == self.manifests
            && self.sources.iter().all(|(file, text)| read_text(file).ok() == *text)
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.apps.iter().flat_map(|app| &app.tools)
    }

    /// Finds a tool by its key or its MCP name.
    pub fn find(&self, name: &str) -> Option<&Tool> {
        self.tools().find(|tool| tool.key == name || mcp_name(&tool.key) == name)
    }
}

fn manifests_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let folders = shown.map(|entry| entry.path()).filter(|path| path.is_dir());
    let mut files: Vec<PathBuf> = folders.map(|path| path.join(MANIFEST)).collect();
    files.sort();
    files
}

/// Refuses each of the user's apps with a tool whose MCP name another tool has too. If one of them
/// were kept, a call that was meant for the other could run it.
fn drop_clashes(apps: &mut Vec<App>) -> Vec<String> {
    let mut holders: HashMap<String, Vec<String>> = HashMap::new();
    let label = |tool: &Tool| format!("{} ({})", tool.key, tool.place);
    let declared = apps.iter().flat_map(|app| &app.tools).map(|tool| (&*tool.key, label(tool)));
    for (key, label) in declared.chain(FIXED_TOOLS.map(|key| (key, format!("panetap's own {key}"))))
    {
        holders.entry(mcp_name(key)).or_default().push(label);
    }
    let clash = |tool: &Tool| {
        let name = mcp_name(&tool.key);
        let all = Some(&holders[&name]).filter(|all| all.len() > 1 && tool.command.is_some())?;
        let other = all.iter().find(|own| **own != label(tool)).unwrap_or(&all[0]);
        Some(format!(
            "{}: {} would get the MCP name {name}, as would {other}",
            tool.place, tool.key
        ))
    };
    let mut faults = Vec::new();
    apps.retain(|app| app.tools.iter().find_map(clash).map(|fault| faults.push(fault)).is_none());
    faults
}
