//! Draws an ask as a card.

use bots::{Button, Card, Entry, Input, MAX_ENTRIES, Purpose, Tone};
use pane_parser::{Answer, Choice, Fallback, Key, Kind, Meaning, Prompt, Role};
use rust_i18n::t;

use super::ButtonAction;
use super::question::Question;
use super::{AnswerRoute, Ask, Form, KeypadOffer, Stage};
use crate::model::SessionInfo;
use crate::secrets::{is_value_of_secret, names_secret};

/// Stands in front of what the agent has said before it asked.
pub const SAID_MARK: &str = "💬 ";

const KEYPAD: [(&str, Key); 15] = [
    ("←", Key::Left),
    ("↑", Key::Up),
    ("↓", Key::Down),
    ("→", Key::Right),
    ("Enter", Key::Enter),
    ("Esc", Key::Escape),
    ("Tab", Key::Tab),
    ("Space", Key::Space),
    ("y", Key::Char('y')),
    ("n", Key::Char('n')),
    ("1", Key::Char('1')),
    ("2", Key::Char('2')),
    ("3", Key::Char('3')),
    ("Ctrl-C", Key::Control('c')),
    ("Ctrl-D", Key::Control('d')),
];

pub fn draw(ask: &Ask) -> Card {
    let mut card = Card {
        key: ask.card.key.clone(),
        id: ask.card.id.clone(),
        topic: ask.session.as_ref().and_then(SessionInfo::topic),
        is_silent: ask.card.is_silent,
        heading: ask.session.as_ref().map(SessionInfo::heading).unwrap_or_default(),
        attached_note: t!("note.attached").into(),
        unattached_note: t!("note.unattached").into(),
        notes: ask.note.iter().cloned().collect(),
        open: true,
        ..Card::default()
    };
    card.notes.extend(ask.is_irreversible.then(|| t!("note.irreversible").into()));
    let hidden = if ask.recorded_call().is_some() { "note.from_transcript" } else { "note.hidden" };
    card.notes.extend(ask.has_hidden_part().then(|| t!(hidden).into()));
    let call = ask.report.as_ref().map(|report| &report.call).or(ask.recorded_call());
    let widens_rights = call.is_some_and(|call| call.widens_rights);
    card.text = ask.said.as_ref().map(|said| format!("{SAID_MARK}{said}")).unwrap_or_default();
    card.notes.extend(widens_rights.then(|| t!("note.widens_rights").into()));
    match &ask.question {
        Question::Prompt(prompt) => draw_prompt(&mut card, prompt, &ask.form),
        Question::Choices(own) => {
            card = Card {
                id: card.id,
                notes: [&own.notes[..], &card.notes[..]].concat(),
                ..*own.clone()
            }
        }
        Question::Screen { picture, keys } => {
            draw_screen(&mut card, picture, *keys);
            card.buttons.extend(ask.awaited_line().map(|_| write_button()));
        }
    }
    if let AnswerRoute::Gate(face) = &ask.route {
        face.put_on(&mut card);
    }
    if let Some(pending) = &ask.form.pending {
        draw_confirmation(&mut card, ask, pending);
    }
    if let Some(report) = &ask.report {
        card.body = match report.is_sure && ask.question.prompt().is_some() {
            true => report.call.shown().to_owned(),
            false => format!("{}\n\n{}\n{}", report.call.shown(), t!("note.on_screen"), card.body),
        };
    }
    if ask.keypad == KeypadOffer::Made && ask.form.pending.is_none() {
        card.notes.push(t!("note.asked_again").into());
        card.buttons.push(button(t!("button.keypad"), ButtonAction::Keypad));
    }
    // A whole command is best shown as the screen has it. A diff there is wrapped or side by side.
    if let Some((call, prompt)) = ask.recorded_call().zip(ask.question.prompt())
        && (prompt.context_hidden || call.tool == "Edit")
    {
        card.body = call.shown().to_owned();
    }
    let status = match &ask.stage {
        _ if ask.is_unreachable => Some(t!("note.unreachable")),
        Stage::Delivering(sending) => Some(t!("note.sending", answer = sending.decision.answer)),
        Stage::Paused { .. } => Some(t!("note.changing")),
        Stage::Open | Stage::Closed => None,
    };
    if let Some(status) = status {
        remove_controls(&mut card);
        card.notes = ask.note.iter().cloned().chain([status.into()]).collect();
    }
    card
}

pub fn close(card: &mut Card, outcome: String) {
    remove_controls(card);
    card.entries.clear();
    card.notes = vec![outcome];
    card.open = false;
}

fn remove_controls(card: &mut Card) {
    card.buttons.clear();
    card.select = None;
    card.entries.iter_mut().for_each(|entry| entry.toggle = None);
}

