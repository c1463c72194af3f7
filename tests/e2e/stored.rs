//! What each release has stored opens, whole, in this one. See `fixtures/README.md`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::world::decision;
use crate::support::{Chat, Service, World, runs};
use crate::turns::{hold, new_session, prepare, turn};

const DATABASE: &str = ".local/state/panetap/panetap.db";
const JOB: &str = "[[job]]\nname = '백업'\nschedule = '@yearly'\ncommand = 'exit 3'\n";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/databases")
}

/// All that the commands show of the database, and the page's secret.
fn contents(world: &World) -> Value {
    let json = |words: &[&str]| serde_json::from_str::<Value>(&world.output(words)).unwrap();
    json!({
        "log": json(&["log", "--json"]),
        "rules": world.output(&["rules"]),
        "runs": json(&["jobs", "history", "--json"]),
        "is_paused": json(&["jobs", "--json"])[0]["paused"],
        "secret": world.wait_for_log("Local page: ").split('/').nth(3),
    })
}

/// A later version may add keys and entries.
fn holds(now: &Value, then: &Value) -> bool {
    match then {
        Value::Object(keys) => keys.iter().all(|(key, value)| holds(&now[key], value)),
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, item)| holds(&now[index], item))
        }
        _ => now == then,
    }
}

#[test]
fn the_database_of_every_release_opens_whole() {
    let databases = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let databases: Vec<PathBuf> =
        databases.filter(|path| path.extension().is_some_and(|end| end == "db")).collect();
    assert!(!databases.is_empty());
    for database in databases {
        let then: Value =
            serde_json::from_slice(&std::fs::read(database.with_extension("json")).unwrap())
                .unwrap();
        let (mut world, chat) = (World::new(), Chat::start(Service::Telegram));
        // By today's clock, it would all be past its retention.
        let made =
            jiff::Timestamp::from_second(then["log"][0]["opened_at"].as_i64().unwrap()).unwrap();
        if !world.fake_clock(&made.strftime("@%Y-%m-%d %H:%M:%S").to_string()) {
            return;
        }
        world.write(DATABASE, std::fs::read(&database).unwrap());
        world.config = chat.unpaired_config() + JOB;
        // A command may be the first to open it.
        world.configure();
        let log: Value = serde_json::from_str(&world.output(&["log", "--json"])).unwrap();
        assert!(holds(&log, &then["log"]), "{log:#}");
        world.start();
        let now = contents(&world);
        assert!(holds(&now, &then), "{}: {now:#}", database.display());

        // The paired user, and the session with its queue.
        assert_eq!(chat.message(&["This session has ended"]).chat, 42);
        chat.message(&["Not sent", "대기 중인 메시지"]);
        assert!(!world.read("log").contains("cannot"), "{}", world.read("log"));
    }
}

#[test]
#[ignore = "it writes this version's fixture"]
fn write_fixture() {
    let (mut world, chat) = prepare(
        Service::Telegram,
        &format!(
            "{JOB}[[job]]\nname = 'moved'\nschedule = '@yearly'\ndir = '~/app'\ncommand = 'touch work'"
        ),
    );
    world.config = world.config.replace(&chat.config(), &chat.unpaired_config());
    world.start();
    chat.tell(&world.wait_for_log("pairing code: ")[..10]);
    chat.notice("Paired");
    world.confirm("배포할까요?");
    chat.tap(&chat.card("배포할까요?"), "Yes");
    let (hook, card) = (world.request("app", "make lint"), chat.card("make lint"));
    chat.tap(&card, "Always allow");
    chat.tap(&chat.redrawn(&card), "Confirm");
    assert_eq!([decision(hook), decision(world.request("app", "make lint"))], ["allow", "allow"]);
    world.output(&["jobs", "run", "백업"]);
    world.output(&["jobs", "pause", "백업"]);
    chat.message(&["failed with status 3"]);

    let thread = new_session(&chat);
    turn(&chat, &thread, "echo one > file");
    hold(&world, &chat, &thread);
    world.output(&["jobs", "run", "moved"]);
    chat.message(&["holds work that is not merged"]);
    chat.tell_beside(&thread, "대기 중인 메시지");
    world.wait_until_stored(&chat.card("대기 중인 메시지"));

    let name = fixtures().join(env!("CARGO_PKG_VERSION")).display().to_string();
    std::fs::create_dir_all(fixtures()).unwrap();
    std::fs::write(format!("{name}.json"), format!("{:#}\n", contents(&world))).unwrap();
    world.crash();
    let copy =
        "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('VACUUM INTO ?', sys.argv[2:])";
    assert!(runs(&[
        "python3",
        "-c",
        copy,
        &world.path(DATABASE).display().to_string(),
        &format!("{name}.db")
    ]));
}
