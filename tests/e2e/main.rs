//! The real binary against real tmux, real programs and stand-ins for the chat services.

#[macro_use]
mod support;

mod access;
mod answering;
mod claude_code;
mod codex_daemon;
mod commands;
mod configuration;
mod controls;
mod conversation;
mod doctor;
mod environment;
mod exec;
mod exec_streams;
mod faults;
mod files;
mod hang_ups;
mod hazards;
mod headless;
mod hooks;
mod hosts;
mod job_turns;
mod jobs;
mod laptop;
mod local;
mod macos;
mod manual;
mod mcp;
mod meaning;
mod message_kinds;
mod other_agents;
mod programs;
mod rules;
mod secrets;
mod services;
mod setup;
mod stored;
mod text;
mod threads;
mod turns;
mod undo_scope;
mod worktrees;
