//! Turns what the gateway delivers into events.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use serenity::all::{
    ActionRowComponent, ButtonKind, ChannelId, CommandInteraction, CommandOptionType,
    ComponentInteraction, ComponentInteractionDataKind, Context, CreateActionRow,
    CreateAllowedMentions, CreateCommand, CreateCommandOption, CreateInputText,
    CreateInteractionResponse, CreateInteractionResponseFollowup, CreateMessage, CreateModal,
    EditInteractionResponse, EventHandler, GuildId, InputTextStyle, Interaction, Message,
    MessageFlags, MessageId, MessageType, MessageUpdateEvent, ModalInteraction, Ready, User,
    UserId,
};
use tokio::sync::mpsc;

use super::render::{MODAL, escape};
use crate::act::{self, Act, Event, Person, Response, Upload, report};
use crate::connector::{Command, MessageRef, Thread};
use crate::text::{shorten, visible};

const MAX_MODAL_TITLE: usize = 45;
const MAX_NOTICE: usize = 900;

pub(super) struct Handler {
    pub events: mpsc::Sender<Event>,
    pub commands: Vec<Command>,
    pub logins: Arc<AtomicUsize>,
    pub own_id: OnceLock<UserId>,
}

#[serenity::async_trait]
impl EventHandler for Handler {
    async fn ready(&self, context: Context, ready: Ready) {
        _ = self.own_id.set(ready.user.id);
        let is_first = self.logins.fetch_add(1, Ordering::Relaxed) == 0;
        _ = self.events.send(Event::Ready { start_link: None }).await;
        let menu: Vec<CreateCommand> = self.commands.iter().map(slash_command).collect();
        if is_first && context.http.create_global_commands(&menu).await.is_err() {
            tracing::warn!(
                "Discord: could not list the slash commands; they can be sent as messages"
            );
        }
    }

    async fn interaction_create(&self, context: Context, interaction: Interaction) {
        let handled = match &interaction {
            Interaction::Component(tap) => self.on_tap(&context, tap).await,
            Interaction::Modal(modal) => self.on_modal(&context, modal).await,
            Interaction::Command(command) => self.on_command(&context, command).await,
            _ => Ok(()),
        };
        // The error is left out: its address holds the interaction's token.
        if handled.is_err() {
            tracing::warn!("Discord: could not respond to a tap");
        }
    }

    async fn message(&self, context: Context, message: Message) {
        self.on_message(&context, &message, Act::Say(self.read(&message))).await;
    }

    async fn message_update(
        &self,
        context: Context,
        _: Option<Message>,
        _: Option<Message>,
        update: MessageUpdateEvent,
    ) {
        // A link's preview or a pin is an update too, and has no time of editing.
        let Some(edited_at) = update.edited_timestamp else { return };
        let mut message = Message::default();
        update.apply_to_message(&mut message);
        let edit = act::Message { sent_at: edited_at.unix_timestamp(), ..self.read(&message) };
        self.on_message(&context, &message, Act::Edit(edit)).await;
    }

    async fn message_delete(
        &self,
        _: Context,
        channel: ChannelId,
        id: MessageId,
        _: Option<GuildId>,
    ) {
        _ = self.events.send(Event::Deleted(MessageRef::new(channel, id))).await;
    }

    async fn message_delete_bulk(
        &self,
        context: Context,
        channel: ChannelId,
        ids: Vec<MessageId>,
        guild: Option<GuildId>,
    ) {
        for id in ids {
            self.message_delete(context.clone(), channel, id, guild).await;
        }
    }
}

impl Handler {
    async fn on_message(&self, context: &Context, message: &Message, act: Act) {
        if message.author.bot
            || !matches!(message.kind, MessageType::Regular | MessageType::InlineReply)
        {
            return;
        }
        if let Some(text) = self.report(&message.author, act).await {
            let reply = CreateMessage::new().content(text).reference_message(message);
            let sent = message
                .channel_id
                .send_message(context, reply.flags(MessageFlags::SUPPRESS_EMBEDS));
            if sent.await.is_err() {
                tracing::warn!("Discord: could not reply to a message");
            }
        }
    }

