import which from 'which';
import { z } from 'zod';
import type { DoctorCheck } from '../../../app/contract/views.ts';
import { installLine } from '../../system/packages.mjs';
import { canBootstrap } from './build-image.ts';
import { IMAGES, imageTag } from './images.ts';
import type { SandboxImage } from './images.ts';
import { isRemote, podmanHas, tryPodman } from './podman.ts';

const OLDEST_MAJOR_VERSION = 4;

const helperSchema = z.object({ executable: z.string() }).optional();
const infoSchema = z.object({
  version: z.object({ Version: z.string() }),
  host: z.object({
    arch: z.string(),
    cgroupVersion: z.string(),
    security: z.object({ rootless: z.boolean() }),
    idMappings: z.object({ uidmap: z.array(z.unknown()).nullable() }),
    slirp4netns: helperSchema,
    pasta: helperSchema,
  }),
});
type PodmanInfo = z.output<typeof infoSchema>;

export async function examineSandbox(): Promise<DoctorCheck[]> {
  if (!which.sync('podman', { nothrow: true })) {
    return [
      problem(
        'podman',
        'Podman is not installed. The editor and the preview work without it.',
        installLine('podman'),
      ),
    ];
  }
  const { exitCode, stdout, stderr } = await tryPodman(['info', '--format=json']);
  if (exitCode !== 0) {
    const fix = isRemote()
      ? 'podman machine start (the first time: podman machine init --now)'
      : 'podman system migrate';
    return [problem('podman', `Podman is installed but does not answer: ${stderr.split('\n').at(-1)}`, fix)];
  }
  const info = infoSchema.parse(JSON.parse(Buffer.from(stdout).toString()));
  return [...judgePodman(info), ...(await Promise.all(IMAGES.map(examineImage)))];
}

function judgePodman({ version, host }: PodmanInfo): DoctorCheck[] {
  const description = `Podman ${version.Version}, ${host.security.rootless ? 'rootless' : 'rootful'}, ${host.arch}, cgroups ${host.cgroupVersion}`;
  const checks = [
    Number.parseInt(version.Version) < OLDEST_MAJOR_VERSION
      ? problem(
          'podman',
          `${description}. The sandbox needs version ${OLDEST_MAJOR_VERSION} or later.`,
          'see https://podman.io/docs/installation',
        )
      : { id: 'podman', status: 'ok' as const, message: description, fix: null },
  ];
  if (!host.security.rootless) return checks;

  if (host.cgroupVersion !== 'v2') {
    checks.push(
      problem(
        'cgroups',
        'Rootless Podman can run systemd only on cgroups v2.',
        'boot with systemd.unified_cgroup_hierarchy=1',
      ),
    );
  }
  if ((host.idMappings.uidmap?.length ?? 0) < 2) {
    checks.push(
      problem(
        'subordinate-ids',
        'Your account has no subordinate ids, so a guest cannot have users.',
        'sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER && podman system migrate',
      ),
    );
  }
  if (!host.slirp4netns?.executable && !host.pasta?.executable) {
    checks.push(
      problem(
        'network',
        'Neither pasta nor slirp4netns is installed, so only --offline guests start.',
        'install the passt or slirp4netns package',
      ),
    );
  }
  return checks;
}

async function examineImage(image: SandboxImage): Promise<DoctorCheck> {
  const id = `image-${image.id}`;
  if (await podmanHas('image', imageTag(image)))
    return { id, status: 'ok', message: `${image.label} image is built`, fix: null };
  const how = canBootstrap(image) ? 'with mmdebstrap' : `from the official ${image.official} image`;
  return {
    id,
    status: 'note',
    message: `${image.label} image will be built at its first launch, ${how}`,
    fix: null,
  };
}

function problem(id: string, message: string, fix: string): DoctorCheck {
  return { id, status: 'problem', message, fix };
}
