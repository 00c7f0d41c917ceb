//! Where a report holds the site's own text, so that secrets can be taken out of it.

use super::{Comparison, Target};

impl Target {
    /// Visits every string that can hold a site's text.
    pub fn edit_site_text(&mut self, mut edit: impl FnMut(&mut String)) {
        let (site, run) = (&mut self.site, &mut self.run);
        let plain = self
            .notes
            .iter_mut()
            .chain(&mut self.discovered)
            .chain(&mut self.cut_short)
            .chain(&mut run.cache_status);
        plain
            .chain(&mut run.not_undone)
            .chain(&mut site.production_url)
            .chain(&mut site.base)
            .chain([&mut site.root])
            .for_each(&mut edit);
        self.not_observed
            .iter_mut()
            .for_each(|not_observed| edit(&mut not_observed.detail));
        self.agents
            .iter_mut()
            .flat_map(|agent| &mut agent.rule)
            .for_each(&mut edit);
        for group in site.robots.iter_mut().flatten() {
            group
                .rules
                .iter_mut()
                .map(|rule| &mut rule.pattern)
                .chain(&mut group.agents)
                .for_each(&mut edit);
        }
        for exchange in &mut run.exchanges {
            [&mut exchange.request, &mut exchange.answer]
                .into_iter()
                .for_each(&mut edit);
        }
        for page in &mut self.pages {
            page.types
                .iter_mut()
                .chain(&mut page.redirects_to)
                .chain([&mut page.path])
                .for_each(&mut edit);
        }
        for check in &mut self.checks {
            let snippet = check
                .snippet
                .iter_mut()
                .flat_map(|snippet| &mut snippet.text);
            snippet
                .chain(&mut check.passed_pages)
                .chain([&mut check.observation, &mut check.reproduce])
                .for_each(&mut edit);
            for finding in &mut check.findings {
                [&mut finding.page, &mut finding.observation]
                    .into_iter()
                    .for_each(&mut edit);
            }
        }
        for violation in &mut self.violations {
            violation
                .page
                .iter_mut()
                .chain([&mut violation.message])
                .for_each(&mut edit);
        }
        let remarks = self
            .gate
            .doubts
            .iter_mut()
            .chain(&mut self.gate.deferred)
            .map(|remark| &mut remark.message);
        remarks
            .chain(
                self.gate
                    .waived
                    .iter_mut()
                    .flat_map(|waived| &mut waived.pages),
            )
            .for_each(&mut edit);
        if let Some(Comparison {
            new,
            fixed,
            known,
            added_pages,
            removed_pages,
            changes,
            ..
        }) = &mut self.comparison
        {
            let pages = [new, fixed, known]
                .into_iter()
                .flatten()
                .flat_map(|difference| &mut difference.pages);
            pages
                .chain(added_pages)
                .chain(removed_pages)
                .chain(changes)
                .for_each(&mut edit);
        }
    }
}
