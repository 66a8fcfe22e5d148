//! How large a prop should be. Lengths are metres of a 1.8 m character, unless they say otherwise.

use crate::body::palm::Palm;
use crate::measure::form::Form;
use crate::rig::equipment::Kind;

/// A hand closes round a handle up to this many times its own width across, and carries a shield this deep.
const THICKEST: f32 = 0.72;
const DEEPEST: f32 = 2.4;
/// The other hand reaches round a shield that is up to this many arms wide.
const WIDEST: f32 = 1.6;
/// What one unit of a prop may be in the character's: either file is in centimetres, millimetres or inches.
const UNITS: [f32; 5] = [0.01, 0.001, 100.0, 1000.0, 0.0254];
/// A prop that is this many times too long or too short is in other units, and not just of another pack.
const OTHER_UNITS: f32 = 4.0;

/// Why a prop has the size that it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sizing {
    Kept,
    /// It was in other units.
    Converted,
    /// It did not suit the character, and got the usual length of its kind.
    Fitted,
    Given,
}

/// The least, the usual and the greatest length.
fn lengths(form: &Form, is_two_handed: bool) -> [f32; 3] {
    match (form.kind, is_two_handed) {
        (Kind::Blade, false) => [0.2, 0.85, 1.45],
        (Kind::Blade, true) => [0.7, 1.25, 1.9],
        (Kind::Haft, false) => [0.1, 0.7, 1.35],
        (Kind::Haft, true) => [0.55, 1.0, 1.8],
        (Kind::Pole, _) => [1.0, 1.55, 3.2],
        (Kind::Shield, _) => [0.22, 0.55, 1.25],
        (Kind::Gun, _) if form.size().x < 2.2 * form.size().y => [0.12, 0.24, 0.6],
        (Kind::Gun, _) => [0.3, 0.75, 1.4],
        (Kind::Bow, _) => [0.6, 1.25, 2.0],
    }
}

/// A mace has a staff's shape, and only its length tells them apart. `unit` is the character's.
pub(super) fn is_short_pole(form: &Form, unit: f32) -> bool {
    let least = lengths(form, false)[0];
    form.kind == Kind::Pole && (least / OTHER_UNITS..least).contains(&(form.size().x * unit))
}

/// The character's units for each of the prop's.
pub(super) fn guess(
    form: &Form,
    unit: f32,
    (palm, arm_length): (&Palm, f32),
    is_two_handed: bool,
) -> (f32, Sizing) {
    let ([least, usual, most], length) = (lengths(form, is_two_handed), form.size().x * unit);
    let largest = match form.kind {
        Kind::Shield => (DEEPEST * palm.width / form.size().z).min(WIDEST * arm_length / form.size().y),
        _ => THICKEST * palm.width / (2.0 * form.handle_at(form.usual_grip(0.08, is_two_handed)).radius),
    } / unit;
    let suits = |scale: &f32| (least..most).contains(&(scale * length)) && *scale <= largest;
    let is_in_other_units = !(least / OTHER_UNITS..most * OTHER_UNITS).contains(&length);
    match UNITS.into_iter().find(suits) {
        _ if suits(&1.0) => (1.0, Sizing::Kept),
        Some(scale) if is_in_other_units => (scale, Sizing::Converted),
        _ => ((usual / length).min(largest).max(least / length), Sizing::Fitted),
    }
}
