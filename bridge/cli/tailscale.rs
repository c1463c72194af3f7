//! Asks Tailscale whether a phone can reach the page by HTTPS, and has it serve the page.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tokio::process::Command;
use url::Url;

use crate::programs;

/// The Mac's app puts no command on the PATH.
const IN_APP: &str = "/Applications/Tailscale.app/Contents/MacOS/Tailscale";
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Tailscale {
    program: PathBuf,
    /// This machine's name in the tailnet.
    pub name: String,
    /// What `https://NAME/` leads to now.
    target: Option<Value>,
    /// Funnel has opened that address to the whole internet.
    pub is_public: bool,
}

async fn run(program: &PathBuf, arguments: &[&str]) -> Result<Vec<u8>> {
    let line = format!("`tailscale {}`", arguments.join(" "));
    let output = Command::new(program).args(arguments).kill_on_drop(true).output();
    let output = tokio::time::timeout(TIMEOUT, output)
        .await
        .with_context(|| format!("{line} has not ended"))??;
    ensure!(
        output.status.success(),
        "{line} has failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(output.stdout)
}

impl Tailscale {
    /// An error names the next step.
    pub async fn find() -> Result<Tailscale> {
        let program = [programs::locate("tailscale"), IN_APP.into()]
            .into_iter()
            .find(|own| own.is_absolute() && own.exists());
        let program = program.context(
            "install Tailscale here and on the phone, from https://tailscale.com/download",
        )?;
        let status: Value = serde_json::from_slice(&run(&program, &["status", "--json"]).await?)?;
        ensure!(status["BackendState"] == "Running", "log in with `tailscale up`");
        let name =
            status["Self"]["DNSName"].as_str().unwrap_or("").trim_end_matches('.').to_owned();
        let has_certificate =
            status["CertDomains"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        ensure!(
            has_certificate,
            "switch on MagicDNS and HTTPS certificates at https://login.tailscale.com/admin/dns"
        );
        let served: Value =
            serde_json::from_slice(&run(&program, &["serve", "status", "--json"]).await?)?;
        let address = format!("{name}:443");
        let target = served["Web"][&address]["Handlers"].get("/").cloned();
        Ok(Tailscale { program, is_public: served["AllowFunnel"][&address] == true, name, target })
    }

    pub fn serves(&self, port: u16) -> bool {
        let proxy = self.target.as_ref().and_then(|own| Url::parse(own["Proxy"].as_str()?).ok());
        proxy.is_some_and(|proxy| proxy.port() == Some(port))
    }

    /// It never replaces something else that is served there.
    pub async fn serve(&self, port: u16) -> Result<()> {
        if self.serves(port) {
            return Ok(());
        }
        if let Some(other) = &self.target {
            bail!(
                "https://{} already serves {other}: take that off, or give the page another port with `tailscale serve --bg --https 8443 {port}` and add the name to `hosts` under [web]",
                self.name
            );
        }
        ensure!(
            !self.is_public,
            "Funnel would open the page to the whole internet: run `tailscale funnel reset`"
        );
        run(&self.program, &["serve", "--bg", &port.to_string()]).await.map(drop)
    }
}
