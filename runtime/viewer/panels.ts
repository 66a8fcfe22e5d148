import type { AnimationClip } from 'three';
import type { Shown } from './files.js';
import type { Lane } from './lane.js';

export function find<T extends Element = HTMLElement>(selector: string, root: ParentNode = document): T {
  return root.querySelector(selector) as T;
}

/** Names from files only ever become text. */
function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
) {
  return Object.assign(document.createElement(tag), properties);
}

/** `choose` gets 0 for the main lane, and 1 for the one beside it. */
export function clipList(
  files: readonly Shown[],
  lanes: readonly Lane[],
  choose: (lane: number, file: Shown, clip: AnimationClip) => void,
): HTMLElement[] {
  return files.flatMap((file) => [
    make('h2', { textContent: file.clips.length > 0 ? file.name : `${file.name} has no clips` }),
    ...file.clips.map((clip) => {
      const button = (lane: number, textContent: string, title: string) =>
        make('button', {
          textContent,
          title,
          ariaPressed: String(lanes[lane]?.clip === clip),
          onclick: () => choose(lane, file, clip),
        });
      const row = make('div');
      row.append(button(0, clip.name, clip.name), button(1, 'vs', `Show ${clip.name} side by side`));
      return row;
    }),
  ]);
}

/** A lane's facts, footfalls and events, and a slider over them. */
export class Timeline {
  readonly element = find<HTMLTemplateElement>('#timeline').content.children[0].cloneNode(
    true,
  ) as HTMLElement;
  private readonly slider = find<HTMLInputElement>('input', this.element);
  private readonly lane: Lane;

  constructor(lane: Lane, scrub: (time: number) => void) {
    const { facts, duration, clip, file } = lane;
    this.lane = lane;
    find('b', this.element).textContent = clip?.name ?? file.name;
    find('span', this.element).textContent = describe(lane);
    this.slider.max = String(duration);
    this.slider.oninput = () => scrub(this.slider.valueAsNumber);

    const mark = (className: string, title: string, from: number, to?: number) => {
      const element = make('i', { className, title });
      element.style.left = `${(100 * from) / duration}%`;
      if (to !== undefined) element.style.width = `${(100 * (to - from)) / duration}%`;
      find('.marks', this.element).append(element);
    };
    for (const { foot, start_s, end_s } of facts.footfalls ?? []) {
      mark(foot, foot, start_s, end_s < start_s ? duration : end_s);
      if (end_s < start_s) mark(foot, foot, 0, end_s);
    }
    for (const { name, time_s } of facts.events ?? []) mark('event', name, time_s);
  }

  update(): void {
    const { time, duration, facts } = this.lane;
    const event = facts.events?.find(({ time_s }) => time >= time_s - 0.01 && time < time_s + 0.15);
    this.slider.valueAsNumber = time;
    find('output', this.element).textContent =
      `${event?.name ?? ''} ${time.toFixed(2)} / ${duration.toFixed(2)} s`;
  }
}

function describe({ facts, clip }: Lane): string {
  if (facts.version === undefined) return clip ? 'no stored stride, so the floor stands still' : '';
  const { stride_m, speed_m_s, heading_deg, loop, travels } = facts;
  const parts = [
    stride_m && `stride ${stride_m.toFixed(2)} m`,
    speed_m_s && `${speed_m_s.toFixed(2)} m/s at ${Math.round(heading_deg ?? 0)}°`,
    speed_m_s && (travels ? 'travels' : 'in place'),
    loop && 'loops',
  ];
  return parts.filter(Boolean).join(' · ');
}
