export type Severity = 'error' | 'warning' | 'info';

/** Replaces whole lines of the user's file. It applies only while those lines still read as `before`. */
export interface Fix {
  title: string;
  line: number;
  /** Without line ends. Empty to insert above `line`. */
  before: string[];
  after: string[];
}

export interface Finding {
  file: string;
  /** 1-based, in the user's own file. Null when the fault concerns the whole file. */
  line: number | null;
  severity: Severity;
  rule: string;
  /** What will happen on boot, and what to do about it. */
  message: string;
  fix?: Fix;
}
