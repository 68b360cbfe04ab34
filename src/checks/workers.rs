//! The chats that help the first one with the questions, under `--workers`.

use super::conversation::Conversation;
use super::transcript::{Purpose, SentMessage, Transcript};
use super::{Chat, Context, accuracy, availability};
use crate::result::{Stop, StopCause};

const SHARED: &str = "The site gives all workers one conversation, in which they would read each other's replies. So one worker asked everything.";
/// A line may have its author before it, and a time after it.
const LONGEST_LABELS: usize = 24;

/// A chat with what was said in it, which stays there if its conversation is stopped or dropped half-way.
pub struct Worker<'a> {
    pub chat: &'a mut dyn Chat,
    pub transcript: Transcript,
}

impl<'a> Worker<'a> {
    pub fn new(chat: &'a mut dyn Chat) -> Self {
        Self { chat, transcript: Transcript::default() }
    }
}

/// The helpers that may go to work. The first is tried by itself, to see whether its conversation is the main one's.
pub async fn admit<'h, 'c>(
    main: &mut Conversation<'_>,
    helpers: &'h mut [Worker<'c>],
) -> Result<&'h mut [Worker<'c>], Stop> {
    // A worker that cannot type has no question to ask.
    if helpers.is_empty() || !main.transcript.takes_typing {
        return Ok(&mut []);
    }
    main.finish().await;
    main.check_hand_over()?;
    let before = main.chat.shown_lines().await;
    for index in 0..helpers.len() {
        let helper = &mut helpers[index];
        helper.transcript.lang = main.transcript.lang;
        if start(main.context, helper).await {
            let (after, own) = (main.chat.shown_lines().await, helper.chat.shown_lines().await);
            if !helper.transcript.find(Purpose::Greeting).is_some_and(|sent| is_shared(sent, &before, &after, &own)) {
                return Ok(&mut helpers[index..]);
            }
            helper.transcript.messages.clear();
            helper.transcript.stop = Some(Stop::new(StopCause::Case, SHARED));
            // Not through the conversation, which would take the helper's messages for a late bubble.
            main.chat.open().await?;
            break;
        }
    }
    Ok(&mut [])
}

/// Whether either page shows the other's greeting, or the main page has gained the helper's reply.
/// The lines are the main page's before and after the helper's greeting, and the helper's own.
fn is_shared(greeting: &SentMessage, before: &[String], after: &[String], own: &[String]) -> bool {
    let (text, reply) = (&greeting.text, &greeting.turn.reply.text);
    let first_line = reply.lines().next().unwrap_or_default();
    let replies =
        |lines: &[String]| lines.iter().filter(|line| !first_line.is_empty() && line.contains(first_line)).count();
    let is_greeting = |line: &&String| {
        *line == text || (line.len() < text.len() + LONGEST_LABELS && line.contains(text) && !reply.contains(*line))
    };
    let greetings = |lines: &[String]| lines.iter().filter(is_greeting).count();
    replies(after) > replies(before)
        || replies(own) > replies(before).max(1)
        || greetings(after).max(greetings(own)) > greetings(before).max(1)
}

/// Opens and greets a helper's chat, and tells whether it can go on.
async fn start(context: &Context<'_>, helper: &mut Worker<'_>) -> bool {
    let mut conversation = Conversation::new(context, helper);
    conversation.is_helper = true;
    let Err(stop) = availability::open_and_greet(&mut conversation).await else { return true };
    // A site may allow only one sign-in at a time.
    if stop.cause != StopCause::SignIn {
        context.plan.share_stop(&stop);
    }
    helper.transcript.stop = Some(stop).filter(|_| context.plan.check_stop().is_ok());
    // A greeting that failed here was one conversation too many, and says nothing of the bot's speed.
    helper.transcript.messages.clear();
    false
}

/// A helper that cannot go on says why in its transcript's `stop`, unless the whole run stops for it.
pub async fn help(context: &Context<'_>, helper: &mut Worker<'_>) {
    if !helper.transcript.is_responsive && !start(context, helper).await {
        return;
    }
    let mut conversation = Conversation::new(context, helper);
    conversation.is_helper = true;
    let work = async {
        accuracy::ask_all(&mut conversation).await?;
        conversation.finish().await;
        conversation.check_hand_over()
    };
    let stop = work.await.inspect_err(|stop| context.plan.share_stop(stop)).err();
    helper.transcript.stop = stop.filter(|_| context.plan.check_stop().is_ok());
}
