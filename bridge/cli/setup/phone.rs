//! The part of `panetap setup page` that brings the page to a phone.

use anyhow::Result;
use url::Url;

use super::file::Edits;
use crate::cli::tailscale::Tailscale;
use crate::config::Config;
use crate::protocol;
use crate::runtime::page::DEFAULT_PORT;
use crate::runtime::pairing::qr_code;
use crate::runtime::say;
use crate::store::Store;

pub const QUESTION: &str = "Serve the page to your own devices with Tailscale? This machine's name then appears in public certificate logs.";

pub async fn connect(tailscale: &Tailscale, config: &Config, edits: &mut Edits) -> Result<()> {
    let state_dir = config.state_dir()?;
    let running =
        protocol::health(&state_dir).await.and_then(|own| Url::parse(&own.page?).ok()?.port());
    let configured = config.web.listen.map(|listen| listen.0.port()).filter(|port| *port != 0);
    let port = running.or(configured).unwrap_or(DEFAULT_PORT);
    tailscale.serve(port).await?;
    // The tunnel leads to one port, so the page must stay on it.
    edits.tunnel = Some((tailscale.name.clone(), configured.is_none().then_some(port)));
    let store = match Store::open_beside(&state_dir).await? {
        Some(store) => store,
        None => Store::open(&state_dir).await?,
    };
    let address = format!("https://{}/{}/", tailscale.name, store.page_secret().await?);
    say(&format!(
        "Once panetap runs, open this on the phone, add it to the home screen, and turn on notifications under More.\nWhoever has this address can answer your prompts.\n  {address}\n{}",
        qr_code(&address)
    ));
    Ok(())
}
