//! Puts loose props in a character's hands, on its back or at its hips.

pub(crate) mod spec;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use self::spec::Spec;
use super::load::{Asset, in_order, neighbour};
use super::map::{MappedJoint, Maps};
use super::nodes::ignored_meshes;
use super::output::{as_gltf, check_glb_output, verify, write_edited};
use crate::body::BodyModel;
use crate::body::target_rig::{Rigging, TargetRig};
use crate::equip::{Fitted, Sizing, Surface, fit};
use crate::formats::map_file::direction_text;
use crate::formats::{Detail, gltf};
use crate::rig::equipment::{Kind, Slot};
use crate::rig::props::{self, Prop};
use crate::rig::skinning::bounds;
use crate::rig::{Body, Character};
use crate::{Error, Result};

/// Options of [`equip`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct EquipOptions {
    /// Replace an output file that exists. An input is never replaced.
    pub force: bool,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// In a file with several characters, a node of the one that takes the props.
    pub armature: Option<String>,
    /// Nodes whose meshes the game hides, and which a prop need not clear.
    pub ignore: Vec<String>,
}

/// What [`equip`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct EquipReport {
    /// The file that was written.
    pub output: PathBuf,
    /// In the order given.
    pub props: Vec<EquippedProp>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One prop of an [`EquipReport`], with each guess that was made for it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct EquippedProp {
    /// The name of its new node.
    pub node: String,
    /// The file that it came from.
    pub source: PathBuf,
    /// `leftHand`, `rightHand`, `bothHands`, `back`, `leftHip` or `rightHip`.
    pub slot: String,
    /// The joint that it rides on.
    pub joint: MappedJoint,
    /// `blade`, `haft`, `pole`, `shield`, `gun` or `bow`.
    pub kind: String,
    /// In the character's units.
    pub length: f32,
    /// The character's units for each of the prop's.
    pub scale: f32,
    /// Why it has that size: it is `kept`, `converted` from other units, `fitted` to the character, or `given`.
    pub sizing: &'static str,
    /// Where the hand takes it, as a fraction of its length from the butt.
    pub grip: f32,
    /// In its own file, where its `tip`, `edge`, `top` or `face` looks, as in `["tip", "+Y"]`.
    pub directions: Vec<(&'static str, String)>,
}

/// As a spec that would give the same again: `sword=>rightHand,kind=blade,length=0.864,grip=0.22`.
impl std::fmt::Display for EquippedProp {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { node, slot, kind, length, grip, .. } = self;
        write!(f, "{node}=>{slot},kind={kind},length={length:.3},grip={grip:.2}")
    }
}

/// Puts `props`, each written `FILE=>SLOT`, on `character`, and writes the character's exact file with them appended
/// to `output`. Overrides follow the slot after commas, as in `sword.glb=>rightHand,length=0.9`.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let props = ["sword.glb=>rightHand", "shield.glb=>leftHand"];
/// let report = clipwright::equip("squire.rest.glb", &props, "armed.glb", &Default::default())?;
/// assert_eq!(report.props[1].kind, "shield");
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn equip(
    character: impl AsRef<Path>,
    props: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &EquipOptions,
) -> Result<EquipReport> {
    let (character, output) = (character.as_ref(), output.as_ref());
    let specs = props.iter().map(|text| spec::parse(text.as_ref())).collect::<Result<Vec<_>>>()?;
    if specs.is_empty() {
        return Err(Error::new("no prop is given", "name at least one, as \"FILE=>SLOT\""));
    }
    let inputs =
        specs.iter().map(|spec| spec.path.as_path()).chain([character]).chain(options.map.as_deref());
    check_glb_output(output, options.force, inputs)?;
    let (base, mut notes) = as_gltf(Asset::open(character, Detail::Shape)?)?;
    let body = Maps::read(options.map.as_deref())?
        .with_armature(options.armature.as_deref())
        .humanoid(&base, "`equip`")?;
    let armed = arm(&base, &body, &specs, &options.ignore)?;
    notes.extend(armed.notes);
    notes.extend(write_edited(&base, &armed.bytes, output, options.force)?);
    Ok(EquipReport { output: output.to_owned(), props: armed.props, notes })
}

pub(crate) struct Armed {
    /// The character's GLB with the props.
    pub bytes: Vec<u8>,
    pub props: Vec<EquippedProp>,
    pub notes: Vec<String>,
}

