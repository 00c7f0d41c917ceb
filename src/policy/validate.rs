//! Turns the written policy into a valid one, collecting every fault. This file has the gate and the waivers.

use std::ops::RangeInclusive;

use globset::Glob;
use jiff::civil::Date;

use super::diagnostics::Fault;
use super::waiver::Paths;
use super::written::{self, At, Hiding};
use super::{Block, CheckPattern, OnLine, Policy, Rules, Waiver};
use crate::checks::CHECKS;
use crate::expectations::{Expectations, PathPattern};
use crate::hosts::{self, Host};
use crate::parse::html::Selector;
use crate::snapshot::{Pillar, Standing};
use crate::util::text::{excerpt, is_unprintable};

/// A subject that could not be read, and a required check with nothing to judge.
const FAULTS_OF_ANY_CHECK: [&str; 2] = ["unread", "absent"];

pub struct Validator {
    line_starts: Vec<usize>,
    pub faults: Vec<Fault>,
}

pub fn policy(written: written::Policy, text: &str) -> Result<Policy, Vec<Fault>> {
    let mut validator = Validator {
        line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(),
        faults: Vec::new(),
    };
    let (site, gate, preview) = (
        written.site.unwrap_or_default(),
        written.gate.unwrap_or_default(),
        written.preview.unwrap_or_default(),
    );
    if let Some(misplaced) = &gate.hidden_by {
        validator.fault(
            misplaced,
            "`hidden_by` is not a key of `[gate]`",
            "move it under `[preview]`",
        );
    }
    let hides = |way: Hiding| {
        preview
            .hidden_by
            .as_ref()
            .is_some_and(|ways| ways.value.contains(&way))
    };
    let fix = written.fix.unwrap_or_default();
    let wanted = Expectations {
        production_url: site
            .production_url
            .and_then(|url| validator.production_url(&url)),
        host: site.host.and_then(|host| validator.host(&host)),
        exclude: validator.each(site.exclude, Validator::path_pattern),
        public: fix
            .public
            .map(|paths| validator.each(Some(paths), Validator::path_pattern)),
        not_to_fix: validator.each(fix.exclude, Validator::path_pattern),
        title: fix.title.filter(|title| !title.trim().is_empty()),
        selectors: validator.selectors(written.reading.unwrap_or_default()),
        agents: validator.agents(written.agents.unwrap_or_default()),
        pages: validator.each(written.page, Validator::page),
        questions: validator.each(written.question, Validator::question),
        actions: validator.each(written.action, Validator::action),
        calls: validator.calls(written.call),
        min_text_density: None,
        max_characters: None,
        hidden_by_header: hides(Hiding::HeaderNoindex),
        hidden_by_meta: hides(Hiding::MetaNoindex),
        hidden_by_robots: hides(Hiding::RobotsTxt),
    };
    let defaults = Rules {
        block: written
            .rules
            .and_then(|rules| validator.block_of_rules(&rules)),
        ..Rules::default()
    };
    let gate = validator.rules(gate, defaults);
    let policy = Policy {
        name: written.name.and_then(|name| validator.name(name)),
        max_pages: site.max_pages.and_then(|pages| validator.max_pages(&pages)),
        waivers: validator.each(written.waiver, Validator::waiver),
        preview: validator.rules(preview, gate.clone()),
        gate,
        wanted,
    };
    if validator.faults.is_empty() {
        Ok(policy)
    } else {
        Err(validator.faults)
    }
}

impl Validator {
    pub fn fault<T>(&mut self, at: &At<T>, problem: impl Into<String>, help: impl Into<String>) {
        self.faults.push(Fault::new(at.span.clone(), problem, help));
    }

    /// Records the fault unless `holds`, and gives nothing then.
    pub fn ensure<T>(&mut self, holds: bool, at: &At<T>, problem: &str, help: &str) -> Option<()> {
        if !holds {
            self.fault(at, problem, help);
        }
        holds.then_some(())
    }

    pub fn each<T, U>(
        &mut self,
        list: Option<Vec<T>>,
        validate: impl Fn(&mut Self, T) -> Option<U>,
    ) -> Vec<U> {
        list.into_iter()
            .flatten()
            .filter_map(|item| validate(self, item))
            .collect()
    }

    fn line<T>(&self, at: &At<T>) -> u32 {
        u32::try_from(
            self.line_starts
                .partition_point(|&start| start <= at.span.start)
                + 1,
        )
        .unwrap_or(u32::MAX)
    }

    pub fn filled(&mut self, text: At<String>) -> Option<String> {
        self.ensure(
            !text.value.trim().is_empty(),
            &text,
            "this is empty",
            "fill it in, or remove it",
        )
        .map(|()| text.value.trim().to_owned())
    }

    pub fn path_pattern(&mut self, path: At<String>) -> Option<PathPattern> {
        let text = path.value.trim();
        self.ensure(
            text.starts_with('/') || text.starts_with("**"),
            &path,
            "a path must start with `/`",
            "write the path below the site's base, such as `/docs/**`",
        )?;
        PathPattern::new(text)
            .map_err(|error| self.fault(&path, format!("this is not a glob: {}", error.kind()), ""))
            .ok()
    }

