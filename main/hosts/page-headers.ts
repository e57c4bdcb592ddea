const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "worker-src 'self'",
  // Monaco and xterm.js write style elements.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

/** Sent with every file of the renderer, by both hosts. `socket` is the one address that the page may connect to. */
export function pageHeaders(socket?: string): Record<string, string> {
  return {
    'Content-Security-Policy': [...POLICY, ...(socket ? [`connect-src ${socket}`] : [])].join('; '),
    // The web host's token is in the page's address.
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Resource-Policy': 'same-origin',
  };
}
