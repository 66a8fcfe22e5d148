//! Finds the meshes that a file holds beside its character. They are kept, but neither measured nor drawn.

use std::collections::BTreeMap;

use super::skinning::bounds;

use super::{Character, Mesh};

/// Fewer equal spheres than this are eyes or buttons.
const FEWEST_MARKERS: usize = 8;
/// Across a marker, as a fraction of the character's height.
const LARGEST_MARKER: f32 = 0.08;
/// How far the soles may sink into a base, as a fraction of the character's height.
const BASE_OVERLAP: f32 = 0.02;
/// Names that one note lists.
const LISTED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NotBody {
    /// The file says so.
    Hidden,
    /// A wrap cage or a collision hull.
    Cage,
    /// Shows an attachment point or a tracked one.
    Marker,
    /// What the character stands on.
    Base,
}

/// Marks such meshes, and returns a sentence for each kind. A file that would be left with nothing keeps all.
pub(crate) fn mark(character: &mut Character) -> Vec<String> {
    let first_node = character.meshes.first().map(|mesh| mesh.node);
    if character.meshes.iter().any(|mesh| Some(mesh.node) != first_node) {
        for mesh in &mut character.meshes {
            let nodes = &character.skeleton.nodes;
            // Optimisers move a mesh to an unnamed child of its node.
            let named = nodes[mesh.node].parent.filter(|_| nodes[mesh.node].name.is_empty());
            mesh.not_body = mesh.not_body.or(by_name(&nodes[named.unwrap_or(mesh.node)].name));
        }
        for (mesh, kind) in by_shape(character) {
            character.meshes[mesh].not_body = Some(kind);
        }
    }
    let equipment = &character.equipment;
    for mesh in
        character.meshes.iter_mut().filter(|mesh| equipment.iter().any(|(node, _)| *node == mesh.node))
    {
        mesh.not_body = mesh.not_body.filter(|&kind| kind == NotBody::Hidden);
    }
    if character.meshes.iter().all(|mesh| mesh.not_body.is_some()) {
        character.meshes.iter_mut().for_each(|mesh| mesh.not_body = None);
    }
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (kind, node) in character.meshes.iter().filter_map(|mesh| Some((mesh.not_body?, mesh.node))) {
        kinds.entry(kind).or_default().push(character.skeleton.label(node));
    }
    kinds.into_iter().map(|(kind, names)| note(kind, names)).collect()
}

fn note(kind: NotBody, mut names: Vec<String>) -> String {
    names.dedup();
    let more = names.len().saturating_sub(LISTED);
    names.truncate(LISTED);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    let what = match kind {
        NotBody::Hidden => "hidden in the file",
        NotBody::Cage => "a cage or a collision hull",
        NotBody::Marker => "a marker",
        NotBody::Base => "a base that the character stands on",
    };
    format!("{}{more}: {what}, so not counted as body", names.join(", "))
}

/// The conventions of Roblox, Unreal and Godot.
fn by_name(name: &str) -> Option<NotBody> {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_ascii_lowercase();
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_cage = ends(&["innercage", "outercage", "_cage", "colonly"]) && !name.contains("rib");
    match () {
        _ if is_cage || name == "cage" || name.starts_with("ucx_") => Some(NotBody::Cage),
        _ if ends(&["_att", "_marker"]) => Some(NotBody::Marker),
        _ => None,
    }
}

