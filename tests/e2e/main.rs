//! The real binary against real tmux, real programs and stand-ins for the chat services.

#[macro_use]
mod support;

mod access;
mod agent_commands;
mod agent_settings;
mod alarms;
mod answering;
mod claude_code;
mod codex_daemon;
mod commands;
mod configuration;
mod controls;
mod conversation;
mod desk;
#[cfg(target_os = "linux")]
mod desktop;
mod doctor;
mod environment;
mod exec;
mod exec_streams;
mod expected_runs;
mod faults;
mod files;
mod focus;
mod following;
mod fuzz;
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
mod old_conversations;
mod other_agents;
mod page;
mod popups;
mod programs;
mod replies;
mod rules;
mod run_again;
mod screen_agents;
mod secrets;
mod services;
mod setup;
mod steering;
mod stored;
mod suggestions;
mod text;
mod threads;
mod transcript_faults;
mod turns;
#[cfg(target_os = "linux")]
mod ubuntu;
mod undo_scope;
mod voice;
mod waiting;
mod worktrees;
