//! Finds what dangles: chains of spare joints, and a rigid cape on a node of its own. All is in body space.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{Fabric, Strand};
use crate::body::humanoid::{HEAD, is_core};
use crate::measure::anatomy::Anatomy;
use crate::motion::kdop::KDop;
use crate::rig::props::Prop;
use crate::rig::skinning::bounds;
use crate::rig::{Body, Character, Role, Side, SpringBone};

/// A chain dangles if this fraction of its skin stands out from the part that it hangs on: by the first distance (m),
/// or where it is one joint by the second. A jaw, a breast or a belly does not.
const STANDS_OUT: (f32, [f32; 2]) = (0.15, [0.08, 0.16]);
/// Joints nearer than this (m) are in one place.
const SAME_PLACE: f32 = 0.005;
/// A branch under this fraction of the longest one's reach rides on that. Equal ones are chains of their own.
const TWIG: f32 = 0.4;
/// No more joints than this bend in one chain.
pub(super) const LINKS: usize = 10;
/// A cape is cloth at most this thick (m) on average.
const CLOTH: f32 = 0.05;
/// The stiffness of a chain that nothing is said of, and the frequencies (Hz) of a limp and of a nearly rigid one.
const USUAL: f32 = 0.25;
const FREQUENCIES: [f32; 2] = [0.15, 10.0];

/// `stiffness` holds what the user has said of nodes. `ignored` lists meshes.
pub(crate) fn strands(
    character: &Character,
    body: &Body,
    props: &[Prop],
    ignored: &[usize],
    stiffness: &[(usize, f32)],
) -> Vec<Strand> {
    // A creature's tail and ears are part of its body, and follow the source's.
    if body.plan.is_creature() {
        return Vec::new();
    }
    let spares = Spares::new(character, body, props, ignored);
    let said =
        |node: usize| stiffness.iter().rfind(|(named, _)| *named == node).map(|&(_, stiffness)| stiffness);
    let sprung = |node: usize| character.spring_bones.iter().find(|bone| bone.node == node);
    let mut found = Vec::new();
    for mut nodes in spares.chains() {
        // A VRM says where each chain starts.
        nodes.drain(..nodes.iter().position(|&node| sprung(node).is_some()).unwrap_or(0));
        if nodes.iter().any(|&node| said(node).is_some())
            || sprung(nodes[0]).is_some()
            || spares.dangles(&nodes)
        {
            found.push((spares.place(nodes[0]), false, spares.reach[nodes[0]], nodes));
        }
    }
    let worn = props
        .iter()
        .filter(|prop| prop.holder.is_some_and(is_core) && !ignored.contains(&prop.vertices[0].0));
    for prop in worn.filter(|prop| spares.is_spare[prop.node] || spares.is_spare[prop.joint]) {
        let node = if character.skeleton.nodes[prop.joint].is_joint { prop.joint } else { prop.node };
        let points: Vec<_> = prop
            .points
            .posed(&body.world)
            .map(|p| spares.anatomy.to_body.transform_point3(p.into()))
            .collect();
        let is_named = said(node).or(said(prop.node)).is_some();
        if is_named
            || character.equipped(node).is_none() && is_cape(&spares.anatomy, &points, &prop.triangles)
        {
            found.push((collar(&points), true, 1.0, vec![node]));
        }
    }
    let strand = |(pivot, is_rigid, length, nodes): (Vec3, bool, f32, Vec<usize>)| {
        let stiffness = nodes.iter().find_map(|&node| said(node));
        let mut fabric = sprung(nodes[0]).map_or(Fabric::USUAL, |bone| Fabric::of_vrm(bone, length, body));
        if stiffness.is_some() || sprung(nodes[0]).is_none() {
            let [limp, rigid] = FREQUENCIES;
            fabric.frequency = TAU * limp * (rigid / limp).powf(stiffness.unwrap_or(USUAL));
        }
        let nodes = nodes.iter().copied().step_by(nodes.len().div_ceil(LINKS)).collect();
        (stiffness != Some(1.0)).then_some(Strand { nodes, pivot, is_rigid, fabric })
    };
    found.into_iter().filter_map(strand).collect()
}

