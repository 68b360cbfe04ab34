// What the host may call. These scripts share one scope, and report facts; the host decides.

watch(document);

Object.assign(globalThis, {
  agent: {
    adoptRoot,
    clickPoint,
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
    hideElements,
    view,
    writeStorage,
  },
});
