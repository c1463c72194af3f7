//! Web Push, from the bridge to a stand-in for a push service, and from there into the browser.

use std::sync::mpsc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::{Value, json};
use web_push_native::p256::SecretKey;
use web_push_native::p256::ecdsa::signature::Verifier;
use web_push_native::p256::ecdsa::{Signature, VerifyingKey};

use super::{act, own_address};
use crate::alarms::sync;
use crate::support::browser::Browser;
use crate::support::chat::proxy::https_proxy;
use crate::support::chat::unix_time;
use crate::support::{World, wait_for, wait_until};
use crate::text::dialog;

const AUTH: [u8; 16] = [7; 16];

struct PushService {
    pushes: mpsc::Receiver<(HeaderMap, Bytes)>,
    key: SecretKey,
    _runtime: tokio::runtime::Runtime,
}

impl PushService {
    /// Starts the world too. The endpoint `/201` answers with that status, and so on.
    fn start(world: &mut World) -> PushService {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (sender, pushes) = mpsc::channel();
        let take = move |Path(status): Path<u16>, headers, body| async move {
            _ = (status == 201).then(|| sender.send((headers, body)));
            StatusCode::from_u16(status).unwrap()
        };
        let router = axum::Router::new().route("/{status}", axum::routing::post(take));
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (proxy, certificate) =
            https_proxy(&runtime, "push.example", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, router).into_future());
        world.write("ca.pem", certificate);
        world.env.push(("HTTPS_PROXY", format!("http://{proxy}")));
        world.env.push(("SSL_CERT_FILE", world.path("ca.pem").display().to_string()));
        world.config = "[web]\nlisten = '127.0.0.1:0'\nhosts = ['laptop.example']".into();
        world.start();
        PushService { pushes, key: SecretKey::from_slice(&[9; 32]).unwrap(), _runtime: runtime }
    }

    fn subscription(&self, endpoint: &str) -> Value {
        let p256dh = BASE64.encode(self.key.public_key().to_sec1_bytes());
        json!({ "endpoint": endpoint, "keys": { "p256dh": p256dh, "auth": BASE64.encode(AUTH) } })
    }

    /// Gives the content of the next push and the key that has signed it, as a service checks it.
    fn next(&self) -> (Value, String) {
        let (headers, body) = self.pushes.recv_timeout(Duration::from_secs(90)).unwrap();
        assert!(headers.contains_key("ttl") && headers["content-encoding"] == "aes128gcm");
        let authorization = headers["authorization"].to_str().unwrap();
        let (token, key) =
            authorization.strip_prefix("vapid t=").unwrap().split_once(", k=").unwrap();
        let (signed, signature) = token.rsplit_once('.').unwrap();
        let signature = Signature::from_slice(&BASE64.decode(signature).unwrap()).unwrap();
        let verifier = VerifyingKey::from_sec1_bytes(&BASE64.decode(key).unwrap()).unwrap();
        verifier.verify(signed.as_bytes(), &signature).unwrap();
        let claims = BASE64.decode(signed.split('.').nth(1).unwrap()).unwrap();
        let claims: Value = serde_json::from_slice(&claims).unwrap();
        assert!(
            claims["aud"] == "https://push.example" && claims["sub"] == "https://laptop.example"
        );
        assert!((1..24 * 3600).contains(&(claims["exp"].as_i64().unwrap() - unix_time())));
        let content = web_push_native::decrypt(body.to_vec(), &self.key, &AUTH.into()).unwrap();
        (serde_json::from_slice(&content).unwrap(), key.to_owned())
    }
}

fn labels(push: &Value) -> Vec<&str> {
    push["buttons"].as_array().unwrap().iter().map(|own| own["label"].as_str().unwrap()).collect()
}

