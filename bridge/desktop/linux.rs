//! The tray icon and the notifications on Linux, over the session's D-Bus.

use std::collections::HashMap;

use anyhow::Result;
use engine::chat::Brief;
use futures_util::StreamExt;
use ksni::TrayMethods;
use ksni::menu::StandardItem;
use tokio::sync::mpsc;
use zbus::zvariant::Value;

use super::{icon, pipe};
use crate::executor::block_on;
use crate::protocol::{FromDesktop, ToDesktop, Tray};

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
/// The action that a click on the notification itself invokes.
const DEFAULT_ACTION: &str = "default";
const UNTIL_CLOSED: i32 = 0;
const USUAL_TIME: i32 = -1;

pub fn is_there() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub fn run() -> Result<()> {
    let (sender, mut messages) = mpsc::unbounded_channel();
    pipe::listen(move |message| _ = sender.send(message));
    block_on(async {
        let bus = zbus::Connection::session().await?;
        let path = "/org/freedesktop/Notifications";
        let server = zbus::Proxy::new(&bus, NOTIFICATIONS, path, NOTIFICATIONS).await?;
        let mut presses = server.receive_signal("ActionInvoked").await?;
        // The tray may start after this, or never.
        let tray = Tray::default().assume_sni_available(true).spawn().await.ok();
        let mut shown: HashMap<u32, Brief> = HashMap::new();
        loop {
            let message = tokio::select! {
                message = messages.recv() => message.flatten(),
                Some(press) = presses.next() => {
                    let (number, key): (u32, String) = press.body().deserialize()?;
                    shown.get(&number).and_then(|brief| meaning(brief, &key)).into_iter().for_each(pipe::tell);
                    continue;
                }
            };
            let withdrawn = match &message {
                Some(ToDesktop::Withdraw(key)) => {
                    shown.extract_if(|_, own| own.key == *key).collect()
                }
                None => std::mem::take(&mut shown),
                Some(_) => HashMap::new(),
            };
            for number in withdrawn.keys() {
                _ = server.call_method("CloseNotification", number).await;
            }
            match (message, &tray) {
                (None, _) => return Ok(()),
                (Some(ToDesktop::Tray(new)), Some(tray)) => _ = tray.update(|old| *old = new).await,
                (Some(ToDesktop::Notify(brief)), _) => {
                    let number =
                        notify(&server, &brief).await.ok().filter(|_| !brief.key.is_empty());
                    shown.extend(number.map(|number| (number, brief)));
                }
                _ => {}
            }
        }
    })
}

/// A server that has restarted gives its numbers out again, so each action holds its card's id.
fn action_key(brief: &Brief, action: &str) -> String {
    format!("{}:{action}", brief.id)
}

fn meaning(brief: &Brief, key: &str) -> Option<FromDesktop> {
    if key == DEFAULT_ACTION {
        return Some(FromDesktop::Open(Some(brief.key.clone())));
    }
    let button = brief.buttons.iter().find(|own| action_key(brief, &own.action) == key)?;
    Some(FromDesktop::Press { id: brief.id.clone(), action: button.action.clone() })
}

async fn notify(server: &zbus::Proxy<'_>, brief: &Brief) -> zbus::Result<u32> {
    let abilities: Vec<String> = server.call("GetCapabilities", &()).await?;
    let text = match abilities.iter().any(|own| own == "body-markup") {
        true => html_escape::encode_text(&brief.text),
        false => (&brief.text).into(),
    };
    let buttons =
        brief.buttons.iter().flat_map(|own| [action_key(brief, &own.action), own.label.clone()]);
    let open = [DEFAULT_ACTION.to_owned(), rust_i18n::t!("desktop.open").into()];
    let actions: Vec<String> = open.into_iter().chain(buttons).collect();
    let hints: HashMap<&str, Value> = HashMap::new();
    let time = if brief.key.is_empty() { USUAL_TIME } else { UNTIL_CLOSED };
    server
        .call(
            "Notify",
            &("panetap", 0u32, "utilities-terminal", &brief.title, &*text, actions, hints, time),
        )
        .await
}

impl ksni::Tray for Tray {
    fn id(&self) -> String {
        "panetap".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        vec![icon::draw(self.count)]
    }

    fn activate(&mut self, _: i32, _: i32) {
        pipe::tell(FromDesktop::Open(None));
    }

    fn menu(&self) -> Vec<ksni::MenuItem<Self>> {
        let item = |(label, key): (String, Option<String>)| StandardItem {
            // A single underscore would mark a shortcut.
            label: label.replace('_', "__"),
            activate: Box::new(move |_| pipe::tell(FromDesktop::Open(key.clone()))),
            ..StandardItem::default()
        };
        self.menu.iter().cloned().map(item).map(Into::into).collect()
    }
}
