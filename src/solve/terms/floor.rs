//! Nothing is under the floor.

use glam::Vec3;

use super::Sample;
use crate::body::region::Kind;
use crate::rig::Bone;
use crate::solve::Term;
use crate::solve::rows::Rows;
use crate::solve::tuning::{FLOOR_ROOM, SINK};

/// The vertices of a region that were its lowest in earlier steps, the latest first. A face that lies flat would rock
/// from corner to corner if only the lowest were held.
pub(super) type Corners = [Option<u32>; 4];

/// A region against the floor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    /// The height that it must stay above.
    least: f32,
    /// Its lowest vertex and that one's height, if it is near the floor or should be.
    pub lowest: Option<(usize, f32)>,
}

pub(super) fn levels(sample: &Sample, levels: &mut Vec<Level>) {
    let (goals, regions) = (sample.window.goals, &sample.model().regions);
    let soles = regions.iter().filter(|region| region.zone.is_bone(Bone::Foot));
    let soles = soles.fold(f32::MAX, |low, sole| low.min(sole.level));
    // What the spline keeps clear then needs nothing frame by frame.
    let room = if sample.is_exact() { 0.0 } else { FLOOR_ROOM };
    levels.clear();
    levels.extend(regions.iter().map(|region| {
        // What was modelled lower than the soles stays so.
        let modelled = if region.kind == Kind::Held { room } else { room.min(region.level - soles) };
        let sink = if region.kind.yields() { SINK[0] * goals.settled[sample.frame] } else { 0.0 };
        Level { least: modelled - sink, lowest: None }
    }));
    for contact in &goals.contacts {
        let touch = contact.touches[sample.frame];
        for &region in &contact.regions {
            let level = &mut levels[region];
            if touch.weight > 0.0 {
                level.least = level.least.min(0.0);
                level.lowest = level
                    .lowest
                    .or_else(|| regions[region].surface.lowest(&sample.now.world, Vec3::Y, f32::MAX));
            } else if contact.is_foot {
                level.least = touch.height;
            }
        }
    }
    for (level, region) in
        levels.iter_mut().zip(regions).filter(|(level, region)| level.lowest.is_none() && !region.gives_way)
    {
        level.lowest =
            region.surface.lowest(&sample.now.world, Vec3::Y, level.least.max(0.0) + sample.stage.near);
    }
}

pub(super) fn rows(sample: &Sample, levels: &[Level], corners: &mut [Corners], rows: &mut Rows) {
    let (world, stage) = (&sample.now.world, sample.stage);
    for ((region, &Level { least, lowest }), corners) in
        sample.model().regions.iter().zip(levels).zip(corners)
    {
        let Some((lowest, level)) = lowest else { continue };
        let (surface, is_worn) = (&region.surface, region.kind.yields());
        rows.miss(if is_worn { Term::Sink } else { Term::Floor }, region.node, -level);
        if is_worn && level < 0.0 && !sample.is_exact() {
            rows.vertex(sample.body(), sample.now, (&surface.points, lowest), Vec3::Y);
            rows.positive(level, (SINK[1] * -level).sqrt().max(stage.floor));
        }
        if level > least + stage.near {
            continue;
        }
        let known =
            corners.iter().position(|&corner| corner == Some(lowest as u32)).unwrap_or(corners.len() - 1);
        corners[..=known].rotate_right(1);
        corners[0] = Some(lowest as u32);
        rows.vertex(sample.body(), sample.now, (&surface.points, lowest), Vec3::Y);
        rows.positive(level - least, stage.floor);
        for corner in corners[1..].iter().flatten().map(|&corner| corner as usize) {
            let slack = surface.points.position(corner, world).y - least;
            if slack < stage.near {
                rows.vertex(sample.body(), sample.now, (&surface.points, corner), Vec3::Y);
                rows.hint(slack, stage.floor);
            }
        }
    }
}
