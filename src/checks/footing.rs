//! How the posed mesh meets the floor: one pass over a clip, which the checks of the floor and the feet share.
//!
//! Lengths are metres of a 1.8 m body, in body space.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::mesh::{BodyMesh, Zone};
use super::motion::{Motion, NO_BODY, anatomy};
use super::posture::Posture;
use super::stance::{Stance, inner};
use super::steps::median;
use super::support::Support;
use super::{Case, Finding, Subject};
use crate::measure::timeline::Timeline;
use crate::rig::rotations::flat;
use crate::rig::surface::Surface;
use crate::rig::{Body, Leg};

/// Vertices within this of a sole's lowest may be the ones that bear the weight.
const BEARING: f32 = 0.01;
/// A sole under this height is on the floor.
const TOUCHING: f32 = 0.01;
/// A sole rests if it is on the floor, and slower than this (m/s), for this long (seconds).
const RESTS: (f32, f32) = (0.25, 0.25);
/// Seconds. A foot that stays on the floor between two stays this close together has slipped, not stepped,
/// unless stored footfalls list the two.
const SLIP: f32 = 0.2;

/// The character's vertices, sorted by what it means when they touch the floor.
pub(super) struct Hull {
    pub soles: Vec<Surface>,
    /// The body but for its soles.
    rest: Surface,
    worn: Surface,
    pub held: Surface,
    /// How much higher an ankle is on the tip of its boot than on its sole.
    pub tiptoe: f32,
}

impl Hull {
    pub fn of(subject: &Subject, body: &Body) -> Arc<Self> {
        subject.shared(|| {
            let (mesh, anatomy) = (BodyMesh::shared(subject, body), anatomy(subject, body));
            let skeleton = &body.tree;
            let feet: Vec<_> = body.plan.legs().map(|leg| anatomy.segment(leg.foot())).collect();
            let role = |node: usize| body.roles.iter().find(|(_, own)| **own == node).map(|(&role, _)| role);
            let bones: Vec<_> =
                (0..skeleton.len()).map(|node| skeleton.lineage(node).find_map(role)?.leg()).collect();
            // The bottom of a boot may be weighted to the shin, and an ankle may have been placed under the sole.
            let sole = |point: usize| {
                let leg = bones[mesh.owner(point as u32)]?.0.index();
                let in_foot = skeleton.is_under(mesh.owner(point as u32), feet[leg].node)
                    && (feet[leg].real || !body.plan.is_creature());
                (in_foot || mesh.rest[point].y < feet[leg].place.y.max(0.03)).then_some(leg)
            };
            let soles: Vec<_> = (0..mesh.rest.len()).map(sole).collect();
            let surface = |keep: &dyn Fn(usize) -> bool| {
                Surface::new(subject.character, |at, vertex, _| {
                    mesh.index[at][vertex].is_some_and(|p| keep(p as usize))
                })
            };
            let tiptoe = |point: usize| {
                let ankle = feet[soles[point]?].place;
                Some(ankle.distance(mesh.rest[point].into()) - ankle.y)
            };
            Self {
                tiptoe: (0..mesh.rest.len()).filter_map(tiptoe).fold(0.0, f32::max),
                soles: (0..feet.len()).map(|leg| surface(&|point| soles[point] == Some(leg))).collect(),
                rest: surface(&|point| {
                    mesh.zones[point].is_body() && !mesh.worn[point] && soles[point].is_none()
                }),
                worn: surface(&|point| mesh.worn[point]),
                held: surface(&|point| matches!(mesh.zones[point], Zone::Held(_))),
            }
        })
    }
}

/// The lowest vertex of something in one frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Low {
    pub level: f32,
    pub node: usize,
}

