//! Signs of an accident that need no repository, each beside the nearest harmless change.

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, Run, Site, blocks, passes, prose};

const PAGES: [&str; 6] = ["fern", "moss", "ivy", "palm", "sage", "reed"];
const DEBRIS: &[&str] = &["crawl/content:debris"];
const ACROSS_PAGES: &[&str] = &["crawl/content:lost-across-pages"];

/// Writes a site whose pages have their own prose, and then what `more` gives for their name.
fn build(project: &Project, folder: &str, more: impl Fn(&str) -> String) {
    let files = PAGES.map(|name| (format!("{name}/index.html"), name));
    project.plain_site(
        folder,
        &files.each_ref().map(|(file, name)| (file.as_str(), *name)),
    );
    for (file, name) in files {
        let own = (0..6).map(|number| format!("<p>{}</p>", prose(&format!("{name}{number}"), 2)));
        let body = own.collect::<String>() + &more(name);
        project.write(&format!("{folder}/{file}"), plain_page(name, "", &body));
    }
}

fn scan(project: &Project) -> Run {
    project.scan_at("new", &format!("--baseline old {AT_EXAMPLE}"))
}

fn between(before: impl Fn(&str) -> String, now: impl Fn(&str) -> String) -> Run {
    let project = Project::new();
    build(&project, "old", before);
    build(&project, "new", now);
    scan(&project)
}

fn on_one_page(markup: &str) -> impl Fn(&str) -> String {
    move |name| if name == "fern" { markup } else { "" }.into()
}

#[track_caller]
fn has_causes(run: &Run, causes: &[&str]) {
    assert_eq!(run.causes(), causes, "{}", run.text());
    run.exits(i32::from(!causes.is_empty()));
}

fn sample(name: &str) -> String {
    format!("<pre><code>garden.plant(\"{name}\")\ngarden.water(\"{name}\", litres=2)</code></pre>")
}

#[test]
fn debris_in_place_of_text_blocks() {
    let text = format!("<p>{}</p>", prose("included", 2));
    let version = "<p>Install version 2.4.1 of the package before you go on.</p>";
    let accents = "<p>The café’s fern likes a shaded corner by the window.</p>";
    let cases = [
        (
            &*text,
            "<p>Unresolved directive in care.adoc - include::water.adoc[]</p>".to_owned(),
        ),
        (version, version.replace("2.4.1", "{{ site.version }}")),
        (version, version.replace("2.4.1", "undefined")),
        (
            &sample("fern"),
            "<pre><code>[object Object]</code></pre>".into(),
        ),
        (accents, accents.replace('’', "Ã¢Â\u{80}Â\u{99}")),
        (accents, accents.replace("é’", "Ã©â€™")),
    ];
    for (before, now) in cases {
        has_causes(&between(on_one_page(before), on_one_page(&now)), DEBRIS);
    }
}

#[test]
fn syntax_that_an_author_writes_about_passes() {
    let command = "<pre><code>pip install fernery==2.4.1</code></pre>";
    let about = "<p>{{ site.version }} gives the version, and {% include %} a partial.</p><pre><code>{{ page.title }}</code></pre>";
    let cases = [
        (command, command.replace("2.4.1", "&lt;version&gt;")),
        (command, command.replace("2.4.1", "${VERSION}")),
        ("", about.into()),
    ];
    for (before, now) in cases {
        has_causes(&between(on_one_page(before), on_one_page(&now)), &[]);
    }
}

#[test]
fn every_sample_of_the_site_goes_and_one_alone_may() {
    for stand_in in [
        "<!---->",
        "<!--$!--><template data-dgst=\"BAILOUT_TO_CLIENT_SIDE_RENDERING\"></template><!--/$-->",
        "<p>Loading...</p>",
    ] {
        let run = between(sample, |_| stand_in.into());
        assert_eq!(run.exits(1).causes().len(), 1, "{}", run.text());
    }
    has_causes(&between(sample, |_| String::new()), ACROSS_PAGES);
    let but_one = |name: &str| {
        if name == "fern" {
            String::new()
        } else {
            sample(name)
        }
    };
    has_causes(&between(sample, but_one), &[]);
}