#[test]
fn what_rings_is_pushed_once_and_only_a_plain_prompt_has_buttons() {
    let mut world = World::new();
    let service = PushService::start(&mut world);
    let printed = world.wait_for_log("Local page: ");
    let subscribe = |endpoint| {
        let action = json!({ "kind": "subscribe", "subscription": service.subscription(endpoint) });
        act(&own_address(&printed), &[], action).1
    };
    assert!(subscribe("http://push.example/201").contains("not HTTPS"));
    for endpoint in
        ["https://push.example/201", "https://push.example/410", "https://push.example/503"]
    {
        assert!(subscribe(endpoint).contains("Notifications are on"));
    }
    world.confirm("Deploy?");
    let (push, key) = service.next();
    assert_eq!((&push["text"], labels(&push)), (&json!("Deploy?"), vec!["No", "Yes"]));
    wait_until("the end of a subscription", || {
        world.output(&["devices"]).matches("notifications on").count() == 2
    });

    dialog(&world, "git push --force", "Proceed?", &["Yes", "No"]);
    let push = service.next().0;
    assert!(push["text"].as_str().unwrap().contains("--force") && labels(&push).is_empty());

    // A reload rings for neither prompt again, and keeps the key.
    world.config += "\n[remind]\nenabled = false";
    world.configure();
    wait_until("the reload", || world.read("log").matches("Watching tmux").count() == 2);
    sync(&world, &[], "echo token ghp_aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3; exit 1");
    let (push, same_key) = service.next();
    let text = push["text"].as_str().unwrap();
    assert!(text.contains("sync: ❌") && !text.contains("aB3aB3"), "{text}");
    assert_eq!(same_key, key);
}

/// Runs a script in the service worker. Nothing can click a notification of a headless browser.
fn in_worker(browser: &Browser, expression: &str) {
    let target = wait_for("the worker", || {
        let all = browser.devtools("Target.getTargets", json!({}));
        all["targetInfos"].as_array()?.iter().find(|own| own["type"] == "service_worker").cloned()
    });
    let session =
        browser.devtools("Target.attachToTarget", json!({ "targetId": target["targetId"] }));
    let message =
        json!({ "id": 1, "method": "Runtime.evaluate", "params": { "expression": expression } });
    let call = json!({ "sessionId": session["sessionId"], "message": message.to_string() });
    browser.devtools("Target.sendMessageToTarget", call);
}

#[test]
fn the_installed_page_subscribes_and_a_button_on_a_push_answers_once() {
    let mut world = World::new();
    let service = PushService::start(&mut world);
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("More");
    let origin = browser.evaluate("location.origin");
    browser.devtools(
        "Browser.grantPermissions",
        json!({ "origin": origin, "permissions": ["notifications"] }),
    );
    let manifest = browser.devtools("Page.getAppManifest", json!({}));
    assert!(
        manifest["errors"] == json!([])
            && manifest["data"].as_str().unwrap().contains("standalone")
    );
    // Without a network, the browser's own push service never responds.
    let subscription = service.subscription("https://push.example/201");
    browser.evaluate(&format!(
        "void (PushManager.prototype.subscribe = async (options) => (window.serverKey = options.applicationServerKey, {subscription}))"
    ));
    browser.press("Turn on notifications");
    browser.wait_for("Turn off notifications");

    let pane = world.confirm("Deploy?");
    let (push, key) = service.next();
    assert_eq!(browser.evaluate("serverKey"), key);
    let page = browser.evaluate("location.href.split('#')[0]");
    // Another file of the same origin, so that the page is closed and its notifications can be read.
    browser.go_to(&format!("{}time", page.as_str().unwrap()));
    browser.devtools("ServiceWorker.enable", json!({}));
    let delivery = json!({ "origin": origin, "registrationId": "0", "data": push.to_string() });
    browser.devtools("ServiceWorker.deliverPushMessage", delivery);
    let shown = |test: &str| {
        browser.wait_until(&format!(
            "navigator.serviceWorker.ready.then((own) => own.getNotifications()).then(([own]) => !!own && {test})"
        ));
    };
    shown("own.body == 'Deploy?' && own.actions.map((action) => action.title) == 'No,Yes'");
    let click = "dispatchEvent(new NotificationEvent('notificationclick', { notification: self.own, action: self.own.actions[1].action }))";
    in_worker(
        &browser,
        &format!("registration.getNotifications().then(([own]) => (self.own = own, {click}))"),
    );
    assert_eq!(pane.result(), "y");
    in_worker(&browser, click);
    shown("own.body != 'Deploy?' && own.actions.length == 0");

    browser.go_to(&format!("{}#card/{}", page.as_str().unwrap(), push["key"].as_str().unwrap()));
    browser.wait_until(
        "document.querySelector('dialog')?.innerText.includes('Answered: Yes — by the local page')",
    );
}
