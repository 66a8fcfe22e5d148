import {
  characterOf,
  type Clip,
  fileOf,
  isMove,
  isRetargeted,
  type Move,
  newId,
  type Retargeted,
  withChangedClip,
} from '../project/project.js';
import { keyOf, type Row } from '../project/rows.js';
import { change, choose, project } from '../project/state.js';
import { chosenRow, plan } from '../work/plan.js';
import { Checkbox, Choice, Field, Section } from './controls.js';
import { Findings } from './findings.js';

const MOVES = ['shield-bash', 'hand-on-prop', 'two-hand-grip', 'chest-thump', 'clap'];
const ROOTS: [Retargeted['edits']['root'], string][] = [
  [undefined, 'Keep, in the hips'],
  ['in-place', 'In place'],
  ['extract', 'On the root joint'],
];

const edit = ({ id }: Clip, changes: Partial<Retargeted & Move>) =>
  change((now) => withChangedClip(now, id, changes));

function append(clip: Clip): void {
  change((now) => ({ ...now, clips: [...now.clips, clip] }));
  choose(keyOf(clip));
}

export function ClipPanel() {
  const row = chosenRow.value;
  if (!row) return <p class="dim">There is no clip yet. Drop FBX, BVH or glTF clips anywhere on the page.</p>;
  const { clip, file, key } = row;
  const isBase = clip ? isRetargeted(clip) : file.id === project.value.character;
  const hasHands = characterOf(project.value)?.info.map?.body !== 'creature';
  return (
    <div key={key}>
      <Findings row={row} />
      {clip ? (
        <Edits clip={clip} />
      ) : (
        <p class="dim">This clip is shown and checked as {file.path} has it.</p>
      )}
      {isBase && hasHands && <NewMove row={row} />}
    </div>
  );
}

function Edits({ clip }: { clip: Clip }) {
  const remove = () => change((now) => ({ ...now, clips: now.clips.filter(({ id }) => id !== clip.id) }));
  return (
    <Section title="Edit">
      <Field label="Name" value={clip.name} onChange={(name) => edit(clip, { name })} />
      {isMove(clip) ? <MoveEdits move={clip} /> : <SourceEdits clip={clip} />}
      <div class="group">
        <button onClick={() => append({ ...clip, id: newId() })}>Duplicate</button>
        <button onClick={remove}>Remove</button>
      </div>
    </Section>
  );
}

function SourceEdits({ clip }: { clip: Retargeted }) {
  const { trim, loop, mirror, root } = clip.edits;
  const set = (changes: Retargeted['edits']) => edit(clip, { edits: { ...clip.edits, ...changes } });
  const source = fileOf(project.value, clip.file).info.clips.find(({ name }) => name === clip.take);
  // Rounded up, which the tool takes as the end.
  const end = Math.ceil(1000 * (source?.duration_s ?? 0)) / 1000;
  const [from, to] = trim ?? [0, end];
  const cut = (from: number, to: number) => set({ trim: from === 0 && to >= end ? undefined : [from, to] });
  return (
    <>
      <Field label="Start, s" type="number" value={`${from}`} onChange={(text) => cut(Number(text), to)} />
      <Field
        label="End, s"
        type="number"
        value={`${to}`}
        onChange={(text) => cut(from, text ? Number(text) : end)}
      />
      <Choice label="Root motion" value={root} options={ROOTS} onChange={(root) => set({ root })} />
      <div class="group">
        <Checkbox label="Loop" value={!!loop} onChange={(isOn) => set({ loop: isOn || undefined })} />
        <Checkbox label="Mirror" value={!!mirror} onChange={(isOn) => set({ mirror: isOn || undefined })} />
      </div>
    </>
  );
}

function MoveEdits({ move }: { move: Move }) {
  const { clips = [], props = [] } = characterOf(project.value)?.info ?? {};
  const bases = [
    ...project.value.clips.filter(isRetargeted).map(({ id, name }) => [id, name] as const),
    ...clips.map(({ name }) => [name, name] as const),
  ];
  const held = [...props, ...(plan.value.armed?.outcome.value.value?.props ?? [])].map(({ node }) => node);
  const parts = (names: string[]) => [
    [undefined, 'Find it'] as const,
    ...names.map((name) => [name, name] as const),
  ];
  return (
    <>
      <Choice<Move['over']>
        label="Over"
        value={move.over}
        options={bases}
        onChange={(over) => edit(move, { over })}
      />
      <Choice<Move['striker']>
        label="Striker"
        value={move.striker}
        options={parts([...held, 'leftHand', 'rightHand'])}
        onChange={(striker) => edit(move, { striker })}
      />
      <Choice<Move['target']>
        label="Target"
        value={move.target}
        options={parts(held)}
        onChange={(target) => edit(move, { target })}
      />
    </>
  );
}

function NewMove({ row }: { row: Row }) {
  return (
    <Section title="Add a contact move over it">
      <div class="group wrap">
        {MOVES.map((move) => (
          <button
            key={move}
            onClick={() => append({ id: newId(), name: move, move, over: row.clip?.id ?? row.name })}
          >
            {move}
          </button>
        ))}
      </div>
    </Section>
  );
}
