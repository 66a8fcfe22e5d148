//! A move cast on a character: the two arms, the shapes that meet, and the body that is in their way.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3, Vec4};
use parry3d::math::Pose;

use super::Cast;
use super::arm::{Arm, ArmPose, Socket, placement};
use super::collision_mesh::CollisionMesh;
use super::cost::matrix;
use super::faces::{axes, body_face, fixed_face};
use super::kdop::KDop;
use super::moves::{Move, StrikerKind, TargetKind};
use super::plan::Arms;
use super::record::ContactPart;
use super::regions::{BodyRegions, Patch};
use super::shapes::{Axes, Face, HandBox, Limbs, Pad, Shape, blade_pads, handle};
use crate::body::BodyModel;
use crate::body::humanoid::{chest_zone, hand_zone, is_core};
use crate::body::region::Kind;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::motion::fingers::{FIST, FLAT, Fingers};
use crate::rig::props::Prop;
use crate::rig::{Role, Side};
use crate::{Error, Result};

/// How the holding arm should show the target, in the chest's frame.
pub(super) struct Presented {
    pub place: Vec3,
    pub facing: Vec3,
    pub pointing: Option<Vec3>,
}

pub(super) struct Scene<'a> {
    pub script: &'a Move,
    target_rig: &'a TargetRig<'a>,
    pub arm: Arm,
    pub limbs: Limbs,
    /// The striker, unless the hand is.
    pub prop: Option<Shape>,
    pub pads: Vec<Pad>,
    /// The other arm, if it carries the target.
    pub holder: Option<Arm>,
    pub holder_limbs: Option<Limbs>,
    /// `None` where the holder follows the base clip.
    pub presented: Option<Presented>,
    pub target: Shape,
    pub faces: Vec<Face>,
    pub target_is_prop: bool,
    pub target_is_body: bool,
    pub is_shield: bool,
    /// How deep the holder's forearm is in the target as they were modelled.
    pub strapped: f32,
    /// Metres.
    pub clearance: f32,
    /// The target's triangles and their joint, unless it is fixed.
    carried: Option<(Patch, usize)>,
    /// The striking hand's triangles.
    hand: Patch,
    /// Of the striking hand and of the other.
    fingers: [Fingers; 2],
    chest: usize,
    /// The joint and the outermost points of each part of the body that may be in the way.
    blocks: Vec<(usize, Vec<Vec3>)>,
}

/// One frame of the base clip, in the chest's frame. Pairs are of the striking arm and the other.
pub(super) struct Frame {
    pub sockets: [Socket; 2],
    pub base: [ArmPose; 2],
    /// Where the base clip has the target.
    pub anchor: Pose,
    /// The head's joint.
    pub head: Vec3,
    /// A point is `floor.dot(point.extend(1.0))` above the floor.
    pub floor: Vec4,
    blocks: Vec<Pose>,
}

/// The room that the body takes up, in the chest's frame.
pub(super) struct Room {
    pub head: Option<KDop>,
    pub rest: Vec<KDop>,
}

