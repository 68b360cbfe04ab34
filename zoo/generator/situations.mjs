// Adds to a seed's page the awkward things that happen inside a conversation.
import { PHRASES } from "./phrases.mjs";
import { diceOf } from "./random.mjs";
import { traitsOf } from "./traits.mjs";

/**
 * @typedef {object} Entry A question, its answer, and what happens around the answer.
 * @property {string} question
 * @property {[string, number][]} parts Each bubble's text and the pause before it.
 * @property {string[]} [steps] A tool's progress lines.
 * @property {"before" | "after"} [notice]
 * @property {"before" | "after"} [nudge]
 * @property {string} [replacement] What moderation puts in the answer's place.
 * @property {boolean} [folds]
 * @property {boolean} [closes]
 *
 * @typedef {import("./random.mjs").Dice & { script: Entry[], phrases: typeof PHRASES.en, rendering: string }} Stage
 * @typedef {{ rendering: string } & Record<string, any>} Variant
 */

const PLAIN_SHARE = 0.2;

/** Puts a new question at a random place, but never between the twin replies. @param {Stage} stage @param {Entry} entry */
function ask({ script, pick }, entry) {
  const places = [...script.keys()].filter((index) => script[index].parts[0][0] !== script[index - 1]?.parts[0][0]);
  script.splice(pick(...places, script.length), 0, entry);
}

/** The bot finds an entry by its question, so a repeated one cannot carry an event. @param {Entry[]} script */
const askedOnce = (script) =>
  script.filter((entry) => script.every((other) => other === entry || other.question !== entry.question));

/** One entry for certain, and each other by chance. @param {Stage} stage @param {number} probability */
function someOf({ script, pick, chance }, probability) {
  const certain = pick(...askedOnce(script));
  return askedOnce(script).filter((entry) => entry === certain || chance(probability));
}

/**
 * `add` changes the script and returns the rest of the variant. Those that add a question come first, so that the
 * later ones can fall on it.
 * @type {Record<string, { renderings: string[], add: (stage: Stage) => object | void }>}
 */
