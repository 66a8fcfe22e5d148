//! A move cast on one character or two: the two arms, the shapes that meet, and the bodies that are in their way.
//!
//! Pairs of values are of the striking arm and of the one that carries the target, each with its own character.

use glam::{Affine3A, Quat, Vec3, Vec4};
use parry3d::math::Pose;

use super::arm::{Arm, ArmPose, Socket, placement};
use super::collision_mesh::CollisionMesh;
use super::cost::matrix;
use super::faces::{axes, body_face, fixed_face};
use super::hands;
use super::moves::{Move, StrikerKind, TargetKind};
use super::plan::Arms;
use super::record::ContactPart;
use super::regions::{BodyRegions, Patch};
use super::room::{self, Block, Room, Standoff};
use super::shapes::{Axes, Face, HandBox, Limbs, Pad, Shape, blade_pads};
use super::{Actor, Cast};
use crate::body::humanoid::{chest_zone, hand_zone};
use crate::body::palm::{Palm, SLANT};
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::timeline::smoothstep;
use crate::motion::fingers::Fingers;
use crate::motion::kdop::KDop;
use crate::rig::props::Prop;
use crate::rig::{Role, Side};
use crate::{Error, Result};

/// How thick a fixed target is taken to be, and how much farther its corners reach, in metres.
const SLAB: [f32; 2] = [0.15, 0.04];

/// How the holding arm should show the target, in its chest's frame.
pub(super) struct Presented {
    pub place: Vec3,
    pub facing: Vec3,
    pub pointing: Option<Vec3>,
}

pub(super) struct Scene<'a> {
    pub script: &'a Move,
    pub actors: [Actor<'a>; 2],
    pub arm: Arm,
    pub limbs: Limbs,
    /// The striker, unless the hand is.
    pub prop: Option<Shape>,
    pub pads: Vec<Pad>,
    /// The other arm, if it carries the target.
    pub holder: Option<Arm>,
    pub holder_limbs: Option<Limbs>,
    /// What two hands that meet hold meanwhile.
    pub burdens: [Option<Shape>; 2],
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
    /// Only with a partner.
    pub standoff: Option<Standoff>,
    /// The target's triangles and their joint, unless it is fixed.
    pub carried: Option<(Patch, usize)>,
    /// The striking hand's triangles.
    pub hand: Patch,
    pub fingers: [Fingers; 2],
    chests: [usize; 2],
    /// The second is empty without a partner.
    blocks: [Vec<Block>; 2],
}

/// One frame of the base clips, each in its chest's frame.
pub(super) struct Frame {
    pub sockets: [Socket; 2],
    pub base: [ArmPose; 2],
    /// From each chest's frame into its body space.
    pub chests: [Pose; 2],
    /// Where the base clip has the target.
    pub anchor: Pose,
    /// The head's joint.
    pub head: Vec3,
    /// A point is `floor.dot(point.extend(1.0))` above the floor.
    pub floor: Vec4,
    /// See [`Moment::shake`](super::beat::Moment::shake).
    pub shake: f32,
    blocks: [Vec<Pose>; 2],
}

