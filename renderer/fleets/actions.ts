import { BAKING_PROVIDERS, CLOUD_IDS, GROUP_CLOUDS } from '../../app/contract/launch-terms.ts';
import type { Action } from '../ui/action.ts';
import { exportTerraform } from './export-terraform.ts';
import { askToBake, launchSeveral } from './fleet-dialogs.tsx';
import { browseGroups } from './templates-dialog.tsx';

export type FleetCommand = 'launch-several' | 'create-group' | 'browse-groups' | 'bake' | 'export-terraform';

export function fleetActions(provider: string): Record<FleetCommand, Action> {
  const on = (providers: readonly string[], needs: string, work: () => unknown): Action =>
    providers.includes(provider) ? work : { needs };
  return {
    'launch-several': on(['sandbox', ...CLOUD_IDS], 'the sandbox or a cloud', () =>
      launchSeveral(provider, false),
    ),
    'create-group': on(GROUP_CLOUDS, 'AWS or Google', () => launchSeveral(provider, true)),
    'browse-groups': on(GROUP_CLOUDS, 'AWS or Google', () => browseGroups(provider)),
    bake: on(BAKING_PROVIDERS, 'the sandbox or Google', () => askToBake(provider)),
    'export-terraform': on(CLOUD_IDS, 'a cloud', () => exportTerraform(provider)),
  };
}
