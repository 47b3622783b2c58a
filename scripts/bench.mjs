import { followNpm } from './steps/follow-npm.mjs';
import { build, install } from './steps/prepare.mjs';

followNpm();
await install();
await build();
// In this process, so that there is only one to stop, and its exit status is the run's.
const { register } = await import('tsx/esm/api');
register();
await import('../bench/main.ts');
