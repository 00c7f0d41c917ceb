//! Reference pages: their Markdown, `view` of one section or symbol, and the order of llms.txt.

use std::io::Write;

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, assert_has, assert_lacks};

const ENTRIES: &str = r##"<section id="plants"><h2>Plants</h2>
<dl class="py class"><dt class="sig sig-object py" id="garden.Fern"><em>class </em><span>garden.</span>Fern(<em>*</em>, <em>keep_moist=True</em>)<a href="/source"><span class="viewcode-link">[source]</span></a><a class="headerlink" href="#garden.Fern">¶</a></dt>
<dd><p>A plant for the shade.</p><dl class="py method"><dt class="sig sig-object py" id="garden.Fern.water">water(<em>litres</em>)</dt>
<dt class="sig sig-object py">water(<em>cups</em>, <em>size</em>)</dt>
<dd><p id="slowly">Soaks it, as <a href="#plants">all plants</a> like.</p><div class="admonition note"><p class="admonition-title">Note</p><p>Rain counts too.</p></div></dd></dl></dd></dl>
<dl class="py function"><dt class="sig sig-object py" id="garden.water">garden.water()</dt><dd><p>It needs <span class="math">\(v_1 < 2*r_{max}\)</span> each.</p>
<div class="math">\[\sum_{i} v_i\]</div></dd></dl></section><section id="tools"><h2>Tools</h2>
<h3 class="code-header">pub fn dig_hole&lt;T&gt;(depth: T)</h3><p>It digs.</p></section>"##;

pub fn inventory(entries: &[u8]) -> Vec<u8> {
    let header = b"# Sphinx inventory version 2\n# Project: Garden\n# Version: 1\n# The rest is compressed.\n";
    let mut encoder = flate2::write::ZlibEncoder::new(header.to_vec(), flate2::Compression::fast());
    encoder.write_all(entries).unwrap();
    encoder.finish().unwrap()
}

fn reference() -> Project {
    let project = Project::new();
    project.plain_site("dist", &[("api.html", "api"), ("source.html", "source")]);
    project.write("dist/api.html", plain_page("api", "", ENTRIES));
    let entries = "garden.Fern py:class 1 api.html#$ -\ngarden.Fern.water py:method 1 api.html#$ -\ngarden.water py:function 1 api.html#$ -\nall tools std:label -1 api.html#tools Tools\n";
    project.write("dist/objects.inv", inventory(entries.as_bytes()));
    project
}

#[test]
fn signatures_notes_and_formulas_come_through_as_written() {
    let project = reference();
    let run = project.fix(AT_EXAMPLE);
    let mirror = project.read("dist/api.md");
    for wanted in [
        "### `garden.Fern`\n\n```python\nclass garden.Fern(*, keep_moist=True)\n```",
        "#### `garden.Fern.water`\n\n```python\nwater(litres)\n```\n\n```python\nwater(cups, size)\n```",
        "> **Note**\n>\n> Rain counts too.",
        "\n### `garden.water`\n",
        r"`\(v_1 < 2*r_{max}\)`",
        "```math\n\\[\\sum_{i} v_i\\]\n```",
        "### `pub fn dig_hole<T>(depth: T)`",
    ] {
        assert_has(&mirror, wanted);
    }
    assert_lacks(run.text(), "content/parity");
    project
        .scan_at("dist", AT_EXAMPLE)
        .is("content/parity", "pass");
}

#[test]
fn view_prints_one_section_by_its_id_or_by_a_symbol() {
    let project = reference();
    let view = |name: &str| {
        project
            .run(&format!("view dist '{name}'"))
            .exits(0)
            .stdout
            .clone()
    };
    let class = view("garden.Fern");
    assert!(
        class.starts_with("### `garden.Fern`") && class.ends_with("Rain counts too.\n"),
        "{class}"
    );
    assert_has(&class, "(/api.html#plants)");
    assert_eq!(
        [view("Fern"), view("/api.html#garden.Fern")],
        [class.clone(), class]
    );
    assert_eq!(view("api.html#slowly"), view("Fern.water"));
    assert!(view("api#tools").starts_with("## Tools"));
    assert_lacks(view("api#plants"), "Tools");
    assert!(view("api").starts_with("# api"));
}

