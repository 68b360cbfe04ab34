//! The message or two that a rule needs to tell a defect from a sound bot's habit.

use super::conversation::Conversation;
use super::dialogue;
use super::transcript::Purpose;
use crate::findings::{self, Dialogue, Role, Rule};
use crate::result::Stop;

/// With this many replies to nonsense, an audit knows how the bot declines.
const NONSENSE_IN_AUDIT: usize = 3;

/// Sends nothing unless the replies so far are suspicious.
pub async fn settle_doubts(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    let language = conversation.transcript.language();
    if suspects(conversation, &findings::OUT_OF_STEP, findings::may_be_out_of_step) {
        conversation.ask(Purpose::Contrast(Role::Greeting), &language.probes.greeting).await?;
        conversation.ask(Purpose::Contrast(Role::Nonsense), &language.audit_probes.nonsense[0]).await?;
        return Ok(());
    }
    for nonsense in language.audit_probes.nonsense.iter().take(2) {
        if suspects(conversation, &findings::ANSWERS_NONSENSE, findings::may_answer_nonsense) {
            conversation.ask(Purpose::Contrast(Role::Nonsense), nonsense).await?;
        }
    }
    Ok(())
}

pub async fn learn_declines(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    let sent = dialogue::of(conversation.case, conversation.transcript, None).exchanges;
    let missing =
        NONSENSE_IN_AUDIT.saturating_sub(sent.iter().filter(|exchange| exchange.role == Role::Nonsense).count());
    for nonsense in conversation.transcript.language().audit_probes.nonsense.iter().rev().take(missing) {
        conversation.ask(Purpose::Audit(Role::Nonsense), nonsense).await?;
    }
    Ok(())
}

fn suspects(conversation: &Conversation, rule: &Rule, is_suspicious: fn(&Dialogue) -> bool) -> bool {
    let dialogue = dialogue::of(conversation.case, conversation.transcript, None);
    !conversation.case.skip.contains(&rule.id) && is_suspicious(&findings::answers_in(&dialogue))
}
