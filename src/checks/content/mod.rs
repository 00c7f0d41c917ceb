//! The content pillar: Markdown forms, llms.txt, text density and usage signals.

pub mod density;
pub mod drift;
pub mod llms_full;
pub mod llms_index;
pub mod llms_txt;
pub mod markdown;
pub mod mirror_links;
pub mod mirrors;
pub mod negotiation;
pub mod page_negotiation;
pub mod parity;
pub mod reach;
pub mod serving;
pub mod signals;
pub mod symbols;
