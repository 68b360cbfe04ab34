//! The report for people, in Markdown that GitHub and Azure DevOps both draw.

use super::escape::{code, fenced, html, inline};
use super::{title, whose_fault};
use crate::case::{Category, Expectation, Term};
use crate::result::{CategoryResult, EntryType, ItemVerdict, Outcome, Probe, RunResult, Stop, Verdict, seconds};

pub fn render(results: &[RunResult]) -> String {
    let mut sections: Vec<_> = results.iter().map(run).collect();
    if results.len() > 1 {
        let rows = results
            .iter()
            .map(|result| format!("| {} | {} |\n", inline(&result.chatbot_name), badge(result.overall_verdict)));
        sections.insert(
            0,
            format!("# {} chatbot tests\n\n| Case | Verdict |\n|---|---|\n{}", results.len(), rows.collect::<String>()),
        );
    }
    sections.join("\n---\n\n")
}

fn icon(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "✅",
        Verdict::Partial => "⚠️",
        Verdict::Failed => "❌",
        Verdict::Blocked => "⛔",
        Verdict::NotRun => "➖",
    }
}

fn badge(verdict: Verdict) -> String {
    format!("{} {}", icon(verdict), verdict.label())
}

fn bullets(lines: &[String]) -> String {
    lines.iter().map(|line| format!("- {}", inline(line))).collect::<Vec<_>>().join("\n")
}

fn run(result: &RunResult) -> String {
    let fault = result.fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    let mut blocks = vec![format!("# Chatbot test: {}", inline(&result.chatbot_name))];
    blocks.extend(result.stopped.as_ref().map(banner));
    blocks.push(format!("**Overall verdict: {}**{fault}", badge(result.overall_verdict)));
    let url =
        if result.chatbot_url.is_empty() { String::new() } else { format!("- URL: {}\n", code(&result.chatbot_url)) };
    blocks.push(format!("{url}- Run: {}, {}, judged by {}", result.run_id, seconds(result.duration_ms), result.judge));
    let rows = result.categories.iter().map(|(category, found)| {
        format!("\n| {} | {} | {} |", category.title(), badge(found.verdict), inline(&found.detail))
    });
    blocks.push(format!("| Category | Verdict | Detail |\n|---|---|---|{}", rows.collect::<String>()));
    if !result.warnings.is_empty() {
        blocks.push(format!("## Warnings\n\n{}", bullets(&result.warnings)));
    }
    if let Some(stop) = &result.stopped {
        blocks.extend(
            (!stop.evidence.is_empty())
                .then(|| format!("## What was looked for, and seen\n\n{}", bullets(&stop.evidence))),
        );
        blocks.extend(stop.screenshot.as_deref().map(picture));
    }
    for (category, found) in &result.categories {
        let details = details(*category, found, result.entry_type == EntryType::Url);
        blocks.extend((!details.is_empty()).then(|| format!("## {}\n\n{}", category.title(), details.join("\n\n"))));
    }
    let reaching: Vec<_> = (!result.setup.is_empty())
        .then(|| bullets(&result.setup))
        .into_iter()
        .chain(result.responsiveness_probe.iter().map(probe))
        .collect();
    blocks.extend((!reaching.is_empty()).then(|| format!("## Reaching the chat\n\n{}", reaching.join("\n\n"))));
    if result.entry_type == EntryType::Url {
        blocks.push(lite_mode(&result.chatbot_url));
    }
    blocks.join("\n\n") + "\n"
}

fn banner(stop: &Stop) -> String {
    format!("> **{}**\n>\n> {}", stop.cause.title(), inline(&stop.detail))
}

fn picture(file: &str) -> String {
    format!("![The page at that moment]({file})")
}

fn lite_mode(url: &str) -> String {
    let case = format!(
        "{{\n  \"url\": {},\n  \"widget\": \"auto\",\n  \"knowledge\": [\n    {{ \"question\": \"Where are you based?\", \"must_contain\": [\"Leeds\"] }}\n  ]\n}}",
        serde_json::Value::from(url)
    );
    format!(
        "## Lite mode: what was skipped\n\nOnly a URL was given, so **nothing here says whether the bot's answers are right**: functional accuracy and \
         conversation flow were skipped, and there was no sign-in. To test them, save this as `case.json` with your own questions, and run \
         `chatbot-tester run case.json`.\n\n{}",
        fenced(&case)
    )
}

