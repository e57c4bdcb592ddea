import { z } from 'zod';
import type { InstanceView } from '../../cloud/cloud.ts';
import { CloudError } from '../../cloud/errors.ts';
import type { Rest } from '../../cloud/rest.ts';
import { operate, requireName } from './compute.ts';

export const zonalSchema = z.object({
  name: z.string(),
  zone: z.string(),
  labels: z.record(z.string(), z.string()).default({}),
});
export const instanceSchema = zonalSchema.extend({
  status: z.string(),
  networkInterfaces: z
    .array(
      z.object({
        networkIP: z.string().optional(),
        accessConfigs: z.array(z.object({ natIP: z.string().optional() })).default([]),
      }),
    )
    .default([]),
});

export function viewOf(id: string, instance: z.output<typeof instanceSchema>): InstanceView {
  const [nic] = instance.networkInterfaces;
  return {
    id,
    state: instance.status,
    publicAddress: nic?.accessConfigs[0]?.natIP ?? null,
    privateAddress: nic?.networkIP ?? null,
  };
}

/** An image takes no labels from its disk, so it has no mark. */
export async function makeImage(
  rest: Rest,
  project: string,
  id: string,
  name: string,
  signal: AbortSignal,
): Promise<string> {
  requireName(name, 'an image');
  const [instance, images] = [`/projects/${project}/${id}`, `projects/${project}/global/images`];
  if (await rest.find(`/${images}/${name}`, z.unknown()))
    throw new CloudError('cloud-refused', `The image ${name} already exists.`, {
      advice: 'That name is taken. Choose another.',
    });
  const { disks } = await rest.get(
    instance,
    z.object({
      disks: z.array(z.object({ boot: z.boolean().default(false), source: z.string().optional() })),
    }),
  );
  signal.throwIfAborted();
  // The disk of a running instance may be half written.
  await operate(rest, { method: 'POST', url: rest.url(`${instance}/stop`) }, signal);
  signal.throwIfAborted();
  const body = { name, sourceDisk: disks.find(({ boot }) => boot)?.source };
  await operate(rest, { method: 'POST', url: rest.url(`/${images}`), body }, signal);
  return `${images}/${name}`;
}
