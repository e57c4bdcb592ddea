import type { Verdict } from '../contract/verdicts.ts';

/** Every cause, with the verdict that it brings. Codes are public: add, never rename. */
export const CAUSE_VERDICTS = {
  'user-data-missing': 'not-delivered',
  'user-data-altered': 'not-delivered',

  'user-data-empty': 'failed',
  'user-data-ignored': 'failed',
  'part-empty': 'failed',
  'yaml-invalid': 'failed',
  'script-failed': 'failed',
  'vendor-script-failed': 'failed',
  'module-failed': 'failed',
  'cloud-init-error': 'failed',
  'cloud-init-killed': 'failed',
  'cloud-init-absent': 'failed',
  'cloud-init-disabled': 'failed',
  'step-failed': 'failed',
  'check-failed': 'failed',

  'no-address': 'unreachable',
  'ssh-refused': 'unreachable',
  'ssh-filtered': 'unreachable',
  'ssh-unresolved': 'unreachable',
  'ssh-closed': 'unreachable',
  'ssh-locked-out': 'unreachable',
  'ssh-lost': 'unreachable',
  'host-key-changed': 'unreachable',
  'host-key-mismatch': 'unreachable',
  'instance-gone': 'unreachable',

  'cloud-init-stuck': 'timed-out',
  'startup-script-stuck': 'timed-out',
  'reboot-pending': 'timed-out',
  'step-unfinished': 'timed-out',
  'group-incomplete': 'timed-out',
  'check-unfinished': 'timed-out',
  'log-incomplete': 'timed-out',

  'no-user-data': 'degraded',
  'cut-short': 'degraded',
  'command-failed': 'degraded',
  'service-failed': 'degraded',
  'jinja-undefined': 'degraded',
  'schema-invalid': 'degraded',
  'cloud-init-warning': 'degraded',
} as const satisfies Record<string, Verdict>;

export type CauseCode = keyof typeof CAUSE_VERDICTS;
