//! Printed menus: which rows are their entries, and what is typed for each.

use pane_parser::{Answer, Profiles, Screen, State};

use crate::{Blocked, Raw, labels, read, read_hidden, received};

#[test]
fn a_word_beside_the_numbers_of_a_menu_is_typed_and_entered() {
    let cases = [
        ("[1] a\n[2] b\nKeep which [1 - 2, all]: ", "all\n"),
        ("1: a\n2: b\nEnter a number (or \"all\") [all]: ", "all\n"),
        ("1) a\n2) b\nq) Quit\nChoice: ", "q\n"),
        ("1) a  2) b  q) Quit\nChoice: ", "q\n"),
        ("1. a\n2. b\nq. Quit\n=====\nChoice: ", "q\n"),
        ("1) a\n2) b\nChoose 1-2 or q to quit: ", "q\n"),
        ("1) a\n2) b\nChoice (q=quit): ", "q\n"),
        ("(1) a\n(2) b\nResolution or (A)bort? ", "a\n"),
        ("1) a\n2) b\nEnter a number or [q]uit: ", "q\n"),
        ("1) a\n2) b\nChoose [1-2, x for all]: ", "x\n"),
        ("1) 가\n2) 나\n번호를 선택하세요 (취소: q): ", "q\n"),
        ("1) 가\n2) 나\n번호 (0: 종료) : ", "0\n"),
        ("1) a\n2) b\nSelect (1/2/q): ", "q\n"),
        ("[1] a\n[2] b\nChoose a branch or hit <return> to skip: ", "\n"),
        ("1) a\n2) b\nChoice (Enter to cancel): ", "\n"),
        ("[1] a\n[2] b\nSelect a number, or 'n' to skip this one, or 'q' to quit: ", "n\n"),
        ("1) a\n2) b\nChoose one (b to go back, q to quit): ", "b\n"),
        ("1) a\n2) b\n\nb) Back\nq) Quit\n\nChoice: ", "b\n"),
    ];
    for (menu, wanted) in cases {
        assert_eq!(received(menu, Blocked("ask"), Answer::pick(2)), wanted, "{menu}");
    }
    let parts = read("1) Fast\n2) Full\n   a) lint\n   b) test\nChoice: ", Blocked("ask"));
    assert_eq!(labels(parts), ["Fast", "Full"]);
}

#[test]
fn a_menu_has_the_same_options_in_each_layout() {
    let menus = [
        "  S - Start\n  T - Stop\n  Q - Quit\n",
        "s: Start\nt: Stop\nq: Quit\n",
        "[S]tart\n(T) Stop\n[Q]uit\n",
        "a) Start  b) Stop\nq) Quit\n",
        "a) Start\nb) Stop\n\nq) Quit\n-----\n",
        "1) Start\n2) Stop\n\n0) Quit\n\n",
        "1 - Start\n2 - Stop\nQ - Quit\n",
        "1) Start 2) Stop\n3) Quit\n",
        "1. Start | 2. Stop | 3. Quit\n",
        "1. Start 2. Stop 3. Quit\n",
        "1.Start 2.Stop\n3.Quit\n",
        "1) Start\n2) Stop\nq) Quit\nChoice: 1\n\n1) Start\n2) Stop\nq) Quit\n",
    ];
    for menu in menus {
        let reading = read(&format!("{menu}Choice: "), Blocked("ask"));
        assert_eq!(labels(reading), ["Start", "Stop", "Quit"], "{menu}");
    }
    for other in [
        "[A]dd [D]elete\n[L]ist [Q]uit\n",
        "1) Start\n2) Stop\n\n[a] Add [d] Delete [q] Quit\n",
        "1) Start\n2) Stop\nb) Back | q) Quit\n",
        "[1] web-1\n[2] web-2\n\n[i] Leave empty to use the first host\n",
        "1) web-1\n2) web-2\n[x] Invalid choice\n",
        "1) Start 2) Stop\n3) Log 5) Quit\n",
        "1.txt\n2.txt\n",
        "1.JPG\n2.PNG\n",
        "1.2.0\n2.0.1\n",
        "1-click setup\n2-way sync\n",
        "I: Starting\nW: Low on space\n",
        "x: 3\ny: 4\n",
    ] {
        assert!(labels(read(&format!("{other}Choice: "), Blocked("ask"))).is_empty(), "{other}");
    }
}

