import { assertSignedIn } from '@/lib/accounts/actor';
import { checkDraft, checkSaved, costOf } from '@/lib/connections/check';
import { api } from '../implement';

export const capabilitiesRouter = {
  check: api.capabilities.check.handler(({ input }) => checkSaved(input.connection)),

  test: api.capabilities.test.handler(({ input: { connection, ...input }, context }) => {
    assertSignedIn(context.actor, 'test an address');
    return checkDraft(connection, input);
  }),

  cost: api.capabilities.cost.handler(({ input }) => costOf(input.connection)),
};