impl<'a> Scene<'a> {
    /// `poses` are the bodies at the first contact.
    pub fn new(
        actors: [Actor<'a>; 2],
        script: &'a Move,
        cast: &Cast,
        poses: [&ModelPose; 2],
    ) -> Result<Self> {
        let ([lead, other], is_pair) = (actors.map(|actor| actor.rig), script.target.partner);
        let own = BodyRegions::of(actors[0].model, cast.target.filter(|_| !is_pair));
        let theirs = is_pair.then(|| BodyRegions::of(actors[1].model, cast.target));
        let flesh = [&own, theirs.as_ref().unwrap_or(&own)];
        let held = [cast.striker.or(cast.burdens[0]), cast.target.or(cast.burdens[1])];
        let arm = rigged(lead, cast.sides[0], held[0])?;
        let holds = script.target.kind == TargetKind::Palm || cast.target.and_then(Cast::hand_of).is_some();
        let holder = holds.then(|| rigged(other, cast.sides[1], held[1])).transpose()?;
        let palm = |side| {
            Palm::new(lead, side, cast.props[0]).ok_or_else(|| no_surface(&ContactPart::Hand { side }))
        };
        let grip = match cast.target.filter(|_| script.is_grip()) {
            Some(prop) => {
                let handle = hands::second_handle(lead, prop, &palm(cast.sides[1])?, arm.length);
                palm(arm.side)
                    .map(|palm| Some((handle, palm.seat(handle.radius.min(0.5 * palm.width), SLANT), palm)))?
            }
            None => None,
        };
        let fingers = [
            match &grip {
                Some((_, seat, palm)) => Fingers::around(lead, palm, *seat),
                None => hands::shape(lead, &arm, held[0], script.striker.kind),
            },
            holder
                .as_ref()
                .map(|arm| hands::shape(other, arm, held[1], StrikerKind::Palm))
                .unwrap_or_default(),
        ];
        let shots = [0, 1].map(|at| {
            let mut pose = poses[at].clone();
            fingers[at].write(actors[at].rig, &mut pose, 1.0);
            Snapshot::new(actors[at].rig, pose)
        });
        let bulk = |at: usize, arm: &Arm| {
            let rig = actors[at].rig;
            let hand = shots[at].solid(&flesh[at].patch(&[hand_zone(rig.body, arm.side)]), arm.joints[2]);
            let points = |role| flesh[at].patch(&[role]).posed(&rig.rest, &Affine3A::IDENTITY);
            let flesh = [Role::UpperArm(arm.side), Role::LowerArm(arm.side)].map(points);
            Ok(Limbs::new(arm, flesh, hand.ok_or_else(|| no_surface(&ContactPart::Hand { side: arm.side }))?))
        };
        let (limbs, holder_limbs) = (bulk(0, &arm)?, holder.as_ref().map(|arm| bulk(1, arm)).transpose()?);

        let [striker_part, target_part] = cast.parts(&actors, script);
        let located = target_part.locate(other.character, other.body, flesh[1], cast.props[1]);
        let joint_of = |node: usize| holder.as_ref().map(|arm| arm.joints[2]).or(other.mover[node]);
        let carried = located.and_then(|(patch, node)| Some((patch, joint_of(node)?)));
        let solid = match &carried {
            Some((patch, joint)) => shots[1].solid(patch, *joint),
            None => fixed_face(lead, &target_part)
                .and_then(|f| CollisionMesh::plate(f.centre, f.normal, f.halves[0])),
        };
        let solid = solid.ok_or_else(|| no_surface(&target_part))?;

        let is_shield = cast.target.is_some_and(|prop| prop.is_shield(other.character, &other.rest));
        let other_hand =
            holder.as_ref().zip(holder_limbs.as_ref()).map(|(arm, l)| HandBox::new(arm, &l.hand.solid));
        let faces = match (&grip, cast.target, &other_hand) {
            (Some((handle, ..)), ..) => vec![Face::around(handle.centre, handle.axis, 0.0)],
            (_, Some(prop), _) => {
                let Axes { long, normal, .. } = axes(other, prop);
                let sides = [normal, -normal].map(|normal| Face::of(solid.points(), normal, long));
                sides[..if is_shield && holds { 1 } else { 2 }].to_vec()
            }
            (.., Some(hand)) => hand.faces(held[1].is_some()),
            _ => vec![fixed_face(lead, &target_part).unwrap_or_else(|| {
                body_face(
                    lead,
                    &target_part,
                    &solid,
                    script.target.facing.map(|way| arm.sided(way).normalize()),
                )
            })],
        };
        let thinnest = cast.target.map_or(faces[0].normal, |prop| axes(other, prop).normal);
        let mut target = Shape::new(solid, thinnest, if is_shield { [40, 220] } else { [24, 64] });
        // A hand would skip a bare plate between two frames, and nothing would push it round the edge. A blade may rest
        // just under it.
        if carried.is_none() && cast.striker.is_none() {
            let wider = target
                .solid
                .points()
                .iter()
                .map(|corner| corner + (corner - faces[0].centre).normalize_or_zero() * SLAB[1]);
            let corners = wider.flat_map(|corner| [corner, corner - thinnest * SLAB[0]]);
            target.block = KDop::new(&corners.collect::<Vec<_>>(), thinnest);
        }

        let hand = HandBox::new(&arm, &limbs.hand.solid);
        let shape = |at: usize, prop: &Prop, arm: &Arm| {
            let solid = shots[at].solid(&Patch::of(prop), arm.joints[2])?;
            Some(Shape::new(solid, axes(actors[at].rig, prop).normal, [26, 56]))
        };
        let prop = cast
            .striker
            .map(|prop| shape(0, prop, &arm).ok_or_else(|| no_surface(&striker_part)))
            .transpose()?;
        let pads = match (&grip, cast.striker.zip(prop.as_ref())) {
            (Some((_, seat, palm)), _) => vec![Pad::round(*seat, palm.fingers)],
            (_, Some((prop, shape))) => {
                blade_pads(&shape.solid, axes(lead, prop), hand.middle(), script.striker.with)
            }
            _ => hand.pads(script.striker.kind, held[0].is_some()),
        };
        let strapped =
            holder_limbs.as_ref().map(|l| target.block.intrusion(&l.forearm, &Affine3A::IDENTITY, 0.0));
        let idle = cast.sides.map(|side| is_pair.then_some(side.other()));
        Ok(Self {
            script,
            actors,
            target_is_prop: cast.target.is_some(),
            target_is_body: cast.target.is_none() && !holds && carried.is_some(),
            strapped: strapped.unwrap_or(0.0).sqrt(),
            clearance: 0.01 * script.target.clearance_cm,
            standoff: None,
            chests: [lead, other].map(|rig| rig.joint(chest_zone(rig.body)).unwrap_or(0)),
            blocks: [
                room::blocks(&actors[0], cast.target.filter(|_| !is_pair), idle[0]),
                if is_pair { room::blocks(&actors[1], cast.target, idle[1]) } else { Vec::new() },
            ],
            burdens: [(0, Some(&arm)), (1, holder.as_ref())]
                .map(|(at, arm)| shape(at, cast.burdens[at]?, arm?)),
            presented: Presented::new(script, &actors, holder.as_ref().unwrap_or(&arm), is_shield),
            arm,
            limbs,
            prop,
            pads,
            holder,
            holder_limbs,
            target,
            faces,
            is_shield,
            carried,
            hand: own.patch(&[hand_zone(lead.body, cast.sides[0])]),
            fingers,
        })
    }

    pub fn striker(&self) -> &Shape {
        self.prop.as_ref().unwrap_or(&self.limbs.hand)
    }

    /// How much of the swing the target's arm makes too. One with a prop in its hand makes none.
    pub fn mirror(&self) -> f32 {
        if self.burdens[1].is_some() { 0.0 } else { self.script.target.mirror }
    }

    /// A direction of the move file in the striker's chest's frame.
    pub fn wish(&self, direction: Vec3) -> Vec3 {
        self.actors[0].forward * self.arm.sided(direction)
    }

    /// How far off the face the striker should be when cocked: in radians, and at the wrist in arm lengths.
    pub fn cocked(&self) -> (f32, f32) {
        match &self.script.strike {
            Some(strike) => (strike.cock_deg.to_radians(), 0.22),
            None if self.script.is_grip() => (0.0, 0.0),
            None => (0.2, 0.15),
        }
    }

    pub fn frame(&self, poses: [&ModelPose; 2], shake: f32) -> Frame {
        let rigs = self.actors.map(|actor| actor.rig);
        let chests = [0, 1].map(|at| placement(rigs[at], poses[at], self.chests[at]));
        let place = |at: usize, joint: usize| chests[at].inv_mul(&placement(rigs[at], poses[at], joint));
        let (into, own) = (chests[0].inverse(), [&self.arm, self.holder.as_ref().unwrap_or(&self.arm)]);
        let arms = [0, 1].map(|at| own[at].read(rigs[at], poses[at], &chests[at].inverse()));
        Frame {
            sockets: arms.map(|(socket, _)| socket),
            base: arms.map(|(_, pose)| pose),
            chests,
            shake,
            anchor: self.carried.as_ref().map_or(into, |(_, joint)| place(1, *joint)),
            head: rigs[0]
                .joint(Role::Head)
                .map_or(Vec3::ZERO, |head| into.transform_point(poses[0].positions[head])),
            floor: (into.rotation * Vec3::Y).extend(chests[0].translation.y),
            blocks: [0, 1].map(|at| self.blocks[at].iter().map(|(joint, _)| place(at, *joint)).collect()),
        }
    }

    /// All the room that each body takes up in those frames.
    pub fn bodies<'f>(&self, frames: impl Iterator<Item = &'f Frame> + Clone) -> [Room; 2] {
        let head = [self.actors[0].rig.joint(Role::Head), None];
        [0, 1].map(|at| {
            Room::swept(&self.blocks[at], head[at], frames.clone().map(|frame| &frame.blocks[at][..]))
        })
    }

