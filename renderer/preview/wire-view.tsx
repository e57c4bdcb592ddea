import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WireView as Wire } from '../../app/contract/preview.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { Button } from '../ui/button.tsx';
import { attempt, copyText } from '../ui/toasts.tsx';
import { previewRequest } from './store.ts';

export function WireView({ wire }: { wire: Wire }): ReactNode {
  const { text, isText, isCut, bytes, sha256, payload, extraFields } = wire;
  return (
    <div className="stack">
      <dl className="facts">
        <dt>SHA-256</dt>
        <dd className="hash clip" title={sha256} data-testid="wire-hash">
          {sha256}
        </dd>
        {payload.sha256 !== sha256 && (
          <>
            <dt>On the guest</dt>
            <dd className="hash clip" title={payload.sha256}>
              {payload.sha256}
            </dd>
          </>
        )}
        {Object.entries(extraFields).map(([name, value]) => (
          <div key={name}>
            <dt>Also send</dt>
            <dd className="mono">
              {name}={value}
            </dd>
          </div>
        ))}
      </dl>
      <div className="row">
        <h3 className="fill">
          {wire.field} · {formatBytes(bytes)}
          {!isText && ' · binary, shown as base64'}
          {isCut && ' · only the start is shown'}
        </h3>
        <Button icon={Copy} look="quiet" disabled={wire.refusal !== null} onClick={() => attempt(copyWire())}>
          Copy
        </Button>
      </div>
      <pre className="code-block wire" data-testid="wire">
        {text}
        {isCut && '…'}
      </pre>
    </div>
  );
}

async function copyWire(): Promise<void> {
  const { wire } = await api.preview(previewRequest('whole-wire'));
  if (wire) copyText(wire.text, wire.isText ? 'the wire value' : 'the wire value as base64');
}
