//! `fix` over its own earlier output, and on files and hosts that are particular about what is beside them.

use std::io::Read;

use fastrand::Rng;

use crate::leaks::{club, published};
use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, assert_has, assert_lacks, gzip};

const PASSWORD: &str = "/members/*\n  Basic-Auth: ann:hunter22\n";
const PAGES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Writes one build over whatever is there, as Hugo does. Gives the names of the pages that are not open.
fn build(random: &mut Rng, project: &Project, folder: &str, edition: &str) -> Vec<&'static str> {
    let (mut headers, mut robots, mut of_root, mut closed) = (
        String::new(),
        "User-agent: *\n".to_owned(),
        String::new(),
        Vec::new(),
    );
    let mut is_reached = true;
    for (place, name) in PAGES.into_iter().enumerate() {
        let way = random.u8(..8);
        let head = if way == 0 {
            "<meta name=robots content=noindex>"
        } else {
            ""
        };
        let access = if way == 1 { "Require valid-user\n" } else { "" };
        match way {
            2 => headers += &format!("/{name}/*\n  Basic-Auth: ann:hunter22\n"),
            3 => robots += &format!("Disallow: /{name}/\n"),
            _ => {}
        }
        // Each page links to the next, and the root to some.
        if place == 0 || random.bool() {
            of_root += &format!("<a href=/{name}/>go</a>");
            is_reached = true;
        }
        closed.extend((way < 4 || !is_reached).then_some(name));
        is_reached &= !(1..4).contains(&way);
        let next = PAGES
            .get(place + 1)
            .map(|next| format!("<a href=/{next}/>on</a>"))
            .unwrap_or_default();
        project.write(
            &format!("{folder}/{name}/index.html"),
            plain_page(&format!("Word{name}{edition}"), head, &next),
        );
        project.write(&format!("{folder}/{name}/.htaccess"), access);
    }
    project.write(
        &format!("{folder}/index.html"),
        plain_page("Ferns", "", &of_root),
    );
    project.write(&format!("{folder}/_headers"), headers);
    project.write(&format!("{folder}/robots.txt"), robots);
    closed
}

#[test]
fn fixing_over_an_old_output_equals_fixing_a_fresh_one_and_publishes_just_the_open_pages() {
    for seed in 0..16 {
        let (project, flags) = (
            Project::new(),
            format!("{AT_EXAMPLE} {}", ["--host netlify", ""][seed as usize % 2]),
        );
        build(&mut Rng::with_seed(1_000 + seed), &project, "dist", "old");
        project.run(&format!("fix dist {flags}")).exits(0);
        let closed = build(&mut Rng::with_seed(seed), &project, "dist", "new");
        build(&mut Rng::with_seed(seed), &project, "fresh", "new");
        project.fix(&flags);
        project.run(&format!("fix fresh {flags}")).exits(0);
        assert!(
            project.files("dist") == project.files("fresh"),
            "seed {seed}"
        );
        let text = published(&project);
        for name in PAGES {
            assert_eq!(
                text.contains(&format!("Word{name}")),
                !closed.contains(&name),
                "seed {seed}, {name}"
            );
        }
    }
}

#[test]
fn a_page_that_is_closed_without_being_built_again_gets_its_own_bytes_back() {
    let project = club();
    let page = project.read("dist/members/index.html");
    project.fix(AT_EXAMPLE);
    project.write(
        "dist/members.md.gz",
        gzip(project.read("dist/members.md").as_bytes()),
    );
    project.write("dist/_headers", PASSWORD);
    project.fix(AT_EXAMPLE).prints("Took back");
    assert_lacks(published(&project), "Secret");
    assert_eq!(project.read("dist/members/index.html"), page);
    assert!(!project.path("dist/members.md.gz").exists());
}

#[test]
fn a_file_that_the_owner_has_changed_is_the_owners() {
    let project = club();
    project.fix(AT_EXAMPLE);
    let own = project
        .read("dist/llms.txt")
        .replace("## Pages", "## Start here");
    project.write("dist/llms.txt", &own);
    project.run(&format!("fix dist {AT_EXAMPLE}")).exits(0);
    project.fix(AT_EXAMPLE);
    assert_eq!(project.read("dist/llms.txt"), own);

    project.write("dist/.readygate-fix.json", "{");
    project
        .run(&format!("fix dist {AT_EXAMPLE}"))
        .exits(2)
        .prints("build into an empty folder");
}

#[test]
fn files_with_no_mark_are_taken_over_while_they_are_right_and_refused_once_they_are_not() {
    let unmarked = || {
        let project = club();
        project.fix(AT_EXAMPLE);
        std::fs::remove_file(project.path("dist/.readygate-fix.json")).unwrap();
        project
    };
    let new_text = plain_page("About", "", "<p>It now costs $12.</p>");
    for (name, text, named) in [
        ("dist/about/index.html", &*new_text, "about.md"),
        ("dist/_headers", PASSWORD, "members.md"),
    ] {
        let project = unmarked();
        project.write(name, text);
        let built = project.files("dist");
        project
            .run(&format!("fix dist {AT_EXAMPLE}"))
            .exits(1)
            .prints("have no mark")
            .prints(named)
            .prints("llms-full.txt");
        assert!(project.files("dist") == built);
    }
    let project = unmarked();
    project.fix(AT_EXAMPLE);
    project.write("dist/about/index.html", new_text);
    project.fix(AT_EXAMPLE);
    assert_has(project.read("dist/about.md"), "$12");
}

