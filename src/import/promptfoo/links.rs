//! Follows `$ref` and `file://`. What a file names ends up in messages, so it may name only its neighbours.

use super::table::tests_of_table;
use crate::case::{self, Diagnostic, LARGEST_FILE, Node, NodeValue};
use crate::import::document::{self, text_at};
use crate::import::notices::quoted;
use crate::import::{Import, Place, Source, extension};
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

pub const DEEPEST_LINK: usize = 8;
/// For all that the links of one file bring in. A link that brings less counts as `SMALLEST_COST`.
const MOST_BYTES: usize = 100_000_000;
const SMALLEST_COST: usize = 1000;
const CODE: [&str; 8] = ["js", "cjs", "mjs", "ts", "py", "rb", "go", "sh"];
const TOO_DEEP: &str = "it leads back to itself, or through too many links";

pub struct Links<'a> {
    source: &'a Source,
    root: &'a Node,
    /// The other files that have been parsed, by their first line.
    documents: HashMap<Place, Node>,
    spent: usize,
}

pub struct File {
    pub path: PathBuf,
    pub start: Place,
    bytes: Vec<u8>,
}

impl File {
    pub fn text(&self) -> Result<String, String> {
        case::decode(&self.bytes).map_err(|_| "it is not UTF-8 text".into())
    }
}

/// `make.py:tests` names a function.
pub fn is_code(link: &str) -> bool {
    link.starts_with("exec:") || link.split(':').any(|part| CODE.contains(&&*extension(Path::new(part))))
}

fn size(node: &Node) -> usize {
    size_of::<Node>()
        + match &node.value {
            NodeValue::Null => 0,
            NodeValue::Text(text) => text.len(),
            NodeValue::List(items) => items.iter().map(size).sum(),
            NodeValue::Map(entries) => entries.iter().map(|entry| entry.key.len() + size(&entry.node)).sum(),
        }
}

/// Says why a link is left out, if it is.
pub fn followed<T>(link: &str, place: Place, found: Result<T, String>, import: &mut Import) -> Option<T> {
    found.map_err(|why| import.note(place, format!("{} is left out: {why}", quoted(link)))).ok()
}

impl<'a> Links<'a> {
    pub fn new(source: &'a Source, root: &'a Node) -> Self {
        Self { source, root, documents: HashMap::new(), spent: 0 }
    }

    pub fn items_at(&mut self, node: &Node, key: &str, import: &mut Import) -> Vec<Node> {
        node.get(key).map(|value| self.items(value, import)).unwrap_or_default()
    }

    /// The objects that a node stands for, where a text in their place names a file.
    pub fn items(&mut self, node: &Node, import: &mut Import) -> Vec<Node> {
        let mut items = Vec::new();
        self.gather(node, &mut Vec::new(), &mut items, import);
        items
    }

    fn gather(&mut self, node: &Node, trail: &mut Vec<Node>, into: &mut Vec<Node>, import: &mut Import) {
        let place = Place::of(node);
        let Some(link) = text_at(node, "$ref").or(node.text()) else {
            return match &node.value {
                NodeValue::List(items) => items.iter().for_each(|item| self.gather(item, trail, into, import)),
                NodeValue::Null => {}
                _ => into.push(node.clone()),
            };
        };
        let targets = match node.text() {
            _ if trail.len() >= DEEPEST_LINK || trail.contains(node) => Err(TOO_DEEP.into()),
            None => self.target(link, place, import).map(|target| vec![target]),
            Some(_) => (self.files(link, place, import))
                .and_then(|files| files.iter().map(|file| self.parse(file, link, import)).collect()),
        };
        trail.push(node.clone());
        for target in followed(link, place, targets, import).unwrap_or_default() {
            self.gather(&target, trail, into, import);
        }
        trail.pop();
    }

    pub fn dereferenced(&mut self, node: &Node, import: &mut Import) -> Option<Node> {
        let mut node = node.clone();
        for depth in 0.. {
            let Some(link) = text_at(&node, "$ref") else { break };
            let place = Place::of(&node);
            let target = if depth < DEEPEST_LINK { self.target(link, place, import) } else { Err(TOO_DEEP.into()) };
            node = followed(link, place, target, import)?;
        }
        Some(node)
    }

    /// The value of a variable or a check, which may be kept in a file.
    pub fn value(&mut self, node: &Node, import: &mut Import) -> Option<Node> {
        let node = self.dereferenced(node, import)?;
        let Some(link) = node.text().filter(|text| text.starts_with("file://")) else { return Some(node) };
        let place = Place::of(&node);
        let values = self.files(link, place, import).and_then(|files| {
            let value = |file: &File| match &*extension(&file.path) {
                "json" | "yaml" | "yml" => self.parse(file, link, import),
                _ => Ok(document::text(place, file.text()?.trim())),
            };
            files.iter().map(value).collect::<Result<Vec<_>, _>>()
        });
        let mut values = followed(link, place, values, import)?;
        if values.len() == 1 { values.pop() } else { Some(document::list(place, values)) }
    }

