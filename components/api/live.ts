import { keepPreviousData } from '@tanstack/react-query';
import { LIVE_MS } from './client';

/** Query options for a panel that keeps itself up to date, and stays drawn while its range or filter changes. */
export const LIVE = { refetchInterval: LIVE_MS, placeholderData: keepPreviousData };
