//! Reads a prop's shape: what kind of thing it is, where its handle is, and which way its tip, edge and face look.
//!
//! Only the shape counts, since files put a prop's origin and axes anywhere. All is in the prop's own space.

mod profile;

use std::ops::Range;

use glam::{Vec2, Vec3};

use self::profile::{Profile, SLICES, Slice};
use crate::rig::equipment::Kind;
use crate::rig::props::Shape;
use crate::rig::skinning::bounds;

/// A shield is at least this wide for its length, and covers this much of its box.
const SHIELD: (f32, f32) = (0.38, 0.55);
/// A pole is this many times as long as its shaft is thick. A pistol is less than the second.
const SLENDER: f32 = 15.0;
const STUBBY: f32 = 9.0;
/// A bow or a crossbow's stock strays from a straight line by this fraction of its length.
const BENT: f32 = 0.06;

#[derive(Debug, Clone)]
pub(crate) struct Form {
    pub kind: Kind,
    /// Its axes lead to the tip, the muzzle or a shield's top; to the edge or a gun's top; and to a shield's face.
    profile: Profile,
    /// Where a hand may take it, in fractions of the length from the butt.
    pub handle: [f32; 2],
}

/// A place for a hand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Handle {
    pub centre: Vec3,
    /// Out of the fist on the thumb's side.
    pub axis: Vec3,
    pub radius: f32,
}

impl Form {
    /// `kind` overrides the guess. `flip` takes the other end for the tip, or a shield's other side for its face.
    pub fn read(points: &[Vec3], triangles: &[[u32; 3]], kind: Option<Kind>, flip: bool) -> Self {
        let cut = |axes| Profile::new(points, triangles, axes);
        let mut profile = cut(squared(points, Shape::of(points, triangles)));
        let [long, wide, thin] = profile.axes;
        let is_shield = profile.size.y > SHIELD.0 * profile.size.x
            && profile.size.z < 0.75 * profile.size.y
            && profile.fill() > SHIELD.1;
        let kind = kind.or(is_shield.then_some(Kind::Shield));
        // The limbs of a crossbow or the head of a pick may be longer than its handle.
        if kind != Some(Kind::Shield) && profile.is_mirrored() && profile.size.y > 0.5 * profile.size.x {
            profile = cut([wide, long, thin]);
        }
        let kind = kind.unwrap_or_else(|| guess(&profile));
        let sign = if flip { -1.0 } else { 1.0 };
        let axes = match kind {
            Kind::Shield => shield_axes(&profile, points, sign),
            Kind::Bow => [long, wide * sign * bulge(&profile).signum(), thin],
            Kind::Gun => gun_axes(&profile, sign),
            _ => {
                let long = shaft(&profile) * sign;
                let wide = profile.axes[1].reject_from(long).normalize();
                [long, wide * edge(&cut([long, wide, long.cross(wide)]), kind), long.cross(wide)]
            }
        };
        let profile = cut(axes);
        let rod = handle(&profile);
        Self { kind, profile, handle: [rod.start, rod.end].map(|slice| slice as f32 / SLICES as f32) }
    }

    pub fn axes(&self) -> [Vec3; 3] {
        self.profile.axes
    }

    /// Along each of its axes.
    pub fn size(&self) -> Vec3 {
        self.profile.size
    }

    /// The middle of its box.
    pub fn centre(&self) -> Vec3 {
        let middle = self.profile.low + 0.5 * self.profile.size;
        self.profile.point(0.5, Vec2::new(middle.y, middle.z))
    }

    /// How far along its length a point is, as a fraction.
    pub fn along(&self, point: Vec3) -> f32 {
        (point.dot(self.profile.axes[0]) - self.profile.low.x) / self.profile.size.x
    }

    /// Where the first hand takes it, as a fraction of its length. `hand` is the hand's width, as one too.
    pub fn usual_grip(&self, hand: f32, is_two_handed: bool) -> f32 {
        let ([butt, neck], half) = (self.handle, 0.6 * hand);
        let wanted = match (self.kind, is_two_handed) {
            (Kind::Shield | Kind::Bow, _) => return 0.5,
            (Kind::Gun, _) => return self.gun_grip(),
            (Kind::Blade, _) => neck,
            (Kind::Haft, false) => butt + 0.1 * (neck - butt) + half,
            (Kind::Haft, true) => butt + 3.0 * hand,
            (Kind::Pole, false) => self.thinnest(0.45, half),
            (Kind::Pole, true) => self.thinnest(0.3, half),
        };
        if neck - butt < 2.0 * half { butt.midpoint(neck) } else { wanted.min(neck - half).max(butt + half) }
    }

