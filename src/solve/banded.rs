//! A symmetric positive definite system whose rows each start at a column of their own, solved by Cholesky's method.
//!
//! It is kept in blocks of 4 by 4, which the processor multiplies several times as fast as single numbers. The widest
//! registers that it has are used, but no fused operations, so that the result does not depend on them.

use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*, u8x64};
use glam::{Mat4, Vec4};

/// The fraction that is added to the diagonal, so that rounding leaves it positive.
const DAMPING: f32 = 1e-6;
/// What the seam of a loop leaves in the factor dies away along the clip. Below this it is dropped.
const NEGLIGIBLE: f32 = 1e-5;

#[derive(Default)]
pub(super) struct Banded {
    /// Each row of blocks from its first column to the diagonal, one after another. Every block is transposed.
    values: Vec<Mat4>,
    /// Per row of blocks, its first column and where that is in `values`.
    rows: Vec<(usize, usize)>,
    /// The right-hand side.
    pub vector: Vec<Vec4>,
    /// Laid out as `values`, but not transposed, and with the diagonal inverted.
    factor: Vec<Mat4>,
}

impl Banded {
    /// Starts from zero. `firsts` gives the first column of each row of blocks.
    pub fn reset(&mut self, firsts: impl Iterator<Item = usize>) {
        let mut length = 0;
        self.rows.clear();
        for (row, first) in firsts.enumerate() {
            self.rows.push((first, length));
            length += row + 1 - first;
        }
        self.values.clear();
        self.values.resize(length, Mat4::ZERO);
        self.vector = vec![Vec4::ZERO; self.rows.len()];
    }

    /// Adds to the diagonal of a block. `column` is no greater than `row`.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, diagonal: Vec4) {
        let (first, start) = self.rows[row];
        self.values[start + column - first] += Mat4::from_diagonal(diagonal);
    }

    /// Asks, with a weight, that the unknowns times their factors sum to a value, which `pull` gives times that
    /// weight. `factors` is in order of block.
    pub fn add_equation(&mut self, factors: &[(usize, Vec4)], pull: f32, weight: f32) {
        for (count, &(row, factor)) in factors.iter().enumerate() {
            self.vector[row] += factor * pull;
            let ((first, start), [x, y, z, w]) = (self.rows[row], (factor * weight).to_array());
            for &(column, other) in &factors[..=count] {
                self.values[start + column - first] +=
                    Mat4::from_cols(other * x, other * y, other * z, other * w);
            }
        }
    }

    pub fn solve(&mut self) -> Vec<Vec4> {
        dispatch!(Level::new(), simd => self.factorise(simd));
        let mut vector = self.vector.clone();
        for (row, &(first, start)) in self.rows.iter().enumerate() {
            let known: Vec4 = self.factor[start..].iter().zip(&vector[first..row]).map(|(l, x)| l * x).sum();
            vector[row] = self.factor[start + row - first] * (vector[row] - known);
        }
        for (row, &(first, start)) in self.rows.iter().enumerate().rev() {
            let solved = self.factor[start + row - first].transpose() * vector[row];
            vector[row] = solved;
            vector[first..row]
                .iter_mut()
                .zip(&self.factor[start..])
                .for_each(|(x, l)| *x -= l.transpose() * solved);
        }
        vector
    }

    /// Column by column, since the blocks of one column do not wait for each other.
    #[inline(always)]
    fn factorise<S: Simd>(&mut self, simd: S) {
        self.factor.clear();
        self.factor.extend(self.values.iter().map(Mat4::transpose));
        let mut waiting: Vec<_> = (0..self.rows.len()).collect();
        waiting.sort_by_key(|&row| std::cmp::Reverse((self.rows[row].0, row)));
        // The rows that have begun, each with the column from which its blocks are zero so far.
        let (mut open, mut pivots) = (Vec::<(usize, usize)>::new(), Vec::new());
        for (column, &(theirs, at)) in self.rows.iter().enumerate() {
            while let Some(row) = waiting.pop_if(|row| self.rows[*row].0 == column) {
                open.push((row, column));
            }
            open.retain(|&(row, _)| row != column);
            let diagonal = at + column - theirs;
            pivots.clear();
            for block in &self.factor[at..diagonal] {
                pivots.push(spread(simd, block));
            }
            let given = self.factor[diagonal];
            let rest = reduced(simd, &given, &self.factor[at..diagonal], &pivots);
            self.factor[diagonal] = inverse_root(rest + Mat4::from_diagonal(given.diagonal() * DAMPING));
            let inverse = spread(simd, &self.factor[diagonal]);
            for (row, end) in &mut open {
                let (first, start) = self.rows[*row];
                let (from, own) = (first.max(theirs), start + column - first);
                let known = &self.factor[start + from - first..start + from.max(*end) - first];
                let rest = reduced(simd, &self.factor[own], known, &pivots[from - theirs..]);
                let block = product(simd, &rest, &inverse);
                if block.abs().simd_le(NEGLIGIBLE).all_true() {
                    self.factor[own] = Mat4::ZERO;
                } else {
                    block.store_slice(self.factor[own].as_mut());
                    *end = column + 1;
                }
            }
        }
    }
}

