//! The places in a script that call `expect`, and which of them a run should have reached.

use oxc_ast::ast::{
    Argument, BindingIdentifier, CallExpression, CatchClause, ConditionalExpression, IfStatement, Program,
    SwitchStatement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use std::collections::BTreeSet;
use std::ops::Range;

pub struct CallSite {
    /// Where the word `expect` ends.
    pub name_end: u32,
    /// The source text of the description, unless that is a string literal.
    pub description: String,
    /// It is `expect(false, …)` or stands in a `catch`, so it is not reached when the app works.
    is_failure_path: bool,
    /// The sites in the other branches of each `if` or `switch` around it.
    alternatives: Vec<Range<usize>>,
}

/// A script that has an `expect` of its own has no sites.
pub fn find(program: &Program) -> Vec<CallSite> {
    let mut finder =
        CallSiteFinder { source: program.source_text, sites: Vec::new(), in_catch: false, is_shadowed: false };
    finder.visit_program(program);
    if finder.is_shadowed { Vec::new() } else { finder.sites }
}

pub fn unreached<'a>(
    sites: &'a [CallSite],
    reached: &'a BTreeSet<usize>,
    has_returned: bool,
) -> impl Iterator<Item = &'a CallSite> {
    let is_missed = move |(number, site): &(usize, &CallSite)| {
        let took_another = site.alternatives.iter().any(|others| reached.range(others.clone()).next().is_some());
        !(reached.contains(number) || took_another || (site.is_failure_path && has_returned))
    };
    sites.iter().enumerate().filter(is_missed).map(|(_, site)| site)
}

struct CallSiteFinder<'a> {
    source: &'a str,
    sites: Vec<CallSite>,
    in_catch: bool,
    is_shadowed: bool,
}

impl CallSiteFinder<'_> {
    fn branches<T>(&mut self, branches: impl IntoIterator<Item = T>, visit: impl Fn(&mut Self, T)) {
        let (first, mut own) = (self.sites.len(), Vec::new());
        for branch in branches {
            let start = self.sites.len();
            visit(self, branch);
            own.push(start..self.sites.len());
        }
        let end = self.sites.len();
        for branch in own {
            for site in &mut self.sites[branch.clone()] {
                site.alternatives.extend([first..branch.start, branch.end..end]);
            }
        }
    }
}

impl<'a> Visit<'a> for CallSiteFinder<'_> {
    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if it.callee.is_specific_id("expect") {
            let description = match it.arguments.get(1) {
                Some(Argument::StringLiteral(text)) => text.value.as_str(),
                Some(other) => other.span().source_text(self.source).trim_matches('`'),
                None => it.span.source_text(self.source),
            };
            let is_false = matches!(it.arguments.first(), Some(Argument::BooleanLiteral(flag)) if !flag.value);
            self.sites.push(CallSite {
                name_end: it.callee.span().end,
                description: description.into(),
                is_failure_path: is_false || self.in_catch,
                alternatives: Vec::new(),
            });
        }
        walk::walk_call_expression(self, it);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.is_shadowed |= it.name == "expect";
    }

    fn visit_catch_clause(&mut self, it: &CatchClause<'a>) {
        let outer = std::mem::replace(&mut self.in_catch, true);
        walk::walk_catch_clause(self, it);
        self.in_catch = outer;
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.visit_expression(&it.test);
        self.branches([&it.consequent].into_iter().chain(&it.alternate), Self::visit_statement);
    }

    fn visit_conditional_expression(&mut self, it: &ConditionalExpression<'a>) {
        self.visit_expression(&it.test);
        self.branches([&it.consequent, &it.alternate], Self::visit_expression);
    }

    fn visit_switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.visit_expression(&it.discriminant);
        self.branches(&it.cases, Self::visit_switch_case);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Block, prepare};
    use super::*;

    fn missed(code: &str, reached: &[usize], has_returned: bool) -> String {
        let (sites, reached) = (prepare(&Block::new("js", code)).unwrap().sites, reached.iter().copied().collect());
        unreached(&sites, &reached, has_returned).map(|site| &*site.description).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_site_is_due_unless_another_branch_checked_or_it_reports_a_fault() {
        let cases: [(&str, &[usize], &str); 9] = [
            ("expect(a, 'one'); if (b) return; expect(c, `t${wo}`)", &[0], "t${wo}"),
            ("rows.forEach((row) => expect(row, 'each'))", &[], "each"),
            ("if (a) expect(b, 'then')", &[], "then"),
            ("if (a) expect(b, 'then'); else { expect(c, 'else'); expect(d, 'more') }", &[1], "more"),
            ("a ? expect(b, 'yes') : expect(c, 'no')", &[], "yes no"),
            ("switch (a) { case 1: expect(b, 'x'); case 2: expect(b, 'y'); default: expect(b, 'z') }", &[1], ""),
            ("if (a) expect(false, 'fault')", &[], ""),
            ("try { f(); expect(a, 'tried') } catch (error) { expect(error, 'caught') }", &[1], "tried"),
            ("const expect = f; // expect(a, 'b')\nexpect(1)", &[], ""),
        ];
        for (code, reached, due) in cases {
            assert_eq!(missed(code, reached, true), due, "{code}");
        }
        assert_eq!(missed("await navigate(); if (a) expect(false, 'fault')", &[], false), "fault");
    }
}
