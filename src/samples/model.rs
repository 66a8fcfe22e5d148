//! A small modelling kit: joints, and flat-shaded solids lofted through rings.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::measure::timeline::smoothstep;
use crate::rig::{Character, Image, Influence, Material, Mesh, Node, Role, Skeleton, Skin, Transform};

/// A generated character, with the roles that its joints were made for.
#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub character: Character,
    pub roles: BTreeMap<Role, usize>,
}

/// sRGB.
pub(super) type Paint = [u8; 3];
/// Two joints, and the second one's share.
pub(super) type Pull = (usize, usize, f32);
/// A cross-section: its place along the loft's Y, its half-widths in X and Z, its shift in Z, and the paint
/// from it to the next ring.
pub(super) type Ring = (f32, f32, f32, f32, Paint);

/// The palette is a square of this many swatches a side, each this many pixels a side.
const SWATCHES: usize = 8;

#[derive(Default)]
pub(super) struct Model {
    nodes: Vec<Node>,
    positions: Vec<Vec3>,
    roles: BTreeMap<Role, usize>,
    mesh: Mesh,
    paints: Vec<Paint>,
}

pub(super) fn rigid(joint: usize) -> impl Fn(Vec3) -> Pull {
    move |_| (joint, joint, 0.0)
}

/// Along Y, from `first` to each next `(joint, where it takes over, half the length of the blend)`.
pub(super) fn chain(first: usize, next: &[(usize, f32, f32)]) -> impl Fn(Vec3) -> Pull {
    move |point| {
        next.iter().fold((first, first, 0.0), |pull, &(joint, at, soft)| {
            let fraction = smoothstep(0.0, 1.0, (point.y - at + soft) / (2.0 * soft));
            if fraction > 0.0 { (pull.1, joint, fraction) } else { pull }
        })
    }
}

/// A regular polygon with a corner on each axis.
pub(super) fn round(sides: usize) -> Vec<Vec2> {
    (0..sides).map(|corner| Vec2::from_angle(TAU * corner as f32 / sides as f32)).collect()
}

