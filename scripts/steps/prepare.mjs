// Nothing here may import a package at the top: on a fresh clone there are none yet.
import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { ROOT, run, runNode, step } from './run.mjs';
import { unlessCurrent } from './stamp.mjs';

export async function install() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Viewkeeper needs Node 20.19 or later, and this is ${process.versions.node}.`);
    process.exit(2);
  }
  await unlessCurrent({ stamp: 'node_modules/.viewkeeper-stamp', inputs: ['package-lock.json'] }, () =>
    step('Installing packages (about 1.5 GB on disk, with ClickHouse for the demo)', () => {
      // No install scripts: Prisma's would download an engine from outside the registry, and none is needed.
      const args = ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
      // Under `npm pack` or `npm install -g`, their options arrive as variables.
      args.push('--global=false', '--location=project', '--dry-run=false', `--prefix=${ROOT}`);
      const npm = process.env.npm_execpath;
      return npm?.endsWith('npm-cli.js') ? run(process.execPath, [npm, ...args]) : run('npm', args);
    }),
  );
  const inputs = ['prisma/schema', 'prisma/tools', 'package-lock.json'];
  await unlessCurrent({ stamp: 'lib/store/generated/.stamp', inputs, outputs: ['lib/store/generated-postgres'] }, () =>
    step("Generating the store's clients", () => runNode('prisma/tools/generate.mjs')),
  );
}

export async function build() {
  const inputs = ['app', 'components', 'lib', 'public', 'prisma/schema', 'prisma/tools', 'scripts/steps/prepare.mjs'];
  const configs = [
    'package.json',
    'package-lock.json',
    'next.config.mjs',
    'postcss.config.mjs',
    'instrumentation-client.ts',
  ];
  const outputs = ['dist/viewkeeper.mjs', '.next/BUILD_ID'];
  await unlessCurrent({ stamp: 'dist/.stamp', inputs: [...inputs, ...configs], outputs }, async () => {
    await step('Building the command line', bundleCli);
    await step('Building the console', () => runNode('node_modules/next/dist/bin/next', ['build']));
  });
}

export async function bundleCli() {
  const esbuild = await import('esbuild');
  const outdir = path.join(ROOT, 'dist');
  rmSync(outdir, { recursive: true, force: true });
  await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { viewkeeper: 'lib/cli/main.ts' },
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
  });
  cpSync(path.join(ROOT, 'lib/embedded/launcher.mjs'), path.join(outdir, 'launcher.mjs'));
}

/** Becomes `viewkeeper serve`, in this process, so that there is only one to stop. */
export async function serve(flags) {
  process.argv.splice(2, Infinity, 'serve', ...flags);
  await import('../../dist/viewkeeper.mjs');
}
