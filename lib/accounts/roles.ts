/** Each role may do all that those before it may. */
export const ROLES = ['viewer', 'analyst', 'engineer', 'admin'] as const;

export type Role = (typeof ROLES)[number];

/** The cookie in which a guest names the role that they are trying out. */
export const GUEST_ROLE_COOKIE = 'viewkeeper-guest-role';

export function hasRole(held: Role, needed: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(needed);
}
