//! Decides whether a message could be taken for an answer. Unlike [`super::reply`], this errs
//! towards yes, because the worst that follows is an extra tap.

use once_cell::sync::Lazy;
use regex::Regex;

/// A longer message that only repeats words of the question is an instruction of its own.
const MOST_WORDS_OF_A_CHOICE: usize = 4;

/// These add nothing to a word of the question, as in "push it anyway".
const FILLERS: &str =
    "use the one please go with just it them that this those these all both now anyway away";

/// Matches the start of a message that agrees, refuses or chooses.
static ANSWER: Lazy<Regex> = Lazy::new(|| {
    let english = r"y|ye[aps]h?|yup|ya|ok(ay)?|kk?|sure|alright|all right|agreed?|approved?|confirm(ed)?|absolutely|definitely|certainly|of course|why not|lgtm|(sounds|looks) (good|great|fine)|(that('?s| is)|it('?s| is)) (fine|ok(ay)?|right|good)|go (ahead|on|for it|with)|proceed|continue|carry on|(just )?do (it|that|so|both)|(ship|send|run|try) it|let'?s (go|do)|n|no|nope|nah|not (now|yet)|don'?t|do not|the (first|second|third|last|former|latter)|option \w";
    // These also start many an instruction, so they count only by themselves.
    let alone = r"fine|right|correct|good|great|perfect|go|allow(ed)?|accept(ed)?|never|stop|cancel|skip|deny|reject|both|either|neither|all|none|first|second|third|last";
    let korean = r"네|넵|넹|예|응|웅|ㅇㅇ|ㅇㅋ|오케이|그래|좋아|좋습니다|좋네|맞아|맞습니다|승인|허용|진행|계속|고고|ㄱㄱ|해\s?(줘|주세요)|그렇게|아니|아뇨|ㄴㄴ|안\s?(돼|됩니다)|하지\s?마|거부|취소|[첫두세]\s?번째";
    let pattern = format!(
        r"(?i)^\W*((please|pls|and|then|oh|well)\W+)*(({english})\b|({alone})( (it|one|that|of them|please))*\s*([,.!]|$)|{korean}|\d+\s*([,.):번]|\d|$)|[a-d]\W*$|please\W*$)|^\s*(👍|👎|👌|✅|❌|\+1)"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// Matches the words with which an agent asks for a decision.
static QUESTION: Lazy<Regex> = Lazy::new(|| {
    let pattern = r"(?i)\?(\s|\z|[*_`)\x22'])|？|\by(es)?/no?\b|\b(let me know|tell me|shall I|should I|(want|like) me to|would you like|if you (want|like|prefer|agree|approve)|if you'?d|confirm|say (the word|so|yes)|reply|your (call|go-ahead|approval|ok|decision)|(choose|pick|select) (one|an|which))\b|까요|나요|주세요|주시면|원하시";
    Regex::new(pattern).expect("a valid pattern")
});

pub fn reads_as_answer(text: &str) -> bool {
    ANSWER.is_match(&text.replace('’', "'")) || super::reply::meaning(text).is_some()
}

/// Gives whether an agent could take `text` for the answer to `agent_reply`.
pub fn could_answer(text: &str, agent_reply: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect()
    };
    let names_a_choice = || {
        let (own, offered) = (words(text), words(agent_reply));
        let is_offered = |word: &String| {
            FILLERS.split(' ').any(|filler| filler == word)
                || offered.iter().any(|other| other.starts_with(word))
        };
        own.len() <= MOST_WORDS_OF_A_CHOICE && own.iter().all(is_offered)
    };
    QUESTION.is_match(agent_reply) && (reads_as_answer(text) || names_a_choice())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreeing_refusing_and_choosing_could_answer_a_question() {
        let question = "I could use Postgres or SQLite. Shall I force-push over main?";
        let answers = [
            "yes",
            "Yes please",
            "ok, and then run the tests",
            "go ahead",
            "please do it",
            "👍",
            "2",
            "1, 3",
            "b",
            "the second one",
            "Don’t",
            "네",
            "ㅇㅇ",
            "진행해 주세요",
            "2번",
            "Postgres",
            "use sqlite",
            "continue",
            "push it anyway",
        ];
        for text in answers {
            assert!(could_answer(text, question), "{text}");
            assert!(!could_answer(text, "Done. See https://example.com/?a=b"), "{text}");
        }
        for text in [
            "now add tests",
            "yesterday's build failed",
            "3 tests fail on CI",
            "README를 고쳐",
            "note the typo",
            "never mind that",
            "first fix the build",
        ] {
            assert!(!could_answer(text, question), "{text}");
        }
        for question in
            ["Let me know if you want me to push.", "main에 푸시할까요", "**Push?**", "Push [y/n]"]
        {
            assert!(could_answer("yes", question), "{question}");
        }
    }
}
