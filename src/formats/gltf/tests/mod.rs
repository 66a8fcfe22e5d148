//! Small generated files, and the outside judges.

mod appending;
mod corpus;
mod reading;
mod refusing;

use std::path::Path;
use std::process::Command;

use glam::Vec3;
use serde_json::{Value, json};

use super::Document;
use super::draft::float_bytes;
use crate::formats::Detail;
use crate::rig::skinning::Points;
use crate::rig::{Character, Clip, Sampler};
use crate::{Error, Result};

fn alone(relative: &str) -> Result<Vec<u8>> {
    Err(Error::new(format!("{relative} is missing"), ""))
}

/// A glTF under construction. It uses none of the writer, so that the two cannot share a mistake.
#[derive(Clone)]
struct File {
    json: Value,
    bin: Vec<u8>,
}

impl File {
    /// A triangle skinned to `hip` and its child `knee`, which the clip `bend` turns by 90° about Z in a second.
    fn leg() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0, 2] }],
            "nodes": [
                { "name": "hip", "children": [1] },
                { "name": "knee", "translation": [0, 1, 0] },
                { "name": "skin", "mesh": 0, "skin": 0 },
            ],
            "skins": [{ "joints": [0, 1], "inverseBindMatrices": 3 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 } }] }],
            "animations": [{
                "name": "bend",
                "channels": [{ "sampler": 0, "target": { "node": 1, "path": "rotation" } }],
                "samplers": [{ "input": 4, "output": 5 }],
            }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, bin: Vec::new() };
        file.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 2., 0.]);
        file.accessor("VEC4", 5121, 3, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
        file.floats("VEC4", &[1., 0., 0., 0.].repeat(3));
        let binds = [Vec3::ZERO, Vec3::NEG_Y].map(|at| glam::Mat4::from_translation(at).to_cols_array());
        file.floats("MAT4", binds.as_flattened());
        file.floats("SCALAR", &[0., 1.]);
        file.floats("VEC4", &[0., 0., 0., 1., 0., 0., 0.5f32.sqrt(), 0.5f32.sqrt()]);
        file
    }

    fn push(&mut self, list: &str, object: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(object);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": shape }),
        )
    }

    fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        self.accessor(shape, 5126, numbers.len() / width, &float_bytes(numbers))
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn sampler(&mut self) -> &mut Value {
        &mut self.json["animations"][0]["samplers"][0]
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if json["buffers"].is_null() && !self.bin.is_empty() {
            json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        }
        let bin = (!self.bin.is_empty()).then_some((b"BIN\0", &self.bin[..]));
        glb(&json.to_string(), bin.as_slice())
    }

    fn open(&self) -> (Character, Vec<Clip>) {
        open(self.glb()).unwrap()
    }

    /// The first mesh's vertices, `time` into the first clip.
    fn posed(&self, time: f32) -> Vec<Vec3> {
        let (character, clips) = self.open();
        posed(&character, clips.first(), time).swap_remove(0)
    }
}

fn glb(json: &str, chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut bytes = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
    for (kind, data) in [(b"JSON", json.as_bytes())].iter().chain(chunks) {
        bytes.extend((data.len().next_multiple_of(4) as u32).to_le_bytes().iter().chain(*kind).chain(*data));
        bytes.resize(bytes.len().next_multiple_of(4), if *kind == b"JSON" { b' ' } else { 0 });
    }
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes
}

fn contents(document: &Document) -> Result<(Character, Vec<Clip>)> {
    let clips = (0..document.clip_names().len()).map(|index| document.clip(index));
    Ok((document.character(Detail::Look, &alone)?, clips.collect::<Result<_>>()?))
}

fn open(bytes: Vec<u8>) -> Result<(Character, Vec<Clip>)> {
    contents(&Document::parse(bytes, &alone)?)
}

/// Each mesh's vertices, `time` after the clip's first key.
fn posed(character: &Character, clip: Option<&Clip>, time: f32) -> Vec<Vec<Vec3>> {
    let still = Clip::default();
    let (mut sampler, mut pose) = (Sampler::new(clip.unwrap_or(&still)), character.skeleton.rest_pose());
    sampler.sample(time, &mut pose);
    let world = character.skeleton.world(&pose);
    let points = |mesh: &crate::rig::Mesh| {
        let points = Points::of_mesh(character, mesh, sampler.morph_weights(mesh.node, time).as_deref());
        points.posed(&world).map(Vec3::from).collect()
    };
    character.meshes.iter().map(points).collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}

/// Runs a script of `tests/judges`, which prints one result per file.
fn judge<T: serde::de::DeserializeOwned>(script: &str, files: &[impl AsRef<Path>]) -> Vec<T> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/judges").join(script);
    let output = Command::new("node").arg(script).args(files.iter().map(AsRef::as_ref)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
