//! Text that looks like a question, an option or an answer, and is none.

use std::time::Duration;

use pane_parser::{Answer, Delivery, Input, Key, Kind, Profiles, Screen, State, Step};

use crate::{Blocked, Raw, read, read_hidden};

#[test]
fn lookalike_is_neither_asked_nor_waited_on() {
    let cases = [
        ("Name: $ ", Blocked("dash")),
        ("box:~ ", Blocked("dash")),
        ("$ echo 'Sure?\n> ", Blocked("dash")),
        ("  DB<1> ", Blocked("perl")),
        ("Sure? [y/N]\n> ", Raw("ssh")),
        ("$ lua\n> print(question)\nSure? [y/N]\n> ", Raw("ssh")),
        ("me@box ~/app (main) ", Raw("ssh")),
        ("Type help for a list.\n(parted) ", Raw("ssh")),
        ("> ok ? ", Raw("ssh")),
        ("Enter your name:\nme@box:~$ ", Raw("ssh")),
        ("Enter your name:\n# ", Raw("ssh")),
        ("Please run it again.\nme@box ~> ", Raw("ssh")),
        ("Enter your name:\n>>> ", Raw("ssh")),
        ("Choose one:\n1) web\n2) ios\n$ ", Raw("ssh")),
        ("$ tool\nType help for a list of commands:\n> ", Raw("ssh")),
        ("(venv) me@box ~/p [1]> ", Raw("ssh")),
        ("me in ~/src (main) ", Raw("ssh")),
        ("Starting nginx: ", Raw("ssh")),
        ("Enter your name:\n/srv/app> ", Raw("ssh")),
        ("me@box ~ [1]> ", Raw("ssh")),
        ("MariaDB [shop]> ", Raw("ssh")),
        ("Waiting for the socket (try 1/30): ", Raw("ssh")),
        ("box:~ dev$ echo which? ", Raw("ssh")),
        ("% echo zsh: sure [yn]? ", Raw("zsh")),
        ("me@box ~> echo Sure? (y/n) ", Raw("fish")),
        ("% git commit -m 'Add a prompt\nOverwrite it? [y/N]", Raw("zsh")),
        ("Documents ➜ echo ready?", Raw("fish")),
        ("Mac ~/src main? > ", Raw("fish")),
        ("What now? ", Raw("fish")),
        ("Please wait, verifying password", Raw("ssh")),
        ("Please wait: ", Raw("ssh")),
        ("Copying files: ", Raw("ssh")),
        ("File name: 40% done", Raw("ssh")),
        ("Exit code of the job: 0", Raw("ssh")),
        (" › Press q to quit.\n › Press Enter to run again.", Raw("node")),
        ("State: running", Raw("node")),
        (">>> for row in rows: ", Raw("script")),
        ("MariaDB [shop]> ", Raw("script")),
        ("My App > ", Raw("script")),
        ("Tips:\n1. Ask away.\n2. Be brief.\n> ", Raw("script")),
        ("p to pause, q to quit", Raw("script")),
        ("M - modified\nA - added\n>>> ", Raw("python3")),
        ("x = 1\ny = 2\nsqlite> ", Raw("sqlite3")),
    ];
    for (text, pane) in cases {
        let reading = read(text, pane);
        assert!(!reading.may_be_asking(), "{text}");
    }
}

#[test]
fn default_or_instructions_are_not_options() {
    for text in [
        "State [NY]: ",
        "City [nyc]: ",
        "1. Open the page\n2. Sign in\nPaste the code: ",
        "1. Open\n   the page\n2. Sign in\nCity: ",
        "1. Stop the server\n2. Move it\nPort number: ",
        "1. Stop the server\n2. Move it\n포트 번호: ",
        "Why prune?\n1. Space\n2. Speed\nDays of backups to keep: ",
        "1) a.txt\n2) b.txt\nHow many copies? ",
    ] {
        let state = read(text, Blocked("python")).state;
        assert!(matches!(state, State::Prompt(prompt) if prompt.kind == Kind::Text), "{text}");
    }
}

