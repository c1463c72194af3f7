//! Questions on a line, and what is typed for them.

mod lookalikes;
mod menus;
mod suggestions;
mod widths;

use std::time::Duration;

use pane_parser::{
    Answer, Delivery, Facts, Input, Key, Kind, Profiles, Reading, Screen, State, Step,
};
use serde_json::json;

/// What the system says about the pane.
#[derive(Clone, Copy)]
enum Pane {
    /// This program is blocked until a line is typed.
    Blocked(&'static str),
    /// This program has turned line mode off.
    Raw(&'static str),
}
use Pane::{Blocked, Raw};

/// Reads `text` with the cursor at its end.
fn read(text: &str, pane: Pane) -> Reading {
    let (Blocked(name) | Raw(name)) = pane;
    let is_blocked = matches!(pane, Blocked(_));
    let screen = Screen::decode(text.as_bytes()).unwrap();
    let row = screen.height() - 1;
    let column = screen.cells(row).last().map_or(0, |cell| cell.column + 1);
    let facts = json!({
        "cols": 80, "cursor": [column, row], "cursor_visible": true,
        "current_command": name,
        "tty": { "line_mode": is_blocked, "echo": is_blocked, "reading": is_blocked.then_some(true), "relayed": name == "ssh", "foreground": [name] },
    });
    let facts: Facts = serde_json::from_value(facts).unwrap();
    pane_parser::read(&screen, &facts, Profiles::built_in())
}

/// What a program that echoes its input gets, up to and with the Enter.
fn received(text: &str, pane: Pane, answer: Answer) -> String {
    let State::Prompt(shown) = read(text, pane).state else { panic!("no prompt: {text}") };
    let mut delivery = Delivery::new(&shown, answer).unwrap();
    let mut typed = String::new();
    loop {
        match delivery.step(&read(&format!("{text}{typed}"), pane).state, Duration::from_secs(5)) {
            Step::Send(Input::Key(key)) if key.to_string() == "Enter" => return typed + "\n",
            Step::Send(Input::Key(key)) => typed += &key.to_string(),
            Step::Send(Input::Paste(text)) => typed += &text,
            other => panic!("{other:?} after {text}{typed}"),
        }
        delivery.sent();
    }
}

#[test]
fn second_option_is_typed_and_entered() {
    let cases = [
        ("Go on? [Y/n] ", Raw("node"), "n\n"),
        ("Go on (yes/no)? ", Raw("ssh"), "no\n"),
        ("Is this OK? (yes) ", Raw("npm"), "no\n"),
        ("Skip this patch? [y] ", Blocked("patch"), "n\n"),
        ("Use (l)ocal or (r)emote, or (a)bort? ", Blocked("git"), "r\n"),
        ("All data will be lost. Go on?\nYes/No? ", Raw("parted"), "No\n"),
        ("Create it? <Yes|No> ", Blocked("mackup"), "No\n"),
        ("Save the tree? (y, e[dit], N) ", Blocked("git"), "e\n"),
        ("Deploy everywhere? [y/(p)rimary/n]: ", Blocked("zappa"), "p\n"),
        ("Sign it? (y/N/a) ", Raw("node"), "n\n"),
        ("Stage it [y,K,n,q]? ", Blocked("git"), "K\n"),
        ("Commit? [y(es)/n(no)/e(dit)] ", Blocked("hook"), "n\n"),
        ("Accept (y = yes [default], e = edit, n = no)? ", Blocked("codemod"), "e\n"),
        ("Add an example? [y/N]:\n [no]: ", Blocked("kedro"), "n\n"),
        (" 1. Web app\n 2. Empty\n (type ? for help)\n? ", Raw("node"), "2\n"),
        ("rm old.log?...", Blocked("find"), "n\n"),
        ("Keep it? (Y)es (N)o ", Blocked("ask"), "n\n"),
        ("Overwrite? (yes/no)\n> ", Blocked("python"), "no\n"),
        ("Run it? [y/n/a]:\n\n> ", Raw("node"), "n\n"),
        ("1) build\n2) test\n> ", Blocked("python"), "2\n"),
        (" (1) RSA\n (9) ECC\nYour selection? ", Raw("gpg"), "9\n"),
        ("[1] a\n[2] b\nKeep which [1 - 2, all]: ", Blocked("fdupes"), "2\n"),
        (
            "1) Fast\n   Skips the tests.\n2) Full\n   Takes an hour.\nChoice: ",
            Blocked("sh"),
            "2\n",
        ),
        ("1) 1.0\n2) 2.0\nSelect the version number: ", Blocked("sh"), "2\n"),
        ("1) a\n2) b\n  Next:\n1) c\n2) d\nChoice: ", Blocked("sh"), "2\n"),
        (":: Deploy where?\n   1 preview\n   2 staging\n> ", Blocked("script"), "2\n"),
        ("Change it to:\n 1 world\n 2 would\nType a number: ", Blocked("tool"), "2\n"),
        ("Overwrite a.txt? (enter \"h\" for help) [Ynaqdhm] ", Raw("thor"), "n\n"),
        ("Press [r] to retry or [q] to quit: ", Blocked("ask"), "q\n"),
        ("[0]: one\n[1]: two\nSelect: ", Blocked("ask"), "1\n"),
        ("Do you accept the terms? [yes|no]\n[no] >>> ", Blocked("script"), "no\n"),
        ("Do you accept the terms? [yes|no]\n>>> ", Blocked("script"), "no\n"),
        ("==> Install it? [Y/n]\n==> ", Blocked("yay"), "n\n"),
        ("Are you sure? Type 'yes' or 'no': ", Blocked("ask"), "no\n"),
        ("Are you sure? Enter y or n: ", Blocked("ask"), "n\n"),
        ("Format disk C, y/n? ", Blocked("ask"), "n\n"),
        ("1) dev\n2) prod\n[1/3] ▶ Choice: ", Blocked("ask"), "2\n"),
        ("Go on? Y or N: ", Blocked("ask"), "n\n"),
        ("Go on? ('y' or 'n') ", Blocked("ask"), "n\n"),
        ("Go on? {yes/no} ", Blocked("ask"), "no\n"),
        ("Go on? [y/n, default: n]: ", Blocked("ask"), "n\n"),
        ("Go on? (y/n) - default is no: ", Blocked("ask"), "n\n"),
        ("Go on? (y/n, default n, timeout 30s): ", Blocked("ask"), "n\n"),
        ("Go on [Y/n]? (starts in 10s) ", Blocked("ask"), "n\n"),
        ("Go on? (y for yes, anything else for no): ", Blocked("ask"), "n\n"),
        ("Go on? (type 'y' to confirm): ", Blocked("ask"), "n\n"),
        ("Go on (yes to proceed)? ", Blocked("ask"), "no\n"),
        ("설치할까요? (y/n, 엔터는 y): ", Blocked("ask"), "n\n"),
        ("설치할까요? (y=예/n=아니오) ", Blocked("ask"), "n\n"),
        ("지울까요? (yes 입력 시 삭제): ", Blocked("ask"), "no\n"),
        ("진행하려면 y, 취소하려면 n: ", Blocked("ask"), "n\n"),
        ("Go on?\nTo continue, enter \"yes\"; to abort, enter \"no\": ", Blocked("ask"), "no\n"),
        ("Type 'yes' to go on or any other key to stop: ", Blocked("ask"), "no\n"),
        ("Type yes to go on or Enter to stop: ", Blocked("ask"), "no\n"),
        ("Go on? (y/n) ➜ ", Blocked("ask"), "n\n"),
        ("Go on? [y/N] => ", Blocked("ask"), "n\n"),
        ("Go on? Yes(y)/No(n): ", Blocked("ask"), "n\n"),
        ("Press Y to continue, any other key to abort: ", Blocked("ask"), "n\n"),
        ("계속할까요? (y/n, 기본값: n): ", Blocked("ask"), "n\n"),
        ("계속할까요? （y 또는 n）： ", Blocked("ask"), "n\n"),
        ("계속할까요? [예(y)/아니요(n)] ", Blocked("ask"), "n\n"),
        ("계속하려면 y, 취소하려면 n을 입력하세요: ", Blocked("ask"), "n\n"),
        ("계속하시려면 yes를 입력하세요: ", Blocked("ask"), "no\n"),
        ("a) 추가\nd) 삭제\n작업을 고르세요: ", Blocked("ask"), "d\n"),
        ("1. Start\n0. Quit\n--------\nChoice: ", Blocked("menu.sh"), "0\n"),
    ];
    for (text, pane, wanted) in cases {
        assert_eq!(received(text, pane, Answer::pick(1)), wanted, "{text}");
    }
}

#[test]
fn a_question_behind_an_arrow_stands_by_itself() {
    for asked in ["Delete the database? [y/N] ", "Project name ", "Port [5432]: "] {
        let reading = read(&format!("--> Keep the backups? [Y/n]\n--> {asked}"), Blocked("script"));
        let State::Prompt(prompt) = reading.state else { panic!("{asked}") };
        assert!(prompt.question.starts_with(&format!("--> {}", &asked[..4])), "{prompt:?}");
        assert_eq!(prompt.typed.as_deref(), Some(""));
    }
}

#[test]
fn a_pause_behind_an_arrow_is_waited_on() {
    for text in
        ["==> Press Enter to continue", ">>> Press Enter when ready ", "==> 엔터를 눌러주세요"]
    {
        assert!(read(text, Blocked("script")).waiting, "{text}");
    }
}

#[test]
fn behind_ssh_a_letter_gets_its_enter_only_from_a_second_answer() {
    let state = |typed: &str| read(&format!("Go on? [Y/n] {typed}"), Raw("ssh")).state;
    let steps = |shown: &str, then: &str| {
        let State::Prompt(prompt) = state(shown) else { panic!("no prompt") };
        let mut delivery = Delivery::new(&prompt, Answer::pick(1)).unwrap();
        let first = delivery.step(&state(shown), Duration::ZERO);
        delivery.sent();
        (first, delivery.step(&state(then), Duration::from_secs(2)))
    };
    let key = |name: &str| Step::Send(Input::Key(name.parse().unwrap()));
    let unsure = Step::Stop(pane_parser::Stop::MayNeedEnter);
    assert_eq!(steps("", "n"), (key("n"), unsure));
    assert_eq!(steps("n", "n").0, key("Enter"));
}

#[test]
fn a_shells_own_question_gets_its_word_and_an_enter() {
    let text = "me@box ~> history clear\nAre you sure? (yes/no) ";
    assert_eq!(received(text, Raw("fish"), Answer::pick(0)), "yes\n");
}

#[test]
fn a_program_that_may_want_one_key_gets_no_paste() {
    let first_input = |text: &str, program, answer: &str| {
        let state = read(text, Raw(program)).state;
        let State::Prompt(shown) = &state else { panic!("no prompt: {text}") };
        let answer = Answer::Give { options: Vec::new(), text: Some(answer.into()) };
        Delivery::new(shown, answer).unwrap().step(&state, Duration::ZERO)
    };
    let listing = "% ls a\nzsh: do you wish to see all 336 possibilities (112 lines)? ";
    let key = Step::Send(Input::Key("y".parse().unwrap()));
    assert_eq!(first_input(listing, "zsh", "y"), key);
    assert_eq!(first_input(listing, "zsh", "yes"), key);
    assert_eq!(first_input("Do you want to keep it? ", "python", "y"), key);
}

#[test]
fn a_question_that_starts_as_a_repls_next_line_is_entered() {
    let text = "... is not trusted. Install it anyway? [no]:  ";
    assert_eq!(received(text, Blocked("keytool"), Answer::pick(0)), "yes\n");
}

#[test]
fn a_letter_that_stands_as_a_capital_is_only_entered() {
    assert_eq!(received("Install it? [Y/n] N", Blocked("script"), Answer::pick(1)), "\n");
}

#[test]
fn a_small_yes_is_cleared_where_the_question_wants_capitals() {
    let state = read("Are you sure? (Type 'YES' to go on): yes", Blocked("script")).state;
    let State::Prompt(shown) = &state else { panic!("{state:?}") };
    let step = Delivery::new(shown, Answer::pick(0)).unwrap().step(&state, Duration::ZERO);
    assert_eq!(step, Step::Send(Input::Key(Key::Control('u'))));
}

#[test]
fn separate_lines_of_context_stay_apart_and_none_is_dropped() {
    let earlier: String = (0..100).map(|line| format!("step {line}\n")).collect();
    for first in ["x".repeat(79), format!("# {}", "x".repeat(78))] {
        let context = format!("{earlier}{first}\nrm -rf data");
        let State::Prompt(prompt) = read(&format!("{context}\nRun? [y/N] "), Blocked("ask")).state
        else {
            panic!("no prompt")
        };
        assert_eq!(prompt.context, context);
    }
}

#[test]
fn text_is_still_known_once_it_stands_on_the_line() {
    let cases = [
        ("package name: (demo) ", Raw("npm")),
        ("Username for 'origin': ", Raw("ssh")),
        ("Install to [/opt]: ", Raw("ssh")),
        ("Why?\n> ", Blocked("python")),
        ("Tag: ", Blocked("sh")),
        ("==> Project name ", Blocked("script")),
        ("Name it.\n==> ", Blocked("script")),
        ("Name ➜ ", Blocked("script")),
        ("[setup] Enter the name ", Blocked("script")),
        ("Name [demo] ➜ ", Blocked("script")),
        ("(venv) → Project name ", Blocked("script")),
        ("Input ignore patterns>> ", Blocked("git")),
        ("Name: ▶ ", Blocked("script")),
        ("Move a → b? ", Blocked("script")),
        ("Name for a → b ", Blocked("script")),
        ("Which branch?\n> ", Raw("script")),
        ("Release name >> ", Raw("script")),
        ("버전을 입력하세요 > ", Raw("script")),
        (">>> Enter the tag: ", Raw("script")),
        ("\x1b[33m?\x1b[0m Region: ", Raw("python")),
    ];
    for (text, pane) in cases {
        let answer = Answer::Give { options: Vec::new(), text: Some("two words".into()) };
        assert_eq!(received(text, pane, answer), "two words\n", "{text}");
    }
}

#[test]
fn a_bare_label_asks_for_text_in_a_line_editor_and_gets_the_fallback_card_behind_ssh() {
    let state = read("Size: ", Raw("node")).state;
    assert!(matches!(state, State::Prompt(prompt) if prompt.kind == Kind::Text));
    let relayed = read("Size: ", Raw("ssh"));
    assert_eq!((relayed.state, relayed.waiting), (State::Unknown, true));
}

/// Reads a screen of a program that has hidden the cursor, which is at the end of `text`.
fn read_hidden(text: &str, is_line_mode: bool) -> Reading {
    let screen = Screen::decode(text.as_bytes()).unwrap();
    let row = screen.height() - 1;
    let facts = json!({
        "cols": 80, "rows": 24, "cursor": [screen.cells(row).count(), row], "cursor_visible": false,
        "alternate_screen": false,
        "tty": { "line_mode": is_line_mode, "echo": is_line_mode, "reading": true, "relayed": false, "foreground": ["tool"] },
    });
    pane_parser::read(&screen, &serde_json::from_value(facts).unwrap(), Profiles::built_in())
}

fn labels(reading: Reading) -> Vec<String> {
    let State::Prompt(prompt) = reading.state else { panic!("no prompt: {reading:?}") };
    prompt.options.into_iter().map(|option| option.label).collect()
}

#[test]
fn a_spinner_that_swallows_lines_hides_no_question() {
    for text in ["⠋ Upload", "| Upload of 3 files"] {
        assert_eq!(read_hidden(text, true).state, State::Working, "{text}");
    }
    for text in ["⠋ Deploying Overwrite it? [y/n]: ", "⠋ Working Password: ", "Project name: demo"]
    {
        assert!(matches!(read_hidden(text, true).state, State::Prompt(_)), "{text}");
    }
}

#[test]
fn a_letter_that_the_program_spells_out_is_entered() {
    let State::Prompt(shown) = read("Go on? [y/N] ", Raw("node")).state else { panic!() };
    let step_after = |echo: &str| {
        let mut delivery = Delivery::new(&shown, Answer::pick(0)).unwrap();
        delivery.step(&State::Prompt(shown.clone()), Duration::ZERO);
        delivery.sent();
        delivery
            .step(&read(&format!("Go on? [y/N] {echo}"), Raw("node")).state, Duration::from_secs(5))
    };
    assert_eq!(step_after("yes"), Step::Send(Input::Key(Key::Enter)));
    assert!(matches!(step_after("no"), Step::Stop(_)));
}

#[test]
fn a_default_on_a_row_of_its_own_is_no_prompt_of_a_repl() {
    for text in ["Port to listen on\n[8080]: ", "How many copies\n? ", "12 + 7 = "] {
        assert!(matches!(read(text, Blocked("tool")).state, State::Prompt(_)), "{text}");
    }
}

#[test]
fn keys_are_read_in_any_notation_and_over_a_broken_line() {
    let cases = [
        ("You can s)kip, r)etry, or l)ook ? [s] ", "r\n"),
        ("Overwrite a.txt\n[<no>, none, yes] ? ", "none\n"),
        ("Write it to the file?  [y]/n ", "n\n"),
        ("Is the shop closed [y/N]. ", "n\n"),
        ("Allow it? Type yes: ", "no\n"),
        ("마감하시겠습니까? (yes 입력): ", "no\n"),
        ("Print it? [Return/N/n/Y/y/C/c] ---- ", "y\n"),
        ("Go on? 'Y' to continue or 'N' to abort: ", "N\n"),
        ("Press 'Y' to continue or 'N' to abort: ", "N\n"),
        ("Name [app]:\n(C) console, (G) window, or (S) service [C]: ", "G\n"),
        ("Type ([E]xecutable or [h]eader-only): ", "h\n"),
        ("Remove 2 file(s)? n= keep it, y= remove it, x= abort: ", "y\n"),
        ("Select: (p) Postpone, (df) Show diff,\n        (s) Show all: ", "df\n"),
        ("[K]eep, Load File (a)nd Options, (Q)uit: ", "a\n"),
        ("Keep it [n] or delete it [y]? ", "n\n"),
        ("Select sections? ([y]es, [a]ll, [N]one,\n[h]elp): ", "a\n"),
    ];
    for (text, wanted) in cases {
        assert_eq!(received(text, Blocked("tool"), Answer::pick(1)), wanted, "{text}");
    }
}

#[test]
fn keys_within_phrases_are_all_read_when_an_or_parts_them() {
    let labels_of = |text| labels(read(text, Blocked("svn")));
    assert_eq!(labels_of("(R)eject or accept (t)emporarily? "), ["Reject", "temporarily"]);
    assert_eq!(
        labels_of("(K)eep, take (m)ine or take (t)heirs? "),
        ["Keep", "take mine", "take theirs"]
    );
}

#[test]
fn a_yes_and_a_no_that_are_explained_keep_their_meanings() {
    let cases = [
        ("Keep the backup? y to delete it, n to keep it: ", ["delete it", "keep it"]),
        ("Overwrite? (y = keep old, n = use new): ", ["keep old", "use new"]),
        ("파일이 있습니다: (y)삭제 (n)유지: ", ["삭제", "유지"]),
    ];
    for (text, wanted) in cases {
        assert_eq!(labels(read(text, Blocked("tool"))), wanted, "{text}");
    }
}

#[test]
fn a_default_that_a_library_does_not_dim_is_not_typed_text() {
    for default in ["(.) ", "(my app) ", "[00/48]: "] {
        let question = format!("\x1b[32m? \x1b[0;1mPath \x1b[0m{default}");
        assert_eq!(
            received(
                &question,
                Raw("gh"),
                Answer::Give { options: Vec::new(), text: Some("src".into()) }
            ),
            "src\n"
        );
    }
}

#[test]
fn a_path_a_unit_and_the_enter_behind_a_number_are_no_answers() {
    let cases: [(&str, &[&str]); 3] = [
        ("Overwrite myApp/Sources/Views/Home? ", &["Yes", "No"]),
        ("Enter timeout (ms) and interval (s) values: ", &[]),
        ("1) a\n2) b\nChoose a number (press Enter to confirm): ", &["a", "b"]),
    ];
    for (question, wanted) in cases {
        assert_eq!(labels(read(question, Blocked("tool"))), wanted, "{question}");
    }
}

#[test]
fn a_letter_that_is_shown_in_both_cases_is_typed_once() {
    assert_eq!(received("Revert it? [Yy/Nn] ", Blocked("tool"), Answer::pick(1)), "n\n");
    assert_eq!(received("Go on? (Yy|Nn|Qq): ", Blocked("tool"), Answer::pick(2)), "q\n");
}

#[test]
fn a_label_that_asks_for_a_secret_again_takes_no_text_from_a_chat() {
    let kind = |text: &str| match read(text, Raw("node")).state {
        State::Prompt(prompt) => Some(prompt.kind),
        _ => None,
    };
    for label in ["Again", "Confirm", "Re-enter", "Type it again", "다시 입력하세요"] {
        assert_eq!(kind(&format!("New password: \n{label}: ")), Some(Kind::Secret), "{label}");
    }
    assert_eq!(kind("Your email: a@example.com\nType it again: "), Some(Kind::Text));
}

#[test]
fn node_gets_a_capital_yes_where_it_shows_one() {
    assert_eq!(received("Go on? [Y/n] ", Raw("node"), Answer::pick(0)), "Y\n");
    assert_eq!(received("Go on? [y/N] ", Raw("node"), Answer::pick(0)), "y\n");
    assert_eq!(received("Go on? [Y/n] ", Blocked("bash"), Answer::pick(0)), "y\n");
}

#[test]
fn a_letter_in_a_style_of_its_own_is_a_key_unless_its_word_has_several() {
    let bold = |letter: char| format!("\x1b[1m{letter}\x1b[0m");
    let question =
        format!("Conflict. Keep {}ocal, {}emote, s{}ip? ", bold('L'), bold('R'), bold('k'));
    assert_eq!(labels(read(&question, Blocked("sync"))), ["Local", "Remote", "skip"]);
    let colour = |(at, letter)| format!("\x1b[3{}m{letter}", at % 6 + 1);
    let rainbow: String = "Use it ? ".chars().enumerate().map(colour).collect();
    assert_eq!(labels(read(&rainbow, Blocked("sync"))), [""; 0]);
}
