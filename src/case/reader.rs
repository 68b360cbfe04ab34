//! Reads a case out of the tree, with a problem for each value that is not valid.

use super::fields::{Checker, Fields, fold_key, nearest};
use super::problem::Problem;
use super::schema::{SetupStepKeys, ViewportKeys, keys};
use super::script_reader::{NO_EXPECTATION_FIX, no_expectation};
use super::tree::{Node, Value};
use super::types::*;
use super::variables::filled;
use super::{MOST_QUESTIONS, ParsedCase, parse_pass_rate};
use url::Url;

pub const SMALLEST_CASE: &str = r#"the smallest case is {"url": "https://example.com", "widget": "auto"}"#;
/// An object with any of these keys was meant as a case.
const CASE_MARKER_KEYS: [&str; 6] = ["url", "widget", "knowledge", "conversation_flow", "flows", "goals"];
/// Each hint, the selector that may stand in for it, and an example.
pub const HINTS: [(&str, &str, &str); 3] = [
    ("trigger_hint", "trigger", "blue chat button in the bottom right corner"),
    ("ready_hint", "input", "the input shows 'Type your question'"),
    ("response_done_hint", "busy", "the send button becomes clickable again"),
];

pub fn read_case(node: &Node, text: &str, ids: &Ids) -> ParsedCase {
    let mut checker = Checker::default();
    let fields = checker.object(node, "the case", &keys::<Case>());
    let looks_like_case =
        fields.as_ref().is_some_and(|fields| CASE_MARKER_KEYS.iter().any(|key| fields.get(key).is_some()));
    let case = fields.map(|fields| checker.case(&fields, ids));
    case.iter().for_each(|case| checker.refuse_unknown_variables(case, node.at, text));
    let locate = |mut problems: Vec<Problem>| {
        problems.sort_by_key(|problem| problem.at);
        problems.into_iter().map(|problem| problem.locate(text)).collect()
    };
    let case = case.filter(|_| checker.errors.is_empty()).ok_or_else(|| locate(checker.errors));
    ParsedCase { case, warnings: locate(checker.warnings), looks_like_case }
}

/// The error is a cause and its fix.
pub fn check_url(text: &str) -> Result<Url, (String, &'static str)> {
    let fix = "write the whole address, such as https://shop.example.com";
    let url = Url::parse(text).map_err(|error| (format!("the URL is not valid: {error}"), fix))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(("the URL does not start with http:// or https://".into(), fix));
    }
    if url.password().is_some() {
        let fix = "remove it, and give `credentials` in a case file, which also answers HTTP Basic";
        return Err(("the URL holds a password, which would show in reports".into(), fix));
    }
    Ok(url)
}

/// The same for an address that stands in no file.
pub fn read_url(text: &str) -> Result<Url, String> {
    check_url(text).map_err(|(cause, fix)| format!("{cause}; {fix}"))
}

impl Checker {
    fn case(&mut self, fields: &Fields, ids: &Ids) -> Case {
        let written_url = self.required(fields, "url", "https://shop.example.com");
        let url_at = fields.get("url").map_or(fields.at, |node| node.at);
        let vars = self.variables(fields, "vars");
        let url = written_url.as_deref().map(|text| filled(text, &|name| vars.get(name).cloned()));
        let url = url.and_then(|text| check_url(&text).map_err(|(cause, fix)| self.error(url_at, cause, fix)).ok());
        let knowledge_file = fields.get("knowledge").and_then(Node::text).map(|file| file.trim().to_owned());
        let knowledge = if knowledge_file.is_some() { &[] } else { fields.items("knowledge") };
        let inner = |key, inner| fields.items(key).iter().filter_map(move |node| node.get(inner)).flat_map(Node::items);
        let others = inner("knowledge", "paraphrases").chain(inner("flows", "steps")).chain(fields.items("goals"));
        if let Some(first_extra) =
            knowledge.iter().chain(fields.items("conversation_flow")).chain(others).nth(MOST_QUESTIONS)
        {
            self.error(first_extra.at, "the case has more than 10,000 questions", "split it into several cases");
            return Case::default();
        }
        let sources = self.texts(fields.items("sources"), "sources");
        let audit = fields.get("audit").and_then(|node| self.audit(node));
        let questions: Vec<_> = knowledge.iter().filter_map(|node| Some((node, self.question(node, ids)?))).collect();
        let open: Vec<_> = questions.iter().filter(|(_, question)| question.expect.is_empty()).collect();
        if let Some((first, _)) =
            open.first().filter(|_| sources.is_empty() && audit.is_none() && self.errors.is_empty())
        {
            self.warn(first.at, no_expectation(open.len()), NO_EXPECTATION_FIX);
        }
        Case {
            name: self.optional(fields, "name").or(url.map(|url| Case::for_url(&url).name)).unwrap_or_default(),
            url: written_url.unwrap_or_default(),
            widget: self.widget(fields).unwrap_or_default(),
            credentials: fields.get("credentials").and_then(|node| self.credentials(node)),
            knowledge: questions.into_iter().map(|(_, question)| question).collect(),
            knowledge_file,
            flows: self.flows(fields, ids),
            goals: fields.items("goals").iter().filter_map(|node| self.goal(node)).collect(),
            vars,
            pass_rate: fields.get("pass_rate").and_then(|node| self.pass_rate(node)),
            sources,
            audit,
            skip: self.skip(fields, &[&ids.checks[..], &ids.rules].concat(), "category or rule"),
            fallback_probes: self.texts(fields.items("fallback_probes"), "fallback_probes"),
            continuity: fields.get("continuity").and_then(|node| self.continuity(node)).unwrap_or_default(),
            locale: self.optional(fields, "locale"),
            viewport: fields.get("viewport").and_then(|node| self.viewport(node)),
            user_agent: self.optional(fields, "user_agent"),
            limits: fields.get("limits").and_then(|node| self.limits(node)).unwrap_or_default(),
        }
    }

