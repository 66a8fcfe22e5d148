//! Plans a cast move and puts its arms into every frame.

use super::beat::Beat;
use super::cast::{Actor, Cast};
use super::cost::{Judge, LEFT};
use super::moves::Move;
use super::plan::{self, Plan};
use super::record::ContactPart;
use super::room::Standoff;
use super::scene::{Frame, Scene};
use super::{clasp, search, track};
use crate::body::target_rig::ModelPose;
use crate::measure::anatomy::Limb;
use crate::{Error, Result};

/// A move is refused if an arm falls short by more than this (m).
const SHORTFALL: f32 = 0.003;
/// The figure in a refusal leaves this fraction of the arm for an elbow that is not locked.
const UNLOCKED: f32 = 0.025;

pub(super) struct Performed<'a> {
    pub scene: Scene<'a>,
    /// That of the first contact.
    pub plan: Plan,
    /// The most that the striking arm falls short by in a contact, and the frame.
    shortfall: (f32, usize),
}

/// `poses` holds the lead's frames, and then the partner's if there is one.
pub(super) fn perform<'a>(
    actors: [Actor<'a>; 2],
    script: &'a Move,
    cast: &Cast,
    beat: &Beat,
    poses: &mut [&mut [ModelPose]],
    attempt: usize,
) -> Result<Performed<'a>> {
    let (first, other) = (beat.first(), poses.len() - 1);
    let mut scene = Scene::new(actors, script, cast, [&poses[0][first], &poses[other][first]])?;
    scene.standoff = (other > 0).then(|| Standoff::new(&actors, [poses[0], poses[other]]));
    let frames: Vec<_> = beat
        .timeline
        .frames()
        .map(|at| scene.frame([&poses[0][at], &poses[other][at]], beat.moments[at].shake))
        .collect();
    let mut plan = find_plan(&scene, &frames, beat, attempt).ok_or_else(|| {
        let [striker, target] = cast.parts(&actors, script).map(|part| part.describe());
        let help = "move the target's `offset` in the move file to where it is solid";
        Error::new(format!("{striker} finds no surface of {target} to land on"), help)
    })?;
    if !script.is_grip() && (cast.striker.is_none() || cast.target.is_none()) {
        let arms = plan.arms(&scene, &plan.touch(&scene), &frames[first], beat.moments[first]);
        let mut posed: Vec<_> = poses.iter().map(|poses| poses[first].clone()).collect();
        (0..2).for_each(|at| scene.write(at, &mut posed[at.min(other)], &arms, 0.0));
        scene.reshape([posed[0].clone(), posed[other].clone()]);
        search::settle(&scene, &mut plan);
    }
    let plans = match script.is_throughout() {
        true => track::track(&scene, &frames, beat.timeline, plan),
        false => vec![plan; frames.len()],
    };
    let mut shortfall = (0.0, 0);
    for (frame, (plan, moment)) in plans.iter().zip(&beat.moments).enumerate() {
        let arms = plan.arms(&scene, &plan.touch(&scene), &frames[frame], *moment);
        let rest = if script.strike.is_some() { moment.rest } else { plan::winding(moment.away) };
        (0..2).for_each(|at| scene.write(at, &mut poses[at.min(other)][frame], &arms, rest));
        let short = (arms.striking.bones.stretch - 1.0) * scene.arm.length;
        if moment.away == 0.0 && short > shortfall.0 {
            shortfall = (short, frame);
        }
    }
    if let ([lead, partner], Some(_)) = (poses, &script.hold) {
        clasp::close(&scene, &plan, beat, [lead, partner]);
    }
    Ok(Performed { scene, plan: plans[first], shortfall })
}

fn find_plan(scene: &Scene, frames: &[Frame], beat: &Beat, attempt: usize) -> Option<Plan> {
    let mut touching: Vec<_> = beat.touching().map(|frame| &frames[frame]).collect();
    let around = if scene.script.is_throughout() { &frames[..1] } else { frames };
    // A target that the same body presents is alike in every frame. Any other moves against the chest.
    if scene.holder.is_some() && scene.standoff.is_none() || scene.script.is_throughout() {
        touching.truncate(1);
    }
    let by_shake = |a: &&&Frame, b: &&&Frame| a.shake.total_cmp(&b.shake);
    let shaken = [touching.iter().min_by(by_shake), touching.iter().max_by(by_shake)].into_iter().flatten();
    let shaken: Vec<_> = shaken.filter(|frame| frame.shake != 0.0).collect();
    let spread = touching.iter().step_by(touching.len().div_ceil(3 - shaken.len()));
    let touching: Vec<_> = spread.chain(shaken).copied().collect();
    let bodies = scene.bodies(around.iter().step_by(around.len().div_ceil(41)));
    // What full hands hold can catch at the last moment.
    let away = if scene.burdens.iter().any(Option::is_some) { 0.03 } else { LEFT };
    let is_judged = scene.standoff.is_some() || scene.script.returns() && scene.script.strike.is_some();
    let passing: Vec<_> =
        beat.passing(away).filter(|_| is_judged).map(|frame| (&frames[frame], beat.moments[frame])).collect();
    search::search(
        &Judge { scene, frames: &touching, passing: &passing, given: &[], bodies: &bodies, firmness: 1.0 },
        attempt,
    )
}

impl Performed<'_> {
    /// Refuses a move whose target is out of reach.
    pub fn check_reach(&self, target: &ContactPart, beat: &Beat, poses: &[ModelPose]) -> Result<()> {
        let (scene, (short, frame), rig) = (&self.scene, self.shortfall, self.scene.actors[0].rig);
        if short <= SHORTFALL {
            return Ok(());
        }
        let [shoulder, _, wrist] = Limb::arm(scene.arm.side).roles.map(|role| rig.place(&poses[frame], role));
        // From the wrist to where it would have to be.
        let missing = (wrist - shoulder).normalize_or_zero() * (short + UNLOCKED * scene.arm.length);
        let cause = format!(
            "the {} arm falls short of {} by {:.1} cm at {:.2} s (on a 1.8 m character, whose arm is {:.0} cm long)",
            scene.arm.side,
            target.describe(),
            100.0 * missing.length(),
            beat.timeline.time(frame),
            100.0 * scene.arm.length,
        );
        let help = match (target, &scene.holder) {
            (ContactPart::Fixed { centre, .. }, _) => {
                let nearer = *centre - rig.anatomy.to_body.inverse().transform_vector3(missing);
                format!("bring it nearer, to `at = {nearer:.3}`, or add `lean_deg`, or use a base clip that stays put")
            }
            _ if scene.standoff.is_some() => "the two can stand no nearer: use base clips that hold the props close, \
                --ignore those that the game hides, or set their sizes with --with-scale"
                .to_owned(),
            (_, Some(_)) => "the other arm has brought it as close as the body allows: raise the target's `offset` \
                toward the striking side, or use a smaller prop or a longer striker"
                .to_owned(),
            _ => "move the target's `offset` toward the striking side, or strike with the other hand or with a prop"
                .to_owned(),
        };
        Err(Error::new(cause, help))
    }
}
