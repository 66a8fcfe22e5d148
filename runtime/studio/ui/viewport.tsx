import { MODELS } from '../project/intake.js';
import { openDemo } from '../project/served.js';
import { picked, problemOf, tab } from '../project/state.js';
import { sideOf } from '../stage/bones.js';
import { canvas, lanes, lookFrom, pins, VIEWS } from '../stage/stage.js';
import { plan } from '../work/plan.js';
import { Problem, spaced } from './controls.js';
import { OpenButton } from './header.js';

export function Welcome() {
  return (
    <div id="welcome">
      <h2>Drop a rigged character and some clips</h2>
      <p>They play on it at once, with the feet planted and every clip checked.</p>
      <div class="group">
        <OpenButton />
        <button class="primary" onClick={openDemo}>
          Start from the demo
        </button>
      </div>
      <p class="dim">{MODELS.join(' · ').toUpperCase()}</p>
      <p class="dim">All the work is done in this page. Nothing is uploaded.</p>
    </div>
  );
}

const mount = (holder: HTMLElement | null) => void holder?.append(canvas);

export function Viewport() {
  const unshown = plan.value.lanes
    .map(({ bare }) => bare.outcome.value)
    .find(({ state }) => state === 'failed');
  return (
    <div id="stage">
      <div ref={mount} hidden={lanes.value.length === 0} />
      <Pins />
      <div class="captions">
        {lanes.value.map(({ shot }, index) => (
          <span key={index}>{shot.file.path}</span>
        ))}
      </div>
      <div class="group views">
        {(Object.keys(VIEWS) as (keyof typeof VIEWS)[]).map((view) => (
          <button key={view} title="Drag to turn, and scroll to zoom" onClick={() => lookFrom(view)}>
            {view}
          </button>
        ))}
      </div>
      {unshown?.state === 'failed' && <Problem {...problemOf(unshown.error)} />}
    </div>
  );
}

/** The Map tab has a list of the same joints for the keyboard. */
function Pins() {
  // Those with a role are on top, and the picked one over all.
  const isPicked = ({ file, node }: { file: number; node: number }) =>
    tab.value === 'Map' && picked.value?.file === file && picked.value.node === node;
  const order = pins.value.toSorted((a, b) => +isPicked(a) - +isPicked(b) || +!!a.role - +!!b.role);
  return (
    <svg aria-hidden="true">
      {order.map((pin) => {
        const { file, node, label, role, isFault, x, y } = pin;
        const name = role ? `${label} · ${spaced(role)}` : label;
        const isSmall = !role || /Thumb|Index|Middle|Ring|Little/.test(role);
        const kind = tab.value !== 'Map' ? 'fault' : role ? sideOf(role) : 'spare';
        return (
          <g key={`${file} ${node}`} transform={`translate(${x.toFixed(1)} ${y.toFixed(1)})`}>
            <circle
              class={isPicked(pin) ? `${kind} picked` : kind}
              r={kind === 'fault' ? 22 : isSmall ? 3.5 : 6}
              data-joint={label}
              onClick={() => (picked.value = { file, node })}
            >
              <title>{name}</title>
            </circle>
            {(isPicked(pin) || isFault) && <text y={kind === 'fault' ? -30 : -14}>{name}</text>}
          </g>
        );
      })}
    </svg>
  );
}
