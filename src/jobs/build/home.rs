//! The place of a recipe: what its paths are relative to, and where its reports went.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::folder::{read_record, write_record};
use crate::error::Kind;
use crate::formats::recipe::salvage;
use crate::jobs::files::FILES;
use crate::jobs::load;
use crate::{Error, Result};

pub(super) const DEFAULT_OUTPUT: &str = "build";

/// Kept beside a recipe, so that its reports are found when it no longer says where they are.
#[derive(PartialEq, Serialize, Deserialize)]
struct Note {
    output: String,
}

/// Where a recipe is, whether or not it can be read.
pub(super) struct Home {
    /// As the user gave it.
    pub file: PathBuf,
    /// Absolute.
    pub folder: PathBuf,
    pub name: String,
}

impl Home {
    /// A folder means the `clipwright.toml` in it.
    pub fn of(recipe: &Path) -> Result<Self> {
        let file = if FILES.is_folder(recipe) { recipe.join(super::RECIPE_NAME) } else { recipe.to_owned() };
        let absolute = FILES.absolute(&file).ok().filter(|path| path.to_str().is_some());
        let parts = absolute.as_ref().and_then(|path| path.parent().zip(path.file_name()));
        let unusable =
            || Error::new("the path is empty or not Unicode", "name the recipe's file").in_file(&file);
        let (folder, name) = parts.ok_or_else(unusable)?;
        Ok(Self { folder: folder.to_owned(), name: name.to_string_lossy().into_owned(), file })
    }

    /// A path as a recipe writes it, on any system.
    pub fn path(&self, written: &str) -> PathBuf {
        self.folder.join(written.replace('\\', "/")).components().collect()
    }

    /// The same for `FILE[::CLIP]`.
    pub fn spec(&self, written: &str) -> String {
        let (file, clip) = written.split_at(written.find("::").unwrap_or(written.len()));
        format!("{}{clip}", self.path(file).display())
    }

    /// The path in `FILE[::CLIP][=>NAME]`, and what follows it.
    pub fn parts<'w>(&self, written: &'w str) -> (PathBuf, &'w str) {
        let end = ["::", "=>"].iter().filter_map(|mark| written.find(mark)).min().unwrap_or(written.len());
        (self.path(written[..end].trim()), &written[end..])
    }

    /// A text whose paths are from the recipe's folder, where they were absolute.
    pub fn shortened(&self, text: &str) -> String {
        text.replace(&*self.path("").join("").to_string_lossy(), "")
    }

    /// How a report names a file, wherever the project is checked out.
    pub fn key(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder)
            .unwrap_or(path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub fn read_recipe(&self) -> Result<Vec<u8>> {
        load::read(&self.file).map_err(|error| match error.kind() {
            Kind::Missing => {
                let help = "name the recipe, or write one with `clipwright init CHARACTER CLIP...`";
                Error::new(error.cause(), help).in_file(&self.file)
            }
            _ => error,
        })
    }

    /// Where the reports may be: the folder that the recipe names, as far as it can be read, and that of its last build.
    pub fn output_folders(&self, recipe: Option<&[u8]>) -> Result<Vec<PathBuf>> {
        let named = recipe.and_then(|bytes| salvage(bytes, "output"));
        let noted = read_record::<Note>(&self.note_file())?.map(|note| note.output);
        let default =
            (recipe.is_some() && named.is_none() && noted.is_none()).then(|| DEFAULT_OUTPUT.to_owned());
        Ok([named, noted, default].iter().flatten().map(|folder| self.path(folder)).collect())
    }

    /// Keeps the output folder for [`Self::output_folders`].
    pub fn note_output(&self, written: &str) -> Result<()> {
        let (file, note) = (self.note_file(), Note { output: written.to_owned() });
        if read_record(&file)?.as_ref() == Some(&note) { Ok(()) } else { write_record(&file, &note) }
    }

    fn note_file(&self) -> PathBuf {
        self.folder.join(format!(".{}.output", self.name))
    }
}
