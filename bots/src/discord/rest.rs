//! This module sends requests to Discord's REST API.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serenity::all::{CreateAllowedMentions, Http, HttpBuilder, HttpError};
use serenity::http::{ErrorResponse, Request};
use url::Url;

use crate::Failure;
use crate::act::{Upload, collect};
use crate::http::time_for;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const UNKNOWN_CHANNEL: isize = 10003;
const UNKNOWN_MESSAGE: isize = 10008;
const THREAD_ARCHIVED: isize = 50083;
const THREAD_LOCKED: isize = 160005;
pub(super) const ARCHIVED: &str = "the thread is archived";
pub(super) const NO_CHANNEL: &str =
    "check `channel`, and let the bot view it, send messages and attach files there";
pub(super) const BAD_TOKEN: &str = "the bot token was refused: reset it on the Bot page of the Developer Portal, and put it in `token` under [discord], or DISCORD_BOT_TOKEN";

pub(super) struct Rest {
    http: Http,
    client: reqwest::Client,
    token: SecretString,
    api_url: Option<Url>,
}

impl Rest {
    pub fn new(token: SecretString, api_url: Option<Url>) -> Result<Self, Failure> {
        let client = crate::http::client(REQUEST_TIMEOUT)?;
        Ok(Rest { http: build_http(&client, &token, api_url.as_ref()), client, token, api_url })
    }

    pub fn token(&self) -> &str {
        self.http.token()
    }

    /// Returns a new handle for the tasks that answer interactions, which must own theirs.
    pub fn new_http(&self) -> Http {
        build_http(&self.client, &self.token, self.api_url.as_ref())
    }

    pub async fn call<T: DeserializeOwned>(&self, request: Request<'_>) -> Result<T, Failure> {
        let response = match &self.api_url {
            None => self.http.request(request).await.map_err(failure)?,
            Some(_) => self.send(request, REQUEST_TIMEOUT).await?,
        };
        response.json().await.map_err(network_failure)
    }

    /// Sends a request that carries a file of `bytes` bytes, with a timeout that suits that size.
    pub async fn upload<T: DeserializeOwned>(
        &self,
        request: Request<'_>,
        bytes: u64,
    ) -> Result<T, Failure> {
        self.send(request, time_for(bytes)).await?.json().await.map_err(network_failure)
    }

    pub async fn download(&self, file: &Upload) -> Result<Vec<u8>, Failure> {
        let response = self.client.get(&file.source).timeout(time_for(file.size)).send().await;
        let response =
            response.and_then(reqwest::Response::error_for_status).map_err(network_failure)?;
        collect(response.bytes_stream()).await
    }

    /// Sends a request without serenity's rate limiter, which ignores a proxy and has one timeout
    /// for all requests. With its limiter switched off, serenity would drop a 429's delay.
    async fn send(
        &self,
        request: Request<'_>,
        limit: Duration,
    ) -> Result<reqwest::Response, Failure> {
        let method = request.method_ref().reqwest_method();
        let proxy = self.api_url.as_ref();
        let request = request.build(&self.client, self.token(), proxy.map(Url::as_str));
        let response =
            request.map_err(failure)?.timeout(limit).send().await.map_err(network_failure)?;
        if response.status() == 429 {
            let header =
                response.headers().get("retry-after").and_then(|v| v.to_str().ok()?.parse().ok());
            let body: serde_json::Value = response.json().await.unwrap_or_default();
            let seconds = body["retry_after"].as_f64().or(header).unwrap_or(1.0);
            return Err(Failure::RetryAfter(
                Duration::try_from_secs_f64(seconds).unwrap_or_default(),
            ));
        }
        if !response.status().is_success() {
            return Err(refusal(&ErrorResponse::from_response(response, method).await));
        }
        Ok(response)
    }
}

fn build_http(client: &reqwest::Client, token: &SecretString, api_url: Option<&Url>) -> Http {
    let builder = HttpBuilder::new(token.expose_secret()).client(client.clone());
    let builder = builder.default_allowed_mentions(CreateAllowedMentions::new());
    match api_url {
        Some(url) => builder.proxy(url.as_str()).ratelimiter_disabled(true).build(),
        None => builder.build(),
    }
}

fn failure(error: serenity::Error) -> Failure {
    match error {
        serenity::Error::Http(HttpError::UnsuccessfulRequest(response)) => refusal(&response),
        serenity::Error::Http(HttpError::Request(error)) => network_failure(error),
        serenity::Error::Http(HttpError::InvalidHeader(_)) => Failure::Fatal(BAD_TOKEN.into()),
        other => Failure::Temporary(other.to_string()),
    }
}

fn network_failure(error: reqwest::Error) -> Failure {
    Failure::Temporary(format!("a network error: {}", error.without_url()))
}

fn refusal(response: &ErrorResponse) -> Failure {
    let message = &response.error.message;
    match response.status_code.as_u16() {
        401 => Failure::Fatal(BAD_TOKEN.into()),
        _ if response.error.code == THREAD_ARCHIVED => Failure::Refused(ARCHIVED.into()),
        _ if [UNKNOWN_CHANNEL, THREAD_LOCKED].contains(&response.error.code) => Failure::ThreadGone,
        404 if response.error.code == UNKNOWN_MESSAGE => Failure::Gone,
        403 | 404 => Failure::Refused(format!("{message}: {NO_CHANNEL}")),
        status @ (429 | 500..) => Failure::Temporary(format!("the service answered {status}")),
        _ => Failure::Refused(message.clone()),
    }
}
