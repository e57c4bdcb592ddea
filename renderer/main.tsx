import './ui/tokens.css';
import './ui/controls.css';

const container = document.getElementById('root') as HTMLElement;
try {
  // The connection is small and loads first, so main answers it while Monaco is still being parsed.
  const [, { startApp }] = await Promise.all([import('./connection/api.ts'), import('./shell/app.tsx')]);
  await startApp(container);
} catch (error) {
  const message = container.appendChild(document.createElement('p'));
  message.className = 'empty';
  message.textContent = `Firstboot could not start: ${String(error)}`;
}
