import { z } from 'zod';
import type { ProviderForm } from '../../../app/contract/views.ts';
import { FirstbootError } from '../../../app/errors.ts';
import type { Route } from '../../ssh/route.ts';
import type { Access, CreateRequest, InstanceStatus, Provider } from '../provider.ts';
import { ensureImage } from './build-image.ts';
import { applyFault } from './faults.ts';
import { IMAGES, findImage, imageTag } from './images.ts';
import { chosenPodman, podman, podmanHas, requireSuccess, tryPodman, ulimitFlags } from './podman.ts';
import { relayRoute } from './relay.ts';
import { SEED_FOLDER, seedArchive } from './seed.ts';

const RUN_LABEL = 'firstboot.run';
const LOOPBACK = '127.0.0.1';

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
  destroy,
  readConsole,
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
  const seed = await seedArchive(name, applyFault(encoded.wire, options.fault), publicKey);
  await podman([
    'create',
    `--name=${name}`,
    `--hostname=${name}`,
    `--label=${RUN_LABEL}=${runId}`,
    '--pull=never',
    '--tty',
    // The console log, which is read whole each time.
    '--log-driver=k8s-file',
    '--log-opt=max-size=16m',
    '--systemd=always',
    // A reboot ends the container, and looks no different from outside than a power-off.
    '--restart=always',
    // Podman would otherwise hand the guest the user's proxy settings, passwords included.
    '--http-proxy=false',
    options.offline ? '--network=none' : `--publish=${LOOPBACK}::22`,
    ...ulimitFlags(),
    imageTag(image),
    '/sbin/init',
  ]);
  await podman(['cp', '-', `${name}:${SEED_FOLDER}`], seed);
  await podman(['start', name]);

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

async function destroy(runId: string): Promise<void> {
  const name = containerName(runId);
  let complaint = '';
  // A guest that is rebooting can slip through one removal.
  for (let attempt = 0; attempt < 3; attempt += 1) {
    complaint = (await tryPodman(['rm', '--force', '--time=0', '--ignore', name])).stderr;
    if (!(await podmanHas('container', name))) return;
  }
  throw new FirstbootError('provider', 'destroy-failed', `Podman did not remove ${name}: ${complaint}`);
}

async function readConsole(runId: string): Promise<Uint8Array> {
  const args = ['logs', containerName(runId)];
  return requireSuccess(args, await tryPodman(args));
}
