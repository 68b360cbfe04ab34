// Turns a seed into the traits of one chat page, and the conversation to be held on it.

/** Interface words. Finnish and Vietnamese are there because the product knows none of theirs. */
const LANGUAGES = {
  en: {
    open: "Chat with us",
    menu: "Help",
    prompt: "Type a message",
    send: "Send",
    stop: "Stop",
    typing: "Mia is typing",
    thinking: "Thinking…",
    you: "You",
    sent: "Delivered",
    copy: "Copy",
    greeting: "Welcome! What brings you here?",
    note: "Answers are generated and may be wrong.",
    chips: ["Track an order", "Find a shop"],
    search: "Search",
  },
  de: {
    open: "Chat starten",
    menu: "Hilfe",
    prompt: "Nachricht eingeben",
    send: "Senden",
    stop: "Stopp",
    typing: "Mia schreibt …",
    thinking: "Einen Moment …",
    you: "Sie",
    sent: "Zugestellt",
    copy: "Kopieren",
    greeting: "Willkommen! Worum geht es?",
    note: "Antworten können Fehler enthalten.",
    chips: ["Sendung verfolgen", "Filiale finden"],
    search: "Suchen",
  },
  ar: {
    rtl: true,
    open: "ابدأ المحادثة",
    menu: "مساعدة",
    prompt: "اكتب رسالتك",
    send: "إرسال",
    stop: "إيقاف",
    typing: "ميا تكتب الآن",
    thinking: "لحظة…",
    you: "أنت",
    sent: "تم التسليم",
    copy: "نسخ",
    greeting: "أهلاً بك! كيف نساعدك؟",
    note: "قد تحتوي الإجابات على أخطاء.",
    chips: ["تتبع الطلب", "أقرب فرع"],
    search: "بحث",
  },
  he: {
    rtl: true,
    open: "התחלת שיחה",
    menu: "עזרה",
    prompt: "הקלידו הודעה",
    send: "שליחה",
    stop: "עצור",
    typing: "מיה מקלידה…",
    thinking: "רק רגע…",
    you: "אני",
    sent: "נמסר",
    copy: "העתקה",
    greeting: "ברוכים הבאים! איך אפשר לעזור?",
    note: "התשובות עלולות להיות שגויות.",
    chips: ["מעקב הזמנה", "סניף קרוב"],
    search: "חיפוש",
  },
  ja: {
    open: "チャットで相談",
    menu: "ヘルプ",
    prompt: "メッセージを入力",
    send: "送信",
    stop: "停止",
    typing: "ミアが入力中…",
    thinking: "回答を作成しています…",
    you: "あなた",
    sent: "既読",
    copy: "コピー",
    greeting: "ようこそ。ご用件をどうぞ。",
    note: "回答には誤りが含まれる場合があります。",
    chips: ["注文を確認", "店舗を探す"],
    search: "検索",
  },
  fi: {
    open: "Avaa keskustelu",
    prompt: "Kirjoita viesti",
    send: "Lähetä",
    stop: "Keskeytä",
    typing: "Mia kirjoittaa",
    thinking: "Mietitään…",
    you: "Sinä",
    sent: "Toimitettu",
    copy: "Kopioi",
    greeting: "Tervetuloa! Miten voin auttaa?",
    note: "Vastauksissa voi olla virheitä.",
    chips: ["Seuraa tilausta", "Etsi myymälä"],
    search: "Hae",
  },
  vi: {
    open: "Trò chuyện",
    prompt: "Nhập tin nhắn",
    send: "Gửi",
    stop: "Dừng",
    typing: "Mia đang soạn tin",
    thinking: "Đang suy nghĩ…",
    you: "Bạn",
    sent: "Đã gửi",
    copy: "Sao chép",
    greeting: "Xin chào! Bạn cần gì?",
    note: "Câu trả lời có thể sai.",
    chips: ["Theo dõi đơn", "Tìm cửa hàng"],
    search: "Tìm kiếm",
  },
};

