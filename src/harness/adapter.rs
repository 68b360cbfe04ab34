//! What the harness knows about particular apps. Each app has one adapter, and only this file names them.
//!
//! An app with no adapter gets the general behaviour: its server is recognised by its framework, its scripts run in our
//! own sandbox, and only secrets are redacted.

use super::manifest::Namespace;
use super::script::{RunningScript, ScriptEnd};
use super::server::{HttpClient, HttpResponse};
use super::{Harness, Result, xopat};
use crate::bounded_log::{BoundedLog, Line};
use crate::browser::Page;
use crate::llm::Image;
use futures_util::future::{BoxFuture, LocalBoxFuture};
use serde_json::{Map, Value};
use url::Url;

pub static ADAPTERS: [&dyn Adapter; 1] = [&xopat::Xopat];

/// Where settings are looked for in a workspace, in order.
pub const SETTINGS_FILES: [&str; 3] = ["chatbot-tester.toml", xopat::MODULE_FILE, xopat::MODULE_FILE_IN_CHECKOUT];

pub fn profiles() -> impl Iterator<Item = &'static Profile> {
    ADAPTERS.iter().map(|adapter| adapter.profile())
}

/// The fixed facts about an app.
pub struct Profile {
    pub name: &'static str,
    /// The app's own language tags for `host-script` and `app-script` blocks. They are accepted on every app.
    pub host_script_tag: &'static str,
    pub app_script_tag: &'static str,
    /// Helpers that scripts written for this app call without `await`.
    pub synchronous_helpers: &'static [&'static str],
    /// Whether the app has a main view, which is then what an attached screenshot should show.
    pub has_viewer: bool,
    /// The variables that the adapter's `host_wrapper` gives a host script.
    pub host_variables: &'static [&'static str],
    /// What the seed tells the model about the app in Host App mode.
    pub host_note: &'static str,
    /// A file by which a workspace is known to be the app's source.
    pub checkout_marker: &'static str,
    /// The documents of that source with which a conversation starts.
    pub seed_documents: &'static [&'static str],
}

pub trait Adapter: Sync {
    fn profile(&self) -> &'static Profile;

    /// A client for the app's server, if the page at `url` shows that it is this app.
    fn connect(&self, http: &HttpClient, url: &Url, front_page: &HttpResponse) -> Option<Box<dyn ServerApi>>;

    /// Whether the loaded page is this app. It is all there is to go by when the user has set `statusUrl`.
    fn is_in_page<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<bool>>;

    /// More fields for `inspectRuntime`. There are none if the page is not this app.
    fn runtime_fields<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<Map<String, Value>>>;

    /// A picture of the app's main view, with nothing that lies on top of it. None if the page has no such view.
    fn viewer_picture<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<Option<Image>>>;

    /// Code that defines `main(run, signal, usedVariables)`, which runs a host script by calling `run(variables)`.
    fn host_wrapper(&self) -> String;

    /// The app's own sandbox, which then runs scripts in place of ours.
    fn sandbox(&self) -> Option<&dyn AppSandbox>;

    /// A new filter for the app's private data, if it has any. `url` is the address that the user gave.
    fn privacy_filter(&self, url: &Url) -> Option<Box<dyn PrivacyFilter>>;
}

/// An app's own interface to its server. It is called from our HTTP client, so no script of the page can alter its answers.
pub trait ServerApi: Send + Sync {
    /// What the status call is named in messages.
    fn status_name(&self) -> &'static str;

    /// The server's status, whose field `devMode` is true in development mode.
    fn status(&self, include_registry: bool) -> BoxFuture<'_, Result<Value>>;

    /// Appends the lines that the server has logged since the last call.
    fn pull_log<'a>(&'a self, log: &'a BoundedLog<Line>) -> BoxFuture<'a, Result<()>>;
}

pub trait AppSandbox: Sync {
    /// Every namespace of the sandbox, granted or not. Their methods may be left out.
    fn namespaces<'a>(&self, harness: &'a Harness) -> BoxFuture<'a, Result<Vec<Namespace>>>;

    /// The allowed namespaces with their methods.
    fn manifest<'a>(&self, harness: &'a Harness, allowed: &'a [Namespace]) -> BoxFuture<'a, Result<Vec<Namespace>>>;

    /// Runs the body of an async function, with only the namespaces that consent allows.
    fn run<'a>(
        &self,
        harness: &'a Harness,
        page: &'a Page,
        code: &'a str,
        step: &'a RunningScript<'_>,
    ) -> LocalBoxFuture<'a, Result<ScriptEnd>>;
}

/// How a kind of private data is named to the user and the model.
pub struct PrivateData {
    /// The data is withheld until the user grants this namespace.
    pub namespace: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// Tells the model what it sees in place of the data.
    pub note_when_withheld: &'static str,
}

/// Finds an app's private data, so that it can be kept from a model.
pub trait PrivacyFilter: Send + Sync {
    fn data(&self) -> &'static PrivateData;

    /// Learns the private texts that the page holds now. `url` is the page's address.
    fn learn<'a>(&'a self, harness: &'a Harness, page: &'a Page, url: &'a Url) -> BoxFuture<'a, Result<()>>;

    fn redact(&self, text: &str) -> String;

    /// The texts learnt so far. A screenshot covers the elements that show them.
    fn texts(&self) -> Vec<String>;

    /// Hides the images that may show private data, or shows them again.
    fn hide_images<'a>(&self, harness: &'a Harness, page: &'a Page, is_hidden: bool) -> BoxFuture<'a, Result<()>>;
}
