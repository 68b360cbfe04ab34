// A plain chat for the test pages, which bend it to their own ends.

export const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export function element(html) {
  const template = document.createElement("template");
  template.innerHTML = html.trim();
  return template.content.firstChild;
}

/** Tells the test what the bot received, by a way that is no sign of work. */
export const report = (text) => navigator.sendBeacon("/heard", text);

/** A request that carries the message and answers with `reply` after `wait` milliseconds. */
export const request = (text, reply, { wait = 50, status = 200 } = {}) =>
  fetch("/echo", { method: "POST", body: JSON.stringify({ text, reply, wait, status }) });

/** A socket whose `push` has the server send these frames, each given as its pause and its text. */
export function connect() {
  const socket = new WebSocket(`ws://${location.host}/frames`);
  socket.push = (frames, text = "") => socket.send(JSON.stringify({ text, frames }));
  return new Promise((resolve) => (socket.onopen = () => resolve(socket)));
}

export const LAUNCHER = '<button style="position:fixed;right:20px;bottom:20px;padding:16px">Chat with us</button>';

/** `answer(text, chat)` gives a reply, or draws it itself. "Hello" is answered unless `answersProbe` is false. */
export function mount(
  answer,
  { parent = document.body, input = '<input placeholder="Type a message">', answersProbe = true } = {},
) {
  const panel = element(`
    <div style="width:360px;border:1px solid #999;background:#fff;font:15px sans-serif">
      <div class="a" style="height:340px;overflow:auto"></div><div class="b"></div>
      <div class="c" style="display:flex">${input}<button>Send</button></div>
    </div>`);
  const [list, status, row] = panel.children;
  const [box, send] = row.children;
  box.style.flex = "1";
  const add = (node) => {
    list.append(node);
    list.scrollTop = list.scrollHeight;
    return node;
  };
  const bubble = (className, background, text) =>
    add(
      Object.assign(
        element(`<div style="margin:6px;padding:6px;white-space:pre-wrap;background:${background}"></div>`),
        { className, textContent: text },
      ),
    );
  const chat = {
    panel,
    list,
    status,
    box,
    send,
    add,
    say: (text) => bubble("d", "#eee", text),
    read: () => box.value,
    clear: () => (box.value = ""),
    accepts: (text) => text.trim() !== "",
    async typing(milliseconds) {
      const dots = add(element('<div style="width:30px;height:10px;margin:6px;background:#999"></div>'));
      dots.animate({ opacity: [1, 0.3] }, { duration: 500, iterations: Infinity });
      await sleep(milliseconds);
      dots.remove();
    },
    /** Choices that are no real buttons, and stay on the page, dead, once one is pressed. */
    offer(...labels) {
      const choices = labels.map((label) =>
        element(
          `<div role="button" style="display:inline-block;margin:4px;padding:4px;border:1px solid">${label}</div>`,
        ),
      );
      for (const choice of choices) {
        add(choice).onclick = () => {
          if (choice.ariaDisabled) return report(`dead ${choice.textContent}`);
          for (const other of choices) other.ariaDisabled = "true";
          return chat.submit(choice.textContent);
        };
      }
    },
    async submit(text) {
      report(text);
      bubble("e", "#cde", text);
      const reply =
        text === "Hello" && answersProbe
          ? await sleep(50).then(() => "Good day, what do you need?")
          : await answer(text, chat);
      if (typeof reply === "string") chat.say(reply);
    },
  };
  send.onclick = () => {
    const text = chat.read();
    if (!chat.accepts(text)) return;
    chat.clear();
    chat.submit(text);
  };
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send.click();
  });
  parent.append(panel);
  return chat;
}

/** Puts a launcher on the page that calls `open` with a floating holder. */
export function launcher(open, html = LAUNCHER) {
  const button = document.body.appendChild(element(html));
  const onPress = () =>
    open(
      document.body.appendChild(element('<div style="position:fixed;right:20px;bottom:90px;background:#fff"></div>')),
    );
  button.addEventListener("click", onPress, { once: true });
  return button;
}
