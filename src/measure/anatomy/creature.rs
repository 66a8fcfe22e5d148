//! A creature's segments. It has no standard pose: each is measured from the stance that it was bound in.

use glam::{Quat, Vec3};

use super::build::Builder;
use super::{BodyPart, Segment};
use crate::rig::rotations::arc;
use crate::rig::{Bone, Leg, Role, Side};

impl Builder<'_> {
    pub(super) fn creature(&mut self) {
        self.level_trunk();
        let (body, chest) = (self.body, self.body.joint(Role::Chest));
        if let Some(head) = body.joint(Role::Head).or(body.joint(Role::Neck)) {
            let mut neck = body.tree.between(chest.unwrap_or(body.hips()), head);
            neck.retain(|&joint| self.anatomy.segments.iter().all(|segment| segment.node != joint));
            neck.push(head);
            self.chain(BodyPart::Neck, neck[0], &neck, self.place(head));
        }
        body.plan.legs().for_each(|leg| self.folded_leg(leg));
        for (role, joints) in &body.appendages {
            let (first, last) = (self.anatomy.segments.len(), joints[joints.len() - 1]);
            let tip = self.far_end(last).unwrap_or(self.place(last));
            self.chain(|number| BodyPart::Appendage(*role, number), joints[0], joints, tip);
            // One artist binds a tail straight out and another hanging, so a tail goes by where it points.
            let align = arc(Vec3::NEG_Z, tip - self.place(joints[0]));
            let own = self.anatomy.segments[first..].iter_mut().filter(|_| *role == Role::Tail);
            own.for_each(|segment| segment.align = align);
        }
    }

    /// Each bone is placed by its middle, from the pelvis at 0 to the shoulders. The hips may be anywhere between the two.
    fn level_trunk(&mut self) {
        let (tree, hips) = (&self.body.tree, self.body.hips());
        let [left, right] = Side::BOTH.map(|side| self.body.roles[&Role::UpperLeg(side)]);
        let down_to = |end: Option<usize>| {
            let end = end.filter(|&end| end != hips && tree.is_under(end, hips));
            end.map_or(Vec::new(), |end| [tree.between(hips, end), vec![end]].concat())
        };
        let forward = down_to(self.body.joint(Role::Chest).or(self.body.joint(Role::Spine)));
        let mut backward = down_to(tree.lineage(left).find(|&node| tree.is_under(right, node)));
        backward.retain(|joint| !forward.contains(joint));
        let front = Leg { pair: self.body.plan.pairs() - 1, side: Side::Left }.role(Bone::Upper);
        let front =
            if self.body.plan.pairs() > 1 { self.body.joint(front) } else { self.body.joint(Role::Head) };
        let [from, to] = [left, front.unwrap_or(hips)].map(|joint| self.place(joint).z);
        let middles = |joints: &[usize], end: f32| -> Vec<f32> {
            let places: Vec<_> =
                [hips].iter().chain(joints).map(|&joint| self.place(joint).z).chain([end]).collect();
            places.windows(2).map(|bone| (bone[0].midpoint(bone[1]) - from) / (to - from).max(1e-3)).collect()
        };
        let (ahead, behind) = (middles(&forward, to), middles(&backward, from));
        self.push(BodyPart::Role(Role::Hips), hips, ahead[0]);
        let spine = backward.iter().zip(&behind[1..]).chain(forward.iter().zip(&ahead[1..]));
        spine
            .enumerate()
            .for_each(|(number, (&joint, &along))| self.push(BodyPart::Spine(number), joint, along));
    }

    fn folded_leg(&mut self, leg: Leg) {
        let joint = |bone: Bone| self.body.joint(leg.role(bone));
        let upper = self.body.roles[&leg.role(Bone::Upper)];
        let shin = joint(Bone::Cannon).or(joint(Bone::Lower)).unwrap_or(upper);
        let foot = joint(Bone::Foot).map(|foot| self.place(foot)).or_else(|| self.far_end(shin));
        let foot = foot.map_or(self.place(shin).with_y(0.0), |foot| foot.with_y(foot.y.max(0.0)));
        let stand_ins = [
            (Bone::Upper, None),
            (Bone::Lower, Some((upper, self.place(upper).midpoint(foot)))),
            (Bone::Cannon, None),
            (Bone::Foot, Some((shin, foot))),
            (
                Bone::Toes,
                Some((joint(Bone::Foot).unwrap_or(shin), foot.with_y(0.3 * foot.y) + 0.03 * Vec3::Z)),
            ),
        ];
        let segments = stand_ins.map(|(bone, stand_in)| {
            let (node, place) = joint(bone).map(|node| (node, self.place(node))).or(stand_in)?;
            let (part, real) = (BodyPart::Role(leg.role(bone)), joint(bone).is_some());
            Some(Segment { part, node, real, place, align: Quat::IDENTITY, along: 0.0, flex: 1.0 })
        });
        self.anatomy.segments.extend(segments.into_iter().flatten());
    }
}
