//! Writes a file whole or not at all: a full disk or a kill leaves the old one.

use std::fs::{self, File};
use std::io::{Error, ErrorKind, Result, Write};
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 40;

/// Makes the file's folder, follows links, and keeps the permissions of a file that exists.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let Some(file) = destination(path)? else { return write_stream(path, content) };
    let permissions = match File::options().append(true).open(&file) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let replace = || {
        let draft = drafts().make_in(folder_of(&file)?, |path| File::create_new(path))?;
        permissions.clone().map(|old| draft.as_file().set_permissions(old)).transpose()?;
        finish(draft, &file, content)
    };
    match replace() {
        // A file that is mounted alone, or lies in a folder that is not ours, cannot be replaced.
        Err(error) if permissions.is_some() && forbids_replacing(&error) => fs::write(file, content),
        outcome => outcome,
    }
}

/// Like `write`, for a file that only its owner may read, whatever stood there before.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    let Some(file) = destination(path)? else { return write_stream(path, content) };
    finish(drafts().tempfile_in(folder_of(&file)?)?, &file, content)
}

/// The file that a write to `path` replaces or makes. None for a device, a pipe or an open descriptor.
pub fn destination(path: &Path) -> Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        // Behind `/dev/stdout` may be an ordinary file, which the shell holds open.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(fs::metadata(&path).map_or(true, |found| found.is_file()).then_some(path)),
        }
    }
    Err(Error::other("its links form a loop"))
}

fn write_stream(path: &Path, content: &[u8]) -> Result<()> {
    File::options().append(true).open(path)?.write_all(content)
}

fn drafts() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".chatbot-tester-").suffix(".tmp");
    builder
}

fn folder_of(file: &Path) -> Result<&Path> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder).map(|()| folder)
}

fn finish(mut draft: tempfile::NamedTempFile, file: &Path, content: &[u8]) -> Result<()> {
    draft.as_file_mut().write_all(content)?;
    draft.as_file().sync_data()?;
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

fn forbids_replacing(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::ReadOnlyFilesystem)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_reader_of_the_old_file_sees_it_whole_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/result.json");
        write(&file, b"old").unwrap();
        let reader = File::open(&file).unwrap();
        write(&file, b"newer").unwrap();
        assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read(&file).unwrap(), b"newer");
        assert!(write(&folder.path().join("new"), b"").is_err());
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[test]
    fn permissions_are_the_usual_or_the_old_ones_unless_the_file_is_private() {
        let folder = tempfile::tempdir().unwrap();
        let [usual, file] = ["usual", "file"].map(|name| folder.path().join(name));
        fs::write(&usual, "").unwrap();
        write(&file, b"").unwrap();
        assert_eq!(mode(&file), mode(&usual));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o660)).unwrap();
        write(&file, b"").unwrap();
        assert_eq!(mode(&file), 0o660);
        write_private(&file, b"").unwrap();
        assert_eq!(mode(&file), 0o600);
    }

    #[test]
    fn a_link_stays_a_link_even_when_it_leads_to_nothing_yet() {
        let folder = tempfile::tempdir().unwrap();
        let [link, circle] = ["link", "circle"].map(|name| folder.path().join(name));
        symlink("target", &link).unwrap();
        for content in ["first", "second"] {
            write(&link, content.as_bytes()).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), content);
        }
        symlink("circle", &circle).unwrap();
        assert!(write(&circle, b"").is_err());
    }

    #[test]
    fn a_pipe_and_an_open_descriptor_are_written_to_and_not_replaced() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        write(Path::new(&format!("/dev/fd/{}", writer.as_raw_fd())), b"piped").unwrap();
        let mut piped = [0; 5];
        reader.read_exact(&mut piped).unwrap();
        assert_eq!(&piped, b"piped");
        let held = tempfile::NamedTempFile::new().unwrap();
        write(Path::new(&format!("/dev/fd/{}", held.as_raw_fd())), b"held").unwrap();
        assert_eq!(std::io::read_to_string(held.as_file()).unwrap(), "held");
    }
}
