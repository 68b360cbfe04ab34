//! The screen that a page is shown on.

use super::events::EventHandler;
use super::user_agent::{of_phone, user_agent_override};
use super::{Page, Result, lock};
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Device {
    pub viewport: (u32, u32),
    /// The screen takes touches, and the page's viewport meta tag counts.
    pub is_mobile: bool,
}

impl EventHandler {
    pub(super) fn first_device(&self) -> Device {
        Device { viewport: self.options.viewport, is_mobile: self.options.is_phone }
    }

    pub(super) fn emulate_device(&self, session: &str) {
        let chosen = lock(&self.state).device;
        let Device { viewport: (width, height), is_mobile } = chosen.unwrap_or(self.first_device());
        let post = |method, params| self.connection.post(session, method, params);
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_mobile });
        post("Emulation.setDeviceMetricsOverride", metrics);
        if is_mobile || chosen.is_some() {
            post("Emulation.setTouchEmulationEnabled", json!({ "enabled": is_mobile }));
        }
        if let Some(agent) = self.options.user_agent.as_ref().filter(|_| chosen.is_some()) {
            let agent = if is_mobile { of_phone(agent) } else { agent.clone() };
            post("Emulation.setUserAgentOverride", user_agent_override(&agent, self.options.locale.as_deref()));
        }
    }
}

impl Page {
    /// It holds for every tab, also for those that are opened later.
    pub async fn set_device(&self, device: Device) -> Result<()> {
        lock(&self.handler.state).device = Some(device);
        let windows = lock(&self.handler.state).windows.clone();
        windows.iter().for_each(|window| self.handler.emulate_device(&window.session));
        self.call("Page.getLayoutMetrics", json!({})).await.map(drop)
    }
}
