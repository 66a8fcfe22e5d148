//! BVH, retargeted and measured.
#![no_main]

use clipwright_fuzz::{add, answers, save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    save("in.bvh", bytes);
    // A character with no mesh is many times as quick.
    match bytes.len() % 8 {
        0 => answers(clipwright::inspect(&["in.bvh"], &Default::default())),
        1 => add("knight.rest.glb", "in.bvh", bytes.len()),
        2 => add("in.bvh", "short.bvh", bytes.len()),
        choice => add("short.bvh", "in.bvh", choice),
    }
});
