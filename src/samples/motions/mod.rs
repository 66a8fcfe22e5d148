//! Source motions with known strides and footfalls, on a tall, meshless skeleton.

mod actor;
mod combat;
mod gait;
mod posture;
mod standing;

use crate::measure::timeline::smoothstep;
#[cfg(test)]
use crate::rig::facts::{ClipFacts, Footfall};
use crate::rig::{Clip, Side};
pub(crate) use actor::actor;
pub(crate) use combat::combat;
use gait::Gait;

/// Every move loops, and all but the idle travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    Idle,
    Walk,
    Run,
    Left,
    Right,
    Back,
    Jump,
}

impl Move {
    pub const ALL: [Move; 7] =
        [Move::Idle, Move::Walk, Move::Run, Move::Left, Move::Right, Move::Back, Move::Jump];

    /// `idle`, `walk` and so on.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn gait(self) -> Option<Gait> {
        match self {
            Move::Walk => Some(gait::WALK),
            Move::Run => Some(gait::RUN),
            Move::Left => Some(gait::SIDESTEP),
            Move::Right => Some(Gait { heading_deg: -90.0, first: Side::Right, ..gait::SIDESTEP }),
            Move::Back => Some(gait::BACK),
            Move::Idle | Move::Jump => None,
        }
    }

    /// The move on [`actor`], keyed at 60 Hz. It carries no facts: those are for the code under test to find.
    pub fn clip(self) -> Clip {
        let postures = match self.gait() {
            Some(gait) => gait.postures(),
            None if self == Move::Idle => posture::frames(standing::IDLE_S, standing::idle),
            None => posture::frames(standing::JUMP_S, standing::jump),
        };
        posture::keyed(self.name(), &postures)
    }

    /// What the clip was built to do.
    #[cfg(test)]
    pub fn truth(self) -> ClipFacts {
        let mut facts = ClipFacts { looping: true, travels: self != Move::Idle, ..ClipFacts::default() };
        let both =
            |start_s, end_s| Side::BOTH.map(|foot| Footfall { foot, pair: 0, start_s, end_s }).to_vec();
        if let Some(gait) = self.gait() {
            (facts.stride_m, facts.cycles, facts.speed_m_s) = (gait.stride, 1.0, gait.stride / gait.period);
            facts.heading_deg = Some(gait.heading_deg);
            facts.footfalls = [(gait.first, 0.0), (gait.first.other(), 0.5)]
                .map(|(foot, lands)| Footfall {
                    pair: 0,
                    foot,
                    start_s: lands * gait.period,
                    end_s: (lands + gait.duty).fract() * gait.period,
                })
                .to_vec();
        } else if self == Move::Idle {
            facts.footfalls = both(0.0, standing::IDLE_S);
        } else {
            (facts.speed_m_s, facts.heading_deg) = (standing::JUMP_LENGTH / standing::JUMP_S, Some(0.0));
            facts.footfalls = both(standing::LANDING_S, standing::TAKE_OFF_S);
        }
        facts
    }
}

/// A curve through `(time, value, slope)` keys, held outside them.
fn curve<T>(keys: &[(f32, T, T)], time: f32) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let next = keys.partition_point(|key| key.0 <= time).clamp(1, keys.len() - 1);
    let ((start, from, leaving), (end, to, arriving)) = (keys[next - 1], keys[next]);
    let t = ((time - start) / (end - start)).clamp(0.0, 1.0);
    let fraction = smoothstep(0.0, 1.0, t);
    from * (1.0 - fraction)
        + to * fraction
        + (leaving * (1.0 - t) + arriving * -t) * (t * (1.0 - t) * (end - start))
}
