//! Every bound on what a site or a file can make the scanner hold or do.

const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

pub const PAGE_BYTES: usize = 16 * MIB;
pub const ROBOTS_BYTES: usize = 512 * KIB;
pub const SITEMAP_BYTES: usize = 50 * MIB;
/// With the files that its references name.
pub const API_DESCRIPTION_BYTES: usize = 128 * MIB;
/// llms-full.txt, or another file with the text of many pages.
pub const BUNDLE_BYTES: usize = 256 * MIB;
/// A file of the repository in which lost text is looked for.
pub const SOURCE_BYTES: usize = 16 * MIB;
/// `objects.inv`, once it is inflated.
pub const INVENTORY_BYTES: usize = 64 * MIB;
pub const POLICY_BYTES: usize = MIB;
pub const REPORT_BYTES: usize = 1024 * MIB;
/// The text of one page and its Markdown in a report, once it is inflated. Decoding can make three bytes of one.
pub const PAGE_TEXT_BYTES: usize = 128 * MIB;
/// The same for all pages of a report.
pub const SITE_TEXT_BYTES: usize = 4095 * MIB;
pub const REDIRECTS: usize = 10;
pub const NESTING: usize = 128;
pub const JSON_OBJECTS: usize = 150_000;
pub const API_DESCRIPTION_OBJECTS: usize = 2_000_000;
/// Files that the references of one API description name.
pub const API_DESCRIPTION_FILES: usize = 5_000;
pub const API_OPERATIONS: usize = 100_000;
/// Parameters, responses, media types and the like, over all operations. References can multiply them.
pub const API_MEMBERS: usize = 5_000_000;
/// The schemas of one API description or MCP server, with `allOf` and `oneOf` worked out.
pub const SHAPES: usize = 1_000_000;
/// Pairs of an old and a new schema that are compared.
pub const SHAPE_PAIRS: usize = 4_000_000;
/// One answer of an MCP server or to a `[[call]]`, and all the pages of a list of tools together.
pub const ANSWER_BYTES: usize = 8 * MIB;
pub const TOOL_PAGES: usize = 100;
pub const MCP_ENDPOINTS: usize = 50;
pub const SITEMAP_FILES: usize = 5_000;
pub const DISCOVERED_PAGES: usize = 250_000;
/// Pages of a served site that no sitemap lists. Generated links never end.
pub const UNLISTED_PAGES: usize = 20_000;
/// Pages of a loopback or private server that are read when no limit is set. A sample is taken of a larger site.
pub const LOCAL_PAGES: usize = 10_000;
/// Redirects that are followed although no link leads to them.
pub const STANDING_REDIRECTS: usize = 250_000;
pub const LINK_DEPTH: usize = 1_000;
pub const LINKS_PER_PAGE: usize = 100_000;
pub const BLOCKS_PER_PAGE: usize = 250_000;
/// Of each: `<link>` elements, JSON-LD blocks and forms.
pub const ELEMENTS_PER_PAGE: usize = 10_000;
/// Of each: JSON-LD types, prices, and the fields of a form.
pub const VALUES_PER_PAGE: usize = 1_000;
/// A dead link on more pages than this is in a template, and is one finding. Otherwise a menu could make millions.
pub const LINKERS_TOLD_APART: usize = 100;
pub const URL_BYTES: usize = 2 * KIB;
/// Files of one kind that an index or a header may send the scanner to.
pub const ADVERTISED_FILES: usize = 500;

/// Indexes and bundles that llms.txt may lead to.
pub const LLMS_FILES: usize = 2_000;

/// Changed pages whose diffs a report holds. The rest are only listed.
pub const DIFFS: usize = 40;

/// Findings that are asked about in one round of confirming, besides one for each that has turned out to be noise.
pub const ASKED_AGAIN: usize = 20;
/// Confirming ends after so many rounds, or once it has made so many requests.
pub const CONFIRMING_ROUNDS: usize = 40;
pub const CONFIRMING_REQUESTS: u64 = 2_000;
/// Of a first scan's answers. The rest is fetched once more if the site has to be judged again.
pub const RECORDED_BYTES: usize = 32 * MIB;
/// Links with a query that are tried, and the further pages of lists that are followed.
pub const QUERIES_TRIED: usize = 10;
pub const LIST_PAGES: usize = 50;
/// What a history keeps: runs for each site, and days for a site that is no longer scanned.
pub const HISTORY_RUNS: usize = 400;
pub const HISTORY_DAYS: i64 = 730;

/// A byte limit as the docs write it.
pub fn size_name(bytes: usize) -> String {
    if bytes >= MIB {
        format!("{} MiB", bytes / MIB)
    } else {
        format!("{} KiB", bytes / KIB)
    }
}

/// Of counts, each with its limit and the name of what is counted: a sentence's end on the first that has reached its limit.
pub fn first_reached<const N: usize>(counts: [(usize, usize, &str); N]) -> Option<String> {
    let (_, limit, what) = counts
        .into_iter()
        .find(|(count, limit, _)| count >= limit)?;
    Some(format!(
        "it reaches the limit of {} {what}",
        super::text::with_thousands(limit)
    ))
}