impl<'a> Scene<'a> {
    /// `posture` is the body at the first contact.
    pub fn new(model: &BodyModel<'a>, script: &'a Move, cast: &Cast, pose: &ModelPose) -> Result<Self> {
        let target_rig = model.rig;
        let (character, body) = (target_rig.character, target_rig.body);
        let flesh = BodyRegions::of(model, cast.target);
        let arm = rigged(target_rig, cast.side, cast.striker)?;
        let holds = script.target.kind == TargetKind::Palm || cast.target.and_then(Cast::hand_of).is_some();
        let holder = holds.then(|| rigged(target_rig, cast.side.other(), cast.target)).transpose()?;
        let fingers = [
            shape_of(target_rig, Some(&arm), cast.striker, script.striker.kind),
            shape_of(target_rig, holder.as_ref(), cast.target, StrikerKind::Palm),
        ];
        let mut pose = pose.clone();
        fingers.iter().for_each(|fingers| fingers.write(target_rig, &mut pose, 1.0));
        let shot = Snapshot::new(target_rig, &pose);
        let bulk = |arm: &Arm| {
            let hand = shot.solid(&flesh.patch(&[hand_zone(body, arm.side)]), arm.joints[2]);
            let points = |role| flesh.patch(&[role]).posed(&target_rig.rest, &Affine3A::IDENTITY);
            let flesh = [Role::UpperArm(arm.side), Role::LowerArm(arm.side)].map(points);
            Ok(Limbs::new(arm, flesh, hand.ok_or_else(|| no_surface(&ContactPart::Hand { side: arm.side }))?))
        };
        let (limbs, holder_limbs) = (bulk(&arm)?, holder.as_ref().map(bulk).transpose()?);

        let [striker_part, target_part] = cast.parts(character, body, script);
        let located = target_part.locate(character, body, &flesh, cast.props);
        let joint_of = |node: usize| holder.as_ref().map(|arm| arm.joints[2]).or(target_rig.mover[node]);
        let carried = located.and_then(|(patch, node)| Some((patch, joint_of(node)?)));
        let solid = match (&carried, &target_part) {
            (Some((patch, joint)), _) => shot.solid(patch, *joint),
            (_, ContactPart::Fixed { .. }) => fixed_face(target_rig, &target_part)
                .and_then(|f| CollisionMesh::plate(f.centre, f.normal, f.halves[0])),
            _ => None,
        };
        let solid = solid.ok_or_else(|| no_surface(&target_part))?;

        let is_shield = cast.target.is_some_and(|prop| prop.shape(&target_rig.rest).is_plate());
        let other_hand =
            holder.as_ref().zip(holder_limbs.as_ref()).map(|(arm, l)| HandBox::new(arm, &l.hand.solid));
        let (mut girth, facing) = (0.0, script.target.facing.map(|facing| arm.sided(facing).normalize()));
        let faces = match (cast.target, &other_hand) {
            (Some(prop), Some(hand)) if script.is_grip() => {
                let (face, radius) = handle(&solid, axes(target_rig, prop), hand);
                girth = radius;
                vec![face]
            }
            (Some(prop), _) => {
                let Axes { long, normal, .. } = axes(target_rig, prop);
                let sides = [normal, -normal].map(|normal| Face::of(solid.points(), normal, long));
                sides[..if is_shield && holds { 1 } else { 2 }].to_vec()
            }
            (None, Some(hand)) => vec![hand.palm()],
            (None, None) => vec![
                fixed_face(target_rig, &target_part)
                    .unwrap_or_else(|| body_face(target_rig, &target_part, &solid, facing)),
            ],
        };
        let thinnest = cast.target.map_or(faces[0].normal, |prop| axes(target_rig, prop).normal);
        let target = Shape::new(solid, thinnest, if is_shield { [40, 220] } else { [24, 64] });

        let hand = HandBox::new(&arm, &limbs.hand.solid);
        let (prop, pads) = match cast.striker {
            Some(prop) => {
                let solid =
                    shot.solid(&Patch::of(prop), arm.joints[2]).ok_or_else(|| no_surface(&striker_part))?;
                let pads = blade_pads(&solid, axes(target_rig, prop), hand.middle());
                (Some(Shape::new(solid, pads[0].normal, [26, 56])), pads)
            }
            None => (None, hand.pads(script.striker.kind, girth)),
        };

        let shoulders = Side::BOTH.map(|side| target_rig.anatomy.segment(Role::UpperArm(side)).place);
        let place =
            script.target.present.or((!script.is_throughout()).then_some(Vec3::new(0.0, -0.35, 0.75)));
        let usual = match (script.is_grip(), is_shield) {
            (true, _) => Vec3::new(0.0, 0.8, 0.6),
            (_, true) => Vec3::Z,
            _ => Vec3::Y,
        };
        let presented = place.map(|place| Presented {
            place: shoulders[0].midpoint(shoulders[1]) + arm.sided(place) * arm.length,
            facing: facing.unwrap_or(usual),
            pointing: script.target.pointing.filter(|_| !is_shield && !script.is_grip()),
        });
        let strapped =
            holder_limbs.as_ref().map(|l| target.block.intrusion(&l.forearm, &Affine3A::IDENTITY, 0.0));
        Ok(Self {
            script,
            target_rig,
            target_is_prop: cast.target.is_some(),
            target_is_body: cast.target.is_none() && !holds && carried.is_some(),
            strapped: strapped.unwrap_or(0.0).sqrt(),
            clearance: 0.01 * script.target.clearance_cm,
            chest: target_rig.joint(chest_zone(body)).unwrap_or(0),
            blocks: blocks(model, cast.target),
            arm,
            limbs,
            prop,
            pads,
            holder,
            holder_limbs,
            presented,
            target,
            faces,
            is_shield,
            carried,
            hand: flesh.patch(&[hand_zone(body, cast.side)]),
            fingers,
        })
    }

    pub fn striker(&self) -> &Shape {
        self.prop.as_ref().unwrap_or(&self.limbs.hand)
    }

    /// How far off the face the striker should be when cocked: in radians, and at the wrist in arm lengths.
    pub fn cocked(&self) -> (f32, f32) {
        match &self.script.strike {
            Some(strike) => (strike.cock_deg.to_radians(), 0.22),
            None if self.script.is_grip() => (0.0, 0.0),
            None => (0.2, 0.15),
        }
    }

    pub fn frame(&self, pose: &ModelPose) -> Frame {
        let into = placement(self.target_rig, pose, self.chest).inverse();
        let place = |joint: usize| into * placement(self.target_rig, pose, joint);
        let arms = [&self.arm, self.holder.as_ref().unwrap_or(&self.arm)]
            .map(|arm| arm.read(self.target_rig, pose, &into));
        Frame {
            sockets: arms.map(|(socket, _)| socket),
            base: arms.map(|(_, pose)| pose),
            anchor: self.carried.as_ref().map_or(into, |(_, joint)| place(*joint)),
            head: self
                .target_rig
                .joint(Role::Head)
                .map_or(Vec3::ZERO, |head| into.transform_point(pose.positions[head])),
            floor: (into.rotation * Vec3::Y).extend(into.inverse().translation.y),
            blocks: self.blocks.iter().map(|(joint, _)| place(*joint)).collect(),
        }
    }

