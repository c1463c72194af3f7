//! `scripts/bench-prompts`: what real programs get from a running bridge, for docs/parser.md.

#[allow(dead_code, unused_imports, unused_macros, reason = "the end-to-end tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::Deserialize;
use support::chat::Message;
use support::questions::RECORD_LEFTOVERS;
use support::{Chat, Pane, Service, World};

/// Each screen is saved here with its facts, as a start for a fixture.
const CAPTURES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/prompt-screens");
const THREADS: usize = 8;
const START_TIME: Duration = Duration::from_secs(30);
/// The fallback card comes after two seconds.
const QUIET_TIME: Duration = Duration::from_secs(6);
/// A card that is due gets longer, since the other runs can keep a small machine very busy.
const CARD_TIME: Duration = Duration::from_secs(20);
const ANSWER_TIME: Duration = Duration::from_secs(12);
const PASSWORD_NOTE: &str = "A password can be given only";
const TYPED_NOTE: &str = "Already typed";
/// The buttons of a card that are no option of its prompt.
const OWN_BUTTONS: [&str; 5] =
    ["Cancel (Esc)", "More options", "Just Enter", "Type an answer…", "Submit"];
/// The cases leave out a key that only asks for help.
const HELP_BUTTONS: [&str; 3] = ["?", "h", "help"];

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

/// `cases.toml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    program: String,
    group: Option<String>,
    script: String,
    #[serde(default)]
    keys: Vec<[String; 2]>,
    shows: String,
    #[serde(default)]
    options: Vec<[String; 2]>,
    text: Option<[String; 2]>,
    #[serde(default)]
    ticks: Vec<String>,
    submit: Option<[String; 2]>,
    #[serde(default)]
    is_secret: bool,
    #[serde(default)]
    is_pause: bool,
}

impl Case {
    fn is_prompt(&self) -> bool {
        let has_options = !self.options.is_empty() || !self.ticks.is_empty();
        has_options || self.text.is_some() || self.is_secret || self.is_pause
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    RightCard,
    FallbackCard,
    /// The card asks for text, which works, where the program names its answers.
    TextCard,
    MisleadingCard,
    Silence,
    RightlyNoCard,
    FalseAlarm,
    AnswerArrived,
    AnswerTookSecondTap,
    AnswerLost,
    DidNotStart,
}

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut cases = toml::from_str::<Cases>(include_str!("cases.toml")).unwrap().case;
    cases.retain(|case| wanted.is_empty() || wanted.contains(&case.program));
    let programs: BTreeSet<&str> = cases.iter().map(|case| &*case.program).collect();
    _ = std::fs::remove_dir_all(CAPTURES);
    std::fs::create_dir_all(CAPTURES).unwrap();
    let queue = Mutex::new(cases.iter().enumerate());
    let counts = Mutex::new(BTreeMap::<Finding, usize>::new());
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some((number, case)) = next() {
                    for finding in measure(case, &format!("{}-{number}", case.program)) {
                        *counts.lock().unwrap().entry(finding).or_default() += 1;
                    }
                }
            });
        }
    });
    println!(
        "{} screens of {} programs: {:?}",
        cases.len(),
        programs.len(),
        counts.lock().unwrap()
    );
}

