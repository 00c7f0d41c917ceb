//! The `Content-Type` field, read leniently: a wrong one is a finding, not an error.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MediaType {
    /// Type and subtype in lower case; empty when none is declared.
    pub essence: String,
    pub charset: Option<String>,
}

impl MediaType {
    pub fn parse(field: &str) -> Self {
        let mut parts = field.split([';', ',']);
        let essence = parts.next().unwrap_or_default().trim().to_ascii_lowercase();
        let charset = parts
            .filter_map(|part| part.split_once('='))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"));
        Self {
            essence,
            charset: charset.map(|(_, value)| value.trim().trim_matches('"').to_owned()),
        }
    }

    pub fn is_html(&self) -> bool {
        matches!(self.essence.as_str(), "text/html" | "application/xhtml+xml")
    }

    pub fn is_markdown(&self) -> bool {
        matches!(self.essence.as_str(), "text/markdown" | "text/x-markdown")
    }
}
