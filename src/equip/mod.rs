//! Fits a loose prop to a character: its size, and its place in a hand, on the back or at a hip. No I/O.

mod mount;
mod size;
#[cfg(test)]
mod tests;

use glam::Vec3;

pub(crate) use self::size::Sizing;
use crate::body::BodyModel;
use crate::body::palm::Palm;
use crate::measure::anatomy::Limb;
use crate::measure::form::Form;
use crate::rig::equipment::{Equipment, Kind, Slot, VERSION};
use crate::rig::props::Prop;
use crate::rig::{Side, Transform};
use crate::{Error, Result};

/// A prop's triangles, in the space of its file's scene.
pub(crate) struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// What the user says in place of each guess.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Wishes {
    pub kind: Option<Kind>,
    /// In the character's own units.
    pub length: Option<f32>,
    pub spacing: Option<f32>,
    /// Toward the character's left, up and forward, in its reference pose.
    pub shift: Vec3,
    /// A fraction of the length, from the butt.
    pub grip: Option<f32>,
    pub flip: bool,
    /// About the handle, or a shield's normal.
    pub roll_deg: f32,
}

pub(crate) struct Fitted {
    pub parent: usize,
    /// From the prop's space into the parent's.
    pub transform: Transform,
    pub stored: Equipment,
    pub form: Form,
    /// The character's units for each of the prop's.
    pub scale: f32,
    pub sizing: Sizing,
    pub grip: f32,
}

/// `props` are those that the character has already.
pub(crate) fn fit(
    model: &BodyModel,
    props: &[Prop],
    surface: &Surface,
    slot: Slot,
    wishes: &Wishes,
) -> Result<Fitted> {
    let (rig, side) = (model.rig, slot.hands().first().copied().unwrap_or(Side::Right));
    let palm = Palm::new(rig, side, props).ok_or_else(|| {
        let help = "give the character with its mesh, or name its hand in a map file";
        Error::new(format!("the {side} hand has no skin to fit a prop to"), help)
    })?;
    // Metres of a 1.8 m character for each of this one's units.
    let unit = 0.01 / rig.body.cm();
    let read = |kind| Form::read(&surface.points, &surface.triangles, kind, wishes.flip);
    let mut form = read(wishes.kind);
    if wishes.kind.is_none() && size::is_short_pole(&form, unit) {
        form = read(Some(Kind::Haft));
    }
    let is_two_handed = slot == Slot::BothHands;
    if is_two_handed && matches!(form.kind, Kind::Shield | Kind::Bow) {
        let help = "give it to leftHand, or say what it is, as in `bothHands,kind=pole`";
        return Err(Error::new(format!("it looks like a {}, which one hand holds", form.kind), help));
    }
    let [shoulder, elbow, wrist] =
        Limb::arm(palm.side).roles.map(|role| model.rig.anatomy.segment(role).place);
    let arm_length = shoulder.distance(elbow) + elbow.distance(wrist);
    let (scale, sizing) = match wishes.length {
        Some(length) => (length / form.size().x, Sizing::Given),
        None => size::guess(&form, unit, (&palm, arm_length), is_two_handed),
    };
    let metres = scale * unit;
    let grip = wishes.grip.unwrap_or(form.usual_grip(palm.width / (metres * form.size().x), is_two_handed));
    let mount =
        mount::Mount { model, surface, form: &form, metres, grip, roll: wishes.roll_deg.to_radians() };
    let (parent, mut placed) = mount.on(slot, &palm);
    placed.translation += glam::Vec3A::from(wishes.shift * unit);
    let local = rig.rest[parent].inverse() * placed;
    let transform = Transform::from_matrix(&local);
    if !transform.matrix().abs_diff_eq(local, 0.01 * transform.scale.abs().max_element()) {
        let cause =
            format!("{} is scaled unevenly, and would shear a prop", rig.character.skeleton.label(parent));
        return Err(Error::new(cause, "apply that joint's scale in your modelling tool, and export again"));
    }
    let spacing = wishes.spacing.map(|spacing| spacing * unit);
    let stored = Equipment { version: VERSION, slot, kind: form.kind, spacing };
    Ok(Fitted { parent, transform, stored, form, scale, sizing, grip })
}
