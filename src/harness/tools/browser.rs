//! The tools that work the browser rather than the page: its viewport, its tabs and its mocks.

use super::{Arguments, ToolId};
use crate::browser::{Device, Mock, MockResponse, Page};
use crate::harness::{Error, Harness, Result};
use crate::widget::USUAL_VIEWPORT;
use serde_json::{Value, json};

const MAX_TABS: usize = 10;
const DEVICES: [(&str, Device); 3] = [
    ("desktop", Device { viewport: USUAL_VIEWPORT, is_mobile: false }),
    ("tablet", Device { viewport: (820, 1180), is_mobile: true }),
    ("phone", Device { viewport: (390, 844), is_mobile: true }),
];

impl Harness {
    pub(super) async fn set_viewport(&self, page: &Page, arguments: &Arguments) -> Result<Value> {
        let name = arguments.text("device").unwrap_or("desktop");
        let unknown = || Error::Script(format!("{name:?} is not one of phone, tablet and desktop"));
        let (_, device) =
            DEVICES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
        let side = |name, usual| match arguments.cursor(name) {
            None => Ok(usual),
            Some(pixels @ 100..=4000) => Ok(pixels as u32),
            Some(_) => Err(Error::Script(format!("`{name}` must be from 100 to 4000"))),
        };
        let (width, height) = (side("width", device.viewport.0)?, side("height", device.viewport.1)?);
        page.set_device(Device { viewport: (width, height), ..device }).await?;
        self.settle(page).await?;
        Ok(json!({ "width": width, "height": height, "mobile": device.is_mobile }))
    }

    /// Gives the tabs as they are afterwards.
    pub(super) async fn use_tabs(&self, page: &Page, tool: ToolId, arguments: &Arguments) -> Result<Value> {
        let (tabs, index) = (page.tabs()?, arguments.index("index").unwrap_or_default());
        let refuse = |why: String| Err(Error::Script(why));
        let shows_app = || url::Url::parse(&tabs[index].url).is_ok_and(|url| url.origin() == self.server.url.origin());
        match tool {
            _ if index >= tabs.len() => {
                return refuse(format!("there is no tab {index}; the last is {}", tabs.len() - 1));
            }
            ToolId::OpenTab if tabs.len() >= MAX_TABS => return refuse(format!("{MAX_TABS} tabs are open; close one")),
            ToolId::OpenTab => {
                let url = self.address_of(arguments.text("path").unwrap_or_default())?;
                page.open_tab().await?;
                if let Err(error) = self.load(&url).await {
                    page.close_tab(tabs.len()).await?;
                    return Err(error);
                }
            }
            ToolId::SelectTab if !shows_app() => return refuse(format!("tab {index} does not show the app")),
            ToolId::SelectTab => page.select_tab(index).await?,
            ToolId::CloseTab if tabs.len() == 1 => return refuse("the only tab cannot be closed".into()),
            ToolId::CloseTab => page.close_tab(index).await?,
            _ => {}
        }
        let tabs = page.tabs()?.into_iter().enumerate();
        Ok(tabs.map(|(index, tab)| json!({ "index": index, "url": tab.url, "selected": tab.is_foremost })).collect())
    }
}

pub fn mock_of(arguments: &Arguments) -> Result<Mock> {
    let pieces: Vec<_> = arguments.text("url").unwrap_or_default().split('*').map(regex::escape).collect();
    let url = regex::Regex::new(&pieces.join(".*")).map_err(|_| Error::Script("`url` is too long".into()))?;
    let status = match arguments.cursor("status").unwrap_or(200) {
        status @ 200..=599 => status as u16,
        _ => return Err(Error::Script("`status` must be from 200 to 599".into())),
    };
    let body =
        arguments.text("body").map(str::to_owned).or(arguments.get("body").map(Value::to_string)).unwrap_or_default();
    let usual_type = if serde_json::from_str::<Value>(&body).is_ok() { "application/json" } else { "text/plain" };
    let media_type = arguments.text("contentType").unwrap_or(usual_type).to_owned();
    if media_type.contains(char::is_control) {
        return Err(Error::Script("`contentType` is not a media type".into()));
    }
    let response = (arguments.flag("fail") != Some(true)).then_some(MockResponse { status, media_type, body });
    Ok(Mock { url, method: arguments.text("method").map(str::to_uppercase), response })
}
