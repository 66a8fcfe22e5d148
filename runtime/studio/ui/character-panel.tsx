import { characterOf, isProp, type OpenFile, type Prop } from '../project/project.js';
import { change, problemOf, project } from '../project/state.js';
import { plan } from '../work/plan.js';
import { Checkbox, Choice, Field, Notes, Problem, Section, spaced } from './controls.js';

const SLOTS = ['rightHand', 'leftHand', 'bothHands', 'back', 'leftHip', 'rightHip'];

export function CharacterPanel() {
  const character = characterOf(project.value);
  if (!character) return <p class="dim">There is no character yet. Drop a rigged GLB, glTF, VRM or FBX.</p>;
  const [{ files, hidden }, { info }, armed] = [project.value, character, plan.value.armed?.outcome.value];
  const show = (mesh: string, isOn: boolean) =>
    change((now) => ({
      ...now,
      hidden: isOn ? hidden.filter((other) => other !== mesh) : [...hidden, mesh],
    }));
  const size = info.map ? `, ${info.map.height.toFixed(2)} ${info.map.units} tall` : '';
  return (
    <>
      <Section title={character.path}>
        <p class="dim">{`${info.joints} joints, ${info.vertices.toLocaleString('en')} vertices${size}`}</p>
        <Notes notes={[info.unmapped ?? [], info.notes].flat()} />
      </Section>
      {(info.map?.body !== 'creature' || files.some(isProp)) && (
        <Section title="Props">
          {files.filter(isProp).map((file) => (
            <PropRow key={file.id} file={file} />
          ))}
          {!files.some(isProp) && <p class="dim">Drop a weapon or a shield to put it in a hand.</p>}
          {armed?.state === 'failed' && <Problem {...problemOf(armed.error)} />}
        </Section>
      )}
      <Section title="Meshes">
        <p class="dim">
          A hidden mesh is not planted or checked. It stays in the GLB, and the runtime hides it.
        </p>
        {[...new Set(info.meshes)].map((mesh) => (
          <Checkbox
            key={mesh}
            label={mesh}
            value={!hidden.includes(mesh)}
            onChange={(isOn) => show(mesh, isOn)}
          />
        ))}
      </Section>
      <Section title="Download">
        <p class="dim">
          Compressed clips are about a quarter of the size. Their loader needs a meshopt decoder.
        </p>
        <Checkbox
          label="Compress the new clips"
          value={project.value.compress ?? false}
          onChange={(compress) => change((now) => ({ ...now, compress }))}
        />
      </Section>
    </>
  );
}

function PropRow({ file }: { file: OpenFile }) {
  const at = project.value.props.findIndex((prop) => prop.file === file.id);
  const { slot = '', settings = '' } = project.value.props[at] ?? {};
  const guess = plan.value.armed?.outcome.value.value?.props[at];
  const set = (changes: Partial<Prop>) => {
    const prop = { file: file.id, slot, settings, ...changes };
    change((now) => ({
      ...now,
      props: (at < 0 ? [...now.props, prop] : now.props.with(at, prop)).filter(({ slot }) => slot),
    }));
  };
  return (
    <>
      <Choice
        label={file.path}
        value={slot}
        options={[['', 'not equipped'], ...SLOTS.map((slot) => [slot, spaced(slot)] as const)]}
        onChange={(slot) => set({ slot })}
      />
      {slot && (
        <Field
          label="Overrides"
          value={settings}
          hint={guess && `kind=${guess.kind},length=${guess.length.toFixed(2)},grip=${guess.grip.toFixed(2)}`}
          onChange={(settings) => set({ settings })}
        />
      )}
    </>
  );
}
