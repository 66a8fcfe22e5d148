//! Tells a caller how far a job has come.

use std::fmt;
use std::sync::Arc;

/// A listener for a job's progress. The default does nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(usize, usize) + Send + Sync>>);

impl Progress {
    /// `listener` gets the number of clips done and their total, from any thread.
    ///
    /// ```
    /// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
    /// let (sender, told) = std::sync::mpsc::channel();
    /// let mut options = clipwright::AddOptions::default();
    /// options.progress = clipwright::Progress::new(move |done, total| sender.send((done, total)).unwrap());
    /// clipwright::add("knight.rest.glb", &["moves.glb::idle"], "hero.glb", &options)?;
    /// assert_eq!(told.try_iter().last(), Some((1, 1)));
    /// # Ok::<(), clipwright::Error>(())
    /// ```
    pub fn new(listener: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn tell(&self, done: usize, total: usize) {
        if let Some(listener) = &self.0 {
            listener(done, total);
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
