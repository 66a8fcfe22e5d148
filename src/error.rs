//! The one error type: which file, what is wrong, and the way out.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of every job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad usage or bad input. A job that returns one has written nothing.
///
/// ```
/// let error = clipwright::inspect(&["lost.glb"], &Default::default()).unwrap_err();
/// assert_eq!(error.file(), Some("lost.glb".as_ref()));
/// eprintln!("{}. To mend it: {}", error.cause(), error.help());
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    file: Option<PathBuf>,
    cause: String,
    help: String,
    kind: Kind,
    others: Vec<Error>,
}

/// What code may branch on, since the wording of a message is free to change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Other,
    /// No such file, and nothing suggests which one was meant.
    Missing,
    /// The output exists, and may be replaced by force.
    OutputExists,
    /// One name was given to several clips.
    SeveralClips,
    /// A file has no clip, or none of the name that is asked for.
    NoClip,
    /// A clip's keys are invalid, in a file that is otherwise whole.
    BrokenKeys,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { file: None, cause: cause.into(), help: help.into(), kind: Kind::Other, others: Vec::new() }
    }

    /// Fails with all of `errors` at once, each told once, if there are any.
    pub(crate) fn all(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut distinct = Vec::new();
        for mut error in errors {
            let others = std::mem::take(&mut error.others);
            for error in [error].into_iter().chain(others) {
                distinct.extend((!distinct.contains(&error)).then_some(error));
            }
        }
        let mut all = distinct.into_iter();
        all.next().map_or(Ok(()), |first| Err(Self { others: all.collect(), ..first }))
    }

    pub(crate) fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    /// Names the file, unless a more specific one is named already.
    pub(crate) fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().to_owned());
        Self { others: self.others.into_iter().map(|other| other.in_file(file.as_ref())).collect(), ..self }
    }

    /// The file at fault, where there is one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// What else was found to be wrong at the same time, as in a recipe with several mistakes.
    pub fn others(&self) -> &[Error] {
        &self.others
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        write!(f, "{}\n  help: {}", self.cause, self.help)?;
        self.others.iter().try_for_each(|other| write!(f, "\nerror: {other}"))
    }
}

impl std::error::Error for Error {}

/// The name that `typed` is likeliest to be a slip for.
pub(crate) fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&typed, &name) + if name.contains(&typed) { 0.5 } else { 0.0 }
    };
    let scored = names.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.5);
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}
