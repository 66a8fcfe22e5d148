//! Plants the feet by their skinned soles, and keeps the rest of the body out of the floor.
//!
//! After Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002).

mod arms;
mod foot;
mod knees;
mod lean;
mod leg;
mod pelvis;

use glam::{Affine3A, Vec3};

use super::puppet::{Posture, Puppet};
use super::retarget::leg_scale;
use super::take::Take;
use crate::measure::anatomy::Limb;
use crate::measure::footfalls::Ground;
use crate::measure::performance::Performance;
use crate::measure::soles::Sole;
use crate::rig::surface::Surface;
use crate::rig::{Role, Side};
use foot::Reading;
use leg::Leg;
use pelvis::Support;

/// Vertices that the shin shares move when the knee does, so the solution is refined until they are this close (m).
const CLOSE_ENOUGH: f32 = 0.0003;
const MOST_ROUNDS: usize = 8;

pub(crate) struct Planter<'a> {
    puppet: &'a Puppet<'a>,
    soles: [Sole; 2],
    /// Forearms and hands.
    arms: [Region; 2],
    /// The rest of the body.
    trunk: Region,
}

struct Region {
    surface: Surface,
    nodes: Vec<usize>,
}

impl Region {
    fn new(surface: Surface) -> Self {
        Self { nodes: surface.nodes(), surface }
    }

    /// How far the lowest vertex is under the floor, or 0. `world` is scratch space.
    fn depth(&self, puppet: &Puppet, posture: &Posture, world: &mut [Affine3A]) -> f32 {
        puppet.update_world(posture, &self.nodes, world);
        self.surface.lowest(world, Vec3::Y, 0.0).map_or(0.0, |(_, level)| -level)
    }
}

impl<'a> Planter<'a> {
    /// `ignored` lists meshes that do not count, and `is_held(mesh, vertex)` tells props from the body.
    pub fn new(puppet: &'a Puppet<'a>, ignored: &[usize], is_held: impl Fn(usize, usize) -> bool) -> Self {
        let character = puppet.character;
        let soles = Side::BOTH.map(|side| Sole::new(character, puppet.body, &puppet.anatomy, side, ignored));
        let under = |role: Role, node: usize| {
            let top = puppet.mover[puppet.anatomy.segment(role).node];
            top.zip(puppet.mover[node])
                .is_some_and(|(top, joint)| (top..puppet.joints[top].carried.end).contains(&joint))
        };
        let region = |has: &dyn Fn(usize) -> bool| {
            let nodes: Vec<_> =
                (0..character.skeleton.len()).map(|node| puppet.mover[node].is_some() && has(node)).collect();
            Region::new(Surface::new(character, |mesh, vertex, owner| {
                nodes[owner] && !ignored.contains(&mesh) && !is_held(mesh, vertex)
            }))
        };
        let in_arm = |side, node| under(Role::LowerArm(side), node);
        let arms = Side::BOTH.map(|side| region(&|node| in_arm(side, node)));
        let trunk = region(&|node| {
            !Side::BOTH.into_iter().any(|side| in_arm(side, node) || under(Role::Foot(side), node))
        });
        Self { puppet, soles, arms, trunk }
    }

    /// Whether the legs can lock a foot. Without knees and ankles they are only kept on top of the floor.
    pub fn has_legs(&self) -> bool {
        Side::BOTH.into_iter().all(|side| self.puppet.limb(Limb::leg(side)).is_some())
    }

    pub fn plant(&self, take: &mut Take, performance: &Performance, ground: &Ground) {
        if !ground.solid {
            return;
        }
        let puppet = self.puppet;
        for (side, sole) in Side::BOTH.into_iter().zip(&self.soles) {
            let ankles = performance.track(Role::Foot(side)).places.iter().zip(&ground.levels);
            let rises: Vec<_> = ankles
                .map(|(ankle, level)| (ankle.y - level - performance.ankle_height) * leg_scale(puppet))
                .collect();
            foot::settle(puppet, take, side, sole, &rises);
        }
        let mut readings = Default::default();
        self.read(take, &mut readings);
        pelvis::fit_travel(puppet, take, &readings, &ground.firm);
        pelvis::fit_height(puppet, take, &readings, self.has_legs());
        let support = Support::of(performance, ground.level);

        let limbs = Side::BOTH.map(|side| puppet.limb(Limb::leg(side)));
        if let [Some(left), Some(right)] = limbs {
            self.lock_feet(take, [left, right], ground, &support, &mut readings);
        } else {
            self.read(take, &mut readings);
            let [left, right] = readings.map(|reading| reading.levels);
            let depths = self.depths(take);
            let lifts = take
                .timeline
                .frames()
                .map(|frame| Vec3::Y * depths[frame].max(-left[frame]).max(-right[frame]));
            take.shift(puppet, lifts);
        }
        Side::BOTH
            .into_iter()
            .for_each(|side| arms::lift(puppet, take, side, &self.arms[side as usize], &support.down));
    }

    fn lock_feet(
        &self,
        take: &mut Take,
        limbs: [[usize; 3]; 2],
        ground: &Ground,
        support: &Support,
        readings: &mut [Reading; 2],
    ) {
        let (puppet, Support { down, fallen }) = (self.puppet, support);
        let mut legs = Side::BOTH.map(|side| Leg::new(puppet, take, side, limbs[side as usize]));
        let mut allowance = pelvis::allowance(puppet, take, down);
        let (mut depths, mut is_buried) = (Vec::new(), true);
        for round in 0..MOST_ROUNDS {
            self.read(take, readings);
            let mut worst = 0.0_f32;
            for ((leg, reading), firm) in legs.iter_mut().zip(&*readings).zip(&ground.firm) {
                worst = worst.max(leg.correct(take, reading, round == 0));
                if round == 0 {
                    leg.give_up_far_skids(take, firm);
                }
            }
            if is_buried {
                depths = self.depths(take);
                // Most clips are clear of the floor from the start, and the pelvis hardly moves after that.
                is_buried = round == 0 || depths.iter().any(|&depth| depth > 0.0);
                for (frame, depth) in depths.iter_mut().enumerate() {
                    let slack = legs.iter().map(|leg| leg.slack(take, frame)).fold(f32::MAX, f32::min);
                    *depth = depth.min(if fallen[frame] {
                        f32::MAX
                    } else {
                        allowance[frame].min(slack.max(0.0))
                    });
                }
            }
            if round > 0 && depths.iter().copied().fold(worst, f32::max) < CLOSE_ENOUGH {
                break;
            }
            pelvis::fit_reach(puppet, take, &legs, &depths, fallen, &mut allowance);
            legs.iter().for_each(|leg| leg.pose(puppet, take));
        }
        // Each pass is linear about the last one's result.
        (0..3).for_each(|_| knees::calm(puppet, take, &legs, down));
        self.read(take, readings);
        for (leg, reading) in legs.iter().zip(readings) {
            leg.touch_up(puppet, take, &reading.levels);
        }
        if is_buried {
            lean::lean(puppet, take, &self.trunk);
        }
        take.planted = take.contact.iter().flatten().any(|&is_down| is_down);
    }

    fn read(&self, take: &Take, readings: &mut [Reading; 2]) {
        for (side, reading) in Side::BOTH.into_iter().zip(readings) {
            reading.update(self.puppet, take, side, &self.soles[side as usize]);
        }
    }

    /// Per frame, how far the trunk is under the floor.
    fn depths(&self, take: &Take) -> Vec<f32> {
        let mut world = self.puppet.rest.clone();
        take.postures.iter().map(|posture| self.trunk.depth(self.puppet, posture, &mut world)).collect()
    }
}
