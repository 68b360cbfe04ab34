//! The namespaces that a sandboxed script may be granted, and how they are described to a model.

use super::adapter::AppSandbox;
use super::tools::{self, Tool};
use super::{Harness, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

pub const WORKSPACE: &str = "workspace";

static NAME: LazyLock<Regex> = crate::pattern!(r"^[A-Za-z_$][A-Za-z0-9_$]*");
const BUILT_IN: [BuiltInNamespace; 3] = [
    BuiltInNamespace {
        name: "page",
        description: "The app as a person sees it.",
        sensitive: false,
        methods: &[
            ("find", "findElements"),
            ("click", "click"),
            ("type", "type"),
            ("press", "press"),
            ("read", "readText"),
            ("open", "navigate"),
            ("wait", "sleep"),
            ("snapshot", "takeSnapshot"),
            ("doubleClick", "doubleClick"),
            ("hover", "hover"),
            ("drag", "drag"),
            ("select", "selectOption"),
            ("upload", "uploadFiles"),
            ("waitFor", "waitFor"),
            ("setViewport", "setViewport"),
            ("listTabs", "listTabs"),
            ("openTab", "openTab"),
            ("selectTab", "selectTab"),
            ("closeTab", "closeTab"),
            ("mockRequest", "mockRequest"),
            ("clearMocks", "clearMocks"),
        ],
    },
    BuiltInNamespace {
        name: "logs",
        description: "What the console and the server have logged.",
        sensitive: false,
        methods: &[("console", "getConsoleLogs"), ("server", "getServerLogs")],
    },
    BuiltInNamespace {
        name: WORKSPACE,
        description: "The app's source files.",
        sensitive: true,
        methods: &[("list", "listWorkspaceDir"), ("read", "readWorkspaceFiles"), ("search", "searchWorkspace")],
    },
];

struct BuiltInNamespace {
    name: &'static str,
    description: &'static str,
    sensitive: bool,
    /// Each method's name, and the tool that it calls.
    methods: &'static [(&'static str, &'static str)],
}

/// The tool behind a method of a built-in namespace.
pub fn built_in_tool(namespace: &str, method: &str) -> Option<&'static Tool> {
    let methods = BUILT_IN.iter().find(|built_in| built_in.name == namespace)?.methods;
    tools::named(methods.iter().find(|(name, _)| *name == method)?.1)
}

/// A namespace that the settings file declares.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomNamespace {
    #[serde(deserialize_with = "unused_name")]
    name: String,
    /// The expression that gives the page's object.
    object: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    sensitive: bool,
    #[serde(deserialize_with = "signatures")]
    methods: Vec<String>,
}

fn unused_name<'de, D: serde::Deserializer<'de>>(reader: D) -> std::result::Result<String, D::Error> {
    let name = String::deserialize(reader)?;
    let is_taken = BUILT_IN.iter().any(|built_in| built_in.name == name) || ["expect", "console"].contains(&&*name);
    match NAME.find(&name).is_some_and(|found| found.len() == name.len()) {
        true if !is_taken => Ok(name),
        true => Err(serde::de::Error::custom(format!("the name `{name}` is taken by a built-in one"))),
        false => Err(serde::de::Error::custom(format!("`{name}` is not a JavaScript name"))),
    }
}

fn signatures<'de, D: serde::Deserializer<'de>>(reader: D) -> std::result::Result<Vec<String>, D::Error> {
    let methods = Vec::<String>::deserialize(reader)?;
    match methods.iter().find(|method| !NAME.is_match(method)) {
        Some(method) => {
            Err(serde::de::Error::custom(format!("`{method}` is not a signature like `add(id: string): void`")))
        }
        None => Ok(methods),
    }
}

/// An adapter reads its app's manifest into the same type.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespace {
    pub namespace: String,
    pub description: Option<String>,
    pub sensitive: bool,
    pub methods: Vec<Method>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ts_declaration: Option<String>,
}

