import { expect, test } from 'vitest';
import { complaint } from './terminal';

test.each([
  [
    "error: unknown option '--tokn=hunter2'\n(Did you mean --token?)",
    "error: unknown option '--tokn=[HIDDEN]'\n(Did you mean --token?)",
  ],
  ['There is no view http://me:hunter2@host', 'There is no view http://me:[HIDDEN]@host'],
  ['Table a\x1b[2Jb\rc\u202ed is gone', 'Table ab c d is gone'],
])('%j is printed as %j', (text, printed) => {
  expect(complaint(text)).toBe(printed);
});
