//! Rotations as FBX's default Euler angles: X first, then Y, then Z, about fixed axes.

use glam::{DMat3, DQuat, DVec3};

/// Of all the angles that give `rotation`, those nearest to `before`, so that curves never jump.
pub(super) fn degrees(rotation: DQuat, before: DVec3) -> DVec3 {
    /// Below this cosine of Y, the X and Z axes are in line and only their sum counts.
    const LOCKED: f64 = 1e-6;
    let m = DMat3::from_quat(rotation.normalize());
    let cos_y = m.x_axis.truncate().length();
    let z = if cos_y > LOCKED { m.x_axis.y.atan2(m.x_axis.x) } else { before.z.to_radians() };
    // Taking X from what is left after Z keeps the result exact close to the lock.
    let rest = DMat3::from_rotation_z(-z) * m;
    let (x, y) = ((-rest.z_axis.y).atan2(rest.y_axis.y), (-m.x_axis.z).atan2(cos_y));
    let first = DVec3::new(x, y, z).map(f64::to_degrees);
    let second = DVec3::new(first.x + 180.0, 180.0 - first.y, first.z + 180.0);
    let [first, second] = [first, second].map(|angles| angles + ((before - angles) / 360.0).round() * 360.0);
    if first.distance_squared(before) <= second.distance_squared(before) { first } else { second }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rotation(degrees: DVec3) -> DQuat {
        let [x, y, z] = degrees.map(f64::to_radians).to_array();
        DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)
    }

    #[test]
    fn two_turns_through_gimbal_lock_stay_exact_and_smooth() {
        let mut before = DVec3::new(20.0, 0.0, -35.0);
        for step in 0..=72 {
            let angles = DVec3::new(20.0, 10.0 * f64::from(step), -35.0);
            before = degrees(rotation(angles), before);
            assert!(before.abs_diff_eq(angles, 1e-4), "{before} is not {angles}");
        }
    }
}
