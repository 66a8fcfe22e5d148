//! The solver's weights and tolerances. Lengths are metres of a 1.8 m body, and angles radians.

use super::freedom::Motion::{self, *};
use super::stage::{Give, Stage};

#[rustfmt::skip]
pub(super) fn give(motion: Motion, is_creature: bool) -> Give {
    let (amount, seconds) = match motion {
        // An animal's trunk yields at one end for one footfall. Slower, it would crouch through the whole cycle.
        Rise if is_creature => (0.06, 0.044), Pelvis if is_creature => (0.08, 0.04), Spine if is_creature => (0.07, 0.05),
        Sway => (0.05, 0.08),     Rise => (0.2, 0.12),   Spring => (0.15, 0.03),
        Pelvis => (0.06, 0.08),   Spine => (0.07, 0.08), Neck => (0.12, 0.08),
        Thigh => (0.15, 0.04),    Knee => (0.25, 0.05),  Ankle => (0.15, 0.04), Toes => (0.2, 0.04),
        Shoulder => (0.25, 0.07), Elbow => (0.3, 0.07),  Wrist => (0.25, 0.07), Appendage => (0.6, 0.1),
    };
    Give { amount, seconds }
}

/// With the side of each encounter held, and soft enough to slide round what is in the way.
#[rustfmt::skip]
pub(super) const ROUGH: Stage = Stage { rounds: 3, settled: 0.03, near: 0.04, pin: [0.01, 0.1], rest: [0.03, 0.3],
    flat: 0.05, floor: 0.01, separate: 0.03, meet: 0.02, limit: 0.03 };
#[rustfmt::skip]
pub(super) const FIRM: Stage = Stage { rounds: 14, settled: 0.08, near: 0.03, pin: [0.008, 0.2], rest: [0.012, 0.1],
    flat: 0.03, floor: 0.003, separate: 0.006, meet: 0.003, limit: 0.015 };
/// From the firm solution, where that has left a prop in something.
pub(super) const MEND: Stage = Stage { rounds: 6, separate: 0.003, ..FIRM };
/// Frame by frame, for what is seen to the millimetre: the floor and what stands on it.
#[rustfmt::skip]
pub(super) const EXACT: Stage = Stage { rounds: 16, settled: 0.1, near: 0.008, pin: [0.0003, 0.006],
    rest: [0.001, 0.02], floor: 0.0003, limit: 0.01, ..FIRM };

/// A forearm that points this far off, or a part of an arm that rolls this far, costs 1 a second.
pub(super) const AIM: f32 = 0.09;
pub(super) const ROLL: f32 = 0.2;
/// A wrist twists this fraction as readily as it bends.
pub(super) const WRIST_TWIST: f32 = 0.35;
/// The room that is kept over the floor and round a held prop. Flesh gives, so skin may sink into skin.
pub(super) const FLOOR_ROOM: f32 = 0.006;
pub(super) const PROP_ROOM: f32 = 0.012;
pub(super) const SKIN_ROOM: f32 = -0.003;
/// Artists let limbs sink this far into a stout trunk, and half as far into its head. A body is slim, and stout, where
/// a hanging forearm is so deep in the trunk, in lengths of the upper arm.
pub(super) const OVERLAP: f32 = 0.056;
pub(super) const STOUT: [f32; 2] = [0.6, 1.2];
/// Spare props are cleared where that costs less than this a second. Most are hidden, and not worth a wrung arm.
pub(super) const SPARES: f32 = 8.0;
/// What is worn sinks by at most the first under a body that is down, and by the second at a cost of 1.
pub(super) const SINK: [f32; 2] = [0.15, 0.01];
/// Knees and ankles in a robe part by the first more than they were bound, and by the second at a cost of 1.
pub(super) const ROBE: [f32; 2] = [0.2, 0.1];
/// A clip made for this very rig may overlap by this much, as its artist left it.
pub(super) const ARTIST_OVERLAP: f32 = 0.1;