#[test]
fn a_log_with_a_hidden_cursor_asks_nothing() {
    let log =
        "web-1  | GET /health?full=1 200\ndb-1   | checkpoint complete\nw Enable Watch   d Detach";
    assert!(!read_hidden(log, false).waiting);
    assert!(read_hidden("Ship it to which region?\n== north ==", false).waiting);
}

#[test]
fn a_pause_in_brackets_takes_no_text() {
    for text in [
        "Ready? (Press any key to continue) ",
        "Error: disk full (press Enter to exit)",
        "Press Enter once it is in...",
        "Enter to close...",
    ] {
        assert!(read(text, Blocked("script")).waiting, "{text}");
    }
}

#[test]
fn a_key_in_brackets_is_not_followed_by_typed_text() {
    let reading = read("Press [RETURN] to continue or X to stop ", Blocked("tool"));
    assert_eq!((reading.state, reading.waiting), (State::Unknown, true));
}

#[test]
fn a_row_that_a_question_and_its_answer_fill_is_no_part_of_the_next_question() {
    for (answered, width) in [("[y/n] (n): y", 80), ("(yes/no) [yes] no", 80), ("[demo]: shop", 79)]
    {
        let text = format!("{answered:w>width$}\nDescription (): ");
        let State::Prompt(prompt) = read(&text, Blocked("tool")).state else { panic!("{text}") };
        assert_eq!((&*prompt.question, prompt.suggestions.len()), ("Description ():", 0));
    }
    for full in ["(prod): MAIN_", "[prod]: /srv/", "(prod): the"] {
        let text = format!("{full:w>80}\nData? [y/N] ");
        let State::Prompt(prompt) = read(&text, Blocked("tool")).state else { panic!("{text}") };
        assert!(prompt.question.contains(full), "{text}");
    }
}

#[test]
fn brackets_that_are_typed_at_the_desk_are_no_default_and_get_no_answer_added() {
    let state =
        |rest: &str| read(&format!("\x1b[32m? \x1b[0;1mPhone \x1b[0m{rest}"), Raw("gh")).state;
    let State::Prompt(shown) = state("") else { panic!("no prompt") };
    for (rest, typed) in [("(555) ", "(555)"), ("(555) 123", "(555) 123")] {
        let State::Prompt(fresh) = state(rest) else { panic!("{rest}") };
        let now = shown.refreshed(&fresh).and_then(|own| own.refreshed(&fresh)).unwrap();
        assert_eq!((now.typed.as_deref(), now.hint.as_deref()), (Some(typed), None));
        let answer = Answer::Give { options: Vec::new(), text: Some("010".into()) };
        let first = |prompt| {
            Delivery::new(prompt, answer.clone()).unwrap().step(&state(rest), Duration::ZERO)
        };
        assert_eq!(first(&shown), Step::Stop(pane_parser::Stop::Typing));
        assert_eq!(first(&now), Step::Send(Input::Key(Key::Control('u'))));
    }
}

#[test]
fn a_request_for_yes_that_has_had_its_answer_leaves_the_next_question_alone() {
    for above in ["Type yes to continue: yes", "Wipe it? Type yes: ", "계속하려면 yes를 입력: yes"]
    {
        let text = format!("{above}\nHostname: ");
        let State::Prompt(prompt) = read(&text, Blocked("script")).state else { panic!("{text}") };
        assert_eq!((prompt.kind, &*prompt.question), (Kind::Text, "Hostname:"));
    }
}

