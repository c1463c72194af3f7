//! Damaged screens for the parser, and damaged requests for a running bridge.

#[path = "../fuzz/mutator.rs"]
mod mutator;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use engine::secrets::Masker;
use mutator::fuzz;
use pane_parser::{Answer, Delivery, Facts, Profiles, Screen, State, last_turn, read};
use serde_json::{Value, json};

use crate::support::{Service, World};

/// Gives each labelled screen with its facts.
fn screens() -> Vec<(Vec<u8>, Value)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/screens");
    let within =
        |folder: &Path| folder.read_dir().into_iter().flatten().map(|own| own.unwrap().path());
    let mut files: Vec<_> = within(&root).flat_map(|folder| within(&folder)).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "ansi"));
    files.sort();
    let load = |file: std::path::PathBuf| {
        let label = std::fs::read(file.with_extension("json")).unwrap();
        (
            std::fs::read(file).unwrap(),
            serde_json::from_slice::<Value>(&label).unwrap()["facts"].take(),
        )
    };
    files.into_iter().map(load).collect()
}

#[test]
fn fuzzed_screens_are_read_and_answered_without_a_panic() {
    let (screens, masker) = (screens(), Masker::default());
    fuzz("Screens", |mutator| {
        let ((good, facts), (other, _)) = (mutator.pick(&screens), mutator.pick(&screens));
        // Most of a screen is blank, so the damage goes to a few rows near its last words.
        let end = good.trim_ascii_end().len();
        let (head, tail) = good.split_at(end - mutator.below(end.min(1500)));
        let damaged = [head, &mutator.bytes(tail.trim_ascii_end(), other), &good[end..]].concat();
        let mut changed = facts.clone();
        (0..mutator.below(2)).for_each(|_| mutator.json(&mut changed));
        let [facts, changed] = [facts, &changed]
            .map(|own| serde_json::from_value::<Facts>(own.clone()).unwrap_or_default());
        let [good, damaged] = [good, &damaged].map(|own| Screen::decode(own).unwrap());
        masker.mask(damaged.text());
        last_turn(&damaged, &changed, Profiles::built_in())
            .map(|turn| turn.unwrapped(mutator.below(100)));
        let states = [(&good, &facts), (&damaged, &changed)]
            .map(|(screen, facts)| read(screen, facts, Profiles::built_in()).state);
        for (shown, next) in [(&states[0], &states[1]), (&states[1], &states[0])] {
            let State::Prompt(prompt) = shown else { continue };
            assert!(prompt.highlighted.is_none_or(|index| index < prompt.options.len()));
            let options =
                (0..mutator.below(3)).map(|_| mutator.below(prompt.options.len())).collect();
            let text = (mutator.below(3) == 0).then(|| "한 a".to_owned());
            let Ok(mut delivery) = Delivery::new(prompt, Answer::Give { options, text }) else {
                continue;
            };
            _ = delivery.clone().preview();
            for state in [shown, next, shown] {
                if let pane_parser::Step::Send(_) = delivery.step(state, Duration::from_secs(1)) {
                    delivery.sent();
                }
            }
        }
    });
}

/// One request of each kind that starts no program of the user's choice.
fn requests(folder: &Path) -> Vec<Value> {
    let call = json!({ "tool": "Bash", "command": "a 'b' | c $(d) > e", "paths": ["/a"], "detail": "a", "diff": "@@ -1 +1 @@\n-a\n+b" });
    let ask = |question| json!({ "ask": { "channel": "hook", "question": question, "takes_reason": true, "only_rules_can_answer": false } });
    let tool =
        |name, input| json!({ "calltool": { "name": name, "input": input, "limits": [["*"]] } });
    let time = json!({ "secs_since_epoch": 1, "nanos_since_epoch": 0 });
    let messages = [
        ask(json!({ "permission": call })),
        ask(json!({ "plan": "# A\n\n| a | b |\n|-|-|\n| `c` | [d](e) |" })),
        ask(
            json!({ "choice": { "question": "Which?", "options": [{ "label": "A" }], "is_multi": true } }),
        ),
        json!({ "report": { "turn_started": { "hook_answers": true, "is_command": false, "info": null } } }),
        json!({ "report": { "turn_ended": { "id": "1", "text": "Done", "is_error": false, "context_window": 1 } } }),
        json!({ "report": { "dialog_shown": call } }),
        json!({ "callstarts": { "written": ["a"], "named": [] } }),
        json!({ "callends": { "files": ["a"], "from": time, "to": time } }),
        json!({ "notify": "```\na\n```" }),
        json!("listtools"),
        tool("notes_append", json!({ "path": "a/b.md", "text": "금요일에" })),
        tool("notes_search", json!({ "query": "금요일 \"a\"" })),
        tool("memory_remember", json!({ "scope": "user", "text": "A" })),
        tool("memory_forget", json!({ "scope": "user", "text": "A" })),
    ];
    let sender = json!({ "pane": null, "folder": folder, "program": "claude", "conversation": "c", "is_shared": false, "request": null });
    let run = json!({ "id": "20260101-000000-abcd", "name": "a", "started_at": 1 });
    let others = [
        json!("list"),
        json!("health"),
        json!({ "answer": { "id": "a", "choices": ["1"], "text": "b", "confirmed": true } }),
        json!({ "jobs": { "snooze": { "job": "a", "seconds": i64::MAX } } }),
        json!({ "jobs": { "log": "a" } }),
        json!({ "jobs": { "history": "a" } }),
        json!({ "focus": { "stop": "a" } }),
        json!({ "sharedvariables": ["a"] }),
        json!({ "ended": run }),
    ];
    let from_agents =
        messages.map(|message| json!({ "agent": { "sender": sender, "message": message } }));
    from_agents.into_iter().chain(others).collect()
}

#[test]
fn fuzzed_requests_get_a_reply_and_never_stop_the_bridge() {
    let (world, _chat) = World::with_threads(
        Service::Telegram,
        "[[job]]\nname = 'a'\nschedule = '@yearly'\ncommand = 'true'",
    );
    world.write("app/a", "");
    let requests = requests(&world.path("app"));
    let send = |line: &[u8]| {
        let mut stream =
            UnixStream::connect(world.path(".local/state/panetap/control.sock")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        _ = stream.write_all(&[line, b"\n"].concat());
        let mut lines = BufReader::new(stream);
        let mut reply = String::new();
        lines.read_line(&mut reply).unwrap();
        // A tool runs only once its start has been acknowledged.
        if reply.contains("Ok") && String::from_utf8_lossy(line).contains("calltool") {
            lines.read_line(&mut reply).unwrap();
            _ = lines.get_mut().write_all(b"{\"version\":1,\"body\":null}\n");
            _ = lines.read_line(&mut reply);
        }
        reply
    };
    let line = |body: &Value| json!({ "version": 1, "body": body }).to_string().into_bytes();
    for request in &requests {
        assert!(!send(&line(request)).contains("malformed"), "{request}");
    }
    fuzz("The control socket", |mutator| {
        let (mut body, other) = (mutator.pick(&requests).clone(), mutator.pick(&requests));
        (0..=mutator.below(3)).for_each(|_| mutator.json(&mut body));
        let damaged = if mutator.below(5) == 0 {
            mutator.bytes(&line(&body), &line(other))
        } else {
            line(&body)
        };
        assert!(!send(&damaged).is_empty(), "{}", String::from_utf8_lossy(&damaged));
    });
    assert!(world.list()["sessions"].is_array() && !world.read("log").contains("panicked"));
}
