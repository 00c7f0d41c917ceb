//! Plain HTML pages with nothing for agents, and the files of a directory.

use std::collections::BTreeMap;

use super::Project;

pub const AT_EXAMPLE: &str = "--production-url https://example.com";
const ORGANIZATION: &str = r#"<script type="application/ld+json">{"@context":"https://schema.org","@type":"Organization","name":"Fernery","sameAs":["https://code.example/fernery"]}</script>"#;

/// Its text is its own, by its name.
pub fn plain_page(name: &str, head: &str, body: &str) -> String {
    let words: Vec<String> = (0..12).map(|number| format!("{name}{number}")).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>{name} | Fernery</title>{head}\n</head>\n\
         <body><nav><a href=\"/\">Home</a></nav><main><h1>{name}</h1><p>All about {}.</p>{body}</main></body></html>\n",
        words.join(" ")
    )
}

impl Project {
    /// A root with Organization markup, which links to a page for each file and name.
    pub fn plain_site(&self, folder: &str, pages: &[(&str, &str)]) -> &Self {
        let _ = std::fs::remove_dir_all(self.path(folder));
        let mut links = String::new();
        for (file, name) in pages {
            self.write(&format!("{folder}/{file}"), plain_page(name, "", ""));
            links += &format!(
                "<li><a href=\"/{}\">{name}</a></li>",
                file.trim_end_matches("index.html")
            );
        }
        self.write(
            &format!("{folder}/index.html"),
            plain_page("Ferns", ORGANIZATION, &format!("<ul>{links}</ul>")),
        );
        self.write(&format!("{folder}/404.html"), plain_page("Lost", "", ""));
        self
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let top = self.path(folder);
        let walk = ignore::WalkBuilder::new(&top)
            .standard_filters(false)
            .build()
            .flatten();
        let files = walk
            .map(ignore::DirEntry::into_path)
            .filter(|path| path.is_file());
        files
            .map(|path| {
                (
                    path.strip_prefix(&top)
                        .unwrap()
                        .to_string_lossy()
                        .replace('\\', "/"),
                    std::fs::read(&path).unwrap(),
                )
            })
            .collect()
    }

    /// Runs `fix dist`, which must succeed, and then again, which must change nothing.
    pub fn fix(&self, flags: &str) -> super::Run {
        let run = self.run(&format!("fix dist {flags}"));
        run.exits(0);
        let files = self.files("dist");
        self.run(&format!("fix dist {flags}"))
            .exits(0)
            .prints("Nothing to add");
        assert!(self.files("dist") == files);
        run
    }
}
