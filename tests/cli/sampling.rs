//! Which pages a scan reads.

use crate::support::{Project, Reply, Run, Site, compare_served};

/// Pages that only the sitemap names.
fn listing(sections: impl IntoIterator<Item = (String, usize)>) -> Site {
    let paths = sections
        .into_iter()
        .flat_map(|(section, size)| (0..size).map(move |n| format!("{section}/topic-{n}")));
    let entries: String = paths
        .map(|path| format!("<url><loc>{{origin}}{path}</loc></url>"))
        .collect();
    let site = Site::healthy().edit("/sitemap.xml", "</urlset>", &format!("{entries}</urlset>"));
    site.hook(|request, reply| {
        match reply.status == 404 && request.path.contains("/topic-") && !request.path.contains('.')
        {
            true => Reply::html(crate::support::page(&request.path)),
            false => reply,
        }
    })
}

fn read_under(run: &Run, prefix: &str) -> usize {
    run.pages()
        .iter()
        .filter(|path| path.starts_with(prefix))
        .count()
}

#[test]
fn a_site_on_loopback_is_read_whole() {
    let before = listing([("/d".into(), 400)]);
    let now = before.clone().set("/d/topic-333", Reply::status(500));
    assert_eq!(
        compare_served(&Project::new(), before, now).blocked(),
        ["crawl/status:server-error /d/topic-333"]
    );
}

#[test]
fn the_page_of_a_changed_file_is_read() {
    let (project, server) = (
        Project::new(),
        listing([("/d".into(), 400), ("/e".into(), 400)]).serve(),
    );
    assert!(
        !project
            .scan(&server, "--max-pages 20")
            .pages()
            .contains(&"/d/topic-7")
    );
    project.write("changed.txt", "package.json\r\ncontent/d/topic-7.mdx\r\n");
    assert!(
        project
            .scan(&server, "--max-pages 20 --changed changed.txt")
            .pages()
            .contains(&"/d/topic-7")
    );
    project
        .scan(&server, "--changed absent.txt")
        .exits(2)
        .prints("absent.txt");
}

#[test]
fn linked_pages_that_are_deleted_and_leave_the_sitemap_block_in_a_sample() {
    let before = Site::healthy().add_many("/p/", 2_000);
    let delete = |site: Site, n: usize| {
        site.remove(&format!("/p/{n}")).edit(
            "/sitemap.xml",
            &format!("<url><loc>{{origin}}/p/{n}</loc></url>"),
            "",
        )
    };
    let now = [701, 1_402, 1_903].into_iter().fold(before.clone(), delete);
    let run = compare_served(&Project::with_policy("[site]\nmax_pages = 50"), before, now);
    assert_eq!(run.exits(1).blocked().len(), 3);
}

#[test]
fn every_section_is_sampled_and_large_ones_more() {
    let sizes = [10, 20, 40, 80, 200, 400, 900];
    let run = Project::new().scan(
        &listing(sizes.map(|size| (format!("/en/s{size}"), size))).serve(),
        "--max-pages 50",
    );
    let read = sizes.map(|size| read_under(&run, &format!("/en/s{size}/")));
    assert!(
        read[0] > 0 && read.is_sorted() && read[6] > read[0],
        "{read:?}"
    );

    let small = (0..200).map(|n| (format!("/s{n}"), 1));
    let run = Project::new().scan(
        &listing(small.chain([("/big".into(), 1_800)])).serve(),
        "--max-pages 50",
    );
    assert!(
        read_under(&run, "/big/") >= 10 && read_under(&run, "/s") >= 10,
        "{:?}",
        run.pages()
    );
}

#[test]
fn a_page_that_a_saved_sample_did_not_read_is_named_when_it_leaves_the_sitemap() {
    let (project, before) = (Project::new(), listing([("/d".into(), 400)]));
    let old = before.clone().serve();
    project.run(&format!(
        "scan {} --allow-private --max-pages 5 --json base.json",
        old.origin
    ));
    let now = before
        .edit("/sitemap.xml", "/d/topic-7<", "/e/topic-7<")
        .serve();
    project
        .scan(&now, "--max-pages 5 --baseline base.json")
        .exits(0)
        .prints("no longer lists “/d/topic-7”");
}

#[test]
fn a_sample_spends_its_requests_on_the_links_of_llms_txt_that_nothing_else_bears_out() {
    let listed: String = (0..200).map(|n| format!("- [Page](/p{n})\n")).collect();
    let site = Site::healthy().add_many("/p", 200).set(
        "/llms.txt",
        crate::support::Reply::text(format!("# Shop\n\n## Pages\n\n{listed}- [Gone](/gone)\n")),
    );
    let server = site.serve();
    let run = Project::new().scan(&server, "--max-pages 10");
    run.says("content/llms-txt", "fail", "/gone");
    let paths: std::collections::BTreeSet<String> = server
        .requests()
        .into_iter()
        .map(|request| request.path)
        .collect();
    assert!(
        paths
            .iter()
            .filter(|path| path.starts_with("/p") && !path.contains('.'))
            .count()
            < 10,
        "{paths:?}"
    );
}