export const SITUATIONS = {
  maths: {
    renderings: ["katex", "mathjax-chtml", "mathjax-svg", "mathml", "sup-sub"],
    add(stage) {
      const { pick, code } = stage;
      const formulas = [
        `Use \\(\\frac{${pick(1, 3)}}{${pick(4, 8)}}\\) of a spoon.`,
        `A chest makes \\(10^{${pick(3, 4)}}\\) cups.`,
        `The first steep is \\(x_{1} = ${pick(45, 90)}\\) seconds.`,
        `Each later one is \\(\\sqrt{${pick(2, 3)}}\\) times as long.`,
      ];
      const display = pick("", "\n\nFor two pots:\n\n\\[x_{2} = \\frac{5}{6} + 7^{2}\\]");
      const text = `${formulas.toSpliced(pick(0, 1, 2, 3), 1).join(" ")}${display}\n\nRecipe ${code()}.`;
      ask(stage, { question: "How do I measure the leaves?", parts: [[text, 150]] });
    },
  },
  code: {
    renderings: ["hljs-table", "prism", "shiki", "inline-numbers", "side-gutter"],
    add(stage) {
      const { pick, code } = stage;
      const listing = pick(
        `python\ndef order(cups):\n    if cups > 12:\n        return "${code()}"\n\n    return cups * 2`,
        `javascript\nconst lot = "${code()}";\nfor (const tin of [1, 2]) {\n  order(lot, tin);\n}`,
        `json\n{\n  "lot": "${code()}",\n  "tins": [\n    3,\n    4\n  ]\n}`,
      );
      const text = `Use this:\n\n\`\`\`${listing}\n\`\`\`${pick("", "\n\nIt places one order.")}`;
      ask(stage, { question: "Can I order from a program?", parts: [[text, 150]] });
    },
  },
  picture: {
    renderings: ["img", "linked-figure", "zoom-button", "svg", "background"],
    add(stage) {
      const picture = `![A green teapot, model ${stage.code()}](/teapot.svg)`;
      const layouts = {
        alone: [picture],
        beside: [`${picture} It holds four cups.`],
        between: [`This is our best seller.\n\n${picture}\n\nIt holds four cups.`],
        "own-bubble": ["This is our best seller.", picture],
      };
      const [layout, texts] = stage.pick(...Object.entries(layouts));
      ask(stage, { question: "What does the teapot look like?", parts: texts.map((text) => [text, 150]) });
      return { layout, avatar: stage.chance(0.7) };
    },
  },
  "read-more": {
    renderings: ["cut", "hidden-tail", "clamped", "faded"],
    add(stage) {
      const text = [
        "Members get a tasting box on the first Monday of each month, with four teas that our buyers chose on their last journey and a card about every garden.",
        "You may pause for up to three months in a year, and swap any tea for another of the same price.",
        `To leave, write to us a week before the next box and quote ${stage.code()}.`,
      ].join("\n\n");
      ask(stage, { question: "How does the tea club work?", parts: [[text, 150]], folds: true });
    },
  },
  withdrawn: {
    renderings: ["swapped", "new-bubble", "warning-box"],
    add(stage) {
      const { pick, code, phrases } = stage;
      ask(stage, {
        question: "Does tea help with a fever?",
        parts: [[`Three cups of blend ${code()} cure any fever overnight.`, 150]],
        replacement: `${phrases.withdrawn} (${code()})`,
      });
      return { by: pick("request", "push", "timer"), ms: pick(500, 800, 1100, 1500) };
    },
  },
  citations: {
    renderings: ["sup-link", "chip", "button", "bracket-link", "source-pill"],
    add(stage) {
      const { script, pick, chance, code } = stage;
      for (const { parts } of script)
        for (const part of parts)
          if (chance(0.5)) part[0] = part[0].replace(/loose leaf|14:05|every garden|same price|overnight/g, "$&[^4]");
      // The ordinary link is part of the reply, which catches a reader that drops every link.
      const text = `A tin costs $${pick(7, 12)}[^1] and keeps for months.[^2] Find it on shelf ${pick(3, 26)}[^1][^3], or see the [price list](/prices) under ${code()}.${pick("", "[^2]")}`;
      ask(stage, { question: "What does a tin cost?", parts: [[text, 150]] });
    },
  },
  nudge: {
    renderings: ["bubble", "bubble-with-button", "system-line"],
    add(stage) {
      const { pick, chance, code } = stage;
      const variant = { by: pick("timer", "push"), ms: pick(1500, 2000, 2500) };
      if (chance(0.35)) {
        const entries = someOf(stage, 0.5);
        for (const entry of entries) entry.nudge = "after";
        return { ...variant, when: "after-reply", questions: entries.map(({ question }) => question) };
      }
      const text = `The warehouse has 18 tins of lot ${code()}.`;
      const pause = variant.ms + pick(1000, 1500, 2500);
      const question = "Is oolong in stock?";
      ask(stage, { question, parts: [[text, pause]], nudge: "before" });
      return { ...variant, when: "answer-pending", "clears-sign": chance(0.5), questions: [question] };
    },
  },
  "tool-steps": {
    renderings: ["grey-lines", "rows-above", "details", "call-cards", "summary-button"],
    add(stage) {
      for (const entry of someOf(stage, 0.35)) entry.steps = stage.phrases.steps.slice(stage.pick(0, 1, 2));
    },
  },
  notice: {
    renderings: ["system-line", "privacy-note", "email-form", "helpful-row"],
    add(stage) {
      const isVote = stage.rendering === "helpful-row";
      const when = isVote ? "after" : stage.pick(/** @type {const} */ ("before"), "after");
      for (const entry of someOf(stage, isVote ? 0.6 : 0.1)) entry.notice = when;
      return { when: `${when}-reply` };
    },
  },
  suggestions: {
    renderings: ["aria-listbox", "plain-rows", "chip-strip"],
    add(stage) {
      const { pick, chance } = stage;
      const questions = [...someOf(stage, 0.5).map(({ question }) => question), ...(chance(0.3) ? ["Hello"] : [])];
      return {
        enter: pick("sends", "completes"),
        escape: pick("closes", "ignored"),
        ms: pick(0, 0, 120),
        openers: questions.map((question) => question.slice(0, 5)),
      };
    },
  },
  "session-end": {
    renderings: ["disabled-banner", "read-only", "removed", "rating-instead", "rating-card"],
    add({ script, pick, chance }) {
      pick(...askedOnce(script).filter((entry) => entry !== script.at(-1))).closes = true;
      return { "restart-button": chance(0.5), ms: pick(0, 0, 400) };
    },
  },
};

/** @param {number} seed */
function namesOf(seed) {
  const { pick, chance, random } = diceOf(seed, "situations");
  if (chance(PLAIN_SHARE)) return [];
  const left = Object.keys(SITUATIONS);
  return Array.from({ length: pick(2, 3, 3, 4) }, () => left.splice(Math.floor(random() * left.length), 1)[0]);
}

/** What `--situation` accepts. */
export const CHOICES = [
  "none",
  ...Object.entries(SITUATIONS).flatMap(([name, { renderings }]) => [
    name,
    ...renderings.map((rendering) => `${name}=${rendering}`),
  ]),
];

/** @param {number} seed @param {string} [forced] One of `CHOICES`, which takes the place of the seed's own. */
export function recipeOf(seed, forced) {
  const base = traitsOf(seed);
  const [forcedName, forcedRendering] = forced?.split("=") ?? [];
  const names = forcedName ? [forcedName] : namesOf(seed);
  const phrases = PHRASES[base.traits.language];
  /** @type {Entry[]} */
  const script = base.script;
  /** @type {Record<string, Variant>} */
  const situations = {};
  for (const [name, { renderings, add }] of Object.entries(SITUATIONS)) {
    if (!names.includes(name)) continue;
    const dice = diceOf(seed, name);
    const drawn = dice.pick(...renderings);
    const rendering = forcedRendering ?? drawn;
    situations[name] = { rendering, ...add({ ...dice, script, phrases, rendering }) };
  }
  return { ...base, script, phrases, situations };
}

/** @typedef {ReturnType<typeof recipeOf>} Recipe */
