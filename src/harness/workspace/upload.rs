//! Reads a file of the workspace so that it can be given to the page.

use super::error::ReadError;
use super::{MAX_FILE_BYTES, Workspace};
use crate::secret::Redactor;

impl Workspace {
    /// The page could show a script what it was given, so a text file is redacted as if the script had read it.
    pub fn bytes_to_upload(&self, written: &str, redactor: &Redactor) -> Result<Vec<u8>, ReadError> {
        let (path, mut policy) = (self.relative_path(written).ok_or(ReadError::OutsideWorkspace)?, self.policy());
        match self.text(&path, &mut policy, &Redactor::default()) {
            Ok(text) if redactor.reveals(&text) => return Ok(redactor.redact(&text).into()),
            Ok(_) | Err(ReadError::NotText) => {}
            Err(error) => return Err(error),
        }
        let file = self.folder.open(self.resolve(&path, false, &mut policy)?)?;
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut std::io::Read::take(file, MAX_FILE_BYTES), &mut bytes)?;
        Ok(bytes)
    }
}
