//! Turns a block into the body of an async function: checks its syntax and strips its types. Every line keeps its number.

use super::Block;
use super::call_sites::{self, CallSite};
use super::reading;
use crate::harness::adapter::profiles;
use crate::harness::{Error, Result};
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrowFunctionExpression, BindingPattern, CallExpression, Class, ClassElement, Declaration, Expression,
    FormalParameter, Function, Program, Statement, StaticMemberExpression, TSThisParameter, TSTypeAnnotation,
    TSTypeParameterDeclaration, TSTypeParameterInstantiation, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_syntax::scope::ScopeFlags;
use regex::Regex;
use std::sync::LazyLock;

const MAX_SCRIPT_LENGTH: usize = 50_000;
/// The parser recurses, at most once for each token.
const STACK_FOR_A_TOKEN: usize = 16 << 10;
const MIN_STACK: usize = 2 << 20;

static TOKEN: LazyLock<Regex> = crate::pattern!(r"\w+|\S");
static MODIFIER: LazyLock<Regex> = crate::pattern!(r"\b(public|private|protected|readonly|override|abstract)\s");

pub struct Script {
    pub code: String,
    pub sites: Vec<CallSite>,
    pub only_reads: bool,
}

pub fn prepare(block: &Block) -> Result<Script> {
    if block.code.len() > MAX_SCRIPT_LENGTH {
        return Err(Error::Script(format!(
            "The script is longer than {MAX_SCRIPT_LENGTH} characters. Take smaller steps."
        )));
    }
    let (code, plain, typed) = (&block.code, SourceType::mjs(), SourceType::ts().with_module(true));
    let work = || {
        if block.is_typescript() {
            rewrite(code, typed)
        } else {
            rewrite(code, plain).or_else(|_| rewrite(code, typed))
        }
    };
    let stack = MIN_STACK + TOKEN.find_iter(code).count() * STACK_FOR_A_TOKEN;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, work);
        thread
            .map_err(|error| {
                Error::Script(format!("There is not enough memory to parse the script ({error}). Take smaller steps."))
            })?
            .join()
            .map_err(|_| Error::Internal("The script could not be parsed.".into()))?
    })
}

fn rewrite(code: &str, kind: SourceType) -> Result<Script> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, code, kind).with_options(options).parse();
    let line_of = |at: usize| code.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
    if let Some(error) = parsed.errors.first() {
        let at = error.labels.iter().flatten().next().map_or(0, |label| label.offset());
        return Err(Error::Script(format!("SyntaxError: {} (line {})", error.message, line_of(at))));
    }
    let mut edits = Rewriter { code: code.into(), insertions: Vec::new(), may_await: true, refusal: None };
    edits.visit_program(&parsed.program);
    if let Some((at, what)) = edits.refusal {
        return Err(Error::Script(format!(
            "SyntaxError: {what} cannot be run; write plain JavaScript (line {})",
            line_of(at as usize)
        )));
    }
    edits.return_last_expression(&parsed.program);
    let sites = call_sites::find(&parsed.program);
    let numbers = sites.iter().enumerate().map(|(number, site)| (site.name_end, format!(".at({number})")));
    let mut insertions: Vec<_> =
        edits.insertions.into_iter().map(|(at, text)| (at, text.into())).chain(numbers).collect();
    insertions.sort_by_key(|(at, _)| *at);
    for (at, text) in insertions.into_iter().rev() {
        edits.code.splice(at as usize..at as usize, text.bytes());
    }
    Ok(Script {
        code: String::from_utf8_lossy(&edits.code).into_owned(),
        sites,
        only_reads: reading::only_reads(&parsed.program),
    })
}

