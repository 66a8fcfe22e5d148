//! Two characters whose clips play together, each on its real triangles where the clips say that it stands.

use glam::{Affine3A, UVec3, Vec3};
use parry3d::math::Pose;

use super::mesh::{BodyMesh, Zone};
use super::subject::Player;
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant, Setup, Subject};
use crate::motion::contact::collision_mesh::{CROSSING, CollisionMesh};
use crate::motion::contact::record;
use crate::rig::partner::Partner;
use crate::rig::skinning::bounds;
use crate::rig::{Body, Clip, ride};

/// Seconds from one look to the next.
pub(super) const EVERY: f32 = 1.0 / 30.0;
/// The shifts (cm) that are tried to part two meshes that cross. The last is the most that is reported.
const DEPTHS: [f32; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// Cells along each side of the grid on which two meshes are thinned out.
const CELLS: u32 = u32::BITS;
/// A gap is measured up to this many metres.
pub(super) const FAR: f32 = 0.1;

pub(super) const GAP: Check = Check {
    id: "partner-gap",
    unit: "cm",
    limit: Limit::AtMost(1.5),
    blame: Blame::Ours,
    measure: Measure::Clip(|case| with_partner(case, gap).unwrap_or_else(|finding| finding)),
    advice: "the arms cannot bridge these two builds; bring their sizes nearer, or choose other clips",
    fault: Fault {
        name: "a body 25 cm too far from its partner",
        plant: |mutant| approach(mutant, |_| -0.25),
    },
    more_faults: &[],
};

pub(super) const CROSS: Check = Check {
    id: "partner-crossing",
    limit: Limit::AtMost(2.0),
    measure: Measure::Clip(|case| with_partner(case, crossing).unwrap_or_else(|finding| finding)),
    advice: "use base clips that hold the props close, or leave out the props that the game hides",
    fault: Fault { name: "a body inside its partner", plant: |mutant| approach(mutant, |apart| apart) },
    ..GAP
};

/// The other character of a pair, with its clips.
#[derive(Clone, Copy)]
pub(crate) struct Company<'a> {
    pub setup: &'a Setup<'a>,
    pub clips: &'a [Clip],
}

/// A clip's partner, ready to play.
pub(super) struct Other<'a> {
    pub case: &'a Case<'a>,
    pub body: &'a Body,
    pub stored: Partner,
    /// From its character space into this one's.
    pub stand: Affine3A,
}

/// Calls `visit` with the clip's partner. `Ok(None)` for a clip that plays alone.
pub(super) fn visit<T>(case: &Case, visit: impl FnOnce(&Other) -> T) -> Result<Option<T>, Finding> {
    let Some(stored) = Partner::of(case.clip).transpose().map_err(Finding::Unevaluated)? else {
        return Ok(None);
    };
    let found = case.company.and_then(|company| {
        Some((
            company.setup,
            company.clips.iter().find(|clip| clip.name == stored.clip)?,
            case.body?,
            company.setup.body?,
        ))
    });
    let (setup, clip, own, body) =
        found.ok_or(Finding::NotApplicable("its partner is not given: add --with FILE"))?;
    let subject = Subject::new(*setup, &[]);
    let (case, stand) = (&Case::new(&subject, clip, Default::default()), stored.stand.matrix(own, body));
    Ok(Some(visit(&Other { case, body, stored, stand })))
}

/// One of the two, playing in this character's body space.
pub(super) struct Skin<'a> {
    pub mesh: &'a BodyMesh,
    pub player: Player<'a>,
    pub points: Vec<Vec3>,
}

pub(super) fn with_partner(
    case: &Case,
    measure: impl FnOnce(&Case, &Partner, [Skin; 2]) -> Finding,
) -> Result<Finding, Finding> {
    let found = visit(case, |other| {
        let (own, theirs) = (BodyMesh::of(case)?, BodyMesh::of(other.case)?);
        let players = [own.player(case), theirs.player(other.case).in_space(own.to_body * other.stand)];
        let [first, second] = players;
        let skin = |mesh, player| Skin { mesh, player, points: Vec::new() };
        Ok(measure(case, &other.stored, [skin(&own, first), skin(&theirs, second)]))
    });
    found?.unwrap_or(Err(Finding::NotApplicable("it has no partner")))
}

impl Skin<'_> {
    pub fn pose(&mut self, time: f32) {
        self.points.clear();
        self.points.extend(self.mesh.points.posed(self.player.at(time)).map(Vec3::from));
    }

    pub fn solid(&self, triangles: &[[u32; 3]]) -> Option<CollisionMesh> {
        let corners = triangles.as_flattened().iter().map(|&corner| self.points[corner as usize]).collect();
        CollisionMesh::new(
            corners,
            (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|k| 3 * at + k)).collect(),
        )
    }
}

