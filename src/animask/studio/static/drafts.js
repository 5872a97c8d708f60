// What was typed and not yet sent. The server keeps it. This tab holds what has not reached the server yet.
import { soon } from "./dom.js";
import { ask } from "./server.js";

const UNSENT = "animask-unsent";
const KEEPALIVE_BYTES = 60_000;
let drafts = {};
let unsent = {};
let sending = Promise.resolve();

export function openDrafts(stored) {
  try {
    unsent = JSON.parse(sessionStorage.getItem(UNSENT)) ?? {};
  } catch {
    unsent = {};
  }
  drafts = { ...stored, ...unsent };
  flushSoon();
  addEventListener("pagehide", () => {
    const body = new Blob([JSON.stringify(unsent)]);
    if (body.size > 2 && body.size < KEEPALIVE_BYTES) ask("PUT", "drafts", body, { keepalive: true }).catch(() => {});
  });
}

export const draft = (key) => structuredClone(drafts[key] ?? null);

/** Null drops the draft. */
export function keep(key, value) {
  if (!value && !drafts[key]) return;
  drafts[key] = unsent[key] = structuredClone(value || null);
  remember();
  flushSoon();
}

function remember() {
  try {
    sessionStorage.setItem(UNSENT, JSON.stringify(unsent));
  } catch {
    // Too large for the tab, or storage is denied. The server gets it in a moment.
  }
}

async function flush() {
  const sent = { ...unsent };
  if (!Object.keys(sent).length) return;
  try {
    await ask("PUT", "drafts", sent);
  } catch {
    return; // They stay in this tab, and go with the next change.
  }
  for (const key of Object.keys(sent)) if (unsent[key] === sent[key]) delete unsent[key];
  remember();
}

const flushSoon = soon(() => (sending = sending.then(flush)));

/** The attributes that tie a text box to a draft. */
export function drafted(key, otherwise = "") {
  return { value: draft(key) ?? otherwise, oninput: (event) => keep(key, event.target.value) };
}
