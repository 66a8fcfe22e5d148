//! Nodes as users name them.

use super::spec::matching;
use crate::error::nearest;
use crate::rig::{Body, Character, Role};
use crate::{Error, Result};

pub(crate) fn node_names(character: &Character) -> Vec<&str> {
    character.skeleton.nodes.iter().map(|node| node.name.as_str()).collect()
}

/// By role, else by name, where a joint goes before a mesh of the same name.
pub(crate) fn joint_named(character: &Character, body: Option<&Body>, name: &str) -> Result<usize> {
    let (nodes, names) = (&character.skeleton.nodes, node_names(character));
    let by_role = Role::parse(name).and_then(|role| body?.joint(role));
    let by_name = || matching(name, &names).into_iter().min_by_key(|&node| !nodes[node].is_joint);
    by_role.or_else(by_name).ok_or_else(|| {
        let help = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => "`clipwright inspect` lists the joints and their roles".to_owned(),
        };
        Error::new(format!("there is no joint \"{name}\""), help)
    })
}

/// The meshes on or under the nodes that `patterns` name. Each pattern must name one.
/// Meshes that are not `body` are always among them.
pub(crate) fn ignored_meshes(
    character: &Character,
    body: Option<&Body>,
    patterns: &[String],
) -> Result<Vec<usize>> {
    let (names, mut nodes) = (node_names(character), Vec::new());
    for pattern in patterns {
        let found = matching(pattern, &names);
        if found.is_empty() {
            let help = nearest(pattern, names.iter().copied())
                .map_or("`clipwright inspect` lists the nodes".to_owned(), |near| {
                    format!("did you mean \"{near}\"?")
                });
            return Err(Error::new(format!("there is no node \"{pattern}\" to ignore"), help));
        }
        nodes.extend(found);
    }
    let is_ignored = |node: usize| character.skeleton.lineage(node).any(|above| nodes.contains(&above));
    let is_left_out = |&index: &usize| {
        let mesh = &character.meshes[index];
        mesh.not_body.is_some()
            || is_ignored(mesh.node)
            || body.is_some_and(|body| body.others.contains(&index))
    };
    Ok((0..character.meshes.len()).filter(is_left_out).collect())
}
