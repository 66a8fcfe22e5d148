//! Plays a contact clip's keys on the real meshes, and measures all that its checks need.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use parry3d::math::Pose;

use crate::checks::partner::{self, Other};
use crate::checks::{Case, Figure, Finding};
use crate::measure::anatomy::Limb;
use crate::measure::timeline::Timeline;
use crate::motion::contact::collision_mesh::{CROSSING, CollisionMesh};
use crate::motion::contact::record::{ContactPart, Record, SECTION, VERSION};
use crate::motion::contact::regions::{HEAD, Patch, TRUNK};
use crate::rig::props::{self, Prop};
use crate::rig::rotations::{angle_about, angle_between, rotation_of};
use crate::rig::skinning::bounds;
use crate::rig::{Body, Role, Side};

/// A gap is measured up to this far (m) past the clearance.
const FAR: f32 = 0.05;
/// And up to this far where only a crossing is looked for.
const SLACK: f32 = 0.003;
/// The two points are together within this distance (m), and have landed within this of their nearest.
const TOGETHER: f32 = 0.02;
const LANDED: f32 = 0.001;

/// Lengths are in centimetres of a 1.8 m character.
#[derive(Default)]
pub(super) struct Replay {
    /// `None` for a rig without the arm's joints.
    pub shortfall: Option<Figure>,
    pub error: Figure,
    /// How many samples cross. `None` for a grip.
    pub through_target: Option<Figure>,
    pub through_body: Figure,
    /// `None` unless both feet stay down.
    pub drift: Option<Figure>,
    /// Degrees by which a shield looks aside. `None` unless it is to face a way.
    pub aside: Option<Figure>,
    /// When each contact starts, by the geometry.
    pub landings: Vec<f32>,
}

struct Props(Vec<Prop>);

/// A surface as it is at the first contact, in metres of a 1.8 m character, which then rides on its node.
struct Piece {
    solid: CollisionMesh,
    /// 0 for the striker's character, and 1 for the target's.
    actor: usize,
    node: Option<usize>,
    /// From the first contact's pose into the node's space.
    back: Affine3A,
    /// Metres per unit of the file.
    scale: f32,
}

/// The clip's record, or what a check says for lack of one.
pub(super) fn record(case: &Case) -> Result<Record, Finding> {
    let section = case.section(SECTION).ok_or(Finding::NotApplicable("it is no contact move"))?;
    if let Some(later) = section["version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(Finding::Unevaluated(format!(
            "its contact is stored as version {later}: update clipwright"
        )));
    }
    let record = serde_json::from_value::<Record>(section.clone()).map_err(|error| error.to_string());
    record
        .and_then(
            |record| if record.spans.is_empty() { Err("it lists no contact".to_owned()) } else { Ok(record) },
        )
        .map_err(|why| Finding::Unevaluated(format!("its stored contact is damaged: {why}")))
}

impl Replay {
    /// Reads one figure, which `None` says does not apply, for the reason given.
    pub fn read(
        case: &Case,
        why_not: &'static str,
        figure: impl FnOnce(&Replay) -> Option<Figure>,
    ) -> Finding {
        let replay: Arc<Result<Self, Finding>> = match record(case) {
            Ok(record) => case.shared(|| {
                let paired = partner::visit(case, |other| Self::new(case, &record, Some(other)))?;
                paired.unwrap_or_else(|| Self::new(case, &record, None))
            }),
            Err(finding) => return finding,
        };
        match &*replay {
            Ok(replay) => figure(replay).map_or(Finding::NotApplicable(why_not), Finding::from),
            Err(finding) => finding.clone(),
        }
    }