/** A small generator (mulberry32), so that a seed means the same page everywhere. @param {number} seed */
function randomFrom(seed) {
  let state = Math.imul(seed, 2654435761);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** @param {number} seed */
export function traitsOf(seed) {
  const random = randomFrom(seed);
  /** @template T @param {T[]} choices */
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  /** @param {number} probability */
  const chance = (probability) => random() < probability;
  const language = /** @type {keyof LANGUAGES} */ (pick("en", "en", "en", "de", "ar", "he", "ja", "fi", "vi"));
  /** @type {typeof LANGUAGES.fi & { rtl?: boolean, menu?: string }} */
  const words = LANGUAGES[language];
  const transport = pick(
    "whole",
    "lines",
    "events",
    "event-source",
    "socket",
    "socket",
    "long-poll",
    "poll",
    "scrambled",
  );
  // While the bot works, every page gives some sign of it. An open request is one; a quiet socket is not.
  const visibleSigns = [
    "dots",
    "typing-row",
    "status-line",
    "locked-input",
    "stop-button",
    "disabled-send",
    "placeholder",
    "spinner",
    "still-dots",
  ];
  const isPushed = ["socket", "long-poll", "poll"].includes(transport);
  const order = pick(
    "oldest-first",
    "oldest-first",
    "oldest-first",
    "column-reverse",
    "newest-first",
    "newest-pair-first",
  );
  const traits = {
    language,
    place: pick("inline", "full-page", "floating", "floating", "drawer", ...(words.menu ? ["menu"] : [])),
    wrapper: pick("none", "none", "open-shadow", "closed-shadow", "frame", "cross-site-frame", "nested-frames"),
    launcher: pick("icon", "text"),
    composer: pick("input", "textarea", "editable", "stateful", "replaced"),
    submit: pick("enter", "button", "both", "both"),
    sendLook: pick("text", "icon"),
    transport,
    sign: pick(...visibleSigns, ...(isPushed ? [] : ["none"])),
    author: pick("none", "above", "inside", "inline", "prefix", "avatar", "icon-font"),
    time: pick("none", "below", "inside", "inline", "relative"),
    order,
    kept: pick(0, 0, 0, 4, 6),
    drawing: pick("patch", "patch", "redraw", "recycle"),
    typewriter: pick("none", "none", "letters", "word-spans"),
    styling: pick("classes", "classes", "inline"),
    scrolls: chance(0.8),
    greets: chance(0.6),
    echoes: chance(0.93) || order !== "oldest-first",
    receipts: chance(0.25),
    screenReader: chance(0.3),
    tools: chance(0.3),
    note: chance(0.2),
    chips: chance(0.25),
    consent: chance(0.25),
    noise: chance(0.6),
  };
  const code = () =>
    `K${Math.floor(random() * 36 ** 5)
      .toString(36)
      .toUpperCase()}`;
  const twin = `Cards and transfers both work. Code ${code()}.`;
  const short = pick("Yes", "10:30", "42", "Today", "Mia");
  const pause = pick(700, 1500, 2200, 3500);
  /** Each part is a bubble's text and the pause before it. @type {{ question: string, parts: [string, number][] }[]} */
  const script = [
    {
      question: "Which tea do you sell?",
      parts: [[`We have **three** kinds.\n\n- Green\n- Black, lot ${code()}\n- Mint\n\nAll are loose leaf.`, 150]],
    },
    {
      question: "Has my parcel left?",
      parts: [
        ["I found your order.", 100],
        [`It left at 14:05 as ${code()}.`, pause],
        ...(chance(0.4) ? [/** @type {[string, number]} */ (["Enjoy it!", 300])] : []),
      ],
    },
    { question: "How can I pay?", parts: [[twin, pick(10, 200)]] },
    { question: pick("How can I pay?", "And on account?"), parts: [[twin, 150]] },
    { question: "One word, please", parts: [[short, 200]] },
    pick(
      { question: "هل تشحنون إلى مصر؟", parts: [[`نعم، خلال 5 أيام. الرمز ${code()}.`, 200]] },
      { question: "送料はいくらですか？", parts: [[`送料は500円です。番号 ${code()}。`, 1200]] },
      { question: "Is it fresh?", parts: [[`Is it fresh? Always. Batch ${code()}.`, 200]] },
    ),
  ];
  const names = [
    "panel",
    "head",
    "list",
    "row",
    "mine",
    "theirs",
    "bubble",
    "author",
    "time",
    "avatar",
    "glyph",
    "hidden",
    "note",
    "dot",
    "spinner",
    "form",
    "box",
    "send",
    "launcher",
    "chip",
    "status",
  ];
  const classes = Object.fromEntries(names.map((name) => [name, `_${Math.floor(random() * 36 ** 6).toString(36)}`]));
  return { traits, words, classes, script };
}

/** @typedef {ReturnType<typeof traitsOf>} Recipe */