#[test]
fn an_earlier_question_lends_a_line_neither_its_words_nor_its_answers() {
    let question_of = |text: &str| match read(text, Blocked("script")).state {
        State::Prompt(prompt) => (prompt.kind, prompt.question),
        other => panic!("{other:?} for {text}"),
    };
    let far = "Keep a backup?\ny\none\ntwo\nthree\nfour\n";
    for (above, line, kind) in [
        (far, "Type yes to drop them:", Kind::Confirm),
        ("If you answer yes, the cache is deleted.\n", "Cache folder:", Kind::Text),
        ("Wipe it?\n  Enter yes to\n  go on.\n", "Bucket name:", Kind::Text),
        ("", "Which axis? [y]?", Kind::Text),
        (
            "[*] 1. Stop the server\n[*] 2. Wipe the disk\n",
            "[*] Enter the disk number:",
            Kind::Text,
        ),
    ] {
        assert_eq!(question_of(&format!("{above}{line} ")), (kind, line.to_owned()));
    }
}

#[test]
fn a_test_runners_status_is_no_question_with_an_answer() {
    let facts = serde_json::json!({
        "cols": 80, "cursor": [16, 1], "cursor_visible": true, "alternate_screen": false,
        "tty": { "line_mode": false, "echo": false, "relayed": false, "reading": true, "only_listens": true,
            "foreground": ["node"], "node_script": "jest" },
    });
    let screen = Screen::decode(b"Tests:       0 total\nTime:        1 s").unwrap();
    let facts = serde_json::from_value(facts).unwrap();
    assert!(!pane_parser::read(&screen, &facts, Profiles::built_in()).may_be_asking());
}

fn prompt(text: &str, pane: crate::Pane) -> pane_parser::Prompt {
    let State::Prompt(prompt) = read(text, pane).state else { panic!("no prompt: {text}") };
    *prompt
}

#[test]
fn a_line_that_takes_text_is_no_menu_pause_or_secret() {
    let cases = [
        ("Supported options:\na) fast mode\nb) safe mode\nOutput directory: ", Blocked("script")),
        ("Allowed uses:\na) research\nb) teaching\nWhat is your company? ", Blocked("script")),
        ("Press Enter to open the editor or enter a new path: ", Blocked("script")),
        ("Functions:\nf(x)dx is the integrand\ng(y)dy is the weight\nChoice: ", Blocked("script")),
        ("Press Enter to continue with main: ", Blocked("script")),
        ("Enter your name:   a", Raw("node")),
        ("Do you want to enable 2FA? ", Raw("ssh")),
        ("Enter the path to your SSH public key: ", Raw("ssh")),
        ("Enter the seed URL: ", Raw("ssh")),
    ];
    for (text, pane) in cases {
        assert_eq!(prompt(text, pane).kind, Kind::Text, "{text}");
    }
}

#[test]
fn only_the_legend_right_above_labels_the_letters_and_none_is_lost() {
    let cases = [
        ("a : add user\nd : delete user\nAction: a\nAdded.\nSort order [a/d]: ", &["a", "d"][..]),
        ("a : notes\nb : notes\nc : todo\nWhich copy [a/b/c]? ", &["a", "b", "c"]),
    ];
    for (text, wanted) in cases {
        assert_eq!(crate::labels(read(text, Blocked("script"))), wanted, "{text}");
    }
}

#[test]
fn a_bound_is_no_list_of_answers() {
    for text in ["threads (1 or more) [1]: ", "Version [3.9 or later]: "] {
        assert_eq!(prompt(text, Blocked("script")).suggestions, [], "{text}");
    }
}

#[test]
fn a_mention_of_yes_makes_no_yes_and_no_of_another_question() {
    for text in [
        "Tip: type yes to skip the questions\nProject name: ",
        "Only 'yes' will be accepted to approve.\nTicket: ",
        "Type 'yes' to use the default, or enter a path: ",
        "Delete? (y to cancel, anything else to proceed): ",
        "취소하려면 y, 계속하려면 n: ",
    ] {
        let State::Prompt(prompt) = read(text, Blocked("script")).state else { panic!("{text}") };
        assert_eq!(prompt.kind, Kind::Text, "{text}");
    }
}

#[test]
fn a_programs_own_prompt_asks_nothing_under_an_answered_question() {
    let text = "(parted) select\nNew device?  [/dev/sda]? /dev/sdb\nUsing /dev/sdb\n(parted) ";
    assert_eq!(read(text, Raw("parted")).state, State::Idle);
}
