//! Remembers where agents have kept their transcripts, so that `/continue` finds those of agents
//! that no longer run.

use anyhow::Result;

use crate::store::Store;
use crate::transcripts::{Home, Program};

const SETTING: &str = "agent_homes";
const MAX_HOMES: usize = 20;

pub async fn remember(store: &Store, home: &Home) -> Result<()> {
    let mut homes = remembered(store).await?;
    homes.retain(|other| other.path != home.path);
    homes.insert(0, home.clone());
    homes.truncate(MAX_HOMES);
    store.set(SETTING, &serde_json::to_string(&homes)?).await
}

/// Gives the homes that agents have been seen with, and then those of the bridge's own environment.
pub async fn all(store: &Store) -> Result<Vec<Home>> {
    let mut homes = remembered(store).await?;
    for home in
        Program::ALL.map(|own| Home::of(own, |name| std::env::var_os(name))).into_iter().flatten()
    {
        if homes.iter().all(|other| other.path != home.path) {
            homes.push(home);
        }
    }
    Ok(homes)
}

async fn remembered(store: &Store) -> Result<Vec<Home>> {
    Ok(serde_json::from_str(store.setting(SETTING).await?.as_deref().unwrap_or("[]"))?)
}
