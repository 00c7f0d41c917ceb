//! Served sites whose answers move: stock counts, A/B tests, rotating items, lists with pages, and editors.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::{Project, Reply, Request, Server, Site, assert_has, assert_lacks};

const NOISE: &str = "changes from one request to the next";
const FORM: &str =
    "<form action=/order><label>Size <input name=size></label><button>Order</button></form>";
const ABOUT: &str =
    "This plant likes a bright place with no direct sun, and wants water once a week in summer.";

fn html(title: &str, body: &str) -> Reply {
    Reply::html(format!(
        "<!doctype html><html lang=en><title>{title}</title><main><h1>{title}</h1>{body}</main>"
    ))
}

/// A root that links to `/plant`, which `answer` gives with all else. It is told how many requests for the plant have come before.
fn shop(answer: impl Fn(&Request, usize) -> Option<Reply> + Send + Sync + 'static) -> Server {
    let asked = AtomicUsize::new(0);
    Server::start(move |request| {
        let number = asked.fetch_add(
            usize::from(request.path == "/plant" && request.query.is_empty()),
            SeqCst,
        );
        answer(request, number).unwrap_or_else(|| match &*request.path {
            "/" => html("Shop", "<p>We sell plants for rooms and offices, and send them to your door.</p><a href=/plant>Fern</a>"),
            _ => Reply::status(404),
        })
    })
}

fn with_baseline(server: &Server, flags: &str) -> Project {
    let project = Project::new();
    project.scan(server, flags).exits(0);
    project.write("base.json", project.read("out.json"));
    project
}

fn priced(in_mirror: u32, stock: fn(usize) -> usize) -> Server {
    shop(move |request, number| {
        let stock = stock(number);
        match &*request.path {
            "/plant" => Some(html(
                "Fern",
                &format!(
                    "<link rel=alternate type=text/markdown href=/plant.md><p>{ABOUT}<p>It costs $12, and we have {stock} plants in stock."
                ),
            )),
            "/plant.md" => Some(Reply::new(
                "text/markdown",
                format!(
                    "# Fern\n\n{ABOUT}\n\nIt costs ${in_mirror}, and we have {stock} plants in stock.\n"
                ),
            )),
            _ => None,
        }
    })
}

#[test]
fn a_stock_count_that_moves_is_noise_and_a_stale_price_beside_it_blocks() {
    let project = with_baseline(&priced(12, |_| 900), "");
    let run = project.scan(&priced(12, |number| 800 - number), "--baseline base.json");
    run.exits(0).prints(NOISE);
    assert!(
        run.target()["comparison"]["readings"].is_null(),
        "{}",
        run.target()["comparison"]
    );

    let run = project.scan(&priced(10, |number| 800 - number), "--baseline base.json");
    assert_eq!(
        run.exits(1).prints("$10").blocked(),
        ["content/parity:other-facts /plant $10"]
    );
}

#[test]
fn a_mirror_that_stands_still_beside_a_moving_count_is_noise_too() {
    let mirror = format!("# Fern\n\n{ABOUT}\n\nWe have 900 plants in stock.\n");
    let with_stock = |stock: fn(usize) -> usize| {
        let mirror = mirror.clone();
        shop(move |request, number| match &*request.path {
            "/plant" => Some(html(
                "Fern",
                &format!(
                    "<link rel=alternate type=text/markdown href=/plant.md><p>{ABOUT}<p>We have {} plants in stock.",
                    stock(number)
                ),
            )),
            "/plant.md" => Some(Reply::new("text/markdown", mirror.clone())),
            _ => None,
        })
    };
    let project = with_baseline(&with_stock(|_| 900), "");
    project
        .scan(&with_stock(|number| 800 - number), "--baseline base.json")
        .exits(0)
        .prints(NOISE);
    project
        .scan(&with_stock(|_| 800), "--baseline base.json")
        .exits(1);
}

