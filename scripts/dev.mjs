import { followNpm } from './steps/follow-npm.mjs';
import { bundleCli, install, serve } from './steps/prepare.mjs';

followNpm();
await install();
await bundleCli();
await serve(['--dev', ...process.argv.slice(2)]);
