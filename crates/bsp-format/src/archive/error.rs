//! Why an archive, or a file in it, could not be read.

use std::io;
use std::path::PathBuf;

use crate::ScriptError;

/// Why an [`Archive`](crate::Archive), or a file in it, could not be read.
///
/// It prints as one line with the whole cause. Names are quoted, with control codes escaped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// A pk3, a folder or a lone map is missing or unreadable, or a pk3 is not a zip file.
    #[error("cannot open {path:?}: {}", printable(cause))]
    #[non_exhaustive]
    Open {
        /// Where it is on disk.
        path: PathBuf,
        /// What the system or the zip reader said.
        cause: io::Error,
    },
    /// A file is listed, but is unreadable or damaged.
    #[error("cannot read {name:?} from {path:?}: {}", printable(cause))]
    #[non_exhaustive]
    Read {
        /// The file's path in the archive.
        name: String,
        /// The pk3 that holds it, or the loose file itself.
        path: PathBuf,
        /// What the system or the zip reader said.
        cause: io::Error,
    },
    /// No file has the name.
    #[error("the archive has no {name:?}")]
    #[non_exhaustive]
    NotFound {
        /// The path that was looked for.
        name: String,
    },
    /// A file is larger than the [`Limits`](crate::Limits) allow.
    #[error("{name:?} has {size} bytes, and the limits allow {allowed}")]
    #[non_exhaustive]
    TooLarge {
        /// The file's path in the archive.
        name: String,
        /// Its size once unpacked.
        size: u64,
        /// The most that could have been read.
        allowed: u64,
    },
    /// A shader script is malformed.
    #[error("shader script {name:?}, {cause}")]
    #[non_exhaustive]
    Script {
        /// The script's path in the archive.
        name: String,
        /// Its first fault.
        cause: ScriptError,
    },
}

/// The zip reader's messages may quote the file.
fn printable(cause: &io::Error) -> String {
    let mut text = String::new();
    for character in cause.to_string().chars() {
        if character.is_control() {
            text.extend(character.escape_debug());
        } else {
            text.push(character);
        }
    }
    text
}
