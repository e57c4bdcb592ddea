import { checkUserData } from '../../app/project/check.ts';
import { encode } from '../../app/delivery/encode.ts';
import { inGuest, launch, test } from '../support/guest.ts';
import { median, percentile, report, timed } from './measure.ts';

const ROUNDS = 15;

/** Half written files and half commands, so that both the YAML and the shell rules have work. */
function cloudConfig(size: number): string {
  let files = '';
  let commands = '';
  for (let index = 0; files.length + commands.length < size; index += 1) {
    files += `  - path: /opt/app/job-${index}.sh
    permissions: '0755'
    content: |
      #!/bin/bash
      set -eu
      folder=/srv/app/${index}
      if [ ! -d "$folder" ]; then mkdir -p "$folder"; fi
`;
    commands += `  - /opt/app/job-${index}.sh
  - [chown, -R, www-data, /srv/app/${index}]
  - curl -fsS http://127.0.0.1/${index} | tee -a /var/log/jobs.log || echo "job ${index} is late"
`;
  }
  return `#cloud-config\npackages: [curl]\nwrite_files:\n${files}runcmd:\n${commands}`;
}

test('check against the official validator', async ({ desk, expect }) => {
  const path = desk.write('web.yaml', cloudConfig(2048));
  const { json } = await launch(
    desk,
    `#cloud-config\nwrite_files:\n- path: /web.yaml\n  encoding: b64\n  content: ${btoa(cloudConfig(2048))}\n`,
  );
  // Timed inside the guest, so that Podman's own start does not count against the validator.
  const validate =
    'start=$(date +%s%N) && cloud-init schema -c /web.yaml >/dev/null && echo $(($(date +%s%N) - start))';
  // Where this is set, Node parses a certificate bundle before it runs any program.
  const env = { NODE_EXTRA_CA_CERTS: undefined };
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    theirs.push(Number(await inGuest(json.id, validate)) / 1e6);
    ours.push(await timed(async () => expect((await desk.run(['check', path], { env })).exitCode).toBe(0)));
  }
  const detail = `${median(ours).toFixed(0)} ms against ${median(theirs).toFixed(0)} ms`;
  report('firstboot check / cloud-init schema', median(ours) / median(theirs), '×', 0.5, detail);
});

test('lint and encode in a warm process', async ({ expect }) => {
  const measure = async (size: number): Promise<number[]> => {
    const userData = { files: [{ name: 'web.yaml', bytes: Buffer.from(cloudConfig(size)) }] };
    expect(await checkUserData(userData, 'debian', 'aws')).toEqual([]);
    const samples: number[] = [];
    for (let round = 0; round < 80; round += 1)
      samples.push(
        await timed(() => Promise.all([checkUserData(userData, 'debian', 'aws'), encode(userData, 'aws')])),
      );
    return samples.slice(20);
  };
  const small = await measure(16 * 1024);
  const large = await measure(160 * 1024);
  report(
    'lint and encode, 16 KB, median',
    median(small),
    ' ms',
    15,
    `p95 ${percentile(small, 0.95).toFixed(1)} ms`,
  );
  report(
    'lint and encode, 160 KB / 16 KB',
    median(large) / median(small),
    '×',
    12,
    `${median(large).toFixed(0)} ms`,
  );
});
