//! Nodes, skins and declared roles, and the character that they make with the meshes.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::all_finite;
use super::json::missing;
use super::limits::{self, Budget};
use super::{Document, damaged, draco, meshopt};
use crate::formats::{Detail, Neighbours};
use crate::rig::equipment::{self, Equipment};
use crate::rig::not_body::NotBody;
use crate::rig::{Character, Node, Role, Skeleton, Skin, Transform};
use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct NodeJson {
    pub name: Option<String>,
    #[serde(default)]
    pub children: Vec<usize>,
    pub matrix: Option<[f32; 16]>,
    translation: Option<Vec3>,
    rotation: Option<Vec4>,
    scale: Option<Vec3>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    #[serde(default)]
    extensions: Value,
    #[serde(default)]
    extras: Value,
}

impl NodeJson {
    pub fn equipment(&self) -> Result<Option<Equipment>> {
        let stored = &self.extras["clipwright"];
        let name = self.name.as_deref().unwrap_or("a node");
        match stored["version"].as_u64() {
            None => Ok(None),
            Some(later) if later > equipment::VERSION.into() => {
                Err(Error::new(format!("the prop {name} is stored as version {later}"), "update clipwright"))
            }
            Some(_) => Equipment::deserialize(stored).map(Some).map_err(|error| {
                Error::new(format!("the prop {name} has damaged extras: {error}"), "equip the original again")
            }),
        }
    }

    /// The node that a VRM constraint turns this one with. Aiming at a joint is turning with the bone before it.
    fn leader(&self, skeleton: &Skeleton) -> Option<usize> {
        let source = |kind: &str| {
            let constraint = &self.extensions["VRMC_node_constraint"]["constraint"][kind];
            let source = usize::try_from(constraint["source"].as_u64()?).ok()?;
            (source < skeleton.len() && constraint["weight"].as_f64().unwrap_or(1.0) > 0.5).then_some(source)
        };
        source("rotation").or_else(|| skeleton.parent(source("aim")?))
    }

