//! Scores a control by how much it is like the button that opens a chat.

use super::{RULED_OUT, SURE, SearchContext, by_selector};
use crate::widget::find::caution::risk_of_pressing;
use crate::widget::find::score::{Score, features};
use crate::widget::find::survey::{Element, PageSurvey};
use crate::widget::words::{CHAT, HELP, HasWords, NOT_LAUNCHER, OTHER_FORM, Risk, SEND, START};
use url::{Host, Url};

features! {
    LABEL_SAYS_CHAT = 5.0, "its label speaks of a chat";
    LABEL_SAYS_HELP = 3.0, "its label speaks of help";
    HELP_EXPANDS = 0.5, "it speaks of help, and its markup says that it opens a panel";
    MARKUP_SAYS_CHAT = 3.0, "its id, classes or frame speak of a chat";
    NEW_MARKUP_SAYS_CHAT = 1.0, "its markup speaks of a chat, as that of every control in an opened widget does";
    ICON_MARKUP_SAYS_HELP = 1.0, "it is an icon whose id or classes speak of help";
    NEW_START_BUTTON = 4.0, "it appeared after our press, and offers to start";
    NEW_CHAT_BUTTON = 1.0, "it appeared after our press, and speaks of a chat";
    IN_BOTTOM_CORNER = 3.0, "it floats in a bottom corner, where most launchers are";
    ON_THE_RIGHT = 0.5, "its corner is the right one, which is the more common";
    AT_SIDE = 2.0, "it floats at the side of the window";
    ROUND_IN_CORNER = 1.5, "it is a round button in a corner";
    ICON_IN_CORNER = 1.0, "it is an icon in a corner";
    LINK = -1.5, "it is a link, and most links lead to an article";
    LONG_LABEL = -3.0, "its label is too long for a button";
    OTHER_PURPOSE = -6.0, "it names another purpose, such as closing or scrolling";
    OPENS_OTHER_FORM = -2.0, "its label names another kind of form";
    UNKNOWN_EFFECT = -1.0, "it may do more than open a chat, which cancels its points";
    HARMFUL = RULED_OUT, "it may change something or call a person";
    SUBMITS_FORM = RULED_OUT, "it would send the text of a field";
    LEAVES_SITE = RULED_OUT, "it leads away from the page";
    DISABLED = RULED_OUT, "it is disabled";
}

pub fn launcher(element: &Element, survey: &PageSurvey, context: SearchContext) -> Score {
    if context.by_selector {
        return by_selector(element, "trigger");
    }
    let score = launcher_ignoring_risk(element, survey, context);
    let total = score.total();
    if total <= RULED_OUT {
        return score;
    }
    match risk_of_pressing(element, survey, context.hint) {
        None => score,
        // It is not ruled out, so a model may still choose it.
        Some(Risk::Unknown) => score.times(&UNKNOWN_EFFECT, total.max(0.0)),
        Some(Risk::Consequence | Risk::Person) => Score::of([(&HARMFUL, true)]),
    }
}

/// The score that it would have if pressing it could do no harm.
pub fn launcher_ignoring_risk(element: &Element, survey: &PageSurvey, context: SearchContext) -> Score {
    let wording = element.wording();
    let fit = context.hint.map(|hint| hint.fit(element, survey.viewport())).unwrap_or_default();
    let document = &survey.documents[element.document];
    let is_chat = wording.has_words(&CHAT);
    let would_submit = element.submits && survey.fields.iter().any(|field| field.form == element.form);
    let is_beside_field = survey.fields.iter().any(|field| {
        field.document == element.document && field.rect.distance(element.rect) < 24.0 && field.floats == element.floats
    });
    let leaves = element.href.as_ref().is_some_and(|href| {
        !href.starts_with("http") || !(fit.total() >= SURE || (is_chat && is_same_site(href, survey.url())))
    });
    let is_send_control = would_submit || (is_beside_field && wording.has_words(&SEND) && !is_chat);
    let obstacles = [(&SUBMITS_FORM, is_send_control), (&LEAVES_SITE, leaves), (&DISABLED, element.disabled)];
    if let Some(obstacle) = obstacles.into_iter().find(|(_, applies)| *applies) {
        return Score::of([obstacle]);
    }
    let viewport = survey.viewport();
    let (x, y) = element.rect.centre();
    let is_small = element.rect.width <= 280.0 && element.rect.height <= 110.0;
    let is_at_edge = x < 170.0 || x > viewport.width - 170.0;
    let is_new = context.is_new(element.id);
    let is_icon = element.text.chars().count() <= 2;
    let is_in_corner = element.floats && is_small && is_at_edge && y > viewport.height - 190.0 && !is_new;
    let is_help = !is_chat && wording.has_words(&HELP);
    let is_in_chat_frame = element.document > 0 && document.rect.height < 160.0 && document.title.has_words(&CHAT);
    let has_chat_markup = !is_chat && (element.words.has_words(&CHAT) || is_in_chat_frame);
    let is_other_icon =
        is_icon && !is_chat && element.words.has_words(&NOT_LAUNCHER) && !element.words.has_words(&CHAT);
    fit.and([
        (&LABEL_SAYS_CHAT, is_chat),
        (&LABEL_SAYS_HELP, is_help),
        (&HELP_EXPANDS, is_help && element.expands),
        (&MARKUP_SAYS_CHAT, has_chat_markup && !is_new),
        (&NEW_MARKUP_SAYS_CHAT, has_chat_markup && is_new),
        (&ICON_MARKUP_SAYS_HELP, is_icon && element.words.has_words(&HELP)),
        (&NEW_START_BUTTON, is_new && wording.has_words(&START)),
        (&NEW_CHAT_BUTTON, is_new && is_chat),
        (&IN_BOTTOM_CORNER, is_in_corner),
        (&ON_THE_RIGHT, is_in_corner && x > viewport.width / 2.0),
        (&AT_SIDE, element.floats && is_small && is_at_edge && !is_in_corner && !is_new && y > 120.0),
        (&ROUND_IN_CORNER, is_in_corner && element.round),
        (&ICON_IN_CORNER, is_in_corner && is_icon),
        (&LINK, element.href.is_some()),
        (&LONG_LABEL, element.text.chars().count() > 60),
        (&OTHER_PURPOSE, wording.has_words(&NOT_LAUNCHER) || is_other_icon),
        (&OPENS_OTHER_FORM, wording.has_words(&OTHER_FORM) && !is_chat),
    ])
}

/// Whether both addresses have the same registrable domain. Any other host must be the same as a whole.
fn is_same_site(a: &str, b: &str) -> bool {
    let site = |address: &str| match Url::parse(address).ok()?.host()? {
        Host::Domain(name) => Some(psl::domain_str(name).unwrap_or(name).to_owned()),
        ip_address => Some(ip_address.to_string()),
    };
    site(a).is_some_and(|site_a| Some(site_a) == site(b))
}

#[test]
fn a_site_is_a_registrable_domain_or_a_whole_ip_address() {
    for (a, b, is_same) in [
        ("https://www.example.com/", "https://help.example.com/chat", true),
        ("https://example.co.uk/", "https://help.example.co.uk/", true),
        ("https://example.co.uk/", "https://other.co.uk/", false),
        ("https://example.com/", "https://example.org/", false),
        ("http://192.0.2.1/", "http://192.0.2.1:8080/", true),
        ("http://192.0.2.1/", "http://198.51.2.1/", false),
        ("http://localhost:3000/", "http://localhost:4000/", true),
        ("about:blank", "about:blank", false),
    ] {
        assert_eq!(is_same_site(a, b), is_same, "{a} {b}");
    }
}
