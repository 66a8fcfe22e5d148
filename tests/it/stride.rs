//! `clipwright stride`.

use std::path::Path;

use serde_json::Value;

use crate::common::{clipwright, corpus};
use crate::inspect::bvh;

fn number(clip: &Value, field: &str) -> f64 {
    clip[field].as_f64().unwrap_or_else(|| panic!("no {field} in {clip}"))
}

fn measure(dir: impl AsRef<Path>, args: &[&str]) -> Value {
    clipwright(dir, ["stride", "--json"].iter().chain(args)).exits(0).json()["clips"][0].take()
}

#[test]
fn an_in_place_copy_has_the_stride_that_its_travelling_twin_covers() {
    let Some(corpus) = corpus() else { return };
    let dir = tempfile::tempdir().unwrap();
    let [character, walk] =
        ["mesh2motion/human-zombie.glb", "ozz-pab/walk.fbx"].map(|file| corpus.join(file));
    for root in ["keep", "in-place"] {
        let output = format!("{root}.glb");
        clipwright(
            &dir,
            ["add", character.to_str().unwrap(), walk.to_str().unwrap(), "--root", root, "-o", &output],
        )
        .exits(0);
    }
    let (kept, held) = (measure(&dir, &["keep.glb"]), measure(&dir, &["in-place.glb"]));
    assert!(kept["travels"] == true && held["travels"] == false);
    assert!((number(&held, "stride_m") / number(&kept, "stride_m") - 1.0).abs() < 0.01, "{kept} {held}");
    assert!(number(&held, "heading_deg").abs() < 2.0 && number(&held, "confidence") > 0.8, "{held}");
    let phases = [0, 1].map(|fall| number(&held["footfalls"][fall], "phase"));
    assert!((phases[1] - phases[0] - 0.5).abs() < 0.1, "{held}");

    let scaled = measure(&dir, &["in-place.glb", "--height", "0.9"]);
    let per_height = |clip: &Value| number(clip, "stride_m") / number(clip, "height_m");
    assert!((per_height(&scaled) - per_height(&held)).abs() < 1e-4 && scaled["height_m"] == 0.9);
    clipwright(&dir, ["stride", "keep.glb", "--ignore", "cape"]).refuses(&["cape", "no such node"]);
}

#[test]
fn an_idle_says_that_it_has_no_gait() {
    let Some(corpus) = corpus() else { return };
    let idle = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Idle_Loop";
    assert!(clipwright(corpus, ["stride", idle]).exits(0).stdout.contains("no gait"));
}

#[test]
fn a_bad_height_and_a_rig_without_legs_are_refused() {
    let dir = tempfile::tempdir().unwrap();
    bvh(&dir, "wag.bvh", 30.0, 1.0, 0.05);
    for height in ["0", "-1.8", "NaN"] {
        clipwright(&dir, ["stride", "wag.bvh", "--height", height]).refuses(&["--height 1.8"]);
    }
    clipwright(&dir, ["stride", "wag.bvh"]).refuses(&["wag.bvh"]);
}
