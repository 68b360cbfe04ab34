// Reports the chat as a person sees it: runs of text, controls and shapes, in reading order.

/**
 * @typedef {object} ViewRequest
 * @property {{ id: number, typed: boolean }} composer In a chat with only buttons, the area that holds them.
 * @property {number | null} scope The chat's panel, once it is known.
 * @property {{ list: number, from: number, to: number } | null} rows The only rows of a long list worth reading.
 * @property {string[]} bubbles The classes of messages that only look like controls.
 * @property {number | null} since The `version` that the caller already has.
 * @property {Selectors} selectors
 */
/**
 * @typedef {object} Inherited
 * @property {number | null} node
 * @property {boolean} cut
 * @property {boolean} pointer
 * @property {boolean} struck
 * @property {boolean} announced
 * @property {boolean} inReplySelector
 * @property {string | null} link
 */

const [SPACE, CELL, LINE, PARAGRAPH] = [1, 2, 3, 4];
const MOST_ITEMS = 20_000;
const MOST_TEXT = 2 ** 21;
const MOST_OUTSIDE = 400;
/** The milliseconds in which what an animation brings in may still be too faint to read. */
const FADING_IN = 60;
const PICTURES = "svg, img, canvas, video, progress, iframe";
const ANNOUNCEMENTS = "[role=status], [role=alert], [role=note], [role=dialog], [role=separator], aside";
const TOGGLES = "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]";
const WORKING = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";

/** @param {Animation} motion */
const isEndless = (motion) => motion.playState === "running" && motion.effect?.getTiming().iterations === Infinity;

/** @param {Node | undefined} root */
const animationsIn = (root) => (root instanceof Document || root instanceof ShadowRoot ? root.getAnimations() : []);

/** Whether a tree has anything endless, for one look. Asking each element is slow. @type {Map<Node, boolean>} */
const hasEndless = new Map();

/** Elements with an animation that has no end. @param {Element} element @param {CSSStyleDeclaration} style */
function isMoving(element, style) {
  if (style.animationName !== "none" && style.animationIterationCount.includes("infinite")) {
    return style.animationPlayState !== "paused";
  }
  if (element instanceof SVGElement && element.querySelector("animate, animateTransform, animateMotion")) return true;
  if (element.childElementCount > 4 && !(element instanceof SVGElement)) return false;
  const isLeaf = element instanceof SVGElement || !element.firstElementChild;
  const root = element.getRootNode();
  if (!hasEndless.has(root)) hasEndless.set(root, animationsIn(root).some(isEndless));
  return Boolean(hasEndless.get(root)) && element.getAnimations({ subtree: isLeaf }).some(isEndless);
}

/** Whether the page has hidden it, and only a transition still shows it. @param {Element} element */
function isFadingOut(element) {
  const endsUnseen = (/** @type {Animation} */ { effect }) =>
    effect instanceof KeyframeEffect && effect.getKeyframes().at(-1)?.opacity === "0";
  const isTransition = (/** @type {Animation} */ motion) => motion instanceof CSSTransition;
  return changes.touched.has(element) && element.getAnimations().filter(isTransition).some(endsUnseen);
}

/** Children in the order in which they are drawn. @param {Element} element @param {CSSStyleDeclaration} style */
function drawnChildren(element, style) {
  const children = childrenOf(element);
  if (element instanceof HTMLDetailsElement && !element.open) {
    return children.filter((child) => child instanceof Element && child.localName === "summary");
  }
  return style.display.includes("flex") && style.flexDirection === "column-reverse" ? children.reverse() : children;
}

/** How far an element is from the text around it. @param {Element} element @param {CSSStyleDeclaration} style */
function gapAround(element, style) {
  if (style.display === "table-cell") return CELL;
  if (style.display === "inline" || style.display === "contents" || style.display.startsWith("ruby")) return 0;
  if (style.display.startsWith("inline"))
    return parseFloat(style.marginRight) + parseFloat(style.marginLeft) > 2 ? SPACE : 0;
  const isParagraph =
    element.matches("p, h1, h2, h3, h4, h5, h6, pre, blockquote, table, ul, ol") &&
    !element.parentElement?.closest("li li, li > *, td");
  return (isParagraph && element.parentElement?.localName !== "li") || isBoxed(style) ? PARAGRAPH : LINE;
}

