import { assertSignedIn, canUseConnection } from '@/lib/accounts/actor';
import { auditEdit } from '@/lib/audit/trail';
import {
  deleteConnection,
  editConnection,
  getConnection,
  listConnections,
  storedEndpoint,
} from '@/lib/connections/connections';
import { without } from '../answered-fields';
import { answeredConnectionFields } from '../contract/connections';
import { api } from '../implement';
import { paginate } from '../paginate';

/** The log hides the password, but can tell that it changed. */
const settingsOf = (id: string) => async (): Promise<unknown> => {
  const connection = await getConnection(id);
  // One that was sealed with a lost secret must not keep the connection from being repaired.
  const endpoint = await storedEndpoint(id).catch(() => null);
  return { ...connection, password: endpoint?.password };
};

export const connectionsRouter = {
  list: api.connections.list.handler(async ({ input, context }) => {
    const usable = (await listConnections()).filter(({ id }) => canUseConnection(context.actor, id));
    const { items, nextCursor } = paginate(usable, input, ({ id }) => id);
    return { connections: items, nextCursor };
  }),

  save: api.connections.save.handler(({ input: { connection, ...input }, context }) => {
    assertSignedIn(context.actor, 'change a connection');
    return auditEdit(settingsOf(connection), () =>
      editConnection(connection, without(input, answeredConnectionFields)),
    );
  }),

  remove: api.connections.remove.handler(async ({ input, context }) => {
    assertSignedIn(context.actor, 'remove a connection');
    await auditEdit(settingsOf(input.connection), () => deleteConnection(input.connection));
    return { ok: true };
  }),
};
