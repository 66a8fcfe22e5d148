//! Least squares over a few numbers (Levenberg, 1944), with derivatives by finite differences.

/// Large enough for `f32` to resolve. The numbers are angles in radians, or shares of a length.
const STEP: f32 = 2e-3;

/// Moves the `free` entries of `x` toward the least sum of the squares that `residuals` lists, and returns that sum.
/// It must list as many for every `x`.
pub(super) fn minimise<const N: usize>(
    x: &mut [f32; N],
    free: &[usize],
    rounds: usize,
    residuals: impl Fn(&[f32; N], &mut Vec<f32>),
) -> f32 {
    let evaluate = |x: &[f32; N], out: &mut Vec<f32>| {
        out.clear();
        residuals(x, out);
        dot(out, out)
    };
    let (mut now, mut tried, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
    let (mut cost, mut damping) = (evaluate(x, &mut now), 3.0);
    for _ in 0..rounds {
        slopes.clear();
        for &index in free {
            let mut nudged = *x;
            nudged[index] += STEP;
            evaluate(&nudged, &mut tried);
            slopes.extend(tried.iter().zip(&now).map(|(after, before)| (after - before) / STEP));
        }
        let slope = |row: usize| &slopes[row * now.len()..][..now.len()];
        let (mut normal, mut downhill) = ([[0.0; N]; N], [0.0; N]);
        for row in 0..free.len() {
            downhill[row] = -f64::from(dot(slope(row), &now));
            (0..=row).for_each(|column| normal[row][column] = f64::from(dot(slope(row), slope(column))));
        }
        let before = cost;
        for _ in 0..8 {
            let mut moved = *x;
            let step = solve(normal, downhill, damping, free.len());
            free.iter().zip(step).for_each(|(&index, step)| moved[index] += step as f32);
            let after = evaluate(&moved, &mut tried);
            if after < cost {
                (*x, cost, damping) = (moved, after, damping * 0.35);
                std::mem::swap(&mut now, &mut tried);
                break;
            }
            damping = (damping * 5.0).max(0.3);
        }
        if before - cost < (2e-3 * before).min(0.3) {
            break;
        }
    }
    cost
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves `(matrix + damping) x = right` by Cholesky's method, from the lower triangle of the first `size` rows.
fn solve<const N: usize>(
    mut matrix: [[f64; N]; N],
    mut right: [f64; N],
    damping: f64,
    size: usize,
) -> [f64; N] {
    for row in 0..size {
        matrix[row][row] += damping;
        for column in 0..=row {
            let rest =
                matrix[row][column] - (0..column).map(|k| matrix[row][k] * matrix[column][k]).sum::<f64>();
            matrix[row][column] =
                if column == row { rest.max(1e-9).sqrt() } else { rest / matrix[column][column] };
        }
        right[row] =
            (right[row] - (0..row).map(|k| matrix[row][k] * right[k]).sum::<f64>()) / matrix[row][row];
    }
    for row in (0..size).rev() {
        let later: f64 = (row + 1..size).map(|k| matrix[k][row] * right[k]).sum();
        right[row] = (right[row] - later) / matrix[row][row];
    }
    right
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_bottom_of_a_curved_valley_and_leaves_the_rest() {
        let mut x = [-1.2, 7.0, 1.0];
        super::minimise(&mut x, &[0, 2], 100, |x, out| out.extend([10.0 * (x[2] - x[0] * x[0]), 1.0 - x[0]]));
        assert!((x[0] - 1.0).abs() < 0.02 && (x[2] - 1.0).abs() < 0.04 && x[1] == 7.0, "{x:?}");
    }
}
