//! What `fix` leaves out of a mirror and adds to it, and what it says of the owner's llms.txt.

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, assert_has, assert_lacks, prose};

const NAMES: [&str; 4] = ["index", "water", "light", "soil"];
const WARNING: &str = "Never leave any potted fern standing in water overnight.";

fn site(layout: &str) -> Project {
    let project = Project::new();
    let menu =
        String::from_iter(NAMES.map(|name| format!("<a href=\"{name}.html\">Go to {name}</a> ")));
    for name in NAMES {
        let own = format!(
            "<p>{}</p><p>{WARNING}</p><p>{}</p>",
            prose(name, 3),
            prose(&name.repeat(2), 3)
        );
        let body = layout
            .replace("MENU", &menu)
            .replace("NAME", name)
            .replace("TEXT", &own);
        project.write(
            &format!("dist/{name}.html"),
            format!("<!doctype html><meta charset=utf-8><title>Fernery</title><body>{body}</body>"),
        );
    }
    project
}

#[test]
fn no_mirror_has_the_theme_and_llms_txt_has_each_pages_own_words() {
    let layouts = [
        "<table><tr><td>MENU</td><td><h1>On NAME</h1>TEXT</td></tr></table>",
        "<table><tr><td><table><tr><td>MENU</td></tr></table></td></tr><tr><td><h1>On NAME</h1>TEXT</td></tr></table>",
        "<div class=navbar>MENU</div><h1>On NAME</h1>TEXT<div>Go to our nursery in the valley, which is open every day.</div>",
        "<h1>Fernery</h1><div>MENU</div><h2>On NAME</h2>TEXT",
        "<nav>MENU</nav><main><img src=qr.png alt=\"Go to our app\"><h1>On NAME</h1>TEXT</main>",
    ];
    for layout in layouts {
        let project = site(layout);
        project.fix(AT_EXAMPLE);
        let mirror = project.read("dist/water.md");
        assert!(
            mirror.trim_start_matches('#').starts_with(" On water\n\n"),
            "{mirror}"
        );
        assert!(
            !mirror.contains("Go to") && !mirror.contains('|') && mirror.contains(WARNING),
            "{mirror}"
        );
        assert_has(
            project.read("dist/llms.txt"),
            &format!(
                "- [On water](https://example.com/water.md): {}",
                &prose("water", 3)[..40]
            ),
        );
    }
}

#[test]
fn a_long_mirror_opens_with_its_contents_and_links_lead_to_mirrors_outside_code() {
    let project = Project::new();
    project.plain_site(
        "dist",
        &[
            ("api.html", "api"),
            ("short.html", "short"),
            ("genindex.html", "Index"),
        ],
    );
    let part = |number: usize| {
        format!(
            "<h2>Part {number}</h2><p>{}</p>",
            prose(&number.to_string(), 100)
        )
    };
    let links = "<p><a href=\"short.html#top\">Short</a> <a href=\"a.pdf\">File</a></p><pre>[x](https://example.com/short.html)</pre>";
    project.write("dist/a.pdf", "%PDF");
    project.write(
        "dist/api.html",
        plain_page("api", "", &(String::from_iter((0..12).map(part)) + links)),
    );
    project.fix(AT_EXAMPLE);
    let mirror = project.read("dist/api.md");
    assert!(
        mirror.starts_with("# api\n\n**Contents**\n\n- [Part 0](#part-0)\n"),
        "{mirror}"
    );
    assert_has(&mirror, "- [Part 11](#part-11)\n\nAll about api0");
    assert_has(
        &mirror,
        "[Short](https://example.com/short.md#top) [File](https://example.com/a.pdf)",
    );
    assert_has(&mirror, "[x](https://example.com/short.html)");
    assert_lacks(project.read("dist/short.md"), "Contents");
    assert_lacks(project.read("dist/llms.txt"), "genindex");
}

#[test]
fn the_owners_llms_txt_stays_and_what_it_lacks_is_listed() {
    let project = site("<nav>MENU</nav><main><h1>On NAME</h1>TEXT</main>");
    let own = "# Mine\n\n- [Water](/water.html)\n- [Light](/light.html)\n";
    project.write("dist/llms.txt", own);
    let run = project.fix(AT_EXAMPLE);
    assert_lacks(
        &run.prints("It lacks these pages:")
            .prints("- [On soil](https://example.com/soil.md)")
            .stdout,
        "[On water]",
    );
    assert_eq!(project.read("dist/llms.txt"), own);
}

#[test]
fn code_formulas_and_headings_come_without_a_generators_trimmings() {
    let body = r##"<h1>Struct Fern <button id="copy-path">Copy item path</button></h1><pre class="rust">pub struct Fern;</pre>
<h2 id="fields"><a class="header" href="#fields">Fields</a></h2>
<span class="structfield"><code>age: <a href="/u8.html">u8</a></code></span><span class="structfield"><code>name: String</code></span>
<p>Its area is \( \pi r_0^2 \), and <code>\(x\)</code> is written so.</p>"##;
    let project = Project::new();
    project.write(
        "dist/index.html",
        format!("<!doctype html><main>{body}</main>"),
    );
    assert_eq!(
        project.run("view dist /").stdout,
        "# Struct Fern\n\n```rust\npub struct Fern;\n```\n\n## Fields\n\n`age: u8`\n\n`name: String`\n\nIts area is `\\( \\pi r_0^2 \\)`, and `\\(x\\)` is written so.\n"
    );
}

#[test]
fn llms_txt_has_the_sites_name_and_follows_the_links_to_each_next_page() {
    let project = site("<nav>MENU</nav><main><h1>On NAME</h1>TEXT</main>");
    for (name, next) in [
        ("index", "soil"),
        ("soil", "light"),
        ("light", "water"),
        ("water", "index"),
    ] {
        project.edit(
            &format!("dist/{name}.html"),
            "<title>Fernery</title>",
            &format!("<title>{name} - Fernery</title><link rel=next href={next}.html>"),
        );
    }
    project.fix(AT_EXAMPLE);
    let index = project.read("dist/llms.txt");
    assert!(
        ["# Fernery\n", "On index", "On soil", "On light", "On water"]
            .map(|part| index.find(part).unwrap())
            .is_sorted(),
        "{index}"
    );
}