    /// The handle at a fraction of its length.
    pub fn handle_at(&self, along: f32) -> Handle {
        let (slice, [long, wide, _]) = (self.profile.slice(along), self.profile.axes);
        let radius = 0.5 * slice.size().min_element();
        let (across, axis, radius) = match self.kind {
            // Under the barrel, and on the far side from the string.
            Kind::Gun => {
                let height = 0.35 * (slice.size().x - slice.size().y).max(0.0);
                (slice.centre().with_x(slice.low.x + height), wide, radius.min(height.max(0.5 * radius)))
            }
            Kind::Bow => (slice.centre().with_x(slice.high.x - radius), long, radius),
            _ => {
                let [butt, neck] = self.handle.map(|end| (end * SLICES as f32).round() as usize);
                let usual = 0.5 * self.profile.median(butt..neck, Slice::girth);
                // A second hand may be on the pommel, or past it.
                let is_on = (self.handle[0]..self.handle[1]).contains(&along);
                let (centre, radius) = (slice.centre(), 0.5 * slice.girth());
                if is_on { (centre, long, radius) } else { (self.profile.centre(butt..neck), long, usual) }
            }
        };
        Handle { centre: self.profile.point(along, across), axis, radius }
    }

    /// A place for a hand that is `near` to another, and on no thick wrapping.
    fn thinnest(&self, near: f32, half: f32) -> f32 {
        let girth = |at: f32| [at - half, at, at + half].map(|at| self.profile.slice(at).girth());
        let cost = |at: &f32| girth(*at).into_iter().fold(0.0, f32::max) * (1.0 + (at - near).abs());
        (-8..=8)
            .map(|step| near + 0.02 * step as f32)
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(near)
    }

    /// What hangs lowest from the rear half, or on a rifle with no pistol grip the neck of its stock.
    fn gun_grip(&self) -> f32 {
        let (slices, size) = (&self.profile.slices, self.profile.size);
        let (is_pistol, reach) = (size.x < 2.2 * size.y, SLICES / 8);
        let drop = |at: usize| {
            let behind = if is_pistol { f32::MAX } else { slices[at - reach].low.x };
            behind.min(slices[at + reach].low.x) - slices[at].low.x
        };
        let rear = if is_pistol { SLICES / 12 } else { reach }..SLICES * 2 / 5;
        let lowest = rear.max_by(|&a, &b| drop(a).total_cmp(&drop(b)));
        lowest.filter(|&at| drop(at) > 0.04 * size.x).map_or(0.16, |at| (at as f32 + 0.5) / SLICES as f32)
    }
}

/// The file's own axes, from the longest extent to the shortest, unless the prop was saved at a slant.
fn squared(points: &[Vec3], Shape { axes, size, .. }: Shape) -> [Vec3; 3] {
    let (low, high) = bounds(points.iter().copied());
    let extent = high - low;
    // A round shield stands as it was modelled.
    let mut own = [Vec3::Y, Vec3::X, Vec3::Z];
    let reach = |axis: &Vec3| extent.dot(*axis) * if *axis == Vec3::Y { 1.05 } else { 1.0 };
    own.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
    // A guard's width would hide the tilt of a blade.
    let slack = if size.y > 0.5 * size.x { 1.3 } else { 1.03 };
    if extent.element_product() <= slack * size.element_product() { own } else { axes }
}

/// The slices of its grip, shaft or barrel.
fn handle(profile: &Profile) -> Range<usize> {
    let girth = |rod: &Range<usize>| profile.median(rod.clone(), Slice::girth);
    let best = |rods: &mut dyn Iterator<Item = Range<usize>>| {
        rods.max_by(|a, b| (a.len() as f32 / girth(a)).total_cmp(&(b.len() as f32 / girth(b))))
    };
    // A rapier's blade is the longest rod, but it ends in a point, and there is another behind the guard.
    let is_pointed = |rod: &Range<usize>| {
        let is_sharp = |end: usize| profile.slices[end].girth() < 0.6 * girth(rod);
        rod.start < SLICES / 8 && is_sharp(0) || rod.end > SLICES * 7 / 8 && is_sharp(SLICES - 1)
    };
    let Some(longest) = best(&mut profile.rods()) else { return 0..SLICES / 4 };
    let is_hilt = |rod: &Range<usize>| {
        (rod.end <= longest.start || rod.start >= longest.end) && rod.len() >= SLICES / 14 && !is_pointed(rod)
    };
    let is_blade = is_pointed(&longest) && girth(&longest) < 0.025 * profile.size.x;
    best(&mut profile.rods().filter(|rod| is_blade && is_hilt(rod))).unwrap_or(longest)
}

/// The longer of the two parts that are not the handle, and 1 if that is at the end of the profile, or else -1.
fn head(rod: &Range<usize>) -> (Range<usize>, f32) {
    if rod.start > SLICES - rod.end { (0..rod.start, -1.0) } else { (rod.end..SLICES, 1.0) }
}

/// How far the middle stands out from the ends along the width, as a fraction of the length.
fn bulge(profile: &Profile) -> f32 {
    let ends = profile.slices[0].centre().x.midpoint(profile.slices[SLICES - 1].centre().x);
    let Slice { low, high, .. } = *profile.slice(0.5);
    (low.x + high.x - 2.0 * ends) / profile.size.x
}

/// How far the last third lies from the first, across the length.
fn offset(profile: &Profile) -> Vec2 {
    profile.centre(SLICES * 2 / 3..SLICES) - profile.centre(0..SLICES / 4)
}

