//! The one table of tools, from which host scripts, the sandbox and MCP each get theirs.

use super::parameter::Kind::{Any, Flag, Number, Offset, Text, Texts};
use super::parameter::{Parameter, optional, required};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolId {
    ServerStatus,
    ServerLogs,
    ConsoleLogs,
    NetworkLog,
    ListFolder,
    ReadFiles,
    Search,
    Bootstrap,
    ViewerPicture,
    PagePicture,
    InspectRuntime,
    InspectDom,
    Snapshot,
    Find,
    ReadText,
    Click,
    Type,
    Press,
    DoubleClick,
    Hover,
    Drag,
    Select,
    Upload,
    Navigate,
    WaitFor,
    SetViewport,
    ListTabs,
    OpenTab,
    SelectTab,
    CloseTab,
    MockRequest,
    ClearMocks,
    Sleep,
    AskChatbot,
}

#[derive(Debug)]
pub struct Tool {
    pub id: ToolId,
    pub name: &'static str,
    pub summary: &'static str,
    /// A script gives these in order, and then the options.
    pub leading: &'static [Parameter],
    pub options: &'static [Parameter],
    pub returns: &'static str,
}

const FILES: &str =
    "{files: {path, kind, content, truncated, sizeChars, nextOffset?}[], omittedPaths, errors: {path, error}[]}";

const TARGET: Parameter = required(
    "target",
    Text,
    "A reference from a snapshot such as @4k2x, the words on an element, its label, or a CSS selector.",
);
const INDEX: Parameter = optional("index", Number, "Which of several matches is meant, counted from 0.");
const ACCEPT_DIALOG: Parameter =
    optional("acceptDialog", Flag, "Accepts a confirm() or prompt(), which is otherwise cancelled.");
const PROMPT_TEXT: Parameter = optional("promptText", Text, "Answers a prompt() with this text.");
const TAB: Parameter = required("index", Number, "The tab's place in the list, counted from 0.");
const ACTED: &str = "{element, dismissedDialogs?, openedWindow?}";
const TABS: &str = "{index, url, selected}[]";

