//! `clipwright export`, judged by ufbx, Autodesk's SDK, three.js and the Khronos validator.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{clipwright, corpus, edit_glb, glb_json, judge};

const LIMIT_CM: f64 = 0.05;

fn demo() -> TempDir {
    let dir = TempDir::new().unwrap();
    fs::copy(crate::demo::folder().join("knight.glb"), dir.path().join("knight.glb")).unwrap();
    dir
}

/// The file as ufbx itself poses and skins it, with none of our reader's conversions.
fn read_with_ufbx(fbx: &Path) -> Value {
    let scene = ufbx::load_memory(&fs::read(fbx).unwrap(), Default::default()).unwrap();
    assert_eq!(scene.settings.unit_meters, 0.01);
    assert_eq!(scene.root_node.children.iter().filter(|node| node.mesh.is_none()).count(), 1, "roots");
    let clip = |stack: &ufbx::Ref<ufbx::AnimStack>| {
        let frames = stack.time_end * scene.settings.frames_per_second;
        assert!((frames - frames.round()).abs() < 1e-6, "{frames} frames");
        let share = (0.4 * frames).round() / frames;
        let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
        let posed = ufbx::evaluate_scene(&scene, &stack.anim, share * stack.time_end, options).unwrap();
        let points = posed.meshes.iter().flat_map(|mesh| &mesh.skinned_position.values);
        let points: Vec<_> = points.map(|point| [point.x, point.y, point.z].map(|cm| cm / 100.0)).collect();
        json!({ "name": *stack.element.name, "duration": stack.time_end, "poses": [{ "share": share, "points": points }] })
    };
    let scales = scene.nodes.iter().map(|node| node.local_transform.scale).flat_map(|s| [s.x, s.y, s.z]);
    json!({
        "joints": scene.nodes.iter().filter(|node| node.bone.is_some()).map(|node| &*node.element.name).collect::<Vec<_>>(),
        "scales": scales.collect::<Vec<_>>(),
        "images": scene.videos.iter().filter(|video| !video.content.is_empty()).count(),
        "clips": scene.anim_stacks.iter().map(clip).collect::<Vec<_>>(),
    })
}

fn assert_others_read_the_same(glb: &Path, clips: &str) {
    let dir = TempDir::new().unwrap();
    let args =
        ["export", glb.to_str().unwrap(), "-o", "out.fbx", "--for", "unreal", "--clip", clips, "--json"];
    assert_eq!(clipwright(&dir, args).exits(0).json()["passed"], true);
    let (fbx, reading) = (dir.path().join("out.fbx"), dir.path().join("ufbx.json"));
    fs::write(&reading, read_with_ufbx(&fbx).to_string()).unwrap();
    let original = glb_json(glb);
    let names = original["animations"].as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap());
    let clips: Vec<_> = names.filter(|name| wildmatch::WildMatch::new(clips).matches(name)).collect();
    for file in [&reading, &fbx] {
        let mut report = judge("export.mjs", [glb, file]);
        assert_eq!(report["clips"].take(), json!(clips));
        println!("{}, {:?}: {report}", glb.display(), file.file_name());
        assert_eq!([&report["missing_joints"], &report["extra_joints"]], [&json!([]); 2]);
        assert_eq!(report["images"], original["images"].as_array().map_or(0, Vec::len));
        let figure = |name: &str| report[name].as_f64().unwrap();
        assert!(figure("scale_error") < 1e-5 && figure("duration_error_s") <= 1.0 / 120.0, "{report}");
        assert!(figure("poses") >= 1.0 && figure("vertex_error_cm") <= LIMIT_CM, "{report}");
    }
}

#[test]
fn ufbx_and_the_sdk_read_the_demo_characters_as_the_glb() {
    for name in ["knight.glb", "robot.glb"] {
        assert_others_read_the_same(&crate::demo::folder().join(name), "*");
    }
}

#[test]
fn ufbx_and_the_sdk_read_the_swordsman_and_the_knight_as_the_glb() {
    let Some(corpus) = corpus() else { return };
    let dir = TempDir::new().unwrap();
    let [swordsman, walk] = ["swordsman/swordsman.glb", "ozz-pab/walk.fbx"].map(|file| corpus.join(file));
    clipwright(&dir, ["add", swordsman.to_str().unwrap(), walk.to_str().unwrap(), "-o", "swordsman.glb"])
        .exits(0);
    assert_others_read_the_same(&dir.path().join("swordsman.glb"), "*");
    assert_others_read_the_same(&corpus.join("kaykit-adventurers/Knight.glb"), "*Attack_S*");
}

