import { X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { unique } from '@/lib/core/collections';
import { CodedError, isCodedError } from '@/lib/core/errors';
import type { Channel as ChannelRow } from '@/lib/store/generated/client';
import { isUniqueViolation, store } from '@/lib/store/store';
import { firstInLine, hurry } from './deliveries';
import { channelSettingsSchema, type Channel, type ChannelInput } from './schema';
import { sealSecret, unsealSecret, type Sealed } from './secret';
import { sealQuery } from './webhook-query';

const storedSettingsSchema = channelSettingsSchema.extend({ sealedQuery: z.string().optional() });

type StoredSettings = z.infer<typeof storedSettingsSchema>;

export type StoredChannel = StoredSettings & Omit<ChannelRow, 'settings'>;

export type SavedChannel = Channel & { generatedSecret: string | null };

export function storedChannel({ settings, ...row }: ChannelRow): StoredChannel {
  return { ...row, ...storedSettingsSchema.parse(settings) };
}

export async function loadChannel(id: string): Promise<StoredChannel> {
  const row = await store().channel.findUnique({ where: { id } });
  if (!row) throw new CodedError('NOT_FOUND', 'There is no such channel. It may have been deleted.');
  return storedChannel(row);
}

export function addressOf(channel: Sealed): string {
  const { destination } = channel;
  if (destination.kind === 'smtp') return `${destination.host}:${destination.port}`;
  if (destination.kind === 'webhook') {
    const { origin, pathname } = new URL(destination.url);
    return origin + pathname;
  }
  try {
    return `${new URL(unsealSecret(channel)).origin}/…`;
  } catch (error) {
    if (isCodedError(error)) return 'Unknown: enter the URL again';
    throw error;
  }
}

async function describe(channel: StoredChannel): Promise<Channel> {
  const { id, name, version } = channel;
  const groups = await store().delivery.groupBy({
    by: ['status'],
    where: { channelId: id },
    _count: true,
    _max: { endedAt: true },
  });
  const byStatus = new Map(groups.map((group) => [group.status, group]));
  return {
    id,
    name,
    ...channelSettingsSchema.parse(channel),
    address: addressOf(channel),
    version,
    pending: byStatus.get('pending')?._count ?? 0,
    failed: byStatus.get('failed')?._count ?? 0,
    retrying: (await firstInLine(id))?.outcome ?? null,
    lastDeliveredAt: byStatus.get('delivered')?._max.endedAt?.toISOString() ?? null,
  };
}

export async function listChannels(): Promise<Channel[]> {
  return Promise.all((await store().channel.findMany()).map((row) => describe(storedChannel(row))));
}

function checkedSettings(input: ChannelInput): StoredSettings {
  const { destination, caCertificate } = input;
  if (destination.kind === 'smtp' && destination.to.length === 0 && !destination.mailPeople) {
    throw new CodedError('BAD_REQUEST', 'Nobody would get its mail. Add a recipient, or mail the people concerned.');
  }
  try {
    if (caCertificate !== null) new X509Certificate(caCertificate);
  } catch {
    throw new CodedError('BAD_REQUEST', 'The CA certificate is not PEM. Paste it with its BEGIN and END lines.');
  }
  return storedSettingsSchema.parse({ ...input, topics: unique(input.topics) });
}

function refuseTakenName(name: string): (error: unknown) => never {
  return (error) => {
    if (!isUniqueViolation(error)) throw error;
    throw new CodedError('CONFLICT', `There is a channel named "${name}" already. Use another name.`);
  };
}

export async function createChannel(given: ChannelInput): Promise<SavedChannel> {
  const input = sealQuery(given, null);
  const { sealedSecret, generated } = sealSecret(input, null);
  const row = await store()
    .channel.create({ data: { name: input.name, settings: checkedSettings(input), sealedSecret } })
    .catch(refuseTakenName(input.name));
  return { ...(await describe(storedChannel(row))), generatedSecret: generated };
}

export async function updateChannel(id: string, given: ChannelInput, version?: number): Promise<SavedChannel> {
  const stored = await loadChannel(id);
  const input = sealQuery(given, stored);
  const { sealedSecret, generated } = sealSecret(input, stored);
  const { count } = await store()
    .channel.updateMany({
      where: { id, version: version ?? stored.version },
      data: { name: input.name, settings: checkedSettings(input), sealedSecret, version: stored.version + 1 },
    })
    .catch(refuseTakenName(input.name));
  if (count === 0) {
    throw new CodedError('CONFLICT', `"${stored.name}" has been changed since you opened it. Open it again.`);
  }
  // A mail to one member must not go to whatever the channel has become.
  if (input.destination.kind !== 'smtp' || !input.destination.mailPeople) {
    await store().delivery.deleteMany({
      where: { channelId: id, memberId: { not: null }, status: { not: 'delivered' } },
    });
  }
  await hurry(id);
  return { ...(await describe(await loadChannel(id))), generatedSecret: generated };
}

export async function deleteChannel(id: string): Promise<void> {
  await store().channel.deleteMany({ where: { id } });
}
