//! Files to and from a session's folder.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::agents::Agent;
use crate::support::chat::Said;
use crate::support::{Service, World, wait_for, wait_until};

on_both_services!(
    get_fetches_only_what_is_within_the_folder,
    a_file_is_saved_in_the_inbox_and_handed_over
);

fn get_fetches_only_what_is_within_the_folder(service: Service) {
    let (world, chat) = World::with_threads(service, "[exclude]\nfolders = ['~/app/private']");
    let token = format!("ghp_{}", "aB3".repeat(12));
    world.write("app/docs/보고서 1.txt", format!("key {token}\r\npassword: swordfish"));
    world.write("app/blob", b"\xff\x00\x01");
    world.write("app/utf16", token.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    world.write("app/huge", vec![b'x'; 10_000_001]);
    world.write("app/private/notes", "");
    world.write("outside", "");
    symlink("../outside", world.path("app/link")).unwrap();
    symlink("private/notes", world.path("app/alias")).unwrap();
    world.ask(&format!("cd app; mkfifo pipe; {}", crate::support::questions::confirm("Go?")));
    let card = chat.card("Go?");

    chat.tell_beside(&card, "/get docs/보고서 1.txt");
    let sent = chat.message(&["Secrets in it are masked"]);
    assert_eq!(
        (sent.file.as_deref(), sent.thread),
        (Some("key ‹secret›\r\npassword: ‹secret›"), card.thread)
    );
    chat.tell_beside(&card, &format!("/get {}", world.path("app/blob").display()));
    chat.message(&["blob"]);
    assert_eq!(chat.state().last_file, b"\xff\x00\x01");

    let outside = world.path("outside").display().to_string();
    let missing = ["../outside", &outside, "link", "docs", "pipe", "nothing"]
        .map(|path| (path, "There is no file"));
    let refused =
        [("utf16", "holds a secret"), ("huge", "at most 10 MB"), ("alias", "does not leave")];
    for (path, why) in missing.into_iter().chain(refused) {
        chat.tell_beside(&card, &format!("/get {path}"));
        chat.notice(why);
    }
    assert_eq!(chat.messages().len(), 3);
}

fn a_file_is_saved_in_the_inbox_and_handed_over(service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("text-list");
    let card = chat.message(&["Which one do you want?"]);
    let send =
        |name, content| chat.send(Said { file: Some((name, content)), ..Said::beside(&card) });
    std::fs::create_dir(world.path("outside")).unwrap();
    symlink("../outside", world.path("app/.panetap")).unwrap();
    send("a.txt", b"");
    chat.notice("could not be saved");
    assert_eq!(std::fs::read_dir(world.path("outside")).unwrap().count(), 0);
    std::fs::remove_file(world.path("app/.panetap")).unwrap();

    let huge = vec![0; 10_000_001];
    send("huge.bin", &huge);
    chat.notice("at most 10 MB");
    send("../../$(\u{1100}\u{1168}획) 1.txt", b"the plan");
    let message =
        wait_for("the path", || claude.messages().into_iter().find(|text| text.contains("inbox")));
    assert!(message.ends_with("-.._..___계획__1.txt`"), "{message}");
    assert_eq!(world.read(&format!("app/{}", message.trim_matches('`'))), "the plan");
    assert_eq!(world.read("app/.panetap/.gitignore"), "*\n");
}

#[test]
fn telegrams_albums_styles_and_mentions_reach_the_agent_as_one_message_as_written() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("text-list");
    let card = chat.message(&["Which one do you want?"]);
    let style = |kind, offset, length| json!({ "type": kind, "offset": offset, "length": length });
    let styles = [
        style("mention", 0, 11),
        style("italic", 15, 4),
        style("spoiler", 25, 3),
        style("code", 30, 2),
        style("bold", 30, 2),
    ];
    let extra = json!({ "media_group_id": "1", "caption_entities": styles });
    let text = "@bridge_bot 👍 init.py: a b c 비교";
    chat.send(Said {
        text,
        file: Some(("a.jpg", b"a")),
        extra: Some(&extra),
        ..Said::beside(&card)
    });
    wait_until("the first part to be polled", || chat.state().telegram.is_polled);
    let extra = json!({ "media_group_id": "1" });
    chat.send(Said { file: Some(("b.mp3", b"b")), extra: Some(&extra), ..Said::beside(&card) });
    let message =
        wait_for("the paths", || claude.messages().into_iter().find(|text| text.contains("inbox")));
    let is_whole = ["👍 __init__.py: a|| b ||c `**비교**`", "-photo.jpg`", "-b.mp3`"]
        .map(|part| message.contains(part));
    assert!(is_whole == [true; 3] && !message.contains("bridge_bot"), "{message}");

    let extra = json!({ "entities": [style("spoiler", 10, 9)] });
    chat.send(Said { text: "password: swordfish", extra: Some(&extra), ..Said::beside(&card) });
    chat.message(&["Delivered", "password: ‹secret›"]);
}