pub static TOOLS: [Tool; 34] = [
    Tool {
        id: ToolId::ServerStatus,
        name: "getServerStatus",
        summary: "The development server's status.",
        leading: &[],
        options: &[optional(
            "includeRegistry",
            Flag,
            "Whether to include the app's list of its modules, if it has one.",
        )],
        returns: "{devMode, url, pid?, uptimeMs?, logBuffer}",
    },
    Tool {
        id: ToolId::ServerLogs,
        name: "getServerLogs",
        summary: "The server's newest log lines. Give the last nextAfterId as afterId to page on from there.",
        leading: &[],
        options: &[
            optional("afterId", Number, "The nextAfterId of an earlier call, to read on from there."),
            optional("limit", Number, "The most entries to return."),
            optional("level", Text, "Only this level: debug, info, log, warn or error."),
            optional("levels", Texts, "Only these levels."),
            optional("search", Text, "Only entries that hold this text."),
        ],
        returns: "{entries: {id, level, timestamp, message, source}[], nextAfterId, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::ConsoleLogs,
        name: "getConsoleLogs",
        summary: "The browser console's newest lines, with uncaught errors, across frames and reloads. Give the last nextAfterIndex as afterIndex to page on from there.",
        leading: &[],
        options: &[
            optional("afterIndex", Number, "The nextAfterIndex of an earlier call, to read on from there."),
            optional("limit", Number, "The most entries to return."),
            optional("level", Text, "Only this level: debug, info, log, warn or error."),
            optional("search", Text, "Only entries that hold this text."),
            optional("maxChars", Number, "The most characters to return."),
        ],
        returns: "{lines: string[], text, truncated, nextAfterIndex, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::NetworkLog,
        name: "getNetworkLog",
        summary: "The page's newest requests, with the bodies of its fetch and XHR calls. It pages as getServerLogs does.",
        leading: &[],
        options: &[
            optional("afterId", Number, "The nextAfterId of an earlier call, to read on from there."),
            optional("limit", Number, "The most entries to return."),
            optional("search", Text, "Only entries that hold this text."),
            optional("failedOnly", Flag, "Only requests that failed or got a status of 400 or more."),
        ],
        returns: "{entries: {id, method, url, type, status, error?, requestBody?, responseBody?}[], nextAfterId, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::ListFolder,
        name: "listWorkspaceDir",
        summary: "One level of a folder of the app's source.",
        leading: &[optional("path", Text, "A folder in the workspace. The default is its top.")],
        options: &[optional("maxEntries", Number, "The most entries to return.")],
        returns: "{entries: {path, kind, sizeBytes?}[], truncated}",
    },
    Tool {
        id: ToolId::ReadFiles,
        name: "readWorkspaceFiles",
        summary: "Source files, each up to maxFileChars (at most 8000). Give a nextOffset as offset to read on.",
        leading: &[required("paths", Texts, "Paths in the workspace.")],
        options: &[
            optional("maxFileChars", Number, "The most characters of each file."),
            optional("offset", Number, "The nextOffset of an earlier call, to read on from there."),
        ],
        returns: FILES,
    },
    Tool {
        id: ToolId::Search,
        name: "searchWorkspace",
        summary: "The source lines that hold a text, in any letter case.",
        leading: &[required("text", Text, "The text to look for.")],
        options: &[
            optional("path", Text, "Only this folder."),
            optional("limit", Number, "The most entries to return."),
        ],
        returns: "{lines: string[], truncated}",
    },
    Tool {
        id: ToolId::Bootstrap,
        name: "getDevSessionBootstrap",
        summary: "The project's guidelines, READMEs and chosen source files.",
        leading: &[],
        options: &[
            optional("includeReadmes", Flag, "Whether to include the READMEs of folders."),
            optional("includeSources", Flag, "Whether to include the chosen source files."),
            optional("additionalPaths", Texts, "More files to include."),
            optional("maxFileChars", Number, "The most characters of each file."),
            optional("maxTotalChars", Number, "The most characters of all files together."),
        ],
        returns: FILES,
    },
    Tool {
        id: ToolId::ViewerPicture,
        name: "captureViewerScreenshotDataUrl",
        summary: "A picture of the configured element, or else of the largest canvas.",
        leading: &[],
        options: &[],
        returns: "string",
    },
    Tool {
        id: ToolId::PagePicture,
        name: "capturePageScreenshotDataUrl",
        summary: "A picture of the window.",
        leading: &[],
        options: &[],
        returns: "string",
    },
    Tool {
        id: ToolId::InspectRuntime,
        name: "inspectRuntime",
        summary: "The page's address, the globals that the app has added, and the keys of its storage.",
        leading: &[],
        options: &[],
        returns: "{location, title, globals, localStorageKeys, sessionStorageKeys}",
    },
    Tool {
        id: ToolId::InspectDom,
        name: "inspectDom",
        summary: "The elements that match CSS selectors, in all frames and shadow roots; with no selector, all that can be clicked.",
        leading: &[],
        options: &[
            optional("selector", Text, "A CSS selector."),
            optional("selectors", Texts, "Several CSS selectors."),
            optional("maxNodes", Number, "The most elements to return."),
        ],
        returns: "{selectors: {selector, count, nodes}[]} | {title, activeElement, clickableCount, clickables}",
    },
    Tool {
        id: ToolId::Snapshot,
        name: "takeSnapshot",
        summary: "The page as a short outline of roles, names and states. Each reference in it, such as @4k2x, can be given as a target.",
        leading: &[],
        options: &[optional("fromLine", Number, "The line at which to go on with a snapshot that was cut.")],
        returns: "string",
    },
    Tool {
        id: ToolId::Find,
        name: "findElements",
        summary: "The shown elements that a target means. A target is a reference, the words on an element, its label, or a CSS selector.",
        leading: &[TARGET],
        options: &[optional("maxNodes", Number, "The most elements to return.")],
        returns: "{tag, id, classes, text, rect, label?, value?, checked?, disabled?}[]",
    },
    Tool {
        id: ToolId::ReadText,
        name: "readText",
        summary: "The text or value that a target shows, once it is there; with no target, the whole page's.",
        leading: &[TARGET.optional()],
        options: &[INDEX],
        returns: "string",
    },
    Tool {
        id: ToolId::Click,
        name: "click",
        summary: "Clicks a target with the real mouse, once it is there, and waits for the page to settle. A target that is hidden, covered or ambiguous is an error.",
        leading: &[TARGET],
        options: &[INDEX, ACCEPT_DIALOG, PROMPT_TEXT, optional("rightButton", Flag, "Clicks with the right button.")],
        returns: "{element, matches, dismissedDialogs?, openedWindow?}",
    },
    Tool {
        id: ToolId::Type,
        name: "type",
        summary: "Replaces the text of a field with real input, picks an option of a list, or sets a slider.",
        leading: &[TARGET, required("text", Text, "The new text, the label of an option, or a slider's number.")],
        options: &[INDEX],
        returns: "{element, matches}",
    },
    Tool {
        id: ToolId::Press,
        name: "press",
        summary: "Presses a key where the focus is, such as Enter, Escape or Shift+Tab.",
        leading: &[required("key", Text, "A key or a combination, such as Enter, ArrowDown or Control+A.")],
        options: &[ACCEPT_DIALOG, PROMPT_TEXT],
        returns: "null",
    },
    Tool {
        id: ToolId::DoubleClick,
        name: "doubleClick",
        summary: "Double-clicks a target.",
        leading: &[TARGET],
        options: &[INDEX, ACCEPT_DIALOG, PROMPT_TEXT],
        returns: ACTED,
    },
    Tool {
        id: ToolId::Hover,
        name: "hover",
        summary: "Moves the mouse onto a target, and leaves it there.",
        leading: &[TARGET],
        options: &[INDEX],
        returns: ACTED,
    },
    Tool {
        id: ToolId::Drag,
        name: "drag",
        summary: "Drags a target onto another, or by a number of pixels.",
        leading: &[TARGET, optional("to", Text, "The target to drop it on.")],
        options: &[
            INDEX,
            optional("toIndex", Number, "Which of several matches of `to` is meant."),
            optional("dx", Offset, "Pixels further to the right."),
            optional("dy", Offset, "Pixels further down."),
        ],
        returns: ACTED,
    },
    Tool {
        id: ToolId::Select,
        name: "selectOption",
        summary: "Picks one or more options of a list, whether it is a native one or the page draws it.",
        leading: &[TARGET, required("labels", Texts, "The labels or values of the options.")],
        options: &[INDEX],
        returns: ACTED,
    },
    Tool {
        id: ToolId::Upload,
        name: "uploadFiles",
        summary: "Gives files to a file field, or to what opens a file chooser. Name files of the workspace, or make one up.",
        leading: &[TARGET, optional("paths", Texts, "Files in the workspace.")],
        options: &[
            INDEX,
            optional("fileName", Text, "The name of a file that is made up."),
            optional("content", Text, "The text of that file."),
        ],
        returns: ACTED,
    },
    Tool {
        id: ToolId::Navigate,
        name: "navigate",
        summary: "Opens a path of the app; with none, reloads the page.",
        leading: &[optional("path", Text, "A path of the app, such as /cart.")],
        options: &[],
        returns: "{url}",
    },
    Tool {
        id: ToolId::WaitFor,
        name: "waitFor",
        summary: "Waits until a target is shown or in another state, until it or the page holds a text, or until the address holds one. It is an error if that does not happen.",
        leading: &[TARGET.optional()],
        options: &[
            optional("state", Text, "shown, which is the default, hidden or enabled."),
            optional(
                "text",
                Text,
                "A text that the target or the page must show, or with the state hidden no longer show.",
            ),
            optional("url", Text, "A text that the page's address must hold."),
            optional("timeoutMs", Number, "How long to wait, up to 30000. The default is 10000."),
        ],
        returns: "{waitedMs}",
    },
    Tool {
        id: ToolId::SetViewport,
        name: "setViewport",
        summary: "Changes the size of the window, or shows the page as a phone or a tablet does. Reload if the page checks its device only once.",
        leading: &[optional("width", Number, "In CSS pixels."), optional("height", Number, "In CSS pixels.")],
        options: &[optional(
            "device",
            Text,
            "phone, tablet or desktop. It sets the size, touch input and the user agent.",
        )],
        returns: "{width, height, mobile}",
    },
    Tool {
        id: ToolId::ListTabs,
        name: "listTabs",
        summary: "The open tabs. Helpers and later scripts work in the selected one.",
        leading: &[],
        options: &[],
        returns: TABS,
    },
    Tool {
        id: ToolId::OpenTab,
        name: "openTab",
        summary: "Opens a path of the app in a new tab with the same cookies, and selects it.",
        leading: &[optional("path", Text, "A path of the app, such as /cart.")],
        options: &[],
        returns: TABS,
    },
    Tool {
        id: ToolId::SelectTab,
        name: "selectTab",
        summary: "Selects a tab that shows the app.",
        leading: &[TAB],
        options: &[],
        returns: TABS,
    },
    Tool {
        id: ToolId::CloseTab,
        name: "closeTab",
        summary: "Closes a tab.",
        leading: &[TAB],
        options: &[],
        returns: TABS,
    },
    Tool {
        id: ToolId::MockRequest,
        name: "mockRequest",
        summary: "Answers the page's matching requests in place of the server, until clearMocks.",
        leading: &[required("url", Text, "A part of the request's address, in which * stands for anything.")],
        options: &[
            optional("method", Text, "Only requests with this method."),
            optional("status", Number, "The status of the answer. The default is 200."),
            optional("body", Any, "The answer, as a text or as JSON."),
            optional("contentType", Text, "The answer's media type."),
            optional("fail", Flag, "Makes the request fail as if the network were down."),
        ],
        returns: "null",
    },
    Tool {
        id: ToolId::ClearMocks,
        name: "clearMocks",
        summary: "Ends all mocks.",
        leading: &[],
        options: &[],
        returns: "null",
    },
    Tool {
        id: ToolId::Sleep,
        name: "sleep",
        summary: "Waits, for at most 30 seconds.",
        leading: &[required("milliseconds", Number, "How long to wait.")],
        options: &[],
        returns: "null",
    },
    Tool {
        id: ToolId::AskChatbot,
        name: "askChatbot",
        summary: "Finds the page's chatbot, sends it a message, and reads its whole reply.",
        leading: &[required("text", Text, "The message to send.")],
        options: &[],
        returns: "{text, durationMs, quickReplies, links}",
    },
];

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

