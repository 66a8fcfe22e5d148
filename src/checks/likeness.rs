//! Whether the body moves as its source does: the limbs, the trunk, the hands and feet, and the pelvis's height.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::footing::{Footing, Hull};
use super::grip::two_handed;
use super::leeway::Leeway;
use super::motion::Motion;
use super::posture::Posture;
use super::steps::Steps;
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant, Origin};
use crate::body::palm::SLANT;
use crate::measure::anatomy::{BodyPart, Limb};
use crate::measure::canonical::{CanonicalMotion, LEG};
use crate::motion::down;
use crate::rig::equipment::Kind;
use crate::rig::rotations::{angle_between, arc, twist_about};
use crate::rig::{Bone, Leg, Role, Side};

/// A wrong alignment is there in every frame, so a few poses show it.
const POSES: usize = 12;
/// Degrees. Where no pass has moved a limb, all of its error is that of the aligned reference poses.
const ALIGNED: f32 = 3.0;
/// Degrees, for a creature's whole leg.
const SWUNG: f32 = 18.0;
/// A source whose pelvis is this high, in legs, has its legs stretched. Short legs cannot go as low as long ones.
const STRETCHED: f32 = 0.9;
const NO_SOURCE: Finding = Finding::NotApplicable("there is no unedited source to compare with");

pub(super) const DIRECTION: Check = Check {
    id: "limb-direction",
    unit: "°",
    limit: Limit::AtMost(35.0),
    blame: Blame::Ours,
    measure: Measure::Clip(|case| limbs(case, &DIRECTION, |want, got, bone| apart(want, got, bone)[0])),
    advice: "compare the two with `clipwright sheet`, then correct the map or the source's reference pose",
    fault: Fault {
        name: "an arm 58° off, as from an A-pose",
        plant: |mutant| turn_free(mutant, Role::UpperArm(Side::Left), Vec3::Z, 58.0),
    },
    more_faults: &[Fault {
        name: "a leg 58° off",
        plant: |mutant| mutant.turn(Role::UpperLeg(Side::Left), Vec3::Z, |_| 58.0),
    }],
};

pub(super) const ROLL: Check = Check {
    id: "limb-roll",
    limit: Limit::AtMost(30.0),
    measure: Measure::Clip(|case| limbs(case, &ROLL, |want, got, bone| apart(want, got, bone)[1])),
    fault: Fault {
        name: "a limb rolled 180°",
        plant: |mutant| {
            let limb = free_limbs(&mutant.case()).into_iter().nth_back(1);
            limb.inspect(|limb| mutant.turn(limb.roles[0], limb.direction, |_| 180.0));
        },
    },
    more_faults: &[],
    ..DIRECTION
};

pub(super) const TRUNK: Check = Check {
    id: "trunk-turn",
    limit: Limit::AtMost(30.0),
    measure: Measure::Clip(|case| {
        turns(case, &TRUNK, |motion| {
            // Riggers disagree on where a creature's spine ends and its neck begins.
            let chest = (!motion.plan.is_creature()).then(|| motion.chest().part);
            [BodyPart::Role(Role::Hips)].into_iter().chain(chest).chain([motion.head().part]).collect()
        })
    }),
    fault: Fault {
        name: "a head turned 90° from the source's",
        plant: |mutant| turn(mutant, Role::Head, 90.0),
    },
    more_faults: &[Fault {
        name: "a pelvis tipped 90°",
        plant: |mutant| mutant.turn(Role::Hips, Vec3::Z, |_| 90.0),
    }],
    ..DIRECTION
};

pub(super) const ENDS: Check = Check {
    id: "end-turn",
    limit: Limit::AtMost(40.0),
    measure: Measure::Clip(|case| {
        turns(case, &ENDS, |_| free_limbs(case).iter().map(|limb| BodyPart::Role(limb.roles[2])).collect())
    }),
    fault: Fault {
        name: "a hand turned 120° from the source's",
        plant: |mutant| turn_free(mutant, Role::Hand(Side::Left), Vec3::Y, 120.0),
    },
    more_faults: &[Fault {
        name: "a foot turned 120° from the source's",
        plant: |mutant| turn(mutant, Role::Foot(Side::Left), 120.0),
    }],
    ..DIRECTION
};

