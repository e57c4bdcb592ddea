import type { ReactNode } from 'react';
import type { DoctorCheck } from '../../app/contract/views.ts';
import { useAnswer } from '../clouds/use-answer.ts';
import { api, info } from '../connection/api.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import { Notice } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';
import { ImageFile } from './image-file.tsx';

const TONES: Record<DoctorCheck['status'], Tone> = { ok: 'good', note: 'info', problem: 'bad' };

export async function showDoctor(): Promise<void> {
  await ask((close) => (
    <Dialog title="The sandbox" close={close}>
      <p>A local container with real systemd, cloud-init and sshd. It needs no account and costs nothing.</p>
      <Checks />
      <ImageFile />
      <h3>What a container cannot rehearse</h3>
      <ul>
        {info.sandbox.caveats.map((caveat) => (
          <li key={caveat}>{caveat}</li>
        ))}
      </ul>
    </Dialog>
  ));
}

function runChecks(): Promise<DoctorCheck[]> {
  return api.doctor();
}

function Checks(): ReactNode {
  const { value, problem } = useAnswer(runChecks);
  if (problem) return <Notice tone="bad">{problem}</Notice>;
  if (!value) return <Notice tone="busy">Checking this machine…</Notice>;
  return value.map(({ id, status, message, fix }) => (
    <Notice key={id} tone={TONES[status]}>
      {message}
      {fix && <pre className="code-block">{fix}</pre>}
    </Notice>
  ));
}
