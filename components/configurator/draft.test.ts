import { expect, test } from 'vitest';
import { nameProblem, shapeOf, suggestName, upkeepProblems, widen } from './draft';

const shape = (rest) => ({ dataset: 'air-flights', dimensions: [], measures: ['n'], filters: [], ...rest });
const by = (grain) => shape({ time: { field: 'at', grain } });
const only = (state) => ({ field: 'state', op: 'eq', values: [state] });

test('widening keeps all that is stored, and only the filters that both sides have', () => {
  const saved = shape({ dimensions: ['a'], filters: [only('CA'), only('TX')] });
  const needed = shape({ dimensions: ['b', 'a'], measures: ['m'], filters: [only('TX')] });
  expect(widen(saved, needed)).toEqual(shape({ dimensions: ['a', 'b'], measures: ['n', 'm'], filters: [only('TX')] }));
});

test.each([
  ['month', 'week', 'day'],
  ['year', 'quarter', 'quarter'],
  ['hour', 'month', 'hour'],
])('a rollup by %s that must also answer by %s goes by %s', (saved, needed, grain) => {
  expect(widen(by(saved), by(needed)).time.grain).toBe(grain);
});

test('the suggested name is free and fit for a table, whatever the fields are called', () => {
  expect(suggestName({ ...by('day'), dimensions: ['state'] }, [{ name: 'air_flights_by_day_state' }])).toBe(
    'air_flights_by_day_state_2',
  );
  expect(suggestName(shape({ dataset: '航班', dimensions: ['州'] }), [])).toBe('rollup_totals');
  expect(nameProblem(suggestName(shape({ dataset: 'x'.repeat(100) }), []), [])).toBeNull();
});

test('a name that is taken or malformed is refused', () => {
  expect(nameProblem('daily', [{ name: 'daily' }])).toContain('already');
  expect(nameProblem('a b', [])).toContain('letters, digits');
});

test('the options of a distinct count leave with their measure', () => {
  const distinct = { n: { method: 'set' }, gone: { bucketSize: 8 } };
  expect(shapeOf(shape({ distinct })).distinct).toEqual({ n: { method: 'set' } });
  expect(shapeOf(shape({ distinct, measures: ['m'] })).distinct).toBeUndefined();
});

test('a limit that is no whole number in its range is named with the range', () => {
  expect(upkeepProblems({ retentionDays: 0, priority: NaN, targetLagSeconds: 0 })).toEqual({
    retentionDays: 'Use a whole number from 1 to 36,500.',
    priority: expect.stringContaining('1,000 to 1,000'),
  });
});
