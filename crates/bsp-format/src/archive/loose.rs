//! Loose files in a game folder, found as if the disk ignored case.
//!
//! Names are only ever matched against a folder's entries, never joined to a path, so `..` in a
//! texture's name leads nowhere. Nothing is indexed ahead: the folder may be someone's whole home.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// Ends cycles of links. Games keep maps at most one folder deep, as in `maps/mp/`.
const DEEPEST_LISTING: usize = 3;

/// A file or folder below the game folder.
pub(super) struct Loose {
    /// Its path in the game, in the disk's case.
    pub(super) name: String,
    pub(super) path: PathBuf,
}

impl Loose {
    pub(super) fn root(folder: &Path) -> Self {
        Self {
            name: String::new(),
            path: folder.to_owned(),
        }
    }

    /// A folder's entries, sorted as the engine sorts pk3 files.
    pub(super) fn children(&self) -> io::Result<Vec<Self>> {
        let separator = if self.name.is_empty() { "" } else { "/" };
        let mut children = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let name = format!("{}{separator}{}", self.name, entry.file_name().display());
            children.push(Self {
                name,
                path: entry.path(),
            });
        }
        // In upper case, `_` sorts after the letters.
        children.sort_by_cached_key(|child| (child.name.to_ascii_uppercase(), child.name.clone()));
        Ok(children)
    }
}

/// The file at a folded path.
pub(super) fn find(root: &Path, path: &str) -> Option<Loose> {
    spellings(root, path)
        .into_iter()
        .find(|found| found.path.is_file())
}

/// The files in and below the folder at a folded path.
pub(super) fn list(root: &Path, folder: &str) -> Vec<Loose> {
    let mut files = Vec::new();
    let mut level = spellings(root, folder);
    for _ in 0..DEEPEST_LISTING {
        let (found, folders) = children_of(&level).partition(|child| child.path.is_file());
        level = folders;
        files.extend::<Vec<Loose>>(found);
    }
    files
}

/// Everything at a folded path: `Textures` and `textures` may both exist.
fn spellings(root: &Path, path: &str) -> Vec<Loose> {
    let mut matches = vec![Loose::root(root)];
    let ends = path
        .match_indices('/')
        .map(|(slash, _)| slash)
        .chain([path.len()]);
    for end in ends {
        matches = children_of(&matches)
            .filter(|child| child.name.eq_ignore_ascii_case(&path[..end]))
            .collect();
    }
    matches
}

fn children_of(folders: &[Loose]) -> impl Iterator<Item = Loose> {
    folders
        .iter()
        .flat_map(|folder| folder.children().unwrap_or_default())
}
