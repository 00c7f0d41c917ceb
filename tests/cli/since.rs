//! `--since`: the same loss is an accident or an edit by what the repository's diff says.

use pulldown_cmark::{Event, Parser};

use crate::support::manual_in_git::*;
use crate::support::{ALL_FORMATS, Project, assert_has, assert_lacks, prose};

const DROPPED: [&str; 1] = ["crawl/content:dropped"];

#[test]
fn code_that_the_build_drops_is_an_accident_that_names_both_ends() {
    let project = Project::manual_in_git("");
    project.edit("mkdocs.yml", "  - snippets\n", "");
    project.drop_from("script", SAMPLE_HTML);
    let run = project.scan_since(ALL_FORMATS);
    assert_eq!(run.exits(1).causes(), DROPPED);
    let comment = project.read("out.md");
    for end in ["docs/script.md", "examples/water.py:1", "mkdocs.yml"] {
        assert_has(&comment, end);
    }
    assert_has(&comment, "@@ Sample @@");
    assert_has(&comment, "- def water(fern, litres):");
    assert_has(project.read("out.html"), "Sample</b>");
    let results = project.json("out.sarif")["runs"][0]["results"].clone();
    let mut errors = results.as_array().unwrap().iter();
    let error = errors.find(|result| result["level"] == "error").unwrap();
    let place = &error["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "mkdocs.yml");
    assert_eq!(place["region"]["startLine"], 3);
}

#[test]
fn the_same_loss_passes_when_its_include_line_or_its_text_is_removed() {
    let changes = [("docs/script.md", INCLUDE), ("examples/water.py", SAMPLE)];
    for (file, text) in changes {
        let project = Project::manual_in_git("");
        project.edit(file, text, "");
        project.drop_from("script", SAMPLE_HTML);
        project.scan_since("--markdown out.md").exits(0);
        assert_has(project.read("out.md"), "1 page changed, as edited");
        assert_lacks(project.read("out.md"), "lose nothing");
    }
}

#[test]
fn a_page_that_is_no_longer_built_is_told_of_unless_its_source_went() {
    let project = Project::manual_in_git("");
    project.write("notes/light.md", "# Notes");
    project.commit();
    project.git("tag -f base");
    project.plain_site(
        "site",
        &[("script/index.html", "script"), ("soil/index.html", "soil")],
    );
    project.shell("cp -R old/script old/soil site").exits(0);
    project
        .scan_since("")
        .exits(0)
        .prints("left out 1 page whose source did not change: `docs/light.md`");
    project.git("rm -q docs/light.md");
    assert_lacks(project.scan_since("").exits(0).text(), "left out");
}

#[test]
fn the_contents_entries_of_a_deleted_page_are_no_unexplained_loss() {
    let project = Project::manual_in_git("");
    let titles = [
        "Light in a northern room",
        "Shade for ferns",
        "Lamps for the winter",
    ];
    let [headings, entries] = [["<h2>", "</h2>"], ["<li><a href=/light/>", "</a></li>"]]
        .map(|[open, close]| titles.map(|title| format!("{open}{title}{close}")).concat());
    project.edit("old/light/index.html", "</main>", &(headings + "</main>"));
    project.edit("old/soil/index.html", "</main>", &(entries + "</main>"));
    project.scan_since("").exits(0).prints("2 pages lost text");
    project.shell("mv site built").exits(0);
    project.plain_site(
        "site",
        &[("script/index.html", "script"), ("soil/index.html", "soil")],
    );
    project
        .shell("cp -R built/script built/soil site && rm -r built")
        .exits(0);
    project.git("rm -q docs/light.md");
    assert_lacks(project.scan_since("").exits(0).text(), "lost text");
}

#[test]
fn a_dead_link_from_a_template_points_at_the_changed_line_and_one_from_a_page_at_the_page() {
    let project = Project::manual_in_git("");
    let link = "<a href=/pots/>Pots</a>";
    for page in ["script", "light", "soil"] {
        let file = format!("site/{page}/index.html");
        project.edit(&file, "</main>", &format!("</main>{link}"));
    }
    project.edit(
        "layouts/page.html",
        "{{ notes.frost }}",
        &format!("{{{{ notes.frost }}}}{link}"),
    );
    project.edit("docs/soil.md", "# soil\n", "# soil\n\n[Pots](pots.md)\n");
    let text = project.scan_since("--verbose").exits(1).text();
    assert_eq!(text.matches("layouts/page.html:2").count(), 2, "{text}");
    assert_has(&text, "docs/soil.md:3");

    // A line that had the link before is not to blame.
    project.commit();
    project.git("tag -f base");
    project.edit("layouts/page.html", "{{ content }}", "{{ body }}");
    assert_lacks(project.scan_since("--verbose").exits(1).text(), "layouts/");
}

#[test]
fn an_edit_clears_a_loss_that_would_block_for_its_size() {
    let project = Project::manual_in_git("");
    for number in 0..PARAGRAPHS {
        let text = paragraph("light", number);
        project.edit("docs/light.md", &text, "");
        project.drop_from("light", &format!("<p>{text}</p>"));
    }
    project.scan_since("").exits(0);
    project.scan_at("site", "--baseline old").exits(1);
}

#[test]
fn text_still_in_a_source_that_was_edited_is_advice_that_quotes_it() {
    let project = Project::manual_in_git("");
    let text = paragraph("light", 2);
    project.edit("docs/light.md", &text, &format!("<!-- {text} -->"));
    project.drop_from("light", &format!("<p>{text}</p>"));
    project.scan_since("--markdown out.md").exits(0);
    assert_has(project.read("out.md"), "docs/light.md:");
    assert_has(project.read("out.md"), "still in the sources");
}

#[test]
fn a_mistyped_key_or_partial_blocks_and_one_that_is_taken_out_passes() {
    let cases = [
        ("{{ notes.frost }}", "{{ notes.frots }}", FROST, 1),
        ("{{ notes.frost }}", "", FROST, 0),
        ("\"banner.html\"", "\"baner.html\"", BANNER, 1),
        ("{% include \"banner.html\" %}", "", BANNER, 0),
    ];
    for (from, to, text, code) in cases {
        let project = Project::manual_in_git("");
        project.edit("layouts/page.html", from, to);
        project.drop_from("soil", &format!("<p>{text}</p>"));
        project.scan_since("").exits(code);
    }
}

#[test]
fn a_renamed_source_or_include_changes_no_verdict() {
    let project = Project::manual_in_git("");
    project.git("mv examples/water.py examples/watering.py");
    project.drop_from("script", SAMPLE_HTML);
    assert_eq!(project.scan_since("").causes(), DROPPED);
    project.scan_since("").prints("examples/watering.py:1");
}

#[test]
fn committed_uncommitted_and_untracked_changes_count_alike() {
    let project = Project::manual_in_git("");
    project.write("hooks/strip.py", "def on_page(page): pass\n");
    project.drop_from("script", SAMPLE_HTML);
    project.scan_since("").exits(1).prints("hooks/strip.py");
    project.commit();
    project.scan_since("").exits(1).prints("hooks/strip.py");
}

#[test]
fn a_file_that_git_ignores_is_never_read() {
    let project = Project::manual_in_git("");
    let text = prose("from a cms", 2);
    project.write("private/export.md", &text);
    project.edit(
        "old/light/index.html",
        "</main>",
        &format!("<p>{text}</p></main>"),
    );
    let run = project.scan_since(ALL_FORMATS);
    run.exits(0);
    assert_lacks(project.all_formats().concat() + &run.text(), "export.md");
    project.edit(".gitignore", "private/\n", "");
    project.scan_since("").exits(1).prints("private/export.md");
}

#[test]
fn a_committed_build_is_no_source() {
    let project = Project::manual_in_git("");
    project.edit(".gitignore", "site/\n", "");
    project.commit();
    project.git("tag -f base");
    project.edit("mkdocs.yml", "  - snippets\n", "");
    project.drop_from("script", SAMPLE_HTML);
    project.commit();
    assert_eq!(project.scan_since("").causes(), DROPPED);
}

#[test]
fn a_submodule_s_edit_is_an_edit_and_its_untouched_text_an_accident() {
    let project = Project::manual_in_git("");
    project.git("rm -rq --cached examples");
    project.git("-C examples init -q");
    project.git("-C examples add .");
    project.git("-C examples commit -qm samples");
    project.git("submodule add -q ./examples examples");
    project.commit();
    project.git("tag -f base");
    project.drop_from("script", SAMPLE_HTML);
    project
        .scan_since("")
        .exits(1)
        .prints("examples/water.py:1");
    project.write("examples/water.py", "");
    project.git("-C examples commit -qam empty");
    project.commit();
    project.scan_since("").exits(0);
}

#[test]
fn a_site_in_a_folder_of_a_monorepo_is_explained_by_paths_from_the_root() {
    let project = Project::manual_in_git("apps/manual/");
    project.edit("apps/manual/mkdocs.yml", "  - snippets\n", "");
    project.edit("apps/manual/site/script/index.html", SAMPLE_HTML, "");
    project
        .shell("cd apps/manual && $readygate scan site --baseline old --since base")
        .exits(1)
        .prints("apps/manual/docs/script.md")
        .prints("apps/manual/examples/water.py:1");
}

#[test]
fn a_saved_report_brings_its_own_commit_and_is_no_source() {
    let project = Project::manual_in_git("");
    project.run("scan site --json base.json").exits(0);
    project.edit("mkdocs.yml", "  - snippets\n", "");
    project.commit();
    project.drop_from("script", SAMPLE_HTML);
    let run = project.scan_at("site", "--baseline base.json");
    assert_eq!(run.causes(), DROPPED);
}

#[test]
fn an_unknown_ref_is_an_error_and_no_repository_is_said() {
    let project = Project::manual_in_git("");
    project.drop_from("script", SAMPLE_HTML);
    for name in ["mian", "--output=x"] {
        project
            .run(&format!("scan site --baseline old --since={name}"))
            .exits(2)
            .prints("git finds no such commit");
    }
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    project.scan_since("--markdown out.md").exits(0);
    assert_has(project.read("out.md"), "could not be told from accidents");
}

#[test]
fn the_names_of_files_stay_text() {
    let project = Project::manual_in_git("");
    project.write("a`<img src=x>.yml", "x: 1\n");
    project.drop_from("script", SAMPLE_HTML);
    project.scan_since(ALL_FORMATS).exits(1);
    assert_lacks(project.read("out.html"), "<img src=x>");
    let comment = project.read("out.md");
    let is_the_name =
        |event: &Event| matches!(event, Event::Code(name) if name.contains("<img src=x>"));
    let is_markup = |event: &Event| matches!(event, Event::Html(html) | Event::InlineHtml(html) if html.contains("<img"));
    let events: Vec<Event> = Parser::new(&comment).collect();
    assert!(
        events.iter().any(is_the_name) && !events.iter().any(is_markup),
        "{comment}"
    );
}

#[test]
fn sources_as_editors_save_them_are_found() {
    let saved = [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")).into_bytes(),
        crate::support::utf16(SAMPLE),
        [b"# caf\xe9\n", SAMPLE.as_bytes()].concat(),
    ];
    for bytes in saved {
        let project = Project::manual_in_git("");
        project.write("examples/water.py", bytes);
        project.drop_from("script", SAMPLE_HTML);
        assert_eq!(project.scan_since("").causes(), DROPPED);
    }
}

#[test]
fn gitlab_s_job_fetches_the_baseline_s_commit_into_a_shallow_checkout() {
    let project = Project::manual_in_git("");
    project.run("scan site --json base.json").exits(0);
    project.edit("mkdocs.yml", "  - snippets\n", "");
    project.git("commit -qam change");
    project.drop_from("script", SAMPLE_HTML);
    let scan = "$readygate scan site --baseline ../base.json";
    project
        .shell(&format!(
            "git clone -q --depth 1 \"file://$PWD\" job && cp -R site job && cd job && git remote remove origin && {scan}"
        ))
        .exits(0);
    project
        .shell(&format!(
            "export CI_REPOSITORY_URL=\"file://$PWD\" && cd job && {scan}"
        ))
        .exits(1)
        .prints("mkdocs.yml");
}

#[test]
fn a_message_that_leaves_the_layout_is_known_by_its_group() {
    let project = Project::manual_in_git("");
    project.write("data/notes.yml", "");
    project.write(
        "i18n/en.toml",
        format!("[cold]\nother = \"{FROST}\"\n[early]\nother = \"Bring every potted plant\"\n\n[frost]\nother = \"{FROST}\"\n"),
    );
    project.commit();
    project.git("tag -f base");
    project.drop_from("soil", &format!("<p>{FROST}</p>"));
    project.scan_since("").exits(1);
    project.edit("layouts/page.html", "{{ notes.frost }}", "");
    project.scan_since("").exits(0);
}

#[test]
fn a_page_that_is_cut_to_its_title_needs_no_script_unless_an_application_takes_its_place() {
    for (rest, code) in [("", 0), ("<div id=app></div>", 1)] {
        let project = Project::manual_in_git("");
        let own: String = (0..PARAGRAPHS)
            .map(|number| format!("<p>{}</p>", paragraph("light", number)))
            .collect();
        let page = |body: &str| {
            format!(
                "<!doctype html><html lang=en><meta charset=utf-8><title>light</title><main><h1>light</h1>{body}</main><script type=module>menu()</script>"
            )
        };
        project.write("old/light/index.html", page(&own));
        project.write("site/light/index.html", page(rest));
        project.write("docs/light.md", "# light\n");
        project.scan_since("").exits(code);
    }
}

#[test]
fn a_list_of_short_items_that_goes_is_not_called_an_edit() {
    let project = Project::manual_in_git("");
    let list: String = (0..20)
        .map(|number| format!("<li>Nursery {number}</li>"))
        .collect();
    project.edit(
        "old/light/index.html",
        "</main>",
        &format!("<ul>{list}</ul></main>"),
    );
    project
        .scan_since("")
        .exits(0)
        .prints("your edits do not account for");
}

#[test]
#[ignore = "needs MkDocs Material"]
fn mkdocs_loses_an_include_by_accident_and_by_an_edit() {
    let marked = format!("# --8<-- [start:water]\n{SAMPLE}# --8<-- [end:water]\n");
    let include = "```python\n--8<-- \"examples/water.py:water\"\n```\n";
    let changes = [
        ("mkdocs.yml", "  - pymdownx.snippets\n", "", 1),
        ("examples/water.py", ":water]", ":watering]", 1),
        ("docs/script.md", include, "", 0),
        ("mkdocs.yml", "name: material", "name: readthedocs", 0),
    ];
    for (file, from, to, code) in changes {
        let project = Project::manual_in_git("");
        project.write("mkdocs.yml", "site_name: Ferns\nsite_url: https://example.com/\ntheme:\n  name: material\nmarkdown_extensions:\n  - pymdownx.snippets\n  - tables\n");
        project.write(
            "docs/index.md",
            format!("# Ferns\n\n{}\n", prose("home", 5)),
        );
        project.write("examples/water.py", &marked);
        project.edit("docs/script.md", INCLUDE, include);
        project.commit();
        project.git("tag -f base");
        project.shell("mkdocs build -q -d old").exits(0);
        project.edit(file, from, to);
        project.shell("mkdocs build -q -d site").exits(0);
        let run = project.scan_since("");
        assert_eq!(run.exits(code).causes(), &DROPPED[..code as usize], "{to}");
    }
}

#[test]
fn a_template_that_its_author_empties_is_advice_and_one_that_breaks_blocks() {
    let template = "<aside class=\"tip\">{{ .Inner | markdownify }}</aside>\n";
    for (edited, code) in [("", 0), (&*template.replace("Inner", "Iner"), 1)] {
        let (project, tip) = (Project::manual_in_git(""), paragraph("light", 3));
        project.edit(
            "docs/light.md",
            &tip,
            &format!("{{{{< tip >}}}}{tip}{{{{< /tip >}}}}"),
        );
        project.write("layouts/tip.html", template);
        project.commit();
        project.git("tag -f base");
        project.write("layouts/tip.html", edited);
        project.drop_from("light", &tip);
        project.scan_since("").exits(code).prints("docs/light.md:");
    }
}
