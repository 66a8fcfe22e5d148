//! A low-poly knight as an automatic rigger would leave him: 42 joints called `bone_N`, and a sword and a
//! shield fused into the one skin.

mod arms;
mod cape;
mod legs;
mod props;
mod trunk;

use glam::Vec3;

use super::model::{Model, Paint, Sample};
use crate::rig::Side;
pub(crate) use cape::Cape;
pub(crate) use props::{Shield, Sword};

const STEEL: Paint = [196, 204, 216];
const IRON: Paint = [128, 138, 156];
const MAIL: Paint = [84, 92, 108];
const BLUE: Paint = [38, 88, 178];
const RED: Paint = [176, 44, 48];
const GOLD: Paint = [238, 184, 62];
const LEATHER: Paint = [126, 80, 48];
const DARK: Paint = [44, 38, 42];
const IVORY: Paint = [244, 238, 222];

/// Lengths are in metres. Each may differ from its default by about a third.
#[derive(Debug, Clone)]
pub(crate) struct Knight {
    /// From the shoulder joint to the wrist.
    pub arm_length: f32,
    /// From the hip joint to the ankle.
    pub leg_length: f32,
    /// Across the chest.
    pub torso_width: f32,
    /// Across the helmet.
    pub head_size: f32,
    /// How far the arms hang below level: 0 is a T-pose, 45 an A-pose.
    pub arm_drop_deg: f32,
    /// The shield is in the other hand. A hand that holds nothing is open.
    pub sword_hand: Side,
    pub sword: Option<Sword>,
    pub shield: Option<Shield>,
    pub cape: Option<Cape>,
}

impl Default for Knight {
    fn default() -> Self {
        Self {
            arm_length: 0.57,
            leg_length: 0.74,
            torso_width: 0.40,
            head_size: 0.27,
            arm_drop_deg: 45.0,
            sword_hand: Side::Right,
            sword: Some(Sword::default()),
            shield: Some(Shield::default()),
            cape: None,
        }
    }
}

impl Knight {
    /// With empty hands, and a cape.
    pub fn squire() -> Self {
        Self { sword: None, shield: None, cape: Some(Cape { joints: 4 }), ..Self::default() }
    }

    pub fn build(&self) -> Sample {
        let mut model = Model::default();
        let root = model.joint("bone_0", None, None, Vec3::ZERO);
        let trunk = trunk::build(&mut model, self, root);
        for side in Side::BOTH {
            arms::build(&mut model, self, &trunk, side);
        }
        for side in Side::BOTH {
            legs::build(&mut model, self, &trunk, side);
        }
        self.cape.inspect(|cape| cape.build(&mut model, &trunk));
        model.finish("knight")
    }
}
