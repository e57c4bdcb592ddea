import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WireView as Wire } from '../../app/contract/preview.ts';
import { info } from '../connection/api.ts';
import { LaunchBar, LaunchFlags } from '../launch/launch-bar.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Notice } from '../ui/tone.tsx';
import { CloudsView } from './clouds-view.tsx';
import { GuestView } from './guest-view.tsx';
import { Meter, describeSize } from './meter.tsx';
import { RequestView } from './request-view.tsx';
import { StepChain } from './step-chain.tsx';
import { usePreview } from './store.ts';
import { WireView } from './wire-view.tsx';

const VIEWS = [
  { id: 'wire', title: 'Wire' },
  { id: 'request', title: 'Request' },
  { id: 'guest', title: 'Guest sees' },
  { id: 'clouds', title: 'All clouds' },
] as const;

export function PreviewPane(): ReactNode {
  return (
    <section className="pane contained preview" aria-label="Preview">
      <LaunchBar />
      <Preview />
    </section>
  );
}

/** Apart from the launch bar, because it is drawn again at each keystroke. */
function Preview(): ReactNode {
  const { view, preview } = usePreview();
  const { wire, guest, clouds, failure } = preview;
  return (
    <>
      <div className="stack encoding">
        {wire && <Encoding wire={wire} />}
        {failure && <Notice tone="bad">{failure}</Notice>}
      </div>
      <div className="bar">
        <Tabs
          label="Preview"
          tabs={[...VIEWS]}
          selected={view}
          onSelect={(id) => usePreview.setState({ view: id })}
        />
      </div>
      <div
        className="fill scroll padded"
        role="tabpanel"
        aria-label={VIEWS.find(({ id }) => id === view)?.title}
        tabIndex={0}
      >
        {failure && <Empty icon={Ban}>Nothing can be sent until that is mended.</Empty>}
        {!failure && !wire && <Loading>Encoding…</Loading>}
        {view === 'wire' && wire && <WireView wire={wire} />}
        {view === 'request' && wire && <RequestView wire={wire} />}
        {view === 'guest' && guest && <GuestView guest={guest} />}
        {view === 'clouds' && clouds && <CloudsView clouds={clouds} />}
      </div>
    </>
  );
}

function Encoding({ wire }: { wire: Wire }): ReactNode {
  const { limit, sends } = info.carriers[wire.provider];
  const countsBeforeBase64 = typeof limit === 'object' && limit.counts === 'payload' && sends === 'base64';
  return (
    <>
      <StepChain label="Steps from source to wire" steps={wire.steps} destination={wire.field} />
      <div className="row measure">
        <Meter {...wire} />
        <span className="muted size" data-testid="size">
          {describeSize(wire)}
          {countsBeforeBase64 && ', counted before base64'}
        </span>
        <LaunchFlags />
      </div>
      {wire.refusal && <Notice tone="bad">{wire.refusal.message}</Notice>}
    </>
  );
}
