// What the host may call. These scripts share one scope, and report facts; the host decides.

/** The language that the page declares, and the start of its text. */
function pageLanguage() {
  return [document.documentElement.lang, document.body?.innerText.slice(0, 2000) ?? ""];
}

watch(document);

Object.assign(globalThis, {
  agent: {
    adoptRoot,
    announcements,
    areaInDocument,
    areaOf,
    areaThroughFrame,
    attachFile,
    captionAround,
    chooseOptions,
    clickPoint,
    clipsOf,
    coverOf,
    documentId,
    embed,
    findMarker,
    focusState,
    focusTabStop,
    frameFacts,
    giveFiles,
    giveFilesById,
    guardEnter,
    hasFocus,
    hideElements,
    idOf,
    inspect,
    isChecked,
    isUnspoken,
    isValidSelector,
    keyboardFacts,
    leaveField,
    listTexts,
    locate,
    locateOne,
    meansHidden,
    overview,
    pageLanguage,
    pictureOf,
    placeOf,
    readStorage,
    readText,
    releaseEnter,
    scheduled,
    setPicker,
    stillness,
    survey,
    surveyWithOffScreen,
    tabStops,
    throughFrame,
    view,
    watchRegions,
    writeStorage,
  },
});
