//! The tools as an agent sees them: those of the harness's table under snake-case names, and a few of its own.

use crate::harness::Mode;
use crate::harness::tools::{self, TOOLS};
use rmcp::model::{Tool, ToolAnnotations};

#[derive(Clone, Copy)]
pub enum Action {
    TestChatbot,
    OpenApp,
    InApp(AppAction),
}

#[derive(Clone, Copy)]
pub enum AppAction {
    Helper(&'static tools::Tool),
    Script(Mode),
    Manifest,
}

pub struct ToolSpec {
    pub name: String,
    summary: &'static str,
    pub parameters: Vec<&'static str>,
    pub action: Action,
}

const OWN: [(&str, &str, &[&str], Action); 5] = [
    (
        "test_chatbot",
        "Finds the chatbot of a page, holds a conversation and judges the replies; it takes about a minute. Give the `url` of a \
         page, a GitHub issue or an Azure DevOps work item; or the path of a case `file`; or a `case` such as {\"url\": \
         \"https://…\", \"widget\": \"auto\", \"knowledge\": [{\"question\": \"When do you open?\", \"must_contain\": [\"9am\"]}]}. \
         Each result's `findings` are defects that need no expectation, with evidence and advice. With `audit` it also reads \
         the site, holds the bot's answers to it and probes the bot, in about 60 messages; audit only the user's own bot. \
         A ticket gets the report as a comment, unless `dryRun` is set.",
        &["url?: string", "file?: string", "case?: object", "audit?: boolean", "dryRun?: boolean"],
        Action::TestChatbot,
    ),
    (
        "open_app",
        "Opens a running web app in a fresh browser, and adds the tools that drive it and read its console, requests, logs \
         and source. Its server must report development mode.",
        &["url: string"],
        Action::OpenApp,
    ),
    (
        "run_host_script",
        "Runs the body of an async JavaScript or TypeScript function in the app's page, and gives what it returns. The other \
         tools are helpers there under camel-case names, as in `await click(\"Save\")`, beside expect(condition, description).",
        &["script: string"],
        Action::InApp(AppAction::Script(Mode::Host)),
    ),
    (
        "run_app_script",
        "Runs the body of an async function in a sandbox that has only the namespaces of get_scripting_manifest, and \
         expect(condition, description).",
        &["script: string"],
        Action::InApp(AppAction::Script(Mode::Scripting)),
    ),
    (
        "get_scripting_manifest",
        "The namespaces and methods that run_app_script may use.",
        &[],
        Action::InApp(AppAction::Manifest),
    ),
];

pub fn all() -> impl Iterator<Item = ToolSpec> {
    let own = OWN.into_iter().map(|(name, summary, parameters, action)| ToolSpec {
        name: name.into(),
        summary,
        parameters: parameters.into(),
        action,
    });
    own.chain(TOOLS.iter().map(|tool| {
        ToolSpec {
            name: tool
                .name
                .chars()
                .flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()))
                .collect(),
            summary: tool.summary,
            parameters: tool.parameters().copied().collect(),
            action: Action::InApp(AppAction::Helper(tool)),
        }
    }))
}

impl ToolSpec {
    pub fn needs_app(&self) -> bool {
        matches!(self.action, Action::InApp(_))
    }

    pub fn into_tool(self) -> Tool {
        let only_reads = match self.action {
            Action::InApp(AppAction::Helper(tool)) => !tool.changes_the_page(),
            action => matches!(action, Action::InApp(AppAction::Manifest)),
        };
        Tool::new(self.name, self.summary, tools::schema(self.parameters.iter()))
            .annotate(ToolAnnotations::new().read_only(only_reads))
    }
}
