import { z } from 'zod';
import { displayNameSchema, emailSchema } from '@/lib/accounts/schema';
import { messageSchema, severitySchema, topicSchema } from '../schema';

export const MIN_SIGNING_KEY_LENGTH = 16;

export const tlsModeSchema = z.enum(['starttls', 'tls', 'none']);

export const destinationSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('webhook'),
    url: z.string().trim().max(2000).describe('Its query string is a secret: it is answered as ?[HIDDEN]'),
  }),
  z.strictObject({ kind: z.literal('slack') }),
  z.strictObject({
    kind: z.literal('smtp'),
    host: z
      .string()
      .trim()
      .max(253)
      .regex(/^(?:[\w.-]+|[\da-f.]*:[\da-f.]*:[\da-f:.]*)$/i, 'Give a host name or an IP address, without a port'),
    port: z.int().min(1).max(65_535),
    tls: tlsModeSchema.default('starttls').describe('`starttls` is required of the server, never merely tried'),
    username: z.string().min(1).max(255).nullable().default(null),
    from: emailSchema,
    to: z.array(emailSchema).max(50).default([]),
    mailPeople: z.boolean().default(false).describe('Also mail the members concerned, at their own addresses'),
  }),
]);

export const channelSettingsSchema = z.object({
  destination: destinationSchema,
  topics: z.array(topicSchema).min(1, 'Choose at least one topic').max(20),
  leastSeverity: severitySchema.default('warning').describe('Of alerts'),
  includeRestricted: z.boolean().default(false).describe('Send the details of what concerns a restricted dataset'),
  enabled: z.boolean().default(true),
  caCertificate: z.string().max(100_000).nullable().default(null).describe('PEM, for a private authority'),
});

export const channelInputSchema = z.strictObject({
  name: displayNameSchema,
  ...channelSettingsSchema.shape,
  secret: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe('The signing key, the Slack URL or the SMTP password. Kept when left out, unless the address changes'),
  generateSecret: z.boolean().optional().describe('Make a new signing key. A new webhook without `secret` gets one'),
});

export const deliverySchema = z.object({
  id: z.string(),
  ...messageSchema.pick({ topic: true, title: true }).shape,
  to: z.string().nullable().describe('The member, for a mail to their own address'),
  status: z.enum(['pending', 'delivered', 'failed', 'testFailed']).describe('`failed`: it gave up, and can be retried'),
  attempts: z.int(),
  outcome: z.string().nullable().describe('What the last attempt came to'),
  createdAt: z.iso.datetime(),
  nextAttemptAt: z.iso.datetime().nullable(),
  endedAt: z.iso.datetime().nullable(),
});

export const channelSchema = z.object({
  id: z.string(),
  name: z.string(),
  ...channelSettingsSchema.shape,
  address: z.string().describe('Where it sends, without any secret'),
  version: z.int(),
  pending: z.int(),
  failed: z.int().describe('Deliveries that gave up'),
  retrying: z.string().nullable().describe('Why the first delivery in line has not gone'),
  lastDeliveredAt: z.iso.datetime().nullable(),
});

export type TlsMode = z.infer<typeof tlsModeSchema>;
export type Destination = z.infer<typeof destinationSchema>;
export type MailDestination = Extract<Destination, { kind: 'smtp' }>;
export type ChannelSettings = z.infer<typeof channelSettingsSchema>;
export type ChannelInput = z.infer<typeof channelInputSchema>;
export type Channel = z.infer<typeof channelSchema>;
export type Delivery = z.infer<typeof deliverySchema>;
