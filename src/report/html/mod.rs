//! The report as one HTML file that needs no network and runs no script. The template escapes every text.

mod chart;
mod turn;

use super::{label, title, whose_fault};
use crate::case::Category;
use crate::result::{ItemVerdict, RunResult, Screenshot, Verdict, seconds};
use base64::Engine;
use serde_json::{Value, json};
use std::collections::HashMap;

/// The screenshots by their file's name.
struct Pictures<'a>(HashMap<&'a str, &'a Screenshot>);

impl Pictures<'_> {
    fn address(&self, file: Option<&str>) -> Option<String> {
        let shot = self.0.get(file?)?;
        Some(format!(
            "data:{};base64,{}",
            shot.media_type(),
            base64::engine::general_purpose::STANDARD.encode(&shot.content)
        ))
    }
}

pub fn render(results: &[RunResult], screenshots: &[Screenshot]) -> Result<String, String> {
    let pictures = Pictures(screenshots.iter().map(|shot| (&*shot.file, shot)).collect());
    let runs: Vec<_> = (1..).zip(results).map(|(number, result)| run(number, result, &pictures)).collect();
    fill("report.html", include_str!("report.html"), json!({ "runs": runs }))
}

/// The template also gets `style` and `version`.
pub fn fill(name: &str, template: &str, mut page: Value) -> Result<String, String> {
    (page["style"], page["version"]) = (include_str!("report.css").into(), env!("CARGO_PKG_VERSION").into());
    let rendered = minijinja::Environment::new().render_named_str(name, template, minijinja::value::Serde(page));
    rendered.map(|page| super::for_terminal(&page)).map_err(|error| error.to_string())
}

fn run(number: usize, result: &RunResult, pictures: &Pictures) -> Value {
    let items: Vec<_> =
        (1..).zip(result.items()).map(|(place, item)| (format!("turn-{number}-{place}"), item)).collect();
    let categories = result.categories.iter().filter(|_| result.has_case()).map(|(category, found)| {
        let own = items.iter().filter(|(_, item)| item.category == *category);
        json!({
            "id": format!("{}-{number}", category.key()),
            "title": category.title(),
            "verdict": found.verdict,
            "detail": found.detail,
            "is_fine": matches!(found.verdict, Verdict::Passed | Verdict::NotRun),
            "turns": own.map(|(id, item)| turn::shown(id, item, pictures)).collect::<Value>(),
        })
    });
    let ids: HashMap<_, _> = items.iter().rev().map(|(id, item)| (item.message, id)).collect();
    let changes =
        result.comparison.iter().flat_map(|comparison| comparison.lists()).filter(|(_, changes)| !changes.is_empty());
    let changes = changes.map(|(list, changes)| {
        let rows = changes
            .iter()
            .map(|(question, what)| json!({ "title": title(question), "what": what, "id": ids.get(question) }));
        json!({ "title": list, "rows": rows.collect::<Value>() })
    });
    let questions =
        || items.iter().filter(|(_, item)| item.category == Category::FunctionalAccuracy).map(|(_, item)| item);
    let latency = result.categories.values().find_map(|found| found.latency.as_ref());
    json!({
        "id": format!("run-{number}"),
        "name": result.chatbot_name,
        "label": label(result),
        "resumption": result.resumption(),
        "url": result.chatbot_url,
        "verdict": result.overall_verdict,
        "fault": result.fault.map(whose_fault),
        "facts": format!("Run {}, {}, judged by {}", result.run_id, seconds(result.duration_ms), result.judge),
        "questions": questions().count(),
        "passes": questions().filter(|item| item.outcome.verdict == ItemVerdict::Pass).count(),
        "unstable": questions().filter(|item| item.repeat.is_some_and(|repeat| repeat.unstable)).count(),
        "times": latency.map(|latency| [latency.median_ms, latency.p95_ms].map(seconds)),
        "stop": result.stopped.as_ref().map(|stop| json!({
            "title": stop.cause.title(),
            "detail": stop.detail,
            "evidence": stop.evidence,
            "picture": pictures.address(stop.screenshot.as_deref()),
        })),
        "is_lite": result.is_lite(),
        "comparison": result.comparison.as_ref().map(ToString::to_string),
        "changes": changes.collect::<Value>(),
        "warnings": result.judge_notes.iter().chain(&result.warnings).collect::<Vec<_>>(),
        "setup": result.setup,
        "chart": chart::bars(&items, latency.map(|latency| latency.limit_ms)),
        "categories": categories.collect::<Value>(),
    })
}
