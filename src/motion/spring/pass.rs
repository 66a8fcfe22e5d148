//! Grounding and compression of one pose, frame after frame, as a game runs them.

use glam::{Affine3A, Quat, Vec3};

use super::foothold::{Foothold, Footprint, Moment, Terrain};
use super::leg::{Coil, Demand, Fix, Leg, pelvis_rise};
use super::{Spring, Springs};
use crate::measure::anatomy::Anatomy;
use crate::measure::soles::Sole;
use crate::rig::{Body, Character, Role, Side, Skeleton, Transform};

/// Seconds in which a pelvis that had to sink comes up again.
const RECOVERY: f32 = 0.12;
/// Legs shorter than this (m) take smaller steps, and keep less room from a riser.
const FULL_LEG: f32 = 0.7;

/// A character's legs, prepared once. The passes work in body space.
pub(crate) struct Legs {
    pub limbs: [Limb; 2],
    pub to_body: Affine3A,
    /// The lowest node that carries the hips and both thighs.
    pub pelvis: usize,
    /// How far the pelvis drops when the curve is at 1.
    pub drop: f32,
    /// Every node that the passes read, parents first.
    order: Vec<usize>,
}

pub(crate) struct Limb {
    pub hip: usize,
    pub knee: Option<usize>,
    pub foot: usize,
    pub sole: Sole,
    /// With its length in body space.
    pub spring: Option<Spring>,
    /// 1, or less for a short leg.
    pub size: f32,
    above_knee: bool,
    /// The body's left, in the foot's space.
    left: Vec3,
    print: Footprint,
}

impl Legs {
    /// `None` without both feet. `ignored` lists meshes by index.
    pub fn new(character: &Character, body: &Body, springs: &Springs, ignored: &[usize]) -> Option<Self> {
        let (skeleton, anatomy) = (&character.skeleton, Anatomy::new(character, body));
        let rest: Vec<_> = body.world.iter().map(|world| anatomy.to_body * *world).collect();
        let metre = 100.0 * body.cm();
        let [left, right] = Side::BOTH.map(|side| {
            let (knee, foot) = (body.joint(Role::LowerLeg(side)), body.joint(Role::Foot(side))?);
            let sole = Sole::new(character, body, &anatomy, crate::rig::Leg::hind(side), ignored);
            let points =
                sole.surface.points.posed(&rest).map(|point| (point - rest[foot].translation).into());
            let spring = springs.legs[side as usize].clone();
            let hip = body.roles[&Role::UpperLeg(side)];
            Some(Limb {
                hip,
                size: (rest[hip].translation.distance(rest[foot].translation) / FULL_LEG).min(1.0),
                knee,
                foot,
                above_knee: knee
                    .zip(spring.as_ref())
                    .is_some_and(|(knee, s)| !skeleton.is_under(s.top, knee)),
                spring: spring.map(|spring| Spring { length: spring.length / metre, ..spring }),
                left: rest[foot].inverse().transform_vector3(Vec3::X),
                print: Footprint::of(points, Vec3::X),
                sole,
            })
        });
        let limbs = [left?, right?];
        let carries_legs = |&node: &usize| limbs.iter().all(|limb| skeleton.is_under(limb.hip, node));
        let pelvis = skeleton.lineage(body.hips()).find(carries_legs)?;
        let nodes = limbs.iter().flat_map(|limb| {
            let ends = limb.spring.iter().flat_map(|spring| [spring.top, spring.bottom]);
            limb.sole.nodes.iter().copied().chain([limb.hip, limb.foot]).chain(limb.knee).chain(ends)
        });
        let order = skeleton.order_for(nodes.chain(springs.sliding()));
        Some(Self { limbs, to_body: anatomy.to_body, pelvis, drop: springs.drop / metre, order })
    }

    /// The point midway between the hip joints.
    pub fn middle(&self, world: &[Affine3A]) -> Vec3 {
        world[self.limbs[0].hip].translation.midpoint(world[self.limbs[1].hip].translation).into()
    }
}

impl Limb {
    pub(super) fn leg(&self, place: impl Fn(usize) -> Vec3, left: Vec3) -> Leg {
        let coil = self.spring.as_ref().map(|spring| {
            let along = place(spring.bottom) - place(spring.top);
            Coil {
                axis: along.normalize_or(Vec3::NEG_Y),
                squeezed: spring.length - along.length(),
                travel: spring.cap * spring.length,
                above_knee: self.above_knee,
            }
        });
        Leg { hip: place(self.hip), knee: self.knee.map(&place), ankle: place(self.foot), left, coil }
    }
}

/// One character on its way over the ground. It allocates nothing after the first frame.
pub(crate) struct Grounding<'a> {
    skeleton: &'a Skeleton,
    legs: &'a Legs,
    feet: [Foothold; 2],
    /// The matrices of the legs' nodes, as the last call left them.
    pub world: Vec<Affine3A>,
    /// From character space to that of the ground.
    place: Affine3A,
    points: Vec<Vec3>,
    /// How far the pelvis is down so that the feet reach.
    sag: f32,
}

impl<'a> Grounding<'a> {
    pub fn new(skeleton: &'a Skeleton, legs: &'a Legs) -> Self {
        let feet = legs.limbs.each_ref().map(|limb| Foothold::new(limb.print, limb.size));
        let world = vec![Affine3A::IDENTITY; skeleton.len()];
        Self { skeleton, legs, feet, world, place: legs.to_body, points: Vec::new(), sag: 0.0 }
    }

