use std::io::Write;
use std::process::{Command, Stdio};

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs a script of `tests/referees`, and gives what it printed. They need `make node_modules`.
pub fn referee(script: &str, args: &[&str], input: &str) -> Result<String, String> {
    let mut node = Command::new("node");
    node.arg(format!("{PROJECT}/tests/referees/{script}.mjs")).args(args);
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let written = node.stdin.take().unwrap().write_all(input.as_bytes());
    let output = node.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() && written.is_ok() { Ok(printed) } else { Err(printed) }
}
