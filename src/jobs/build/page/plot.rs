//! Plots of the soles' height and speed, as SVG.

use glam::{Affine3A, Quat, Vec3};

use crate::measure::anatomy::Anatomy;
use crate::measure::soles::Sole;
use crate::measure::timeline::Timeline;
use crate::rig::{Body, Character, Clip, Sampler};
use crate::{ClipFacts, Side};

/// The plotted area, in pixels.
const WIDTH: f32 = 320.0;
const HEIGHT: f32 = 110.0;
const MAX_STEPS: usize = 107;

pub(super) struct Feet<'a> {
    character: &'a Character,
    soles: Vec<Sole>,
    /// To the space of a 1.8 m body that stands on y = 0.
    to_body: Affine3A,
}

impl<'a> Feet<'a> {
    pub fn new(character: &'a Character, body: &Body, hidden: &[usize]) -> Self {
        let anatomy = Anatomy::new(character, body);
        let soles = body.plan.legs().map(|leg| Sole::new(character, body, &anatomy, leg, hidden)).collect();
        Self { character, soles, to_body: anatomy.to_body }
    }

    pub fn plots(&self, clip: &Clip, facts: &ClipFacts) -> String {
        let timeline = Timeline::new(clip.duration(), 1);
        let timeline = Timeline { steps: timeline.steps.min(MAX_STEPS), ..timeline };
        let skeleton = &self.character.skeleton;
        let nodes = skeleton.order_for(self.soles.iter().flat_map(|sole| sole.nodes.iter().copied()));
        let (mut sampler, mut pose) = (Sampler::only(clip, &nodes), skeleton.rest_pose());
        let mut pose_at = |frame: usize, world: &mut [Affine3A]| {
            sampler.sample(timeline.time(frame), &mut pose);
            skeleton.update_world(&nodes, &pose, world);
            nodes.iter().for_each(|&node| world[node] = self.to_body * world[node]);
        };
        // Under a clip that plays in place, the ground moves.
        let ahead = facts
            .heading_deg
            .filter(|_| !facts.travels)
            .map(|to| Quat::from_rotation_y(to.to_radians()) * Vec3::Z);
        let ground = -ahead.unwrap_or_default()
            * facts.speed_m_s
            * self.to_body.matrix3.x_axis.length()
            * timeline.dt();

        let [mut now, mut next] = [(); 2].map(|()| vec![Affine3A::IDENTITY; skeleton.len()]);
        let [mut heights, mut speeds] = [(); 2].map(|()| vec![Vec::new(); self.soles.len()]);
        pose_at(0, &mut now);
        for frame in 1..=timeline.steps {
            pose_at(frame, &mut next);
            for (leg, sole) in self.soles.iter().enumerate() {
                let level = sole.level(&now);
                heights[leg].push(100.0 * level);
                speeds[leg].push(sole.slip(level, &now, &next, ground).length() / timeline.dt());
            }
            std::mem::swap(&mut now, &mut next);
        }
        let duration = clip.duration().max(1e-4);
        plot("Sole height, cm", 5.0, &heights, facts, duration)
            + &plot("Foot speed over the ground, m/s", 0.5, &speeds, facts, duration)
    }
}

/// One line per leg, over a band for each footfall. The scale reaches `least`, so that stillness looks still.
fn plot(title: &str, least: f32, lines: &[Vec<f32>], facts: &ClipFacts, duration: f32) -> String {
    let (low, high) =
        lines.iter().flatten().fold((0.0, least), |(low, high), &value| (value.min(low), value.max(high)));
    let y = |value: f32| HEIGHT * (high - value) / (high - low);
    let x = |time: f32| WIDTH * time / duration;
    let mut marks = String::new();
    for fall in &facts.footfalls {
        let over_seam = fall.end_s < fall.start_s;
        let spans = if over_seam {
            vec![(fall.start_s, duration), (0.0, fall.end_s)]
        } else {
            vec![(fall.start_s, fall.end_s)]
        };
        for (from, to) in spans {
            let (side, place) = (fall.foot, format!(r#"x="{:.1}" width="{:.1}""#, x(from), x(to - from)));
            let thickness = 8.0 / lines.len() as f32;
            let (lane, bar) = (HEIGHT + 3.0 + thickness * fall.leg().index() as f32, 0.75 * thickness);
            marks += &format!(
                r#"<rect class="{side} band" {place} height="{HEIGHT}"/><rect class="{side}" {place} y="{lane}" height="{bar}"/>"#
            );
        }
    }
    for (side, values) in Side::BOTH.into_iter().cycle().zip(lines) {
        let point = |(step, &value): (usize, &f32)| {
            format!("{:.0},{:.0} ", WIDTH * step as f32 / values.len() as f32, y(value))
        };
        marks += &format!(
            r#"<polyline class="{side}" points="{}"/>"#,
            values.iter().enumerate().map(point).collect::<String>()
        );
    }
    let (zero, foot) = (y(0.0), HEIGHT + 24.0);
    format!(
        r#"<svg class="plot" viewBox="-38 -20 364 156" role="img" aria-label="{title}">
<text y="-7">{title}</text><path d="M0 0V{HEIGHT}M0 {zero:.1}H{WIDTH}"/>{marks}
<text class="end" x="-4" y="8">{high:.1}</text><text class="end" x="-4" y="{zero:.1}">0</text>
<text y="{foot}"><tspan class="left">left</tspan> <tspan class="right">right</tspan>, bars: footfalls</text>
<text class="end" x="{WIDTH}" y="{foot}">{duration:.2} s</text></svg>"#
    )
}
