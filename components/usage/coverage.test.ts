import { expect, test } from 'vitest';
import { describeCoverage, describeUnused } from './coverage';

const coverage = (seconds: number, periods = 1) => ({ seconds, periods: Array(periods).fill({}), notice: null });

test('coverage gives its length and its gaps', () => {
  expect(describeCoverage(coverage(5400, 3))).toBe('Counted from 1 h 30 min of query log, with 2 gaps.');
  expect(describeCoverage(coverage(0, 0))).toBe('No query log has been counted yet.');
});

test('the whole period is claimed only when the log covers it', () => {
  expect(describeUnused({ days: 35, coverage: coverage(35 * 86_400), views: [] })).toContain('in the last 35 days');
  expect(describeUnused({ days: 35, coverage: coverage(600), views: [] })).toMatch(
    /in 10 min of query log.*short of the 35 days/,
  );
});

test('without a log, the reason is given instead of a verdict', () => {
  const blind = { ...coverage(0, 0), notice: { code: 'LOG_OFF', message: 'query_log is off.', remedy: '' } };
  expect(describeUnused({ days: 35, coverage: blind, views: null })).toBe(
    'Unused views cannot be told. query_log is off.',
  );
});
