//! Creatures, each built from a list of its joints: a horse, and a hound whose gaits the horse is given.

mod gaits;

use glam::{Affine3A, Vec3, vec3};

pub(crate) use self::gaits::gaits;
use super::model::{Model, Paint, Sample, bevelled, chain, frame, rigid, round};
use crate::rig::{Bone, Leg, Role, Side};

/// A joint's place, and the radius of the body there. Those of a leg or an ear are the left one's.
type Knot = (Vec3, f32);

struct Beast {
    name: &'static str,
    /// From the hips to the chest.
    spine: &'static [Knot],
    /// The head is the last joint but one. Here and in the tail and legs, the last knot only marks the end.
    neck: &'static [Knot],
    tail: &'static [Knot],
    /// From the hindmost.
    legs: &'static [&'static [Knot]],
    coat: Paint,
    /// The mane, the tail and the feet.
    points: Paint,
}

#[rustfmt::skip]
const HORSE: Beast = Beast {
    name: "horse",
    spine: &[(vec3(0.0, 1.14, -0.52), 0.27), (vec3(0.0, 1.1, -0.12), 0.255), (vec3(0.0, 1.12, 0.36), 0.28)],
    neck: &[(vec3(0.0, 1.22, 0.58), 0.19), (vec3(0.0, 1.5, 0.8), 0.125), (vec3(0.0, 1.74, 0.96), 0.115), (vec3(0.0, 1.46, 1.36), 0.06)],
    tail: &[(vec3(0.0, 1.3, -0.76), 0.04), (vec3(0.0, 1.14, -0.95), 0.075), (vec3(0.0, 0.86, -1.02), 0.065), (vec3(0.0, 0.58, -1.02), 0.015)],
    legs: &[
        &[(vec3(0.14, 1.12, -0.56), 0.15), (vec3(0.16, 0.8, -0.42), 0.1), (vec3(0.16, 0.52, -0.66), 0.052), (vec3(0.16, 0.14, -0.62), 0.046), (vec3(0.16, 0.0, -0.58), 0.066)],
        &[(vec3(0.14, 1.08, 0.54), 0.12), (vec3(0.15, 0.86, 0.39), 0.085), (vec3(0.15, 0.47, 0.43), 0.05), (vec3(0.15, 0.14, 0.42), 0.044), (vec3(0.15, 0.0, 0.46), 0.064)],
    ],
    coat: [150, 98, 58],
    points: [52, 40, 34],
};

#[rustfmt::skip]
const HOUND: Beast = Beast {
    name: "hound",
    spine: &[(vec3(0.0, 0.56, -0.26), 0.1), (vec3(0.0, 0.56, -0.1), 0.09), (vec3(0.0, 0.55, 0.06), 0.11), (vec3(0.0, 0.54, 0.2), 0.125)],
    neck: &[(vec3(0.0, 0.6, 0.32), 0.08), (vec3(0.0, 0.74, 0.44), 0.075), (vec3(0.0, 0.7, 0.68), 0.03)],
    tail: &[(vec3(0.0, 0.6, -0.36), 0.025), (vec3(0.0, 0.5, -0.5), 0.025), (vec3(0.0, 0.36, -0.58), 0.008)],
    legs: &[
        &[(vec3(0.07, 0.54, -0.27), 0.06), (vec3(0.075, 0.31, -0.18), 0.034), (vec3(0.075, 0.06, -0.3), 0.024), (vec3(0.075, 0.0, -0.27), 0.034)],
        &[(vec3(0.07, 0.52, 0.25), 0.05), (vec3(0.075, 0.3, 0.15), 0.03), (vec3(0.075, 0.06, 0.24), 0.024), (vec3(0.075, 0.0, 0.27), 0.034)],
    ],
    coat: [170, 165, 158],
    points: [84, 80, 78],
};

/// Its legs have three long bones.
pub(crate) fn horse() -> Sample {
    HORSE.build()
}

/// Its legs have two, and can play the [`gaits`].
pub(crate) fn hound() -> Sample {
    HOUND.build()
}

