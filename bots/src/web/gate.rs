//! This module decides which requests reach the page. Any site that the user visits can send some.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use subtle::ConstantTimeEq;

const WRONG_GUESSES_A_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();
const LOCKOUT: Duration = Duration::from_secs(6);
const LOOPBACK_NAMES: [&str; 2] = ["localhost", "[::1]"];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

pub(super) struct Gate {
    secret: String,
    hosts: Vec<String>,
    guesses: DefaultDirectRateLimiter,
    locked_until: Mutex<Option<Instant>>,
    /// The cookie of a browser that has had the page. It only lifts the lockout.
    pass: String,
}

impl Gate {
    pub fn new(secret: String, hosts: Vec<String>) -> Self {
        let guesses = RateLimiter::direct(Quota::per_minute(WRONG_GUESSES_A_MINUTE));
        let pass = format!("panetap={:032x}", rand::random::<u128>());
        Gate { secret, hosts, guesses, locked_until: Mutex::default(), pass }
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    fn check(&self, path: &str, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let get = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or(""));
        // A foreign name that resolves to this machine is how a web site would read the page.
        let host = get(header::HOST).unwrap_or("");
        if !host.parse().is_ok_and(|host: Authority| self.is_own_name(host.host())) {
            return Err((
                StatusCode::FORBIDDEN,
                "Unknown host name. Add it to `hosts` under [web].",
            ));
        }
        let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, name)| name == host);
        if !get(header::ORIGIN).is_none_or(is_own) {
            return Err((StatusCode::FORBIDDEN, "Requests from other sites are refused."));
        }
        // Past the limit no guess is tested, so that a lucky one learns nothing. A browser that
        // has had the page before carries its pass, and is not locked out.
        let mut locked_until = self.locked_until.lock().expect("no panic holds it");
        let has_pass = get(header::COOKIE).is_some_and(|cookies| cookies.contains(&self.pass));
        if locked_until.is_some_and(|until| Instant::now() < until) && !has_pass {
            return Err((
                StatusCode::TOO_MANY_REQUESTS,
                "Too many wrong addresses. Wait a few seconds.",
            ));
        }
        let guess = path.split('/').nth(1).unwrap_or("");
        if guess.as_bytes().ct_eq(self.secret.as_bytes()).into() {
            return Ok(());
        }
        if self.guesses.check().is_err() {
            *locked_until = Some(Instant::now() + LOCKOUT);
        }
        Err((StatusCode::NOT_FOUND, "Open the whole address that panetap printed."))
    }

    fn is_own_name(&self, name: &str) -> bool {
        let mut names = LOOPBACK_NAMES.into_iter().chain(self.hosts.iter().map(String::as_str));
        name.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
            || names.any(|own| own.eq_ignore_ascii_case(name))
    }
}

pub(super) async fn guard(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let mut response = match gate.check(request.uri().path(), request.headers()) {
        Ok(()) => {
            let cookie = format!("{}; Path=/{}/; HttpOnly; SameSite=Lax", gate.pass, gate.secret);
            ([(header::SET_COOKIE, cookie)], next.run(request).await).into_response()
        }
        Err(refusal) => refusal.into_response(),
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
