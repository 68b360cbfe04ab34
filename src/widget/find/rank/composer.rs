//! Scores a field by how much it is like the input of a chat.

use super::{RULED_OUT, SearchContext, by_selector, send_controls};
use crate::widget::find::score::{Score, features};
use crate::widget::find::survey::{Element, MessageArea, PageSurvey};
use crate::widget::words::{ASKING, CHAT, HasWords, OTHER_FIELD, OTHER_FORM, PROMPT};

features! {
    QUOTED_BY_HINT = 7.0, "`ready_hint` quotes its label";
    PROMPTS_FOR_MESSAGE = 2.5, "its label asks for a message";
    INVITES_QUESTION = 1.0, "its label invites a question";
    NAMED_CHAT = 2.0, "its label, markup, heading or page speaks of a chat";
    BESIDE_MESSAGE_LIST = 3.5, "it is beside a list that scrolls or is announced to screen readers";
    BESIDE_PLAIN_AREA = 2.0, "it is beside an area that could hold messages";
    NEW = 2.0, "it appeared after we pressed a launcher";
    EXPECTED = 1.0, "the case or the pressed launcher says that a chat is here";
    FLOATS_OR_AT_BOTTOM = 1.0, "it floats or is at the bottom of the window, where chats put their input";
    HAS_SEND_CONTROL = 1.0, "a control beside it could send its text";
    MULTI_LINE = 0.5, "it takes several lines, as few fields of forms do";
    NO_CHAT_CONTEXT = -4.0, "nothing around it suggests a chat";
    OTHER_PURPOSE = -12.0, "its label or button names another purpose, such as a search";
    OTHER_PURPOSE_BUT_CHATTY = -2.5, "it names another purpose, but also asks for a question or a message";
    ONE_OF_SEVERAL_FIELDS = -12.0, "it is filled in together with other fields, as in a contact form";
    ONE_OF_SEVERAL_IN_CHAT = -4.0, "it has other fields beside it, but asks for a message under a list";
    QUOTED_BUT_IN_FORM = -9.0, "the hint quotes it, but it has other fields beside it and no list";
    IN_OTHER_FORM = -8.0, "the words around it are those of another kind of form";
    FORM_POSTS = -5.0, "its form is submitted to an address, as forms that mail their content are";
    FORM_POSTS_IN_CHAT = -1.0, "its form is submitted to an address, but the words around it name a chat";
    NOT_FOR_TEXT = RULED_OUT, "it does not take free text";
}

/// The area for messages above or below a field.
pub fn message_area_of<'a>(field: &Element, survey: &'a PageSurvey) -> Option<&'a MessageArea> {
    let belongs = |area: &&MessageArea| {
        let is_in_column = area.rect.shared_width(field.rect) > field.rect.width * 0.6;
        let is_close = area.rect.distance(field.rect) < 150.0
            && (area.rect.y < field.rect.y || area.scrolls || area.declared || field.rect.height < 70.0);
        // On a page with several fields, the messages are those of the one that is nearest to them in the markup.
        let shared_depth =
            |field: &Element| field.ancestors.iter().filter(|ancestor| area.ancestors.contains(ancestor)).count();
        let is_exclusive = || {
            let is_rival = |other: &Element| {
                other.takes_text() && other.kind != "search" && shared_depth(other) > shared_depth(field)
            };
            let shares_only_the_page = shared_depth(field) <= 2 && field.posts && survey.fields.len() > 1;
            !shares_only_the_page && !survey.fields.iter().any(is_rival)
        };
        let is_same_layer = field.overlay.is_none_or(|overlay| {
            survey
                .overlays
                .iter()
                .any(|known| known.id == overlay && known.rect.shared_width(area.rect) > area.rect.width * 0.8)
        });
        is_in_column
            && is_close
            && is_same_layer
            && is_exclusive()
            && (!field.is_inside(area.id) || area.declared)
            && area.rect.width < field.rect.width * 2.0 + 300.0
    };
    survey.message_areas.iter().filter(belongs).max_by_key(|area| (area.declared, area.scrolls))
}

