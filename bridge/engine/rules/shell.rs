//! Splits a command line into its simple commands, by tree-sitter's grammar for bash.
//!
//! Only plain syntax is understood. The grammar and a shell can disagree about the rest.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use tree_sitter::{Node, Parser};

use super::forms;

const MAX_BYTES: usize = 64 * 1024;
const MAX_COMMANDS: usize = 100;
const PLAIN_NODE_KINDS: [&str; 22] = [
    "program",
    "list",
    "pipeline",
    "subshell",
    "command",
    "command_name",
    "word",
    "number",
    "string",
    "string_content",
    "raw_string",
    "concatenation",
    "command_substitution",
    "process_substitution",
    "&&",
    "||",
    ";",
    "|",
    "(",
    ")",
    "$(",
    "<(",
];

#[derive(Default)]
pub struct Script {
    /// All the commands that were found, even if something else is not understood.
    pub commands: Vec<SimpleCommand>,
    pub unclear: Option<&'static str>,
}

pub struct SimpleCommand {
    /// The command's words as they stand, with one space between them.
    pub written: String,
    /// The same words without their quotes.
    pub words: Vec<String>,
    forms: OnceCell<BTreeSet<String>>,
}

pub fn parse(line: &str) -> Script {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("a grammar for this version");
    let Some(tree) = (line.len() <= MAX_BYTES).then(|| parser.parse(line, None)).flatten() else {
        return Script { commands: Vec::new(), unclear: Some("a command of over 64 KB") };
    };
    let mut script = Script::default();
    let mut nodes = vec![tree.root_node()];
    let mut accounted = 0;
    while let Some(node) = nodes.pop() {
        script.unclear = script.unclear.or(unclear(node, line));
        if node.child_count() == 0 {
            // The grammar passes over some characters, such as an escaped space or line break.
            let skipped = line.get(accounted..node.start_byte()).unwrap_or("");
            let has_escape = !skipped.trim_matches([' ', '\t', '\n']).is_empty();
            script.unclear = script.unclear.or(has_escape.then_some("an escape"));
            accounted = node.end_byte();
        }
        if node.kind() == "command" && script.commands.len() == MAX_COMMANDS {
            return Script { unclear: Some("a list of over 100 commands"), ..script };
        } else if node.kind() == "command" {
            script.commands.push(SimpleCommand::read(node, line));
        }
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        nodes.extend(children.into_iter().rev());
    }
    let is_odd = |c: char| (c.is_control() || c.is_whitespace()) && !" \t\n".contains(c);
    let is_unread =
        script.commands.is_empty() || !line[accounted..].trim().is_empty() || line.contains(is_odd);
    script.unclear = script.unclear.or(is_unread.then_some("what cannot be read as commands"));
    script
}

fn unclear(node: Node, line: &str) -> Option<&'static str> {
    let text = &line[node.byte_range()];
    Some(match node.kind() {
        _ if node.is_error() || node.is_missing() => "what cannot be read as commands",
        "redirected_statement" | "file_redirect" | "herestring_redirect" | "|&" | ">(" => {
            "a redirection"
        }
        "variable_assignment" | "simple_expansion" | "expansion" => "a variable",
        "command_name" if text.contains(['$', '`', '*', '?', '[', '(', '=']) => {
            "a computed command name"
        }
        "command"
            if node
                .children(&mut node.walk())
                .zip(node.children(&mut node.walk()).skip(1))
                .any(|(a, b)| line[a.end_byte()..b.start_byte()].contains('\n')) =>
        {
            "an escape"
        }
        "word" | "number"
            if text.contains([
                '\\', '{', '}', '$', '`', '\'', '"', '#', '\n', '<', '>', '(', ')', ';', '&', '|',
            ]) =>
        {
            "an escape or an expansion"
        }
        "string_content" if text.contains(['$', '`']) => "an escape or an expansion",
        // Within backticks, a backslash and a quote mean something else.
        "command_substitution" if text.starts_with('`') && text.contains(['\\', '\'', '"']) => {
            "an escape"
        }
        kind if PLAIN_NODE_KINDS.contains(&kind) || kind == "\"" || kind == "`" => return None,
        _ => "syntax beyond lists, pipelines and substitutions",
    })
}

impl SimpleCommand {
    fn read(node: Node, line: &str) -> SimpleCommand {
        let is_word = |part: &Node| {
            part.kind() != "variable_assignment" && !part.kind().ends_with("_redirect")
        };
        let parts: Vec<&str> = node
            .children(&mut node.walk())
            .filter(is_word)
            .map(|part| &line[part.byte_range()])
            .collect();
        let written = parts.join(" ");
        let words = shell_words::split(&written)
            .unwrap_or_else(|_| parts.iter().map(|part| part.to_string()).collect());
        SimpleCommand { written, words, forms: OnceCell::new() }
    }

    /// Gives all that the command may be taken to run: see [`forms::of`].
    pub fn forms(&self) -> &BTreeSet<String> {
        self.forms.get_or_init(|| forms::of(&self.words, 0))
    }
}
