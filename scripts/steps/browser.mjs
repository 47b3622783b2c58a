import { existsSync } from 'node:fs';
import path from 'node:path';
import { run, step } from './run.mjs';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const APPLICATIONS = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

export function findBrowser() {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => path.join(folder, command)));
  return process.env.CHROMIUM_PATH || [...onPath, ...APPLICATIONS].find((file) => existsSync(file));
}

export async function ensureBrowser() {
  if (!findBrowser() && process.getuid?.() === 0 && existsSync('/etc/debian_version')) {
    await step("Installing Debian's Chromium", async () => {
      const env = { DEBIAN_FRONTEND: 'noninteractive' };
      await run('apt-get', ['update', '-qq'], env);
      await run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'chromium'], env);
    });
  }
  if (findBrowser()) return;
  const command = process.platform === 'darwin' ? 'brew install --cask google-chrome' : 'sudo apt-get install chromium';
  console.error(`The browser tests need Chromium or Chrome. Run \`${command}\`, or set CHROMIUM_PATH.`);
  process.exit(2);
}
