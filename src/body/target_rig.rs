//! A character prepared for posing in body space (see `measure::anatomy`), scaled to 1.8 m.
//!
//! A pose says how far each moving joint has turned from the reference pose, and where it is. The joints form the
//! body's own tree. Joint axes, units, scales and the file's hierarchy matter again only when poses are baked into keys.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::twist::{self, Twist};
use crate::measure::anatomy::{Anatomy, BodyPart, Limb, Segment};
use crate::rig::{Body, Character, Role, Side};

/// One entry per joint of a rig.
#[derive(Debug, Clone)]
pub(crate) struct ModelPose {
    pub rotations: Vec<Quat>,
    pub positions: Vec<Vec3>,
}

impl ModelPose {
    /// The same pose on a rig that is [`scaled`](TargetRig::scaled).
    pub fn scale(&mut self, by: f32) {
        self.positions.iter_mut().for_each(|position| *position *= by);
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Drive {
    /// Follows that part of a canonical motion.
    Segment(Segment),
    /// Takes part of a limb's twist: see `TargetRig::rotation`.
    Twist(Twist),
    /// Moves as one piece with its carrier.
    Ride,
}

#[derive(Debug, Clone)]
pub(crate) struct Joint {
    pub node: usize,
    pub drive: Drive,
    /// The joint that it hangs from in the body, which need not be its parent in the file.
    pub carrier: Option<usize>,
    /// Where it is in the reference pose.
    pub rest: Vec3,
    /// Whether its translation is keyed.
    pub slides: bool,
    /// In a cape, a tail or hair: what all of that swings about, in the reference pose.
    pub pivot: Option<Vec3>,
    /// The joints that it carries, directly or not.
    pub carried: Range<usize>,
}

/// What a rig needs beyond the body's own segments. All are node indices.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rigging {
    /// The node that travel is moved to.
    pub root: Option<usize>,
    /// Joints that a later pass slides along their bones.
    pub sliding: Vec<usize>,
    /// Joints that keep their reference pose, such as fingers that carry a prop.
    pub still: Vec<usize>,
    /// The nodes of secondary motion, each with its [`Joint::pivot`].
    pub swinging: Vec<(usize, Vec3)>,
}

#[derive(Clone)]
pub(crate) struct TargetRig<'a> {
    pub character: &'a Character,
    pub body: &'a Body,
    pub anatomy: Anatomy,
    /// Carriers come before what they carry. The hips are first, and the root, if any, is last.
    pub joints: Vec<Joint>,
    pub root: Option<usize>,
    /// Per node, the joint that moves it: its own, or its nearest ancestor's.
    pub mover: Vec<Option<usize>>,
    /// Per node, its matrix in the reference pose.
    pub rest: Vec<Affine3A>,
}

impl<'a> TargetRig<'a> {
    pub fn new(character: &'a Character, body: &'a Body, rigging: &Rigging) -> Self {
        let skeleton = &body.tree;
        let mut anatomy = Anatomy::new(character, body);
        let rest: Vec<_> = body.world.iter().map(|world| anatomy.to_body * *world).collect();
        let hips = body.hips();
        // A separate pelvis rides on the hips, and a hand on its wrist joint.
        for segment in &mut anatomy.segments {
            let BodyPart::Role(role) = segment.part else { continue };
            if let Some(node) = driven(body, role).filter(|&node| node != segment.node) {
                (segment.node, segment.place) = (node, rest[node].translation.into());
            }
        }

        let segments = anatomy.segments.iter().filter(|s| s.real && !rigging.still.contains(&s.node));
        let mut drives: BTreeMap<_, _> =
            segments.map(|segment| (segment.node, Drive::Segment(*segment))).collect();
        let mut adopted = adopted(character, body);
        let rider = pelvis_top(character, body, &rest).filter(|&top| Some(top) != rigging.root);
        adopted.extend(rider);
        for (node, twist) in twist::find(character, skeleton, &anatomy, &rest) {
            drives.entry(node).or_insert(Drive::Twist(twist));
        }
        for &node in
            adopted.iter().chain(&rigging.sliding).chain(rigging.swinging.iter().map(|(node, _)| node))
        {
            drives.entry(node).or_insert(Drive::Ride);
        }

        let carrier_of = |node: usize| {
            let mut above = skeleton.lineage(node).skip(1);
            let bears = |node: &usize| !matches!(drives.get(node), None | Some(Drive::Twist(_)));
            above.find(bears).unwrap_or(hips)
        };
        let carriers: Vec<_> =
            drives.keys().filter(|&&node| node != hips).map(|&node| (node, carrier_of(node))).collect();
        let mut joints = Vec::<Joint>::new();
        let mut pending = vec![(hips, None)];
        while let Some((node, carrier)) = pending.pop() {
            let index = joints.len();
            let slides =
                adopted.contains(&node) || rigging.sliding.contains(&node) || node == hips && rider.is_none();
            let (drive, rest) = (drives[&node], rest[node].translation.into());
            let own = rigging.swinging.iter().find(|(own, _)| *own == node).map(|&(_, pivot)| pivot);
            let pivot = own.or(carrier.and_then(|carrier: usize| joints[carrier].pivot));
            joints.push(Joint { node, drive, carrier, rest, slides, pivot, carried: index + 1..index + 1 });
            let mut above = carrier;
            while let Some(joint) = above {
                (joints[joint].carried.end, above) = (index + 1, joints[joint].carrier);
            }
            pending.extend(
                carriers.iter().rev().filter(|(_, by)| *by == node).map(|&(child, _)| (child, Some(index))),
            );
        }
        let root = rigging.root.map(|node| {
            let rest = rest[node].translation.into();
            joints.push(Joint {
                node,
                drive: Drive::Ride,
                carrier: None,
                rest,
                slides: true,
                pivot: None,
                carried: 0..0,
            });
            joints.len() - 1
        });

        let mut mover = vec![None; skeleton.len()];
        joints.iter().enumerate().for_each(|(index, joint)| mover[joint.node] = Some(index));
        for &node in skeleton.order() {
            mover[node] = mover[node].or(skeleton.parent(node).and_then(|parent| mover[parent]));
        }
        Self { character, body, anatomy, joints, root, mover, rest }
    }

