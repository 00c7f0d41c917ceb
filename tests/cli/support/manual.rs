//! A fuller site: pages with text of their own and mirrors, llms.txt that lists those, and an API.

use serde_json::{Value, json};

use super::{Reply, Site, page};

const WORDS: &str = "fern fig moss ivy palm cactus orchid basil water light shade soil clay root leaf stem bloom seed prune mist \
                     repot feed drain grow rest wilt spring winter window shelf weekly gently rarely north warm damp";

/// Sentences that no other seed gives.
pub fn prose(seed: &str, sentences: usize) -> String {
    let number = seed.bytes().fold(7_u64, |sum, byte| {
        sum.wrapping_mul(131).wrapping_add(byte.into())
    });
    let (mut random, words): (_, Vec<&str>) =
        (fastrand::Rng::with_seed(number), WORDS.split(' ').collect());
    let mut sentence = || {
        (0..12)
            .map(|_| words[random.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(" ")
            + "."
    };
    (0..sentences)
        .map(|_| sentence())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A healthy page at `path`, whose title and text are those of `topic`.
pub fn article(path: &str, topic: &str) -> String {
    let html = page(path);
    let (head, _) = html.split_once("<main>").unwrap();
    format!(
        "{head}<main><h1>On {topic}</h1>\n<p>{}</p></main></body></html>",
        prose(topic, 12)
    )
}

pub fn api(paths: &Value) -> Reply {
    Reply::json(
        json!({ "openapi": "3.1.0", "info": { "contact": { "email": "help@example.com" } }, "paths": paths }),
    )
}

pub fn post(is_guarded: bool) -> Value {
    let security = if is_guarded {
        json!([{ "oauth": ["write"] }])
    } else {
        json!([])
    };
    json!({ "post": { "summary": "Do it", "security": security } })
}

impl Site {
    pub fn manual() -> Self {
        let site = Self::healthy().set("/openapi.json", api(&json!({ "/api/note": post(true) })));
        ["/guide/water", "/guide/light", "/guide/soil"]
            .iter()
            .fold(site, |site, path| site.add_article(path, path))
    }

    /// Adds a page that is linked and listed, with its mirror in llms.txt.
    pub fn add_article(self, path: &str, topic: &str) -> Self {
        let mirror = Reply::new(
            "text/markdown; charset=utf-8",
            format!("# On {topic}\n\n{}\n", prose(topic, 12)),
        );
        self.add(path)
            .set(path, Reply::html(article(path, topic)))
            .in_head(
                path,
                &format!("<link rel=alternate type=text/markdown href={path}.md>"),
            )
            .set(&format!("{path}.md"), mirror)
            .in_llms_txt(&format!("{path}.md"))
    }

    /// Takes an article away, with its mirror and everything that names either.
    pub fn remove_article(self, path: &str) -> Self {
        self.remove_cleanly(path)
            .remove(&format!("{path}.md"))
            .edit("/llms.txt", &format!("- [x]({path}.md)\n"), "")
    }

    /// Gives an article of [`Self::manual`] a new path. The links follow, and nothing redirects.
    pub fn move_article(self, from: &str, to: &str) -> Self {
        self.remove_article(from).add_article(to, from)
    }

    /// As a server's rule, and as a line of `_redirects` for a build.
    pub fn redirect(self, from: &str, to: &str) -> Self {
        self.set(from, Reply::redirect(to).code(301))
    }

    pub fn in_llms_txt(self, path: &str) -> Self {
        self.edit("/llms.txt", "- [Home]", &format!("- [x]({path})\n- [Home]"))
    }
}