fn is_crossbow(profile: &Profile) -> bool {
    let levels = || profile.slices.iter().map(|slice| slice.centre().y);
    let stray = levels().fold(f32::MIN, f32::max) - levels().fold(f32::MAX, f32::min);
    profile.size.y > 0.45 * profile.size.x && stray > BENT * profile.size.x
}

fn guess(profile: &Profile) -> Kind {
    let (rod, length) = (handle(profile), profile.size.x);
    let (girth, (head, _)) = (profile.median(rod.clone(), Slice::girth), head(&rod));
    let [width, thickness] = [0, 1].map(|axis| profile.median(head.clone(), |slice| slice.size()[axis]));
    let aside = (profile.centre(head.clone()) - profile.centre(rod.clone())).x.abs();
    let is_lopsided = aside > 0.2 * width && thickness > 0.8 * girth;
    match () {
        () if profile.is_mirrored() && bulge(profile).abs() > BENT => Kind::Bow,
        () if is_crossbow(profile) => Kind::Gun,
        // A rifle is mostly stock, and a pistol mostly grip. An axe's head is neither.
        () if is_lopsided && (2 * head.len() > SLICES || length < STUBBY * girth) => Kind::Gun,
        () if 2 * head.len() > SLICES && thickness < 1.2 * girth => Kind::Blade,
        // A staff's head is a knob, and a halberd's small. An axe's is flat and large.
        () if length > SLENDER * girth
            && profile.size.y < if thickness > 0.5 * width { 0.3 } else { 0.18 } * length =>
        {
            Kind::Pole
        }
        () => Kind::Haft,
    }
}

/// Along the handle toward the head. A head on one side tilts the principal axis away from that.
fn shaft(profile: &Profile) -> Vec3 {
    let rod = handle(profile);
    let halves = [rod.start..rod.start.midpoint(rod.end), rod.start.midpoint(rod.end)..rod.end];
    let [from, to] = halves.map(|half| {
        profile.point((half.start + half.end) as f32 / (2 * SLICES) as f32, profile.centre(half))
    });
    let is_tilted = |along: &Vec3| rod.len() > SLICES / 3 && along.dot(profile.axes[0]) < 0.9998;
    let along = (to - from).try_normalize().filter(is_tilted);
    along.unwrap_or(profile.axes[0]) * head(&rod).1
}

/// 1 if the edge is along the width, or else -1. An axe's bit reaches forward, and a sabre's tip sweeps back.
fn edge(profile: &Profile, kind: Kind) -> f32 {
    let shaft = profile.centre(handle(profile)).x;
    let reach = match kind {
        Kind::Blade => shaft - profile.slices[SLICES - 1].centre().x,
        _ => profile.low.y + 0.5 * profile.size.y - shaft,
    };
    if reach < -0.01 * profile.size.x { -1.0 } else { 1.0 }
}

/// The muzzle is the end with the barrel or the limbs, and the stock hangs down from it.
fn gun_axes(profile: &Profile, flip: f32) -> [Vec3; 3] {
    let ([long, wide, thin], ahead) = (profile.axes, head(&handle(profile)).1);
    let (forward, up, across, rise) = match is_crossbow(profile) {
        true => (ahead, thin, wide, offset(profile).y),
        false => (-ahead, wide, thin, offset(profile).x),
    };
    [long * forward * flip, up * (rise * forward).signum(), across]
}

/// The top is the broader end. The face is domed, or else has the round boss where the back has a long handle.
fn shield_axes(profile: &Profile, points: &[Vec3], flip: f32) -> [Vec3; 3] {
    let ([long, wide, thin], size) = (profile.axes, profile.size);
    let width = |slices: Range<usize>| profile.median(slices, |slice| slice.size().x);
    let top = if width(0..SLICES / 3) > 1.1 * width(SLICES * 2 / 3..SLICES) { -1.0 } else { 1.0 };
    // From -1 to 1 across its box.
    let boxed =
        |point: &Vec3| (Vec3::from(profile.axes.map(|a| a.dot(*point))) - profile.low) / size * 2.0 - 1.0;
    let points: Vec<_> = points.iter().map(boxed).collect();
    let level = |ring: Range<f32>| {
        let levels = points.iter().filter(|p| ring.contains(&p.truncate().length())).map(|p| p.z);
        let (low, high) = levels.fold((1.0, -1.0), |(low, high): (f32, f32), z| (low.min(z), high.max(z)));
        (low <= high).then_some(low.midpoint(high))
    };
    let dome = level(0.4..0.8).zip(level(0.9..2.0)).map_or(0.0, |(inner, rim)| (inner - rim) * 0.5 * size.z);
    let roundness = |side: f32| {
        let tips = points.iter().filter(|point| side * point.z > 0.7).map(|point| point.truncate().abs());
        let reach = tips.fold(Vec2::splat(0.02), Vec2::max) * size.truncate();
        // The plate itself is no boss.
        if reach.x > 0.6 * size.x { 0.6 } else { reach.min_element() / reach.max_element() }
    };
    let face = if dome.abs() > 0.01 * size.y { dome } else { roundness(1.0) - roundness(-1.0) };
    [long * top, wide, thin * face.signum() * flip]
}
