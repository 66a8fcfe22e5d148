//! Joints that a clip shrinks, swells or mirrors.

use glam::Vec3;

use super::keys::keys;
use super::mesh::{BodyMesh, HIDDEN};
use super::motion::{NO_BODY, stand_in};
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant};
use crate::rig::{Property, Role, Side};

pub(super) const CHECK: Check = Check {
    id: "joint-scale",
    unit: "%",
    limit: Limit::AtMost(25.0),
    blame: Blame::Source,
    measure: Measure::Clip(measure),
    advice: "remove that joint's scale keys",
    fault: Fault { name: "a head scaled to 0", plant: |mutant| scale(mutant, Role::Head, 0.0) },
    more_faults: &[Fault {
        name: "an arm twice its size",
        plant: |mutant| scale(mutant, Role::UpperArm(Side::Left), 2.0),
    }],
};

/// The largest change along any axis, against the bind pose. A prop or an eyelid may shrink to hide, and the whole
/// body may grow from nothing at the start or dwindle at the end.
fn measure(case: &Case) -> Finding {
    let Some(body) = case.body else { return NO_BODY };
    let (skeleton, start, mut figure) = (&case.character.skeleton, case.clip.start(), case.figure(&CHECK));
    let mesh = BodyMesh::of(case).ok();
    for channel in case.clip.channels.iter().filter(|channel| channel.property == Property::Scale) {
        let (node, rest) = (channel.node, body.reference[channel.node].scale);
        let carries = |other: &usize| skeleton.is_under(*other, node);
        let ratios = || keys(channel).map(|(time, value)| (time - start, Vec3::from_slice(value) / rest));
        if rest.abs().max_element() < 0.01 * HIDDEN
            || ratios().all(|(_, ratio)| ratio.abs_diff_eq(Vec3::ONE, 1e-4))
        {
            continue;
        }
        let is_body = body.roles.values().any(carries);
        if !is_body && !mesh.iter().flat_map(|mesh| &mesh.nodes).any(carries) {
            continue;
        }
        let ends = [ratios().next(), ratios().last()];
        let spawns = carries(&body.hips())
            && ends.into_iter().flatten().any(|(_, ratio)| ratio.abs().max_element() < 0.1);
        for (time, ratio) in ratios() {
            let ratio = if is_body && !spawns { ratio } else { ratio.abs().max(Vec3::ONE) };
            let percent = 100.0 * (ratio - 1.0).abs().max_element();
            if percent > figure.value {
                let worst = ratio[(ratio - 1.0).abs().max_position()];
                figure.detail = Some(format!("it is scaled by {worst:.2}"));
            }
            figure.raise(percent, time, node);
        }
    }
    figure.into()
}

fn scale(mutant: &mut Mutant, role: Role, by: f32) {
    if let Some(node) = mutant.original.body.and_then(|body| body.joint(stand_in(body, role))) {
        mutant.edit(node, |_, local| local.scale *= by);
    }
}
