#[path = "../../../../tests/fuzz/mutator.rs"]
mod mutator;

use pane_parser::{Facts, Profiles, Screen, State, read};

use super::*;

fn understand(text: &str, prompt: &Prompt) -> Option<Answer> {
    super::understand(text, prompt, false)
}

fn prompt(rows: &str, footer: &str) -> Prompt {
    let rule = "─".repeat(60);
    let text = format!("{rule}\n Bash command\n\n Do you want to proceed?\n{rows}\n\n {footer}\n");
    let screen = Screen::decode(text.as_bytes()).unwrap();
    match read(&screen, &Facts::default(), Profiles::built_in()).state {
        State::Prompt(prompt) => *prompt,
        other => panic!("{other:?}"),
    }
}

fn permission() -> Prompt {
    prompt(" ❯ 1. Yes\n   2. Yes, and don’t ask again\n   3. No", "Esc to cancel · Tab to amend")
}

fn give(options: &[usize], text: Option<&str>) -> Option<Answer> {
    Some(Answer::Give { options: options.to_vec(), text: text.map(str::to_owned) })
}

#[test]
fn numbers_labels_and_plain_words_name_an_option() {
    let cases = [
        ("1", 0),
        (" Yes. ", 0),
        ("네", 0),
        ("ok", 0),
        ("yes, and don't ask again", 1),
        ("3", 2),
        ("NO!", 2),
        ("아니요", 2),
    ];
    for (text, option) in cases {
        assert_eq!(understand(text, &permission()), give(&[option], None), "{text}");
    }
}

#[test]
fn a_refusal_keeps_its_reason() {
    let cases = [
        ("No, because it is prod", "because it is prod"),
        ("no because 1 fails", "because 1 fails"),
        ("no, don't", "don't"),
        ("no use pnpm instead", "use pnpm instead"),
        ("No pnpm instead", "pnpm instead"),
        ("no, run it in docker", "run it in docker"),
        ("아니 npm 말고 pnpm", "npm 말고 pnpm"),
        ("nope wrong file", "wrong file"),
        ("deny: it is prod", "it is prod"),
        ("ㄴㄴ pnpm 써", "pnpm 써"),
        ("안 돼 운영 DB야", "운영 DB야"),
        ("👎 wrong branch", "wrong branch"),
        ("아니요, 다른 파일로", "다른 파일로"),
    ];
    for (text, reason) in cases {
        assert_eq!(understand(text, &permission()), give(&[2], Some(reason)), "{text}");
    }
}

#[test]
fn anything_with_a_second_reading_is_no_answer() {
    let cases = [
        "no problem",
        "yes?",
        "yes, but not rm",
        "1 more thing",
        "1, wait",
        "1 3",
        "0",
        "4",
        "1.5",
        "not yes",
        "",
    ];
    for text in cases {
        assert_eq!(understand(text, &permission()), None, "{text}");
    }
}

#[test]
fn a_number_that_is_also_another_label_is_no_answer() {
    let workers = prompt(" ❯ 1. 2\n   2. 4\n   3. 8", "Enter to select · Esc to cancel");
    assert_eq!(understand("2", &workers), None);
    assert_eq!(understand("2번", &workers), None);
    assert_eq!(understand("8", &workers), give(&[2], None));
}

#[test]
fn a_multi_choice_takes_lists_of_numbers_or_labels() {
    let rows = " ❯ 1. [ ] Auth\n   2. [✔] Full search\n   3. [ ] Export";
    let features = prompt(rows, "Enter to select · Esc to cancel");
    for text in ["1 2", "1,2", "1, 2", "1번 2번", "1번, 2번", "auth, full search"] {
        assert_eq!(understand(text, &features), give(&[0, 1], None), "{text}");
    }
    for text in ["yes", "1 and not 2", "1 9", ","] {
        assert_eq!(understand(text, &features), None, "{text}");
    }
}

