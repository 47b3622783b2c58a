import { ensureBrowser } from './steps/browser.mjs';
import { followNpm } from './steps/follow-npm.mjs';
import { keepTemporaryFilesInMemory } from './steps/memory-folder.mjs';
import { ensurePostgres, findPostgres, WITHOUT_POSTGRES } from './steps/postgres.mjs';
import { build, install } from './steps/prepare.mjs';
import { runNode, step } from './steps/run.mjs';

followNpm();
// apt-get runs one at a time.
await Promise.all([install(), ensureBrowser().then(ensurePostgres)]);
keepTemporaryFilesInMemory();
// Most of what these tools allocate dies young, so a larger nursery saves collections.
process.env.NODE_OPTIONS = `--max-semi-space-size=64 ${process.env.NODE_OPTIONS ?? ''}`;
const all = process.argv.includes('--all');
// Tests often wait, and the other lane takes the cores meanwhile.
await Promise.all([
  step('Unit and ClickHouse tests', () => runNode('node_modules/vitest/vitest.mjs', ['run'])),
  buildAndCheck().then(testInBrowser),
]);
if (!all) console.log('\nLeft out: the browser tests tagged @extended. `npm test -- --all` runs them too.');
if (!findPostgres()) console.warn(`\n${WITHOUT_POSTGRES}`);

function testInBrowser() {
  // One worker spreads the short list over the time that Vitest takes.
  const filter = all ? [] : ['--grep-invert', '@extended', '--workers=1'];
  return step('Browser tests', () => runNode('node_modules/@playwright/test/cli.js', ['test', ...filter]));
}

async function buildAndCheck() {
  await build();
  await step('Types, formatting, dependency rules, migrations and lint', async () => {
    // TypeScript 7 checks several times faster. The linter still needs the API of version 6.
    await runNode('node_modules/typescript-native/bin/tsc');
    await runNode('node_modules/prettier/bin/prettier.cjs', ['--check', '--log-level=warn', '.']);
    await runNode('node_modules/dependency-cruiser/bin/dependency-cruise.mjs', ['app', 'components', 'lib']);
    await runNode('prisma/tools/new-migration.mjs', ['--check']);
    await runNode('node_modules/oxlint/bin/oxlint', ['--type-aware', '--deny-warnings', 'app', 'components', 'lib']);
    await runNode('node_modules/eslint/bin/eslint.js', ['--max-warnings=0']);
  });
}
