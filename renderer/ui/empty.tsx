// What a pane or a tab shows while it has nothing else to.
import { LoaderCircle } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export function Empty({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <p>{children}</p>
    </div>
  );
}

/** It shows only after a moment, so that a quick answer does not make it flash. */
export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="empty loading" role="status">
      <LoaderCircle className="spin" />
      <p>{children}</p>
    </div>
  );
}
