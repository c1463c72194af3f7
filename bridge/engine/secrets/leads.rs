//! Finds secrets by their leads: the text in front of them in a file, a command line or a screen.

use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::names::{Certainty, HINTS, names_secret, of_name};
use super::value::{Extent, ValueReader};
use super::{Secret, looks_random, shape};

/// How much of a line is looked at in front of a name.
const MAX_BEFORE: usize = 200;

/// Each of these patterns ends where a password starts. `…` stands for more of the same command.
const PASSWORD_LEADS: [&str; 19] = [
    r"\b(?:mysql\w*|mariadb[\w-]*|7z[az]?|rar|unrar)\b… -p",
    r"\bsshpass(?: -\w)* -p ?",
    r"\b(?:mongo(?:sh|dump|restore|export|import)?|login|influx|cqlsh|cypher-shell)\b… -p ",
    r"\b(?:redis|valkey|keydb)-cli\b… -a ",
    r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool)\b… -P ?",
    r"\b(?:ldap\w+|security add-\w+-password)\b… -w ",
    r#"\b(?:curl|http|https|xh)\b… (?:-u ?|-a |--(?:proxy-)?user[ =]|--auth[ =])['"]?[\w.@-]*:"#,
    r#"\b(?:smbclient|rpcclient)\b… -U ?['"]?[\w.@\\/-]+%"#,
    r"\bopenssl\b…(?: -k |[ =]pass:)",
    r"\bssh-keygen\b… -[NP] ",
    r"\bhtpasswd -\w*b\w* \S+ \S+ ",
    r"\bgh secret set\b… (?:-b|--body)[ =]",
    r"(?i-u:\bidentified(?: with \w+)? by(?: password)?) ",
    r"\bmachine \S+\s+login \S+\s+password ",
    r"(?m)^[ +-]*(?:requirepass|masterauth|rootpw|bindpw) ",
    // This matches a line of `.pgpass`.
    r"(?m)^[ +-]?[\w.*-]+:(?:[0-9]{4,5}|\*):[\w*-]+:[\w*-]+:",
    r"\b(?:sqlplus|expdp|impdp)(?: -\w+)* \w+/",
    r"\bvault login (?:-\S+ )*",
    r"\b(?:rabbitmqctl (?:add_user|change_password)) \S+ ",
];
/// This pattern ends where a password starts that must be in quotes.
const QUOTED_LEAD: &str = r#"(?i-u:\b(?:(?:with|encrypted|login|set|superuser|createdb|(?:user|role) [!-~]+) password|password for [!-~]+ =)) ['\\]|\bPASSWORD(?: |\()['\\]"#;
/// This pattern ends where the value of a header starts.
const HEADER_LEAD: &str = r#"(?i-u:\bbearer|\bauthorization['"]? *[:=] *['"]?(?:basic|token|bot|apikey|digest)?|\bcookie: *(?:[\w.-]+=[!-:<-~]*; )*?[\w.-]*(?:sess|sid|auth|token|jwt)[\w.-]*=)[ ]*"#;

