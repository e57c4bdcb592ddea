import { inGuest, launch, test } from '../support/guest.ts';
import { median, report, timed } from './measure.ts';
import { cloudConfig } from './samples.ts';

const ROUNDS = 15;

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
