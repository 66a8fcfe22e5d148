//! Triangles to shaded pixels. Each pixel has four samples, held in one SIMD vector. A first pass finds the
//! nearest triangle at each sample, and a second shades only what is seen.

use glam::{Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::canvas::{Canvas, RED};
use super::figure::Surface;

/// A rotated grid, which gives four levels of cover on both level and upright edges.
const SAMPLE_X: Vec4 = Vec4::new(0.375, 0.875, 0.125, 0.625);
const SAMPLE_Y: Vec4 = Vec4::new(0.125, 0.375, 0.625, 0.875);
/// Barycentric slack, so that rounding opens no crack between neighbours.
const SLACK: f32 = 1e-4;
/// Pixels.
const NARROW: usize = 3;
const KEY_LIGHT: Vec3A = Vec3A::new(0.36, 0.62, 0.7);
/// How much an outline darkens what lies behind an edge.
const OUTLINE: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// Pixels right, down and away from the camera.
    pub position: Vec3A,
    /// Right, up and toward the camera, of any length. Zero asks for the triangle's own.
    pub normal: Vec3A,
    /// Negative where the surface is to be red.
    pub clearance: f32,
}

/// The samples of the part of a canvas that a figure covers. Reused from picture to picture.
#[derive(Default)]
pub(super) struct Raster {
    corner: Vec2,
    width: usize,
    height: usize,
    depths: Vec<Vec4>,
    /// Indices, as the bits of floats, so that one mask selects them together with the depths.
    triangles: Vec<Vec4>,
}

impl Raster {
    /// A step in depth of more than `outline_depth` pixels gets an outline.
    pub fn draw(&mut self, canvas: &mut Canvas, surface: &Surface, vertices: &[Vertex], outline_depth: f32) {
        let (low, high) =
            vertices.iter().fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), vertex| {
                (low.min(vertex.position.xy()), high.max(vertex.position.xy()))
            });
        self.corner = (low - 1.0).floor().max(Vec2::ZERO);
        let size =
            (high + 1.0).ceil().min(Vec2::new(canvas.width as f32, canvas.height as f32)) - self.corner;
        (self.width, self.height) = (size.x as usize, size.y as usize);
        if self.width == 0 || self.height == 0 {
            return;
        }
        self.depths.clear();
        self.depths.resize(self.width * self.height, Vec4::INFINITY);
        self.triangles.resize(self.depths.len(), Vec4::ZERO);
        let corner = Vec3A::new(self.corner.x, self.corner.y, 0.0);
        for index in near_samples(&surface.triangles, vertices) {
            let [a, b, c] = surface.triangles[index as usize];
            let at = |vertex: u32| vertices[vertex as usize].position - corner;
            self.cover(index, at(a), at(b), at(c));
        }
        self.resolve(canvas, surface, vertices, outline_depth);
    }

    /// Both faces are drawn: capes are single sheets, and a mirrored node turns its triangles over.
    #[inline]
    fn cover(&mut self, index: u32, a: Vec3A, b: Vec3A, c: Vec3A) {
        let (low, high, width) = (a.min(b).min(c) + 0.1, a.max(b).max(c) + 0.9, self.width);
        let (left, right) = (low.x as u32 as usize, (high.x as u32 as usize).min(self.width));
        let (top, bottom) = (low.y as u32, (high.y as u32).min(self.height as u32));
        let (ab, ac) = (b - a, c - a);
        let per_area = 1.0 / (ab.x * ac.y - ab.y * ac.x);
        if left >= right || top >= bottom || !per_area.is_finite() || per_area == 0.0 {
            return;
        }
        // The weights of `b` and `c`, and how they change from pixel to pixel.
        let (u_x, u_y, v_x, v_y) = (ac.y * per_area, -ac.x * per_area, -ab.y * per_area, ab.x * per_area);
        let id = Vec4::splat(f32::from_bits(index));
        let (xs, ys) = (SAMPLE_X + (left as f32 - a.x), SAMPLE_Y + (top as f32 - a.y));
        let (first_u, first_v) = (xs * u_x + ys * u_y, xs * v_x + ys * v_y);
        let mut walk = |row: usize, columns: std::ops::Range<usize>| {
            let mut u = first_u + (u_x * columns.start as f32 + u_y * row as f32);
            let mut v = first_v + (v_x * columns.start as f32 + v_y * row as f32);
            let start = (top as usize + row) * width + left;
            let pixels = start + columns.start..start + columns.end;
            for (depth, triangle) in self.depths[pixels.clone()].iter_mut().zip(&mut self.triangles[pixels]) {
                let z = u * ab.z + v * ac.z + a.z;
                let nearest = u.min(v).min(Vec4::ONE - u - v).cmpge(Vec4::splat(-SLACK)) & z.cmplt(*depth);
                *depth = Vec4::select(nearest, z, *depth);
                *triangle = Vec4::select(nearest, id, *triangle);
                u += u_x;
                v += v_x;
            }
        };
        // Most triangles of a small picture are this narrow. One length for all of them spares a mispredicted branch a row.
        if right - left <= NARROW && left + NARROW <= width {
            return (0..(bottom - top) as usize).for_each(|row| walk(row, 0..NARROW));
        }
        // Each row is walked only between the columns where the three weights pass zero.
        let first_w = Vec4::ONE - first_u - first_v;
        let most = Vec3A::new(first_u.max_element(), first_v.max_element(), first_w.max_element()) + SLACK;
        let (across, down) = (Vec3A::new(u_x, v_x, -u_x - v_x), Vec3A::new(u_y, v_y, -u_y - v_y));
        let (opens, closes, per_column) =
            (across.cmpgt(Vec3A::ZERO), across.cmplt(Vec3A::ZERO), -across.recip());
        let columns = Vec3A::splat((right - left) as f32);
        for y in top..bottom {
            let rows = (y - top) as f32;
            let zeros = (most + down * rows) * per_column;
            let from = Vec3A::select(opens, zeros + 0.99, Vec3A::ZERO).max_element() as u32;
            let to = Vec3A::select(closes, zeros + 1.01, columns).min(columns).min_element() as u32;
            if from < to {
                walk((y - top) as usize, from as usize..to as usize);
            }
        }
    }

    fn resolve(&self, canvas: &mut Canvas, surface: &Surface, vertices: &[Vertex], outline_depth: f32) {
        let row = |y: usize| &self.depths[y * self.width..][..self.width];
        for y in 0..self.height {
            let (above, here, below) = (row(y.saturating_sub(1)), row(y), row((y + 1).min(self.height - 1)));
            let start = (self.corner.y as usize + y) * canvas.width + self.corner.x as usize;
            for (x, pixel) in canvas.pixels[start..][..self.width].iter_mut().enumerate() {
                let beside = here[x.saturating_sub(1)].min(here[(x + 1).min(self.width - 1)]);
                let outlined = (beside.min(above[x]).min(below[x]) + outline_depth).cmplt(here[x]);
                let mut waiting = here[x].cmplt(Vec4::INFINITY).bitmask();
                if waiting == 0 && !outlined.any() {
                    continue;
                }
                let paper = Vec3A::new(pixel[0].into(), pixel[1].into(), pixel[2].into());
                let mut sum = paper * f32::from(SAMPLES_IN[waiting as usize ^ 15]);
                let ids: [u32; 4] = bytemuck::cast(self.triangles[y * self.width + x]);
                while waiting != 0 {
                    let first = waiting.trailing_zeros() as usize;
                    let is = |sample: usize| u32::from(ids[sample] == ids[first]) << sample;
                    let same = waiting & (is(0) | is(1) | is(2) | is(3));
                    let at = self.corner + Vec2::new(x as f32 + SAMPLE_X[first], y as f32 + SAMPLE_Y[first]);
                    sum += shade(surface, vertices, ids[first] as usize, at)
                        * f32::from(SAMPLES_IN[same as usize]);
                    waiting ^= same;
                }
                let dark = OUTLINE / 4.0 * f32::from(SAMPLES_IN[outlined.bitmask() as usize]);
                let color = sum * (0.25 * (1.0 - dark)) + 0.5;
                *pixel = [color.x as u8, color.y as u8, color.z as u8];
            }
        }
    }
}