#[test]
fn split_writes_a_file_per_clip_and_none_if_one_exists() {
    let dir = demo();
    let args = [
        "export",
        "knight.glb",
        "-o",
        "k.fbx",
        "--for",
        "unreal",
        "--split",
        "--clip",
        "idle",
        "--clip",
        "ru?",
        "--json",
    ];
    fs::write(dir.path().join("k_run.fbx"), "mine").unwrap();
    clipwright(&dir, args).refuses(&["k_run.fbx", "--force"]);
    assert!(!dir.path().join("k.fbx").exists());
    let report = clipwright(&dir, [&args[..], &["--force"]].concat()).exits(0).json();
    assert_eq!(report["outputs"], json!(["k.fbx", "k_idle.fbx", "k_run.fbx"]));
    let counts = ["k.fbx", "k_run.fbx"].map(|file| {
        let scene = ufbx::load_memory(&fs::read(dir.path().join(file)).unwrap(), Default::default()).unwrap();
        (!scene.meshes.is_empty(), scene.anim_stacks.len(), json!(scene.bones.len()))
    });
    assert_eq!(counts, [(true, 0, report["joints"].clone()), (false, 1, report["joints"].clone())]);
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let dir = demo();
    let [one, two] = ["1", "2"].map(|threads| {
        clipwright(
            &dir,
            ["export", "knight.glb", "-o", "k.fbx", "--for", "unreal", "--force", "--threads", threads],
        )
        .exits(0);
        fs::read(dir.path().join("k.fbx")).unwrap()
    });
    assert!(one == two);
}

#[test]
fn bad_usage_is_refused() {
    let dir = demo();
    let export = |more: &[&str]| clipwright(&dir, [&["export", "knight.glb", "--for"], more].concat());
    export(&["unreal", "-o", "k.glb"]).refuses(&["k.glb", ".fbx"]);
    export(&["unreal", "-o", "k.fbx", "--fps", "7"]).refuses(&["frame rate", "60"]);
    export(&["unreal", "-o", "k.fbx", "--clip", "wlak"]).refuses(&["did you mean \"walk\""]);
    export(&["godot", "-o", "k.glb", "--split"]).refuses(&["only to Unreal"]);
    export(&["godot", "-o", "knight.glb", "--force"]).refuses(&["input"]);
}

#[test]
fn godot_gets_a_valid_glb_that_needs_no_extension() {
    let Some(corpus) = corpus() else { return };
    let dir = TempDir::new().unwrap();
    for input in [
        "swordsman/swordsman.glb",
        "quaternius-packs/Astronaut_FinnTheFrog-transformed.glb",
        "ozz-pab/arnaud.fbx",
    ] {
        let input = corpus.join(input);
        clipwright(&dir, ["export", input.to_str().unwrap(), "-o", "plain.glb", "--for", "godot", "--force"])
            .exits(0);
        let output = dir.path().join("plain.glb");
        let used = glb_json(&output)["extensionsUsed"].to_string();
        assert!(!["meshopt", "draco", "quantization"].iter().any(|word| used.contains(word)), "{used}");
        assert_eq!(judge("validate.mjs", [output]), json!([[]]));
    }
}

/// The demo's knight with other JSON, exported for Unreal and loaded by ufbx.
fn exported(edit: impl FnOnce(&mut Value)) -> ufbx::SceneRoot {
    let dir = demo();
    edit_glb(dir.path().join("knight.glb"), dir.path().join("in.glb"), edit);
    clipwright(&dir, ["export", "in.glb", "--for", "unreal", "--clip", "idle", "-o", "k.fbx"]).exits(0);
    ufbx::load_memory(&fs::read(dir.path().join("k.fbx")).unwrap(), Default::default()).unwrap()
}

#[test]
fn a_material_with_only_a_normal_map_has_that_maps_transform() {
    let widest = |scale: f64| {
        let scene = exported(|json| {
            let transform = json!({ "KHR_texture_transform": { "scale": [scale, scale] } });
            json["materials"][0] = json!({ "normalTexture": { "index": 0, "extensions": transform } });
        });
        scene.meshes[0].vertex_uv.values.iter().map(|uv| uv.x).fold(0.0, f64::max)
    };
    assert!((widest(16.0) / widest(1.0) - 16.0).abs() < 1e-3);
}

#[test]
fn a_vrm_0_is_turned_to_face_forward() {
    let [plain, turned] = [json!({}), json!({ "VRM": {} })].map(|extensions| {
        let scene = exported(|json| json["extensions"] = extensions);
        scene
            .nodes
            .iter()
            .map(|node| node.node_to_world)
            .map(|to| [to.m03, to.m13, to.m23])
            .collect::<Vec<_>>()
    });
    assert!(plain.iter().any(|[x, _, z]| x.abs() > 10.0 && z.abs() > 5.0));
    for ([x, y, z], other) in plain.into_iter().zip(turned) {
        assert!([-x, y, -z].iter().zip(other).all(|(a, b)| (a - b).abs() < 0.01), "{other:?}");
    }
}

#[test]
fn names_that_unreal_would_make_equal_are_numbered() {
    let scene = exported(|json| {
        for (joint, name) in ["a:hand", "b:hand", "arm.L", "arm_L"].into_iter().enumerate() {
            let node = json["skins"][0]["joints"][joint + 5].as_u64().unwrap() as usize;
            json["nodes"][node]["name"] = name.into();
        }
    });
    let seen = scene.nodes.iter().map(|node| node.element.name.rsplit(':').next().unwrap().replace('.', "_"));
    let mut seen: Vec<_> = seen.filter(|name| name.starts_with(['a', 'h'])).collect();
    seen.sort();
    assert_eq!(seen, ["arm_L", "arm_L_2", "hand", "hand_2"]);
}
