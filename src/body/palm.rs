//! Where a handle lies in a hand. All is in body space, in the reference pose.

use glam::Vec3;

use super::target_rig::TargetRig;
use crate::measure::anatomy::Limb;
use crate::measure::form::Handle;
use crate::measure::timeline::quantile;
use crate::rig::props::Prop;
use crate::rig::role::Finger;
use crate::rig::{Role, Side};

/// A hand without finger joints that is this thick for its length was modelled as a fist or a mitten.
const FIST: f32 = 0.55;
/// Where there is no wrist, the hand is the last so many metres of the arm.
const LONGEST: f32 = 0.22;
/// A hilt crosses the palm at a slant: this far toward the fingertips for each step toward the thumb.
pub(crate) const SLANT: f32 = 0.3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Palm {
    pub side: Side,
    /// Along the fingers, out of the back of the hand, and toward the thumb.
    pub fingers: Vec3,
    pub back: Vec3,
    pub thumb: Vec3,
    /// Across the four fingers.
    pub width: f32,
    /// Half of a finger's thickness.
    pub flesh: f32,
    /// The skin under the knuckles, or the middle of a modelled fist.
    hollow: Vec3,
    is_fist: bool,
}

impl Palm {
    /// `None` for a hand with no skin. `props` are no part of it.
    pub fn new(rig: &TargetRig, side: Side, props: &[Prop]) -> Option<Self> {
        let wrist = rig.anatomy.segment(Role::Hand(side));
        let [fingers, back, thumb] =
            [Limb::arm(side).direction, Vec3::Y, Vec3::Z].map(|axis| wrist.align * axis);
        let local =
            |point: Vec3| Vec3::from([fingers, back, thumb].map(|axis| axis.dot(point - wrist.place)));
        let mut skin: Vec<_> = skin(rig, wrist.node, props).into_iter().map(local).collect();
        let tip = quantile(skin.iter().map(|point| point.x), 0.99)?;
        let start = if wrist.real { 0.0 } else { tip - LONGEST };
        skin.retain(|point| point.x > start);
        let span = |from: f32, to: f32, axis: usize| {
            let part = skin.iter().filter(|point| (from..to).contains(&point.x));
            let [low, high] = [0.03, 0.97].map(|at| quantile(part.clone().map(|point| point[axis]), at));
            low.zip(high).filter(|(low, high)| high - low > 0.005)
        };
        let knuckle = |finger: &Finger| Some(local(rig.anatomy.find(Role::Finger(side, *finger, 0))?.place));
        let knuckles: Vec<_> = Finger::ALL[1..].iter().filter_map(knuckle).collect();
        let (length, (bottom, top)) = (tip - start, span(start, f32::MAX, 1)?);
        let is_fist = knuckles.is_empty() && top - bottom > FIST * length;
        let along = match knuckles.len() {
            0 => start + if is_fist { 0.6 } else { 0.52 } * length,
            count => knuckles.iter().map(|knuckle| knuckle.x).sum::<f32>() / count as f32,
        };
        // Past the knuckles, the thumb is out of the way.
        let (little, index) = span(along + 0.1 * length, f32::MAX, 2).or(span(start, f32::MAX, 2))?;
        let is_palm =
            |point: &&Vec3| (point.x - along).abs() < 0.16 * length && (little..index).contains(&point.z);
        let [under, over] =
            [0.1, 0.9].map(|at| quantile(skin.iter().filter(is_palm).map(|point| point.y), at));
        let (under, over) = under.zip(over).filter(|_| !is_fist).unwrap_or((bottom, top));
        let level = if is_fist { bottom.midpoint(top) } else { under };
        let along = along - if knuckles.is_empty() { 0.0 } else { 0.06 * length };
        Some(Self {
            side,
            fingers,
            back,
            thumb,
            width: (index - little).clamp(0.04, 0.3),
            flesh: (0.3 * (over - under)).clamp(0.006, 0.025),
            hollow: wrist.place + fingers * along + back * level + thumb * little.midpoint(index),
            is_fist,
        })
    }

    /// Where a handle of that radius lies. `slant` is [`SLANT`], or 0 for a gun's or a bow's.
    pub fn seat(&self, radius: f32, slant: f32) -> Handle {
        let centre = self.hollow - self.back * if self.is_fist { 0.0 } else { radius };
        Handle { centre, axis: (self.thumb + slant * self.fingers).normalize(), radius }
    }
}

/// The vertices that `hand` and the nodes under it move most.
fn skin(rig: &TargetRig, hand: usize, props: &[Prop]) -> Vec<Vec3> {
    let (character, tree) = (rig.character, &rig.body.tree);
    let is_hand: Vec<_> = (0..tree.len()).map(|node| tree.is_under(node, hand)).collect();
    let mut points = Vec::new();
    for (index, mesh) in character.meshes.iter().enumerate().filter(|(_, mesh)| mesh.not_body.is_none()) {
        let is_held = |vertex| props.iter().any(|prop| prop.vertices.binary_search(&(index, vertex)).is_ok());
        for vertex in 0..mesh.positions.len() {
            let owner = character.owner(mesh, vertex).0;
            if is_hand[owner] && !is_held(vertex) {
                points.push(rig.rest[owner].transform_point3(character.in_owner(mesh, vertex)));
            }
        }
    }
    points
}
