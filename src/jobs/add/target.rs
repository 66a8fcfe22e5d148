//! A character made ready to take clips. None of this needs the clips, so a job can do it while they are read.

use glam::Affine3A;

use super::{AddOptions, RootMotion};
use crate::body::target_rig::{Rigging, TargetRig};
use crate::jobs::load::Asset;
use crate::jobs::nodes::{ignored_meshes, joint_named, node_names};
use crate::jobs::rig::Rig;
use crate::jobs::spec::matching;
use crate::motion::retargeter::{Retargeter, Settings};
use crate::motion::secondary::{SecondaryMotion, Strand, find};
use crate::rig::props::{self, Holding};
use crate::rig::{Body, Character, Mesh};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub base: &'a Asset,
    pub body: &'a Body,
    pub holding: &'a Holding,
    pub rig: Option<&'a Rig>,
}

/// A target's rig, with what dangles from it.
pub(crate) struct Rigged<'a> {
    rig: TargetRig<'a>,
    strands: Vec<Strand>,
}

impl<'a> Target<'a> {
    pub fn target_rig(self, options: &AddOptions) -> Result<Rigged<'a>> {
        check_skin(&self.base.character, self.body).map_err(|error| error.in_file(&self.base.path))?;
        let root =
            (options.root == RootMotion::Extract).then(|| travel_node(self.base, self.body)).transpose()?;
        let mut sliding = self.rig.map(|rig| rig.legs.sliding()).unwrap_or_default();
        let strands = self.strands(options).map_err(|error| error.in_file(&self.base.path))?;
        // A rigid cape turns about its collar, wherever its node is.
        sliding.extend(strands.iter().filter(|strand| strand.is_rigid).map(|strand| strand.nodes[0]));
        let swinging =
            strands.iter().flat_map(|strand| strand.nodes.iter().map(|&node| (node, strand.pivot))).collect();
        let rigging = Rigging { root, sliding, still: self.holding.fingers.clone(), swinging };
        Ok(Rigged { rig: TargetRig::new(&self.base.character, self.body, &rigging), strands })
    }

    fn strands(self, options: &AddOptions) -> Result<Vec<Strand>> {
        let (character, names) = (&self.base.character, node_names(&self.base.character));
        let mut stiffness = Vec::new();
        // A glob is overruled by a name.
        let mut patterns: Vec<_> = options.secondary.stiffness.iter().collect();
        patterns.sort_by_key(|(pattern, _)| !pattern.contains(['*', '?']));
        for (pattern, &value) in patterns {
            let nodes = matching(pattern, &names);
            if !(0.0..=1.0).contains(&value) {
                let cause = format!("the stiffness of \"{pattern}\" cannot be {value}");
                return Err(Error::new(cause, "give a number from 0, limp, to 1, which turns the chain off"));
            } else if nodes.is_empty() && options.partner.is_none() {
                joint_named(character, None, pattern)?;
            }
            stiffness.extend(nodes.into_iter().map(|node| (node, value)));
        }
        if options.no_plant || options.secondary.motion == SecondaryMotion::Off {
            return Ok(Vec::new());
        }
        let ignored = ignored_meshes(character, Some(self.body), &options.ignore)?;
        Ok(find::strands(
            character,
            self.body,
            &props::find(character, Some(self.body)),
            &ignored,
            &stiffness,
        ))
    }

    pub fn retargeter(self, rigged: &'a Rigged, options: &AddOptions) -> Result<Retargeter<'a>> {
        let character = &self.base.character;
        let ignored = ignored_meshes(character, Some(self.body), &options.ignore)
            .map_err(|error| error.in_file(&self.base.path))?;
        let keyed = self.base.document().map(|document| document.keyed()).unwrap_or_default();
        let (plants, springs) = (!options.no_plant, self.rig.map(|rig| &rig.legs));
        let (strands, swings) = (&rigged.strands[..], options.secondary.motion == SecondaryMotion::Swing);
        Ok(Retargeter::new(
            &rigged.rig,
            Settings { plants, springs, ignored: &ignored, keyed: &keyed, strands, swings },
        ))
    }
}

/// Clips would move nothing of a character whose meshes all ignore its joints.
fn check_skin(character: &Character, body: &Body) -> Result<()> {
    let is_carried =
        |node| character.skeleton.lineage(node).any(|above| body.roles.values().any(|&j| j == above));
    let is_whole = |bind: &Affine3A| bind.matrix3.determinant() != 0.0;
    let follows = |mesh: &Mesh| match mesh.skin {
        Some(skin) => character.skins[skin].inverse_binds.iter().any(is_whole),
        None => is_carried(mesh.node),
    };
    let cause = match &character.meshes {
        meshes if meshes.is_empty() || meshes.iter().any(follows) => return Ok(()),
        meshes if meshes.iter().any(|mesh| mesh.skin.is_some()) => "its skin's bind matrices are all zero",
        _ => "it has no skin, or its skin weights are all zero",
    };
    let help = "bind the mesh to the skeleton, and export it with its skin";
    Err(Error::new(format!("no mesh follows the joints: {cause}"), help))
}

/// The root joint, or else the node that the whole rig hangs from.
fn travel_node(base: &Asset, body: &Body) -> Result<usize> {
    let skeleton = &base.character.skeleton;
    let mut above = skeleton.lineage(body.hips()).skip(1);
    let holds_rig = |&node: &usize| {
        !skeleton.nodes[node].is_joint && body.roles.values().all(|&joint| skeleton.is_under(joint, node))
    };
    body.root.or_else(|| above.find(holds_rig)).ok_or_else(|| {
        let cause = "there is no root joint or parent node above the hips to move the travel to";
        Error::new(cause, "use --root keep or --root in-place").in_file(&base.path)
    })
}
