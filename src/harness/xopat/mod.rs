//! The adapter for xOpat, a viewer of pathology slides.

mod identifiers;
mod patient;
mod rpc;
mod sandbox;
mod stored_results;

use super::adapter::{Adapter, AppSandbox, PrivacyFilter, Profile, ServerApi};
use super::server::{HttpClient, HttpResponse};
use super::{Error, Harness, Result};
use crate::browser::Page;
use crate::llm::Image;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::Url;

/// The description of xOpat's own testing module, which has the same settings as our table `[dev]`.
pub const MODULE_FILE: &str = "include.json";
pub const MODULE_FILE_IN_CHECKOUT: &str = "modules/chat-based-tester/include.json";

static PROFILE: Profile = Profile {
    name: "xOpat",
    host_script_tag: "xopat-host-script",
    app_script_tag: "xopat-script",
    synchronous_helpers: &["getConsoleLogs", "inspectRuntime", "inspectDom"],
    has_viewer: true,
    host_variables: &["chatModule"],
    host_note: "The app is the slide viewer xOpat. Its globals include APPLICATION_CONTEXT, VIEWER_MANAGER, VIEWER, \
        USER_INTERFACE, UTILITIES, xserver, singletonModule(id) and plugin(id). A script also has `chatModule`, which is \
        the module vercel-ai-chat-sdk, or null if the server lacks it. A call that needs the user's consent throws.",
    checkout_marker: "src/MULTI_VIEWPORTS.md",
    seed_documents: &[
        "src/README.md",
        "src/MULTI_VIEWPORTS.md",
        "src/EVENTS.md",
        "src/classes/scripting/README.md",
        "modules/README.md",
        "plugins/README.md",
    ],
};

pub struct Xopat;

impl Adapter for Xopat {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn connect(&self, http: &HttpClient, url: &Url, front_page: &HttpResponse) -> Option<Box<dyn ServerApi>> {
        rpc::is_xopats(front_page).then(|| Box::new(rpc::Rpc::new(http.clone(), url.clone())) as _)
    }

    fn is_in_page<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<bool>> {
        Box::pin(call(harness, page, "isXopat", Value::Null))
    }

    fn runtime_fields<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<Map<String, Value>>> {
        Box::pin(call(harness, page, "runtimeFields", Value::Null))
    }

    fn viewer_picture<'a>(&self, harness: &'a Harness, page: &'a Page) -> BoxFuture<'a, Result<Option<Image>>> {
        Box::pin(async move {
            let url: Option<String> = call(harness, page, "viewerPicture", Value::Null).await?;
            let base64 = url.as_deref().and_then(|url| url.strip_prefix("data:image/png;base64,"));
            Ok(base64.map(|base64| Image { media_type: "image/png".into(), base64: base64.into() }))
        })
    }

    fn host_wrapper(&self) -> String {
        program("aroundHostScript")
    }

    fn sandbox(&self) -> Option<&dyn AppSandbox> {
        Some(&sandbox::Sandbox)
    }

    fn privacy_filter(&self, url: &Url) -> Option<Box<dyn PrivacyFilter>> {
        Some(Box::new(patient::PatientFilter::new(url)))
    }
}

/// Our code for xOpat's page, with one of its functions as `main`.
fn program(function: &str) -> String {
    const SOURCE: &str = concat!(
        include_str!("app.js"),
        include_str!("dialogs.js"),
        include_str!("host.js"),
        include_str!("patient.js"),
        include_str!("sandbox.js")
    );
    format!("{SOURCE}\nconst main = {function};")
}

/// Calls one of those functions in the page.
async fn call<T: DeserializeOwned>(harness: &Harness, page: &Page, function: &str, argument: Value) -> Result<T> {
    let answer = harness.evaluate(page, &program(function), argument).await?;
    // The parser's own message would quote the value, which may identify a patient.
    serde_json::from_value(answer)
        .map_err(|_| Error::App(format!("xOpat's page gave an answer to {function} that this release cannot read")))
}
