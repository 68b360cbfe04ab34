//! Reads a file of the workspace so that it can be given to the page.

use super::error::ReadError;
use super::{MAX_FILE_BYTES, PRIVATE_KEY, Workspace};
use crate::secret::Redactor;
use std::io::Read;

impl Workspace {
    /// The page could show a script what it was given, so a text file is redacted as if the script had read it.
    pub fn bytes_to_upload(&self, written: &str, redactor: &Redactor) -> Result<Vec<u8>, ReadError> {
        let (path, mut policy) = (self.relative_path(written).ok_or(ReadError::OutsideWorkspace)?, self.policy());
        let real = self.resolve(&path, false, &mut policy)?;
        let is_binary = match self.text(&path, &mut policy, &Redactor::default()) {
            Ok(text) if redactor.reveals(&text) => return Ok(redactor.redact(&text).into()),
            Ok(_) => false,
            Err(ReadError::NotText) => true,
            Err(error) => return Err(error),
        };
        let mut bytes = Vec::new();
        self.folder.open(real)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        // An archive holds other files as they are.
        match String::from_utf8_lossy(&bytes) {
            text if is_binary && (PRIVATE_KEY.is_match(&text) || redactor.reveals(&text)) => Err(ReadError::SecretName),
            _ => Ok(bytes),
        }
    }
}

#[test]
fn a_binary_file_is_given_whole_unless_it_holds_a_secret() {
    let folder = tempfile::tempdir().unwrap();
    let key = "a.pem\0-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg";
    for (name, content) in
        [("a.png", "PNG\0\u{1}"), ("keys.tar", key), ("env.tar", "\0planted-7391"), ("a.txt", "planted-7391")]
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let (workspace, redactor) = (Workspace::open(folder.path(), &[]).unwrap(), Redactor::new(&["planted-7391".into()]));
    let given = ["a.png", "keys.tar", "env.tar", "a.txt"].map(|name| workspace.bytes_to_upload(name, &redactor).ok());
    assert_eq!(given, [Some(b"PNG\0\x01".to_vec()), None, None, Some(b"[redacted]".to_vec())]);
}