static PASSWORD: Lazy<Vec<Regex>> = Lazy::new(|| PASSWORD_LEADS.map(command_shape).into());
static ANY_PASSWORD: Lazy<Regex> = Lazy::new(|| command_shape(&PASSWORD_LEADS.join("|")));
static QUOTED: Lazy<Regex> = Lazy::new(|| shape(QUOTED_LEAD));
static HEADER: Lazy<Regex> = Lazy::new(|| shape(HEADER_LEAD));
static NAME: Lazy<Regex> = Lazy::new(|| shape(&format!(r"(?i-u:[\w.-]*(?:{HINTS})[\w.-]*)")));
/// Matches what stands between a name and its value. The groups tell the notations apart.
static SEPARATOR: Lazy<Regex> = Lazy::new(|| {
    let quote = r#"\\?['"]"#;
    shape(&format!(
        r#"^(?:{quote}?(?:,?\s+[ +-]*{quote}?value{quote}? ?[:=] ?)|(?<markup>>)|{quote}, ?(?<argument>{quote})|(?:{quote}\]?)?(?:(?<tight>=)[^=> \t]|(?:: &?\w+)?[ \t]+(?<spaced>=>|=|:=|\?=)[ \t]*|(?<colon>:)(?:[ \t]+|{quote}))|(?<space> +))"#
    ).replace(&format!("{quote}?"), &format!("(?:{quote})?")))
});
/// Matches a password that is piped to a program which asks for one.
static PIPED: Lazy<Regex> = Lazy::new(|| {
    command_shape(
        r#"\b(?:echo|printf)(?: -n)? ()[^\n|;]+\| *(?:sudo(?: -\w+)* -\w*S|…(?:--(?:password|passphrase)-(?:stdin|fd)|--with-token|passwd --stdin))|\becho ['"]?[\w.-]+:()[^\n|;]+\| *(?:sudo )?chpasswd"#,
    )
});
/// Matches a setting that falls back on a value, as in `PASSWORD=${DB_PASSWORD:-value}`.
static DEFAULT: Lazy<Regex> = Lazy::new(|| {
    command_shape(
        r#"(?m)(?:\w=|^[ +-]*\w+: )"?\$\{(?<name>\w+):?[-=](?<value>[^\s}$;&|<>()`'"\\]+)\}"#,
    )
});
/// Matches a question in plain words, up to where its answer stands.
static QUESTION: Lazy<Regex> = Lazy::new(|| {
    shape(
        r"(?m)^[ │┃]*(?:[?✔√◇◆>*-] +)?(?<words>(?:\[\w+\] )?[A-Z가-힣][^\n;&|=`$]{1,100}?)(?:[:?](?: +[›»·])? +| +[›»·…] +|:?\n│ +)",
    )
});
/// Matches the answers that end a yes-or-no question, and the one that has been given.
static YES_OR_NO: Lazy<Regex> =
    Lazy::new(|| shape(r"(?i)\A[\[(]y(?:es)?/no?[\])]:?(?: +(?:y|yes|no?))? *(?:\n|\z)"));
static COMPLAINT: Lazy<Regex> = Lazy::new(|| {
    shape(
        r"(?i)\b(?:error|invalid|incorrect|wrong|bad|unexpected|unknown|missing|fail\w*|cannot|could|warning|expired|no|not|should|do you|would|is|are|was)\b",
    )
});

pub(super) fn find(text: &str) -> Vec<Secret> {
    let reader = ValueReader::new(text);
    let password = |at| reader.read(at, Certainty::Password, Extent::Word);
    let mut found: Vec<Secret> =
        NAME.find_iter(text).filter_map(|name| after_name(text, name, &reader)).collect();
    let leads = if ANY_PASSWORD.is_match(text) { &PASSWORD[..] } else { &[] };
    let starts = leads.iter().flat_map(|lead| lead.find_iter(text));
    let starts =
        starts.filter(|lead| !text[..lead.start()].ends_with(['=', '$'])).map(|lead| lead.end());
    // `mysql -p app` asks for the password, and `app` is the database.
    found.extend(starts.filter(|at| !text[*at..].starts_with([' ', '\n'])).filter_map(password));
    found.extend(QUOTED.find_iter(text).filter_map(|lead| password(lead.end() - 1)));
    let piped = PIPED.captures_iter(text).filter_map(|lead| lead.get(1).or(lead.get(2)));
    found.extend(piped.filter_map(|start| password(start.end())));
    let headers = HEADER
        .find_iter(text)
        .filter_map(|lead| reader.read(lead.end(), Certainty::Token, Extent::Word));
    found.extend(headers.filter(|secret| is_header_value(&text[secret.range.clone()])));
    found.extend(DEFAULT.captures_iter(text).filter_map(|setting| {
        let value = setting.name("value")?;
        let secret =
            ValueReader::new(value.as_str()).read(0, of_name(&setting["name"])?, Extent::Word)?;
        Some(Secret { range: value.range(), ..secret })
    }));
    found.extend(QUESTION.captures_iter(text).filter_map(|own| answer(text, &own, &reader)));
    found
}

/// The value must look like a token, because `Bearer` is also a word of prose.
fn is_header_value(value: &str) -> bool {
    value.len() >= 16 && value.is_ascii()
        || value.len() >= 8 && value.contains(|c: char| c.is_ascii_digit() || c == '=')
        || looks_random(value)
}