pub(super) const AIM: Check = Check {
    id: "prop-aim",
    limit: Limit::AtMost(25.0),
    measure: Measure::Clip(aim),
    advice: "choose a clip that was made for two hands, or give the prop less `spacing` or one hand",
    fault: Fault {
        name: "a two-handed prop that is tipped 70°",
        plant: |mutant| mutant.turn(Role::Hand(Side::Right), Vec3::Y, |_| 70.0),
    },
    more_faults: &[],
    ..DIRECTION
};

pub(super) const PELVIS: Check = Check {
    id: "pelvis-height",
    unit: "%",
    limit: Limit::AtMost(25.0),
    measure: Measure::Clip(pelvis),
    fault: Fault { name: "a pelvis that drops by half a leg", plant: squat },
    more_faults: &[],
    ..DIRECTION
};

/// One segment of the result beside the source's.
struct Pair<'a> {
    part: BodyPart,
    node: usize,
    want: Cow<'a, [Quat]>,
    got: &'a [Quat],
    /// Where the bone points in the standard pose.
    bone: Vec3,
}

/// Arms that hold one prop between them go where it does, and `prop-aim` judges that.
fn free_limbs(case: &Case) -> Vec<Limb> {
    let limbs = case.body.into_iter().flat_map(|body| body.plan.limbs());
    limbs.take(if two_handed(case).is_some() { 2 } else { usize::MAX }).collect()
}

/// How far a two-handed prop points from where the source's right hand would point it.
fn aim(case: &Case) -> Finding {
    let Some(stored) = two_handed(case) else {
        return Finding::NotApplicable("it holds no prop in both hands");
    };
    let (Origin::Retargeted(_), Some(motion)) = (case.origin, Motion::of(case)) else { return NO_SOURCE };
    let Some(want) = &motion.source else { return NO_SOURCE };
    let (hand, fingers) = (Role::Hand(Side::Right), Limb::arm(Side::Right).direction);
    let pair = Pair {
        part: BodyPart::Role(hand),
        node: motion.anatomy.segment(hand).node,
        want: Cow::from(&want.track(hand).rotations),
        got: &motion.canonical.track(hand).rotations,
        bone: if stored.kind == Kind::Gun { fingers } else { (Vec3::Z + SLANT * fingers).normalize() },
    };
    worst_mean(case, &AIM, None, &motion, vec![pair], |want, got, bone| apart(want, got, bone)[0])
}

fn limbs(case: &Case, check: &Check, error: fn(Quat, Quat, Vec3) -> f32) -> Finding {
    let (Origin::Retargeted(_), Some(motion)) = (case.origin, Motion::of(case)) else { return NO_SOURCE };
    let Some(want) = &motion.source else { return NO_SOURCE };
    if want.plan.is_creature() {
        return footwork(case, &motion, want);
    }
    let is_real = |&(limb, at): &(Limb, usize)| motion.anatomy.segment(limb.roles[at]).real;
    let bones = free_limbs(case).into_iter().flat_map(|limb| [(limb, 0), (limb, 1)]).filter(is_real);
    let pair = |(limb, at): (Limb, usize)| {
        let (role, middle) = (limb.roles[at], motion.anatomy.segment(limb.roles[1]));
        let flex = if middle.real { middle.flex } else { 0.0 };
        let mut wanted = Cow::from(&want.track(role).rotations);
        if flex < 1.0 {
            // Where the joint is misplaced or missing, one bone is most of the limb. It points from root to end.
            let length = |at| motion.anatomy.bone(limb, at).dot(limb.direction);
            if middle.real && length(at) < length(1 - at) {
                return None;
            }
            let [root, _, end] = limb.roles.map(|role| want.track(role));
            for (frame, wanted) in wanted.to_mut().iter_mut().enumerate() {
                let (turn, chord) = (root.rotations[frame], end.positions[frame] - root.positions[frame]);
                *wanted = (arc(turn * limb.direction, chord) * turn).slerp(*wanted, flex);
            }
        }
        let (node, got) = (motion.anatomy.segment(role).node, &motion.canonical.track(role).rotations);
        Some(Pair { part: BodyPart::Role(role), node, want: wanted, got, bone: limb.direction })
    };
    let limit = case.is_unsolved().then_some(ALIGNED);
    worst_mean(case, check, limit, &motion, bones.filter_map(pair).collect(), error)
}

