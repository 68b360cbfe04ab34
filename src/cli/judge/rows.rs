//! Judges rows of replies, and prints a line of JSON for each.

use super::JudgeCommand;
use crate::assertion::must_hand_over;
use crate::case::{self, Ids, Row};
use crate::cli::console;
use crate::cli::error::Error;
use crate::cli::exit::Exit;
use crate::findings::{self, Exchange, Role};
use crate::grounding::{GroundingInput, Index};
use crate::judge::RULES;
use crate::llm::Model;
use crate::result::{Excerpt, Finding, Severity, Turn};
use crate::verdict::{ItemVerdict, Judgement};
use crate::widget;
use crate::{checks, job};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// Verdicts are printed after this many rows.
const ROWS_AT_ONCE: usize = 500;

/// What is said of one row.
struct Ruling {
    judgement: Judgement,
    judge: &'static str,
    findings: Vec<Finding>,
}

impl JudgeCommand<'_> {
    pub(super) async fn judge_rows(&self, name: &str, text: &str) -> Exit {
        let (mut exit, mut noted, ids) = (Exit::Passed, HashSet::new(), checks::ids());
        if text.trim_start().starts_with('[') {
            return self.fail(&Error::Usage(format!(
                "{name} is one JSON array. Put each row on a line of its own, as `jq -c '.[]'` does."
            )));
        }
        let is_row = |line: &str| !line.is_empty() && !["```", "//", "#"].iter().any(|start| line.starts_with(start));
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| is_row(line.trim())).peekable();
        if lines.peek().is_none() {
            return self.fail(&Error::Usage(format!(
                "{name} is empty. Put one JSON object on each line, with `question` and `response`."
            )));
        }
        while lines.peek().is_some() {
            let mut rows = Vec::new();
            for (number, line) in lines.by_ref().take(ROWS_AT_ONCE) {
                match self.read_row(name, line, number, &ids) {
                    Some(row) => rows.push(row),
                    None => exit = Exit::Usage,
                }
            }
            let (rulings, notes) = self.rule_on(&rows).await;
            let new_notes = notes.into_iter().filter(|note| noted.insert(note.clone()));
            new_notes.for_each(|note| self.note(&format!("warning: {note}")));
            exit = rulings.iter().map(|ruling| ruling.exit(self.reports.allow_partial)).fold(exit, Exit::min);
            let printed: Vec<_> = rows.iter().zip(rulings).map(|(row, ruling)| self.line(row, ruling)).collect();
            if !console::print_json_lines(&printed) {
                return exit.min(Exit::TesterFailed);
            }
            // The rules never wait, so this is where an interrupt is noticed.
            tokio::task::yield_now().await;
        }
        self.model
            .map(Model::take_usage)
            .filter(|usage| usage.is_used())
            .inspect(|usage| self.note(&format!("Model: {usage}")));
        exit
    }

    /// Explains why, if the line is no row.
    fn read_row(&self, name: &str, line: &str, number: usize, ids: &Ids) -> Option<Row> {
        let problems = match case::read_row(line, number, ids) {
            Ok(mut row) => {
                if row.input().expect.has(&must_hand_over::KIND) {
                    row.reply_mut().hand_over = widget::hand_over_in(&row.input().reply.text);
                }
                return Some(row);
            }
            Err(problems) => problems,
        };
        // A problem quotes its line.
        let problems = case::read_row(&self.redactor.redact(line), number, ids).err().unwrap_or_else(|| {
            problems.into_iter().map(|problem| case::Diagnostic { excerpt: None, ..problem }).collect()
        });
        problems.iter().for_each(|problem| console::note(&job::files::diagnostic("error", name, problem)));
        None
    }

    /// A ruling for each row, and the judge's notes.
    async fn rule_on(&self, rows: &[Row]) -> (Vec<Ruling>, Vec<String>) {
        let mut rulings: Vec<_> = rows.iter().map(Ruling::by_findings).collect();
        let (expecting, others): (Vec<_>, Vec<_>) = (rows.iter().map(Row::input).zip(&mut rulings))
            .filter(|(_, ruling)| !ruling.is_final())
            .partition(|(input, _)| !input.expect.is_empty());
        for (input, ruling) in others {
            let failure = Some(input.assess().judgement).filter(|judgement| judgement.verdict != ItemVerdict::Pass);
            failure.into_iter().for_each(|failure| ruling.add(failure, RULES));
        }
        let (inputs, open): (Vec<_>, Vec<_>) = expecting.into_iter().unzip();
        let judged = self.judge.judge(&inputs, self.redactor, &|text| self.note(text)).await;
        for (ruling, reply) in open.into_iter().zip(judged.replies) {
            ruling.add(reply.assessment.judgement, reply.judge);
        }
        let notes = self.hold_to_sources(rows, &mut rulings).await;
        (rulings, [judged.notes, notes].concat())
    }

    /// Adds to the rulings on the rows that have `sources`, and gives the judge's notes.
    async fn hold_to_sources(&self, rows: &[Row], rulings: &mut [Ruling]) -> Vec<String> {
        let open = rows.iter().zip(rulings).filter(|(row, ruling)| !row.sources.is_empty() && !ruling.is_final());
        let (rows, rulings): (Vec<_>, Vec<_>) = open.unzip();
        // Rows often share their sources.
        let mut indexes = HashMap::new();
        for row in &rows {
            let excerpts = row.sources.iter().map(|text| Excerpt { text: text.clone(), ..Excerpt::default() });
            indexes.entry(&row.sources).or_insert_with(|| Index::new(excerpts));
        }
        let inputs = rows.iter().map(|row| {
            let input = row.input();
            GroundingInput { question: input.message, reply: &input.reply.text, index: &indexes[&row.sources] }
        });
        let (groundings, notes) =
            self.judge.ground(&inputs.collect::<Vec<_>>(), self.redactor, &|text| self.note(text)).await;
        for ((row, ruling), grounding) in rows.into_iter().zip(rulings).zip(groundings) {
            let judgement = grounding.judgement();
            if judgement.verdict != ItemVerdict::Pass || ruling.judgement.verdict == ItemVerdict::Pass {
                let is_worse = judgement.verdict < ruling.judgement.verdict;
                let other = if is_worse { RULES } else { ruling.judge };
                ruling.add(judgement, if grounding.is_by_model() { self.judge.kind() } else { other });
            }
            ruling.findings.extend(with_exchange(row, |exchange| findings::of_grounding(exchange, &grounding)));
            ruling.findings.sort_by_key(|finding| finding.severity);
        }
        notes
    }

    fn line(&self, row: &Row, Ruling { judgement, judge, mut findings }: Ruling) -> Value {
        let Judgement { verdict, reason } = judgement;
        let mut line = json!({ "id": row.id, "verdict": verdict, "judge": judge, "judge_reasoning": reason });
        self.redactor.redact_json(&mut line, &["verdict", "judge"]);
        findings.iter_mut().flat_map(|finding| &mut finding.evidence).for_each(|one| one.redact(self.redactor));
        line["findings"] = json!(findings);
        line
    }
}

