import { display, elapsed, pauseAt, playing, rate } from '../project/state.js';
import { durationOf, type Shot, timeIn } from '../stage/lane.js';
import { lanes } from '../stage/stage.js';
import { chosenRow, judgementOf } from '../work/plan.js';
import { Checkbox, Choice } from './controls.js';

const TOGGLES = { source: 'Source', skeleton: 'Skeleton', follow: 'Follow' };

export function Transport() {
  return (
    <>
      <div id="timelines">
        {lanes.value.map(({ shot }, index) => shot.animation && <Timeline key={index} shot={shot} />)}
      </div>
      <footer>
        <button
          id="play"
          title="Space. The left and right arrows step"
          onClick={() => (playing.value = !playing.value)}
        >
          {playing.value ? 'Pause' : 'Play'}
        </button>
        <Choice
          label="Speed"
          value={rate.value}
          options={[0.1, 0.25, 0.5, 1].map((times) => [times, `${times}×`])}
          onChange={(times) => (rate.value = times)}
        />
        {(Object.keys(TOGGLES) as (keyof typeof TOGGLES)[]).map((key) => (
          <Checkbox
            key={key}
            label={TOGGLES[key]}
            value={display.value[key]}
            onChange={(isOn) => (display.value = { ...display.value, [key]: isOn })}
          />
        ))}
        <span class="key">
          <i class="left" /> left foot <i class="right" /> right foot <i class="event" /> event{' '}
          <i class="fail" /> failure
        </span>
      </footer>
    </>
  );
}

/** A lane's facts, footfalls, events and failures, and a slider over them. */
function Timeline({ shot }: { shot: Shot }) {
  const [{ facts, title, span }, duration, row] = [shot, durationOf(shot), chosenRow.value];
  const percent = (seconds: number) => `${(100 * seconds) / duration}%`;
  const pairs = (shot.map?.legs ?? 2) / 2;
  const mark = (kind: string, name: string, from: number, to?: number, pair = 0) => (
    <i
      class={kind}
      title={name}
      style={{ left: percent(from - (span?.[0] ?? 0)), width: to && percent(to - from), '--pair': pair }}
    />
  );
  const findings = row?.key === shot.key ? (judgementOf(row).value?.findings ?? []) : [];
  return (
    <div class="timeline">
      <b>{title}</b>
      <span>{describe(shot)}</span>
      <Clock shot={shot} />
      <div class="marks" style={{ '--pairs': pairs }}>
        {facts.footfalls?.map(({ foot, pair, start_s, end_s }) => [
          mark(foot, foot, start_s, end_s < start_s ? duration : end_s, pair),
          end_s < start_s && mark(foot, foot, 0, end_s, pair),
        ])}
        {facts.events?.map(({ name, time_s }) => mark('event', name, time_s))}
        {findings.map(
          ({ id, grade, time_s }) => grade === 'fail' && time_s !== null && mark('fail', id, time_s),
        )}
      </div>
    </div>
  );
}

/** Apart from the marks, since it changes in every frame. */
function Clock({ shot }: { shot: Shot }) {
  const duration = durationOf(shot);
  const time = timeIn(duration, elapsed.value);
  const event = shot.facts.events?.find(({ time_s }) => time >= time_s - 0.01 && time < time_s + 0.15);
  return (
    <>
      <output aria-live="off">{`${event?.name ?? ''} ${time.toFixed(2)} / ${duration.toFixed(2)} s`}</output>
      <input
        type="range"
        aria-label={`Time in ${shot.title}`}
        step="any"
        max={duration}
        value={time}
        onInput={(input) => pauseAt(input.currentTarget.valueAsNumber)}
      />
    </>
  );
}

function describe({ facts: { gait_name, stride_m, speed_m_s, heading_deg, loop, travels } }: Shot): string {
  const parts = [
    gait_name,
    stride_m && `stride ${stride_m.toFixed(2)} m`,
    speed_m_s && `${speed_m_s.toFixed(2)} m/s at ${Math.round(heading_deg ?? 0)}°`,
    speed_m_s && (travels ? 'travels' : 'in place'),
    loop && 'loops',
  ];
  return parts.filter(Boolean).join(' · ');
}
