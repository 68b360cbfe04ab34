//! Tells a script that only reads from one that might act or wait.

use crate::harness::manifest::built_in_tool;
use crate::harness::tools::{self, Tool, ToolId};
use oxc_ast::ast::{
    BindingIdentifier, CallExpression, Expression, IdentifierReference, ImportExpression, Program, ThisExpression,
    ThrowStatement,
};
use oxc_ast_visit::{Visit, walk};
use std::collections::HashSet;

const HARMLESS: [&str; 13] = [
    "expect",
    "JSON",
    "Math",
    "Object",
    "Array",
    "String",
    "Number",
    "Boolean",
    "Promise",
    "Set",
    "Map",
    "Error",
    "undefined",
];

/// True only if every name that it takes from outside is known to change nothing.
pub fn only_reads(program: &Program) -> bool {
    let mut names = Names::default();
    names.visit_program(program);
    // A name that is declared in one block may still mean the page's own in another.
    let is_own =
        |name: &&String| names.declared.contains(*name) && !["window", "document", "location"].contains(&name.as_str());
    !names.reaches_out && names.used.iter().filter(|name| !is_own(name)).all(|name| HARMLESS.contains(&name.as_str()))
}

#[derive(Default)]
struct Names {
    declared: HashSet<String>,
    used: HashSet<String>,
    reaches_out: bool,
}

fn tool_called_by(call: &CallExpression) -> Option<&'static Tool> {
    match &call.callee {
        Expression::Identifier(name) => tools::named(&name.name),
        Expression::StaticMemberExpression(member) => match member.object.get_identifier_reference()?.name.as_str() {
            "host" => tools::named(&member.property.name),
            namespace => built_in_tool(namespace, &member.property.name),
        },
        _ => None,
    }
}

impl<'a> Visit<'a> for Names {
    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let Some(tool) = tool_called_by(it) else { return walk::walk_call_expression(self, it) };
        // Later steps may rely on the wait for a target.
        let waits = matches!(tool.id, ToolId::Sleep | ToolId::WaitFor)
            || (tool.id == ToolId::ReadText && !it.arguments.is_empty());
        self.reaches_out |= waits || tool.changes_the_page();
        self.visit_arguments(&it.arguments);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.used.insert(it.name.to_string());
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.declared.insert(it.name.to_string());
    }

    fn visit_this_expression(&mut self, _: &ThisExpression) {
        self.reaches_out = true;
    }

    /// A script that may throw is a check.
    fn visit_throw_statement(&mut self, _: &ThrowStatement<'a>) {
        self.reaches_out = true;
    }

    fn visit_import_expression(&mut self, _: &ImportExpression<'a>) {
        self.reaches_out = true;
    }
}

#[test]
fn a_script_only_reads_if_all_its_names_are_known_to() {
    let only_reads = |code: &str| super::prepare(&super::Block::new("js", code)).unwrap().only_reads;
    let reading = [
        "const { lines } = await getConsoleLogs({ level: 'error' }); return lines.map((line) => JSON.stringify(line));",
        "return [await host.readText(), await page.snapshot(), await workspace.read(['a'])];",
    ];
    let acting = [
        "await click('Pay')",
        "await page.type('Name', 'Ada')",
        "await readText('Done')",
        "await searchWorkspace(await (await fetch('/reset')).text())",
        "localStorage.seen = 1",
        "['Pay'].forEach(click)",
        "await import('/seed.js')",
        "if ((await readText()).includes('Oops')) throw new Error('a banner')",
    ];
    assert_eq!((reading.map(only_reads), acting.map(only_reads)), ([true; 2], [false; 8]));
}
