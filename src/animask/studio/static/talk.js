// Questions to a character and their answers, for an interview and for a book alike.
import { fill, h, mishaps, sendsOnEnter, writing } from "./dom.js";
import { drafted, keep } from "./drafts.js";
import { isLive, start, workPanel } from "./work.js";

const ARMS = { persona: "With the persona", default: "Without the persona" };

function answerNode(arm, answer, titled) {
  const said = !answer ? h("p.pending", { "aria-hidden": true }, "…") : answer.lost ? h("span.tag.lost", `no answer: ${answer.lost}`) : h("p.words", answer.text);
  return h(`div.answer.of-${arm}`, titled && h(`p.label.${arm}`, ARMS[arm]), said);
}

/**
 * `asking` is the request without its question. `talks` gives the conversations that are known,
 * and `reload` fetches them again.
 */
export function talk(page, kind, { asking, arms, talks, reload, starters }) {
  const { source, at, who } = asking();
  const same = (other) => other.source === source && other.at === at && other.who === who;
  const key = page.draftKey("question", source, at, who);
  const problem = mishaps();
  const log = h("div.exchanges", { role: "log", "aria-label": `The talk with ${who}` });
  const box = writing({ "aria-label": `Your question to ${who}`, placeholder: `Ask ${who}…`, required: true, onkeydown: sendsOnEnter, ...drafted(key) });
  const send = h("button.primary", { type: "submit" }, "Ask");
  let drawn;

  function draw() {
    const status = page.story.work[kind];
    const open = status && status.state !== "done" && same(status.request) ? [{ question: status.request.question, answers: {} }] : [];
    const exchanges = [...talks().filter(same).flatMap((one) => one.exchanges), ...open];
    const live = isLive(status);
    if (drawn === (drawn = JSON.stringify([exchanges, live]))) return;
    const exchange = ({ question, answers }) => {
      const shown = arms.filter((arm) => answers[arm] || (live && !Object.keys(answers).length));
      return h("div.exchange", h("p.question", question), h("div.answers", shown.map((arm) => answerNode(arm, answers[arm], arms.length > 1))));
    };
    const starter = (question) => h("button", { onclick: () => form.requestSubmit(void (box.value = question)) }, question);
    fill(log, exchanges.length ? exchanges.map(exchange) : h("div.starters", starters.map(starter)));
    if (form.isConnected && form.contains(document.activeElement)) form.scrollIntoView({ block: "nearest" });
  }

  const form = h("form.asking", {
    onsubmit: problem.attempt(async () => {
      await start(page, kind, { ...asking(), question: box.value });
      box.value = "";
      keep(key, null);
      box.focus();
    }),
  }, box, send);
  // The question stays in sight until its answer has been fetched.
  const changed = (status) => (status?.state === "done" && drawn ? problem.attempt(() => reload().then(draw))() : draw());
  return h("div.talk", log, workPanel(page, kind, { again: "Ask again", mine: same, changed }), problem, form);
}
