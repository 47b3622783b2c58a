import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

// The check itself takes minutes, so nothing else would notice an import of it that has gone.
test('the check of an installation loads, and names the ways that it knows', () => {
  const { status, stderr } = spawnSync(process.execPath, ['--import=tsx', 'scripts/check-install.ts', 'pigeon']);
  expect([status, String(stderr)]).toEqual([2, 'Name any of: pack, git, git-global.\n']);
});
