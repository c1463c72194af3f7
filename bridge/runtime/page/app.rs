//! The state that the page's routes share.

use std::sync::Arc;

use super::cards::Cards;
use crate::runtime::Handles;
use crate::runtime::scheduler::Scheduler;

pub struct App {
    pub handles: Handles,
    pub scheduler: Arc<Scheduler>,
    pub cards: Arc<Cards>,
    /// The public key that a browser subscribes with, if there is Web Push.
    pub push_key: Option<String>,
}
