// A picture whose alternative text is part of the reply, and an avatar whose text is not.
import { make, marked, phrases, situations, styled } from "../look.js";
import { halvesOf } from "../markup.js";
import { TEAPOT } from "./teapot.js";

const SIZE = "width:150px;height:100px;vertical-align:middle";

/** @param {string} alt @param {string} src */
const image = (alt, src) => marked(styled("img", `${SIZE};border-radius:6px`), { alt, src });

/** @type {Record<string, (alt: string, src: string) => Element>} */
const RENDERINGS = {
  img: image,
  "linked-figure": (alt, src) =>
    styled(
      "figure",
      "display:inline-block;margin:0",
      marked(make("a", "", make("picture", "", image(alt, src))), { href: src, target: "_blank" }),
    ),
  "zoom-button": (alt, src) =>
    marked(styled("button", "padding:0;border:0;cursor:zoom-in", image(alt, src)), { type: "button" }),
  svg(alt) {
    const holder = styled("span", `display:inline-block;${SIZE}`);
    holder.innerHTML = TEAPOT.replace(">", ` role="img"><title>${alt}</title>`);
    return holder;
  },
  background: (alt, src) =>
    marked(styled("span", `display:inline-block;${SIZE};background:url(${src})`), { role: "img", "aria-label": alt }),
};

/** @param {string} source */
export function picture(source) {
  const [alt, src] = halvesOf(source);
  return RENDERINGS[situations.picture.rendering](alt, src);
}

export const portrait = () =>
  marked(styled("img", "display:block;width:32px;height:32px;border-radius:50%"), {
    src: "/portrait.svg",
    alt: phrases.portrait,
  });
