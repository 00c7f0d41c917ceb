//! The content pillar: Markdown forms, llms.txt, text density and usage signals.

pub mod density;
pub mod llms_txt;
pub mod markdown;
pub mod mirrors;
pub mod negotiation;
pub mod signals;
