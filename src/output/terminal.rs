//! The summary for a terminal or a CI log. It holds colour codes, which the stream drops where they do not belong.
//!
//! It says what the reader has to act on. What was there before the change waits for `--verbose`.

use anstyle::{AnsiColor, Style};

use super::causes::{self, Issue};
use super::{audit, digest, readings, verdict};
use crate::report::{Report, Target, VerdictKind};
use crate::snapshot::{Exchange, Kind, Outcome};
use crate::util::escape;
use crate::util::text::{count, quote, shell_word};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const PLAIN: Style = Style::new();
const CODE: Style = AnsiColor::Cyan.on_default();
const RED: Style = AnsiColor::Red.on_default().bold();
const BAR_CELLS: usize = 20;

/// How many of each are shown without `--verbose`.
const CAUSES: usize = 12;
const PLACES: usize = 4;
const LINES_TO_ADD: usize = 40;
const AUDIT_STEPS: usize = 5;
/// Changes, advice and notes together, so that a pass stays within twelve lines.
const REMARKS: usize = 7;

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", escape::line(text))
}

fn badge(verdict: VerdictKind, word: &str) -> String {
    let colour = match verdict {
        _ if word.starts_with("audit") => AnsiColor::Blue,
        VerdictKind::Pass => AnsiColor::Green,
        VerdictKind::Fail => AnsiColor::Red,
        VerdictKind::Inconclusive => AnsiColor::Magenta,
    };
    paint(colour.on_default().bold(), &word.to_uppercase())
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
        Some(target) => summary.site(target),
        None => summary.fleet(report),
    }
    summary.text
}

impl Summary {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn labelled(&mut self, label: &str, text: &str) {
        self.line(format!("  {} {}", paint(DIM, label), paint(PLAIN, text)));
    }

    fn heading(&mut self, title: &str) {
        self.line(format!("\n{}", paint(BOLD, title)));
    }

    /// Shows the first `most` of the items, or with `--verbose` all, and says how many are left.
    fn some<T>(&mut self, items: &[T], most: usize, mut show: impl FnMut(&mut Self, &T)) {
        let shown = if self.verbose {
            items.len()
        } else {
            most.min(items.len())
        };
        for item in &items[..shown] {
            show(self, item);
        }
        if shown < items.len() {
            self.line(paint(
                DIM,
                &format!(
                    "  … and {} more; `--verbose` shows all",
                    items.len() - shown
                ),
            ));
        }
    }

