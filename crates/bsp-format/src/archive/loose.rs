//! Loose files in a game folder, found as if the disk ignored case.
//!
//! Names are only ever matched against a folder's entries, never joined to a path, so `..` in a
//! texture's name leads nowhere. Each folder is listed once, and only when a look-up enters it: the
//! game folder may be someone's whole home.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Ends cycles of links. Games keep maps at most one folder deep, as in `maps/mp/`.
const DEEPEST_LISTING: usize = 3;

/// The game folder, or a file or folder below it.
pub(super) struct Loose {
    /// Its path in the game, in the disk's case.
    pub(super) name: String,
    pub(super) path: PathBuf,
    children: OnceLock<Vec<Self>>,
}

impl Loose {
    pub(super) fn game_folder(path: &Path) -> io::Result<Self> {
        let root = Self::new(String::new(), path.to_owned());
        let children = root.read_children()?;
        Ok(root.holding(children))
    }

    /// An imaginary game folder that has this file in `maps/`, and nothing else.
    pub(super) fn lone_map(path: &Path) -> Self {
        let spelled = path.to_string_lossy();
        let file_name = spelled.rsplit(['/', '\\']).next().unwrap_or_default();
        let map = Self::new(format!("maps/{file_name}"), path.to_owned());
        let around =
            |child, name: &str| Self::new(name.into(), PathBuf::new()).holding(vec![child]);
        around(around(map, "maps"), "")
    }

    /// A folder's entries, sorted as the engine sorts pk3 files; none if it cannot be read.
    pub(super) fn children(&self) -> &[Self] {
        self.children
            .get_or_init(|| self.read_children().unwrap_or_default())
    }

    /// The file at a folded path.
    pub(super) fn find(&self, path: &str) -> Option<&Self> {
        self.spellings(path)
            .into_iter()
            .find(|found| found.path.is_file())
    }

    /// The files in and below the folder at a folded path.
    pub(super) fn list(&self, folder: &str) -> Vec<&Self> {
        let mut files = Vec::new();
        let mut level = self.spellings(folder);
        for _ in 0..DEEPEST_LISTING {
            let children = distinct(level).into_iter().flat_map(Self::children);
            let (found, folders): (Vec<_>, _) = children.partition(|child| child.path.is_file());
            files.extend(found);
            level = folders;
        }
        files
    }

    fn new(name: String, path: PathBuf) -> Self {
        Self {
            name,
            path,
            children: OnceLock::new(),
        }
    }

    fn holding(self, children: Vec<Self>) -> Self {
        Self {
            children: children.into(),
            ..self
        }
    }

    fn read_children(&self) -> io::Result<Vec<Self>> {
        let separator = if self.name.is_empty() { "" } else { "/" };
        let mut children = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let name = format!("{}{separator}{}", self.name, entry.file_name().display());
            children.push(Self::new(name, entry.path()));
        }
        children.sort_by(|a, b| engine_order(&a.name, &b.name).then(a.name.cmp(&b.name)));
        Ok(children)
    }

    /// Everything at a folded path: `Textures` and `textures` may both exist.
    fn spellings(&self, path: &str) -> Vec<&Self> {
        let mut matches = vec![self];
        let slashes = path.match_indices('/').map(|(slash, _)| slash);
        for end in slashes.chain([path.len()]) {
            matches = distinct(matches)
                .into_iter()
                .flat_map(|folder| folder.children_named(&path[..end]))
                .collect();
        }
        matches
    }

    fn children_named(&self, name: &str) -> &[Self] {
        let children = self.children();
        let start = children.partition_point(|child| engine_order(&child.name, name).is_lt());
        let end = children.partition_point(|child| engine_order(&child.name, name).is_le());
        &children[start..end]
    }
}

/// The engine compares in upper case, so `_` sorts after the letters.
fn engine_order(a: &str, b: &str) -> Ordering {
    let [a, b] = [a, b].map(|name| name.bytes().map(|byte| byte.to_ascii_uppercase()));
    a.cmp(b)
}

/// Drops all but the first way into each folder, or links would multiply at every level.
fn distinct(mut folders: Vec<&Loose>) -> Vec<&Loose> {
    if folders.len() > 1 {
        let mut seen = BTreeSet::new();
        folders.retain(|folder| {
            folder
                .path
                .canonicalize()
                .is_ok_and(|real| seen.insert(real))
        });
    }
    folders
}
