//! BVH, retargeted and measured.
#![no_main]

use clipwright_fuzz::{add, answers, choice, save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    save("in.bvh", bytes);
    let choice = choice(bytes);
    // A character with no mesh is many times as quick.
    match choice % 8 {
        0 => answers(clipwright::inspect(&["in.bvh"], &Default::default())),
        1 => add("knight.rest.glb", "in.bvh", choice),
        2 => add("in.bvh", "short.bvh", choice),
        _ => add("short.bvh", "in.bvh", choice),
    }
});