/// Each column of a block, with every number repeated four times. A product with that is one with its transpose.
#[inline(always)]
fn spread<S: Simd>(simd: S, block: &Mat4) -> [f32x16<S>; 4] {
    let mut columns = [f32x16::splat(simd, 0.0); 4];
    let repeats = u8x64::from_fn(simd, |byte| (byte / 16 * 4 + byte % 4) as u8);
    for (wide, column) in columns.iter_mut().zip(block.as_ref().as_chunks::<4>().0) {
        *wide = f32x16::block_splat(f32x4::from_slice(simd, column)).swizzle_dyn_within_blocks(repeats);
    }
    columns
}

#[inline(always)]
fn reduced<S: Simd>(simd: S, block: &Mat4, left: &[Mat4], right: &[[f32x16<S>; 4]]) -> Mat4 {
    let mut rest = f32x16::from_slice(simd, block.as_ref());
    for (left, right) in left.iter().zip(right) {
        rest -= product(simd, left, right);
    }
    Mat4::from_cols_slice(rest.as_slice())
}

#[inline(always)]
fn product<S: Simd>(simd: S, left: &Mat4, right: &[f32x16<S>; 4]) -> f32x16<S> {
    let mut terms = *right;
    for (term, column) in terms.iter_mut().zip(left.as_ref().as_chunks::<4>().0) {
        *term *= f32x16::block_splat(f32x4::from_slice(simd, column));
    }
    (terms[0] + terms[1]) + (terms[2] + terms[3])
}

/// The inverse of a block's own Cholesky factor, by elimination. An unknown that nothing holds is left at zero.
fn inverse_root(block: Mat4) -> Mat4 {
    let [mut rows, mut inverse] = [block, Mat4::IDENTITY].map(|m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis]);
    for pivot in 0..4 {
        let scale = if rows[pivot][pivot] > 0.0 { rows[pivot][pivot].sqrt().recip() } else { 0.0 };
        (rows[pivot], inverse[pivot]) = (rows[pivot] * scale, inverse[pivot] * scale);
        for below in pivot + 1..4 {
            let by = rows[pivot][below];
            (rows[below], inverse[below]) =
                (rows[below] - rows[pivot] * by, inverse[below] - inverse[pivot] * by);
        }
    }
    Mat4::from_cols(inverse[0], inverse[1], inverse[2], inverse[3]).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_ring_of_differences() {
        let wave =
            |i: usize| Vec4::from_array([0, 1, 2, 3].map(|lane| ((4 * i + lane) as f32).powi(2).sin()));
        let mut system = Banded::default();
        system.reset((0..40_usize).map(|row| if row == 39 { 0 } else { row.saturating_sub(1) }));
        for (a, b) in (0..39).map(|i| (i, i + 1)).chain([(0, 39)]) {
            for (f, g) in (0..8).map(|n| (wave(50 + a + n), wave(99 + b + 7 * n))) {
                system.add_equation(&[(a, f), (b, g)], 3.0 * (f.dot(wave(a)) + g.dot(wave(b))), 3.0);
            }
        }
        assert!(system.solve().iter().enumerate().all(|(i, x)| x.abs_diff_eq(wave(i), 1e-3)));
    }
}
