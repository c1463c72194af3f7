//! Opens the page in this machine's browser.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::time::timeout;
use url::Url;

use crate::clock;
use crate::store::Store;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
/// An opener that is still running after this long has most likely become the browser itself.
const OPENER_WAIT: Duration = Duration::from_secs(3);

/// `page` is any address of the page, and `card` the key of a card to show. Other users can read a
/// program's arguments, so the browser gets a ticket that works once, and no secret.
pub async fn open_page(store: &Store, page: &str, card: Option<&str>) -> Result<()> {
    let mut address = Url::parse(page)?;
    address.set_path(&format!("/{}/", store.make_ticket(clock::now().unix).await?));
    address.set_fragment(card.map(|key| format!("card/{key}")).as_deref());
    let mut opener = tokio::process::Command::new(OPENER);
    opener.arg(address.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut opener =
        opener.process_group(0).spawn().with_context(|| format!("cannot run {OPENER}"))?;
    if let Ok(status) = timeout(OPENER_WAIT, opener.wait()).await {
        ensure!(status?.success(), "{OPENER} has found no browser");
    }
    Ok(())
}
