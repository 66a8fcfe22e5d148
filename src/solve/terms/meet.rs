//! Two points keep the offset that the source gives them, as hands do in a clap or on one hilt. Or one
//! follows a point of another character.

use glam::Vec3;

use super::Sample;
use crate::solve::Term;
use crate::solve::rows::Rows;

/// Points that start farther apart than this (m) pull less and less, since they cannot meet round a big head.
const FAR: f32 = 0.17;

pub(super) fn rows(sample: &Sample, rows: &mut Rows) {
    let (rig, frame) = (sample.model().rig, sample.frame);
    for reach in sample.window.goals.reaches.iter().filter(|reach| reach.weights[frame] >= 0.01) {
        let (joint, point) = reach.point;
        let point = rig.carry(&sample.now.pose, rig.joints[joint].node, point);
        for axis in Vec3::AXES {
            rows.point(sample.freedoms(), sample.now, joint, point.into(), axis);
            rows.zero((point - reach.path[frame]).dot(axis), sample.stage.meet / reach.weights[frame]);
        }
    }
    let Some(meeting) = &sample.window.goals.meeting else { return };
    let weight = meeting.weights[frame];
    if weight < 0.01 {
        return;
    }
    let points =
        |pose| meeting.points.map(|(joint, point)| (joint, rig.carry(pose, rig.joints[joint].node, point)));
    let ([a, b], acted) = (points(&sample.now.pose), points(&sample.window.base[sample.frame]));
    let [error, first] = [a.1 - b.1, acted[0].1 - acted[1].1].map(|way| way - meeting.offsets[sample.frame]);
    rows.miss(Term::Meet, rig.joints[a.0].node, error.length() * weight.floor());
    let tolerance = sample.stage.meet * (1.0 + (first.length() / FAR).powi(4)) / weight;
    for axis in Vec3::AXES {
        rows.point(sample.freedoms(), sample.now, a.0, a.1.into(), axis);
        rows.point(sample.freedoms(), sample.now, b.0, b.1.into(), -axis);
        rows.zero(error.dot(axis), tolerance);
    }
}
