//! The menu bar's item and the notifications on macOS.

use anyhow::Result;
use engine::chat::Brief;
use notify_rust::{Notification, NotificationResponse};
use tao::event::Event;
use tao::event_loop::{ControlFlow, EventLoopBuilder};
use tao::platform::macos::{ActivationPolicy, EventLoopExtMacOS};
use tray_icon::menu::{Menu, MenuEvent, MenuItem};
use tray_icon::{TrayIcon, TrayIconBuilder};

use super::pipe;
use crate::protocol::{FromDesktop, ToDesktop, Tray};

/// launchd sets this for whatever runs in a person's login, and sshd does not.
pub fn is_there() -> bool {
    std::env::var_os("XPC_SERVICE_NAME").is_some() && std::env::var_os("SSH_CONNECTION").is_none()
}

pub fn run() -> Result<()> {
    let mut event_loop = EventLoopBuilder::with_user_event().build();
    event_loop.set_activation_policy(ActivationPolicy::Accessory);
    event_loop.set_activate_ignoring_other_apps(false);
    // Without a bundle of its own, a program must borrow another's name to notify.
    _ = notify_rust::set_application("com.apple.Terminal");
    let proxy = event_loop.create_proxy();
    pipe::listen(move |message| _ = proxy.send_event(message));
    MenuEvent::set_event_handler(Some(std::sync::Arc::new(|event: MenuEvent| {
        pipe::tell(FromDesktop::Open(Some(event.id.0).filter(|key| !key.is_empty())));
    })));
    let mut item: Option<TrayIcon> = None;
    event_loop.run(move |event, _, flow| {
        *flow = ControlFlow::Wait;
        match event {
            Event::UserEvent(None) => *flow = ControlFlow::Exit,
            Event::UserEvent(Some(ToDesktop::Tray(tray))) => {
                // The item can be made only once the loop runs.
                item = item.take().or_else(|| TrayIconBuilder::new().build().ok());
                item.iter().for_each(|item| show(item, &tray));
            }
            Event::UserEvent(Some(ToDesktop::Notify(brief))) => {
                _ = std::thread::spawn(|| notify(brief))
            }
            // A notification cannot be taken back here. Its buttons are void with its card.
            _ => {}
        }
    })
}

fn show(item: &TrayIcon, tray: &Tray) {
    let menu = Menu::new();
    for (label, key) in &tray.menu {
        // A single ampersand would mark a shortcut.
        let label = label.replace('&', "&&");
        _ = menu.append(&MenuItem::with_id(key.as_deref().unwrap_or(""), label, true, None));
    }
    item.set_menu(Some(Box::new(menu)));
    item.set_title(Some(if tray.count == 0 {
        "❯".to_owned()
    } else {
        format!("❯ {}", tray.count)
    }));
    _ = item.set_tooltip(Some(&tray.title));
}

/// Waits until the notification has been pressed or closed.
fn notify(brief: Brief) -> notify_rust::error::Result<()> {
    let mut notification = Notification::new();
    notification.summary(&brief.title).body(&brief.text);
    // macOS reports the label of a button, and no key.
    for button in &brief.buttons {
        notification.action(&button.label, &button.label);
    }
    notification.show()?.wait_for_response(|response: &NotificationResponse| match response {
        NotificationResponse::Action(label) => {
            if let Some(button) = brief.buttons.iter().find(|own| own.label == *label) {
                pipe::tell(FromDesktop::Press {
                    id: brief.id.clone(),
                    action: button.action.clone(),
                });
            }
        }
        NotificationResponse::Default => pipe::tell(FromDesktop::Open(Some(brief.key.clone()))),
        _ => {}
    })
}
