//! GLB and glTF, as the character and as the source.
#![no_main]

use clipwright::{
    CheckOptions, Engine, EquipOptions, ExportOptions, GraftOptions, InspectOptions, RideOptions,
    SheetOptions,
};
use clipwright_fuzz::{add, answers, choice, save};

/// A mutation that lengthens the JSON would only ever meet the check of the chunk's length, so most are mended.
fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    let bin = bytes.windows(4).position(|word| word == b"BIN\0")?;
    let (json, data) = (bytes.get(20..bin.checked_sub(4)?)?, &bytes[bin + 4..]);
    let (padded, word) = (json.len().next_multiple_of(4), |number: usize| (number as u32).to_le_bytes());
    let head = [*b"glTF", word(2), word(28 + padded + data.len()), word(padded), *b"JSON"].concat();
    Some([&head, json, &b"   "[..padded - json.len()], &word(data.len()), b"BIN\0", data].concat())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choice = choice(bytes);
    let mended = mended(bytes).filter(|_| bytes.starts_with(b"glTF") && !choice.is_multiple_of(7));
    save("in.glb", mended.as_deref().unwrap_or(bytes));
    match choice % 13 {
        0..=2 => add("in.glb", "in.glb", choice),
        3 => add("in.glb", "short.bvh", choice),
        4 => add("short.bvh", "in.glb", choice),
        5 => {
            let mut options = GraftOptions::default();
            (options.output.force, options.output.replace) = (true, true);
            answers(clipwright::graft("in.glb", &["in.glb"], "out.glb", &options));
        }
        6 => {
            let mut options = CheckOptions::default();
            options.prove = choice.is_multiple_of(4);
            answers(clipwright::check("in.glb", &options));
        }
        7 => answers(clipwright::inspect(&["in.glb"], &InspectOptions::default())),
        8 => {
            let mut options = SheetOptions::default();
            (options.force, options.poses, options.size) = (true, Some(2), Some(64));
            answers(clipwright::sheet(&["in.glb"], "out.png", &options));
        }
        9 => {
            let mut options = EquipOptions::default();
            options.force = true;
            answers(clipwright::equip("squire.rest.glb", &["in.glb=>rightHand"], "out.glb", &options));
            answers(clipwright::equip("in.glb", &["shield.glb=>leftHand"], "out.glb", &options));
        }
        10 => add("in.glb", "hound.glb::trot", choice),
        11 => {
            let mut options = RideOptions::default();
            options.output.force = true;
            answers(clipwright::ride("knight.rest.glb", "in.glb", "out.glb", &options));
        }
        _ => {
            let mut options = ExportOptions::default();
            options.force = true;
            answers(clipwright::export("in.glb", "out.glb", Engine::Godot, &options));
            answers(clipwright::export("in.glb", "out.vrma", Engine::Vrm, &options));
            answers(clipwright::export("in.glb", "out.fbx", Engine::Unreal, &options));
        }
    }
});
