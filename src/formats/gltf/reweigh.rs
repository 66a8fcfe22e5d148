//! Gives some of a file's meshes new skin weights. Positions, skins and all else stay as they are.

use serde_json::{Value, json};

use super::append::reopen;
use super::write::add_weights;
use super::{Document, Glb, draco};
use crate::Result;
use crate::formats::Neighbours;
use crate::rig::Mesh;

/// `meshes` are all that were read from `base`, and those at the `changed` indices have the new weights.
pub(crate) fn with_weights<'a>(
    base: &'a Document,
    meshes: &[Mesh],
    changed: &[usize],
    neighbours: Neighbours,
) -> Result<(Glb<'a>, Vec<String>)> {
    let ((mut draft, notes), origins) = (reopen(base, neighbours)?, base.origins(meshes)?);
    for &index in changed {
        let ((mesh, number), mut weights) = (origins[index], json!({}));
        add_weights(&mut draft, &meshes[index], &mut weights);
        draft.edit("meshes", mesh, |mesh| {
            let mut primitives = mesh.objects("primitives")?;
            let mut primitive: Value = json!(primitives[number]);
            // An attribute that Draco does not list is read from its accessor.
            for list in ["/attributes".to_owned(), format!("/extensions/{}/attributes", draco::EXTENSION)] {
                if let Some(Value::Object(attributes)) = primitive.pointer_mut(&list) {
                    attributes
                        .retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
                }
            }
            for (name, accessor) in weights.as_object().into_iter().flatten() {
                primitive["attributes"][name] = accessor.clone();
            }
            for key in ["attributes", "extensions"].into_iter().filter(|key| primitive.get(key).is_some()) {
                primitives[number].set(key, &primitive[key]);
            }
            mesh.set("primitives", primitives);
            Ok(())
        })?;
    }
    Ok((draft.finish(base.other_chunks())?, notes))
}
