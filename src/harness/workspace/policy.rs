//! Which paths of the workspace may be seen. Listing, reading and searching all ask here.

use super::{ReadError, TrackedFiles};
use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Folders that are not the app's own source.
pub const FOREIGN_FOLDERS: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];

static SECRET_NAME: LazyLock<Regex> = crate::pattern!(
    r"(?ix)^(
        \.env(rc|[._-].*)? | .*\.env | \.dev\.vars | \.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials) | \.(ssh|aws|gnupg|kube|docker)
        | id_(rsa|dsa|ecdsa|ed25519)(_\w+)? | .*\.(pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars)
        | (.*[._-])?(secrets?|credentials|service[-_]?account.*)\.(json|ya?ml|toml)
    )[.\ ]*$"
);

pub struct Policy<'a> {
    folder: &'a Dir,
    /// The workspace's real path.
    base: &'a Path,
    roots: &'a [PathBuf],
    tracked: &'a TrackedFiles,
    /// The rules of each folder that has been visited. They last for one call, so an edit counts at once.
    rules: HashMap<PathBuf, Gitignore>,
    outer_rules: Vec<Gitignore>,
}

impl<'a> Policy<'a> {
    pub fn new(folder: &'a Dir, base: &'a Path, roots: &'a [PathBuf], tracked: &'a TrackedFiles) -> Self {
        Self { folder, base, roots, tracked, rules: HashMap::new(), outer_rules: outer_rules(base) }
    }

    /// Whether this path may be read. It must have no `..` in it.
    pub fn check(&mut self, path: &Path, is_folder: bool) -> Result<(), ReadError> {
        let names: Vec<_> = path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
        if names.iter().any(|name| SECRET_NAME.is_match(name)) {
            return Err(ReadError::SecretName);
        }
        let root = self.roots.iter().filter(|root| path.starts_with(root)).map(|root| root.iter().count()).max();
        let is_foreign = |name: &String| FOREIGN_FOLDERS.contains(&name.as_str());
        if names.iter().skip(root.unwrap_or_default()).any(is_foreign) || names.iter().any(|name| name == ".git") {
            return Err(ReadError::NotOwnSource);
        }
        let leads_to_root = is_folder && self.roots.iter().any(|root| root.starts_with(path));
        let is_top_document =
            !is_folder && names.len() == 1 && (names[0].ends_with(".md") || names[0].ends_with(".json"));
        if root.is_none() && !self.roots.is_empty() && !is_top_document {
            return leads_to_root.then_some(()).ok_or(ReadError::OutsideRoots);
        }
        // A root is readable even if git ignores it, but what git ignores inside it is not.
        let mut steps: Vec<_> = path.ancestors().collect();
        steps.truncate(names.len() - root.unwrap_or_default());
        let is_ignored = steps.into_iter().any(|step| self.is_ignored(step, is_folder || step != path));
        if is_ignored && !self.tracked.include(self.base, path, is_folder) {
            Err(ReadError::GitIgnored)
        } else {
            Ok(())
        }
    }

    /// The nearest `.gitignore` with a rule for the path decides.
    fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        let whole = self.base.join(path);
        for parent in path.ancestors().skip(1) {
            let rules = self.rules.entry(parent.into()).or_insert_with(|| {
                let file = parent.join(".gitignore");
                let is_file =
                    self.folder.metadata(&file).is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20);
                let bytes = if is_file { self.folder.read(file).unwrap_or_default() } else { Vec::new() };
                rules_of(&self.base.join(parent), &bytes)
            });
            let verdict = rules.matched(&whole, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        let mut verdicts = self.outer_rules.iter().map(|rules| rules.matched(&whole, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn rules_of(folder: &Path, bytes: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    // A file system that ignores case would otherwise open `LOCAL.json` for an ignored `local.json`.
    let _ = builder.case_insensitive(!cfg!(target_os = "linux"));
    for line in crate::case::decode_lossy(bytes).lines() {
        // Git skips a line that it cannot read, too.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The rules of the repository that the workspace lies in, and the user's own.
fn outer_rules(base: &Path) -> Vec<Gitignore> {
    let from = |folder: &Path, file: &str| rules_of(folder, &std::fs::read(folder.join(file)).unwrap_or_default());
    let Some(top) = base.ancestors().find(|folder| folder.join(".git").exists()) else { return Vec::new() };
    let above = base.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let own = GitignoreBuilder::new(top).build_global().0;
    above.map(|folder| from(folder, ".gitignore")).chain([from(top, ".git/info/exclude"), own]).collect()
}