#[test]
fn anybodys_open_mirror_of_a_closed_page_is_refused() {
    let project = club();
    project.write("dist/_headers", PASSWORD);
    project.write("dist/members.md", "# Secret\n");
    project
        .run(&format!("fix dist {AT_EXAMPLE}"))
        .exits(1)
        .prints("members.md");
    std::fs::rename(
        project.path("dist/members.md"),
        project.path("dist/members/index.md"),
    )
    .unwrap();
    project.fix(AT_EXAMPLE);
}

#[cfg(unix)]
#[test]
fn the_umask_keeps_no_server_from_a_file() {
    let project = club();
    project.write("dist/about/index.html", plain_page("About", "", ""));
    project.plain_site("old", &[("moved/far/index.html", "About")]);
    project
        .shell(&format!(
            "chmod -R u=rwX,go=rX dist; umask 077; $readygate fix dist {AT_EXAMPLE} --baseline old"
        ))
        .exits(0);
    assert!(project.path("dist/moved/far/index.html").exists());
    assert_eq!(
        project
            .shell("find dist -type f ! -perm 644 -o -type d ! -perm 755")
            .exits(0)
            .stdout,
        ""
    );
}

#[test]
fn a_page_in_iso_2022_jp_keeps_its_characters() {
    // Each of these has the byte of `>` in it.
    let page = plain_page("上乗場常", "", "").replace("utf-8", "iso-2022-jp");
    let project = club();
    project.write(
        "dist/about/index.html",
        encoding_rs::ISO_2022_JP.encode(&page).0,
    );
    project.fix(AT_EXAMPLE);
    let bytes = &project.files("dist")["about/index.html"];
    let fixed = encoding_rs::ISO_2022_JP.decode(bytes).0;
    assert_has(
        &fixed,
        "<title>上乗場常 | Fernery</title>\n<link rel=\"canonical\"",
    );
    assert!(fixed.ends_with(&page[page.find("</head>").unwrap()..]));
}

#[test]
fn compressed_copies_stay_right() {
    let project = club();
    let members = project.read("dist/members/index.html");
    project.write(
        "dist/index.html.gz",
        gzip(project.read("dist/index.html").as_bytes()),
    );
    project.write("dist/members/index.html.br", "stands for Brotli");
    project.fix(AT_EXAMPLE).prints("Compress the site after");
    let mut unpacked = String::new();
    flate2::read::GzDecoder::new(&project.files("dist")["index.html.gz"][..])
        .read_to_string(&mut unpacked)
        .unwrap();
    assert_eq!(unpacked, project.read("dist/index.html"));
    assert_has(unpacked, "canonical");
    assert_eq!(project.read("dist/members/index.html"), members);
}

#[test]
fn jekyll_is_turned_off_or_gets_no_markdown() {
    let flags = format!("{AT_EXAMPLE} --host github-pages");
    let (plain, with_jekyll) = (club(), club());
    plain.fix(&flags);
    assert!(plain.path("dist/.nojekyll").exists() && plain.path("dist/about.md").exists());
    with_jekyll.write("dist/_config.yml", "theme: minima\n");
    with_jekyll.fix(&flags).prints("Jekyll");
    assert!(
        !with_jekyll
            .files("dist")
            .keys()
            .any(|name| name.ends_with(".md") || name == ".nojekyll")
    );
    for (name, is_turned_off) in [
        ("README.md", true),
        ("bonus.md", false),
        (".env", false),
        ("_drafts/a.html", false),
    ] {
        let project = club();
        std::fs::remove_dir_all(project.path("dist/bonus")).unwrap();
        project.write(&format!("dist/{name}"), "Text\n");
        project
            .shell(&format!("cd dist && $readygate fix . {flags}"))
            .exits(0);
        assert_eq!(
            project.path("dist/.nojekyll").exists(),
            is_turned_off,
            "{name}"
        );
    }
}

#[test]
fn a_page_that_outgrows_an_agents_limit_keeps_its_mirror_and_the_gate_stays_green() {
    let project = Project::new();
    for (folder, paragraphs) in [("old", 300), ("dist", 1_500)] {
        let text: String = (0..paragraphs)
            .map(|n| format!("<p>{}</p>", crate::support::prose(&n.to_string(), 2)))
            .collect();
        project.plain_site(folder, &[("long.html", "Long")]).write(
            &format!("{folder}/long.html"),
            plain_page("Long", "", &text),
        );
        project.run(&format!("fix {folder} {AT_EXAMPLE}")).exits(0);
        assert!(project.path(&format!("{folder}/long.md")).exists());
    }
    project.scan_at("dist", "--baseline old").exits(0);
}

#[test]
fn a_redirect_for_a_served_baseline_says_where_to_keep_it_and_outlives_a_second_run() {
    let (project, site) = (Project::new(), crate::support::Site::manual());
    project.build(
        "dist",
        &site.clone().move_article("/guide/soil", "/guide/earth"),
    );
    let flags = format!("{AT_EXAMPLE} --host netlify");
    let server = site.serve();
    let run = project.run(&format!(
        "fix dist {flags} --allow-private --baseline {}",
        server.origin
    ));
    run.exits(0)
        .prints("Keep them in your sources")
        .prints("/guide/soil /guide/earth 301");
    project.fix(&flags);
    assert_has(
        project.read("dist/_redirects"),
        "/guide/soil /guide/earth 301",
    );
}
