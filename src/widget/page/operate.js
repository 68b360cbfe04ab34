// Works the controls that take no typing, and says why one cannot be reached.

const documentId = () => FIRST_ID;

/** The element that lies over this one, in a few words. @param {number} id */
function coverOf(id) {
  const element = byId(id);
  const { x, y, width, height } = element ? boxOf(element) : { x: -1, y: -1, width: 0, height: 0 };
  const cover = elementAt(x + width / 2, y + height / 2);
  if (!cover || ancestry(cover).some((part) => part === element)) return null;
  const name = cover.id ? `#${cover.id}` : [...cover.classList].map((one) => `.${one}`)[0];
  return `<${cover.localName}${name ?? ""}> ${shortText(cover)}`.trim();
}

/** Whether the selector or the words mean an element that is not drawn. @param {string} target */
function meansHidden(target) {
  const [wanted, isSelector] = [tidy(target, 500).toLowerCase(), isValidSelector(target)];
  const isNamed = (/** @type {Element} */ element) =>
    [ownText(element), nameOf(element), placeholderOf(element)].some(
      (name) => tidy(name, 500).toLowerCase() === wanted,
    );
  const hidden = [...allElements()].filter((element) => !UNDRAWN.has(element.localName) && !isDrawn(element));
  return hidden.some((element) => (isSelector && element.matches(target)) || isNamed(element));
}

/** @param {Element} element */
function announceChange(element) {
  for (const kind of ["input", "change"]) element.dispatchEvent(new Event(kind, { bubbles: true, composed: true }));
}

/**
 * Picks options of a native list, whose menu is drawn outside the page. Gives why it cannot, or null.
 * @param {{ id: number, labels: string[] }} request
 */
function chooseOptions({ id, labels }) {
  const list = byId(id);
  if (!(list instanceof HTMLSelectElement)) return "is no list";
  if (labels.length > 1 && !list.multiple) return "takes only one option";
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  const same = (/** @type {string} */ name, /** @type {string} */ label) => name.toLowerCase() === label.toLowerCase();
  const chosen = labels.map(
    (label) => options.find(({ text }) => same(text.trim(), label)) ?? options.find(({ value }) => same(value, label)),
  );
  const offered = options.slice(0, 12).map(({ text }) => JSON.stringify(text.trim()));
  if (chosen.includes(undefined)) return `has no such option, only ${offered.join(", ")}`;
  for (const option of list.options) option.selected = chosen.includes(option);
  announceChange(list);
  return null;
}

/**
 * Sets an input that takes no typed text, such as a date. Gives why it cannot, "" if it did, or null for any other field.
 * @param {{ id: number, value: string }} request
 */
function setPicker({ id, value }) {
  const input = byId(id);
  if (!(input instanceof HTMLInputElement && /^(date|time|month|week|color|range)/.test(input.type))) return null;
  const before = input.value;
  input.value = value;
  const isRange = input.type === "range";
  if (isRange ? Number(input.value) !== Number(value) : input.value === "" && value !== "") {
    input.value = before;
    const range = `numbers from ${input.min || 0} to ${input.max || 100}, in steps of ${input.step || 1}`;
    return `takes only ${isRange ? range : "the form 2026-03-05, 14:30 or 2026-03-05T14:30"}`;
  }
  announceChange(input);
  return "";
}

/** @typedef {{ name: string, type: string, content: string }} GivenFile The content is in base64. */

/** Gives why the field cannot take them, or null. @param {Element | undefined} field @param {GivenFile[]} files */
function giveFiles(field, files) {
  if (!(field instanceof HTMLInputElement) || field.type !== "file") return "is no field for files";
  if (files.length > 1 && !field.multiple) return "takes only one file";
  const transfer = new DataTransfer();
  for (const { name, type, content } of files) {
    transfer.items.add(new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name, { type }));
  }
  field.files = transfer.files;
  announceChange(field);
  return null;
}

/** @param {{ id: number, files: GivenFile[] }} request */
const giveFilesById = ({ id, files }) => giveFiles(byId(id), files);

/** Gives a file to the newest file field in the chat's panel, which is usually hidden. @param {{ panel: number | null } & GivenFile} file */
function attachFile({ panel, ...file }) {
  const holder = panel === null ? null : byId(panel);
  if (!holder) return false;
  const fields = [...allElements()].filter((element) => element.matches("input[type=file]:enabled"));
  const field = fields.findLast((one) => ancestry(one).includes(holder));
  return giveFiles(field, [file]) === null;
}