/// On six legs that sprawl.
#[cfg(test)]
#[rustfmt::skip]
pub(crate) fn beetle() -> Sample {
    const BEETLE: Beast = Beast {
        name: "beetle",
        spine: &[(vec3(0.0, 0.26, -0.2), 0.14), (vec3(0.0, 0.26, 0.15), 0.12)],
        neck: &[(vec3(0.0, 0.26, 0.32), 0.1), (vec3(0.0, 0.24, 0.5), 0.05)],
        tail: &[(vec3(0.0, 0.26, -0.36), 0.13), (vec3(0.0, 0.26, -0.6), 0.04)],
        legs: &[
            &[(vec3(0.12, 0.26, -0.22), 0.03), (vec3(0.42, 0.48, -0.42), 0.025), (vec3(0.66, 0.05, -0.58), 0.015), (vec3(0.66, 0.0, -0.57), 0.018)],
            &[(vec3(0.12, 0.26, -0.02), 0.03), (vec3(0.46, 0.48, -0.02), 0.025), (vec3(0.74, 0.05, -0.02), 0.015), (vec3(0.74, 0.0, -0.01), 0.018)],
            &[(vec3(0.11, 0.26, 0.18), 0.03), (vec3(0.4, 0.48, 0.38), 0.025), (vec3(0.62, 0.05, 0.54), 0.015), (vec3(0.62, 0.0, 0.55), 0.018)],
        ],
        ..HOUND
    };
    BEETLE.build()
}

/// On two legs, with a level spine.
#[cfg(test)]
pub(crate) fn raptor() -> Sample {
    const TAIL: &[Knot] =
        &[(vec3(0.0, 0.58, -0.38), 0.07), (vec3(0.0, 0.58, -0.7), 0.04), (vec3(0.0, 0.58, -1.0), 0.01)];
    Beast { name: "raptor", legs: &HOUND.legs[..1], tail: TAIL, ..HOUND }.build()
}

impl Beast {
    fn build(&self) -> Sample {
        let mut model = Model::default();
        let root = model.joint("root", None, None, Vec3::ZERO);
        let trunk = |at: usize| match at {
            0 => Some(Role::Hips),
            _ if at + 1 == self.spine.len() => Some(Role::Chest),
            _ => (at == 1).then_some(Role::Spine),
        };
        let spine = joints(&mut model, root, self.spine, trunk);
        let (hips, chest) = (self.spine[0], self.spine[self.spine.len() - 1]);
        let ends = [(hips, -1.0), (chest, 1.0)]
            .map(|((place, radius), way)| (place + way * radius * Vec3::Z, 0.6 * radius));
        let barrel = [&ends[..1], self.spine, &ends[1..]].concat();
        let pulls = [&spine[..1], &spine, &spine[spine.len() - 1..]].concat();
        tube(&mut model, &barrel, &pulls, 0.86, self.coat);

        let (head, muzzle) = (self.neck.len() - 2, self.neck[self.neck.len() - 1].0);
        let roles = |at: usize| if at == head { Some(Role::Head) } else { (at == 0).then_some(Role::Neck) };
        let neck = joints(&mut model, spine[spine.len() - 1], &self.neck[..=head], roles);
        let (poll, skull) = self.neck[head];
        let throat = [&[(chest.0, 0.75 * chest.1)], &self.neck[..=head]].concat();
        tube(&mut model, &throat, &[&spine[spine.len() - 1..], &neck].concat(), 0.72, self.coat);
        let mane: Vec<_> = self.neck[..=head]
            .iter()
            .map(|&(place, radius)| (place + vec3(0.0, 0.6, -0.62) * radius, 0.42 * skull))
            .collect();
        if head > 0 {
            tube(&mut model, &mane, &neck, 0.45, self.points);
        }
        let (length, face) = (poll.distance(muzzle), frame(poll, muzzle - poll, Vec3::Y));
        let rings = [
            (-0.7 * skull, 0.5, self.coat),
            (0.1 * length, 1.0, self.coat),
            (0.75 * length, 0.56, self.points),
            (length, 0.5, self.points),
        ];
        model.loft(
            face,
            &bevelled(0.45),
            &rings.map(|(y, size, paint)| (y, 0.75 * size * skull, size * skull, 0.0, paint)),
            rigid(neck[head]),
        );

        let tail = joints(&mut model, spine[0], &self.tail[..self.tail.len() - 1], |at| {
            (at == 0).then_some(Role::Tail)
        });
        tube(&mut model, self.tail, &[&tail, &tail[tail.len() - 1..]].concat(), 0.8, self.points);
        for side in Side::BOTH {
            let across = vec3(side.sign(), 1.0, 1.0);
            let base = poll + vec3(0.5, 0.7, -0.2) * skull * across;
            let ear = model.bone(Role::Ear(side), neck[head], base);
            tube(
                &mut model,
                &[(base, 0.3 * skull), (base + vec3(0.2, 1.2, 0.0) * skull * across, 0.05 * skull)],
                &[ear; 2],
                1.0,
                self.coat,
            );
            model.ball(
                face.transform_point3(vec3(0.68 * skull * side.sign(), 0.2 * length, 0.35 * skull)),
                0.16 * skull,
                self.points,
                neck[head],
            );
            for (pair, knots) in (0..).zip(self.legs) {
                let knots: Vec<_> = knots.iter().map(|&(place, radius)| (place * across, radius)).collect();
                let girdle = spine[if pair == 0 { 0 } else { spine.len() - 1 }];
                self.leg(&mut model, Leg { pair, side }, girdle, &knots);
            }
        }
        model.finish(self.name)
    }

