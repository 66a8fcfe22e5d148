//! Decides which hands and props play a move for two characters.

use super::casting::Casting;
use crate::motion::contact::Cast;
use crate::motion::contact::moves::{Move, StrikerKind, TargetKind};
use crate::rig::Side;
use crate::rig::props::Prop;
use crate::{Error, Result};

impl<'a> Casting<'a> {
    /// `names` are the user's for this character's striker and for the partner's target.
    pub fn cast_pair(&self, partner: &Self, script: &Move, names: [Option<&str>; 2]) -> Result<Cast<'a>> {
        let (hand, [striker_name, target_name]) = self.wishes(script, names)?;
        let striker =
            (script.striker.kind == StrikerKind::Prop).then(|| self.pick(script, striker_name, hand, false));
        let target =
            (script.target.kind == TargetKind::Prop).then(|| partner.pick(script, target_name, None, true));
        let (striker, target) = (striker.transpose()?, target.transpose()?);
        // Bare hands before full ones, a weapon's before a shield's, and the right before the left.
        let bulk = |side: &Side| -> usize {
            let held = [self, partner]
                .into_iter()
                .flat_map(|own| own.in_hand(*side).map(|prop| own.is_shield(prop)));
            held.map(|is_shield| if is_shield { 4 } else { 1 }).sum()
        };
        let usual = hand.or([Side::Right, Side::Left].into_iter().min_by_key(bulk)).unwrap_or(Side::Right);
        let side = striker.and_then(Cast::hand_of).unwrap_or(usual);
        let sides = [side, target.and_then(Cast::hand_of).unwrap_or(side)];
        let burden =
            |own: &Self, side: Side, used: Option<&Prop>| match &own.in_hand(side).collect::<Vec<_>>()[..] {
                _ if used.is_some() => Ok(None),
                held @ [_, _, ..] => {
                    let cause =
                        format!("the {side} hand holds several props: {}", own.names(held.iter().copied()));
                    Err(Error::new(cause, "name those that the game hides with --ignore NODE")
                        .in_file(own.file))
                }
                held => Ok(held.first().copied()),
            };
        let burdens = [burden(self, sides[0], striker)?, burden(partner, sides[1], target)?];
        Ok(Cast { sides, props: [self.props, partner.props], striker, target, burdens })
    }

    fn in_hand(&self, side: Side) -> impl Iterator<Item = &'a Prop> + use<'a> {
        self.shown().filter(move |prop| Cast::hand_of(prop) == Some(side))
    }

    /// The one held prop that strikes or, if `is_struck`, takes the blow.
    fn pick(
        &self,
        script: &Move,
        name: Option<&str>,
        hand: Option<Side>,
        is_struck: bool,
    ) -> Result<&'a Prop> {
        let part = if is_struck { "target" } else { "striker" };
        let choose = || {
            let mut props = self.candidates(name, &format!("--{part}"))?;
            props.retain(|prop| Cast::hand_of(prop).is_some_and(|side| hand.is_none_or(|hand| hand == side)));
            if props.iter().any(|prop| self.is_shield(prop) == is_struck) {
                props.retain(|prop| self.is_shield(prop) == is_struck);
            }
            match props[..] {
                [prop] => self.rigid(prop).map(|()| prop),
                [] => Err(Error::new(
                    format!("\"{}\" needs a held prop as its {part}. {}", script.name, self.inventory()),
                    "`clipwright equip` puts one in a hand",
                )),
                [first, ..] => Err(Error::new(
                    format!("several props fit: the {part} could be {}", self.names(props.iter().copied())),
                    format!("choose, as in --{part} \"{}\"", self.names([first])),
                )),
            }
        };
        choose().map_err(|error| error.in_file(self.file))
    }
}
