//! A rider on his mount, each on its real triangles.

use glam::Vec3;

use super::mesh::Zone;
use super::partner::{EVERY, FAR, Skin, near, with_partner};
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant};
use crate::rig::ride::Ride;

pub(super) const SEAT: Check = Check {
    id: "ride-seat",
    unit: "cm",
    limit: Limit::AtMost(1.0),
    blame: Blame::Ours,
    measure: Measure::Clip(|case| mounted(case, seat)),
    advice: "seat the rider again on the mount's clips as they are now",
    fault: Fault { name: "a rider 5 cm above the seat", plant: |mutant| shift(mutant, Vec3::Y * 5.0) },
    more_faults: &[],
};

pub(super) const LEGS: Check = Check {
    id: "ride-legs",
    limit: Limit::AtMost(2.0),
    measure: Measure::Clip(|case| mounted(case, legs)),
    advice: "the legs cannot go round this body; make the mount smaller, move the seat, or leave that clip out",
    fault: Fault {
        name: "a rider with a leg in the mount",
        plant: |mutant| shift(mutant, Vec3::new(18.0, -15.0, 0.0)),
    },
    ..SEAT
};

fn mounted(case: &Case, measure: fn(&Case, &Ride, [Skin; 2]) -> Finding) -> Finding {
    match Ride::of(case.clip) {
        None => Finding::NotApplicable("it rides nothing"),
        Some(Err(why)) => Finding::Unevaluated(why),
        Some(Ok(ride)) => {
            with_partner(case, |case, _, skins| measure(case, &ride, skins)).unwrap_or_else(|finding| finding)
        }
    }
}

fn looks(case: &Case) -> impl Iterator<Item = f32> {
    (0..=(2.0 * case.clip.duration() / EVERY) as usize).map(|look| 0.5 * look as f32 * EVERY)
}

/// How far the rider gets from his place on the mount's skin, or his own skin from the mount's.
fn seat(case: &Case, ride: &Ride, mut skins: [Skin; 2]) -> Finding {
    let ([own, theirs], mut figure) = (skins.each_ref().map(|skin| skin.mesh), case.figure(&SEAT));
    let fits = |(anchor, nodes): (&crate::rig::ride::Anchor, usize)| {
        !anchor.joints.is_empty() && anchor.joints.iter().all(|pull| pull.node < nodes)
    };
    if ![(&ride.hips, own.bind.len()), (&ride.seat, theirs.bind.len())].into_iter().all(fits) {
        return Finding::Unevaluated("its stored seat is on joints that these two do not have".to_owned());
    }
    let sits = |corners: &[u32; 3]| {
        matches!(own.zones[corners[0] as usize], Zone::Trunk | Zone::Thigh(_))
            && !own.worn[corners[0] as usize]
    };
    let lap: Vec<_> = own.triangles.iter().copied().filter(sits).collect();
    for (look, time) in looks(case).enumerate() {
        let [rider, mount] = &mut skins;
        let mut apart =
            ride.hips.position(rider.player.at(time)).distance(ride.seat.position(mount.player.at(time)));
        if look % 4 == 0 {
            skins.iter_mut().for_each(|skin| skin.pose(time));
            let solids = near(&skins, [&lap, &theirs.triangles], FAR);
            apart =
                apart.max(solids.map_or(FAR, |([lap, back], _)| back.gap(&lap, &Default::default(), FAR)));
        }
        figure.raise(100.0 * apart, time, ride.hips.joints[0].node);
    }
    figure.into()
}

/// How deep any vertex of a leg is in the mount.
fn legs(case: &Case, _: &Ride, mut skins: [Skin; 2]) -> Finding {
    let (own, mut figure) = (skins[0].mesh, case.figure(&LEGS));
    let points: Vec<_> = (0..own.zones.len()).filter(|&point| own.zones[point].leg().is_some()).collect();
    for time in looks(case).step_by(2) {
        skins.iter_mut().for_each(|skin| skin.pose(time));
        let Some(mount) = skins[1].solid(&skins[1].mesh.triangles) else { continue };
        for &point in points.iter().step_by(points.len().div_ceil(1500).max(1)) {
            let place = skins[0].points[point];
            if mount.encloses(place) {
                figure.raise(100.0 * mount.distance(place), time, own.owner(point as u32));
            }
        }
    }
    figure.into()
}

/// By centimetres to the rider's left, up and forward.
fn shift(mutant: &mut Mutant, by: Vec3) {
    if let Some(body) = mutant.original.body {
        mutant.shift(|_| (body.left() * by.x + body.up * by.y + body.forward * by.z) * body.cm());
    }
}
