//! Where a recipe's reports are. Of several recipes that share an output folder, the first has the plain names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::folder::{PRIVATE, read_record, unwritable, write_record};
use super::home::Home;
use super::plan::file_stem;
use crate::Result;
use crate::jobs::files::{FILES, way};

const RECORD: &str = "reports.json";

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// What the names of each recipe's reports start with.
    recipes: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Report {
    recipe: super::FileHash,
}

pub(super) struct Reports {
    /// The recipe's path from the output folder.
    pub recipe: String,
    prefix: String,
    folder: PathBuf,
}

impl Reports {
    pub fn of(home: &Home, folder: &Path) -> Result<Self> {
        let back = way(folder, &home.folder).map_or_else(|| home.folder.clone(), |(back, _)| back);
        let recipe = Path::new(".")
            .join(back)
            .join(&home.name)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let Record { mut recipes } = read_record(&folder.join(PRIVATE).join(RECORD))?.unwrap_or_default();
        let prefix = recipes.remove(&recipe).unwrap_or_else(|| {
            // Earlier versions kept no record, and their report names its recipe.
            let owner = || {
                read_record::<Report>(&folder.join("report.json"))
                    .ok()
                    .flatten()
                    .map(|report| report.recipe.file)
            };
            let is_taken = |prefix: &String| {
                recipes.iter().any(|(other, theirs)| theirs == prefix && FILES.is_file(&folder.join(other)))
                    || prefix.is_empty()
                        && owner().is_some_and(|other| {
                            other != home.name && FILES.is_file(&home.folder.join(other))
                        })
            };
            let stem = file_stem(&home.file.file_stem().unwrap_or_default().to_string_lossy());
            let mut prefixes = [String::new(), format!("{stem}.")]
                .into_iter()
                .chain((2..).map(|number| format!("{stem}-{number}.")));
            prefixes.find(|prefix| !is_taken(prefix)).unwrap_or_default()
        });
        Ok(Self { recipe, prefix, folder: folder.to_owned() })
    }

    /// Keeps these names for this recipe.
    pub fn claim(&self) -> Result<()> {
        let path = self.folder.join(PRIVATE).join(RECORD);
        let mut record: Record = read_record(&path)?.unwrap_or_default();
        record.recipes.retain(|_, prefix| *prefix != self.prefix);
        record.recipes.insert(self.recipe.clone(), self.prefix.clone());
        write_record(&path, &record)
    }

    pub fn page(&self) -> PathBuf {
        self.folder.join(format!("{}report.html", self.prefix))
    }

    pub fn json(&self) -> PathBuf {
        self.folder.join(format!("{}report.json", self.prefix))
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.join(PRIVATE).join(format!("{}cache", self.prefix))
    }

    pub fn remove(&self) -> Result<()> {
        let mut reports = [self.json(), self.page()].into_iter().filter(|path| is_report(path));
        reports.try_for_each(|path| FILES.remove_file(&path).map_err(unwritable(&path)))
    }
}

/// A report names its generator at its start, so that it is known even where the ledger was lost.
fn is_report(path: &Path) -> bool {
    let head = FILES.contents(path, 256).unwrap_or_default();
    let head = String::from_utf8_lossy(&head);
    head.contains("\"generator\"") && head.contains("\"clipwright ")
}
