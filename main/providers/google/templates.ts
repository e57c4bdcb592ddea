// Instance templates. A global one of the project's is known by its name, and any other by its path.
import { z } from 'zod';
import { readMark } from '../../../app/cloud/mark.ts';
import { CloudError } from '../../cloud/errors.ts';
import type { GroupsApi, TemplateChanges } from '../../cloud/groups.ts';
import type { Rest } from '../../cloud/rest.ts';
import { NAME, list, operate, requireName } from './compute.ts';
import {
  MARK_LABEL,
  carriedBy,
  imagePath,
  insertTemplate,
  payloadMetadata,
  propertiesOf,
  toItems,
} from './request.ts';

const PATH = /^(projects\/[a-z\d][a-z\d.:-]*\/)?(?:global|regions\/[a-z\d-]+)\/instanceTemplates\/[a-z\d-]+$/;
const PAYLOAD_KEYS = new Set(['user-data', 'user-data-encoding', 'startup-script']);
const LOGIN_KEYS = new Set(['ssh-keys', 'enable-oslogin']);

const labels = z.record(z.string(), z.string()).optional();
// Loose, so that a copy keeps the settings that Firstboot knows nothing of.
const propertiesSchema = z.looseObject({
  labels,
  tags: z.object({ items: z.array(z.string()).default([]) }).prefault({}),
  metadata: z
    .object({ items: z.array(z.object({ key: z.string(), value: z.string().default('') })).default([]) })
    .prefault({}),
  disks: z
    .array(
      z.looseObject({ boot: z.boolean().optional(), initializeParams: z.looseObject({ labels }).optional() }),
    )
    .default([]),
});
type Properties = z.output<typeof propertiesSchema>;

export function templatesApi(
  rest: Rest,
  project: string,
): Pick<GroupsApi, 'listTemplates' | 'readTemplate' | 'createTemplate' | 'deriveTemplate'> {
  const createNamed = async (name: string, properties: object, signal: AbortSignal): Promise<string> => {
    requireName(name, 'a template');
    signal.throwIfAborted();
    await operate(rest, insertTemplate(project, { name, properties }), signal);
    return name;
  };
  return {
    listTemplates: async () => {
      const fields = 'items(name),nextPageToken';
      const all = await list(
        rest,
        `/projects/${project}/global/instanceTemplates`,
        z.object({ name: z.string() }),
        { fields },
      );
      return all.map(({ name }) => ({ id: name, label: name }));
    },
    readTemplate: async (_zone, id) => {
      const properties = await findProperties(rest, project, id);
      return properties && { id: templateIdOf(id, project), carried: carriedBy(properties) };
    },
    createTemplate: (name, order, signal) =>
      createNamed(name, propertiesOf(order, { publicKey: order.placement.publicKey }, project), signal),
    deriveTemplate: async (name, { id }, changes, signal) =>
      createNamed(
        name,
        withChanges(withoutLaunch(await requireProperties(rest, project, id)), changes),
        signal,
      ),
  };
}

export function templateIdOf(link: string, project: string): string {
  return link
    .replace(/^https:.*?\/projects\//, 'projects/')
    .replace(`projects/${project}/`, '')
    .replace(/^global\/instanceTemplates\//, '');
}

async function findProperties(rest: Rest, project: string, given: string): Promise<Properties | null> {
  const id = templateIdOf(given, project);
  const [path, owner] = PATH.exec(NAME.test(id) ? `global/instanceTemplates/${id}` : id) ?? [];
  if (!path) return null;
  const template = await rest.find(
    owner ? `/${path}` : `/projects/${project}/${path}`,
    z.object({ properties: propertiesSchema }),
  );
  return template?.properties ?? null;
}

export async function requireProperties(rest: Rest, project: string, id: string): Promise<Properties> {
  const properties = await findProperties(rest, project, id);
  if (properties) return properties;
  throw new CloudError('cloud-refused', `There is no instance template ${id} in ${project}.`, {
    isMissing: true,
  });
}

export function withChanges(properties: Properties, changes: TemplateChanges): Properties {
  const { image, size } = changes;
  const kept = properties.metadata.items.filter(({ key }) => !PAYLOAD_KEYS.has(key));
  return {
    ...properties,
    ...(size && { machineType: size.id }),
    metadata: { items: [...toItems(payloadMetadata(changes)), ...kept] },
    disks: properties.disks.map((disk) => {
      if (!image || !disk.boot) return disk;
      // A disk has one source.
      const initializeParams = {
        ...disk.initializeParams,
        sourceSnapshot: undefined,
        sourceImage: image.ref ?? imagePath(image.id),
      };
      return { ...disk, source: undefined, initializeParams };
    }),
  };
}

/** A sweep would take whatever has the mark. As a network tag, it is also what the launch's firewall rules aim at. */
function withoutLaunch(properties: Properties): Properties {
  const mark = readMark(properties.labels?.[MARK_LABEL]);
  if (!mark) return properties;
  const others = (all: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(all).filter(([key]) => key !== MARK_LABEL));
  return {
    ...properties,
    labels: others(properties.labels),
    tags: { items: properties.tags.items.filter((tag) => tag !== mark.text) },
    metadata: { items: properties.metadata.items.filter(({ key }) => !LOGIN_KEYS.has(key)) },
    disks: properties.disks.map(({ initializeParams: params, ...disk }) => ({
      ...disk,
      ...(params && { initializeParams: { ...params, labels: others(params.labels) } }),
    })),
  };
}