#[test]
fn a_letter_of_a_menu_is_typed_as_it_is_shown() {
    let menu = "[a]bort\n[k]eep\n[A]lways delete\nChoice: ";
    let typed = [0, 2].map(|at| received(menu, Blocked("ask"), Answer::pick(at)));
    assert_eq!(typed, ["a\n", "A\n"]);
}

#[test]
fn a_letter_in_a_table_or_in_other_output_is_no_key() {
    let cases = [
        ("1. Dune   F. Herbert\n2. Emma   J. Austen\nChoose a book: ", 2),
        ("1) app.js   [M] modified\n2) new.js   [A] added\nSelect a file: ", 2),
        ("M - app.js\nA - new.js\nSelect a file: ", 0),
        ("w: wide layout\nd: dark theme\nChoose a profile name: ", 0),
    ];
    for (text, count) in cases {
        assert_eq!(labels(read(text, Blocked("ask"))).len(), count, "{text}");
    }
}

#[test]
fn rows_under_a_numbered_entry_describe_it() {
    let menu = "Modes:\n 1) Fast\n    Skips\n    the tests.\n 2) Full\nChoose a mode: ";
    let State::Prompt(prompt) = read(menu, Blocked("python")).state else { panic!("no prompt") };
    let options = prompt.options.iter().map(|own| (&*own.label, own.description.as_deref()));
    assert_eq!(options.collect::<Vec<_>>(), [("Fast", Some("Skips the tests.")), ("Full", None)]);
    assert_eq!(prompt.context, "Modes:");
}

#[test]
fn a_list_that_nothing_calls_a_menu_is_only_a_guess() {
    let guesses = |text: &str| {
        let State::Prompt(prompt) = read(text, Blocked("python")).state else { panic!("{text}") };
        assert!(prompt.options.is_empty() && prompt.suggestions.iter().all(|own| own.is_guess));
        prompt.suggestions.into_iter().map(|own| own.label).collect::<Vec<_>>()
    };
    assert_eq!(guesses("1: Rare\n2: Common\nLikelihood: "), ["Rare", "Common"]);
    for (title, asked) in
        [("This will:", "Which host? "), ("Where to install:", "Enter location: ")]
    {
        assert_eq!(guesses(&format!("{title}\n1. one\n2. two\n{asked}")), ["one", "two"]);
    }
    assert!(guesses("1. Checking the disk\n2. Checking the network\nDomain: ").is_empty());
}

#[test]
fn an_option_that_looks_like_a_heading_or_a_mark_stays_an_option() {
    let list = "? Which one?\n❯ main\n  -\n  \x1b[2mskip\x1b[0m\n  v 2.0\n  \x1b[2mCancel\x1b[0m";
    assert_eq!(labels(read_hidden(list, false)), ["main", "-", "skip", "v 2.0", "Cancel"]);
}

#[test]
fn a_long_entry_of_a_menu_does_not_take_the_next_row_for_its_rest() {
    let long = "2) Remove the existing configuration and all installed packages from this host";
    for next in ["q) Quit", "WARNING: the first is slow"] {
        let reading = read(&format!("1) Keep\n{long}\n{next}\nChoice: "), Blocked("tool"));
        assert!(labels(reading).iter().all(|label| !label.contains(next)), "{next}");
    }
}

#[test]
fn a_number_is_typed_whatever_signs_it_has() {
    let marks =
        ["N.) ", "N)", "N -> ", "N => ", "N : ", "N- ", "N] ", "<N> ", "[ N ] ", "N번: ", "N."];
    let marked = marks.map(|mark| ["1", "2"].map(|number| mark.replace('N', number)));
    let drawn = [["① ", "② "], ["1\u{fe0f}\u{20e3} ", "2\u{fe0f}\u{20e3} "]];
    for [one, two] in marked.into_iter().chain(drawn.map(|own| own.map(str::to_owned))) {
        let menu = format!("{one}백업\n{two}복원\n선택: ");
        assert_eq!(labels(read(&menu, Blocked("ask"))), ["백업", "복원"], "{menu}");
        assert_eq!(received(&menu, Blocked("ask"), Answer::pick(1)), "2\n", "{menu}");
    }
}

