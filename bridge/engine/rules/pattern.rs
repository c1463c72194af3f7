//! A command pattern matches the words of one command. `irreversible.toml` explains the notation.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct CommandPattern {
    pub programs: Vec<String>,
    /// The alternatives for each word. `None` stands for `...`.
    words: Vec<Option<Vec<String>>>,
    /// The names of each option, with whether that option must be present or absent.
    options: Vec<(bool, Vec<String>)>,
}

impl From<String> for CommandPattern {
    fn from(text: String) -> Self {
        let either = |token: &str| token.split('|').map(str::to_owned).collect::<Vec<_>>();
        let mut tokens = text.split(' ');
        let programs = either(tokens.next().unwrap_or(""));
        let mut pattern = CommandPattern { programs, words: Vec::new(), options: Vec::new() };
        for token in tokens {
            match token.strip_prefix('!') {
                Some(absent) => pattern.options.push((false, either(absent))),
                None if token.starts_with('-') => pattern.options.push((true, either(token))),
                None => pattern.words.push((token != "...").then(|| either(token))),
            }
        }
        pattern
    }
}

impl CommandPattern {
    pub fn matches(&self, command: &[impl AsRef<str>]) -> bool {
        let Some((program, arguments)) = command.split_first() else { return false };
        // `npx prisma@6` names a version, and `\rm` goes round an alias.
        let name = program.as_ref().rsplit(['/', '\\']).next().unwrap_or("");
        let name = name.split('@').next().unwrap_or(name);
        if !self.programs.iter().any(|own| is_like(own, name)) {
            return false;
        }
        let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
        let options = arguments.split_inclusive(|word| *word == "--").next().unwrap_or_default();
        let has = |names: &[String]| {
            names.iter().any(|name| options.iter().any(|given| is_option(name, given)))
        };
        self.options.iter().all(|(is_wanted, names)| has(names) == *is_wanted)
            && has_words(&self.words, &arguments)
    }
}

fn has_words(wanted: &[Option<Vec<String>>], arguments: &[&str]) -> bool {
    let (skips_any, wanted) = match wanted {
        [None, rest @ ..] => (true, rest),
        all => (false, all),
    };
    let Some((Some(either), rest)) = wanted.split_first() else { return true };
    for (index, word) in arguments.iter().enumerate() {
        let is_option = word.starts_with('-');
        let fits = |own: &String| is_like(own, word) && (!is_option || own.starts_with('-'));
        if either.iter().any(fits) && has_words(rest, &arguments[index + 1..]) {
            return true;
        }
        let may_be_value = index > 0
            && arguments[index - 1].starts_with('-')
            && !arguments[index - 1].contains('=');
        if !(skips_any || is_option || may_be_value) {
            break;
        }
    }
    false
}

fn is_option(name: &str, given: &str) -> bool {
    let long = given.split('=').next().unwrap_or(given);
    match (name.strip_prefix("--"), &name[1..]) {
        (Some(""), _) => given == "--",
        // Git and GNU programs take the start of a long option for the whole.
        (Some(_), _) => {
            is_like(name, given) || is_like(name, long) || long.len() > 2 && name.starts_with(long)
        }
        (None, letter) if letter.len() == 1 => given.strip_prefix('-').is_some_and(|letters| {
            letters.chars().all(|c| c.is_ascii_alphanumeric()) && letters.contains(letter)
        }),
        (None, _) => long == name,
    }
}

/// `*` stands for any characters.
fn is_like(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern.eq_ignore_ascii_case(word);
    };
    let after = word
        .get(..start.len())
        .filter(|own| own.eq_ignore_ascii_case(start))
        .map(|_| &word[start.len()..]);
    after.is_some_and(|after| {
        (0..=after.len()).filter_map(|at| after.get(at..)).any(|end| is_like(rest, end))
    })
}
