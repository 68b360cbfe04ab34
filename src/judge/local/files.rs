//! The model's files: at a pinned revision with known hashes, from a folder or from Hugging Face.

use super::models::Model;
use crate::net::{self, Failure, Notify, Pause, retrying};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const LONGEST_DOWNLOAD: Duration = Duration::from_secs(3600);

pub struct Pinned {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

pub enum Source {
    Folder(PathBuf),
    Hub(Hub),
}

/// The settings that Hugging Face's own clients read, whose cache this shares.
pub struct Hub {
    pub endpoint: String,
    pub cache: Option<PathBuf>,
    pub token: Option<SecretString>,
    pub is_offline: bool,
    /// How long a download may stand still.
    pub patience: Duration,
    /// Given a download's size, it gives a function that takes the bytes so far.
    pub progress: fn(u64) -> Box<dyn Fn(u64)>,
}

impl Pinned {
    fn is_in(&self, folder: &Path) -> bool {
        let read = || {
            let (mut reader, mut hash) =
                (BufReader::with_capacity(1 << 20, File::open(folder.join(self.name))?), Sha256::new());
            while let chunk @ [_, ..] = reader.fill_buf()? {
                let length = chunk.len();
                hash.update(chunk);
                reader.consume(length);
            }
            std::io::Result::Ok(hash)
        };
        fs::metadata(folder.join(self.name)).is_ok_and(|file| file.len() == self.size)
            && read().is_ok_and(|hash| self.is_hash(hash))
    }

    fn is_hash(&self, hash: Sha256) -> bool {
        crate::digest::hex(&hash.finalize()) == self.sha256
    }
}

impl Source {
    /// The folder that holds the model's files. The error is a sentence.
    pub async fn provide(&self, model: &Model, notify: Notify<'_>) -> Result<PathBuf, String> {
        let Model { repository, revision, .. } = model;
        let folder = match self {
            Self::Folder(folder) => folder.join(model.subfolder),
            Self::Hub(hub) => {
                let cache = hub.cache.as_ref().ok_or("There is no folder to keep it in. Set `HF_HOME`.")?;
                cache.join(format!("models--{}/snapshots/{revision}", repository.replace('/', "--")))
            }
        };
        for file in model.files().filter(|file| !file.is_in(&folder)) {
            let missing = format!(
                "{} is missing, or is not that of {repository} at revision {revision}.",
                folder.join(file.name).display()
            );
            match self {
                Self::Folder(_) => return Err(format!("{missing} Check `CHATBOT_LOCAL_MODEL`.")),
                Self::Hub(hub) if hub.is_offline => {
                    return Err(format!("{missing} `HF_HUB_OFFLINE` forbids fetching it."));
                }
                Self::Hub(hub) => {
                    notify(&format!(
                        "Fetching {} of the local judge ({} MB), which is kept for later runs",
                        file.name,
                        file.size / 1_000_000
                    ));
                    retrying(notify, || hub.download(model, file, &folder)).await?;
                }
            }
        }
        Ok(folder)
    }
}

impl Hub {
    async fn download(
        &self,
        Model { repository, revision, .. }: &Model,
        file: &Pinned,
        folder: &Path,
    ) -> Result<(), Failure> {
        let unwritable = |error| {
            Failure::Refused(format!(
                "It cannot be saved in {}: {error}. Set `HF_HOME` to another folder.",
                folder.display()
            ))
        };
        let failure = |error: reqwest::Error| match net::failure(&self.endpoint, &error) {
            // A machine with no way out should not be held up by retries.
            Failure::Later(why, _) => Failure::Refused(why),
            other => other,
        };
        // The files are on another host, to which the client does not pass the token on.
        let client = net::client()
            .redirect(reqwest::redirect::Policy::limited(5))
            .read_timeout(self.patience)
            .timeout(LONGEST_DOWNLOAD);
        let url = format!("{}/{repository}/resolve/{revision}/{}", self.endpoint.trim_end_matches('/'), file.name);
        let mut request = client.build().map_err(failure)?.get(url);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.expose_secret());
        }
        let mut response = request.send().await.map_err(failure)?;
        let says = format!("{} answered {} for {}.", self.endpoint, response.status().as_u16(), file.name);
        match response.status().as_u16() {
            200 => {}
            408 | 429 | 500.. => {
                return Err(Failure::Later(
                    says,
                    net::retry_after(response.headers()).map_or(Pause::BRIEF, Pause::Exactly),
                ));
            }
            _ => return Err(Failure::Refused(says)),
        }
        fs::create_dir_all(folder).map_err(unwritable)?;
        let mut part = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(unwritable)?;
        let (show, mut hash, mut size) = ((self.progress)(file.size), Sha256::new(), 0);
        while let Some(chunk) = response.chunk().await.map_err(failure)?.filter(|_| size <= file.size) {
            part.write_all(&chunk).map_err(unwritable)?;
            hash.update(&chunk);
            size += chunk.len() as u64;
            show(size);
        }
        if !file.is_hash(hash) {
            return Err(Failure::Refused(format!(
                "What {} sent as {} does not have the pinned hash.",
                self.endpoint, file.name
            )));
        }
        part.persist(folder.join(file.name)).map(drop).map_err(|error| unwritable(error.error))
    }
}
