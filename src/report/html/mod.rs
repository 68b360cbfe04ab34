//! The report as one HTML file that needs no network and runs no script. The template escapes every text.

mod attention;
mod chart;
mod figures;
mod filmstrip;
mod finding;
mod overview;
mod turn;

use super::changed_reply::{self, Change};
use super::entry::{self, Entry, Gravity};
use super::{Format, changed_tally, counted, findings, label, policy, whose_fault};
use crate::checks;
use crate::result::{Latency, RunResult, Screenshot, seconds};
use crate::verdict::Verdict;
use base64::Engine;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

pub static FORMAT: Format = Format {
    flag: "--html",
    help: "Write the report as one HTML file, with a screenshot of each reply",
    title: "HTML",
    render: |input| Ok(render(input.results, input.screenshots)?),
};

/// The screenshots by their file's name.
struct Screenshots<'a>(HashMap<&'a str, &'a Screenshot>);

impl Screenshots<'_> {
    fn data_url(&self, file: Option<&str>) -> Option<String> {
        let shot = self.0.get(file?)?;
        Some(format!(
            "data:{};base64,{}",
            shot.media_type(),
            base64::engine::general_purpose::STANDARD.encode(&shot.content)
        ))
    }
}

/// One result, with what every part of the page needs of it.
struct Run<'a> {
    /// Counted from 1. It keeps the anchors of several cases apart.
    number: usize,
    result: &'a RunResult,
    entries: Vec<Entry<'a>>,
    changes: Vec<Change<'a>>,
    changed_places: HashSet<usize>,
    /// Each with its check.
    newly_failing: HashSet<(&'a str, &'a str)>,
    /// None if the report has no other case.
    case_label: Option<String>,
    images: &'a Screenshots<'a>,
}

impl Run<'_> {
    fn turn_anchor(&self, place: usize) -> String {
        format!("turn-{}-{}", self.number, place + 1)
    }

    fn latency(&self) -> Option<&Latency> {
        self.result.checks.values().find_map(|found| found.latency.as_ref())
    }

    /// Whether "Failures only" hides the turn.
    fn is_fine(&self, place: usize) -> bool {
        self.entries[place].gravity >= Gravity::Known && !self.changed_places.contains(&place)
    }
}

pub fn render<'a>(results: &'a [RunResult], screenshots: &[Screenshot]) -> Result<String, minijinja::Error> {
    let images = &Screenshots(screenshots.iter().map(|shot| (&*shot.file, shot)).collect());
    let run = |(number, result): (_, &'a RunResult)| {
        let entries = entry::list(result);
        let changes = changed_reply::list(result, &entries);
        let changed_places = changes.iter().filter_map(|change| change.place).collect();
        let newly_failing = result.comparison.iter().flat_map(|comparison| &comparison.newly_failing);
        let newly_failing = newly_failing.map(|change| (&*change.category, &*change.question)).collect();
        Run {
            newly_failing,
            number,
            result,
            entries,
            changes,
            changed_places,
            case_label: (results.len() > 1).then(|| label(result)),
            images,
        }
    };
    let runs: Vec<_> = (1..).zip(results).map(run).collect();
    let page = json!({
        "overview": overview::template_data(&runs, results),
        "attention": attention::template_data(&runs),
        "runs": runs.iter().map(details).collect::<Value>(),
    });
    let template = concat!(
        include_str!("turn.html"),
        include_str!("findings.html"),
        include_str!("attention.html"),
        include_str!("report.html")
    );
    fill("report.html", template, page)
}

/// The template also gets `style` and `version`.
pub fn fill(name: &str, template: &str, mut page: Value) -> Result<String, minijinja::Error> {
    let style = concat!(
        include_str!("report.css"),
        include_str!("attention.css"),
        include_str!("findings.css"),
        include_str!("chart.css"),
        include_str!("filmstrip.css")
    );
    (page["style"], page["version"]) = (style.into(), env!("CARGO_PKG_VERSION").into());
    let rendered = minijinja::Environment::new().render_named_str(name, template, minijinja::value::Serde(page));
    rendered.map(|page| super::for_terminal(&page))
}

fn details(run: &Run) -> Value {
    let (result, one) = (run.result, std::slice::from_ref(run.result));
    let fault = result.fault.map(|fault| whose_fault(fault).replacen('t', "T", 1) + ".");
    let stop = result.stopped.as_ref().map(|stop| stop.cause.title().to_owned());
    let failures = entry::failures(result, &run.entries).len();
    let tallies = [
        (failures > 0).then(|| counted(failures, "message") + " fell short"),
        findings::tally(one),
        changed_tally(one),
    ];
    let digest = stop.into_iter().chain(tallies.into_iter().flatten()).map(|tally| tally + ".");
    let digest = digest.chain(policy::pass_rate(result).map(policy::pass_rate_sentence));
    json!({
        "id": format!("run-{}", run.number),
        "name": result.chatbot_name,
        "label": label(result),
        "url": result.chatbot_url,
        "verdict": result.overall_verdict,
        "rank": result.overall_verdict.rank(),
        "is_fine": result.overall_verdict == Verdict::Passed && (0..run.entries.len()).all(|place| run.is_fine(place)),
        "reason": shortfall(result).into_iter().chain(findings::verdict_reason(result)).chain(fault).collect::<Vec<_>>().join(" "),
        "digest": digest.collect::<Vec<_>>().join(" "),
        "coverage": finding::coverage(run),
        "facts": format!("Run {}, {}, judged by {}", result.run_id, seconds(result.duration_ms), result.judge),
        "setup": result.setup,
        "chart": chart::bars(run),
        "categories": categories(run),
        "filmstrip": filmstrip::conversations(run),
    })
}

/// Names the categories that give a finished run its verdict, unless its findings have a sentence that counts them.
fn shortfall(result: &RunResult) -> Option<String> {
    let verdict =
        Some(result.overall_verdict).filter(|verdict| *verdict != Verdict::Passed && result.stopped.is_none())?;
    let titles: Vec<_> =
        result.checks.iter().filter(|(_, found)| found.verdict == verdict).map(|(id, _)| checks::title(id)).collect();
    (!titles.is_empty() && findings::reason_by_findings(result).is_none())
        .then(|| format!("The run is {} because of: {}.", verdict.label(), titles.join(", ")))
}

/// The turns of each flow and of each goal form a group.
fn categories(run: &Run) -> Value {
    let group = |places: &[usize]| {
        json!({
            "title": run.entries[places[0]].conversation(),
            "is_fine": places.iter().all(|place| run.is_fine(*place)),
            "turns": places.iter().map(|place| turn::whole(run, *place)).collect::<Value>(),
        })
    };
    let listed = run.result.checks.iter().filter(|_| run.result.has_case());
    let categories = listed.map(|(id, found)| {
        let places: Vec<_> = (0..run.entries.len()).filter(|place| run.entries[*place].check == id).collect();
        let groups = places.chunk_by(|one, next| run.entries[*one].item.flow() == run.entries[*next].item.flow());
        json!({
            "id": format!("{}-{}", id.replace(|sign: char| !sign.is_ascii_alphanumeric(), "_"), run.number),
            "title": checks::title(id),
            "verdict": found.verdict,
            "detail": found.detail,
            "is_fine": places.iter().all(|place| run.is_fine(*place)),
            "groups": groups.map(group).collect::<Value>(),
        })
    });
    categories.collect()
}