    /// All the room that the body takes up in those frames.
    pub fn body<'f>(&self, frames: impl IntoIterator<Item = &'f Frame> + Clone) -> Room {
        let swept = |(index, (_, corners)): (usize, &(usize, Vec<Vec3>))| {
            let moved = |frame: &Frame| {
                let by = matrix(&frame.blocks[index]);
                corners.iter().map(move |&corner| by.transform_point3(corner))
            };
            KDop::new(&frames.clone().into_iter().flat_map(moved).collect::<Vec<_>>(), Vec3::Y)
        };
        let is_head = |(_, (joint, _)): &(usize, &(usize, Vec<Vec3>))| {
            Some(*joint) == self.target_rig.joint(Role::Head)
        };
        let blocks = || self.blocks.iter().enumerate();
        Room {
            head: blocks().find(is_head).map(swept),
            rest: blocks().filter(|block| !is_head(block)).map(swept).collect(),
        }
    }

    /// Puts the arms into a pose. The fingers take `fraction` of their shape.
    pub fn write(&self, pose: &mut ModelPose, arms: &Arms, fraction: f32) {
        let chest = pose.rotations[self.chest];
        if let Some(head) = self.target_rig.joint(Role::Head) {
            self.target_rig.turn(pose, head, Quat::from_axis_angle(chest * Vec3::X, -arms.chin));
        }
        let posed = [Some((&self.arm, &arms.striking)), self.holder.as_ref().zip(arms.holding.as_ref())];
        for (posed, fingers) in posed.into_iter().zip(&self.fingers) {
            let Some((arm, posed)) = posed else { continue };
            arm.write(self.target_rig, pose, chest, &posed.bones);
            fingers.write(self.target_rig, pose, fraction);
        }
    }

    /// Takes the surfaces of hand and body again, since skin moves with the arms.
    pub fn reshape(&mut self, pose: &ModelPose) {
        let shot = Snapshot::new(self.target_rig, pose);
        if let Some(solid) = self.carried.as_ref().and_then(|(patch, joint)| shot.solid(patch, *joint)) {
            self.target.solid = solid;
        }
        if let Some(solid) = shot.solid(&self.hand, self.arm.joints[2]).filter(|_| self.prop.is_none()) {
            self.limbs.hand.solid = solid;
        }
    }
}

/// A skinned posture, from which parts are taken back to the reference pose as rigid shapes.
struct Snapshot<'a> {
    target_rig: &'a TargetRig<'a>,
    pose: &'a ModelPose,
    world: Vec<Affine3A>,
}

impl<'a> Snapshot<'a> {
    fn new(target_rig: &'a TargetRig<'a>, pose: &'a ModelPose) -> Self {
        let mut world = target_rig.rest.clone();
        target_rig.update_world(pose, target_rig.character.skeleton.order(), &mut world);
        Self { target_rig, pose, world }
    }

    fn solid(&self, patch: &Patch, joint: usize) -> Option<CollisionMesh> {
        patch.solid(&self.world, &matrix(&placement(self.target_rig, self.pose, joint).inverse()))
    }
}

/// The corners of the trunk's, the head's and the thighs' colliders, by joint, without the prop that is to be touched.
fn blocks(model: &BodyModel, target: Option<&Prop>) -> Vec<(usize, Vec<Vec3>)> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for collider in model.colliders.iter().filter(|c| is_core(c.zone) || matches!(c.zone, Role::UpperLeg(_)))
    {
        if collider.kind == Kind::Skin || target.is_none_or(|prop| prop.node != collider.node) {
            blocks
                .entry(collider.joint)
                .or_default()
                .extend(collider.corners.posed(&model.rig.rest).map(Vec3::from));
        }
    }
    blocks.into_iter().collect()
}

fn rigged(target_rig: &TargetRig, side: Side, prop: Option<&Prop>) -> Result<Arm> {
    Arm::new(target_rig, side, prop.is_some_and(|prop| prop.holder == Some(Role::LowerArm(side)))).ok_or_else(
        || {
            let help = format!("if the rig has one, name it as {} in a --map file", Role::LowerArm(side));
            Error::new(format!("the {side} arm has no elbow, so it cannot be steered to a contact"), help)
        },
    )
}

/// A hand with a prop keeps the base clip's fingers, unless the prop hangs on one of them.
fn shape_of(target_rig: &TargetRig, arm: Option<&Arm>, prop: Option<&Prop>, kind: StrikerKind) -> Fingers {
    match (arm, prop) {
        (Some(arm), None) => {
            Fingers::shaped(target_rig, arm.side, if kind == StrikerKind::Palm { FLAT } else { FIST })
        }
        (Some(arm), Some(prop)) if arm.stiff || target_rig.mover[prop.joint] != Some(arm.joints[2]) => {
            Fingers::as_modelled(target_rig, arm.joints[2])
        }
        _ => Fingers::default(),
    }
}

fn no_surface(part: &ContactPart) -> Error {
    let help = "a contact is made between real surfaces: use the character with its mesh, and check --ignore";
    Error::new(format!("{} has no triangles", part.describe()), help)
}
