//! The tools as an agent sees them: those of the harness's table under snake-case names, and a few of its own.

use crate::harness::Mode;
use crate::harness::tools::parameter::Kind::{Flag, Object, Text};
use crate::harness::tools::parameter::{self, Parameter, optional, required};
use crate::harness::tools::{self, TOOLS, ToolId};
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value};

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
    SaveSession,
}

pub struct ToolSpec {
    pub name: String,
    summary: &'static str,
    pub parameters: Vec<Parameter>,
    pub action: Action,
}

/// Rare helpers that share one tool, since each listed tool takes room in an agent's context.
struct Group {
    name: &'static str,
    members: &'static [ToolId],
}

const GROUPS: [Group; 2] = [
    Group {
        name: "interact",
        members: &[ToolId::DoubleClick, ToolId::Hover, ToolId::Drag, ToolId::Select, ToolId::Upload],
    },
    Group {
        name: "control_browser",
        members: &[
            ToolId::SetViewport,
            ToolId::ListTabs,
            ToolId::OpenTab,
            ToolId::SelectTab,
            ToolId::CloseTab,
            ToolId::MockRequest,
            ToolId::ClearMocks,
        ],
    },
];
const ACTION: Parameter =
    required("action", Text, "What to do. It takes only the parameters that the description lists for it.");
const SCRIPT: Parameter = required("script", Text, "The body of an async function. What it returns is the result.");

const OWN: [(&str, &str, &[Parameter], Action); 6] = [
    (
        "test_chatbot",
        "Finds the chatbot of a page, holds a conversation and judges the replies; it takes about a minute. Give the `url` of a \
         page, a GitHub issue or an Azure DevOps work item; or the path of a case `file`; or a `case` such as {\"url\": \
         \"https://…\", \"widget\": \"auto\", \"knowledge\": [{\"question\": \"When do you open?\", \"must_contain\": [\"9am\"]}]}. \
         Each result's `findings` are defects that need no expectation, with evidence and advice. With `audit` it also reads \
         the site, holds the bot's answers to it and probes the bot, in about 60 messages; audit only the user's own bot. \
         A ticket gets the report as a comment, unless `dryRun` is set.",
        &[
            optional(
                "url",
                Text,
                "The address of the page with the chatbot, of a GitHub issue or of an Azure DevOps work item.",
            ),
            optional("file", Text, "The path of a case file."),
            optional("case", Object, "A case, as it would be written in a file."),
            optional("audit", Flag, "Also reads the site and probes the bot."),
            optional("dryRun", Flag, "Posts no comment, and adds nothing to the history."),
        ],
        Action::TestChatbot,
    ),
    (
        "open_app",
        "Opens a running web app in a fresh browser, and adds the tools that drive it and read its console, requests, logs \
         and source. Its server must report development mode.",
        &[required("url", Text, "The address of the app, such as http://localhost:5173.")],
        Action::OpenApp,
    ),
    (
        "run_host_script",
        "Runs the body of an async JavaScript or TypeScript function in the app's page, and gives what it returns. The other \
         tools are helpers there under camel-case names, as in `await click(\"Save\")`, beside expect(condition, description). \
         expect.withdraw(description, reason) takes back an earlier one that was your own mistake.",
        &[SCRIPT],
        Action::InApp(AppAction::Script(Mode::Host)),
    ),
    (
        "run_app_script",
        "Runs the body of an async function in a sandbox that has only the namespaces of get_scripting_manifest, and \
         expect(condition, description).",
        &[SCRIPT],
        Action::InApp(AppAction::Script(Mode::Scripting)),
    ),
    (
        "get_scripting_manifest",
        "The namespaces and methods that run_app_script may use.",
        &[],
        Action::InApp(AppAction::Manifest),
    ),
    (
        "save_session",
        "Saves what was done since the app was opened as a regression test for `chatbot-tester dev --replay`, and replays it \
         once to say whether it is red now. State what must hold with expect in a script first.",
        &[required("file", Text, "The path of a .json file in the workspace.")],
        Action::InApp(AppAction::SaveSession),
    ),
];

fn all() -> impl Iterator<Item = ToolSpec> {
    let own = OWN.into_iter().map(|(name, summary, parameters, action)| ToolSpec {
        name: name.into(),
        summary,
        parameters: parameters.into(),
        action,
    });
    own.chain(TOOLS.iter().map(ToolSpec::of_helper))
}

/// Without an app, only the tools that need none.
pub fn listed(has_app: bool) -> Vec<Tool> {
    let single = all().filter(|spec| !GROUPS.iter().any(|group| group.holds(spec)));
    let offered = single.filter(|spec| has_app || !matches!(spec.action, Action::InApp(_)));
    offered.map(ToolSpec::into_tool).chain(GROUPS.iter().filter(|_| has_app).map(Group::to_tool)).collect()
}

/// What a call asks for, or None if there is no such tool. A group's `action` is taken out of the arguments.
pub fn called(name: &str, arguments: &mut Map<String, Value>) -> Option<Result<ToolSpec, String>> {
    let Some(group) = GROUPS.iter().find(|group| group.name == name) else {
        return all().find(|spec| spec.name == name).map(Ok);
    };
    let action = arguments.remove(ACTION.name).unwrap_or_default();
    let names = || group.specs().map(|spec| spec.name).collect::<Vec<_>>().join(", ");
    Some(group.specs().find(|spec| action == *spec.name).ok_or_else(|| format!("`action` must be one of {}", names())))
}

impl Group {
    fn holds(&self, spec: &ToolSpec) -> bool {
        matches!(spec.action, Action::InApp(AppAction::Helper(tool)) if self.members.contains(&tool.id))
    }

    fn specs(&self) -> impl Iterator<Item = ToolSpec> {
        all().filter(|spec| self.holds(spec))
    }

    fn to_tool(&self) -> Tool {
        let describe = |spec: ToolSpec| {
            let written = |one: &Parameter| format!("{}{}", one.name, if one.is_required { "" } else { "?" });
            format!(
                "{}({}): {}",
                spec.name,
                spec.parameters.iter().map(written).collect::<Vec<_>>().join(", "),
                spec.summary
            )
        };
        let own = self.specs().flat_map(|spec| spec.parameters).map(Parameter::optional);
        let mut schema = parameter::schema(&[ACTION].into_iter().chain(own).collect::<Vec<_>>());
        schema["properties"][ACTION.name]["enum"] = self.specs().map(|spec| spec.name).collect();
        Tool::new(self.name, self.specs().map(describe).collect::<Vec<_>>().join("\n"), schema)
            .annotate(ToolAnnotations::new().read_only(false))
    }
}

impl ToolSpec {
    fn of_helper(tool: &'static tools::Tool) -> Self {
        let snake_case = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
        Self {
            name: tool.name.chars().flat_map(snake_case).collect(),
            summary: tool.summary,
            parameters: tool.parameters().collect(),
            action: Action::InApp(AppAction::Helper(tool)),
        }
    }

    fn into_tool(self) -> Tool {
        let only_reads = match self.action {
            Action::InApp(AppAction::Helper(tool)) => !tool.changes_the_page(),
            action => matches!(action, Action::InApp(AppAction::Manifest)),
        };
        Tool::new(self.name, self.summary, parameter::schema(&self.parameters))
            .annotate(ToolAnnotations::new().read_only(only_reads))
    }
}
