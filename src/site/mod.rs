//! Reads a site and other sources, writes questions from them, and follows the links in replies.

mod address;
mod crawl;
mod extract;
mod knowledge;
mod links;
mod questions;

pub use address::{acts, is_same_site};
pub use crawl::{Unread, Visitor, crawl, script};
pub use extract::{Document, Format};
pub use knowledge::Knowledge;
pub use links::{LinkChecker, links_in};
pub use questions::{Questions, SiteQuestion, write_questions};

fn words() -> &'static crate::language::Site {
    &crate::language::any().site
}