/// Finds the value that a file, a program or a command line gives to this name.
fn after_name(text: &str, name: regex::Match, reader: &ValueReader) -> Option<Secret> {
    let separator = SEPARATOR.captures(&text[name.end()..])?;
    let mut certainty = of_name(name.as_str())?;
    let from = text.ceil_char_boundary(name.start().saturating_sub(MAX_BEFORE));
    let before = text[from..name.start()].rsplit('\n').next().unwrap_or("");
    let has = |group| separator.name(group).is_some();
    let mut at = name.end() + separator.get(0)?.end();
    // `${TOKEN:-x}` only names a variable, and a shell runs the value of an alias.
    if before.ends_with(['$', '{']) && !has("tight") || before.ends_with("alias ") {
        return None;
    }
    // In `X=password: reboot` and `sudo -p password: reboot`, the next word is a command.
    let (earlier, own_word) = before.rsplit_once(' ').unwrap_or(("", before));
    let follows_option = own_word.is_empty()
        && earlier.rsplit(' ').next().is_some_and(|word| word.len() == 2 && word.starts_with('-'));
    let is_next_word = text[..at].ends_with([' ', '\t']) && !has("space");
    if is_next_word && (own_word.contains('=') || follows_option) {
        return None;
    }
    let starts_line = before.chars().all(|c| " \t+-│┃".contains(c) || c.is_ascii_digit());
    let mut extent = Extent::Word;
    if let Some(sign) = separator.name("tight") {
        at = name.end() + sign.end();
    } else if has("markup") {
        before.ends_with('<').then_some(())?;
    } else if has("argument") {
        before.trim_end_matches(['\'', '"']).ends_with("define(").then_some(())?;
        at -= 1;
    } else if has("space") {
        let is_option =
            name.as_str().starts_with('-') && before.ends_with(' ') && !text[at..].starts_with('-');
        let is_set = [" set ", "ENV ", "setx ", "setenv ", "set -x ", "set -gx ", "set -Ux "]
            .iter()
            .any(|verb| before.trim_end_matches(|c: char| c != ' ').ends_with(verb));
        (is_option && !name.as_str().starts_with("--no-") && !name.as_str().starts_with("--ask")
            || is_set && name.as_str().contains(['_', '.']))
        .then_some(())?;
    } else if has("spaced") || has("colon") {
        at -= usize::from(text[..at].ends_with(['\'', '"']));
        at -= usize::from(text[..at].ends_with('\\'));
        let is_setting = starts_line && certainty == Certainty::Password;
        extent = if is_setting { Extent::Line } else { Extent::CodeWord };
        // Test runners print `PASS: name`.
        if has("colon") && name.as_str() != "pass" && name.as_str().eq_ignore_ascii_case("pass") {
            certainty = Certainty::Doubtful;
        }
        // In prose, as in `Unexpected token: identifier`, a plain word is no token.
        let is_plain_word = text[at..]
            .split_whitespace()
            .next()
            .is_some_and(|word| word.chars().all(|c| c.is_ascii_lowercase() || "-.,".contains(c)));
        if !starts_line
            && certainty == Certainty::Token
            && is_plain_word
            && name.as_str().chars().all(|c| c.is_ascii_lowercase())
        {
            return None;
        }
        // What follows a key without a value is the next key, and no wrapped secret.
        (!text[at..].starts_with(['\n', '\r'])).then_some(())?;
    }
    reader.read(at, certainty, extent)
}

/// Finds what has been typed at a question that asks for a secret.
fn answer(text: &str, question: &Captures, reader: &ValueReader) -> Option<Secret> {
    let words = question.name("words")?.as_str();
    let asked = ["What is ", "What are "].iter().find_map(|start| words.strip_prefix(start));
    (names_secret(words) && !COMPLAINT.is_match(asked.unwrap_or(words))).then_some(())?;
    let start = question.get(0)?.end();
    (!YES_OR_NO.is_match(&text[start..])).then_some(())?;
    reader.read(start, Certainty::Password, Extent::Line)
}

fn command_shape(text: &str) -> Regex {
    shape(
        &text
            .replace(r"\b…", "(?: …)??")
            .replace('…', r"(?:[^\n;|&]|\\\n)*?")
            .replace(r"\w", "[0-9A-Za-z_]"),
    )
}
