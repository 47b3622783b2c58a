import { followNpm } from './steps/follow-npm.mjs';
import { build, install, serve } from './steps/prepare.mjs';

followNpm();
await install();
await build();
await serve(process.argv.slice(2));
