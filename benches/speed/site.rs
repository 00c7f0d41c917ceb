//! A generated documentation site: pages with navigation, prose, code and tables, each with a Markdown mirror.

use std::path::Path;

use anyhow::Result;

pub const ORIGIN: &str = "https://example.com";

#[derive(Clone, Copy)]
pub struct Shape {
    /// Of a page, without its menu. Its mirror has all of its text.
    pub bytes: usize,
    /// Links to the pages that follow it.
    pub neighbours: usize,
    /// Links that are the same on every page.
    pub menu: usize,
}

pub const FULL: Shape = Shape {
    bytes: 50_000,
    neighbours: 30,
    menu: 0,
};
pub const SMALL: Shape = Shape {
    bytes: 4_000,
    ..FULL
};
/// One section of text.
pub const TINY: Shape = Shape { bytes: 0, ..FULL };

const WORDS: &str = "the a plant needs water light soil and grows in its pot when you keep it near window each week leaves roots spring café season careful drainage";

fn path(page: usize) -> String {
    if page == 0 {
        "/index".into()
    } else {
        format!("/section-{}/page-{page}", page % 20)
    }
}

fn url_path(page: usize) -> String {
    if page == 0 {
        "/".into()
    } else {
        path(page) + ".html"
    }
}

/// Writes the site, and returns the path of each page and mirror.
pub fn write(folder: &Path, origin: &str, pages: usize, shape: Shape) -> Result<Vec<String>> {
    (0..20).try_for_each(|section| {
        std::fs::create_dir_all(folder.join(format!("section-{section}")))
    })?;
    let save = |path: &str, text: String| std::fs::write(folder.join(&path[1..]), text);
    for page in 0..pages {
        let (html, markdown) = texts(origin, page, pages, shape);
        save(&format!("{}.html", path(page)), html)?;
        save(&format!("{}.md", path(page)), markdown)?;
    }
    for asset in ["/site.css", "/site.js"] {
        save(asset, String::new())?;
    }
    let entries: String = (0..pages)
        .map(|page| format!("<url><loc>{origin}{}</loc></url>\n", url_path(page)))
        .collect();
    save(
        "/sitemap.xml",
        format!(
            "<?xml version=\"1.0\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{entries}</urlset>\n"
        ),
    )?;
    let links: String = (0..pages.min(1_000))
        .map(|page| {
            format!(
                "- [Page {page}]({origin}{}.md): about page {page}\n",
                path(page)
            )
        })
        .collect();
    save(
        "/llms.txt",
        format!("# Plant care\n\n> A generated manual.\n\n## Pages\n\n{links}"),
    )?;
    save(
        "/robots.txt",
        format!("User-agent: *\nDisallow: /private\nSitemap: {origin}/sitemap.xml\n"),
    )?;
    Ok((0..pages)
        .flat_map(|page| [url_path(page), path(page) + ".md"])
        .collect())
}