impl Tool {
    pub fn signature(&self, name: &str) -> String {
        let written = |parameters: &[Parameter]| parameters.iter().map(ToString::to_string).collect::<Vec<_>>();
        let options = (!self.options.is_empty()).then(|| format!("options?: {{{}}}", written(self.options).join(", ")));
        let parameters: Vec<_> = written(self.leading).into_iter().chain(options).collect();
        format!("{name}({}): Promise<{}>", parameters.join(", "), self.returns)
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        self.leading.iter().chain(self.options).copied()
    }

    /// Whether it gives the page input, or a change to which the page may react.
    pub fn is_input(&self) -> bool {
        use ToolId::{Click, DoubleClick, Drag, Hover, Press, Select, SetViewport, Type, Upload};
        matches!(self.id, Click | DoubleClick | Hover | Drag | Select | Upload | Type | Press | SetViewport)
    }

    /// Whether it is a way back to the app, and so must work on any page.
    pub fn works_anywhere(&self) -> bool {
        use ToolId::{CloseTab, ListTabs, Navigate, OpenTab, SelectTab};
        matches!(self.id, Navigate | ListTabs | OpenTab | SelectTab | CloseTab)
    }

    pub fn changes_the_page(&self) -> bool {
        use ToolId::{AskChatbot, ClearMocks, CloseTab, MockRequest, Navigate, OpenTab, SelectTab};
        self.is_input()
            || matches!(self.id, Navigate | OpenTab | SelectTab | CloseTab | MockRequest | ClearMocks | AskChatbot)
    }

    /// Whether the tool limits the size of its result itself, so that it need not be truncated again.
    pub fn limits_its_result(&self) -> bool {
        use ToolId::{Bootstrap, ConsoleLogs, ListFolder, NetworkLog, ReadFiles, Search, ServerLogs, Snapshot};
        matches!(
            self.id,
            ServerLogs | ConsoleLogs | NetworkLog | ListFolder | ReadFiles | Search | Bootstrap | Snapshot
        )
    }
}
