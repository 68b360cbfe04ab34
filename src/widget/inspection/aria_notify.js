// Runs among the page's own scripts, and tells our script what they pass to `ariaNotify`.

for (const owner of [Element.prototype, Document.prototype]) {
  const original = Reflect.get(owner, "ariaNotify");
  if (typeof original !== "function") continue;
  const observed = new Proxy(original, {
    apply(_, self, args) {
      dispatchEvent(new CustomEvent("chatbot-tester:notify", { detail: String(args[0]) }));
      return Reflect.apply(original, self, args);
    },
  });
  Reflect.set(owner, "ariaNotify", observed);
}
