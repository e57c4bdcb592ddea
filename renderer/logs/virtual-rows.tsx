import { useEffect, useLayoutEffect, useRef } from 'react';
import type { CSSProperties, ReactNode } from 'react';
import { useStore } from 'zustand';
import type { LogRow } from '../../app/contract/logs.ts';
import { useIsPresenting } from '../presenter/store.ts';
import type { LogStore } from './log-store.ts';

const ROW_HEIGHTS = { usual: 18, presenting: 24 };
// Browsers lay out nothing taller than about 2^24 device pixels. Past that, a pixel of scrolling covers more.
const TALLEST = 16_000_000 / devicePixelRatio;

interface Props {
  store: LogStore;
  label: string;
  renderRow: (row: LogRow) => ReactNode;
}

/** The rows stick to the viewport while an empty box behind them scrolls, so the log may have any length. */
export function VirtualRows({ store, label, renderRow }: Props): ReactNode {
  const { rowCount, top, visibleRows, loaded, firstLoaded } = useStore(store.state);
  const rowHeight = ROW_HEIGHTS[useIsPresenting() ? 'presenting' : 'usual'];
  const scroller = useRef<HTMLDivElement>(null);
  const lastScroll = useRef({ top: -1, pixels: 0 });
  const lastTop = Math.max(0, rowCount - visibleRows);

  useEffect(() => {
    const element = scroller.current as HTMLDivElement;
    const observer = new ResizeObserver(() => store.set({ visibleRows: element.clientHeight / rowHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [store, rowHeight]);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    if (top === lastScroll.current.top && rowCount * rowHeight <= TALLEST) return;
    const pixels = lastTop > 0 ? (top / lastTop) * (element.scrollHeight - element.clientHeight) : 0;
    if (Math.abs(pixels - lastScroll.current.pixels) >= 1) element.scrollTop = pixels;
    lastScroll.current = { top, pixels: element.scrollTop };
  }, [top, lastTop, rowCount, rowHeight]);

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLDivElement;
    // Setting the position above fires this event too.
    if (scrollTop === lastScroll.current.pixels) return;
    const range = scrollHeight - clientHeight;
    lastScroll.current = { top: range > 0 ? Math.min(1, scrollTop / range) * lastTop : 0, pixels: scrollTop };
    store.scrollTo(lastScroll.current.top, range - scrollTop < 2);
  };

  const first = Math.max(Math.floor(top), firstLoaded);
  const rows = loaded.slice(first - firstLoaded, Math.max(0, Math.ceil(top + visibleRows) - firstLoaded));
  return (
    <div
      ref={scroller}
      className="log fill scroll"
      role="log"
      aria-live="off"
      aria-label={label}
      tabIndex={0}
      style={{ '--row': `${rowHeight}px` } as CSSProperties}
      onScroll={onScroll}
    >
      <div className="log-extent" style={{ height: Math.min(TALLEST, rowCount * rowHeight) }}>
        <div className="log-window" style={{ height: Math.min(rowCount, visibleRows) * rowHeight }}>
          <div style={{ translate: `0 ${Math.round((first - top) * rowHeight)}px` }}>
            {rows.map(renderRow)}
          </div>
        </div>
      </div>
    </div>
  );
}
