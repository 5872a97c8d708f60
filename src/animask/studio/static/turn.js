// Writing a character's turn yourself.
import { field, h, menu, tick, writing } from "./dom.js";

/** `company` says who is there and where one can go. `turn` is changed in place. */
export function turnFields(company, turn, changed) {
  const set = (key) => (value) => changed((turn[key] = value));
  const box = (key, placeholder) => writing({ value: turn[key], placeholder, oninput: (event) => set(key)(event.target.value) });
  const pick = (key, none, options) => menu([["", none], ...options], turn[key], (value) => set(key)(value || null));
  const flag = (key, name) => tick(name, { checked: turn[key], onchange: (event) => set(key)(event.target.checked) });
  return [
    field(`${company.who} says`, box("speech", "Their words, or nothing")),
    field(`${company.who} does`, box("action", "What the others see them do")),
    h("div.two",
      company.present.length > 0 && h("div", field("Speaking to", pick("to", "Everyone", company.present)), flag("whisper", "In a whisper")),
      h("div",
        company.elsewhere.length > 0 && field("And then", pick("go", "Stays", company.elsewhere.map((place) => [place, `Goes to ${place}`]))),
        flag("uncertain", "The action could fail"))),
  ];
}
