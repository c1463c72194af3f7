//! What it costs to follow transcripts. Fifty real agents would not fit on the machine, so a script
//! stands in for Claude Code: it draws the same input box, and writes the same records.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::json;

use crate::support::{Chat, Pane, Service, World};
use crate::{add_pane, cpu, latency, memory, resident, spread};

const STEPS: usize = 20;
const JOINS: usize = 5;

/// Takes the conversation's id, and the number of steps of its turn. With none, it stays at rest.
const AGENT: &str = r#"
transcript=$HOME/.claude/projects/app/$1.jsonl
printf '{"sessionId": "%s"}' "$1" > "$HOME/.claude/sessions/$$.json"
stty -icanon -echo
exec 3<> <(:)
pause() { read -r -t "$1" -u 3; }
draw() { printf '\e[H\e[J❯ Run the tests\n\n%s\n\n%s\n❯\302\240\n%s\n  ⏸ manual mode on · %s\e[6;3H' "$1" "$rule" "$rule" "$2"; }
record() { TZ=UTC printf '{"type": "%s", "uuid": "%s", "timestamp": "%(%FT%TZ)T", "message": {"content": %s}}\n' "$1" "$2" -1 "$3" >> "$transcript"; }
printf -v rule '─%.0s' {1..80}
draw '' '? for shortcuts'
pause 3
(($2)) && draw '' 'esc to interrupt' && record user request '"Run the tests"'
for ((step = 0; step < $2; step++)); do
    pause "$3.$((RANDOM % 900 + 100))"
    echo "$EPOCHREALTIME" > "step-$1-$step"
    record assistant "a$step" '[{"type": "tool_use", "id": "c'$step'", "name": "Bash", "input": {"command": "make part-'$step'-of-all"}}]'
    record user "u$step" '[{"type": "tool_result", "tool_use_id": "c'$step'", "content": "ok"}]'
    draw "● Bash(make part-$step-of-all)" 'esc to interrupt'
done
pause 86400
"#;

pub fn run() {
    steps();
    joining();
    busy();
    idle();
}

fn world() -> (World, [Chat; 2]) {
    let (world, chats) = crate::world_of(0);
    world.write("agent", AGENT);
    // A process that is called bash would pass for a shell at its prompt.
    std::os::unix::fs::symlink("/bin/bash", world.path("claude")).unwrap();
    world.write("agents/.claude/sessions/.keep", "");
    world.write("agents/.claude/projects/app/.keep", "");
    (world, chats)
}

/// Each step comes between `seconds` and one more after the last.
fn add_agent(world: &World, id: &str, steps: usize, seconds: usize) -> Pane {
    let script = format!("HOME=$PWD/agents exec ./claude agent {id} {steps} {seconds}");
    add_pane(&world.tmux, &script)
}

fn steps() {
    let (mut world, chats) = world();
    world.start();
    chats.iter().for_each(Chat::wait_connected);
    add_agent(&world, "one", STEPS, 1);
    let delays = |chat: &Chat| {
        let delay = |step| {
            chat.progress(&[&format!("part-{step}-of-all")]);
            let seen = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64();
            seen - world.read(&format!("step-one-{step}")).trim().parse::<f64>().unwrap()
        };
        spread((0..STEPS).map(delay).collect())
    };
    std::thread::scope(|scope| {
        for (chat, service) in chats.iter().zip([Service::Discord, Service::Telegram]) {
            scope.spawn(move || println!("A step to its card, on {service:?}: {}", delays(chat)));
        }
    });
}

fn joining() {
    let (mut world, chats) = world();
    for (id, bytes) in [("small", 2_000), ("large", 200_000_000)] {
        let transcript = write_transcript(&world, id, bytes);
        let mut growth: f64 = 0.0;
        let mut times = Vec::new();
        let mut work = Vec::new();
        for _ in 0..JOINS {
            world.crash();
            world.start();
            chats.iter().for_each(Chat::wait_connected);
            let before = (resident(&world), cpu::own(world.pid()), Instant::now());
            // This starts the count of the peak anew.
            std::fs::write(format!("/proc/{}/clear_refs", world.pid()), "5").unwrap();
            let pane = add_agent(&world, id, 0, 0);
            world.wait_for_listed(&pane, "transcript", &transcript);
            times.push(before.2.elapsed().as_secs_f64());
            work.push(cpu::own(world.pid()) - before.1);
            growth = growth.max(memory(&world, "VmHWM") - before.0);
            // The first pane keeps the server running.
            add_pane(&world.tmux, "exec sleep 86400");
            pane.tmux.run(&["kill-pane", "-t", &pane.id]);
        }
        println!("A new pane with a transcript of {bytes} bytes, until listed: {}", spread(times));
        println!("The bridge's CPU time meanwhile: {}", spread(work));
        println!("The growth of its peak memory: at most {growth:.1} MB");
    }
}

/// Writes turns of a request, a call with its result and a reply, and gives the file's path.
fn write_transcript(world: &World, id: &str, bytes: usize) -> String {
    let path = world.path(&format!("agents/.claude/projects/app/{id}.jsonl"));
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let mut written = 0;
    for turn in 0.. {
        let call = format!("call-{turn}");
        let input = json!({"command": format!("cargo test part_{turn}")});
        let result = "test module::case ... ok\n".repeat(100);
        let reply = format!("Part {turn} **passes**, and the cache is warm again. ").repeat(10);
        for (number, (role, content)) in [
            ("user", json!(format!("Test part {turn}"))),
            (
                "assistant",
                json!([{"type": "tool_use", "id": call, "name": "Bash", "input": input}]),
            ),
            ("user", json!([{"type": "tool_result", "tool_use_id": call, "content": result}])),
            ("assistant", json!([{"type": "text", "text": reply}])),
        ]
        .into_iter()
        .enumerate()
        {
            let line = json!({"type": role, "uuid": format!("{turn}-{number}"),
                "parentUuid": format!("before-{turn}-{number}"),
                "timestamp": "2026-01-01T00:00:00Z", "message": {"content": content}})
            .to_string();
            writeln!(file, "{line}").unwrap();
            written += line.len() + 1;
        }
        if written >= bytes {
            break;
        }
    }
    file.flush().unwrap();
    path.display().to_string()
}

fn busy() {
    let (mut world, chats) = world();
    world.start();
    chats.iter().for_each(Chat::wait_connected);
    latency::lively("With no agent", &world, &world.tmux, &chats[0]);
    let add = |number| add_agent(&world, &format!("busy{number}"), 100_000, 0);
    let agents: Vec<Pane> = (0..50).map(add).collect();
    std::thread::sleep(Duration::from_secs(10));
    latency::lively("Beside 50 agents with two steps a second", &world, &world.tmux, &chats[0]);
    println!("Resident memory: {:.1} MB", resident(&world));
    // The scripts load the machine and tmux even when the bridge does not follow them.
    for pane in &agents {
        pane.tmux.run(&["set-option", "-p", "-t", &pane.id, "@panetap", "off"]);
    }
    std::thread::sleep(Duration::from_secs(10));
    latency::lively("Beside the same, left out", &world, &world.tmux, &chats[0]);
}

fn idle() {
    let (mut world, _chats) = world();
    for number in 0..20 {
        let id = format!("resting{number}");
        write_transcript(&world, &id, 1_000_000);
        add_agent(&world, &id, 0, 0);
    }
    cpu::compare("Idle, 20 agents with transcripts", &mut world);
    println!("Resident memory: {:.1} MB", resident(&world));
}
