//! Headless Chromium, through WebDriver, with a phone's screen.

use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::{World, has, runs, wait_for};

pub struct Browser {
    driver: Child,
    session: String,
}

/// One HTTP request: its status and its body.
pub fn request(method: Method, url: &str, headers: &[(&str, &str)], body: &Value) -> (u16, String) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut request = reqwest::Client::builder().no_proxy().build().unwrap().request(method, url);
    request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    request = if body.is_null() { request } else { request.json(body) };
    runtime.block_on(async {
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    })
}

/// Given port 0, chromedriver takes any IPv6 port, and exits if another test has the same IPv4
/// port. These lie below the ports that the system hands out.
fn free_port() -> u16 {
    static NEXT: std::sync::atomic::AtomicU16 = std::sync::atomic::AtomicU16::new(0);
    let next = || {
        20_000
            + (std::process::id() % 100) as u16 * 100
            + NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    };
    std::iter::repeat_with(next)
        .find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

impl Browser {
    pub fn open(world: &World, url: &str) -> Option<Browser> {
        has("Chromium and chromedriver", runs(&["chromedriver", "--version"])).then_some(())?;
        let log = std::fs::File::create(world.path("driver")).unwrap();
        let mut driver = Command::new("chromedriver");
        driver
            .arg(format!("--port={}", free_port()))
            .env("HOME", world.path(""))
            .env("TMPDIR", world.path(""));
        // Without a locale it finds no file with a Korean name.
        driver.env("LC_ALL", "C.UTF-8");
        let driver = driver.stdout(log).stderr(Stdio::null()).spawn().unwrap();
        let port = wait_for("chromedriver", || {
            Some(
                world
                    .read("driver")
                    .split_once("successfully on port ")?
                    .1
                    .split_once('.')?
                    .0
                    .to_owned(),
            )
        });
        let mut browser = Browser { driver, session: format!("http://127.0.0.1:{port}/session") };

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
        ];
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Chromium does not start as root with its sandbox on.
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let phone = json!({ "deviceMetrics": { "width": 375, "height": 740, "pixelRatio": 2, "touch": false } });
        let options = json!({ "goog:chromeOptions": { "args": flags, "mobileEmulation": phone } });
        let session =
            browser.post("", json!({ "capabilities": { "alwaysMatch": options } })).unwrap();
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.post("/url", json!({ "url": url })).unwrap();
        Some(browser)
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        let (status, reply) = request(Method::POST, &format!("{}{path}", self.session), &[], &body);
        if status == 200 {
            Ok(serde_json::from_str::<Value>(&reply).unwrap()["value"].take())
        } else {
            Err(reply)
        }
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
            .unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        let shows =
            || self.evaluate("document.body.innerText").as_str()?.contains(text).then_some(());
        wait_for(&format!("{text:?} on the page"), shows);
    }

    /// Clicks the open card's control that starts with `label`, once it takes clicks.
    #[track_caller]
    pub fn click(&self, label: &str) {
        let path =
            format!("//*[@id='open']//*[self::button or self::label][starts-with(., '{label}')]");
        self.click_at(&path);
    }

    /// Clicks any button that starts with `label`.
    #[track_caller]
    pub fn press(&self, label: &str) {
        self.click_at(&format!("//button[starts-with(., '{label}')]"));
    }

    /// The same, but not for a tool of that name.
    #[track_caller]
    pub fn press_on_card(&self, label: &str) {
        self.click_at(&format!("//article//button[starts-with(., '{label}')]"));
    }

    #[track_caller]
    pub fn fill(&self, id: &str, text: &str) {
        self.type_at(&format!("//*[@id='{id}']"), text);
    }

    /// Checks that the page fits a phone and a desktop, light and dark. With `PANETAP_PICTURES`
    /// set to a folder, it saves a picture of each there.
    pub fn check_layouts(&self, name: &str) {
        let emulate = |command: &str, params| {
            self.post(
                "/goog/cdp/execute",
                json!({ "cmd": format!("Emulation.{command}"), "params": params }),
            )
            .unwrap()
        };
        for (width, scheme) in [(1200, "light"), (1200, "dark"), (375, "dark"), (375, "light")] {
            emulate(
                "setDeviceMetricsOverride",
                json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 600 }),
            );
            emulate(
                "setEmulatedMedia",
                json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
            );
            assert!(self.evaluate("document.documentElement.scrollWidth").as_u64() <= Some(width));
            let is_dark = self.evaluate(
                "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128",
            );
            assert_eq!(is_dark, scheme == "dark");
            if let Ok(folder) = std::env::var("PANETAP_PICTURES") {
                let (_, reply) = request(
                    Method::GET,
                    &format!("{}/screenshot", self.session),
                    &[],
                    &Value::Null,
                );
                let png = BASE64_STANDARD.decode(
                    serde_json::from_str::<Value>(&reply).unwrap()["value"].as_str().unwrap(),
                );
                std::fs::write(format!("{folder}/{name}-{width}-{scheme}.png"), png.unwrap())
                    .unwrap();
            }
        }
    }

    #[track_caller]
    pub fn type_in(&self, text: &str) {
        self.type_at("//form/input", text);
    }

    #[track_caller]
    fn click_at(&self, path: &str) {
        // A card that has just moved ignores clicks, and one can move while a click is on its way.
        // Like a person, we click until the control has taken it.
        let watch =
            "wasClicked = false; arguments[0].addEventListener('click', () => wasClicked = true)";
        wait_for(&format!("a click on {path}"), || {
            let control = self.find(path)?;
            self.post("/execute/sync", json!({ "script": watch, "args": [control] })).ok()?;
            self.act(&control, "click", json!({}));
            (self.evaluate("window.wasClicked") != false).then_some(())
        });
    }

    #[track_caller]
    fn type_at(&self, path: &str, text: &str) {
        wait_for(&format!("a field at {path}"), || {
            self.act(&self.find(path)?, "value", json!({ "text": text }))
        });
    }

    fn find(&self, path: &str) -> Option<Value> {
        self.post("/element", json!({ "using": "xpath", "value": path })).ok()
    }

    fn act(&self, element: &Value, action: &str, body: Value) -> Option<Value> {
        let id = element.as_object()?.values().next()?.as_str()?;
        self.post(&format!("/element/{id}/{action}"), body).ok()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        request(Method::DELETE, &self.session, &[], &Value::Null);
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