fn draw_screen(card: &mut Card, picture: &str, keys: Option<Fallback>) {
    card.question = t!(if keys.is_some() { "fallback.question" } else { "keypad.title" }).into();
    card.purpose = if keys.is_some() { Purpose::Prompt } else { Purpose::Keypad };
    card.body = picture.to_owned();
    card.notes.extend(
        keys.map(|keys| t!("fallback.keys", approve = keys.approve, deny = keys.deny).into()),
    );
    let tones = keys
        .iter()
        .flat_map(|_| [Tone::Approve, Tone::Refuse])
        .chain(std::iter::repeat(Tone::Plain));
    for (index, ((label, _), tone)) in keypad(keys).into_iter().zip(tones).enumerate() {
        card.buttons.push(Button { tone, ..button(label, ButtonAction::Key(index)) });
    }
    card.buttons
        .extend(keys.is_none().then(|| button(t!("button.put_away"), ButtonAction::Dismiss)));
}

/// Gives the fallback card's keys: Approve and Deny if something waits, and then the plain keys.
pub fn keypad(keys: Option<Fallback>) -> Vec<(String, Key)> {
    let named = |keys: Fallback| {
        [(t!("button.approve").into(), keys.approve), (t!("button.deny").into(), keys.deny)]
    };
    keys.into_iter()
        .flat_map(named)
        .chain(KEYPAD.map(|(label, key)| (label.to_owned(), key)))
        .collect()
}

fn draw_prompt(card: &mut Card, prompt: &Prompt, form: &Form) {
    card.question.clone_from(&prompt.question);
    card.body.clone_from(&prompt.context);
    if let Some(typed) =
        prompt.typed.as_ref().filter(|typed| !typed.is_empty() && !asks_for_secret(prompt))
    {
        card.notes.push(t!("note.typed", text = typed).into());
    }
    if let Some(hint) = prompt.hint.as_ref().filter(|_| !asks_for_secret(prompt)) {
        card.notes.push(t!("note.hint", text = hint).into());
    }
    if form.pending.is_some() {
        return;
    }
    let on_page = prompt.options.iter().enumerate().skip(form.page * MAX_ENTRIES).take(MAX_ENTRIES);
    for (index, option) in on_page {
        draw_option(card, prompt, option, index, form);
    }
    match prompt.kind {
        Kind::Multi => {
            card.select = Some(ButtonAction::Select(form.page).to_string());
            let submit =
                button(t!("button.submit"), ButtonAction::Submit { revision: form.revision });
            card.buttons.push(Button { tone: Tone::Approve, ..submit });
        }
        Kind::Text if !asks_for_secret(prompt) => {
            let has_guess = prompt.suggestions.iter().any(|own| own.is_guess);
            card.notes.extend(has_guess.then(|| t!("note.guess").into()));
            for (index, suggestion) in prompt.suggestions.iter().enumerate() {
                card.buttons.push(button(&suggestion.label, ButtonAction::Suggest(index)));
            }
            card.buttons.push(write_button());
            card.buttons.push(button(t!("button.keep"), ButtonAction::Keep));
        }
        Kind::Text | Kind::Secret => {
            card.notes.push(t!("note.secret").into());
            card.buttons.push(Button {
                input: Some(Input::Secret),
                ..button(t!("button.password"), ButtonAction::Write)
            });
        }
        _ => {}
    }
    draw_extras(card, prompt, form);
}

fn draw_option(card: &mut Card, prompt: &Prompt, option: &Choice, index: usize, form: &Form) {
    let ticked = has_toggle(prompt, option).then(|| form.ticks.contains(&index));
    let toggle = |on| if on { ButtonAction::Untick(index) } else { ButtonAction::Tick(index) };
    card.entries.push(Entry {
        number: index + 1,
        label: label_of(prompt, option),
        description: option.description.clone(),
        ticked,
        toggle: ticked.map(|on| toggle(on).to_string()),
        ..Entry::default()
    });
    let (action, input) = match option.role {
        _ if ticked.is_some() => return,
        Role::Disabled => return,
        Role::Text if prompt.kind == Kind::Multi => {
            (ButtonAction::SubmitWithText { revision: form.revision }, Some(Input::Text))
        }
        Role::Text => (ButtonAction::PickWithText(index), Some(Input::Text)),
        _ => (ButtonAction::Pick(index), None),
    };
    let tone = match option.meaning {
        Some(Meaning::No) => Tone::Refuse,
        Some(Meaning::Yes) if !option.lasting => Tone::Approve,
        _ => Tone::Plain,
    };
    card.buttons.push(Button {
        tone,
        input,
        entry: Some(index + 1),
        ..button(label_of(prompt, option), action)
    });
}

