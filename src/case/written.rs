//! A case as JSON, with only what differs from the defaults.

use super::{Action, Case, Flow, FlowStep, Goal, Limits, SetupStep};
use serde_json::{Value, json};

impl Case {
    pub fn to_json(&self) -> Value {
        let (unnamed, named): (Vec<_>, Vec<_>) = self.flows.iter().partition(|flow| flow.name.is_empty());
        let seconds = |read: fn(&Limits) -> std::time::Duration| {
            (read(&self.limits) != read(&Limits::default())).then(|| read(&self.limits).as_secs_f64())
        };
        let written = json!({
            "name": self.name,
            "url": self.url,
            "vars": self.vars,
            "widget": self.written_widget(),
            "credentials": self.credentials.as_ref().map(|given| json!({ "username": given.username, "password_env": given.password_env })),
            "knowledge": self.knowledge_file.as_ref().map_or(json!(self.knowledge), |file| json!(file)),
            "conversation_flow": unnamed.iter().flat_map(|flow| &flow.steps).map(step).collect::<Value>(),
            "flows": named.into_iter().map(flow).collect::<Value>(),
            "goals": self.goals.iter().map(goal).collect::<Value>(),
            "pass_rate": self.pass_rate,
            "sources": self.sources,
            "audit": self.audit,
            "skip": self.skip,
            "fallback_probes": self.fallback_probes,
            "continuity": { "question": self.continuity.question, "follow_up": self.continuity.follow_up },
            "locale": self.locale,
            "viewport": self.viewport.map(|(width, height)| format!("{width}x{height}")),
            "user_agent": self.user_agent,
            "limits": {
                "probe_seconds": seconds(|limits| limits.probe),
                "reply_seconds": seconds(|limits| limits.reply),
                "latency_seconds": seconds(|limits| limits.latency),
                "quiet_seconds": seconds(|limits| limits.quiet),
            },
        });
        without_empties(written).unwrap_or_default()
    }

    fn written_widget(&self) -> Value {
        let widget = &self.widget;
        let step = |step: &SetupStep| match step {
            SetupStep::Fill { field, value } => json!({ "fill": field, "with": value }),
            SetupStep::Click(label) => json!({ "click": label }),
        };
        if *widget == super::Widget::default() {
            return "auto".into();
        }
        json!({
            "trigger_hint": if widget.trigger_hints.is_empty() { json!("auto") } else { json!(widget.trigger_hints) },
            "ready_hint": widget.ready_hint.as_deref().unwrap_or("auto"),
            "response_done_hint": widget.response_done_hint.as_deref().unwrap_or("auto"),
            "before_chat": widget.before_chat.iter().map(step).collect::<Value>(),
            "selectors": widget.selectors,
        })
    }
}

fn flow(flow: &Flow) -> Value {
    let steps = json!({ "steps": flow.steps.iter().map(step).collect::<Value>() });
    joined([json!({ "name": flow.name }), json!(flow.policy), steps])
}

fn step(step: &FlowStep) -> Value {
    let action = match &step.action {
        Action::Type(text) => json!({ "question": text }),
        Action::Click(label) => json!({ "click": label }),
        Action::Submit { fields, button } => json!({ "fill": fields, "click": button }),
        Action::Upload { path, message } => json!({ "upload": path, "question": message }),
    };
    joined([
        json!({ "name": step.name }),
        action,
        json!({ "skip": step.skip, "capture": step.capture }),
        json!(step.expect),
    ])
}

fn goal(Goal { name, goal, facts, persona, max_messages, expect, policy, .. }: &Goal) -> Value {
    let most = (*max_messages != Goal::USUAL_MESSAGES).then_some(max_messages);
    let own = json!({ "name": name, "goal": goal, "facts": facts, "persona": persona, "max_messages": most });
    joined([own, json!(expect), json!(policy)])
}

fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    objects.into_iter().flat_map(|object| object.as_object().cloned().unwrap_or_default()).collect()
}

fn without_empties(value: Value) -> Option<Value> {
    let value = match value {
        Value::Array(items) => items.into_iter().filter_map(without_empties).collect(),
        Value::Object(fields) => {
            fields.into_iter().filter_map(|(key, field)| Some((key, without_empties(field)?))).collect()
        }
        other => other,
    };
    (![Value::Null, json!([]), json!({})].contains(&value)).then_some(value)
}
