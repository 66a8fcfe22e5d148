//! The way from a performance to keys on one character.

use super::bake::Baker;
use super::plant::Planter;
use super::puppet::Puppet;
use super::take::Take;
use crate::measure::footfalls::Ground;
use crate::measure::performance::Performance;
use crate::rig::Clip;

/// All that can be worked out once for a character, whatever the clip.
pub(crate) struct Stage<'a> {
    pub puppet: &'a Puppet<'a>,
    /// `None` leaves the feet where the turns put them.
    pub planter: Option<Planter<'a>>,
    pub baker: Baker<'a>,
}

impl<'a> Stage<'a> {
    pub fn new(puppet: &'a Puppet<'a>, planter: Option<Planter<'a>>, baker: Baker<'a>) -> Self {
        Self { puppet, planter, baker }
    }

    /// Retargets and plants.
    pub fn take(&self, performance: &Performance) -> Take {
        self.take_with(performance, |_| {})
    }

    /// With a pass before the planting, since the floor has the last word.
    pub fn take_with(&self, performance: &Performance, pass: impl FnOnce(&mut Take)) -> Take {
        let ground = Ground::find(performance);
        let mut take = Take::new(self.puppet, performance, &ground);
        pass(&mut take);
        if let Some(planter) = &self.planter {
            planter.plant(&mut take, performance, &ground);
        }
        take
    }

    /// Bakes a take, with its facts. `exact` lists frames that must stay keys.
    pub fn clip(&self, name: &str, take: &Take, exact: &[usize]) -> Clip {
        Clip {
            name: name.to_owned(),
            channels: self.baker.bake(take, exact),
            facts: Some(take.facts(self.puppet)),
        }
    }
}
