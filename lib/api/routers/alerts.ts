import { listFiring, listResolved } from '@/lib/alerts/list';
import { ALERT_KINDS, type Alert, type Silence } from '@/lib/alerts/schema';
import { loadAlertSettings, saveAlertSettings } from '@/lib/alerts/settings';
import { createSilence, endSilence, listSilences } from '@/lib/alerts/silences';
import { changesBetween } from '@/lib/audit/changes';
import { auditEdit, noteAudit } from '@/lib/audit/trail';
import { api } from '../implement';
import { paginate } from '../paginate';

function gravestFirst({ kind, subject, id }: Alert): string {
  return `${String(ALERT_KINDS.indexOf(kind)).padStart(2, '0')} ${subject} ${id}`;
}

function lastToEndFirst({ endsAt, id }: Silence): string {
  return `${Number.MAX_SAFE_INTEGER - Date.parse(endsAt)} ${id}`;
}

export const alertsRouter = {
  list: api.alerts.list.handler(async ({ input, context }) => {
    const { items, nextCursor } = paginate(await listFiring(context.actor, input.connection), input, gravestFirst);
    return { alerts: items, silences: await listSilences(context.actor, input.connection), nextCursor };
  }),

  history: api.alerts.history.handler(({ input, context }) => listResolved(context.actor, input.connection, input)),

  settings: api.alerts.settings.handler(({ input }) => loadAlertSettings(input.connection)),

  saveSettings: api.alerts.saveSettings.handler(({ input }) =>
    auditEdit(
      () => loadAlertSettings(input.connection),
      () => saveAlertSettings(input.connection, input),
    ),
  ),

  silences: api.alerts.silences.handler(async ({ input, context }) => {
    const { items, nextCursor } = paginate(await listSilences(context.actor, input.connection), input, lastToEndFirst);
    return { silences: items, nextCursor };
  }),

  silence: api.alerts.silence.handler(async ({ input, context }) => {
    noteAudit({ reason: input.reason });
    const silence = await createSilence(context.actor, input.connection, input);
    noteAudit({ object: silence.covers, changes: changesBetween(null, { endsAt: silence.endsAt }) });
    return silence;
  }),

  endSilence: api.alerts.endSilence.handler(async ({ input, context }) => {
    const silence = await endSilence(context.actor, input.connection, input.silenceId);
    noteAudit({ object: silence.covers });
    return silence;
  }),
};
