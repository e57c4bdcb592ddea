import type { ReactNode } from 'react';
import type { RunView } from '../../app/contract/views.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import type { Hop } from '../../app/run/custody.ts';
import { attempt } from '../ui/toasts.tsx';
import { ToneIcon } from '../ui/tone.tsx';
import { openUserData } from './cause-places.ts';

const HOPS = { editor: 'Editor', request: 'Request', provider: "Provider's copy", guest: 'Guest' };
const TONES = { verified: 'good', unverified: 'idle', missing: 'bad', altered: 'bad' } as const;

/** What each station on the way held. */
export function Custody({ run: { id, custody, delivery, login, host } }: { run: RunView }): ReactNode {
  const script = custody['startup-script'];
  const held = delivery?.held;
  // Nothing was expected of a guest that is only watched, so there is only its own copy.
  const alone: Hop[] =
    held && script.length === 0 ? [{ hop: 'guest', status: delivery.status, ...held }] : [];
  const userData = custody['user-data'].length > 0 ? custody['user-data'] : alone;
  return (
    <>
      {(userData.length > 0 || script.length === 0) && (
        <>
          <h3>Delivery</h3>
          <p>{delivery?.message ?? "The guest's copy has not been read."}</p>
          <Chain label="Chain of custody" hops={userData} runId={id} />
        </>
      )}
      {script.length > 0 && (
        <>
          <h3>Startup script</h3>
          <Chain label="Chain of custody of the startup script" hops={script} />
        </>
      )}
      {login && (
        <dl className="facts">
          <dt>Login</dt>
          <dd>
            {login.user} at {host}
            <div className="mono muted">{login.hostKey}</div>
          </dd>
        </dl>
      )}
    </>
  );
}

function Chain({ label, hops, runId }: { label: string; hops: Hop[]; runId?: string }): ReactNode {
  return (
    <ol className="custody" aria-label={label}>
      {hops.map(({ hop, status, bytes, sha256 }) => (
        <li key={hop}>
          <ToneIcon tone={TONES[status]} label={status} />
          <span>{HOPS[hop]}</span>
          <span className="size">{bytes === null ? 'not read' : formatBytes(bytes)}</span>
          <span className="hash clip muted" title={sha256 ?? undefined}>
            {Boolean(bytes) && sha256}
          </span>
          {runId && bytes && (hop === 'editor' || hop === 'guest') ? (
            <button
              type="button"
              className="link"
              aria-label="Open in the editor"
              onClick={() => attempt(openUserData(runId, hop === 'guest'))}
            >
              Open
            </button>
          ) : (
            <span />
          )}
        </li>
      ))}
    </ol>
  );
}
