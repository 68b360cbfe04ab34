//! A chat whose bot is a function, and a run of the checks against it.

use crate::case::{self, Action, Case, Format};
use crate::checks::{
    self, Chat, Context, Examiner, ImageQuality, Plan, Restored, RunOptions, ScreenshotStore, Sources,
};
use crate::judge::Judge;
pub use crate::language::Lang;
pub use crate::reply::HandOver;
use crate::reply::Reply;
pub use crate::result::{Blocker, RateLimit, RunResult, SendError, Stop, StopCause, Turn, TurnOutcome, Wait};
use crate::result::{Inspection, Observation, Visitor};
use crate::secret::Redactor;
pub use crate::verdict::Fault;
use async_trait::async_trait;
pub use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
pub use std::time::Duration;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

pub const OPEN: &str = "We open at 9am.";
pub const FOLLOW_UP: &str = "Can you tell me more about that?";

/// A message as the site got it.
#[derive(Clone, Debug)]
pub struct Message {
    pub text: String,
    /// Conversations are numbered from 1 as they are opened, and so are the messages within each.
    pub conversation: usize,
    pub number: usize,
    pub at: Duration,
}

type Bot = Box<dyn Fn(&Message) -> Result<Turn, SendError>>;

pub struct Site {
    pub bot: Bot,
    /// Is given the number of the conversation that is being opened.
    pub on_open: fn(usize) -> Result<(), Stop>,
    /// May add to the last turn when the tester waits for more.
    pub late: fn(&mut Turn, Duration),
    /// Is given the last message, and says what an inspection of the widget observes.
    pub inspect: fn(&str, Inspection) -> Vec<Observation>,
    /// The buttons of a bot that takes no typing.
    pub only_buttons: Option<&'static [&'static str]>,
    /// Every chat shows the messages of all conversations.
    pub is_shared: bool,
    pub lang: Lang,
    pub options: RunOptions,
    /// The replies of an earlier run, by slot.
    pub restored: Vec<(usize, &'static str)>,
    pub interrupt_after: Option<Duration>,
    pub sources: Option<Sources>,
}

pub struct Run {
    pub result: RunResult,
    /// As `--json` would write it.
    pub json: Value,
    pub messages: Vec<Message>,
    /// What was saved for `--resume`: each slot with its reply.
    pub saved: Vec<(usize, String)>,
    pub screenshots: usize,
}

/// A finished reply that took 100 ms.
pub fn says(text: &str) -> Turn {
    let reply = Reply {
        text: text.into(),
        duration_ms: 100,
        first_text_ms: 50,
        closed_by: "it ended".into(),
        ..Reply::default()
    };
    Turn { reply, ..Turn::default() }
}

pub fn with_hand_over(hand_over: HandOver, turn: Turn) -> Turn {
    Turn { reply: Reply { hand_over, ..turn.reply }, ..turn }
}

pub fn timed_out() -> Turn {
    Turn { outcome: TurnOutcome::TimedOut(Blocker::new(Fault::Bot, "No reply came.")), ..says("") }
}

pub fn too_many_requests(seconds: u64) -> Stop {
    let rate_limit = Some(RateLimit { retry_after: Some(Duration::from_secs(seconds)) });
    Stop { rate_limit, ..Stop::new(StopCause::Case, "The site answered with HTTP 429.") }
}

/// A case that skips the tester's own probes, unless `keys` has another `skip`.
pub fn case(questions: &[(&str, &str)], keys: Value) -> Case {
    let knowledge: Value =
        questions.iter().map(|(text, term)| json!({ "question": text, "must_contain": term })).collect();
    let mut without_probes = Case::default();
    checks::skip_probes(&mut without_probes);
    let skip = without_probes.skip;
    let mut written = json!({ "url": "http://shop.test/", "widget": "auto", "knowledge": knowledge, "skip": skip });
    keys.as_object().into_iter().flatten().for_each(|(key, value)| written[key] = value.clone());
    case::read(written.to_string().as_bytes(), Format::Json, &checks::ids()).remove(0).case.unwrap()
}

/// A case that runs this one of the tester's own checks.
pub fn case_with(check: &str, questions: &[(&str, &str)], keys: Value) -> Case {
    let mut case = case(questions, keys);
    case.skip.retain(|id| *id != check);
    case
}

pub fn numbered(count: usize, keys: Value) -> Case {
    let questions: Vec<_> = (1..=count).map(|number| format!("Q{number}?")).collect();
    case(&questions.iter().map(|text| (&**text, "9am")).collect::<Vec<_>>(), keys)
}

pub async fn judge_by_rules(result: &mut RunResult, cancel: &CancellationToken) {
    checks::judge(result, &Judge::Rules, &Redactor::new([]), cancel, &|_| {}).await;
}

impl Site {
    pub fn new(bot: impl Fn(&Message) -> Turn + 'static) -> Self {
        Self::failing(move |message| Ok(bot(message)))
    }

    pub fn failing(bot: impl Fn(&Message) -> Result<Turn, SendError> + 'static) -> Self {
        Self {
            bot: Box::new(bot),
            on_open: |_| Ok(()),
            late: |_, _| {},
            inspect: |_, _| Vec::new(),
            only_buttons: None,
            is_shared: false,
            lang: Lang::Eng,
            options: RunOptions::default(),
            restored: Vec::new(),
            interrupt_after: None,
            sources: None,
        }
    }