pub(super) struct Footing {
    pub motion: Arc<Motion>,
    pub posture: Arc<Posture>,
    pub timeline: Timeline,
    pub stance: Stance,
    /// Per frame, the body's lowest vertex.
    pub bottoms: Vec<Low>,
    /// Per frame, the lowest vertex of what is worn and of what is held, if it is under the floor.
    pub worn: Vec<Option<Low>>,
    pub held: Vec<Option<Low>>,
    /// Per leg and frame, the level of the sole's lowest vertex. Infinite for a leg with no mesh.
    pub soles: Vec<Vec<f32>>,
    /// Per leg and step, the speed over the ground of the stillest vertex that bears weight.
    /// Infinite while the foot is in the air.
    pub slips: Vec<Vec<f32>>,
    /// The same for the stillest point between those vertices, about which a spinning foot pivots.
    pub skids: Vec<Vec<f32>>,
}

impl Footing {
    pub fn of(case: &Case) -> Result<Arc<Self>, Finding> {
        let (Some(body), Some(motion)) = (case.body, Motion::of(case)) else { return Err(NO_BODY) };
        let (mesh, posture, hull) = (BodyMesh::of(case)?, Posture::of(case)?, Hull::of(case.subject, body));
        Ok(case.shared(|| {
            let (stance, timeline) = (Stance::find(case, body, &motion), posture.timeline);
            let (bottoms, worn, held) = Default::default();
            let [soles, slips, skids] = [(); 3].map(|()| vec![Vec::new(); hull.soles.len()]);
            let mut footing =
                Self { motion, posture, timeline, stance, bottoms, worn, held, soles, slips, skids };
            if footing.stance.ground_is_rough {
                footing.stance.ground =
                    footing.ground_under_soles(case, &mesh, &hull).unwrap_or(footing.stance.ground);
            }
            footing.scan(case, &mesh, &hull);
            if footing.stance.support == Support::Floor {
                let has_footfalls = case.clip.facts.as_ref().is_some_and(|facts| !facts.footfalls.is_empty());
                (0..hull.soles.len()).for_each(|leg| footing.add_resting_sole(leg, has_footfalls));
            }
            footing
        }))
    }

    /// For a check that needs a floor under the body. `touching` says whether the body must also be on it.
    pub fn on_floor(case: &Case, touching: bool) -> Result<Arc<Self>, Finding> {
        let footing = Self::of(case)?;
        match footing.stance.support {
            Support::Afloat(why) => Err(Finding::NotApplicable(why)),
            Support::Aloft(why) if touching => Err(Finding::NotApplicable(why)),
            _ => Ok(footing),
        }
    }

    fn scan(&mut self, case: &Case, mesh: &BodyMesh, hull: &Hull) {
        let mut bearing = Vec::new();
        play(case, mesh, self.timeline, |frame, frames| {
            let under = |surface: &Surface, ceiling: f32| {
                let (point, level) = surface.lowest(frames[0], Vec3::Y, ceiling)?;
                Some(Low { level, node: surface.owners[point] })
            };
            let mut bottom = Low { level: f32::INFINITY, node: self.foot(0) };
            for (leg, sole) in hull.soles.iter().enumerate() {
                let low = under(sole, f32::INFINITY).unwrap_or(Low { level: f32::INFINITY, ..bottom });
                bottom = if bottom.level <= low.level { bottom } else { low };
                bearing.clear();
                if frame < self.timeline.steps && (self.stance.down[leg][frame] || low.level < TOUCHING) {
                    velocities(sole, low.level, frames, self.timeline.dt(), |velocity| {
                        bearing.push(velocity - self.stance.ground);
                    });
                }
                let stillest =
                    bearing.iter().copied().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                self.soles[leg].push(low.level);
                self.slips[leg].push(stillest.map_or(f32::INFINITY, Vec3::length));
                self.skids[leg].push(stillest.map_or(f32::INFINITY, |start| least_in_hull(&bearing, start)));
            }
            self.bottoms.push(under(&hull.rest, bottom.level).unwrap_or(bottom));
            self.worn.push(under(&hull.worn, 0.0));
            self.held.push(under(&hull.held, 0.0));
        });
    }