fn with_form(is_shown: impl Fn(usize) -> bool + Send + Sync + 'static) -> Server {
    shop(move |request, number| {
        (request.path == "/plant" && request.query.is_empty()).then(|| {
            html(
                "Fern",
                &format!("<p>{ABOUT}</p>{}", if is_shown(number) { FORM } else { "" }),
            )
        })
    })
}

#[test]
fn a_form_blocks_only_if_it_is_gone_eight_times_in_a_row() {
    let project = with_baseline(&with_form(|_| true), "");
    project
        .scan(&with_form(|number| number >= 7), "--baseline base.json")
        .exits(0)
        .prints(NOISE);
    let gone = with_form(|_| false);
    assert_lacks(
        project.scan(&gone, "--baseline base.json").exits(1).text(),
        NOISE,
    );
    assert_eq!(
        (
            gone.requests()
                .iter()
                .filter(|request| request.path == "/plant" && request.query.is_empty())
                .count(),
            gone.requests_for("/robots.txt")
        ),
        (8, 1)
    );
}

#[test]
fn confirming_costs_no_request_when_nothing_would_block() {
    let server = with_form(|_| true);
    let project = with_baseline(&server, "");
    let first = server.requests().len();
    project.scan(&server, "--baseline base.json").exits(0);
    assert_eq!(server.requests().len(), 2 * first);
}

#[test]
fn a_variant_that_a_cookie_holds_on_to_is_asked_for_as_a_new_visitor() {
    let visitors = AtomicUsize::new(0);
    let server = shop(
        move |request, _| match (&*request.path, request.header("cookie")) {
            ("/", "") => {
                let variant = if visitors.fetch_add(1, SeqCst) < 3 {
                    "v=b"
                } else {
                    "v=a"
                };
                Some(html("Shop", "<p>We sell plants for rooms and offices, and send them to your door.</p><a href=/plant>Fern</a>").with("set-cookie", variant))
            }
            ("/plant", cookie) => Some(html(
                "Fern",
                &format!("<p>{ABOUT}</p>{}", if cookie == "v=a" { FORM } else { "" }),
            )),
            _ => None,
        },
    );
    with_baseline(&with_form(|_| true), "")
        .scan(&server, "--baseline base.json")
        .exits(0)
        .prints(NOISE);
}

#[test]
fn a_passing_error_does_not_make_noise_of_a_steady_loss_and_nor_do_two_errors_in_turns() {
    let project = with_baseline(&with_form(|_| true), "");
    let spoilt = shop(|request, number| {
        (request.path == "/plant" && request.query.is_empty()).then(|| {
            if number % 3 == 1 {
                Reply::status(404)
            } else {
                html("Fern", &format!("<p>{ABOUT}</p>"))
            }
        })
    });
    assert_eq!(
        project
            .scan(&spoilt, "--baseline base.json")
            .exits(1)
            .causes(),
        ["page/forms:lost"]
    );
    let broken = shop(|request, number| {
        (request.path == "/plant" && request.query.is_empty())
            .then(|| Reply::status([404, 410][number % 2]))
    });
    project.scan(&broken, "--baseline base.json").exits(1);
}

/// Forty pages, each with a form of its own.
fn many_forms(is_shown: impl Fn(usize) -> bool + Send + Sync + 'static) -> Server {
    shop(move |request, _| {
        match request
            .path
            .strip_prefix("/plant-")
            .and_then(|number| number.parse::<usize>().ok())
        {
            Some(number) => {
                let form = FORM
                    .replace("size", &format!("size{number}"))
                    .replace("/order", &format!("/order{number}"));
                Some(html(
                    &format!("Plant {number}"),
                    &format!(
                        "<p>Number {number}. {ABOUT}</p>{}",
                        if is_shown(number) { &form } else { "" }
                    ),
                ))
            }
            None => (request.path == "/").then(|| {
                html(
                    "Shop",
                    &(0..40)
                        .map(|number| format!("<p><a href=/plant-{number}>Plant {number}</a>"))
                        .collect::<String>(),
                )
            }),
        }
    })
}

