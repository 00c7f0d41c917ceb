//! What is a page's content and what is its theme: by repetition, by landmarks, and by `[reading]`.

use crate::support::{Project, Site, assert_has, assert_lacks, blocks, passes, prose, scan};

const PAGES: [&str; 3] = ["/guide/water", "/guide/light", "/guide/soil"];
const FEEDBACK: &str = "Did this page help you? Tell us what we could do better.";

fn on_each(site: Site, change: impl Fn(Site, &str) -> Site) -> Site {
    PAGES.into_iter().fold(site, change)
}

#[test]
fn what_most_pages_repeat_beside_their_text_is_theme_and_within_it_content() {
    let at_the_end = || {
        on_each(Site::manual(), |site, path| {
            site.in_main(path, &format!("<p>{FEEDBACK}</p>"))
        })
    };
    scan(at_the_end()).is("content/parity", "pass");
    let mirrored = |site: Site| {
        on_each(site, |site, path| {
            site.edit(
                &format!("{path}.md"),
                &prose(path, 12),
                &format!("{}\n\n{FEEDBACK}", prose(path, 12)),
            )
        })
    };
    passes(mirrored(at_the_end()), at_the_end());

    let enclosed = |site: Site, has_feedback: bool| {
        on_each(site, |site, path| {
            let text = prose(path, 12);
            let last = if has_feedback { FEEDBACK } else { &text };
            let more = prose(&format!("{path}+"), 2);
            site.in_main(path, &format!("<p>{more}</p>")).edit(
                &format!("{path}.md"),
                last,
                &format!("{last}\n\n{more}"),
            )
        })
    };
    blocks(
        enclosed(mirrored(at_the_end()), true),
        enclosed(at_the_end(), false),
        &["content/parity:blocks-lost"],
    );
}

#[test]
fn menu_items_may_leave_a_sidebar_that_no_landmark_marks() {
    let with_items = |items: usize| {
        on_each(Site::manual(), |site, path| {
            let menu: String = (0..items)
                .map(|item| {
                    format!("<li><a href=/docs>A chapter on the care of plants, number {item}</a>")
                })
                .collect();
            site.edit(
                path,
                "<main>",
                &format!("<main><ul class=sidebar>{menu}</ul>"),
            )
        })
    };
    passes(with_items(200), with_items(2));
}

/// Pages with no landmarks, and with an advertisement within their text.
fn unmarked(project: &Project) {
    for name in ["index", "care"] {
        let text = prose(name, 3);
        project.write(
            &format!("dist/{name}.html"),
            format!("<title>{name}</title><div class=top><p>Menu of the shop</p><a href=care.html>Care</a></div><div id=post><h1>{name}</h1><p class=ad>Buy more pots</p><p>{text}</p></div>"),
        );
    }
}

#[test]
fn selectors_hold_for_scan_view_and_fix_alike() {
    let project = Project::with_policy(
        "[site]\nproduction_url = 'https://example.com'\n[reading]\nmain = 'div#post'\nignore = ['#post > .ad']",
    );
    unmarked(&project);
    let viewed = project.run("view dist /care.html").exits(0).stdout.clone();
    project.run("fix dist").exits(0);
    for text in [viewed, project.read("dist/care.md")] {
        assert_has(&text, &prose("care", 3));
        assert_lacks(&text, "Menu of the shop");
        assert_lacks(&text, "Buy more pots");
    }
    project.scan_at("dist", "").is("content/parity", "pass");
    project.write("base.toml", "");
    project
        .scan_at("dist", "--base-policy base.toml")
        .prints("`[reading]` now has");
}

#[test]
fn a_selector_that_does_not_parse_or_matches_nothing_is_an_error() {
    for (setting, message) in [
        ("main = 'div['", "does not parse"),
        ("ignore = ['']", "does not parse"),
        ("main = '#psot'", "matches nothing"),
        ("ignore = ['.advert']", "matches nothing"),
    ] {
        let project = Project::with_policy(&format!("[reading]\n{setting}"));
        unmarked(&project);
        for command in [
            "scan dist",
            "view dist",
            "fix dist --production-url https://example.com",
        ] {
            project.run(command).exits(2).prints(message);
        }
    }
}
