import { useState } from 'react';
import type { ReactNode } from 'react';
import type { Stray, Swept } from '../../app/contract/clouds.ts';
import { formatTimeLeft, plural } from '../../app/contract/wording.ts';
import { api, info } from '../connection/api.ts';
import { useNow } from '../runs/use-now.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check } from '../ui/fields.tsx';
import { toast } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import './clouds.css';
import { useAnswer } from './use-answer.ts';

export async function showSweep(): Promise<void> {
  await ask((close) => <SweepDialog close={close} />);
}

function findStrays(): Promise<Swept> {
  return api.clouds.strays();
}

function SweepDialog({ close }: { close: Close<never> }): ReactNode {
  const { value, problem } = useAnswer(findStrays);
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [gone, setGone] = useState<string[]>([]);
  const [current, setCurrent] = useState<Stray | null>(null);
  // What is ticked must not change by itself between the look and the click.
  const [openedAt] = useState(Date.now);
  const now = useNow(1000);
  const { searched = [], problems = [] } = value ?? {};
  const strays = value?.strays.filter(({ mark }) => !gone.includes(mark)) ?? [];
  const isTicked = ({ mark, expiresAt }: Stray): boolean =>
    ticks[mark] ?? (expiresAt !== null && Date.parse(expiresAt) <= openedAt);
  const doomed = strays.filter(isTicked);

  const destroy = async (): Promise<void> => {
    for (const stray of doomed) {
      setCurrent(stray);
      for (const reason of await api.clouds.destroyStray(stray).finally(() => setCurrent(null)))
        toast('bad', reason);
      setGone((before) => [...before, stray.mark]);
    }
  };
  const label = `Destroy ${plural(doomed.flatMap(({ resources }) => resources).length, 'resource')}`;
  return (
    <Dialog
      title="Sweep"
      isWide
      close={close}
      {...(strays.length > 0 && {
        submit: { label, run: destroy, destroys: true, isDisabled: doomed.length === 0 },
      })}
    >
      <p className="muted">
        All that carries a Firstboot tag, whichever machine launched it. What has expired is ticked.
      </p>
      {!value && !problem && <Notice tone="busy">Looking through every account and region…</Notice>}
      {value && strays.length === 0 && (
        <Notice tone={searched.length > 0 ? 'good' : 'info'}>
          {searched.length > 0
            ? `Nothing of Firstboot's is in ${searched.join(', ')}.`
            : 'There is no account to look through.'}
        </Notice>
      )}
      <ul className="rows" aria-label="Found">
        {strays.map((stray) => (
          <li key={stray.mark}>
            <Check
              label={[
                stray.id,
                info.carriers[stray.provider].label,
                stray.account,
                stray.region,
                formatTimeLeft(stray.expiresAt, now),
              ]
                .filter(Boolean)
                .join(' · ')}
              hint={stray.resources.map(({ kind, id }) => `${kind} ${id}`).join('\n')}
              value={isTicked(stray)}
              onChange={(tick) => setTicks({ ...ticks, [stray.mark]: tick })}
            />
          </li>
        ))}
      </ul>
      {current && <Notice tone="busy">Destroying {current.id}, and waiting until it is gone…</Notice>}
      {[...problems, ...(problem ? [problem] : [])].map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
    </Dialog>
  );
}
