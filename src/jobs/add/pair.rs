//! `add` with a partner: two source clips that were acted together, onto two characters.

use std::path::Path;

use glam::{Affine3A, Quat, Vec3};

use super::sources::Sources;
use super::target::Target;
use super::{AddOptions, AddReport, AddedClip, RootMotion, SourceMap, unmet};
use crate::checks::{Job, Origin, Source};
use crate::formats::Detail;
use crate::jobs::check::read_criteria;
use crate::jobs::map::{MapReport, Maps};
use crate::jobs::nodes::ignored_meshes;
use crate::jobs::pair::{PartnerOptions, Troupe};
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::measure::timeline::Timeline;
use crate::motion::retargeter::Request;
use crate::motion::{pair, root};
use crate::rig::partner::Partner;
use crate::rig::props::Holding;
use crate::rig::{Clip, facts::ClipFacts};
use crate::{Error, Result};

/// Two takes of one scene differ in length by at most this many seconds.
const SAME_LENGTH: f32 = 0.1;

pub(super) fn run(
    character: &Path,
    specs: &[String],
    output: &Path,
    options: &AddOptions,
    partner: &PartnerOptions,
) -> Result<AddReport> {
    let theirs = check_options(options, partner)?;
    let maps = Maps::read(options.map.as_deref())?.with_armature(options.armature.as_deref());
    let criteria = options.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    let troupe = Troupe::open((character, &maps, output), Some(partner), &options.ignore, Detail::Shape)?;
    let sources = [Sources::one(specs, options)?, Sources::one(std::slice::from_ref(theirs), options)?];
    let files = sources.each_ref().map(|sources| sources.selection.assets[0].path.as_path());
    (0..2).try_for_each(|at| sources[at].suit(&troupe.0[at].body))?;
    troupe.check_outputs(&options.output, &files)?;
    let picks = sources.each_ref().map(|sources| &sources.selection.picks[0]);
    let names = troupe.names(&picks[0].clip.name, &options.output)?;
    let source_rigs = sources.each_ref().map(|sources| sources.source_rigs().swap_remove(0));
    let is_raw = sources.each_ref().map(|sources| sources.selection.assets[0].is_mocap);
    let (motions, staged) =
        stage(&source_rigs, picks.map(|pick| &pick.clip), is_raw).map_err(|e| e.in_file(files[1]))?;

    let members = [&troupe.0[0], &troupe.0[1]];
    let own = members.map(|member| AddOptions { ignore: member.ignore.clone(), ..options.clone() });
    let holdings = members.map(|member| Holding::find(&member.base.character, &member.body));
    let targets = [0, 1].map(|at| Target {
        base: &members[at].base,
        body: &members[at].body,
        holding: &holdings[at],
        rig: None,
    });
    let rigs = [targets[0].target_rig(&own[0])?, targets[1].target_rig(&own[1])?];
    let retargeters = [targets[0].retargeter(&rigs[0], &own[0])?, targets[1].retargeter(&rigs[1], &own[1])?];
    let requests = [0, 1].map(|at| Request { root: options.root, ..Request::new(&names[at], &motions[at]) });
    let ([lead, other], stand, touches) =
        pair::retarget(retargeters.each_ref(), requests, staged, members[1].scale)?;
    let (mut clips, misses) = ([lead.clip, other.clip], [lead.unmet, other.unmet]);
    Partner::store(clips.each_mut(), stand, touches);

    let (mut hidden, mut notes) = (Vec::new(), Vec::new());
    for (at, member) in members.iter().enumerate() {
        clips[at].facts.get_or_insert_default().events =
            picks[at].clip.facts.clone().unwrap_or_default().events;
        hidden.push(ignored_meshes(&member.base.character, Some(&member.body), &member.ignore)?);
        notes.extend(sources[at].notes.iter().cloned());
        notes.extend(unmet::notes(&member.base.character.skeleton, &[(&clips[at].name, &misses[at])]));
    }
    if clips.iter().filter_map(Partner::of).flatten().all(|stored| stored.touches.is_empty()) {
        notes.push(
            "no hand touches the other actor in the sources, so the two are only stood as they were"
                .to_owned(),
        );
    }
    let origins =
        [0, 1].map(|at| Origin::Edited(Source { source_rig: &source_rigs[at], clip: &picks[at].clip }));
    troupe.settle(&mut clips, &options.output);
    let checks = troupe.judge(&mut clips, &origins, &hidden, (&criteria, Job::Add));
    notes.extend(troupe.unused(&criteria, &clips));
    notes.extend(troupe.write(&clips, &options.output)?);
    let (checks, partner) = troupe.reports(checks, &clips, stand);
    let [clip, _] = clips;
    let source = |sources: &Sources| {
        let asset = &sources.selection.assets[0];
        SourceMap { file: asset.path.clone(), map: MapReport::new(asset, &sources.bodies[0]) }
    };
    Ok(AddReport {
        output: output.to_owned(),
        map: MapReport::new(&members[0].base, &members[0].body),
        sources: sources.iter().map(source).collect(),
        checks,
        clips: vec![AddedClip {
            source: files[0].to_owned(),
            take: picks[0].take.clone(),
            duration_s: clip.duration(),
            name: clip.name,
            facts: ClipFacts { body: None, ..clip.facts.unwrap_or_default() },
        }],
        partner,
        notes,
    })
}

