import { expect, test } from 'vitest';
import { sameJson } from './same-json';

const VALUES = [null, 0, '0', '', false, [], {}, [0], { 0: 0 }, [0, 0], [[0]], { a: null }, { a: 0 }, { a: 0, b: [] }];
const ODD = [
  { a: undefined },
  { a: 0, b: undefined },
  { a: { b: undefined } },
  { a: {} },
  JSON.parse('{"__proto__":{}}'),
];

test('two values are the same exactly when their JSON is', () => {
  const pairs = [...VALUES, ...ODD].flatMap((a) => structuredClone([...VALUES, ...ODD]).map((b) => [a, b]));

  expect(pairs.filter(([a, b]) => sameJson(a, b) !== (JSON.stringify(a) === JSON.stringify(b)))).toEqual([]);
});
