import { keepPreviousData } from '@tanstack/react-query';

/** How often a page that shows live state asks again. */
export const LIVE_MS = 3000;

/** Query options for a panel that keeps itself up to date, and stays drawn while its range or filter changes. */
export const LIVE = { refetchInterval: LIVE_MS, placeholderData: keepPreviousData };