/// A creature's legs have other bones than its source's, so each counts as one, from its top to its foot.
fn footwork(case: &Case, motion: &Arc<Motion>, want: &CanonicalMotion) -> Finding {
    let (own, along) = (&motion.canonical, |leg: Leg| motion.anatomy.span(leg).normalize_or(Vec3::NEG_Y));
    let swings: Vec<_> = own.plan.legs().map(|leg| own.swings(leg, along(leg))).collect();
    // The legs of a body that sits or lies go where its bulk lets them.
    let wanted = |leg: Leg, got: &[Quat]| {
        let frames = want.swings(leg, along(leg)).into_iter().zip(got).zip(down(want, want.floors[0]));
        frames.map(|((want, got), down)| want.slerp(*got, down)).collect()
    };
    let pairs = own.plan.legs().zip(&swings).map(|(leg, got)| Pair {
        part: BodyPart::Role(leg.role(Bone::Upper)),
        node: motion.anatomy.segment(leg.role(Bone::Upper)).node,
        want: wanted(leg, got),
        got,
        bone: along(leg),
    });
    worst_mean(case, &DIRECTION, Some(SWUNG), motion, pairs.collect(), |want, got, bone| {
        apart(want, got, bone)[0]
    })
}

/// `parts` gives the same segments of either motion.
fn turns(case: &Case, check: &Check, parts: impl Fn(&CanonicalMotion) -> Vec<BodyPart>) -> Finding {
    let (Origin::Retargeted(source), Some(motion)) = (case.origin, Motion::of(case)) else {
        return NO_SOURCE;
    };
    let Some(want) = &motion.source else { return NO_SOURCE };
    let pair = |(wanted, part): (BodyPart, BodyPart)| {
        let theirs = &source.source_rig.anatomy;
        let own = motion.anatomy.segments[motion.anatomy.index(part)?];
        let is_shared = own.real && theirs.segments[theirs.index(wanted)?].real;
        (is_shared && std::mem::discriminant(&wanted) == std::mem::discriminant(&part)).then_some(Pair {
            part,
            node: own.node,
            want: Cow::from(&want.find(wanted)?.rotations),
            got: &motion.canonical.find(part)?.rotations,
            bone: Vec3::Y,
        })
    };
    let mut pairs: Vec<_> = parts(want).into_iter().zip(parts(&motion.canonical)).filter_map(pair).collect();
    // How a creature's foot lies once its sole is turned up depends on how the leg is built.
    for Pair { want, got, .. } in
        pairs.iter_mut().filter(|_| motion.anatomy.plan.is_creature() && check.id == ENDS.id)
    {
        want.to_mut()
            .iter_mut()
            .zip(*got)
            .filter(|(want, _)| (**want * Vec3::Y).y < 0.0)
            .for_each(|(want, got)| *want = *got);
    }
    worst_mean(case, check, None, &motion, pairs, |want, got, _| angle_between(want, got).to_degrees())
}

/// The largest mean error of any segment. One that would fail is first allowed what the mesh forces on it.
fn worst_mean(
    case: &Case,
    check: &Check,
    limit: Option<f32>,
    motion: &Arc<Motion>,
    pairs: Vec<Pair>,
    error: fn(Quat, Quat, Vec3) -> f32,
) -> Finding {
    if pairs.is_empty() {
        return Finding::NotApplicable("the two rigs share no such joints");
    }
    let (timeline, in_force) =
        (motion.canonical.timeline, case.set_limit(check).or(limit).unwrap_or(check.limit.amount()));
    let frames: Vec<_> = timeline.frames().step_by(timeline.steps.div_ceil(POSES)).collect();
    let mut figure = Figure { limit, ..Figure::default() };
    for Pair { part, node, want, got, bone } in pairs {
        let mut errors: Vec<_> = frames.iter().map(|&frame| error(want[frame], got[frame], bone)).collect();
        let mean = |errors: &[f32]| errors.iter().sum::<f32>() / errors.len() as f32;
        let whole = mean(&errors);
        if whole > in_force {
            let leeway = Leeway::of(case, motion, &frames);
            errors
                .iter_mut()
                .enumerate()
                .for_each(|(pose, error)| *error -= leeway.excused(pose, part, *error));
        }
        let (value, poses) =
            (mean(&errors), || frames.iter().map(|&frame| timeline.time(frame)).zip(&errors));
        if value > in_force {
            poses()
                .filter(|(_, error)| **error > in_force)
                .for_each(|(time, error)| figure.flag(*error, time, node));
        }
        if value > figure.value || value.is_nan() {
            let time = poses().max_by(|a, b| a.1.total_cmp(b.1)).map(|(time, _)| time);
            (figure.value, figure.time_s, figure.node) = (value, time, Some(node));
            figure.detail =
                (value < whole).then(|| format!("{whole:.0}° in all, of which the mesh forces the rest"));
        }
    }
    figure.into()
}

