//! Why a map was refused.

use std::fmt;

use crate::Lump;
use crate::limits::Limit;

/// Why a map was refused. It prints as one line that names the lump, the record and the fault.
///
/// Text from the file appears quoted, with control codes escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    lump: Option<Lump>,
    record: Option<usize>,
    fault: Fault,
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file is not a map, or is one of another engine.
    Unsupported,
    /// The file is cut short or contradicts itself.
    Corrupt,
    /// The file passes one of the [`Limits`](crate::Limits). To read it, raise that one and use
    /// [`Map::parse_with_limits`](crate::Map::parse_with_limits).
    TooLarge,
}

impl Error {
    /// The class of the fault.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match self.fault {
            Fault::NotAMap | Fault::OtherEngine(_) | Fault::UnknownVersion { .. } => {
                ErrorKind::Unsupported
            }
            Fault::OverLimit { .. } => ErrorKind::TooLarge,
            _ => ErrorKind::Corrupt,
        }
    }

    /// The lump at fault, unless the header is.
    #[must_use]
    pub fn lump(&self) -> Option<Lump> {
        self.lump
    }

    /// The index of the record at fault, unless the lump as a whole is.
    #[must_use]
    pub fn record(&self) -> Option<usize> {
        self.record
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lump, self.record) {
            (Some(lump), Some(record)) => write!(f, "{lump} lump, record {record}: ")?,
            (Some(lump), None) => write!(f, "{lump} lump: ")?,
            (None, _) => {}
        }
        self.fault.fmt(f)
    }
}

impl std::error::Error for Error {}

/// What is wrong, apart from where. Numbers are signed, as the file means them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("not a Quake 3 map: it does not start with IBSP, RBSP or FBSP")]
    NotAMap,
    #[error("this is {0}, not a Quake 3 map")]
    OtherEngine(&'static str),
    #[error(
        "{magic} version {version} is not supported: only IBSP 46 and 47, RBSP 1 and FBSP 1 are"
    )]
    UnknownVersion { magic: &'static str, version: i32 },
    #[error("the file ends inside its header, after {0} bytes")]
    ShortHeader(usize),
    #[error("its {length} bytes at offset {offset} do not fit in the file's {file_length}")]
    OutsideFile {
        offset: i32,
        length: i32,
        file_length: usize,
    },
    #[error("it and the lumps before it have more than the file's {0} bytes: they overlap")]
    Overlap(usize),
    #[error("its {length} bytes are not a whole number of {record_size}-byte records")]
    PartialRecord { length: usize, record_size: usize },
    #[error("{what} {index} is out of range: there are {available}")]
    BadIndex {
        what: &'static str,
        index: i32,
        available: usize,
    },
    #[error("its {count} {what} from {first} are out of range: there are {available}")]
    BadSpan {
        what: &'static str,
        first: i32,
        count: i32,
        available: usize,
    },
    #[error("its {0} is NaN, infinite or beyond 1e18")]
    BadNumber(&'static str),
    #[error("it is empty, so the map has no world")]
    NoWorld,
    #[error("its child, node {0}, is reached twice: the nodes do not form a tree")]
    NotATree(u32),
    #[error("{0} is not a face type")]
    BadFaceType(i32),
    #[error("its {0} mesh indices are not a whole number of triangles")]
    PartialTriangle(u32),
    #[error("a patch's sides must be odd and at least 3, not {width} x {height}")]
    BadPatchSides { width: i32, height: i32 },
    #[error("its size needs {needed} vertices, but it has {count}")]
    WrongVertexCount { needed: u64, count: u32 },
    #[error("its {0} bytes are too few for its two counts")]
    ShortVis(usize),
    #[error("{clusters} clusters do not fit in rows of {row_size} bytes, {available} bytes in all")]
    BadVisSize {
        clusters: i32,
        row_size: i32,
        available: usize,
    },
    #[error(transparent)]
    Syntax(#[from] crate::tokens::SyntaxError),
    #[error("more than the limit of {allowed} {}", limit.unit())]
    OverLimit { limit: Limit, allowed: u64 },
}

impl Fault {
    pub(crate) fn in_header(self) -> Error {
        Error {
            lump: None,
            record: None,
            fault: self,
        }
    }

    pub(crate) fn in_lump(self, lump: Lump) -> Error {
        Error {
            lump: Some(lump),
            record: None,
            fault: self,
        }
    }

    pub(crate) fn in_record(self, lump: Lump, record: usize) -> Error {
        Error {
            lump: Some(lump),
            record: Some(record),
            fault: self,
        }
    }
}
