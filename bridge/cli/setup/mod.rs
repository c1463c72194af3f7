//! `panetap setup` leads from a token to a first tap. Each question has a flag that answers it.

mod file;
mod handshake;
mod phone;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bots::{Audience, ChatId, Connector, Failure, Inspection, UserId, visible};
use dialoguer::{Confirm, Input, Password, Select};
use file::Edits;
use handshake::BotListener;
use secrecy::SecretString;

use super::doctor::with_fix;
use super::tailscale::Tailscale;
use super::{hook, mcp, service};
use crate::agents::install;
use crate::agents::register::McpClient;
use crate::config::{ApiUrl, Bot, ChatService, Config, Token, read_text};
use crate::runtime::say;
use crate::store::{Pairings, Store};
use crate::{protocol, tmux};

const TOPICS: &str = "\
Each session gets a topic of its own, if the chat has topics. For your private chat with the bot, switch on
Threaded Mode in the bot's settings at @BotFather. In a group, switch on Topics, and make the bot an
administrator that may manage them. Without topics, all sessions share the chat: reply to a message to reach its session.";

#[derive(clap::Args)]
pub struct Args {
    /// Where the cards go
    #[arg(value_enum)]
    to: Option<Destination>,
    /// A file that holds the bot's token [default: the configuration, or TELEGRAM_BOT_TOKEN or DISCORD_BOT_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Allow this user id, in place of pairing
    #[arg(long, value_name = "ID")]
    allow: Vec<std::num::NonZeroI64>,
    /// The chat or channel for the cards [default: where the pairing code was sent]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    chat: Option<std::num::NonZeroI64>,
    /// A self-hosted Bot API server, or a proxy for Discord's API
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// A folder in which /new may start agents [default: ask, or without a terminal, none]
    #[arg(long, value_name = "FOLDER")]
    root: Vec<String>,
    /// The language of the cards [default: ask, or without a terminal, en]
    #[arg(long, value_parser = ["en", "ko"])]
    language: Option<String>,
    /// Send the test card, but do not wait for a tap on it
    #[arg(long)]
    no_wait: bool,
    /// Serve the page to your phone with Tailscale [default: ask, or without a terminal, no]
    #[arg(long, value_name = "YES", num_args = 0..=1, require_equals = true, default_missing_value = "yes", value_parser = clap::builder::BoolishValueParser::new())]
    tailscale: Option<bool>,
    /// Install the agents' hooks [default: ask, or without a terminal, no]
    #[arg(long, value_name = "YES", num_args = 0..=1, require_equals = true, default_missing_value = "yes", value_parser = clap::builder::BoolishValueParser::new())]
    hooks: Option<bool>,
    /// Register the MCP server with each agent [default: ask, or without a terminal, no]
    #[arg(long, value_name = "YES", num_args = 0..=1, require_equals = true, default_missing_value = "yes", value_parser = clap::builder::BoolishValueParser::new())]
    mcp: Option<bool>,
    /// Install and start the service [default: ask, or without a terminal, no]
    #[arg(long, value_name = "YES", num_args = 0..=1, require_equals = true, default_missing_value = "yes", value_parser = clap::builder::BoolishValueParser::new())]
    service: Option<bool>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Destination {
    Telegram,
    Discord,
    /// The local page alone, with no account
    Page,
}

pub async fn run(args: Args, path: Option<&Path>) -> Result<String> {
    tmux::check_installed()?;
    let file = Config::locate(path)?;
    let old = file::load(&file)?;
    let destination = args.to.map_or_else(ask_target, Ok)?;
    let lacks_roots = args.root.is_empty() && old.roots().is_empty();
    let mut edits = Edits {
        language: match &args.language {
            None if has_terminal() && !file.exists() => Some(ask_language()?.to_owned()),
            given => given.clone(),
        },
        roots: if lacks_roots && has_terminal() { ask_roots()? } else { roots_of(&args.root)? },
        ..Edits::default()
    };
    let is_page = matches!(destination, Destination::Page);
    ensure!(is_page || args.tailscale != Some(true), "--tailscale goes with `panetap setup page`");
    let tested = match destination {
        Destination::Telegram => connect(ChatService::Telegram, &args, &old, &mut edits).await?,
        Destination::Discord => connect(ChatService::Discord, &args, &old, &mut edits).await?,
        Destination::Page => {
            let has_bot_flag = args.token_file.is_some()
                || args.api_url.is_some()
                || args.chat.is_some()
                || !args.allow.is_empty();
            ensure!(!has_bot_flag, "the page has no token, users or chat: leave those flags out");
            say(
                "The page listens on this machine alone. A phone reaches it through `tailscale serve`.",
            );
            match Tailscale::find().await {
                Ok(tailscale) if agrees(args.tailscale, phone::QUESTION)? => {
                    phone::connect(&tailscale, &old, &mut edits).await?
                }
                Ok(_) => say("`panetap setup page --tailscale` sets that up."),
                Err(step) if args.tailscale == Some(true) => return Err(step),
                Err(step) => say(&format!(
                    "If you want that, {step:#}. Then run `panetap setup page --tailscale`."
                )),
            }
            Ok(())
        }
    };
    // The file is saved only after the test, because a running bridge reloads it at once and would
    // receive the tap.
    let config = edits.save(&file)?;
    say(&format!("Saved {}, readable by you alone.", config.file.display()));
    tested.context("the token and the pairing are saved, but the test has failed")?;

    let agents = install::present();
    if agents.is_empty() {
        say(
            "Once Claude Code, Codex or Gemini CLI is here, `panetap hook install` brings whole commands, rules and undo.",
        );
    } else if agrees(
        args.hooks,
        "Install the agents' hooks? They bring whole commands, rules and undo.",
    )? {
        say(hook::change(agents, true, path)?.trim_end());
    }
    let clients = McpClient::present();
    let names = clients.iter().map(|own| own.name()).collect::<Vec<_>>().join(", ");
    let question = format!("Give {names} your tools, shared notes and memory, over MCP?");
    if !clients.is_empty() && agrees(args.mcp, &question)? {
        say(mcp::change(clients, true, path)?.trim_end());
    }
    if args.service.is_none() && protocol::health(&config.state_dir()?).await.is_some() {
        return Ok("Done. The running bridge takes this up by itself.\n".into());
    }
    let can_install = args.service.is_some() || service::check_manager().is_ok();
    if can_install && agrees(args.service, "Install a service that keeps panetap running?")? {
        return service::install(&config).await.context("all is set up but the service");
    }
    Ok("Done. `panetap` starts the bridge, and prints the address of the local page.\n".into())
}

/// Sets up the bot and tests it. The inner result is that of the test: even if it is an error,
/// `edits` holds something to save.
async fn connect(
    chat: ChatService,
    args: &Args,
    config: &Config,
    edits: &mut Edits,
) -> Result<Result<()>> {
    let title = chat.title();
    say(&format!(
        "{title} will see what is on the cards: questions, commands, diffs, agents' replies, the names of folders,\n\
         and the screens and files that you ask for. Known shapes of secrets are masked. Passwords stay on this machine."
    ));
    rust_i18n::set_locale(edits.language.as_deref().unwrap_or(config.language.code()));
    let mut bot = config.bot(chat);
    // Two pollers would take each other's taps.
    let is_in_use = bot.token.is_some() && protocol::health(&config.state_dir()?).await.is_some();
    if let Some(url) = &args.api_url {
        bot.api_url =
            Some(ApiUrl::try_from(url.clone()).map_err(|cause| anyhow!("--api-url: {cause}"))?.0);
    }
    if let Some(path) = &args.token_file {
        bot.token = token(read_text(path)?.trim_start_matches('\u{feff}').to_owned())?;
    }
    let (connector, found) = check_token(&mut bot).await?;
    say(&format!("The token is that of {}.", visible(&found.name)));
    if let Some(link) = found.invite_link {
        say(&format!(
            "Add the bot to a server of yours, with no more permissions than it needs:\n  {link}\nThen write to it directly, or mention it in the channel that is to get the cards."
        ));
    }
    if chat == ChatService::Telegram {
        say(TOPICS);
    }
    ensure!(found.faults.is_empty(), found.faults.join("; "));

    let mut users: Vec<UserId> = bot.allow.iter().map(|(user, _)| user.clone()).collect();
    let paired = match Store::open_beside(&config.state_dir()?).await? {
        Some(store) => store.pairings(chat.name()).await?,
        None => Pairings::default(),
    };
    let is_set_up = config.file_has_token(chat) && !(users.is_empty() && paired.users.is_empty());
    users.extend(args.allow.iter().map(|user| UserId(user.to_string())));
    let mut audience = Audience {
        users,
        chat: args.chat.map(|id| ChatId(id.to_string())).or(bot.chat.clone()),
        ..Audience::default()
    };
    let mut listener = BotListener::new(connector.clone());
    if audience.users.is_empty() && paired.users.is_empty() {
        ensure!(
            !is_in_use,
            "the running bridge has this bot: send it the pairing code in its log, or stop it and run this again"
        );
        let (user, chat) = listener.pair(&title).await?;
        audience.users = vec![user];
        audience.chat = audience.chat.or(chat);
    }
    let test = async {
        // Users whom the bridge has paired stay out of the file, so that `unpair` still removes
        // them.
        let users = audience.users.iter().chain(&paired.users).cloned().collect();
        let audience = Audience {
            users,
            chat: audience.chat.clone().or(paired.chat.clone()),
            ..Audience::default()
        };
        let found = connector.inspect(&audience).await.map_err(with_fix)?;
        found.hints.iter().for_each(|hint| say(&format!("Note: {hint}.")));
        ensure!(found.faults.is_empty(), found.faults.join("; "));
        listener.test(&audience, !args.no_wait && !is_in_use).await
    };
    let tested = match test.await {
        Err(error) if is_set_up => {
            return Err(error.context("the test has failed, so the configuration stays as it was"));
        }
        tested => tested,
    };
    edits.bot = Some((bot, audience));
    Ok(tested)
}

/// Asks for a token until the chat service accepts one.
async fn check_token(bot: &mut Bot) -> Result<(std::sync::Arc<dyn Connector>, Inspection)> {
    let source = match bot.service {
        ChatService::Telegram => {
            "Send /newbot to @BotFather (https://t.me/BotFather), and copy the token that it gives you."
        }
        ChatService::Discord => {
            "Create an application at https://discord.com/developers/applications. On its Bot page,\nswitch on Message Content Intent, and copy the token with Reset Token."
        }
    };
    loop {
        if let Some(connector) = bot.connector()? {
            match connector.inspect(&Audience::default()).await {
                Err(Failure::Fatal(_)) if has_terminal() => {
                    say(&format!("{} has refused that token.", bot.service.title()))
                }
                found => return Ok((connector, found.map_err(with_fix)?)),
            }
        }
        say(source);
        ensure!(
            has_terminal(),
            "there is no token: give --token-file, or set {}",
            bot.service.token_variable()
        );
        bot.token =
            token(Password::new().with_prompt("Paste the token (it is not shown)").interact()?)
                .inspect_err(|error| say(&error.to_string()))
                .unwrap_or_default();
    }
}

fn token(text: String) -> Result<Option<SecretString>> {
    Ok(Token::try_from(text).map_err(|cause| anyhow!(cause))?.0)
}

fn ask_target() -> Result<Destination> {
    if !has_terminal() {
        bail!(
            "without a terminal, name where the cards go: `panetap setup telegram`, `discord` or `page`"
        );
    }
    let names = ["Telegram", "Discord", "A page on this machine"];
    let chosen =
        Select::new().with_prompt("Where you want to answer").items(names).default(0).interact()?;
    Ok([Destination::Telegram, Destination::Discord, Destination::Page][chosen])
}

fn ask_language() -> Result<&'static str> {
    let question = Select::new().with_prompt("The language of the cards");
    Ok(["en", "ko"][question.items(["English", "한국어"]).default(0).interact()?])
}

fn ask_roots() -> Result<Vec<String>> {
    let split = |line: &str| -> Vec<String> {
        line.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    };
    let line: String = Input::new()
        .with_prompt("Folders in which you may start agents from the phone, as in ~/src, ~/work (Enter for none)")
        .allow_empty(true)
        .validate_with(|line: &String| roots_of(&split(line)).map(drop))
        .interact_text()?;
    roots_of(&split(&line))
}

/// Checks that each name is a folder. In the file, a relative path would start at the file's folder.
fn roots_of(names: &[String]) -> Result<Vec<String>> {
    let root = |name: &String| {
        let path = std::path::absolute(&*shellexpand::tilde(name))?;
        ensure!(path.is_dir(), "there is no folder {}", path.display());
        Ok(if name.starts_with('~') { name.clone() } else { path.display().to_string() })
    };
    names.iter().map(root).collect()
}

fn agrees(flag: Option<bool>, question: &str) -> Result<bool> {
    match flag {
        None if has_terminal() => Ok(Confirm::new()
            .with_prompt(question)
            .default(true)
            .wait_for_newline(true)
            .interact()?),
        flag => Ok(flag == Some(true)),
    }
}

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}