#[test]
fn a_table_gives_way_to_a_placeholder() {
    let plans = "<table><tr><th>Plan<th>Price<tr><td>Seedling<td>$5 a month<tr><td>Grove<td>$20 a month</table>";
    let run = between(on_one_page(plans), on_one_page("<p>Loading plans...</p>"));
    has_causes(&run, DEBRIS);
}

#[test]
fn entries_go_while_other_pages_link_to_their_anchors() {
    let site = |entries: usize, id: &'static str, links: usize| {
        move |name: &str| match name {
            "fern" => (0..entries)
                .map(|number| {
                    format!(
                        "<h2 id=\"{id}{number}\">Entry {number}</h2><p>{}</p>",
                        prose(&format!("entry{number}"), 1)
                    )
                })
                .collect(),
            "moss" => (0..links)
                .map(|number| format!("<p><a href=\"/fern/#api{number}\">See {number}</a></p>"))
                .collect(),
            _ => String::new(),
        }
    };
    let before = site(8, "api", 8);
    has_causes(
        &between(before, site(1, "api", 8)),
        &["crawl/content:still-linked"],
    );
    has_causes(&between(before, site(1, "api", 1)), &[]);
    has_causes(&between(before, site(8, "entry-", 8)), &[]);
}

#[test]
fn one_insecure_link_is_advice_and_one_on_every_page_blocks() {
    let link = "<p><a href=\"http://example.com/moss/\">Moss</a></p>";
    has_causes(&between(on_one_page(""), on_one_page(link)), &[]);
    between(on_one_page(""), |_| link.into()).exits(1);
}

#[test]
fn a_new_page_inherits_the_theme_s_dead_link_and_a_link_of_its_own_blocks() {
    let footer = "</main><footer><a href=\"/terms/\">Terms</a></footer><main>";
    for (own, code) in [("", 0), ("<p><a href=\"/nowhere/\">More</a></p>", 1)] {
        let project = Project::new();
        build(&project, "old", |_| footer.into());
        build(&project, "new", |_| footer.into());
        project.write(
            "new/oak/index.html",
            plain_page("oak", "", &format!("{own}{footer}")),
        );
        project.edit(
            "new/index.html",
            "<ul>",
            "<ul><li><a href=\"/oak/\">oak</a></li>",
        );
        scan(&project).exits(code);
        // It is as new where the baseline already linked to it.
        project.edit(
            "old/index.html",
            "<ul>",
            "<ul><li><a href=\"/oak/\">oak</a></li>",
        );
        scan(&project).exits(code);
    }
}

#[test]
fn a_link_to_what_never_was_a_file_is_advice_where_functions_may_serve_it() {
    let project = Project::new();
    build(&project, "old", on_one_page(""));
    build(
        &project,
        "new",
        on_one_page("<p><a href=\"/status\">Status</a></p>"),
    );
    scan(&project).exits(1);
    project.write(
        "functions/status.js",
        "export const onRequest = () => new Response('up');",
    );
    scan(&project).exits(0);
    std::fs::remove_dir_all(project.path("new/moss")).unwrap();
    scan(&project).exits(1);
}

#[test]
fn a_folder_s_index_becomes_a_file_on_a_host_that_does_not_serve_it_there() {
    let project = Project::new();
    build(&project, "old", on_one_page(""));
    build(&project, "new", on_one_page(""));
    project
        .shell("mv new/fern/index.html new/fern.html && rmdir new/fern")
        .exits(0);
    project.edit("new/index.html", "\"/fern/\"", "\"/fern\"");
    let on =
        |host: &str| project.scan_at("new", &format!("--baseline old --host {host} {AT_EXAMPLE}"));
    on("github-pages").exits(1).prints("/fern/");
    on("cloudflare-pages").exits(0);
}

#[test]
fn a_page_that_moves_and_is_rewritten_is_known_by_its_title_and_name() {
    let project = Project::new();
    build(&project, "old", on_one_page(""));
    build(&project, "new", on_one_page(""));
    std::fs::remove_dir_all(project.path("new/fern")).unwrap();
    let rewritten = plain_page("anew", "", &format!("<p>{}</p>", prose("anew", 9)));
    project.write("new/plants/fern/index.html", &rewritten);
    project.edit("new/index.html", "\"/fern/\"", "\"/plants/fern/\"");
    scan(&project).exits(0);
    project.edit("new/plants/fern/index.html", ">anew", ">fern");
    scan(&project).exits(1).prints("/plants/fern/");
}