    /// The same rig at another size, to stand beside a second character.
    pub fn scaled(&self, by: f32) -> Self {
        let (mut rig, scale) = (self.clone(), Affine3A::from_scale(Vec3::splat(by)));
        rig.joints.iter_mut().for_each(|joint| joint.rest *= by);
        rig.anatomy.segments.iter_mut().for_each(|segment| segment.place *= by);
        rig.rest.iter_mut().chain([&mut rig.anatomy.to_body]).for_each(|matrix| *matrix = scale * *matrix);
        rig
    }

    /// The joint that has a role.
    pub fn joint(&self, role: Role) -> Option<usize> {
        let node = driven(self.body, role)?;
        self.mover[node].filter(|&joint| self.joints[joint].node == node)
    }

    /// A limb's joints, if it has all three.
    pub fn limb(&self, limb: Limb) -> Option<[usize; 3]> {
        let [upper, lower, end] = limb.roles.map(|role| self.joint(role));
        Some([upper?, lower?, end?])
    }

    /// How freely a limb's knee or elbow may bend, from 0 to 1.
    pub fn flex(&self, limb: Limb) -> f32 {
        self.anatomy.segment(limb.roles[1]).flex
    }

    /// A sentence for each joint that is bent less than the clips ask.
    pub fn notes(&self) -> Vec<String> {
        let stiff = Limb::all().into_iter().filter(|&limb| self.flex(limb) < 0.95);
        let note = |limb: Limb| {
            let joint = self.character.skeleton.label(self.anatomy.segment(limb.roles[1]).node);
            let (what, bend) =
                (if limb.direction == Vec3::NEG_Y { "knee" } else { "elbow" }, 100.0 * self.flex(limb));
            format!(
                "{joint} is far from where the skin has its {what}, so it takes {bend:.0}% of each bend; move that joint and bind the mesh again"
            )
        };
        stiff.map(note).collect()
    }

    /// A joint's turn as it is baked. A twist joint's follows from its limb's.
    pub fn rotation(&self, pose: &ModelPose, joint: usize) -> Quat {
        let Drive::Twist(twist) = &self.joints[joint].drive else { return pose.rotations[joint] };
        let of = |node: usize| self.mover[node].map_or(Quat::IDENTITY, |joint| pose.rotations[joint]);
        twist.turn(of(twist.segment), twist.between.map(of))
    }

    pub fn reference(&self) -> ModelPose {
        ModelPose {
            rotations: vec![Quat::IDENTITY; self.joints.len()],
            positions: self.joints.iter().map(|j| j.rest).collect(),
        }
    }

    /// Where a pose takes a point of the reference pose that rides on `node`.
    pub fn carry(&self, pose: &ModelPose, node: usize, point: Vec3) -> Vec3 {
        self.mover[node].map_or(point, |joint| {
            pose.positions[joint] + pose.rotations[joint] * (point - self.joints[joint].rest)
        })
    }

