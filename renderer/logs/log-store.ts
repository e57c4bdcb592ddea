import { createStore } from 'zustand';
import type { StoreApi } from 'zustand';
import type { Level, LogFilter, LogHit, LogRow, LogView, Search } from '../../app/contract/logs.ts';
import type { LogSource, Stage } from '../../app/contract/run-terms.ts';
import { api, messageOf } from '../connection/api.ts';
import { coalesced } from '../connection/pacing.ts';

/** What the user has chosen to see. */
export interface Choices {
  level: Level;
  stage: Stage | null;
  module: string | null;
  query: string;
  isRegex: boolean;
  onlyMatches: boolean;
  unfolded: number[];
  hidesRoutine: boolean;
}

export interface LogState extends Choices {
  /** Until it is, no rows does not mean that there are none. */
  isMeasured: boolean;
  rowCount: number;
  /** The rows that are in memory, from `firstLoaded` on. */
  loaded: LogRow[];
  firstLoaded: number;
  /** The row at the top of the view, with a fraction. */
  top: number;
  visibleRows: number;
  isFollowing: boolean;
  markedLine: number | null;
  hit: LogHit | 'none' | null;
  failure: string | null;
}

const OVERSCAN_ROWS = 60;
const NO_FILTER = { level: 'debug', stage: null, module: null, onlyMatches: false } as const;

/** One log on show. It holds only the rows near the view, and asks main for the others. */
export class LogStore {
  readonly state: StoreApi<LogState>;
  /** Loads what should be on show. */
  readonly refresh = coalesced(() => this.load().catch((error: unknown) => this.fail(error)));
  private upTo: number | undefined;
  private readonly id: string;
  private readonly source: LogSource;
  /** A line to bring into view at the next load, this many rows from the top. */
  private anchor: { line: number; offset: number } | null = null;
  private searching = new AbortController();

  constructor(id: string, source: LogSource) {
    this.id = id;
    this.source = source;
    this.state = createStore<LogState>(() => ({
      ...NO_FILTER,
      query: '',
      isRegex: false,
      unfolded: [],
      hidesRoutine: source === 'output',
      isMeasured: false,
      rowCount: 0,
      loaded: [],
      firstLoaded: 0,
      top: 0,
      visibleRows: 1,
      isFollowing: true,
      markedLine: null,
      hit: null,
      failure: null,
    }));
  }

  /** Call it when the log has grown or shrunk. `upTo` is the last line that a replay has reached. */
  resize(upTo: number | undefined): void {
    this.upTo = upTo;
    this.refresh();
  }

  view(overrides: Partial<LogFilter> = {}): LogView {
    const { level, stage, module, onlyMatches, unfolded, hidesRoutine } = this.state.getState();
    const search = this.search();
    // A search looks at what is folded away too, so all of that is on show while there is one.
    const filter = {
      level,
      stage,
      module,
      search: onlyMatches ? search : null,
      unfolded: search ? ('all' as const) : unfolded,
      hidesRoutine: hidesRoutine && !search,
    };
    return {
      id: this.id,
      source: this.source,
      upTo: this.upTo,
      filter: { ...filter, problemsOnly: false, ...overrides },
    };
  }

  choose(choices: Partial<Choices>): void {
    const { loaded, firstLoaded, top, isFollowing } = this.state.getState();
    const line = loaded[Math.floor(top) - firstLoaded]?.line;
    if (line && !isFollowing) this.anchor = { line, offset: 0 };
    this.searching.abort();
    this.state.setState({ ...choices, hit: null, failure: null });
    this.refresh();
  }

  scrollTo(top: number, isAtEnd: boolean): void {
    this.state.setState({ top, isFollowing: isAtEnd });
    const { firstLoaded, loaded, visibleRows, rowCount } = this.state.getState();
    const margin = OVERSCAN_ROWS / 2;
    const isCovered =
      Math.max(0, top - margin) >= firstLoaded &&
      Math.min(rowCount, top + visibleRows + margin) <= firstLoaded + loaded.length;
    if (!isCovered) this.refresh();
  }

  set(fields: Partial<Pick<LogState, 'isFollowing' | 'visibleRows'>>): void {
    this.state.setState(fields);
    this.refresh();
  }

  /** For a jump from elsewhere, which no filter may hide. */
  reveal(line: number): void {
    this.state.setState(NO_FILTER);
    this.mark(line);
  }

  /** From the marked line, or else from the start. */
  async find(what: 'match' | 'problem', direction: 'forward' | 'backward', fromStart = false): Promise<void> {
    this.searching.abort();
    const { signal } = (this.searching = new AbortController());
    const search = this.search();
    if (what === 'match' && !search) return;
    const view = this.view(what === 'match' ? { search } : { problemsOnly: true, unfolded: 'all' });
    const after = fromStart ? 0 : (this.state.getState().markedLine ?? 0);
    try {
      const hit = await api.logs.find({ ...view, after, direction }, { signal });
      this.state.setState({ hit: hit ?? 'none', failure: null });
      if (hit) this.mark(hit.line);
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
  }

  private search(): Search | null {
    const { query, isRegex } = this.state.getState();
    return query === '' ? null : { text: query, isRegex };
  }

  private mark(line: number): void {
    this.anchor = { line, offset: Math.floor(this.state.getState().visibleRows / 3) };
    this.state.setState({ markedLine: line, isFollowing: false });
    this.refresh();
  }

  private fail(error: unknown): void {
    this.state.setState({ failure: messageOf(error) });
  }

  private async load(): Promise<void> {
    const [view, anchor] = [this.view(), this.anchor];
    this.anchor = null;
    const { rows: rowCount, rowOf } = await api.logs.measure({ ...view, line: anchor?.line });
    const topNow = (): number => {
      const { top, visibleRows, isFollowing } = this.state.getState();
      const wanted = isFollowing ? rowCount : anchor ? rowOf - anchor.offset : top;
      return Math.max(0, Math.min(wanted, rowCount - visibleRows));
    };
    const firstLoaded = Math.max(0, Math.floor(topNow()) - OVERSCAN_ROWS);
    const count = Math.ceil(this.state.getState().visibleRows) + 2 * OVERSCAN_ROWS;
    const loaded = await api.logs.read({ ...view, row: firstLoaded, count });
    this.state.setState({ isMeasured: true, rowCount, loaded, firstLoaded, top: topNow() });
  }
}
