//! A healthy site, and ways to spoil it. `{origin}` in any text stands for the site's address.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Reply, Request, Server};

const LINKS: &str = r#"</llms.txt>; rel="describedby", </.well-known/api-catalog>; rel="api-catalog", </index.md>; rel="alternate"; type="text/markdown""#;
pub const JSON_LD: &str =
    r#"{"@context":"https://schema.org","@type":"Organization","sameAs":["https://a.example/x"]}"#;

type Hook = Arc<dyn Fn(&Request, Reply) -> Reply + Send + Sync>;

/// A page that passes every check.
pub fn page(path: &str) -> String {
    let text = "This page tells what the plant shop sells, and how it delivers. ".repeat(6);
    format!(
        r#"<!doctype html>
<html><head><title>Page {path}</title>
<link rel="canonical" href="{{origin}}{path}">
<script type="application/ld+json">{JSON_LD}</script>
</head><body><nav><a href="/">Home</a></nav>
<main><h1>About {path}</h1><p>{text}</p></main></body></html>"#
    )
}

#[derive(Clone)]
pub struct Site {
    routes: BTreeMap<String, Reply>,
    hooks: Vec<Hook>,
    named: Option<String>,
}

impl Site {
    /// The root, `/pricing` and `/docs`, with every file that the score asks for.
    pub fn healthy() -> Self {
        let routes = [
            (
                "/",
                Reply::html(page("/"))
                    .with("link", LINKS)
                    .with("cache-control", "public, max-age=60"),
            ),
            (
                "/robots.txt",
                Reply::text("User-agent: *\nAllow: /\nSitemap: {origin}/sitemap.xml\n"),
            ),
            (
                "/sitemap.xml",
                Reply::new(
                    "application/xml",
                    "<?xml version=\"1.0\"?>\n<urlset><url><loc>{origin}/</loc></url></urlset>",
                ),
            ),
            (
                "/llms.txt",
                Reply::text("# Shop\n\n- [Home]({origin}/index.md)\n"),
            ),
            (
                "/index.md",
                Reply::new("text/markdown; charset=utf-8", "# Shop\n\nPlants.\n"),
            ),
            (
                "/.well-known/api-catalog",
                Reply::new(
                    "application/linkset+json",
                    r#"{"linkset":[{"anchor":"/","item":[{"href":"/api"}]}]}"#,
                ),
            ),
        ];
        Self {
            routes: routes.map(|(path, reply)| (path.to_owned(), reply)).into(),
            hooks: Vec::new(),
            named: None,
        }
        .add("/pricing")
        .add("/docs")
    }

    /// Adds a healthy page that is listed and linked.
    pub fn add(self, path: &str) -> Self {
        self.set(path, Reply::html(page(path)))
            .list(path)
            .link("/", path)
    }

