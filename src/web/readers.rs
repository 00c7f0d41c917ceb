//! How real agents ask for a page, and where they stop reading. docs/what-agents-read.md has the sources.

/// Asks for Markdown and nothing else. No agent that we know does so, and every server that negotiates answers it.
pub const ONLY_MARKDOWN: &str = "text/markdown";

pub const REFUSING_MARKDOWN: &str = "text/html, text/markdown;q=0";

const BROWSER: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

#[derive(Debug)]
pub struct Reader {
    /// As `--as` takes it.
    pub id: &'static str,
    pub name: &'static str,
    pub accept: &'static str,
    /// It follows a page's link to its Markdown.
    pub follows_alternate: bool,
    /// How many characters of Markdown or converted text it reads at a time, where that is known.
    pub stops_at: Option<usize>,
}

impl Reader {
    pub fn prefers_markdown(&self) -> bool {
        self.accept.starts_with(ONLY_MARKDOWN)
    }
}

const fn reader(
    id: &'static str,
    name: &'static str,
    accept: &'static str,
    stops_at: Option<usize>,
) -> Reader {
    Reader {
        id,
        name,
        accept,
        follows_alternate: false,
        stops_at,
    }
}

/// The first gives Markdown and HTML the same weight, so it is the hardest for a server to answer rightly.
pub const READERS: &[Reader] = &[
    reader(
        "claude-code",
        "Claude Code",
        "text/markdown, text/html, */*",
        Some(100_000),
    ),
    reader(
        "cursor",
        "Cursor",
        "text/markdown, text/plain;q=0.9, */*;q=0.8",
        None,
    ),
    reader(
        "opencode",
        "OpenCode",
        "text/markdown;q=1.0, text/x-markdown;q=0.9, text/plain;q=0.8, text/html;q=0.7, */*;q=0.1",
        Some(51_200),
    ),
    reader("gemini-cli", "Gemini CLI", "*/*", Some(250_000)),
    Reader {
        follows_alternate: true,
        ..reader("codex", "Codex", BROWSER, None)
    },
    reader("copilot", "Copilot in VS Code", BROWSER, None),
    reader("mcp-fetch", "MCP fetch", "*/*", Some(5_000)),
];

/// What a limit is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Characters of the whole page as Markdown, its navigation included.
    Converted,
    /// Bytes of HTML.
    Html,
    /// Characters of the page's mirror.
    Mirror,
}

#[derive(Debug)]
pub struct Limit {
    pub form: Form,
    pub size: usize,
    /// Completes "Agents that stop at …".
    pub name: &'static str,
}

/// Where the first agents stop in any text.
pub const FIRST_STOP: usize = 50_000;

/// A stored page has a cutoff for each, in this order.
pub const LIMITS: [Limit; 4] = [
    Limit {
        form: Form::Converted,
        size: FIRST_STOP,
        name: "50,000 characters",
    },
    Limit {
        form: Form::Converted,
        size: 100_000,
        name: "100,000 characters",
    },
    Limit {
        form: Form::Html,
        size: 100_000,
        name: "100 KB of HTML",
    },
    Limit {
        form: Form::Mirror,
        size: FIRST_STOP,
        name: "50,000 characters of its Markdown",
    },
];