    /// What a `$ref` points at: a file, a JSON Pointer, or both.
    fn target(&mut self, link: &str, place: Place, import: &mut Import) -> Result<Node, String> {
        self.spend(0)?;
        let (file, pointer) = link.split_once('#').unwrap_or((link, ""));
        let mut start = place.line(1);
        if !file.is_empty() {
            let file = self.files(file, place, import)?.pop().ok_or("there is no such file")?;
            self.parse(&file, link, import)?;
            start = file.start;
        }
        let mut node = self.documents.get(&start).unwrap_or(self.root);
        for key in pointer.split('/').skip(1) {
            let key =
                percent_encoding::percent_decode_str(key).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
            let item = || node.items().get(key.parse::<usize>().ok()?);
            node = node.get(&key).or_else(item).ok_or_else(|| format!("there is no {}", quoted(&key)))?;
        }
        let node = node.clone();
        self.spend(size(&node)).map(|()| node)
    }

    /// A table gives its tests. `tests.xlsx#Sheet` names a sheet, and the first is the default.
    fn parse(&mut self, file: &File, link: &str, import: &mut Import) -> Result<Node, String> {
        let unreadable = |found: Diagnostic| found.to_string();
        if ["csv", "tsv", "xlsx", "xls"].contains(&&*extension(&file.path)) {
            let tables = document::tables(&file.bytes, file.start, import).map_err(unreadable)?;
            let sheet = link.split_once('#').map_or("1", |(_, sheet)| sheet);
            let mut tables = (1..).zip(&tables);
            let found =
                tables.find(|(number, (_, table)): &(usize, _)| table.name == sheet || number.to_string() == sheet);
            let (_, (start, table)) = found.ok_or("there is no such sheet")?;
            return Ok(tests_of_table(*start, table, import));
        }
        let mut nodes = document::parse(&file.path, &file.bytes, file.start).map_err(unreadable)?;
        let node = if nodes.len() == 1 { nodes.remove(0) } else { document::list(file.start, nodes) };
        self.spend(size(&node))?;
        self.documents.insert(file.start, node.clone());
        Ok(node)
    }

    /// Those that a path or a glob names, beside the file that holds the link or else beside the imported one.
    pub fn files(&mut self, link: &str, place: Place, import: &mut Import) -> Result<Vec<File>, String> {
        self.spend(0)?;
        let name = link.strip_prefix("file://").unwrap_or(link).split('#').next().unwrap_or_default();
        if name.contains("://") {
            return Err("nothing is downloaded, so save it as a file beside this one".into());
        } else if is_code(name) {
            return Err("it is code, which is not run".into());
        } else if Path::new(name).has_root() {
            return Err("its path must be relative to the imported file".into());
        }
        let holders = [Path::new(import.notices.name(place)), &self.source.path];
        let mut found = holders.iter().map(|file| self.matching(file.parent().unwrap_or(file), name));
        let paths = found.find(|paths| !paths.is_empty()).ok_or("there is no such file")?;
        paths.into_iter().map(|path| self.read(path, import)).collect()
    }

    fn matching(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let name = name.trim_start_matches("./");
        let Some(wildcard) = name.find(['*', '?', '{']) else {
            return Vec::from_iter(Some(folder.join(name)).filter(|path| path.is_file()));
        };
        let (fixed, glob) = name.split_at(name[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let base = Some(folder.join(fixed)).filter(|base| !base.as_os_str().is_empty()).unwrap_or(".".into());
        let globs = ignore::overrides::OverrideBuilder::new(&base).add(&format!("/{glob}")).and_then(|all| all.build());
        let (Ok(globs), Ok(_)) = (globs, self.confined(&base)) else { return Vec::new() };
        let mut walk = ignore::WalkBuilder::new(&base);
        walk.standard_filters(false).overrides(globs).max_depth(Some(DEEPEST_LINK)).sort_by_file_name(Ord::cmp);
        walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
    }

    /// Its canonical path.
    fn confined(&self, path: &Path) -> Result<PathBuf, String> {
        let [real, folder] =
            [path, &self.source.folder].map(|path| path.canonicalize().map_err(|error| error.to_string()));
        let (real, folder) = (real?, folder?);
        let inner = (real.strip_prefix(folder))
            .map_err(|_| "it lies outside the imported file's folder, so import a folder that holds both")?;
        match inner.iter().any(|part| part.to_string_lossy().starts_with('.')) {
            true => Err("hidden files are not read".into()),
            false => Ok(real),
        }
    }

    fn read(&mut self, path: PathBuf, import: &mut Import) -> Result<File, String> {
        let (real, mut bytes) = (self.confined(&path)?, Vec::new());
        let read =
            std::fs::File::open(&real).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
        self.spend(read.map_err(|error| error.to_string())?)?;
        if bytes.len() > LARGEST_FILE {
            return Err("it is larger than 10 MB".into());
        }
        import.linked.insert(real);
        Ok(File { start: import.notices.file(path.display().to_string()), path, bytes })
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.spent += bytes.max(SMALLEST_COST);
        if self.spent > MOST_BYTES { Err("the links of this file bring in more than 100 MB".into()) } else { Ok(()) }
    }
}
