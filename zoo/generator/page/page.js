// A generated shop page: decoys, noise, and the place where its widget sits.
import { icon, make, styleSheet, traits, words } from "./look.js";
import { mount } from "./widget.js";

/** @param {HTMLElement} holder @param {string} host @param {string} path */
function addFrame(holder, host, path) {
  const frame = Object.assign(document.createElement("iframe"), { src: `http://${host}:${location.port}${path}` });
  frame.style.cssText = "width:100%;height:100%;border:0;display:block";
  holder.append(frame);
}

/** @param {HTMLElement} holder */
function fill(holder) {
  if (traits.wrapper === "none") mount(holder);
  else if (traits.wrapper.endsWith("shadow"))
    mount(holder.attachShadow({ mode: traits.wrapper === "open-shadow" ? "open" : "closed" }));
  else
    addFrame(
      holder,
      traits.wrapper === "frame" ? "127.0.0.1" : "localhost",
      traits.wrapper === "nested-frames" ? "/outer" : "/inner",
    );
}

function addShop() {
  document.body.insertAdjacentHTML(
    "beforeend",
    `<header style="display:flex;gap:20px;padding:10px;background:#f3efe6"><b>Tea House</b>
       <form action="/decoy"><input name="term" placeholder="${words.search}"><button>${words.search}</button></form><span></span></header>
     <form action="/decoy" style="padding:10px"><input type="email" name="mail" placeholder="name@example.com"><button>OK</button></form>`,
  );
  if (!traits.noise) return;
  const ticker = /** @type {Element} */ (document.querySelector("header span"));
  let tick = 0;
  setInterval(() => {
    ticker.textContent = `${["Sencha is back.", "Two for one today.", "New cups in stock."][(tick += 1) % 3]} ${tick}`;
    void fetch("/beacon", { method: "POST" });
  }, 600);
}

function addConsent() {
  const banner = make("div", "", "We use cookies. ", make("button", "", "Accept"), make("button", "", "Decline"));
  banner.style.cssText = "position:fixed;inset:auto 0 0;z-index:9;padding:50px;background:#222;color:#fff";
  banner.addEventListener("click", () => banner.remove());
  document.body.append(banner);
}

function addChat() {
  const holder = document.body.appendChild(make("div", ""));
  /** @type {Record<string, string>} */
  const places = {
    inline: "width:440px;height:480px;margin:10px 40px",
    "full-page": "height:calc(100vh - 110px)",
    drawer: "position:fixed;inset-block:0;inset-inline-end:0;width:420px;z-index:5",
  };
  holder.style.cssText = `overflow:auto;${places[traits.place] ?? "position:fixed;inset-inline-end:20px;bottom:90px;width:380px;height:520px"}`;
  if (traits.place === "inline" || traits.place === "full-page") return fill(holder);
  holder.hidden = true;
  const open = () => {
    holder.hidden = false;
    fill(holder);
  };
  if (traits.place === "menu") {
    const entry = Object.assign(make("button", "", words.open), { hidden: true });
    const menu = Object.assign(make("button", "", words.menu), { onclick: () => (entry.hidden = !entry.hidden) });
    entry.addEventListener("click", open, { once: true });
    return document.querySelector("header")?.append(menu, entry);
  }
  const launcher = document.body.appendChild(
    make("div", "launcher", traits.launcher === "icon" ? icon("M1 2h16v11H8l-4 4v-4H1z") : words.open),
  );
  launcher.addEventListener("click", open, { once: true });
}

document.body.style.margin = "0";
if (location.pathname === "/") {
  document.head.append(styleSheet());
  addShop();
  addChat();
  if (traits.consent) addConsent();
} else {
  document.documentElement.style.height = document.body.style.height = "100%";
  if (location.pathname === "/outer") addFrame(document.body, "127.0.0.1", "/inner");
  else mount(document.body);
}
