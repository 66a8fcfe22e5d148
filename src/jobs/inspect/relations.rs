//! How files relate: shared skeletons, grafts and duplicate moves.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::file::Examined;
use super::report::{Duplicate, DuplicateGroup, SkeletonGroup};
use crate::Variation;
use crate::jobs::graft::same_skeleton;
use crate::measure::compare;
use crate::rig::Skeleton;

/// A folder of downloads with skin holds as many characters as clips, and each takes all the others.
const MOST_GRAFTS: usize = 20;

/// Also tells each file its group.
pub(super) fn group_skeletons(files: &mut [Examined]) -> Vec<SkeletonGroup> {
    let mut groups = IndexMap::new();
    for Examined { report, skeleton, .. } in files {
        if report.joints > 0 || !report.clips.is_empty() {
            let entry = groups.entry(hierarchy(skeleton, report.joints == 0));
            report.skeleton = Some(entry.index());
            let group = entry.or_insert(SkeletonGroup { joints: report.joints, files: Vec::new() });
            group.files.push(report.file.clone());
        }
    }
    groups.into_values().collect()
}

/// Each joint's name with its parent's, in no order of the file's. Without joints, every node counts.
fn hierarchy(skeleton: &Skeleton, jointless: bool) -> Vec<(String, Option<String>)> {
    let counts = |node: &usize| jointless || skeleton.nodes[*node].is_joint;
    let name = |node: usize| skeleton.nodes[node].name.clone();
    let joints = (0..skeleton.len()).filter(counts);
    let mut links: Vec<_> =
        joints.map(|node| (name(node), skeleton.parent(node).filter(counts).map(name))).collect();
    links.sort();
    links
}

/// Where no file has a mesh, any may stand for a character.
pub(super) fn find_grafts(files: &mut [Examined]) {
    let is_character = |file: &Examined| file.report.vertices > 0;
    let any_character = files.iter().any(is_character);
    let bases: Vec<_> = files.iter().filter(|file| !any_character || is_character(file)).collect();
    let onto = |donor: &Examined| {
        let others =
            bases.iter().filter(|base| !donor.moved.channels.is_empty() && !std::ptr::eq(**base, donor));
        let taking = others.filter(|base| same_skeleton(&base.skeleton, &donor.skeleton, &donor.moved));
        taking.take(MOST_GRAFTS).map(|base| base.report.file.clone()).collect::<Vec<_>>()
    };
    let found: Vec<_> = files.par_iter().map(onto).collect();
    files.iter_mut().zip(found).for_each(|(file, onto)| file.report.grafts_onto = onto);
}

pub(super) fn duplicates(files: &[Examined]) -> Vec<DuplicateGroup> {
    let clips: Vec<_> = files
        .iter()
        .flat_map(|file| file.report.clips.iter().map(|clip| (&file.report.file, &clip.name)))
        .collect();
    let prints: Vec<_> =
        files.iter().flat_map(|file| &file.measured).map(|measured| &measured.print).collect();
    let entry = |clip: usize, differs_only_in| Duplicate {
        file: clips[clip].0.clone(),
        name: clips[clip].1.clone(),
        differs_only_in,
    };
    let mut groups = std::collections::BTreeMap::new();
    for (clip, kin) in compare::group(&prints).into_iter().enumerate() {
        let Some(kin) = kin else { continue };
        let group = groups.entry(kin.first).or_insert_with(|| vec![entry(kin.first, Vec::new())]);
        group.push(entry(clip, Variation::all_of(&kin.likeness)));
    }
    groups.into_values().map(|clips| DuplicateGroup { clips }).collect()
}