    fn leg(&self, model: &mut Model, leg: Leg, girdle: usize, knots: &[Knot]) {
        let foot = knots.len() - 2;
        let bones = joints(model, girdle, &knots[..=foot], |at| {
            Some(leg.role(if at == foot { Bone::Foot } else { Bone::ALL[at] }))
        });
        tube(model, &knots[..=foot], &bones, 0.72, self.coat);
        let [(ankle, top), (sole, bottom)] = [knots[foot], knots[foot + 1]];
        let rings = [
            (0.0, 0.85 * bottom, bottom, 0.0, self.points),
            (ankle.y, 0.8 * top, top, ankle.z - sole.z, self.points),
        ];
        model.loft(Affine3A::from_translation(sole), &round(8), &rings, chain(bones[foot], &[]));
    }
}

/// A chain under `parent`, named as an automatic rigger would.
fn joints(
    model: &mut Model,
    parent: usize,
    knots: &[Knot],
    role: impl Fn(usize) -> Option<Role>,
) -> Vec<usize> {
    let grow = |above: &mut usize, (at, &(place, _)): (usize, &Knot)| {
        *above = model.joint(&format!("bone_{}", model.joints()), role(at), Some(*above), place);
        Some(*above)
    };
    knots.iter().enumerate().scan(parent, grow).collect()
}

/// A ring at each knot, shared between its joint and the one before. `slim` narrows it from side to side.
fn tube(model: &mut Model, knots: &[Knot], joints: &[usize], slim: f32, paint: Paint) {
    let ring = |(at, &(place, radius)): (usize, &Knot)| {
        let along = knots[(at + 1).min(knots.len() - 1)].0 - knots[at.saturating_sub(1)].0;
        let across = Vec3::X.reject_from(along).normalize();
        let point = |corner: &glam::Vec2| {
            place + radius * (slim * corner.x * across + corner.y * across.cross(along.normalize()))
        };
        (
            round(10)
                .iter()
                .map(|corner| {
                    (
                        point(corner),
                        (joints[at.saturating_sub(1)], joints[at], if at == 0 { 0.0 } else { 0.6 }),
                    )
                })
                .collect(),
            paint,
        )
    };
    model.solid(&knots.iter().enumerate().map(ring).collect::<Vec<_>>());
}
