import { createRoot } from 'react-dom/client';
import './ui/tokens.css';
import './ui/controls.css';

const root = createRoot(document.getElementById('root') as HTMLElement);
try {
  // Loading it asks main for its first answers, which is what can fail here.
  const { App, startApp } = await import('./shell/app.tsx');
  await startApp();
  root.render(<App />);
} catch (error) {
  root.render(<p className="empty">Firstboot could not start: {String(error)}</p>);
}
