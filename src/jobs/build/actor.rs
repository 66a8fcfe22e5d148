//! One of a recipe's characters, opened.

use super::Project;
use super::cache::{Key, key};
use super::plan::Plan;
use super::recipe;
use crate::formats::Detail;
use crate::jobs::add::convert::Target;
use crate::jobs::equip::spec::Spec;
use crate::jobs::equip::{self, Armed};
use crate::jobs::load::Asset;
use crate::jobs::map::Maps;
use crate::jobs::nodes::{ignored_meshes, node_names};
use crate::jobs::output::as_gltf;
use crate::jobs::rig::Rig;
use crate::jobs::spec::matching;
use crate::rig::props::Holding;
use crate::rig::{Body, Clip};
use crate::{AddOptions, Error, OutputOptions, Result, SecondaryOptions};

pub(super) struct Actor<'a> {
    pub project: &'a Project<'a>,
    pub plan: &'a Plan<'a>,
    pub name: &'a str,
    pub entry: &'a recipe::Character,
    /// Of all that its new clips depend on, besides their own entries and sources.
    pub key: Key,
    pub base: Asset,
    /// Grafts need none.
    pub body: Result<Body>,
    pub holding: Option<Holding>,
    rig: Option<Rig>,
    /// Meshes that the recipe ignores, by index.
    pub ignored: Vec<usize>,
    /// The clips that its file has.
    pub own: Vec<Clip>,
    pub options: AddOptions,
}

impl<'a> Actor<'a> {
    pub fn open(project: &'a Project, name: &'a str) -> Result<Self> {
        let (plan, inputs, entry) = (project.plan, &project.inputs, &project.plan.recipe.characters[name]);
        let maps = plan.maps_of(name)?.with_armature(entry.armature.as_deref());
        let base = armed(plan, name, Asset::open(&plan.home.path(&entry.file), Detail::Look)?, &maps)?;
        let (mut body, own) = rayon::join(|| maps.character(&base, &[]), || base.clips());
        let ignored = ignored_meshes(&base.character, body.as_ref().ok(), &entry.ignore)
            .map_err(|error| plan.refuse(&["characters", name, "ignore"], error.cause(), error.help()))?;
        let rig = match (&mut body, &entry.rig) {
            (Ok(body), Some(file)) => Some(Rig::read(
                &plan.home.path(file),
                &base.character,
                body,
                &ignored,
                entry.bake != Some(false),
            )?),
            (Err(error), rig) if rig.is_some() || entry.map.is_some() => return Err(error.clone()),
            _ => None,
        };
        let compress = entry.compress.or(plan.recipe.compress) == Some(true);
        let options = AddOptions {
            maps: Some(maps),
            ignore: entry.ignore.clone(),
            secondary: SecondaryOptions {
                motion: entry.secondary.unwrap_or_default(),
                stiffness: entry.stiffness.clone(),
            },
            output: OutputOptions { replace: entry.replace, compress, ..OutputOptions::default() },
            ..AddOptions::default()
        };
        let files: Vec<_> = [&entry.file]
            .into_iter()
            .chain(&entry.equip)
            .chain(&entry.rig)
            .map(|file| inputs.of(file))
            .collect();
        let key = key((
            files,
            inputs.table(&entry.map),
            &entry.equip,
            &entry.armature,
            &entry.ignore,
            entry.bake,
            &options.secondary,
            compress,
        ));
        let holding = body.as_ref().ok().map(|body| Holding::find(&base.character, body));
        Ok(Self { project, plan, name, entry, key, own: own?, base, body, holding, rig, ignored, options })
    }

    pub fn mapped(&self) -> Result<&Body> {
        self.body.as_ref().map_err(Error::clone)
    }

    pub fn target(&self) -> Result<Target<'_>> {
        let body = self.mapped()?;
        let holding = self.holding.as_ref().ok_or_else(|| Error::new("it has no body", "give it a map"))?;
        Ok(Target { base: &self.base, body, holding, rig: self.rig.as_ref() })
    }

    /// Gives new clips the keys that are to be written.
    pub fn settle(&self, clips: &mut [Clip]) {
        self.options.output.settle(&self.base.character, self.body.as_ref().ok(), clips);
    }
}

/// The character with the props that its entry gives it. Its notes say what was guessed.
fn armed(plan: &Plan, name: &str, base: Asset, maps: &Maps) -> Result<Asset> {
    let entry = &plan.recipe.characters[name];
    if entry.equip.is_empty() {
        return Ok(base);
    }
    let at_line = |error: Error| match error.file() {
        Some(_) => error,
        None => plan.refuse(&["characters", name, "equip"], error.cause(), error.help()),
    };
    let spec = |text: &String| {
        equip::spec::parse(text)
            .map(|spec| Spec { path: plan.home.path(&spec.path.to_string_lossy()), ..spec })
    };
    let specs = entry.equip.iter().map(spec).collect::<Result<Vec<_>>>().map_err(at_line)?;
    let (base, converted) = as_gltf(base)?;
    // The entry may also hide a prop that it adds.
    let own =
        entry.ignore.iter().filter(|pattern| !matching(pattern, &node_names(&base.character)).is_empty());
    let Armed { bytes, props, notes } =
        equip::arm(&base, &maps.humanoid(&base, "`equip`")?, &specs, &own.cloned().collect::<Vec<_>>())?;
    let mut armed = Asset::from_bytes(&base.path, bytes, Detail::Look)?;
    armed.notes.extend(
        converted.into_iter().chain(notes).chain(props.iter().map(|prop| format!("equipped {prop}"))),
    );
    Ok(armed)
}