    fn selectors(&mut self, reading: written::Reading) -> Vec<Selector> {
        let ignored = reading
            .ignore
            .into_iter()
            .flatten()
            .map(|text| (text, false));
        let all = reading
            .main
            .map(|text| (text, true))
            .into_iter()
            .chain(ignored);
        let help = "write one such as `article.post` or `div#content > .ad`; `+`, `~` and `:has()` are not supported";
        let parse = |(text, is_main): (At<String>, bool)| {
            Selector::parse(text.value.trim(), is_main)
                .map_err(|why| {
                    self.fault(&text, format!("this selector does not parse: {why}"), help)
                })
                .ok()
        };
        all.filter_map(parse).collect()
    }

    fn name(&mut self, name: At<String>) -> Option<String> {
        let is_plain = name.value.chars().count() <= 100 && !name.value.contains(is_unprintable);
        self.ensure(
            is_plain,
            &name,
            "a name must be one line of at most 100 characters",
            "",
        )?;
        self.filled(name)
    }

    /// The migration of the top-level `rules` key, which stored policies have.
    fn block_of_rules(&mut self, rules: &At<i64>) -> Option<Block> {
        self.ensure(
            matches!(rules.value, 1 | 2),
            rules,
            "`rules` can only be 1 or 2",
            "remove this line",
        );
        (rules.value == 1).then_some(Block::All)
    }