    /// With a partner, the target is that one's.
    fn new(case: &Case, record: &Record, other: Option<&Other>) -> Result<Self, Finding> {
        let (character, body) =
            (case.character, case.body.ok_or(Finding::NotApplicable("the rig is no biped"))?);
        let (theirs, their_body) = other.map_or((case, body), |other| (other.case, other.body));
        let props = case.subject.shared(|| Props(props::find(character, Some(body))));
        let their_props = theirs.subject.shared(|| Props(props::find(theirs.character, Some(their_body))));
        let apart = record.target.part.prop(theirs.character, &their_props.0);
        let flesh =
            super::zones::regions(character, body, case.ignored, &props.0, apart.filter(|_| other.is_none()));
        let their_flesh = other.map(|_| {
            super::zones::regions(theirs.character, their_body, theirs.ignored, &their_props.0, apart)
        });
        let mut player = case.player(0..character.skeleton.len());
        let mut their_player =
            other.map(|other| theirs.player(0..theirs.character.skeleton.len()).in_space(other.stand));
        let (start, scale) = (record.spans[0][0], 0.01 / body.cm());
        let world = player.at(start);
        let worlds = [world, their_player.as_mut().map_or(world, |player| player.at(start))];
        let piece = |actor: usize, (patch, node): (Patch, usize)| {
            let solid = patch.solid(worlds[actor], &Affine3A::from_scale(Vec3::splat(scale)))?;
            Some(Piece { solid, actor, node: Some(node), back: worlds[actor][node].inverse(), scale })
        };
        let striker =
            record.striker.part.locate(character, body, &flesh, &props.0).and_then(|found| piece(0, found));
        let target = match record.target.part {
            ContactPart::Fixed { centre, normal, half } => {
                CollisionMesh::plate(centre * scale, normal, half * scale).map(|solid| Piece {
                    solid,
                    actor: 1,
                    node: None,
                    back: Affine3A::IDENTITY,
                    scale,
                })
            }
            ref part => part
                .locate(theirs.character, their_body, their_flesh.as_ref().unwrap_or(&flesh), &their_props.0)
                .and_then(|found| piece(1, found)),
        };
        // As when the clip was copied to a character without the props, or to a file without meshes.
        let lacking = Finding::NotApplicable("this character lacks the striker or the target");
        let (striker, target) = striker.zip(target).ok_or(lacking)?;
        let zones =
            TRUNK.iter().chain(&HEAD).filter_map(|&role| piece(0, (flesh.patch(&[role]), body.joint(role)?)));
        let zones: Vec<_> = zones.collect();
        let swung = [(&striker, record.clearance_cm.is_some()), (&target, record.both_arms)];
        let shield = if other.is_some() { record.striker.part.prop(character, &props.0) } else { apart };

        let mut replay = Self::default();
        let mut through_target = Figure::default();
        let (mut drift, mut stance, mut apart) = (Figure::default(), None, Vec::new());
        let at = striker.node.unwrap_or(body.hips());
        // Where the striker was last found clear of the target, and by how much. It cannot cross before it has moved so far.
        let (mut clear, (low, high)) = (None::<(Pose, f32)>, bounds(striker.solid.points().iter().copied()));
        // Likewise where it last touched. The gap grows by no more than it moves, which narrows the search.
        let mut touched = None::<(Pose, f32)>;
        let (centre, radius) = (low.midpoint(high), 0.5 * low.distance(high));
        for (time, is_frame) in times(case, record) {
            let world = player.at(time);
            let worlds = [world, their_player.as_mut().map_or(world, |player| player.at(time))];
            let points = [(&striker, &record.striker), (&target, &record.target)].map(|(piece, mark)| {
                piece.node.map_or(mark.point, |node| worlds[piece.actor][node].transform_point3(mark.point))
            });
            apart.push((time, points[0].distance(points[1]) * scale));
            let touches = record.spans.iter().any(|&[start, end]| (start..=end).contains(&time));
            let pose = target.pose(worlds).inv_mul(&striker.pose(worlds));
            let moved = |from: Pose| {
                from.transform_point(centre).distance(pose.transform_point(centre))
                    + radius * angle_between(from.rotation, pose.rotation)
            };
            if record.clearance_cm.is_some() && clear.is_none_or(|(from, gap)| moved(from) > gap - CROSSING) {
                let gap = target.gap(&striker, worlds, SLACK);
                clear = Some((pose, gap)).filter(|_| gap >= CROSSING);
                if gap < CROSSING {
                    count(&mut through_target, time, at);
                }
            }
            if !is_frame {
                continue;
            }
            if touches {
                let gap = record.clearance_cm.map(|cm| {
                    let most = touched.map_or(f32::MAX, |(from, gap)| gap + moved(from) + SLACK);
                    let gap = target.gap(&striker, worlds, most.min(0.01 * cm + FAR));
                    touched = Some((pose, gap));
                    (100.0 * gap - cm).abs()
                });
                replay.error.raise(
                    gap.unwrap_or(0.0).max(points[0].distance(points[1]) / body.cm()),
                    time,
                    at,
                );
                if let Some((shield, wish)) = shield.zip(record.facing) {
                    let wanted = body.left() * wish.x + body.forward * wish.z;
                    // A shield that is to look up or down has no side to look to.
                    let aside =
                        angle_about(body.up, wanted, shield.face_normal(body, world)).abs() * wanted.length();
                    replay.aside.get_or_insert_default().raise(aside.to_degrees(), time, shield.joint);
                }
                if let Some((short, wrist)) = shortfall(body, record.side, world, points[1] - points[0]) {
                    replay.shortfall.get_or_insert_default().raise(short, time, wrist);
                }
            }
            let mut pairs = swung
                .iter()
                .filter(|(_, counts)| *counts)
                .flat_map(|(piece, _)| zones.iter().map(move |zone| (piece, zone)));
            let crossed = record
                .is_posed(time)
                .then(|| pairs.find(|(piece, zone)| zone.gap(piece, worlds, 2.0 * CROSSING) < CROSSING));
            if let Some((_, zone)) = crossed.flatten() {
                count(&mut replay.through_body, time, zone.node.unwrap_or(at));
            }
            let feet = Side::BOTH
                .map(|side| body.joint(Role::Foot(side)).map(|foot| (foot, world[foot].translation)));
            for (foot, first) in feet.iter().flatten().zip(stance.get_or_insert(feet).iter().flatten()) {
                drift.raise(foot.1.distance(first.1) / body.cm(), time, foot.0);
            }
        }
        let runs = apart.split(|&(_, distance)| distance > TOGETHER).filter_map(|run| {
            let nearest = run.iter().map(|&(_, distance)| distance).reduce(f32::min)?;
            run.iter().find(|&&(_, distance)| distance <= nearest + LANDED).map(|&(time, _)| time)
        });
        replay.landings = runs.collect();
        replay.through_target = record.clearance_cm.map(|_| through_target);
        replay.drift = record.standing.then_some(drift);
        Ok(replay)
    }
}

