//! `panetap diff` and `panetap undo` work on the last turn in the current folder's checkout.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result, bail, ensure};
use bots::{Card, visible};
use engine::command::Part;

use crate::checkpoints::{CheckpointRepo, TurnRecord, checkout_root_of};
use crate::config::Config;
use crate::protocol::{self, Query};
use crate::runtime::checkpoints::cards;
use crate::store::{Store, TurnFilter};

#[derive(clap::Args)]
pub struct UndoArgs {
    /// Do not ask after the preview
    #[arg(long, short)]
    yes: bool,
    /// Take back the last undo instead
    #[arg(long)]
    redo: bool,
    /// Also undo the changes that are not known to be the agent's, and may be your own
    #[arg(long, conflicts_with = "redo")]
    all: bool,
}

pub async fn diff(config: &Config) -> Result<String> {
    let turn = last(config, false).await?;
    let caveats = cards::caveats(&turn);
    ensure!(turn.fault.is_none(), "{} `git diff` shows what is not committed.", caveats[0]);
    caveats.iter().for_each(|caveat| eprintln!("{}", visible(caveat)));
    let changes =
        turn.changes(&CheckpointRepo::of(&config.state_dir()?, &turn.checkout_root), true)?;
    cards::apart(&changes).inspect(|apart| eprintln!("{}", visible(apart)));
    let own = changes.into_iter().filter(|change| !change.is_apart);
    let patch: Vec<u8> = own.flat_map(|change| change.text).collect();
    // A pipe gets the bytes themselves, which `git apply` needs.
    if std::io::stdout().is_terminal() {
        return Ok(visible(&String::from_utf8_lossy(&patch)));
    }
    _ = std::io::stdout().write_all(&patch);
    Ok(String::new())
}

pub async fn undo(args: UndoArgs, config: &Config) -> Result<String> {
    let turn = last(config, args.redo).await?;
    let state_dir = config.state_dir()?;
    let part = if args.all { Part::AllChanges } else { Part::AgentChanges };
    let (card, undo): (Card, _) =
        serde_json::from_value(protocol::ask(&state_dir, &Query::Propose(turn.id, part)).await?)?;
    _ = writeln!(
        std::io::stdout(),
        "{}",
        visible(&[card.body.trim_end(), &card.notes.join("\n")].join("\n\n"))
    );
    let Some(undo) = undo else {
        // A card without an undo has a button only if there are changes that are left alone.
        let hint = " `panetap undo --all` also takes back the changes that are left alone.";
        bail!("{}{}", card.question, if card.buttons.is_empty() { "" } else { hint })
    };
    if !args.yes {
        ensure!(
            std::io::stdin().is_terminal(),
            "nothing was written: add --yes to go ahead without a terminal"
        );
        eprint!("{} [y/N] ", card.question);
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(
            ["y", "yes", "네", "예"].contains(&answer.trim().to_lowercase().as_str()),
            "nothing was written"
        );
    }
    let (card, is_done): (Card, bool) =
        serde_json::from_value(protocol::ask(&state_dir, &Query::Undo(undo)).await?)?;
    let hint = "`panetap undo --redo` takes this back.";
    ensure!(is_done, "{} {hint}", card.question);
    Ok(format!("{} {hint}\n", card.question))
}

async fn last(config: &Config, is_undo: bool) -> Result<TurnRecord> {
    let folder = std::env::current_dir()?;
    let checkout_root = checkout_root_of(&folder)?;
    let store = Store::open_beside(&config.state_dir()?).await?;
    // Without a repository, the session's folder may be any ancestor of the current one.
    let is_repository = checkout_root.join(".git").exists();
    for checkout_root in checkout_root.ancestors().take(if is_repository { 1 } else { usize::MAX })
    {
        if let Some(store) = &store
            && let Some(turn) =
                store.last_turn(TurnFilter::Checkout(checkout_root), is_undo).await?
        {
            return Ok(turn);
        }
    }
    let advice = "only hooks (`panetap hook install`) and headless agents report turns";
    None.with_context(|| match is_undo {
        true => format!("nothing has been undone in {}", checkout_root.display()),
        false => format!(
            "no turn is known to have changed a file in {}: {advice}",
            checkout_root.display()
        ),
    })
}
