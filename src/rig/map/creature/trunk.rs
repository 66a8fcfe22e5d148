//! From a creature's legs to the rest of it: which end is the front, the spine, the head, and what hangs from those.

use glam::Vec3;

use super::super::figure::best;
use super::super::names::NamedPart;
use super::super::roles::Evidence;
use super::super::trunk::Roles;
use super::Standing;
use super::legs::{Legs, Limb, Mirror};
use crate::rig::plan::{Bone, Leg};
use crate::rig::{Role, Side};

/// On two legs, the chest is the last joint within this fraction of the way from the pelvis to the head.
const CHEST: f32 = 0.7;

struct Trunk<'a> {
    standing: &'a Standing<'a>,
    legs: Legs,
    /// The lowest joint that carries all the legs, and whatever else has skin.
    hips: usize,
}

pub(super) fn roles(
    standing: &Standing,
    legs: Legs,
    evidence: &Evidence,
    doubts: &mut Vec<String>,
) -> Option<Roles> {
    let tree = standing.tree();
    let mut branches = legs.pairs.iter().flatten().map(|limb| limb.branch);
    let first = branches.next()?;
    let fork = branches.try_fold(first, |fork, branch| tree.fork(fork, branch))?;
    let carries_more = |&node: &usize| {
        tree.skeleton.parent(node).filter(|&up| {
            let is_raised = standing.level(up) > 0.3 * standing.level(first);
            tree.joint[up] && is_raised && (tree.weight[up] > 0.0 || standing.kids(up).count() > 1)
        })
    };
    let hips = std::iter::successors(Some(fork), carries_more).last()?;
    let mut trunk = Trunk { standing, legs, hips };

    let ahead = trunk.legs.mirror.normal.cross(standing.up);
    let vote =
        evidence.overrides.forward.map_or_else(|| trunk.frontness(ahead), |given| 9.0 * given.dot(ahead));
    if vote.abs() < 1.0 {
        doubts
            .push("little shows which way it faces: set `forward` in a map if it walks backward".to_owned());
    }
    if vote < 0.0 {
        trunk.legs.mirror.normal *= -1.0;
        trunk.legs.pairs.iter_mut().for_each(|pair| pair.swap(0, 1));
    }
    let forward = ahead * vote.signum();
    let along = |[limb, _]: &[Limb; 2]| (standing.at(limb.top()) + 0.2 * limb.end).dot(forward);
    trunk.legs.pairs.sort_by(|a, b| along(a).total_cmp(&along(b)));

    let mut roles = Roles::from([(Role::Hips, hips)]);
    for (pair, limbs) in (0..).zip(&trunk.legs.pairs) {
        for (side, limb) in Side::BOTH.into_iter().zip(limbs) {
            roles.extend(limb.bones.iter().map(|&(bone, node)| (Leg { pair, side }.role(bone), node)));
        }
    }
    let head = evidence.pins.node(Role::Head).or_else(|| trunk.head(forward));
    let more = trunk.spine(head).into_iter().chain(trunk.appendages(head, forward));
    for (role, node) in more {
        if let Some(node) = node.filter(|node| !roles.values().any(|taken| taken == node)) {
            roles.insert(role, node);
        }
    }
    Some(roles)
}

