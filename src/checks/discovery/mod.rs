//! The discovery pillar: robots.txt, and what the root advertises.

pub mod catalog;
pub mod links;
pub mod robots;