    /// Puts one of the two arms into its character's pose, of which `rest` still shows.
    pub fn write(&self, at: usize, pose: &mut ModelPose, arms: &Arms, rest: f32) {
        let rig = self.actors[at].rig;
        let mut chest = placement(rig, pose, self.chests[at]);
        let posed = [Some((&self.arm, &arms.striking)), self.holder.as_ref().zip(arms.holding.as_ref())];
        let Some((arm, posed)) = posed[at] else { return };
        match rig.joint(Role::Head) {
            _ if at == 1 => chest *= arms.across.inverse(),
            Some(head) => rig.turn(pose, head, Quat::from_axis_angle(chest.rotation * Vec3::X, -arms.chin)),
            None => {}
        }
        // Seven numbers come near to the base clip's arm, and its own rotations do the rest.
        arm.write(rig, pose, &chest, &posed.bones, smoothstep(1.0, 0.7, rest));
        self.fingers[at].write(rig, pose, 1.0 - rest);
    }

    /// Takes the surfaces of hand and body again, since skin moves with the arms.
    pub fn reshape(&mut self, poses: [ModelPose; 2]) {
        let [own, theirs] = poses;
        let (own, theirs) =
            (Snapshot::new(self.actors[0].rig, own), Snapshot::new(self.actors[1].rig, theirs));
        if let Some(solid) = self.carried.as_ref().and_then(|(patch, joint)| theirs.solid(patch, *joint)) {
            self.target.solid = solid;
        }
        if let Some(solid) = own.solid(&self.hand, self.arm.joints[2]).filter(|_| self.prop.is_none()) {
            self.limbs.hand.solid = solid;
        }
    }
}

