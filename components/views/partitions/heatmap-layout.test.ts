import { expect, test } from 'vitest';
import type { PartitionDiff } from '@/lib/monitor/schema';
import { layOutHeatmaps, sortPartitions } from './heatmap-layout';

function partition(partitionId: string, more: Partial<PartitionDiff> = {}) {
  return { table: 'shop.orders', partitionId, state: 'fresh', date: null, ...more } as PartitionDiff;
}

const day = (date: string, more: Partial<PartitionDiff> = {}) => partition(date.replaceAll('-', ''), { date, ...more });
const ids = (partitions: PartitionDiff[]) => partitions.map(({ partitionId }) => partitionId);

test('daily partitions fill whole months that start on their weekday', () => {
  const [{ months }] = layOutHeatmaps([day('2024-03-01'), day('2024-02-29')]);
  expect(months.map(({ month, weekday, days }) => [month, weekday, days.length])).toEqual([
    ['2024-02', 3, 29],
    ['2024-03', 4, 31],
  ]);
  expect(months[0].days.slice(-2).map(({ partitions }) => ids(partitions))).toEqual([[], ['20240229']]);
});

test('a day of several partitions shows its worst', () => {
  const [{ months }] = layOutHeatmaps([day('2024-03-01'), day('2024-03-01', { state: 'changed' }), day('2024-03-02')]);
  expect(months[0].days[0].partitions.map(({ state }) => state)).toEqual(['changed', 'fresh']);
});

test('months and keys that are not dates go in a grid, one for each table', () => {
  const users = ['10', '9'].map((id) => partition(id, { table: 'shop.users' }));
  const heatmaps = layOutHeatmaps([day('2024-02-01'), ...users, day('2024-01-01')]);
  expect(heatmaps.map(({ table, shape, partitions }) => [table, shape, ids(partitions)])).toEqual([
    ['shop.orders', 'grid', ['20240101', '20240201']],
    ['shop.users', 'grid', ['9', '10']],
  ]);
});

test('a long calendar keeps an old month that is stale, and counts what it leaves out', () => {
  const dates = Array.from({ length: 1096 }, (_, index) =>
    new Date(Date.UTC(2022, 0, 1 + index)).toISOString().slice(0, 10),
  );
  const [{ months, omitted }] = layOutHeatmaps(
    dates.map((date) => day(date, { state: date === '2022-01-05' ? 'suspect' : 'fresh' })),
  );
  expect([months.length, months[0].month, months[1].month, months[23].month]).toEqual([
    24,
    '2022-01',
    '2023-02',
    '2024-12',
  ]);
  expect(omitted).toBe(365);
});

test('a large grid keeps an old partition that is stale', () => {
  const many = Array.from({ length: 1200 }, (_, id) =>
    partition(String(id), { state: id === 3 ? 'dropped' : 'fresh' }),
  );
  const [{ partitions, omitted }] = layOutHeatmaps(many);
  expect([ids(partitions).slice(0, 2), omitted]).toEqual([['3', '201'], 200]);
});

test('the table lists the worst state first, then the newest', () => {
  const partitions = [
    partition('1', { state: 'added' }),
    partition('2'),
    partition('3', { state: 'suspect' }),
    partition('4', { state: 'added' }),
  ];
  expect(ids(sortPartitions(partitions))).toEqual(['3', '4', '1', '2']);
});
