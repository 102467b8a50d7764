// Safari ends a composition before the Enter that confirmed it arrives, with only this code to tell.
const COMPOSING_KEY_CODE = 229;

/** Whether a key belongs to an input method, such as one for Japanese, and not to the page. */
export const isComposing = (event) => event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
