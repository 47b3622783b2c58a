// npm's `prepare`: builds for `npm pack` and for an installation from git or from a folder.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './steps/run.mjs';

const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
const isPacking = ['pack', 'publish', 'link'].includes(env.npm_command);

// npm also runs this after installing the checkout's own packages, which needs no build.
if (!isPacking && !isGlobal && realpathSync(env.npm_config_local_prefix ?? ROOT) === ROOT) process.exit(0);

// npm would link the command to its temporary clone, delete that, and report success.
if (isGlobal && env._PACOTE_NO_PREPARE_ && env.npm_config_install_links !== 'true') {
  console.error('To install Viewkeeper from git with -g, add --install-links: npm install -g --install-links URL');
  process.exit(2);
}

// The standard output of `npm pack` is the tarball's name.
const { status } = spawnSync(process.execPath, [path.join(ROOT, 'scripts', 'build.mjs')], { stdio: ['ignore', 2, 2] });
process.exit(status ?? 1);