impl Trunk<'_> {
    fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.legs.pairs.iter().flatten()
    }

    fn bears(&self, node: usize) -> bool {
        self.limbs().any(|limb| self.standing.tree().under(limb.branch, node))
    }

    /// Where a pair of legs leaves the trunk.
    fn fork(&self, [left, right]: &[Limb; 2]) -> usize {
        self.standing.tree().fork(left.branch, right.branch).unwrap_or(self.hips)
    }

    /// The first joints of all that leaves the trunk and is no leg.
    fn offshoots(&self) -> Vec<usize> {
        let (standing, tree) = (self.standing, self.standing.tree());
        let in_leg = |node: usize| {
            self.limbs().any(|limb| {
                tree.under(node, limb.branch) || limb.bones.iter().any(|&(_, joint)| tree.under(joint, node))
            })
        };
        let trunk = standing
            .live
            .iter()
            .copied()
            .filter(|&node| self.bears(node) && self.limbs().all(|limb| limb.branch != node));
        trunk.flat_map(|node| standing.kids(node)).filter(|&kid| !in_leg(kid)).collect()
    }

    /// The skin that a joint carries, or with no skin to go by, its joints.
    fn mass(&self, node: usize) -> f32 {
        let tree = self.standing.tree();
        if tree.weighed { tree.carried[node] } else { tree.subtree(node).count() as f32 }
    }

    /// Evidence that the head is at the end that `ahead` points to.
    fn frontness(&self, ahead: Vec3) -> f32 {
        let (standing, tree, mirror) = (self.standing, self.standing.tree(), self.legs.mirror);
        let count = self.limbs().count() as f32;
        let middle = self.limbs().map(|limb| standing.at(limb.top())).sum::<Vec3>() / count;
        let end = |point: Vec3| ((point - middle).dot(ahead) / (0.1 * standing.height)).clamp(-1.0, 1.0);
        let vote = |amount: f32, decisive: f32| (amount / decisive).clamp(-1.0, 1.0);
        let named = standing
            .live
            .iter()
            .filter(|&&node| matches!(tree.part(node), NamedPart::Head | NamedPart::Neck));
        let named: f32 = named.map(|&node| end(standing.tip(node))).sum();
        let toes = self.limbs().filter_map(|limb| {
            let &(_, foot) = limb.bones.iter().find(|(bone, _)| *bone == Bone::Foot)?;
            Some((standing.tip(foot) - standing.at(foot)).dot(ahead) / limb.length)
        });
        // A head is heavier than a tail, and has ears, eyes or fangs on either side.
        let offshoots = self.offshoots();
        let whole: f32 = offshoots.iter().map(|&node| self.mass(node)).sum();
        let heavy: f32 = offshoots.iter().map(|&node| self.mass(node) * end(standing.tip(node))).sum();
        let sided = offshoots.iter().flat_map(|&node| tree.subtree(node)).filter(|&node| {
            !tree.idle(node) && mirror.offset(standing.at(node)).abs() > 0.03 * standing.height
        });
        3.0 * vote(named, 1.0)
            + 1.5 * vote(toes.sum::<f32>() / count, 0.06)
            + vote(heavy, 0.5 * whole.max(1.0))
            + vote(sided.map(|node| end(standing.at(node))).sum(), 2.0)
            // Riggers start at the pelvis.
            - end(standing.at(self.hips)) * f32::from(self.legs.pairs.len() > 1)
            + 0.8 * ahead.z
    }

    /// Along the heaviest way forward, the joint with the most skin about it.
    fn head(&self, forward: Vec3) -> Option<usize> {
        let (standing, tree) = (self.standing, self.standing.tree());
        let front = standing.at(self.legs.pairs.last()?[0].top());
        let middle = |top: usize| {
            let places: Vec<_> = tree.subtree(top).map(|node| standing.at(node)).collect();
            places.iter().sum::<Vec3>() / places.len() as f32
        };
        let is_central = |&node: &usize| self.legs.mirror.offset(middle(node)).abs() < 0.1 * standing.height;
        let is_ahead = |&node: &usize| {
            [standing.tip(node), middle(node)]
                .iter()
                .any(|end| (end - front).dot(forward) > -0.1 * standing.height)
        };
        let neck = best(self.offshoots().into_iter().filter(is_ahead), |node| self.mass(node))?;
        let next = |&node: &usize| best(standing.kids(node).filter(is_central), |kid| self.mass(kid));
        let bulk = |node: usize| {
            let own = if tree.weighed { tree.weight[node] } else { f32::from(tree.levels[node] > 1) };
            let beside = self.mass(node) - own - next(&node).map_or(0.0, |kid| self.mass(kid));
            (tree.part(node) == NamedPart::Head, own + 0.3 * beside)
        };
        let path: Vec<_> = std::iter::successors(Some(neck), next).collect();
        // Of several joints that are named so, the first. Of equals, the last.
        let named = path.iter().copied().find(|&node| bulk(node).0);
        named.or_else(|| best(path.iter().rev().copied(), bulk))
    }

    fn spine(&self, head: Option<usize>) -> [(Role, Option<usize>); 4] {
        let (standing, tree) = (self.standing, self.standing.tree());
        let path =
            |from: usize, to: usize| tree.skeleton.between(from, to).into_iter().filter(|&n| tree.joint[n]);
        let chest = match (&self.legs.pairs[..], head) {
            ([[left, right]], Some(head)) => {
                let pelvis = standing.at(left.top()).midpoint(standing.at(right.top()));
                let reach = |node: usize| standing.at(node).distance(pelvis);
                path(self.hips, head).take_while(|&node| reach(node) < CHEST * reach(head)).last()
            }
            (pairs, _) => pairs.last().map(|front| self.fork(front)).filter(|&fork| fork != self.hips),
        };
        [
            (Role::Head, head),
            (Role::Chest, chest),
            (Role::Spine, chest.and_then(|chest| path(self.hips, chest).next())),
            (Role::Neck, head.and_then(|head| path(chest.unwrap_or(self.hips), head).next())),
        ]
    }

    fn appendages(&self, head: Option<usize>, forward: Vec3) -> Vec<(Role, Option<usize>)> {
        let (standing, tree, mirror) = (self.standing, self.standing.tree(), self.legs.mirror);
        let (hind, offshoots) = (&self.legs.pairs[0][0], self.offshoots());
        let behind = |node: usize| (standing.at(hind.top()) - standing.tip(node)).dot(forward);
        let trails = |&node: &usize| {
            behind(node) > (2.0 * mirror.offset(standing.tip(node)).abs()).max(0.1 * hind.length)
        };
        let tail = best(offshoots.iter().copied().filter(trails), behind);
        let mut found = vec![(Role::Tail, tail), (Role::Jaw, head.and_then(|head| self.jaw(head)))];

        let spine = head.into_iter().flat_map(|head| tree.skeleton.between(self.hips, head));
        let skull = head.into_iter().flat_map(|head| tree.subtree(head));
        let hosts = spine.chain(skull).filter(|&node| !self.bears(node));
        let mut starts: Vec<_> = hosts.flat_map(|node| standing.kids(node)).chain(offshoots).collect();
        starts.retain(|&node| head.is_none_or(|head| !tree.under(head, node)));
        let on_head = |node: usize| {
            let skull =
                head.and_then(|head| tree.skeleton.parent(head).filter(|&up| !self.bears(up)).or(Some(head)));
            skull.is_some_and(|skull| tree.under(node, skull))
        };
        let reach = |node: usize| standing.tip(node).distance(standing.at(node));
        let rise = |node: usize| (standing.tip(node) - standing.at(node)).dot(standing.up);
        let spread = |node: usize| mirror.offset(standing.tip(node));
        type Kind<'a> = (fn(Side) -> Role, &'a dyn Fn(usize) -> bool);
        let kinds: [Kind; 3] = [
            (Role::Ear, &|node| {
                on_head(node) && head.is_some_and(|head| standing.level(node) > standing.level(head))
            }),
            (Role::Wing, &|node| {
                !on_head(node) && reach(node) > 0.6 * hind.length && rise(node) > -0.5 * reach(node)
            }),
            (Role::Arm, &|node| !on_head(node) && reach(node) > 0.15 * hind.length && rise(node) < 0.0),
        ];
        for (role, fits) in kinds {
            let twins = starts.iter().filter(|&&left| fits(left) && spread(left) > 0.02 * standing.height);
            let twins = twins.filter_map(|&left| Some([left, twin(standing, mirror, left, &starts)?]));
            let pair = best(twins, |[left, _]| reach(left));
            found.extend(Side::BOTH.map(|side| (role(side), pair.map(|pair| pair[side as usize]))));
        }
        found
    }

    /// The lowest branch in the middle of the head.
    fn jaw(&self, head: usize) -> Option<usize> {
        let (standing, tree) = (self.standing, self.standing.tree());
        let is_central =
            |node: usize| self.legs.mirror.offset(standing.at(node)).abs() < 0.02 * standing.height;
        let hinges =
            tree.subtree(head).flat_map(|parent| standing.kids(parent).map(move |kid| (parent, kid)));
        let hinges = hinges.filter(|&(parent, kid)| {
            let others =
                || tree.kids[parent].iter().copied().filter(|&other| other != kid && is_central(other));
            let is_lowest = others()
                .all(|other| standing.tip(other).dot(standing.up) > standing.tip(kid).dot(standing.up));
            is_central(kid)
                && standing.level(kid) < standing.level(head)
                && is_lowest
                && (parent == head || others().next().is_some())
        });
        best(hinges.map(|(_, kid)| kid), |kid| -standing.level(kid))
    }
}

fn twin(standing: &Standing, mirror: Mirror, node: usize, among: &[usize]) -> Option<usize> {
    let apart = |other: usize| {
        mirror.image(standing.at(node)).distance(standing.at(other))
            + mirror.image(standing.tip(node)).distance(standing.tip(other))
    };
    best(among.iter().copied().filter(|&other| other != node), |other| -apart(other))
        .filter(|&other| apart(other) < 0.1 * standing.height)
}