    fn widget(&mut self, case: &Fields) -> Option<Widget> {
        let is_auto = |text: &str| text.trim().eq_ignore_ascii_case("auto");
        let fix = r#"add "widget": "auto", or an object with trigger_hint, ready_hint and response_done_hint"#;
        let Some(node) = case.get("widget") else {
            self.error(case.at, "`widget` is missing, with `trigger_hint`, `ready_hint` and `response_done_hint`", fix);
            return None;
        };
        if let Value::Text(text) = &node.value {
            if !is_auto(text) {
                self.error(node.at, "`widget` is a text other than \"auto\"", fix.replace("add", "write"));
            }
            return None;
        }
        let fields = self.object(node, "`widget`", &keys::<Widget>())?;
        let selectors = fields.get("selectors").and_then(|node| self.selectors(node)).unwrap_or_default();
        for ((hint, _, example), selector) in
            HINTS.into_iter().zip([&selectors.trigger, &selectors.input, &selectors.busy])
        {
            if selector.is_none() {
                self.expect(&fields, hint, &format!("{example}\" in your own words, or \"auto"));
            }
        }
        let mut trigger_hints = self.texts(fields.items("trigger_hint"), "trigger_hint");
        trigger_hints.retain(|hint| !is_auto(hint));
        Some(Widget {
            trigger_hints,
            ready_hint: self.optional(&fields, "ready_hint").filter(|hint| !is_auto(hint)),
            response_done_hint: self.optional(&fields, "response_done_hint").filter(|hint| !is_auto(hint)),
            before_chat: fields.items("before_chat").iter().filter_map(|node| self.setup_step(node)).collect(),
            selectors,
        })
    }

    fn selectors(&mut self, node: &Node) -> Option<Selectors> {
        let fields = self.object(node, "`selectors`", &keys::<Selectors>())?;
        let [trigger, input, send, reply, busy] =
            ["trigger", "input", "send", "reply", "busy"].map(|key| self.optional(&fields, key));
        Some(Selectors { trigger, input, send, reply, busy })
    }

    fn setup_step(&mut self, node: &Node) -> Option<SetupStep> {
        let fields = self.object(node, "a `before_chat` step", &keys::<SetupStepKeys>())?;
        match (self.optional(&fields, "fill"), self.optional(&fields, "click")) {
            (Some(field), None) => {
                Some(SetupStep::Fill { field, value: self.required(&fields, "with", "the text to enter")? })
            }
            (None, Some(label)) => Some(SetupStep::Click(label)),
            _ => {
                let fix = r#"write {"fill": "Email", "with": "qa@example.com"} or {"click": "Start chat"}"#;
                self.error(node.at, "a `before_chat` step needs either `fill` or `click`", fix);
                None
            }
        }
    }

