//! This module holds what runs beside an agent, in a process of its own: its hooks, its MCP server,
//! and the driver of a headless agent. Each reaches the bridge through the control socket.

mod claude;
mod client;
pub mod drive;
pub mod hook;
pub mod install;
pub mod mcp;
pub mod missed;
pub mod register;
pub mod tools;
