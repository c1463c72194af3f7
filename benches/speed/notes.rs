//! A search of 10,000 notes, from an MCP client's request to its result.

use std::time::Instant;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::support::mcp::Client;
use crate::{spread, world_of};

const NOTES: usize = 10_000;
const WORDS: &str = "deploy server build cache review branch release backup migration token \
    금요일에 배포를 서버가 회의는 검토하고 데이터베이스 백업을 일정이 오류를 수정했다";

pub fn run() {
    let (mut world, _chats) = world_of(1);
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    let common: Vec<&str> = WORDS.split_whitespace().collect();
    for number in 0..NOTES {
        let word = |_| match random.random_bool(0.2) {
            true => common.choose(&mut random).unwrap().to_string(),
            false => format!("word{}", random.random_range(0..50_000)),
        };
        let text = (0..100).map(word).collect::<Vec<_>>().join(" ");
        world.write(&format!("in/{number}.md"), format!("# Note {number}\n\n{text}"));
    }
    let start = Instant::now();
    world.output(&["notes", "import", "in"]);
    println!("Importing 10,000 notes: {:.1} s", start.elapsed().as_secs_f64());
    world.start();
    let mut client = Client::start(&world);
    for query in ["word12345", "deploy", "금요일", "배포 server backup"] {
        let time = |_| {
            let start = Instant::now();
            let found = client.get("notes_search", json!({ "query": query }));
            assert!(!found["notes"].as_array().unwrap().is_empty());
            start.elapsed().as_secs_f64()
        };
        println!("A search for {query}: {}", spread((0..40).map(time).collect()));
    }
}
