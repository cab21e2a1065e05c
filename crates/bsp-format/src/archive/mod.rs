//! The game's file system: pk3 files and loose files, overlaid.

mod assets;
mod error;
mod loose;
mod pak;

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;

pub use self::error::ArchiveError;
use self::loose::Loose;
use self::pak::{Pak, open_regular};
use crate::Limits;
use crate::path::fold;

/// A pk3 file, or a game folder such as `baseq3` with its pk3 files and loose files.
///
/// As in the engine, a loose file hides a packed one, and a pk3 hides those that sort before it.
/// Paths ignore ASCII case and take `\` as `/`. It keeps no file open, and lists each folder only
/// once: to see files that were added or pk3 files that have changed, open it again.
///
/// ```no_run
/// use bsp_format::{Archive, Map};
///
/// let game = Archive::open("baseoa")?;
/// for name in game.maps() {
///     let bytes = game.read_map(&name)?;
///     println!("{name:?} has {} faces", Map::parse(&bytes)?.faces().len());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Archive {
    limits: Limits,
    folder: Option<Loose>,
    paks: Vec<Pak>,
    /// The winning entry for each folded path.
    entries: BTreeMap<String, Entry>,
    skipped: Vec<ArchiveError>,
}

struct Entry {
    name: String,
    pak: usize,
    index: usize,
}

/// Where a file was found.
enum Source<'a> {
    Loose(&'a Loose),
    Packed(&'a Entry),
}

impl Archive {
    /// Opens a pk3 file or a game folder, under the default [`Limits`].
    ///
    /// A lone `.bsp` file opens too, as an archive that has only that map.
    ///
    /// # Errors
    ///
    /// If the path cannot be read, or is a file but neither a `.bsp` nor a zip file. A bad pk3 in a
    /// folder is not an error: see [`skipped`](Self::skipped).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        Self::open_with_limits(path, Limits::new())
    }

    /// Opens a pk3 file, a game folder or a lone `.bsp` file.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open).
    pub fn open_with_limits(path: impl AsRef<Path>, limits: Limits) -> Result<Self, ArchiveError> {
        let path = path.as_ref();
        let cannot_open = |path: &Path, cause| ArchiveError::Open {
            path: path.to_owned(),
            cause,
        };
        let mut archive = Self {
            limits,
            folder: None,
            paks: Vec::new(),
            entries: BTreeMap::new(),
            skipped: Vec::new(),
        };
        let unreadable = |cause| cannot_open(path, cause);
        if path.is_dir() {
            let folder = Loose::game_folder(path).map_err(unreadable)?;
            for child in folder.children() {
                if fold(&child.name).ends_with(".pk3")
                    && let Err(cause) = archive.mount(&child.path)
                {
                    archive.skipped.push(cannot_open(&child.path, cause));
                }
            }
            archive.folder = Some(folder);
        } else if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("bsp"))
        {
            open_regular(path).map_err(unreadable)?;
            archive.folder = Some(Loose::lone_map(path));
        } else {
            archive.mount(path).map_err(unreadable)?;
        }
        Ok(archive)
    }

    /// Why some of a folder's pk3 files could not be opened. The others are in use.
    #[must_use]
    pub fn skipped(&self) -> &[ArchiveError] {
        &self.skipped
    }

    /// The bytes of any file, by its path.
    ///
    /// # Errors
    ///
    /// If there is no such file, it is damaged, or it passes [`Limits::max_file_bytes`].
    pub fn read(&self, path: &str) -> Result<Vec<u8>, ArchiveError> {
        self.read_within(path, &mut { self.limits.file_bytes })
    }

    fn mount(&mut self, path: &Path) -> io::Result<()> {
        let pak = Pak::open(path)?;
        for (index, name) in pak.names() {
            let pak = self.paks.len();
            self.entries.insert(fold(&name), Entry { name, pak, index });
        }
        self.paks.push(pak);
        Ok(())
    }

    fn locate(&self, path: &str) -> Option<Source<'_>> {
        let path = fold(path);
        let loose = self.folder.as_ref().and_then(|folder| folder.find(&path));
        loose
            .map(Source::Loose)
            .or_else(|| self.entries.get(&path).map(Source::Packed))
    }

    fn find(&self, path: &str) -> Option<String> {
        self.locate(path).map(|source| match source {
            Source::Loose(file) => file.name.clone(),
            Source::Packed(entry) => entry.name.clone(),
        })
    }

    /// The paths below `folder` that end in `extension`, sorted.
    fn list(&self, folder: &str, extension: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let packed = self.entries.range(prefix.clone()..);
        let packed = packed.take_while(|(path, _)| path.starts_with(&prefix));
        let mut names: BTreeMap<_, _> = packed
            .map(|(path, entry)| (path.clone(), entry.name.clone()))
            .collect();
        let loose = self.folder.iter().flat_map(|root| root.list(folder));
        names.extend(
            loose
                .rev()
                .map(|file| (fold(&file.name), file.name.clone())),
        );
        names.retain(|path, _| path.ends_with(extension));
        names.into_values().collect()
    }

    /// Takes the bytes that it unpacks out of `allowance`, even if the file then proves damaged.
    fn read_within(&self, name: &str, allowance: &mut u64) -> Result<Vec<u8>, ArchiveError> {
        let source = self
            .locate(name)
            .ok_or_else(|| ArchiveError::NotFound { name: name.into() })?;
        let path = match &source {
            Source::Loose(file) => &file.path,
            Source::Packed(entry) => &self.paks[entry.pak].path,
        };
        let cannot_read = |cause| ArchiveError::Read {
            name: name.into(),
            path: path.clone(),
            cause,
        };
        let mut read = |reader: &mut dyn Read, size: u64| {
            if size > *allowance {
                return Err(ArchiveError::TooLarge {
                    name: name.into(),
                    size,
                    allowed: *allowance,
                });
            }
            let mut bytes = Vec::new();
            let outcome = read_exactly(reader, size, &mut bytes);
            *allowance = allowance.saturating_sub(bytes.len() as u64);
            outcome.map(|()| bytes).map_err(cannot_read)
        };
        match source {
            Source::Loose(_) => {
                let mut file = open_regular(path).map_err(cannot_read)?;
                let size = file.get_ref().metadata().map_err(cannot_read)?.len();
                read(&mut file, size)
            }
            Source::Packed(entry) => self.paks[entry.pak]
                .unpack(entry.index, read)
                .map_err(cannot_read)?,
        }
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paks: Vec<_> = self.paks.iter().map(|pak| &pak.path).collect();
        f.debug_struct("Archive")
            .field("folder", &self.folder.as_ref().map(|folder| &folder.path))
            .field("paks", &paks)
            .finish_non_exhaustive()
    }
}

/// A zip entry's stated size may lie either way, so it bounds the read but reserves nothing.
fn read_exactly(reader: &mut dyn Read, size: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    // The extra byte finds an entry that runs on, and makes a true one reach its checksum.
    reader.take(size.saturating_add(1)).read_to_end(bytes)?;
    if bytes.len() as u64 != size {
        let message = format!("it does not have the {size} bytes that it claims");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(())
}
