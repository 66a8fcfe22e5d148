//! Clip arguments: `FILE[::CLIP][=>NAME]`.
#![no_main]

use clipwright_fuzz::{add, save};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The run stays inside its own folder.
    if !text.contains("..") && !text.trim_start().starts_with(['/', '\\']) {
        save("spec.txt", text.as_bytes());
        add("short.bvh", text, text.len());
    }
});
