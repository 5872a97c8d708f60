// The story with its freeze marked, and freezing it.
import { fill, h, heading, mishaps, notes, soon, tick } from "../dom.js";
import { draft, keep } from "../drafts.js";
import { manuscript } from "../manuscript.js";
import { bigFigures, choicesOf, estimateBox, modelField } from "../models.js";
import { isLive, start, workPanel } from "../work.js";

function partPicker(page, story) {
  const problem = mishaps();
  const pick = (part) => problem.attempt(async () => {
    await page.ask("PUT", "text", { part });
    keep(page.draftKey("freeze"), null);
    page.note({ parts: null });
    await page.refresh();
  });
  const entry = (part, index) => h("li", h("button", { onclick: pick(String(index + 1)) }, h("b", part.title), h("small", `${part.begins}…`)));
  return h("div",
    heading(story.title, "Which story?", `This file holds ${story.parts.length} stories. Pick the one to play.`),
    problem,
    h("ul.books", story.parts.map(entry)),
    h("p", h("button", { onclick: pick("whole") }, "It is really one story")));
}

export async function text(page) {
  const story = await page.ask("GET", "text");
  if (story.must_pick || (page.query.parts && story.parts.length)) return partPicker(page, story);
  const problem = mishaps();
  const choices = choicesOf(page);
  const place = draft(page.draftKey("freeze")) ?? { cut: story.cut, model_picks: story.model_picks };
  const estimate = estimateBox(page, "freeze", choices, (found) => bigFigures(found.stages.freeze));
  const reckon = soon(estimate.update, 500);
  const save = () => page.ask("PUT", "text", place);
  const saveSoon = soon(problem.attempt(() => save().then(reckon)));
  const frozen = h("div");

  function placed(change) {
    keep(page.draftKey("freeze"), Object.assign(place, change));
    saveSoon();
    draw();
  }

  const paper = manuscript(story, {
    cut: place.cut, most: Math.max(story.paragraphs.length - 1, 1), name: "The freeze", style: "freezing",
    moved: (cut) => placed({ cut, model_picks: false }),
  });
  const picks = tick("Let the model pick the moment", { onchange: (event) => placed({ model_picks: event.target.checked }) }, "Somewhere between 50% and 70%.");

  function named(model) {
    // Parts that were never told apart stay with one model.
    const follow = (other) => (other === choices.world_model ? model : other);
    Object.assign(choices, { actors: choices.actors.map(follow), judge: follow(choices.judge), world_model: model });
    keep(page.draftKey("choices"), choices);
    reckon();
  }

  const freeze = h("button.primary.wide", {
    onclick: problem.attempt(async () => {
      const edited = story.frozen_at && (draft(page.draftKey("cards")) || (await page.ask("GET", "cards")).edited);
      if (edited && !confirm("Freezing again writes new cards in place of those that you edited. Go on?")) return;
      await save();
      await start(page, "freeze", { choices, force: Boolean(edited) });
      for (const key of ["choices", "cards", "freeze"]) keep(page.draftKey(key), null);
    }),
  });

  function draw() {
    picks.firstChild.checked = place.model_picks;
    paper.sheet.classList.toggle("undecided", place.model_picks);
    const same = story.frozen_at === place.cut;
    fill(freeze, story.frozen_at ? "Freeze again" : place.model_picks ? "Freeze" : "Freeze here").classList.toggle("primary", !same);
    const back = () => paper.goTo(story.frozen_at);
    fill(frozen, story.frozen_at && h("p.settled",
      same ? "✓ It is frozen here. " : ["It is frozen ", h("button.link", { onclick: back }, "at another place"), ". "],
      h("a", { href: page.link("cards") }, "Go to the cards")));
  }

  draw();
  const left = [...new Set(story.left_out)].join(", ");
  return h("div", { onshown: () => paper.reveal() },
    heading(story.title, "Where should the story stop?"),
    h("div.desk",
      paper.sheet,
      h("aside.side",
        h("p", "The characters are written from the text above the line. What follows is the author’s ending, and no actor ever reads it."),
        paper.slider,
        h("p.aside", "Drag the line, click between paragraphs, or use the arrow keys. A good place is just before somebody must decide."),
        picks,
        modelField(page.studio, "World model", choices.world_model, named, "writes the cards"),
        estimate, frozen, freeze, problem,
        workPanel(page, "freeze", { again: "Resume", changed: (status) => (freeze.hidden = isLive(status)), finished: () => page.go("cards") }),
        notes(story.warnings),
        left && h("p.aside", `Left out of the story: ${left}.`),
        story.parts.length > 0 && !story.frozen_at && h("p.aside", h("a", { href: page.link("text", { parts: 1 }) }, "Pick another story of this collection")))));
}
