//! The parts of a report that are stored field for field.

use std::collections::BTreeMap;

use super::is_default;
use super::twin::{Twin, twins};
use super::{contract, outline};
use crate::report::{
    self as model, Edit, LevelState, Outcome, PageKind, Pillar, Reason, SubjectKind, Text,
};
use crate::web::agents::Purpose;
use crate::web::robots_rules;

twins! {
    Tool for model::Tool {
        name: String,
        version: String,
    }

    Shard for model::Shard {
        /// A digest of the whole target list.
        fleet: String,
        count: u32,
        /// From 1.
        index: u32,
    }

    NotObserved for model::NotObserved {
        reason: Reason,
        /// What happened, and the way out.
        detail: String,
        /// The root itself leads away from the site, so no agent gets it either.
        #[serde(default, skip_serializing_if = "is_default")]
        leads_away: bool,
    }

    Site for model::Site {
        /// The URL that page paths are below.
        base: Option<String>,
        /// The page that the score is measured on.
        root: String,
        production_url: Option<String>,
        host: Option<String>,
        /// Every discovered page was requested.
        crawl_complete: bool,
        /// How many discovered pages this scan's own sample left out.
        unsampled_pages: usize,
        /// How many URLs the sitemaps list; null when they were not all read.
        sitemap_urls: Option<usize>,
        /// The groups of robots.txt; null when it could not be read or is deferred.
        robots: Option<Vec<Group>>,
        /// Why robots.txt could not be read.
        #[serde(default, skip_serializing_if = "is_default")]
        robots_unread: Option<String>,
        /// Pages that the saved baseline lacks only because its sample did not lead to them.
        #[serde(default, skip_serializing_if = "is_default")]
        beyond_horizon: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        access: Access,
        /// No policy or flag names production.
        #[serde(default, skip_serializing_if = "is_default")]
        production_is_inferred: bool,
        /// The discovered pages that no sitemap lists. Absent when no sitemap lists any.
        #[serde(default, skip_serializing_if = "is_default")]
        unlisted: Option<Vec<String>>,
        /// What the baseline had, and this scan asked for and did not find.
        #[serde(default, skip_serializing_if = "is_default")]
        gone: Vec<String>,
        /// The redirects that were followed, whether a link leads to them or not.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        redirects: Vec<Redirect>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        agent_files: Vec<AgentFile>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bundles: Vec<Bundle>,
        /// Functions beside the directory may answer paths that are no files.
        #[serde(default, skip_serializing_if = "is_default")]
        has_functions: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        apis: Vec<contract::Api>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        mcp_servers: Vec<contract::McpServer>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        forms: Vec<contract::Form>,
    }

    Redirect for model::Redirect {
        from: String,
        to: String,
        /// Something answers at its end.
        works: bool,
    }

    /// A file that is there for agents, such as llms.txt or an API description.
    AgentFile for model::AgentFile {
        path: String,
        /// CORS lets a page of any origin read it.
        any_origin: bool,
    }

    /// llms-full.txt, or another file with the text of many pages.
    Bundle for model::Bundle {
        path: String,
        characters: usize,
    }

    /// A page, or its Markdown, whose main content is not the baseline's.
    ReadingChange for model::ReadingChange {
        path: String,
        /// If it has moved.
        #[serde(default, skip_serializing_if = "is_default")]
        old_path: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        of_markdown: bool,
        /// In blocks. It and `added` are 0 where no diff was made.
        removed: usize,
        added: usize,
        /// The diff is cut, or of a sample of the blocks.
        #[serde(default, skip_serializing_if = "is_default")]
        is_partial: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        lines: Vec<DiffLine>,
    }

    /// One block, or with the edit `skipped` any number that are the same.
    DiffLine for model::DiffLine {
        edit: Edit,
        /// The site's own, and untrusted.
        text: String,
    }

    /// A place on the site.
    Spot for model::Spot {
        path: Text,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
        /// Words that stand there.
        #[serde(default, skip_serializing_if = "is_default")]
        phrase: Option<Text>,
    }

    Acceptance for model::Acceptance {
        id: String,
        /// Where it was given.
        way: String,
    }

    /// How curl reaches the site. It names variables, and never holds their values.
    #[derive(Default, PartialEq)]
    Access for model::Access {
        trust: Vec<String>,
        credentials: Vec<String>,
        query_variable: Option<String>,
    }

    Group for robots_rules::Group {
        /// Product tokens in lower case, or `*`.
        agents: Vec<String>,
        rules: Vec<Rule>,
        /// Added by a CDN, and not part of the site's own file.
        managed: bool,
    }

    Rule for robots_rules::Rule {
        allow: bool,
        /// With its percent-encoding normalised.
        pattern: String,
        line: u32,
    }

    Score for model::Score {
        #[serde(flatten)]
        shown: Scores,
        /// No check with points is `unknown` or `skip`.
        complete: bool,
        /// The scores if every `unknown` check failed, and if every one passed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        range: Option<[Scores; 2]>,
    }

    Scores for model::Scores {
        overall: f64,
        /// Null for a pillar in which nothing could be measured.
        pillars: BTreeMap<Pillar, Option<f64>>,
    }

    Levels for model::Levels {
        discoverable: LevelState,
        understandable: LevelState,
        actionable: LevelState,
    }

    AgentAccess for model::AgentAccess {
        agent: String,
        purpose: Purpose,
        /// Whether robots.txt lets it fetch the root.
        allowed: bool,
        line: Option<u32>,
        rule: Option<String>,
    }

    Page for model::Page {
        path: String,
        kind: PageKind,
        /// Null when no usable answer came.
        status: Option<u16>,
        /// For a redirect: the page that it ends at, or a URL outside the site.
        #[serde(default, skip_serializing_if = "is_default")]
        redirects_to: Option<String>,
        /// It redirects by a meta refresh.
        #[serde(default, skip_serializing_if = "is_default")]
        is_stub: bool,
        words: u32,
        characters: u32,
        types: Vec<String>,
        /// Fetched for a comparison, and not part of this scan's own sample.
        #[serde(default, skip_serializing_if = "is_default")]
        extra: bool,
        /// The file of a directory that it was read from.
        #[serde(default, skip_serializing_if = "is_default")]
        file: Option<String>,
        /// Where the page says that its source can be edited.
        #[serde(default, skip_serializing_if = "is_default")]
        edit_link: Option<String>,
        /// Hashes of its main content, by which a moved page is recognised. They hold none of the text.
        #[serde(default, skip_serializing_if = "is_default")]
        text: String,
        /// The types of its top-level JSON-LD nodes.
        #[serde(default, skip_serializing_if = "is_default")]
        main_types: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        noindex: bool,
        /// Its canonical names another page.
        #[serde(default, skip_serializing_if = "is_default")]
        is_a_copy: bool,
        /// The host that its canonical names, if that is outside the site.
        #[serde(default, skip_serializing_if = "is_default")]
        canonical_host: Option<String>,
        /// The directory's rules have its host ask for a password.
        #[serde(default, skip_serializing_if = "is_default")]
        needs_password: bool,
        /// A link leads to it that the crawl does not follow, as one with a query.
        #[serde(default, skip_serializing_if = "is_default")]
        mentioned: bool,
        /// The path of its working Markdown mirror.
        #[serde(default, skip_serializing_if = "is_default")]
        mirror: Option<String>,
        /// It answers `Accept` with Markdown.
        #[serde(default, skip_serializing_if = "is_default")]
        negotiates: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        outline: Option<outline::Shared>,
        /// Why it could not be read, if asking again might work.
        #[serde(default, skip_serializing_if = "is_default")]
        unread: Option<String>,
        /// `--changed` names its source.
        #[serde(default, skip_serializing_if = "is_default")]
        is_changed: bool,
    }

    /// All that may differ between two scans of the same site.
    Run for model::Run {
        started: String,
        /// The commit of the CI run that made it.
        #[serde(default, skip_serializing_if = "is_default")]
        commit: Option<String>,
        duration_ms: u64,
        ttfb_ms: Option<u64>,
        requests: u64,
        /// The root's cache status headers and `Age`.
        cache_status: Vec<String>,
        made_up_path: Option<String>,
        /// Read from `--cache`, with no request.
        cached: bool,
        /// The scan ran into `--deadline`.
        deadline_reached: bool,
        /// A digest of the saved baseline's pages, when they decided which pages were read.
        #[serde(default, skip_serializing_if = "is_default")]
        widened_for: Option<String>,
        /// Why `--run-actions` played nothing.
        #[serde(default, skip_serializing_if = "is_default")]
        probes_skipped: Option<String>,
        exchanges: Vec<Exchange>,
        /// What action probes created and could not undo.
        not_undone: Vec<String>,
    }

    /// One request of an action probe.
    Exchange for model::Exchange {
        action: String,
        step: String,
        request: String,
        status: Option<u16>,
        answer: String,
    }

    Gate for model::Gate {
        /// A policy or a baseline was applied.
        applied: bool,
        /// The verdict is `inconclusive`, and `allow_inconclusive` lets it exit 0.
        inconclusive_allowed: bool,
        /// The policy lets an inconclusive verdict exit 0, and nothing in this scan rules that out.
        #[serde(default, skip_serializing_if = "is_default")]
        excuses_doubts: bool,
        /// The `name` of the policy.
        #[serde(default, skip_serializing_if = "is_default")]
        policy_name: Option<String>,
        /// It shares its policy with other sites.
        #[serde(default, skip_serializing_if = "is_default")]
        is_in_a_fleet: bool,
        /// A line in a pull request's description accepts nothing.
        #[serde(default, skip_serializing_if = "is_default")]
        description_is_off: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        accepted: Vec<Acceptance>,
        /// Ids that were offered, and accept nothing.
        #[serde(default, skip_serializing_if = "is_default")]
        not_accepted: Vec<String>,
        /// The fleet's baseline has no site of this name, so nothing was compared.
        missing_from_baseline: bool,
        /// What came of `--baseline auto`, where it is not simply the base's report.
        #[serde(default, skip_serializing_if = "is_default")]
        baseline_note: Option<String>,
        /// Why the verdict cannot be `pass`.
        doubts: Vec<Remark>,
        /// What the policy asks and this kind of target cannot show.
        deferred: Vec<Remark>,
        waived: Vec<Waived>,
        thresholds: Vec<Threshold>,
        /// How the policy is weaker than the base branch's.
        loosened: Vec<String>,
        /// Expired or unused waivers, page patterns that matched nothing, and declarations that gate nothing.
        policy_notes: Vec<String>,
    }

    Remark for model::Remark {
        /// A check id, a threshold's name, `scan` or `baseline`.
        rule: String,
        message: String,
    }

    Waived for model::Waived {
        /// A digest of what the waiver covers.
        #[serde(default, skip_serializing_if = "is_default")]
        waiver: String,
        check: String,
        pages: Vec<String>,
        reason: String,
        expires: Option<String>,
    }

    Threshold for model::Threshold {
        name: String,
        outcome: Outcome,
        message: String,
    }

    Difference for model::Difference {
        check: String,
        pages: Vec<String>,
    }

    /// A place in the repository.
    Location for model::Location {
        file: Text,
        line: u32,
    }

    /// A fix written for the site's host.
    Snippet for model::Snippet {
        host: String,
        /// Where the text goes, or why the host cannot do it.
        advice: String,
        text: Option<String>,
    }

    /// What a finding is about.
    Subject for model::Subject {
        kind: SubjectKind,
        /// A path, an operation or an action's name.
        #[serde(default, skip_serializing_if = "is_default")]
        name: Text,
    }
}
