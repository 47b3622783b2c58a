import { assertSignedIn } from '@/lib/accounts/actor';
import { changesBetween } from '@/lib/audit/changes';
import { auditEdit, noteAudit } from '@/lib/audit/trail';
import {
  addressOf,
  createChannel,
  deleteChannel,
  listChannels,
  loadChannel,
  updateChannel,
  type StoredChannel,
} from '@/lib/notifications/channels/channels';
import { listDeliveries, retryDeliveries } from '@/lib/notifications/channels/deliveries';
import { channelSettingsSchema } from '@/lib/notifications/channels/schema';
import { testChannel } from '@/lib/notifications/channels/test-channel';
import { api } from '../implement';
import { paginate } from '../paginate';

/** A guest may choose the admin role, so the role alone does not close these. */
const signedIn = api.use(({ context, next }) => {
  assertSignedIn(context.actor, 'manage channels');
  return next();
});

/** The log hides the sealed secret, but can tell that it changed. */
async function loggedSettings(id: string): Promise<unknown> {
  const channel = await loadChannel(id);
  const settings = channelSettingsSchema.parse(channel);
  const destination = { ...settings.destination, url: undefined };
  const hasSecret = destination.kind !== 'smtp' || destination.username !== null;
  const secret = hasSecret ? channel.sealedSecret + (channel.sealedQuery ?? '') : null;
  return { name: channel.name, ...settings, destination, address: addressOf(channel), secret };
}

async function auditedChannel(id: string): Promise<StoredChannel> {
  const channel = await loadChannel(id);
  noteAudit({ object: channel.name });
  return channel;
}

export const channelsRouter = {
  list: signedIn.channels.list.handler(async ({ input }) => {
    const { items, nextCursor } = paginate(await listChannels(), input, ({ name }) => name);
    return { channels: items, nextCursor };
  }),

  create: signedIn.channels.create.handler(async ({ input }) => {
    noteAudit({ object: input.name });
    const created = await createChannel(input);
    noteAudit({ changes: changesBetween(null, await loggedSettings(created.id)) });
    return created;
  }),

  update: signedIn.channels.update.handler(async ({ input: { id, version, ...input } }) => {
    await auditedChannel(id);
    return auditEdit(
      () => loggedSettings(id),
      () => updateChannel(id, input, version),
    );
  }),

  remove: signedIn.channels.remove.handler(async ({ input: { id } }) => {
    await auditedChannel(id);
    await auditEdit(
      () => loggedSettings(id),
      () => deleteChannel(id),
    );
    return { ok: true };
  }),

  test: signedIn.channels.test.handler(async ({ input, context }) => {
    const result = await testChannel(await auditedChannel(input.id), context.actor);
    if (!result.ok) noteAudit({ failure: result.outcome });
    return result;
  }),

  deliveries: signedIn.channels.deliveries.handler(async ({ input: { id, ...page } }) => {
    await loadChannel(id);
    return listDeliveries(id, page);
  }),

  retry: signedIn.channels.retry.handler(async ({ input: { id, delivery } }) => {
    await auditedChannel(id);
    return { retried: await retryDeliveries(id, delivery) };
  }),
};
