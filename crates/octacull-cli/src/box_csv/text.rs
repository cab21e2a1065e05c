//! A file's bytes as text with one kind of line end.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::WINDOWS_1252;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const MAX_TEXT_BYTES: u64 = 4 << 30;

/// Drops a byte-order mark, turns UTF-16 into UTF-8, and ends every line, the last included, with
/// `\n` alone: the only line end that the `csv` crate counts.
pub(super) struct Text<R> {
    decoder: DecodeReaderBytes<R, Vec<u8>>,
    bytes_read: u64,
    previous: u8,
}

impl<R: Read> Text<R> {
    pub(super) fn new(file: R) -> Self {
        let decoder = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file);
        Self {
            decoder,
            bytes_read: 0,
            previous: b'\n',
        }
    }

    /// Rewrites CR and CRLF in place, and returns the new length.
    fn unify_line_ends(&mut self, chunk: &mut [u8]) -> usize {
        let mut len = 0;
        for index in 0..chunk.len() {
            let byte = chunk[index];
            if (self.previous, byte) != (b'\r', b'\n') {
                chunk[len] = if byte == b'\r' { b'\n' } else { byte };
                len += 1;
            }
            self.previous = byte;
        }
        len
    }
}

impl<R: Read> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A chunk may be just the second half of a CRLF, and returning 0 would mean the end.
        while !buffer.is_empty() {
            let mut len = self.decoder.read(buffer)?;
            if len == 0 {
                if self.previous == b'\n' {
                    break;
                }
                (buffer[0], len) = (b'\n', 1);
            }
            self.bytes_read += len as u64;
            if self.bytes_read > MAX_TEXT_BYTES {
                let limit = MAX_TEXT_BYTES >> 30;
                return Err(invalid(format!(
                    "the file is larger than the limit of {limit} GiB"
                )));
            }
            if buffer[..len].contains(&0) {
                return Err(invalid("not CSV text: the file holds NUL bytes".into()));
            }
            match self.unify_line_ends(&mut buffer[..len]) {
                0 => {}
                len => return Ok(len),
            }
        }
        Ok(0)
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// UTF-8, or else what Western Excel saves as plain "CSV". The two agree on digits and
/// separators, so the choice can wait until a cell is needed.
pub(super) fn decode(cell: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(cell) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(cell).0,
    }
}
