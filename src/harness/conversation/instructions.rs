//! The system prompt of each mode.

use crate::harness::manifest::{self, Namespace};
use crate::harness::tools::TOOLS;

pub fn for_host(data_tag: &str, steps: u32) -> String {
    let helpers: String =
        TOOLS.iter().map(|tool| format!("- {}\n  {}\n", tool.signature(tool.name), tool.summary)).collect();
    let example = "await click(\"Save\");\nconst text = await readText();\nexpect(text.includes(\"Saved\"), \"saving is confirmed\");\n\
        return { text, errors: (await getConsoleLogs({ level: \"error\" })).lines };";
    format!(
        "{}\nA script runs in the app's page, with `window`, `document` and the app's globals. It ends when the page loads a \
         new document, so go on in the next step after a link, a form or `navigate`. It also has these helpers, of which `takeSnapshot` is the best first look:\n\n{helpers}",
        common("host-script", example, data_tag, steps)
    )
}

pub fn for_sandbox(data_tag: &str, steps: u32, granted: &[Namespace]) -> String {
    let example = "const answer = await someNamespace.someMethod();\nexpect(answer !== null, \"there is an answer\");\nreturn answer;";
    format!(
        "{}\nA script runs in a sandbox with no DOM, no network and no timers. It has only these namespaces, whose methods \
         must be awaited:\n\n{}",
        common("app-script", example, data_tag, steps),
        manifest::describe(granted)
    )
}

fn common(block_tag: &str, example: &str, data_tag: &str, steps: u32) -> String {
    format!(
        include_str!("instructions.txt"),
        block_tag = block_tag,
        example = example,
        data_tag = data_tag,
        steps = steps
    )
}
