//! VRM Animation 1.0: a humanoid skeleton in a T-pose, with clips that play on any VRM.

use serde_json::{Map, json};

use super::{Document, Glb, write};
use crate::Result;
use crate::rig::{Character, Clip};

const EXTENSION: &str = "VRMC_vrm_animation";

/// `humanoid` declares a role for each of its nodes.
pub(crate) fn new_vrma<'a>(humanoid: &'a Character, clips: &[Clip]) -> Result<Glb<'a>> {
    let mut draft = write::draft_with(humanoid, clips, &[])?;
    let bone = |&(role, node): &(crate::rig::Role, usize)| (role.to_string(), json!({ "node": node }));
    let bones: Map<_, _> = humanoid.declared_roles.iter().map(bone).collect();
    draft.set(
        "extensions",
        Some(json!({ EXTENSION: { "specVersion": "1.0", "humanoid": { "humanBones": bones } } })),
    );
    draft.declare("extensionsUsed", EXTENSION);
    draft.finish(&[])
}

/// What a file of the VRM family is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vrm {
    /// A model of version 0.x, which faces -Z.
    Legacy,
    Model,
    Animation,
}

impl Document {
    pub fn vrm(&self) -> Option<Vrm> {
        let extensions: super::json::Object = self.json.member("extensions").ok()??;
        let kinds = [("VRMC_vrm", Vrm::Model), ("VRM", Vrm::Legacy), (EXTENSION, Vrm::Animation)];
        kinds.into_iter().find(|(name, _)| extensions.get(name).is_some()).map(|(_, kind)| kind)
    }
}