    pub fn local_matrix(&self) -> Affine3A {
        match &self.matrix {
            Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(matrix)),
            None => self.rest().matrix(),
        }
    }

    /// Whether this node's local matrix is `other`, but for the rounding of exporters that print six digits.
    pub fn has_matrix(&self, other: &Affine3A) -> bool {
        const RELATIVE: f32 = 1e-4;
        let (own, other) = (self.local_matrix().to_cols_array_2d(), other.to_cols_array_2d());
        let mut columns = own.map(Vec3::from).into_iter().zip(other.map(Vec3::from));
        columns.all(|(own, other)| own.distance(other) <= RELATIVE * own.length())
    }

    pub fn rest(&self) -> Transform {
        if self.matrix.is_some() {
            return Transform::from_matrix(&self.local_matrix());
        }
        Transform {
            translation: self.translation.unwrap_or(Vec3::ZERO),
            rotation: Quat::from_vec4(self.rotation.unwrap_or(Vec4::W).normalize_or(Vec4::W)),
            scale: self.scale.unwrap_or(Vec3::ONE),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SkinJson {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
struct SceneJson {
    #[serde(default)]
    nodes: Vec<usize>,
}

impl Document {
    /// An image that cannot be fetched comes back with no bytes, so that the rest can still be drawn.
    pub fn character(&self, detail: Detail, neighbours: Neighbours) -> Result<Character> {
        let count = self.json.count("nodes");
        if count > limits::NODES {
            return Err(limits::exceeded(format!(
                "it has {count} nodes, past the limit of {}",
                limits::NODES
            )));
        }
        let budget = self.budget.copy();
        let nodes: Vec<NodeJson> = self.json.all("nodes")?;
        let skins = (0..self.json.count("skins")).map(|skin| self.skin(skin, &budget));
        let skins = skins.collect::<Result<Vec<_>>>()?;
        let skeleton = skeleton(&nodes, &skins)?;
        let declared_roles = self.declared_roles()?;
        let leaders = nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.leader(&skeleton)?)));
        let constraints = leaders.collect();
        let mut character =
            Character { skeleton, skins, declared_roles, constraints, ..Character::default() };
        for (node, json) in nodes.iter().enumerate() {
            character.equipment.extend(json.equipment()?.map(|stored| (node, stored)));
        }
        if detail >= Detail::Shape {
            self.refuse_unknown_compression()?;
            character.spring_bones = self.spring_bones()?;
            let looks =
                if detail >= Detail::Look { self.looks(&mut character, neighbours)? } else { Vec::new() };
            let drawn = self.drawn(&character.skeleton)?;
            let drawn = nodes.iter().enumerate().filter(|(node, _)| drawn[*node]);
            character.meshes = self.meshes(drawn, &character.skins, &looks, detail, &budget)?;
            let hides = |node: usize| nodes[node].extensions["KHR_node_visibility"]["visible"] == false;
            for mesh in &mut character.meshes {
                mesh.not_body = character.skeleton.lineage(mesh.node).any(hides).then_some(NotBody::Hidden);
            }
        }
        Ok(character)
    }

    fn skin(&self, index: usize, budget: &Budget) -> Result<Skin> {
        let SkinJson { joints, inverse_bind_matrices } = self.json.get("skins", index)?;
        let Some(accessor) = inverse_bind_matrices else {
            return Ok(Skin { inverse_binds: vec![Affine3A::IDENTITY; joints.len()], joints });
        };
        let array = self.array(accessor, budget)?;
        if array.width != 16 || array.count < joints.len() {
            return Err(damaged(format!("skins[{index}] has fewer inverse bind matrices than joints")));
        }
        let numbers = &array.floats()[..16 * joints.len()];
        if !all_finite(numbers) {
            return Err(damaged(format!("an inverse bind matrix of skins[{index}] holds NaN or infinity")));
        }
        let matrices =
            numbers.chunks_exact(16).map(|matrix| Affine3A::from_mat4(Mat4::from_cols_slice(matrix)));
        Ok(Skin { joints, inverse_binds: matrices.collect() })
    }

    /// Per node, whether it is in the default scene. A file with no scene shows everything.
    fn drawn(&self, skeleton: &Skeleton) -> Result<Vec<bool>> {
        if self.json.count("scenes") == 0 {
            return Ok(vec![true; skeleton.len()]);
        }
        let scene: SceneJson = self.json.get("scenes", self.json.member("scene")?.unwrap_or(0))?;
        let mut drawn = vec![false; skeleton.len()];
        for node in scene.nodes {
            *drawn.get_mut(node).ok_or_else(|| missing("nodes", node))? = true;
        }
        for &node in skeleton.order() {
            drawn[node] |= skeleton.parent(node).is_some_and(|parent| drawn[parent]);
        }
        Ok(drawn)
    }

    /// Accessors behind a compression that is not decoded would read as zeros.
    fn refuse_unknown_compression(&self) -> Result<()> {
        let required: Vec<String> = self.json.member("extensionsRequired")?.unwrap_or_default();
        let known = |name: &str| name == draco::EXTENSION || meshopt::EXTENSIONS.contains(&name);
        match required.iter().find(|name| name.contains("compression") && !known(name)) {
            Some(name) => Err(Error::new(
                format!("it is compressed with {name}, which cannot be decoded"),
                "export it uncompressed, or with meshopt or Draco",
            )),
            None => Ok(()),
        }
    }

    fn declared_roles(&self) -> Result<Vec<(Role, usize)>> {
        #[derive(Default, Deserialize)]
        struct Extensions {
            #[serde(rename = "VRMC_vrm")]
            model: Option<Vrm>,
            #[serde(rename = "VRMC_vrm_animation")]
            animation: Option<Vrm>,
            #[serde(rename = "VRM")]
            legacy: Option<Vrm>,
        }
        #[derive(Deserialize)]
        struct Vrm {
            #[serde(default)]
            humanoid: Value,
        }
        let Extensions { model, animation, legacy } = self.json.member("extensions")?.unwrap_or_default();
        let Some(vrm) = model.or(animation).or(legacy) else { return Ok(Vec::new()) };
        let bones: Vec<(String, &Value)> = match &vrm.humanoid["humanBones"] {
            Value::Object(bones) => bones.iter().map(|(name, bone)| (name.clone(), bone)).collect(),
            // VRM 0.x names the thumb's segments as it does a finger's, one step off from VRM 1.0.
            Value::Array(bones) => bones
                .iter()
                .filter_map(|bone| Some((bone["bone"].as_str()?, bone)))
                .map(|(name, bone)| (name.replace("ThumbProximal", "ThumbMetacarpal"), bone))
                .map(|(name, bone)| (name.replace("ThumbIntermediate", "ThumbProximal"), bone))
                .collect(),
            _ => Vec::new(),
        };
        let declared =
            |(name, bone): &(String, &Value)| Some((Role::parse(name)?, bone["node"].as_u64()? as usize));
        let mut roles: Vec<_> = bones.iter().filter_map(declared).collect();
        roles.retain(|(role, _)| Role::all().any(|human| human == *role));
        roles.sort();
        roles.dedup_by_key(|(role, _)| *role);
        match roles.iter().find(|(_, node)| *node >= self.json.count("nodes")) {
            Some(&(_, node)) => Err(missing("nodes", node)),
            None => Ok(roles),
        }
    }
}

fn skeleton(json: &[NodeJson], skins: &[Skin]) -> Result<Skeleton> {
    let node = |json: &NodeJson| Node {
        name: json.name.clone().unwrap_or_default(),
        parent: None,
        rest: json.rest(),
        is_joint: false,
    };
    let mut nodes: Vec<_> = json.iter().map(node).collect();
    for (index, json) in json.iter().enumerate() {
        if !json.local_matrix().is_finite() || !nodes[index].rest.matrix().is_finite() {
            return Err(damaged(format!("the transform of nodes[{index}] is not finite")));
        }
        for &child in &json.children {
            let parent = &mut nodes.get_mut(child).ok_or_else(|| missing("nodes", child))?.parent;
            if parent.replace(index).is_some_and(|other| other != index) {
                return Err(damaged(format!("nodes[{child}] has two parents, or is part of a cycle")));
            }
        }
    }
    for &joint in skins.iter().flat_map(|skin| &skin.joints) {
        nodes.get_mut(joint).ok_or_else(|| missing("nodes", joint))?.is_joint = true;
    }
    let skeleton = Skeleton::new(nodes)?;
    let mut depths = vec![0; skeleton.len()];
    for &node in skeleton.order() {
        depths[node] = skeleton.parent(node).map_or(1, |parent| depths[parent] + 1);
        if depths[node] > limits::DEPTH {
            return Err(limits::exceeded(format!("its nodes nest past the limit of {} deep", limits::DEPTH)));
        }
    }
    Ok(skeleton)
}
