//! Reads a written FBX with ufbx and measures it against the input.

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

use super::rig::Rig;
use super::{ReadBack, frames};
use crate::formats::{Detail, fbx};
use crate::jobs::load::in_order;
use crate::rig::skinning::Points;
use crate::rig::{Character, Clip, Sampler};
use crate::{Error, Result};

/// Triangles of each mesh whose first corner is compared.
const SAMPLED_TRIANGLES: usize = 200;
/// Vertices are compared in one frame of this many.
const VERTEX_STEP: usize = 8;

/// `baked` is what was written for each of `sources`.
pub(super) fn compare(bytes: &[u8], rig: &Rig, sources: &[Clip], baked: &[Clip]) -> Result<ReadBack> {
    let document = fbx::Document::parse(bytes, Detail::Shape)?;
    let (read, _) = document.character(&|_| Ok(Vec::new()))?;
    let pairs = Pairs::new(rig, &read)?;
    let mut at_rest = ReadBack { limit_cm: 100.0 * rig.limit, ..ReadBack::default() };
    pairs.measure(
        &rig.bind,
        &read.skeleton.world(&read.skeleton.rest_pose()),
        true,
        "the bind pose",
        &mut at_rest,
    );

    let takes = document.clip_names();
    let errors = in_order(sources.par_iter().zip(baked).map(|(source, baked)| {
        let take = takes.iter().position(|take| *take == baked.name).ok_or_else(|| lost(&baked.name))?;
        let clip = document.clip(take)?;
        let times = &baked.channels[0].times;
        let mut errors = ReadBack::default();
        let mut sides = [(rig.source, source), (&read, &clip)].map(|(character, clip)| {
            let pose = character.skeleton.rest_pose();
            (&character.skeleton, Sampler::new(clip), character.skeleton.world(&pose), pose)
        });
        for (frame, source_time) in frames::source_times(source, times.len() - 1).enumerate() {
            for ((skeleton, sampler, world, pose), time) in sides.iter_mut().zip([source_time, times[frame]])
            {
                sampler.sample(time, pose);
                skeleton.update_world(skeleton.order(), pose, world);
            }
            pairs.measure(&sides[0].2, &sides[1].2, frame % VERTEX_STEP == 0, &baked.name, &mut errors);
        }
        Ok(errors)
    }))?;
    Ok(errors.into_iter().fold(at_rest, ReadBack::worse))
}

impl ReadBack {
    pub(super) fn worse(self, other: Self) -> Self {
        Self {
            worst: if other.joint_error_cm > self.joint_error_cm { other.worst } else { self.worst },
            joint_error_cm: self.joint_error_cm.max(other.joint_error_cm),
            vertex_error_cm: self.vertex_error_cm.max(other.vertex_error_cm),
            limit_cm: self.limit_cm,
        }
    }
}

/// What corresponds to what, in the input and in the file.
struct Pairs<'a> {
    rig: &'a Rig<'a>,
    /// For each of the rig's joints, its node in the file.
    joints: Vec<usize>,
    expected: Points,
    found: Points,
}

impl<'a> Pairs<'a> {
    fn new(rig: &'a Rig, read: &Character) -> Result<Self> {
        let node_named = |name: &str| {
            read.skeleton.nodes.iter().position(|node| node.name == name).ok_or_else(|| lost(name))
        };
        let joints = rig.skeleton.nodes.iter().map(|joint| node_named(&joint.name)).collect::<Result<_>>()?;
        let mut pairs = Self { rig, joints, expected: Points::default(), found: Points::default() };
        // The reader renumbers vertices, but keeps the order of the meshes and of their triangles.
        let drawn = rig.source.meshes.iter().filter(|mesh| !mesh.triangles.is_empty());
        for (mesh, twin) in drawn.zip(&read.meshes) {
            if mesh.triangles.len() != twin.triangles.len() {
                return Err(lost(&rig.source.skeleton.label(mesh.node)));
            }
            let step = mesh.triangles.len().div_ceil(SAMPLED_TRIANGLES);
            for (ours, theirs) in mesh.triangles.iter().zip(&twin.triangles).step_by(step) {
                pairs.expected.push_vertex(rig.source, mesh, ours[0] as usize);
                pairs.found.push_vertex(read, twin, theirs[0] as usize);
            }
        }
        Ok(pairs)
    }

    fn measure(
        &self,
        input: &[Affine3A],
        file: &[Affine3A],
        vertices: bool,
        clip: &str,
        errors: &mut ReadBack,
    ) {
        // A number that is not finite must fail, and `max` would pass over it.
        let cm = |a: Vec3A, b: Vec3A| (100.0 * a.distance(b)).min(f32::MAX);
        for (joint, &node) in self.joints.iter().enumerate() {
            let error = cm(self.rig.world(joint, input).translation, file[node].translation);
            if error > errors.joint_error_cm {
                errors.joint_error_cm = error;
                errors.worst = format!("{} in {clip}", self.rig.skeleton.nodes[joint].name);
            }
        }
        if vertices {
            let gaps = self
                .expected
                .posed(input)
                .zip(self.found.posed(file))
                .map(|(a, b)| cm(self.rig.facing.transform_point3a(a), b));
            errors.vertex_error_cm = gaps.fold(errors.vertex_error_cm, f32::max);
        }
    }
}

fn lost(name: &str) -> Error {
    Error::new(
        format!("{name} did not survive being written as FBX"),
        "give it a plainer name, and report this as a bug",
    )
}
