export const TARGET_IDS = ['debian', 'ubuntu', 'rhel', 'amazon'] as const;
export type TargetId = (typeof TARGET_IDS)[number];

/** The ways in which families of cloud images differ, as far as lint cares. */
export interface Target {
  label: string;
  /** What `/bin/sh` is. */
  sh: 'dash' | 'bash';
  /** The default user's name: RHEL-like images each have their own. */
  defaultUsers: readonly string[];
  packageManager: 'apt' | 'dnf';
  /** The group whose members may use sudo. */
  adminGroup: 'sudo' | 'wheel';
  /** The oldest cloud-init, as year and release, that current images of the family ship. */
  cloudInit: readonly [number, number];
}

export const TARGETS: Record<TargetId, Target> = {
  debian: {
    label: 'Debian',
    sh: 'dash',
    defaultUsers: ['debian', 'admin'],
    packageManager: 'apt',
    adminGroup: 'sudo',
    cloudInit: [22, 4],
  },
  ubuntu: {
    label: 'Ubuntu',
    sh: 'dash',
    defaultUsers: ['ubuntu'],
    packageManager: 'apt',
    adminGroup: 'sudo',
    cloudInit: [24, 4],
  },
  rhel: {
    label: 'RHEL-like',
    sh: 'bash',
    defaultUsers: ['cloud-user', 'ec2-user', 'rocky', 'almalinux', 'centos', 'fedora', 'opc'],
    packageManager: 'dnf',
    adminGroup: 'wheel',
    cloudInit: [23, 4],
  },
  amazon: {
    label: 'Amazon Linux',
    sh: 'bash',
    defaultUsers: ['ec2-user'],
    packageManager: 'dnf',
    adminGroup: 'wheel',
    cloudInit: [22, 2],
  },
};

export function defaultUsersOf(target: Target | null): readonly string[] {
  return target?.defaultUsers ?? Object.values(TARGETS).flatMap(({ defaultUsers }) => defaultUsers);
}
