//! Generated BVH files.

use super::*;
use crate::rig::Sampler;

/// Rotations come before positions on the root, and each joint has its own Euler order.
const HIERARCHY: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 5 5 5
  CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
  JOINT rig:Left Arm
  {
    OFFSET 1.5 0 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    JOINT Hand_End
    {
      OFFSET 2 0 0
      CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
      End Site
      {
        OFFSET 1 0 0
      }
    }
  }
}
";
const ROW: &str = "0 0 0 0.5 10 0 90 0 90 3 0 0 0 0 0";

fn file(declared: usize, rows: &[&str]) -> String {
    format!("{HIERARCHY}MOTION\nFrames: {declared}\nFrame Time: 0.04\n{}\n", rows.join("\n"))
}

fn clip(text: &str) -> Clip {
    read(text.as_bytes()).unwrap().1
}

fn cause(text: &str) -> String {
    read(text.as_bytes()).unwrap_err().cause().to_owned()
}

fn tip(text: &str) -> Vec3 {
    let (character, clip) = read(text.as_bytes()).unwrap();
    let mut pose = character.skeleton.rest_pose();
    Sampler::new(&clip).sample(0.0, &mut pose);
    character.skeleton.world(&pose)[3].translation.into()
}

#[test]
fn channels_apply_in_their_order_and_positions_replace_offsets() {
    // Z turns the arm's 3 + 1 units up, then X turns them forward.
    assert!(tip(&file(1, &[ROW])).abs_diff_eq(Vec3::new(2.0, 10.0, 4.0), 1e-5));
}

#[test]
fn position_channels_of_zero_keep_the_bone() {
    assert!(tip(&file(1, &[&ROW.replace(" 3 ", " 0 ")])).abs_diff_eq(Vec3::new(2.0, 10.0, 3.0), 1e-5));
}

#[test]
fn end_sites_are_nodes_but_not_joints() {
    let (character, _) = read(file(0, &[]).as_bytes()).unwrap();
    let nodes: Vec<_> = character.skeleton.nodes.iter().map(|node| (&*node.name, node.is_joint)).collect();
    assert_eq!(nodes, [("Hips", true), ("rig:Left Arm", true), ("Hand_End", true), ("Hand_End_end", false)]);
}

#[test]
fn the_rows_decide_when_the_count_is_one_off() {
    for declared in [2, 3, 4] {
        assert_eq!(clip(&file(declared, &[ROW; 3])).duration(), 0.08);
    }
    assert_eq!(cause(&file(5, &[ROW; 3])), "the file is cut short: it holds 3 of 5 frames");
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let clean = file(2, &[ROW; 2]);
    for variant in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \n\n"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.to_uppercase(),
        clean.to_lowercase(),
        clean.replace('.', ","),
        clean.replace("\n{", " {").replace("Frames: ", "Frames:"),
        clean.replace("90 3", "90\n3"),
        clean.trim_end().to_owned(),
        format!("\u{feff}# by me\n{clean}\x1a"),
    ] {
        assert_eq!(clip(&variant), clip(&clean), "{variant}");
    }
}

#[test]
fn a_damaged_row_is_named_by_its_line() {
    assert!(cause(&file(3, &[ROW, &ROW[2..], ROW])).starts_with("line 25 has 14 numbers"));
    assert!(cause(&file(2, &[ROW, &ROW.replace("10", "NaN")])).starts_with("line 25 has `NaN`"));
    assert!(cause(&file(2, &[ROW, &ROW.replace(' ', ",")])).starts_with("line 25 has `0,0,0,0.5"));
    assert!(cause(&file(2, &[ROW; 2]).replace("0.04", "0")).contains("seconds per frame"));
}

#[test]
fn a_file_cut_anywhere_is_refused_unless_only_its_last_frame_is_gone() {
    let text = file(4, &[ROW; 4]);
    for end in 0..text.len() {
        match read(&text.as_bytes()[..end]) {
            Ok((_, clip)) => assert!(clip.channels[0].times.len() >= 3, "{end}"),
            Err(error) => assert!(error.cause().contains("cut short"), "{end}: {error}"),
        }
    }
}

#[test]
fn huge_claims_are_refused() {
    assert!(cause(&file(usize::MAX, &[ROW])).contains("cut short"));
    assert!(cause(&format!("ROOT a {{{}", "JOINT b {".repeat(100_000))).contains("limit"));
}

#[test]
fn only_a_first_frame_that_the_motion_jumps_from_is_a_reference() {
    let row = |angle: f32| format!("0 0 {angle} 0 10 0 0 0 {angle} 2 0 0 0 0 0");
    let hints_and_frames = |angles: [f32; 5]| {
        let rows = angles.map(row);
        let (character, clip) = read(file(5, &rows.each_ref().map(String::as_str)).as_bytes()).unwrap();
        (character.pose_hints.len(), clip.channels[0].times.len(), clip.start())
    };
    assert_eq!(hints_and_frames([0.0, 70.0, 71.0, 72.0, 73.0]), (1, 4, 0.0));
    assert_eq!(hints_and_frames([0.0, 20.0, 40.0, 60.0, 80.0]), (0, 5, 0.0));
    assert_eq!(hints_and_frames([30.0, 70.0, 71.0, 72.0, 73.0]), (0, 5, 0.0));
}

#[test]
fn a_symmetric_first_frame_is_a_reference_although_its_angles_are_not_zero() {
    let arm = "JOINT arm { OFFSET 0 5 0 CHANNELS 1 Zrotation End Site { OFFSET 0 4 0 } }";
    let rows = "90 -90\n170 -120\n171 -121\n172 -122";
    let text = format!("ROOT hips {{ OFFSET 0 0 0 {arm} {arm} }} MOTION Frames: 4 Frame Time: 0.1\n{rows}");
    assert_eq!(read(text.as_bytes()).unwrap().0.pose_hints.len(), 1);
}

#[test]
fn keys_stay_in_one_hemisphere() {
    let rows = [179, -179, 178].map(|angle| format!("{angle} {}", &ROW[2..]));
    let clip = clip(&file(3, &rows.each_ref().map(String::as_str)));
    let keys: Vec<_> = clip.channels[1].values.chunks(4).map(Quat::from_slice).collect();
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.99));
}
