//! BVH text to nodes and a table of numbers.

use std::ops::Range;

use glam::Vec3;

use crate::rig::{Node, Property, Transform};
use crate::{Error, Result};

/// Joints and End Sites. A full body with hands and a face has about 300.
const MAX_NODES: usize = 4096;
/// A larger number is a damaged one, and its square would not fit an `f32`.
const MAX_NUMBER: f32 = 1e12;
const AGAIN: &str = "download or export the file again";

/// What one number of a frame means, with its axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Column {
    Position(usize),
    /// Degrees. A joint's rotations multiply in the order of their columns.
    Rotation(usize),
    Scale(usize),
}

impl Column {
    fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let (axis, kind) = word.split_at_checked(1)?;
        let axis = "xyz".find(axis)?;
        match kind {
            "position" => Some(Self::Position(axis)),
            "rotation" => Some(Self::Rotation(axis)),
            "scale" => Some(Self::Scale(axis)),
            _ => None,
        }
    }

    pub fn property(self) -> Property {
        match self {
            Self::Position(_) => Property::Translation,
            Self::Rotation(_) => Property::Rotation,
            Self::Scale(_) => Property::Scale,
        }
    }
}

#[derive(Default)]
pub(super) struct Table {
    pub frames: usize,
    /// Seconds.
    pub frame_time: f64,
    columns: Vec<Column>,
    /// Each node's columns.
    spans: Vec<Range<usize>>,
    /// Frame after frame.
    values: Vec<f32>,
}

impl Table {
    pub fn cells(&self, node: usize, frame: usize) -> impl Iterator<Item = (Column, f32)> {
        let row = &self.values[frame * self.columns.len()..];
        self.spans[node].clone().map(move |column| (self.columns[column], row[column]))
    }
}

