//! The rows of a [`Text`](super::text::Text) that are not blank, with their line numbers.

use std::borrow::Cow;
use std::io::{self, Read};

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::error::{Error, Fault};
use super::text;

pub(super) const MAX_ROW_BYTES: u64 = 1 << 20;
pub(super) const MAX_LINES: u64 = 20_000_000;

#[derive(Clone)]
pub(super) struct Row {
    /// Where the row starts, counted from 1.
    pub(super) line: u64,
    /// A later one, if a quoted cell holds line breaks.
    pub(super) last_line: u64,
    record: ByteRecord,
}

impl Row {
    /// The number of cells, empty ones included.
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// The number of cells up to the last one that is not empty.
    pub(super) fn width(&self) -> usize {
        (0..self.len())
            .rfind(|&place| !self.cell(place).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// A cell without its padding; empty past the end of the row.
    pub(super) fn cell(&self, place: usize) -> Cow<'_, str> {
        match text::decode(self.record.get(place).unwrap_or_default()) {
            Cow::Borrowed(cell) => unpadded(cell).into(),
            Cow::Owned(cell) => unpadded(&cell).to_owned().into(),
        }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|place| self.cell(place))
    }

    pub(super) fn padded_cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.record.iter().map(text::decode)
    }
}

/// The parser leaves the quotation marks on a cell that has a space before them.
pub(super) fn unpadded(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"')
}

pub(super) struct Rows<R> {
    reader: Reader<Ration<R>>,
    record: ByteRecord,
}

impl<R: Read> Rows<R> {
    pub(super) fn new(text: R, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(Ration {
                text: text.take(0),
                ran_out: false,
            });
        Self {
            reader,
            record: ByteRecord::new(),
        }
    }

    /// The next row, blank or not.
    fn read_row(&mut self) -> Result<Option<Row>, Error> {
        let line_before = self.reader.position().line();
        self.reader.get_mut().text.set_limit(MAX_ROW_BYTES);
        let found = self
            .reader
            .read_byte_record(&mut self.record)
            .map_err(io::Error::from)?;

        // The parser skips empty lines unseen, so count back from where the row ended.
        let Ration { text, ran_out } = self.reader.get_ref();
        let breaks = self
            .record
            .as_slice()
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        let last_line = self.reader.position().line() - u64::from(!ran_out);
        let line = last_line - breaks as u64;
        match (found, ran_out) {
            (_, true) if text.limit() == 0 => Err(Fault::RowTooLong.at(line_before)),
            // Every line has an end, so only an open quote keeps a row going to the file's.
            (true, true) => Err(Fault::UnclosedQuote.at(line)),
            (true, false) if line > MAX_LINES => Err(Fault::TooManyLines.at(line)),
            (true, false) => Ok(Some(Row {
                line,
                last_line,
                record: self.record.clone(),
            })),
            (false, _) => Ok(None),
        }
    }
}

impl<R: Read> Iterator for Rows<R> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        std::iter::from_fn(|| self.read_row().transpose())
            .find(|row| !row.as_ref().is_ok_and(|row| row.width() == 0))
    }
}

/// Hands the parser only so many bytes for each row, as it would buffer a row of any length.
struct Ration<R> {
    text: io::Take<R>,
    /// The parser asked for more than the ration, or the text, had left.
    ran_out: bool,
}

impl<R: Read> Read for Ration<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.text.read(buffer)?;
        self.ran_out = len == 0;
        Ok(len)
    }
}