/// Those of each one's `triangles` that may be `within` a distance of the other's, with the first of its own.
pub(super) fn near(
    skins: &[Skin; 2],
    triangles: [&[[u32; 3]]; 2],
    within: f32,
) -> Option<([CollisionMesh; 2], [u32; 3])> {
    let [a, b] = skins.each_ref().map(|skin| bounds(skin.points.iter().copied()));
    let (low, high) = (a.0.max(b.0) - within, a.1.min(b.1) + within);
    let size = Some((high - low) / CELLS as f32).filter(|size| size.min_element() > 0.0)?;
    // Per triangle in the box that both reach into: the first and the last of that box's cells that it is near.
    let spans = [0, 1].map(|at| {
        let span = |corners: &[u32; 3]| {
            let (from, to) = bounds(corners.map(|corner| skins[at].points[corner as usize]));
            let (from, to) = (from - 0.5 * within, to + 0.5 * within);
            let cell = |point: Vec3| ((point - low) / size).as_uvec3().min(UVec3::splat(CELLS - 1));
            (from.cmple(high) & to.cmpge(low)).all().then(|| (*corners, [from, to].map(cell)))
        };
        triangles[at].iter().filter_map(span).collect::<Vec<_>>()
    });
    // A row of cells along X is one number, with a bit for each.
    let rows = |[from, to]: [UVec3; 2]| {
        let bits = (u32::MAX >> (CELLS - 1 - to.x)) & (u32::MAX << from.x);
        (from.y..=to.y).flat_map(move |y| (from.z..=to.z).map(move |z| ((y * CELLS + z) as usize, bits)))
    };
    let kept = [0, 1].map(|at| {
        let mut taken = [0; (CELLS * CELLS) as usize];
        spans[1 - at].iter().flat_map(|(_, span)| rows(*span)).for_each(|(row, bits)| taken[row] |= bits);
        let shared =
            spans[at].iter().filter(|(_, span)| rows(*span).any(|(row, bits)| taken[row] & bits != 0));
        shared.map(|(corners, _)| *corners).collect::<Vec<_>>()
    });
    Some(([skins[0].solid(&kept[0])?, skins[1].solid(&kept[1])?], kept[0][0]))
}

/// The widest gap between a hand and the partner while it is to touch.
fn gap(case: &Case, stored: &Partner, mut skins: [Skin; 2]) -> Finding {
    let (mut figure, [own, theirs]) = (case.figure(&GAP), [skins[0].mesh, skins[1].mesh]);
    for touch in &stored.touches {
        let is_hand = |corners: &[u32; 3]| own.zones[corners[0] as usize] == Zone::Forearm(touch.hand);
        let hand: Vec<_> = own.triangles.iter().copied().filter(is_hand).collect();
        let looks = ((touch.end_s - touch.start_s).min(case.clip.duration()) / EVERY) as usize;
        for time in (0..=looks).map(|look| touch.start_s + look as f32 * EVERY).filter(|_| !hand.is_empty()) {
            skins.iter_mut().for_each(|skin| skin.pose(time));
            let solids = near(&skins, [&hand, &theirs.triangles], FAR);
            let gap = solids.map_or(FAR, |([hand, other], _)| other.gap(&hand, &Pose::IDENTITY, FAR));
            figure.raise(100.0 * gap, time, own.owner(hand[0][0]));
        }
    }
    if stored.touches.is_empty() {
        Finding::NotApplicable("no hand of it is stored as touching")
    } else {
        figure.into()
    }
}

/// How far one would have to move to be clear of the other. An authored move may not cross at all.
fn crossing(case: &Case, _: &Partner, mut skins: [Skin; 2]) -> Finding {
    if case.section(ride::SECTION).is_some() {
        return Finding::NotApplicable("a rider sits on his mount");
    }
    let (mut figure, meshes) = (case.figure(&CROSS), [skins[0].mesh, skins[1].mesh]);
    figure.limit = case.section(record::SECTION).map(|_| 0.0);
    let events = case.clip.facts.iter().flat_map(|facts| &facts.events).map(|event| event.time_s);
    for time in (0..=(case.clip.duration() / EVERY) as usize).map(|look| look as f32 * EVERY).chain(events) {
        skins.iter_mut().for_each(|skin| skin.pose(time));
        let crosses = |[own, other]: &[CollisionMesh; 2], shift: Vec3| {
            other.gap(own, &Pose::from_translation(shift), 2.0 * CROSSING) < CROSSING
        };
        let triangles = meshes.map(|mesh| &mesh.triangles[..]);
        let Some((_, corners)) =
            near(&skins, triangles, 0.0).filter(|(solids, _)| crosses(solids, Vec3::ZERO))
        else {
            continue;
        };
        let most = DEPTHS[DEPTHS.len() - 1];
        let Some((solids, _)) = near(&skins, triangles, 0.01 * most) else { continue };
        let ways = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let clears = |cm: &f32| *cm >= figure.value && ways().any(|way| !crosses(&solids, way * 0.01 * cm));
        figure.raise(DEPTHS.into_iter().find(clears).unwrap_or(most), time, meshes[0].owner(corners[0]));
        if figure.value == most {
            break;
        }
    }
    figure.into()
}

/// Moves the body toward its partner by `metres` of how far apart the two start.
fn approach(mutant: &mut Mutant, metres: fn(f32) -> f32) {
    let (case, Some(body)) = (mutant.case(), mutant.original.body) else { return };
    let hips =
        |case: &Case, body: &Body| Vec3::from(case.player([body.hips()]).at(0.0)[body.hips()].translation);
    let Ok(Some(theirs)) = visit(&case, |other| other.stand.transform_point3(hips(other.case, other.body)))
    else {
        return;
    };
    let (way, apart) = (theirs - hips(&case, body)).reject_from(body.up).normalize_and_length();
    let metre = 100.0 * body.cm();
    mutant.shift(|_| way * metres(apart / metre) * metre);
}
