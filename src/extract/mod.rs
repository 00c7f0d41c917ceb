//! What is worked out from a parsed page while its text is at hand. Nothing here fetches.

pub mod content;
pub mod declared;
pub mod extent;
pub mod headings;
pub mod offers;

/// Values of one kind that are kept of a page, where they give only advice. More would cost memory on every page.
pub const MAX_KEPT: usize = 50;
