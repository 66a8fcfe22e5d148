//! Generated capes, through the public jobs, measured on the skin of the written file.

use std::path::Path;

use glam::{Affine3A, Vec3};

use crate::formats::{Detail, gltf};
use crate::jobs::load::Asset;
use crate::rig::map::{Overrides, detect};
use crate::rig::skinning::Points;
use crate::rig::{Character, Clip, Mesh, Node, Role, Sampler, Side, Skeleton, Transform};
use crate::samples::{Cape, Knight, Move, actor, combat, disguise};
use crate::{AddOptions, Checks, SecondaryMotion, SecondaryOptions};

fn squire() -> Character {
    Knight::squire().build().character
}

/// The cape as a mesh of its own under the chest, with its node at the floor.
fn with_rigid_cape() -> Character {
    let sample = Knight { cape: Some(Cape { joints: 1 }), ..Knight::squire() }.build();
    let (mut character, whole) =
        (Knight { cape: None, ..Knight::squire() }.build().character, &sample.character.meshes[0]);
    let (first, chest) = (character.meshes[0].positions.len(), sample.roles[&Role::Chest]);
    let mut nodes = character.skeleton.nodes.clone();
    let rest =
        Transform::from_matrix(&character.skeleton.world(&character.skeleton.rest_pose())[chest].inverse());
    nodes.push(Node { name: "cape_0".into(), parent: Some(chest), rest, is_joint: false });
    let own = whole.triangles.iter().filter(|corners| corners[0] as usize >= first);
    character.meshes.push(Mesh {
        node: nodes.len() - 1,
        positions: whole.positions[first..].to_vec(),
        triangles: own.map(|corners| corners.map(|corner| corner - first as u32)).collect(),
        ..Mesh::default()
    });
    character.skeleton = Skeleton::new(nodes).unwrap();
    character
}

struct Made {
    character: Character,
    clip: Clip,
    checks: Checks,
    bytes: Vec<u8>,
}

fn add(glb: &[u8], motion: &str, secondary: SecondaryOptions) -> Made {
    let dir = tempfile::tempdir().unwrap();
    let [hero, moves, out] = ["hero.glb", "moves.glb", "out.glb"].map(|name| dir.path().join(name));
    let clips: Vec<_> = combat().into_iter().chain([Move::Run.clip(), Move::Idle.clip()]).collect();
    std::fs::write(&hero, glb).unwrap();
    std::fs::write(&moves, gltf::write_glb(&actor().character, &clips).unwrap()).unwrap();
    let options = AddOptions { secondary, ..AddOptions::default() };
    let checks =
        crate::add(hero, &[format!("{}::{motion}", moves.display())], &out, &options).unwrap().checks;
    let bytes = std::fs::read(out).unwrap();
    let asset = Asset::from_bytes(Path::new("out.glb"), bytes.clone(), Detail::Shape).unwrap();
    Made { clip: asset.clips().unwrap()[0].clone(), character: asset.character, checks, bytes }
}

fn made(character: &Character, motion: &str, secondary: SecondaryMotion) -> Made {
    add(
        &gltf::write_glb(character, &[]).unwrap(),
        motion,
        SecondaryOptions { motion: secondary, ..Default::default() },
    )
}

impl Made {
    fn is_cape(&self, node: usize) -> bool {
        self.character.skeleton.nodes[node].name.starts_with("cape")
    }

    /// Per frame, the nodes' matrices and the cape's vertices.
    fn frames(&self) -> Vec<(Vec<Affine3A>, Vec<Vec3>)> {
        let (character, mut cape) = (&self.character, Points::default());
        for mesh in &character.meshes {
            let own =
                (0..mesh.positions.len()).filter(|&vertex| self.is_cape(character.owner(mesh, vertex).0));
            own.for_each(|vertex| cape.push_vertex(character, mesh, vertex));
        }
        let (mut pose, mut sampler) = (character.skeleton.rest_pose(), Sampler::new(&self.clip));
        let frame = |step: usize| {
            sampler.sample(self.clip.duration() * step as f32 / 60.0, &mut pose);
            let world = character.skeleton.world(&pose);
            let points = cape.posed(&world).map(Vec3::from).collect();
            (world, points)
        };
        (0..=60).map(frame).collect()
    }

    fn lowest(&self) -> f32 {
        self.frames().iter().flat_map(|(_, cape)| cape).map(|point| point.y).fold(f32::MAX, f32::min)
    }

    /// The least distance from the cape to the bone of a shin, whose flesh is 6 cm thick.
    fn nearest_shin(&self) -> f32 {
        let body = detect(&self.character, &[], &Overrides::default()).unwrap();
        let mut nearest = f32::MAX;
        for ((world, cape), side) in
            self.frames().iter().flat_map(|frame| Side::BOTH.map(|side| (frame, side)))
        {
            let [knee, ankle] = [Role::LowerLeg(side), Role::Foot(side)]
                .map(|role| Vec3::from(world[body.roles[&role]].translation));
            for &point in cape {
                let along = (point - knee).dot(ankle - knee) / knee.distance_squared(ankle);
                nearest = nearest.min(point.distance(knee.lerp(ankle, along.clamp(0.0, 1.0))));
            }
        }
        nearest
    }

    /// The mean of how far the cape's lowest end is behind its place on the chest.
    fn trail(&self) -> f32 {
        let chest = detect(&self.character, &[], &Overrides::default()).unwrap().roles[&Role::Chest];
        let hem = |(world, cape): &(Vec<Affine3A>, Vec<Vec3>)| {
            world[chest].inverse().transform_point3(cape[cape.len() - 1]).z
        };
        -self.frames().iter().map(hem).sum::<f32>() / 61.0
    }