    fn host(&mut self, written: &At<String>) -> Option<&'static dyn Host> {
        let host = hosts::named(&written.value);
        let help = format!(
            "write one of {}; for any other host, leave the key out",
            hosts::ids().join(", ")
        );
        self.ensure(host.is_some(), written, "unknown host", &help);
        host
    }

    fn max_pages(&mut self, pages: &At<serde_json::Value>) -> Option<usize> {
        let number = if pages.value == "all" {
            Some(usize::MAX)
        } else {
            pages
                .value
                .as_u64()
                .and_then(|number| number.try_into().ok())
                .filter(|&number| number > 0)
        };
        self.ensure(
            number.is_some(),
            pages,
            "`max_pages` is out of range",
            "give a whole number from 1, or \"all\"",
        )
        .and(number)
    }

    fn within<T: PartialOrd + Copy + std::fmt::Display>(
        &mut self,
        number: &At<T>,
        key: &str,
        range: RangeInclusive<T>,
    ) -> Option<OnLine<T>> {
        let help = format!("give a number from {} to {}", range.start(), range.end());
        self.ensure(
            range.contains(&number.value),
            number,
            &format!("`{key}` is out of range"),
            &help,
        )?;
        Some(OnLine {
            value: number.value,
            line: self.line(number),
        })
    }

    fn whole<T: TryFrom<i64>>(
        &mut self,
        number: &At<i64>,
        key: &str,
        range: RangeInclusive<i64>,
    ) -> Option<OnLine<T>> {
        self.within(number, key, range)
            .and_then(|OnLine { value, line }| {
                Some(OnLine {
                    value: value.try_into().ok()?,
                    line,
                })
            })
    }

    fn rules(&mut self, written: written::Gate, mut rules: Rules) -> Rules {
        if written.require.is_some() {
            rules.require = self.each(written.require, Self::required_pattern);
        }
        if written.ignore.is_some() {
            rules.ignore = self.each(written.ignore, Self::fault_pattern);
        }
        if written.also_block.is_some() {
            rules.also_block = self.each(written.also_block, Self::fault_pattern);
        }
        if let Some(scores) = written.min_score {
            let by_pillar = Pillar::ALL.map(Some).into_iter().zip([
                scores.discovery,
                scores.entity,
                scores.content,
                scores.transport,
            ]);
            let given = by_pillar
                .chain([(None, scores.overall)])
                .filter_map(|(pillar, score)| Some((pillar, score?)));
            rules.min_score = given
                .filter_map(|(pillar, score)| {
                    Some((
                        pillar,
                        self.within(&score, &super::score_name(pillar), 0.0..=100.0)?,
                    ))
                })
                .collect();
        }
        Rules {
            block: written.block.or(rules.block),
            accept_in_description: written
                .accept_in_description
                .or(rules.accept_in_description),
            min_level: written
                .min_level
                .and_then(|level| self.whole(&level, "min_level", 0..=3))
                .or(rules.min_level),
            min_pages: written
                .min_pages
                .and_then(|pages| self.whole(&pages, "min_pages", 1..=250_000))
                .or(rules.min_pages),
            min_text_density: written
                .min_text_density
                .and_then(|budget| self.within(&budget, "min_text_density", 0.0..=100.0))
                .or(rules.min_text_density),
            max_characters: written
                .max_characters
                .and_then(|budget| self.whole(&budget, "max_characters", 1..=100_000_000))
                .or(rules.max_characters),
            allow_inconclusive: written
                .allow_inconclusive
                .unwrap_or(rules.allow_inconclusive),
            ..rules
        }
    }

    fn check_pattern(&mut self, written: &At<String>) -> Option<CheckPattern> {
        let text = written.value.trim();
        self.ensure(
            !text.contains(':'),
            written,
            "a waiver takes no fault after a colon",
            "name the check alone, and the fault with the key `fault`",
        )?;
        let glob = Glob::new(text)
            .map_err(|error| {
                self.fault(written, format!("this is not a glob: {}", error.kind()), "")
            })
            .ok()?;
        let pattern = CheckPattern {
            text: text.to_owned(),
            line: self.line(written),
            fault: None,
            glob: glob.compile_matcher(),
        };
        if CHECKS.iter().any(|check| pattern.matches(check.id)) {
            return Some(pattern);
        }
        let groups: Vec<String> = CHECKS
            .iter()
            .filter_map(|check| Some(format!("{}/*", check.id.split_once('/')?.0)))
            .collect();
        let is_glob = text.contains(['*', '?', '[', '{']);
        let names = groups
            .iter()
            .map(String::as_str)
            .chain(CHECKS.iter().map(|check| check.id).filter(|_| !is_glob));
        let fault = Fault::unknown(written.span.clone(), "check", text, names);
        let problem = if is_glob {
            format!("the pattern `{}` matches no check", excerpt(text, 80))
        } else {
            fault.problem
        };
        self.fault(
            written,
            problem,
            format!("{} `readygate checks` lists them all", fault.help),
        );
        None
    }

    /// Checks, or one fault of theirs after a colon.
    fn fault_pattern(&mut self, written: At<String>) -> Option<CheckPattern> {
        if let Some((checks, code)) = written.value.trim().split_once(':') {
            let pattern = self.check_pattern(&At {
                value: checks.to_owned(),
                span: written.span.clone(),
            })?;
            let fault = self.fault_code(&pattern, code.trim(), &written)?;
            return Some(CheckPattern {
                text: format!("{}:{fault}", pattern.text),
                fault: Some(fault),
                ..pattern
            });
        }
        self.check_pattern(&written)
    }

    fn required_pattern(&mut self, written: At<String>) -> Option<CheckPattern> {
        let pattern = self.fault_pattern(At {
            value: written.value.clone(),
            span: written.span.clone(),
        })?;
        let requires_any = CHECKS
            .iter()
            .any(|check| pattern.requires(check.id, check.standing));
        let only = CHECKS
            .iter()
            .find(|check| check.standing == Standing::Heuristic && pattern.matches(check.id))
            .map_or("", |check| check.id);
        self.ensure(
            requires_any,
            &written,
            "this matches only heuristic checks, which globs leave out",
            &format!("name `{only}` exactly"),
        )
        .map(|()| pattern)
    }

    fn waiver(&mut self, written: written::Waiver) -> Option<Waiver> {
        let check = self.check_pattern(&written.check);
        let fault = written
            .fault
            .zip(check.as_ref())
            .and_then(|(code, check)| self.fault_code(check, code.value.trim(), &code));
        let (pages, subjects) = (
            self.places(written.pages, "pages"),
            self.places(written.subjects, "subjects"),
        );
        let (pages, subjects) = (
            self.each(pages, Self::path_pattern),
            self.each(subjects, Self::filled),
        );
        let (expires, reason) = (
            written.expires.and_then(|date| self.date(&date)),
            self.filled(written.reason),
        );
        Some(Waiver {
            check: check?,
            fault,
            pages: Paths::new(pages),
            subjects,
            item: written.item.map(|item| item.value),
            amount: written.amount,
            site: written.site.and_then(|site| self.filled(site)),
            reason: excerpt(&reason?, 300),
            expires,
        })
    }

    /// An empty list would waive the whole site, which is not what it looks like.
    fn places(&mut self, list: Option<At<Vec<At<String>>>>, key: &str) -> written::List {
        let list = list?;
        self.ensure(
            !list.value.is_empty(),
            &list,
            &format!("`{key}` is empty"),
            "remove the key to waive the whole site",
        )?;
        Some(list.value)
    }

    fn date(&mut self, written: &At<toml::Value>) -> Option<Date> {
        let text = written
            .value
            .as_datetime()
            .map(ToString::to_string)
            .or_else(|| written.value.as_str().map(str::to_owned));
        let date = text.and_then(|text| text.parse().ok());
        self.ensure(
            date.is_some(),
            written,
            "`expires` is not a date",
            "write it as `2027-03-01`",
        )
        .and(date)
    }

    /// The code, if one of the checks has such a fault.
    fn fault_code(&mut self, checks: &CheckPattern, code: &str, at: &At<String>) -> Option<String> {
        let declared = CHECKS
            .iter()
            .filter(|check| checks.matches(check.id))
            .flat_map(|check| check.faults);
        let codes: Vec<&str> = declared
            .map(|fault| fault.code)
            .chain(FAULTS_OF_ANY_CHECK)
            .collect();
        if codes.contains(&code) {
            return Some(code.to_owned());
        }
        let fault = Fault::unknown(at.span.clone(), "fault", code, codes);
        self.fault(
            at,
            fault.problem,
            format!("{} `readygate explain` lists a check's faults", fault.help),
        );
        None
    }
}
