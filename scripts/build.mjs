import { followNpm } from './steps/follow-npm.mjs';
import { build, install } from './steps/prepare.mjs';

followNpm();
await install();
await build();