#[test]
fn one_steady_loss_is_found_among_forty_pages_that_each_toss_a_coin() {
    let project = with_baseline(&many_forms(|_| true), "");
    for (seed, lost) in [(1, None), (2, Some(39))] {
        let coin = std::sync::Mutex::new(fastrand::Rng::with_seed(seed));
        let server = many_forms(move |number| Some(number) != lost && coin.lock().unwrap().bool());
        let run = project.scan(&server, "--baseline base.json");
        assert_eq!(
            run.exits(lost.is_some().into()).blocked(),
            Vec::from_iter(lost.map(|number| format!(
                "page/forms:lost /plant-{number} /order{number}?size{number}"
            )))
        );
    }
}

#[test]
fn related_items_that_rotate_are_in_no_diff_and_a_new_price_is() {
    let site = |first: usize, price: u32| {
        shop(move |request, _| {
            let link =
                |number: usize| format!("<li><a href=/plant-{number}>Plant number {number}</a>");
            let related: String = (first..first + 2).map(link).collect();
            match &*request.path {
                "/" => Some(html(
                    "Shop",
                    &format!(
                        "<p><a href=/plant>Fern</a><p>$12<p>$15<ul>{}</ul>",
                        (0..6).map(link).collect::<String>()
                    ),
                )),
                "/plant" => Some(html(
                    "Fern",
                    &format!("<p>${price}<p>{ABOUT}<h2>Related</h2><ul>{related}</ul>"),
                )),
                path => (path.starts_with("/plant-") && !path.contains('.'))
                    .then(|| html(path, &format!("<p>{path}. {ABOUT}"))),
            }
        })
    };
    let project = with_baseline(&site(0, 12), "");
    assert!(
        project
            .scan(&site(3, 12), "--baseline base.json")
            .exits(0)
            .target()["comparison"]["readings"]
            .is_null()
    );
    let diffs = project
        .scan(&site(3, 15), "--baseline base.json")
        .exits(0)
        .target()["comparison"]["readings"]
        .to_string();
    assert_has(&diffs, "$15");
    assert_lacks(&diffs, "Plant number");
}

/// Twelve plants, of which `/plant` lists the first six. `related` gives the teasers on each plant's page.
fn with_teasers(list: String, on_all: String, related: fn(usize) -> [usize; 2]) -> Server {
    shop(move |request, _| match &*request.path {
        "/" => Some(html(
            "Shop",
            &(0..12).fold(
                "<p><a href=/plant>List</a> <a href=/all>All</a>".to_owned(),
                |links, number| links + &format!(" <a href=/plant-{number}>{number}</a>"),
            ),
        )),
        "/plant" => Some(html("Plants", &list)),
        "/all" => Some(html("All", &on_all)),
        path => {
            let number = path.strip_prefix("/plant-")?.parse().ok()?;
            let related = teasers(related(number));
            Some(html(
                path,
                &format!("<p>{path}. {ABOUT}<h2>Related</h2>{related}"),
            ))
        }
    })
}

fn teasers(numbers: impl IntoIterator<Item = usize>) -> String {
    let teaser = |number| {
        format!("<p><a href=/plant-{number}>Plant {number}</a> is a hardy one for the windowsill")
    };
    numbers.into_iter().map(teaser).collect()
}

#[test]
fn an_emptied_list_blocks_though_its_items_rotate_onto_other_pages_and_a_moved_one_does_not() {
    let unlisted: fn(usize) -> _ = |number| [6 + number % 6, 6 + (number + 1) % 6];
    let listed: fn(usize) -> _ = |number| [number % 6, 6 + (number + 3) % 6];
    let (none, own) = (
        || "<p>None".to_owned(),
        || format!("<h2>Related</h2><p>All. {ABOUT}"),
    );
    for (before, now) in [(unlisted, listed), (listed, unlisted)] {
        let project = with_baseline(&with_teasers(teasers(0..6), own(), before), "");
        let scan =
            |list, on_all| project.scan(&with_teasers(list, on_all, now), "--baseline base.json");
        scan(teasers(0..6), own()).exits(0);
        assert_eq!(
            scan(none(), own()).exits(1).causes(),
            ["crawl/content:text-lost"]
        );
        // The page that takes the list in gives up a heading that other pages have too.
        scan(none(), teasers(0..6)).exits(0);
    }
}