impl Fabric {
    const USUAL: Self = Self { frequency: 0.0, drag: 1.6, gravity: 9.8, room: 0.012 };

    /// VRM's figures are for steps of a 60th of a second, in the file's metres.
    fn of_vrm(bone: &SpringBone, length: f32, body: &Body) -> Self {
        let metres = 0.01 / body.cm();
        Self {
            frequency: (60.0 * bone.stiffness * metres / length.max(0.05)).sqrt().clamp(1.0, 60.0),
            drag: (-60.0 * (1.0 - bone.drag.clamp(0.0, 0.99)).ln() / 10.0).min(12.0),
            gravity: (60.0 * bone.gravity * metres).clamp(0.0, 30.0),
            room: (bone.radius * metres).clamp(0.005, 0.06),
        }
    }
}

/// The nodes that hang from the trunk or the head and carry no role, with the skin that each moves most.
struct Spares<'a> {
    body: &'a Body,
    anatomy: Anatomy,
    is_spare: Vec<bool>,
    /// Per node, the nearest role at or above it.
    hosts: Vec<Option<Role>>,
    skin: Vec<Vec<Vec3>>,
    /// Per node, how far the skin on and under it reaches from it. 0 where there is none.
    reach: Vec<f32>,
}

impl<'a> Spares<'a> {
    fn new(character: &Character, body: &'a Body, props: &[Prop], ignored: &[usize]) -> Self {
        let (tree, anatomy) = (&body.tree, Anatomy::new(character, body));
        let (mut hosts, mut is_spare) = (vec![None; tree.len()], vec![true; tree.len()]);
        for (&role, &node) in &body.roles {
            hosts[node] = Some(role);
            tree.lineage(node).for_each(|above| is_spare[above] = false);
        }
        for &node in tree.order() {
            hosts[node] = hosts[node].or(tree.parent(node).and_then(|parent| hosts[parent]));
            is_spare[node] &=
                hosts[node].is_some_and(|role| is_core(role) || matches!(role, Role::Shoulder(_)));
        }
        let mut spares = Self {
            body,
            anatomy,
            is_spare,
            hosts,
            skin: vec![Vec::new(); tree.len()],
            reach: vec![0.0; tree.len()],
        };
        if !(0..tree.len()).any(|node| spares.is_spare[node] && tree.nodes[node].is_joint) {
            return spares;
        }
        for (index, mesh) in character.meshes.iter().enumerate().filter(|(index, _)| !ignored.contains(index))
        {
            let is_prop =
                |vertex| props.iter().any(|prop| prop.vertices.binary_search(&(index, vertex)).is_ok());
            for vertex in (0..mesh.positions.len()).filter(|&vertex| !is_prop(vertex)) {
                let owner = character.owner(mesh, vertex).0;
                let point = (spares.anatomy.to_body * body.world[owner])
                    .transform_point3(character.in_owner(mesh, vertex));
                spares.skin[owner].push(point);
                for node in tree.lineage(owner).take_while(|&node| spares.is_spare[node]) {
                    spares.reach[node] = spares.reach[node].max(point.distance(spares.place(node)));
                }
            }
        }
        spares
    }

    fn place(&self, node: usize) -> Vec3 {
        self.anatomy.to_body.transform_point3(self.body.position(node))
    }

    /// The children that move skin and could bend, the one that reaches farthest first.
    fn branches(&self, node: usize) -> Vec<usize> {
        let tree = &self.body.tree;
        let is_live =
            |&child: &usize| self.is_spare[child] && tree.nodes[child].is_joint && self.reach[child] > 0.0;
        // A deforming copy of a control joint is that joint.
        let is_copy = |child: usize| {
            self.is_spare[node]
                && self.place(child).distance(self.place(node)) < SAME_PLACE
                && !tree.children(child).iter().any(is_live)
        };
        let mut branches: Vec<_> =
            tree.children(node).iter().copied().filter(|c| is_live(c) && !is_copy(*c)).collect();
        branches.sort_by(|&a, &b| self.reach[b].total_cmp(&self.reach[a]));
        branches
    }

