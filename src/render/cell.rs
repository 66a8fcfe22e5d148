//! One pose in one view: the floor, the figure, its marks and its labels.

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};

use super::canvas::{Canvas, FAINT, GROUND, INK, PAPER, RED, SIDES, text_width};
use super::figure::bounds;
use super::framing::Framing;
use super::raster::{Raster, Vertex};
use super::{Strip, View};
use crate::rig::{Leg, Side};

/// The floor's ticks are fixed to the ground, this many to a figure's height, so that travel shows.
const TICKS_PER_HEIGHT: f32 = 6.0;
/// A step in depth of this fraction of the height gets an outline.
const OUTLINE_DEPTH: f32 = 0.035;

struct Camera {
    rotation: Mat3A,
    centre: Vec3A,
    scale: f32,
    origin: Vec2,
}

impl Camera {
    /// From the stage to pixels right, down and away.
    #[inline]
    fn project(&self, point: Vec3A) -> Vec3A {
        self.rotation * (point - self.centre) * Vec3A::new(self.scale, -self.scale, -self.scale)
            + Vec3A::new(self.origin.x, self.origin.y, 0.0)
    }
}

/// One cell per view of the pose `pose` of `strips[index]`.
pub(super) fn draw(
    raster: &mut Raster,
    strips: &[Strip],
    framing: &Framing,
    views: &[View],
    (index, pose): (usize, usize),
) -> Vec<Canvas> {
    let (strip, track) = (&strips[index], &framing.tracks[index]);
    let (figure, time, letters) = (strip.figure, track.times[pose], framing.letters);
    let posed = figure.pose(strip.clip, time);
    let normals = figure.normals(&posed);
    let depth = -bounds(posed.points.iter().copied()).0.y;
    let faults = strip.faults_at(&track.times, pose);
    let at_fault = figure.moved_by(faults.iter().map(|fault| fault.node));
    let labels: std::collections::BTreeSet<_> = faults.iter().map(|fault| fault.label).collect();
    let mut vertices = Vec::with_capacity(normals.len());
    let cell = |(&view, &origin): (&View, &Vec2)| {
        let camera =
            Camera { rotation: view.rotation(), centre: track.centres[pose], scale: track.scale, origin };
        let mut canvas = Canvas::new(framing.width, framing.height, PAPER);
        let floor = (view != View::Top).then(|| camera.project(camera.centre.with_y(0.0)).y);
        if let Some(floor) = floor {
            ground(&mut canvas, &camera, floor, figure.height / TICKS_PER_HEIGHT, letters);
        }
        for leg in (0..figure.feet.len()).map(Leg::at).filter(|&leg| strip.is_planted(leg, time)) {
            let foot = bounds(figure.feet[leg.index()].iter().map(|&v| camera.project(posed.points[v])));
            foot_mark(&mut canvas, leg.side, (foot.0.xy(), foot.1.xy()), floor, letters);
        }

        vertices.clear();
        let all = posed.points.iter().zip(&normals).zip(&figure.surface.owners);
        vertices.extend(all.map(|((&point, &normal), &owner)| Vertex {
            position: camera.project(point),
            normal: camera.rotation * normal,
            clearance: if at_fault[owner] { -figure.height } else { point.y + figure.tolerance },
        }));
        raster.draw(&mut canvas, &figure.surface, &vertices, OUTLINE_DEPTH * figure.height * camera.scale);

        for line in &strip.lines {
            let [from, to] =
                [line.from, line.to].map(|end| camera.project(figure.locate(&posed, line.node, end)).xy());
            canvas.line(from, to, letters / 14.0, line.color);
            canvas.line(to, to, letters / 5.0, line.color);
        }
        let (right, baseline) = (framing.width as f32, 1.15 * letters);
        let label = format!("{time:.2}s");
        canvas.text(&label, Vec2::new(0.4 * letters, baseline), letters, FAINT);
        let sunk = format!("-{:.1}cm", depth / figure.height * 180.0);
        let start = right - text_width(&sunk, letters) - 0.4 * letters;
        if depth > figure.tolerance && start > text_width(&label, letters) + letters {
            canvas.text(&sunk, Vec2::new(start, baseline), letters, RED);
        }
        for (line, label) in labels.iter().enumerate() {
            canvas.text(
                label,
                Vec2::new(0.4 * letters, baseline + (line + 1) as f32 * letters),
                0.9 * letters,
                RED,
            );
        }
        canvas.fill(Vec2::new(right - 1.0, 0.0), Vec2::new(right, framing.height as f32), GROUND);
        canvas
    };
    views.iter().zip(&framing.origins).map(cell).collect()
}

fn ground(canvas: &mut Canvas, camera: &Camera, floor: f32, spacing: f32, letters: f32) {
    let size = Vec2::new(canvas.width as f32, canvas.height as f32);
    canvas.fill(Vec2::new(0.0, floor), size, GROUND);
    canvas.fill(Vec2::new(0.0, floor), Vec2::new(size.x, floor + 1.0), INK);
    let step = (spacing * camera.scale).max(4.0);
    let first = camera.project(Vec3A::ZERO).x.rem_euclid(step);
    for x in (0..=(size.x / step) as usize).map(|tick| first + tick as f32 * step) {
        canvas.fill(Vec2::new(x, floor + 1.0), Vec2::new(x + 1.0, floor + 0.4 * letters), FAINT);
    }
}

/// A bar as long as the foot, with its letter. Each side has its own lane under the floor line.
fn foot_mark(canvas: &mut Canvas, side: Side, (low, high): (Vec2, Vec2), floor: Option<f32>, letters: f32) {
    if low.x > high.x {
        return;
    }
    let (color, thickness) = (SIDES[side as usize], (0.22 * letters).round());
    let level = floor.unwrap_or(high.y).round() + 2.0;
    let top = level + (thickness + 1.0) * side as usize as f32;
    canvas.fill(Vec2::new(low.x, top), Vec2::new(high.x, top + thickness), color);
    let (letter, shift) = if side == Side::Left { ("L", 0.0) } else { ("R", -0.55 * letters) };
    let at = Vec2::new((low.x + high.x) / 2.0 + shift, level + 2.0 * thickness + 0.9 * letters);
    canvas.text(letter, at, 0.9 * letters, color);
}
