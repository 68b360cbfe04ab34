//! The report as one HTML file that needs no network and runs no script. The template escapes every text.

mod chart;
mod finding;
mod turn;

use super::{Format, findings, label, title, whose_fault};
use crate::checks;
use crate::result::{RunResult, Screenshot, seconds};
use crate::verdict::{ItemVerdict, Verdict};
use base64::Engine;
use serde_json::{Value, json};
use std::collections::HashMap;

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

pub fn render(results: &[RunResult], screenshots: &[Screenshot]) -> Result<String, minijinja::Error> {
    let images = Screenshots(screenshots.iter().map(|shot| (&*shot.file, shot)).collect());
    let runs: Vec<_> = (1..).zip(results).map(|(number, result)| run(number, result, &images)).collect();
    fill("report.html", concat!(include_str!("findings.html"), include_str!("report.html")), json!({ "runs": runs }))
}

/// The template also gets `style` and `version`.
pub fn fill(name: &str, template: &str, mut page: Value) -> Result<String, minijinja::Error> {
    let style = concat!(include_str!("report.css"), include_str!("findings.css"));
    (page["style"], page["version"]) = (style.into(), env!("CARGO_PKG_VERSION").into());
    let rendered = minijinja::Environment::new().render_named_str(name, template, minijinja::value::Serde(page));
    rendered.map(|page| super::for_terminal(&page))
}

fn run(number: usize, result: &RunResult, images: &Screenshots) -> Value {
    let mut places = 1..;
    let mut with_id = |item| (format!("turn-{number}-{}", places.next().unwrap_or_default()), item);
    let by_check: Vec<Vec<_>> =
        result.checks.values().map(|found| found.items.iter().map(&mut with_id).collect()).collect();
    let categories = result.checks.iter().zip(&by_check).filter(|_| result.has_case()).map(|((id, found), items)| {
        let turns = items.iter().map(|(id, item)| turn::template_data(id, item, result, images));
        json!({
            "id": format!("{id}-{number}"),
            "title": checks::title(id),
            "verdict": found.verdict,
            "detail": found.detail,
            "is_fine": matches!(found.verdict, Verdict::Passed | Verdict::NotRun),
            "turns": turns.collect::<Value>(),
        })
    });
    let items = by_check.concat();
    let of_findings = result.findings.iter().map(|found| (&*found.rule, finding::anchor(number, &found.rule)));
    let ids: HashMap<_, _> =
        items.iter().rev().map(|(id, item)| (&*item.message, id.clone())).chain(of_findings).collect();
    let changes =
        result.comparison.iter().flat_map(|comparison| comparison.lists()).filter(|(_, changes)| !changes.is_empty());
    let changes = changes.map(|(list, changes)| {
        let rows = changes
            .iter()
            .map(|(question, what)| json!({ "title": title(question), "what": what, "id": ids.get(question) }));
        json!({ "title": list, "rows": rows.collect::<Value>() })
    });
    let latency = result.checks.values().find_map(|found| found.latency.as_ref());
    json!({
        "id": format!("run-{number}"),
        "name": result.chatbot_name,
        "label": label(result),
        "resumption": result.resumption(),
        "url": result.chatbot_url,
        "verdict": result.overall_verdict,
        "fault": result.fault.map(whose_fault),
        "reason": findings::verdict_reason(result),
        "finding_tally": findings::tally(std::slice::from_ref(result)),
        "findings": finding::list(number, result, images),
        "coverage": finding::coverage(number, result),
        "facts": format!("Run {}, {}, judged by {}", result.run_id, seconds(result.duration_ms), result.judge),
        "questions": result.questions().count(),
        "passes": result.questions().filter(|item| item.verdict() == ItemVerdict::Pass).count(),
        "unstable": result.questions().filter(|item| item.is_unstable()).count(),
        "times": latency.map(|latency| [latency.median_ms, latency.p95_ms].map(seconds)),
        "stop": result.stopped.as_ref().map(|stop| json!({
            "title": stop.cause.title(),
            "detail": stop.detail,
            "evidence": stop.evidence,
            "picture": images.data_url(stop.screenshot.as_deref()),
        })),
        "is_lite": result.is_lite(),
        "comparison": result.comparison.as_ref().map(ToString::to_string),
        "changes": changes.collect::<Value>(),
        "warnings": result.notices(),
        "setup": result.setup,
        "chart": chart::bars(&items, latency.map(|latency| latency.limit_ms)),
        "categories": categories.collect::<Value>(),
    })
}