fn by_shape(character: &Character) -> Vec<(usize, NotBody)> {
    let skeleton = &character.skeleton;
    let world = skeleton.world(&skeleton.rest_pose());
    let meshes = character.meshes.iter().enumerate();
    let meshes = meshes.filter(|(_, mesh)| mesh.not_body.is_none() && !mesh.positions.is_empty());
    let placed = |mesh: &Mesh, vertex: usize| {
        world[character.owner(mesh, vertex).0].transform_point3(character.in_owner(mesh, vertex))
    };
    let extent = |mesh: &Mesh| {
        let points = (0..mesh.positions.len()).map(|vertex| placed(mesh, vertex));
        bounds(points)
    };
    let meshes: Vec<_> = meshes.map(|(index, mesh)| (index, mesh, extent(mesh))).collect();
    let (low, high) =
        meshes.iter().fold((f32::MAX, f32::MIN), |(a, b), (.., (low, high))| (a.min(low.y), b.max(high.y)));
    let height = high - low;

    let mut spheres = BTreeMap::<usize, Vec<_>>::new();
    for &(index, mesh, (low, high)) in meshes.iter().filter(|(_, mesh, _)| mesh.skin.is_none()) {
        let (centre, radius) = (low.midpoint(high), 0.5 * (high - low).max_element());
        let on_sphere = |vertex| (placed(mesh, vertex).distance(centre) / radius - 1.0).abs() < 0.08;
        if 2.0 * radius < LARGEST_MARKER * height && (0..mesh.positions.len()).all(on_sphere) {
            spheres.entry(mesh.positions.len()).or_default().push((index, NotBody::Marker));
        }
    }
    let mut found: Vec<_> =
        spheres.into_values().filter(|set| set.len() >= FEWEST_MARKERS).flatten().collect();

    // No joint of the body moves a base: whatever carries it carries everything else too.
    let Some(&(_, main, _)) =
        meshes.iter().max_by_key(|(_, mesh, (low, high))| (mesh.skin.is_some(), (high.y - low.y).to_bits()))
    else {
        return found;
    };
    let is_still = |mesh: &Mesh| {
        let owner = character.owner(mesh, 0).0;
        let carrier = if mesh.skin.is_some() {
            Some(owner)
        } else {
            skeleton.lineage(owner).find(|&n| skeleton.nodes[n].is_joint)
        };
        let carries_all = |carrier| {
            (0..main.positions.len()).all(|v| skeleton.is_under(character.owner(main, v).0, carrier))
        };
        (0..mesh.positions.len()).all(|vertex| character.owner(mesh, vertex).0 == owner)
            && carrier.is_none_or(carries_all)
    };
    if main.skin.is_some() {
        let (still, moving) = meshes.iter().partition::<Vec<&_>, _>(|(_, mesh, _)| is_still(mesh));
        let soles = moving.iter().map(|(.., (low, _))| low.y).reduce(f32::min).unwrap_or(f32::MIN);
        let bases = still.into_iter().filter(|(.., (_, high))| high.y < soles + BASE_OVERLAP * height);
        found.extend(bases.map(|&(index, ..)| (index, NotBody::Base)));
    }
    found
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use glam::Quat;

    use super::*;
    use crate::rig::map::detect;
    use crate::rig::{Node, Role, Skeleton, Transform};
    use crate::samples::{Knight, Sample};

    fn add(character: &mut Character, name: &str, parent: Option<usize>, positions: Vec<Vec3>) {
        let mut nodes = character.skeleton.nodes.clone();
        character.meshes.push(Mesh { node: nodes.len(), positions, ..Mesh::default() });
        nodes.push(Node { name: name.to_owned(), parent, rest: Transform::IDENTITY, is_joint: false });
        character.skeleton = Skeleton::new(nodes).unwrap();
    }

    fn ball(radius: f32) -> Vec<Vec3> {
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        axes.flat_map(|axis| [axis, Quat::from_rotation_y(0.7) * axis]).map(|way| way * radius).collect()
    }

    #[test]
    fn cages_markers_and_a_base_are_not_body_but_a_hat_is() {
        let Sample { mut character, roles } = Knight::default().build();
        let plain = detect(&character, &[], &Default::default()).unwrap();
        character.skeleton.nodes[0].rest.translation.y = 0.05;
        add(&mut character, "hat", Some(roles[&Role::Head]), ball(0.05));
        add(&mut character, "Head_OuterCage", Some(roles[&Role::Head]), ball(0.9));
        add(&mut character, "Cylinder", None, vec![Vec3::new(-0.5, 0.0, -0.5), Vec3::new(0.5, 0.05, 0.5)]);
        for &joint in roles.values().take(9) {
            add(&mut character, "Sphere", Some(joint), [ball(0.02), ball(0.02)].concat());
        }
        let notes = mark(&mut character);
        let kinds: Vec<_> = character.meshes.iter().map(|mesh| mesh.not_body).collect();
        assert_eq!(kinds[..4], [None, None, Some(NotBody::Cage), Some(NotBody::Base)]);
        assert_eq!(kinds[4..], [Some(NotBody::Marker); 9]);
        assert!(notes.len() == 3 && notes[2].starts_with("Cylinder: a base"), "{notes:?}");
        let body = detect(&character, &[], &Default::default()).unwrap();
        assert!((body.floor - 0.05).abs() < 1e-3 && (body.height - plain.height).abs() < 1e-3);
    }
}
