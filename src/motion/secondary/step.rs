//! Moves a strand on by one frame: implicit Euler, as a least squares of its bends. That cannot blow up, and a strand
//! that is caught between the body and the floor settles where the two balance.

use glam::{Affine3A, Vec3, Vec3A};

use super::Fabric;
use super::chain::{Bends, Chain, Placements, placement};
use super::find::LINKS;
use super::obstacles::Obstacle;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::timeline::smoothstep;
use crate::motion::fit::minimise;
use crate::solve::Term;

/// Residuals are centimetres of a strand's mass. A centimetre in the floor, or in the body, counts this many times.
const FLOOR: f32 = 40.0;
const BODY: f32 = 4.0;
const FLOOR_ROOM: f32 = 0.012;
/// How steeply a strand can rise from its root.
const RISE: f32 = 0.4;
/// What was modelled deeper than this (m) in a part is meant to be in it.
const BURIED: f32 = 0.04;
/// A probe within this (m) of something is watched during a step.
const NEAR: f32 = 0.05;
/// Radians that one joint may bend, and how many times stiffer and slower it is in twist.
const BEND: f32 = 1.7;
const TWIST: f32 = 2.5;
/// Radians that a rigid cape may twist or swing aside, since it is fastened across the shoulders.
const ASIDE: f32 = 0.3;
/// Fractions of critical damping, while it only gives way and while it swings.
const DAMPING: [f32; 2] = [1.0, 0.6];
/// The rate at which the floor slows what lies on it, per second, and the height (m) up to which it does.
const FRICTION: f32 = 12.0;
const DRAGGED: f32 = 0.25;
/// What only gives way springs back this many times as fast, since no gravity helps it.
const RETURN: f32 = 3.5;

/// What a step needs of the one before it.
#[derive(Default)]
pub(super) struct State {
    pub bends: Bends,
    guide: Bends,
    rates: Bends,
    pub centres: [Vec3; LINKS],
    pub velocities: [Vec3; LINKS],
    points: Vec<Vec3A>,
    /// From body space into each obstacle's.
    into: Vec<Affine3A>,
}

/// A probe near the floor, or near an obstacle with the face of it that the probe came from.
struct Contact {
    probe: usize,
    against: Option<(usize, Vec3A, f32)>,
}

/// The surroundings of one step.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub rig: &'a TargetRig<'a>,
    pub obstacles: &'a [Obstacle],
    pub pose: &'a ModelPose,
    pub dt: f32,
    pub floor: f32,
    pub air: Vec3,
    /// The bends that it springs back to.
    pub guide: Bends,
    /// From 0, where it only gives way, to 1, where it has weight.
    pub swing: f32,
    /// From 0 to 1, how far the body lies.
    pub lying: f32,
}

impl Chain {
    /// Moves on by one frame. Returns how deep it is left in each thing that it is near.
    pub fn step(&self, now: &Step, state: &mut State) -> Vec<(Term, f32)> {
        (0..3 * LINKS).for_each(|at| state.bends[at] += now.guide[at] - state.guide[at]);
        state.guide = now.guide;
        let (before, count) = (state.bends, 3 * self.links.len());
        let into: Vec<_> =
            now.obstacles.iter().map(|part| placement(now.rig, now.pose, part.joint).inverse()).collect();
        let mut bends: Bends = std::array::from_fn(|at| before[at] + 0.5 * state.rates[at] * now.dt);
        let (mut contacts, free) = (Vec::new(), (0..count).collect::<Vec<_>>());
        for round in 0..3 {
            let known = contacts.len();
            self.gather(now, state, &into, &bends, &mut contacts);
            let depths = |bends: &Bends, out: &mut Vec<f32>| {
                let placed = self.place(now.rig, now.pose, bends);
                out.extend(contacts.iter().map(|contact| self.depth(now, &into, &placed, contact)));
            };
            let mut touches = Vec::new();
            depths(&bends, &mut touches);
            let is_at_rest =
                |bends: &Bends| bends.iter().zip(now.guide).all(|(own, guide)| (own - guide).abs() < 2e-3);
            let is_still = now.swing == 0.0 && is_at_rest(&bends) && is_at_rest(&before);
            if touches[known..].iter().all(|&depth| depth == 0.0) && (round > 0 || is_still) {
                bends = if round == 0 { now.guide } else { bends };
                break;
            }
            // What cannot fold has nowhere to go under a body that lies on it.
            let body = if self.is_rigid { BODY * (1.0 - 0.9 * now.lying) } else { BODY };
            minimise(&mut bends, &free, 6, |bends, out| {
                depths(bends, out);
                for (depth, contact) in out.iter_mut().zip(&contacts) {
                    // The body pushes ever less hard, so that a cape that it lies on stays out of the floor.
                    *depth *= 100.0
                        * if contact.against.is_some() { body / (1.0 + *depth / 0.02).sqrt() } else { FLOOR };
                }
                self.motion(now, state, bends, out);
            });
        }
        let (placed, centres) = (self.place(now.rig, now.pose, &bends), state.centres);
        (state.bends, state.rates) = (bends, std::array::from_fn(|at| (bends[at] - before[at]) / now.dt));
        self.remember(now, state);
        state.velocities = std::array::from_fn(|link| (state.centres[link] - centres[link]) / now.dt);
        let miss = |contact: &Contact| {
            let depth = self.depth(now, &into, &placed, contact);
            match contact.against {
                Some((part, ..)) => {
                    (Term::Separate(now.rig.joints[now.obstacles[part].joint].node), depth - self.fabric.room)
                }
                None => (Term::Sink, depth - FLOOR_ROOM),
            }
        };
        contacts.iter().map(miss).collect()
    }

