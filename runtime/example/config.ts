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

export const ROBOT = {
  model: '/robot.glb',
  height: 1.7,
  useNewMotion: true,
  clips: { idle: 'idle', walk: 'walk', run: 'run', jump: 'jump' },
  oldClips: { idle: 'idle', walk: 'old-walk' },
} satisfies CharacterConfig;
