//! The game's file system: pk3 files and loose files, overlaid.

mod error;
mod loose;

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

pub use self::error::ArchiveError;
use self::loose::Loose;
use crate::path::{fold, split_extension};
use crate::{Limits, Shaders};

const IMAGE_EXTENSIONS: [&str; 3] = [".tga", ".jpg", ".png"];

/// Quake 3's, then that of Raven's games.
const SCRIPT_FOLDERS: [&str; 2] = ["scripts", "shaders"];

/// A pk3 file, or a game folder such as `baseq3` with its pk3 files and loose files.
///
/// As in the engine, a loose file hides a packed one, and a pk3 hides those that sort before it.
/// Paths ignore ASCII case and take `\` as `/`.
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
    folder: Option<PathBuf>,
    paks: Vec<Pak>,
    /// The winning entry for each folded path.
    entries: BTreeMap<String, Entry>,
    skipped: Vec<ArchiveError>,
}

struct Pak {
    path: PathBuf,
    /// Reading seeks, and callers should not need `&mut` for that.
    zip: Mutex<ZipArchive<BufReader<File>>>,
}

struct Entry {
    name: String,
    pak: usize,
    index: usize,
}

/// Where a file was found.
enum Source<'a> {
    Loose(Loose),
    Packed(&'a Entry),
}

