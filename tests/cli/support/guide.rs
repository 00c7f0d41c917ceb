//! A page with tabs, code, a table and prices, whose HTML and Markdown can be changed apart.

use super::{Reply, Site, page, prose};

pub const GUIDE: &str = "/guide/setup";
pub const GUIDE_MD: &str = "/guide/setup.md";

/// One stretch of the page, as HTML and as Markdown.
pub struct Stretch {
    pub html: String,
    pub markdown: String,
}

pub fn paragraph(text: &str) -> Stretch {
    Stretch {
        html: format!("<p>{text}</p>"),
        markdown: format!("{text}\n\n"),
    }
}

pub fn heading(text: &str) -> Stretch {
    Stretch {
        html: format!(
            "<h2 id={}>{text}</h2>",
            text.to_lowercase().replace(' ', "-")
        ),
        markdown: format!("## {text}\n\n"),
    }
}

pub fn code(text: &str) -> Stretch {
    Stretch {
        html: format!("<pre><code class=language-sh>{text}</code></pre>"),
        markdown: format!("```sh\n{text}\n```\n\n"),
    }
}

pub fn table() -> Stretch {
    let rows = [
        ("Shelf", "10", "$4"),
        ("Room", "200", "$12.50"),
        ("Nursery", "5,000", "$90"),
    ];
    let html: String = rows
        .map(|(plan, plants, price)| {
            format!("<tr><td>{plan}</td><td>{plants}</td><td>{price}</td></tr>")
        })
        .concat();
    let markdown: String = rows
        .map(|(plan, plants, price)| format!("| {plan} | {plants} | {price} |\n"))
        .concat();
    Stretch {
        html: format!("<table><tr><th>Plan</th><th>Plants</th><th>Price</th></tr>{html}</table>"),
        markdown: format!("| Plan | Plants | Price |\n|---|---|---|\n{markdown}\n"),
    }
}

/// What one tab holds.
pub fn tab(system: &str) -> Stretch {
    let tool = match system {
        "Linux" => "apt",
        "macOS" => "brew",
        _ => "winget",
    };
    joined([
        paragraph(&format!("On {system}, get it from the package manager.")),
        code(&format!("{tool} install greenhouse")),
    ])
}

pub fn tab_label(system: &str) -> String {
    format!("<button role=tab>{system}</button>")
}

pub fn tab_panel(system: &str) -> String {
    format!(
        "<div role=tabpanel{}>{}</div>",
        if system == "Linux" { "" } else { " hidden" },
        tab(system).html
    )
}

fn tabs() -> Stretch {
    let systems = ["Linux", "macOS", "Windows"];
    Stretch {
        html: format!(
            "<div role=tablist>{}</div>{}",
            systems.map(tab_label).concat(),
            systems.map(tab_panel).concat()
        ),
        markdown: systems
            .map(|system| format!("**{system}**\n\n{}", tab(system).markdown))
            .concat(),
    }
}

pub fn joined(stretches: impl IntoIterator<Item = Stretch>) -> Stretch {
    let (html, markdown) = stretches
        .into_iter()
        .map(|stretch| (stretch.html, stretch.markdown))
        .unzip();
    Stretch { html, markdown }
}

pub const TERMS: &str = "A trial lasts 30 days, and after that the starter plan costs $19 a month.";

pub fn guide() -> Stretch {
    joined([
        paragraph(&prose("opening", 3)),
        heading("Install"),
        tabs(),
        heading("Limits"),
        paragraph(TERMS),
        table(),
        code("greenhouse serve --port 8080"),
        heading("Care"),
        paragraph(&prose("care", 4)),
        paragraph(&prose("closing", 4)),
    ])
}

pub fn markdown(text: &str) -> Reply {
    Reply::new("text/markdown; charset=utf-8", text)
}

impl Site {
    /// [`Self::manual`] with the guide.
    pub fn guide() -> Self {
        Self::manual()
            .add_article(GUIDE, GUIDE)
            .with_guide(&guide())
    }

    /// Gives the guide other content, in both forms.
    pub fn with_guide(self, content: &Stretch) -> Self {
        let html = page(GUIDE);
        let (head, _) = html.split_once("<main>").unwrap();
        let html = format!(
            "{head}<main><h1>Setup</h1>{}</main></body></html>",
            content.html
        );
        self.set(GUIDE, Reply::html(html))
            .in_head(GUIDE, &format!("<link rel=alternate type=text/markdown href={GUIDE_MD}><script src=/theme.js></script>"))
            .set(GUIDE_MD, markdown(&format!("# Setup\n\n{}", content.markdown)))
    }

    pub fn cut_from_page(self, stretch: &Stretch) -> Self {
        self.edit(GUIDE, &stretch.html, "")
    }

    pub fn cut_from_mirror(self, stretch: &Stretch) -> Self {
        self.edit(GUIDE_MD, &stretch.markdown, "")
    }

    pub fn cut_from_both(self, stretch: &Stretch) -> Self {
        self.cut_from_page(stretch).cut_from_mirror(stretch)
    }

    /// Takes away the page's link to its mirror, and the entry in llms.txt.
    pub fn hide_mirror(self, path: &str) -> Self {
        self.edit(path, "rel=alternate", "rel=nothing").edit(
            "/llms.txt",
            &format!("- [x]({path}.md)\n"),
            "",
        )
    }

    /// Answers with a page's mirror when `wants_markdown` holds for the path and the `Accept` value.
    pub fn negotiating(
        self,
        wants_markdown: impl Fn(&str, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        let files = self.clone();
        self.hook(move |request, reply| {
            let path = if request.path == "/" {
                "/index.md".into()
            } else {
                format!("{}.md", request.path)
            };
            let mirror = files.answer(
                "http",
                &super::Request {
                    path,
                    ..request.clone()
                },
            );
            let is_given =
                mirror.status == 200 && wants_markdown(&request.path, request.header("accept"));
            if is_given { mirror } else { reply }.with("vary", "Accept")
        })
    }
}