    /// Sets `world` to a pose whose body space has its origin at `origin`, and changes nothing.
    pub fn look(&mut self, pose: &[Transform], origin: Vec3) {
        self.place = Affine3A::from_translation(origin) * self.legs.to_body;
        self.refresh(pose, &self.legs.order);
    }

    /// Brings the matrices of other nodes up to date, parents first.
    pub fn refresh(&mut self, pose: &[Transform], nodes: &[usize]) {
        for &node in nodes {
            self.world[node] = self.parent(node) * pose[node].matrix();
        }
    }

    /// Edits the pose that `look` was given. Returns how far the springs' cap raised the pelvis.
    pub fn apply(&mut self, pose: &mut [Transform], terrain: Terrain, moment: &Moment) -> f32 {
        let legs = self.legs;
        let mut posed = [0, 1].map(|side| self.leg(side));
        for (side, leg) in posed.iter().enumerate() {
            self.skin(side);
            self.feet[side].follow(terrain, moment, &moment.steps[side], leg.ankle, leg.left, &self.points);
        }
        let [left, right] = self.feet;
        let sway = left.nudge.midpoint(right.nudge);
        posed = posed.map(|leg| leg.shifted(sway));
        let demands = [0, 1].map(|side| Demand {
            leg: posed[side],
            goal: self.feet[side].goal,
            clearance: self.feet[side].clearance,
        });
        let wanted = left.base.y.midpoint(right.base.y) - moment.floor;
        let kept = if moment.dt > 0.0 { RECOVERY / (RECOVERY + moment.dt) } else { 0.0 };
        let (free, owed) = pelvis_rise(&demands, wanted, 0.0);
        self.sag = (wanted - free + owed).max(self.sag * kept);
        let wanted = wanted - self.sag;
        let (rise, raised) = pelvis_rise(&demands, wanted, moment.compression.clamp(0.0, 1.0) * legs.drop);
        let shift = sway.with_y(rise);
        self.slide(pose, legs.pelvis, shift);
        let mut ankles = [Vec3::ZERO; 2];
        for (side, foot) in self.feet.iter().enumerate() {
            let fix = posed[side].shifted(Vec3::Y * rise).solve(foot.goal);
            self.pose_leg(pose, side, &fix, foot.tilt, shift);
            ankles[side] = fix.ankle;
        }
        self.refresh(pose, &legs.order);
        for (side, ankle) in ankles.into_iter().enumerate() {
            self.skin(side);
            let fix = self.leg(side).solve(ankle - Vec3::Y * self.feet[side].excess(&self.points));
            self.pose_leg(pose, side, &fix, Quat::IDENTITY, Vec3::ZERO);
        }
        self.refresh(pose, &legs.order);
        raised
    }

    fn parent(&self, node: usize) -> Affine3A {
        self.skeleton.parent(node).map_or(self.place, |parent| self.world[parent])
    }

    fn leg(&self, side: usize) -> Leg {
        let limb = &self.legs.limbs[side];
        let left = self.world[limb.foot].transform_vector3(limb.left).normalize_or(Vec3::X);
        limb.leg(|node| self.world[node].translation.into(), left)
    }

    fn skin(&mut self, side: usize) {
        self.points.clear();
        self.points.extend(self.legs.limbs[side].sole.surface.points.posed(&self.world).map(Vec3::from));
    }

    /// Every edit is expressed in the pose before any of them, so that no matrix needs refreshing in between.
    fn pose_leg(&self, pose: &mut [Transform], side: usize, fix: &Fix, tilt: Quat, shift: Vec3) {
        let (limb, leg, skeleton) = (&self.legs.limbs[side], self.leg(side), self.skeleton);
        let is_attached = skeleton.is_under(limb.foot, limb.knee.unwrap_or(limb.hip));
        if let Some((spring, coil)) = limb.spring.as_ref().zip(leg.coil) {
            for &(node, fraction) in
                spring.sliders.iter().filter(|slider| is_attached || slider.0 != limb.foot)
            {
                let own = fraction - spring.fraction(skeleton.lineage(node).skip(1));
                self.slide(pose, node, coil.axis * -fix.squeeze * own);
            }
        }
        self.turn(pose, limb.hip, fix.thigh);
        if let Some(knee) = limb.knee {
            self.turn(pose, knee, fix.thigh.inverse() * fix.shin);
        }
        if is_attached {
            self.turn(pose, limb.foot, fix.shin.inverse() * tilt);
        } else {
            let carried = if skeleton.is_under(limb.foot, self.legs.pelvis) { shift } else { Vec3::ZERO };
            self.slide(pose, limb.foot, fix.ankle - leg.ankle - carried);
            self.turn(pose, limb.foot, tilt);
        }
    }

    fn slide(&self, pose: &mut [Transform], node: usize, by: Vec3) {
        pose[node].translation += self.parent(node).matrix3.inverse() * by;
    }

    fn turn(&self, pose: &mut [Transform], node: usize, by: Quat) {
        let parent = crate::rig::rotations::rotation_of(self.parent(node).matrix3);
        pose[node].rotation = (parent.inverse() * by * parent * pose[node].rotation).normalize();
    }
}