impl Presented {
    fn new(script: &Move, [lead, holder]: &[Actor; 2], arm: &Arm, is_shield: bool) -> Option<Self> {
        let place =
            script.target.present.or((!script.is_throughout()).then_some(Vec3::new(0.0, -0.35, 0.75)))?;
        // A move file's vectors lead toward the striking side, or for a partner toward its own arm's.
        let sign = if script.target.partner { 1.0 } else { -1.0 } * arm.side.sign();
        let wish = |vector: Vec3| holder.forward * vector.with_x(vector.x * sign);
        let shoulders = |actor: &Actor| {
            let [left, right] = Side::BOTH.map(|side| actor.rig.anatomy.segment(Role::UpperArm(side)).place);
            left.midpoint(right)
        };
        // Partners of unequal height meet between what suits each.
        let level = shoulders(holder).y.midpoint(shoulders(lead).y);
        let usual = match (script.is_grip(), is_shield) {
            (true, _) => Vec3::new(0.0, 0.8, 0.6),
            (_, true) => Vec3::Z,
            _ => Vec3::Y,
        };
        Some(Self {
            place: shoulders(holder).with_y(level) + wish(place) * arm.length,
            facing: wish(script.target.facing.unwrap_or(usual)).normalize(),
            pointing: script.target.pointing.filter(|_| !is_shield && !script.is_grip()).map(wish),
        })
    }
}

/// A skinned posture, from which parts are taken back to the reference pose as rigid shapes.
pub(super) struct Snapshot<'a> {
    rig: &'a TargetRig<'a>,
    pose: ModelPose,
    pub world: Vec<Affine3A>,
}

impl<'a> Snapshot<'a> {
    pub fn new(rig: &'a TargetRig<'a>, pose: ModelPose) -> Self {
        let mut world = rig.rest.clone();
        rig.update_world(&pose, rig.character.skeleton.order(), &mut world);
        Self { rig, pose, world }
    }

    pub fn solid(&self, patch: &Patch, joint: usize) -> Option<CollisionMesh> {
        patch.solid(&self.world, &matrix(&placement(self.rig, &self.pose, joint).inverse()))
    }
}

fn rigged(rig: &TargetRig, side: Side, prop: Option<&Prop>) -> Result<Arm> {
    Arm::new(rig, side, prop.is_some_and(|prop| prop.holder == Some(Role::LowerArm(side)))).ok_or_else(|| {
        let help = format!("if the rig has one, name it as {} in a --map file", Role::LowerArm(side));
        Error::new(format!("the {side} arm has no elbow, so it cannot be steered to a contact"), help)
    })
}

fn no_surface(part: &ContactPart) -> Error {
    let help = "a contact is made between real surfaces: use the character with its mesh, and check --ignore";
    Error::new(format!("{} has no triangles", part.describe()), help)
}
