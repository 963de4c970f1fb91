//! Input text, and places in it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::{Problem, ProblemKind, limits};

/// The decoded text of one file, under the name that messages give it.
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    pub fn open(path: &Path) -> Result<Arc<Self>, Problem> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Problem::unreadable(&name, &error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size > limits::FILE_BYTES as u64 {
            return Err(too_large(&name));
        }
        Self::decode(name, file, size as usize)
    }

    /// Room that is never written to costs nothing, while a buffer that doubles is held twice over.
    pub fn stdin() -> Result<Arc<Self>, Problem> {
        Self::decode("<stdin>".to_owned(), std::io::stdin().lock(), limits::FILE_BYTES)
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn from_reader(name: impl Into<String>, reader: impl Read) -> Result<Arc<Self>, Problem> {
        Self::decode(name.into(), reader, 0)
    }

    fn decode(name: String, reader: impl Read, expected_size: usize) -> Result<Arc<Self>, Problem> {
        let mut bytes = Vec::with_capacity(expected_size + 1);
        let mut bounded = reader.take(limits::FILE_BYTES as u64 + 1);
        bounded.read_to_end(&mut bytes).map_err(|error| Problem::unreadable(&name, &error))?;
        if bytes.len() > limits::FILE_BYTES {
            return Err(too_large(&name));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(name, text);
        let first_bad = if malformed { source.text.find('\u{fffd}') } else { source.text.find('\0') };
        match first_bad {
            None => Ok(source),
            Some(offset) => Err(Problem::new(ProblemKind::Syntax, "the text is not UTF-8")
                .with_help("save the file as UTF-8")
                .at(Location::new(&source, Span::new(offset, offset)))),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset, both counted from 1; columns count characters.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let column = self.text[self.line_range(line).start..offset].chars().count() + 1;
        Position { line, column }
    }

    /// The bytes of a line, counted from 1, without its line ending. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line.saturating_sub(1));
        let content = self.text[start..start_of(line).max(start)].trim_end_matches(['\r', '\n']);
        start..start + content.len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

// The text may hold Secrets, so it stays out of debug output.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}

fn too_large(name: &str) -> Problem {
    let message = format!("{name} is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
    Problem::new(ProblemKind::Limit, message).with_help("split it into several files")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The span of what was made, not read.
    pub const NONE: Self = Self { start: u32::MAX, end: u32::MAX };

    pub fn new(start: usize, end: usize) -> Self {
        match (u32::try_from(start), u32::try_from(end.max(start))) {
            (Ok(start), Ok(end)) => Self { start, end },
            _ => Self::NONE,
        }
    }

    pub fn range(self) -> Option<Range<usize>> {
        (self != Self::NONE).then_some(self.start as usize..self.end as usize)
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }

    /// Moves both ends with `place`.
    pub(crate) fn map(self, place: impl Fn(usize) -> usize) -> Self {
        self.range().map_or(Self::NONE, |range| Self::new(place(range.start), place(range.end)))
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::NONE
    }
}

/// A span together with its source. Displays as `file:line:column`.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Location {
    pub fn new(source: &Arc<Source>, span: Span) -> Self {
        Self { source: Arc::clone(source), span }
    }

    pub fn file(&self) -> &str {
        self.source.name()
    }

    /// The span's bytes, always inside the text and on character boundaries.
    pub fn range(&self) -> Range<usize> {
        let text = self.source.text();
        let range = self.span.range().unwrap_or_default();
        text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end)
    }

    pub fn position(&self) -> Position {
        self.source.position(self.range().start)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position();
        write!(f, "{}:{line}:{column}", self.file())
    }
}