pub fn composer(field: &Element, survey: &PageSurvey, context: SearchContext) -> Score {
    if context.by_selector {
        return by_selector(field, "input");
    }
    let wording = field.wording();
    let is_described = context.hint.is_some_and(|hint| hint.is_quoted_in(&wording));
    if !(matches!(field.kind.as_str(), "text" | "textarea" | "editor") || (is_described && field.kind == "search")) {
        return Score::of([(&NOT_FOR_TEXT, true)]);
    }
    let document = &survey.documents[field.document];
    let area = message_area_of(field, survey);
    let has_messages = area.is_some_and(|area| area.declared || area.scrolls);
    let sender = send_controls(field, survey).into_iter().next();
    let button = sender.map(Element::wording).unwrap_or_default();
    let is_named_chat = [&wording, &field.words].iter().any(|text| text.has_words(&CHAT));
    let is_in_chat = [&field.caption, &field.heading, &document.title].iter().any(|text| text.has_words(&CHAT));
    let is_asking = wording.has_words(&ASKING);
    let is_prompt = wording.has_words(&PROMPT);
    let is_for_other = (wording.has_words(&OTHER_FIELD)
        || button.has_words(&OTHER_FIELD)
        || (wording.is_empty() && field.words.has_words(&OTHER_FIELD)))
        && !is_described;
    let is_in_other_form = [&wording, &field.heading, &field.caption, &button, &field.words]
        .iter()
        .any(|text| text.has_words(&OTHER_FORM));
    let has_sibling_fields = survey
        .sibling_fields(field)
        .any(|other| other.takes_text() && (other.kind != "text" || !has_messages || field.form.is_some()));
    let is_new = context.is_new(field.id);
    let is_last_in_view =
        field.rect.bottom() > document.rect.bottom() - 140.0 && field.rect.bottom() <= document.rect.bottom();
    let is_last_in_panel = survey.overlays.iter().any(|panel| {
        let is_its = Some(panel.id) == field.overlay || panel.id == document.root;
        is_its && field.rect.y - panel.rect.y > 200.0 && field.rect.height < 90.0
    });
    let has_chat_context = has_messages
        || is_named_chat
        || is_in_chat
        || is_asking
        || is_described
        || context.expected
        || ((area.is_some() || (is_new && is_last_in_panel)) && !field.posts);
    let is_prompt_under_list = has_messages && is_prompt;
    let is_chatty = is_asking || is_prompt_under_list;
    let is_one_of_several = has_sibling_fields && !is_described;
    let is_unconfirmed = !has_messages && !is_named_chat && !is_described;
    Score::of([
        (&QUOTED_BY_HINT, is_described),
        (&PROMPTS_FOR_MESSAGE, is_prompt),
        (&INVITES_QUESTION, is_asking),
        (&NAMED_CHAT, is_named_chat || is_in_chat),
        (&BESIDE_MESSAGE_LIST, has_messages),
        (&BESIDE_PLAIN_AREA, area.is_some() && !has_messages),
        (&NEW, is_new),
        (&EXPECTED, context.expected),
        (&FLOATS_OR_AT_BOTTOM, field.floats || is_last_in_view),
        (&HAS_SEND_CONTROL, sender.is_some()),
        (&MULTI_LINE, field.kind != "text"),
        (&NO_CHAT_CONTEXT, !has_chat_context),
        (&OTHER_PURPOSE, is_for_other && !is_chatty),
        (&OTHER_PURPOSE_BUT_CHATTY, is_for_other && is_chatty),
        (&ONE_OF_SEVERAL_FIELDS, is_one_of_several && !is_prompt_under_list),
        (&ONE_OF_SEVERAL_IN_CHAT, is_one_of_several && is_prompt_under_list),
        (&QUOTED_BUT_IN_FORM, has_sibling_fields && is_described && !has_messages),
        (&IN_OTHER_FORM, is_in_other_form && is_unconfirmed),
        (&FORM_POSTS, field.posts && is_unconfirmed && !is_in_chat),
        (&FORM_POSTS_IN_CHAT, field.posts && is_unconfirmed && is_in_chat),
    ])
}