    /// Where the hips or a limb's joint is, whether the rig has that joint or not.
    pub fn place(&self, pose: &ModelPose, role: Role) -> Vec3 {
        let segment = self.anatomy.segment(role);
        self.carry(pose, segment.node, segment.place)
    }

    /// Midway between the hip joints.
    pub fn pelvis(&self, pose: &ModelPose) -> Vec3 {
        self.place(pose, Role::UpperLeg(Side::Left)).midpoint(self.place(pose, Role::UpperLeg(Side::Right)))
    }

    /// Writes the matrices of `nodes`, in body space, into `world`, which has one per node of the file.
    pub fn update_world(&self, pose: &ModelPose, nodes: &[usize], world: &mut [Affine3A]) {
        for &node in nodes {
            let Some(joint) = self.mover[node] else { continue };
            let (turn, rest) = (Mat3A::from_quat(self.rotation(pose, joint)), self.rest[node]);
            let offset = rest.translation - Vec3A::from(self.joints[joint].rest);
            world[node] = Affine3A {
                matrix3: turn * rest.matrix3,
                translation: turn * offset + Vec3A::from(pose.positions[joint]),
            };
        }
    }

    /// Moves what `joint` carries to where the turns put it. Each joint keeps its own turn, unless it only rides.
    pub fn hang(&self, pose: &mut ModelPose, joint: usize) {
        for index in self.joints[joint].carried.clone() {
            let Joint { carrier: Some(carrier), rest, ref drive, .. } = self.joints[index] else { continue };
            pose.positions[index] =
                pose.positions[carrier] + pose.rotations[carrier] * (rest - self.joints[carrier].rest);
            if !matches!(drive, Drive::Segment(_)) {
                pose.rotations[index] = pose.rotations[carrier];
            }
        }
    }

    /// Turns a joint about itself, with all that it carries.
    pub fn turn(&self, pose: &mut ModelPose, joint: usize, by: Quat) {
        pose.rotations[joint..self.joints[joint].carried.end].iter_mut().for_each(|turn| *turn = by * *turn);
        self.hang(pose, joint);
    }

    /// Moves the whole body.
    pub fn shift(&self, pose: &mut ModelPose, by: Vec3) {
        pose.positions[..self.joints[0].carried.end].iter_mut().for_each(|place| *place += by);
    }
}

/// The node that is turned for a role.
fn driven(body: &Body, role: Role) -> Option<usize> {
    let wrist = if let Role::Hand(side) = role { body.wrists[side as usize] } else { None };
    wrist.or(body.joint(role))
}

/// The nodes that the file does not hang from their carriers, and whose keys must therefore move them along.
/// Those that move nothing are left out, such as most joints of a second armature.
fn adopted(character: &Character, body: &Body) -> BTreeSet<usize> {
    let is_adopted =
        |&node: &usize| body.tree.parent(node).is_some_and(|up| !character.skeleton.is_under(node, up));
    let mut adopted: BTreeSet<_> = (0..body.tree.len()).filter(is_adopted).collect();
    if !adopted.is_empty() {
        let mut moves = weighted(character);
        body.roles.values().for_each(|&joint| moves[joint] = true);
        let needed = body.tree.order_for((0..moves.len()).filter(|&node| moves[node]));
        adopted.retain(|node| needed.contains(node) && body.tree.is_under(*node, body.hips()));
    }
    adopted
}

/// Per node, whether any vertex moves with it directly.
fn weighted(character: &Character) -> Vec<bool> {
    let mut weighted = vec![false; character.skeleton.len()];
    for mesh in &character.meshes {
        match mesh.skin.map(|skin| &character.skins[skin].joints) {
            Some(joints) => {
                mesh.influences.iter().for_each(|i| weighted[joints[i.joint as usize]] |= i.weight > 0.0)
            }
            None => weighted[mesh.node] = true,
        }
    }
    weighted
}

/// The highest ancestor of the hips that is part of the pelvis: it sits beside them and has skin on it.
fn pelvis_top(character: &Character, body: &Body, rest: &[Affine3A]) -> Option<usize> {
    let hips = rest[body.hips()].translation;
    let near =
        |node: &usize| Some(*node) != body.root && rest[*node].translation.distance(hips) < 0.3 * hips.y;
    let above: Vec<_> = character.skeleton.lineage(body.hips()).skip(1).take_while(near).collect();
    let weighted = if above.is_empty() { Vec::new() } else { weighted(character) };
    above.into_iter().rfind(|&node| character.skeleton.nodes[node].is_joint && weighted[node])
}
