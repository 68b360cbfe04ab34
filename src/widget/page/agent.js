// What the host may call. These scripts share one scope, and report facts; the host decides.

watch(document);

Object.assign(globalThis, {
  agent: {
    adoptRoot,
    aim,
    captionAround,
    chooseOption,
    embed,
    frameFacts,
    hasFocus,
    inspect,
    isValidSelector,
    listTexts,
    locate,
    overview,
    pictureOf,
    readStorage,
    readText,
    scheduled,
    setPicker,
    stillness,
    survey,
    throughFrame,
    veil,
    view,
    writeStorage,
  },
});