    #[tokio::main(flavor = "current_thread", start_paused = true)]
    pub async fn run(&self, case: &Case) -> Run {
        let log = Log { started: Instant::now(), opened: Cell::new(0), messages: RefCell::default() };
        let saved = RefCell::new(Vec::new());
        let save = |slot, turn: &Turn| saved.borrow_mut().push((slot, turn.reply.text.clone()));
        let restored = |&(slot, text): &(usize, &str)| (slot, Restored { turn: says(text), time: "earlier".into() });
        let restored: BTreeMap<_, _> = self.restored.iter().map(restored).collect();
        let plan = Plan::new(checks::question_count(case), self.options, restored, &save);
        let (screenshots, redactor) = (ScreenshotStore::new("chatbot-test-shop", "run", false), Redactor::new([]));
        let chat = || ScriptedChat { site: self, log: &log, conversation: 0 };
        let (mut main, mut helpers) = (chat(), (1..plan.workers()).map(|_| chat()).collect::<Vec<_>>());
        let sources = self.sources.as_ref();
        let context = Context {
            case,
            plan,
            sources,
            is_known_visitor: false,
            screenshots: &screenshots,
            model: None,
            redactor: &redactor,
            progress: &|_| {},
        };
        let cancel = CancellationToken::new();
        if let Some((time, cancel)) = self.interrupt_after.zip(Some(cancel.clone())) {
            tokio::spawn(async move {
                sleep(time).await;
                cancel.cancel();
            });
        }
        let transcript = checks::converse(&context, &mut main, &mut helpers, &cancel).await;
        let mut result = RunResult::example();
        result.checks = checks::collect(case, &transcript);
        (result.stopped, result.warnings) = (transcript.stop.clone(), transcript.warnings.clone());
        let examiner = Examiner { judge: &Judge::Rules, redactor: &redactor, cancel: &cancel, notify: &|_| {} };
        examiner.examine(&mut result, case, &transcript, sources).await;
        judge_by_rules(&mut result, &cancel).await;
        let screenshots = screenshots.into_screenshots().len();
        Run { json: json!(result), result, messages: log.messages.take(), saved: saved.take(), screenshots }
    }
}

impl Run {
    pub fn sent(&self) -> Vec<&str> {
        self.messages.iter().map(|message| &*message.text).collect()
    }

    /// The overall verdict and its fault, such as "FAILED bot".
    pub fn ending(&self) -> String {
        let fault = self.result.fault.map_or("", Fault::label);
        format!("{} {fault}", self.result.overall_verdict.label()).trim().into()
    }

    pub fn verdict(&self, check: &str) -> &str {
        self.result.checks[check].verdict.label()
    }

    pub fn detail(&self, check: &str) -> &str {
        &self.result.checks[check].detail
    }

    pub fn verdicts(&self, check: &str) -> Vec<&str> {
        self.result.checks[check].items.iter().map(|item| item.verdict().label()).collect()
    }
}

struct Log {
    started: Instant,
    opened: Cell<usize>,
    messages: RefCell<Vec<Message>>,
}

struct ScriptedChat<'a> {
    site: &'a Site,
    log: &'a Log,
    conversation: usize,
}

#[async_trait(?Send)]
impl Chat for ScriptedChat<'_> {
    async fn open(&mut self) -> Result<(), Stop> {
        self.conversation = self.log.opened.get() + 1;
        self.log.opened.set(self.conversation);
        (self.site.on_open)(self.conversation)
    }

    async fn send(&mut self, action: &Action, _: Wait, _: Option<&mut Turn>) -> Result<Turn, SendError> {
        let conversation = self.conversation;
        let number = self.log.messages.borrow().iter().filter(|one| one.conversation == conversation).count() + 1;
        let message = Message { text: action.text().into(), conversation, number, at: self.log.started.elapsed() };
        self.log.messages.borrow_mut().push(message.clone());
        let turn = (self.site.bot)(&message)?;
        sleep(Duration::from_millis(turn.reply.duration_ms)).await;
        Ok(turn)
    }

    async fn wait_for_more(&mut self, last: Option<&mut Turn>, time: Duration) {
        sleep(time).await;
        last.into_iter().for_each(|turn| (self.site.late)(turn, time));
    }

    fn has_only_buttons(&self) -> bool {
        self.site.only_buttons.is_some()
    }

    fn has_ended(&self) -> bool {
        false
    }

    async fn stays_as_it_is(&self, _: Duration) -> bool {
        true
    }

    fn take_revisions(&mut self) -> Vec<crate::result::Revision> {
        Vec::new()
    }

    fn buttons(&self) -> Vec<String> {
        self.site.only_buttons.unwrap_or_default().iter().map(ToString::to_string).collect()
    }

    fn harmless_button(&self) -> Option<String> {
        self.site.only_buttons?.first().map(|label| label.to_string())
    }

    async fn language(&self) -> Lang {
        self.site.lang
    }

    async fn shown_lines(&mut self) -> Vec<String> {
        let messages = self.log.messages.borrow();
        let shown = messages.iter().filter(|message| self.site.is_shared || message.conversation == self.conversation);
        shown.map(|message| message.text.clone()).collect()
    }

    async fn screenshot(&self, _: ImageQuality) -> Option<Vec<u8>> {
        Some(vec![0])
    }

    fn visit_as(&mut self, _: Visitor) {}

    async fn inspect(&mut self, inspection: Inspection<'_>) -> Vec<Observation> {
        (self.site.inspect)(self.log.messages.borrow().last().map_or("", |last| &last.text), inspection)
    }

    async fn leave(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}
