// The world at the freeze, and each character's card, to read and to correct.
import { cardEditor, dropBlanks, markMistakes } from "../card.js";
import { choice, field, fill, h, heading, menu, mishaps, notes, writing } from "../dom.js";
import { draft, keep } from "../drafts.js";
import { merged } from "../merging.js";

const STAGE = [
  ["situation", "The situation", "How things stand. Those who are there read it."],
  ["tension", "The tension", "What must be settled for the story to end. No actor reads it."],
  ["description", "The setting", "Free of plot. Every actor reads it."],
];

/** Edits of `base`, carried over to the world as it is now, and the saved lines that they would replace. */
function carried({ base, ...edits }, now) {
  const clashes = [];
  const cast = (one) => JSON.stringify(one.cast.map((card) => card.name));
  // Another freeze has another cast. The server refuses such edits by their version.
  if (!base || cast(base) !== cast(now)) return { edits, base, clashes };
  return { edits: structuredClone(merged(base, edits, now, (saved) => clashes.push(saved))), base: now, clashes };
}

const clash = (saved) => `A line that you changed was also changed elsewhere${saved ? `, to “${saved.text ?? saved}”` : ""}. Saving puts yours in its place.`;

export async function cards(page) {
  const world = await page.ask("GET", `cards?story=${encodeURIComponent(page.query.story ?? "")}`);
  const { editable } = world;
  const key = page.draftKey("cards");
  const { edits, base, clashes } = carried((editable && draft(key)) || { ...world.edits, base: world.edits }, world.edits);
  const problem = mishaps();
  const [tabs, shown, state] = [h("div"), h("div"), h("p", { role: "status" })];
  const dirty = () => JSON.stringify(edits) !== JSON.stringify(world.edits);
  let mistakes = {};
  let who = Math.max(0, edits.cast.findIndex((card) => card.name === page.query.who));

  function changed() {
    keep(key, dirty() && { ...edits, base });
    fill(state, dirty() ? "You have unsaved changes." : world.edited ? "✓ Your changes are saved." : "Click any line to change it.");
    save.hidden = discard.hidden = !dirty();
    next.hidden = dirty();
  }

  function drawCard() {
    fill(shown, cardEditor(edits.cast[who], { world, path: `cast[${who + 1}]`, changed, editable }));
    markMistakes(node, mistakes);
  }

  function drawTabs() {
    const wrong = (index) => Object.keys(mistakes).some((where) => where.startsWith(`cast[${index + 1}]`));
    const names = edits.cast.map((card, index) => [index, wrong(index) ? `${card.name} ✕` : card.name]);
    fill(tabs, choice("Character", names, who, (index) => {
      page.note({ who: edits.cast[(who = index)].name });
      drawCard();
    }));
  }

  async function saveEdits() {
    edits.cast.forEach(dropBlanks);
    const latest = carried({ ...edits, base }, (await page.ask("GET", "cards")).edits);
    if (latest.clashes.length) return page.refresh(changed());
    try {
      await page.ask("PUT", "cards", latest.edits);
    } catch (error) {
      mistakes = error.where ?? {};
      const first = Object.keys(mistakes).map((where) => /^cast\[(\d+)\]/.exec(where)).find(Boolean);
      if (first) who = first[1] - 1;
      drawTabs();
      drawCard();
      node.querySelector(".mistake")?.parentElement.querySelector(".writing")?.focus();
      const elsewhere = markMistakes(node, mistakes).filter(([where]) => !where.startsWith("cast["));
      error.message = [error.message, ...elsewhere.map((pair) => pair.join(": "))].join("\n");
      throw error;
    }
    keep(key, null);
    await page.refresh();
  }

  const save = h("button.primary", { onclick: problem.attempt(saveEdits) }, "Save the cards");
  const discard = h("button", { onclick: () => page.refresh(keep(key, null)) }, "Discard");
  const next = h("a.button.primary", { href: page.link("run", { settings: 1 }) }, "Next: run it");
  const stage = STAGE.map(([name, title, hint]) => {
    const box = editable ? writing({ value: edits[name], oninput: (event) => changed((edits[name] = event.target.value)) }) : h("p.words", edits[name]);
    return h("div", { "data-path": name === "tension" ? "ledger" : name }, field(title, box, hint));
  });
  const intro = editable
    ? "A model wrote these from the text before the freeze, and you know the story better. ¶ opens the passage behind a line."
    : "As this study played them. To try a change, fork a replay. ¶ opens the passage behind a line.";
  const node = h("div",
    heading(world.title, "The cast, at the freeze", intro),
    world.stories?.length > 1 && field("Story", menu(world.stories, page.query.story, (story) => page.go("cards", { story }))),
    notes(world.warnings), tabs, shown,
    h("h2.small", "The world"), h("div.stage", stage),
    editable && h("div.footbar", notes(clashes.map(clash)), problem, h("div.line", state, h("div.buttons", discard, save, next))));
  drawTabs();
  drawCard();
  if (editable) changed();
  return node;
}
