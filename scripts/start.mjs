import { followNpm } from './steps/follow-npm.mjs';
import { build, install, serve } from './steps/prepare.mjs';

// Any other signal could be the server's second, and cut its shutdown short.
followNpm('SIGHUP');
await install();
await build();
await serve(process.argv.slice(2));
