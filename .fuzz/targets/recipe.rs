//! Recipes, and the move, rig, map and criteria files that they name.
#![no_main]

use clipwright::BuildOptions;
use clipwright_fuzz::{answers, save};

/// The first line of an input that is not itself the recipe, with a recipe that reads it.
const NAMED: [(&str, &str); 4] = [
    ("# move", "characters.k = 'knight.rest.glb'\nclips.m = { move = 'in.toml', over = 'short.bvh' }"),
    ("# rig", "characters.r = { file = 'robot.rest.glb', rig = 'in.toml' }\nclips.m = 'short.bvh'"),
    ("# map", "characters.k = { file = 'knight.rest.glb', map = 'in.toml' }\nclips.m = 'short.bvh'"),
    ("# criteria", "criteria = 'in.toml'\ncharacters.k = 'knight.rest.glb'\nclips.m = 'short.bvh'"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A recipe says where to write, and the run must stay inside its own folder.
    if bytes.iter().any(|byte| b"/\\\0".contains(byte)) || bytes.windows(2).any(|pair| pair == b"..") {
        return;
    }
    let named = NAMED.iter().find(|(line, _)| bytes.starts_with(line.as_bytes()));
    save("in.toml", bytes);
    save("clipwright.toml", named.map_or(bytes, |(_, recipe)| recipe.as_bytes()));
    answers(clipwright::build("clipwright.toml", &BuildOptions::default()));
});
