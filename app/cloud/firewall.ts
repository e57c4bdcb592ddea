import type { CloudForm, Placement } from '../contract/clouds.ts';

export const ANYWHERE = '0.0.0.0/0';

export interface FirewallRule {
  port: number;
  /** In CIDR notation. */
  sources: string[];
}

/** What the launch's own firewall lets in. Empty if it needs none. The rule for SSH, if any, is first. */
export function firewallRules(placement: Placement, form: CloudForm): FirewallRule[] {
  const { sshFrom, sshPort, openPorts, securityGroups } = placement;
  const hasOwnGroups = securityGroups.length > 0;
  if (sshFrom.length === 0 && form.isOpenByDefault && !hasOwnGroups) return [];
  const sources = [...new Set(sshFrom.map((range) => (range.includes('/') ? range : `${range}/32`)))];
  // The user's own groups are trusted to let SSH in, and are not widened behind their back.
  const ssh = sources.length > 0 ? sources : hasOwnGroups ? null : [ANYWHERE];
  const others = [...new Set(openPorts)].filter((port) => port !== sshPort);
  return [
    ...(ssh ? [{ port: sshPort, sources: ssh }] : []),
    ...others.map((port) => ({ port, sources: [ANYWHERE] })),
  ];
}