/// A list of three pages, on each of which every facet leads to three more.
fn list(failing: &'static str) -> Server {
    shop(move |request, _| match &*request.path {
        "/plant" if request.query == failing => Some(Reply::status(500)),
        "/plant" => {
            let page: usize = request
                .query
                .strip_prefix("page=")
                .map_or(1, |page| page.parse().unwrap_or(1));
            let next = if page < 3 {
                format!("<a rel=next href='?page={}'>Next</a>", page + 1)
            } else {
                String::new()
            };
            let so_far = if request.query.contains("page") {
                ""
            } else {
                &request.query
            };
            let facets = ["colour=red", "colour=blue", "size=s"]
                .map(|facet| format!("<a href='?{facet}{so_far}'>Only those</a>"))
                .concat();
            Some(html(
                "Plants",
                &format!(
                    "<p>{ABOUT}<p><a href=/item-{page}>Item</a>{next}{facets}<a rel=nofollow href='?buy=1'>Buy</a>"
                ),
            ))
        }
        path => (path.starts_with("/item-") && !path.contains('.'))
            .then(|| html(path, &format!("<p>{path}. {ABOUT}"))),
    })
}

#[test]
fn a_list_is_followed_to_its_end_and_one_facet_of_each_kind_is_tried() {
    let queries = |server: &Server| {
        let mut all: Vec<String> = server
            .requests()
            .iter()
            .filter(|request| {
                request.path == "/plant"
                    && !request.query.is_empty()
                    && !request.query.starts_with("readygate=")
            })
            .map(|request| request.query.clone())
            .collect();
        all.sort();
        all
    };
    let server = list("none");
    assert!(
        Project::new()
            .scan(&server, "")
            .pages()
            .contains(&"/item-3")
    );
    assert_eq!(
        queries(&server),
        ["colour=blue", "page=2", "page=3", "size=s"]
    );

    let signed_in = list("none");
    Project::new()
        .scan(&signed_in, "--header 'x-session: abcdefgh1234'")
        .exits(0);
    assert_eq!(queries(&signed_in), ["page=2", "page=3"]);
}

#[test]
fn a_further_page_or_a_facet_that_newly_fails_blocks() {
    let project = with_baseline(&list("none"), "--retries 0");
    for query in ["page=3", "size=s"] {
        let run = project.scan(&list(query), "--baseline base.json --retries 0");
        assert!(
            run.exits(1)
                .prints(query)
                .causes()
                .contains(&"crawl/status:query-fails".into())
        );
        with_baseline(&list(query), "--retries 0")
            .scan(&list(query), "--baseline base.json --retries 0")
            .exits(0);
    }
}

#[test]
fn an_agent_that_got_the_page_and_is_now_turned_away_blocks() {
    let for_one_agent = |answer: Option<Reply>| {
        Site::healthy()
            .hook(move |request, reply| {
                answer
                    .clone()
                    .filter(|_| request.header("user-agent").contains("Claude-User"))
                    .unwrap_or(reply)
            })
            .serve()
    };
    let project = with_baseline(&for_one_agent(None), "--probe-agents");
    for answer in [
        Reply::status(403),
        html("Hello", "<p>Please use a browser."),
    ] {
        let server = for_one_agent(Some(answer));
        assert_eq!(
            project
                .scan(&server, "--baseline base.json --probe-agents")
                .exits(1)
                .causes(),
            ["crawl/agent-access:now-refused"]
        );
        for flags in ["--probe-agents", ""] {
            with_baseline(&server, flags)
                .scan(&server, "--baseline base.json --probe-agents")
                .exits(0);
        }
    }
}

