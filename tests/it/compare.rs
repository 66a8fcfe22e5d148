//! `clipwright compare`.

use serde_json::json;

use crate::common::{clipwright, corpus};
use crate::inspect::bvh;

#[test]
fn the_exit_tells_same_from_different_and_the_text_says_how() {
    let dir = tempfile::tempdir().unwrap();
    bvh(&dir, "wag.bvh", 30.0, 0.0, 0.05);
    bvh(&dir, "slow.bvh", 31.0, 2.0, 0.1);
    bvh(&dir, "mirror.bvh", -30.0, 0.0, 0.05);
    bvh(&dir, "other.bvh", 40.0, 0.0, 0.05);
    let text = clipwright(&dir, ["compare", "wag.bvh", "slow.bvh"]).exits(0).stdout;
    assert!(text.contains("differ only in travel and speed"), "{text}");
    let report = clipwright(&dir, ["compare", "wag.bvh", "mirror.bvh", "--json"]).exits(1).json();
    assert_eq!(report["differs_only_in"], json!(["mirror"]));
    let report = clipwright(&dir, ["compare", "wag.bvh", "other.bvh", "--json"]).exits(1).json();
    assert_eq!((&report["differs_only_in"], &report["worst_joint"]), (&json!([]), &json!("tail")));
    assert!((report["worst_deg"].as_f64().unwrap() - 10.0).abs() < 0.1, "{report}");
    clipwright(&dir, ["compare", "wag.bvh", "."]).refuses(&["picks 4 clips", "FILE::CLIP"]);
    clipwright(&dir, ["compare", "wag.bvh", "wog.bvh"]).refuses(&["wog.bvh", "no such file"]);
}

#[test]
fn real_clips_match_across_files_and_compression() {
    let Some(corpus) = corpus() else { return };
    let library = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf";
    for (first, second, exit) in [
        ("ozz-pab/run.fbx", "ozz-pab/locomotions.fbx::run", 0),
        ("ozz-pab/run.fbx", "ozz-pab/jog.fbx", 1),
        (
            "kaykit-adventurers/derived/Knight.meshopt.glb::Jump_Land",
            "kaykit-animations/Med_MovementBasic.glb::Jump_Land",
            0,
        ),
        (&format!("{library}::Roll"), &format!("{library}::Roll_RM"), 0),
        ("khronos/Fox.glb::Walk", "khronos/Fox.glb::Run", 1),
    ] {
        clipwright(&corpus, ["compare", first, second]).exits(exit);
    }
}
