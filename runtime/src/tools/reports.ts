// What the commands print with `--json`. The Rust library's documentation explains each field.
// Reports may gain fields in any release.

import type { ClipFacts } from '../facts.js';
import type { View } from './options.js';

/** One check on one clip, or on the whole file. It blocks if it is no pass, applies, and has no excuse. */
export interface Reading {
  result: 'not_applicable' | 'pass' | 'could_not_evaluate' | 'fail';
  figure: number | null;
  limit: number;
  clip: string | null;
  time_s: number | null;
  joint: string | null;
  detail?: string;
  note?: string;
  excuse?: 'source' | 'base';
  remedy?: string;
}

/** One check, with its worst reading. */
export interface CheckResult extends Reading {
  id: string;
  unit: string;
  /** Whether the limit is the least that passes, rather than the most. */
  at_least: boolean;
  advice?: string;
  clips?: Reading[];
  proofs?: {
    fault: string;
    result: 'caught' | 'blind' | 'not_planted';
    clip: string | null;
    sound_figure: number | null;
    broken_figure: number | null;
    limit: number;
  }[];
}

export interface Checks {
  passed: boolean;
  checks: CheckResult[];
}

export interface MappedJoint {
  node: number;
  name: string;
}

/** How a rig was understood, in its file's space and units. */
export interface MapReport {
  body: 'humanoid' | 'creature';
  legs: number;
  /** By the role's name in a map file. */
  roles: Record<string, MappedJoint>;
  root: MappedJoint | null;
  up: number[];
  forward: number[];
  floor: number;
  height: number;
  units: string;
  doubts: string[];
}

interface Written {
  output: string;
  notes: string[];
}

interface NewClip {
  name: string;
  source: string;
  duration_s: number;
  facts: ClipFacts;
}

interface PartnerReport extends Checks {
  output: string;
  name: string;
  position_m: number[];
  yaw_deg: number;
  scale: number;
}

export interface AddReport extends Written, Checks {
  map: MapReport;
  sources: { file: string; map: MapReport }[];
  clips: (NewClip & { take: string })[];
  partner?: PartnerReport;
}

export interface GraftReport extends Written, Checks {
  clips: (NewClip & { take: string; channels: number })[];
}

export interface ContactReport extends Written, Checks {
  sheet: string | null;
  name: string;
  duration_s: number;
  hand: 'left' | 'right';
  striker: string;
  target: string;
  facts: ClipFacts;
  partner?: PartnerReport;
}

export interface RideReport extends Written, Checks {
  scale: number;
  seat_joint: string;
  seat_height_m: number;
  clips: { name: string; mount_clip: string; duration_s: number }[];
}

export interface CheckReport extends Checks {
  file: string;
  hash: string;
  base_hash?: string;
  clips: string[];
  notes: string[];
}

type Variation = 'mirror' | 'travel' | 'speed';

export interface CompareReport {
  same: boolean;
  differs_only_in: Variation[];
  worst_deg: number | null;
  worst_joint: string | null;
  worst_time_s: number | null;
  limit_deg: number;
  joints: number;
  reason: string | null;
  clips: { file: string; name: string; duration_s: number; travel_m: number }[];
}

interface MeasuredClip {
  name: string;
  duration_s: number;
  loop: boolean;
  heading_deg: number | null;
  travels: boolean;
  speed_m_s: number;
  stride_m: number;
  gait_name?: ClipFacts['gait_name'];
}

export interface InspectedFile {
  file: string;
  bytes: number;
  hash: string;
  extensions: string[];
  skeleton: number | null;
  joints: number;
  vertices: number;
  height_m: number | null;
  map: MapReport | null;
  /** Why there is no map. */
  unmapped: string | null;
  props: {
    node: string;
    mount: string;
    holder: string | null;
    vertices: number;
    size_m: number[];
    plate: boolean;
    pulled_by: string[];
  }[];
  chains: string[][];
  proposed_rig: string | null;
  /** By the names that `ignore` takes. */
  meshes: string[];
  grafts_onto: string[];
  clips: (MeasuredClip & {
    fps: number | null;
    direction: 'forward' | 'left' | 'right' | 'backward' | 'in_place';
    travel_m: number;
    pelvis_m: number[] | null;
    pelvis_of_idle: number[] | null;
    deep_crouch: boolean;
    impact_s: number | null;
    striker: string | null;
  })[];
  notes: string[];
}

export interface InspectReport {
  files: InspectedFile[];
  skeletons: { joints: number; files: string[] }[];
  duplicates: { clips: { file: string; name: string; differs_only_in: Variation[] }[] }[];
  errors: { file: string; cause: string; help: string }[];
}

export interface StrideReport {
  clips: (MeasuredClip & {
    file: string;
    gait: boolean;
    cycles: number;
    footfalls: (NonNullable<ClipFacts['footfalls']>[number] & { phase: number })[];
    confidence: number;
    classic_stride_m: number | null;
    height_m: number;
  })[];
}

export interface SheetReport extends Written {
  width: number;
  height: number;
  poses: number;
  views: View[];
  clips: { name: string; source: string; duration_s: number; under_floor_cm: number }[];
}

export interface EquipReport extends Written {
  props: {
    node: string;
    source: string;
    slot: string;
    joint: MappedJoint;
    kind: string;
    length: number;
    scale: number;
    sizing: string;
    grip: number;
    directions: [part: string, direction: string][];
  }[];
}

export interface ReweightReport extends Written {
  props: { joint: MappedJoint; vertices: number; changed: number; pulled_by: string[] }[];
}

interface SoundReport {
  source: string;
  output: string | null;
  sample_rate: number;
  channels: number;
  duration_ms: number;
  onset_ms: number | null;
  peak_dbfs: number | null;
  hits_ms: number[];
  flags: ('silent' | 'clipped' | 'multiple_hits')[];
}

export interface SfxReport {
  passed: boolean;
  sounds: SoundReport[];
  rank: string | null;
}

export interface ExportReport {
  engine: 'unreal' | 'godot' | 'vrm';
  passed: boolean;
  outputs: string[];
  joints: number;
  fps: number | null;
  clips: { name: string; duration_s: number; frames: number | null; curves: string[] }[];
  read_back: { joint_error_cm: number; vertex_error_cm: number; limit_cm: number; worst: string } | null;
  notes: string[];
}

export interface InitReport extends Written {
  characters: { name: string; file: string; slots: Record<string, string>; exclude: string[] }[];
  clips: {
    name: string;
    from: string | null;
    slot: string | null;
    flags: string[];
    impact_s: number | null;
    alternative_to: string | null;
  }[];
  left_out: { from: string; reason: string }[];
}

interface FileHash {
  file: string;
  hash: string;
}

export interface BuildReport {
  generator: string;
  version: number;
  passed: boolean;
  recipe: FileHash;
  folder: string;
  /** The report as a page. */
  page: string;
  inputs: FileHash[];
  outputs: FileHash[];
  failures: string[];
  characters: (Checks & {
    name: string;
    model: string;
    config: string | null;
    map: MapReport | null;
    slots: Record<string, string>;
    clips: (NewClip & { made: 'retargeted' | 'grafted' | 'authored' | 'own' })[];
    notes: string[];
  })[];
  sounds: Record<string, SoundReport[]>;
  steps: { run: string[]; ran: boolean; failure: string | null; log: string | null }[];
  notes: string[];
}

export interface DemoReport {
  inputs: string[];
  commands: string[];
  build: BuildReport;
  sheets: string[];
}