#[test]
fn everyday_english_and_korean_approve_and_refuse() {
    let yes = "ㅇㅇ|ㅇㅇㅇㅇ|ㅇㅋ|넵|넵!|네~|좋아|허용|네, 진행해 주세요|응 해줘|1번|1번이요|1번으로 해줘|#1|１|1️⃣|👍|👍🏽|\
        👍👍|✔️|ok👍|sure|Yep!|go ahead|Yes, please|ok, go ahead|just do it|LGTM|option 1";
    let no = "ㄴㄴ|안돼|안 돼요|싫어|하지 마|아뇨|👎|nah|no thanks|don't do it|no no|3번";
    for (texts, option) in [(yes, 0), (no, 2)] {
        for text in texts.split('|') {
            assert_eq!(understand(text, &permission()), give(&[option], None), "{text}");
            let decomposed: String =
                unicode_normalization::UnicodeNormalization::nfd(text).collect();
            assert_eq!(understand(&decomposed, &permission()), give(&[option], None), "{text}");
        }
    }
}

#[test]
fn doubt_a_question_or_a_negation_is_no_answer() {
    let texts = "ok...|ok…|sure?|네?|네？|ㅇㅇ?|👍?|🤔|👍👎|not sure|not ok|maybe|i think so|yeah no|yeah right|\
        don't go ahead|do not approve|don't deny|don't stop|don't ask again|never|please|thanks|\
        go ahead and delete everything|sure, why not|ok but use pnpm|ok wait|no, go ahead|\
        no go ahead|no just do it|nah go ahead and run it|no worries|No, problem|no idea|no rush|\
        no use|no need to ask|no it's fine|no, that's fine|no use pnpm?|nope why?|no you can run it|\
        허용 안 해|허용 안돼|승인하지 마|거부 하지 마|안 좋아|좋아 보이지 않아|괜찮아|아니 괜찮아|\
        아니 그냥 해|아니 왜|글쎄|네 근데 잠깐|1번 말고|1번?|1번 아니야|1번 2번|no 2|\
        no, why?|no... maybe|no… use pnpm|아니 이게 뭐야|no keep going|no don't stop|nah you're good|\
        no, go ahead and run it|아니 계속해|아니, 해도 돼";
    for text in texts.split('|') {
        assert_eq!(super::understand(text, &permission(), true), None, "{text}");
    }
}

#[test]
fn a_refusal_without_a_field_has_a_reason_only_where_a_message_can_follow() {
    let mut plain = permission();
    plain.options[2].role = Role::Plain;
    assert_eq!(super::understand("no, use pnpm", &plain, true), give(&[2], Some("use pnpm")));
    assert_eq!(understand("no, use pnpm", &plain), None);
}

#[test]
fn fuzzed_replies_name_only_options_that_exist_and_a_question_approves_nothing() {
    let good = [
        "yes",
        "1번",
        "2 3",
        "1, 2",
        "ㅇㅋ",
        "👍",
        "go ahead",
        "no use pnpm instead",
        "안 돼 운영 DB야",
        "yes, and don't ask again",
        "new claude ~/a -- hi",
        "notes>a restore 2 1",
        "run>a b",
        "do a b=c",
    ];
    let prompts = [
        permission(),
        prompt(
            " ❯ 1. [ ] 하나\n   2. [x] Two\n   3. [ ] Type something",
            "Enter to select · Esc to cancel",
        ),
    ];
    mutator::fuzz("Replies", |mutator| {
        let (text, other) = (*mutator.pick(&good), *mutator.pick(&good));
        let (text, prompt) = (mutator.text(text, other), mutator.pick(&prompts));
        let arguments: Vec<String> = text.split(' ').map(str::to_owned).collect();
        for answer in
            [super::understand(&text, prompt, true), from_arguments(&arguments, None, prompt)]
        {
            if let Some(Answer::Give { options, .. }) = answer {
                assert!(options.iter().all(|index| *index < prompt.options.len()), "{text:?}");
            }
        }
        let asked = understand(&format!("{text}?"), &prompts[0]);
        assert!(![give(&[0], None), give(&[1], None)].contains(&asked), "{text:?}");
        crate::ask::could_answer(&text, other);
        crate::command::Command::parse(&text).map(|command| command.to_string());
    });
}
