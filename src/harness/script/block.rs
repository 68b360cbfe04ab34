//! Picks the one block of a model's reply that is to be run.

use crate::harness::adapter::profiles;
use crate::llm::objects_in;
use regex::Regex;
use std::sync::LazyLock;

static OPENING: LazyLock<Regex> = crate::pattern!(r"^(?:[^`~]*?)(`{3,}|~{3,})[ \t]*([\w+-]*)[^`]*$");
static THINKING: LazyLock<Regex> = crate::pattern!(r"(?s)\A\s*<think>.*?(</think>|\z)");
static REPORT: LazyLock<Regex> =
    crate::pattern!(r"(?im)^[\s#*_>\d.-]*(summary|evidence|(likely )?root cause|next manual check)[\s*_]*(:|$)");
static TOOL_CALL: LazyLock<Regex> = crate::pattern!(r"<\|?(tool[_ ▁]call|channel|python_tag)|\[TOOL_CALLS\]");

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// In lower case.
    pub tag: String,
    pub code: String,
    pub is_closed: bool,
}

/// In the order in which blocks are preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BlockKind {
    Host,
    Sandbox,
    /// Ordinary JavaScript or TypeScript.
    Plain,
}

impl Block {
    pub fn new(tag: &str, code: &str) -> Self {
        Self { tag: tag.to_lowercase(), code: code.into(), is_closed: true }
    }

    pub fn is_for_host(&self) -> bool {
        self.kind() == Some(BlockKind::Host)
    }

    pub fn is_typescript(&self) -> bool {
        matches!(&*self.tag, "ts" | "typescript")
    }

    fn kind(&self) -> Option<BlockKind> {
        match &*self.tag {
            "host-script" => Some(BlockKind::Host),
            "app-script" => Some(BlockKind::Sandbox),
            "js" | "javascript" | "ts" | "typescript" => Some(BlockKind::Plain),
            tag if profiles().any(|profile| profile.host_script_tag == tag) => Some(BlockKind::Host),
            tag if profiles().any(|profile| profile.app_script_tag == tag) => Some(BlockKind::Sandbox),
            _ => None,
        }
    }
}

/// The first block of the most preferred kind. Code in a closing report is an example or a proposed fix, and is not run.
pub fn choose(reply: &str) -> Option<Block> {
    let (blocks, prose) = split(&THINKING.replace(reply, ""));
    let is_report = REPORT.find_iter(&prose).count() >= 2;
    let runnable = blocks.into_iter().filter_map(|block| Some((block.kind()?, block)));
    let best = runnable.filter(|(kind, _)| *kind != BlockKind::Plain || !is_report).min_by_key(|(kind, _)| *kind);
    best.map(|(_, block)| block).or_else(|| leaked_call(&prose))
}

/// A reply without its blocks.
pub fn prose(reply: &str) -> String {
    split(&THINKING.replace(reply, "")).1
}

/// Some models answer with their own tokens for a tool call, which then arrive as text.
fn leaked_call(prose: &str) -> Option<Block> {
    let call = &prose[TOOL_CALL.find(prose)?.start()..];
    let code = ["code", "script"]
        .into_iter()
        .find_map(|key| Some(objects_in(call, key).first()?[key].as_str()?.to_owned()))?;
    Some(Block::new(if call.replace('_', "-").contains("host-script") { "host-script" } else { "js" }, &code))
}

/// A block ends only at a fence on a line of its own, so backticks inside a script are safe.
fn split(text: &str) -> (Vec<Block>, String) {
    let (mut blocks, mut prose) = (Vec::new(), String::new());
    let mut open: Option<(String, Block)> = None;
    for line in text.lines() {
        match (&mut open, OPENING.captures(line)) {
            (Some((fence, _)), _)
                if line.trim().starts_with(&**fence) && line.trim().trim_matches(['`', '~']).is_empty() =>
            {
                blocks.extend(open.take().map(|(_, block)| block));
            }
            (Some((_, block)), _) => block.code += &format!("{line}\n"),
            (None, Some(opening)) => open = Some((opening[1].to_owned(), Block::new(&opening[2], ""))),
            (None, None) => prose += &format!("{line}\n"),
        }
    }
    blocks.extend(open.map(|(fence, block)| match block.code.trim_end().strip_suffix(&fence) {
        Some(code) => Block::new(&block.tag, code),
        None => Block { is_closed: false, ..block },
    }));
    (blocks, prose)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn chosen(reply: &str) -> String {
        choose(reply).map_or("-".into(), |block| format!("{} {} {}", block.tag, block.code.trim(), block.is_closed))
    }

    #[test]
    fn the_first_block_of_the_most_preferred_kind_is_chosen() {
        let cases = [
            ("```json\n{}\n```\n```\na\n```\n```jsx\nb\n```", "-"),
            ("```js\na\n```\n```APP-Script\nb\n```\n```app-script\nc\n```", "app-script b true"),
            ("```app-script\na\n```\r\nNow: ```host-script\r\nb\r\n```", "host-script b true"),
            ("```ts\nreturn '```' + `a`\n```", "ts return '```' + `a` true"),
            ("````md\n```js\na\n```\n````", "-"),
            ("```js\na```", "js a true"),
            ("```js\nclick(", "js click( false"),
            ("<think>```js\na\n```</think>Done.", "-"),
            ("**Summary:** x\n## Likely root cause\ny\n```js\nfix()\n```", "-"),
            ("Summary: so far so good\n```js\na\n```", "js a true"),
            (r#"<tool_call>{"name": "host_script", "arguments": {"code": "a"}}</tool_call>"#, "host-script a true"),
            (r#"It answered {"code": "E1"}."#, "-"),
        ];
        for (reply, expected) in cases {
            assert_eq!(chosen(reply), expected, "{reply}");
        }
    }

    #[test]
    fn an_adapters_tags_count_as_ours() {
        for profile in profiles() {
            let (host, app) = (profile.host_script_tag, profile.app_script_tag);
            assert_eq!(chosen(&format!("```js\na\n```\n```{}\nb\n```", app.to_uppercase())), format!("{app} b true"));
            assert!(choose(&format!("```app-script\na\n```\n```{host}\nb\n```")).unwrap().is_for_host());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_script_comes_out_as_it_went_in(lines in prop::collection::vec("[a-zé;][ -~`é]{0,20}", 1..6), prose in "[a-z .\n]{0,30}") {
            let code = lines.join("\n") + "\n";
            let block = choose(&format!("{prose}\n```host-script\n{code}```\n{prose}"));
            prop_assert_eq!(block, Some(Block::new("host-script", &code)));
        }
    }
}
