//! Each format is a function of the report. A stored report may be forged, so every string in it is escaped.

mod alerts;
pub mod annotations;
mod audit;
mod causes;
mod digest;
pub mod fix;
pub mod gitlab;
mod history;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod readings;
pub mod sarif;
pub mod terminal;
mod verdict;
pub mod view;
