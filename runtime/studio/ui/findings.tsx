import { batch } from '@preact/signals';
import type { Row } from '../project/rows.js';
import { marked, pauseAt, problemOf } from '../project/state.js';
import { durationOf } from '../stage/lane.js';
import { judgementOf, shots } from '../work/plan.js';
import type { Finding } from '../work/verdict.js';
import { Notes, Problem } from './controls.js';

const HEADLINES = {
  pass: 'Passed',
  warning: 'Passed, with flaws that were there before',
  fail: 'Failed',
  failed: 'Could not be done',
  pending: 'Working…',
  cancelled: 'Cancelled',
};

/** A clip's verdict, with each failure as a way to its moment. */
export function Findings({ row }: { row: Row }) {
  const outcome = judgementOf(row);
  const { grade = outcome.state as 'pending', findings = [], notes = [] } = outcome.value ?? {};
  const list = (wanted: Finding['grade']) =>
    findings
      .filter(({ grade }) => grade === wanted)
      .map((finding) => <Item key={finding.id} row={row} finding={finding} />);
  return (
    <section aria-label="Verdict">
      <h3 class={`verdict ${grade}`} aria-live="polite">
        {HEADLINES[grade]}
      </h3>
      {outcome.state === 'failed' && <Problem {...problemOf(outcome.error)} />}
      {list('fail')}
      {list('warning')}
      {list('pass').length > 0 && (
        <details>
          <summary>{list('pass').length} checks passed</summary>
          {list('pass')}
        </details>
      )}
      {notes.length > 0 && (
        <details>
          <summary>{notes.length === 1 ? '1 note' : `${notes.length} notes`}</summary>
          <Notes notes={notes} />
        </details>
      )}
    </section>
  );
}

function Item({ row, finding }: { row: Row; finding: Finding }) {
  const { id, grade, figure, limit, unit, at_least, time_s, joint, detail, excuse, remedy } = finding;
  const isMarked = marked.value?.row === row.key && marked.value.check === id;
  const goThere = () =>
    batch(() => {
      marked.value = isMarked ? undefined : { row: row.key, check: id, joint };
      if (time_s !== null && shots.value[0]) pauseAt(Math.min(time_s, durationOf(shots.value[0])));
    });
  const round = (value: number) => Number(value.toPrecision(3));
  const place = [joint, time_s !== null && `${time_s.toFixed(2)} s`].filter(Boolean).join(' at ');
  return (
    <div class={`finding ${grade}`}>
      <button aria-pressed={isMarked} onClick={goThere}>
        <b>{id}</b>
        <span>
          {figure === null
            ? 'not measured'
            : `${round(figure)} ${unit}, ${at_least ? 'least' : 'limit'} ${round(limit)}`}
        </span>
        <small>
          {[place, detail, excuse && `the ${excuse === 'base' ? 'character' : 'source'} has it too`]
            .filter(Boolean)
            .join(' · ')}
        </small>
      </button>
      {isMarked && remedy && <p>{remedy}</p>}
    </div>
  );
}