impl Archive {
    /// Opens a pk3 file or a game folder, under the default [`Limits`].
    ///
    /// # Errors
    ///
    /// If the path cannot be read, or is a file but not a zip file. A bad pk3 in a folder is not an
    /// error: see [`skipped`](Self::skipped).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        Self::open_with_limits(path, Limits::new())
    }

    /// Opens a pk3 file or a game folder.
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
        if !path.is_dir() {
            archive
                .mount(path)
                .map_err(|cause| cannot_open(path, cause))?;
            return Ok(archive);
        }
        archive.folder = Some(path.to_owned());
        for child in Loose::root(path)
            .children()
            .map_err(|cause| cannot_open(path, cause))?
        {
            if fold(&child.name).ends_with(".pk3")
                && let Err(cause) = archive.mount(&child.path)
            {
                archive.skipped.push(cannot_open(&child.path, cause));
            }
        }
        Ok(archive)
    }

    /// Why some of a folder's pk3 files could not be opened. The others are in use.
    #[must_use]
    pub fn skipped(&self) -> &[ArchiveError] {
        &self.skipped
    }

    /// The paths of the maps, such as `maps/oa_dm1.bsp`, sorted, each once.
    #[must_use]
    pub fn maps(&self) -> Vec<String> {
        self.list("maps", ".bsp")
    }

    /// The path of the map called `oa_dm1`, `oa_dm1.bsp` or `maps/oa_dm1.bsp`, as
    /// [`maps`](Self::maps) spells it.
    #[must_use]
    pub fn find_map(&self, name: &str) -> Option<String> {
        self.find(&format!("{}.bsp", map_stem(name)))
    }

    /// The path of the image for a texture's name or a shader's image. As in the engine, a name's
    /// own extension is only tried first: then come `.tga`, `.jpg` and `.png`.
    #[must_use]
    pub fn find_image(&self, name: &str) -> Option<String> {
        let name = fold(name);
        let (stem, extension) = split_extension(&name);
        if extension.is_empty() {
            return self.find_image_stem(stem);
        }
        self.find(&name)
            .or_else(|| self.find_image_stem(stem))
            // What looks like an extension may be part of the name.
            .or_else(|| self.find_image_stem(&name))
    }

    /// The path of the image for a map's [`LightmapId::External`](crate::LightmapId::External).
    #[must_use]
    pub fn find_lightmap(&self, map: &str, page: u32) -> Option<String> {
        self.find_image_stem(&format!("{}/lm_{page:04}", map_stem(map)))
    }

    /// The bytes of a map, by any name that [`find_map`](Self::find_map) takes.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_map(&self, name: &str) -> Result<Vec<u8>, ArchiveError> {
        self.read(&format!("{}.bsp", map_stem(name)))
    }

    /// The bytes of any file, by its path.
    ///
    /// # Errors
    ///
    /// If there is no such file, it is damaged, or it passes [`Limits::max_file_bytes`].
    pub fn read(&self, path: &str) -> Result<Vec<u8>, ArchiveError> {
        self.read_within(path, &mut { self.limits.file_bytes })
    }

    /// Reads all shader scripts, in order of name, so that a later script's shader wins.
    ///
    /// A script that is damaged, malformed or past [`Limits::max_script_bytes`] costs only its own
    /// shaders. The second value says which those scripts are, and why.
    #[must_use]
    pub fn shaders(&self) -> (Shaders, Vec<ArchiveError>) {
        let mut shaders = Shaders::new();
        let mut allowance = self.limits.script_bytes;
        let mut add = |name: String| {
            let script = self.read_within(&name, &mut allowance)?;
            shaders
                .add_script(&script)
                .map_err(|cause| ArchiveError::Script { name, cause })
        };
        let scripts = SCRIPT_FOLDERS
            .iter()
            .flat_map(|folder| self.list(folder, ".shader"));
        let errors = scripts.filter_map(|name| add(name).err()).collect();
        (shaders, errors)
    }

    fn mount(&mut self, path: &Path) -> io::Result<()> {
        // Opening a named pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
        for index in 0..zip.len() {
            if let Some(Ok(name)) = zip.name_for_index(index) {
                let entry = Entry {
                    name: name.replace('\\', "/"),
                    pak: self.paks.len(),
                    index,
                };
                self.entries.insert(fold(&name), entry);
            }
        }
        self.paks.push(Pak {
            path: path.to_owned(),
            zip: Mutex::new(zip),
        });
        Ok(())
    }

    fn locate(&self, path: &str) -> Option<Source<'_>> {
        let path = fold(path);
        let loose = self
            .folder
            .as_ref()
            .and_then(|folder| loose::find(folder, &path));
        loose
            .map(Source::Loose)
            .or_else(|| self.entries.get(&path).map(Source::Packed))
    }

    fn find(&self, path: &str) -> Option<String> {
        self.locate(path).map(|source| match source {
            Source::Loose(file) => file.name,
            Source::Packed(entry) => entry.name.clone(),
        })
    }

    fn find_image_stem(&self, stem: &str) -> Option<String> {
        IMAGE_EXTENSIONS
            .iter()
            .find_map(|extension| self.find(&format!("{stem}{extension}")))
    }

    /// The paths below `folder` that end in `extension`, sorted.
    fn list(&self, folder: &str, extension: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let packed = self.entries.range(prefix.clone()..);
        let packed = packed.take_while(|(path, _)| path.starts_with(&prefix));
        let mut names: BTreeMap<_, _> = packed
            .map(|(path, entry)| (path.clone(), entry.name.clone()))
            .collect();
        let loose = self
            .folder
            .iter()
            .flat_map(|root| loose::list(root, folder));
        names.extend(loose.rev().map(|file| (fold(&file.name), file.name)));
        names.retain(|path, _| path.ends_with(extension));
        names.into_values().collect()
    }

    /// Takes the file's size out of `allowance`, even if it then proves damaged.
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
            let too_large = ArchiveError::TooLarge {
                name: name.into(),
                size,
                allowed: *allowance,
            };
            *allowance = allowance.checked_sub(size).ok_or(too_large)?;
            read_exactly(reader, size).map_err(cannot_read)
        };
        match &source {
            Source::Loose(_) => {
                let mut file = File::open(path).map_err(cannot_read)?;
                let size = file.metadata().map_err(cannot_read)?.len();
                read(&mut file, size)
            }
            Source::Packed(entry) => {
                let mut zip = self.paks[entry.pak]
                    .zip
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner);
                let mut file = zip
                    .by_index(entry.index)
                    .map_err(|error| cannot_read(error.into()))?;
                let size = file.size();
                read(&mut file, size)
            }
        }
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paks: Vec<_> = self.paks.iter().map(|pak| &pak.path).collect();
        f.debug_struct("Archive")
            .field("folder", &self.folder)
            .field("paks", &paks)
            .finish_non_exhaustive()
    }
}

/// `maps/oa_dm1`, from any of a map's names.
fn map_stem(name: &str) -> String {
    let name = fold(name);
    let name = name.strip_prefix("maps/").unwrap_or(&name);
    format!("maps/{}", name.strip_suffix(".bsp").unwrap_or(name))
}

/// A zip entry's stated size may lie either way, so it bounds the read but reserves nothing.
fn read_exactly(reader: &mut dyn Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // The extra byte finds an entry that runs on, and makes a true one reach its checksum.
    reader
        .take(size.saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        let message = format!("it does not have the {size} bytes that it claims");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(bytes)
}
