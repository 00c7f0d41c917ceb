//! A manual's sources in a repository, tagged `base`, with what they build in `old` and `site`.

use super::plain::plain_page;
use super::{Project, Run, prose};

pub const PARAGRAPHS: usize = 12;
pub const INCLUDE: &str = "--8<-- \"examples/water.py\"\n";
pub const SAMPLE: &str =
    "def water(fern, litres):\n    fern.soak(litres, slowly=True)\n    return fern.moisture\n";
pub const SAMPLE_HTML: &str = "<pre><code>def water(fern, litres):\n    fern.soak(litres, slowly=True)\n    return fern.moisture\n</code></pre>";
pub const FROST: &str =
    "Bring every potted fern indoors before the first frost of the autumn arrives.";
pub const BANNER: &str =
    "Our nursery in the valley takes orders for spring delivery until the end of March.";

pub fn paragraph(page: &str, number: usize) -> String {
    prose(&format!("{page}{number}"), 2)
}

impl Project {
    /// `folder` is empty, or ends with a slash.
    pub fn manual_in_git(folder: &str) -> Self {
        let project = Self::new();
        let write = |name: &str, text: &str| project.write(&format!("{folder}{name}"), text);
        let pages = [
            (
                "script",
                format!("## Sample\n\n{INCLUDE}"),
                format!("<h2>Sample</h2>{SAMPLE_HTML}"),
            ),
            ("light", String::new(), String::new()),
            (
                "soil",
                String::new(),
                format!("<p>{FROST}</p><p>{BANNER}</p>"),
            ),
        ];
        let files = pages
            .each_ref()
            .map(|(name, ..)| (format!("{name}/index.html"), *name));
        let files = files.each_ref().map(|(file, name)| (file.as_str(), *name));
        for build in ["old", "site"] {
            project.plain_site(&format!("{folder}{build}"), &files);
        }
        for (name, source, built) in pages {
            let own: Vec<String> = (0..PARAGRAPHS)
                .map(|number| paragraph(name, number))
                .collect();
            write(
                &format!("docs/{name}.md"),
                &format!("# {name}\n\n{}\n\n{source}", own.join("\n\n")),
            );
            let page = plain_page(name, "", &format!("<p>{}</p>{built}", own.join("</p><p>")));
            for build in ["old", "site"] {
                write(&format!("{build}/{name}/index.html"), &page);
            }
        }
        write(
            "mkdocs.yml",
            "site_name: Ferns\nmarkdown_extensions:\n  - snippets\n  - tables\n",
        );
        write("examples/water.py", SAMPLE);
        write("data/notes.yml", &format!("frost: {FROST}\n"));
        write("layouts/banner.html", &format!("<p>{BANNER}</p>\n"));
        write(
            "layouts/page.html",
            "{{ content }}\n{{ notes.frost }}\n{% include \"banner.html\" %}\n",
        );
        project.write(".gitignore", "old/\nsite/\nprivate/\nout.*\nreport.json\n");
        project.git("init -q .");
        project.commit();
        project.git("tag base");
        project
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) {
        let settings = "-c user.name=t -c user.email=t@example.com -c protocol.file.allow=always";
        self.shell(&format!("git {settings} {arguments}")).exits(0);
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -qm change");
    }

    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        super::assert_has(&text, from);
        self.write(file, text.replace(from, to));
    }

    pub fn drop_from(&self, page: &str, markup: &str) {
        self.edit(&format!("site/{page}/index.html"), markup, "");
    }

    pub fn scan_since(&self, flags: &str) -> Run {
        self.scan_at("site", &format!("--baseline old --since base {flags}"))
    }
}
