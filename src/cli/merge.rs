//! `merge`: joins the results of shards, and delivers them as one run would have.

use super::args::Merge;
use super::exit::Exit;
use super::progress::Display;
use super::run::{Conduct, Session};
use super::{files, output, services, signals};
use crate::job::{self, Delivery, Finished, Notice, Setting};
use crate::judge::Judge;
use crate::secret::Vault;
use crate::tracker::Ticket;

pub async fn merge(args: &Merge, mut vault: Vault) -> Result<Exit, String> {
    let (mut parts, mut finished) = (Vec::new(), Finished::default());
    for file in &args.files {
        for result in files::read_shard(file)? {
            finished.screenshots.extend(files::read_screenshots(&result, file));
            parts.push((file.display().to_string(), result));
        }
    }
    finished.results = crate::checks::merge(parts)?;
    let (hosts, mut address) = (services::hosts(&vault)?, None);
    if let Some(url) = &args.ticket {
        let found = hosts.recognise(&crate::case::read_url(url)?)?;
        let found = found.ok_or(format!("--ticket {url} is not a GitHub issue or an Azure DevOps work item"))?;
        services::borrow_token(&found, &mut vault).await;
        address = Some(found).filter(|_| !args.dry_run);
    }
    let conduct = Conduct { dry_run: args.dry_run, baseline: args.formats.read_baseline()?, ..Conduct::default() };
    let histories = &services::histories(args.results.as_deref(), true, &hosts, &vault);
    let session = Session { conduct, histories, judge: &Judge::Rules, model: None };
    let (redactor, cancel) = (session.redactor(&[], &vault), signals::cancel_on_signal());
    let deliver = async |setting: &Setting<'_>| {
        let setting = &Setting { is_suite: finished.results.len() > 1, ..*setting };
        for result in &mut finished.results {
            job::add_comparison(result, setting).await;
            setting.observer.finished(result);
        }
        if let Some(address) = &address {
            let notify = |text: &str| setting.observer.note(text);
            let fetched = cancel.run_until_cancelled(Ticket::fetch(address, &vault, true, &cancel, &notify)).await;
            finished.delivery = match fetched.unwrap_or(Err("It was interrupted.".into())) {
                Ok(ticket) => job::report(&ticket, Notice::Unneeded, &finished.results, setting).await,
                Err(why) => {
                    notify(&format!("error: the report was not posted. {why}"));
                    Delivery::Failed
                }
            };
        }
        job::store(&mut finished.results, false, setting).await;
    };
    session.with_setting(&vault, &redactor, &Display::new(&redactor), &cancel, deliver).await;
    let own = output::conclude(
        &finished,
        session.conduct.baseline.as_deref(),
        finished.results.len() > 1,
        &args.formats,
        &cancel,
    );
    Ok(finished.results.iter().map(|result| Exit::of(result, args.formats.allow_partial)).fold(own, Exit::min))
}
