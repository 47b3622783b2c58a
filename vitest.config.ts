import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';
import { findPostgres, WITHOUT_POSTGRES } from './scripts/steps/postgres.mjs';

const ALL = ['{lib,components,scripts,bench}/**/*.test.{ts,tsx}'];
const ONLY_ON_POSTGRES = 'lib/**/*.postgres.test.ts';
/** They lean on the store and cost little. TEST_STORE=postgres runs any file there, and nothing on SQLite. */
const ON_BOTH = [
  'lib/connections/connections.test.ts',
  'lib/monitor/history/history.test.ts',
  'lib/rollups/routing-setup.test.ts',
  'lib/store/lease.test.ts',
  'lib/store/store.test.ts',
];

const { TEST_STORE = '' } = process.env;
if (!['', 'postgres'].includes(TEST_STORE))
  throw new Error(`TEST_STORE must be postgres or unset, not "${TEST_STORE}"`);
const hasPostgres = findPostgres() !== undefined;
if (!hasPostgres) console.warn(WITHOUT_POSTGRES);

const sqlite = { name: 'sqlite', include: ALL, exclude: [...configDefaults.exclude, ONLY_ON_POSTGRES] };
const postgres = {
  name: 'postgres',
  include: TEST_STORE ? ALL : [ONLY_ON_POSTGRES, ...ON_BOTH],
  globalSetup: 'testing/postgres-setup.ts',
};
const projects = TEST_STORE ? [postgres] : hasPostgres ? [sqlite, postgres] : [sqlite];

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    projects: projects.map((test) => ({ extends: true, test })),
    // One more than there are cores, since the tests often wait for ClickHouse.
    maxWorkers: availableParallelism() + 1,
    // Loading the product and warming it up costs each file more than most of its tests do.
    isolate: false,
    setupFiles: ['testing/setup.ts'],
    // Limits against a hang, not assertions of speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // A zone with summer time shows code that takes local time for UTC.
    env: { VIEWKEEPER_LOG_LEVEL: 'silent', TZ: 'Europe/Berlin' },
  },
});
