//! Two snapshots side by side: which page is which, and how their blocks align. It decides nothing.

pub mod code_layout;
pub mod identity;
pub mod likeness;
pub mod page_diff;
pub mod pairing;
pub mod readings;
pub mod side;
pub mod symbols;
pub mod unsteady;
pub mod versions;
