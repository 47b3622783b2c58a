import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';

test.skipIf(!existsSync('/dev/full'))('a log on a full disk fails nothing', () => {
  const full = openSync('/dev/full', 'w');
  onTestFinished(() => closeSync(full));
  const script = `const { log } = await import('./lib/core/log.ts'); log().error('one'); log().error('two'); console.log('went on')`;
  const { status, stdout } = spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', full],
    env: { ...process.env, VIEWKEEPER_LOG_LEVEL: 'warn' },
    timeout: 60_000,
  });
  expect([status, String(stdout)]).toEqual([0, 'went on\n']);
});