    fn read(&self, message: &Message) -> act::Message {
        let own_id = self.own_id.get().copied().unwrap_or_default();
        let after_mention = message.content.strip_prefix(&format!("<@{own_id}>"));
        let replied_to =
            message.message_reference.as_ref().and_then(|to| Some((to.channel_id, to.message_id?)));
        let is_reply_to_bot =
            message.referenced_message.as_ref().is_some_and(|to| to.author.id == own_id);
        let upload = |file: &serenity::all::Attachment| Upload {
            name: file.filename.clone(),
            size: file.size.into(),
            source: file.url.clone(),
            content: Vec::new(),
        };
        act::Message {
            marked_up: None,
            further_parts: 0,
            id: MessageRef::new(message.channel_id, message.id),
            text: after_mention.unwrap_or(&message.content).trim().to_owned(),
            files: message.attachments.iter().map(upload).collect(),
            chat: message.channel_id.get() as i64,
            thread: Some(Thread(message.channel_id.to_string())),
            reply_to: replied_to.map(|(channel, id)| MessageRef::new(channel, id)),
            is_direct: message.guild_id.is_none(),
            is_addressed: message.guild_id.is_none() || after_mention.is_some() || is_reply_to_bot,
            sent_at: message.timestamp.unix_timestamp(),
        }
    }

    async fn on_tap(&self, context: &Context, tap: &ComponentInteraction) -> serenity::Result<()> {
        if let Some(data) = tap.data.custom_id.strip_prefix(MODAL) {
            return tap.create_response(context, modal(tap, data)).await;
        }
        // A tap that cannot be acknowledged is an old one, replayed after an outage. Discord has
        // told the person that it failed, so it must do nothing.
        tap.create_response(context, CreateInteractionResponse::Acknowledge).await?;
        let selected = match &tap.data.kind {
            ComponentInteractionDataKind::StringSelect { values } => {
                values.iter().filter_map(|value| value.parse().ok()).collect()
            }
            _ => Vec::new(),
        };
        let thread = Some(Thread(tap.channel_id.to_string()));
        if let Some(text) = self
            .report(&tap.user, Act::press(&tap.data.custom_id, None, selected, None, thread))
            .await
        {
            tap.create_followup(context, private(text)).await?;
        }
        Ok(())
    }

    async fn on_modal(&self, context: &Context, modal: &ModalInteraction) -> serenity::Result<()> {
        modal.create_response(context, CreateInteractionResponse::Acknowledge).await?;
        let mut inputs = modal.data.components.iter().flat_map(|row| &row.components);
        let text = inputs.find_map(|component| match component {
            ActionRowComponent::InputText(input) => input.value.clone(),
            _ => None,
        });
        if let Some(text) = self
            .report(&modal.user, Act::press(&modal.data.custom_id, text, Vec::new(), None, None))
            .await
        {
            modal.create_followup(context, private(text)).await?;
        }
        Ok(())
    }

    async fn on_command(
        &self,
        context: &Context,
        command: &CommandInteraction,
    ) -> serenity::Result<()> {
        command.defer_ephemeral(context).await?;
        let name =
            command.data.options.first().and_then(|option| option.value.as_str()).unwrap_or("");
        let act = Act::Say(act::Message {
            id: MessageRef::new(command.channel_id, command.id),
            text: format!("/{} {name}", command.data.name),
            chat: command.channel_id.get() as i64,
            thread: Some(Thread(command.channel_id.to_string())),
            is_direct: command.guild_id.is_none(),
            is_addressed: true,
            // It has just been acknowledged, so it is under three seconds old.
            sent_at: serenity::all::Timestamp::now().unix_timestamp(),
            ..act::Message::default()
        });
        let text = self.report(&command.user, act).await.unwrap_or_else(|| "✓".into());
        let reply = EditInteractionResponse::new()
            .content(text)
            .allowed_mentions(CreateAllowedMentions::new());
        command.edit_response(context, reply).await.map(drop)
    }

    /// Reports an act, and gives the response as Markdown.
    async fn report(&self, user: &User, act: Act) -> Option<String> {
        let person = Person { id: user.id.get() as i64, name: user.display_name().to_owned() };
        let (Response::Notice(text) | Response::AskText(text)) =
            report(&self.events, person, act).await.await.ok()?;
        Some(escape(&shorten(&visible(&text), MAX_NOTICE, "…")))
    }
}

fn slash_command(command: &Command) -> CreateCommand {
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

/// A modal with one field, named after the button that opens it.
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