#[test]
fn an_unknown_id_or_name_gives_the_nearest_and_an_ambiguous_one_all() {
    let project = reference();
    let cases = [
        ("api#tols", "the nearest is “#tools”"),
        ("garden.Fren", "the nearest symbol is “garden.Fern”"),
        ("water", "“garden.Fern.water”, “garden.water”"),
        ("ap", "the nearest is “/api.html”"),
    ];
    for (name, message) in cases {
        project
            .run(&format!("view dist '{name}'"))
            .exits(2)
            .prints(message);
    }
}

#[test]
fn a_section_is_compared_with_a_directory_and_not_with_a_report() {
    let project = reference();
    project.shell("cp -R dist old").exits(0);
    project.run("scan old --json old.json").exits(0);
    project.edit("dist/api.html", "Rain counts too.", "Rain does not count.");
    project
        .run("view dist Fern --baseline old")
        .exits(0)
        .prints("+> Rain does not count.");
    project
        .run("view dist garden.water --baseline old")
        .exits(0)
        .prints("the same text");
    project
        .run("view dist Fern --baseline old.json")
        .exits(2)
        .prints("a report keeps no ids");
}

#[test]
fn a_damaged_or_oversized_inventory_is_named() {
    let sound = inventory(b"garden.Fern py:class 1 api.html#$ -\n");
    let cases = [
        (sound[..sound.len() - 9].to_vec(), "damaged"),
        (b"nothing of the kind".to_vec(), "no Sphinx inventory"),
        (inventory(&vec![b'\n'; 65 << 20]), "limit of 64 MiB"),
    ];
    for (bytes, message) in cases {
        let project = reference();
        project.write("dist/objects.inv", bytes);
        project
            .run("view dist garden.Fern")
            .exits(2)
            .prints(message);
    }
}

#[test]
fn llms_txt_follows_the_navigation_and_has_no_index() {
    let project = Project::new();
    let links = |names: &[&str]| {
        names.iter().map(|name| format!("<li><a href=\"/tutorial/{name}.html\">The lesson that is about {name} and no more</a></li>")).collect::<String>()
    };
    let (order, alphabet) = (
        ["sowing", "watering", "harvest"],
        ["harvest", "sowing", "watering"],
    );
    project.plain_site(
        "dist",
        &[
            ("genindex.html", "letters"),
            ("tutorial/index.html", "tutorial"),
            ("api/a.html", "a"),
            ("api/b.html", "b"),
        ],
    );
    project.write(
        "dist/genindex.html",
        plain_page("letters", "", &links(&alphabet).repeat(2)),
    );
    project.write(
        "dist/tutorial/index.html",
        plain_page("tutorial", "", &links(&order).repeat(2)),
    );
    for name in order {
        project.write(
            &format!("dist/tutorial/{name}.html"),
            plain_page(name, "", ""),
        );
    }
    project.fix(AT_EXAMPLE);
    let index = project.read("dist/llms.txt");
    let places = ["[tutorial]", "[sowing]", "[watering]", "[harvest]", "[a]"]
        .map(|name| index.find(name).unwrap());
    assert!(places.is_sorted(), "{index}");
    assert_lacks(&index, "genindex");
}

#[test]
fn fix_reads_past_a_file_canonical_and_says_why_it_skips_a_copy() {
    let project = reference();
    let canonical = |url: &str| format!("<link rel=\"canonical\" href=\"{url}\">");
    project.write(
        "dist/api.html",
        plain_page("api", &canonical("file:///build/api.html"), ""),
    );
    project.write(
        "dist/source.html",
        plain_page("source", &canonical("https://example.com/api.html"), ""),
    );
    project
        .fix(AT_EXAMPLE)
        .prints("as their canonical, so they are not listed or changed: “/source.html”.");
    assert!(project.path("dist/api.md").exists() && !project.path("dist/source.md").exists());
    project
        .scan_at("dist", AT_EXAMPLE)
        .prints("file:///build/api.html");
}
