//! What the bridge knows of a terminal where the kernel hides each process's system call.

use serde_json::{Value, json};

use crate::support::{Chat, Pane, Service, World, wait_until};

fn ubuntu() -> (World, Chat) {
    let mut world = World::new();
    world.make_like_ubuntu();
    let chat = world.add(Service::Telegram);
    world.start();
    chat.wait_connected();
    (world, chat)
}

fn terminal_of(world: &World, pane: &Pane) -> Value {
    world.output(&["capture", &pane.id, "--output", "screen"]);
    let saved: Value = serde_json::from_str(&world.read("screen.json")).unwrap();
    for name in ["screen.ansi", "screen.json"] {
        std::fs::remove_file(world.path(name)).unwrap();
    }
    saved["facts"]["tty"].clone()
}

#[test]
fn a_program_that_reads_is_told_from_one_that_waits_for_something_else() {
    let (world, _chat) = ubuntu();
    let python = |code: &str| format!("python3 -c 'import select, socket; {code}'");
    let connection = "s = socket.create_server((\"127.0.0.1\", 0)); \
        c = socket.create_connection(s.getsockname()); print(\"ready\"); c.recv(1)";
    let event_loop =
        "e = select.epoll(); e.register(0, select.EPOLLIN); print(\"ready\"); e.poll()";
    let cases = [
        ("echo ready; read a".to_owned(), json!(true)),
        ("echo ready; sleep 600 | cat".to_owned(), json!(false)),
        (python(event_loop), json!(true)),
        (python("e = select.epoll(); print(\"ready\"); e.poll()"), json!(false)),
        // The kernel waits for a connection in the same function as for a terminal.
        (python(connection), json!(null)),
        ("echo ready; while :; do :; done".to_owned(), json!(false)),
    ];
    for (script, reading) in cases {
        let pane = world.ask(&script);
        pane.wait_for("ready");
        wait_until(&script, || terminal_of(&world, &pane)["reading"] == reading);
    }
}

#[test]
fn a_bare_label_of_a_scripts_program_is_answered() {
    let (world, chat) = ubuntu();
    let pane =
        world.ask(r#"perl -e '$| = 1; print "Subject: "; chomp($a = <>); print "got=[$a]\n"'; :"#);
    chat.reply(&chat.card_with("Type an answer…"), "lunch");
    assert_eq!(pane.result(), "lunch");
}
