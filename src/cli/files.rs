//! Reads saved results, and writes the files that flags name.

use super::error::{Error, Result};
use super::flags::OVERRULES_FILE;
use crate::case::Case;
use crate::checks::Overrules;
use crate::job::files::{decode, read, read_stream, read_text};
use crate::result::{self, RunResult, Screenshot};
use crate::secret::Redactor;
use std::path::Path;

pub const LARGEST_RESULT: u64 = 200 << 20;
const LARGEST_PICTURE: u64 = 20 << 20;

/// The file of `judge`, where `-` is standard input.
pub fn read_input(path: &Path) -> Result<String> {
    Ok(match path == Path::new("-") {
        true => decode(&read_stream(std::io::stdin(), path, LARGEST_RESULT)?, path)?,
        false => read_text(path, LARGEST_RESULT)?,
    })
}

/// The runs, and whether they stood in an array.
pub fn read_results(path: &Path) -> Result<(Vec<RunResult>, bool)> {
    let unusable = |why: String| Error::Usage(format!("{} cannot be used: {why}", path.display()));
    let saved = result::read_saved(&read_text(path, LARGEST_RESULT)?).map_err(|why| unusable(why.to_string()))?;
    let (results, as_array) =
        saved.ok_or_else(|| unusable("it is not a saved result. Give a file that --json wrote.".into()))?;
    // Whatever wrote the file may have left tokens in its addresses.
    let cleared = results.iter().map(|result| result.redacted(&Redactor::default())).collect::<serde_json::Result<_>>();
    Ok((cleared.map_err(|error| unusable(error.to_string()))?, as_array))
}

/// A shard that had nothing to run writes an empty list.
pub fn read_shard(path: &Path) -> Result<Vec<RunResult>> {
    let is_empty = read_text(path, 64).is_ok_and(|text| text.split_whitespace().collect::<String>() == "[]");
    if is_empty { Ok(Vec::new()) } else { Ok(read_results(path)?.0) }
}

pub fn read_baseline(path: Option<&Path>) -> Result<Option<Vec<RunResult>>> {
    Ok(path.map(read_results).transpose()?.map(|(results, _)| results))
}

/// With no path, those of the usual file, if there is one.
pub fn read_overrules(path: Option<&Path>) -> Result<Overrules> {
    let Some(path) = path.or(Some(Path::new(OVERRULES_FILE)).filter(|usual| usual.exists())) else {
        return Ok(Overrules::default());
    };
    let overrules = Overrules::read(&read_text(path, LARGEST_RESULT)?);
    overrules.map_err(|why| Error::Usage(format!("{} cannot be used: {why}.", path.display())))
}

/// Those of a saved result that still lie beside its file.
pub fn read_screenshots(result: &RunResult, file: &Path) -> Vec<Screenshot> {
    let names: std::collections::BTreeSet<_> =
        result.screenshots().filter(|name| Screenshot::is_own_name(name)).collect();
    let found = |name: &str| {
        Some(Screenshot { file: name.into(), content: read(&file.with_file_name(name), LARGEST_PICTURE).ok()? })
    };
    names.into_iter().filter_map(found).collect()
}

pub fn save(path: &Path, content: &[u8]) -> Result<()> {
    crate::atomic::write(path, content).map_err(|source| Error::Write { path: path.into(), source })
}

pub fn refuse_to_replace(path: &Path, is_forced: bool) -> Result<()> {
    if path.exists() && !is_forced {
        Err(Error::Usage(format!(
            "{} exists already. Choose another --output, or add --force to replace it.",
            path.display()
        )))
    } else {
        Ok(())
    }
}

/// The path of a sheet or a source as a case file names it.
pub fn relative_path(case: &Path, file: &Path) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (case, file) = (whole(case), whole(file));
    let shared =
        case.ancestors().skip(1).enumerate().find_map(|(up, folder)| Some((up, file.strip_prefix(folder).ok()?)));
    shared.map_or(file.to_string_lossy().into(), |(up, rest)| {
        "../".repeat(up) + &rest.to_string_lossy().replace('\\', "/")
    })
}

/// Several stand in a list.
pub fn write_cases(cases: &[Case], path: &Path) -> Result<()> {
    write_case(&if let [only] = cases { only.to_json() } else { cases.iter().map(Case::to_json).collect() }, path)
}

pub fn write_case(case: &serde_json::Value, path: &Path) -> Result<()> {
    save(path, format!("{case:#}\n").as_bytes())
        .map(|()| super::console::print(&crate::report::for_terminal(&format!("Case: {}", path.display()))))
}
