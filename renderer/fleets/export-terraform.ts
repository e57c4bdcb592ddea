import { api } from '../connection/api.ts';
import { saveAsFile } from '../files/save-as-file.ts';
import { launchRequest } from '../launch/launch.ts';

export async function exportTerraform(provider: string): Promise<void> {
  await saveAsFile('Export as Terraform', 'main.tf', (path, overwrite) =>
    api.fleets.exportTerraform({ ...launchRequest(provider), path, overwrite }),
  );
}