impl Piece {
    fn pose(&self, worlds: [&[Affine3A]; 2]) -> Pose {
        let moved = self.node.map_or(Affine3A::IDENTITY, |node| worlds[self.actor][node] * self.back);
        Pose::from_parts(Vec3::from(moved.translation) * self.scale, rotation_of(moved.matrix3))
    }

    fn gap(&self, other: &Piece, worlds: [&[Affine3A]; 2], within: f32) -> f32 {
        self.solid.gap(&other.solid, &self.pose(worlds).inv_mul(&other.pose(worlds)), within)
    }
}

/// Seconds at 240 Hz, since a blade can cross between keys. The contacts' ends and 60 Hz are marked for the slower tests.
fn times(case: &Case, record: &Record) -> Vec<(f32, bool)> {
    let timeline = Timeline::new(case.clip.duration(), 4);
    let ends = record.spans.as_flattened().iter().map(|&time| (time, true));
    let mut times: Vec<_> =
        ends.chain(timeline.frames().map(|frame| (timeline.time(frame), frame % 4 == 0))).collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times.dedup_by_key(|(time, _)| *time);
    times
}

/// Counts a sample, and keeps the place of the first.
fn count(figure: &mut Figure, time: f32, node: usize) {
    figure.value += 1.0;
    figure.time_s.get_or_insert(time);
    figure.node.get_or_insert(node);
}

/// By how much the straight arm could not move its hand by `missing`, and the wrist's node.
fn shortfall(body: &Body, side: Side, world: &[Affine3A], missing: Vec3) -> Option<(f32, usize)> {
    let [shoulder, elbow, wrist] = Limb::arm(side).roles.map(|role| body.joint(role));
    let [a, b, c] = [shoulder?, elbow?, wrist?].map(|node| Vec3::from(world[node].translation));
    Some(((a.distance(c + missing) - a.distance(b) - b.distance(c)).max(0.0) / body.cm(), wrist?))
}