#[test]
fn a_page_is_copied_and_its_old_file_stays_unlinked() {
    let project = Project::new();
    build(&project, "old", on_one_page(""));
    build(&project, "new", on_one_page(""));
    project.write("new/ferns/index.html", project.read("new/fern/index.html"));
    project.edit("new/index.html", "\"/fern/\"", "\"/ferns/\"");
    scan(&project).exits(0);
}

#[test]
fn a_sitemap_may_drop_junk_or_gain_one_foreign_entry_and_may_not_be_emptied() {
    let with = |entry: &str| {
        Site::manual().edit(
            "/sitemap.xml",
            "</urlset>",
            &format!("<url><loc>{entry}</loc></url></urlset>"),
        )
    };
    passes(with("None"), Site::manual());
    passes(Site::manual(), with("https://other.example/a"));
    let emptied = Site::manual().map("/sitemap.xml", |_| {
        crate::support::Reply::new(
            "application/xml",
            "<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\"></urlset>",
        )
    });
    blocks(Site::manual(), emptied, &["crawl/sitemap:empty"]);
}

#[test]
fn one_fault_of_the_build_is_one_entry() {
    let project = Project::new();
    let links = |_: &str| {
        PAGES
            .map(|name| format!("<a href=\"/{name}/\">{name}</a> "))
            .concat()
    };
    build(&project, "old", links);
    build(&project, "new", links);
    project.write(
        "new/fern/index.html",
        "<!doctype html><html lang=en><title>fern | Fernery</title><body>undefined</body></html>",
    );
    assert_eq!(
        scan(&project).exits(1).causes().len(),
        1,
        "{}",
        scan(&project).text()
    );
    build(&project, "new", links);
    project.edit("new/index.html", "]}</script>", "],}</script>");
    assert_eq!(
        scan(&project).exits(1).causes().len(),
        1,
        "{}",
        scan(&project).text()
    );
    build(&project, "new", links);
    project.shell("find new -name '*.html' -exec sed -i.bak 's|href=\"/|href=\"/base/|g' {} + && find new -name '*.bak' -delete").exits(0);
    assert_eq!(
        scan(&project).exits(1).causes().len(),
        1,
        "{}",
        scan(&project).text()
    );
    scan(&project).prints("/base/");
}

#[test]
fn a_link_header_that_moves_into_middleware_is_advice() {
    let project = Project::new();
    for folder in ["old", "new"] {
        build(&project, folder, on_one_page(""));
        project.write(
            &format!("{folder}/llms.txt"),
            "# Fernery\n\n> Ferns.\n\n## Pages\n\n- [Fern](https://example.com/fern/)\n",
        );
    }
    project.write(
        "old/_headers",
        "/\n  Link: </llms.txt>; rel=\"describedby\"\n",
    );
    project.write("new/_headers", "/\n  X-Frame-Options: DENY\n");
    let middleware = |header: &str| {
        project.write("functions/_middleware.js", format!("export const onRequest = async ({{ next }}) => {{ const answer = await next(); answer.headers.set('{header}', value); return answer; }};"))
    };
    middleware("X-Request-Id");
    scan(&project).exits(1);
    middleware("Link");
    scan(&project).exits(0);
}

#[test]
fn an_index_may_lose_its_last_link_and_an_article_may_not() {
    let index = PAGES
        .map(|name| {
            format!("<li><a href=\"/{name}/\">All that there is to know about {name}</a></li>")
        })
        .concat();
    for (body, code) in [(format!("<ul>{index}</ul>"), 0), (String::new(), 1)] {
        let project = Project::new();
        build(&project, "old", on_one_page("<a href=\"/all/\">All</a>"));
        build(&project, "new", on_one_page(""));
        for folder in ["old", "new"] {
            project.write(
                &format!("{folder}/all/index.html"),
                plain_page("all", "", &body),
            );
        }
        scan(&project).exits(code);
    }
}
