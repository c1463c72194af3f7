//! Checks the way from a phone to the page.

use url::Url;

use super::CheckResult;
use crate::cli::tailscale::Tailscale;
use crate::config::Config;

const SETUP: &str = "`panetap setup page --tailscale`";

/// Gives the finding, and the address for a phone if there is one. `page` is the local address.
pub(super) async fn check(config: &Config, page: &str) -> (CheckResult, Option<String>) {
    let (port, path) = Url::parse(page)
        .map_or((0, String::new()), |own| (own.port().unwrap_or(0), own.path().into()));
    let hosts = &config.web.hosts;
    let has_name = |name: &str| hosts.iter().any(|own| own.eq_ignore_ascii_case(name));
    let finding = match Tailscale::find().await {
        Ok(own) if own.serves(port) && own.is_public => CheckResult::Note(
            "Funnel has opened it to the whole internet, where only its secret guards it: `tailscale funnel reset` ends that".into(),
        ),
        Ok(own) if own.serves(port) && has_name(&own.name) => {
            let address = format!("https://{}{path}", own.name);
            return (CheckResult::Fine(address.clone()), Some(address));
        }
        Ok(own) if own.serves(port) => CheckResult::Fault(format!("Tailscale serves it as {}, which `hosts` under [web] lacks: run {SETUP}", own.name)),
        Ok(own) if has_name(&own.name) => CheckResult::Note(format!("https://{} does not lead to port {port}: unless another of its ports does, run {SETUP}", own.name)),
        _ if !hosts.is_empty() && hosts.iter().all(|own| !own.ends_with(".ts.net")) => {
            CheckResult::Fine(format!("through your own tunnel, at {}", hosts.join(", ")))
        }
        Ok(_) => CheckResult::Note(format!("not set up: run {SETUP}")),
        Err(step) => CheckResult::Note(format!("not set up: {step:#}, and then run {SETUP}")),
    };
    (finding, None)
}