    fn list(&mut self, title: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading(title);
            self.some(items, CAUSES, |summary, item| {
                summary.line(format!("  - {}", paint(PLAIN, item)))
            });
        }
    }

    fn fleet(&mut self, report: &Report) {
        self.line(format!(
            "{}  {}\n",
            badge(report.verdict, &verdict::fleet_word(report)),
            paint(PLAIN, &verdict::fleet_headline(report))
        ));
        let targets = digest::worst_first(report);
        for target in &targets {
            let score = target
                .snapshot
                .score
                .as_ref()
                .map_or(String::new(), |score| {
                    format!("score {:5.1}", score.shown.overall)
                });
            let word = badge(
                target.verdict.kind,
                &format!("{:12}", verdict::word(target)),
            );
            self.line(format!(
                "  {word}  {score:11}  {}",
                paint(PLAIN, &target.snapshot.name)
            ));
        }
        for target in targets {
            if self.verbose || digest::needs_attention(target) {
                self.line("");
                self.site(target);
            }
        }
    }

    fn site(&mut self, target: &Target) {
        let place = if target.snapshot.name == target.snapshot.url {
            format!("({})", target.snapshot.kind)
        } else {
            format!("{} ({})", target.snapshot.url, target.snapshot.kind)
        };
        self.line(format!(
            "{}  {}  {}",
            badge(target.verdict.kind, verdict::word(target)),
            paint(BOLD, &target.snapshot.name),
            paint(DIM, &place)
        ));
        self.line(paint(PLAIN, &verdict::headline(target)));
        self.list("Accepted", &verdict::accepted(target));
        self.list("Not accepted", &target.verdict.gate.not_accepted);
        self.list(
            "This change loosens the policy",
            &target.verdict.gate.loosened,
        );
        self.list(
            "Action probes could not undo these",
            &digest::left_behind(target),
        );

        let blocking = causes::blocking(target);
        self.some(&blocking, CAUSES, |summary, issue| {
            summary.blocker(target, issue)
        });
        if blocking.iter().any(|issue| !issue.id.is_empty()) {
            self.line(format!("\n{}", paint(DIM, "To accept one here, pass `--accept ID`. `readygate accept REPORT --reason TEXT` writes waivers.")));
        }
        self.list("Could not be read", &digest::doubts(target));

        let standing = causes::standing(target);
        if verdict::is_audit(target) || self.verbose {
            self.in_full(target, &standing);
        } else if target.snapshot.not_observed.is_none() {
            let ways = standing
                .iter()
                .filter(|issue| issue.outcome != Outcome::Unknown);
            self.in_short(target, ways.count());
        }
    }

    fn blocker(&mut self, target: &Target, issue: &Issue) {
        self.line(format!(
            "\n{} {}  {}",
            paint(RED, "Blocked because"),
            paint(BOLD, &issue.title()),
            paint(DIM, &issue.name())
        ));
        self.explain(issue, &readings::lost_lines(target, issue));
        if !issue.id.is_empty() {
            match target.verdict.gate.description_is_off {
                true => self.labelled("If it is meant, accept the id", issue.id),
                false => self.labelled(
                    "If it is meant, add to the pull request's description:",
                    &digest::accept_line(issue),
                ),
            }
            if let Some(way) = digest::lasting_way_out(issue) {
                self.line(format!("  {}", paint(DIM, &way)));
            }
        }
    }

    fn explain(&mut self, issue: &Issue, lost: &[String]) {
        let (first, effect) = (issue.first(), issue.effect());
        if !effect.is_empty() {
            self.line(format!("  {}", paint(PLAIN, &effect)));
        }
        self.some(&issue.findings, PLACES, |summary, finding| {
            let (location, message) = issue.located(finding);
            let location = location
                .map(|location| paint(CODE, &location) + "  ")
                .unwrap_or_default();
            summary.line(format!("    {location}{}", paint(PLAIN, &message)));
        });
        if !lost.is_empty() {
            self.labelled("Lost from", &format!("{}:", quote(&first.page)));
        }
        for line in lost {
            self.line(format!("    {} {}", paint(RED, "-"), paint(PLAIN, line)));
        }
        self.labelled("Fix:", &issue.fix());
        let code =
            |summary: &mut Self, line: &&str| summary.line(format!("    {}", paint(CODE, line)));
        self.some(&issue.lines_to_add(), LINES_TO_ADD, code);
        if let Some(snippet) = issue.snippet() {
            self.labelled(&format!("On {}:", snippet.host), &snippet.advice);
            snippet
                .text
                .iter()
                .flat_map(|text| text.lines())
                .for_each(|line| code(self, &line));
        }
        if !first.reproduce.is_empty() {
            self.labelled("See it:", &first.reproduce);
        }
    }

    fn in_short(&mut self, target: &Target, standing: usize) {
        let mut remarks = digest::remarks(target);
        if target.verdict.kind == VerdictKind::Pass {
            remarks.extend(readings::sentence(target).map(|sentence| ("Changed", sentence)));
        }
        if !remarks.is_empty() {
            self.line("");
            self.some(&remarks, REMARKS, |summary, (label, text)| {
                summary.line(format!(
                    "{} {}",
                    paint(DIM, &format!("{label}:")),
                    paint(PLAIN, text)
                ))
            });
        }
        let older = if standing == 0 {
            String::new()
        } else {
            format!(" `--verbose` shows {} to raise it.", count(standing, "way"))
        };
        if let Some(score) = digest::score_sentence(target) {
            self.line(paint(DIM, &format!("{score}{older}")));
        }
    }

    fn in_full(&mut self, target: &Target, standing: &[Issue]) {
        self.list("What changed for an agent", &digest::changes(target));
        let changed = readings::of(target)
            .iter()
            .map(|change| format!("{}: {}", quote(&change.path), readings::summary(change)));
        self.list(&readings::title(target), &changed.collect::<Vec<_>>());
        self.advice(
            "New advice, which does not block",
            &causes::new_advice(target),
            usize::MAX,
        );
        self.list("Against the baseline", &digest::differences(target));
        let unreadable = audit::unreadable(target);
        self.list("What agents cannot read", &unreadable);
        self.list("Versions and languages", &audit::trees(target));
        self.advice("What gains most for the least work", standing, AUDIT_STEPS);
        if target.snapshot.kind == Kind::Directory
            && unreadable.is_empty()
            && standing.iter().any(|issue| issue.gain > 0.0)
        {
            let offer = format!(
                "`readygate fix {} --diff` shows what readygate can add by itself.",
                shell_word(&target.snapshot.url)
            );
            self.line(paint(DIM, &offer));
        }
        self.list("Notes", &digest::notes(target));
        let agents = digest::agent_rows(target)
            .into_iter()
            .filter(|[_, _, access, _]| self.verbose || access != "allowed");
        let agents: Vec<String> = agents
            .map(|[purpose, agents, access, line]| {
                format!("{access} ({purpose}): {agents}; {line}")
            })
            .collect();
        self.list("Agents at the root", &agents);
        if self.verbose {
            self.list(
                "Action probes",
                &target
                    .snapshot
                    .run
                    .exchanges
                    .iter()
                    .map(exchange)
                    .collect::<Vec<_>>(),
            );
            let calm = target
                .verdict
                .checks
                .iter()
                .filter(|check| check.findings_and_gaps().next().is_none());
            self.list(
                "Other checks",
                &calm
                    .map(|check| format!("{} {}: {}", check.outcome, check.id, check.observation))
                    .collect::<Vec<_>>(),
            );
        }
        self.scores(target);
    }

    fn advice(&mut self, title: &str, issues: &[Issue], most: usize) {
        if issues.is_empty() {
            return;
        }
        self.heading(title);
        let mut number = 0;
        self.some(issues, most, |summary, issue| {
            number += 1;
            let tags: Vec<String> = [
                Some(issue.name()),
                issue.shown_gain(),
                issue.excuse.map(str::to_owned),
            ]
            .into_iter()
            .flatten()
            .collect();
            summary.line(format!(
                "{number}. {}  {}",
                paint(BOLD, &verdict::capitalised(&issue.title())),
                paint(DIM, &tags.join(", "))
            ));
            summary.explain(issue, &[]);
        });
    }

    fn scores(&mut self, target: &Target) {
        let rows = digest::score_rows(target);
        let Some((overall, pillars)) = rows.split_first() else {
            return;
        };
        self.line(format!(
            "\n{} {}",
            paint(
                BOLD,
                &format!("Score {} of 100{}:", overall.shown(), overall.in_brackets())
            ),
            digest::band(target)
        ));
        for row in pillars {
            let filled = (row.percent() / 100.0 * BAR_CELLS as f64).round() as usize;
            let bar =
                paint(CODE, &"█".repeat(filled)) + &paint(DIM, &"░".repeat(BAR_CELLS - filled));
            self.line(format!(
                "  {:10}{bar} {:>5}{}",
                row.name,
                row.shown(),
                row.in_brackets()
            ));
        }
        self.line(format!(
            "{} {}",
            paint(BOLD, &format!("{}:", digest::level(target))),
            digest::level_meaning(target)
        ));
        self.line(format!("  {}", paint(DIM, &digest::levels_rest_on(target))));
    }
}

fn exchange(sent: &Exchange) -> String {
    format!(
        "{}, {}: {} → {} {}",
        sent.action,
        sent.step,
        sent.request,
        sent.status.unwrap_or(0),
        sent.answer
    )
}
