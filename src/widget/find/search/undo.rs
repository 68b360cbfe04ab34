//! Takes back presses that led to no chat.

use super::{OPENING, POLL, Press, SETTLED, Search, identity};
use crate::browser::Key;
use crate::result::Stop;
use crate::widget::find::{PageSurvey, explain};
use crate::widget::unless_gone;
use crate::widget::words::is_dismissal;
use tokio::time::{Instant, sleep};

impl Search<'_, '_> {
    pub(super) async fn undo_if_no_chat(&mut self, survey: &PageSurvey) -> Result<(), Stop> {
        let Some(last) = self.presses.last() else { return Ok(()) };
        let has_effect = !survey.ids().is_subset(&last.before);
        let form = self.form_in(survey);
        let has_content =
            form.is_some() || survey.clickables.iter().filter(|control| !last.before.contains(&control.id)).count() > 2;
        let wait_limit = match (has_effect, has_content, last.is_sure) {
            (true, false, true) => OPENING,
            (_, _, true) => SETTLED * 2,
            _ => SETTLED,
        };
        if self.quiet() < wait_limit && last.at.elapsed() < OPENING {
            return Ok(());
        }
        if let Some(stop) =
            explain::bot_wall(survey).or_else(|| self.missed_step(survey)).or(form.clone().filter(|_| last.is_sure))
        {
            return Err(stop);
        }
        let is_on_its_way = has_effect && (last.advice.is_some() || self.triggers.len() > self.presses.len());
        if is_on_its_way && self.ask_model(survey).await {
            return Ok(());
        }
        self.form = self.form.take().or(form);
        let pressed: Vec<_> = self.presses.iter().map(|press| press.description.as_str()).collect();
        self.failed.push(format!("Pressed {}: no chat appeared.", pressed.join(", then ")));
        let first = self.presses.swap_remove(0);
        self.presses.clear();
        if has_effect {
            self.tries.insert(identity(&first.control), 2);
        }
        self.undo(&first, survey).await?;
        self.changed_at = Instant::now() - SETTLED;
        Ok(())
    }

    async fn undo(&mut self, first: &Press, survey: &PageSurvey) -> Result<(), Stop> {
        let without_fragment = |url: &str| url.split('#').next().map(str::to_owned);
        if self.page.window_count() > 1 {
            self.page.close_popups().await?;
        } else if without_fragment(survey.url()) != without_fragment(&first.url) {
            self.page.navigate(&first.url, OPENING).await?.ok();
        } else if !survey.ids().is_subset(&first.before) {
            self.page.press(Key::Escape).await?;
            sleep(POLL * 4).await;
            let survey = PageSurvey::take(self.page, &self.widget.selectors).await?;
            let mut appeared = survey.clickables.iter().filter(|control| !first.before.contains(&control.id));
            if let Some(close) = appeared.find(|control| is_dismissal(control.label())) {
                unless_gone(survey.target(close).click(self.page).await)?;
            } else if !survey.ids().is_subset(&first.before) {
                unless_gone(first.target.click(self.page).await)?;
            }
        }
        Ok(())
    }
}
