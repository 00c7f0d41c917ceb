//! Plumbing that every stage may use. It knows nothing of sites or reports.

pub mod digest;
pub mod encoding;
pub mod environment;
pub mod escape;
pub mod files;
pub mod git;
pub mod json_value;
pub mod limits;
pub mod lock;
pub mod product;
pub mod redaction;
pub mod scratch;
pub mod serialization;
pub mod spool;
pub mod text;
pub mod thresholds;
