//! Move files, and the built-in moves.

use glam::Vec3;

use crate::motion::contact::moves::{Landing, Move, StrikerKind, TargetKind};
use crate::{Error, Result};

const VERSION: i64 = 1;

/// Each built-in move's name and file.
pub(crate) const BUILT_IN: [(&str, &str); 8] = [
    ("shield-bash", include_str!("shield-bash.toml")),
    ("hand-on-prop", include_str!("hand-on-prop.toml")),
    ("two-hand-grip", include_str!("two-hand-grip.toml")),
    ("chest-thump", include_str!("chest-thump.toml")),
    ("clap", include_str!("clap.toml")),
    ("shield-blow", include_str!("shield-blow.toml")),
    ("handshake", include_str!("handshake.toml")),
    ("high-five", include_str!("high-five.toml")),
];

const EXAMPLE: &str = "`clipwright contact --print shield-bash` prints a move to start from";

/// `name` serves unless the file gives one.
pub(crate) fn parse(text: &str, name: &str) -> Result<Move> {
    let at_line = |error: toml::de::Error| {
        let line =
            error.span().map_or(0, |span| text.bytes().take(span.start).filter(|&b| b == b'\n').count());
        Error::new(format!("line {}: {}", line + 1, error.message().trim_end()), EXAMPLE)
    };
    // The version first, since a later one may have keys that this one lacks.
    match text.parse::<toml::Table>().map_err(at_line)?.get("version") {
        None | Some(toml::Value::Integer(VERSION)) => {}
        Some(toml::Value::Integer(later)) if *later > VERSION => {
            let cause = format!("the move is version {later}, and only {VERSION} can be read");
            return Err(Error::new(cause, "update clipwright"));
        }
        Some(other) => return Err(Error::new(format!("`version` cannot be {other}"), "make it 1")),
    }
    let mut script: Move = toml::from_str(text).map_err(at_line)?;
    if script.name.trim().is_empty() {
        name.clone_into(&mut script.name);
    }
    check_parts(&script)?;
    check_numbers(&script)?;
    Ok(script)
}

/// Refuses what cannot be played, and keys that would be silently without effect.
fn check_parts(script: &Move) -> Result<()> {
    let (striker, target) = (&script.striker, &script.target);
    let is_fixed = script.is_fixed();
    let is_carried = matches!(target.kind, TargetKind::Prop | TargetKind::Palm);
    let mistakes = [
        (
            script.strike.is_some() == script.hold.is_some(),
            "a move has either `[strike]` or `[hold]`",
            "keep one of the two",
        ),
        (
            script.is_grip() && (target.kind != TargetKind::Prop || script.hold.is_none()),
            "a grip can only hold a prop",
            "give it `use = \"prop\"` as its target and a `[hold]`, or use a palm or a fist",
        ),
        (
            is_fixed && target.at.is_none(),
            "the fixed target has no `at`",
            "give its place in the file's own units: `at = [0, 1.2, 0.5]`",
        ),
        (
            target.kind == TargetKind::Surface && target.normal.is_none(),
            "the surface has no `normal`",
            "give the way that it faces: `normal = [0, 1, 0]` for a table",
        ),
        (
            !is_fixed && (target.at.is_some() || target.normal.is_some()),
            "`at` and `normal` belong to a point or a surface",
            "use `present` and `facing` for any other target",
        ),
        (
            target.partner && (!is_carried || script.is_grip() || script.is_throughout()),
            "a partner can only meet a strike or a timed hold, with a prop or a palm",
            "give the target `use = \"prop\"` or `use = \"palm\"`, and use no grip and no `throughout`",
        ),
        (
            striker.with != Landing::Flat && striker.kind != StrikerKind::Prop,
            "`with` names the part of a prop that lands",
            "remove it, or write `use = \"prop\"` beside it",
        ),
        (
            !is_carried && script.hold.as_ref().is_some_and(|hold| hold.shakes > 0),
            "`shakes` move a target that an arm carries",
            "remove them, or use a prop or a palm",
        ),
        (is_fixed && target.facing.is_some(), "a fixed target has no `facing`", "give its `normal`"),
        (
            !is_carried && (target.present.is_some() || target.pointing.is_some() || target.mirror != 0.0),
            "`present`, `pointing` and `mirror` belong to a target that the other arm carries",
            "remove them, or use a prop or a palm",
        ),
        (
            striker.node.is_some() && striker.kind != StrikerKind::Prop
                || target.node.is_some() && target.kind != TargetKind::Prop,
            "`node` names a prop",
            "remove it, or write `use = \"prop\"` beside it",
        ),
    ];
    mistakes
        .into_iter()
        .find(|mistake| mistake.0)
        .map_or(Ok(()), |(_, cause, help)| Err(Error::new(cause, help)))
}

