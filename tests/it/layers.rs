//! The crate's top-level modules form layers, as docs/architecture.md lists them.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those before it.
const LAYERS: [&str; 14] = [
    "error", "rig", "measure", "body", "solve", "motion", "equip", "sound", "render", "formats", "checks",
    "samples", "jobs", "cli",
];

/// Without the tests, which may use anything.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.file_stem().is_some_and(|stem| stem != "tests"));
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The layers that `code` names after `crate::`, also through the names that `root` exports.
fn used(code: &str, root: &str) -> Vec<usize> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code =
        code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => {
            list.split(';').next().unwrap().split(',').filter_map(|item| words(item).next()).collect()
        }
        None => Vec::from_iter(words(rest).next()),
    });
    let layer = |name: &str| LAYERS.iter().position(|&layer| layer == name);
    let exports = || root.split("pub use ").skip(1).filter_map(|export| export.split(';').next());
    let home = |name: &str| words(exports().find(|export| words(export).any(|word| word == name))?).next();
    names.filter_map(|name| layer(name).or_else(|| layer(home(name)?))).collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let (src, root) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), include_str!("../../src/lib.rs"));
    assert_eq!(used("use crate::{Error, add};\nuse crate::rig::Clip;", root), [0, 12, 1]);
    let mut upward = Vec::new();
    for file in sources(&src).into_iter().filter(|file| file.parent() != Some(&src)) {
        let module = file.strip_prefix(&src).unwrap().iter().next().unwrap();
        let own = LAYERS.iter().position(|&layer| layer == module).expect("every folder of src is a layer");
        let above = used(&fs::read_to_string(&file).unwrap(), root).into_iter().filter(|&layer| layer > own);
        upward.extend(above.map(|layer| format!("{} uses {}", file.display(), LAYERS[layer])));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
