//! The `[gate]` table of the criteria.

use serde::Deserialize;

use crate::motion::spring::pass::Legs;
use crate::rig::Clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gait {
    Idle,
    Walk,
    Run,
    Jump,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Terms {
    idle: Option<String>,
    walk: Option<String>,
    run: Option<String>,
    jump: Option<String>,
    /// In the character's own units a second.
    walk_speed: Option<f32>,
    run_speed: Option<f32>,
    pub slope_deg: f32,
    /// Of a 1.8 m body.
    step_cm: Option<f32>,
    pub fps: f32,
}

impl Default for Terms {
    fn default() -> Self {
        let (idle, walk, run, jump, walk_speed, run_speed) = Default::default();
        Self { idle, walk, run, jump, walk_speed, run_speed, slope_deg: 10.0, step_cm: None, fps: 60.0 }
    }
}

impl Gait {
    pub const ALL: [Self; 4] = [Self::Idle, Self::Walk, Self::Run, Self::Jump];

    pub fn name(self) -> &'static str {
        ["idle", "walk", "run", "jump"][self as usize]
    }
}

impl Terms {
    pub fn read(table: &toml::Table) -> Result<Self, String> {
        let terms: Self = table
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| format!("[gate]: {}", error.message()))?;
        let ranges = [
            ("walk_speed", terms.walk_speed.unwrap_or(1.0), 1e-4, 1e5),
            ("run_speed", terms.run_speed.unwrap_or(1.0), 1e-4, 1e5),
            ("slope_deg", terms.slope_deg, -35.0, 35.0),
            ("step_cm", terms.step_cm.unwrap_or(0.0), 0.0, 50.0),
            ("fps", terms.fps, 10.0, 1000.0),
        ];
        match ranges.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((key, value, least, most)) => {
                Err(format!("[gate]: {key} is {value}, and must be from {least} to {most}"))
            }
            None => Ok(terms),
        }
    }

    /// The default is lower for short legs.
    pub fn step_cm(&self, legs: &Legs) -> f32 {
        self.step_cm.unwrap_or(15.0 * legs.limbs[0].size)
    }

    pub fn speed(&self, gait: Gait) -> Option<f32> {
        [None, self.walk_speed, self.run_speed, None][gait as usize]
    }

    /// The clip that is named for a gait, or else the one with the shortest name that has the gait's as a word.
    pub fn clip(&self, gait: Gait, clips: &[Clip]) -> Result<Option<usize>, String> {
        if let Some(name) = [&self.idle, &self.walk, &self.run, &self.jump][gait as usize] {
            let found = clips.iter().position(|clip| clip.name == *name);
            return found.map(Some).ok_or_else(|| {
                format!("[gate] names the clip \"{name}\", which is not among those checked")
            });
        }
        let is_named = |&index: &usize| {
            let name = clips[index].name.to_lowercase();
            name.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(gait.name()))
        };
        match (0..clips.len()).filter(is_named).min_by_key(|&index| clips[index].name.len()) {
            None if self.speed(gait).is_some() => {
                Err(format!("[gate] gives a {0}_speed, and no clip is the {0}", gait.name()))
            }
            found => Ok(found),
        }
    }
}
