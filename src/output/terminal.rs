//! The summary for a terminal or a CI log. It holds colour codes, which the stream drops where they do not belong.

use anstyle::{AnsiColor, Style};

use super::causes::{self, Issue};
use super::digest;
use super::escape;
use crate::report::{Outcome, Report, Target, Verdict};
use crate::text::count;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const PLAIN: Style = Style::new();
/// Entries of a list, unless all are asked for.
const ENTRIES: usize = 12;
const BAR_CELLS: usize = 20;

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", escape::line(text))
}

fn colour(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Fail => AnsiColor::Red.on_default().bold(),
        Outcome::Warn => AnsiColor::Yellow.on_default().bold(),
        Outcome::Unknown => AnsiColor::Magenta.on_default().bold(),
        Outcome::Pass => AnsiColor::Green.on_default().bold(),
        Outcome::Skip | Outcome::Info => DIM,
    }
}

fn verdict(verdict: Verdict, word: &str) -> String {
    let outcome = match verdict {
        Verdict::Pass => Outcome::Pass,
        Verdict::Fail => Outcome::Fail,
        Verdict::Inconclusive => Outcome::Unknown,
    };
    paint(colour(outcome), &word.to_uppercase())
}

struct Summary {
    text: String,
    verbose: bool,
}

pub fn render(report: &Report, verbose: bool) -> String {
    let mut summary = Summary {
        text: String::new(),
        verbose,
    };
    match digest::single(report) {
        Some(target) => summary.site(target, true),
        None => summary.fleet(report),
    }
    summary.text
}

impl Summary {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn limit(&self) -> usize {
        if self.verbose { usize::MAX } else { ENTRIES }
    }

    fn heading(&mut self, title: &str) {
        self.line(format!("\n{}", paint(BOLD, title)));
    }

    fn rest(&mut self, total: usize, shown: usize) {
        if total > shown {
            self.line(paint(
                DIM,
                &format!("  … and {} more; `--verbose` shows all", total - shown),
            ));
        }
    }

