/**
 * Query options for an answer that costs the warehouse: it is asked for only when somebody opens or refreshes it,
 * and the next visit does not begin with this one's.
 */
export const ON_DEMAND = { refetchOnWindowFocus: false, refetchOnReconnect: false, gcTime: 0 };
