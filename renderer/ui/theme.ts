// For Monaco and xterm.js, which cannot read CSS variables themselves.

const darkScheme = matchMedia('(prefers-color-scheme: dark)');

export const MONO_FONT = getComputedStyle(document.documentElement).getPropertyValue('--mono');
export const MODIFIER_KEY = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+';

/** Calls `apply` now and at each change, until `signal` aborts. */
export function followScheme(apply: (isDark: boolean) => void, signal: AbortSignal): void {
  apply(darkScheme.matches);
  darkScheme.addEventListener('change', ({ matches }) => apply(matches), { signal });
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