fn check_numbers(script: &Move) -> Result<()> {
    let (target, accents) = (&script.target, &script.accents);
    let mut ranges = vec![
        ("target.clearance_cm", target.clearance_cm, 0.1, 20.0),
        ("target.mirror", target.mirror, 0.0, 1.0),
        ("accents.twist_deg", accents.twist_deg, -45.0, 45.0),
        ("accents.lean_deg", accents.lean_deg, -30.0, 60.0),
        ("accents.nod_deg", accents.nod_deg, -45.0, 45.0),
        ("accents.dip_cm", accents.dip_cm, 0.0, 30.0),
    ];
    let mut directions = vec![
        ("striker.pointing", script.striker.pointing),
        ("target.facing", target.facing),
        ("target.pointing", target.pointing),
        ("target.normal", target.normal),
    ];
    let mut positions = vec![
        ("target.offset", Some(target.offset), 1.0),
        ("target.present", target.present, 3.0),
        ("target.at", target.at, 1e6),
    ];
    if let Some(strike) = &script.strike {
        let beat = strike.rise_s + strike.fall_s + strike.rebound_s;
        ranges.extend([
            ("strike.count", strike.count as f32, 1.0, 64.0),
            ("strike.rise_s", strike.rise_s, 0.05, 5.0),
            ("strike.fall_s", strike.fall_s, 0.05, 5.0),
            ("strike.rebound_s", strike.rebound_s, 0.02, 5.0),
            ("strike.power", strike.power, 1.0, 4.0),
            ("strike.cock_deg", strike.cock_deg, 0.0, 100.0),
        ]);
        let latest = if script.returns() { 15.0 } else { (100.0 * beat - 1.0).round() / 100.0 };
        ranges.extend(strike.first_s.map(|first| ("strike.first_s", first, 0.01, latest)));
        directions.push(("strike.wind_up_pointing", strike.wind_up_pointing));
        positions.push(("strike.wind_up", strike.wind_up, 1.5));
    }
    if let Some(hold) = &script.hold {
        ranges.extend([
            ("hold.reach_s", hold.reach_s, 0.0, 30.0),
            ("hold.hold_s", hold.hold_s, 0.0, 120.0),
            ("hold.release_s", hold.release_s, 0.0, 30.0),
            ("hold.shakes", hold.shakes as f32, 0.0, 64.0),
            ("hold.shake_cm", hold.shake_cm, 0.0, 15.0),
        ]);
    }
    for (key, place, most) in positions {
        ranges.extend(place.iter().flat_map(Vec3::to_array).map(|number| (key, number, -most, most)));
    }
    if let Some((key, value, least, most)) =
        ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value))
    {
        return Err(Error::new(
            format!("`{key}` cannot be {value}"),
            format!("give a number from {least} to {most}"),
        ));
    }
    match directions.into_iter().find(|(_, direction)| direction.is_some_and(|d| d.try_normalize().is_none()))
    {
        Some((key, _)) => {
            Err(Error::new(format!("`{key}` is no direction"), "give three numbers that are not all 0"))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_is_an_ordinary_move_file() {
        for (name, text) in BUILT_IN {
            assert_eq!(parse(text, name).unwrap().name, name);
        }
    }

    #[test]
    fn words_may_be_in_any_case() {
        let (name, text) = BUILT_IN[0];
        assert_eq!(parse(&text.replace("\"prop\"", "\"PROP\""), name).unwrap(), parse(text, name).unwrap());
    }

    #[test]
    fn mistakes_are_named() {
        for (from, to, words) in [
            ("version = 1", "version = 2\nnew = 1", "version 2"),
            ("count = 4", "cuont = 4", "line 17: unknown field `cuont`"),
            ("count = 4", "count = 0", "`strike.count` cannot be 0"),
            ("power = 2.2", "power = nan", "`strike.power` cannot be NaN"),
            ("[0.05, 0.15, 1.0]", "[0, 0, 0]", "`target.facing` is no direction"),
            ("[accents]", "[hold]\n[accents]", "either"),
            ("clearance_cm = 1.0", "at = [0, 1, 0]", "belong to a point"),
            ("use = \"prop\"", "use = \"foot\"", "`palm`"),
        ] {
            let error = parse(&BUILT_IN[0].1.replacen(from, to, 1), "edited").unwrap_err();
            assert!(error.cause().contains(words), "{to}: {error}");
        }
    }
}
