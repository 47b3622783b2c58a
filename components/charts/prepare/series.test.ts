import { expect, test } from 'vitest';
import { answer, bucket, dimension, measure } from '@/testing/answers';
import { prepareSeries } from './series';

const plot = (columns, rows, additive = []) => prepareSeries(answer(columns, rows), new Set(additive));
const drawn = ({ points }) => points.map(({ tick, positions }) => [tick, ...positions]);
const labels = ({ series }) => series.map(({ label }) => label);

test('a missing bucket and a null are gaps, and zero is not', () => {
  const rows = [
    ['2024-02-27', 0],
    ['2024-02-28', null],
    ['2024-03-01', 5],
  ];
  expect(drawn(plot([bucket('day'), measure('n')], rows))).toEqual([
    ['27 Feb', 0],
    ['28 Feb', null],
    ['29 Feb', null],
    ['1 Mar', 5],
  ]);
});

test.each([
  ['minute', '2024-12-31 23:59:00', '2025-01-01 00:01:00', ['31 Dec, 23:59', '1 Jan, 00:00', '1 Jan, 00:01']],
  ['hour', '2024-03-10 01:00:00', '2024-03-10 03:00:00', ['10 Mar, 01:00', '10 Mar, 02:00', '10 Mar, 03:00']],
  ['week', '2024-12-23', '2025-01-06', ['23 Dec', '30 Dec', '6 Jan']],
  ['month', '2024-01-01', '2024-03-01', ['Jan 2024', 'Feb 2024', 'Mar 2024']],
  ['quarter', '2024-10-01', '2025-04-01', ['Q4 2024', 'Q1 2025', 'Q2 2025']],
  ['year', '2023-01-01', '2025-01-01', ['2023', '2024', '2025']],
])('time runs forward by %s, whatever the order of the rows', (grain, first, last, ticks) => {
  const { points } = plot(
    [bucket(grain), measure('n')],
    [
      [last, 2],
      [first, 1],
    ],
  );
  expect(points.map(({ tick }) => tick)).toEqual(ticks);
  expect(points.map(({ positions }) => positions[0])).toEqual([1, null, 2]);
});

test('a stray row in 1970 does not fill decades of minutes, and the cut is announced', () => {
  const { points, notes } = plot(
    [bucket('minute'), measure('n')],
    [
      ['1970-01-01 00:00:00', 1],
      ['2024-01-01 00:00:00', 2],
      [null, 3],
    ],
  );
  expect(points).toHaveLength(1500);
  expect(points.at(-1).positions).toEqual([2]);
  expect(notes).toEqual([
    'Rows with no value for at are not drawn.',
    'Showing the last 1,500 minutes. A coarser grain shows more.',
  ]);
});

test('a second group splits the measure into series, each with its own gaps', () => {
  const result = plot(
    [bucket('day'), dimension('state'), measure('n')],
    [
      ['2024-01-01', 'TX', 1],
      ['2024-01-02', 'CA', 2],
      ['2024-01-02', 'TX', 3],
    ],
  );
  expect(labels(result)).toEqual(['CA', 'TX']);
  expect(drawn(result)).toEqual([
    ['1 Jan', null, 1],
    ['2 Jan', 2, 3],
  ]);
});

test('groups that read alike stay apart', () => {
  const result = plot(
    [dimension('city'), measure('n')],
    [
      [null, 1],
      ['(none)', 2],
      ['', 3],
      ['__proto__', 4],
    ],
  );
  expect(drawn(result)).toEqual([
    ['(none)', 1],
    ['(none)', 2],
    ['(empty)', 3],
    ['__proto__', 4],
  ]);
});

test('only the largest series are drawn, by size either side of zero, and the cap is announced', () => {
  const rows = [-100, 1, 2, 30, 40, 50, 60, 70, 80, 90].map((n, i) => ['2024-01-01', `s${i}`, n]);
  const result = plot([bucket('day'), dimension('s'), measure('n')], rows);
  expect(labels(result)).toEqual(['s0', 's3', 's4', 's5', 's6', 's7', 's8', 's9']);
  expect(result.notes).toEqual(['Showing the 8 largest of 10 series.']);
});

test('categories are capped in the order of the query, and the cap is announced', () => {
  const { points, notes } = plot(
    [dimension('city'), measure('n')],
    Array.from({ length: 51 }, (_, i) => [`c${50 - i}`, i]),
  );
  expect([points[0].tick, points.at(-1).tick]).toEqual(['c50', 'c1']);
  expect(notes).toEqual(['Showing the first 50 of 51 values of city.']);
});

test('each unit gets its own axis, and a third is named as left out', () => {
  const columns = [
    measure('a'),
    measure('share', { format: 'percent' }),
    measure('b', { format: 'number' }),
    measure('miles', { unit: 'mi' }),
  ];
  const { series, notes } = plot(columns, [[1, 0.5, 2, 3]]);
  expect(series.map(({ label, axis }) => [label, axis])).toEqual([
    ['a', 0],
    ['share', 1],
    ['b', 0],
  ]);
  expect(notes).toEqual(['Not drawn, as two units fit on a chart: miles.']);
});

test('only the parts of one additive measure are stacked', () => {
  const split = [
    [bucket('day'), dimension('s'), measure('n')],
    [
      ['2024-01-01', 'a', 1],
      ['2024-01-01', 'b', 1],
    ],
  ];
  expect(plot(...split, ['n']).isStacked).toBe(true);
  expect(plot(...split, []).isStacked).toBe(false);
  expect(
    plot([bucket('day'), measure('all'), measure('late')], [['2024-01-01', 9, 1]], ['all', 'late']).isStacked,
  ).toBe(false);
});

test('a big number is drawn as a double and keeps its digits for the tooltip', () => {
  const [point] = plot([measure('big'), measure('broken')], [['9007199254740993', 'nan']]).points;
  expect(point).toMatchObject({ positions: [9007199254740992, null], values: ['9007199254740993', 'nan'] });
});