    fn list(&mut self, title: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading(title);
            items
                .iter()
                .take(self.limit())
                .for_each(|item| self.line(format!("  - {}", paint(PLAIN, item))));
            self.rest(items.len(), self.limit());
        }
    }

    fn fleet(&mut self, report: &Report) {
        self.line(format!(
            "{}  {}\n",
            verdict(report.verdict, &report.verdict.to_string()),
            paint(PLAIN, &digest::fleet_headline(report))
        ));
        let targets = digest::worst_first(report);
        for target in &targets {
            let score = target.score.as_ref().map_or(String::new(), |score| {
                format!("{:5.1}  {}", score.shown.overall, digest::level(target))
            });
            self.line(format!(
                "  {}  {score:14}  {}",
                verdict(
                    target.verdict,
                    &format!("{:12}", digest::verdict_word(target))
                ),
                paint(PLAIN, &target.name)
            ));
        }
        for target in targets {
            if self.verbose || target.verdict != Verdict::Pass || !target.gate.loosened.is_empty() {
                self.line("");
                self.site(target, self.verbose);
            }
        }
    }

    fn site(&mut self, target: &Target, in_full: bool) {
        let place = if target.name == target.url {
            format!("({})", target.kind)
        } else {
            format!("{} ({})", target.url, target.kind)
        };
        self.line(format!(
            "{}  {}  {}",
            verdict(target.verdict, digest::verdict_word(target)),
            paint(BOLD, &target.name),
            paint(DIM, &place)
        ));
        self.line(paint(PLAIN, &digest::headline(target)));
        self.list("This change loosens the policy", &target.gate.loosened);
        self.list(
            "Action probes could not undo these",
            &digest::left_behind(target),
        );

        let (blocking, mut others) = (causes::blocking(target), causes::others(target));
        let worth_fixing = others
            .iter()
            .take(3)
            .take_while(|issue| issue.outcome.is_fault() && issue.labels.is_empty())
            .count();
        match blocking.is_empty() {
            false => self.issues("Fix first", &blocking, true),
            true if in_full => self.issues(
                "Fix first (these do not block)",
                &others.drain(..worth_fixing).collect::<Vec<_>>(),
                true,
            ),
            true => {}
        }
        self.list("Could not be measured", &digest::doubts(target));
        self.list("What changed for an agent", &digest::changes(target));
        self.list("Against the baseline", &digest::differences(target));
        if in_full {
            self.issues("Other findings (these do not block)", &others, self.verbose);
            self.list("Notes", &digest::notes(target));
            self.extras(target);
            self.scores(target);
        }
    }

    fn issues(&mut self, title: &str, issues: &[Issue], with_remedy: bool) {
        if issues.is_empty() {
            return;
        }
        self.heading(title);
        for issue in issues.iter().take(self.limit()) {
            let pages = if issue.pages().len() > 1 && !with_remedy {
                format!(" on {}", count(issue.pages().len(), "page"))
            } else {
                String::new()
            };
            let (mark, what) = (
                paint(colour(issue.outcome), &issue.outcome.to_string()),
                paint(PLAIN, &format!("{}{pages}", issue.cause())),
            );
            self.line(format!(
                "  {mark} {}: {what} {}",
                paint(BOLD, issue.rule),
                paint(DIM, &format!("({})", issue.tags()))
            ));
            self.line(format!("       {}", paint(PLAIN, &issue.first().message())));
            if with_remedy {
                self.remedy(issue);
            }
        }
        self.rest(issues.len(), self.limit());
    }

    fn remedy(&mut self, issue: &Issue) {
        let labelled = |label: &str, text: &str| {
            format!("       {} {}", paint(DIM, label), paint(PLAIN, text))
        };
        issue
            .reach(if self.verbose { 50 } else { 4 })
            .into_iter()
            .for_each(|reach| self.line(labelled("On", &reach)));
        let Some(check) = issue.check else { return };
        self.line(labelled("Fix:", &issue.first().fault.fix));
        if let Some(snippet) = &check.snippet {
            self.line(labelled(&format!("On {}:", snippet.host), &snippet.advice));
            snippet
                .text
                .iter()
                .flat_map(|text| text.lines())
                .for_each(|line| {
                    self.line(format!(
                        "         {}",
                        paint(AnsiColor::Cyan.on_default(), line)
                    ))
                });
        }
        self.line(labelled("See:", &issue.first().reproduce));
    }

    fn extras(&mut self, target: &Target) {
        if self.verbose || target.agents.iter().any(|agent| !agent.allowed) {
            let rows = digest::agent_rows(target)
                .into_iter()
                .filter(|[_, _, access, _]| self.verbose || access != "allowed");
            let rows: Vec<String> = rows
                .map(|[purpose, agents, access, line]| {
                    format!("{access} ({purpose}): {agents}; {line}")
                })
                .collect();
            self.list("Agents at the root", &rows);
        }
        if self.verbose {
            let exchange = |sent: &crate::report::Exchange| {
                format!(
                    "{}, {}: {} → {} {}",
                    sent.action,
                    sent.step,
                    sent.request,
                    sent.status.unwrap_or(0),
                    sent.answer
                )
            };
            self.list(
                "Action probes",
                &target
                    .run
                    .exchanges
                    .iter()
                    .map(exchange)
                    .collect::<Vec<_>>(),
            );
            let calm = target
                .checks
                .iter()
                .filter(|check| check.findings_and_gaps().next().is_none());
            self.list(
                "Other checks",
                &calm
                    .map(|check| {
                        format!(
                            "{} {} ({}): {}",
                            check.outcome, check.id, check.standing, check.observation
                        )
                    })
                    .collect::<Vec<_>>(),
            );
        }
    }

    fn scores(&mut self, target: &Target) {
        let rows = digest::score_rows(target);
        let Some((overall, pillars)) = rows.split_first() else {
            return;
        };
        let change = |row: &digest::ScoreRow| {
            row.shown_change()
                .map(|change| format!(" ({change})"))
                .unwrap_or_default()
        };
        self.line(format!(
            "\n{} band {}",
            paint(
                BOLD,
                &format!("Score {}{}", overall.shown(), change(overall))
            ),
            digest::band(target)
        ));
        for row in pillars {
            let filled = (row.percent() / 100.0 * BAR_CELLS as f64).round() as usize;
            let bar = paint(AnsiColor::Cyan.on_default(), &"█".repeat(filled))
                + &paint(DIM, &"░".repeat(BAR_CELLS - filled));
            self.line(format!(
                "  {:10}{bar} {:>5}{}",
                row.name,
                row.shown(),
                change(row)
            ));
        }
        self.line(format!(
            "{} {}\n  {}",
            paint(BOLD, &digest::level(target)),
            digest::level_states(target),
            paint(DIM, &digest::levels_rest_on(target))
        ));
    }
}
