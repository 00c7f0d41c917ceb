//! Statements about how content may be used: Content-Signal and Content-Usage.

/// Each use that a value allows or refuses for the whole site, under its Content-Signal name.
pub fn parse(value: &str) -> Vec<(&'static str, bool)> {
    let value = value.trim();
    let list = match value.split_once([' ', '\t']) {
        Some(("/", list)) => list,
        // A statement about one path cannot contradict one about the site.
        _ if value.starts_with('/') => return Vec::new(),
        _ => value,
    };
    let mut statements: Vec<(&str, bool)> = Vec::new();
    for (key, answer) in list
        .split(',')
        .filter_map(|member| member.split(';').next()?.split_once('='))
    {
        let usage = match key.trim().to_ascii_lowercase().as_str() {
            "search" => "search",
            "ai-train" | "train-ai" => "ai-train",
            "ai-input" | "ai-use" => "ai-input",
            _ => continue,
        };
        statements.retain(|(earlier, _)| *earlier != usage);
        match answer.trim().to_ascii_lowercase().as_str() {
            "yes" | "y" => statements.push((usage, true)),
            "no" | "n" => statements.push((usage, false)),
            _ => {}
        }
    }
    statements
}
