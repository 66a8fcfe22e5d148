//! The chains that a creature stands on, in pairs, and the bones of each.

use glam::Vec3;

use super::super::figure::{best, cosine};
use super::{Standing, squared};
use crate::rig::plan::{Bone, MOST_PAIRS};

/// Skin within this fraction of the height from the floor touches it, and a bare joint within the second.
const TOUCHES: [f32; 2] = [0.06, 0.12];
/// A foot starts at the highest joint under this fraction of its leg's height.
const FOOT: f32 = 0.25;
/// A chain that stays under this fraction of the joints' mean level is a foot that hangs from no leg.
const STUMP: f32 = 0.35;
/// A leg rises by at least this fraction of its length, which the limbs of a body that lies flat do not.
const RISES: f32 = 0.15;
/// Joints that are compared with their mirror images.
const MIRRORED: usize = 48;

/// A plane of symmetry.
#[derive(Clone, Copy)]
pub(super) struct Mirror {
    pub centre: Vec3,
    pub normal: Vec3,
}

impl Mirror {
    pub fn offset(&self, point: Vec3) -> f32 {
        (point - self.centre).dot(self.normal)
    }

    pub fn image(&self, point: Vec3) -> Vec3 {
        point - 2.0 * self.offset(point) * self.normal
    }
}

pub(super) struct Legs {
    pub mirror: Mirror,
    /// The first of each pair is on the side of the mirror's normal.
    pub pairs: Vec<[Limb; 2]>,
}

#[derive(Clone)]
pub(super) struct Limb {
    /// From the top down.
    pub bones: Vec<(Bone, usize)>,
    /// The joint that it branches off with, which may be a shoulder blade or half a pelvis.
    pub branch: usize,
    /// Where it meets the floor.
    pub end: Vec3,
    pub length: f32,
}

impl Limb {
    pub fn top(&self) -> usize {
        self.bones[0].1
    }
}

pub(super) fn find(standing: &Standing) -> Option<Legs> {
    let tree = standing.tree();
    let ceiling = standing.floor + TOUCHES[usize::from(!tree.weighed)] * standing.height;
    let mut ends: Vec<_> =
        standing.live.iter().copied().filter(|&n| standing.levels[n].0 < ceiling).collect();
    let touching = ends.clone();
    ends.retain(|&node| !touching.iter().any(|&other| other != node && tree.under(other, node)));
    if !(2..=16 * usize::from(MOST_PAIRS)).contains(&ends.len()) {
        return None;
    }
    let mirror = symmetry(standing, &ends)?;
    let aside = |node: usize| mirror.offset(standing.at(node)).abs() > 0.015 * standing.height;
    ends.retain(|&end| aside(end));
    let ends = one_per_foot(standing, mirror, ends);

    let mean =
        standing.live.iter().map(|&node| standing.level(node)).sum::<f32>() / standing.live.len() as f32;
    let (stumps, whole): (Vec<_>, Vec<_>) = (ends.iter().map(|&end| branch(standing, end, &ends)))
        .partition(|chain| chain.iter().all(|&node| standing.level(node) < STUMP * mean));
    let mut feet = attached(standing, mirror, stumps);
    for chain in &whole {
        let end = chain[chain.len() - 1];
        if feet.iter().all(|(shin, _)| !tree.under(*shin, chain[0])) {
            feet.push((end, Vec::new()));
        }
    }
    let shins: Vec<_> = feet.iter().map(|(shin, _)| *shin).collect();
    let limbs =
        feet.iter().filter_map(|(shin, foot)| limb(standing, mirror, branch(standing, *shin, &shins), foot));
    let (mut first, mut second): (Vec<_>, Vec<_>) = limbs.partition(|limb| mirror.offset(limb.end) > 0.0);
    let unlike = |a: &Limb, b: &Limb| {
        mirror.image(standing.at(a.top())).distance(standing.at(b.top()))
            + 0.2 * mirror.image(a.end).distance(b.end)
    };
    let mut pairs = nearest_first(&mut first, &mut second, |a, b| {
        Some(unlike(a, b)).filter(|&gap| gap < 0.4 * a.length && a.bones.len() == b.bones.len())
    });
    // Fangs and feelers may touch the floor too.
    let longest = pairs.iter().map(|(limb, _)| limb.length).fold(0.0, f32::max);
    pairs.retain(|(limb, _)| limb.length > 0.35 * longest);
    let pairs: Vec<[Limb; 2]> = pairs.into_iter().map(Into::into).collect();
    (1..=MOST_PAIRS.into()).contains(&pairs.len()).then_some(Legs { mirror, pairs })
}

/// The upright plane in which the joints are most nearly their own mirror image.
fn symmetry(standing: &Standing, ends: &[usize]) -> Option<Mirror> {
    let places: Vec<_> = standing.live.iter().map(|&node| standing.at(node)).collect();
    let centre = places.iter().sum::<Vec3>() / places.len() as f32;
    let few = &ends[..ends.len().min(12)];
    let across = few.iter().enumerate().flat_map(|(at, &a)| few[..at].iter().map(move |&b| [a, b]));
    let across = across.map(|[a, b]| standing.at(a) - standing.at(b));
    let normals =
        Vec3::AXES.into_iter().chain(across).filter_map(|way| way.reject_from(standing.up).try_normalize());
    let lopsided = |mirror: Mirror| -> f32 {
        let gap =
            |image: Vec3| places.iter().map(|p| p.distance_squared(image)).fold(f32::MAX, f32::min).sqrt();
        places.iter().step_by(places.len().div_ceil(MIRRORED)).map(|&place| gap(mirror.image(place))).sum()
    };
    best(normals.map(|normal| Mirror { centre, normal: squared(normal) }), |mirror| -lopsided(mirror))
}