/// Degrees of swing and of roll between two turns of a bone.
fn apart(want: Quat, got: Quat, bone: Vec3) -> [f32; 2] {
    let between = want.inverse() * got;
    let swing = arc(bone, between * bone);
    [2.0 * swing.xyz().length().min(1.0).asin(), twist_about(swing.inverse() * between, bone).abs()]
        .map(f32::to_degrees)
}

/// How much lower the pelvis is than the source's, or how much higher while that stands tall, in percent of a leg.
/// Each height is above the ankles of its own standing feet, and a long boot may lift them.
fn pelvis(case: &Case) -> Finding {
    let (Some(motion), Ok(posture)) = (Motion::of(case), Posture::of(case)) else { return NO_SOURCE };
    let Some(want) = &motion.source else { return NO_SOURCE };
    let (got, mut figure) = (&motion.canonical, case.figure(&PELVIS));

    if let Err(skipped) = Footing::on_floor(case, false) {
        return skipped;
    }
    let tiptoe =
        case.body.map_or(0.0, |body| Hull::of(case.subject, body).tiptoe) / motion.anatomy.leg_length();
    let [wanted_floor, floor] =
        [want, got].map(|motion| Steps::find(motion, Vec3::Y).level + motion.ankle_height);
    // 1 as it stands.
    let tall = |motion: &CanonicalMotion, frame: usize, floor: f32| {
        (motion.pelvis(frame).y - floor + (LEG - motion.stance())) / LEG
    };
    for frame in got.timeline.frames().filter(|&frame| !posture.fallen[frame]) {
        let (wanted, height) = (tall(want, frame, wanted_floor), tall(got, frame, floor));
        let error = (wanted - height).max(height - tiptoe - if wanted > STRETCHED { wanted } else { 1.0 });
        // The higher a leap, the more it may be scaled.
        figure.raise(
            100.0 * error / wanted.max(1.0),
            got.timeline.time(frame),
            motion.anatomy.segments[0].node,
        );
    }
    figure.into()
}

/// Turns a joint of an arm that [`free_limbs`] counts.
fn turn_free(mutant: &mut Mutant, role: Role, axis: Vec3, degrees: f32) {
    let has_it = mutant.original.body.is_some_and(|body| body.joint(role).is_some());
    if has_it && two_handed(&mutant.case()).is_none() {
        mutant.turn(role, axis, |_| degrees);
    }
}

fn turn(mutant: &mut Mutant, role: Role, degrees: f32) {
    if mutant.original.body.is_some_and(|body| body.joint(role).is_some()) {
        mutant.turn(role, Vec3::Y, |_| degrees);
    }
}

/// Folds both legs, and lowers the body to match.
fn squat(mutant: &mut Mutant) {
    let (Some(body), Some(motion)) = (mutant.original.body, Motion::of(&mutant.case())) else { return };
    let (leg, own) = (motion.anatomy.leg_length() * 100.0 * body.cm(), &motion.canonical);
    let skeleton = &mutant.original.character.skeleton;
    for foot in body.plan.legs().map(|leg| motion.anatomy.segment(leg.foot()).node) {
        let (case, parent) = (mutant.case(), skeleton.parent(foot));
        let player = std::cell::RefCell::new(case.player(parent));
        mutant.edit(foot, |time, local| {
            let to_parent = skeleton.parent_world(foot, player.borrow_mut().at(time)).inverse();
            local.translation += to_parent
                .transform_vector3(body.up * leg * 0.6 * own.timeline.fraction(own.timeline.steps_in(time)));
        });
    }
    mutant.shift(|time| -body.up * leg * 0.6 * own.timeline.fraction(own.timeline.steps_in(time)));
}