#[test]
fn a_zero_may_end_a_row_of_entries() {
    assert_eq!(labels(read("1) a 2) b 0) Quit\nChoice: ", Blocked("ask"))), ["Quit", "a", "b"]);
}

#[test]
fn a_number_that_ends_a_sentence_starts_no_entry() {
    let menu = "1. Use Python 2. It is old\n2. Use Python 3. It is new\nChoice: ";
    let wanted = ["Use Python 2. It is old", "Use Python 3. It is new"];
    assert_eq!(labels(read(menu, Blocked("ask"))), wanted);
}

#[test]
fn a_line_editor_asks_under_a_menu_unless_a_command_has_printed_that() {
    for mark in [">> ", "device> "] {
        let menu = format!("1: cpu\n2: gpu\n{mark}");
        assert_eq!(labels(read(&menu, Raw("script"))), ["cpu", "gpu"], "{menu}");
        assert_eq!(read(&format!("{mark}list\n{menu}"), Raw("script")).state, State::Idle);
    }
}

#[test]
fn a_bare_mark_under_a_menu_takes_its_number_unless_a_command_has_printed_that() {
    let menu = "Options:\n1) Proceed\n2) Cancel\n>";
    assert_eq!(received(menu, Blocked("setup"), Answer::pick(1)), "2\n");
    for earlier in ["", "db[7]> keys\n"] {
        let listing = format!("{earlier}1) a\n2) b\ndb[8]> ");
        assert_eq!(read(&listing, Blocked("db")).state, State::Idle, "{listing}");
    }
}

#[test]
fn a_menu_keeps_its_numbers_where_the_question_names_only_its_letters() {
    for asked in ["Pick a number (a = all, q = quit): ", "Select a server or q to quit: "] {
        let menu = format!("1) web\n2) api\n3) Both 1) and 2)\na) All\nq) Quit\n{asked}");
        let wanted = ["web", "api", "Both 1) and 2)", "All", "Quit"];
        assert_eq!(labels(read(&menu, Blocked("ask"))), wanted, "{asked}");
    }
}

#[test]
fn a_repl_that_starts_under_a_list_asks_nothing() {
    for (prompt, program) in [(">>> ", "script"), ("irb(main):001> ", "script"), ("app> ", "node")]
    {
        let reading = read(&format!("Top words:\n1. the\n2. and\n{prompt}"), Raw(program));
        assert_eq!(reading.state, State::Idle, "{prompt}");
    }
}

#[test]
fn a_dot_within_a_word_does_not_end_a_label() {
    let reading = read("What now? (r)etry, (d)elete all *.tmp files > ", Blocked("script"));
    assert_eq!(labels(reading), ["retry", "delete all *.tmp files"]);
}

#[test]
fn a_sentence_that_holds_its_answers_stays_the_question() {
    let asked = "Do you want to (k)eep app.old, or (r)eplace it with app.new";
    let State::Prompt(prompt) = read(&format!("{asked}? "), Blocked("ask")).state else { panic!() };
    assert!(prompt.question.starts_with("Do you want to"), "{prompt:?}");
    assert_eq!(prompt.options[0].label, "keep app.old");
}

#[test]
fn a_key_within_a_word_starts_no_label() {
    let text = "(s)kip, skip (a)ll, (o)verwrite, overwrite a(l)l? ";
    let wanted = ["skip", "skip all", "overwrite", "overwrite all"];
    assert_eq!(labels(read(text, Blocked("tool"))), wanted);
}

#[test]
fn a_rule_across_the_pane_is_no_part_of_the_question_under_it() {
    for sign in ["-", "=", "*", "#"] {
        let text = format!("(s) Sort\n(q) Quit\n{}\nYour move: ", sign.repeat(80));
        let State::Prompt(prompt) = read(&text, Blocked("script")).state else { panic!("{text}") };
        assert_eq!((&*prompt.question, prompt.options.len()), ("Your move:", 2));
    }
}

