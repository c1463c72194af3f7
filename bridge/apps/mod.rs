//! An app is a folder whose manifest declares tools. This module reads apps, and runs their tools.

pub mod arguments;
pub mod built_in;
mod catalog;
mod manifest;
pub mod run;
mod schema;
mod tool;

pub use catalog::Catalog;
pub use manifest::{MANIFEST, is_key};
pub use tool::Tool;