/// A square from -1 to 1 with its corners cut off by `cut`.
pub(super) fn bevelled(cut: f32) -> Vec<Vec2> {
    let corner = [Vec2::new(1.0, 1.0 - cut), Vec2::new(1.0 - cut, 1.0)];
    [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
        .iter()
        .flat_map(|turn| corner.map(|p| turn.rotate(p)))
        .collect()
}

/// A space whose Y runs along `along`, and whose Z is as near `front` as it can be.
pub(super) fn frame(origin: Vec3, along: Vec3, front: Vec3) -> Affine3A {
    let y = along.normalize();
    let x = y.cross(front).normalize();
    Affine3A::from_cols(x.into(), y.into(), x.cross(y).into(), origin.into())
}

impl Model {
    /// Adds a joint at a place in character space, with the character's own axes.
    pub fn joint(&mut self, name: &str, role: Option<Role>, parent: Option<usize>, place: Vec3) -> usize {
        let rest = Transform::at(place - parent.map_or(Vec3::ZERO, |parent| self.positions[parent]));
        self.roles.extend(role.map(|role| (role, self.nodes.len())));
        self.nodes.push(Node { name: name.to_owned(), parent, rest, is_joint: true });
        self.positions.push(place);
        self.nodes.len() - 1
    }

    pub fn joints(&self) -> usize {
        self.nodes.len()
    }

    /// A joint named as an automatic rigger would.
    pub fn bone(&mut self, role: Role, parent: usize, place: Vec3) -> usize {
        self.joint(&format!("bone_{}", self.nodes.len()), Some(role), Some(parent), place)
    }

    /// A closed solid through `rings`. `pull` takes points of `space`, which may be mirrored.
    pub fn loft(&mut self, space: Affine3A, section: &[Vec2], rings: &[Ring], pull: impl Fn(Vec3) -> Pull) {
        let ring = |&(y, x, z, shift, paint): &Ring| {
            let points = section.iter().map(|corner| Vec3::new(corner.x * x, y, corner.y * z + shift));
            (points.map(|point| (space.transform_point3(point), pull(point))).collect(), paint)
        };
        self.solid(&rings.iter().map(ring).collect::<Vec<_>>());
    }

    /// A rigid box with bevelled long edges.
    pub fn block(&mut self, space: Affine3A, centre: Vec3, half: Vec3, paint: Paint, joint: usize) {
        let rings = [-half.y, half.y].map(|y| (y, half.x, half.z, 0.0, paint));
        self.loft(space * Affine3A::from_translation(centre), &bevelled(0.25), &rings, rigid(joint));
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, paint: Paint, joint: usize) {
        let rings = [(-0.95, 0.35), (-0.5, 0.87), (0.0, 1.0), (0.5, 0.87), (0.95, 0.35)];
        let rings = rings.map(|(y, width)| (y * radius, width * radius, width * radius, 0.0, paint));
        self.loft(Affine3A::from_translation(centre), &round(8), &rings, rigid(joint));
    }

    /// Joins loops of points in character space, caps both ends, and turns every face outward.
    pub fn solid(&mut self, loops: &[(Vec<(Vec3, Pull)>, Paint)]) {
        let last = loops.len() - 1;
        let mut faces =
            vec![loops[0].clone(), (loops[last].0.iter().rev().copied().collect(), loops[last - 1].1)];
        for [(from, paint), (to, _)] in loops.array_windows() {
            let sides = (0..from.len()).map(|i| (i, (i + 1) % from.len()));
            faces.extend(sides.map(|(i, j)| (vec![from[i], to[i], to[j], from[j]], *paint)));
        }
        let inside = loops[0].0[0].0;
        let area = |face: &[(Vec3, Pull)]| -> Vec3 {
            face[1..].array_windows().map(|[b, c]| (b.0 - face[0].0).cross(c.0 - face[0].0)).sum()
        };
        let volume: f32 = faces.iter().map(|(face, _)| area(face).dot(face[0].0 - inside)).sum();
        for (mut face, paint) in faces {
            if volume < 0.0 {
                face.reverse();
            }
            if let Some(normal) = area(&face).try_normalize() {
                self.face(&face, normal, paint);
            }
        }
    }

    fn face(&mut self, corners: &[(Vec3, Pull)], normal: Vec3, paint: Paint) {
        let swatch = self.paints.iter().position(|&known| known == paint).unwrap_or_else(|| {
            self.paints.push(paint);
            self.paints.len() - 1
        });
        let uv = (Vec2::new((swatch % SWATCHES) as f32, (swatch / SWATCHES) as f32) + 0.5) / SWATCHES as f32;
        let mesh = &mut self.mesh;
        let first = mesh.positions.len() as u32;
        mesh.triangles.extend((2..corners.len() as u32).map(|i| [first, first + i - 1, first + i]));
        for &(position, (a, b, fraction)) in corners {
            let (main, other, weight) =
                if fraction > 0.5 { (b, a, fraction) } else { (a, b, 1.0 - fraction) };
            let second = Influence { joint: other as u32, weight: 1.0 - weight };
            let second = if weight < 1.0 { second } else { Influence::default() };
            mesh.influences.extend([Influence { joint: main as u32, weight }, second]);
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.uvs.push(uv);
        }
    }

    /// A rigid mesh with no joints. `build` is handed the node to model on.
    pub fn prop(name: &str, build: impl FnOnce(&mut Self, usize)) -> Character {
        let mut model = Self::default();
        let root = model.joint("root", None, None, Vec3::ZERO);
        build(&mut model, root);
        model.nodes[root].is_joint = false;
        let mut character = Character { skins: Vec::new(), ..model.finish(name).character };
        for mesh in &mut character.meshes {
            (mesh.skin, mesh.influences, mesh.influences_per_vertex) = (None, Vec::new(), 0);
        }
        character
    }

    /// One skin of all the joints, and one textured mesh called `name` if anything was modelled.
    pub fn finish(mut self, name: &str) -> Sample {
        let inverse_binds = self.positions.iter().map(|&place| Affine3A::from_translation(-place)).collect();
        let skin = Skin { joints: (0..self.nodes.len()).collect(), inverse_binds };
        let mut character = Character { skins: vec![skin], ..Character::default() };
        if !self.mesh.positions.is_empty() {
            let (node, name) = (self.nodes.len(), name.to_owned());
            character.images.push(Image { name: format!("{name}_palette"), bytes: palette(&self.paints) });
            character.materials.push(Material { name: name.clone(), base_color: Vec4::ONE, image: Some(0) });
            character.meshes.push(Mesh {
                node,
                skin: Some(0),
                influences_per_vertex: 2,
                material: Some(0),
                ..self.mesh
            });
            self.nodes.push(Node { name, parent: None, rest: Transform::IDENTITY, is_joint: false });
        }
        character.skeleton = Skeleton::new(self.nodes).expect("every joint is made after its parent");
        Sample { character, roles: self.roles }
    }
}

fn palette(paints: &[Paint]) -> Vec<u8> {
    let side = SWATCHES * SWATCHES;
    let paint = |pixel: usize| paints.get(pixel / side / SWATCHES * SWATCHES + pixel % side / SWATCHES);
    let pixels: Vec<_> = (0..side * side).flat_map(|pixel| *paint(pixel).unwrap_or(&paints[0])).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.expect("a picture of the stated size can be written to memory");
    file
}
