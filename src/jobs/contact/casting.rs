//! Decides which hand and which props play a move.

use std::path::Path;

use crate::error::nearest;
use crate::jobs::spec::{listing, matching};
use crate::motion::contact::Cast;
use crate::motion::contact::moves::{Move, StrikerKind, TargetKind};
use crate::motion::contact::record::name_of;
use crate::rig::props::{Mount, Prop};
use crate::rig::{Body, Character, Role, Side};
use crate::{Error, Result};

pub(super) struct Casting<'a> {
    pub file: &'a Path,
    pub character: &'a Character,
    pub body: &'a Body,
    pub props: &'a [Prop],
    /// Meshes that do not count, by index.
    pub ignored: &'a [usize],
}

impl<'a> Casting<'a> {
    /// The hand and the names of the props that are asked for. `names` are the user's, which go before the move's own.
    pub fn wishes<'n>(
        &self,
        script: &'n Move,
        names: [Option<&'n str>; 2],
    ) -> Result<(Option<Side>, [Option<&'n str>; 2])> {
        let (mut hand, mut striker_name) = (script.striker.hand, names[0].or(script.striker.node.as_deref()));
        if let Some(side) = striker_name.and_then(|name| self.hand_named(name, script)) {
            (hand, striker_name) = (Some(side), None);
        }
        let target_name = names[1].or(script.target.node.as_deref());
        let (wields, aims) =
            (script.striker.kind == StrikerKind::Prop, script.target.kind == TargetKind::Prop);
        if let Some(name) = striker_name.filter(|_| !wields) {
            let cause = format!("\"{}\" strikes with a bare hand, and \"{name}\" is none", script.name);
            return Err(Error::new(cause, "give --striker leftHand or --striker rightHand"));
        }
        if let Some(name) = target_name.filter(|_| !aims) {
            let cause = format!("the target of \"{}\" is no prop, so it cannot be \"{name}\"", script.name);
            return Err(Error::new(cause, "leave out --target, or change the move's `[target]`"));
        }
        Ok((hand, [striker_name, target_name]))
    }

    /// For a move of one character.
    pub fn cast(&self, script: &Move, names: [Option<&str>; 2]) -> Result<Cast<'a>> {
        let (hand, [striker_name, target_name]) = self.wishes(script, names)?;
        let (wields, aims) =
            (script.striker.kind == StrikerKind::Prop, script.target.kind == TargetKind::Prop);
        let strikers = if wields { self.candidates(striker_name, "--striker")? } else { Vec::new() };
        let targets = if aims { self.candidates(target_name, "--target")? } else { Vec::new() };
        let mut casts = Vec::new();
        for side in [Side::Right, Side::Left].into_iter().filter(|&side| hand.is_none_or(|hand| hand == side))
        {
            let choices = |props: &[&'a Prop], needed: bool, in_hand: bool| -> Vec<_> {
                let fitting = props.iter().filter(|prop| (Cast::hand_of(prop) == Some(side)) == in_hand);
                fitting.copied().map(Some).chain((!needed).then_some(None)).collect()
            };
            for striker in choices(&strikers, wields, true) {
                let cast = |target| Cast::alone(side, self.props, striker, target);
                casts.extend(choices(&targets, aims, false).into_iter().map(cast));
            }
        }
        casts.retain(|cast| !script.is_grip() || cast.target.and_then(Cast::hand_of).is_some());
        if casts.is_empty() {
            return Err(self.lacking(script, hand));
        }

        // Naming a prop or a hand says that the game hides the separate meshes that are in its way.
        let is_named = names.iter().any(Option::is_some) || target_name.is_some();
        let is_blocked =
            |cast: &Cast| self.in_bare_hands(cast, script).any(|p| !is_named || p.mount == Mount::Fused);
        if casts.iter().all(is_blocked) {
            return Err(self.hands_full(script, &casts));
        }
        casts.retain(|cast| !is_blocked(cast));
        let best = casts.iter().map(|cast| self.oddity(cast, script)).min();
        casts.retain(|cast| Some(self.oddity(cast, script)) == best);
        self.unambiguous(&casts)?;

        let cast = casts.swap_remove(0);
        [cast.striker, cast.target].into_iter().flatten().try_for_each(|prop| self.rigid(prop))?;
        Ok(cast)
    }