#[test]
fn a_team_can_make_one_fault_block_or_stop_it_blocking() {
    let page = |body: &'static str| {
        shop(move |request, _| {
            (request.path == "/plant" && request.query.is_empty())
                .then(|| html("Fern", &format!("<p>{ABOUT}</p>{body}")))
        })
    };
    let (project, twice, without_form) = (
        with_baseline(&page(""), ""),
        page("<h1>Again</h1>"),
        with_form(|_| false),
    );
    project.scan(&twice, "--baseline base.json").exits(0);
    let policy = "[gate]\nalso_block = ['page/h1:several']\nignore = ['page/forms:lost']\n";
    project.write("readygate.toml", policy);
    assert_eq!(
        project
            .scan(&twice, "--baseline base.json")
            .exits(1)
            .causes(),
        ["page/h1:several"]
    );

    for (before, now) in [(&twice, &twice), (&with_form(|_| true), &without_form)] {
        let project = with_baseline(before, "");
        project.write("readygate.toml", policy);
        project.scan(now, "--baseline base.json").exits(0);
    }
    project.write("base.toml", policy);
    project.write("readygate.toml", "[gate]\nignore = ['page/h1:none']\n");
    project
        .scan(&twice, "--base-policy base.toml")
        .prints("no longer covers")
        .prints("page/h1:none");
    project.write(
        "readygate.toml",
        "[gate]\nalso_block = ['page/h1:severl']\n",
    );
    project.scan(&twice, "").exits(2).prints("several");
}

const PLANTS: [&str; 8] = [
    "calathea",
    "monstera",
    "pothos",
    "peperomia",
    "philodendron",
    "dracaena",
    "aspidistra",
    "hoya",
];

/// Each plant with its slug. The root always links to the first.
fn catalogue(slugs: Vec<(&'static str, &'static str)>) -> Server {
    shop(move |request, _| {
        match &*request.path {
        "/" => Some(html("Shop", &format!("<p>{ABOUT}<p><a href=/plants/calathea>Our favourite</a>{}", slugs.iter().map(|(name, slug)| format!("<p><a href=/plants/{slug}>{name}</a>")).collect::<String>()))),
        path => slugs.iter().find(|(_, slug)| path == format!("/plants/{slug}")).map(|(name, _)| { if name.is_empty() { return Reply::html("<!doctype html><div id=app></div><script src=/a.js></script>"); } html(name, &format!("<p>{}", format!("The {name} is a {name} of {name} parentage, and {name} growers prize the {name} for it. ").repeat(3)))
        }),
    }
    })
}

#[test]
fn an_editors_change_is_not_blamed_on_the_pull_request() {
    let all = PLANTS.map(|name| (name, name)).to_vec();
    let project = with_baseline(&catalogue(all.clone()), "");
    project.write("app.js", "render(await cms.plants());");
    project.write(".gitignore", "out.json\nhistory");
    project.git("init -q");
    project.git("add .");
    project.git("commit -qm first");
    let scan = |slugs: &[(&'static str, &'static str)]| {
        project.scan(
            &catalogue(slugs.to_vec()),
            "--baseline base.json --since HEAD",
        )
    };

    let renamed = [&all[..1], &[("monstera", "swiss-cheese")], &all[2..]].concat();
    for by_an_editor in [&all[1..], &renamed] {
        scan(by_an_editor)
            .exits(0)
            .prints("changed outside the repository");
    }
    scan(&all[4..]).exits(1);
    let with_a_shell = catalogue([&all[..7], &[("", "hoya")]].concat());
    project
        .scan(&with_a_shell, "--baseline base.json --since HEAD")
        .exits(1);

    project
        .scan(&catalogue(all.clone()), "--history history")
        .exits(0);
    project
        .scan(
            &catalogue(all[1..].to_vec()),
            "--history history --since HEAD",
        )
        .exits(1);

    project.write(
        "app.js",
        "render(await cms.plants(), { favourite: 'calathea' });",
    );
    scan(&all[1..]).exits(1);
}

