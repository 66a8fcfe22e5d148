//! All of a fused prop, where an auto-rig has given parts of it to other joints.
//!
//! A prop is first found by the vertices that its arm moves most. That misses a tip that was weighted to the thigh it
//! hung beside, and a pommel that is too near the hand to tell by its reach.

use glam::Vec3;

use super::Prop;
use super::islands::{Islands, Vertex};
use crate::rig::{Body, Character, Role};

/// A piece that hangs on the prop alone is part of it, up to this many times the prop's own vertices.
const LARGEST: usize = 3;
/// The skin blends across the wrist for this many centimetres.
const WRIST_CM: f32 = 4.0;

impl Prop {
    /// Its vertices, those of a fingerless hand round it, and the pieces that hang on either. Sorted.
    pub fn whole(&self, character: &Character, body: &Body) -> Vec<Vertex> {
        let node = character.meshes[self.vertices[0].0].node;
        let meshes = character.meshes.iter().enumerate().filter(|(_, mesh)| mesh.node == node);
        let all =
            meshes.flat_map(|(index, mesh)| (0..mesh.positions.len()).map(move |vertex| (index, vertex)));
        let owner = |&(mesh, vertex): &Vertex| character.owner(&character.meshes[mesh], vertex).0;
        let place = |at: &Vertex| {
            body.world[owner(at)].transform_point3(character.in_owner(&character.meshes[at.0], at.1))
        };
        let joints = self.side().and_then(|s| body.joint(Role::LowerArm(s)).zip(body.joint(Role::Hand(s))));
        let is_finger = |node: usize| {
            let mut fingers = body.roles.iter().filter(|(role, _)| matches!(role, Role::Finger(..)));
            fingers.any(|(_, &finger)| body.tree.is_under(node, finger))
        };
        let is_finger: Vec<_> = (0..body.tree.len()).map(is_finger).collect();
        let is_fist = |vertex: &Vertex| {
            let Some((elbow, wrist)) = joints.filter(|&(_, wrist)| wrist == self.joint) else { return false };
            let out = (body.position(wrist) - body.position(elbow)).normalize_or(Vec3::NEG_Y);
            body.tree.is_under(owner(vertex), elbow)
                && !is_finger[owner(vertex)]
                && (place(vertex) - body.position(wrist)).dot(out) > WRIST_CM * body.cm()
        };
        let (core, rest): (Vec<_>, Vec<_>) =
            all.partition(|vertex| self.vertices.binary_search(vertex).is_ok() || is_fist(vertex));
        let is_loose = |piece: &Vec<Vertex>| {
            piece.len() <= LARGEST * self.vertices.len()
                && !piece.iter().any(|vertex| is_finger[owner(vertex)])
        };
        let mut kept: Vec<_> = Islands::of(character, rest)
            .groups()
            .into_iter()
            .filter(is_loose)
            .flatten()
            .chain(core)
            .collect();
        kept.sort_unstable();
        let holds_prop =
            |piece: &Vec<Vertex>| piece.iter().any(|vertex| self.vertices.binary_search(vertex).is_ok());
        let mut whole: Vec<_> =
            Islands::of(character, kept).groups().into_iter().filter(holds_prop).flatten().collect();
        whole.sort_unstable();
        whole
    }
}
