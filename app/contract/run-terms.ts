export const LOG_SOURCES = ['output', 'cloud-init', 'console'] as const;
export type LogSource = (typeof LOG_SOURCES)[number];

export const STAGES = ['init-local', 'init', 'modules-config', 'modules-final'] as const;
export type Stage = (typeof STAGES)[number];

export const STAGE_LABELS: Record<Stage, string> = {
  'init-local': 'local',
  init: 'network',
  'modules-config': 'config',
  'modules-final': 'final',
};

export const WAITS = ['image', 'create', 'ssh', 'cloud-init', 'reboot', 'services', 'checks'] as const;
export type WaitName = (typeof WAITS)[number];

export const WAIT_LABELS: Record<WaitName, string> = {
  image: 'Building the image',
  create: 'Creating the instance',
  ssh: 'Waiting for SSH',
  'cloud-init': 'Waiting for cloud-init',
  reboot: 'Waiting for the reboot',
  services: 'Letting services settle',
  checks: 'Running checks',
};
