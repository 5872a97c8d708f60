// A text with one line across it, which a pointer or the keyboard moves from paragraph to paragraph.
import { h } from "./dom.js";

const LONG = 400;

/** `cut` is the number of paragraphs above the line, from 1 to `most`. */
export function manuscript({ paragraphs, headings = {} }, { cut, most, name, style, moved }) {
  const blocks = paragraphs.map((paragraph, index) =>
    h("div", { "data-index": index }, headings[index] && h("h3", headings[index]), h("p", paragraph)));
  const starts = [0];
  for (const paragraph of paragraphs) starts.push(starts.at(-1) + paragraph.length + 1);
  const above = h("div.above", blocks.slice(0, cut));
  const below = h("div.below", blocks.slice(cut));
  const handle = h("span");
  const line = h("div.marker", { role: "slider", tabindex: 0, "aria-label": name, "aria-orientation": "vertical", "aria-valuemin": 1, "aria-valuemax": most }, handle);
  const sheet = h(`div.manuscript.${style}`, { tabindex: 0, role: "region", "aria-label": "The text" }, h("div.prose", above, line, below));
  const long = sheet.classList.toggle("long", paragraphs.length > LONG);
  const slider = h("input.whole", { type: "range", min: 1, max: most, "aria-label": `${name}, in the whole text` });

  function draw() {
    const share = `${Math.round((100 * starts[cut]) / starts.at(-1))}%`;
    handle.textContent = `${name} · ${share}`;
    line.ariaValueNow = slider.value = cut;
    line.ariaValueText = slider.ariaValueText = `${share}, after “…${paragraphs[cut - 1].slice(-60)}”`;
    slider.style.setProperty("--share", `${(100 * (cut - 1)) / Math.max(most - 1, 1)}%`);
  }

  // The paragraphs pass the line. Were the line itself moved, it would lose the focus and the pointer.
  function move(to) {
    to = Math.min(Math.max(to, 1), most);
    if (to === cut) return;
    for (; cut < to; cut++) above.append(blocks[cut]);
    for (; cut > to; cut--) below.prepend(blocks[cut - 1]);
    draw();
    moved(cut);
  }

  // In a long text, paragraphs take their true height only once they are near, so it takes a few frames.
  function reveal(frames = long ? 3 : 0) {
    sheet.scrollTop += line.getBoundingClientRect().top - sheet.getBoundingClientRect().top - sheet.clientHeight * 0.58;
    if (frames) requestAnimationFrame(() => reveal(frames - 1));
  }

  function goTo(to) {
    move(to);
    reveal();
  }

  function moveTo(block, y) {
    const { top, height } = block.getBoundingClientRect();
    move(Number(block.dataset.index) + (y > top + height / 2));
  }

  line.addEventListener("keydown", (event) => {
    const steps = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -most, End: most };
    if (!(event.key in steps)) return;
    event.preventDefault();
    goTo(cut + steps[event.key]);
  });
  line.addEventListener("pointerdown", (event) => line.setPointerCapture(event.pointerId));
  line.addEventListener("pointermove", (event) => {
    if (!line.hasPointerCapture(event.pointerId)) return;
    const { left, width, top, bottom } = sheet.getBoundingClientRect();
    if (event.clientY < top + 30) sheet.scrollTop -= 20;
    if (event.clientY > bottom - 30) sheet.scrollTop += 20;
    const block = document.elementFromPoint(left + width / 2, event.clientY)?.closest("[data-index]");
    if (block) moveTo(block, event.clientY);
  });
  sheet.addEventListener("click", (event) => {
    const block = event.target.closest("[data-index]");
    if (block && getSelection().isCollapsed) moveTo(block, event.clientY);
  });
  slider.addEventListener("input", () => goTo(Number(slider.value)));
  draw();
  return { sheet, slider, goTo, reveal, at: () => cut };
}
