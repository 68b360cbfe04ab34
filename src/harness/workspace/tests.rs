use super::*;
use secrecy::ExposeSecret;
use serde_json::json;

const OUTSIDE: &str = "not readable: it leads out of the workspace";
const WHOLE: ReadLimits = ReadLimits { offset: 0, per_file: 3000, total: 24_000 };

/// A repository whose folder `app` is the workspace.
fn workspace(files: &[(&str, &str)], roots: &[&str]) -> (Workspace, tempfile::TempDir) {
    let top = tempfile::tempdir().unwrap();
    for (path, text) in [("../.git/info/exclude", "*.mine"), ("../outside.txt", "outside")].iter().chain(files) {
        let path = top.path().join("app").join(path);
        std::fs::create_dir_all(top.path().join("app")).unwrap();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let roots: Vec<_> = roots.iter().map(|root| (*root).to_owned()).collect();
    (Workspace::open(&top.path().join("app"), &roots).unwrap(), top)
}

fn read(workspace: &Workspace, path: &str) -> String {
    let mut read = workspace.read(&[path.into()], WHOLE, &Redactor::default());
    read.files.pop().map(|file| file.content).or(read.errors.pop().map(|failure| failure.error)).unwrap()
}

fn listed(workspace: &Workspace, path: &str) -> Vec<String> {
    workspace.list(path).unwrap().into_iter().map(|entry| entry.path).collect()
}

#[cfg(unix)]
#[test]
fn neither_dots_nor_links_lead_out_or_to_what_is_hidden() {
    let (workspace, top) =
        workspace(&[("src/a.js", "a"), (".env", "K=1"), (".gitignore", "dist"), ("dist/b.js", "b")], &[]);
    let link = |to: &Path, name: &str| std::os::unix::fs::symlink(to, workspace.path.join(name)).unwrap();
    link("../../outside.txt".as_ref(), "src/relative.js");
    link(&top.path().join("outside.txt"), "src/absolute.js");
    link("../..".as_ref(), "src/up");
    link("../.env".as_ref(), "src/settings.js");
    link("../dist".as_ref(), "src/built");
    link("a.js".as_ref(), "src/alias.js");
    for path in [
        "../outside.txt",
        "src/../../outside.txt",
        r"..\outside.txt",
        "src/relative.js",
        "src/absolute.js",
        "src/up/outside.txt",
    ] {
        assert_eq!(read(&workspace, path), OUTSIDE, "{path}");
    }
    assert_eq!(read(&workspace, top.path().join("outside.txt").to_str().unwrap()), "not found");
    assert_eq!(read(&workspace, "src/settings.js"), "not readable: it may hold secrets");
    assert_eq!(read(&workspace, "src/built/b.js"), "not readable: git ignores it");
    for path in ["src/alias.js", "/src/a.js", r"dist\..\src\a.js", workspace.path.join("src/a.js").to_str().unwrap()] {
        assert_eq!(read(&workspace, path), "a", "{path}");
    }
    assert_eq!(workspace.list("src/up").unwrap_err().to_string(), OUTSIDE);
    assert_eq!(listed(&workspace, "src"), ["src/a.js"]);
    assert_eq!(workspace.search("outside", "", 9, &Redactor::default()).unwrap(), (vec![], false));
}

#[cfg(unix)]
#[test]
fn refused_paths_are_left_out_of_a_read_a_listing_and_a_search() {
    let hidden = ["../outside.txt", ".env", "built.js"].map(|path| (path, "very private"));
    let (workspace, top) =
        workspace(&[&hidden[..], &[(".gitignore", "built.js"), ("src/a.js", "let total;")]].concat(), &[]);
    std::os::unix::fs::symlink(top.path().join("outside.txt"), workspace.path.join("src/link.txt")).unwrap();
    std::os::unix::fs::symlink("../..", workspace.path.join("src/up")).unwrap();
    let paths =
        ["../outside.txt", "src/link.txt", "src/up/outside.txt", ".env", "built.js", "src/a.js"].map(String::from);
    let read = workspace.read(&paths, ReadLimits { offset: 4, ..WHOLE }, &Redactor::default());
    assert_eq!((read.files.len(), &*read.files[0].content, read.errors.len()), (1, "total;", 5));
    assert_eq!(json!(workspace.list("src").unwrap()), json!([{ "path": "src/a.js", "kind": "file", "sizeBytes": 10 }]));
    assert_eq!(workspace.search("private", "", 9, &Redactor::default()).unwrap().0, [""; 0]);
}

#[test]
fn what_is_not_listed_is_not_read_either() {
    let hidden = [
        ".env.local",
        "src/.ENV",
        "src/prod.env",
        "src/tls.pem",
        "src/id_rsa",
        "src/client_secret.json",
        ".ssh/config",
        "node_modules/m/i.js",
        "src/a.mine",
        "src/a.log",
        "src/local.json",
        "top.tmp",
        "out/kept.js",
    ];
    let mut files = hidden.map(|path| (path, "x")).to_vec();
    files.extend([
        ("../.gitignore", "*.tmp"),
        (".gitignore", "*.log\nout/\n!kept.js"),
        ("src/.gitignore", "local.json\r\n!b.log"),
    ]);
    files.extend([("src/b.log", "x"), ("src/secrets.js", "x"), ("src/environment.ts", "x")]);
    let (workspace, _top) = workspace(&files, &[]);
    for path in hidden {
        assert!(read(&workspace, path).starts_with("not readable"), "{path}");
    }
    assert_eq!(listed(&workspace, ""), ["src", ".gitignore"]);
    assert_eq!(listed(&workspace, "src"), ["src/.gitignore", "src/b.log", "src/environment.ts", "src/secrets.js"]);
}

#[test]
fn a_file_that_git_tracks_is_not_ignored() {
    let tracked = ["modules/README.md", "modules/own/a.js", "modules/.env", "notes é.txt"];
    let untracked = ["modules/local.js", "modules/own/b.js", "modules/own-copy/a.js", "notes.txt"];
    let files: Vec<_> = tracked.iter().chain(&untracked).map(|path| (*path, "x")).collect();
    let (workspace, _top) = workspace(&[&files[..], &[(".gitignore", "/modules/\n*.txt")]].concat(), &[]);
    for arguments in [&["init", "-q", ".."][..], &[&["add", "-f"][..], &tracked].concat()] {
        let mut git = std::process::Command::new("git");
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        assert!(git.args(arguments).current_dir(&workspace.path).status().unwrap().success());
    }
    assert_eq!(tracked.map(|path| read(&workspace, path)), ["x", "x", "not readable: it may hold secrets", "x"]);
    assert_eq!(untracked.map(|path| read(&workspace, path)), ["not readable: git ignores it"; 4]);
    assert_eq!(listed(&workspace, "modules"), ["modules/own", "modules/README.md"]);
    assert_eq!(workspace.search("x", "modules", 9, &Redactor::default()).unwrap().0.len(), 2);
}

#[test]
fn roots_are_all_that_is_seen_beside_the_top_documents() {
    let files =
        ["README.md", "run.sh", "lib/own/a.js", "lib/own/.env", "lib/other/b.js", "gen/c.js"].map(|path| (path, "x"));
    let (workspace, _top) = workspace(&[&files[..], &[(".gitignore", "gen")]].concat(), &["lib/own", "./gen/"]);
    assert_eq!(listed(&workspace, ""), ["gen", "lib", "README.md"]);
    assert_eq!([listed(&workspace, "lib"), listed(&workspace, "lib/own")].concat(), ["lib/own", "lib/own/a.js"]);
    assert_eq!(
        [read(&workspace, "gen/c.js"), read(&workspace, "lib/other/b.js")],
        ["x", "not readable: it is outside `roots`"]
    );
}

#[test]
fn a_bad_path_costs_no_other_and_an_offset_reaches_the_end() {
    let key = format!("-----BEGIN {} KEY-----\nMIIEvQIBADANBgkq", "PRIVATE");
    let long = format!("{}end", "é".repeat(3000));
    let (workspace, _top) =
        workspace(&[("long.js", &long), ("key.txt", &key), ("a.bin", "ab\0\0c"), ("b.md", "b")], &[]);
    let paths = ["none.js", "key.txt", "a.bin", "long.js", "./long.js", "b.md"].map(String::from);
    let read = workspace.read(&paths, ReadLimits { total: 3500, ..WHOLE }, &Redactor::default());
    let errors: Vec<_> = read.errors.iter().map(|failure| &*failure.error).collect();
    assert_eq!(errors, ["not found", "not readable: it holds a private key", "not text"]);
    assert_eq!((read.files.len(), read.files[0].next_offset, &read.omitted_paths[..]), (1, Some(3000), &paths[5..]));
    let rest = workspace.read(&paths[3..4], ReadLimits { offset: 3000, ..WHOLE }, &Redactor::default());
    assert_eq!((&*rest.files[0].content, rest.files[0].truncated), ("end", false));
}

#[test]
fn the_secrets_of_env_files_are_known_but_not_their_plain_words() {
    let text = "PORT=30000000\r\nexport API_KEY=\"sk 12345678\" # note\r\nDB_PASSWORD=postgres\r\nDB=pg://app:hunter2-77@db/app\r\n";
    let (workspace, _top) = workspace(&[(".env.local", text), (".env.example", "TOKEN=your-token-here")], &[]);
    let secrets = workspace.secrets();
    assert_eq!(secrets.iter().map(ExposeSecret::expose_secret).collect::<Vec<_>>(), ["sk 12345678", "hunter2-77"]);
}
