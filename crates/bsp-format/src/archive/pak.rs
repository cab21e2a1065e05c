//! One pk3 file.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use zip::read::{ZipArchive, ZipArchiveMetadata, ZipReadOptions};

/// A zip file's directory. The file is opened anew for each read, since a folder may hold more pk3
/// files than a process may keep open, and so that threads need not take turns.
pub(super) struct Pak {
    pub(super) path: PathBuf,
    directory: Arc<ZipArchiveMetadata>,
    /// For each entry, whether it runs into another. If entries could share their bytes, one bomb
    /// within the limits could be listed under any number of names.
    overlaps: Vec<bool>,
}

impl Pak {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let directory = ZipArchive::new(open_regular(path)?)?.metadata();
        Ok(Self {
            path: path.to_owned(),
            overlaps: overlaps(&directory)?,
            directory,
        })
    }

    /// The index and path of each entry whose name can be decoded.
    pub(super) fn names(&self) -> impl Iterator<Item = (usize, String)> {
        (0..self.directory.len()).filter_map(|index| {
            let entry = self.directory.entry(index).ok()?;
            Some((index, entry.name().ok()?.replace('\\', "/")))
        })
    }

    /// Gives `read` an entry's contents, and the size that it claims.
    pub(super) fn unpack<T>(
        &self,
        index: usize,
        read: impl FnOnce(&mut dyn Read, u64) -> T,
    ) -> io::Result<T> {
        if self.overlaps[index] {
            let message = "its packed bytes overlap another file's";
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        let mut file = open_regular(&self.path)?;
        let entry = self.directory.entry(index)?;
        let size = entry.size();
        let mut contents = entry.with_reader(&mut file, ZipReadOptions::new())?;
        Ok(read(&mut contents, size))
    }
}

fn overlaps(directory: &ZipArchiveMetadata) -> io::Result<Vec<bool>> {
    let mut extents = Vec::with_capacity(directory.len());
    for index in 0..directory.len() {
        let entry = directory.entry(index)?;
        extents.push((entry.header_start(), entry.compressed_size(), index));
    }
    extents.sort_unstable();
    let mut overlaps = vec![false; directory.len()];
    for &[(start, size, index), (next_start, ..)] in extents.array_windows() {
        overlaps[index] = size > next_start - start;
    }
    Ok(overlaps)
}

/// Opening a named pipe would wait for ever.
pub(super) fn open_regular(path: &Path) -> io::Result<BufReader<File>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path).map(BufReader::new)
}
