import { BoxGeometry, Mesh } from 'three';
import { expect, test } from 'vitest';
import { raycastGround } from '../src/index.ts';

test('a ray finds the highest surface under where it starts', () => {
  const [floor, bridge] = [0.5, 4].map((y) => new Mesh(new BoxGeometry(2, 1, 2).translate(0, y, 0)));
  expect(raycastGround([floor, bridge])(0.3, 0.2)).toBeCloseTo(4.5);
  expect(raycastGround([floor, bridge], { top: 3 })(0.3, 0.2)).toBeCloseTo(1);
  expect(raycastGround(floor, { missing: -2 })(5, 0)).toBe(-2);
});
