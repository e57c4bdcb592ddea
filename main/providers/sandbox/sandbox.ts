import { z } from 'zod';
import type { ProviderForm } from '../../../app/contract/views.ts';
import type { Route } from '../../ssh/route.ts';
import type { Access, CreateRequest, InstanceStatus, Provider } from '../provider.ts';
import { ensureImage } from './build-image.ts';
import { applyFault } from './faults.ts';
import { LOOPBACK, RUN_LABEL, createGuest, readGuestConsole, removeGuest } from './guest.ts';
import { IMAGES, findImage } from './images.ts';
import { chosenPodman, podman } from './podman.ts';
import { relayRoute } from './relay.ts';

export const SANDBOX_CAVEATS = [
  'Disks: there is nothing to partition, format, mount or swap to.',
  "Kernel: it is the host's, so modules, sysctl settings and firewall rules cannot be changed.",
  'Host name: hostname and fqdn have no effect.',
  'Nested Docker or Podman installs, but cannot start containers.',
  'Power: a guest that powers off starts again, as if it had rebooted.',
];

const containerListSchema = z.array(
  z.object({ State: z.string(), Labels: z.record(z.string(), z.string()) }),
);

export const sandbox: Provider = {
  id: 'sandbox',
  describe,
  scope: chosenPodman,
  resolveImage: findImage,
  prepare: (options, onProgress, signal) => ensureImage(findImage(options.image), onProgress, signal),
  create,
  routeTo,
  inspect: async (runId) => (await listContainers(`${RUN_LABEL}=${runId}`))[0] ?? null,
  list: () => listContainers(RUN_LABEL),
  destroy: (runId) => removeGuest(containerName(runId)),
  readConsole: (runId) => readGuestConsole(containerName(runId)),
};

function describe(): ProviderForm {
  return {
    id: 'sandbox',
    images: IMAGES.map(({ id, label, family }) => ({ id, label, family })),
    caveats: SANDBOX_CAVEATS,
  };
}

function containerName(runId: string): string {
  return `firstboot-${runId}`;
}

async function create({ runId, options, encoded, publicKey }: CreateRequest): Promise<Access> {
  const image = findImage(options.image);
  const name = containerName(runId);
  const userData = applyFault(encoded.wire, options.fault);
  await createGuest({ name, runId, image, userData, publicKey, offline: options.offline });
  const user = options.user ?? image.user;
  return { host: options.offline ? name : await podman(['port', name, '22']), user };
}

/** The host is a published address, or the container's name if the guest is offline. */
function routeTo(host: string): Route {
  const port = /:(\d+)$/.exec(host)?.[1];
  return port ? { kind: 'tcp', host: LOOPBACK, port: Number(port) } : relayRoute(host);
}

async function listContainers(label: string): Promise<InstanceStatus[]> {
  const output = await podman(['ps', '--all', `--filter=label=${label}`, '--format=json']);
  return containerListSchema
    .parse(JSON.parse(output))
    .map(({ State, Labels }) => ({ runId: Labels[RUN_LABEL] ?? '', state: State }));
}
