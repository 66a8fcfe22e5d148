//! `graft`: the same keys on the same skeleton, or a refusal that names the difference.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{clipwright, corpus, glb_json};
use crate::gltf::{assert_no_new_errors, assert_valid, graft, pair};

/// Each channel of a GLB's last animation: its node's name, path, interpolation, times and values.
fn last_keys(file: &Path) -> Value {
    let (json, bytes) = (glb_json(file), fs::read(file).unwrap());
    let bin = &bytes[28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize..];
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let floats = |index: &Value| -> Vec<f32> {
        let accessor = &json["accessors"][number(index)];
        let view = &json["bufferViews"][number(&accessor["bufferView"])];
        let width = accessor["type"].as_str().unwrap()[3..].parse().unwrap_or(1);
        let data = &bin[number(&view["byteOffset"]) + number(&accessor["byteOffset"])..];
        data.as_chunks()
            .0
            .iter()
            .take(width * number(&accessor["count"]))
            .map(|&n| f32::from_le_bytes(n))
            .collect()
    };
    let animation = json["animations"].as_array().unwrap().last().unwrap();
    let keys = |channel: &Value| {
        let (target, sampler) = (&channel["target"], &animation["samplers"][number(&channel["sampler"])]);
        let (name, curve) =
            (&json["nodes"][number(&target["node"])]["name"], sampler["interpolation"].as_str());
        json!([
            name,
            target["path"],
            curve.unwrap_or("LINEAR"),
            floats(&sampler["input"]),
            floats(&sampler["output"])
        ])
    };
    animation["channels"].as_array().unwrap().iter().map(keys).collect()
}

fn without_clips(json: &mut Value) {
    json.as_object_mut().unwrap().remove("animations");
}

#[test]
fn keys_are_copied_exactly_by_name_whatever_the_order_of_nodes() {
    let shuffle = |base: &mut Value| {
        without_clips(base);
        base["scenes"][0]["nodes"] = json!([0, 4]);
        base["nodes"] = json!([
            { "name": "face", "mesh": 0, "translation": [5, 0, 0] },
            { "name": "tip", "translation": [0, 9, 0] },
            { "name": "tip", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1.00005, 0, 1] },
            { "name": "tail", "children": [1, 2] },
            { "name": "Armature", "children": [3] },
        ]);
    };
    let folder = pair(shuffle, |_| {});
    let report = graft(&folder, "base.glb donor.glb -o out.glb --json").exits(0).json();
    let output = folder.path().join("out.glb");
    assert_eq!(last_keys(&output), last_keys(&folder.path().join("donor.glb")));
    assert_eq!(glb_json(&output)["animations"][0]["channels"][0]["target"]["node"], 2);
    assert_eq!(
        (&report["clips"][0]["name"], &report["clips"][0]["duration_s"]),
        (&json!("wag"), &json!(1.25))
    );
    assert!(report["notes"][0].as_str().unwrap().contains("matrix of tip"));
    assert_valid(output);
}

#[test]
fn morph_weights_follow_their_names() {
    let swap = |base: &mut Value| base["meshes"][0]["extras"]["targetNames"] = json!(["blink", "smile"]);
    let folder = pair(swap, |_| {});
    graft(&folder, "base.glb donor.glb=>new -o out.glb").exits(0);
    assert_eq!(last_keys(&folder.path().join("out.glb"))[1][4], json!([0.25, 0.0, 0.5, 1.0]));
}

#[test]
fn another_skeleton_is_refused_with_the_joint_and_the_error() {
    let refused = |words: &[&str], edit: fn(&mut Value)| {
        let folder = pair(edit, |_| {});
        graft(&folder, "base.glb donor.glb=>new -o out.glb")
            .refuses(&[words, &["donor.glb", "clipwright add"]].concat());
        assert!(!folder.path().join("out.glb").exists());
    };
    refused(&["Armature", "99.0"], |base| base["nodes"][0]["scale"] = json!([100, 100, 100]));
    refused(&["tip", "0.00020"], |base| base["nodes"][2]["translation"][0] = 0.0002.into());
    refused(&["no tip"], |base| base["nodes"][2]["name"] = "end".into());
    refused(&["parent of tail", "Armature", "Rig"], |base| base["nodes"][0]["name"] = "Rig".into());
    refused(&["parent of tip"], |base| {
        base["nodes"][0]["children"] = json!([1, 2]);
        base["nodes"][1] = json!({ "name": "tail" });
    });
    refused(&["2 morph targets"], |base| {
        base["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 1 }])
    });
    refused(&["frown"], |base| base["meshes"][0]["extras"]["targetNames"][0] = "frown".into());
}

#[test]
fn stored_extras_are_kept_and_measurements_renewed() {
    let events = json!([{ "name": "hit", "time_s": 0.5 }]);
    let stored = json!({ "version": 1, "loop": true, "events": events, "curves": { "squash": [[0.0, 1.0]] }, "later": 1 });
    let folder = pair(without_clips, |donor| {
        donor["animations"][0]["extras"] = json!({ "by": "Ada", "clipwright": stored })
    });
    graft(&folder, "base.glb donor.glb -o out.glb").exits(0);
    let extras = glb_json(folder.path().join("out.glb"))["animations"][0]["extras"].take();
    assert_eq!((&extras["by"], &extras["clipwright"]["loop"]), (&json!("Ada"), &json!(false)));
    for key in ["events", "curves", "later"] {
        assert_eq!(extras["clipwright"][key], stored[key]);
    }
}

#[test]
fn the_library_call_writes_what_the_command_does() {
    let folder = pair(without_clips, |_| {});
    let at = |name: &str| folder.path().join(name);
    graft(&folder, "base.glb donor.glb -o command.glb").exits(0);
    let clips = [at("donor.glb").display().to_string()];
    let report = clipwright::graft(at("base.glb"), &clips, at("library.glb"), &Default::default()).unwrap();
    assert_eq!(report.clips[0].channels, 2);
    assert_eq!(fs::read(at("library.glb")).unwrap(), fs::read(at("command.glb")).unwrap());
}

#[test]
fn real_clips_go_onto_a_compressed_knight_and_a_fox_on_any_number_of_threads() {
    let Some(corpus) = corpus() else { return };
    let folder = tempfile::tempdir().unwrap();
    let run = |base: &str, clips: &str, threads: &str| {
        let output = folder.path().join(format!("{threads}.glb")).display().to_string();
        let flags = ["--prefix", "new_", "--force", "--json", "--threads", threads];
        (
            clipwright(&corpus, ["graft", base, clips, "-o", &output].iter().chain(&flags)).exits(0).json(),
            output,
        )
    };
    let (knight, walk) =
        ("kaykit-adventurers/derived/Knight.meshopt.glb", "kaykit-adventurers/Knight.glb::Walking_*");
    let [(report, one), (_, two)] = ["1", "2"].map(|threads| run(knight, walk, threads));
    assert_eq!(fs::read(&one).unwrap(), fs::read(two).unwrap());
    assert!(report["clips"][0]["facts"]["stride_m"].as_f64().unwrap() > 0.3, "{report}");
    assert_no_new_errors(corpus.join(knight), &[one]);

    let fox = "khronos/Fox.glb";
    assert_no_new_errors(corpus.join(fox), &[run(fox, fox, "2").1]);
}
