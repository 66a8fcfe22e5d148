//! The settings of a VRM's spring bones, in version 1.0 or 0.x.

use serde_json::Value;

use super::Document;
use crate::Result;
use crate::rig::SpringBone;

impl Document {
    pub(super) fn spring_bones(&self) -> Result<Vec<SpringBone>> {
        let extensions: Value = self.json.member("extensions")?.unwrap_or_default();
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let bone = |node: &Value, settings: &Value| {
            let number = |key: &str| settings[key].as_f64().map(|number| number.max(0.0) as f32);
            Some(SpringBone {
                node: node.as_u64()? as usize,
                // VRM 0.x spells it so.
                stiffness: number("stiffness").or(number("stiffiness")).unwrap_or(1.0),
                drag: number("dragForce").unwrap_or(0.5),
                gravity: number("gravityPower").unwrap_or(0.0),
                radius: number("hitRadius").unwrap_or(0.0),
            })
        };
        let mut bones = Vec::new();
        for spring in list(&extensions["VRMC_springBone"]["springs"]) {
            bones.extend(list(&spring["joints"]).iter().filter_map(|joint| bone(&joint["node"], joint)));
        }
        for group in list(&extensions["VRM"]["secondaryAnimation"]["boneGroups"]) {
            bones.extend(list(&group["bones"]).iter().filter_map(|node| bone(node, &group)));
        }
        Ok(bones)
    }
}
