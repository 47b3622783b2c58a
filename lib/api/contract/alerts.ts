import { z } from 'zod';
import { alertSchema, alertSettingsSchema, silenceInputSchema, silenceSchema } from '@/lib/alerts/schema';
import { connectionInput, nextCursor, pageInput, route, viewInput } from './route';

const ALERTS = '/connections/{connection}/alerts';
const SILENCES = '/connections/{connection}/silences';

export const alertsContract = {
  list: route('viewer', 'GET', ALERTS, 'The alerts that fire, the gravest first, and the silences in force')
    .input(z.object({ ...connectionInput, ...pageInput }))
    .output(z.object({ alerts: z.array(alertSchema), silences: z.array(silenceSchema), nextCursor })),

  history: route('viewer', 'GET', `${ALERTS}/history`, 'The alerts that have ended, the latest first')
    .input(z.object({ ...connectionInput, view: viewInput.id.optional(), ...pageInput }))
    .output(z.object({ alerts: z.array(alertSchema), nextCursor })),

  settings: route('viewer', 'GET', `${ALERTS}/settings`, 'The kinds of alert that are switched off')
    .input(z.object(connectionInput))
    .output(alertSettingsSchema),

  saveSettings: route('engineer', 'PUT', `${ALERTS}/settings`, 'Switch kinds of alert on or off')
    .input(alertSettingsSchema.extend(connectionInput))
    .output(alertSettingsSchema),

  silences: route('viewer', 'GET', SILENCES, 'The silences in force')
    .input(z.object({ ...connectionInput, ...pageInput }))
    .output(z.object({ silences: z.array(silenceSchema), nextCursor })),

  silence: route(
    'engineer',
    'POST',
    SILENCES,
    'Silence an alert, a view, a kind or, with none of them, the connection',
    {
      action: 'Silence alerts',
    },
  )
    .input(silenceInputSchema.extend(connectionInput))
    .output(silenceSchema),

  endSilence: route('engineer', 'DELETE', `${SILENCES}/{silenceId}`, 'End a silence')
    .input(z.object({ ...connectionInput, silenceId: z.string().max(200) }))
    .output(silenceSchema),
};
