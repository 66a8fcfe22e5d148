//! Small rigs with known roles, written as lists of joints.

use glam::{Affine3A, Vec3};

use crate::rig::{Character, Influence, Mesh, Node, Role, Skeleton, Skin, Transform};
use crate::samples::Sample;

/// Name, parent and place. A `*` stands for both sides, and a name that is a role has that role.
#[derive(Clone)]
pub struct Rig(Vec<(String, String, Vec3)>);

impl Rig {
    pub fn new() -> Self {
        Self(vec![("root".into(), String::new(), Vec3::ZERO)])
    }

    pub fn human() -> Self {
        let mut rig = Self::new()
            .chain("root", "hips spine chest upperChest", [0.0, 0.98, 0.0], [0.0, 0.12, 0.0])
            .chain("upperChest", "neck head", [0.0, 1.5, 0.0], [0.0, 0.1, 0.01])
            .chain("hips", "*UpperLeg *LowerLeg *Foot", [0.1, 0.92, 0.0], [0.0, -0.42, 0.0])
            .add("*Foot", "*Toes", [0.1, 0.02, 0.14])
            .add("upperChest", "*Shoulder", [0.04, 1.44, 0.0])
            .chain("*Shoulder", "*UpperArm *LowerArm *Hand", [0.18, 1.44, 0.0], [0.27, 0.0, 0.0])
            .chain(
                "*Hand",
                "*ThumbMetacarpal *ThumbProximal *ThumbDistal",
                [0.745, 1.43, 0.03],
                [0.025, -0.01, 0.025],
            );
        for (i, finger) in ["Index", "Middle", "Ring", "Little"].into_iter().enumerate() {
            let names = format!("*{finger}Proximal *{finger}Intermediate *{finger}Distal");
            rig = rig.chain("*Hand", &names, [0.81, 1.44, 0.03 - 0.02 * i as f32], [0.03, 0.0, 0.0]);
        }
        rig
    }

    /// Wings, a tail, a cape, a skirt, long pigtails, a face, a weapon joint and IK controls.
    pub fn with_clutter(self) -> Self {
        self.chain("upperChest", "*wing1 *wing2 *wing3 *wing4", [0.07, 1.42, -0.14], [0.38, 0.12, -0.08])
            .chain("hips", "tail1 tail2 tail3 tail4 tail5", [0.0, 0.95, -0.12], [0.0, -0.12, -0.2])
            .chain("upperChest", "*cape1 *cape2 *cape3 *cape4", [0.14, 1.45, -0.13], [0.02, -0.33, -0.05])
            .chain("hips", "*skirtA1 *skirtA2 *skirtA3 *skirtA4", [0.1, 0.98, 0.1], [0.04, -0.27, 0.05])
            .chain("hips", "*skirtB1 *skirtB2 *skirtB3 *skirtB4", [0.16, 0.98, 0.0], [0.06, -0.27, 0.0])
            .chain("head", "*hair1 *hair2 *hair3 *hair4", [0.11, 1.76, -0.04], [0.08, -0.25, -0.03])
            .add("head", "*eye", [0.03, 1.69, 0.09])
            .add("rightHand", "weapon", [-0.79, 1.41, 0.0])
            .chain("root", "*ik_foot", [0.1, 0.08, 0.0], [0.0; 3])
            .add("root", "*ik_pole", [0.1, 0.5, 0.6])
    }

    pub fn add(mut self, parent: &str, name: &str, place: [f32; 3]) -> Self {
        for (side, sign) in
            [("left", 1.0), ("right", -1.0)].into_iter().take(1 + usize::from(name.contains('*')))
        {
            self.0.push((
                name.replace('*', side),
                parent.replace('*', side),
                Vec3::from(place) * Vec3::new(sign, 1.0, 1.0),
            ));
        }
        self
    }

    pub fn chain<'a>(mut self, mut parent: &'a str, names: &'a str, start: [f32; 3], step: [f32; 3]) -> Self {
        for (i, name) in names.split(' ').enumerate() {
            self = self.add(parent, name, (Vec3::from(start) + Vec3::from(step) * i as f32).into());
            parent = name;
        }
        self
    }

    pub fn reparent(mut self, name: &str, parent: &str) -> Self {
        for side in ["left", "right"] {
            let joints = self.0.iter_mut().filter(|joint| joint.0 == name.replace('*', side));
            joints.for_each(|joint| joint.1 = parent.replace('*', side));
        }
        self
    }

    /// Removes every joint whose name holds one of these words. Its children go to its parent.
    pub fn without(mut self, words: &str) -> Self {
        while let Some(at) =
            self.0.iter().position(|joint| words.split(' ').any(|word| joint.0.contains(word)))
        {
            let (name, parent, _) = self.0.remove(at);
            self.0.iter_mut().filter(|joint| joint.1 == name).for_each(|joint| joint.1 = parent.clone());
        }
        self
    }

    /// A skinned character with a few vertices about each joint that is no control.
    pub fn build(&self) -> Sample {
        let index = |name: &str| self.0.iter().position(|joint| joint.0 == name);
        let node = |(name, parent, place): &(String, String, Vec3)| {
            let parent = index(parent);
            let rest = Transform::at(*place - parent.map_or(Vec3::ZERO, |parent| self.0[parent].2));
            Node { name: name.clone(), parent, rest, is_joint: true }
        };
        let mut nodes: Vec<Node> = self.0.iter().map(node).collect();
        let mut mesh = Mesh { node: nodes.len(), skin: Some(0), influences_per_vertex: 1, ..Mesh::default() };
        nodes.push(Node { name: "head".into(), parent: None, rest: Transform::IDENTITY, is_joint: false });
        for (joint, (name, _, place)) in
            self.0.iter().enumerate().skip(1).filter(|(_, joint)| !joint.0.contains("ik_"))
        {
            let offsets: &[Vec3] = match name.as_str() {
                "head" => &[Vec3::new(0.0, 0.2, 0.0); 8],
                name if name.ends_with("Foot") => {
                    &[Vec3::new(0.0, -0.08, 0.14), Vec3::new(0.0, -0.08, -0.04)]
                }
                _ => &[Vec3::new(0.0, 0.0, 0.01), Vec3::new(0.0, 0.0, -0.01)],
            };
            mesh.positions.extend(offsets.iter().map(|offset| place + offset));
            mesh.influences.extend(offsets.iter().map(|_| Influence { joint: joint as u32, weight: 1.0 }));
        }
        let inverse_binds = self.0.iter().map(|joint| Affine3A::from_translation(-joint.2)).collect();
        let character = Character {
            skeleton: Skeleton::new(nodes).unwrap(),
            skins: vec![Skin { joints: (0..self.0.len()).collect(), inverse_binds }],
            meshes: vec![mesh],
            ..Character::default()
        };
        let roles =
            self.0.iter().enumerate().filter_map(|(node, joint)| Some((Role::parse(&joint.0)?, node)));
        Sample { character, roles: roles.collect() }
    }
}

pub fn node(character: &Character, name: &str) -> usize {
    character.skeleton.nodes.iter().position(|node| node.name == name).unwrap()
}
