//! How far the posed body, and what it wears and holds, go under the floor.

use glam::Vec3;

use super::footing::{Footing, Hull, Low};
use super::mesh::BodyMesh;
use super::support::Support;
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant};
use crate::rig::Leg;

/// Centimetres that a hat, hair or a cape may sink while the body is down. Artists let a fallen helmet sink this far.
const WORN_CM: f32 = 17.0;
/// Centimetres that the feet may hang in a clip that is all in the air, since the game lifts the body meanwhile.
const ALOFT_CM: f32 = 30.0;

pub(super) const BODY: Check = Check {
    id: "floor",
    unit: "cm",
    limit: Limit::AtMost(0.5),
    blame: Blame::SourceUnlessPlanted,
    measure: Measure::Clip(|case| {
        Footing::on_floor(case, false).map_or_else(|why| why, |found| body(case, &found))
    }),
    advice: "raise that part clear of the floor",
    fault: Fault { name: "a body 8 cm too low", plant: |mutant| sink(mutant, 8.0) },
    more_faults: &[Fault { name: "a body buried to the waist", plant: |mutant| sink(mutant, 95.0) }],
};

pub(super) const PROPS: Check = Check {
    id: "prop-floor",
    measure: Measure::Clip(|case| {
        Footing::on_floor(case, false).map_or_else(|why| why, |found| props(case, &found))
    }),
    advice: "raise that hand, or choose a clip that was made for a prop of this length",
    fault: Fault { name: "a held prop under the floor", plant: drop_prop },
    more_faults: &[],
    ..BODY
};

fn body(case: &Case, footing: &Footing) -> Finding {
    let (mut figure, limit, timeline) = (case.figure(&BODY), case.limit(&BODY), footing.timeline);
    let (mut under, mut deepest, mut excused) = (0, 0, (limit, 0, 0));
    let is_aloft = matches!(footing.stance.support, Support::Aloft(_));
    for (frame, (bottom, worn)) in footing.bottoms.iter().zip(&footing.worn).enumerate() {
        let (mut low, mut is_worn) = (*bottom, false);
        if is_aloft && (0.0..ALOFT_CM).contains(&(-100.0 * low.level)) {
            excused =
                if -100.0 * low.level > excused.0 { (-100.0 * low.level, frame, low.node) } else { excused };
            low.level = 0.0;
        }
        match worn.map(|worn| (-100.0 * worn.level, worn)) {
            Some((cm, worn)) if (footing.posture.down[frame] || is_aloft) && cm <= WORN_CM => {
                excused = if cm > excused.0 { (cm, frame, worn.node) } else { excused };
            }
            Some((_, worn)) if worn.level < low.level => (low, is_worn) = (worn, true),
            _ => {}
        }
        // No vertex is found in a pose that is not a number.
        let cm = if low.level.is_finite() { -100.0 * low.level } else { f32::NAN };
        if cm > figure.value {
            (deepest, figure.is_prop) = (frame, is_worn);
        }
        under += usize::from(cm > limit);
        figure.raise(cm, timeline.time(frame), low.node);
    }
    if under > 0 {
        let frames = format!("{under} of {} frames are under the floor", footing.bottoms.len());
        let boot = flat_boot(case, footing, deepest).filter(|_| !figure.is_prop);
        figure.detail = Some(frames + &boot.unwrap_or_default());
    }
    if let (cm, frame, node) = excused
        && cm > limit
    {
        let (part, time) = (case.label(node), timeline.time(frame));
        figure.note = Some(if is_aloft {
            format!("{part} hangs {cm:.1} cm under the floor at {time:.2} s, while the body is in the air")
        } else {
            format!("what is worn on {part} sinks {cm:.1} cm at {time:.2} s, while the body is down")
        });
        figure.noted = cm;
    }
    figure.into()
}

fn props(case: &Case, footing: &Footing) -> Finding {
    if case.body.is_none_or(|body| Hull::of(case.subject, body).held.is_empty()) {
        return Finding::NotApplicable("it holds no prop");
    }
    let mut figure = case.figure(&PROPS);
    for (frame, Low { level, node }) in
        footing.held.iter().enumerate().filter_map(|(f, low)| Some((f, (*low)?)))
    {
        figure.raise(-100.0 * level, footing.timeline.time(frame), node);
    }
    figure.is_prop = true;
    figure.into()
}

/// Where the deepest vertex is a sole's: how deep that sole would be if it lay flat under the same ankle.
fn flat_boot(case: &Case, footing: &Footing, frame: usize) -> Option<String> {
    let (body, level, mesh) = (case.body?, footing.bottoms[frame].level, BodyMesh::of(case).ok()?);
    let leg = footing.soles.iter().position(|sole| sole[frame] == level)?;
    let ankle = body.joint(Leg::at(leg).foot())?;
    let sole = Hull::of(case.subject, body).soles[leg].lowest(&mesh.bind, Vec3::Y, f32::MAX)?.1;
    let posed = mesh.player(case).at(footing.timeline.time(frame))[ankle].translation.y;
    let depth = 100.0 * (mesh.bind[ankle].translation.y - sole - posed).max(0.0);
    let cause = if depth > -50.0 * level { "the ankle is too low" } else { "the boot is tilted" };
    Some(format!("; held flat at the same ankle, the boot is {depth:.2} cm under: {cause}"))
}

/// A body in the air is first brought down to the floor.
fn sink(mutant: &mut Mutant, cm: f32) {
    let (Some(body), Ok(footing)) = (mutant.original.body, Footing::of(&mutant.case())) else { return };
    mutant.shift(|_| -body.up * (cm + 100.0 * footing.lowest().max(0.0)) * body.cm());
}

/// Lowers the joint that carries a prop until the prop starts 10 cm under the floor.
fn drop_prop(mutant: &mut Mutant) {
    let case = mutant.case();
    let (Some(body), Ok(mesh)) = (case.body, BodyMesh::of(&case)) else { return };
    let (hull, mut player) = (Hull::of(case.subject, body), mesh.player(&case));
    let world = player.at(0.0);
    let Some((point, level)) = hull.held.lowest(world, Vec3::Y, f32::MAX) else { return };
    let node = hull.held.owners[point];
    let to_parent = case.character.skeleton.parent_world(node, world).inverse();
    let by = to_parent.transform_vector3(Vec3::NEG_Y * (level + 0.1));
    mutant.edit(node, |_, local| local.translation += by);
}
