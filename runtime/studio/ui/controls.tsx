import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Notice } from '../project/state.js';

interface Control<T> {
  readonly label: string;
  readonly value: T;
  readonly onChange: (value: T) => void;
}

export function Checkbox({ label, value, onChange }: Control<boolean>) {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function Choice<T>({
  label,
  value,
  onChange,
  options,
}: Control<T> & { options: (readonly [T, string])[] }) {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}
      >
        {options.map(([option, text]) => (
          <option key={String(option)} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** It tells of a change at Enter, or when it is left. What is being typed outlives a redraw. */
export function Field({
  label,
  value,
  onChange,
  type = 'text',
  hint,
}: Control<string> & { type?: 'text' | 'number'; hint?: string }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (input.current && (input.current.value = value)), [value]);
  const commit = ({ currentTarget }: { currentTarget: HTMLInputElement }) => onChange(currentTarget.value);
  return (
    <label class="field">
      <span>{label}</span>
      <input
        ref={input}
        type={type as 'text'}
        step="any"
        placeholder={hint}
        spellcheck={false}
        onChange={commit}
      />
    </label>
  );
}

export function Close({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <button class="close" aria-label={`Close ${what}`} title={`Close ${what}`} onClick={onClick}>
      ×
    </button>
  );
}

export function Problem({ text, help }: Pick<Notice, 'text' | 'help'>) {
  return (
    <p class="problem">
      {text}
      {help && <small>Help: {help}</small>}
    </p>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Notes({ notes }: { notes: readonly string[] }) {
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}

/** `leftUpperArm` as `left upper arm`. */
export const spaced = (name: string) => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
