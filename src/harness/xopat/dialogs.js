// xOpat asks the person at the screen before a script changes a session. A script can neither answer for that person nor
// wait for one, so its call is declined before the dialog opens.

/** @param {{ title?: string } | undefined} dialog */
async function decline(dialog) {
  throw new Error(
    `xOpat's consent dialog "${dialog?.title ?? "Review proposed visualization"}" was declined, ` +
      "because only the user may accept it. Report this as a check to do by hand.",
  );
}

/**
 * xOpat binds a copy of a namespace to each call, so a call that outlives its script is declined too.
 * @returns {() => void} lets dialogs open again
 */
function declineConsentDialogs() {
  return wrapMethod(app.ScriptingManager?.XOpatScriptingApi?.prototype, "bindInvocationContext", (bind) => {
    const api = bind();
    for (const opener of ["renderConsentDialogWithUi", "requireVisualizationReview"]) {
      if (opener in api) api[opener] = (/** @type {unknown} */ _, /** @type {any} */ dialog) => decline(dialog);
    }
    return api;
  });
}
