//! The one table of tools, from which host scripts, the sandbox and MCP each get theirs.

use serde_json::{Map, Value, json};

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
    Find,
    ReadText,
    Click,
    Type,
    Press,
    Navigate,
    Sleep,
    AskChatbot,
}

#[derive(Debug)]
pub struct Tool {
    pub id: ToolId,
    pub name: &'static str,
    pub summary: &'static str,
    /// Each as `name: type`, with `?` after an optional name. A script gives these in order, and then the options.
    pub leading: &'static [&'static str],
    pub options: &'static [&'static str],
    pub returns: &'static str,
}

const FILES: &str =
    "{files: {path, kind, content, truncated, sizeChars, nextOffset?}[], omittedPaths, errors: {path, error}[]}";

pub static TOOLS: [Tool; 20] = [
    Tool {
        id: ToolId::ServerStatus,
        name: "getServerStatus",
        summary: "The development server's status.",
        leading: &[],
        options: &["includeRegistry?: boolean"],
        returns: "{devMode, url, pid?, uptimeMs?, logBuffer}",
    },
    Tool {
        id: ToolId::ServerLogs,
        name: "getServerLogs",
        summary: "The server's newest log lines. Give the last nextAfterId as afterId to page on from there.",
        leading: &[],
        options: &["afterId?: number", "limit?: number", "level?: string", "levels?: string[]", "search?: string"],
        returns: "{entries: {id, level, timestamp, message, source}[], nextAfterId, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::ConsoleLogs,
        name: "getConsoleLogs",
        summary: "The browser console's newest lines, with uncaught errors, across frames and reloads. Give the last nextAfterIndex as afterIndex to page on from there.",
        leading: &[],
        options: &["afterIndex?: number", "limit?: number", "level?: string", "search?: string", "maxChars?: number"],
        returns: "{lines: string[], text, truncated, nextAfterIndex, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::NetworkLog,
        name: "getNetworkLog",
        summary: "The page's newest requests, with the bodies of its fetch and XHR calls. It pages as getServerLogs does.",
        leading: &[],
        options: &["afterId?: number", "limit?: number", "search?: string", "failedOnly?: boolean"],
        returns: "{entries: {id, method, url, type, status, error?, requestBody?, responseBody?}[], nextAfterId, hasMore, dropped, earlier}",
    },
    Tool {
        id: ToolId::ListFolder,
        name: "listWorkspaceDir",
        summary: "One level of a folder of the app's source.",
        leading: &["path?: string"],
        options: &["maxEntries?: number"],
        returns: "{entries: {path, kind, sizeBytes?}[], truncated}",
    },
    Tool {
        id: ToolId::ReadFiles,
        name: "readWorkspaceFiles",
        summary: "Source files, each up to maxFileChars (at most 8000). Give a nextOffset as offset to read on.",
        leading: &["paths: string[]"],
        options: &["maxFileChars?: number", "offset?: number"],
        returns: FILES,
    },
    Tool {
        id: ToolId::Search,
        name: "searchWorkspace",
        summary: "The source lines that hold a text, in any letter case.",
        leading: &["text: string"],
        options: &["path?: string", "limit?: number"],
        returns: "{lines: string[], truncated}",
    },
    Tool {
        id: ToolId::Bootstrap,
        name: "getDevSessionBootstrap",
        summary: "The project's guidelines, READMEs and chosen source files.",
        leading: &[],
        options: &[
            "includeReadmes?: boolean",
            "includeSources?: boolean",
            "additionalPaths?: string[]",
            "maxFileChars?: number",
            "maxTotalChars?: number",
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
        options: &["selector?: string", "selectors?: string[]", "maxNodes?: number"],
        returns: "{selectors: {selector, count, nodes}[]} | {title, activeElement, clickableCount, clickables}",
    },
    Tool {
        id: ToolId::Find,
        name: "findElements",
        summary: "The shown elements that a target means. A target is the words on an element, its label, or a CSS selector.",
        leading: &["target: string"],
        options: &["maxNodes?: number"],
        returns: "{tag, id, classes, text, rect, label?, value?, checked?, disabled?}[]",
    },
    Tool {
        id: ToolId::ReadText,
        name: "readText",
        summary: "The text or value that a target shows, once it is there; with no target, the whole page's.",
        leading: &["target?: string"],
        options: &["index?: number"],
        returns: "string",
    },
    Tool {
        id: ToolId::Click,
        name: "click",
        summary: "Clicks a target with the real mouse, once it is there, and waits for the page to settle. index picks among several. A confirm() is cancelled unless acceptDialog is set.",
        leading: &["target: string"],
        options: &["index?: number", "acceptDialog?: boolean"],
        returns: "{element, matches, dismissedDialogs?, openedWindow?}",
    },
    Tool {
        id: ToolId::Type,
        name: "type",
        summary: "Replaces the text of a field with real input, or picks an option of a list.",
        leading: &["target: string", "text: string"],
        options: &["index?: number"],
        returns: "{element, matches}",
    },
    Tool {
        id: ToolId::Press,
        name: "press",
        summary: "Presses a key where the focus is, such as Enter, Escape or Shift+Tab.",
        leading: &["key: string"],
        options: &[],
        returns: "null",
    },
    Tool {
        id: ToolId::Navigate,
        name: "navigate",
        summary: "Opens a path of the app; with none, reloads the page.",
        leading: &["path?: string"],
        options: &[],
        returns: "{url}",
    },
    Tool {
        id: ToolId::Sleep,
        name: "sleep",
        summary: "Waits, for at most 30 seconds.",
        leading: &["milliseconds: number"],
        options: &[],
        returns: "null",
    },
    Tool {
        id: ToolId::AskChatbot,
        name: "askChatbot",
        summary: "Finds the page's chatbot, sends it a message, and reads its whole reply.",
        leading: &["text: string"],
        options: &[],
        returns: "{text, durationMs, quickReplies, links}",
    },
];

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// The name, the type, and whether it must be given.
pub fn parameter(written: &str) -> (&str, &str, bool) {
    let (name, kind) = written.split_once(": ").unwrap_or((written, "string"));
    (name.trim_end_matches('?'), kind, !name.ends_with('?'))
}

/// The JSON Schema of an object with these parameters.
pub fn schema<'a>(parameters: impl IntoIterator<Item = &'a &'a str>) -> Map<String, Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, kind, is_required) in parameters.into_iter().map(|written| parameter(written)) {
        let shape = match kind.strip_suffix("[]") {
            Some(item) => json!({ "type": "array", "items": { "type": item } }),
            None => json!({ "type": kind }),
        };
        properties.insert(name.into(), shape);
        required.extend(is_required.then_some(name));
    }
    let fields = [("type", json!("object")), ("properties", properties.into()), ("required", json!(required))];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

impl Tool {
    pub fn signature(&self, name: &str) -> String {
        let options = (!self.options.is_empty()).then(|| format!("options?: {{{}}}", self.options.join(", ")));
        let parameters: Vec<_> = self.leading.iter().copied().chain(options.as_deref()).collect();
        format!("{name}({}): Promise<{}>", parameters.join(", "), self.returns)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static &'static str> {
        self.leading.iter().chain(self.options)
    }

    pub fn changes_the_page(&self) -> bool {
        matches!(self.id, ToolId::Click | ToolId::Type | ToolId::Press | ToolId::Navigate | ToolId::AskChatbot)
    }

    /// Whether the tool limits the size of its result itself, so that it need not be truncated again.
    pub fn limits_its_result(&self) -> bool {
        use ToolId::{Bootstrap, ConsoleLogs, ListFolder, NetworkLog, ReadFiles, Search, ServerLogs};
        matches!(self.id, ServerLogs | ConsoleLogs | NetworkLog | ListFolder | ReadFiles | Search | Bootstrap)
    }
}
