// Where the keyboard's focus goes.
import type { KeyboardEvent as ReactKeyboardEvent } from 'react';

export const PANE_KEY = 'F6';

const PANES = 'aside.pane, section.pane';

/** Tab indents in the editor and completes in a shell, so another key has to lead out of them. */
export function listenForPaneKey(): void {
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== PANE_KEY || document.querySelector(':modal')) return;
    event.preventDefault();
    event.stopPropagation();
    const panes = [...document.querySelectorAll<HTMLElement>(PANES)].filter(
      (pane) => !pane.closest('[inert]'),
    );
    const from = panes.findIndex((pane) => pane.contains(document.activeElement));
    const pane = panes.at(event.shiftKey ? Math.max(from, 0) - 1 : (from + 1) % panes.length);
    if (pane) focusPane(pane);
  };
  window.addEventListener('keydown', onKey, { capture: true });
}

/** The pane itself, so that its name is read out and Tab goes on from its start. */
function focusPane(pane: HTMLElement): void {
  // Only for now, or a click on any text in it would give it the focus.
  pane.tabIndex = -1;
  pane.addEventListener('blur', () => pane.removeAttribute('tabindex'), { once: true });
  pane.focus();
}

/** A ref for a pane whose controls come and go. It takes the focus from one that goes. */
export function catchLostFocus(pane: HTMLElement | null): (() => void) | undefined {
  if (!pane) return undefined;
  const owner = new AbortController();
  let last: Element | null = null;
  document.addEventListener(
    'focusin',
    ({ target }) => (last = pane.contains(target as Element) ? (target as Element) : null),
    owner,
  );
  const observer = new MutationObserver(() => {
    if (last && !last.isConnected && document.activeElement === document.body) focusPane(pane);
  });
  observer.observe(pane, { childList: true, subtree: true });
  return () => {
    owner.abort();
    observer.disconnect();
  };
}

/** A ref for a box of text that may scroll. It is a tab stop for as long as it does. */
export function tabStopIfScrolling(box: HTMLElement | null): (() => void) | undefined {
  if (!box) return undefined;
  const update = (): void => {
    if (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    else box.removeAttribute('tabindex');
  };
  const [sizes, contents] = [new ResizeObserver(update), new MutationObserver(update)];
  sizes.observe(box, { box: 'border-box' });
  contents.observe(box, { childList: true, characterData: true, subtree: true });
  return () => {
    sizes.disconnect();
    contents.disconnect();
  };
}

/** Moves among a button and its siblings with the two arrow keys, Home and End. Gives the index that it moved to. */
export function moveAmongButtons(
  event: ReactKeyboardEvent<HTMLButtonElement>,
  [back, forward]: [string, string],
): number | null {
  const { key, currentTarget } = event;
  const buttons = [
    ...(currentTarget.parentElement?.querySelectorAll<HTMLElement>(':scope > :enabled') ?? []),
  ];
  const from = buttons.indexOf(currentTarget);
  const wanted = { [back]: from - 1, [forward]: from + 1, Home: 0, End: -1 }[key];
  if (wanted === undefined) return null;
  event.preventDefault();
  const index = (wanted + buttons.length) % buttons.length;
  buttons[index]?.focus();
  return index;
}
