//! `user_goals`: a simulated user pursues each goal in a new conversation. This code ends it, and never a model.

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::tally::{self, Summary};
use super::transcript::{Purpose, SentMessage, Transcript};
use crate::assertion::{Expectation, JudgeInput};
use crate::case::{Action, Case, FlowStep, Goal};
use crate::reply::{HandOver, Reply, ReplyPart};
use crate::result::{Attempt, Blocker, CheckResult, Item, RunResult, Stop, Turn};
use crate::simulation::{self, NoMove, User};
use crate::verdict::{Fault, ItemVerdict};

pub const ID: &str = "user_goals";

pub static CHECK: Check = Check {
    id: ID,
    title: "User goals",
    short_title: "Goal",
    tags: &["goal", "goals"],
    is_off: |case| case.goals.is_empty().then_some("There are no `goals`."),
    phase: Phase::OwnConversation,
    script: Script::Custom { converse: |conversation| Box::pin(pursue_all(conversation)), collect },
    tally,
};

/// A bot that gives one reply to one message so often is in a loop.
const ROUNDS_OF_A_LOOP: usize = 3;

/// How the pursuit of a goal ended.
#[derive(Debug)]
pub enum Ending {
    /// The last reply decides, because it seems to meet the goal or leads nowhere.
    LastReply,
    Loop,
    /// This says nothing about the bot.
    GivenUp(Blocker),
}

async fn pursue_all(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    for (number, goal) in conversation.case.goals.iter().enumerate() {
        conversation.open().await?;
        let ending = pursue(conversation, number, goal).await?;
        conversation.transcript.endings.push(ending);
    }
    Ok(())
}

/// A first look by the rules. What only a model can judge is left to it.
fn seems_met(goal: &Goal, message: &str, turn: &Turn) -> bool {
    let results = JudgeInput::new(message, &goal.expect, &turn.reply).assess().into_results(&turn.reply);
    turn.is_answered()
        && results.iter().all(|one| matches!(one.judgement.verdict, ItemVerdict::Pass | ItemVerdict::Blocked))
}

async fn pursue(conversation: &mut Conversation<'_>, number: usize, goal: &Goal) -> Result<Ending, Stop> {
    let (mut user, mut turns) = (User::new(goal), Vec::<(Action, String)>::new());
    let menu = conversation.chat.buttons().into_iter().map(ReplyPart::Button).collect();
    let mut reply = Reply { parts: menu, ..Reply::default() };
    while turns.len() < goal.max_messages {
        let action = match next_move(conversation, goal, &mut user, &turns, &reply).await {
            Ok(action) => action,
            Err(ending) => return Ok(ending),
        };
        let template = goal.templates.get(action.text()).cloned();
        let step = FlowStep { template, ..FlowStep::new(turns.len(), action.clone(), Expectation::default()) };
        conversation.play(Purpose::Goal(number), &step).await?;
        let leads_on = |turn: &Turn| turn.reply.text.contains('?') || turn.reply.buttons().next().is_some();
        let turn = conversation.completed_turn(|turn| seems_met(goal, action.text(), turn) || leads_on(turn)).await;
        let may_be_person = turn.reply.hand_over == HandOver::Possible && !leads_on(&turn);
        if seems_met(goal, action.text(), &turn) || !turn.is_answered() || turn.has_handed_over() || may_be_person {
            return Ok(Ending::LastReply);
        }
        turns.push((action, turn.reply.text.clone()));
        if turns.iter().filter(|earlier| Some(*earlier) == turns.last()).count() >= ROUNDS_OF_A_LOOP {
            return Ok(Ending::Loop);
        }
        reply = turn.reply;
    }
    let reason =
        format!("The goal was not met within {} messages. If it needs more, raise `max_messages`.", goal.max_messages);
    Ok(Ending::GivenUp(Blocker::new(Fault::Case, reason)))
}

async fn next_move(
    conversation: &Conversation<'_>,
    goal: &Goal,
    user: &mut User<'_>,
    turns: &[(Action, String)],
    reply: &Reply,
) -> Result<Action, Ending> {
    let (can_type, context) = (!conversation.chat.has_only_buttons(), conversation.context);
    let given_up = |fault, reason| Ending::GivenUp(Blocker { fault, reason });
    match context.model {
        Some(model) => {
            let chosen = simulation::next_move_by_model(model, context.redactor, goal, turns, reply, can_type).await;
            chosen.map_err(|why| given_up(Fault::Judge, format!("The model that plays the user failed. {why}")))
        }
        None if turns.is_empty() && can_type => Ok(Action::Type(goal.goal.clone())),
        None => user.next_move(reply, can_type).map_err(|why| match why {
            NoMove::NotAsked => Ending::LastReply,
            NoMove::Stuck(reason) => given_up(Fault::Case, reason),
        }),
    }
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    CheckResult::of_items(case.goals.iter().enumerate().flat_map(|(number, goal)| items(number, goal, transcript)))
}

/// Only the last has the goal's assertions.
fn items(number: usize, goal: &Goal, transcript: &Transcript) -> Vec<Item> {
    let item = |index, step: &FlowStep, attempt| Item::step(&goal.name, &goal.policy, index, step, attempt);
    let of_message = |(index, sent): (usize, &SentMessage)| {
        Some(item(index, sent.step.as_ref()?, transcript.attempt(Some(&sent.turn))))
    };
    let mut items: Vec<_> = transcript.all(Purpose::Goal(number)).enumerate().filter_map(of_message).collect();
    let unsent = || {
        item(0, &FlowStep::new(0, Action::Type(goal.goal.clone()), Expectation::default()), transcript.attempt(None))
    };
    let mut last = items.pop().unwrap_or_else(unsent);
    last.expect = goal.expect.clone();
    let attempt = &mut last.attempts_mut()[0];
    let reply = attempt.reply.clone();
    match transcript.endings.get(number) {
        Some(Ending::LastReply) => {}
        Some(Ending::Loop) => {
            let reason = format!("The bot is in a loop: it gave this reply to this message {ROUNDS_OF_A_LOOP} times.");
            *attempt = Attempt::without_judge(reply, ItemVerdict::Fail, reason);
        }
        Some(Ending::GivenUp(Blocker { fault, reason })) => *attempt = Attempt::blocked(reply, *fault, reason),
        None => *attempt = Attempt { reply, ..transcript.attempt(None) },
    }
    items.push(last);
    items
}

/// The messages of each goal.
pub fn pursued(result: &RunResult) -> impl Iterator<Item = &[Item]> {
    result.checks.get(CHECK.id).into_iter().flat_map(|found| found.items.chunk_by(Item::is_in_unit_of))
}

fn tally(steps: &mut [Item]) -> Option<Summary> {
    let goals = steps.chunk_by(Item::is_in_unit_of);
    let worst: Vec<_> = goals.filter_map(|steps| steps.iter().min_by_key(|step| step.verdict()).cloned()).collect();
    tally::count(&worst, "goals")
}