/// The two answers of a y/n question are in the reader's language. Other labels are the program's.
fn label_of(prompt: &Prompt, option: &Choice) -> String {
    match (prompt.kind, option.label.as_str()) {
        (Kind::Confirm, "Yes") => t!("button.yes").into(),
        (Kind::Confirm, "No") => t!("button.no").into(),
        _ => option.label.clone(),
    }
}

fn draw_extras(card: &mut Card, prompt: &Prompt, form: &Form) {
    let refusals =
        || prompt.options.iter().enumerate().filter(|(_, o)| o.meaning == Some(Meaning::No));
    if let Some((index, _)) = refusals().find(|(_, option)| option.role == Role::TakesNote) {
        let with_reason = button(t!("button.reason"), ButtonAction::PickWithText(index));
        card.buttons.push(Button { input: Some(Input::Text), ..with_reason });
    }
    let pages = prompt.options.len().div_ceil(MAX_ENTRIES);
    if pages > 1 {
        let next = (form.page + 1) % pages;
        card.buttons.push(button(
            t!("button.page", page = next + 1, pages = pages),
            ButtonAction::Page(next),
        ));
        if prompt.kind == Kind::Multi {
            let numbers: Vec<String> =
                form.ticks.iter().map(|index| (index + 1).to_string()).collect();
            card.notes.push(t!("note.ticked", numbers = numbers.join(", ")).into());
        }
    }
    if prompt.has_more_options() {
        card.buttons.push(button(t!("button.more"), ButtonAction::Explore));
    }
    if prompt.dismissible && refusals().all(|(_, option)| option.role == Role::Text) {
        card.buttons.push(button(t!("button.cancel"), ButtonAction::Dismiss));
    }
}

fn draw_confirmation(card: &mut Card, ask: &Ask, pending: &Answer) {
    let (answer, chosen) = match (&ask.question, pending) {
        (Question::Prompt(prompt), Answer::Give { options, .. }) => {
            (summary(prompt, pending), options.first().and_then(|index| prompt.options.get(*index)))
        }
        (Question::Screen { .. }, Answer::Give { text: Some(text), .. }) => (quoted(text), None),
        (Question::Screen { keys, .. }, Answer::Give { options, .. }) => {
            (keypad(*keys)[options[0]].1.to_string(), None)
        }
        _ => return,
    };
    card.notes.extend(chosen.and_then(|option| option.description.clone()));
    let why = match (ask.is_irreversible, ask.has_hidden_part() || ask.form.is_cut) {
        _ if ask.may_be_over() => "note.confirm_extra",
        (true, _) => "note.confirm_irreversible",
        (_, true) => "note.confirm_hidden",
        _ => "note.confirm_lasting",
    };
    let revision = ask.form.revision;
    card.notes.push(t!(why, answer = answer).into());
    let confirm = button(t!("button.confirm", answer = answer), ButtonAction::Confirm { revision });
    // Back comes first, so that a double tap on the first option does not land on Confirm.
    card.buttons = vec![
        button(t!("button.back"), ButtonAction::Back),
        Button { tone: Tone::Approve, ..confirm },
    ];
}

fn write_button() -> Button {
    Button { input: Some(Input::Text), ..button(t!("button.write"), ButtonAction::Write) }
}

pub fn button(label: impl Into<String>, action: ButtonAction) -> Button {
    Button { label: label.into(), action: action.to_string(), ..Button::default() }
}

/// The question's words count too, because a careless script asks for a password with the echo on.
pub fn asks_for_secret(prompt: &Prompt) -> bool {
    prompt.kind == Kind::Secret
        || prompt.kind == Kind::Text
            && (names_secret(&prompt.question)
                || is_value_of_secret(&prompt.question, &prompt.context))
}

pub fn has_toggle(prompt: &Prompt, option: &Choice) -> bool {
    prompt.kind == Kind::Multi && option.checked.is_some() && option.role == Role::Plain
}

/// Puts an answer into words, which never include a password.
pub fn summary(prompt: &Prompt, answer: &Answer) -> String {
    let (options, text) = match answer {
        Answer::Give { .. } if asks_for_secret(prompt) => return t!("answer.password").into(),
        Answer::Give { options, text } => (options, text.iter().filter(|text| !text.is_empty())),
        Answer::Explore => return t!("button.more").into(),
        _ => return t!("button.cancel").into(),
    };
    let chosen = options.iter().filter_map(|index| prompt.options.get(*index));
    let labels =
        chosen.filter(|option| option.role != Role::Text).map(|option| label_of(prompt, option));
    let parts: Vec<String> = labels.chain(text.map(|text| quoted(text))).collect();
    match (parts.is_empty(), prompt.kind) {
        (false, _) => parts.join(", "),
        (true, Kind::Multi) => t!("answer.nothing").into(),
        (true, _) => Key::Enter.to_string(),
    }
}

fn quoted(text: &str) -> String {
    format!("“{text}”")
}