/// Lite mode has no pairs to show, so its passing probes are the evidence.
fn details(category: Category, found: &CategoryResult, shows_passes: bool) -> Vec<String> {
    let pairs = found.qa_pairs.iter().map(|pair| {
        item(
            &pair.question,
            asked_in_full(&pair.question).into_iter().chain(expectation(&pair.expect)).collect(),
            &pair.outcome,
        )
    });
    let steps = found.flow_steps.iter().map(|step| {
        let heading =
            format!("{}. {}: {}{}", step.index + 1, step.name, if step.clicked { "press " } else { "" }, step.question);
        item(
            &heading,
            asked_in_full(&step.question).into_iter().chain(expectation(&step.expect)).collect(),
            &step.outcome,
        )
    });
    let is_shown = |probe: &&Probe| {
        probe.outcome.verdict != ItemVerdict::Pass || shows_passes || category == Category::ConversationContinuity
    };
    pairs.chain(steps).chain(found.probe_results.iter().filter(is_shown).map(probe)).collect()
}

fn asked_in_full(question: &str) -> Option<String> {
    (title(question) != question).then(|| format!("Question: {}", inline(question)))
}

fn probe(probe: &Probe) -> String {
    item(
        &probe.probe,
        probe.follows.iter().map(|question| format!("Asked right after: {}", inline(question))).collect(),
        &probe.outcome,
    )
}

fn expectation(expect: &Expectation) -> Vec<String> {
    let list = |name: &str, terms: &[Term]| {
        let terms: Vec<_> = terms.iter().map(Term::to_string).collect();
        (!terms.is_empty()).then(|| format!("{name}: {}", inline(&terms.join(", "))))
    };
    let lists = [
        ("Must contain", &expect.must_contain[..]),
        ("Must not contain", &expect.must_not_contain),
        ("Expected answer", expect.expected_answer.as_slice()),
    ];
    lists.into_iter().filter_map(|(name, terms)| list(name, terms)).collect()
}

fn item(heading: &str, mut facts: Vec<String>, outcome: &Outcome) -> String {
    let reply = &outcome.reply;
    let fault = outcome
        .fault
        .filter(|_| outcome.verdict == ItemVerdict::Blocked)
        .map(|fault| format!(" (fault: {})", fault.label()));
    facts.push(format!("Why: {}{}", inline(&outcome.judge_reasoning), fault.unwrap_or_default()));
    let lists = [
        ("Buttons", reply.quick_replies.clone()),
        ("Links", reply.links.iter().map(|link| link.url.clone()).collect()),
        ("Failed requests", reply.failed_requests.clone()),
    ];
    for (name, texts) in lists.into_iter().filter(|(_, texts)| !texts.is_empty()) {
        facts.push(format!("{name}: {}", texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ")));
    }
    if outcome.verdict != ItemVerdict::Blocked && !reply.closed_by.is_empty() {
        facts.push(format!(
            "Time: {}, first text after {}. The turn closed because {}.",
            seconds(reply.duration_ms),
            seconds(reply.first_text_ms),
            inline(&reply.closed_by)
        ));
    }
    let facts: Vec<_> = facts.iter().map(|fact| format!("- {fact}")).collect();
    let text = (!reply.text.is_empty()).then(|| fenced(&reply.text));
    let body: Vec<_> =
        text.into_iter().chain([facts.join("\n")]).chain(reply.screenshot.as_deref().map(picture)).collect();
    let is_open = !matches!(outcome.verdict, ItemVerdict::Pass | ItemVerdict::NotRun) && !reply.closed_by.is_empty();
    format!(
        "<details{}>\n<summary>{} {}: {}</summary>\n\n{}\n\n</details>",
        if is_open { " open" } else { "" },
        icon(outcome.verdict.into()),
        outcome.verdict.label(),
        html(&title(heading)),
        body.join("\n\n")
    )
}
