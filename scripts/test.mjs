import { ensureBrowser } from './steps/browser.mjs';
import { followNpm } from './steps/follow-npm.mjs';
import { build, install } from './steps/prepare.mjs';
import { runNode, step } from './steps/run.mjs';

followNpm();
await install();
await ensureBrowser();
await build();
await step('Formatting', () => runNode('node_modules/prettier/bin/prettier.cjs', ['--check', '--log-level=warn', '.']));
await step('Types', () => runNode('node_modules/typescript/bin/tsc'));
await step('Lint', () => runNode('node_modules/eslint/bin/eslint.js', ['--max-warnings=0']));
await step('Dependency rules', () =>
  runNode('node_modules/dependency-cruiser/bin/dependency-cruise.mjs', ['app', 'components', 'lib']),
);
await step('Migrations', () => runNode('prisma/tools/new-migration.mjs', ['--check']));
await step('Unit and ClickHouse tests', () => runNode('node_modules/vitest/vitest.mjs', ['run']));
await step('Browser tests', () => runNode('node_modules/@playwright/test/cli.js', ['test']));
