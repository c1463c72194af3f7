//! Says in a sentence what a rule from a card allows.

use rust_i18n::t;

use super::Rule;

impl Rule {
    /// A card makes only rules that allow one command, one file, or a tool in a folder.
    pub fn in_words(&self) -> String {
        let tool = literal(self.tool.as_deref().unwrap_or(""));
        let folder = self.dir.clone().unwrap_or_default();
        let folder = folder.display();
        let is_file_tool = ["Edit", "Read", "Glob", "Grep", "Delete", "Move"].contains(&&*tool);
        match (&self.command, &self.path) {
            (Some(command), _) => t!("rules.command", command = literal(command), folder = folder),
            (_, Some(path)) => t!("rules.file", tool = tool, path = path, folder = folder),
            _ if is_file_tool => t!("rules.any_file", tool = tool, folder = folder),
            _ => t!("rules.any_arguments", tool = tool, folder = folder),
        }
        .into()
    }
}

/// Gives the text that an exact pattern stands for.
fn literal(pattern: &str) -> String {
    pattern.split(r"\\").map(|part| part.replace(r"\*", "*")).collect::<Vec<_>>().join(r"\")
}
