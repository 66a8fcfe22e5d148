// An option is the command's flag in camel case, and a flag that may be repeated takes a list.
// A clip is written `FILE[::CLIP][=>NAME]`, and every path is a key of the job's `files`.

type Texts = readonly string[];

interface Forced {
  /** Replace an output that is among `files`. An input is never replaced. */
  readonly force?: boolean;
}

interface Writing extends Forced {
  readonly output: string;
}

interface Appending extends Writing {
  /** Put before the name of every new clip. */
  readonly prefix?: string;
  /** Let a new clip take the place of the character's clip of that name. */
  readonly replace?: boolean;
  /** Write only the skeleton and the new clips. */
  readonly clipsOnly?: boolean;
  /** Quantise the new keys and encode them with meshopt. */
  readonly compress?: boolean;
}

interface Mapped {
  /** A map file, which overrides any part of what is detected. */
  readonly map?: string;
}

interface Picking {
  /** In a file with several characters, a node of the one that is meant. */
  readonly armature?: string;
}

interface Ignoring {
  /** Nodes whose meshes do not count. */
  readonly ignore?: Texts;
}

interface Judged extends Ignoring {
  /** A criteria file, whose limits replace the checks' defaults. */
  readonly criteria?: string;
}

interface Animating extends Appending, Mapped, Judged {
  readonly character: string;
  /** What capes, tails and hair do. */
  readonly secondary?: 'off' | 'give-way' | 'swing';
  /** By a node of the chain: from 0, limp, to 1, off. */
  readonly stiffness?: Readonly<Record<string, number>>;
  /** The second character of a pair. */
  readonly with?: string;
  readonly withClip?: string;
  readonly withOutput?: string;
  readonly withScale?: number;
  readonly withMap?: string;
}

export interface AddOptions extends Animating, Picking {
  readonly clips: Texts;
  readonly root?: 'keep' | 'in-place' | 'extract';
  readonly noPlant?: boolean;
  readonly saveMap?: string;
  readonly sourcePose?: string;
  readonly rig?: string;
  readonly noBake?: boolean;
  /** Seconds of the source. */
  readonly trim?: readonly [from: number, to: number];
  readonly loop?: boolean;
  /** The clip to take the upper body from. */
  readonly upper?: string;
  readonly straighten?: boolean;
  readonly reverse?: boolean;
  readonly mirror?: boolean;
  readonly speed?: number;
  readonly duration?: number;
  readonly impact?: number;
  /** Named moments, in seconds of the finished clip. */
  readonly event?: Readonly<Record<string, number | readonly number[]>>;
}

export interface BuildOptions extends Forced {
  /** By default `clipwright.toml`. Its external steps are not run. */
  readonly recipe?: string;
}

export interface CheckOptions extends Mapped, Judged {
  /** `FILE[::CLIP]`. */
  readonly file: string;
  /** The file that it was made from. */
  readonly base?: string;
  readonly replace?: boolean;
  /** Break a copy on purpose, and require each check to notice. */
  readonly prove?: boolean;
  /** The clips that were retargeted. */
  readonly source?: Texts;
  readonly rig?: string;
  readonly with?: string;
}

export interface CompareOptions {
  readonly first: string;
  readonly second: string;
}

export interface RideOptions extends Appending, Mapped, Judged {
  readonly rider: string;
  /** The creature and its clips, as `FILE[::CLIP]`. */
  readonly mount: string;
  /** The rider's units for each of the mount's. */
  readonly scale?: number;
  /** A node of the mount that the seat is over. */
  readonly seat?: string;
}

export interface ContactOptions extends Animating {
  /** A built-in move such as `shield-bash`, or a move file. */
  readonly move: string;
  /** The base clip. */
  readonly over: string;
  readonly striker?: string;
  readonly target?: string;
  readonly name?: string;
  /** Also write a close-up of the first contact to this PNG. */
  readonly sheet?: string;
}

export interface DemoOptions extends Forced {
  /** By default `demo`. */
  readonly folder?: string;
}

export interface EquipOptions extends Writing, Mapped, Picking, Ignoring {
  readonly character: string;
  /** Each `FILE=>SLOT`, with any overrides after commas. */
  readonly props: Texts;
}

export interface ExportOptions extends Writing {
  readonly file: string;
  readonly for: 'unreal' | 'godot' | 'vrm';
  readonly clip?: Texts;
  readonly fps?: number;
  readonly split?: boolean;
  /** Replace Godot's import settings and script, where they exist. */
  readonly replaceImport?: boolean;
}

export interface GraftOptions extends Appending, Judged {
  readonly character: string;
  readonly clips: Texts;
}

export interface InitOptions extends Partial<Writing> {
  /** The cast: files, or folders of them. */
  readonly character: string | Texts;
  readonly clips?: Texts;
}

export interface InspectOptions extends Forced, Mapped {
  readonly paths: Texts;
  readonly saveMap?: string;
}

export interface ReweightOptions extends Writing, Mapped, Picking {
  readonly character: string;
  /** The joints that hold the props. */
  readonly prop: Texts;
}

export interface SfxOptions extends Writing {
  readonly sounds: Texts;
  /** Also layer this many hits into `rank.wav`. */
  readonly rank?: number;
}

export type View = 'side' | 'front' | 'quarter' | 'left' | 'back' | 'top';

export interface SheetOptions extends Writing, Picking, Ignoring {
  readonly clips: Texts;
  /** Show the clips on this character. */
  readonly on?: string;
  readonly views?: readonly View[];
  readonly poses?: number;
  /** A cell's height in pixels. */
  readonly size?: number;
  /** Show only these seconds. */
  readonly at?: readonly number[];
  readonly joint?: string;
  readonly props?: boolean;
  readonly with?: string;
}

export interface StrideOptions extends Mapped, Ignoring {
  readonly clips: Texts;
  /** The body's height in the game, in metres. */
  readonly height?: number;
}
