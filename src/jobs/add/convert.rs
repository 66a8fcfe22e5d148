//! From source clips to clips of one character, in memory. Every job that retargets comes through here.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{AddOptions, Edits, RootMotion};
use crate::formats::Detail;
use crate::jobs::load::{Asset, Selection, select};
use crate::measure::performance::Performance;
use crate::measure::performer::Performer;
use crate::motion::bake::Baker;
use crate::motion::plant::Planter;
use crate::motion::puppet::{Puppet, Rigging};
use crate::motion::root;
use crate::motion::stage::Stage;
use crate::rig::map::{Overrides, detect};
use crate::rig::{Body, Clip};
use crate::{Error, Result};

/// Picked clips, with the body of each file that they come from.
pub(crate) struct Sources {
    pub selection: Selection,
    /// One per asset of the selection.
    pub bodies: Vec<Body>,
}

impl Sources {
    pub fn open(specs: &[String], _options: &AddOptions) -> Result<Self> {
        let selection = select(specs, Detail::Skeleton)?;
        let body = |(index, asset): (usize, &Asset)| {
            detect(&asset.character, &clips_of(&selection, index), &Overrides::default())
                .map_err(|error| error.in_file(&asset.path))
        };
        let bodies: Vec<_> = selection.assets.par_iter().enumerate().map(body).collect();
        Ok(Self { bodies: bodies.into_iter().collect::<Result<_>>()?, selection })
    }

    /// One per asset of the selection.
    pub fn performers(&self) -> Vec<Performer<'_>> {
        let assets = self.selection.assets.par_iter().zip(&self.bodies).enumerate();
        assets
            .map(|(index, (asset, body))| {
                Performer::new(&asset.character, body, &clips_of(&self.selection, index))
            })
            .collect()
    }

    /// A pick as a performance that starts at the origin and faces forward, and the degrees that it was turned by.
    pub fn perform(&self, performers: &[Performer], pick: usize) -> (Performance, f32) {
        let pick = &self.selection.picks[pick];
        let mut performance = performers[pick.asset].capture(&pick.clip);
        let is_mocap =
            self.selection.assets[pick.asset].path.extension().is_some_and(|e| e.eq_ignore_ascii_case("bvh"));
        let turned = root::centre(&mut performance, is_mocap);
        if performance.timeline.looping {
            performance.close_loop();
        }
        (performance, turned)
    }
}

fn clips_of(selection: &Selection, asset: usize) -> Vec<&Clip> {
    selection.picks.iter().filter(|pick| pick.asset == asset).map(|pick| &pick.clip).collect()
}

pub(crate) struct Converted {
    /// One per pick, under its name.
    pub clips: Vec<Clip>,
    pub notes: Vec<String>,
}

/// Prepares a character, and hands it to `work`. `sliding` lists joints whose translation a pass will key.
pub(crate) fn with_stage<T>(
    base: &Asset,
    body: &Body,
    options: &AddOptions,
    sliding: &[usize],
    work: impl FnOnce(&Stage) -> Result<T>,
) -> Result<T> {
    let character = &base.character;
    let root = match options.root {
        RootMotion::Extract => Some(travel_node(base, body)?),
        _ => None,
    };
    let puppet =
        Puppet::new(character, body, &Rigging { root, sliding: sliding.to_vec(), still: Vec::new() });
    let keyed = base.document().map(|document| document.keyed()).unwrap_or_default();
    let planter = || (!options.no_plant).then(|| Planter::new(&puppet, &[], |_, _| false));
    let (planter, baker) = rayon::join(planter, || Baker::new(&puppet, &keyed));
    work(&Stage { puppet: &puppet, planter, baker })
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

/// `edits` gives those of each pick.
pub(crate) fn convert<'a>(
    base: &Asset,
    body: &Body,
    sources: &Sources,
    edits: impl Fn(usize) -> &'a Edits + Sync,
    options: &AddOptions,
) -> Result<Converted> {
    let picks = &sources.selection.picks;
    let mut uppers = BTreeMap::new();
    for spec in (0..picks.len()).filter_map(|pick| edits(pick).upper.as_ref()) {
        if !uppers.contains_key(spec) {
            uppers.insert(spec, one_performance(spec, options)?);
        }
    }
    with_stage(base, body, options, &[], |stage| {
        let performers = sources.performers();
        let done = AtomicUsize::new(0);
        let one = |index: usize| {
            let (pick, edits) = (&picks[index], edits(index));
            let (performance, turned) = sources.perform(&performers, index);
            let events = pick.clip.facts.as_ref().map(|facts| facts.events.clone()).unwrap_or_default();
            let edited = edits
                .apply(performance, edits.upper.as_ref().map(|spec| &uppers[spec]), events)
                .map_err(|error| {
                    let cause = format!("\"{}\": {}", pick.clip.name, error.cause());
                    Error::new(cause, error.help()).in_file(&sources.selection.assets[pick.asset].path)
                })?;
            let mut take = stage.take(&edited.performance);
            take.last(edited.duration);
            match options.root {
                RootMotion::Keep => {}
                RootMotion::InPlace => root::hold_in_place(stage.puppet, &mut take),
                RootMotion::Extract => root::extract(stage.puppet, &mut take),
            }
            let mut clip = stage.clip(&pick.clip.name, &take, &[]);
            clip.facts.get_or_insert_default().events = edited.events;
            let turned = (turned != 0.0).then(|| format!("it is turned by {turned:.0}° to face forward"));
            let notes: Vec<_> = turned
                .into_iter()
                .chain(edited.notes)
                .map(|note| format!("\"{}\": {note}", clip.name))
                .collect();
            options.progress.tell(done.fetch_add(1, Ordering::Relaxed) + 1, picks.len());
            Ok((clip, notes))
        };
        let results: Vec<Result<_>> = (0..picks.len()).into_par_iter().with_max_len(1).map(one).collect();
        let (clips, notes): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
        let mut notes = notes.concat();
        if stage.planter.as_ref().is_some_and(|planter| !planter.has_legs()) {
            notes.push(
                "the legs have no knees or ankles, so the feet are kept on the floor but may slide"
                    .to_owned(),
            );
        }
        Ok(Converted { clips, notes })
    })
}

/// The performance of a spec that must name one clip.
pub(crate) fn one_performance(spec: &str, options: &AddOptions) -> Result<Performance> {
    let sources = Sources::open(&[spec.to_owned()], options)?;
    if let picks @ [_, _, ..] = &sources.selection.picks[..] {
        let names: Vec<_> = picks.iter().map(|pick| pick.take.as_str()).collect();
        let cause =
            format!("\"{spec}\" names {} clips, where one is needed: {}", picks.len(), names.join(", "));
        return Err(Error::new(cause, "pick one with FILE::CLIP"));
    }
    Ok(sources.perform(&sources.performers(), 0).0)
}
