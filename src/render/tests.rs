use std::io::Cursor;

use glam::{Quat, Vec3};

use super::canvas::{Color, GROUND, INK, PAPER, SIDES};
use super::texture::Texture;
use super::*;
use crate::rig::map::{Overrides, detect};
use crate::rig::{Channel, Character, Clip, Interpolation, Property};
use crate::samples::{Knight, Move, actor, disguise};

fn pixels(picture: &Picture) -> Vec<Color> {
    let mut reader = png::Decoder::new(Cursor::new(&picture.bytes)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

fn count(picture: &Picture, is: impl Fn(Color) -> bool) -> usize {
    pixels(picture).into_iter().filter(|&color| is(color)).count()
}

fn red([r, g, b]: Color) -> bool {
    r > 170 && g < 30 && b < 30
}

fn tabard([r, g, b]: Color) -> bool {
    b > 110 && r < b / 3 && g < b / 5 * 3
}

/// The root goes from one place to another in a second.
fn glide(from: Vec3, to: Vec3) -> Clip {
    let values = [from.to_array(), to.to_array()].concat();
    let channel = Channel {
        node: 0,
        property: Property::Translation,
        interpolation: Interpolation::Linear,
        times: [0.0, 1.0].into(),
        values,
    };
    Clip { name: "glide".into(), channels: vec![channel], facts: None, ..Clip::default() }
}

fn small(moments: Moments) -> Layout {
    Layout { moments, size: 200, ..Layout::default() }
}

fn drawn(character: &Character, clip: &Clip, moments: Moments) -> Picture {
    let body = detect(character, &[], &Overrides::default()).unwrap();
    sheet(&[Strip::new(&Figure::new(character, Some(&body), &[]), clip)], &small(moments)).unwrap()
}

#[test]
fn only_what_is_under_the_floor_is_red() {
    let knight = Knight::default().build().character;
    let at = |y: f32| drawn(&knight, &glide(Vec3::Y * y, Vec3::Y * y), Moments::Even(1));
    let (standing, sunk) = (at(0.0), at(-0.08));
    assert_eq!((count(&standing, red), standing.sunk_cm[0]), (0, 0.0));
    assert!(count(&sunk, red) > 150 && (7.0..8.5).contains(&sunk.sunk_cm[0]), "{:?}", sunk.sunk_cm);
}

#[test]
fn a_travelling_body_fills_its_cells_as_a_standing_one_does() {
    let knight = Knight::default().build().character;
    let area = |to: Vec3| count(&drawn(&knight, &glide(Vec3::ZERO, to), Moments::Even(4)), tabard) as f32;
    let standing = area(Vec3::ZERO);
    assert!(standing > 4000.0);
    for to in [Vec3::new(20.0, 0.0, -35.0), Vec3::Y * 40.0] {
        assert!((area(to) / standing - 1.0).abs() < 0.15, "{to}");
    }
}

#[test]
fn axes_units_and_facing_do_not_change_the_picture() {
    let (mut knight, mut clips) = (Knight::default().build().character, [glide(Vec3::ZERO, Vec3::Z)]);
    let plain = pixels(&drawn(&knight, &clips[0], Moments::Even(2)));
    disguise::turn(&mut knight, &mut clips, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    disguise::rescale(&mut knight, &mut clips, 100.0);
    disguise::all(&mut knight, &mut clips, 3);
    let disguised = pixels(&drawn(&knight, &clips[0], Moments::Even(2)));
    let differing = plain.iter().zip(&disguised).filter(|(a, b)| a[2].abs_diff(b[2]) > 30).count();
    assert!(plain.len() == disguised.len() && differing < plain.len() / 200, "{differing}");
}

#[test]
fn a_foot_is_marked_only_while_it_is_planted() {
    let knight = Knight::default().build().character;
    let clip = Clip { facts: Some(Move::Run.truth()), ..glide(Vec3::ZERO, Vec3::ZERO) };
    for (time, marked) in [(0.1, [true, false]), (0.3, [false, false]), (0.45, [false, true])] {
        let picture = drawn(&knight, &clip, Moments::At(vec![time]));
        assert_eq!(SIDES.map(|side| count(&picture, |color| color == side) > 20), marked, "{time}");
    }
}

#[test]
fn a_skeleton_is_drawn_where_there_is_no_mesh() {
    let picture = drawn(&actor().character, &Move::Walk.clip(), Moments::Even(1));
    assert!(count(&picture, tabard) > 200 && count(&picture, red) == 0);
}

#[test]
fn a_close_up_enlarges_and_lines_are_drawn_on_top() {
    const PINK: Color = [255, 0, 255];
    let (knight, clip) = (Knight::default().build().character, Clip::default());
    let figure = Figure::new(&knight, None, &[]);
    let inside = Line { node: Some(2), from: Vec3::ZERO, to: Vec3::Y * 0.2, color: PINK };
    let draw = |strip| sheet(&[strip], &small(Moments::Even(1))).unwrap();
    let whole = draw(Strip::new(&figure, &clip));
    let close = draw(Strip { focus: Some(Focus::on(2)), lines: vec![inside], ..Strip::new(&figure, &clip) });
    assert!(count(&close, tabard) > 4 * count(&whole, tabard));
    assert!(count(&close, |[r, g, b]| r > 150 && g < 60 && b > 200) > 40);
}

#[test]
fn nothing_to_draw_and_collapsed_poses_give_an_empty_stage() {
    let mut flat = glide(Vec3::ZERO, Vec3::splat(f32::MAX));
    flat.channels[0].property = Property::Scale;
    for (character, clip) in
        [(Character::default(), Clip::default()), (Knight::default().build().character, flat)]
    {
        let figure = Figure::new(&character, None, &[]);
        let picture = sheet(&[Strip::new(&figure, &clip)], &small(Moments::Even(3))).unwrap();
        assert!(count(&picture, |color| [PAPER, GROUND, INK].contains(&color)) > 0);
    }
}

#[test]
fn a_cut_off_texture_is_not_decoded() {
    let image = &Knight::default().build().character.images[0].bytes;
    assert!(Texture::decode(image).is_some());
    assert!((0..image.len() / 2).all(|length| Texture::decode(&image[..length]).is_none()));
}

#[test]
fn one_figure_in_other_units_brings_all_to_one_height() {
    let area = |factors: [f32; 3]| {
        let knights = factors.map(|factor| {
            let mut knight = Knight::default().build().character;
            disguise::rescale(&mut knight, &mut [], factor);
            knight
        });
        let (figures, clip) =
            (knights.each_ref().map(|knight| Figure::new(knight, None, &[])), Clip::default());
        let strips = figures.each_ref().map(|figure| Strip::new(figure, &clip));
        count(&sheet(&strips, &small(Moments::Even(1))).unwrap(), tabard) as f32
    };
    let equal = area([1.0; 3]);
    assert!(area([1.0, 0.5, 1.0]) < 0.8 * equal);
    assert!((area([1.0, 0.5, 100.0]) / equal - 1.0).abs() < 0.02);
}

#[test]
fn a_figure_too_large_for_a_float_is_still_a_picture() {
    let mut character = Knight::default().build().character;
    character.meshes[0].skin = None;
    character.meshes[0].positions[..2].copy_from_slice(&[Vec3::X * 3e38, Vec3::X * -3e38]);
    let (figure, clip) = (Figure::new(&character, None, &[]), Clip::default());
    let picture = sheet(&[Strip::new(&figure, &clip)], &small(Moments::Even(1))).unwrap();
    assert!(picture.width >= 200 && pixels(&picture).len() == picture.width * picture.height);
}
