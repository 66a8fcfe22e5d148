//! BVH, retargeted and measured.
#![no_main]

use clipwright_fuzz::{add, answers, save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    save("in.bvh", bytes);
    match bytes.len() % 4 {
        0 => answers(clipwright::inspect(&["in.bvh"], &Default::default())),
        choice => add("knight.rest.glb", "in.bvh", choice),
    }
});
