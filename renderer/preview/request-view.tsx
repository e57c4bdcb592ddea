import { CloudOff, Copy } from 'lucide-react';
import { useCallback } from 'react';
import type { ReactNode } from 'react';
import type { WireView } from '../../app/contract/preview.ts';
import { formOf, useClouds } from '../clouds/store.ts';
import { useAnswer } from '../clouds/use-answer.ts';
import { api, info } from '../connection/api.ts';
import { launchRequest } from '../launch/launch.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { copyText } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';

// A request may hold a quarter of a megabyte of user-data, which the Wire tab has.
const SHOWN_LENGTH = 2000;

export function RequestView({ wire }: { wire: WireView }): ReactNode {
  const hasPreset = useClouds(({ preset }) => preset !== null);
  const { label } = info.carriers[wire.provider];
  if (wire.provider === 'sandbox' || hasPreset) return <Request wire={wire} />;
  return (
    <Empty icon={CloudOff}>
      {formOf(wire.provider)
        ? `Set up a preset for ${label}, and its create request shows here.`
        : `Firstboot encodes for ${label}, and does not launch there. The Wire tab has the value for its field.`}
    </Empty>
  );
}

/** It is asked for again with each new preview, which follows both the document and the preset. */
function Request({ wire }: { wire: WireView }): ReactNode {
  const ask = useCallback(
    (signal: AbortSignal) => api.clouds.request(launchRequest(wire.provider), { signal }),
    [wire],
  );
  const { value, problem } = useAnswer(ask);
  if (problem) return <Notice tone="warning">{problem}</Notice>;
  if (!value) return <Loading>Building the request…</Loading>;
  const { method, url, headers = {}, body } = value.request;
  const head = [`${method} ${url}`, ...Object.entries(headers).map((header) => header.join(': '))];
  const shorten = (_key: string, field: unknown): unknown =>
    typeof field === 'string' && field.length > SHOWN_LENGTH
      ? `${field.slice(0, SHOWN_LENGTH)}… (${field.length} characters in all)`
      : field;
  return (
    <div className="stack">
      {value.warnings.map((warning) => (
        <Notice key={warning} tone="info">
          {warning}
        </Notice>
      ))}
      <div className="row">
        <small className="fill">Secrets are masked, and ids are stand-ins.</small>
        <Button
          icon={Copy}
          look="quiet"
          onClick={() => copyText(JSON.stringify(value.request, null, 2), 'the request')}
        >
          Copy
        </Button>
      </div>
      <pre className="code-block wire" data-testid="request">
        {[...head, '', JSON.stringify(body, shorten, 2)].join('\n')}
      </pre>
    </div>
  );
}
