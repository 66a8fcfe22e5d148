import type { MapReport } from '../../src/tools/reports.js';
import { fileOf, withChangedFile } from '../project/project.js';
import { change, picked, problemOf, project } from '../project/state.js';
import { sideOf } from '../stage/bones.js';
import type { Lane } from '../stage/lane.js';
import { lanes } from '../stage/stage.js';
import { plan } from '../work/plan.js';
import { Choice, Notes, Problem, Section, spaced } from './controls.js';

const sided = (parts: string[]) => ['left', 'right'].flatMap((side) => parts.map((part) => side + part));
const BODY = [
  ...['hips', 'spine', 'chest', 'upperChest', 'neck', 'head'],
  ...sided(['Shoulder', 'UpperArm', 'LowerArm', 'Hand']),
  ...sided(['UpperLeg', 'LowerLeg', 'Foot', 'Toes']),
];
const FINGERS = sided([
  ...['ThumbMetacarpal', 'ThumbProximal', 'ThumbDistal'],
  ...['Index', 'Middle', 'Ring', 'Little'].flatMap((finger) =>
    ['Proximal', 'Intermediate', 'Distal'].map((bone) => finger + bone),
  ),
]);

/** A creature's roles, with those of as many more `pairs` of legs. */
function creatureRoles({ legs }: MapReport, pairs = 0): string[] {
  const bones = (pair: number) =>
    ['UpperLeg', 'LowerLeg', 'Cannon', 'Foot', 'Toes'].map((bone) => bone + (pair > 0 ? pair + 1 : ''));
  return [
    ...['hips', 'spine', 'chest', 'neck', 'head', 'jaw', 'tail'],
    ...Array.from({ length: legs / 2 + pairs }, (_, pair) => sided(bones(pair))).flat(),
    ...sided(['Ear', 'Wing', 'Arm']),
  ];
}

export function MapPanel() {
  const all = lanes.value.filter(({ shot }) => fileOf(project.value, shot.file.id));
  const lane = all.find(({ shot }) => shot.file.id === picked.value?.file) ?? all.at(0);
  if (!lane) return <p class="dim">Nothing is on the stage.</p>;
  const [file, { map }] = [fileOf(project.value, lane.shot.file.id), lane.shot];
  const outcome = plan.value.lanes.find(({ row }) => row.file.id === file.id)?.map.outcome.value;
  const corrected = Object.keys(file.roles).length;
  const roles = (names: string[]) => (
    <div class="roles">
      {names.map((role) => {
        const joint = map?.roles[role];
        const pick = () => joint && (picked.value = { file: file.id, node: joint.node });
        const isPicked =
          joint !== undefined && picked.value?.file === file.id && picked.value.node === joint.node;
        return (
          <button key={role} disabled={!joint} aria-pressed={isPicked} onClick={pick}>
            <i class={sideOf(role)} />
            <span>{spaced(role)}</span>
            <span class={role in file.roles ? 'corrected' : 'dim'}>{joint?.name ?? 'none'}</span>
          </button>
        );
      })}
    </div>
  );
  return (
    <>
      <Section title="Click a joint to correct its role">
        <Choice
          label="Rig"
          value={file.id}
          options={[...new Map(all.map(({ shot }) => [shot.file.id, shot.file.path]))]}
          onChange={(id) => (picked.value = { file: id, node: -1 })}
        />
        <Correction lane={lane} />
        {outcome?.state === 'failed' && <Problem {...problemOf(outcome.error)} />}
        {!map && file.info.unmapped && <Problem text={file.info.unmapped} />}
        {corrected > 0 && (
          <button onClick={() => change((now) => withChangedFile(now, file.id, { roles: {} }))}>
            Drop {corrected === 1 ? 'the correction' : `the ${corrected} corrections`}
          </button>
        )}
        <Notes notes={map?.doubts.map((doubt) => `Unsure: ${doubt}`) ?? []} />
      </Section>
      <Section title="Roles">
        {map?.body === 'creature' ? (
          <>
            <p class="dim">A creature on {map.legs} legs, counted in pairs from the hindmost.</p>
            {roles(creatureRoles(map))}
          </>
        ) : (
          <>
            {roles(BODY)}
            <details>
              <summary>Fingers</summary>
              {roles(FINGERS)}
            </details>
          </>
        )}
      </Section>
    </>
  );
}

function Correction({ lane }: { lane: Lane }) {
  const [file, { labels }] = [fileOf(project.value, lane.shot.file.id), lane.shot.figure];
  const { map } = lane.shot;
  const offered = map?.body === 'creature' ? creatureRoles(map, 1) : [...BODY, ...FINGERS];
  const node = picked.value?.file === file.id ? picked.value.node : -1;
  const joint = lane.joints.get(node);
  // A name outlives a new export of the file, but only an index tells twins apart.
  const isUnique =
    labels.filter((label) => label === labels[node]).length === 1 && !labels[node].startsWith('#');
  const written = isUnique ? labels[node] : node;
  const given = Object.keys(file.roles).find((role) => file.roles[role] === written);
  const now = given ?? (joint && lane.roles.get(joint));
  const assign = (role: string | undefined) => {
    const others = Object.entries(file.roles).filter(([, other]) => other !== written);
    const own = role ? { [role]: written } : now && { [now]: false as const };
    change((before) =>
      withChangedFile(before, file.id, { roles: { ...Object.fromEntries(others), ...own } }),
    );
  };
  return (
    <>
      <Choice
        label="Joint"
        value={node}
        options={[
          [-1, 'None picked'],
          ...[...lane.joints.keys()].map((index) => [index, labels[index]] as const),
        ]}
        onChange={(index) => (picked.value = { file: file.id, node: index })}
      />
      {joint && (
        <Choice<string | undefined>
          label="Role"
          value={now}
          options={[[undefined, 'none'], ...offered.map((role) => [role, spaced(role)] as const)]}
          onChange={assign}
        />
      )}
    </>
  );
}
