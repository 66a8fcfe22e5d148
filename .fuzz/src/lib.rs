//! What the fuzz targets share. They call the public jobs on files in the working folder, which `.fuzz/run` fills.
//! An error is a right answer; a panic, a hang or a memory blow-up is a finding.

use std::sync::Once;

use clipwright::{AddOptions, Result, RootMotion};

/// Writes the input where a job can read it.
pub fn save(name: &str, bytes: &[u8]) {
    static ONE_THREAD: Once = Once::new();
    // Coverage from one thread is the same each time.
    ONE_THREAD.call_once(|| {
        let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    });
    std::fs::write(name, bytes).expect("the working folder is writable");
}

/// A number that any change of the input changes, to pick a job by.
pub fn choice(bytes: &[u8]) -> usize {
    bytes.iter().map(|&byte| usize::from(byte)).sum()
}

/// Retargets, with options that `choice` picks.
pub fn add(character: &str, clips: &str, choice: usize) {
    let mut options = AddOptions::default();
    (options.output.force, options.output.replace) = (true, true);
    options.root = [RootMotion::Keep, RootMotion::InPlace, RootMotion::Extract][choice % 3];
    options.output.compress = choice % 11 < 4;
    answers(clipwright::add(
        character,
        &[clips],
        if choice % 11 == 4 { "out.vrma" } else { "out.glb" },
        &options,
    ));
}

/// Every error must give a cause and a way out.
pub fn answers<T>(result: Result<T>) {
    if let Err(error) = result {
        assert!(!error.cause().is_empty() && !error.help().is_empty(), "{error:?}");
    }
}