pub(super) fn parse(text: &str) -> Result<(Vec<Node>, Table)> {
    // DOS tools end a file with Ctrl-Z, and some writers pad it with zeros.
    let text = text.trim_end_matches(['\0', '\x1a']);
    // Text pasted from a web page has no-break spaces.
    let text: &str = if text.is_ascii() { text } else { &text.replace('\u{a0}', " ") };
    let mut reader = Reader { text, rest: text };
    let mut table = Table::default();
    let nodes = reader.hierarchy(&mut table)?;
    reader.motion(&mut table)?;
    Ok((nodes, table))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Reads up to and including `MOTION`.
    fn hierarchy(&mut self, table: &mut Table) -> Result<Vec<Node>> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut open: Option<usize> = None;
        loop {
            let word = self.word();
            match (word.to_ascii_uppercase().as_str(), open) {
                ("HIERARCHY", None) => {}
                ("MOTION", None) if !nodes.is_empty() => return Ok(nodes),
                (keyword @ "ROOT", _) | (keyword @ ("JOINT" | "END"), Some(_)) => {
                    if nodes.len() == MAX_NODES {
                        let cause =
                            format!("the skeleton has more than {MAX_NODES} joints, which is the limit");
                        return Err(Error::new(cause, "export one character's skeleton on its own"));
                    }
                    let (is_joint, name) = (keyword != "END", self.name());
                    let name = match open {
                        Some(parent) if !is_joint => format!("{}_end", nodes[parent].name),
                        _ => name.to_owned(),
                    };
                    self.expect("{")?;
                    nodes.push(Node { name, parent: open, rest: Transform::IDENTITY, is_joint });
                    table.spans.push(0..0);
                    open = Some(nodes.len() - 1);
                }
                ("OFFSET", Some(node)) => {
                    nodes[node].rest.translation = Vec3::new(self.number()?, self.number()?, self.number()?);
                }
                ("CHANNELS", Some(node)) => {
                    let start = table.columns.len();
                    for _ in 0..self.parsed("a count of channels", |word| word.parse::<u8>().ok())? {
                        table.columns.push(self.parsed("a channel such as Xrotation", Column::parse)?);
                    }
                    table.spans[node] = start..table.columns.len();
                }
                ("}", Some(node)) => open = nodes[node].parent,
                (_, Some(_)) => return Err(self.unexpected(word, "JOINT, OFFSET, CHANNELS, End Site or `}`")),
                (_, None) => return Err(self.unexpected(word, "ROOT or MOTION")),
            }
        }
    }

    fn motion(&mut self, table: &mut Table) -> Result<()> {
        self.expect("Frames")?;
        let declared = self.parsed("a count of frames", |word| word.parse::<usize>().ok())?;
        self.expect("Frame")?;
        self.expect("Time")?;
        let seconds =
            |word: &str| number(word).filter(|&time| time >= 1e-4 || (declared <= 1 && time >= 0.0));
        table.frame_time = exact_frame_time(self.parsed("the seconds per frame, 0.0001 or more", seconds)?);

        let width = table.columns.len();
        let mut rows = 0;
        let mut odd_row = None;
        for line in self.rest.lines() {
            let start = table.values.len();
            for word in line.split_ascii_whitespace().take_while(|word| !is_comment(word)) {
                let value = number(word).ok_or_else(|| self.unexpected(word, "a finite number"))?;
                table.values.push(value);
            }
            let count = table.values.len() - start;
            rows += usize::from(count > 0);
            odd_row = odd_row.or((count > 0 && count != width).then_some((line, count, rows)));
        }
        table.frames = table.values.len().checked_div(width).unwrap_or(0);
        // Some writers wrap a frame over several lines, and many count the frames one off.
        let wrapped =
            table.frames * width == table.values.len() && table.frames == declared && rows != declared;
        let frames = table.frames;
        match odd_row.filter(|_| !wrapped) {
            Some((line, count, row)) if row < rows || count > width => Err(Error::new(
                format!(
                    "line {} has {count} numbers, but the joints have {width} channels",
                    self.line_of(line)
                ),
                "put one frame on each line, with spaces between its numbers, or export the file again",
            )),
            None if frames + 1 >= declared || width == 0 => Ok(()),
            _ => Err(Error::new(
                format!("the file is cut short: it holds {frames} of {declared} frames"),
                AGAIN,
            )),
        }
    }

    /// Empty at the end of the text.
    fn word(&mut self) -> &'a str {
        let gap = |c: char| c.is_whitespace() || c == ':';
        self.rest = self.rest.trim_start_matches(gap);
        while is_comment(self.rest) {
            self.take(self.rest.find('\n'));
            self.rest = self.rest.trim_start_matches(gap);
        }
        self.take(self.rest.find(|c| gap(c) || c == '{' || c == '}').map(|end| end.max(1)))
    }

    /// A name may hold spaces and colons.
    fn name(&mut self) -> &'a str {
        self.take(self.rest.find(['{', '\n'])).trim()
    }

    fn take(&mut self, end: Option<usize>) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        taken
    }

    fn parsed<T>(&mut self, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let word = self.word();
        parse(word).ok_or_else(|| self.unexpected(word, expected))
    }

    fn expect(&mut self, keyword: &str) -> Result<()> {
        self.parsed(&format!("`{keyword}`"), |word| word.eq_ignore_ascii_case(keyword).then_some(()))
    }

    fn number(&mut self) -> Result<f32> {
        self.parsed("a finite number", number)
    }

    /// Where `part`, a slice of the text, starts.
    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr() as usize - self.text.as_ptr() as usize
    }

    fn line_of(&self, part: &str) -> usize {
        self.text[..self.offset_of(part)].matches('\n').count() + 1
    }

    fn unexpected(&self, word: &str, expected: &str) -> Error {
        if self.offset_of(word) + word.len() == self.text.len() {
            return Error::new(format!("the file is cut short: it ends where {expected} should be"), AGAIN);
        }
        let cause = format!("line {} has `{word:.40}` where {expected} should be", self.line_of(word));
        Error::new(cause, "correct that line, or export the file again")
    }
}

fn is_comment(text: &str) -> bool {
    text.starts_with(['#', ';']) || text.starts_with("//")
}

/// Takes a decimal comma too.
fn number(word: &str) -> Option<f32> {
    let value = word.parse::<f32>().or_else(|_| word.trim_end_matches(',').replacen(',', ".", 1).parse());
    value.ok().filter(|value| value.abs() < MAX_NUMBER)
}

/// `0.0083333` means 1/120 s. A frame time of 0, which only a single pose may have, becomes 1/30 s.
fn exact_frame_time(written: f32) -> f64 {
    let written = if written > 0.0 { f64::from(written) } else { 1.0 / 30.0 };
    let whole_rate = written.recip().round().recip();
    if (whole_rate - written).abs() < 1e-7 { whole_rate } else { written }
}
