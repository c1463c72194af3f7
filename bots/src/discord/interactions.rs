//! This module answers taps, modals and slash commands, and reports them.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;
use serenity::all::{
    ActionRowComponent, ApplicationId, ButtonKind, CommandInteraction, CommandOptionType,
    ComponentInteraction, ComponentInteractionDataKind, CreateActionRow, CreateAllowedMentions,
    CreateCommand, CreateCommandOption, CreateInputText, CreateInteractionResponse,
    CreateInteractionResponseFollowup, CreateModal, EditInteractionResponse, Http, InputTextStyle,
    Interaction, ModalInteraction, User, UserId,
};
use tokio::sync::mpsc;

use super::message::spot;
use super::render::{MODAL, escape};
use crate::act::{self, Act, Event, Person, Response, hand_over};
use crate::text::{shorten, visible};
use crate::{MenuCommand, MessageRef};

const MAX_MODAL_TITLE: usize = 45;
const MAX_NOTICE: usize = 900;

pub(super) struct Handler {
    pub http: Http,
    pub events: mpsc::Sender<Event>,
    commands: Vec<MenuCommand>,
    own_id: OnceLock<UserId>,
}

impl Handler {
    pub fn new(http: Http, events: mpsc::Sender<Event>, commands: Vec<MenuCommand>) -> Self {
        Handler { http, events, commands, own_id: OnceLock::new() }
    }

    pub fn own_id(&self) -> UserId {
        self.own_id.get().copied().unwrap_or_default()
    }

    pub async fn on_ready(self: Arc<Self>, ready: &Value) {
        _ = self.events.send(Event::Ready { start_link: None }).await;
        let user = &ready["user"]["id"];
        let application = &ready["application"]["id"];
        if self.own_id.set(UserId::deserialize(user).unwrap_or_default()).is_err() {
            return;
        }
        self.http.set_application_id(ApplicationId::deserialize(application).unwrap_or_default());
        tokio::spawn(async move {
            let menu: Vec<CreateCommand> = self.commands.iter().map(slash_command).collect();
            if self.http.create_global_commands(&menu).await.is_err() {
                tracing::warn!(
                    "Discord: could not list the slash commands; they can be sent as messages"
                );
            }
        });
    }

    pub async fn on_interaction(self: Arc<Self>, data: Value) {
        let handled = match Interaction::deserialize(data) {
            Ok(Interaction::Component(tap)) => self.on_tap(&tap).await,
            Ok(Interaction::Modal(modal)) => self.on_modal(&modal).await,
            Ok(Interaction::Command(command)) => self.on_command(&command).await,
            Ok(_) => Ok(()),
            Err(error) => Err(error.into()),
        };
        // The error is left out: its address holds the interaction's token.
        if handled.is_err() {
            tracing::warn!("Discord: could not respond to a tap");
        }
    }

    async fn on_tap(&self, tap: &ComponentInteraction) -> serenity::Result<()> {
        if let Some(data) = tap.data.custom_id.strip_prefix(MODAL) {
            return tap.create_response(&self.http, modal(tap, data)).await;
        }
        // A tap that cannot be acknowledged is an old one, replayed after an outage. Discord has
        // told the person that it failed, so it must do nothing.
        tap.create_response(&self.http, CreateInteractionResponse::Acknowledge).await?;
        let selected = match &tap.data.kind {
            ComponentInteractionDataKind::StringSelect { values } => {
                values.iter().filter_map(|value| value.parse().ok()).collect()
            }
            _ => Vec::new(),
        };
        let spot = spot(tap.channel_id, tap.guild_id.is_none());
        let act = Act::press(&tap.data.custom_id, None, selected, None, spot);
        if let Some(text) = self.hand_over(&tap.user, act).await {
            tap.create_followup(&self.http, private(text)).await?;
        }
        Ok(())
    }

    async fn on_modal(&self, modal: &ModalInteraction) -> serenity::Result<()> {
        modal.create_response(&self.http, CreateInteractionResponse::Acknowledge).await?;
        let mut inputs = modal.data.components.iter().flat_map(|row| &row.components);
        let text = inputs.find_map(|component| match component {
            ActionRowComponent::InputText(input) => input.value.clone(),
            _ => None,
        });
        let spot = spot(modal.channel_id, modal.guild_id.is_none());
        let act = Act::press(&modal.data.custom_id, text, Vec::new(), None, spot);
        if let Some(text) = self.hand_over(&modal.user, act).await {
            modal.create_followup(&self.http, private(text)).await?;
        }
        Ok(())
    }

    async fn on_command(&self, command: &CommandInteraction) -> serenity::Result<()> {
        command.defer_ephemeral(&self.http).await?;
        let name =
            command.data.options.first().and_then(|option| option.value.as_str()).unwrap_or("");
        let act = Act::Say(act::Message {
            id: MessageRef::new(command.channel_id, command.id),
            text: format!("/{} {name}", command.data.name),
            spot: spot(command.channel_id, command.guild_id.is_none()),
            is_addressed: true,
            // The command has just been acknowledged, so it is under three seconds old.
            sent_at: serenity::all::Timestamp::now().unix_timestamp(),
            ..act::Message::default()
        });
        let text = self.hand_over(&command.user, act).await.unwrap_or_else(|| "✓".into());
        let reply = EditInteractionResponse::new()
            .content(text)
            .allowed_mentions(CreateAllowedMentions::new());
        command.edit_response(&self.http, reply).await.map(drop)
    }

    /// Hands an act to the bridge, and gives the response as Markdown.
    async fn hand_over(&self, user: &User, act: Act) -> Option<String> {
        let person =
            Person { id: crate::UserId(user.id.to_string()), name: user.display_name().to_owned() };
        hand_over(&self.events, person, act).await.await.ok().and_then(as_markdown)
    }
}

pub(super) fn as_markdown(response: Response) -> Option<String> {
    Some(escape(&shorten(&visible(&response.into_text()?), MAX_NOTICE, "…")))
}

fn slash_command(command: &MenuCommand) -> CreateCommand {
    let option = |name| {
        CreateCommandOption::new(CommandOptionType::String, name, &command.description)
            .required(command.needs_argument)
    };
    let options = command.argument.map(option).into_iter().collect();
    CreateCommand::new(command.name).description(&command.description).set_options(options)
}

fn private(text: String) -> CreateInteractionResponseFollowup {
    CreateInteractionResponseFollowup::new().content(text).ephemeral(true)
}

/// Builds a modal with one field, named after the button that opens it.
fn modal(tap: &ComponentInteraction, data: &str) -> CreateInteractionResponse {
    let mut components = tap.message.components.iter().flat_map(|row| &row.components);
    let label = components.find_map(|component| match component {
        ActionRowComponent::Button(button) => match &button.data {
            ButtonKind::NonLink { custom_id, .. } if *custom_id == tap.data.custom_id => {
                button.label.as_deref()
            }
            _ => None,
        },
        _ => None,
    });
    let title = shorten(label.unwrap_or("…"), MAX_MODAL_TITLE, "…");
    let input = CreateInputText::new(InputTextStyle::Paragraph, &title, "text");
    let modal = CreateModal::new(data, title).components(vec![CreateActionRow::InputText(input)]);
    CreateInteractionResponse::Modal(modal)
}
