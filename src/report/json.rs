//! The result as it is stored.

use super::{Format, ReportInput};

pub static FORMAT: Format = Format {
    flag: "--json",
    help: "Save the result as JSON. A run of several cases gives an array",
    title: "JSON",
    render: |input| Ok(render(input)? + "\n"),
};

fn render(input: &ReportInput) -> serde_json::Result<String> {
    match input.results {
        [only] if !input.as_array => serde_json::to_string_pretty(only),
        all => serde_json::to_string_pretty(all),
    }
}
