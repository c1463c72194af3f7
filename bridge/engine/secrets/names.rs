//! Decides which names of variables, keys and options, and which questions, stand for a secret.

use once_cell::sync::Lazy;
use regex::Regex;

use super::pattern;

/// Each name of a secret has one of these in it. A search for them finds the few words to look at.
pub(super) const HINTS: &str =
    "pass|pwd?|secret|token|key|cred|auth|psk|pin|salt|pepper|mnemonic|sig";

/// A value's name and its description take at most this many rows above its question.
const DESCRIBING_ROWS: usize = 3;

const PASSWORDS: &str = "pass pw pwd passwd password passphrase passcode mnemonic sshpass dbpass \
    requirepass masterauth storepass keypass rootpw bindpw";
const OTHER_SECRETS: &str = "secret token apikey accesskey secretkey privatekey psk";
/// These also name much that is no secret.
const DOUBTFUL: &str =
    "key keys auth cred creds credential credentials pin salt pepper sig signature";
/// These words make a following `key` a secret.
const SECRET_KEYS: &str = "secret api access private encryption enc encrypt decryption signing master \
    app application auth license licence account client session crypto crypt hmac jwt shared admin \
    deploy service role subscription consumer cipher aes unseal recovery activation";
/// These words show that a following `key` or `token` is no secret.
const OPEN_KINDS: &str = "public pub publishable primary foreign sort cache partition host hash row \
    object idempotency page next continuation cancellation max min eos bos pad first last";
/// After the secret's word, these name something about it.
const ABOUT: &str = "file path dir url uri name id type length len size min max count limit ttl expiry \
    expires expiration lifetime timeout policy required enabled header field prompt stdin env var \
    cmd command helper program script reset user username endpoint store manager provider method mode \
    format ref arn version authentication encryption algorithm label error regex input rate through";

/// How sure a name makes it that its value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Certainty {
    /// The value is a secret only if it looks random.
    Doubtful,
    /// The value is a secret of one word, unless it looks like code.
    Token,
    /// The value is a secret unless it looks like code, and it may be short or have spaces.
    Password,
}

pub(super) fn of_name(name: &str) -> Option<Certainty> {
    let words = split(name);
    // Git runs the value of an alias, whatever its name.
    if words.iter().any(|word| word == "alias") {
        return None;
    }
    let kind_at = |index: usize| {
        let word = &*words[index];
        let before = index.checked_sub(1).map_or("", |at| &*words[at]);
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
        match word {
            "key" | "token" if is_among(before, OPEN_KINDS) => None,
            "key" if is_among(before, SECRET_KEYS) => Some(Certainty::Token),
            "pass" if is_among(before, "first second last single multi render proxy to") => None,
            _ if is_among(word, PASSWORDS) || ends_in(&["password", "passwd"]) => {
                Some(Certainty::Password)
            }
            _ if is_among(word, OTHER_SECRETS) || ends_in(&["secret", "token", "apikey"]) => {
                Some(Certainty::Token)
            }
            _ => is_among(word, DOUBTFUL).then_some(Certainty::Doubtful),
        }
    };
    let (index, certainty) =
        (0..words.len()).rev().find_map(|index| Some((index, kind_at(index)?)))?;
    let after = &words[index + 1..];
    match after.iter().any(|word| is_among(word, ABOUT)) {
        true => None,
        // In capitals it is a variable such as `DB_PASSWORD_PROD`, and otherwise more likely code.
        false if after.is_empty() || !name.contains(|c: char| c.is_ascii_lowercase()) => {
            Some(certainty)
        }
        false => Some(Certainty::Doubtful),
    }
}

/// Gives whether a question asks for a secret, by its words or by a variable's name.
pub fn names_secret(question: &str) -> bool {
    static ASIDES: Lazy<Regex> = Lazy::new(|| pattern(r"\[[^\]]*\]|\([^)]*\)"));
    static SECRET: Lazy<Regex> = Lazy::new(|| {
        let keys = SECRET_KEYS.split_whitespace().collect::<Vec<_>>().join("|");
        let names = format!(
            r"token|secret|pin|credential|mnemonic|psk|apikey|(seed|recovery|secret) phrase|connection string|({keys})[ -]key"
        );
        let korean = r"비밀 ?번호|암호|패스워드|(토큰|시크릿|(API|비밀|개인|액세스|인증|라이선스) ?키)[을를]?( ?(값을 )?입력.*)?\W*$";
        pattern(&format!(
            r"(?i)pass ?(word|phrase|code)|{korean}|\b({names})( value| string)?(\W*$| (for|of|from|to|here|below|again)\b)"
        ))
    });
    static ABOUT_ONE: Lazy<Regex> = Lazy::new(|| {
        pattern(
            r"(?i)\b(name|path|file|location|id|length|number)( name)? (of|to|for|with|containing) (the |your |a )?(new )?(\w+ )?(token|secret|password|key)|\bpass(word|phrase) (file|length|age|inactive|expiration warning)\W*$|^last password change\W*$|^(user(name)?|account) (to|whose)\b",
        )
    });
    let words = ASIDES.replace_all(question, "");
    let last = words
        .split(|c: char| !(c.is_ascii_alphanumeric() || c == '_'))
        .rfind(|word| !word.is_empty());
    let is_variable = |name: &str| {
        let is_upper_case = !name.contains(|c: char| c.is_ascii_lowercase());
        name.contains('_')
            && of_name(name).is_some_and(|own| own > Certainty::Doubtful || is_upper_case)
    };
    let is_named =
        SECRET.is_match(words.trim()) || SECRET.is_match(question) || last.is_some_and(is_variable);
    is_named && !ABOUT_ONE.is_match(&words)
}

/// Gives whether a question only says to enter a value, as Terraform's does, and the rows above it say
/// that this is a secret.
pub fn is_value_of_secret(question: &str, context: &str) -> bool {
    static BARE: Lazy<Regex> = Lazy::new(|| pattern(r"(?i)^\W*(enter (a |the )?)?value\W*$"));
    let above = context.lines().rev().filter(|row| !row.trim().is_empty());
    // An earlier question has its own rows above it.
    let mut own = above.take(DESCRIBING_ROWS).take_while(|row| !row.contains(question));
    BARE.is_match(question) && own.any(names_secret)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

/// Gives the words of `DB_PASS2`, `db-pass` or `dbPass`, in small letters.
fn split(name: &str) -> Vec<String> {
    static WORD: Lazy<Regex> = Lazy::new(|| pattern("[A-Z]?[a-z]+|[A-Z]+[a-z]*"));
    WORD.find_iter(name).map(|word| word.as_str().to_ascii_lowercase()).collect()
}
