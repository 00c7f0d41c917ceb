//! The process's environment.

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// The running workflow's file, from the repository's root.
pub fn workflow_file() -> Option<String> {
    let reference = variable("GITHUB_WORKFLOW_REF")?;
    Some(
        reference[reference.find(".github/workflows/")?..]
            .split('@')
            .next()?
            .to_owned(),
    )
}
