//! Writes binary FBX 7.4 in centimetres, with Y up.

mod element;
mod euler;
mod mesh;
mod take;

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, DVec3};

use crate::rig::{Character, Clip};
use crate::{Error, Result};
use element::{Element, field, properties, property, vector};

/// The frame rates that FBX has a time mode for, each with that mode's number.
pub(crate) const FRAME_RATES: [(u32, i32); 8] =
    [(24, 11), (25, 10), (30, 6), (48, 5), (50, 4), (60, 3), (100, 2), (120, 1)];
const CM_PER_METRE: f64 = 100.0;

/// What an FBX holds that a `Character` has no place for.
#[derive(Default)]
pub(crate) struct Extras {
    /// A list per mesh.
    pub morph_names: Vec<Vec<String>>,
    /// A material, the FBX property that a texture drives, and that texture among the character's images.
    pub maps: Vec<(usize, &'static str, usize)>,
}

/// The file for a character whose rest pose is its bind pose and whose meshes each have a node of their own, at
/// the origin. Every channel and curve of a clip has one key per frame, at `fps`. Curves go on the first node.
pub(crate) fn write(character: &Character, extras: &Extras, clips: &[Clip], fps: u32) -> Result<Vec<u8>> {
    let mut scene = Scene::default();
    let curves: BTreeSet<_> =
        clips.iter().flat_map(|clip| &clip.facts).flat_map(|f| f.curves.keys()).collect();
    let models = add_nodes(&mut scene, character, &curves);
    let morphs = mesh::add_all(&mut scene, character, extras, &models);
    let targets = take::Targets { skeleton: &character.skeleton, models: &models, morphs: &morphs };
    let ends: Vec<_> = clips.iter().map(|clip| take::add(&mut scene, clip, &targets, fps)).collect();

    let first = clips.first().map_or("", |clip| &clip.name);
    let document = field("Document", 1_i64).value("Scene").value("Scene").with([
        properties([property("ActiveAnimStackName", "KString", "").value(first)]),
        field("RootNode", Id::SCENE.0),
    ]);
    let takes = clips.iter().zip(&ends).map(|(clip, &end)| {
        field("Take", clip.name.as_str())
            .with(["LocalTime", "ReferenceTime"].map(|name| field(name, 0_i64).value(end)))
    });
    let sections = [
        settings(fps, ends.iter().copied().max().unwrap_or(0)),
        Element::new("Documents").with([field("Count", 1), document]),
        Element::new("References"),
        scene.definitions(),
        Element::new("Objects").with(scene.objects),
        Element::new("Connections").with(scene.connections),
        Element::new("Takes").with([field("Current", first)]).with(takes),
    ];
    element::to_bytes(sections).map_err(|error| {
        Error::new(format!("it does not fit an FBX file: {error}"), "write one file per clip, with --split")
    })
}

#[derive(Clone, Copy)]
struct Id(i64);

impl Id {
    const SCENE: Self = Self(0);
}

/// FBX's flat list of objects, and the links between them.
#[derive(Default)]
struct Scene {
    objects: Vec<Element>,
    connections: Vec<Element>,
}

impl Scene {
    /// `kind` is the element's name, the class and the subclass.
    fn add(
        &mut self,
        kind: [&'static str; 3],
        name: &str,
        children: impl IntoIterator<Item = Element>,
    ) -> Id {
        let [element, class, subclass] = kind;
        let id = 1_000_000 + self.objects.len() as i64;
        self.objects
            .push(field(element, id).value(format!("{name}\0\x01{class}")).value(subclass).with(children));
        Id(id)
    }

    fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(field("C", "OO").value(child.0).value(parent.0));
    }

    fn drive(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.push(field("C", "OP").value(child.0).value(parent.0).value(property));
    }

    fn definitions(&self) -> Element {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_insert(0) += 1);
        Element::new("Definitions")
            .with([field("Version", 100), field("Count", counts.values().sum::<i32>())])
            .with(
                counts.iter().map(|(&name, &count)| field("ObjectType", name).with([field("Count", count)])),
            )
    }
}

fn settings(fps: u32, end: i64) -> Element {
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    let axes = axes.into_iter().flat_map(|(name, axis)| {
        [property(name, "int", "").value(axis), property(&format!("{name}Sign"), "int", "").value(1)]
    });
    let mode = FRAME_RATES.iter().find(|(rate, _)| *rate == fps).map_or(0, |(_, mode)| *mode);
    let rest = [
        property("UnitScaleFactor", "double", "").value(1.0),
        property("OriginalUnitScaleFactor", "double", "").value(1.0),
        property("TimeMode", "enum", "").value(mode),
        property("TimeSpanStart", "KTime", "").value(0_i64),
        property("TimeSpanStop", "KTime", "").value(end),
        property("CustomFrameRate", "double", "").value(f64::from(fps)),
    ];
    Element::new("GlobalSettings").with([field("Version", 1000), properties(axes.chain(rest))])
}

/// A model per node, and the bind pose that lists them. A joint's rest rotation is its pre-rotation, as in Maya,
/// so that the keyed angles stay small and far from gimbal lock.
fn add_nodes(scene: &mut Scene, character: &Character, curves: &BTreeSet<&String>) -> Vec<Id> {
    let skeleton = &character.skeleton;
    let mut models = Vec::new();
    for (at, node) in skeleton.nodes.iter().enumerate() {
        let standard = [
            property("RotationActive", "bool", "").value(1),
            // Plain matrix products, as in glTF.
            property("InheritType", "enum", "").value(1),
            property("DefaultAttributeIndex", "int", "").value(0),
            vector("PreRotation", "Vector3D", "", euler::degrees(node.rest.rotation.as_dquat(), DVec3::ZERO)),
            vector(
                "Lcl Translation",
                "Lcl Translation",
                "A",
                node.rest.translation.as_dvec3() * CM_PER_METRE,
            ),
            vector("Lcl Rotation", "Lcl Rotation", "A", DVec3::ZERO),
            vector("Lcl Scaling", "Lcl Scaling", "A", node.rest.scale.as_dvec3()),
        ];
        let custom = curves.iter().filter(|_| at == 0).map(|name| property(name, "Number", "A+U").value(0.0));
        let children = [field("Version", 232), properties(standard.into_iter().chain(custom))];
        let model = scene.add(
            ["Model", "Model", if node.is_joint { "LimbNode" } else { "Mesh" }],
            &node.name,
            children,
        );
        if node.is_joint {
            let kind = ["NodeAttribute", "NodeAttribute", "LimbNode"];
            let bone = scene.add(kind, &node.name, [field("TypeFlags", "Skeleton")]);
            scene.connect(bone, model);
        }
        models.push(model);
    }
    for (node, &model) in skeleton.nodes.iter().zip(&models) {
        scene.connect(model, node.parent.map_or(Id::SCENE, |parent| models[parent]));
    }
    let world = skeleton.world(&skeleton.rest_pose());
    let entries = (models.iter().zip(&world)).map(|(model, world)| {
        Element::new("PoseNode").with([field("Node", model.0), matrix("Matrix", world)])
    });
    let head = [field("Type", "BindPose"), field("Version", 100), field("NbPoseNodes", models.len() as i32)];
    scene.add(["Pose", "Pose", "BindPose"], "BindPose", head.into_iter().chain(entries));
    models
}

fn matrix(name: &'static str, metres: &Affine3A) -> Element {
    let mut matrix = metres.as_daffine3();
    matrix.translation *= CM_PER_METRE;
    field(name, glam::DMat4::from(matrix).to_cols_array().to_vec())
}