/// Equips a glTF character in memory.
pub(crate) fn arm(base: &Asset, body: &Body, specs: &[Spec], ignore: &[String]) -> Result<Armed> {
    let (character, in_base) = (&base.character, |error: Error| error.in_file(&base.path));
    let ignored = ignored_meshes(character, Some(body), ignore).map_err(in_base)?;
    let (rig, own) =
        (TargetRig::new(character, body, &Rigging::default()), props::find(character, Some(body)));
    let mut notes = check_room(character, &own, &ignored, specs).map_err(in_base)?;
    let model = BodyModel::new(&rig, &own, &ignored);
    let open = |spec: &Spec| {
        let (asset, _) = as_gltf(Asset::open(&spec.path, Detail::Shape)?)?;
        let fitted = surface(&asset.character)
            .and_then(|surface| fit(&model, &own, &surface, spec.slot, &spec.wishes));
        Ok((fitted.map_err(|error| error.in_file(&spec.path))?, asset))
    };
    let opened = in_order(specs.par_iter().map(open))?;
    let fetchers: Vec<_> =
        specs.iter().map(|spec| |relative: &str| neighbour(&spec.path, relative)).collect();
    let mut attachments = Vec::new();
    for ((spec, (fitted, asset)), neighbours) in specs.iter().zip(&opened).zip(&fetchers) {
        notes.extend(asset.notes.iter().map(|note| format!("{}: {note}", spec.path.display())));
        attachments.push(gltf::Attachment {
            name: &spec.name,
            file: &spec.path,
            parent: fitted.parent,
            transform: fitted.transform,
            stored: fitted.stored,
            document: asset.gltf()?,
            character: &asset.character,
            neighbours,
        });
    }
    let (glb, packing) =
        gltf::attach(base.gltf()?, &attachments, &|relative| neighbour(&base.path, relative))
            .map_err(in_base)?;
    let bytes = glb.to_vec();
    verify(base, &[], &mut std::io::Cursor::new(&bytes)).map_err(in_base)?;
    let props =
        specs.iter().zip(&opened).map(|(spec, (fitted, _))| describe(character, spec, fitted)).collect();
    Ok(Armed { bytes, props, notes: [notes, packing].concat() })
}

/// Refuses props that would share a hand, a slot or a name. Returns a note for each hand that holds something already.
fn check_room(character: &Character, own: &[Prop], ignored: &[usize], specs: &[Spec]) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for (at, Spec { slot, name, .. }) in specs.iter().enumerate() {
        let shares =
            |other: Slot| other == *slot || other.hands().iter().any(|hand| slot.hands().contains(hand));
        if let Some(other) = specs[..at].iter().find(|other| shares(other.slot)) {
            let cause =
                format!("{} takes {}, which leaves no room for {name} in {slot}", other.name, other.slot);
            return Err(Error::new(cause, "give one of them another slot, such as `back`"));
        }
        let names = character.skeleton.nodes.iter().map(|node| &node.name);
        if names.chain(specs[..at].iter().map(|other| &other.name)).any(|other| other == name) {
            let help = format!("give the prop another, as in \"=>{slot},name={name}-2\"");
            return Err(Error::new(format!("the name \"{name}\" is taken by another node"), help));
        }
        let shown = own.iter().filter(|prop| !ignored.contains(&prop.vertices[0].0));
        let held = shown.filter(|prop| prop.side().is_some_and(|side| slot.hands().contains(&side)));
        let held: Vec<_> = held.map(|prop| character.skeleton.label(prop.node)).collect();
        if !held.is_empty() {
            notes
                .push(format!("{name} shares a hand with {}; --ignore what the game hides", held.join(", ")));
        }
    }
    Ok(notes)
}

fn surface(prop: &Character) -> Result<Surface> {
    let mut surface = Surface { points: Vec::new(), triangles: Vec::new() };
    for mesh in prop.meshes.iter().filter(|mesh| mesh.is_shown()) {
        let first = surface.points.len() as u32;
        surface.triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        let placed = mesh.positions.iter().zip(prop.placements(mesh));
        surface.points.extend(placed.map(|(&point, matrix)| matrix.transform_point3(point)));
    }
    let (low, high) = bounds(surface.points.iter().copied());
    if surface.triangles.is_empty() || !low.distance(high).is_normal() {
        return Err(Error::new(
            "it has no mesh of any size, so it is no prop",
            "give the model of a weapon or a shield",
        ));
    }
    Ok(surface)
}

fn describe(character: &Character, spec: &Spec, fitted: &Fitted) -> EquippedProp {
    let Fitted { parent, form, scale, sizing, grip, .. } = fitted;
    let named: &[_] = match form.kind {
        Kind::Shield => &[("face", 2), ("top", 0)],
        Kind::Gun => &[("tip", 0), ("top", 1)],
        Kind::Bow => &[("top", 0), ("face", 1)],
        _ => &[("tip", 0), ("edge", 1)],
    };
    EquippedProp {
        node: spec.name.clone(),
        source: spec.path.clone(),
        slot: spec.slot.to_string(),
        joint: MappedJoint { node: *parent, name: character.skeleton.label(*parent) },
        kind: form.kind.to_string(),
        length: scale * form.size().x,
        scale: *scale,
        sizing: match sizing {
            Sizing::Kept => "kept",
            Sizing::Converted => "converted",
            Sizing::Fitted => "fitted",
            Sizing::Given => "given",
        },
        grip: *grip,
        directions: named.iter().map(|&(name, axis)| (name, direction_text(form.axes()[axis]))).collect(),
    }
}
