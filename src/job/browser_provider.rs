//! Starts the browsers that runs need.

use crate::browser::{self, Browser, LaunchOptions};
use crate::secret::Redactor;

#[derive(Clone)]
pub struct BrowserProvider {
    /// A browser that was not found is an error only for a case that gets as far as needing one.
    options: browser::Result<LaunchOptions>,
}

impl BrowserProvider {
    pub fn new(options: browser::Result<LaunchOptions>) -> Self {
        Self { options }
    }

    /// The browser's environment leaves out every variable that holds one of the redactor's secrets.
    pub fn launch_options(&self, redactor: &Redactor) -> browser::Result<LaunchOptions> {
        let mut options = self.options.clone()?;
        options
            .environment
            .retain(|(name, value)| name.eq_ignore_ascii_case("PATH") || !redactor.reveals(&value.to_string_lossy()));
        Ok(options)
    }

    pub async fn new_browser(&self, redactor: &Redactor) -> browser::Result<Browser> {
        Browser::launch(&self.launch_options(redactor)?).await
    }
}