fn texts(origin: &str, page: usize, pages: usize, shape: Shape) -> (String, String) {
    let (mut random, words): (_, Vec<&str>) = (
        fastrand::Rng::with_seed(page as u64),
        WORDS.split(' ').collect(),
    );
    let mut prose = |length: usize| {
        (0..length)
            .map(|_| words[random.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let link = |to: usize| {
        format!(
            r#"<li class="sidebar-item"><a class="sidebar-link" href="{}">Page {to}</a></li>"#,
            url_path(to)
        )
    };
    let mut html = format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Page {page}</title><meta name="description" content="About page {page}">
<link rel="canonical" href="{origin}{}"><link rel="alternate" type="text/markdown" href="{}.md"><link rel="stylesheet" href="/site.css">
<script type="application/ld+json">{{"@context":"https://schema.org","@type":"WebPage","name":"Page {page}","sameAs":["https://a.example/x"]}}</script>
<script src="/site.js" defer></script></head><body><nav><ul>{}</ul></nav><main><h1>Page {page}</h1>
"#,
        url_path(page),
        path(page),
        (1..=shape.neighbours)
            .map(|step| link((page + step) % pages))
            .collect::<String>(),
    );
    let mut markdown = format!("# Page {page}\n\n");
    for part in 1.. {
        if html.len() >= shape.bytes && part > 1 {
            break;
        }
        let [title, first, strong, second, code, cell] = [3, 70, 2, 60, 6, 4].map(&mut prose);
        html += &format!(
            r#"<section class="content-section"><h2 id="part-{part}" class="heading">{title}</h2>
<p class="prose">{first} <strong>{strong}</strong> &amp; more.</p><p class="prose">{second}.</p>
<pre class="highlight"><code class="language-sh"><span class="token command">care</span> <span class="token string">{code}</span></code></pre>
<table class="data"><tr><th>Name</th><th>Use</th></tr><tr><td>{strong}</td><td>{cell}</td></tr></table></section>
"#
        );
        // As writers do, so that the two forms are not the same bytes.
        let wrapped = second.replace(" in ", "\nin ");
        markdown += &format!(
            "## {title}\n\n{first} **{strong}** & more.\n\n{wrapped}.\n\n```sh\ncare {code}\n```\n\n| Name | Use |\n|---|---|\n| {strong} | {cell} |\n\n"
        );
    }

    let menu: String = (0..shape.menu).map(link).collect();
    let html = html.replacen("</ul></nav>", &format!("{menu}</ul></nav>"), 1);
    (
        html + "<p>Was this page of any help to you?</p></main></body></html>\n",
        markdown,
    )
}

/// Takes out the mirrors, the links to them, and llms.txt.
pub fn keep_only_html(folder: &Path, pages: usize) -> Result<()> {
    for page in 0..pages {
        let file = |extension: &str| folder.join(format!("{}.{extension}", &path(page)[1..]));
        let html = std::fs::read_to_string(file("html"))?;
        std::fs::write(file("html"), html.replace(r#"rel="alternate""#, ""))?;
        std::fs::remove_file(file("md"))?;
    }
    Ok(std::fs::remove_file(folder.join("llms.txt"))?)
}

/// Changes one page and its mirror, and loses nothing.
pub fn reword_a_page(folder: &Path) -> Result<()> {
    for (extension, before, added) in [
        ("html", "<section", "<p>Feed it once a month in summer.</p>"),
        ("md", "## ", "Feed it once a month in summer.\n\n"),
    ] {
        let file = folder.join(format!("{}.{extension}", &path(7)[1..]));
        let text = std::fs::read_to_string(&file)?;
        std::fs::write(file, text.replacen(before, &format!("{added}{before}"), 1))?;
    }
    Ok(())
}

/// A root with this many paragraphs of this many words. With `is_reworded`, no block of its mirror equals the page's.
pub fn write_one_page(folder: &Path, blocks: usize, words: usize, is_reworded: bool) -> Result<()> {
    let (mut random, known): (_, Vec<&str>) =
        (fastrand::Rng::with_seed(1), WORDS.split(' ').collect());
    let (mut html, mut markdown) = (String::new(), String::new());
    for block in 0..blocks {
        let text: Vec<&str> = (0..words)
            .map(|_| known[random.usize(..known.len())])
            .collect();
        html += &format!("<p>{block} {}</p>\n", text.join(" "));
        markdown += &format!(
            "{block} {} {}\n\n",
            text.join(" "),
            if is_reworded { "too" } else { "" }
        );
    }
    std::fs::create_dir_all(folder)?;
    std::fs::write(
        folder.join("index.html"),
        format!("<!doctype html><meta charset=utf-8><main><h1>Long</h1>{html}</main>"),
    )?;
    Ok(std::fs::write(
        folder.join("index.md"),
        format!("# Long\n\n{markdown}"),
    )?)
}
