//! What a move does with the hands: the shape of the fingers, and where a second hand takes a prop.

use glam::Vec3;

use super::arm::Arm;
use super::moves::StrikerKind;
use crate::body::palm::Palm;
use crate::body::target_rig::TargetRig;
use crate::measure::form::{Form, Handle};
use crate::motion::fingers::{FIST, FLAT, Fingers};
use crate::rig::equipment::Kind;
use crate::rig::props::Prop;

/// The farthest that a second hand is from the first, in arm lengths: ahead on a pole, ahead on a gun or a haft, and
/// behind.
const SPACING: [f32; 3] = [0.7, 0.5, 0.45];

/// A hand with a prop keeps the grip that it has, unless the prop hangs on one of its fingers.
pub(super) fn shape(rig: &TargetRig, arm: &Arm, prop: Option<&Prop>, kind: StrikerKind) -> Fingers {
    match prop {
        None => Fingers::shaped(rig, arm.side, if kind == StrikerKind::Palm { FLAT } else { FIST }),
        Some(prop) if arm.stiff || rig.mover[prop.joint] != Some(arm.joints[2]) => {
            Fingers::as_modelled(rig, arm.joints[2])
        }
        Some(_) => Fingers::default(),
    }
}

/// Where a second hand takes a prop that `first` holds, in the reference pose. Its axis points to the tip.
pub(super) fn second_handle(rig: &TargetRig, prop: &Prop, first: &Palm, arm_length: f32) -> Handle {
    let (stored, fist) = (rig.character.equipped(prop.node), first.seat(0.02, 0.0).centre);
    let points: Vec<_> = prop.points.posed(&rig.rest).map(Vec3::from).collect();
    // A hand that is modelled round it shows which way it points better than its shape does.
    let read = |kind, flip| Form::read(&points, &prop.triangles, kind, flip);
    let (mut form, ahead) =
        (read(stored.map(|stored| stored.kind), false), first.thumb + 0.7 * first.fingers);
    if stored.is_none() && form.axes()[0].dot(first.fingers).abs() > 0.82 {
        form = read(Some(Kind::Gun), false);
    }
    if form.axes()[0].dot(ahead) < 0.0 {
        form = read(Some(form.kind), true);
    }
    let (length, at, width) = (form.size().x, form.along(fist), first.width);
    let (behind, before) =
        ((at - form.handle[0]) * length - 0.5 * width, (form.handle[1] - at) * length - 0.5 * width);
    let [pole, near, back] = SPACING.map(|spacing| (spacing * arm_length).max(width));
    let spacing = stored.and_then(|stored| stored.spacing).unwrap_or(match form.kind {
        Kind::Gun => (0.45 * (1.0 - at) * length).clamp(width, near),
        Kind::Pole if before > behind.min(near) => before.min(pole),
        _ if before > 1.5 * width && behind < width => before.min(near),
        _ => -behind.clamp(width, back),
    });
    Handle { axis: form.axes()[0], ..form.handle_at(at + spacing / length) }
}
