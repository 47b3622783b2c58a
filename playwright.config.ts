import { defineConfig } from '@playwright/test';
import { findBrowser } from './scripts/steps/browser.mjs';

const LONG = ['doctor.spec.ts', 'instances.spec.ts', 'processes.spec.ts', 'team.spec.ts'];

export default defineConfig({
  testDir: 'e2e',
  workers: 2,
  // The longest files go first, or they would run alone at the end.
  projects: [
    { name: 'demo', testMatch: 'demo.spec.ts' },
    { name: 'long', testMatch: LONG },
    { name: 'own', testIgnore: ['demo.spec.ts', ...LONG] },
  ],
  reporter: 'list',
  forbidOnly: true,
  // Limits against a hang, not assertions of speed.
  timeout: 360_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findBrowser(),
      args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
    },
  },
});
