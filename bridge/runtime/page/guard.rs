//! Decides which requests reach the page. Any site that the user visits can send some.
//!
//! The address that panetap prints leads each browser to one of its own, which can be revoked.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use subtle::ConstantTimeEq;

use crate::clock;
use crate::store::{Device, Store};

const WRONG_GUESSES_A_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();
const LOCKOUT: Duration = Duration::from_secs(6);
const LOOPBACK_NAMES: [&str; 2] = ["localhost", "[::1]"];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; manifest-src 'self'; worker-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";
/// The id of the device that `panetap open` leads to.
const DESKTOP: &str = "desktop";
const YEAR_SECONDS: i64 = 365 * 24 * 3600;
/// A browser names several others too, so the first of each list that it names is taken.
const BROWSERS: [&str; 4] = ["Firefox", "Edg", "Chrome", "Safari"];
const SYSTEMS: [&str; 6] = ["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"];

pub struct Guard {
    store: Store,
    hosts: Vec<String>,
    guesses: DefaultDirectRateLimiter,
    locked_until: Mutex<Option<Instant>>,
    /// The cookie of a browser that has had the page. It only lifts the lockout.
    pass: String,
}

enum Admission {
    Admit(Device),
    /// The browser is sent on to its own address, which has this secret.
    Lead(String),
    Refuse(StatusCode, &'static str),
}

fn header_of(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or(""))
}

fn is_same(guess: &str, secret: &str) -> bool {
    guess.as_bytes().ct_eq(secret.as_bytes()).into()
}

impl Guard {
    pub fn new(store: Store, hosts: Vec<String>) -> Self {
        let guesses = RateLimiter::direct(Quota::per_minute(WRONG_GUESSES_A_MINUTE));
        let pass = format!("panetap={:032x}", rand::random::<u128>());
        Guard { store, hosts, guesses, locked_until: Mutex::default(), pass }
    }

    async fn check(&self, guess: &str, is_home: bool, headers: &HeaderMap) -> Result<Admission> {
        // A foreign name that resolves to this machine is how a web site would read the page.
        let host = header_of(headers, header::HOST).unwrap_or("");
        if !host.parse().is_ok_and(|host: Authority| self.is_own_name(host.host())) {
            let words = "Unknown host name. Add it to `hosts` under [web].";
            return Ok(Admission::Refuse(StatusCode::FORBIDDEN, words));
        }
        let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, name)| name == host);
        if !header_of(headers, header::ORIGIN).is_none_or(is_own) {
            return Ok(Admission::Refuse(
                StatusCode::FORBIDDEN,
                "Requests from other sites are refused.",
            ));
        }
        // Past the limit no guess is tested, so that a lucky one learns nothing. A browser that
        // has had the page before carries its pass, and is not locked out.
        let cookies = header_of(headers, header::COOKIE).unwrap_or("");
        let is_locked_out = || {
            !cookies.contains(&self.pass)
                && self.locked_until().is_some_and(|until| Instant::now() < until)
        };
        let locked_out = Admission::Refuse(
            StatusCode::TOO_MANY_REQUESTS,
            "Too many wrong addresses. Wait a few seconds.",
        );
        if is_locked_out() {
            return Ok(locked_out);
        }
        let devices = self.store.devices().await?;
        let is_main = is_same(guess, &self.store.page_secret().await?);
        let is_ticket =
            self.store.ticket(clock::now().unix).await?.is_some_and(|own| is_same(guess, &own));
        // Other guesses may have come while the store was read.
        if is_locked_out() {
            return Ok(locked_out);
        } else if let Some(device) = devices.iter().find(|device| is_same(guess, &device.secret)) {
            return Ok(Admission::Admit(device.clone()));
        } else if !is_home || !(is_main || is_ticket) {
            if !is_main && self.guesses.check().is_err() {
                *self.locked_until() = Some(Instant::now() + LOCKOUT);
            }
            return Ok(Admission::Refuse(
                StatusCode::NOT_FOUND,
                "Open the whole address that panetap printed.",
            ));
        }
        if is_ticket {
            self.store.spend_ticket().await?;
        }
        let is_known = |device: &&Device| {
            if is_ticket { device.id == DESKTOP } else { cookies.contains(&device.secret) }
        };
        Ok(Admission::Lead(match devices.iter().find(is_known) {
            Some(device) => device.secret.clone(),
            None => self.store.add_device(is_ticket.then_some(DESKTOP), &name_of(headers)).await?,
        }))
    }

    fn locked_until(&self) -> MutexGuard<'_, Option<Instant>> {
        self.locked_until.lock().expect("no panic holds it")
    }

    fn is_own_name(&self, name: &str) -> bool {
        let mut names = LOOPBACK_NAMES.into_iter().chain(self.hosts.iter().map(String::as_str));
        name.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
            || names.any(|own| own.eq_ignore_ascii_case(name))
    }
}

fn name_of(headers: &HeaderMap) -> String {
    let agent = header_of(headers, header::USER_AGENT).unwrap_or("");
    let first = |names: &[&'static str]| names.iter().copied().find(|name| agent.contains(name));
    let browser = first(&BROWSERS).map(|name| if name == "Edg" { "Edge" } else { name });
    [browser, first(&SYSTEMS)].map(|name| name.unwrap_or("?")).join(" · ")
}

pub async fn admit(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path().trim_start_matches('/').to_owned();
    let (guess, rest) = path.split_once('/').unwrap_or((&path, ""));
    // Cookies go to every port of a host, so each is bound to a path that only its owner knows.
    let cookie = |text: &str| {
        [(header::SET_COOKIE, format!("{text}; Path=/{guess}; HttpOnly; SameSite=Lax"))]
    };
    let mut response = match guard.check(guess, rest.is_empty(), request.headers()).await {
        Ok(Admission::Admit(_)) if !path.contains('/') => {
            Redirect::to(&format!("/{guess}/")).into_response()
        }
        Ok(Admission::Admit(device)) => {
            request.extensions_mut().insert(device);
            (cookie(&guard.pass), next.run(request).await).into_response()
        }
        Ok(Admission::Lead(secret)) => {
            let own = cookie(&format!("device={secret}; Max-Age={YEAR_SECONDS}"));
            (own, Redirect::to(&format!("/{secret}/"))).into_response()
        }
        Ok(Admission::Refuse(status, words)) => (status, words).into_response(),
        Err(_) => {
            (StatusCode::SERVICE_UNAVAILABLE, "The state folder cannot be used.").into_response()
        }
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
