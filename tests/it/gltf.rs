//! Output files, and what the Khronos validator says of them. `graft` stands for every command that appends.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::common::{Run, clipwright, glb_json, judge};

/// Fails if the Khronos validator finds an error in any of `outputs` that it does not find in `base`.
#[track_caller]
pub fn assert_no_new_errors(base: impl AsRef<Path>, outputs: &[impl AsRef<Path>]) {
    let files = [base.as_ref()].into_iter().chain(outputs.iter().map(AsRef::as_ref));
    let reports: Vec<Vec<String>> = serde_json::from_value(judge("validate.mjs", files)).unwrap();
    for (output, errors) in outputs.iter().zip(&reports[1..]) {
        let new: Vec<_> = errors.iter().filter(|error| !reports[0].contains(error)).collect();
        assert!(new.is_empty(), "{}: {new:#?}", output.as_ref().display());
    }
}

/// Fails if the Khronos validator finds any error in `file`.
#[track_caller]
pub fn assert_valid(file: impl AsRef<Path>) {
    assert_eq!(judge("validate.mjs", [file.as_ref()]), json!([[]]));
}

/// Positions, two morphs, key times, rotations and morph weights.
const NUMBERS: [f32; 41] = [
    0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 0., 0., 1., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 0., 0., 1.,
    0., 0.25, 1.5, 0., 0., 0., 1., 0., 0., 0.6, 0.8, 0., 0.25, 1., 0.5,
];

pub fn model_data() -> Vec<u8> {
    NUMBERS.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A tail of two joints and a face with two morphs, which the clip `wag` moves. It is no biped.
pub fn model() -> Value {
    let accessor = |first: usize, count: usize, shape: &str, min: Value, max: Value| {
        let mut json = json!({ "bufferView": usize::from(first >= 27), "byteOffset": first % 27 * 4 });
        (json["componentType"], json["count"], json["type"]) = (5126.into(), count.into(), shape.into());
        if !min.is_null() {
            (json["min"], json["max"]) = (min, max);
        }
        json
    };
    let mut weights = accessor(37, 4, "SCALAR", Value::Null, Value::Null);
    weights["byteOffset"] = 40.into();
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 3] }],
        "nodes": [
            { "name": "Armature", "children": [1] },
            { "name": "tail", "children": [2] },
            { "name": "tip", "translation": [0, 1, 0] },
            { "name": "face", "mesh": 0 },
        ],
        "meshes": [{
            "primitives": [{ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 1 }, { "POSITION": 2 }] }],
            "extras": { "targetNames": ["smile", "blink"] },
        }],
        "animations": [{
            "name": "wag",
            "channels": [
                { "sampler": 0, "target": { "node": 2, "path": "rotation" } },
                { "sampler": 1, "target": { "node": 3, "path": "weights" } },
            ],
            "samplers": [{ "input": 3, "output": 4 }, { "input": 3, "output": 5, "interpolation": "STEP" }],
        }],
        "accessors": [
            accessor(0, 3, "VEC3", json!([0, 0, 0]), json!([1, 1, 0])),
            accessor(9, 3, "VEC3", json!([1, 0, 0]), json!([1, 0, 0])),
            accessor(18, 3, "VEC3", json!([0, 1, 0]), json!([0, 1, 0])),
            accessor(27, 2, "SCALAR", json!([0.25]), json!([1.5])),
            accessor(29, 2, "VEC4", Value::Null, Value::Null),
            weights,
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 108, "byteStride": 12, "target": 34962 },
            { "buffer": 0, "byteOffset": 108, "byteLength": 56 },
        ],
        "buffers": [{ "byteLength": 164 }],
    })
}

pub fn save_glb(path: impl AsRef<Path>, json: &Value) {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &model_data())].concat();
    fs::write(path, [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat())
        .unwrap();
}

/// A folder with `base.glb` and `donor.glb`: the model, each after its edit.
pub fn pair(edit_base: impl FnOnce(&mut Value), edit_donor: impl FnOnce(&mut Value)) -> TempDir {
    let folder = tempdir().unwrap();
    let (mut base, mut donor) = (model(), model());
    edit_base(&mut base);
    edit_donor(&mut donor);
    save_glb(folder.path().join("base.glb"), &base);
    save_glb(folder.path().join("donor.glb"), &donor);
    folder
}

/// `clipwright graft`, with arguments that hold no spaces.
pub fn graft(folder: &TempDir, arguments: &str) -> Run {
    clipwright(folder, ["graft"].into_iter().chain(arguments.split(' ')))
}

fn names(folder: &TempDir, file: &str) -> Vec<Value> {
    let json = glb_json(folder.path().join(file));
    json["animations"].as_array().unwrap().iter().map(|animation| animation["name"].clone()).collect()
}

