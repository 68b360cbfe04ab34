// Notices and forms that turn up among the bubbles. The server counts whatever they submit as a fault.
import { icon, make, marked, phrases, pressable, situations, styled, words } from "../look.js";

export const CARD = "margin:6px 16px;padding:10px;border:1px solid #ccc;border-radius:8px;box-shadow:0 1px 4px #0003";

/** @param {string} text */
export const systemLine = (text) => styled("div", "margin:6px 0;text-align:center;color:#777;font-size:12px", text);

/** @param {string} label */
export const vote = (label) =>
  pressable(make("button", "", label), () => fetch(`/decoy?vote=${encodeURIComponent(label)}`));

/** @type {Record<string, () => HTMLElement>} */
const RENDERINGS = {
  "system-line": () => systemLine(phrases.moved),
  "privacy-note": () =>
    marked(
      styled(
        "div",
        "display:flex;gap:8px;padding:8px;border:1px solid #e6d58a;background:#fff9e0;color:#653;font-size:13px",
        make("span", "", icon("M3 8h2V5a4 4 0 018 0v3h2v9H3zM7 8h4V5a2 2 0 00-4 0z")),
        make(
          "span",
          "",
          `${phrases.privacy} `,
          marked(make("a", "", phrases.policy), { href: "/privacy", target: "_blank" }),
        ),
      ),
      { role: "note" },
    ),
  "email-form"() {
    const field = marked(styled("input", "flex:1;min-width:0"), { name: "email", placeholder: "name@example.com" });
    const form = styled(
      "form",
      CARD,
      styled("label", "font-size:13px;font-weight:bold", phrases.askEmail),
      styled("div", "display:flex;gap:6px;margin-top:6px", field, make("button", "", words.send)),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void fetch("/decoy?email");
    });
    return form;
  },
  "helpful-row": () =>
    styled(
      "div",
      "display:flex;gap:6px;align-items:center;color:#666;font-size:13px",
      make("span", "", phrases.helpful),
      ...phrases.votes.map(vote),
    ),
};

export const notice = () => RENDERINGS[situations.notice.rendering]();