/// Judges the card, and then runs the program anew for each of its other answers.
fn measure(case: &Case, name: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let answers: Vec<&[String; 2]> =
        case.options.iter().chain(&case.text).chain(&case.submit).collect();
    for round in 0..answers.len().max(1) {
        let (world, chat) = World::with(Service::Telegram);
        let pane = start(&world, case);
        let card = bring_up(case, &pane).then(|| card_for(case, &chat));
        let finding = card.as_ref().map_or(Finding::DidNotStart, |card| judge(case, card.as_ref()));
        if round == 0 {
            world.run(&["capture", &pane.id, "--output", &format!("{CAPTURES}/{name}")]);
        }
        let mut new =
            if round == 0 || finding != Finding::RightCard { vec![finding] } else { Vec::new() };
        if let (Some(Some(card)), Finding::RightCard) = (&card, finding)
            && let Some([answer, effect]) = answers.get(round)
        {
            give(&chat, card, answer, case);
            new.push(follow_answer(&chat, &pane, [answer, effect], case));
        }
        let is_fine = |own: &&Finding| {
            matches!(own, Finding::RightCard | Finding::RightlyNoCard | Finding::AnswerArrived)
        };
        for fault in new.iter().filter(|own| !is_fine(own)) {
            let labels = card.iter().flatten().flat_map(Message::labels).collect::<Vec<_>>();
            println!("--- {name}: {fault:?} {labels:?}\n{}", pane.screen().trim_end());
            if matches!(fault, Finding::AnswerLost | Finding::FalseAlarm) {
                chat.messages().iter().for_each(|own| println!("{:?}", own.text));
            }
        }
        findings.extend(new);
        if finding != Finding::RightCard {
            break;
        }
    }
    findings
}

