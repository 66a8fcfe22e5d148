//! The node tree of a file. Every node is in it, joint or not, at its index in the file.

use glam::Affine3A;

use super::{Pose, Transform};
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// As the file spells it: it may be empty or shared with another node.
    pub name: String,
    pub parent: Option<usize>,
    /// The file's default, which may be a frame of animation rather than the bind pose.
    pub rest: Transform,
    /// In a skin, or marked as a bone by the file.
    pub is_joint: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Skeleton {
    pub nodes: Vec<Node>,
    order: Vec<usize>,
    children: Vec<Vec<usize>>,
}

impl Skeleton {
    pub fn new(nodes: Vec<Node>) -> Result<Self> {
        let broken = |cause: String| Error::new(cause, "export the file again: its node tree is damaged");
        let mut children = vec![Vec::new(); nodes.len()];
        let mut pending = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            match node.parent {
                None => pending.push(index),
                Some(parent) => children
                    .get_mut(parent)
                    .ok_or_else(|| {
                        broken(format!("node {index} has a parent, {parent}, that does not exist"))
                    })?
                    .push(index),
            }
        }
        pending.reverse();
        let mut order = Vec::with_capacity(nodes.len());
        let mut reached = vec![false; nodes.len()];
        while let Some(node) = pending.pop() {
            order.push(node);
            reached[node] = true;
            pending.extend(children[node].iter().rev());
        }
        let skeleton = Self { nodes, order, children };
        match reached.iter().position(|reached| !reached) {
            Some(node) => Err(broken(format!("the parents of {} form a cycle", skeleton.label(node)))),
            None => Ok(skeleton),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, depth first, so that parents come before their children.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// `node`, its parent, and so on up to the top.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// Whether `node` is `top` or one of its descendants.
    pub fn is_under(&self, node: usize, top: usize) -> bool {
        self.lineage(node).any(|ancestor| ancestor == top)
    }

    /// The nodes strictly between `top` and its descendant `bottom`, from the top down.
    pub fn between(&self, top: usize, bottom: usize) -> Vec<usize> {
        if !self.is_under(bottom, top) {
            return Vec::new();
        }
        let mut path: Vec<_> = self.lineage(bottom).take_while(|&node| node != top).skip(1).collect();
        path.reverse();
        path
    }

    /// The given nodes and their ancestors, parents first: all that posing those nodes needs.
    pub fn order_for(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut needed = vec![false; self.len()];
        for node in nodes {
            for ancestor in self.lineage(node) {
                if std::mem::replace(&mut needed[ancestor], true) {
                    break;
                }
            }
        }
        self.order.iter().copied().filter(|&node| needed[node]).collect()
    }

    /// A node's name for messages: `#12` where it has none.
    pub fn label(&self, node: usize) -> String {
        match self.nodes[node].name.as_str() {
            "" => format!("#{node}"),
            name => name.to_owned(),
        }
    }

    pub fn rest_pose(&self) -> Pose {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Every node's matrix in character space, which is the space of the file's scene.
    pub fn world(&self, pose: &[Transform]) -> Vec<Affine3A> {
        let mut world = vec![Affine3A::IDENTITY; self.len()];
        self.update_world(&self.order, pose, &mut world);
        world
    }

    /// Refreshes `world` for `nodes`, which must list parents first.
    pub fn update_world(&self, nodes: &[usize], pose: &[Transform], world: &mut [Affine3A]) {
        for &node in nodes {
            let local = pose[node].matrix();
            world[node] = self.nodes[node].parent.map_or(local, |parent| world[parent] * local);
        }
    }

    /// The space that `node`'s local transform is in.
    pub fn parent_world(&self, node: usize, world: &[Affine3A]) -> Affine3A {
        self.parent(node).map_or(Affine3A::IDENTITY, |parent| world[parent])
    }
}
