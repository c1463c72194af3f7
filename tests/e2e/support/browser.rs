//! Headless Chromium, through WebDriver, with a phone's screen.

use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::agents::node_modules;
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
        browser.go_to(url);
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

    pub fn text(&self) -> String {
        self.evaluate("document.body.innerText").as_str().unwrap_or("").to_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        let shows = || self.text().contains(text).then_some(());
        wait_for(&format!("{text:?} on the page"), shows);
    }

    /// Waits until an element with this text is where a person would see it without scrolling.
    #[track_caller]
    pub fn wait_in_sight(&self, text: &str) {
        let is_seen = format!(
            "[...document.querySelectorAll('body *')].some((node) => {{
                if (![...node.childNodes].some((own) => own.nodeValue?.includes({text:?}))) return false;
                const {{ x, y }} = node.getBoundingClientRect();
                return node.contains(document.elementFromPoint(x + 8, y + 8));
            }})"
        );
        wait_for(&format!("{text:?} in sight"), || (self.evaluate(&is_seen) == true).then_some(()));
    }

    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        wait_for(condition, || (self.evaluate(condition) == true).then_some(()));
    }

    /// Clicks the open card's control that starts with `label`, once it takes clicks.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.click_in("//*[@id='open']", label);
    }

    /// Clicks the first button or link that starts with `label`, on the sheet if one is open.
    #[track_caller]
    pub fn press(&self, label: &str) {
        self.click_in("(//dialog | //*[@id='app'][not(dialog)])", label);
    }

    #[track_caller]
    pub fn click_in(&self, place: &str, label: &str) {
        let kinds = "self::button or self::label or self::a or self::summary";
        self.click_at(&format!("{place}//*[{kinds}][starts-with(., '{label}')]"));
    }

    /// A toast goes away after six seconds, and a busy machine may take longer to look at it.
    pub fn keep_toasts(&self) {
        self.evaluate(
            "(real => { window.setTimeout = (act, ms) => ms > 5000 ? 0 : real(act, ms) })(setTimeout)",
        );
    }

    pub fn go_to(&self, url: &str) {
        self.post("/url", json!({ "url": url })).unwrap();
    }

    /// Opens a tab, in which all further steps are taken.
    pub fn open_tab(&self, url: &str) {
        let tab = self.post("/window/new", json!({ "type": "tab" })).unwrap();
        self.post("/window", json!({ "handle": tab["handle"] })).unwrap();
        self.go_to(url);
    }

    pub fn devtools(&self, command: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": params })).unwrap()
    }

    /// Sends the text in the composer.
    #[track_caller]
    pub fn say(&self, text: &str) {
        self.fill("text", text);
        self.click_at("//*[@id='send']");
    }

    #[track_caller]
    pub fn fill(&self, id: &str, text: &str) {
        self.type_at(&format!("//*[@id='{id}']"), text);
    }

    /// Checks that the page fits phones and a desktop, light and dark, and that axe finds no fault
    /// in it. With `PANETAP_PICTURES` set to a folder, it saves a picture of each there.
    pub fn check_layouts(&self, name: &str) {
        let axe = std::fs::read_to_string(node_modules().join("axe-core/axe.min.js")).unwrap();
        self.evaluate(&format!("window.axe ? 0 : (() => {{ {axe} }})()"));
        for (width, scheme) in [(1200, "light"), (320, "light"), (375, "dark"), (375, "light")] {
            let metrics = json!({ "width": width, "height": 760, "deviceScaleFactor": 2, "mobile": width < 600 });
            self.devtools("Emulation.setDeviceMetricsOverride", metrics);
            let media =
                json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
            self.devtools("Emulation.setEmulatedMedia", media);
            let too_wide = "[...document.querySelectorAll('html, main, dialog, .scrolls')].filter((own) => own.scrollWidth > own.clientWidth).length";
            assert_eq!(self.evaluate(too_wide), 0, "{name} at {width}");
            let is_dark =
                "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128";
            assert_eq!(self.evaluate(is_dark), scheme == "dark");
            if let Ok(folder) = std::env::var("PANETAP_PICTURES") {
                let picture = self.devtools("Page.captureScreenshot", json!({}));
                let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
                std::fs::write(format!("{folder}/{name}-{width}-{scheme}.png"), png).unwrap();
            }
            if width == 375 {
                // A terminal's colours are its program's choice.
                let faults = "axe.run({ exclude: [['#screen span']] }, { runOnly: ['wcag2a', 'wcag2aa', 'wcag22aa'], preload: false })
                    .then((found) => found.violations.map((own) => `${own.id}: ${own.nodes[0].html}`))";
                assert_eq!(self.evaluate(faults), json!([]), "{name}, {scheme}");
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
            "wasClicked = false; arguments[0].addEventListener('click', () => wasClicked = true);
            return !arguments[0].closest('[aria-busy=true]')";
        wait_for(&format!("a click on {path}"), || {
            let control = self.find(path)?;
            let is_free = self.post("/execute/sync", json!({ "script": watch, "args": [control] }));
            (is_free.ok()? == true).then_some(())?;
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
        if std::thread::panicking() {
            let script = json!({ "script": "return document.body.innerText", "args": [] });
            eprintln!("The page shows: {:?}", self.post("/execute/sync", script));
        }
        request(Method::DELETE, &self.session, &[], &Value::Null);
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
