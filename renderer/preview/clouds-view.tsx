import type { ReactNode } from 'react';
import type { Measure } from '../../app/contract/preview.ts';
import type { StepId } from '../../app/delivery/steps.ts';
import { info } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { ToneIcon } from '../ui/tone.tsx';
import { Meter, describeSize } from './meter.tsx';

const FORMS: Partial<Record<StepId, string>> = {
  multipart: 'MIME',
  gzip: 'gzip',
  'gzip-part': 'gzip part',
  base64: 'base64',
};

export function CloudsView({ clouds }: { clouds: Measure[] }): ReactNode {
  return (
    <table className="table clouds">
      <thead>
        <tr>
          <th>Provider</th>
          <th>Sent as</th>
          <th className="number" colSpan={2}>
            Size, as it counts
          </th>
        </tr>
      </thead>
      <tbody>
        {clouds.map((cloud) => {
          const { provider, refusal, steps } = cloud;
          const { label, limit } = info.carriers[provider];
          const status = refusal?.message ?? (limit === 'unknown' ? 'The limit is unknown' : 'Fits');
          return (
            <tr key={provider} title={status}>
              <td>
                <span className="row">
                  <ToneIcon tone={refusal ? 'bad' : limit === 'unknown' ? 'idle' : 'good'} label={status} />
                  <button type="button" className="link" onClick={() => useSettings.setState({ provider })}>
                    {label}
                  </button>
                </span>
              </td>
              <td>{steps.flatMap(({ id }) => FORMS[id] ?? []).join(' → ') || 'as it is'}</td>
              <td className="number">{describeSize(cloud)}</td>
              <td>
                <Meter {...cloud} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
