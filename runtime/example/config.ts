import type { CharacterConfig } from 'clipwright';

export const KNIGHT = {
  model: '/knight.glb',
  height: 1.8,
  useNewMotion: true,
  clips: {
    idle: 'idle',
    walk: 'walk',
    run: 'run',
    left: 'left',
    right: 'right',
    back: 'back',
    guard: 'guard',
  },
  oldClips: { idle: 'idle', walk: 'old-walk', guard: 'guard' },
  actions: { bash: { clip: 'shield-bash', sound: 'hit', maxStrikes: 12, cooldown: 0.5 } },
  sounds: {
    hit: {
      variants: [1, 2, 3, 4].map((n) => `/sounds/hit-${n}.wav`),
      rank: ['/sounds/hit-rank.wav'],
      volume: 0.6,
    },
  },
} satisfies CharacterConfig;

/** The knight with the clips of battle.toml. */
export const SOLDIER = {
  model: '/battle/soldier.glb',
  height: 1.8,
  clips: { ...KNIGHT.clips, death: 'death', turnLeft: 'turn-left', turnRight: 'turn-right' },
  alternatives: { hit: ['hit-2'], death: ['death-2'] },
  actions: { ...KNIGHT.actions, slash: { clip: 'slash' }, lunge: { clip: 'lunge' }, hit: { clip: 'hit' } },
  sounds: KNIGHT.sounds,
} satisfies CharacterConfig;

export const RIDER = {
  model: '/battle/rider.glb',
  clips: { idle: 'idle', guard: 'guard' },
  actions: { slash: { clip: 'slash' } },
} satisfies CharacterConfig;

export const HORSE = {
  model: '/battle/horse.glb',
  clips: { idle: 'idle', walk: 'walk', run: 'gallop' },
} satisfies CharacterConfig;

export const ROBOT = {
  model: '/robot.glb',
  height: 1.7,
  useNewMotion: true,
  clips: { idle: 'idle', walk: 'walk', run: 'run', jump: 'jump' },
  oldClips: { idle: 'idle', walk: 'old-walk' },
} satisfies CharacterConfig;
