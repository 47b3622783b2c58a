import { z } from 'zod';
import { ignoredField } from '@/lib/datasets/schema';
import { channelInputSchema, channelSchema, deliverySchema } from '@/lib/notifications/channels/schema';
import { notificationSchema, topicSchema } from '@/lib/notifications/schema';
import { MAX_OWNED_AT_ONCE, personSchema } from '@/lib/owners/schema';
import { connectionInput, done, nextCursor, pageInput, READS, route } from './route';

export const ownersContract = {
  people: route('engineer', 'GET', '/people', 'The names of the members, to choose an owner from')
    .input(z.object(pageInput))
    .output(z.object({ people: z.array(personSchema), nextCursor })),

  assign: route('engineer', 'PUT', '/connections/{connection}/owners', 'Set or clear the owner of views')
    .input(
      z.strictObject({
        ...connectionInput,
        ids: z.array(z.string().max(1000)).min(1).max(MAX_OWNED_AT_ONCE),
        owner: z.string().max(100).nullable().describe("A member's id, `me`, or null for nobody"),
      }),
    )
    .output(done),
};

export const notificationsContract = {
  list: route('viewer', 'GET', '/notifications', "One's own notifications, newest first")
    .input(
      z.object({
        ...pageInput,
        topic: topicSchema.optional(),
        unread: z.union([z.boolean(), z.stringbool()]).optional().describe('Only those not yet read'),
      }),
    )
    .output(z.object({ notifications: z.array(notificationSchema), unread: z.int(), nextCursor })),

  // What a person has read is no matter for the audit log.
  markRead: route('viewer', 'POST', '/notifications/read', "Mark one's own notifications as read", READS)
    .input(
      z.strictObject({
        ids: z.array(z.int32()).max(500).optional().describe('All of them when left out'),
        upTo: z.int32().optional().describe('Leave those with a higher id'),
      }),
    )
    .output(z.object({ marked: z.int() })),
};

const byId = z.strictObject({ id: z.string().max(100) });
const savedChannel = channelSchema.extend({
  generatedSecret: z.string().nullable().describe('A signing key that this save made. It is shown this once'),
});

const answeredChannelFields = {
  address: ignoredField,
  pending: ignoredField,
  failed: ignoredField,
  retrying: ignoredField,
  lastDeliveredAt: ignoredField,
  generatedSecret: ignoredField,
};

export const channelsContract = {
  list: route('admin', 'GET', '/channels', 'The channels, with the state of their deliveries')
    .input(z.object(pageInput))
    .output(z.object({ channels: z.array(channelSchema), nextCursor })),

  create: route('admin', 'POST', '/channels', 'Add a channel').input(channelInputSchema).output(savedChannel),

  update: route('admin', 'PUT', '/channels/{id}', 'Change a channel')
    .input(channelInputSchema.extend({ ...byId.shape, version: z.int32().optional(), ...answeredChannelFields }))
    .output(savedChannel),

  remove: route('admin', 'DELETE', '/channels/{id}', 'Delete a channel').input(byId).output(done),

  test: route('admin', 'POST', '/channels/{id}/test', 'Send a test through a channel')
    .input(byId)
    .output(z.object({ ok: z.boolean(), outcome: z.string() })),

  deliveries: route('admin', 'GET', '/channels/{id}/deliveries', "A channel's deliveries, newest first")
    .input(z.object({ ...byId.shape, ...pageInput, status: deliverySchema.shape.status.optional() }))
    .output(z.object({ deliveries: z.array(deliverySchema), nextCursor })),

  retry: route('admin', 'POST', '/channels/{id}/retry', 'Retry deliveries that gave up')
    .input(byId.extend({ delivery: z.string().max(100).optional().describe('All of them when left out') }))
    .output(z.object({ retried: z.int() })),
};