    fn moves_cape(&self) -> bool {
        self.clip.channels.iter().any(|channel| self.is_cape(channel.node) && channel.times.len() > 2)
    }

    #[track_caller]
    fn assert_passes(&self) {
        let failed: Vec<_> = self.checks.checks.iter().filter(|check| check.worst.blocks()).collect();
        assert!(failed.is_empty(), "{failed:?}");
    }
}

#[test]
fn a_cape_gives_way_to_running_legs_and_its_loop_closes() {
    let [stiff, giving] =
        [SecondaryMotion::Off, SecondaryMotion::GiveWay].map(|how| made(&squire(), "run", how));
    assert!(stiff.nearest_shin() < 0.03 && !stiff.moves_cape(), "{}", stiff.nearest_shin());
    assert!(giving.nearest_shin() > 0.05, "{}", giving.nearest_shin());
    giving.assert_passes();
    let frames = giving.frames();
    let (first, last) = (&frames[0].1, &frames[60].1);
    assert!(first.iter().zip(last).all(|(a, b)| (b - a).distance(last[0] - first[0]) < 0.002));
    assert!(giving.bytes == made(&squire(), "run", SecondaryMotion::GiveWay).bytes);
}

#[test]
fn by_default_a_cape_that_nothing_touches_stays_as_it_was_modelled() {
    assert!(!made(&squire(), "idle", SecondaryMotion::default()).moves_cape());
    assert!(made(&squire(), "idle", SecondaryMotion::Swing).moves_cape());
}

#[test]
fn a_swinging_cape_trails_the_more_the_limper_it_is() {
    let glb = gltf::write_glb(&squire(), &[]).unwrap();
    let [limp, stiff, off] = [0.2, 0.8, 1.0].map(|stiffness| {
        let stiffness = [("cape_*".to_owned(), stiffness)].into();
        add(&glb, "run", SecondaryOptions { motion: SecondaryMotion::Swing, stiffness })
    });
    limp.assert_passes();
    assert!(limp.trail() > stiff.trail() + 0.03 && !off.moves_cape(), "{} {}", limp.trail(), stiff.trail());
}

#[test]
fn a_vrm_sets_its_own_stiffness() {
    let (character, glb) = (squire(), gltf::write_glb(&squire(), &[]).unwrap());
    let top = character.skeleton.nodes.iter().position(|node| node.name == "cape_0").unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let [limp, stiff] = [0.1, 8.0].map(|stiffness| {
        let mut json: serde_json::Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
        let joints = serde_json::json!([{ "node": top, "stiffness": stiffness, "dragForce": 0.4 }]);
        json["extensions"] = serde_json::json!({ "VRMC_springBone": { "springs": [{ "joints": joints }] } });
        let text = format!("{:1$}", json.to_string(), json.to_string().len().next_multiple_of(4));
        let [whole, own] =
            [glb.len() - length + text.len(), text.len()].map(|size| (size as u32).to_le_bytes());
        let vrm = [&glb[..8], &whole, &own, b"JSON", text.as_bytes(), &glb[20 + length..]].concat();
        add(&vrm, "run", SecondaryOptions { motion: SecondaryMotion::Swing, ..Default::default() }).trail()
    });
    assert!(limp > stiff + 0.03, "{limp} {stiff}");
}

#[test]
fn capes_of_joints_and_rigid_ones_stay_out_of_the_floor_in_a_fall() {
    for character in [squire(), with_rigid_cape()] {
        assert!(made(&character, "death-back", SecondaryMotion::Off).lowest() < -0.02);
        for how in [SecondaryMotion::GiveWay, SecondaryMotion::Swing] {
            let fall = made(&character, "death-back", how);
            assert!(fall.lowest() > -0.01, "{how:?}: {}", fall.lowest());
            fall.assert_passes();
        }
    }
}

#[test]
fn units_and_the_axes_of_joints_do_not_matter() {
    let mut character = squire();
    disguise::reroll(&mut character, &mut [], 3);
    disguise::rescale(&mut character, &mut [], 100.0);
    let [plain, disguised] =
        [&squire(), &character].map(|own| made(own, "run", SecondaryMotion::GiveWay).nearest_shin());
    assert!((disguised / 100.0 - plain).abs() < 0.01, "{plain} {disguised}");
}

#[test]
fn a_spare_joint_that_carries_the_skull_does_not_dangle() {
    let sample = Knight::default().build();
    let (mut character, head) = (sample.character, sample.roles[&Role::Head]);
    let mut nodes = character.skeleton.nodes.clone();
    nodes.push(Node {
        name: "cape".into(),
        parent: Some(head),
        rest: Transform::at(Vec3::Y * 0.1),
        is_joint: true,
    });
    character.skeleton = Skeleton::new(nodes).unwrap();
    let (leaf, skin) = (character.skeleton.len() - 1, &mut character.skins[0]);
    skin.inverse_binds.push(character.skeleton.world(&character.skeleton.rest_pose())[leaf].inverse());
    skin.joints.push(leaf);
    let (mesh, place) = (&mut character.meshes[0], -skin.inverse_binds[head].translation.y);
    for (point, pulls) in mesh.positions.iter().zip(mesh.influences.chunks_mut(2)) {
        if pulls[0].joint as usize == head && point.y > place + 0.05 {
            pulls[0].joint = skin.joints.len() as u32 - 1;
        }
    }
    assert_eq!(detect(&character, &[], &Overrides::default()).unwrap().roles[&Role::Head], head);
    assert!(!made(&character, "run", SecondaryMotion::Swing).moves_cape());
}
