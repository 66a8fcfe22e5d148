//! A prop cut into slices across its length.

use std::ops::Range;

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use crate::measure::timeline::quantile;
use crate::rig::skinning::bounds;

pub(super) const SLICES: usize = 64;

/// The box of one cut, along the second and the third axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slice {
    pub low: Vec2,
    pub high: Vec2,
    /// A bit for each 32nd of the prop's width that the cut covers.
    cover: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Profile {
    /// Along the length, the width and the thickness.
    pub axes: [Vec3; 3],
    /// The least coordinate along each axis, and the extent.
    pub low: Vec3,
    pub size: Vec3,
    pub slices: Vec<Slice>,
}

impl Slice {
    pub fn size(&self) -> Vec2 {
        self.high - self.low
    }

    pub fn centre(&self) -> Vec2 {
        self.low.midpoint(self.high)
    }

    pub fn girth(&self) -> f32 {
        self.size().max_element()
    }

    /// Whether it is no flat blade.
    pub fn is_round(&self) -> bool {
        self.size().min_element() > 0.55 * self.girth()
    }
}

impl Profile {
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]], axes: [Vec3; 3]) -> Self {
        let into = Mat3::from_cols(axes[0], axes[1], axes[2]).transpose();
        let points: Vec<_> = points.iter().map(|&point| into * point).collect();
        let (low, high) = bounds(points.iter().copied());
        let size = (high - low).max(Vec3::splat(f32::MIN_POSITIVE));
        let mut slices = vec![Slice { low: Vec2::MAX, high: Vec2::MIN, cover: 0 }; SLICES];
        let level = |point: Vec3| (point.x - low.x) / size.x * SLICES as f32 - 0.5;
        let bit = |point: Vec2| (((point.x - low.y) / size.y * 32.0) as u32).min(31);
        for corners in triangles {
            let mut corners = corners.map(|corner| points[corner as usize]);
            corners.sort_by(|a, b| a.x.total_cmp(&b.x));
            let [a, b, c] = corners;
            let cuts = slices.iter_mut().enumerate().skip(level(a).ceil() as usize);
            for (at, slice) in cuts.map(|(at, slice)| (at as f32, slice)).take_while(|cut| cut.0 < level(c)) {
                let cut =
                    |from: Vec3, to: Vec3| from.lerp(to, (at - level(from)) / (level(to) - level(from)));
                let [one, other] =
                    [cut(a, c), if at < level(b) { cut(a, b) } else { cut(b, c) }].map(Vec3::yz);
                (slice.low, slice.high) = (slice.low.min(one).min(other), slice.high.max(one).max(other));
                slice.cover |= u32::MAX << bit(one.min(other)) & u32::MAX >> (31 - bit(one.max(other)));
            }
        }
        // Between loose pieces there is nothing to cut.
        let mut last = Slice { low: low.yz(), high: high.yz(), cover: 0 };
        for slice in &mut slices {
            last = if slice.cover == 0 { Slice { cover: 0, ..last } } else { *slice };
            *slice = last;
        }
        Self { axes, low, size, slices }
    }

    /// The part of its box that it covers, as seen along its thickness.
    pub fn fill(&self) -> f32 {
        self.slices.iter().map(|slice| slice.cover.count_ones()).sum::<u32>() as f32 / (32 * SLICES) as f32
    }

    /// Whether both ends are alike, as a bow's are.
    pub fn is_mirrored(&self) -> bool {
        let pairs = self.slices.iter().zip(self.slices.iter().rev());
        let unlike = pairs.map(|(a, b)| a.low.distance(b.low) + a.high.distance(b.high));
        unlike.sum::<f32>() / (SLICES as f32) < 0.01 * self.size.x
    }

    /// The median of a measure over some slices.
    pub fn median(&self, slices: Range<usize>, of: impl Fn(&Slice) -> f32) -> f32 {
        quantile(self.slices[slices].iter().map(of), 0.5).unwrap_or(0.0)
    }

    /// The median of those slices' centres.
    pub fn centre(&self, slices: Range<usize>) -> Vec2 {
        Vec2::from([0, 1].map(|axis| self.median(slices.clone(), |slice| slice.centre()[axis])))
    }

    /// The slice at a fraction of the length.
    pub fn slice(&self, along: f32) -> &Slice {
        &self.slices[((along * SLICES as f32) as usize).min(SLICES - 1)]
    }

    /// A point in the prop's own space, from a fraction of the length and a place in the cut.
    pub fn point(&self, along: f32, across: Vec2) -> Vec3 {
        self.axes[0] * (self.low.x + along * self.size.x) + self.axes[1] * across.x + self.axes[2] * across.y
    }

    /// Each run of round slices of about one girth: a grip, a shaft or a barrel.
    pub fn rods(&self) -> impl Iterator<Item = Range<usize>> {
        let seeds = (0..SLICES).filter(|&seed| self.slices[seed].is_round());
        seeds.map(|seed| {
            let girth = self.slices[seed].girth();
            let is_alike = |slice: &&Slice| slice.is_round() && (0.6..1.6).contains(&(slice.girth() / girth));
            let before = self.slices[..seed].iter().rev().take_while(is_alike).count();
            seed - before..seed + self.slices[seed..].iter().take_while(is_alike).count()
        })
    }
}
