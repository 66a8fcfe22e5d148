//! Where results and errors go.

use std::io::ErrorKind;

use serde::Serialize;

use super::{GLOBAL, terminal};
use crate::Error;

#[derive(clap::Args)]
pub(super) struct Console {
    /// Print one JSON document instead of text
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    /// Replace an output that exists
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub force: bool,
}

impl Console {
    /// Prints a job's report as JSON, or as the lines that `text` makes of it.
    pub fn report<R: Serialize>(&self, report: &R, text: impl FnOnce(&R) -> Vec<String>) {
        let output = if self.json {
            serde_json::to_string_pretty(report).unwrap_or_default()
        } else {
            printable(&text(report).join("\n"))
        };
        print((output + "\n").as_bytes());
    }

    pub fn error(&self, error: &Error) {
        terminal::write_error(&format!("error: {}\n", printable(&error.to_string())));
        if self.json {
            let fields = |error: &Error| {
                let file = error.file().map(|file| file.to_string_lossy());
                serde_json::json!({ "file": file, "cause": error.cause(), "help": error.help() })
            };
            let (mut fields, others) = (fields(error), error.others().iter().map(fields));
            fields["others"] = others.collect();
            self.report(&serde_json::json!({ "error": fields }), |_| Vec::new());
        }
    }
}

/// A closed pipe is no failure: the job is done, and the reader has what it wanted. A full disk is one.
pub(super) fn print(bytes: &[u8]) {
    if let Err(error) = terminal::write_out(bytes)
        && error.kind() != ErrorKind::BrokenPipe
    {
        let error = Error::new(format!("the result cannot be printed: {error}"), "send it somewhere else");
        terminal::write_error(&format!("error: {error}\n"));
        terminal::exit(2);
    }
}

/// Names come from users' files, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Rows as lines, with each column as wide as its longest cell.
pub(super) fn table(rows: &[Vec<String>]) -> Vec<String> {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|c| c.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}"));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(super) fn notes(notes: &[String]) -> impl Iterator<Item = String> {
    notes.iter().map(|note| format!("note: {note}"))
}

/// `1 clip`, `2 clips`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
