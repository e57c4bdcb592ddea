// What each cloud supplies. Its blocks may use the variables and locals that terraform.ts declares for all.
import type { Placement } from '../../contract/clouds.ts';
import { block } from './hcl.ts';
import type { Line } from './hcl.ts';

export interface Wish {
  placement: Placement;
  size: string;
  image: string;
  /** Expressions for the payload. `text` is null if no HCL string can hold it. */
  userData: { text: string | null; base64: string } | null;
  hasStartupScript: boolean;
}

export interface Resources {
  /** The address of the instance's resource. */
  instance: string;
  /** The expression for the address at which to log in. */
  host: string;
  /** What must exist before a login can work, and is not something that the instance refers to. */
  firewalls: string[];
  blocks: Line[];
}

export interface TerraformCloud {
  provider: { name: string; source: string; version: string };
  defaults: { region: string; size: string; image: string };
  /** Its attribute takes text, so that what HCL cannot hold must be compressed first. */
  needsText: boolean;
  /** Undefined if the image does not tell. */
  userOf(image: string): string | undefined;
  resources(wish: Wish): Resources;
}

// Providers differ in what a change does: Google's would edit the metadata, and nothing would run again.
export const REPLACE = 'replace_triggered_by = [terraform_data.user_data]';
export const LIFECYCLE = block('lifecycle', REPLACE);

export function withOwn(ours: string, securityGroups: string[]): string {
  return securityGroups.length > 0 ? `concat([${ours}], var.security_groups)` : `[${ours}]`;
}