    /// The props that share a hand with the move, and are taken to be hidden. `at` is 1 for a partner.
    pub fn spares(&self, cast: &Cast, script: &Move, at: usize) -> Vec<&'a Prop> {
        let uses_other =
            script.target.kind == TargetKind::Palm || cast.target.and_then(Cast::hand_of).is_some();
        let hands = if uses_other && !script.target.partner { &cast.sides[..] } else { &cast.sides[at..=at] };
        let used = [cast.striker, cast.target, cast.burdens[at]];
        let is_spare = |prop: &&Prop| {
            Cast::hand_of(prop).is_some_and(|side| hands.contains(&side))
                && !used.iter().flatten().any(|used| std::ptr::eq(*used, *prop))
        };
        self.shown().filter(is_spare).filter(|prop| prop.mount != Mount::Fused).collect()
    }

    pub fn is_shield(&self, prop: &Prop) -> bool {
        prop.is_shield(self.character, &self.body.world)
    }

    pub fn names(&self, props: impl IntoIterator<Item = &'a Prop>) -> String {
        let mut names = Vec::new();
        for name in props.into_iter().map(|prop| name_of(self.character, prop)) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        listing(names.iter().map(String::as_str))
    }

    pub fn shown(&self) -> impl Iterator<Item = &'a Prop> + use<'a> {
        let ignored = self.ignored;
        self.props.iter().filter(move |prop| !ignored.contains(&prop.vertices[0].0))
    }

    /// A hand by its role or side, or for a bare hand also by its joint's name.
    fn hand_named(&self, name: &str, script: &Move) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| {
            let joint =
                self.body.joint(Role::Hand(side)).filter(|_| script.striker.kind != StrikerKind::Prop);
            Role::parse(name) == Some(Role::Hand(side))
                || name.eq_ignore_ascii_case(&side.to_string())
                || joint.is_some_and(|joint| self.character.skeleton.label(joint) == name)
        })
    }

    /// A prop answers to its own name, and else to that of a joint that it hangs from, up to the one with a role.
    pub fn candidates(&self, name: Option<&str>, flag: &str) -> Result<Vec<&'a Prop>> {
        let props: Vec<_> = self.shown().collect();
        let Some(name) = name else { return Ok(props) };
        let (skeleton, own) =
            (&self.character.skeleton, props.iter().map(|prop| name_of(self.character, prop)));
        let own: Vec<_> = own.collect();
        let own: Vec<_> = own.iter().map(String::as_str).collect();
        let mut found: Vec<_> = matching(name, &own).into_iter().map(|index| props[index]).collect();
        if found.is_empty() {
            found.extend(props.iter().filter(|prop| {
                let top = prop.holder.and_then(|role| self.body.joint(role));
                let mut joints = skeleton
                    .lineage(prop.joint)
                    .take_while(|&node| top.is_some_and(|top| skeleton.is_under(node, top)));
                prop.holder.is_some() && Role::parse(name) == prop.holder
                    || joints.any(|node| skeleton.label(node) == name)
            }));
        }
        if found.is_empty() {
            let help = nearest(name, own.iter().copied())
                .map_or("`clipwright inspect` lists the props".to_owned(), |near| {
                    format!("did you mean \"{near}\"?")
                });
            return Err(Error::new(
                format!("{flag} names \"{name}\", which is no prop. {}", self.inventory()),
                help,
            ));
        }
        Ok(found)
    }

    /// How far a cast is from the usual one: a blade on a held shield, a hand on what the other holds.
    fn oddity(&self, cast: &Cast, script: &Move) -> usize {
        let is_plate = |prop: &Prop| self.is_shield(prop);
        let target = cast.target.map_or(0, |prop| {
            let is_odd =
                if script.is_grip() { is_plate(prop) } else { cast.striker.is_some() && !is_plate(prop) };
            4 * usize::from(Cast::hand_of(prop).is_none()) + usize::from(is_odd)
        });
        target + usize::from(cast.striker.is_some_and(is_plate)) + self.in_bare_hands(cast, script).count()
    }

    fn in_bare_hands(&self, cast: &Cast, script: &Move) -> impl Iterator<Item = &'a Prop> + use<'a> {
        let striking = cast.striker.is_none().then_some(cast.sides[0]);
        let struck = (script.target.kind == TargetKind::Palm).then_some(cast.sides[1]);
        self.shown().filter(move |prop| {
            [striking, struck].into_iter().flatten().any(|side| {
                prop.holder == Some(Role::Hand(side)) || prop.holder == Some(Role::LowerArm(side))
            })
        })
    }

    fn unambiguous(&self, casts: &[Cast<'a>]) -> Result<()> {
        let strikers: Vec<_> = casts.iter().filter_map(|cast| cast.striker).collect();
        let targets: Vec<_> = casts.iter().filter_map(|cast| cast.target).collect();
        let open =
            [("striker", strikers), ("target", targets)].into_iter().filter(|(_, props)| are_several(props));
        let (lists, flags): (Vec<_>, Vec<_>) = open
            .map(|(part, props)| {
                let example = format!("--{part} \"{}\"", name_of(self.character, props[0]));
                (format!("the {part} could be {}", self.names(props)), example)
            })
            .unzip();
        if lists.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            format!("several props fit: {}", lists.join("; ")),
            format!("choose, as in {}", flags.join(" ")),
        ))
    }

    fn lacking(&self, script: &Move, hand: Option<Side>) -> Error {
        let hand = hand.map_or("one hand".to_owned(), |side| format!("the {side} hand"));
        let needs = match (script.striker.kind, script.target.kind) {
            (StrikerKind::Prop, TargetKind::Prop) => {
                format!("a prop in {hand}, and another one elsewhere to strike")
            }
            (StrikerKind::Prop, _) => format!("a prop in {hand}"),
            _ => format!("a prop for {hand} to take, held in the other"),
        };
        let help = "a prop is a mesh parented to a joint, or a part of the skin that is weighted wholly to one; \
                    `clipwright inspect` lists them, and `clipwright equip` adds one";
        Error::new(format!("\"{}\" needs {needs}. {}", script.name, self.inventory()), help)
    }

    fn hands_full(&self, script: &Move, casts: &[Cast<'a>]) -> Error {
        let held: Vec<_> = casts.iter().flat_map(|cast| self.in_bare_hands(cast, script)).collect();
        let hands = if script.target.kind == TargetKind::Palm { "both hands free" } else { "a free hand" };
        let help = match held.iter().all(|prop| prop.mount == Mount::Fused) {
            true => {
                "they are part of the skin: use a model without them, or a move with `use = \"prop\"` as its striker"
            }
            false => "name those that the game hides with --ignore NODE",
        };
        Error::new(
            format!("\"{}\" needs {hands}, and these are held: {}", script.name, self.names(held)),
            help,
        )
    }

    pub fn rigid(&self, prop: &Prop) -> Result<()> {
        let skeleton = &self.character.skeleton;
        let pulls = prop
            .pulled_by
            .iter()
            .map(|&(joint, fraction)| format!("{} ({:.0}%)", skeleton.label(joint), 100.0 * fraction));
        let pulls: Vec<_> = pulls.collect();
        if pulls.is_empty() {
            return Ok(());
        }
        let cause = format!(
            "{} is not rigid, and would bend: it is pulled by {}",
            name_of(self.character, prop),
            pulls.join(", ")
        );
        Err(Error::new(
            cause,
            format!("give it new weights with `clipwright reweight --prop {:?}`", skeleton.label(prop.joint)),
        ))
    }

    pub fn inventory(&self) -> String {
        match self.shown().count() {
            0 => "The character has no props".to_owned(),
            _ => format!("The props are: {}", self.names(self.shown())),
        }
    }
}

fn are_several(props: &[&Prop]) -> bool {
    props.iter().any(|prop| !std::ptr::eq(*prop, props[0]))
}
