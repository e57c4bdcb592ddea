// Usage: npx tsx scripts/generate-lint-docs.ts > docs/lint-rules.md && npx oxfmt docs/lint-rules.md
import { lintManual } from '../app/lint/manual.ts';

process.stdout.write(lintManual());
