use super::{Target, perform_on};
use crate::GaitName;
use crate::measure::canonical::CanonicalMotion;
use crate::rig::{Bone, Leg, Property, Role, Side};
use crate::samples::{Sample, beast, disguise};

fn gait(source: &Sample, name: &str) -> CanonicalMotion {
    perform_on(&source.character, beast::gaits(source).iter().find(|clip| clip.name == name).unwrap())
}

#[test]
fn a_hounds_gaits_are_planted_on_a_horse_and_keep_their_names() {
    let (hound, horse) = (beast::hound(), Target::new(beast::horse().character));
    for (name, wanted) in [("walk", GaitName::Walk), ("trot", GaitName::Trot), ("gallop", GaitName::Gallop)] {
        let clip = horse.planted(&gait(&hound, name));
        horse.assert_planted(&clip);
        let facts = clip.facts.unwrap();
        assert_eq!((facts.gait_name, facts.footfalls.len()), (Some(wanted), 4));
    }
}

#[test]
fn two_legs_and_six_are_planted_too() {
    for build in [beast::raptor, beast::beetle] {
        let target = Target::new(build().character);
        let clip = target.planted(&gait(&build(), "walk"));
        target.assert_planted(&clip);
        assert_eq!(clip.facts.unwrap().footfalls.len(), target.body.plan.legs().count());
    }
}

#[test]
fn feet_that_slide_in_the_source_are_found_and_held() {
    let (hound, horse) = (beast::hound(), Target::new(beast::horse().character));
    let mut walk = beast::gaits(&hound).swap_remove(1);
    // The whole body surges four times a cycle, so that no foot keeps to the ground's speed.
    let hips = walk.channels.iter_mut().find(|channel| channel.property == Property::Translation).unwrap();
    let cycle = hips.times[hips.times.len() - 1];
    for (place, time) in hips.values.chunks_mut(3).zip(hips.times.iter()) {
        place[2] += 0.012 * (4.0 * std::f32::consts::TAU * time / cycle).sin();
    }
    let sloppy = perform_on(&hound.character, &walk);
    assert!(horse.footing(&horse.unplanted(&sloppy))[2] > 20.0);
    let clip = horse.planted(&sloppy);
    horse.assert_planted(&clip);
    assert_eq!(clip.facts.unwrap().footfalls.len(), 4);
}

#[test]
fn a_horses_front_knee_folds_its_own_way_though_the_hound_has_none() {
    let horse = Target::new(beast::horse().character);
    let (clip, leg) = (horse.planted(&gait(&beast::hound(), "trot")), Leg { pair: 1, side: Side::Left });
    let ahead = |time: f32| {
        let [elbow, knee, foot] =
            [Bone::Lower, Bone::Cannon, Bone::Foot].map(|bone| horse.place(&clip, time, leg.role(bone)));
        (knee - elbow).reject_from(foot - elbow).z
    };
    let all: Vec<_> = (0..20).map(|step| ahead(clip.duration() * step as f32 / 20.0)).collect();
    assert!(all.iter().all(|&cm| cm > -0.5) && all.iter().any(|&cm| cm > 8.0), "{all:?}");
}

#[test]
fn how_either_creature_is_stored_changes_nothing() {
    let (mut hound, mut horse) = (beast::hound(), beast::horse().character);
    let (plain, gallop) = (Target::new(horse.clone()), gait(&hound, "gallop"));
    let mut clips = beast::gaits(&hound);
    disguise::all(&mut hound.character, &mut clips, 3);
    disguise::all(&mut horse, &mut [], 4);
    let (other, disguised) = (Target::new(horse), perform_on(&hound.character, &clips[3]));
    let (wanted, got) = (plain.unplanted(&gallop), other.unplanted(&disguised));
    for role in plain.body.plan.legs().map(Leg::foot).chain([Role::Head, Role::Tail]) {
        for time in [0.0, 0.13, 0.3, 0.42] {
            assert!(
                plain.place(&wanted, time, role).distance(other.place(&got, time, role)) < 0.01,
                "{role}"
            );
        }
    }
    // The solver stops once the feet hold, and rounding decides where that is.
    let (wanted, got) = (plain.planted(&gallop), other.planted(&disguised));
    other.assert_planted(&got);
    let [wanted, got] = [wanted, got].map(|clip| clip.facts.map(|facts| (facts.footfalls, facts.stride_m)));
    assert_eq!(got, wanted);
}

#[test]
fn a_cycle_whose_last_frame_is_stale_is_closed() {
    let hound = beast::hound();
    let mut gallop = beast::gaits(&hound).swap_remove(3);
    for channel in &mut gallop.channels {
        let (width, end) = (channel.width(), channel.values.len());
        let stale =
            channel.times.partition_point(|&time| time < channel.times[channel.times.len() - 1] - 0.034);
        (width * (stale + 1)..end).for_each(|at| channel.values[at] = channel.values[at - width]);
    }
    let mut motion = perform_on(&hound.character, &gallop);
    assert!(motion.seam().is_some());
    motion.close_loop();
    let (steps, dt) = (motion.timeline.steps, motion.timeline.dt());
    let feet = || motion.plan.legs().map(|leg| &motion.track(leg.foot()).positions);
    let pace =
        |frame: usize| feet().map(|places| places[frame].distance(places[frame - 1]) / dt).sum::<f32>();
    let slowest = (1..=steps).map(pace).fold(f32::MAX, f32::min);
    assert!(slowest > 0.2 * pace(1), "{slowest} against {}", pace(1));
}