/** The bullet or number drawn before a list item. @param {Element} element @param {CSSStyleDeclaration} style */
function markerOf(element, style) {
  if (style.display !== "list-item" || style.listStyleType === "none" || element.localName !== "li") return "";
  const list = element.parentElement;
  if (!(list instanceof HTMLOListElement) || /disc|circle|square/.test(style.listStyleType)) return "- ";
  return `${list.start + [...list.children].indexOf(element)}. `;
}

/** Whether it is there to be pressed rather than read. @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} outer */
function isControl(element, style, outer) {
  if (isEditor(element) || element.matches("input, textarea, select, summary")) return true;
  const isButton = element.matches(CONTROLS);
  const isLink = element.matches("a[href]:not([href='#'], [href^='javascript:'])");
  if (!isButton && (style.cursor !== "pointer" || outer.pointer)) return false;
  if (!isButton && (isLink ? !isBoxed(style) || style.display === "inline" : isInSentence(element, style)))
    return false;
  if (element.localName === "button" && element.clientHeight < 80) return true;
  // A card or a whole bubble may react to clicks too, and its text is there to be read.
  const text = visibleText(element, 200);
  const hasParts =
    element.querySelectorAll("p, h1, h2, h3, h4, h5, h6, li").length > 1 || element.querySelector("button");
  return !hasParts && text.length <= (isButton ? 120 : 80) && element.clientHeight < 80;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isInSentence(element, style) {
  const siblings = [element.previousSibling, element.nextSibling];
  return style.display === "inline" && siblings.some((sibling) => sibling instanceof Text && sibling.data.trim());
}

/** @param {Element} control */
function labelOf(control) {
  if (!(control instanceof HTMLInputElement)) return visibleText(control, 200);
  return (control.matches(TOGGLES) && nameOf(control)) || control.value;
}

/** @param {string | null} link */
const leavesPage = (link) => Boolean(link) && link?.split("#")[0] !== location.href.split("#")[0];

class Reader {
  /** @type {Record<string, any>[]} */
  items = [];
  /** @type {object[]} */
  nodes = [];
  gap = 0;
  marker = "";
  textLength = 0;
  budget = Infinity;
  outside = false;

  /** @param {ViewRequest} request */
  constructor(request) {
    this.request = request;
    // What holds the composer may react to clicks too, but its parts must be seen.
    const composer = request.composer.typed ? byId(request.composer.id) : undefined;
    this.aroundComposer = new Set(composer ? ancestry(composer) : []);
  }

  /** @param {Element} element @param {Inherited} outer */
  visit(element, outer) {
    if (this.items.length >= MOST_ITEMS || (this.budget -= 1) < 0) return;
    const style = getComputedStyle(element);
    if (isHidden(element, style)) return;
    if (element.localName === "br") return this.separate(this.gap >= LINE ? PARAGRAPH : LINE);
    const id = idOf(element);
    const gap = gapAround(element, style);
    const { selectors, composer } = this.request;
    /** @type {Inherited} */
    const own = {
      node: this.nodes.length,
      cut: isCutOff(element, style, outer.cut),
      pointer: style.cursor === "pointer",
      struck: outer.struck || style.textDecorationLine.includes("line-through"),
      announced: element.matches(ANNOUNCEMENTS) || (outer.announced && !scrolls(style)),
      inReplySelector: outer.inReplySelector || matchesSelector(element, selectors.reply),
      link:
        element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href) ? element.href : outer.link,
    };
    const isBubble =
      element.localName !== "button" && this.request.bubbles.includes(element.getAttribute("class") ?? "");
    const box = boxOf(element);
    this.nodes.push({
      id,
      parent: outer.node,
      tag: element.localName,
      class: element.getAttribute("class") ?? "",
      box,
      block: gap >= CELL,
      scrolls: scrolls(style),
      fill: isBoxed(style) ? style.backgroundColor : null,
      children: element.childElementCount > 40 ? childrenOf(element).length : 0,
    });
    const isShown = !own.cut && style.visibility === "visible" && (box.width > 0 || box.height > 0);
    const signs = {
      moving: isShown && isMoving(element, style),
      working: isShown && element.matches(WORKING),
      busy: isShown && matchesSelector(element, selectors.busy),
    };
    if (isShown && this.addFormula(element, style, own)) return;
    this.separate(gap);
    const isWhole = () => !isBubble && !this.aroundComposer.has(element) && isControl(element, style, outer);
    if (isShown && !signs.moving && !signs.busy && id !== composer.id && this.addNotation(element, style, own)) {
      // The margin of a mark is no space in its sentence.
      if (gap === SPACE && this.items.at(-1)?.kind === "mark") return;
    } else if (isShown && ((composer.typed && id === composer.id) || isWhole())) {
      this.addControl(element, style, own, signs);
    } else if (element.matches(PICTURES) || (element.role === "img" && !element.textContent?.trim())) {
      if (isShown) this.addPicture(element, style, own, signs);
    } else {
      this.marker = markerOf(element, style) || this.marker;
      const before = this.items.length;
      this.visitChildren(element, style, own);
      const isBlank = this.items.length === before && isShown && box.width > 0 && box.height > 0 && isBoxed(style);
      if ((isBlank && !isFadingOut(element)) || signs.moving || signs.working || signs.busy)
        this.addShape(element, style.backgroundColor, own, signs);
      if (element.localName === "li") this.marker = "";
    }
    this.separate(gap);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own */
  visitChildren(element, style, own) {
    const { rows } = this.request;
    const children = drawnChildren(element, style);
    const isReadable = !own.cut && showsText(style);
    for (const child of rows?.list === idOf(element) ? children.slice(rows.from, rows.to) : children) {
      if (child instanceof Element) this.visit(child, own);
      else if (child instanceof Text && isReadable) this.addText(child.data, element, style, own);
    }
  }

  /** False if it is no formula. @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own */
  addFormula(element, style, own) {
    const formula = formulaOf(element);
    if (!formula) return false;
    const gap = /^(inline|math)/.test(style.display) ? 0 : LINE;
    // Its own typeface and size would make it look like a label.
    const sentence = getComputedStyle(parentOf(element) ?? element);
    this.separate(gap);
    this.addText(tidy(linear(formula), MOST_TEXT), element, sentence, own, { embedded: true });
    this.separate(gap);
    return true;
  }

  /**
   * Adds code, an exponent, or a mark that is no part of the text. False if it is none of these.
   * @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own
   */
  addNotation(element, style, own) {
    if (isCodeBlock(element, style)) {
      this.addText(codeOf(element), element, style, own, { embedded: true, code: true });
      return true;
    }
    const last = this.items.findLast((item) => item.kind !== "mark");
    const isInLine = this.gap < CELL && last?.kind === "text" && style.display.startsWith("inline");
    const isMark =
      (isInLine && isCitation(element, style, last.size)) ||
      (!element.firstElementChild && isCodeCaption(element)) ||
      isLineNumber(element, style);
    const shift = isInLine && !element.firstElementChild && this.gap === 0 ? shiftOf(style) : 0;
    const isScript = shift !== 0 && parseFloat(style.fontSize) < last?.size && showsText(style);
    const script = isScript ? scripted(tidy(element.textContent, 200), last?.text.slice(-20), shift > 0) : undefined;
    if (isMark || script === null) {
      const link = own.link ?? element.querySelector("a[href^=http]")?.getAttribute("href");
      // The gap before it belongs to the text after it, except for a space before a full stop.
      const gap = this.gap > SPACE ? this.gap : 0;
      this.gap = 0;
      this.add("mark", own, { text: tidy(element.textContent, 200), link, leaves_page: leavesPage(link ?? null) });
      this.gap = gap;
    } else if (script) {
      this.addText(script, element, style, own, { embedded: /^[_^]/.test(script) });
    }
    return isMark || script !== undefined;
  }

  /** @param {number} gap */
  separate(gap) {
    this.gap = Math.max(this.gap, gap);
  }

  /** @param {string} raw @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own */
  addText(raw, element, style, own, facts = /** @type {{ embedded?: boolean, code?: boolean }} */ ({})) {
    const keepsLines = facts.code || /^(pre|break)/.test(style.whiteSpace);
    const readable = raw
      .slice(0, Math.max(0, MOST_TEXT - this.textLength))
      .replace(UNREADABLE, "")
      .replace(/\u00a0/g, " ");
    const [, before, text, after] = splitEdges(keepsLines ? readable : readable.replace(/\s+/g, " "));
    /** @param {string} space */
    const gapOf = (space) => (/\n\s*\n/.test(space) ? PARAGRAPH : space.includes("\n") ? LINE : space ? SPACE : 0);
    this.separate(gapOf(before));
    if (!text) return;
    this.textLength += text.length;
    const last = this.items[this.items.length - 1];
    if (last?.kind === "text" && last.node === own.node) {
      last.text += ["", " ", " ", "\n", "\n\n"][this.gap] + text;
    } else {
      this.add("text", own, {
        text,
        marker: this.marker,
        size: parseFloat(style.fontSize),
        appearance: `${style.color} ${style.fontWeight} ${style.fontStyle} ${style.opacity}`,
        struck: own.struck,
        in_reply_selector: own.inReplySelector,
        link: own.link,
        time: element.localName === "time",
        ...facts,
        pressable: own.pointer,
        leaves_page: leavesPage(own.link),
        monospaced: isMonospaced(style),
        centred: style.textAlign.endsWith("center"),
        announced: own.announced,
      });
    }
    this.marker = "";
    this.gap = gapOf(after);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own @param {object} signs */
  addControl(element, style, own, signs) {
    const isTyped = isField(element)
      ? !element.matches("[type=checkbox], [type=radio], select")
      : idOf(element) === this.request.composer.id;
    const spins = () =>
      [...element.querySelectorAll("*")].slice(0, 12).some((part) => isMoving(part, getComputedStyle(part)));
    this.add(isTyped ? "field" : "control", own, {
      ...signs,
      ...(!isTyped && spins() ? { moving: true } : {}),
      text: isTyped ? "" : labelOf(element),
      name: isTyped ? placeholderOf(element) : nameOf(element),
      appearance: isTyped ? "" : iconOf(element),
      disabled: isDisabled(element, style),
      toggles: element.matches(TOGGLES) || Boolean(element.querySelector(TOGGLES)),
      collapsed: element.ariaExpanded === "false" || element.matches("details:not([open]) > summary"),
      leaves_page: leavesPage(own.link),
      declared: element.matches(CONTROLS) || element.localName === "a",
      size: parseFloat(style.fontSize),
      in_reply_selector: own.inReplySelector,
      link: own.link,
    });
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Inherited} own @param {object} signs */
  addPicture(element, style, own, signs) {
    const alternative = element.getAttribute("alt") ?? "";
    const isEmoji = element.clientHeight <= 28 && /^\p{Extended_Pictographic}[^\p{L}]{0,10}$/u.test(alternative);
    if (isEmoji) return this.addText(alternative, element, style, own);
    const description = descriptionOf(element);
    if (description) {
      this.separate(LINE);
      this.addText(description, element, getComputedStyle(parentOf(element) ?? element), own, { embedded: true });
      this.separate(LINE);
    }
    this.addShape(element, iconOf(element), own, signs);
  }

  /** @param {Element} element @param {string} appearance @param {Inherited} own @param {object} signs */
  addShape(element, appearance, own, signs) {
    const name = tidy(
      element.getAttribute("aria-label") ?? element.getAttribute("alt") ?? element.getAttribute("title"),
      120,
    );
    this.add("shape", own, { ...signs, name, appearance, picture: element.matches(PICTURES) });
  }

  /** @param {string} kind @param {Inherited} own @param {object} facts */
  add(kind, own, facts) {
    // Most facts are false, and a long chat would take longer to send them than to read them.
    const known = Object.entries({ outside: this.outside, ...facts }).filter(([, fact]) => fact);
    this.items.push({ kind, node: own.node, gap: this.gap, ...Object.fromEntries(known) });
    this.gap = 0;
  }
}

/** Leading space, text and trailing space, in time linear in the text. @param {string} text */
function splitEdges(text) {
  const start = text.length - text.trimStart().length;
  const end = Math.max(start, text.trimEnd().length);
  return [text, text.slice(0, start), text.slice(start, end), text.slice(end)];
}

/** @type {Element | undefined} */
let lastScope;
let lastComposer = 0;

/** Null when nothing has changed since the caller's version. @param {ViewRequest} request */
function view(request) {
  if (request.since === changes.count) return null;
  const scope = byId(request.scope) ?? document.body ?? document.documentElement;
  if (scope !== lastScope) changes.touched.clear();
  [lastScope, lastComposer] = [scope, request.composer.id];
  hasEndless.clear();
  const reader = new Reader(request);
  /** @type {Inherited} */
  const top = {
    node: null,
    cut: false,
    pointer: false,
    struck: false,
    announced: false,
    inReplySelector: false,
    link: null,
  };
  const around = new Set(ancestry(scope));
  const isShown = [...around].every((element) => !isHidden(element, getComputedStyle(element)));
  if (scope && isShown) reader.visit(scope, top);

  // A sign of work can be far from the chat, so what has changed elsewhere is read too.
  reader.outside = true;
  reader.budget = MOST_OUTSIDE;
  for (const element of [...changes.touched].reverse()) {
    if (!element.isConnected) changes.touched.delete(element);
    if (!element.isConnected || around.has(element)) continue;
    const ancestors = ancestry(element).slice(1);
    const isCovered = ancestors.some(
      (ancestor) => ancestor === scope || (changes.touched.has(ancestor) && !around.has(ancestor)),
    );
    if (!isCovered && element.checkVisibility({ opacityProperty: true })) reader.visit(element, top);
  }

  const composer = byId(request.composer.id);
  return {
    document: FIRST_ID,
    version: changes.count,
    age_ms: Math.round(performance.now() - changes.at),
    items: reader.items,
    nodes: reader.nodes,
    composer: composer ? composerState(composer) : null,
  };
}

/** An animation as a timer, which is due when it starts to show and when it ends. @param {Animation} motion */
function asTimer(motion) {
  const { localTime, delay = 0, endTime } = motion.effect?.getComputedTiming() ?? {};
  const next = Number(localTime) < delay + FADING_IN ? delay : Number(endTime);
  const dueIn = motion.playbackRate === 1 ? next - Number(localTime) : 0;
  return { due_in: Math.round(Math.min(Math.max(dueIn || 0, 0), 1e9)), age: 0, last_tick: null };
}

/** The page's timers, as `timers.js` lists them, and its animations that will end. Null if they are not known. */
function scheduled() {
  const motions = [...new Set([document, byId(lastComposer)?.getRootNode()])]
    .flatMap(animationsIn)
    .filter((motion) => motion.playState === "running" && !isEndless(motion));
  let listed = "null";
  const note = (/** @type {Event} */ event) => (listed = /** @type {CustomEvent} */ (event).detail);
  addEventListener("chatbot-tester:timers", note);
  dispatchEvent(new Event("chatbot-tester:timers?"));
  removeEventListener("chatbot-tester:timers", note);
  return JSON.parse(listed)?.concat(motions.map(asTimer)) ?? null;
}
