//! Skeletons, poses, clips, skins and body roles. No I/O, and no import from another layer.

pub(crate) mod bind;
pub(crate) mod body;
mod character;
mod clip;
pub(crate) mod equipment;
pub(crate) mod facts;
pub(crate) mod map;
pub(crate) mod not_body;
pub(crate) mod partner;
pub(crate) mod plan;
pub(crate) mod props;
pub(crate) mod ride;
pub(crate) mod role;
pub(crate) mod rotations;
mod skeleton;
pub(crate) mod skinning;
pub(crate) mod surface;
mod transform;

pub(crate) use body::Body;
pub(crate) use character::{Character, Image, Influence, Material, Mesh, Skin, SpringBone};
pub(crate) use clip::{Channel, Clip, Interpolation, Property, Sampler, slerp};
pub(crate) use plan::{BodyPlan, Bone, Leg};
pub(crate) use role::{Role, Side};
pub(crate) use skeleton::{Node, Skeleton};
pub(crate) use transform::{Pose, Transform};
