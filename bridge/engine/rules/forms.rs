//! Finds the other ways to read a command. They count against the command, and never for it.

use std::collections::BTreeSet;

use super::shell;

/// These run the command that follows them.
const WRAPPERS: [&str; 12] = [
    "sudo", "doas", "env", "command", "exec", "nohup", "nice", "time", "timeout", "xargs",
    "setsid", "stdbuf",
];
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];
const SKIPPED_WORDS: usize = 8;
const MAX_DEPTH: usize = 3;

/// Gives the command without quotes and the program's folder, without a `sudo` or the like in
/// front, and without the options around a subcommand, as in `git -C app push -u origin`. It does
/// the same for the commands that this one runs. `depth` counts the commands around this one.
pub(super) fn of(words: &[String], depth: usize) -> BTreeSet<String> {
    let is_wrapped = words.first().is_some_and(|first| WRAPPERS.contains(&name(first)));
    let commands = (0..if is_wrapped { SKIPPED_WORDS } else { 1 })
        .filter_map(|start| words.get(start..)?.split_first());
    let mut forms = BTreeSet::new();
    let mut inner = None;
    for (program, arguments) in commands {
        let program = name(program);
        let join = |rest: &[String]| [&[program.to_owned()], rest].concat().join(" ");
        for rest in without_options(arguments) {
            forms.insert(join(rest));
            if let Some((subcommand, rest)) = rest.split_at_checked(1) {
                let shorter = without_options(rest).skip(1);
                forms.extend(shorter.map(|rest| join(&[subcommand, rest].concat())));
            }
        }
        inner = inner.or_else(|| handed_on(program, arguments));
    }
    if let Some(line) = inner.filter(|_| depth < MAX_DEPTH) {
        let commands = shell::parse(&line).commands;
        forms.extend(commands.iter().flat_map(|command| of(&command.words, depth + 1)));
    }
    forms
}

fn name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Gives the words, and then the words with ever fewer of the options that they start with.
fn without_options(words: &[String]) -> impl Iterator<Item = &[String]> {
    // A word that may be the value of an option counts as an option too.
    let is_option = |at: &usize| {
        words[at.saturating_sub(1)..=*at].iter().any(|word| word.starts_with('-'))
            || words[*at].starts_with('+')
    };
    let options = (0..words.len().min(SKIPPED_WORDS)).take_while(is_option).count();
    (0..=options).map(|skipped| &words[skipped..])
}

/// Gives the command line that `sh -c`, `eval`, `xargs` or `find -exec` is given.
fn handed_on(program: &str, arguments: &[String]) -> Option<String> {
    match program {
        "eval" => Some(arguments.join(" ")),
        // `xargs` adds the arguments that a pattern such as `rm *` needs in order to match.
        "xargs" => {
            let is_program =
                |word: &String| word.starts_with(|c: char| c.is_alphabetic() || c == '/');
            Some(shell_words::join(&arguments[arguments.iter().position(is_program)?..]) + " more")
        }
        "find" => {
            let actions = arguments.split(|word| matches!(word.as_str(), "-exec" | "-execdir"));
            let command = |action: &[String]| {
                shell_words::join(
                    action.iter().take_while(|word| !matches!(word.as_str(), ";" | "+")),
                )
            };
            Some(actions.skip(1).map(command).collect::<Vec<_>>().join("\n"))
        }
        _ if SHELLS.contains(&program) => {
            let has_c = |word: &String| {
                word.starts_with('-') && !word.starts_with("--") && word.contains('c')
            };
            arguments
                .iter()
                .skip_while(|word| !has_c(word))
                .find(|word| !word.starts_with('-'))
                .cloned()
        }
        _ => None,
    }
}
