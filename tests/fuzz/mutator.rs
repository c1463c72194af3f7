//! Makes damaged inputs out of good ones, for the tests whose names start with `fuzzed`.
//!
//! A test run takes a few seeded cases. `scripts/fuzz` goes on for minutes, with new seeds.

#![allow(dead_code, reason = "each test uses a part")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

const SEEDED_CASES: u64 = 100;
/// Characters that change their length with their case or their form, or have no width or two.
const ODD_TEXT: [&str; 24] = [
    "",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "한",
    "ㅇ",
    "\u{1112}\u{1161}",
    "İ",
    "ß",
    "ﬃ",
    "\u{301}",
    "\u{200d}",
    "\u{202e}",
    "\u{a0}",
    "\u{3000}",
    "👍🏽",
    "１",
    "\x1b[",
    "\x1b[7m",
    "0",
    "-1",
    "99999999999999999999",
];

pub struct Mutator(pub StdRng);

/// Runs `case` with one mutator after another, and names the seed of any that fails.
pub fn fuzz(name: &str, mut case: impl FnMut(&mut Mutator)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let seconds = number("PANETAP_FUZZ_SECONDS");
    let first =
        number("PANETAP_SEED").or(seconds.map(|_| rand::random::<u32>().into())).unwrap_or(0);
    let (start, mut count, mut slowest) = (Instant::now(), 0, (Duration::ZERO, 0));
    let mut failed = Vec::new();
    while seconds.map_or(count < SEEDED_CASES, |limit| start.elapsed().as_secs() < limit)
        && failed.len() < 20
    {
        let (seed, began) = (first + count, Instant::now());
        let mut mutator = Mutator(StdRng::seed_from_u64(seed));
        failed.extend(catch_unwind(AssertUnwindSafe(|| case(&mut mutator))).err().map(|_| seed));
        slowest = slowest.max((began.elapsed(), seed));
        count += 1;
    }
    println!(
        "{name}: {count} cases; the slowest took {:?}, with the seed {}",
        slowest.0, slowest.1
    );
    assert!(failed.is_empty(), "{name} fails with these values of PANETAP_SEED: {failed:?}");
}

impl Mutator {
    pub fn pick<'a, T>(&mut self, all: &'a [T]) -> &'a T {
        all.choose(&mut self.0).unwrap()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit.max(1))
    }

    /// Cuts, repeats and overwrites stretches, and puts in odd text and stretches of `other`.
    pub fn bytes(&mut self, good: &[u8], other: &[u8]) -> Vec<u8> {
        let mut bytes = good.to_vec();
        for _ in 0..1 << self.below(4) {
            let at = self.stretch(bytes.len());
            let piece = match self.below(6) {
                0 => Vec::new(),
                1 => bytes[at.clone()].repeat(2 + self.below(6)),
                2 => vec![self.0.random()],
                3 => other[self.stretch(other.len())].to_vec(),
                _ => self.pick(&ODD_TEXT).as_bytes().to_vec(),
            };
            bytes.splice(at, piece);
        }
        bytes
    }

    pub fn text(&mut self, good: &str, other: &str) -> String {
        String::from_utf8_lossy(&self.bytes(good.as_bytes(), other.as_bytes())).into_owned()
    }

    /// Changes one value somewhere within, mostly to another of its kind, so that it gets past serde.
    pub fn json(&mut self, value: &mut Value) {
        let keeps_kind = self.below(8) > 0;
        let inner = match value {
            Value::Array(all) => all.iter_mut().choose(&mut self.0),
            Value::Object(all) => all.values_mut().choose(&mut self.0),
            _ => None,
        };
        if let Some(inner) = inner.filter(|_| keeps_kind) {
            return self.json(inner);
        }
        let numbers = [
            json!(0),
            json!(-1),
            json!(i64::MAX),
            json!(i64::MIN),
            json!(u64::MAX),
            json!(u32::MAX),
            json!(1e308),
        ];
        *value = match &*value {
            Value::String(text) if keeps_kind => self.text(text, "../~/*").into(),
            Value::Number(_) if keeps_kind => self.pick(&numbers).clone(),
            Value::Bool(flag) if keeps_kind => json!(!flag),
            old => self
                .pick(&[
                    Value::Null,
                    json!([]),
                    json!({}),
                    json!("한"),
                    json!(7),
                    json!([old, old]),
                ])
                .clone(),
        };
    }

    fn stretch(&mut self, length: usize) -> std::ops::Range<usize> {
        let (start, most) = (self.below(length + 1), 1 << self.below(9));
        start..length.min(start + self.below(most))
    }
}