#[test]
fn a_default_or_an_example_beside_a_menu_is_no_option() {
    for aside in ["(0=default)", "(기본값: 0)", "(예시: a)"] {
        let text = format!("1) dev\n2) prod\nChoice {aside}: ");
        assert_eq!(labels(read(&text, Blocked("script"))), ["dev", "prod"], "{text}");
    }
}

#[test]
fn work_under_numbered_steps_is_no_menu_where_nothing_tells_who_reads() {
    for (last, is_menu) in [("?# ", true), ("Working on it ", false), ("... ", false)] {
        let screen = Screen::decode(format!("1) Fetch\n2) Build\n{last}").as_bytes()).unwrap();
        let facts = serde_json::json!({
            "cols": 80, "cursor": [last.len(), 2], "cursor_visible": true,
            "tty": { "line_mode": true, "echo": true, "relayed": false, "foreground": ["script"] },
        });
        let facts = serde_json::from_value(facts).unwrap();
        let state = pane_parser::read(&screen, &facts, Profiles::built_in()).state;
        assert_eq!(matches!(state, State::Prompt(_)), is_menu, "{last}");
    }
}

#[test]
fn a_numbered_list_is_no_menu_for_a_question_about_something_else() {
    let cases = [
        ("This will:", "Continue? "),
        ("", "Continue? "),
        ("Warnings:", "Are you sure? "),
        ("Warnings:", "Swap size in MB [1024]: "),
        ("Your selection:", "Proceed? "),
        ("The following steps will be run:", "Target host: "),
        ("", "Confirm removal: "),
        ("Changes since v1.2", "New version: "),
        ("Next steps:", "Project number: "),
        ("Please review your selection:", "Proceed? "),
        ("Terms:", "Type AGREE to accept: "),
        ("작업 순서:", "대상 서버: "),
        ("주의사항:", "동의하십니까? "),
    ];
    for (title, asked) in cases {
        let state = read(&format!("{title}\n1. one\n2. two\n{asked}"), Blocked("script")).state;
        let State::Prompt(prompt) = state else { panic!("{title} {asked}") };
        assert!(prompt.options.is_empty(), "{title} {asked}");
        assert!(prompt.suggestions.iter().all(|own| own.text != "1"), "{title} {asked}");
    }
}

#[test]
fn a_numbered_list_is_a_menu_if_its_title_or_its_question_says_so() {
    let cases = [
        ("", "어느 환경에 배포할까요? "),
        ("Select a version:", "Install version? "),
        ("Choose what to check:", "Enter a number: "),
        ("Profiles:", "Proceed with [1]: "),
        ("It exists.", "How do you want to proceed? "),
        ("Devices:", "Enter index: "),
        ("Regions:", "Deploy to region: "),
        ("Found 2 backups:", "Backup to restore: "),
        ("Available disks:", "Target: "),
        ("Pick a disk:", "Target: "),
        ("Disks:", "Target [1]: "),
        ("Disks:", "What do you want to do? "),
        ("Steps:", "Start from which step? "),
        ("", "Do you want one or two? "),
        ("서버 목록:", "접속할 서버: "),
    ];
    for (title, asked) in cases {
        let reading = read(&format!("{title}\n1. one\n2. two\n{asked}"), Blocked("script"));
        assert_eq!(labels(reading), ["one", "two"], "{title} {asked}");
    }
    assert_eq!(labels(read("1) Yes\n2) No\nContinue? ", Blocked("script"))), ["Yes", "No"]);
}

#[test]
fn a_menu_whose_question_takes_text_too_is_suggested() {
    for asked in ["Choose a number, or type a new name: ", "Number or path: "] {
        let state = read(&format!("1) web\n2) db\n{asked}"), Blocked("script")).state;
        let State::Prompt(prompt) = state else { panic!("{asked}") };
        let texts: Vec<&str> = prompt.suggestions.iter().map(|own| &*own.text).collect();
        assert_eq!((prompt.options.len(), texts), (0, vec!["1", "2"]), "{asked}");
    }
}
