import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createLogger } from './log';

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

test('the log keeps an error with its causes and its stack, and none of their secrets', () => {
  const lines: string[] = [];
  const cause = new Error("In scope SELECT * FROM mysql('h', 'd', 't',\n'me', 'hunter2");
  const err = Object.assign(new Error('No postgres://me:hunter2@h/d', { cause }), { code: 'X', input: 'hunter2' });
  createLogger('info', { write: (line) => void lines.push(line) }).error({ err }, 'With password=hunter2');

  expect(lines.join()).not.toContain('hunter2');
  expect(JSON.parse(lines[0])).toMatchObject({
    msg: 'With password=[HIDDEN]',
    err: { code: 'X', stack: expect.stringMatching(/caused by: Error: In scope[^]*log\.test\.ts/) },
  });
});
