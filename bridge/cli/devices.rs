//! `panetap devices` lists and revokes the browsers that have the page. It needs no running bridge.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::runtime::scheduler::cards::local;
use crate::store::{Device, Store};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// End a device's access and its notifications
    Revoke {
        /// The device's id, or `all`, which also replaces the address that panetap prints
        id: String,
    },
}

pub async fn run(args: Args, state_dir: &Path) -> Result<String> {
    let store = Store::open_beside(state_dir).await?.context("no bridge has run here yet")?;
    let devices = store.devices().await?;
    match args.verb {
        None if devices.is_empty() => Ok("No browser has opened the page.\n".into()),
        None => Ok(devices.iter().map(line).collect()),
        Some(Verb::Revoke { id }) if id == "all" => {
            store.renew_page_secret().await?;
            store.spend_ticket().await?;
            for device in &devices {
                store.revoke_device(&device.id).await?;
            }
            Ok(format!(
                "Devices revoked: {}. `panetap doctor` shows the page's new address.\n",
                devices.len()
            ))
        }
        Some(Verb::Revoke { id }) => {
            ensure!(
                store.revoke_device(&id).await?,
                "there is no device {id}: `panetap devices` lists them"
            );
            Ok("Revoked. If it may still have the address that panetap printed, revoke `all`.\n"
                .into())
        }
    }
}

fn line(device: &Device) -> String {
    let seen = if device.seen_at == 0 { "never".into() } else { local(device.seen_at) };
    let rings = if device.subscription.is_some() { ", notifications on" } else { "" };
    format!("{:8} {:18} connected {seen}{rings}\n", device.id, device.name)
}
