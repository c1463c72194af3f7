//! The cards for notes and memory.

use bots::{Button, Card, Entry, MAX_ENTRIES, Tone};
use engine::command::{Command, NoteVerb, NotesCommand};
use engine::notes::{Note, memory, search};
use engine::wording::moment;
use engine::{notice, tag};
use jiff::tz::TimeZone;
use rust_i18n::t;

pub fn on(note: &Note, verb: NoteVerb) -> Command {
    Command::Notes(NotesCommand::On(note.id.clone(), verb))
}

pub fn about(note: &Note) -> String {
    let time = moment(note.updated_at, &TimeZone::system());
    t!("notes.about", path = note.path, version = note.version, who = note.author, time = time)
        .into()
}

/// Adds an entry whose button runs the command.
pub fn add_entry(card: &mut Card, label: &str, description: String, command: Command) {
    let number = card.entries.len() + 1;
    let description = Some(description);
    card.entries.push(Entry { number, label: label.to_owned(), description, ..Entry::default() });
    card.buttons.push(Button { entry: Some(number), ..command.button(label) });
}

/// The notes have been masked, because an excerpt may hold only part of a secret.
pub fn list(notes: &[Note], words: &str) -> Card {
    let title = match (notes, words) {
        ([], _) => t!("notes.none"),
        (_, "") => t!("notes.latest"),
        _ => t!("notes.found", words = words),
    };
    let mut card = Card { notes: vec![t!("notes.how").into()], ..notice("", title) };
    for note in notes {
        let description = format!("{} · {}", note.path, search::excerpt(&note.body, words));
        add_entry(&mut card, &note.title, description, on(note, NoteVerb::Show(None)));
    }
    card
}

fn text_of(note: &Note) -> Card {
    let (text, notes) = (note.body.clone(), vec![about(note)]);
    Card { text, notes, is_markdown: true, ..notice("", &note.title) }
}

pub fn note(note: &Note, has_secret: bool) -> Card {
    let (mut card, over) = (text_of(note), note.version);
    let take_back = NoteVerb::Restore { over, version: over - 1 };
    let verbs = [
        Some((t!("notes.add"), NoteVerb::Add(String::new()))),
        (!has_secret)
            .then(|| (t!("notes.replace"), NoteVerb::Replace { over, text: String::new() })),
        (over > 1).then(|| (t!("notes.take_back"), take_back)),
        (over > 1).then(|| (t!("notes.versions"), NoteVerb::Versions(None))),
        Some((t!("notes.delete"), NoteVerb::AskToDelete)),
    ];
    card.buttons =
        verbs.into_iter().flatten().map(|(label, verb)| on(note, verb).button(label)).collect();
    card.notes.extend(has_secret.then(|| t!("notes.has_secret").into()));
    card
}

pub fn old_version(old: &Note, latest: &Note) -> Card {
    let restore = on(old, NoteVerb::Restore { over: latest.version, version: old.version });
    Card { buttons: vec![restore.button(t!("notes.restore"))], ..text_of(old) }
}

/// `versions` has the newest first. One more than a card holds says that there are earlier ones.
pub fn versions(note: &Note, versions: &[Note]) -> Card {
    let mut card = notice("", t!("notes.versions_of", path = note.path));
    for old in versions.iter().take(MAX_ENTRIES) {
        let label = t!("notes.version", version = old.version);
        add_entry(&mut card, &label, about(old), on(old, NoteVerb::Show(Some(old.version))));
    }
    let earlier =
        versions.get(MAX_ENTRIES).map(|old| on(note, NoteVerb::Versions(Some(old.version))));
    card.buttons.extend(earlier.map(|own| own.button(t!("button.earlier"))));
    card
}

pub fn forget(note: &Note, line: &str) -> Command {
    Command::Notes(NotesCommand::Forget { note: note.id.clone(), line: tag(line) })
}

/// Says whom a note of memory is for.
pub fn audience(note: &Note) -> String {
    let agent = memory::agent_of(&note.path);
    agent.map_or(t!("memory.for_all"), |agent| t!("memory.for_agent", agent = agent)).into()
}

/// Lists the newest lines that have these words.
pub fn memory(notes: &[Note], words: &str) -> Card {
    let mut lines: Vec<(usize, &Note, &str)> = Vec::new();
    for note in notes {
        let found = memory::containing(&note.body, words).into_iter().rev().enumerate();
        lines.extend(found.map(|(age, line)| (age, note, line)));
    }
    lines.sort_by_key(|(age, ..)| *age);
    let hidden = lines.split_off(lines.len().min(MAX_ENTRIES)).len();
    lines.sort_by_key(|(_, note, _)| std::cmp::Reverse(&note.path));

    let mut card = notice("", t!(if lines.is_empty() { "memory.empty" } else { "memory.title" }));
    for ((age, note, line), number) in lines.into_iter().zip(1..) {
        let group = (age == 0).then(|| audience(note));
        card.entries.push(Entry { number, label: line.to_owned(), group, ..Entry::default() });
        card.buttons.push(forget(note, line).button(t!("memory.forget_number", number = number)));
    }
    card.notes.extend((hidden > 0).then(|| t!("memory.more", count = hidden).into()));
    card.buttons
        .push(Command::Notes(NotesCommand::Remember(String::new())).button(t!("memory.add")));
    card
}

/// Shows a line that an agent has remembered, since it will reach other sessions.
pub fn remembered(card: Card, note: &Note, line: &str) -> Card {
    let forget = Button { tone: Tone::Refuse, ..forget(note, line).button(t!("memory.forget")) };
    Card { text: line.to_owned(), notes: vec![audience(note)], buttons: vec![forget], ..card }
}
