//! What each clip of a pair says of the other, as stored in the `partner` section of its facts.

use glam::{Affine3A, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::rotations::aim;
use super::{Body, Clip, Side};

/// The name of the section, and the version that is written.
pub(crate) const SECTION: &str = "partner";
pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Partner {
    pub version: u32,
    /// The name of the other's clip.
    pub clip: String,
    #[serde(flatten)]
    pub stand: Stand,
    /// When this one's hands are on the other, in a retargeted pair.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touches: Vec<Touch>,
}

/// Where the other's origin is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stand {
    /// To this character's left and ahead of it, in its own units.
    pub position_m: Vec2,
    /// 0 faces the same way, and 180 faces this one.
    pub yaw_deg: f32,
    /// This character's units for each of the other's.
    pub scale: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub hand: Side,
    pub start_s: f32,
    pub end_s: f32,
}

impl Partner {
    /// `None` for a clip that plays alone, and an error phrase for a section that cannot be read.
    pub fn of(clip: &Clip) -> Option<Result<Self, String>> {
        let section = clip.facts.as_ref()?.more.get(SECTION)?;
        Some(match section["version"].as_u64() {
            Some(later) if later > VERSION.into() => {
                Err(format!("its partner is stored as version {later}: update clipwright"))
            }
            _ => {
                Self::deserialize(section).map_err(|error| format!("its stored partner is damaged: {error}"))
            }
        })
    }

    /// Tells each of two clips, which have their names, of the other. `stand` is the second's.
    pub fn store(clips: [&mut Clip; 2], stand: Stand, touches: [Vec<Touch>; 2]) {
        let names = [clips[1].name.clone(), clips[0].name.clone()];
        for (((own, clip), stand), touches) in
            clips.into_iter().zip(names).zip([stand, stand.inverse()]).zip(touches)
        {
            let section = serde_json::to_value(Self { version: VERSION, clip, stand, touches });
            own.facts.get_or_insert_default().more.insert(SECTION.to_owned(), section.unwrap_or_default());
        }
    }
}

impl Stand {
    fn turn(&self) -> Quat {
        Quat::from_rotation_y(self.yaw_deg.to_radians())
    }

    /// As the other sees it.
    pub fn inverse(&self) -> Self {
        let back = self.turn().inverse() * -Vec3::new(self.position_m.x, 0.0, self.position_m.y) / self.scale;
        let yaw_deg = if self.yaw_deg == 180.0 { 180.0 } else { -self.yaw_deg };
        Self { position_m: Vec2::new(back.x, back.z), yaw_deg, scale: self.scale.recip() }
    }

    /// From the other's character space into this one's.
    pub fn matrix(&self, own: &Body, other: &Body) -> Affine3A {
        let upright = |body: &Body| {
            let facing = aim([body.up, body.forward], [Vec3::Y, Vec3::Z]);
            Affine3A::from_rotation_translation(facing, Vec3::NEG_Y * body.floor)
        };
        let position = Vec3::new(self.position_m.x, 0.0, self.position_m.y);
        let stand = Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.turn(), position);
        upright(own).inverse() * stand * upright(other)
    }
}
