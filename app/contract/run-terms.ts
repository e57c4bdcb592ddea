export const LOG_SOURCES = ['output', 'cloud-init', 'startup', 'console'] as const;
export type LogSource = (typeof LOG_SOURCES)[number];

export const STAGES = ['init-local', 'init', 'modules-config', 'modules-final'] as const;
export type Stage = (typeof STAGES)[number];

export const STAGE_LABELS: Record<Stage, string> = {
  'init-local': 'local',
  init: 'network',
  'modules-config': 'config',
  'modules-final': 'final',
};

export const WAITS = [
  'image',
  'create',
  'address',
  'ssh',
  'cloud-init',
  'startup-script',
  'reboot',
  'services',
  'steps',
  'checks',
  'members',
  'bake',
  'destroy',
] as const;
export type WaitName = (typeof WAITS)[number];

export const WAIT_LABELS: Record<WaitName, string> = {
  image: 'Building the image',
  create: 'Creating the instance',
  address: 'Waiting for an address',
  ssh: 'Waiting for SSH',
  'cloud-init': 'Waiting for cloud-init',
  'startup-script': 'Waiting for the startup script',
  reboot: 'Waiting for the reboot',
  services: 'Letting services settle',
  steps: 'Running steps',
  members: 'Following the group',
  bake: 'Baking',
  checks: 'Running checks',
  destroy: 'Destroying',
};
