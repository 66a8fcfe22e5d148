//! What the checks have found of one clip, so that a later run on the same terms need not find it again.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::report::{Evidence, Reading};

/// Whether a check failed on a fault, and its figure. `None` if the fault changed nothing.
pub(super) type Trial = Option<(bool, Option<f32>)>;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Known(Mutex<Found>);

#[derive(Default, Serialize, Deserialize)]
struct Found {
    /// One for each check of a clip, or none yet.
    readings: Vec<(Reading, Evidence)>,
    /// By check and fault.
    trials: BTreeMap<String, Trial>,
}

impl Known {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_read(&self) -> bool {
        !self.found().readings.is_empty()
    }

    pub(super) fn readings(&self, read: impl FnOnce() -> Vec<Reading>) -> Vec<Reading> {
        if !self.is_read() {
            let split = |mut reading: Reading| {
                let evidence = std::mem::take(&mut reading.evidence);
                (reading, evidence)
            };
            let readings = read().into_iter().map(split).collect();
            self.found().readings = readings;
        }
        self.found()
            .readings
            .iter()
            .cloned()
            .map(|(reading, evidence)| Reading { evidence, ..reading })
            .collect()
    }

    pub(super) fn trial(&self, check: &str, fault: &str, run: impl FnOnce() -> Trial) -> Trial {
        let name = format!("{check}: {fault}");
        let known = self.found().trials.get(&name).copied();
        known.unwrap_or_else(|| {
            let trial = run();
            self.found().trials.insert(name, trial);
            trial
        })
    }
}
