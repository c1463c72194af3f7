//! This module checks a Discord bot's set-up.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serenity::all::{ApplicationFlags, ChannelId, GuildId, Permissions, UserId};
use serenity::http::{LightMethod, Request, Route};

use super::gateway::NO_CONTENT;
use super::rest::NO_CHANNEL;
use super::{Created, Discord};
use crate::Failure;
use crate::connector::{Audience, Inspection};

/// The permissions that cards need. Posting a reply needs the right to read the history.
const FOR_CARDS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::READ_MESSAGE_HISTORY);
const FOR_THREADS: Permissions =
    Permissions::CREATE_PUBLIC_THREADS.union(Permissions::SEND_MESSAGES_IN_THREADS);

#[derive(Deserialize)]
struct Application {
    id: String,
    name: String,
    flags: Option<ApplicationFlags>,
    interactions_endpoint_url: Option<String>,
}

#[derive(Deserialize)]
struct Channel {
    guild_id: Option<GuildId>,
    #[serde(default)]
    permission_overwrites: Vec<Overwrite>,
}

#[derive(Deserialize)]
struct Overwrite {
    id: String,
    allow: Permissions,
    deny: Permissions,
}

#[derive(Deserialize)]
struct Role {
    id: String,
    permissions: Permissions,
}

#[derive(Deserialize)]
struct Member {
    roles: Vec<String>,
}

impl Discord {
    pub(super) async fn check(&self, audience: &Audience) -> Result<Inspection, Failure> {
        let application: Application = self.get(Route::Oauth2ApplicationCurrent).await?;
        let link = format!(
            "https://discord.com/oauth2/authorize?client_id={}&scope=bot&permissions={}",
            application.id,
            (FOR_CARDS | FOR_THREADS).bits()
        );
        let mut found =
            Inspection { name: application.name, invite_link: Some(link), ..Inspection::default() };
        if application.interactions_endpoint_url.is_some_and(|url| !url.is_empty()) {
            found.faults.push(
                "its taps go to an Interactions Endpoint URL: clear that in the Developer Portal"
                    .into(),
            );
        }
        let content = ApplicationFlags::GATEWAY_MESSAGE_CONTENT
            | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
        let reads_content = application.flags.is_some_and(|flags| flags.intersects(content));
        found.hints.extend((!reads_content).then(|| NO_CONTENT.into()));
        if audience.chat.is_none() {
            return Ok(found);
        }
        let rights = match self.rights_in(self.channel(audience).await?).await {
            Err(Failure::ThreadGone | Failure::Refused(_)) => {
                found.faults.push(NO_CHANNEL.into());
                return Ok(found);
            }
            rights => rights?,
        };
        let lacking = |needed: Permissions| {
            Some(needed - rights)
                .filter(|lacking| !lacking.is_empty())
                .map(|lacking| lacking.get_permission_names().join(", "))
        };
        found.faults.extend(
            lacking(FOR_CARDS)
                .map(|names| format!("give the bot these permissions in the channel: {names}")),
        );
        found.hints.extend(
            lacking(FOR_THREADS)
                .map(|names| format!("for a thread for each session, give the bot: {names}")),
        );
        Ok(found)
    }

    /// Returns the bot's permissions in a channel. It starts from those of the bot's roles, and
    /// applies the channel's overwrites for everyone, for the roles and for the bot, in that order.
    async fn rights_in(&self, channel_id: ChannelId) -> Result<Permissions, Failure> {
        let channel: Channel = self.get(Route::Channel { channel_id }).await?;
        let Some(guild_id) = channel.guild_id else { return Ok(Permissions::all()) };
        let user_id = self.get::<Created<UserId>>(Route::UserMe).await?.id;
        let member: Member = self.get(Route::GuildMember { guild_id, user_id }).await?;
        let roles: Vec<Role> = self.get(Route::GuildRoles { guild_id }).await?;
        let layers = [vec![guild_id.to_string()], member.roles, vec![user_id.to_string()]];
        let own = roles.iter().filter(|role| layers[..2].concat().contains(&role.id));
        let base: Permissions = own.map(|role| role.permissions).collect();
        let overwrite = |rights: Permissions, ids: &Vec<String>| {
            let applying = || {
                channel.permission_overwrites.iter().filter(|overwrite| ids.contains(&overwrite.id))
            };
            (rights - applying().map(|own| own.deny).collect())
                | applying().map(|own| own.allow).collect()
        };
        Ok(if base.administrator() {
            Permissions::all()
        } else {
            layers.iter().fold(base, overwrite)
        })
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: Route<'_>) -> Result<T, Failure> {
        self.rest.call(Request::new(route, LightMethod::Get)).await
    }
}