    /// What it costs to leave the modelled shape and the way that it was going.
    fn motion(&self, now: &Step, state: &State, bends: &Bends, out: &mut Vec<f32>) {
        let Fabric { frequency, drag, gravity, .. } = self.fabric;
        let mix = |giving: f32, swinging: f32| giving + (swinging - giving) * now.swing;
        // Springs in a row are softer than each alone.
        let spring = (frequency * mix(RETURN, 1.0)).powi(2) * self.links.len() as f32;
        let placed = self.place(now.rig, now.pose, bends);
        for (index, link) in self.links.iter().enumerate() {
            let [bend, guide, before, rate] = [bends, &now.guide, &state.bends, &state.rates]
                .map(|all| Vec3::from_slice(&all[3 * index..]));
            let (weight, along) = (100.0 * link.inertia, (link.centre - link.pivot).normalize_or(Vec3::Y));
            // What was modelled standing out, as a tail or an ear, is stiff enough to do so.
            let upright = now.swing * gravity / link.inertia * (1.0 + along.y);
            let pace = (spring + upright).sqrt() * now.dt;
            let dragged = now.lying * smoothstep(DRAGGED, 0.5 * DRAGGED, state.centres[index].y - now.floor);
            let damping = 2.0 * mix(DAMPING[0], DAMPING[1]) * pace + FRICTION * dragged * now.dt;
            out.extend(((bend - guide) * weight * pace).to_array());
            out.extend(((bend - before) * weight * damping.sqrt()).to_array());
            out.extend([
                TWIST * weight * (pace + now.dt * frequency * RETURN) * (bend - guide).dot(along),
                TWIST * weight * (bend - before).dot(along),
                10.0 * weight * (bend.length() - BEND).max(0.0),
                if self.is_rigid {
                    30.0 * weight * (bend.with_x(0.0).length() - ASIDE).max(0.0)
                } else {
                    0.0
                },
            ]);
            out.extend(((bend - before - rate * now.dt) * weight * (1.0 - now.swing).sqrt()).to_array());
            // It was modelled as it hangs, so gravity counts only as far as the link has tilted.
            let down = Vec3::NEG_Y * gravity;
            let velocity = now.air + (state.velocities[index] - now.air) * (-drag * now.dt).exp();
            let ahead = state.centres[index]
                + (velocity + (down - placed[index].transform_vector3(down)) * now.dt) * now.dt;
            out.extend(
                ((placed[index].transform_point3(link.centre) - ahead)
                    * 100.0
                    * (now.swing * link.mass).sqrt())
                .to_array(),
            );
        }
    }

    /// Adds the contacts that those bends come near to.
    fn gather(
        &self,
        now: &Step,
        state: &State,
        into: &[Affine3A],
        bends: &Bends,
        contacts: &mut Vec<Contact>,
    ) {
        let placed = self.place(now.rig, now.pose, bends);
        for (index, probe) in self.probes.iter().enumerate() {
            let point = self.point(now.rig, now.pose, &placed, probe);
            let is_near = |&part: &usize| {
                let (block, local) = (&now.obstacles[part].block, into[part].transform_point3a(point));
                local.distance_squared(block.centre) < (block.radius + NEAR).powi(2)
                    && probe.modelled[part] < BURIED
                    && block.depth(local, NEAR) > 0.0
            };
            let parts =
                (0..into.len()).filter(is_near).map(Some).chain((point.y < now.floor + NEAR).then_some(None));
            for part in parts {
                if !contacts.iter().any(|known| (known.probe, known.against.map(|a| a.0)) == (index, part)) {
                    let against = part.map(|part| {
                        let (normal, level) = now.obstacles[part]
                            .block
                            .face(state.into[part].transform_point3a(state.points[index]));
                        (part, normal, level)
                    });
                    contacts.push(Contact { probe: index, against });
                }
            }
        }
    }

    /// How far a contact lacks its room. A leg that has come most of the way through in one frame still pushes the
    /// probe back to the side that it came from.
    fn depth(&self, now: &Step, into: &[Affine3A], placed: &Placements, contact: &Contact) -> f32 {
        let (probe, room) = (&self.probes[contact.probe], self.fabric.room);
        let point = self.point(now.rig, now.pose, placed, probe);
        let Some((part, normal, level)) = contact.against else {
            // A root that is under the floor cannot lift what is next to it.
            let root = placed[0].transform_point3(self.links[0].pivot).y
                + RISE * probe.rest.distance(self.links[0].pivot.into());
            return (root.min(now.floor + FLOOR_ROOM) - point.y).max(0.0);
        };
        let local = into[part].transform_point3a(point);
        let depth =
            (level + room - normal.dot(local)).min(4.0 * now.obstacles[part].block.depth(local, room));
        (depth - probe.modelled[part]).max(0.0)
    }

    pub fn remember(&self, now: &Step, state: &mut State) {
        let placed = self.place(now.rig, now.pose, &state.bends);
        self.links
            .iter()
            .enumerate()
            .for_each(|(at, link)| state.centres[at] = placed[at].transform_point3(link.centre));
        state.points =
            self.probes.iter().map(|probe| self.point(now.rig, now.pose, &placed, probe)).collect();
        state.into =
            now.obstacles.iter().map(|part| placement(now.rig, now.pose, part.joint).inverse()).collect();
    }
}
