import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Project } from '../../app/contract/project.ts';
import { isTerraformJson, userDataFromTerraform } from '../../app/project/terraform.ts';
import { toText } from '../../app/userdata/bytes.ts';
import { markLayer } from '../../app/userdata/layers.ts';
import { MAX_BYTES } from '../../app/userdata/limits.ts';
import { displayName, readLimited } from './read-file.ts';

export const MANIFEST_NAME = 'firstboot.json';
// A plan describes far more than its user-data.
const MAX_TERRAFORM_BYTES = 8 * MAX_BYTES;

/** The manifest's path, if `path` is a project's folder or the manifest itself. */
export function manifestOf(path: string): string | null {
  if (basename(path) === MANIFEST_NAME) return path;
  return path !== '-' && statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? join(path, MANIFEST_NAME)
    : null;
}

/** What a FILE argument can be: a file, `-`, a project, or `plan.json#ADDRESS`. Parts are named by their paths. */
export async function readInput(argument: string): Promise<Project> {
  const manifest = manifestOf(argument);
  if (manifest) {
    // On demand, because a bare file does not need the schema library and should not wait for it.
    const { readProject } = await import('./project-folder.ts');
    const project = await readProject(manifest);
    return {
      ...project,
      files: project.files.map((file) => ({ ...file, name: join(manifest, '..', file.name) })),
      attachments: project.attachments.map((file) => ({ ...file, name: join(manifest, '..', file.name) })),
    };
  }
  const [, path = argument, address] = existsSync(argument) ? [] : (/^([^#]+)#(.+)$/.exec(argument) ?? []);
  const bytes = await readLimited(path, address ? MAX_TERRAFORM_BYTES : MAX_BYTES);
  return {
    files: [fromTerraformOrItself(displayName(path), bytes, address)],
    attachments: [],
    variables: {},
    checks: [],
  };
}

export function fromTerraformOrItself(
  name: string,
  bytes: Uint8Array,
  address?: string,
): { name: string; bytes: Uint8Array } {
  const text = toText(markLayer(bytes)?.inner ?? bytes);
  if (!address && !isTerraformJson(text)) return { name, bytes };
  const resource = userDataFromTerraform(text, name, address);
  return { name: `${name}#${resource.address}`, bytes: resource.bytes };
}

/** Several inputs as one user-data. `variables` override those of projects. */
export async function readInputs(
  paths: readonly string[],
  variables: Project['variables'],
): Promise<Project> {
  const inputs: Project[] = [];
  for (const path of paths) inputs.push(await readInput(path));
  const secrets = inputs.flatMap((input) => input.secrets ?? []);
  return {
    ...(secrets.length > 0 && { secrets }),
    files: inputs.flatMap(({ files }) => files),
    attachments: inputs.flatMap(({ attachments }) => attachments),
    variables: Object.assign(
      {},
      ...inputs.map((input) => input.variables),
      variables,
    ) as Project['variables'],
    checks: inputs.flatMap(({ checks }) => checks),
  };
}
