// Runs every `*.test.js` here in one process, so that they share one browser.

import { readdirSync } from "node:fs";

const names = readdirSync(import.meta.dirname).filter(name => name.endsWith(".test.js"));
await Promise.all(names.map(name => import(`./${name}`)));
