//! Opens the chat for a visitor with other needs, and answers an audit's inspections.

use super::ChatSession;
use crate::browser::{self, Page};
use crate::result::{Inspection, Observation, Stop, StopCause, Visitor};
use crate::widget::find::{ChatLocation, Obstacles};
use crate::widget::inspection::{announcement, markup, screen};
use crate::widget::reach_chat::reach_chat;
use std::time::Duration;
use tokio::time::{sleep, timeout};

/// How much longer than twice the usual time the way to the chat may take, by keys and otherwise.
const EXTRA_FOR_KEYS: Duration = Duration::from_secs(25);
const EXTRA: Duration = Duration::from_secs(5);
/// A barrier that is seen twice with this long between is no part of an animation.
const BARRIER_INTERVAL: Duration = Duration::from_millis(1000);
const INSPECTION_LIMIT: Duration = Duration::from_secs(30);

impl ChatSession<'_> {
    /// Holds for the conversations that are opened from now on.
    pub fn visit_as(&mut self, visitor: Visitor) {
        // A phone's page says nothing of whether the sign-in has lasted.
        if self.visitor.uses_phone {
            self.close();
        }
        self.needs_reopening |= self.visitor != Visitor::default();
        self.visitor = visitor;
    }

    /// Makes one try, which ends soon if the chat cannot be reached as it was before.
    pub(super) async fn open_for_visitor(&mut self) -> Result<(), Stop> {
        let page = self.browser.new_page(self.page_options()).await?;
        (self.failed_page, self.barrier) = (Some(page.clone()), None);
        let mut obstacles = Obstacles::new(self.consent);
        let location = self.reach_as_visitor(&page, &mut obstacles).await?;
        self.failed_page = None;
        self.start_chat(page, location, obstacles).await
    }

    async fn reach_as_visitor(&mut self, page: &Page, obstacles: &mut Obstacles) -> Result<ChatLocation, Stop> {
        let Self { case, access, visitor, route, time_to_reach, model_finder, barrier, .. } = self;
        let (selectors, failure) = (&case.widget.selectors, "The chat was not reached again in its usual time.");
        let by_keys = Some(&*route).filter(|_| visitor.uses_keyboard);
        let reaching = reach_chat(page, case, access, obstacles, model_finder.as_mut(), by_keys);
        let lasting_barrier = async {
            sleep(*time_to_reach).await;
            let mut last = None;
            loop {
                sleep(BARRIER_INTERVAL).await;
                let seen = screen::find_barrier(page, route, selectors).await.ok().flatten();
                if seen.is_some() && seen == last {
                    return seen;
                }
                last = seen;
            }
        };
        let limit = *time_to_reach * 2 + if visitor.uses_keyboard { EXTRA_FOR_KEYS } else { EXTRA };
        let stop = tokio::select! {
            reached = timeout(limit, reaching) => match reached {
                Ok(Ok(location)) => return Ok(location),
                Ok(Err(stop)) => Some(stop),
                Err(_) => None,
            },
            seen = lasting_barrier, if visitor.uses_phone => {
                *barrier = seen;
                None
            }
        };
        let stop = stop.unwrap_or_else(|| Stop::new(StopCause::Unavailable, failure));
        if barrier.is_none() && stop.cause.is_no_chat() && screen::shows_no_chat(page, route, selectors).await? {
            *barrier = Some(Observation::Doubt("No chat was found on the page, which may be on purpose.".into()));
        }
        Err(stop)
    }

    /// Nothing if the inspection passes.
    pub async fn inspect(&mut self, inspection: Inspection<'_>) -> Vec<Observation> {
        let late = || Err(browser::Error::Timeout("the inspection".into()));
        let seen = timeout(INSPECTION_LIMIT, self.observe(inspection)).await.unwrap_or_else(|_| late());
        let failure = |error| vec![Observation::Unknown(format!("The widget could not be inspected: {error}."))];
        let by_keys = self.chat.as_ref().filter(|_| inspection == Inspection::Keyboard);
        [by_keys.map(|chat| chat.route.observations.clone()).unwrap_or_default(), seen.unwrap_or_else(failure)].concat()
    }

    async fn observe(&mut self, inspection: Inspection<'_>) -> browser::Result<Vec<Observation>> {
        let Some(chat) = &self.chat else {
            let barrier = self.barrier.clone().filter(|_| inspection == Inspection::Screen);
            return Ok(vec![barrier.unwrap_or_else(|| Observation::Unknown("The chat was not open.".into()))]);
        };
        let turn = chat.reader.turn();
        Ok(Vec::from_iter(match inspection {
            Inspection::Keyboard => {
                self.needs_reopening = true;
                chat.leave_by_keys().await?
            }
            Inspection::Announcement => announcement::inspect(&chat.page, turn.message(), &turn.reply()).await?,
            Inspection::Markup(marker) => markup::inspect(&chat.page, marker).await?,
            Inspection::Screen => return chat.inspect_screen().await,
        }))
    }
}