/// The triangles whose boxes hold a sample. Most of a face's or a hand's fall between them.
fn near_samples(triangles: &[[u32; 3]], vertices: &[Vertex]) -> Vec<u32> {
    // For each of the four samples, the last column and row of it before the vertex.
    let cell =
        |Vertex { position, .. }: &Vertex| [position.x - SAMPLE_X, position.y - SAMPLE_Y].map(Vec4::floor);
    let cells: Vec<_> = vertices.iter().map(cell).collect();
    let (mut near, mut count) = (vec![0; triangles.len()], 0);
    for (index, corners) in (0..).zip(triangles) {
        let [a, b, c] = corners.map(|corner| &cells[corner as usize]);
        let spans = |axis: usize| a[axis].cmpne(b[axis]) | a[axis].cmpne(c[axis]);
        // Without a branch, which would be mispredicted.
        near[count] = index;
        count += usize::from((spans(0) & spans(1)).any());
    }
    near.truncate(count);
    near
}

/// The bits set in a mask of four.
const SAMPLES_IN: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// The sRGB colour, from 0 to 255, of a point on a triangle.
#[inline]
fn shade(surface: &Surface, vertices: &[Vertex], triangle: usize, at: Vec2) -> Vec3A {
    let [i, j, k] = surface.triangles[triangle];
    let (i, j, k) = (i as usize, j as usize, k as usize);
    let (a, b, c) = (&vertices[i], &vertices[j], &vertices[k]);
    let (ab, ac, offset) = (b.position - a.position, c.position - a.position, at - a.position.xy());
    let per_area = 1.0 / ab.xy().perp_dot(ac.xy());
    let (u, v) = (offset.perp_dot(ac.xy()) * per_area, ab.xy().perp_dot(offset) * per_area);
    let w = 1.0 - u - v;

    let smooth = a.normal * w + b.normal * u + c.normal * v;
    let normal = smooth.try_normalize().unwrap_or_else(|| {
        (ab.cross(ac) * Vec3A::new(-1.0, 1.0, 1.0) * per_area.signum()).normalize_or(Vec3A::Z)
    });
    // A smooth normal may lean a little past the silhouette. More than that is the back of a surface.
    let normal = if normal.z < -0.3 { -normal } else { normal };
    let key = normal.dot(KEY_LIGHT).max(0.0);
    let light = 0.56 + 0.08 * normal.y + 0.1 * normal.z + 0.36 * key;

    if a.clearance * w + b.clearance * u + c.clearance * v < 0.0 {
        return Vec3A::new(RED[0].into(), RED[1].into(), RED[2].into()) * (0.7 + 0.3 * light);
    }
    let mut color = surface.colors[i] * w + surface.colors[j] * u + surface.colors[k] * v;
    if let Some(texture) = surface.texture_of(triangle) {
        color *= texture.at(surface.uvs[i] * w + surface.uvs[j] * u + surface.uvs[k] * v);
    }
    // The added sheen keeps the shape of a black surface visible.
    ((color * light + 0.07 * key * key) * 255.0).min(Vec3A::splat(255.0))
}
