import type { CheckResult, Checks, Reading } from '../../src/tools/index.js';

export interface Finding extends Reading, Pick<CheckResult, 'id' | 'unit' | 'at_least'> {
  /** A warning is a failure that the source or the character already had. */
  readonly grade: 'fail' | 'warning' | 'pass';
}

export interface Verdict {
  readonly grade: Finding['grade'];
  /** Of the checks that apply. */
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

const GRADES = ['fail', 'warning', 'pass'] as const;

/** What a report says of one of its clips, or without a name of its only one. */
export function verdictOf({ checks, notes }: Checks & { notes: string[] }, clip?: string): Verdict {
  const findings = checks.flatMap(({ id, unit, at_least, clips, proofs = [], ...worst }) => {
    const readings = clips?.filter((reading) => clip === undefined || reading.clip === clip) ?? [worst];
    const results = new Set(proofs.map(({ result }) => result));
    const isBlind = results.has('blind') || (results.has('not_planted') && !results.has('caught'));
    const blindness = isBlind
      ? { grade: 'fail' as const, remedy: 'The check missed a fault that was planted.' }
      : {};
    return readings
      .filter(({ result }) => result !== 'not_applicable')
      .map((reading) => ({
        id,
        unit,
        at_least,
        ...blindness,
        ...reading,
        grade: blindness.grade ?? gradeOf(reading),
      }));
  });
  const grade = GRADES.find((grade) => findings.some((finding) => finding.grade === grade)) ?? 'pass';
  // A note about one clip starts with its name.
  const isOwn = (note: string) => clip === undefined || !note.startsWith('"') || note.startsWith(`"${clip}"`);
  return { grade, findings, notes: notes.filter(isOwn) };
}

function gradeOf({ result, excuse }: Reading): Finding['grade'] {
  return result === 'pass' ? 'pass' : excuse ? 'warning' : 'fail';
}
