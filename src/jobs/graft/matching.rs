//! Finds a donor's nodes in a base with the same skeleton, or says how the two differ.

use crate::jobs::load::Asset;
use crate::rig::{Channel, Clip, Property, Skeleton};
use crate::{Error, Result};

/// The most that any entry of a local rest matrix may differ by.
const REST_ERROR: f32 = 1e-4;

/// Whether `clip`, which animates `donor`, plays on `base` as it is. Morph weights are not considered.
pub(crate) fn same_skeleton(base: &Skeleton, donor: &Skeleton, clip: &Clip) -> bool {
    match_nodes(base, donor, clip).is_ok()
}

/// The donor's clip with the same keys, addressed to the base's nodes.
pub(crate) fn transplant(base: &Asset, donor: &Asset, mut clip: Clip) -> Result<Clip> {
    let refuse = |difference: String, help: &str| {
        let cause = format!("\"{}\" cannot be grafted onto {}: {difference}", clip.name, base.path.display());
        Error::new(cause, help).in_file(&donor.path)
    };
    let nodes = match_nodes(&base.character.skeleton, &donor.character.skeleton, &clip)
        .map_err(|why| refuse(why, "graft needs the same skeleton: use `clipwright add`, which retargets"))?;
    for channel in &mut clip.channels {
        match nodes[channel.node] {
            Some(node) if channel.property != Property::Weights => channel.node = node,
            twin => move_weights(base, donor, channel, twin).map_err(|why| {
                refuse(why, "use `clipwright add`, which takes the body's motion without the morphs")
            })?,
        }
    }
    Ok(clip)
}

fn rest_error(base: &Skeleton, node: usize, donor: &Skeleton, original: usize) -> f32 {
    let entries = |skeleton: &Skeleton, node: usize| skeleton.nodes[node].rest.matrix().to_cols_array();
    let pairs = entries(base, node).into_iter().zip(entries(donor, original));
    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

/// The nodes with this parent and this name, in order.
fn namesakes(skeleton: &Skeleton, parent: Option<usize>, name: &str) -> Vec<usize> {
    let mut nodes = match parent {
        Some(parent) => skeleton.children(parent).to_vec(),
        None => (0..skeleton.len()).filter(|&node| skeleton.parent(node).is_none()).collect(),
    };
    nodes.retain(|&node| skeleton.nodes[node].name == name);
    nodes
}

/// Per donor node, the base's, for every node that the clip moves and each of their ancestors.
///
/// It works from the top down, so that a name need only be unique among siblings.
fn match_nodes(base: &Skeleton, donor: &Skeleton, clip: &Clip) -> Result<Vec<Option<usize>>, String> {
    let moved = clip.channels.iter().filter(|channel| channel.property != Property::Weights);
    let mut found = vec![None; donor.len()];
    let mut taken = vec![false; base.len()];
    for original in donor.order_for(moved.map(|channel| channel.node)) {
        let name = &donor.nodes[original].name;
        let parent = donor.parent(original).and_then(|parent| found[parent]);
        // Of several siblings with one name, the one that fits wins, and then the one in the same place.
        let place = namesakes(donor, donor.parent(original), name).iter().position(|&node| node == original);
        let fit = |&(rank, node): &(usize, usize)| {
            let kind = |skeleton: &Skeleton, node: usize| {
                (skeleton.nodes[node].is_joint, skeleton.children(node).is_empty())
            };
            let apart = rest_error(base, node, donor, original) >= REST_ERROR;
            (apart, kind(base, node) != kind(donor, original), Some(rank) != place)
        };
        let candidates = namesakes(base, parent, name).into_iter().enumerate();
        let Some((_, node)) = candidates.filter(|&(_, node)| !taken[node]).min_by_key(fit) else {
            return Err(absence(base, donor, original));
        };
        let error = rest_error(base, node, donor, original);
        if error >= REST_ERROR {
            let name = donor.label(original);
            return Err(format!(
                "the rest matrix of {name} differs by {error:.5}, and the limit is {REST_ERROR}"
            ));
        }
        (found[original], taken[node]) = (Some(node), true);
    }
    Ok(found)
}

/// Why the base has no such node under the same parent.
fn absence(base: &Skeleton, donor: &Skeleton, original: usize) -> String {
    let named = |original: usize| {
        let name = &donor.nodes[original].name;
        base.nodes.iter().position(|node| !name.is_empty() && node.name == *name)
    };
    let parent =
        |skeleton: &Skeleton, node| skeleton.parent(node).map_or("none".to_owned(), |it| skeleton.label(it));
    // Where only an armature is missing or called otherwise, its child tells more.
    let mut suspects = [original].into_iter().chain(donor.children(original).iter().copied());
    match suspects.find_map(|original| Some((original, named(original)?))) {
        Some((original, node)) if parent(donor, original) != parent(base, node) => format!(
            "the parent of {} is {} in the clip's file and {} in the character",
            donor.label(original),
            parent(donor, original),
            parent(base, node)
        ),
        _ => format!("the character has no {} in that place", donor.label(original)),
    }
}

fn morph_names(asset: &Asset, node: usize) -> Vec<String> {
    let unnamed = || {
        let meshes = asset.character.meshes.iter().filter(|mesh| mesh.node == node);
        vec![String::new(); meshes.map(|mesh| mesh.morphs.len()).max().unwrap_or(0)]
    };
    asset.document().and_then(|document| document.morph_names(node).ok()).unwrap_or_else(unnamed)
}

/// Points a morph channel at the base's mesh of the same name, with its weights in that mesh's order.
/// Where a mesh sits does not matter to its morphs. `twin` is the node's match, if it has one.
fn move_weights(
    base: &Asset,
    donor: &Asset,
    channel: &mut Channel,
    twin: Option<usize>,
) -> Result<(), String> {
    // gltfpack moves a mesh to an unnamed child of its node.
    fn name(asset: &Asset, node: usize) -> Option<&str> {
        let skeleton = &asset.character.skeleton;
        skeleton
            .lineage(node)
            .take(2)
            .map(|node| skeleton.nodes[node].name.as_str())
            .find(|name| !name.is_empty())
    }
    let namesakes = |asset: &Asset| -> Vec<usize> {
        let nodes = (0..asset.character.skeleton.len())
            .filter(|&node| name(asset, node) == name(donor, channel.node));
        nodes.filter(|&node| !morph_names(asset, node).is_empty()).collect()
    };
    let label = donor.character.skeleton.label(channel.node);
    let candidates = namesakes(base);
    let place = namesakes(donor).iter().position(|&node| node == channel.node).unwrap_or(0);
    let node = twin.filter(|twin| candidates.contains(twin)).or(candidates.get(place).copied());
    let node = node.ok_or_else(|| format!("the character has no mesh {label} with morph targets"))?;

    let (theirs, ours, width) = (morph_names(donor, channel.node), morph_names(base, node), channel.width());
    if ours.len() != width {
        return Err(format!(
            "{label} has {width} morph targets in the clip and {} in the character",
            ours.len()
        ));
    }
    let named = |names: &[String]| names.len() == width && !names.contains(&String::new());
    if named(&theirs) && named(&ours) && theirs != ours {
        let source = |name| {
            let found = theirs.iter().position(|other| other == name);
            found.ok_or_else(|| format!("the morph target {name} of {label} is not in the clip's file"))
        };
        let sources = ours.iter().map(source).collect::<Result<Vec<_>, _>>()?;
        let keys = channel.values.chunks_exact(width);
        channel.values = keys.flat_map(|key| sources.iter().map(|&target| key[target])).collect();
    }
    channel.node = node;
    Ok(())
}