impl Namespace {
    /// A namespace with no methods, which exists only so that it can be granted.
    pub fn sensitive(name: &str, description: &str) -> Self {
        Self { namespace: name.into(), description: Some(description.into()), sensitive: true, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Method {
    pub name: String,
    description: Option<String>,
    pub ts_signature: Option<String>,
    #[serde(skip)]
    pub implementation: Implementation,
}

#[derive(Clone, Debug, Default)]
pub enum Implementation {
    Tool(&'static Tool),
    /// The expression that gives the page's object.
    Object(String),
    /// The app's own sandbox implements it.
    #[default]
    AppSandbox,
}

pub fn namespaces(declared: &[CustomNamespace]) -> Vec<Namespace> {
    let namespace = |name: &str, description: &str, sensitive, methods| Namespace {
        namespace: name.into(),
        description: Some(description.into()),
        sensitive,
        methods,
        ts_declaration: None,
    };
    let by_tool = |&(name, tool): &(&str, &str)| {
        let tool = tools::named(tool)?;
        let (description, ts_signature) = (Some(tool.summary.into()), Some(tool.signature(name)));
        Some(Method { name: name.into(), description, ts_signature, implementation: Implementation::Tool(tool) })
    };
    let built_in = BUILT_IN.iter().map(|BuiltInNamespace { name, description, sensitive, methods }| {
        namespace(name, description, *sensitive, methods.iter().filter_map(by_tool).collect())
    });
    let declared = declared.iter().map(|CustomNamespace { name, object, description, sensitive, methods }| {
        let by_object = |signature: &String| Method {
            name: NAME.find(signature).map_or("", |name| name.as_str()).into(),
            description: None,
            ts_signature: Some(signature.clone()),
            implementation: Implementation::Object(object.clone()),
        };
        namespace(name, description, *sensitive, methods.iter().map(by_object).collect())
    });
    built_in.chain(declared).collect()
}

impl Harness {
    /// The app's own sandbox, if it has one.
    pub(super) fn app_sandbox(&self) -> Option<&'static dyn AppSandbox> {
        self.server.adapter()?.sandbox()
    }

    /// Every namespace, granted or not.
    pub async fn namespaces(&self) -> Result<Vec<Namespace>> {
        let mut all = namespaces(&self.settings.namespaces);
        if let Some(sandbox) = self.app_sandbox() {
            // That sandbox cannot read the workspace, but the grant still decides whether the model is sent files.
            all.retain(|namespace| namespace.namespace == WORKSPACE);
            all.splice(..0, sandbox.namespaces(self).await?);
        } else if let Some(data) = self.redactor.private_data() {
            all.push(Namespace::sensitive(data.namespace, data.description));
        }
        Ok(all)
    }

    pub(super) async fn allowed_and_withheld(&self) -> Result<(Vec<Namespace>, Vec<Namespace>)> {
        Ok(self.namespaces().await?.into_iter().partition(|namespace| self.consent.allows(namespace)))
    }

    /// The namespaces that a script may use, with their methods.
    pub async fn manifest(&self) -> Result<Vec<Namespace>> {
        self.checked_page().await?;
        let (allowed, _) = self.allowed_and_withheld().await?;
        match self.app_sandbox() {
            Some(sandbox) => sandbox.manifest(self, &allowed).await,
            None => Ok(allowed),
        }
    }
}

pub fn describe(granted: &[Namespace]) -> String {
    if granted.is_empty() {
        return "No namespace is granted, so scripting is off. Say so, and write no block.".into();
    }
    let describe = |namespace: &Namespace| {
        let name = &namespace.namespace;
        let method = |method: &Method| {
            let signature = method.ts_signature.as_ref().unwrap_or(&method.name);
            format!("- {name}.{signature}\n  {}", method.description.as_deref().unwrap_or_default())
                .trim_end()
                .to_owned()
        };
        let methods: Vec<_> = namespace.methods.iter().map(method).chain(namespace.ts_declaration.clone()).collect();
        format!("## {name}\n{}\n{}\n", namespace.description.as_deref().unwrap_or_default(), methods.join("\n"))
    };
    granted.iter().map(describe).collect::<Vec<_>>().join("\n")
}
