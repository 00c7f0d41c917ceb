//! What a baseline makes a crawl ask for, so that both sides have looked at the same things.

pub mod known_urls;
pub mod saved_sample;
pub mod widening;
