//! What appending promises, and that the verifier notices each broken promise.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::reading::compressed_leg;
use super::*;
use crate::formats::Neighbours;
use crate::formats::gltf::{Addition, append, broken_promises};
use crate::rig::{Channel, Interpolation, Property};

fn clip(
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: &[f32],
    values: &[f32],
) -> Clip {
    let channel = Channel { node, property, interpolation, times: times.into(), values: values.into() };
    Clip { name: "new".into(), channels: vec![channel], facts: None, ..Clip::default() }
}

fn hop() -> Clip {
    clip(0, Property::Translation, Interpolation::Linear, &[0.0, 0.1], &[0., 0., 0., 0., 1., 0.])
}

/// The verified output, and its notes.
fn appended(base: &[u8], clips: &[Clip], neighbours: Neighbours) -> (Vec<u8>, Vec<String>) {
    let base = Document::parse(base.to_vec(), neighbours).unwrap();
    let (glb, notes) = append(&base, &Addition { clips, extras: &[], replace: false }, neighbours).unwrap();
    let bytes = glb.to_vec();
    assert_eq!(broken_promises(&base, &mut Cursor::new(&bytes), &[], neighbours).unwrap(), [""; 0]);
    (bytes, notes)
}

/// A GLB's JSON, and everything from its second chunk's data on.
fn split(glb: &[u8]) -> File {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    assert_eq!((end % 4, glb.len() % 4), (0, 0));
    File {
        json: serde_json::from_slice(&glb[20..end]).unwrap(),
        bin: glb.get(end + 8..).unwrap_or_default().to_vec(),
    }
}

fn written(clip: Clip) -> Channel {
    open(appended(&File::leg().glb(), &[clip], &alone).0).unwrap().1.remove(1).channels.remove(0)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(128) })]

    #[test]
    fn appending_never_changes_a_base_byte(
        tail in prop::collection::vec(any::<u8>(), 0..9),
        unknown in prop::collection::vec(any::<[u8; 4]>(), 0..3),
        number in "-?[1-9][0-9]{0,30}\\.[0-9]{1,30}0(E[+-]0[0-9])?",
        name in any::<String>(),
        keys in prop::collection::vec(any::<[i16; 3]>(), 1..20),
    ) {
        let mut file = File::leg();
        file.json["buffers"] = json!([{ "byteLength": file.bin.len() + tail.len().saturating_sub(3) }]);
        file.bin.extend(&tail);
        file.json["nodes"][0]["extras"] = "ODD".into();
        file.json["ACME"] = "ODD".into();
        let odd = format!(r#"{{ "z":{number}, "a":"\u00e9\/" }}"#);
        let text = file.json.to_string().replace("\"ODD\"", &odd);
        let base = glb(&text, &[(b"BIN\0", &file.bin), (b"ACME", unknown.as_flattened())]);
        let times: Vec<_> = (0..keys.len()).map(|key| key as f32 / 30.0).collect();
        let values: Vec<_> = keys.as_flattened().iter().map(|&number| f32::from(number) / 7.0).collect();
        let new = Clip { name, ..clip(1, Property::Scale, Interpolation::Step, &times, &values) };

        let output = appended(&base, std::slice::from_ref(&new), &alone).0;
        prop_assert!(split(&output).bin.starts_with(&file.bin));
        prop_assert!(output.ends_with(&base[base.len() - 8 - 4 * unknown.len()..]));
        prop_assert_eq!(String::from_utf8_lossy(&output).matches(&odd).count(), 2);
        prop_assert_eq!(open(output).unwrap().1, [File::leg().open().1.remove(0), new]);
    }
}

#[test]
fn a_base_may_have_no_binary_chunk_or_be_compressed() {
    let bare = glb(r#"{"asset":{"version":"2.0"},"nodes":[{}]}"#, &[]);
    for base in [bare, compressed_leg("EXT_meshopt_compression", 0).glb()] {
        let output = appended(&base, &[hop()], &alone).0;
        let view = split(&output).json["bufferViews"].as_array().unwrap().last().unwrap().clone();
        assert_eq!(
            view.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["buffer", "byteLength", "byteOffset", "name"]
        );
        assert_eq!(open(output).unwrap().1.pop(), Some(hop()));
    }
}

#[test]
fn repeated_tracks_are_stored_once_with_exact_bounds() {
    let json = split(&appended(&File::leg().glb(), &[hop(), hop(), hop()], &alone).0).json;
    assert_eq!(json["accessors"].as_array().unwrap().len(), 6 + 2);
    assert_eq!(json["accessors"][6]["max"][0], f64::from(0.1f32));
}

#[test]
fn times_start_at_zero_or_later_and_rise_after_rounding() {
    let times =
        written(clip(0, Property::Scale, Interpolation::Linear, &[-1000.0, 1e-6, 2e-6], &[1.; 9])).times;
    assert_eq!(*times, [0.0, 1000.0, 1000f32.next_up()]);
    let raw = appended(
        &File::leg().glb(),
        &[clip(0, Property::Scale, Interpolation::Step, &[1., 1.], &[1.; 6])],
        &alone,
    );
    assert_eq!(split(&raw.0).json["accessors"][6]["max"][0], f64::from(1f32.next_up()));
}

#[test]
fn rotations_stay_in_one_hemisphere_with_their_tangents() {
    let (up, down, tangent) = ([0., 0., 0., 1.], [0., 0., -0.6, -0.8], [0., 0., -2., 0.]);
    let turn = |interpolation, keys: &[[f32; 4]]| {
        written(clip(1, Property::Rotation, interpolation, &[0., 1.], keys.as_flattened())).values
    };
    assert_eq!(turn(Interpolation::Linear, &[up, down])[4..], [0., 0., 0.6, 0.8]);
    let cubic = turn(Interpolation::Cubic, &[tangent, up, tangent, tangent, down, tangent]);
    assert_eq!([cubic[10], cubic[14], cubic[18], cubic[22]], [-2., 2., 0.6, 2.]);
}

#[test]
fn an_animated_matrix_becomes_equal_trs_unless_it_is_sheared() {
    let mut file = File::leg();
    file.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1]);
    file.json["nodes"][2]["matrix"] = file.json["nodes"][0]["matrix"].clone();
    let (output, notes) = appended(&file.glb(), &[hop()], &alone);
    let after = split(&output);
    assert!(after.json["nodes"][0]["matrix"].is_null() && notes[0].contains("hip"));
    assert_eq!(after.json["nodes"][2], file.json["nodes"][2]);
    assert_near(after.posed(0.0)[1], [4., 7., 6.]);

    file.json["nodes"][0]["matrix"][0] = 1.into();
    let base = Document::parse(file.glb(), &alone).unwrap();
    let error = append(&base, &Addition { clips: &[hop()], extras: &[], replace: false }, &alone).map(drop);
    assert!(error.unwrap_err().cause().contains("hip cannot be animated"));
}

