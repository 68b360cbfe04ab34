// Notes what a screen reader would be told: the text of live regions, and the page's calls of `ariaNotify`.

const LIVE = "[aria-live], [role~=log], [role~=status], [role~=alert], [role~=timer], [role~=marquee], output";
const LIVE_INTERVAL = 30;
const MOST_REGIONS = 500;
const MOST_NOTICES = 200;
const LONGEST_NOTICE = 20_000;

/** Each region's text at the last look, and what it has gained. @type {Map<Element, { text: string, added: string[] }>} */
const regions = new Map();
/** @type {string[]} */
const notified = [];
let liveVersion = -1;
let liveTimer = 0;

/** The text that a screen reader has of an element, without that of other regions inside it. @param {Element} element */
function spokenText(element) {
  /** @param {Node} node @returns {string} */
  const textOf = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    const isApart = node !== element && node.matches(`${LIVE}, [aria-hidden=true]`);
    if (isApart || UNDRAWN.has(node.localName) || getComputedStyle(node).display === "none") return "";
    return `${node.ariaLabel ?? ""} ${childrenOf(node).map(textOf).join("")}`;
  };
  const text = tidy(textOf(element), Infinity);
  // The newest message may be at either end.
  return text.length > LONGEST_NOTICE * 2 ? text.slice(0, LONGEST_NOTICE) + text.slice(-LONGEST_NOTICE) : text;
}

/** @param {boolean} isFirst What is there at the first look is no news. */
function scanRegions(isFirst) {
  liveVersion = changes.count;
  for (const element of allElements()) {
    if (!element.matches(LIVE) || (regions.size >= MOST_REGIONS && !regions.has(element))) continue;
    const text = spokenText(element);
    const region = regions.get(element) ?? { text: isFirst ? text : "", added: [] };
    if (text && text !== region.text) {
      region.added.push(text.startsWith(region.text) ? text.slice(region.text.length) : text);
      region.added.splice(MOST_NOTICES / 2, region.added.length - MOST_NOTICES);
    }
    regions.set(element, { ...region, text });
  }
}

/** @param {Event} event */
function noteNotification(event) {
  if (notified.length < MOST_NOTICES) notified.push(tidy(/** @type {CustomEvent} */ (event).detail, LONGEST_NOTICE));
}

/** Starts to listen, and forgets what was heard before. */
function watchRegions() {
  regions.clear();
  notified.length = 0;
  scanRegions(true);
  addEventListener("chatbot-tester:notify", noteNotification);
  liveTimer ||= setInterval(() => liveVersion === changes.count || scanRegions(false), LIVE_INTERVAL);
}

/** Whether it is kept from screen readers. @param {Element} element */
const isUnspoken = (element) =>
  ancestry(element).some(
    (part) => part.matches("[aria-hidden=true], [inert]") || getComputedStyle(part).display === "none",
  );

/** All that was heard since `watchRegions`. */
function announcements() {
  scanRegions(false);
  const focused = focusedElement();
  const composer = byId(lastComposer);
  const isOnText = focused && !isField(focused) && !ancestry(composer).includes(focused);
  return {
    regions: [...regions].map(([element, region]) => ({
      ...region,
      live: element.getAttribute("aria-live")?.trim().toLowerCase() ?? "",
      roles: element.getAttribute("role") ?? (element.localName === "output" ? "status" : ""),
      is_hidden: element.isConnected && isUnspoken(element),
    })),
    notified,
    focused: isOnText ? spokenText(focused) : "",
  };
}
