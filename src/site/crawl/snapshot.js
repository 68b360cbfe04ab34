// Writes the document as it has been built, so that the host can read it as it reads a file.

(() => {
  "use strict";
  const LONGEST = 3_000_000;
  const DEEPEST = 150;
  const KEPT =
    /^(id|class|role|lang|href|src|rel|name|type|alt|title|content|placeholder|download|hidden|(col|row)span|item(prop|type)|aria-(label|controls|expanded|haspopup|hidden)|data-(turbo-)?(method|confirm))$/;
  const UNREAD = new Set(["script", "style", "noscript", "template", "svg", "link", "canvas", "select"]);

  /** @param {string} text */
  const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  /** What only the styles tell. @param {Element} element */
  function looks(element) {
    const { display, position, visibility } = getComputedStyle(element);
    const box = position === "fixed" ? element.getBoundingClientRect() : null;
    // An application may fix its whole content to the window.
    const floats = box && box.width * box.height < innerWidth * innerHeight * 0.5;
    const parent = element.parentElement;
    const isInvisible = visibility === "hidden" && parent && getComputedStyle(parent).visibility !== "hidden";
    const isHidden = (display === "none" || isInvisible) && document.body?.contains(element);
    const isBlock = display === "block" && element.localName.includes("-");
    return (floats ? " data-floats" : "") + (isHidden ? " hidden" : "") + (isBlock ? " data-block" : "");
  }

  /** @param {Element} element @returns {Iterable<Node>} */
  function drawnChildren(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function snapshot() {
    let html = "";
    /** @param {Node} node @param {number} depth */
    function write(node, depth) {
      if (node instanceof Text) html += escaped(node.data.slice(0, LONGEST));
      if (!(node instanceof Element)) return;
      if (node instanceof HTMLScriptElement && node.type === "application/ld+json") {
        html += `<script type="${node.type}">${node.text.slice(0, LONGEST).replaceAll("<", "\\u003c")}</script>`;
      }
      if (UNREAD.has(node.localName) || depth > DEEPEST) return;
      html += `<${node.localName}`;
      for (const { name, value } of node.attributes) {
        const whole = name === "href" && node instanceof HTMLAnchorElement ? node.href : value;
        if (KEPT.test(name) && whole.length < 2000) html += ` ${name}="${escaped(whole)}"`;
      }
      html += `${looks(node)}>`;
      for (const child of drawnChildren(node)) {
        if (html.length > LONGEST) break;
        write(child, depth + 1);
      }
      html += `</${node.localName}>`;
    }
    if (document.documentElement) write(document.documentElement, 0);
    return { html: html.slice(0, LONGEST), is_cut: html.length > LONGEST };
  }

  function growth() {
    return { is_parsed: document.readyState !== "loading", size: document.body?.textContent?.length ?? 0 };
  }

  Object.assign(Reflect.get(globalThis, "agent"), { growth, snapshot });
})();
