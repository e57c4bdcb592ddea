import Anser from 'anser';
import { memo } from 'react';
import type { CSSProperties, ReactNode } from 'react';

// Control and direction characters could hide or reorder what is shown.
const UNPRINTABLE = /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu;
// A line may hold thousands of colour changes or matches, and each is an element.
const MOST_PIECES = 200;

/** A guest's line, with its colours. It only ever becomes text nodes. */
export const LogText = memo(function LogText({
  text,
  highlight,
}: {
  text: string;
  highlight: string;
}): ReactNode {
  if (!text.includes('\x1b')) return highlighted(text, highlight);
  const named = Anser.ansiToJson(text, { use_classes: true });
  if (named.length > MOST_PIECES) return highlighted(named.map(({ content }) => content).join(''), highlight);
  const exact = Anser.ansiToJson(text);
  return named.map(({ content, fg, bg, decorations }, index) => (
    <span
      key={index}
      className={decorations.map((name) => `ansi-${name}`).join(' ')}
      style={styleOf(fg, bg, exact[index])}
    >
      {highlighted(content, highlight)}
    </span>
  ));
});

/** The sixteen named colours follow the theme. */
function styleOf(fg: string, bg: string, exact: Anser.AnserJsonEntry | undefined): CSSProperties {
  const colour = (name: string, channels = ''): string =>
    `var(--${name.replace('bright-', '')}, rgb(${channels}))`;
  return {
    ...(fg && { color: colour(fg, exact?.fg) }),
    ...(bg && { background: `color-mix(in srgb, ${colour(bg, exact?.bg)} 30%, transparent)` }),
  };
}

function highlighted(raw: string, wanted: string): ReactNode {
  const text = raw.replace(UNPRINTABLE, '\ufffd');
  if (wanted === '') return text;
  const pieces = text.split(new RegExp(`(${wanted.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')})`, 'i'));
  if (pieces.length > MOST_PIECES) return text;
  return pieces.map((piece, index) => (index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece));
}