    fn credentials(&mut self, node: &Node) -> Option<Credentials> {
        let fields = self.object(node, "`credentials`", &[keys::<Credentials>(), vec!["password"]].concat())?;
        if let Some(password) = fields.get("password") {
            let fix =
                format!("put it in an environment variable, and write \"password_env\": \"{USUAL_PASSWORD_ENV}\"");
            self.error(password.at, "a password may not be written in a case", fix);
        }
        let (username, password_env) = (self.optional(&fields, "username"), self.optional(&fields, "password_env"));
        let is_given = username.is_some() || password_env.is_some();
        is_given.then(|| Credentials { username, password_env: password_env.unwrap_or(USUAL_PASSWORD_ENV.into()) })
    }

    fn pass_rate(&mut self, node: &Node) -> Option<f64> {
        let share = parse_pass_rate(&self.text(node, "pass_rate")?);
        share.map_err(|fix| self.error(node.at, "`pass_rate` is not from 0% to 100%", fix)).ok()
    }

    /// In a case that defines none, `${name}` may be a text to look for.
    fn refuse_unknown_variables(&mut self, case: &Case, at: usize, text: &str) {
        if case.vars.is_empty() && case.steps().all(|step| step.capture.is_empty()) {
            return;
        }
        for name in case.unknown_variables().iter().take(10) {
            let place = text.get(at..).and_then(|rest| rest.find(&format!("${{{name}}}"))).unwrap_or_default();
            let fix = "add it to `vars`, or capture it in an earlier step of the same flow";
            self.error(at + place, format!("the variable `{name}` has no value"), fix);
        }
    }

    /// `what` says what the `valid` ids are of.
    pub(super) fn skip(&mut self, fields: &Fields, valid: &[&'static str], what: &str) -> Vec<&'static str> {
        let id = |node: &Node| {
            let written = self.text(node, "skip")?;
            let id = valid.iter().copied().find(|id| fold_key(id) == fold_key(&written));
            if id.is_none() {
                let fix = match nearest(&written, valid) {
                    Some(near) => format!("the nearest one is `{near}`"),
                    None => format!("they are {}", valid.join(", ")),
                };
                self.error(node.at, format!("`skip` names no {what}"), fix);
            }
            id
        };
        fields.items("skip").iter().filter_map(id).collect()
    }

    fn audit(&mut self, node: &Node) -> Option<Audit> {
        if !matches!(node.value, Value::Map(_)) {
            return self.flag(node, "audit")?.then(Audit::default);
        }
        let (fields, usual) = (self.object(node, "`audit`", &keys::<Audit>())?, Audit::default());
        Some(Audit {
            messages: self.count(&fields, "messages", Audit::MESSAGES).unwrap_or(usual.messages),
            pages: self.count(&fields, "pages", Audit::PAGES).unwrap_or(usual.pages),
            external_links: fields.get("external_links").and_then(|node| self.flag(node, "external_links"))
                == Some(true),
        })
    }

    fn continuity(&mut self, node: &Node) -> Option<Continuity> {
        let fields = self.object(node, "`continuity`", &keys::<Continuity>())?;
        Some(Continuity {
            question: self.optional(&fields, "question"),
            follow_up: self.optional(&fields, "follow_up"),
        })
    }

    fn viewport(&mut self, node: &Node) -> Option<(u32, u32)> {
        let sides = match &node.value {
            Value::Text(text) => text.split(['x', 'X', '×']).map(str::to_owned).collect(),
            Value::List(items) => self.texts(items, "viewport"),
            _ => {
                let fields = self.object(node, "`viewport`", &keys::<ViewportKeys>())?;
                ["width", "height"].iter().filter_map(|key| self.optional(&fields, key)).collect()
            }
        };
        let pixels = |side: &String| side.trim().parse().ok().filter(|side| (200..=8000).contains(side));
        if let [Some(width), Some(height)] = sides.iter().map(pixels).collect::<Vec<_>>()[..] {
            return Some((width, height));
        }
        let fix = r#"write "1280x800" or {"width": 1280, "height": 800}"#;
        self.error(node.at, "`viewport` is not a width and a height from 200 to 8000", fix);
        None
    }

    fn limits(&mut self, node: &Node) -> Option<Limits> {
        let fields = self.object(node, "`limits`", &keys::<Limits>())?;
        let usual = Limits::default();
        Some(Limits {
            probe: self.seconds(&fields, "probe_seconds", 0.1).unwrap_or(usual.probe),
            reply: self.seconds(&fields, "reply_seconds", 0.1).unwrap_or(usual.reply),
            latency: self.seconds(&fields, "latency_seconds", 0.001).unwrap_or(usual.latency),
            quiet: self.seconds(&fields, "quiet_seconds", 0.0).unwrap_or(usual.quiet),
        })
    }
}