    pub fn add_many(self, prefix: &str, number: usize) -> Self {
        let paths: Vec<String> = (0..number).map(|n| format!("{prefix}{n}")).collect();
        let entries: String = paths
            .iter()
            .map(|path| format!("<url><loc>{{origin}}{path}</loc></url>"))
            .collect();
        let links: String = paths
            .iter()
            .map(|path| format!(r#"<a href="{path}">x</a>"#))
            .collect();
        let site = paths
            .iter()
            .fold(self, |site, path| site.set(path, Reply::html(page(path))));
        site.edit("/sitemap.xml", "</urlset>", &format!("{entries}</urlset>"))
            .edit("/", "</nav>", &format!("{links}</nav>"))
    }

    /// Takes a page away, with its link and its sitemap entry.
    pub fn remove_cleanly(self, path: &str) -> Self {
        self.remove(path)
            .edit(
                "/sitemap.xml",
                &format!("<url><loc>{{origin}}{path}</loc></url>"),
                "",
            )
            .unlink(path)
    }

    pub fn list(self, path: &str) -> Self {
        self.edit(
            "/sitemap.xml",
            "</urlset>",
            &format!("<url><loc>{{origin}}{path}</loc></url></urlset>"),
        )
    }

    pub fn link(self, from: &str, to: &str) -> Self {
        self.edit(from, "</nav>", &format!(r#"<a href="{to}">x</a></nav>"#))
    }

    pub fn unlink(self, path: &str) -> Self {
        self.edit("/", &format!(r#"<a href="{path}">x</a>"#), "")
    }

    pub fn set(mut self, path: &str, reply: Reply) -> Self {
        self.routes.insert(path.into(), reply);
        self
    }

    pub fn remove(mut self, path: &str) -> Self {
        self.routes.remove(path).unwrap();
        self
    }

    pub fn map(mut self, path: &str, change: impl FnOnce(Reply) -> Reply) -> Self {
        let reply = self.routes.remove(path).unwrap();
        self.set(path, change(reply))
    }

    #[track_caller]
    pub fn edit(mut self, path: &str, from: &str, to: &str) -> Self {
        let reply = self.routes.get_mut(path).unwrap();
        let text = String::from_utf8(std::mem::take(&mut reply.body)).unwrap();
        super::assert_has(&text, from);
        reply.body = text.replace(from, to).into();
        self
    }

    pub fn in_head(self, path: &str, markup: &str) -> Self {
        self.edit(path, "</head>", &format!("{markup}</head>"))
    }

    pub fn in_main(self, path: &str, markup: &str) -> Self {
        self.edit(path, "</main>", &format!("{markup}</main>"))
    }

    pub fn json_ld(self, path: &str, block: &str) -> Self {
        self.edit(path, JSON_LD, block)
    }

    pub fn without_h1(self, path: &str) -> Self {
        self.edit(path, "h1>", "div>")
    }

    pub fn robots(self, groups: &str) -> Self {
        self.set(
            "/robots.txt",
            Reply::text(format!("{groups}\nSitemap: {{origin}}/sitemap.xml\n")),
        )
    }

    /// Replaces a header of the root.
    pub fn root_header(self, name: &str, value: &str) -> Self {
        self.map("/", |root| root.without(name).with(name, value))
    }

    /// Lets `change` replace any answer.
    pub fn hook(
        mut self,
        change: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static,
    ) -> Self {
        self.hooks.push(Arc::new(change));
        self
    }

    /// Makes the site name this address in place of its own, as a preview names production.
    pub fn naming(self, origin: &str) -> Self {
        Self {
            named: Some(origin.into()),
            ..self
        }
    }

    /// Moves the pages and files below a prefix.
    pub fn under(mut self, prefix: &str) -> Self {
        let moved = |text: &str| {
            text.replace("{origin}", &format!("{{origin}}{prefix}"))
                .replace("href=\"/", &format!("href=\"{prefix}/"))
        };
        let routes = std::mem::take(&mut self.routes)
            .into_iter()
            .map(|(path, mut reply)| {
                reply.body = moved(&String::from_utf8_lossy(&reply.body)).into();
                reply
                    .headers
                    .iter_mut()
                    .for_each(|(_, value)| *value = value.replace("</", &format!("<{prefix}/")));
                (format!("{prefix}{path}"), reply)
            });
        Self {
            routes: routes.collect(),
            ..self
        }
    }

    pub fn answer(&self, scheme: &str, request: &Request) -> Reply {
        let reply = self
            .routes
            .get(&request.path)
            .cloned()
            .unwrap_or_else(|| Reply::status(404));
        let origin = self
            .named
            .clone()
            .unwrap_or_else(|| format!("{scheme}://{}", request.header("host")));
        filled(
            self.hooks
                .iter()
                .fold(reply, |reply, hook| hook(request, reply)),
            &origin,
        )
    }

    pub fn serve(self) -> Server {
        Server::start(move |request| self.answer("http", request))
    }

    pub fn serve_tls(self, config: Arc<rustls::ServerConfig>) -> Server {
        Server::start_on("127.0.0.1", Some(config), move |request| {
            self.answer("https", request)
        })
    }

    /// Writes the site as a build would, with its root's headers in `_headers`.
    pub fn write(&self, folder: &Path) {
        let (mut headers, mut redirects) = (String::new(), String::new());
        for (path, reply) in &self.routes {
            if let Some((_, to)) = reply
                .headers
                .iter()
                .find(|(name, _)| name == "location")
                .filter(|_| reply.status == 301)
            {
                redirects += &format!("{path} {to} 301\n");
                continue;
            }
            let is_page = reply.headers.iter().any(|(_, value)| value == "text/html")
                && !path.ends_with(".html");
            let file = folder.join(format!(
                "{}{}",
                &path[1..],
                if path.ends_with('/') {
                    "index.html"
                } else if is_page {
                    ".html"
                } else {
                    ""
                }
            ));
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(
                file,
                filled(
                    reply.clone(),
                    self.named.as_deref().unwrap_or(super::PRODUCTION),
                )
                .body,
            )
            .unwrap();
            if path == "/" || path.ends_with("api-catalog") {
                headers += &format!(
                    "{path}\n{}",
                    reply
                        .headers
                        .iter()
                        .map(|(name, value)| format!("  {name}: {value}\n"))
                        .collect::<String>()
                );
            }
        }
        std::fs::write(folder.join("_headers"), headers).unwrap();
        if !redirects.is_empty() {
            std::fs::write(folder.join("_redirects"), redirects).unwrap();
        }
    }
}

fn filled(mut reply: Reply, origin: &str) -> Reply {
    if let Ok(text) = std::str::from_utf8(&reply.body) {
        reply.body = text.replace("{origin}", origin).into();
    }
    reply
        .headers
        .iter_mut()
        .for_each(|(_, value)| *value = value.replace("{origin}", origin));
    reply
}
