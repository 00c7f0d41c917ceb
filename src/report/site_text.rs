//! Where a report holds the site's own text, so that secrets can be taken out of it.

use super::{CheckResult, Comparison, Finding, Gate, Items, Page, Run, Site, Target, Text};
use crate::contract::{Api, Shapes};
use crate::text::Voice;

type Edit<'a> = &'a mut dyn FnMut(&mut String, Voice);

impl Target {
    /// Visits every string that can hold a site's text.
    pub fn edit_site_text(&mut self, mut edit: impl FnMut(&mut String, Voice)) {
        let edit: Edit = &mut edit;
        let unseen = self
            .not_observed
            .iter_mut()
            .map(|unseen| &mut unseen.detail);
        sentences(
            self.notes
                .iter_mut()
                .chain(&mut self.cut_short)
                .chain(unseen),
            edit,
        );
        each(&mut self.discovered, edit);
        each(
            self.agents.iter_mut().flat_map(|agent| &mut agent.rule),
            edit,
        );
        site(&mut self.site, edit);
        run(&mut self.run, edit);
        gate(&mut self.gate, edit);
        for one in &mut self.pages {
            page(one, edit);
        }
        for one in &mut self.checks {
            check(one, edit);
        }
        for violation in self.objections_mut() {
            finding(&mut violation.finding, edit);
        }
        if let Some(compared) = &mut self.comparison {
            comparison(compared, edit);
        }
    }
}

fn each<'a>(texts: impl IntoIterator<Item = &'a mut String>, edit: Edit) {
    texts.into_iter().for_each(|text| edit(text, Voice::Site));
}

fn sentences<'a>(texts: impl IntoIterator<Item = &'a mut String>, edit: Edit) {
    texts.into_iter().for_each(|text| edit(text, Voice::Ours));
}

/// A text that is not changed stays shared.
fn shared(text: &mut Text, voice: Voice, edit: Edit) {
    let mut edited = text.to_string();
    edit(&mut edited, voice);
    if *edited != **text {
        *text = edited.into();
    }
}

fn site(site: &mut Site, edit: Edit) {
    each(site.production_url.iter_mut().chain(&mut site.base), edit);
    sentences(&mut site.robots_unread, edit);
    each(site.beyond_horizon.iter_mut().chain([&mut site.root]), edit);
    each(
        site.gone
            .iter_mut()
            .chain(site.unlisted.iter_mut().flatten()),
        edit,
    );
    each(site.bundles.iter_mut().map(|bundle| &mut bundle.path), edit);
    each(site.agent_files.iter_mut().map(|file| &mut file.path), edit);
    each(
        site.redirects
            .iter_mut()
            .flat_map(|redirect| [&mut redirect.from, &mut redirect.to]),
        edit,
    );
    site.apis.iter_mut().for_each(|one| api(one, edit));
    for server in &mut site.mcp_servers {
        each(
            server
                .tools
                .iter_mut()
                .map(|tool| &mut tool.name)
                .chain([&mut server.path]),
            edit,
        );
        shapes(&mut server.shapes, edit);
    }
    for form in &mut site.forms {
        each(
            form.fields
                .iter_mut()
                .chain([&mut form.action, &mut form.page]),
            edit,
        );
    }
    for group in site.robots.iter_mut().flatten() {
        each(group.rules.iter_mut().map(|rule| &mut rule.pattern), edit);
        each(&mut group.agents, edit);
    }
}

fn api(api: &mut Api, edit: Edit) {
    edit(&mut api.file, Voice::Site);
    for operation in &mut api.operations {
        each(
            [&mut operation.base, &mut operation.path, &mut operation.id],
            edit,
        );
        each(
            operation
                .parameters
                .iter_mut()
                .map(|parameter| &mut parameter.name),
            edit,
        );
    }
    shapes(&mut api.shapes, edit);
}

fn shapes(shapes: &mut Shapes, edit: Edit) {
    for shape in &mut shapes.0 {
        each(
            shape
                .values
                .iter_mut()
                .flatten()
                .chain(&mut shape.patterns)
                .chain(&mut shape.format),
            edit,
        );
        each(
            shape
                .properties
                .iter_mut()
                .map(|property| &mut property.name),
            edit,
        );
        shape.values.iter_mut().for_each(|values| values.sort());
        shape.properties.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

fn run(run: &mut Run, edit: Edit) {
    each(&mut run.cache_status, edit);
    sentences(&mut run.not_undone, edit);
    for exchange in &mut run.exchanges {
        each([&mut exchange.request, &mut exchange.answer], edit);
    }
}

fn gate(gate: &mut Gate, edit: Edit) {
    let remarks = gate.doubts.iter_mut().chain(&mut gate.deferred);
    sentences(remarks.map(|remark| &mut remark.message), edit);
    each(
        gate.waived.iter_mut().flat_map(|waived| &mut waived.pages),
        edit,
    );
}

fn page(page: &mut Page, edit: Edit) {
    sentences(&mut page.unread, edit);
    each(
        [
            &mut page.redirects_to,
            &mut page.mirror,
            &mut page.edit_link,
            &mut page.canonical_host,
            &mut page.file,
        ]
        .into_iter()
        .flatten(),
        edit,
    );
    each(
        page.types
            .iter_mut()
            .chain(&mut page.main_types)
            .chain([&mut page.path]),
        edit,
    );
}

fn check(check: &mut CheckResult, edit: Edit) {
    sentences([&mut check.observation, &mut check.reproduce], edit);
    sentences(
        check
            .snippet
            .iter_mut()
            .flat_map(|snippet| &mut snippet.text),
        edit,
    );
    for one in check.findings_and_gaps_mut() {
        finding(one, edit);
    }
    let coverage = &mut check.coverage;
    let (Items::AllBut(items) | Items::Only(items)) = &mut coverage.items;
    each(items.iter_mut().chain(&mut coverage.file), edit);
    items.sort();
    for subject in &mut coverage.others {
        shared(&mut subject.name, Voice::Site, edit);
    }
}

fn finding(finding: &mut Finding, edit: Edit) {
    let of_spot = finding
        .spot
        .iter_mut()
        .flat_map(|spot| spot.phrase.iter_mut().chain([&mut spot.path]));
    let theirs = [&mut finding.subject.name, &mut finding.page]
        .into_iter()
        .chain(&mut finding.item)
        .chain(&mut finding.line_to_add)
        .chain(
            finding
                .location
                .iter_mut()
                .map(|location| &mut location.file),
        )
        .chain(of_spot);
    theirs.for_each(|text| shared(text, Voice::Site, edit));
    let ours = [&mut finding.observation, &mut finding.reproduce]
        .into_iter()
        .chain(&mut finding.origin);
    ours.for_each(|text| shared(text, Voice::Ours, edit));
}

fn comparison(comparison: &mut Comparison, edit: Edit) {
    for change in &mut comparison.readings {
        each(
            change
                .lines
                .iter_mut()
                .map(|line| &mut line.text)
                .chain(&mut change.old_path)
                .chain([&mut change.path]),
            edit,
        );
    }
    for differences in [
        &mut comparison.new,
        &mut comparison.fixed,
        &mut comparison.known,
    ] {
        each(
            differences
                .iter_mut()
                .flat_map(|difference| &mut difference.pages),
            edit,
        );
    }
    each(
        comparison
            .added_pages
            .iter_mut()
            .chain(&mut comparison.removed_pages),
        edit,
    );
    sentences(&mut comparison.changes, edit);
}