#[test]
fn a_gltf_is_packed_with_its_buffers_and_images() {
    let mut file = compressed_leg("EXT_meshopt_compression", 0);
    file.json["buffers"][0]["uri"] = "a.bin".into();
    let second = file.push("buffers", json!({ "uri": "b.bin", "byteLength": file.bin.len() }));
    file.json["bufferViews"][5]["buffer"] = second.into();
    file.json["bufferViews"][6]["extensions"]["EXT_meshopt_compression"]["buffer"] = second.into();
    file.json["images"] = json!([{ "uri": "my%20skin.png", "name": "skin" }]);
    let moved = file.json["bufferViews"][5]["byteOffset"].as_u64().unwrap() as usize;
    let neighbours = |path: &str| match path {
        "a.bin" => Ok([&file.bin[..moved], &vec![0xff; file.bin.len() - moved]].concat()),
        "b.bin" => Ok(file.bin.clone()),
        "my skin.png" => Ok(b"\x89PNG!".to_vec()),
        _ => alone(path),
    };
    let base = file.json.to_string().into_bytes();
    let mut output = split(&appended(&base, &[hop()], &neighbours).0);
    assert_eq!(output.posed(0.5), File::leg().posed(0.5));
    assert_eq!(output.json["images"], json!([{ "name": "skin", "mimeType": "image/png", "bufferView": 7 }]));

    output.json["bufferViews"][5]["byteOffset"] = moved.into();
    output.json["images"][0]["bufferView"] = 0.into();
    let base = Document::parse(base, &neighbours).unwrap();
    let broken = broken_promises(&base, &mut Cursor::new(output.glb()), &[], &neighbours).unwrap();
    assert_eq!(broken, ["bufferViews[5] is changed", "images[0] (\"skin\") is changed"]);
}

#[test]
fn the_verifier_names_each_broken_promise() {
    let mut file = File::leg();
    file.json["extras"] = json!({ "artist": 1 });
    file.json["nodes"][2]["matrix"] = json!(glam::Mat4::IDENTITY);
    let base = Document::parse(file.glb(), &alone).unwrap();
    let good = split(&appended(&file.glb(), &[hop()], &alone).0);
    let verdict = |bytes: Vec<u8>, replaced: &[String]| {
        broken_promises(&base, &mut Cursor::new(bytes), replaced, &alone).unwrap()
    };
    type Fault = fn(&mut File);
    let faults: [(&str, Fault); 11] = [
        ("at byte 17", |file| file.bin[17] ^= 1),
        ("nodes[1] (\"knee\")", |file| file.json["nodes"][1]["translation"][1] = 1.000001.into()),
        ("nodes[2]", |file| drop(file.json["nodes"][2].as_object_mut().unwrap().remove("matrix"))),
        ("4 nodes", |file| _ = file.push("nodes", json!({}))),
        ("skins[0]", |file| file.json["skins"][0]["joints"] = json!([1, 0])),
        ("accessors[0]", |file| file.json["accessors"][0]["count"] = 2.into()),
        ("animations[0] (\"bend\")", |file| file.sampler()["interpolation"] = "STEP".into()),
        ("\"extras\" is gone", |file| drop(file.json.as_object_mut().unwrap().remove("extras"))),
        ("\"scene\" is new", |file| file.json["scene"] = 0.into()),
        ("bufferViews[6]", |file| file.json["bufferViews"][6]["buffer"] = 1.into()),
        ("claims 9999", |file| file.json["buffers"][0]["byteLength"] = 9999.into()),
    ];
    assert_eq!(verdict(good.glb(), &[]), [""; 0]);
    for (words, fault) in faults {
        let mut bad = good.clone();
        fault(&mut bad);
        let broken = verdict(bad.glb(), &[]);
        assert!(broken.len() == 1 && broken[0].contains(words), "{words}: {broken:?}");
        assert_eq!(verdict(bad.glb(), &["bend".into()]).is_empty(), words.contains("bend"));
    }
    let extra = glb(&good.json.to_string(), &[(b"BIN\0", &good.bin), (b"ACME", b"1234")]);
    assert!(verdict(extra, &[])[0].contains("chunks"));
}
