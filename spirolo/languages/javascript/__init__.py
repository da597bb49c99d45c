"""JavaScript and TypeScript: Jest, Vitest, Playwright, Mocha, `node:test`, Testing Library."""
