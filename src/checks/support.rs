//! What carries the body. It is the floor, unless the criteria, the clip's name or the motion show otherwise.

use glam::Vec3;

use super::Case;
use super::motion::Motion;
use super::posture::{axis, lies};
use super::steps::Steps;
use crate::measure::canonical::{CanonicalMotion, LEG};
use crate::measure::timeline::quantile;
use crate::rig::{Role, Side};

/// How the words in a clip's name begin when it has no floor, and when it is only off the floor.
const AFLOAT: [&str; 13] = [
    "swim",
    "tread",
    "underwater",
    "dive",
    "diving",
    "fly",
    "glid",
    "hover",
    "float",
    "levitat",
    "hang",
    "climb",
    "ladder",
];
const ALOFT: [&str; 4] = ["jump", "fall", "air", "leap"];
/// A foot is down for this part of the time in the fastest run, and for this part in any walk.
const RUN_DUTY: f32 = 0.12;
const WALK_DUTY: f32 = 0.6;
/// Seconds. The top of a jump is still for less than this.
const STANDS: f32 = 0.25;
/// A swimmer's hands and feet move this fast (m/s) about the pelvis, on average.
const STROKE: f32 = 0.2;
/// Metres within which a crawler's lowest joint stays.
const RESTING: f32 = 0.08;
/// Feet that dangle move slower than this (m/s) about the pelvis.
const DANGLE: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Support {
    Floor,
    /// It need not touch the floor, and its feet may hang a little under it. With the evidence.
    Aloft(&'static str),
    /// Its level is the game's to set. With the evidence.
    Afloat(&'static str),
}

impl Support {
    /// `steps` are those of the source where there is one, and else the clip's own.
    pub fn find(case: &Case, motion: &Motion, steps: &Steps) -> Self {
        if case.section(crate::rig::ride::SECTION).is_some() {
            return Self::Aloft("it rides");
        }
        match case.criteria.is_afloat(&case.claimant.name) {
            Some(true) => return Self::Afloat("the criteria say that it is afloat"),
            Some(false) => return Self::Floor,
            None => {}
        }
        let (seen, own) = (motion.source.as_ref().unwrap_or(&motion.canonical), &motion.canonical);
        let timeline = own.timeline;
        let duty = steps.duty().max(stepping_axis(seen).map_or(0.0, |(_, duty)| duty));
        let stands = steps.standing_s > STANDS.min(0.5 * timeline.duration);
        let is_planted =
            case.clip.facts.as_ref().is_some_and(|facts| facts.planted && !facts.footfalls.is_empty());
        let mostly = |is: &dyn Fn(usize) -> bool| {
            10 * timeline.frames().filter(|&f| is(f)).count() > 9 * timeline.steps
        };
        let has_stood = case.clip.facts.as_ref().is_none_or(|facts| !facts.footfalls.is_empty());
        let is_on_floor = stands && has_stood && (steps.level - seen.floors[0]).abs() < 0.05;

        if is_planted || duty > WALK_DUTY {
            Self::Floor
        } else if is_named(case, &AFLOAT) && !is_on_floor {
            Self::Afloat("its name says that it swims, flies or hangs, and it takes no step")
        } else if stands || duty > RUN_DUTY {
            Self::Floor
        } else if strokes(seen) && mostly(&|frame| lies(seen, frame) || own.pelvis(frame).y < 0.5 * LEG) {
            Self::Afloat("it swims: all four limbs stroke, and none rests on anything")
        } else if mostly(&|frame| hangs(seen, frame)) {
            Self::Afloat("it hangs by its hands")
        } else if is_named(case, &ALOFT) && steps.standing_s < 0.2 * STANDS && !lies(seen, timeline.steps) {
            Self::Aloft("its name says that it is in the air, and no foot stands")
        } else if mostly(&|frame| dangles(seen, frame)) && is_drifting(seen) {
            Self::Aloft("its feet dangle throughout")
        } else {
            Self::Floor
        }
    }
}

/// For a body that lies or is upside down throughout and yet walks or runs: the up of its steps, and their duty.
pub(super) fn stepping_axis(motion: &CanonicalMotion) -> Option<(Vec3, f32)> {
    // A creature's axis leaves out its pitch, and one that falls over paddles on its side.
    let is_creature = motion.plan.is_creature();
    let up = |frame: usize| if is_creature { motion.bearing(frame) * Vec3::Y } else { axis(motion, frame) };
    let mean = motion.timeline.frames().map(up).sum::<Vec3>().try_normalize()?;
    if mean.y > 0.75 || is_creature && motion.timeline.frames().any(|frame| up(frame).y > 0.75) {
        return None;
    }
    // A wrong up is most often another axis of the file, and a runner leans away from it.
    let nearest = Vec3::AXES[mean.abs().max_position()] * mean.signum();
    let tried =
        [nearest, mean].into_iter().filter(|up| up.y < 0.75).map(|up| (up, Steps::find(motion, up).duty()));
    tried.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, duty)| duty > RUN_DUTY)
}

/// Words end at anything but a letter, and before a capital.
fn is_named(case: &Case, stems: &[&str]) -> bool {
    let name = &case.claimant.name;
    let starts = name.char_indices().zip(" ".chars().chain(name.chars()));
    let mut starts = starts
        .filter(|&((_, c), before)| !before.is_alphabetic() || before.is_lowercase() && c.is_uppercase());
    starts.any(|((at, _), _)| stems.iter().any(|stem| name[at..].to_lowercase().starts_with(stem)))
}

/// The mean speed of a joint about the pelvis.
fn speed(motion: &CanonicalMotion, role: Role) -> f32 {
    let about: Vec<_> =
        motion.track(role).positions.iter().zip(motion.path()).map(|(end, pelvis)| end - pelvis).collect();
    about.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / motion.timeline.duration.max(1e-3)
}

/// A crawler's limbs move too, but whichever joint is lowest keeps to one level, since it bears weight.
fn strokes(motion: &CanonicalMotion) -> bool {
    let lowest =
        |frame: usize| motion.tracks.iter().map(|track| track.positions[frame].y).fold(f32::MAX, f32::min);
    let [low, high] =
        [0.1, 0.9].map(|part| quantile(motion.timeline.frames().map(lowest), part).unwrap_or(0.0));
    let mut ends = Side::BOTH.into_iter().flat_map(|side| [Role::Hand(side), Role::Foot(side)]);
    high - low > RESTING && ends.all(|role| speed(motion, role) > STROKE)
}

/// Neither the legs nor the keys take the body anywhere but up or down.
fn is_drifting(motion: &CanonicalMotion) -> bool {
    motion.travel().length() < 0.25 * LEG
        && Side::BOTH.into_iter().all(|side| speed(motion, Role::Foot(side)) < DANGLE)
}

fn hangs(motion: &CanonicalMotion, frame: usize) -> bool {
    let hands = Side::BOTH.map(|side| motion.track(Role::Hand(side)).positions[frame].y);
    !lies(motion, frame) && hands[0].min(hands[1]) > motion.between(Role::UpperArm, frame).y + 0.2 * LEG
}

/// The legs hang under an upright body. A seated one has its knees level with its hips.
fn dangles(motion: &CanonicalMotion, frame: usize) -> bool {
    let knees = Side::BOTH.map(|side| motion.track(Role::LowerLeg(side)).positions[frame].y);
    !lies(motion, frame) && knees[0].min(knees[1]) < motion.pelvis(frame).y - 0.25 * LEG
}
