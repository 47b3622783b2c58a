'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { ChevronDown, Copy, History, Pencil } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useEffect, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { configuratorHref } from '@/components/charts/hrefs';
import { BackfillDialog } from '@/components/runs/backfill-dialog';
import { copySqlViewHref, editSqlViewHref } from '@/components/sql-views/editor-href';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Menu, type MenuItem } from '@/components/ui/menu';
import { Notice } from '@/components/ui/states';
import { ACTIONS, type Action, type ViewActions } from '@/lib/actions/schema';
import { actionsContract } from '@/lib/api/contract/actions';
import type { ViewDetail } from '@/lib/api/contract/views';
import { ActionDialog } from './action-dialog';
import { ForceDialog } from './force-dialog';
import { ACTION_LOOKS } from './looks';
import { PropertiesDialog } from './properties-dialog';
import { QuerySettingsDialog } from './query-settings-dialog';
import { AsyncScheduleDialog, NativeScheduleDialog, PolicyDialog } from './schedule-dialog';

const DIALOGS = [...ACTIONS, 'backfill'] as const;

type DialogName = (typeof DIALOGS)[number];

interface Controls {
  query: UseQueryResult<ViewActions>;
  opened: DialogName | null;
  open: (name: DialogName | null) => void;
  roleDenial: string | null;
  denial: (action: Action) => string | null;
}

function useControls({ connection, id, kind }: ViewDetail): Controls {
  const input = { connection, id };
  const query = useQuery(api.actions.list.queryOptions({ input, refetchInterval: kind === 'managed' && LIVE_MS }));
  const [opened, setOpened] = useQueryState('action', parseAsStringLiteral(DIALOGS));
  const roleDenial = useRoleDenial(actionsContract.pause);
  return {
    query,
    opened,
    open: (name) => void setOpened(name),
    roleDenial,
    denial: (action) => roleDenial ?? query.error?.message ?? query.data?.actions[action].reason ?? null,
  };
}

/** The main action, a menu of the rest, and the dialog that the address names. */
export function ActionControls({ view }: { view: ViewDetail }): ReactNode {
  const { query, opened, open, roleDenial, denial } = useControls(view);
  const [router, connection] = [useRouter(), useConnection()];
  const { data: state, refetch } = query;
  // A native view's state costs the warehouse a query, so it is read once for each scan instead of being polled.
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch, view.asOf]);
  const isInactive = state?.async?.active === false;
  // An incremental view is never refreshed. The menu says why.
  const usual = view.kind === 'incremental' ? null : 'refresh';
  const main = isInactive ? 'activate' : state?.paused || state?.halted ? 'resume' : usual;
  const [isManaged, isRollup] = [view.kind === 'managed', typeof state?.routed === 'boolean'];

  const items = (...actions: (Action | false)[]): MenuItem[] =>
    actions
      .flatMap((action) => (action && action !== main ? [action] : []))
      .map((action) => ({
        ...ACTION_LOOKS[action],
        onSelect: () => open(action),
        disabledReason: denial(action),
        danger: action === 'drop',
      }));
  const link = (label: string, icon: MenuItem['icon'], href: string): MenuItem[] => [
    { label, icon, onSelect: () => router.push(href), disabledReason: roleDenial },
  ];
  const backfill: MenuItem = {
    label: 'Backfill',
    icon: History,
    onSelect: () => open('backfill'),
    disabledReason: roleDenial ?? writeDenial(connection),
  };
  const editHref = isRollup
    ? configuratorHref({ connection: connection.id, rollup: view.name })
    : editSqlViewHref(connection.id, view.id);
  // While ClickHouse refreshes a view it hides a pause, so both are offered.
  const mayResume = state?.actions.resume.available ?? false;

  return (
    <>
      <Menu
        trigger={
          <Button>
            Actions
            <ChevronDown aria-hidden className="size-3.5 text-muted" />
          </Button>
        }
        onOpen={() => void refetch({ cancelRefetch: false })}
        groups={[
          [
            ...items('refresh', isManaged && 'force'),
            ...(isManaged ? [backfill] : []),
            ...items(view.kind !== 'async' && 'cancel'),
          ],
          items(!state?.paused && 'pause', mayResume && 'resume', 'schedule'),
          view.kind === 'async'
            ? items(
                'properties',
                'querySettings',
                state?.async?.active === null && 'activate',
                !isInactive && 'deactivate',
              )
            : [],
          items(isRollup && (state?.routed ? 'stopRouting' : 'resumeRouting')),
          isManaged && state ? link('Edit', Pencil, editHref) : [],
          view.kind === 'refreshable' ? link('Make a managed copy', Copy, copySqlViewHref(connection.id, view.id)) : [],
          items(isManaged && 'drop'),
        ]}
      />
      {main && (
        <Button
          variant="primary"
          icon={ACTION_LOOKS[main].icon}
          disabledReason={denial(main)}
          onClick={() => open(main)}
        >
          {ACTION_LOOKS[main].label}
        </Button>
      )}
      {opened && !roleDenial && (
        <OpenDialog key={opened} name={opened} view={view.id} state={state} onClose={() => open(null)} />
      )}
    </>
  );
}

interface OpenDialogProps {
  name: DialogName;
  view: string;
  state: ViewActions | undefined;
  onClose: () => void;
}

function OpenDialog({ name, state, ...props }: OpenDialogProps): ReactNode {
  if (name === 'backfill') return <BackfillDialog {...props} />;
  if (name === 'force') return <ForceDialog {...props} />;
  if (name === 'properties' || name === 'querySettings') {
    if (!state) return null;
    const Editor = name === 'properties' ? PropertiesDialog : QuerySettingsDialog;
    if (state.async && state.actions[name].available) return <Editor {...props} current={state.async} />;
    return <ActionDialog {...props} request={{ action: name, properties: {}, settings: {} }} />;
  }
  if (name === 'schedule' && !state) return null;
  if (name === 'schedule' && state?.async && state.schedule)
    return <AsyncScheduleDialog {...props} current={state.schedule} />;
  if (name === 'schedule' && state?.refresh) return <PolicyDialog {...props} current={state.refresh} />;
  if (name === 'schedule' && state?.schedule) return <NativeScheduleDialog {...props} current={state.schedule} />;
  return <ActionDialog {...props} request={{ action: name }} />;
}

/** Health names only the worst of a view's troubles, so a failing view would not show that it is paused too. */
export function StateBadges({ view }: { view: ViewDetail }): ReactNode {
  const state = useControls(view).query.data;
  return (
    <>
      {state?.halted && <Badge tone="bad">Halted</Badge>}
      {state?.paused && <Badge tone="violet">Paused</Badge>}
      {state?.async?.active === false && <Badge tone="warn">Inactive</Badge>}
      {view.routingStopped && <Badge tone="warn">Not routed</Badge>}
    </>
  );
}

export function RoutingNotice({ view }: { view: ViewDetail }): ReactNode {
  const { open, denial } = useControls(view);
  const { label, icon } = ACTION_LOOKS.resumeRouting;
  if (!view.routingStopped) return null;
  return (
    <Notice
      tone="warn"
      title="Routing to this rollup is stopped"
      action={
        <Button size="sm" icon={icon} disabledReason={denial('resumeRouting')} onClick={() => open('resumeRouting')}>
          {label}
        </Button>
      }
    >
      Charts read another rollup or the source. It is still refreshed.
    </Notice>
  );
}
