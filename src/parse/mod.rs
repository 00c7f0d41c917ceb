//! One file for each format: bytes in, facts out. Nothing here does I/O.

pub mod cache_control;
#[cfg(test)]
mod corpus_tests;
pub mod html;
pub mod instructions;
pub mod inventory;
pub mod json;
pub mod json_ld;
pub mod link_header;
pub mod linkset;
pub mod llms_txt;
pub mod manifests;
pub mod markdown;
pub mod mcp;
pub mod media_type;
pub mod openapi;
pub mod prices;
pub mod robots;
pub mod signals;
pub mod sitemap;
pub mod yaml;
