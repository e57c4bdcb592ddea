// The chosen theme, also for Monaco and xterm.js, which cannot read CSS variables themselves.
import { usePreferences } from '../connection/preferences.ts';

const darkScheme = matchMedia('(prefers-color-scheme: dark)');

export const MONO_FONT = getComputedStyle(document.documentElement).getPropertyValue('--mono');
export const IS_MAC = navigator.userAgent.includes('Mac');
export const MODIFIER_KEY = IS_MAC ? '⌘' : 'Ctrl+';

// Subscribed as this loads, so that the page has its new colours before anyone else asks for them.
markPage();
usePreferences.subscribe(markPage);

function markPage(): void {
  document.documentElement.dataset['theme'] = usePreferences.getState().theme;
}

/** Calls `apply` now and at each change, until `signal` aborts. */
export function followScheme(apply: (isDark: boolean) => void, signal: AbortSignal): void {
  const update = (): void => {
    const { theme } = usePreferences.getState();
    apply(theme === 'system' ? darkScheme.matches : theme === 'dark');
  };
  update();
  darkScheme.addEventListener('change', update, { signal });
  const unsubscribe = usePreferences.subscribe((now, before) => now.theme !== before.theme && update());
  signal.addEventListener('abort', unsubscribe);
}

/** A colour of `tokens.css` in the current scheme, as #rrggbb. */
export function tokenColour(name: string): string {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.color = `var(--${name})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return `#${channels
    .slice(0, 3)
    .map((channel) => Number(channel).toString(16).padStart(2, '0'))
    .join('')}`;
}
