import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    include: ['{lib,components,scripts}/**/*.test.{ts,tsx}'],
    // Limits against a hang, not assertions of speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    env: { VIEWKEEPER_LOG_LEVEL: 'silent' },
  },
});
