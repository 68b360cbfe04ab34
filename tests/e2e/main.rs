//! The real binary against real Chromium and real servers on loopback.

#![expect(clippy::unwrap_used, reason = "a helper that cannot do its job should fail its test")]

mod access;
mod audit;
mod authoring;
mod big_suites;
mod blame;
mod categories;
mod command_line;
mod compatibility;
mod dev_helpers;
mod dev_leaks;
mod dev_logs;
mod dev_mode_checks;
mod dev_panel;
mod dev_sandbox;
mod dev_servers;
mod dev_steps;
mod dev_verdict;
mod dev_xopat;
mod ending;
mod evidence;
mod false_passes;
mod faults;
mod filmstrip;
mod finding;
mod first_screen;
mod flakiness;
mod harm;
mod history;
mod installations;
mod judge_command;
mod lifetime;
mod limits;
mod llm_judge;
#[cfg(feature = "local-judge")]
mod local_judge;
mod losses;
mod mcp;
mod model_in_a_run;
mod queue;
mod reading;
mod recordings;
mod remote;
mod rules;
mod sending;
mod shards;
mod sign_in;
mod site;
mod support;
mod tickets;
mod tracker_faults;
mod trust;
mod webhooks;
mod widget_audit;