    /// Every run of spare joints without a fork. What forks into equal branches stays as it is.
    fn chains(&self) -> Vec<Vec<usize>> {
        let hosts = self.body.tree.order().iter().filter(|&&node| !self.is_spare[node]);
        let (mut tops, mut chains): (Vec<_>, _) =
            (hosts.flat_map(|&host| self.branches(host)).collect(), Vec::new());
        while let Some(top) = tops.pop() {
            let mut chain = vec![top];
            loop {
                let last = chain[chain.len() - 1];
                match self.branches(last)[..] {
                    [] => break chains.push(chain),
                    ref forks @ [first, second, ..] if self.reach[second] > TWIG * self.reach[first] => {
                        break tops.extend(forks);
                    }
                    [next, ..] if self.place(next).distance(self.place(last)) < SAME_PLACE => {
                        chain.pop();
                        chain.push(next);
                    }
                    [next, ..] => chain.push(next),
                }
            }
        }
        chains.sort_unstable();
        chains
    }

    fn dangles(&self, chain: &[usize]) -> bool {
        let (tree, top) = (&self.body.tree, chain[0]);
        let is_on_head = self.hosts[top].is_some_and(|role| HEAD.contains(&role));
        let is_host = |node: usize| {
            !self.is_spare[node]
                && self.hosts[node].is_some_and(|role| is_core(role) && HEAD.contains(&role) == is_on_head)
        };
        let skin = |of: &dyn Fn(usize) -> bool| -> Vec<Vec3> {
            (0..tree.len())
                .filter(|&node| of(node))
                .flat_map(|node| self.skin[node].iter().copied())
                .collect()
        };
        let (host, own) = (skin(&is_host), skin(&|node| tree.is_under(node, top)));
        let (hull, margin) = (KDop::new(&host, Vec3::Y), STANDS_OUT.1[usize::from(chain.len() == 1)]);
        // Some rigs have the skull, or its crown, on a spare joint.
        let is_crown = |head: usize| {
            let block = KDop::new(&own, Vec3::Y);
            [0.08, 0.16, 0.24, 0.32, 0.4]
                .iter()
                .any(|up| block.depth((self.place(head) + Vec3::Y * up).into(), 0.04) > 0.0)
        };
        if chain.len() == 1 && self.body.joint(Role::Head).is_some_and(is_crown) {
            return false;
        }
        let outside = own.iter().filter(|&&point| hull.depth(point.into(), margin) == 0.0).count();
        !host.is_empty() && outside as f32 > STANDS_OUT.0 * own.len() as f32
    }
}

/// Thin, as wide as the back, and hanging behind it from the shoulders to near the hips or lower.
fn is_cape(anatomy: &Anatomy, points: &[Vec3], triangles: &[[u32; 3]]) -> bool {
    let [left, right] = Side::BOTH.map(|side| anatomy.segment(Role::UpperArm(side)).place);
    let (shoulders, pelvis) = (left.midpoint(right), anatomy.pelvis());
    let (low, high) = bounds(points.iter().copied());
    let (mut area, mut volume, mut open, centre) = (0.0, 0.0, Vec3::ZERO, low.midpoint(high));
    for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| points[corner as usize] - centre)) {
        let normal = 0.5 * (b - a).cross(c - a);
        (area, volume, open) = (area + normal.length(), volume + a.dot(normal) / 3.0, open + normal);
    }
    let is_thin = open.length() > 0.3 * area || 2.0 * volume.abs() < CLOTH * area;
    // A cape starts at the neck, where a shield on the back stands off from it.
    let is_fastened = collar(points).distance(shoulders) < 0.75 * left.distance(right);
    let hangs =
        low.y < shoulders.lerp(pelvis, 0.8).y && centre.z < shoulders.z && high.y < shoulders.y + 0.25;
    is_thin && is_fastened && hangs && high.x - low.x > 0.8 * left.distance(right)
}

/// The middle of the top of what hangs.
fn collar(points: &[Vec3]) -> Vec3 {
    let (bottom, top) =
        points.iter().fold((f32::MAX, f32::MIN), |(low, high), p| (low.min(p.y), high.max(p.y)));
    let highest = points.iter().filter(|point| point.y >= top - 0.15 * (top - bottom));
    let (low, high) = bounds(highest.copied());
    low.midpoint(high)
}