struct Rewriter {
    code: Vec<u8>,
    insertions: Vec<(u32, &'static str)>,
    may_await: bool,
    refusal: Option<(u32, &'static str)>,
}

impl Rewriter {
    fn blank(&mut self, start: u32, end: u32) {
        let part = self.code.get_mut(start as usize..end as usize).unwrap_or_default();
        part.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    /// A semicolon keeps the statements on either side apart.
    fn remove_statement(&mut self, span: Span) {
        self.blank(span.start, span.end);
        self.insertions.push((span.start, ";"));
    }

    /// Blanks the `?` or `!` that follows a name.
    fn remove_mark(&mut self, after: u32) {
        let found = self.code.iter().skip(after as usize).position(|byte| matches!(byte, b'?' | b'!'));
        let at = after + found.unwrap_or_default() as u32;
        self.blank(at, at + u32::from(found.is_some()));
    }

    fn remove_modifiers(&mut self, start: u32, end: u32) {
        let text =
            String::from_utf8_lossy(self.code.get(start as usize..end as usize).unwrap_or_default()).into_owned();
        MODIFIER
            .find_iter(&text)
            .for_each(|found| self.blank(start + found.start() as u32, start + found.end() as u32));
    }

    /// As in a console. A closing `main()` is thereby awaited too.
    fn return_last_expression(&mut self, program: &Program) {
        if let Some(Statement::ExpressionStatement(last)) = program.body.last() {
            self.insertions.insert(0, (last.span.start, "return "));
        }
    }

    fn within_function(&mut self, is_async: bool, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.may_await, is_async);
        walk(self);
        self.may_await = outer;
    }
}

/// Whether scripts that were written for some app call this helper without `await`.
fn needs_implicit_await(call: &CallExpression) -> bool {
    let name = match &call.callee {
        Expression::Identifier(helper) => &helper.name,
        Expression::StaticMemberExpression(member) if member.object.is_specific_id("host") => &member.property.name,
        _ => return false,
    };
    profiles().any(|profile| profile.synchronous_helpers.contains(&name.as_str()))
}

impl<'a> Visit<'a> for Rewriter {
    fn visit_ts_type_annotation(&mut self, it: &TSTypeAnnotation<'a>) {
        self.blank(it.span.start, it.span.end);
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.blank(it.span.start, it.span.end);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.blank(it.span.start, it.span.end);
    }

    fn visit_ts_this_parameter(&mut self, it: &TSThisParameter<'a>) {
        let spaces =
            self.code.iter().skip(it.span.end as usize).take_while(|byte| byte.is_ascii_whitespace() || **byte == b',');
        self.blank(it.span.start, it.span.end + spaces.count() as u32);
    }

    fn visit_statement(&mut self, it: &Statement<'a>) {
        if it.is_module_declaration() {
            self.refusal = Some((it.span().start, "an import or export statement"));
        }
        walk::walk_statement(self, it);
    }

    fn visit_declaration(&mut self, it: &Declaration<'a>) {
        match it {
            Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => {
                self.remove_statement(it.span())
            }
            Declaration::FunctionDeclaration(overload) if overload.body.is_none() => self.remove_statement(it.span()),
            _ if it.declare() => self.remove_statement(it.span()),
            Declaration::TSEnumDeclaration(_) | Declaration::TSModuleDeclaration(_) => {
                self.refusal = Some((it.span().start, "an enum or a namespace"));
            }
            _ => walk::walk_declaration(self, it),
        }
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        let inner = match it {
            Expression::TSAsExpression(cast) => &cast.expression,
            Expression::TSSatisfiesExpression(cast) => &cast.expression,
            Expression::TSNonNullExpression(cast) => &cast.expression,
            Expression::TSTypeAssertion(cast) => &cast.expression,
            Expression::CallExpression(call) if self.may_await && needs_implicit_await(call) => {
                // A parenthesis at the start of a line would call the line before it.
                self.insertions.extend([(call.span.start, "Object(await "), (call.span.end, ")")]);
                return walk::walk_expression(self, it);
            }
            _ => return walk::walk_expression(self, it),
        };
        self.blank(it.span().start, inner.span().start);
        self.blank(inner.span().end, it.span().end);
        self.visit_expression(inner);
    }

    fn visit_ts_non_null_expression(&mut self, it: &oxc_ast::ast::TSNonNullExpression<'a>) {
        self.blank(it.expression.span().end, it.span.end);
        self.visit_expression(&it.expression);
    }

    fn visit_static_member_expression(&mut self, it: &StaticMemberExpression<'a>) {
        match &it.object {
            Expression::CallExpression(promise)
                if matches!(it.property.name.as_str(), "then" | "catch" | "finally") =>
            {
                self.visit_call_expression(promise);
            }
            _ => walk::walk_static_member_expression(self, it),
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.within_function(it.r#async, |edits| walk::walk_function(edits, it, flags));
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.within_function(it.r#async, |edits| walk::walk_arrow_function_expression(edits, it));
        // No line may end between the parameters and the arrow, so their parenthesis moves past the type.
        if let Some(returned) = &it.return_type {
            self.blank(it.params.span.end - 1, it.params.span.end);
            self.insertions.push((returned.span.end, ")"));
        }
    }

    fn visit_binding_pattern(&mut self, it: &BindingPattern<'a>) {
        if it.optional {
            let end = it.type_annotation.as_ref().map_or(it.span().end, |kind| kind.span.start);
            let mark = self.code.iter().take(end as usize + 1).rposition(|byte| *byte == b'?');
            self.remove_mark(mark.map_or(end, |mark| mark as u32).max(it.span().start));
        }
        walk::walk_binding_pattern(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if it.definite {
            self.remove_mark(it.span.start);
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        if it.has_modifier() {
            self.refusal = Some((it.span.start, "a parameter property"));
        }
        self.within_function(false, |edits| walk::walk_formal_parameter(edits, it));
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        if it.r#abstract {
            self.remove_modifiers(it.span.start, it.body.span.start);
        }
        if let Some(first) = it.implements.first() {
            let keyword = self.code[..first.span.start as usize].windows(10).rposition(|word| word == b"implements");
            self.blank(keyword.map_or(first.span.start, |at| at as u32), it.body.span.start);
        }
        self.within_function(false, |edits| walk::walk_class(edits, it));
    }

    fn visit_class_element(&mut self, it: &ClassElement<'a>) {
        let (key, is_marked) = match it {
            ClassElement::PropertyDefinition(field) if !field.declare && !it.is_abstract() => {
                (field.key.span(), field.optional || field.definite)
            }
            ClassElement::MethodDefinition(method) if method.value.body.is_some() => {
                (method.key.span(), method.optional)
            }
            ClassElement::StaticBlock(_) | ClassElement::AccessorProperty(_) => {
                return walk::walk_class_element(self, it);
            }
            _ => return self.remove_statement(it.span()),
        };
        self.remove_modifiers(it.span().start, key.start);
        if is_marked {
            self.remove_mark(key.end);
        }
        walk::walk_class_element(self, it);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn squeezed(tag: &str, code: &str) -> String {
        prepare(&Block::new(tag, code))
            .map_or_else(|error| error.to_string(), |script| script.code.split_whitespace().collect())
    }

    #[test]
    fn types_are_stripped_and_nothing_else() {
        let cases = [
            ("const a: Map<string, 'é'> = new Map<string, 1>(); let b!: 1;", "consta=newMap();letb;"),
            ("interface A { a: 1 }\ntype B = A\ndeclare const c: 1;\nf()", ";;;returnf()"),
            ("(q('a') as B)!.v = <C>x satisfies D; a?.b!.c; y!++", "(q('a')).v=x;a?.b.c;returny++"),
            (
                "function f<T>(this: A, a?: T, b = c ? 1 : 2, d?): T { return a ? b : d }",
                "functionf(a,b=c?1:2,d){returna?b:d}",
            ),
            ("const f = async <T,>(a: T): Promise<\nT> => a", "constf=async(a)=>a"),
            (
                "abstract class A extends B<C> implements D { private static readonly a?: 1; abstract m(): 1; public n(): void {} }",
                "classAextendsB{statica;;n(){}}",
            ),
            ("return { a: 'b: string' } // as B", "return{a:'b:string'}//asB"),
        ];
        for (typed, plain) in cases {
            assert_eq!(squeezed("ts", typed), plain);
        }
    }

    #[test]
    fn an_adapters_synchronous_helpers_are_awaited_and_a_last_expression_is_returned() {
        assert_eq!(squeezed("js", "getConsoleLogs().lines"), "returnObject(awaitgetConsoleLogs()).lines");
        assert_eq!(
            squeezed("js", "a; host.inspectDom().then(() => inspectDom())"),
            "a;returnhost.inspectDom().then(()=>inspectDom())"
        );
    }

    #[test]
    fn what_cannot_run_is_named_with_its_line() {
        assert!(squeezed("js", "a\n}); leak(); (() => {").ends_with("(line 2)"));
        assert!(
            squeezed("ts", "\n\nenum A { B }")
                .contains("an enum or a namespace cannot be run; write plain JavaScript (line 3)")
        );
        assert!(squeezed("js", &"[".repeat(MAX_SCRIPT_LENGTH)).starts_with("SyntaxError"));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn what_comes_out_has_as_many_lines(words in prop::collection::vec(prop::sample::select(&["a", "é", ": T", "!", "?", "(", ")", "=>", " as T", "\n", "let ", "=", "inspectDom()", "<T>", ","][..]), 1..8)) {
            let code = words.concat();
            if let Ok(plain) = prepare(&Block::new("ts", &code)) {
                prop_assert_eq!(plain.code.matches('\n').count(), code.matches('\n').count());
            }
        }
    }
}