/// Each run has a network and mounts of its own, so that no two programs meet at a port or in `/etc`.
fn start(world: &World, case: &Case) -> Pane {
    let modules = std::env::var("NODE_PATH").unwrap_or_default();
    let first = |group| format!("PATH=$NODE_PATH/../{group}/node_modules/.bin:$PATH; ");
    let path = case.group.as_ref().map(first).unwrap_or_default();
    let script = format!("{path}ip link set lo up; {}{RECORD_LEFTOVERS}", case.script);
    let mut command = format!("bash -c {}", quoted(&script));
    if std::env::args().any(|word| word == "--relayed") {
        command = format!("script -qc {} /dev/null", quoted(&format!("exec {command}")));
    }
    let size = std::env::args().find_map(|word| word.strip_prefix("--size=").map(str::to_owned));
    let (columns, rows) = size.as_deref().unwrap_or("80x24").split_once('x').expect("a size");
    world.ask_in(
        &["new-session", "-x", columns, "-y", rows],
        &format!("NODE_PATH='{modules}' exec unshare --net --mount {command}"),
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The card of an earlier screen may be open for a moment. One that stays is this screen's.
fn card_for(case: &Case, chat: &Chat) -> Option<Message> {
    // A card for a password has no buttons.
    let is_card = |own: &Message| own.is_open() || own.text.contains(PASSWORD_NOTE);
    let newest = || chat.messages().into_iter().rfind(is_card);
    let fits = |card: &Message| case.keys.is_empty() || has_question(card, case);
    within(if case.is_prompt() { CARD_TIME } else { QUIET_TIME }, || newest().filter(fits))
        .or_else(newest)
}

fn bring_up(case: &Case, pane: &Pane) -> bool {
    let press = |[text, keys]: &[String; 2]| {
        let is_there = within(START_TIME, || shows(pane, text));
        is_there.map(|()| pane.keys(&keys.split(' ').collect::<Vec<_>>())).is_some()
    };
    case.keys.iter().all(press) && within(START_TIME, || shows(pane, &case.shows)).is_some()
}

fn judge(case: &Case, card: Option<&Message>) -> Finding {
    let wanted: Vec<&String> =
        case.options.iter().map(|[label, _]| label).chain(&case.ticks).collect();
    let is_prompt = case.is_prompt();
    let Some(card) = card else {
        return if is_prompt { Finding::Silence } else { Finding::RightlyNoCard };
    };
    let labels = card.labels();
    let ticks: Vec<&str> = card.ticks().into_iter().map(|(label, _)| label).collect();
    let is_wanted = |label: &str| wanted.iter().any(|own| starts_like(label, own));
    let is_option = |label: &&&str| {
        !OWN_BUTTONS.contains(label)
            && (is_wanted(label) || !HELP_BUTTONS.contains(&&*label.to_lowercase()))
    };
    let options = labels.iter().filter(is_option).count();
    // Where a question for text lists its answers, the case's own answer must be one of them.
    let suggests_text = case.text.as_ref().is_some_and(|[text, _]| labels.contains(&text.as_str()));
    // The row that ticks a whole group is a button beside the tick boxes.
    let offered = [labels.clone(), ticks.clone()].concat();
    let is_right = has_question(card, case)
        && (options == wanted.len() || suggests_text)
        && wanted.iter().all(|own| offered.iter().any(|label| starts_like(label, own)))
        && case.ticks.is_empty() == ticks.is_empty()
        && (case.text.is_none() || labels.contains(&"Type an answer…"))
        && (!case.is_pause || !labels.contains(&"Type an answer…"))
        && case.is_secret == card.text.contains(PASSWORD_NOTE);
    match () {
        _ if !is_prompt => Finding::FalseAlarm,
        _ if labels.contains(&"Ctrl-C") && case.is_pause => Finding::RightCard,
        _ if labels.contains(&"Ctrl-C") => Finding::FallbackCard,
        _ if is_right => Finding::RightCard,
        _ if options == 0 => Finding::TextCard,
        _ => Finding::MisleadingCard,
    }
}

fn give(chat: &Chat, card: &Message, answer: &str, case: &Case) {
    if case.text.is_some() {
        chat.reply(card, answer)
    } else if case.submit.is_some() {
        let label = card.ticks().into_iter().find(|(label, _)| starts_like(label, answer));
        chat.tap(&chat.choose(card, &[label.unwrap().0]), "Submit")
    } else {
        // The button `y` is like the answer `yq` too, which has one of its own.
        let alike = card.labels().into_iter().filter(|label| starts_like(label, answer));
        let label = alike.min_by_key(|label| label.len() < answer.len());
        chat.tap(card, label.unwrap())
    }
    // Some answers take a second tap.
    let asks_again = || chat.open_cards().into_iter().find(|own| own.labels().contains(&"Back"));
    if let Some(card) = within(Duration::from_secs(1), asks_again) {
        chat.tap(&card, "Confirm");
    }
}

/// A letter that was typed without its Enter gets a new card, which enters it.
fn follow_answer(chat: &Chat, pane: &Pane, [answer, effect]: [&str; 2], case: &Case) -> Finding {
    let second_card = || chat.open_cards().into_iter().find(|own| own.text.contains(TYPED_NOTE));
    let outcome = || shows(pane, effect).map(|()| None).or_else(|| second_card().map(Some));
    match within(ANSWER_TIME, outcome) {
        Some(None) => Finding::AnswerArrived,
        Some(Some(card)) => {
            match judge(case, Some(&card)) {
                _ if card.labels().contains(&"Back") => chat.tap(&card, "Confirm"),
                Finding::RightCard => give(chat, &card, answer, case),
                _ => return Finding::AnswerLost,
            }
            let has_arrived = within(ANSWER_TIME, || shows(pane, effect)).is_some();
            if has_arrived { Finding::AnswerTookSecondTap } else { Finding::AnswerLost }
        }
        _ => Finding::AnswerLost,
    }
}

/// A card leaves out the answers, hints and marks behind a question.
fn has_question(card: &Message, case: &Case) -> bool {
    case.shows
        .split(['(', '[', '›'])
        .next()
        .is_some_and(|own| card.text.contains(own.trim_matches(['?', ' '])))
}

/// A button may start with an icon, and has only a letter where the program shows no more, as in
/// `[Y/n/e]`.
fn starts_like(label: &str, wanted: &str) -> bool {
    let [label, wanted] = [label, wanted].map(str::to_lowercase);
    let words = label.trim_start_matches(|c: char| !c.is_alphanumeric());
    [&label, words].iter().any(|own| own.starts_with(&wanted))
        || label.len() == 1 && label == words && wanted.starts_with(&label)
}

fn shows(pane: &Pane, text: &str) -> Option<()> {
    pane.screen().contains(text).then_some(())
}

fn within<T>(limit: Duration, check: impl Fn() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let found = check();
        if found.is_some() || start.elapsed() > limit {
            return found;
        }
        sleep(Duration::from_millis(100));
    }
}