#[test]
fn metadata_that_is_streamed_into_the_body_and_hreflang_that_goes_are_advice() {
    let canonical = "<link rel=canonical href=/plant>";
    let site = |head: String, end: &'static str| {
        shop(move |request, _| {
            (request.path == "/plant").then(|| {
   Reply::html(format!("<!doctype html><html lang=en><head>{head}</head><body><main><h1>Fern</h1><p>{ABOUT}</main>{end}"))
 })
        })
    };
    let project = with_baseline(
        &site(
            format!("<title>Fern</title>{canonical}<link rel=alternate hreflang=de href=/>"),
            "",
        ),
        "",
    );
    let run = project.scan(
        &site(
            String::new(),
            "<title>Fern</title><link rel=canonical href=/plant>",
        ),
        "--baseline base.json",
    );
    run.exits(0)
        .prints("written into the body")
        .prints("names its translations");
    // The second is the first as a tool writes it again from the parsed page.
    for start in ["x", "</head><body>x"] {
        let ended_early = site(format!("{start}<title>Fern</title>{canonical}"), "");
        assert_eq!(
            project
                .scan(&ended_early, "--baseline base.json")
                .exits(1)
                .causes(),
            ["crawl/canonical:outside-head"]
        );
    }
}

#[test]
fn pages_that_only_rotating_links_lead_to_are_not_lost_and_those_whose_links_went_are() {
    let featuring = |step: usize, shown: usize| {
        let visits = AtomicUsize::new(0);
        shop(move |request, _| match &*request.path {
            "/" => {
                let first = step * visits.fetch_add(1, SeqCst) + 4 * step;
                Some(html(
                    "Shop",
                    &(first..first + shown).fold(format!("<p>{ABOUT}"), |page, number| {
                        page + &format!("<p><a href=/item-{number}>Item {number}</a>")
                    }),
                ))
            }
            path => (path.starts_with("/item-") && !path.contains('.'))
                .then(|| html(path, &format!("<p>{path}. {ABOUT}"))),
        })
    };
    let project = with_baseline(&featuring(0, 4), "");
    project
        .scan(&featuring(4, 4), "--baseline base.json")
        .exits(0)
        .prints(NOISE);
    assert_eq!(
        project
            .scan(&featuring(0, 0), "--baseline base.json")
            .exits(1)
            .causes(),
        ["crawl/orphans:unreachable"]
    );
}

#[test]
fn a_page_that_is_spoilt_in_two_ways_in_turns_blocks_within_few_requests() {
    let project = with_baseline(&with_form(|_| true), "");
    for other in [Reply::status(404), Reply::redirect("/")] {
        let server = shop(move |request, number| {
            (request.path == "/plant" && request.query.is_empty()).then(|| {
                if number % 2 == 0 {
                    other.clone()
                } else {
                    html("Fern", "<div id=app></div>")
                }
            })
        });
        project.scan(&server, "--baseline base.json").exits(1);
        assert!(server.requests().len() < 400, "{}", server.requests().len());
    }
}

#[test]
fn a_stale_price_blocks_although_its_mirror_is_often_absent() {
    let site = |price: u32, is_flaky: bool| {
        let asked = AtomicUsize::new(0);
        shop(move |request, _| match &*request.path {
            "/plant" => Some(html(
                "Fern",
                &format!(
                    "<link rel=alternate type=text/markdown href=/plant.md><p>{ABOUT}<p>It costs $12."
                ),
            )),
            "/plant.md" if is_flaky && asked.fetch_add(1, SeqCst) % 2 == 1 => None,
            "/plant.md" => Some(Reply::new(
                "text/markdown",
                format!("# Fern\n\n{ABOUT}\n\nIt costs ${price}.\n"),
            )),
            _ => None,
        })
    };
    let project = with_baseline(&site(12, false), "");
    project
        .scan(&site(12, true), "--baseline base.json")
        .exits(0);
    assert_eq!(
        project
            .scan(&site(10, true), "--baseline base.json")
            .exits(1)
            .causes(),
        ["content/parity:other-facts"]
    );
}