/// Refuses what would move one of the two without the other, and returns the partner's clip.
fn check_options<'a>(options: &AddOptions, partner: &'a PartnerOptions) -> Result<&'a String> {
    let unusable = [
        (options.edits != Default::default(), "edits"),
        (options.root == RootMotion::InPlace, "--root in-place"),
        (options.rig.is_some(), "--rig"),
        (options.save_map.is_some(), "--save-map"),
    ];
    if let Some((_, what)) = unusable.into_iter().find(|(is_given, _)| *is_given) {
        return Err(Error::new(format!("a pair takes no {what}"), "leave that out, or add each clip alone"));
    }
    partner
        .clip
        .as_ref()
        .ok_or_else(|| Error::new("the partner has no clip", "give its source with --with-clip"))
}

/// Both motions on one timeline and at their origins, and what leads from the second's space into the first's.
/// The clips share a stage, unless the first says where its partner stands.
fn stage(
    rigs: &[SourceRig; 2],
    clips: [&Clip; 2],
    is_raw: [bool; 2],
) -> Result<([CanonicalMotion; 2], Affine3A)> {
    let [first, second] = clips.map(Clip::duration);
    if (first - second).abs() > SAME_LENGTH {
        let cause = format!(
            "it lasts {second:.2} s and its partner {first:.2} s, so the two were not acted together"
        );
        return Err(Error::new(cause, "give two takes of one scene, or add each alone"));
    }
    let mut motions = [0, 1].map(|at| rigs[at].capture_on(clips[at], Timeline::new(first.min(second), 1)));
    let looping = motions.iter().all(|motion| motion.timeline.looping);
    // From each motion, once it is at its origin, into its file's space.
    let homes = [0, 1].map(|at| {
        let (motion, to_file) = (&mut motions[at], rigs[at].anatomy.to_body.inverse());
        let start = motion.pelvis(0);
        let turn = Quat::from_rotation_y(root::centre(motion, is_raw[at]).to_radians());
        let centred = Affine3A::from_rotation_translation(turn, motion.pelvis(0) - turn * start);
        motion.timeline.looping = looping;
        to_file
            * Affine3A::from_scale(Vec3::splat(motion.unit / to_file.matrix3.x_axis.length()))
            * centred.inverse()
    });
    let stored = Partner::of(clips[0]).transpose().map_err(|why| Error::new(why, "author the pair again"))?;
    let stand = stored.map_or(Affine3A::IDENTITY, |stored| stored.stand.matrix(rigs[0].body, rigs[1].body));
    Ok((motions, homes[0].inverse() * stand * homes[1]))
}
