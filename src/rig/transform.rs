//! A node's place relative to its parent.

use glam::{Affine3A, Quat, Vec3};

/// One local transform per node, by node index.
pub(crate) type Pose = Vec<Transform>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Transform {
    pub rotation: Quat,
    pub translation: Vec3,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, translation: Vec3::ZERO, scale: Vec3::ONE };

    pub fn at(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Shear is lost. A mirror goes into the X scale, and a collapsed matrix gets no rotation.
    pub fn from_matrix(matrix: &Affine3A) -> Self {
        let axes = matrix.matrix3;
        let mut scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        if axes.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        let unit = [axes.x_axis / scale.x, axes.y_axis / scale.y, axes.z_axis / scale.z].map(Vec3::from);
        let rotation = Quat::from_rotation_axes(unit[0], unit[1], unit[2]).normalize();
        let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
        Self { rotation, translation: matrix.translation.into(), scale }
    }

    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
