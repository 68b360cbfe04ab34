//! One finding, as the Markdown report shows it.

use super::escape::{code, fenced, inline};
use super::item_block::Medium;
use super::quote::{Quote, shortened};
use super::{findings, icon, title};
use crate::result::{Evidence, Finding, Screenshot, Severity};
use crate::verdict::Verdict;

const MOST_EVIDENCE: usize = 3;
const LONGEST_QUOTE: usize = 600;

pub fn render(finding: &Finding, medium: Medium) -> String {
    let severity = match finding.severity {
        Severity::Major => format!("{} Major", icon(Verdict::Failed)),
        Severity::Minor => format!("{} Minor", icon(Verdict::Partial)),
        Severity::Review => "🔍 For review".into(),
    };
    let frequency = findings::frequency(finding).map(|words| format!(" ({words})")).unwrap_or_default();
    let effect = if finding.severity == Severity::Review { " This does not change the verdict." } else { "" };
    let mut blocks = vec![
        format!("### {severity}: {}{frequency}", inline(&finding.rule)),
        format!("**{}**{effect}", inline(finding.message.trim())),
        format!("What to do: {}", inline(&finding.advice)),
    ];
    blocks.extend(findings::distinct_evidence(finding).take(MOST_EVIDENCE).flat_map(|one| evidence(one, medium)));
    blocks.join("\n\n")
}

fn evidence(evidence: &Evidence, medium: Medium) -> Vec<String> {
    let quote = Quote::of(evidence, LONGEST_QUOTE);
    let marked = quote.as_ref().map(|quote| &quote.marked).filter(|marked| !marked.trim().is_empty());
    let facts = [
        evidence.question.as_deref().map(|question| format!("- Asked: {}", inline(&title(question)))),
        (!evidence.detail.is_empty()).then(|| format!("- Seen: {}", inline(&evidence.detail))),
        marked.map(|marked| format!("- In the reply: {}", code(&title(marked)))),
    ];
    let mut blocks = vec![facts.into_iter().flatten().collect::<Vec<_>>().join("\n")];
    blocks.extend(quote.map(|quote| quote.text()).filter(|text| !text.is_empty()).map(|text| fenced(&text)));
    if let Some(source) = &evidence.source {
        let heading = (!source.title.is_empty()).then(|| format!(" under \"{}\"", inline(&title(&source.title))));
        let place = (!source.url.is_empty()).then(|| format!(" at {}", code(&source.url)));
        blocks.push(format!("The source says{}{}:", heading.unwrap_or_default(), place.unwrap_or_default()));
        blocks.push(fenced(&shortened(&source.text, LONGEST_QUOTE)));
    }
    let picture = findings::picture(evidence).filter(|file| Screenshot::is_own_name(file));
    blocks.extend(picture.map(|file| medium.screenshot(file)));
    blocks.retain(|block| !block.is_empty());
    blocks
}