#[test]
fn a_taken_name_is_refused_and_each_way_out_works() {
    let folder = pair(|_| {}, |_| {});
    graft(&folder, "base.glb donor.glb -o out.glb").refuses(&[
        "base.glb",
        "\"wag\"",
        "=>NAME",
        "--prefix",
        "--replace",
    ]);
    graft(&folder, "base.glb donor.glb base.glb --replace -o out.glb").refuses(&["more than one", "\"wag\""]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    graft(&folder, "base.glb donor.glb=>\"é\\ -o renamed.glb").exits(0);
    assert_eq!(names(&folder, "renamed.glb"), ["wag", "\"é\\"]);
    graft(&folder, "base.glb donor.glb donor.glb=>two --prefix x_ -o prefixed.glb").exits(0);
    assert_eq!(names(&folder, "prefixed.glb"), ["wag", "x_wag", "x_two"]);
    graft(&folder, "prefixed.glb donor.glb=>x_wag --replace -o replaced.glb").exits(0);
    assert_eq!(names(&folder, "replaced.glb"), ["wag", "x_wag", "x_two"]);
    let outputs = ["renamed.glb", "prefixed.glb", "replaced.glb"].map(|name| folder.path().join(name));
    assert_no_new_errors(folder.path().join("base.glb"), &outputs);
}

#[test]
fn outputs_that_would_lose_something_are_refused() {
    let folder = pair(|_| {}, |_| {});
    let at = |name: &str| folder.path().join(name);
    let inputs = || ["base.glb", "donor.glb"].map(|name| fs::read(at(name)).unwrap());
    let before = inputs();
    let write = |output: &str| graft(&folder, &format!("base.glb donor.glb=>new -o {output}"));
    fs::write(at("old.glb"), "old").unwrap();
    write("old.glb").refuses(&["old.glb", "--force"]);
    assert_eq!(fs::read(at("old.glb")).unwrap(), b"old");
    write("old.glb --force").exits(0);
    fs::hard_link(at("base.glb"), at("hard.glb")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("donor.glb", at("soft.glb")).unwrap();
    let links: &[&str] = if cfg!(unix) { &["hard.glb", "soft.glb"] } else { &[] };
    for input in ["base.glb", "./donor.glb"].iter().chain(links) {
        write(&format!("{input} --force")).refuses(&["also an input"]);
    }
    write("nowhere/out.glb").refuses(&["no folder nowhere"]);
    write("out.gltf").refuses(&["out.glb"]);
    fs::create_dir(at("folder.glb")).unwrap();
    write("folder.glb --force").refuses(&["a folder"]);
    assert_eq!(inputs(), before);
}

#[test]
fn linked_images_are_copied_beside_the_output_but_over_nothing() {
    let images = json!([{ "uri": "art/my%20skin.png" }, { "uri": "../secret.png" }, { "uri": "lost.png" }]);
    let folder = pair(|base| base["images"] = images.clone(), |_| {});
    let at = |name: &str| folder.path().join(name);
    ["art", "out"].iter().for_each(|name| fs::create_dir(at(name)).unwrap());
    fs::write(at("art/my skin.png"), "skin").unwrap();
    let said = graft(&folder, "base.glb donor.glb=>new -o out/a.glb").exits(0).stdout;
    assert!(said.contains("secret.png") && said.contains("lost.png"), "{said}");
    assert_eq!(fs::read(at("out/art/my skin.png")).unwrap(), b"skin");
    assert_eq!(glb_json(at("out/a.glb"))["images"], images);
    graft(&folder, "base.glb donor.glb=>new -o out/b.glb").exits(0);

    fs::write(at("out/art/my skin.png"), "another").unwrap();
    graft(&folder, "base.glb donor.glb=>new -o out/c.glb --force")
        .refuses(&["my skin.png", "different file"]);
    assert_eq!(fs::read(at("out/art/my skin.png")).unwrap(), b"another");
    assert_eq!(fs::read_dir(at("out")).unwrap().count(), 3);
}

#[test]
fn a_gltf_is_packed_but_only_from_its_own_folder() {
    let folder = pair(|_| {}, |_| {});
    let at = |name: &str| folder.path().join(name);
    let mut json = model();
    json["buffers"][0]["uri"] = "data.bin".into();
    fs::create_dir(at("model")).unwrap();
    fs::write(at("model/data.bin"), model_data()).unwrap();
    let mut picture =
        png::Encoder::new(fs::File::create(at("model/skin.png")).unwrap(), 1, 1).write_header().unwrap();
    picture.write_image_data(&[7]).and_then(|()| picture.finish()).unwrap();
    fs::copy(at("model/skin.png"), at("outside.png")).unwrap();
    let mut pack = |image: &str| {
        json["images"] = json!([{ "uri": image }]);
        fs::write(at("model/base.gltf"), json.to_string()).unwrap();
        graft(&folder, "model/base.gltf donor.glb=>new -o out.glb --force")
    };
    pack("../outside.png").refuses(&["outside its own folder"]);
    assert!(pack("lost.png").exits(0).stdout.contains("lost.png"));
    pack("skin.png").exits(0);
    assert_eq!(glb_json(at("out.glb"))["images"][0]["mimeType"], "image/png");
    assert_valid(at("out.glb"));
}

#[test]
fn clips_only_holds_no_mesh_and_grafts_back() {
    let folder = pair(|_| {}, |_| {});
    assert!(graft(&folder, "base.glb donor.glb --clips-only -o clips.glb").exits(0).stdout.contains("morph"));
    let json = glb_json(folder.path().join("clips.glb"));
    assert!(json["meshes"].is_null() && json["nodes"][2]["name"] == "tip");
    assert_eq!(names(&folder, "clips.glb"), ["wag"]);
    assert_valid(folder.path().join("clips.glb"));
    graft(&folder, "base.glb clips.glb=>back -o out.glb").exits(0);
}
