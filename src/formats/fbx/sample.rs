//! Small ASCII FBX files for tests: an armature, two joints, a skinned triangle and a camera.

use std::fmt::Write;

pub(crate) const HIPS: u32 = 2;
pub(crate) const CAMERA: u32 = 4;

pub(crate) struct Take {
    pub name: &'static str,
    /// Seconds.
    pub range: [f64; 2],
    /// A model's id, with `(seconds, value)` keys for its X translation.
    pub tracks: Vec<(u32, Vec<(f64, f64)>)>,
}

impl Take {
    /// One second in which the hips move by `distance`.
    pub fn walk(name: &'static str, distance: f64) -> Self {
        Self { name, range: [0.0, 1.0], tracks: vec![(HIPS, vec![(0.0, 0.0), (1.0, distance)])] }
    }
}

/// In centimetres, under Blender's scale of 100. The knee is saved bent, and the Pose object is stale.
pub(crate) fn ascii(takes: &[Take]) -> String {
    let mut objects = String::from(
        r#"
Model: 1, "Model::Armature", "Null" { Properties70: { P: "Lcl Scaling", "Lcl Scaling", "", "A",100,100,100 } }
Model: 2, "Model::Hips", "LimbNode" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,1,0 } }
Model: 3, "Model::Knee", "LimbNode" { Properties70: {
  P: "RotationActive", "bool", "", "",1
  P: "PreRotation", "Vector3D", "Vector", "",0,0,90
  P: "Lcl Rotation", "Lcl Rotation", "", "A",40,0,0
  P: "Lcl Translation", "Lcl Translation", "", "A",0,-0.5,0 } }
Model: 4, "Model::Camera", "Camera" { }
Model: 5, "Model::Body", "Mesh" { }
NodeAttribute: 12, "NodeAttribute::", "LimbNode" { TypeFlags: "Skeleton" }
NodeAttribute: 14, "NodeAttribute::", "Camera" { TypeFlags: "Camera" }
Geometry: 15, "Geometry::", "Mesh" {
  Vertices: *9 { a: 0,50,0,10,50,0,0,60,0 }
  PolygonVertexIndex: *3 { a: 0,1,-3 } }
Deformer: 20, "Deformer::", "Skin" { }
Deformer: 21, "SubDeformer::", "Cluster" {
  Indexes: *3 { a: 0,1,2 }
  Weights: *3 { a: 1,1,0.5 }
  Transform: *16 { a: 0.01,0,0,0,0,0.01,0,0,0,0,0.01,0,0,-0.5,0,1 }
  TransformLink: *16 { a: 100,0,0,0,0,100,0,0,0,0,100,0,0,50,0,1 } }
Pose: 30, "Pose::", "BindPose" { PoseNode: { Node: 3
  Matrix: *16 { a: 100,0,0,0,0,100,0,0,0,0,100,0,0,20,0,1 } } }
Material: 40, "Material::Cloth", "" { ShadingModel: "lambert" }
Texture: 41, "Texture::", "" { RelativeFilename: "..\art\cloth.png" }
"#,
    );
    let links = [
        (1, 0),
        (2, 1),
        (3, 2),
        (4, 0),
        (5, 0),
        (12, 2),
        (14, 4),
        (15, 5),
        (20, 15),
        (21, 20),
        (3, 21),
        (40, 5),
    ];
    let mut connections = links.map(|(child, parent)| format!("C: \"OO\",{child},{parent}\n")).concat();
    connections += "C: \"OP\",41,40,\"DiffuseColor\"\n";
    let ticks = |seconds: f64| (seconds * 46_186_158_000.0).round() as i64;
    for (stack, Take { name, range, tracks }) in (100..).step_by(100).zip(takes) {
        let (layer, [start, stop]) = (stack + 1, range.map(ticks));
        let _ = writeln!(
            objects,
            r#"AnimationStack: {stack}, "AnimStack::{name}", "" {{ Properties70: {{
  P: "LocalStart", "KTime", "Time", "",{start}
  P: "LocalStop", "KTime", "Time", "",{stop} }} }}
AnimationLayer: {layer}, "AnimLayer::", "" {{ }}"#
        );
        let _ = writeln!(connections, "C: \"OO\",{layer},{stack}");
        for (node, (model, keys)) in (stack + 2..).step_by(2).zip(tracks) {
            let (curve, count) = (node + 1, keys.len());
            let times = keys.iter().map(|key| ticks(key.0).to_string()).collect::<Vec<_>>().join(",");
            let values = keys.iter().map(|key| key.1.to_string()).collect::<Vec<_>>().join(",");
            let _ = writeln!(
                objects,
                r#"AnimationCurveNode: {node}, "AnimCurveNode::T", "" {{ }}
AnimationCurve: {curve}, "AnimCurve::", "" {{
  KeyTime: *{count} {{ a: {times} }}
  KeyValueFloat: *{count} {{ a: {values} }}
  KeyAttrFlags: *1 {{ a: 260 }}
  KeyAttrDataFloat: *4 {{ a: 0,0,218434821,0 }}
  KeyAttrRefCount: *1 {{ a: {count} }} }}"#
            );
            let _ = writeln!(
                connections,
                "C: \"OO\",{node},{layer}\nC: \"OP\",{node},{model},\"Lcl Translation\"\nC: \"OP\",{curve},{node},\"d|X\""
            );
        }
    }
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{ P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",1 }} }}
Objects: {{{objects}}}\nConnections: {{\n{connections}}}\n"
    )
}
