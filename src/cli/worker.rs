//! Gives a queued run the judge, the browser and the histories that the flags and its variables ask for.

use super::access::Way;
use super::args::{Judging, Reach};
use super::run::{Conduct, Session};
use super::{judges, services};
use crate::job::{Batch, Observer, Redacting, Setting};
use crate::secret::{Redactor, Vault};
use crate::server::Host;
use crate::tracker::Hosts;
use std::ffi::OsString;
use tokio_util::sync::CancellationToken;

pub struct Environment {
    pub vault: Vault,
    pub judging: Judging,
    pub results: Option<OsString>,
}

impl Environment {
    /// What would fail every run is an error at the start.
    pub fn check(&self, redactor: &Redactor) -> Result<(), String> {
        services::hosts(&self.vault)?;
        judges::choose(&self.judging, judges::model(&self.judging, &self.vault)?.as_ref(), &self.vault)?;
        way(&self.vault)?.launch_options(redactor).map(drop).map_err(|error| error.to_string())
    }
}

fn way(vault: &Vault) -> Result<Way, String> {
    Way::read(&Reach::default(), None, false, vault)
}

impl Host for Environment {
    fn variables(&self) -> &Vault {
        &self.vault
    }

    fn trackers(&self, vault: &Vault) -> Result<Hosts, String> {
        services::hosts(vault)
    }

    async fn with_setting<T>(
        &self,
        batch: &Batch,
        vault: &Vault,
        observer: &dyn Observer,
        cancel: &CancellationToken,
        work: impl AsyncFnOnce(&Setting<'_>) -> T,
    ) -> Result<T, String> {
        let model = judges::model(&self.judging, vault)?;
        let session = Session {
            conduct: Conduct { way: way(vault)?, pictures_all: true, ..Conduct::default() },
            histories: &services::histories(self.results.as_deref(), true, &services::hosts(vault)?, vault),
            judge: &judges::choose(&self.judging, model.as_ref(), vault)?,
            model: model.as_ref(),
        };
        let redactor = session.redactor(std::slice::from_ref(batch), vault);
        Ok(session.with_setting(vault, &redactor, &Redacting(observer, &redactor), cancel, work).await)
    }
}
