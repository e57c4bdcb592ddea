import type { ReactNode } from 'react';
import { reload, useDisk } from '../document/disk.ts';
import type { DiskNews } from '../document/disk.ts';
import { baseName } from '../document/store.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import './files.css';
import { save } from './save.ts';

export function DiskBar(): ReactNode {
  const { news } = useDisk();
  if (!news) return null;
  const buttons = (
    <div className="row">
      {news.kind === 'changed' && <Button onClick={() => reload(news.document)}>Reload</Button>}
      {news.kind === 'deleted' && <Button onClick={() => attempt(save())}>Save it again</Button>}
      <Button onClick={() => useDisk.setState({ news: null })}>
        {news.kind === 'changed' ? 'Keep mine' : 'Dismiss'}
      </Button>
    </div>
  );
  return (
    <div className="disk-bar" data-testid="disk">
      <Notice tone="warning" action={buttons}>
        {describe(news)}
      </Notice>
    </div>
  );
}

function describe(news: DiskNews): string {
  if (news.kind === 'unreadable') return `What is on disk has changed, and cannot be loaded. ${news.message}`;
  const names = new Intl.ListFormat('en-GB').format(news.paths.map(baseName));
  return news.kind === 'changed'
    ? `Another program changed ${names}. Reloading replaces your unsaved changes.`
    : `Another program deleted or moved ${names}. The editor still has all of it.`;
}
