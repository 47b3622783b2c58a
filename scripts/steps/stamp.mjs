import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './run.mjs';

const IRRELEVANT = /\.test\.tsx?$|store[\\/]generated/;

function filesIn(entry) {
  if (!existsSync(entry) || IRRELEVANT.test(entry)) return [];
  if (!statSync(entry).isDirectory()) return [entry];
  return readdirSync(entry)
    .sort()
    .flatMap((name) => filesIn(path.join(entry, name)));
}

/** Runs `work` unless it has already completed for these inputs, and its outputs are still there. */
export async function unlessCurrent({ stamp, inputs, outputs = [] }, work) {
  const stampFile = path.join(ROOT, stamp);
  const hash = createHash('sha256').update(`${process.platform} ${process.arch}`);
  for (const file of inputs.flatMap((input) => filesIn(path.join(ROOT, input)))) {
    hash.update(path.relative(ROOT, file)).update(readFileSync(file));
  }
  const digest = hash.digest('hex');
  const complete = [stamp, ...outputs].every((output) => existsSync(path.join(ROOT, output)));
  if (complete && readFileSync(stampFile, 'utf8') === digest) return;
  rmSync(stampFile, { force: true });
  await work();
  writeFileSync(stampFile, digest);
}
