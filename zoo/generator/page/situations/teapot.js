// The picture that the bot shows. The server sends it as a file, and one rendering draws it in the page.

export const TEAPOT =
  '<svg xmlns="http://www.w3.org/2000/svg" width="150" height="100" viewBox="0 0 30 20"><path d="M0 0h30v20H0z" fill="#fbf3dd"/><ellipse cx="15" cy="12" rx="7" ry="6" fill="#484"/><path d="M9 13 4 8m17 1c6-2 6 7 0 6M13 5h4" fill="none" stroke="#484" stroke-width="2"/></svg>';
