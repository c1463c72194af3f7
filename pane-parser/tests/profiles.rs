//! A user's profiles: adding, overriding, and being told what is wrong with one.

use pane_parser::{Answer, Delivery, Facts, Input, Key, Profiles, Reading, Screen, State};

const DIALOG: &str = "ACME deploy\n\nShip it?\n❯ 1. Yes\n  2. No\n\nEsc to cancel\n";
const ACME: &str = "[recognise]\nscreen = '^ACME deploy'\n\n[keys]\ndigit = \"submits\"\n";

fn with(id: &str, text: &str) -> Profiles {
    Profiles::built_in().with(id, text).unwrap()
}

fn read(profiles: &Profiles, capture: &str, command: Option<&str>) -> Reading {
    let mut facts = Facts::default();
    facts.current_command = command.map(str::to_owned);
    pane_parser::read(&Screen::decode(capture.as_bytes()).unwrap(), &facts, profiles)
}

fn keys_for_no(reading: Reading) -> Vec<Input> {
    let State::Prompt(prompt) = reading.state else { panic!("no prompt: {reading:?}") };
    Delivery::new(&prompt, Answer::pick(1)).unwrap().preview().unwrap()
}

#[test]
fn new_profile_names_the_program_and_changes_its_keys() {
    let arrows = [Key::Down, Key::Enter].map(Input::Key);
    assert_eq!(keys_for_no(read(Profiles::built_in(), DIALOG, None)), arrows);
    let reading = read(&with("acme", ACME), DIALOG, None);
    assert_eq!(reading.program.as_deref(), Some("acme"));
    assert_eq!(keys_for_no(reading), [Input::Key(Key::Char('2'))]);
}

#[test]
fn yes_and_no_can_be_taught_in_another_language() {
    let question = "Fortfahren? (ja/nein) ";
    assert!(!matches!(read(Profiles::built_in(), question, None).state, State::Prompt(_)));
    let profiles = with("general", "[line]\nyes_word = '^ja$'\nno_word = '^nein$'\n");
    assert_eq!(keys_for_no(read(&profiles, question, None))[0], Input::Paste("nein".into()));
}

#[test]
fn override_changes_only_the_keys_that_it_names() {
    let profiles = with("codex", "[fallback]\napprove = \"y\"\n");
    let reading = read(&profiles, "anything", Some("codex"));
    assert_eq!(reading.program.as_deref(), Some("Codex"));
    assert_eq!(reading.fallback.approve, Key::Char('y'));
    assert_eq!(reading.fallback.deny, Key::Control('c'));
}

#[test]
fn override_of_the_general_profile_reaches_every_program() {
    let profiles = with("general", "[fallback]\napprove = \"y\"\n");
    for command in [None, Some("claude")] {
        assert_eq!(read(&profiles, "anything", command).fallback.approve, Key::Char('y'));
    }
}

#[test]
fn new_profile_wins_over_a_built_in_one_for_the_same_command() {
    let profiles = with("mine", "[recognise]\ncommand = '^claude$'\n");
    assert_eq!(read(&profiles, "anything", Some("claude")).program.as_deref(), Some("mine"));
}

#[test]
fn profile_saved_with_bom_and_crlf_works() {
    let text = format!("\u{feff}{}", ACME.replace('\n', "\r\n"));
    assert_eq!(keys_for_no(read(&with("acme", &text), DIALOG, None)), [Input::Key(Key::Char('2'))]);
}

#[test]
fn faulty_profile_is_refused_with_line_and_cause() {
    let cases = [
        ("[keys]\n\ndigit = submits\n", 3, "quoted"),
        ("[keys]\ndigits = \"submits\"\n", 2, "unknown field `digits`"),
        ("# mine\n[key]\n", 2, "unknown field `key`"),
        ("[keys]\ndigit = \"presses\"\n", 2, "unknown variant `presses`"),
        ("[keys]\n\n\ntoggle = \"Spacebar\"\n", 4, "unknown key `Spacebar`"),
        ("[dialog]\nneeds_footer = \"yes\"\n", 2, "expected a boolean"),
        ("[dialog]\n# 한글\ntop = '(open'\n", 3, "bad pattern: unclosed group"),
        ("[recognise]\nscreen = '\\w{900}{900}'\n", 2, "bad pattern: it is too large"),
        ("[keys]\ndigit = \"submits\"\n", 1, "needs `command` or `screen`"),
    ];
    for (text, line, cause) in cases {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let error = Profiles::built_in().with("acme", &text).map(|_| ()).expect_err(&text);
            assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
        }
    }
}
