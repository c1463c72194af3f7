//! A plain client of `panetap mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::{DEADLINE, Stopped, World};

pub struct Client {
    server: Stopped,
    output: Receiver<Value>,
    pub id: u32,
    pub instructions: Value,
}

impl Client {
    pub fn start(world: &World) -> Self {
        Client::with(world, &[])
    }

    pub fn with(world: &World, flags: &[&str]) -> Self {
        std::fs::create_dir_all(world.path("app")).unwrap();
        let mut command = world.panetap(&[&["mcp"], flags].concat());
        command.current_dir(world.path("app")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, output) = channel();
        std::thread::spawn(move || {
            lines
                .map(|line| serde_json::from_str(&line).unwrap())
                .try_for_each(|own| sender.send(own))
        });
        let mut client =
            Client { output, server: Stopped(server), id: 0, instructions: Value::Null };
        let info = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        client.request("initialize", hello);
        client.instructions = client.result()["instructions"].take();
        client.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    pub fn write(&mut self, line: impl std::fmt::Display) {
        writeln!(self.server.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) {
        self.id += 1;
        self.write(json!({ "jsonrpc": "2.0", "id": self.id, "method": method, "params": params }));
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> &mut Self {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, field: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        loop {
            let message = self.output.recv_timeout(DEADLINE).expect("a message of the server");
            if message[field] == value {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn result(&mut self) -> Value {
        let response = self.wait_for("id", self.id);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    /// Calls a tool, and gives its structured result or error.
    #[track_caller]
    pub fn get(&mut self, name: &str, arguments: Value) -> Value {
        self.call(name, arguments).result()["structuredContent"].take()
    }

    pub fn names(&mut self) -> Vec<String> {
        self.request("tools/list", json!({}));
        let name = |tool: &Value| tool["name"].as_str().unwrap().to_owned();
        self.result()["tools"].as_array().unwrap().iter().map(name).collect()
    }
}
