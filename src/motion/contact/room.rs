//! What is in the way of a move's arms, and how near two characters can stand.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use parry3d::math::Pose;

use super::Actor;
use super::cost::matrix;
use crate::body::humanoid::is_core;
use crate::body::region::Kind;
use crate::body::target_rig::ModelPose;
use crate::motion::kdop::KDop;
use crate::rig::props::Prop;
use crate::rig::{Role, Side};

/// Metres: a cell of the grid on which two fronts are compared, and the room that stays between them.
const CELL: f32 = 0.05;
const APART: f32 = 0.04;
/// Cells each way from the middle, and up from the floor.
const GRID: [i32; 2] = [30, 80];

/// A part of a body: its joint and its outermost points.
pub(super) type Block = (usize, Vec<Vec3>);

/// The room that a body takes up, in its chest's frame.
#[derive(Default)]
pub(super) struct Room {
    pub head: Option<KDop>,
    pub rest: Vec<KDop>,
}

/// The trunk, the head and the thighs, without the prop that is to be touched. `idle` is an arm that the move leaves
/// where it is.
pub(super) fn blocks(actor: &Actor, target: Option<&Prop>, idle: Option<Side>) -> Vec<Block> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for collider in &actor.model.colliders {
        let counts = match collider.zone {
            Role::UpperArm(side) | Role::LowerArm(side) | Role::Hand(side) => Some(side) == idle,
            zone => is_core(zone) || matches!(zone, Role::UpperLeg(_)),
        };
        if counts && (collider.kind == Kind::Skin || target.is_none_or(|prop| prop.node != collider.node)) {
            let corners = collider.corners.posed(&actor.rig.rest).map(Vec3::from);
            blocks.entry((collider.joint, collider.kind == Kind::Held)).or_default().extend(corners);
        }
    }
    blocks.into_iter().map(|((joint, _), corners)| (joint, corners)).collect()
}

impl Room {
    /// All that `blocks` take up, where each of `frames` gives one pose for each. `head` is a joint.
    pub fn swept<'a>(
        blocks: &[Block],
        head: Option<usize>,
        frames: impl Iterator<Item = &'a [Pose]> + Clone,
    ) -> Self {
        let mut room = Self::default();
        for (index, (joint, corners)) in blocks.iter().enumerate() {
            let moved = frames.clone().flat_map(|poses| {
                let by = matrix(&poses[index]);
                corners.iter().map(move |&corner| by.transform_point3(corner))
            });
            let block = KDop::new(&moved.collect::<Vec<_>>(), Vec3::Y);
            if Some(*joint) == head { room.head = Some(block) } else { room.rest.push(block) }
        }
        room
    }
}

/// How far ahead a partner who faces the lead must stand, for each cell that it stands to the lead's left.
pub(super) struct Standoff(Vec<f32>);

impl Standoff {
    /// Each of the two is in its own body space.
    pub fn new(actors: &[Actor; 2], poses: [&[ModelPose]; 2]) -> Self {
        let [lead, partner] = [0, 1].map(|at| front(&actors[at], poses[at]));
        let least = |aside: i32| {
            let meets = lead.iter().flat_map(|(&(x, y), ahead)| {
                let near = (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (aside - x + dx, y + dy)));
                near.filter_map(|cell| partner.get(&cell)).map(move |theirs| ahead + theirs)
            });
            meets.fold(0.0, f32::max) + APART
        };
        Self((-GRID[0]..=GRID[0]).map(least).collect())
    }

    /// By how much a partner at that place is too near.
    pub fn lack(&self, place: Vec2) -> f32 {
        let at = (place.x / CELL + GRID[0] as f32).clamp(0.0, self.0.len() as f32 - 1.01);
        let [before, after] = [0, 1].map(|next| self.0[at as usize + next]);
        (before + (after - before) * at.fract() - place.y).max(0.0)
    }
}

/// Per cell of a wall before it, how far ahead a character and its props reach in some of `poses`.
fn front(actor: &Actor, poses: &[ModelPose]) -> BTreeMap<(i32, i32), f32> {
    let (mut front, mut world) = (BTreeMap::new(), actor.rig.rest.clone());
    for pose in poses.iter().step_by(poses.len().div_ceil(6)) {
        actor.rig.update_world(pose, &actor.model.nodes, &mut world);
        for collider in &actor.model.colliders {
            let corners: Vec<_> = collider.corners.posed(&world).map(Vec3::from).collect();
            let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
            // A hull has few corners along a blade, so the way to each is filled in.
            for corner in corners {
                let steps = (centre.distance(corner) / CELL).min(GRID[1] as f32) as usize + 1;
                for point in (0..steps).map(|step| corner.lerp(centre, step as f32 / steps as f32)) {
                    let cell =
                        (point.truncate() / CELL).round().as_ivec2().clamp([-GRID[0], 0].into(), GRID.into());
                    front
                        .entry((cell.x, cell.y))
                        .and_modify(|z: &mut f32| *z = z.max(point.z))
                        .or_insert(point.z);
                }
            }
        }
    }
    front
}