/// Of the toes of one foot, only the longest stays.
fn one_per_foot(standing: &Standing, mirror: Mirror, mut ends: Vec<usize>) -> Vec<usize> {
    let reach = |end: usize| standing.at(end).distance(mirror.centre);
    ends.sort_by(|&a, &b| reach(b).total_cmp(&reach(a)));
    let is_same_foot = |a: usize, b: usize| {
        standing.tree().fork(a, b).is_some_and(|fork| {
            let [own, forks] = [a, fork].map(|node| mirror.offset(standing.at(node)));
            forks / own > 0.3 && [a, b].iter().all(|&end| standing.figure.gap(fork, end) < 0.5 * reach(end))
        })
    };
    let mut kept = Vec::new();
    for end in ends {
        if !kept.iter().any(|&other| is_same_foot(end, other)) {
            kept.push(end);
        }
    }
    kept
}

/// The joints from where `end`'s branch leaves all the other `ends`, down to it.
fn branch(standing: &Standing, end: usize, ends: &[usize]) -> Vec<usize> {
    let tree = standing.tree();
    let is_own = |&node: &usize| !ends.iter().any(|&other| other != end && tree.under(other, node));
    let above = tree.skeleton.lineage(end).skip(1).take_while(is_own).filter(|&node| tree.joint[node]);
    let mut chain: Vec<_> = [end].into_iter().chain(above).collect();
    chain.reverse();
    chain
}

/// Each detached foot, after the last joint of the chain that ends nearest to it.
fn attached(standing: &Standing, mirror: Mirror, mut stumps: Vec<Vec<usize>>) -> Vec<(usize, Vec<usize>)> {
    let tree = standing.tree();
    let is_open = |&node: &usize| {
        standing.kids(node).next().is_none() && !stumps.iter().any(|stump| tree.under(node, stump[0]))
    };
    let mut open: Vec<_> = standing.live.iter().copied().filter(is_open).collect();
    // A control may carry the foot.
    stumps.iter_mut().for_each(|stump| stump.retain(|&node| !tree.weighed || tree.weight[node] > 0.0));
    nearest_first(&mut open, &mut stumps, |&shin, stump| {
        let (foot, knee) = (standing.at(*stump.first()?), standing.at(shin));
        let gap = standing.tip(shin).distance(foot).min(knee.distance(foot));
        (mirror.offset(knee) / mirror.offset(foot) > 0.3 && gap < 0.7 * standing.height).then_some(gap)
    })
}

/// Takes pairs out of two lists, the cheapest first.
fn nearest_first<A, B>(a: &mut Vec<A>, b: &mut Vec<B>, cost: impl Fn(&A, &B) -> Option<f32>) -> Vec<(A, B)> {
    let mut pairs = Vec::new();
    loop {
        let all = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
        let priced = all.filter_map(|(i, j)| Some((i, j, cost(&a[i], &b[j])?)));
        let Some((i, j, _)) = best(priced, |(.., cost)| -cost) else { return pairs };
        pairs.push((a.remove(i), b.remove(j)));
    }
}

/// Names the joints of a chain. `detached` holds its foot where that hangs elsewhere.
fn limb(standing: &Standing, mirror: Mirror, mut chain: Vec<usize>, detached: &[usize]) -> Option<Limb> {
    let (branch, apex) = (chain[0], chain.iter().map(|&node| standing.level(node)).fold(0.0, f32::max));
    let ankle = chain.iter().rposition(|&node| standing.level(node) >= FOOT * apex)? + 1;
    let foot = [&chain.split_off(ankle), detached].concat();
    let end = foot.first().map_or_else(|| standing.tip(chain[ankle - 1]), |&foot| standing.at(foot));
    let places =
        |chain: &[usize]| chain.iter().map(|&node| standing.at(node)).chain([end]).collect::<Vec<_>>();
    let length = |places: &[Vec3]| places.windows(2).map(|bone| bone[0].distance(bone[1])).sum::<f32>();
    while chain.len() > 1 {
        let at = places(&chain);
        let [from, to, last] = [at[0], at[1], end].map(|place| mirror.offset(place).abs());
        // A shoulder blade or half a pelvis leads from the spine out to where the leg is.
        let is_girdle = chain.len() > 2 && from < 0.65 * to && to > 0.75 * last;
        let bend = |joint: usize| cosine(at[joint] - at[joint - 1], at[joint + 1] - at[joint]);
        if is_girdle || at[0].distance(at[1]) < 0.12 * length(&at) {
            chain.remove(0);
        } else if chain.len() > 3 {
            // A twist joint lies straight in its bone.
            chain.remove(best(1..chain.len(), bend).filter(|&joint| bend(joint) > 0.99).unwrap_or(0));
        } else {
            break;
        }
    }
    let length = length(&places(&chain));
    let toes = foot
        .iter()
        .copied()
        .take(if foot.first().is_some_and(|&foot| standing.kids(foot).count() > 1) { 1 } else { 2 });
    let bones =
        Bone::ALL.into_iter().zip(chain).chain([Bone::Foot, Bone::Toes].into_iter().zip(toes)).collect();
    (apex > RISES * length).then_some(Limb { bones, branch, end, length })
}
