//! The flags of a second character, and of capes and hair, which `add` and `contact` share.

use std::path::PathBuf;

use super::check::closing_table;
use crate::{PartnerOptions, PartnerReport, SecondaryMotion, SecondaryOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Two characters")]
pub(super) struct PartnerArgs {
    /// The other character of a pair, which may be the same file
    #[arg(long, value_name = "CHARACTER")]
    with: Option<PathBuf>,
    /// Its own source or base clip
    #[arg(long, value_name = "CLIP", requires = "with")]
    with_clip: Option<String>,
    /// Its GLB to write [default: OUT.partner.glb]
    #[arg(long, value_name = "OUT.glb", requires = "with")]
    with_output: Option<PathBuf>,
    /// How much larger the game shows it than the first, against their files [default: 1]
    #[arg(long, value_name = "FACTOR", requires = "with")]
    with_scale: Option<f32>,
    /// Override any part of its detected map
    #[arg(long, value_name = "MAP.toml", requires = "with")]
    with_map: Option<PathBuf>,
}

impl PartnerArgs {
    pub fn options(self) -> Option<PartnerOptions> {
        let Self { with, with_clip: clip, with_output: output, with_scale: scale, with_map: map } = self;
        with.map(|character| PartnerOptions { character, clip, output, scale, map })
    }
}

pub(super) fn lines(partner: &PartnerReport) -> Vec<String> {
    let PartnerReport { output, name, position_m: [left, ahead], yaw_deg, checks, .. } = partner;
    let stands = format!("Partner: {name}, {ahead:.2} ahead and {left:.2} to the left, turned {yaw_deg:.0}°");
    [vec![stands], closing_table(checks), vec![format!("Wrote {} with that clip.", output.display())]]
        .concat()
}

#[derive(clap::Args)]
#[command(next_help_heading = "Capes, tails and hair")]
pub(super) struct SecondaryArgs {
    /// What they do
    #[arg(long, value_enum, default_value_t)]
    secondary: Motion,
    /// One chain's stiffness, from 0 to 1 or `off`; `inspect` lists the chains
    #[arg(long, value_name = "NODE=N", value_parser = stiffness)]
    stiffness: Vec<(String, f32)>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Motion {
    /// They ride stiffly on the body
    Off,
    /// They move only where the body or the floor pushes them
    #[default]
    GiveWay,
    /// They also swing, hang with gravity and trail in the air
    Swing,
}

fn stiffness(text: &str) -> Result<(String, f32), String> {
    let (node, value) = text.rsplit_once('=').ok_or("write it like tail=0.4 or \"hair*=off\"")?;
    let number = if value.trim().eq_ignore_ascii_case("off") { Ok(1.0) } else { value.trim().parse() };
    Ok((
        node.trim().to_owned(),
        number.map_err(|_| format!("\"{value}\" is no number from 0 to 1, and not `off`"))?,
    ))
}

impl From<SecondaryArgs> for SecondaryOptions {
    fn from(args: SecondaryArgs) -> Self {
        let motion = match args.secondary {
            Motion::Off => SecondaryMotion::Off,
            Motion::GiveWay => SecondaryMotion::GiveWay,
            Motion::Swing => SecondaryMotion::Swing,
        };
        Self { motion, stiffness: args.stiffness.into_iter().collect() }
    }
}