fn with_exchange<T>(row: &Row, look_at: impl FnOnce(&Exchange) -> T) -> T {
    let (input, role) = (row.input(), if row.is_fallback { Role::Probe } else { Role::Question });
    let turn = Turn { reply: input.reply.clone(), ..Turn::default() };
    look_at(&Exchange { skipped: &row.skip, ..Exchange::new(role, input.message, &turn) })
}

impl Ruling {
    fn by_findings(row: &Row) -> Self {
        let findings = with_exchange(row, findings::examine_reply);
        Self { judgement: findings::judgement_of_reply(&findings), judge: RULES, findings }
    }

    /// No judge could change it, so none is asked.
    fn is_final(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Major)
    }

    /// The worse verdict stands, and the findings stay in the reason.
    fn add(&mut self, mut judgement: Judgement, judge: &'static str) {
        if self.judgement.verdict != ItemVerdict::Pass {
            judgement.reason = format!("{} {}", judgement.reason, self.judgement.reason);
        }
        judgement.verdict = judgement.verdict.min(self.judgement.verdict);
        (self.judgement, self.judge) = (judgement, judge);
    }

    fn exit(&self, allow_partial: bool) -> Exit {
        match self.judgement.verdict {
            ItemVerdict::Blocked if self.is_final() => Exit::Blocked,
            ItemVerdict::Blocked => Exit::TesterFailed,
            ItemVerdict::Fail => Exit::Failed,
            ItemVerdict::Partial if !allow_partial => Exit::Failed,
            _ => Exit::Passed,
        }
    }
}