    /// The mesh's own evidence of stance. Where the source is at hand, its foot may be meant to drag.
    fn add_resting_sole(&mut self, leg: usize, has_footfalls: bool) {
        if self.motion.source.is_some() {
            return;
        }
        let (timeline, slips, lying) = (self.timeline, &self.slips[leg], &self.posture.lying);
        let touches =
            |frame: usize| self.soles[leg][frame] < TOUCHING && slips[frame].is_finite() && !lying[frame];
        let slow: Vec<_> = timeline.frames().map(|frame| touches(frame) && slips[frame] < RESTS.0).collect();
        let (down, resting) = (&mut self.stance.down[leg], inner(timeline, &slow, 2, 2));
        for run in timeline.runs(&slow).into_iter().filter(|run| run.len() as f32 * timeline.dt() >= RESTS.1)
        {
            run.for_each(|frame| down[frame as usize] |= resting[frame as usize] && slow[frame as usize]);
        }
        for gap in timeline.gaps(down).into_iter().filter(|_| !has_footfalls) {
            let is_short =
                timeline.neighbours(&gap) == (true, true) && gap.len() as f32 * timeline.dt() <= SLIP;
            if is_short && gap.clone().all(|frame| touches(frame as usize)) {
                down[gap.start as usize..gap.end as usize].fill(true);
            }
        }
    }

    /// The median velocity of the standing soles.
    fn ground_under_soles(&self, case: &Case, mesh: &BodyMesh, hull: &Hull) -> Option<Vec3> {
        let (mut medians, mut all) = (Vec::new(), Vec::new());
        play(case, mesh, self.timeline, |frame, frames| {
            for (sole, _) in hull.soles.iter().zip(&self.stance.down).filter(|(_, down)| down[frame]) {
                let Some((_, level)) = sole.lowest(frames[0], Vec3::Y, f32::MAX) else { continue };
                all.clear();
                velocities(sole, level, frames, self.timeline.dt(), |velocity| all.push(velocity));
                medians.extend(median(&all));
            }
        });
        median(&medians)
    }

    pub fn foot(&self, leg: usize) -> usize {
        self.motion.anatomy.segment(Leg::at(leg).foot()).node
    }

    /// The level of the body's lowest vertex in the whole clip.
    pub fn lowest(&self) -> f32 {
        self.bottoms.iter().map(|low| low.level).fold(f32::MAX, f32::min)
    }
}

type Frames<'a> = [&'a [Affine3A]; 2];

/// Calls `visit` with each frame's matrices and those of the frame after it.
fn play(case: &Case, mesh: &BodyMesh, timeline: Timeline, mut visit: impl FnMut(usize, Frames)) {
    let mut player = mesh.player(case);
    let mut now = player.at(0.0).to_vec();
    for frame in timeline.frames() {
        let next = player.at(timeline.time(frame + 1));
        visit(frame, [&now, next]);
        now.copy_from_slice(next);
    }
}

/// The velocity along the floor of each vertex that may bear weight, in a sole whose lowest is at `level`.
fn velocities(sole: &Surface, level: f32, [now, next]: Frames, dt: f32, mut visit: impl FnMut(Vec3)) {
    sole.each_under(now, Vec3::Y, level + BEARING, |point, position| {
        visit(flat(Vec3::from(sole.points.position(point, next)) - position) / dt);
    });
}

/// The length of the shortest vector in the convex hull of `all`, found from `nearest` by Gilbert's algorithm.
fn least_in_hull(all: &[Vec3], mut nearest: Vec3) -> f32 {
    const STEPS: usize = 8;
    for _ in 0..STEPS {
        let support = all.iter().min_by(|a, b| a.dot(nearest).total_cmp(&b.dot(nearest)));
        let toward = support.map_or(Vec3::ZERO, |support| support - nearest);
        if nearest.length() < 0.01 || toward.dot(nearest) > -1e-6 {
            break;
        }
        nearest += toward * (-toward.dot(nearest) / toward.length_squared()).min(1.0);
    }
    nearest.length()
}
