use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(7);
    Config { cases, rng_seed, failure_persistence: None, ..Config::default() }
}
